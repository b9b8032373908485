//! The functions of the compiler that a finding names.

use wavesmith_oracle::Confidence;
use wavesmith_runner::Builder;
use wavesmith_toolchain::Compiler;
use wavesmith_triage::{Cause, Finding};

use crate::common::{builder, clang, compiler, folder, in_project, script, wrapper};

/// The cause of a stored finding of clang 23, once `compiler` has been searched within `pass`.
fn searched(name: &str, pass: Option<&str>, compiler: Compiler) -> Cause {
    let mut finding = Finding::load(&in_project("corpus/findings").join(name)).expect("a finding");
    finding.cause = Cause { pass: pass.map(Into::into), ..Cause::default() };
    let builder = Builder { compiler, ..builder(23, finding.config.clone()) };
    finding.suspect_functions(&builder).expect("a search");
    finding.cause
}

#[test]
fn the_transformation_that_miscompiles_is_named_while_another_thread_traces_too() {
    let bugs = [
        ("dpp-rev-operand", "gcn-dpp-combine", "GCNDPPCombine::combineDPPMov"),
        ("fma-class-under-branch", "instcombine", "computeKnownFPClass"),
    ];
    let search = |(name, pass, function): (_, _, &str)| {
        let cause = searched(name, Some(pass), clang(23));
        assert!(cause.functions.iter().flatten().any(|it| it == function), "{cause:#?}");
        assert!(cause.reasons.functions.unwrap().because.contains("no similar kernel"));
    };
    std::thread::scope(|scope| drop(bugs.map(|bug| scope.spawn(move || search(bug)))));
}

#[test]
fn wrong_code_names_no_function_without_its_pass_or_in_another() {
    for pass in [None, Some("machine-cp")] {
        assert_eq!(searched("dpp-rev-operand", pass, clang(23)).functions, None);
    }
}

#[test]
fn a_crash_names_its_frames_even_through_a_wrapper_that_ends_in_exec() {
    let folder = folder();
    let wrapper = wrapper(&folder.path().join("clang"), 23, "");
    let cause = searched("wwm-preallocation-crash", None, compiler(wrapper.to_str().unwrap()));
    let functions = cause.functions.expect("a backtrace");
    assert!(functions.contains(&"SIPreAllocateWWMRegs::processDef".into()), "{functions:?}");
    assert!(!functions.iter().any(|it| it.contains("Signal") || it.contains("PassManager")));
    assert_eq!(cause.reasons.functions.unwrap().confidence, Confidence::Likely);
}

#[test]
fn a_wrapper_that_cannot_be_followed_names_nothing() {
    let folder = folder();
    let body = format!("'{}' \"$@\"\nexit $?", clang(23).path().display());
    let forking = compiler(script(&folder.path().join("clang"), &body).to_str().unwrap());
    for name in ["dpp-rev-operand", "wwm-preallocation-crash"] {
        let cause = searched(name, Some("gcn-dpp-combine"), forking.clone());
        assert_eq!((cause.functions, cause.reasons.functions), (None, None));
    }
}
