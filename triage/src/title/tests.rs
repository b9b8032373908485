use wavesmith_oracle::{Condition, Operand, Values};

use crate::tests::finding;
use crate::{Cause, Component, Finding};

/// The title of a finding of the corpus, if this were its cause.
fn title(name: &str, cause: Cause) -> String {
    super::of(&Finding { cause, ..finding(name) })
}

fn in_pass(pass: &str) -> Cause {
    Cause { pass: Some(pass.into()), ..Cause::default() }
}

fn in_component(component: Component) -> Cause {
    Cause { component: Some(component), ..Cause::default() }
}

fn values(implements: &str, conditions: &[Condition]) -> Values {
    Values {
        thread: String::new(),
        inputs: Vec::new(),
        actual: Operand { name: "v0".into(), value: "0".into() },
        expected: None,
        implements: Some(implements.into()),
        conditions: conditions.iter().copied().collect(),
    }
}

fn miscompiled(pass: &str, from: &str, to: &str, conditions: &[Condition]) -> String {
    let values = values(from, conditions);
    let cause = Cause { instruction: Some(to.into()), values: Some(values), ..in_pass(pass) };
    title("med3-of-nan", cause)
}

#[test]
fn a_wrong_value_is_described_by_its_instruction_and_conditions() {
    use Condition::{MissingSignExtension, NanOperand, SignOfZero};
    let max = "%m = tail call nsz float @llvm.maxnum.f32(float %a, float %b)";
    assert_eq!(
        miscompiled("si-peephole-sdwa", max, "v_max_f32_sdwa v0, v1, v2", &[MissingSignExtension]),
        "si-peephole-sdwa drops a sign extension in v_max_f32_sdwa"
    );
    assert_eq!(
        miscompiled("amdgpu-isel", max, "v_med3_f32 v1, v1, 4.0, 0", &[NanOperand]),
        "amdgpu-isel selects v_med3_f32, which gives the wrong result for a NaN operand"
    );
    assert_eq!(
        miscompiled("amdgpu-isel", max, "v_min_f32_e32 v0, v1, v2", &[]),
        "amdgpu-isel miscompiles llvm.maxnum: v_min_f32 gives the wrong result"
    );
    assert_eq!(
        miscompiled("instcombine", max, "%s = select i1 %c, float %a, float %b", &[SignOfZero]),
        "instcombine turns llvm.maxnum into `select`, which gives a zero of the wrong sign"
    );
    assert_eq!(
        miscompiled("instcombine", max, "store float 0.0, ptr %p, align 4", &[]),
        "instcombine folds llvm.maxnum to a wrong constant"
    );
}

#[test]
fn a_folded_call_is_named_only_if_it_is_the_one_that_went() {
    let folded = |change: &str| {
        let values = Values { implements: None, ..values("", &[]) };
        let (instruction, change) = (Some("store i8 0, ptr %p".into()), Some(change.into()));
        let cause = Cause { instruction, change, values: Some(values), ..in_pass("gvn") };
        title("med3-of-nan", cause)
    };
    let both = "-  %a = call i8 @llvm.abs.i8(i8 1)\n-  %b = call i8 @llvm.ctpop.i8(i8 %a)\n";
    assert_eq!(folded(both), "gvn folds an expression to a wrong constant");
    assert_eq!(
        folded(&format!("{both}+  %c = call i8 @llvm.abs.i8(i8 1)\n")),
        "gvn folds an expression with llvm.ctpop to a wrong constant"
    );
}

#[test]
fn a_title_claims_no_more_than_is_known() {
    assert_eq!(title("med3-of-nan", Cause::default()), "The back end causes a wrong result");
    assert_eq!(
        title("leader-loop-threaded", in_pass("gvn")),
        "gvn causes an endless loop in the IR"
    );
    // Its blame names a pass.
    assert_eq!(
        title("mbcnt-constant-fold", Cause::default()),
        "The compiler causes a wrong result in the IR"
    );
}

#[test]
fn a_crash_is_named_after_the_pass_that_was_running() {
    assert_eq!(
        title("wwm-preallocation-crash", in_pass("si-wqm")),
        "SI Pre-allocate WWM Registers crashes with SIGSEGV"
    );
    assert_eq!(
        title("half-pair-from-wide-crash", Cause::default()),
        "The back end crashes: Cannot select: v2f16 = bitcast"
    );
}

#[test]
fn a_broken_rule_is_described_without_its_thread() {
    assert_eq!(
        title("sycl-xor-scope-swapped", in_component(Component::Library)),
        "In the SYCL library, the release atomic xor at agent scope has only workgroup scope"
    );
    assert_eq!(
        title("hazard-counts-skipped-branch", in_pass("post-RA-hazard-rec")),
        "post-RA-hazard-rec leaves too few wait states before global_load_dwordx2"
    );
}
