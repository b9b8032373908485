//! The builtins and the shapes of code that generated kernels are made of.

use wavesmith_toolchain::OptLevel::{self, O0, O1, O2, O3, Os};
use wavesmith_toolchain::{Arch, Config};

use crate::stages::{Stages, stream_launch};

const SOURCE: &str = concat!(
    include_str!("kernels/prelude.hip"),
    include_str!("kernels/stream.hip"),
    include_str!("kernels/constructs.hip"),
);

const DPP_ATOMICS: &str = "-mllvm -amdgpu-atomic-optimizer-strategy=DPP";
/// A function that GlobalISel cannot select goes to the other selector.
const GLOBAL_ISEL: &str = "-mllvm -global-isel -mllvm -global-isel-abort=0";

fn agree(major: u32, arch: Arch, opt: OptLevel, flags: &str) {
    let flags = flags.split_whitespace().map(Into::into).collect();
    let config = Config { arch, opt, flags, ..Config::default() };
    let stages = Stages::build(major, SOURCE, &config);
    for name in stages.kernels() {
        stages.run(&name, &stream_launch());
    }
}

#[test]
fn ir_and_machine_code_agree() {
    agree(23, Arch::GFX90A, O2, "");
    agree(18, Arch::GFX900, Os, DPP_ATOMICS);
}

#[test]
#[ignore = "slow tier: needs clang 15 to 22"]
fn ir_and_machine_code_agree_on_every_release() {
    agree(15, Arch::GFX90A, O2, "");
    agree(16, Arch::GFX900, O1, "-mcode-object-version=5");
    agree(17, Arch::GFX90A, O3, DPP_ATOMICS);
    agree(19, Arch::GFX90A, O0, "-mcode-object-version=4");
    agree(20, Arch::GFX900, O2, "-fgpu-flush-denormals-to-zero");
    agree(21, Arch::GFX90A, O1, "-Xclang -target-feature -Xclang -xnack");
    agree(22, Arch::GFX900, O3, "");
    agree(23, Arch::GFX90A, O2, GLOBAL_ISEL);
    agree(23, Arch::GFX900, O0, "");
}
