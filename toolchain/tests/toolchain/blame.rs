//! Listing and limiting passes.

use wavesmith_toolchain::Input;

use super::*;

#[test]
fn a_limit_finds_the_pass_that_leads_to_a_crash() {
    let (compiler, config) = (clang(18), Config::default());
    let ir = compiler.emit_ir(&kernel(BYTE_ADD), &config).unwrap().unwrap();
    let passes = compiler.back_end_passes(&ir, &config).unwrap();
    let builds = |limit| compiler.emit_object_limited(&ir, &config, limit).unwrap().is_ok();
    let blamed = &passes[passes.partition_point(|pass| builds(pass.index))];
    assert_eq!(blamed.target, "function (k0)");
    assert!(builds(blamed.index - 1) && !builds(blamed.index));
}

#[test]
fn the_ir_before_a_pass_lacks_exactly_its_effect() {
    let (source, config) = (kernel(HARMLESS), Config::default());
    for compiler in [17, 23].map(clang) {
        let input = Input::source(&source);
        let passes = compiler.front_end_passes(input, &config).unwrap();
        let sroa = passes.iter().find(|pass| pass.name.to_lowercase().starts_with("sroa")).unwrap();
        let before = |index| compiler.ir_before_pass(input, &config, index).unwrap().unwrap();
        assert!(before(sroa.index).contains("alloca"));
        assert!(!before(sroa.index + 1).contains("alloca"));
        let unlimited = compiler.emit_ir(&source, &config).unwrap();
        assert_eq!(compiler.emit_ir_limited(input, &config, passes.len()).unwrap(), unlimited);
    }
}
