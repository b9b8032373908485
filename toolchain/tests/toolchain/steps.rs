//! The two steps, their flags and the commands shown for them.

use std::fs;

use strum::VariantArray;
use wavesmith_toolchain::{Arch, CpuTime, FpAtomics, OptLevel};

use super::*;

const MIXED: &str = "float* f = (float*)out;
    for (unsigned i = 0; i < in[t]; i++) f[t] = f[t] * f[i] + f[64] / f[65];
    __hip_atomic_fetch_add(f + 70, f[t], 5, 4);
    out[71] = __builtin_amdgcn_grid_size_x();";

fn two_step_assembly(compiler: &Compiler, config: &Config) -> String {
    let ir = compiler.emit_ir(&kernel(MIXED), config).unwrap().unwrap();
    compiler.emit_assembly(&ir, config).unwrap().unwrap()
}

/// The instructions, the kernel descriptor and the target, without comments.
fn code(assembly: &str) -> Vec<&str> {
    let lines = assembly.lines().map(|line| line.split(';').next().unwrap().trim());
    let target = lines.clone().find(|line| line.starts_with(".amdgcn_target"));
    let lines = lines.skip_while(|&line| line != "k0:").filter(|line| !line.is_empty());
    lines.take_while(|&line| line != ".end_amdhsa_kernel").chain(target).collect()
}

fn assert_two_steps_match_direct(compiler: &Compiler, config: &Config) {
    let dir = tempfile::Builder::new().prefix("it's a dir").tempdir().unwrap();
    let source = dir.path().join("k.hip");
    fs::write(&source, kernel(MIXED)).unwrap();
    let direct = compiler.commands(config, source.to_str().unwrap()).direct;
    duct::cmd!("sh", "-c", direct.to_string()).stderr_null().run().unwrap();

    let direct = fs::read_to_string(source.with_extension("s")).unwrap();
    assert!(code(&direct).contains(&"s_endpgm"));
    assert_eq!(code(&two_step_assembly(compiler, config)), code(&direct), "{config}");
}

#[test]
fn two_steps_give_the_code_of_one_direct_compile() {
    for compiler in [17, 18, 23].map(clang) {
        for (&opt, &arch) in OptLevel::VARIANTS.iter().zip(Arch::DEFAULTS.iter().cycle()) {
            let config = Config { opt, arch, fp_atomics: FpAtomics::Unsafe, ..windows() };
            assert_two_steps_match_direct(&compiler, &config);
        }
    }
}

#[test]
#[ignore = "slow tier: installs every release"]
fn every_release_builds_in_two_steps_as_in_one() {
    for compiler in wavesmith_toolchain::RELEASES.map(clang) {
        compiler.validate(&Config::default(), "").unwrap();
        assert_two_steps_match_direct(&compiler, &Config::default());
    }
}

#[test]
fn flags_for_code_generation_reach_it() {
    let compiler = clang(23);
    let plain = two_step_assembly(&compiler, &Config::default());
    for flags in [
        "-mcode-object-version=4",
        "-mno-xnack",
        "-fgpu-flush-denormals-to-zero",
        "-mllvm -global-isel",
    ] {
        let config = with_flags(flags);
        assert_ne!(code(&two_step_assembly(&compiler, &config)), code(&plain), "{flags}");
        assert_two_steps_match_direct(&compiler, &config);
    }
}

#[test]
fn validation_refuses_only_flags_that_cannot_work() {
    for compiler in [17, 23].map(clang) {
        let harmless = with_flags("-Werror -std=c++20 -D N=1 -fgpu-rdc -fno-gpu-rdc");
        compiler.validate(&harmless, "").unwrap();
        for flags in ["-fno-such-flag", "-mllvm -no-such-option", "-mllvm"] {
            let error = compiler.validate(&with_flags(flags), "").unwrap_err();
            assert!(matches!(error, Error::BadFlags { .. }), "{flags}: {error}");
        }
        let preprocessed = compiler.validate(&with_flags("-E"), "");
        assert!(matches!(preprocessed, Err(Error::StrayOutput { .. })), "{preprocessed:?}");
    }
}

#[test]
fn the_commands_shown_for_the_steps_build_an_object() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("k.hip"), kernel(HARMLESS)).unwrap();
    let commands = clang(18).commands(&Config::default(), "k.hip");
    let script = format!("{} && {}", commands.front_end, commands.back_end);
    duct::cmd!("sh", "-c", script).dir(dir.path()).run().unwrap();
    assert!(fs::read(dir.path().join("k.o")).unwrap().starts_with(b"\x7fELF"));
}

#[test]
fn an_option_without_effect_leaves_the_output_identical() {
    let compiler = clang(23);
    let [plain, defined] = [Config::default(), with_flags("-DUNUSED")]
        .map(|config| compiler.compile(&kernel(HARMLESS), &config).unwrap());
    assert_eq!(plain.failure(), None);
    assert_eq!(plain, defined);
    assert!(CpuTime::so_far().compiler > 0.0);
}

#[test]
fn unoptimised_ir_still_has_its_stack_slots() {
    let (compiler, source, config) = (clang(23), kernel(HARMLESS), Config::default());
    assert!(compiler.emit_unoptimised_ir(&source, &config).unwrap().unwrap().contains("alloca"));
    assert!(!compiler.emit_ir(&source, &config).unwrap().unwrap().contains("alloca"));
}

#[test]
fn tools_come_from_the_same_release() {
    for major in [17, 18] {
        let output = clang(major).run_tool("llvm-reduce", ["--version"], &[]).unwrap();
        assert!(output.text().contains(&format!("version {major}.")), "{output:?}");
    }
    let missing = clang(17).run_tool("llvm-nothing", ["--version"], &[]);
    assert!(matches!(missing, Err(Error::MissingTool { .. })));
}
