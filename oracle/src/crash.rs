//! The `crash` oracle checks that a valid kernel compiles, and that the output is well formed.

use wavesmith_ir::Function;
use wavesmith_toolchain::{Failure, FailureKind, Step};

use crate::{Mark, Oracle, RuleName, Stage, Subject, Symptom};

pub(crate) fn of_failure(failure: &Failure) -> Symptom {
    let stage = match failure.step {
        Step::FrontEnd => Stage::Ir,
        // An error that points at a line of the input is about the IR, not about what a pass made.
        _ if failure.kind == FailureKind::InvalidIr && failure.line.is_some() => Stage::Ir,
        Step::BackEnd => Stage::Isa,
    };
    let rule = RuleName::Compile(failure.kind);
    let mut symptom = Symptom::new(Oracle::Crash, stage, rule, failure.to_string())
        .about(&failure.headline)
        .at(failure.line.filter(|_| failure.kind == FailureKind::InvalidIr).map(Mark::Line));
    symptom.evidence.stderr = Some(failure.stderr.clone());
    symptom.evidence.batch.clone_from(&failure.batch);
    symptom
}

/// A symptom for ill-typed IR that the compiler's own verifier accepted or never saw.
pub(crate) fn of_invalid_ir(line: usize, reason: &str) -> Symptom {
    // The text after the comma names specific types, so it is left out of the subject.
    let subject = reason.split(',').next().unwrap_or(reason);
    Symptom::new(Oracle::Crash, Stage::Ir, RuleName::Compile(FailureKind::InvalidIr), reason.into())
        .about(subject)
        .at([Mark::Line(line)])
}

/// A symptom for an output that lacks the kernel or a symbol, or has the wrong parameters.
pub(crate) fn of_unusable_output(stage: Stage, subject: Subject, detail: impl ToString) -> Symptom {
    Symptom::new(Oracle::Crash, stage, RuleName::UnusableOutput, detail.to_string()).about(subject)
}

/// A symptom if `function` is a builtin that SYCL's headers call and libspirv should have defined.
pub(crate) fn of_missing_builtin(function: &Function) -> Option<Symptom> {
    let name = function.spirv_builtin().filter(|_| !function.is_defined)?;
    let detail = format!("the kernel calls `{}`, which libspirv does not define", function.name);
    let symptom = of_unusable_output(Stage::Ir, format!("libspirv lacks {name}").into(), detail);
    Some(symptom.at([Mark::Function(function.name.into())]))
}

/// Whether `text` names a symbol of ROCm's device libraries.
pub(crate) fn names_device_library(text: &str) -> bool {
    ["__ocml_", "__ockl_", "__oclc_"].iter().any(|it| text.contains(it))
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
        let subjects = Vec::from_iter(missing.iter().map(|it| it.subject.as_str()));
        assert_eq!(subjects, ["libspirv lacks __spirv_ImageFetch"]);
    }
}
