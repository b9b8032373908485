//! Messages that release builds seldom or never print. Real crashes are in the crate's `tests/`.

use super::*;

fn failure(exit: Exit, stderr: &str) -> Failure {
    Failure::new(Step::BackEnd, "", &Output { exit, stdout: Vec::new(), stderr: stderr.into() })
}

#[test]
fn fatal_errors_lose_what_varies_between_kernels() {
    for (message, headline) in [
        ("Cannot select: t12: i32 = SETCC t7, Constant:i32<0>", "Cannot select: i32 = SETCC"),
        (
            "Cannot select: 0x55d0c8a41370: f64,ch = AtomicLoadFAdd<(load store monotonic (s64) \
             on %ir.5, addrspace 3)> # D:1 0x55d0c8a41000",
            "Cannot select: f64,ch = AtomicLoadFAdd addrspace 3",
        ),
        (
            "Cannot select: intrinsic %llvm.amdgcn.image.load.2d",
            "Cannot select: intrinsic llvm.amdgcn.image.load.2d",
        ),
        (
            "unable to legalize instruction: %5:_(s8) = G_ATOMICRMW_ADD %3:_(p1) (in function: k7)",
            "unable to legalize instruction: %_:_(s8) = G_ATOMICRMW_ADD",
        ),
        (
            "Error while trying to spill $sgpr4_sgpr5 in /src/a.hip: 12 bytes (in function: k3)",
            "Error while trying to spill $sgpr in PATH N bytes",
        ),
    ] {
        let failure = failure(Exit::Code(70), &format!("fatal error: error in backend: {message}"));
        assert_eq!((failure.kind, failure.headline.as_str()), (FailureKind::Crash, headline));
    }
}

#[test]
fn an_assertion_is_keyed_by_its_text_and_function() {
    let failure = failure(
        Exit::Signal("SIGABRT"),
        "clang: /src/llvm/lib/Support/APInt.cpp:1012: llvm::APInt llvm::APInt::zext(unsigned int) \
         const: Assertion `width >= 1 && \"too narrow\"' failed.\n\
         3.\tRunning pass \"function(instcombine)\" on module \"-\"\n\
         4.\tRunning pass \"instcombine<max-iterations=1>\" on function \"k4\"\n",
    );
    assert_eq!(
        failure.headline,
        "Assertion `width >= 1 && \"too narrow\"' failed in llvm::APInt::zext"
    );
    assert_eq!(failure.pass.as_deref(), Some("instcombine"));
    assert_eq!(failure.function.as_deref(), Some("k4"));
}

#[test]
fn other_messages_have_their_own_kinds() {
    for (stderr, kind, headline, function) in [
        (
            "Invalid opcode\nUNREACHABLE executed at /src/AMDGPU/SIInstrInfo.cpp:88!\n",
            FailureKind::Crash,
            "UNREACHABLE in SIInstrInfo.cpp: Invalid opcode",
            None,
        ),
        (
            "*** Bad machine code: Using an undefined physical register ***\n- function:    k9\n\
             fatal error: error in backend: Found 2 machine code errors.\n",
            FailureKind::InvalidMachineCode,
            "Bad machine code: Using an undefined physical register",
            Some("k9"),
        ),
        (
            "*** Bad machine code: Using an undefined physical register ***\n- function:    k9\n\
             - instruction: $sgpr1 = S_CSELECT_B32 1, 0, implicit $scc\n- operand 3:   implicit $scc\n",
            FailureKind::InvalidMachineCode,
            "Bad machine code: Using an undefined physical register: $scc",
            Some("k9"),
        ),
        (
            "error: <unknown>:0:0: in function k2 void (ptr addrspace(1)): illegal copy\n",
            FailureKind::Rejected,
            "illegal copy",
            Some("k2"),
        ),
        (
            "error: Illegal instruction detected: Operand has incorrect register class.\n\
             renamable $sgpr0_sgpr1 = S_NOT_B64 killed renamable $vgpr1_vgpr2\n",
            FailureKind::Rejected,
            "Illegal instruction detected: Operand has incorrect register class in S_NOT_B64",
            None,
        ),
        (
            "error: local memory (70000) exceeds limit (65536) in function 'k1'\n",
            FailureKind::Rejected,
            "local memory (N) exceeds limit (N)",
            Some("k1"),
        ),
    ] {
        let failure = failure(Exit::Code(1), stderr);
        assert_eq!((failure.kind, failure.headline.as_str()), (kind, headline));
        assert_eq!(failure.function.as_deref(), function);
    }
}

#[test]
fn a_long_log_keeps_both_ends_and_its_headline() {
    let noise = "é".repeat(100_000);
    let failure = failure(Exit::Code(1), &format!("first{noise}\nerror: no luck\n{noise}last!"));
    assert_eq!(failure.headline, "no luck");
    assert!(failure.stderr.starts_with("first") && failure.stderr.ends_with("last!"));
    assert!(failure.stderr.len() < 3 * KEPT_BYTES);
}

#[test]
fn only_what_global_isel_lacks_is_a_gap_in_it() {
    for (message, is_gap) in [
        ("unable to legalize instruction: %5:_(s8) = G_ATOMICRMW_ADD %3:_(p1)", true),
        ("cannot select: %7:vgpr(s16) = G_CTPOP %2:vgpr (in function: k1)", true),
        ("unable to translate instruction: call (in function: k1)", true),
        ("instruction is not legal: %5:_(s8) = G_ADD %3:_", false),
        ("Cannot select: t12: i32 = SETCC t7, Constant:i32<0>", false),
    ] {
        let failure = failure(Exit::Code(70), &format!("fatal error: error in backend: {message}"));
        assert_eq!(failure.is_unsupported_by_global_isel(), is_gap, "{message}");
    }
}
