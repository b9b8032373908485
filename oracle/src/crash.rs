//! The `crash` oracle: a valid kernel must compile, to output that LLVM's own rules allow.

use wavesmith_ir::Function;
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

/// A symptom if `function` is a builtin that SYCL's headers call and libspirv should have defined.
pub(crate) fn of_missing_builtin(function: &Function) -> Option<Symptom> {
    let mangled = function.name.strip_prefix("_Z").filter(|_| !function.is_defined)?;
    let start = mangled.find("__spirv_")?;
    let name = mangled[start..].get(..mangled[..start].parse().ok()?)?;
    let detail = format!("the kernel calls `{}`, which libspirv does not define", function.name);
    let symptom = of_unusable_output(Stage::Ir, &format!("libspirv lacks {name}"), detail);
    Some(symptom.at([Mark::Function(function.name.into())]))
}

/// Whether `text` names a symbol of ROCm's device libraries.
pub(crate) fn names_device_library(text: &str) -> bool {
    ["__ocml_", "__ockl_", "__oclc_"].iter().any(|it| text.contains(it))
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

#[cfg(test)]
mod tests {
    use wavesmith_ir::Module;

    use super::*;

    #[test]
    fn only_an_undefined_builtin_of_sycl_is_missing() {
        let text = "define void @_Z17__spirv_AtomicXorv() {\n  ret void\n}\n\
                    declare void @_Z18__spirv_ImageFetchIimET_v()\ndeclare void @__ocml_sin_f32()\n";
        let module = Module::parse(text).unwrap();
        let missing = module.functions().iter().filter_map(of_missing_builtin).collect::<Vec<_>>();
        assert_eq!(
            missing.iter().map(|it| &it.subject).collect::<Vec<_>>(),
            ["libspirv lacks __spirv_ImageFetch"]
        );
    }
}
