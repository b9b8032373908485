//! Correct code is far from being taken for an endless loop.

use wavesmith_oracle::TreeChecker;
use wavesmith_toolchain::{Arch, Config, OptLevel};

use crate::common::{builder, clang, first_kernels};

#[test]
fn the_slowest_code_needs_under_a_quarter_of_its_fuel() {
    let generated = first_kernels(clang(23), 32);
    let builder =
        builder(23, Config { opt: OptLevel::O0, arch: Arch::GFX900, ..Config::default() });
    let built = builder.build_all(generated.iter().map(|it| &it.kernel)).unwrap();
    let mut trials = 0;
    for (generated, artifacts) in generated.iter().zip(&built) {
        let Some((ir, code)) = artifacts.ir_kernel().zip(artifacts.machine_kernel()) else {
            continue;
        };
        for trial in TreeChecker::new(&generated.kernel, &generated.inputs).trials(builder.target())
        {
            let (launch, order) = (trial.launch(), trial.schedule());
            let steps = [
                (
                    ir.execute(launch, order, trial.fuel()).unwrap().execution.steps,
                    trial.setup().ir_fuel,
                ),
                (code.execute(launch, order, trial.fuel()).unwrap().execution.steps, trial.fuel()),
            ];
            assert!(steps.iter().all(|(taken, fuel)| 4 * taken < *fuel), "{steps:?}");
            trials += 1;
        }
    }
    assert!(trials > 100, "{trials}");
}
