//! The crate through its public interface, on code that real compilers and assemblers emit.

#![cfg(test)]

mod arithmetic;
mod constructs;
mod decoder;
mod handwritten;
mod images;
mod instructions;
mod layouts;
mod library;
mod loader;
mod programs;
mod rdna;
mod rules;
mod stages;

use std::fmt::Display;

use wavesmith_device::{Argument, Buffer, Execution, Grain, Launch, Schedule, Shape};
use wavesmith_gpu::{Chip, Feature, Generation, WaveSize};
use wavesmith_isa::{CodeObject, Emulation};
use wavesmith_toolchain::{Arch, Compiler, Config, OptLevel, Release, Silent, Store};

const FUEL: u64 = 10_000_000;
const PRELUDE: &str = include_str!("kernels/prelude.hip");

fn clang(major: u32) -> Compiler {
    Store::user().unwrap().resolve(&Release::Clang(major).into(), &Silent).unwrap()
}

/// Both chips at each of `levels`.
fn configs(levels: &[OptLevel]) -> Vec<Config> {
    let at =
        |opt| [Arch::GFX900, Arch::GFX90A].map(|arch| Config { arch, opt, ..Config::default() });
    levels.iter().copied().flat_map(at).collect()
}

/// The configurations in which a release is trusted. Clang 16 and 17 miscompile branches at -O0.
fn trusted_configs(major: u32) -> Vec<Config> {
    configs(if matches!(major, 16 | 17) { &[OptLevel::O2] } else { &[OptLevel::O0, OptLevel::O2] })
}

fn compile(major: u32, source: &str, config: &Config) -> Vec<u8> {
    let compiler = clang(major);
    let ir = compiler.emit_ir(source, config).unwrap().unwrap();
    compiler.emit_object(&ir, config).unwrap().unwrap()
}

fn load(major: u32, source: &str, config: &Config) -> CodeObject {
    CodeObject::load(&compile(major, source, config)).unwrap()
}

fn buffer(words: &[u32]) -> Argument {
    let bytes = words.iter().flat_map(|it| it.to_le_bytes()).collect();
    Argument::Buffer(Buffer::new(bytes))
}

/// The final words of the first allocation that argument `index` leads to.
fn words(execution: &Execution, index: usize) -> Vec<u32> {
    let (segment, _) = execution.memory.segment(execution.bindings[index].outputs()[0]).unwrap();
    segment.bytes().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Runs a kernel that must finish and break no rule.
fn run_clean(object: &CodeObject, name: &str, launch: &Launch, context: &str) -> Execution {
    let kernel = object.kernel(name).unwrap();
    let Emulation { execution, violations, .. } =
        kernel.execute(launch, Schedule::Seeded(7), FUEL).unwrap();
    if let Some(halt) = &execution.halt {
        panic!("{context}: {name}: {halt}, at `{}`", kernel.text(halt.site));
    }
    if let Some(it) = violations.iter().find(|it| !it.rule.only_explains()) {
        panic!("{context}: {name}: {it:?}, at `{}`", kernel.text(it.site));
    }
    execution
}

/// Assembles a kernel around `body`, and runs one wave of it on a buffer of 1024 zero words. It
/// starts with the buffer's address in `s[8:9]`, the lane's number in `v0`, four times that in
/// `v15`, and scratch set up. It has 16 VGPRs and 32 SGPRs. The target is a chip, or a target ID
/// such as `gfx90a:xnack-`.
fn run_assembly(target: impl Display, body: &str, grain: Grain) -> Emulation {
    run_assembly_in(WaveSize::Wave64, target, body, grain)
}

/// The same in a wave of either size. gfx1030 gets no scratch.
fn run_assembly_in(wave: WaveSize, target: impl Display, body: &str, grain: Grain) -> Emulation {
    const SCRATCH: &str = ".amdhsa_user_sgpr_private_segment_buffer 1
        .amdhsa_user_sgpr_flat_scratch_init 1
        .amdhsa_system_sgpr_private_segment_wavefront_offset 1";
    let chip: Chip = target.to_string().split(':').next().unwrap().parse().unwrap();
    let (is_architected, generation) =
        (chip.has(Feature::ArchitectedFlatScratch), chip.generation());
    let is_gfx9 = generation == Generation::Gfx9;
    let scratch = match () {
        _ if is_architected => ".amdhsa_enable_private_segment 1",
        _ if is_gfx9 => SCRATCH,
        _ => "",
    };
    let source = include_str!("kernels/template.s")
        .replace("BODY", &body.replace(';', "\n"))
        .replace("SETS_UP_SCRATCH", if scratch == SCRATCH { "1" } else { "0" })
        .replace("SCRATCH_DIRECTIVES", scratch)
        .replace("LANES", &wave.to_string())
        .replace(
            "ACCUM_OFFSET",
            if chip.has(Feature::Gfx90aInsts) { ".amdhsa_accum_offset 16" } else { "" },
        );
    let size = match wave {
        _ if is_gfx9 => "",
        WaveSize::Wave32 => "-Xclangas -target-feature -Xclangas +wavefrontsize32 ",
        WaveSize::Wave64 => "-mwavefrontsize64 ",
    };
    let arguments =
        format!("-x assembler --target=amdgcn-amd-amdhsa -mcpu={target} {size}-c - -o -");
    let output = clang(if chip > Chip::Gfx90a { 23 } else { 18 })
        .run(arguments.split(' '), source.as_bytes())
        .unwrap();
    assert!(output.success(), "{}", output.stderr);
    let object = CodeObject::load(&output.stdout).unwrap();
    let arguments = vec![Argument::Buffer(Buffer { grain, ..Buffer::new(vec![0; 4096]) })];
    let shape = Shape { wave, generation, ..Shape::linear(1, wave.lanes() as u32) };
    let launch = Launch { shape, arguments };
    object.kernel("k").unwrap().execute(&launch, Schedule::InOrder, FUEL).unwrap()
}
