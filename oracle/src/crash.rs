//! The `crash` oracle: a valid kernel must compile, to output that LLVM's own rules allow.

use wavesmith_toolchain::{Failure, FailureKind, Step};

use crate::{Mark, Oracle, Rule, Stage, Symptom};

const MUST_COMPILE: &str = "A valid kernel must compile.";
const BUG_GUIDE: &str = "LLVM, How to submit an LLVM bug report";

pub(crate) fn of_failure(failure: &Failure) -> Symptom {
    let (rule, stage) = match (failure.kind, failure.step) {
        // Whichever step notices invalid IR, it is the IR that is wrong, unless a pass made it.
        (FailureKind::InvalidIr, _) if failure.line.is_some() => (well_formed_ir(), Stage::Ir),
        (FailureKind::InvalidIr, step) => (well_formed_ir(), stage_of(step)),
        (kind, step) => (Rule::new(&kind.to_string(), MUST_COMPILE, BUG_GUIDE), stage_of(step)),
    };
    let mut symptom = Symptom::new(Oracle::Crash, stage, rule, failure.to_string())
        .about(&failure.headline)
        .at(failure.line.filter(|_| failure.kind == FailureKind::InvalidIr).map(Mark::Line));
    symptom.evidence.stderr = Some(failure.stderr.clone());
    symptom.evidence.batch.clone_from(&failure.batch);
    symptom
}

/// IR that breaks LLVM's type rules, though the compiler's own verifier let it through or never ran.
pub(crate) fn of_invalid_ir(line: usize, reason: &str) -> Symptom {
    // What follows the comma names the types at hand.
    let subject = reason.split(',').next().unwrap_or(reason);
    Symptom::new(Oracle::Crash, Stage::Ir, well_formed_ir(), reason)
        .about(subject)
        .at([Mark::Line(line)])
}

/// An output that lacks the kernel or something that it needs, or takes other arguments.
pub(crate) fn of_unusable_output(stage: Stage, subject: &str, detail: impl ToString) -> Symptom {
    let statement =
        "The output must hold the kernel, with the source's parameters and all that it uses.";
    let rule = Rule::new("unusable-output", statement, "LLVM AMDGPUUsage, Code Object Metadata");
    Symptom::new(Oracle::Crash, stage, rule, detail.to_string()).about(subject)
}

/// A symptom if what the interpreter lacks is a builtin that SYCL's headers call and libspirv
/// should have defined.
pub(crate) fn of_missing_builtin(construct: &str) -> Option<Symptom> {
    let (mangling, name) =
        construct.strip_prefix("external function @_Z")?.split_once("__spirv_")?;
    let name = name.get(..mangling.parse::<usize>().ok()?.checked_sub("__spirv_".len())?)?;
    let subject = format!("libspirv lacks __spirv_{name}");
    Some(of_unusable_output(
        Stage::Ir,
        &subject,
        format!("{subject}, so the kernel has an {construct}"),
    ))
}

/// Whether the reason for a gap is a symbol of ROCm's device libraries.
pub(crate) fn names_device_library(reason: &str) -> bool {
    ["@__ocml_", "@__ockl_", "@__oclc_"].iter().any(|it| reason.contains(it))
}

fn well_formed_ir() -> Rule {
    Rule::new("invalid-ir", "IR must be well formed.", "LLVM LangRef, Well-Formedness")
}

fn stage_of(step: Step) -> Stage {
    match step {
        Step::FrontEnd => Stage::Ir,
        Step::BackEnd => Stage::Isa,
    }
}
