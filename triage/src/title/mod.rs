//! A line that says what went wrong and where, as the title of an LLVM issue would.
//!
//! Its subject is the pass at fault, or else the component. Its predicate comes from the rule that
//! is broken, and from what is known of the wrong instruction.

mod instruction;
#[cfg(test)]
mod tests;

use regex::regex;
use wavesmith_oracle::{MachineRule, Oracle, RuleName, Stage, Symptom};
use wavesmith_toolchain::{FailureKind, Lang};

use self::instruction::{miscompilation, name_of};
use crate::{Cause, Component, Finding};

/// The title of `finding`.
pub fn of(finding: &Finding) -> String {
    let Finding { symptom, cause, config, blame, .. } = finding;
    match blame.as_ref().and_then(|it| it.complaint.as_ref()) {
        // With no wrong value to describe, the machine verifier says more than the symptom.
        Some(complaint) if cause.values.is_none() => {
            format!("{} {}", culprit(symptom, cause, config.lang), bad_machine_code(complaint))
        }
        _ if finding.reduced || blame.is_some() || !symptom.subject.is_unknown() => {
            of_symptom(symptom, cause, config.lang)
        }
        _ => of_symptom(symptom, cause, config.lang) + " (not reduced)",
    }
}

/// The title of a `symptom` that a kernel in `lang` shows.
pub fn of_symptom(symptom: &Symptom, cause: &Cause, lang: Lang) -> String {
    let culprit = culprit(symptom, cause, lang);
    let predicate = match &symptom.rule.name {
        &RuleName::Compile(kind) => return of_failure(kind, symptom, cause, culprit),
        RuleName::Machine(rule) if !symptom.subject.is_unknown() => {
            broken_machine_rule(*rule, &named_instruction(symptom, cause))
        }
        _ if symptom.subject.is_unknown() && symptom.oracle != Oracle::Contract => {
            miscompilation(cause).unwrap_or_else(|| consequence(symptom, cause))
        }
        RuleName::ReassociatedSum => "reassociates floating-point atomic additions".into(),
        RuleName::NoSerialOrder => "makes atomics give results that no serial order gives".into(),
        _ => return of_detail(symptom, cause, lang),
    };
    format!("{culprit} {predicate}")
}

/// The narrowest part of the toolchain that is known to be at fault, as a sentence would begin.
fn culprit(symptom: &Symptom, cause: &Cause, lang: Lang) -> String {
    let part = match (&cause.pass, cause.component) {
        (Some(pass), _) => pass,
        (_, Some(Component::FrontEnd)) => "The front end",
        (_, Some(Component::Library)) if lang == Lang::Sycl => "The SYCL library",
        (_, Some(Component::Library)) => "The HIP library",
        (_, Some(Component::Optimiser)) => "The optimiser",
        (_, Some(Component::BackEnd)) => "The back end",
        _ if symptom.stage == Stage::Isa && !symptom.evidence.ir_unchecked => "The back end",
        _ => "The compiler",
    };
    part.into()
}

/// For a compile that fails. The pass at fault need not be the one that stops.
fn of_failure(kind: FailureKind, symptom: &Symptom, cause: &Cause, culprit: String) -> String {
    let message = symptom.subject.as_str();
    let ending = regex!(r"^(SIG[A-Z]+|\w+ limit exceeded|failure without a message)(?: in (.+))?$");
    if let Some(found) = ending.captures(message) {
        let running = found.get(2).map_or(&*culprit, |it| it.as_str());
        return match kind {
            FailureKind::Timeout => format!("{running} does not finish within the time limit"),
            FailureKind::OutOfMemory => format!("{running} runs out of memory"),
            _ if message.starts_with("SIG") => format!("{running} crashes with {}", &found[1]),
            _ => format!("{running} fails without a message"),
        };
    }
    let predicate = match (kind, &cause.pass) {
        (FailureKind::InvalidMachineCode, _) => bad_machine_code(message),
        (FailureKind::InvalidIr, _) => format!("produces invalid IR: {message}"),
        (FailureKind::Rejected, Some(_)) => format!("causes an error: {message}"),
        (FailureKind::Rejected, None) => format!("fails on a valid kernel: {message}"),
        (_, Some(_)) => format!("causes a crash: {message}"),
        (_, None) => format!("crashes: {message}"),
    };
    format!("{culprit} {predicate}")
}

fn bad_machine_code(complaint: &str) -> String {
    format!("produces bad machine code: {}", complaint.trim_start_matches("Bad machine code: "))
}

/// For a rule whose symptom already says what is wrong with which operation.
fn of_detail(symptom: &Symptom, cause: &Cause, lang: Lang) -> String {
    let what = regex!(r", in (lane|wave) \d+ of .*").replace(&symptom.detail, "");
    let what = regex!(r"atomic (and|or) at").replace(&what, "atomic `$1` at");
    let place = match (&cause.pass, cause.component) {
        (Some(pass), _) => format!("After {pass}"),
        (_, Some(Component::FrontEnd)) => "In the front end's IR".into(),
        (_, Some(Component::Optimiser)) => "After optimisation".into(),
        (_, Some(Component::Library)) => culprit(symptom, cause, lang).replace("The", "In the"),
        _ => format!("In the {}", symptom.stage.description()),
    };
    format!("{place}, {what}")
}

/// What a miscompilation leads to, for when nothing is known of how it comes about.
fn consequence(symptom: &Symptom, cause: &Cause) -> String {
    let effect = match symptom.rule.name {
        RuleName::EndlessLoop => "an endless loop",
        RuleName::Fault if symptom.stage == Stage::Ir => "undefined behaviour",
        RuleName::Fault => "a fault at run time",
        RuleName::Machine(MachineRule::UndefinedBranch) => "a branch on an undefined value",
        RuleName::Machine(MachineRule::UndefinedAddress) => "an access to an undefined address",
        RuleName::Machine(_) => "an undefined result",
        _ if symptom.evidence.flips_zero => "a zero of the wrong sign",
        _ => "a wrong result",
    };
    let is_front_end = cause.component == Some(Component::FrontEnd);
    match &cause.instruction {
        Some(text) => match regex!(r" (nsz|nnan|ninf) ").captures(text).filter(|_| is_front_end) {
            Some(flag) => format!("marks {} as {}, which causes {effect}", name_of(text), &flag[1]),
            None => format!("causes {effect} through {}", name_of(text)),
        },
        None if cause.component.is_none() && symptom.stage == Stage::Ir => {
            format!("causes {effect} in the IR")
        }
        None => format!("causes {effect}"),
    }
}

/// The instruction that breaks a rule of the hardware. The symptom's detail quotes it.
fn named_instruction(symptom: &Symptom, cause: &Cause) -> String {
    let quoted = regex!(r" at `([^`]+)`").captures(&symptom.detail).and_then(|it| it.get(1));
    let instruction = quoted.map(|it| it.as_str()).or(cause.instruction.as_deref());
    instruction.map_or("an instruction".into(), name_of)
}

fn broken_machine_rule(rule: MachineRule, opcode: &str) -> String {
    use MachineRule::*;
    match rule {
        ReadBeforeWait => format!("lets {opcode} read a register before its load completes"),
        WriteBeforeWait => format!("lets {opcode} overwrite a register before its load completes"),
        LdsBeforeWait => format!("lets {opcode} access LDS before a load into it completes"),
        CountAfterFlat => format!("counts on flat accesses completing in order before {opcode}"),
        BarrierBeforeWait => format!("omits the wait for memory before {opcode}"),
        ScalarLoadOvertaken => format!("lets {opcode} overtake a scalar load of the same word"),
        WaitStates => format!("leaves too few wait states before {opcode}"),
        SoftClause | LongSoftClause => format!("lets {opcode} overwrite a source of its clause"),
        StaleVccz => format!("lets {opcode} read a stale VCCZ"),
        UndefinedBranch | UndefinedAddress | UndefinedResult => {
            format!("leaves an operand of {opcode} undefined")
        }
        RegisterCount => format!("gives {opcode} a register that the descriptor does not reserve"),
        RegisterAlignment => format!("gives {opcode} a misaligned register tuple"),
        StaleScalarRead => format!("uses {opcode} for data that the kernel has changed"),
        DppReversedOperand => format!("emits {opcode}, in which DPP permutes the other source"),
        FlatOffsetAperture => format!("gives {opcode} a base outside the aperture of its target"),
        NegativeScratchOffset => format!("gives {opcode} a negative offset from an SGPR"),
        Shift64HighRegister => format!("puts the shift amount of {opcode} in the last VGPR"),
        AluWait => format!("leaves out a wait for the ALU before {opcode}"),
        DualIssueOperands => format!("pairs {opcode} with an operation that it cannot issue with"),
        DualIssueParity => "pairs two operations whose sources have the same parity".into(),
        Mad64Overlap => format!("lets the result of {opcode} overlap a source"),
        ExecHiInWave32 => "reads exec_hi in a wave of 32".into(),
        WidePrivateAtomic => format!("uses {opcode} on scratch, which drops it"),
        FineGrainedFloatAtomic => format!("uses {opcode} on fine-grained memory, which drops it"),
    }
}
