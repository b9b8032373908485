//! Real failures of released compilers, and the keys that they get.

use wavesmith_toolchain::{Failure, FailureKind, Step};

use super::*;

/// The failure of `body`, after checking that another kernel with it gets the same key.
fn failure_of(major: u32, config: &Config, body: &str) -> Failure {
    let compiler = clang(major);
    let fail = |unit: Unit| compiler.compile(&unit.source, config).unwrap().failure().cloned();
    let failure = fail(unit(7, body)).unwrap();
    assert_eq!(fail(unit(7, body)).as_ref(), Some(&failure));
    let other = fail(unit(12, &format!("t += in[t] * 3;\n{body}"))).unwrap();
    assert_eq!(other.headline, failure.headline);
    failure
}

fn unverified() -> Config {
    with_flags("-fno-verify-intermediate-code")
}

#[test]
fn a_failure_is_keyed_by_its_message_and_names_its_function() {
    use FailureKind::{Crash, InvalidIr};
    let bad_call = "Call parameter type does not match function signature!";
    for (major, config, body, kind, headline) in [
        // A fatal error, IR that the parser refuses, and IR that a pass of the back end breaks.
        (17, windows(), BALLOT, Crash, "Cannot select: i32 = SETCC"),
        (17, Config::default(), FLOAT_MAX, InvalidIr, "icmp requires integer operands"),
        (18, Config::default(), BYTE_ADD, InvalidIr, bad_call),
    ] {
        let failure = failure_of(major, &config, body);
        assert_eq!((failure.step, failure.kind), (Step::BackEnd, kind));
        assert_eq!((&*failure.headline, failure.function.as_deref()), (headline, Some("k7")));
    }
}

#[test]
fn a_bare_signal_is_keyed_by_its_pass() {
    let failure = failure_of(18, &unverified(), BYTE_ADD);
    assert_eq!(failure.kind, FailureKind::Crash);
    assert_eq!(failure.headline, "SIGFPE in AMDGPU DAG->DAG Pattern Instruction Selection");
}

#[test]
fn ir_that_the_verifier_refuses_is_invalid() {
    let ir = "define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a\n}";
    for compiler in [18, 23].map(clang) {
        let failure = compiler.emit_object(&ir.into(), &Config::default()).unwrap().unwrap_err();
        assert_eq!(failure.kind, FailureKind::InvalidIr);
        assert_eq!(failure.headline, "Instruction does not dominate all uses!");
    }
}

#[test]
fn a_refusal_and_a_crash_of_the_front_end_differ() {
    let refusal = failure_of(23, &Config::default(), "nothing();");
    assert_eq!((refusal.step, refusal.kind), (Step::FrontEnd, FailureKind::Rejected));
    assert_eq!(refusal.headline, "use of undeclared identifier 'nothing'");
    let crash = failure_of(23, &Config::default(), "\n#pragma clang __debug crash\n");
    assert_eq!((crash.step, crash.kind), (Step::FrontEnd, FailureKind::Crash));
}

#[test]
fn a_crash_leaves_no_files() {
    if child_dir().is_some() {
        failure_of(18, &unverified(), BYTE_ADD);
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    this_test_as_child(dir.path()).dir(dir.path()).env("TMPDIR", dir.path()).run().unwrap();
    assert_eq!(dir.path().read_dir().unwrap().count(), 0);
}
