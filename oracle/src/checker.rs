//! Runs every oracle on one kernel's artifacts, and blames the earliest stage that is wrong.

use std::collections::HashMap;
use std::rc::Rc;

use wavesmith_ir::KernelError;
use wavesmith_isa::LoadError;

use crate::artifacts::Prepared;
use crate::contract::SourceViolations;
use crate::policy::Conventions;
use crate::stages::{Interpreted, emulate, interpret};
use crate::{
    Artifacts, Assumptions, Class, Coverage, Oracle, Stage, Subject, Target, Trial, Unchecked,
    Verdict, contract, crash,
};

/// Checks compilations of one kernel against one set of trials. Different configurations often
/// produce the same code, which is then executed only once.
pub struct Checker<T> {
    trials: Vec<T>,
    interpreted: HashMap<(u64, Conventions), Rc<Interpreted>>,
    emulated: HashMap<(Option<u64>, u128, Conventions), Verdict>,
    coverage: Coverage,
    pub(crate) in_source: SourceViolations,
    /// Why nothing can be executed, if there are no trials.
    no_trials_reason: String,
}

impl<T: Trial> Checker<T> {
    /// If there are no trials, the checks that need execution are reported as unchecked.
    pub fn new(trials: Vec<T>) -> Self {
        let reason = "the kernel has undefined behaviour on every input that was tried";
        Self::for_source(trials, SourceViolations::default(), reason.into())
    }

    /// A checker for a kernel that someone wrote, which may break some rules itself.
    pub(crate) fn for_source(
        trials: Vec<T>,
        in_source: SourceViolations,
        no_trials_reason: String,
    ) -> Self {
        let (interpreted, emulated, coverage) = Default::default();
        Self { trials, interpreted, emulated, coverage, in_source, no_trials_reason }
    }

    /// What has been executed so far.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// The trials that it checks against.
    pub fn trials(&self) -> &[T] {
        &self.trials
    }

    /// The verdict of every oracle on what `target` made.
    pub fn check(&mut self, target: Target, artifacts: &Artifacts) -> Verdict {
        self.check_prepared(target, &artifacts.prepared())
    }

    /// Whether this exact IR and machine code have already been executed and have passed.
    pub(crate) fn has_passed(&self, conventions: Conventions, prepared: &Prepared) -> bool {
        let (Some(Ok(ir)), Some(Ok(machine))) = (&prepared.ir, &prepared.machine) else {
            return false;
        };
        let interpreted = self.interpreted.get(&(ir.digest(), conventions));
        let emulated = self.emulated.get(&(Some(ir.digest()), machine.digest(), conventions));
        !self.trials.is_empty()
            && interpreted.is_some_and(|it| it.verdict.is_pass())
            && emulated.is_some_and(Verdict::is_pass)
    }

    pub(crate) fn check_prepared(&mut self, target: Target, prepared: &Prepared) -> Verdict {
        let Assumptions { citation, conventions, .. } = target.assumptions();
        let mut verdict = Verdict::default();
        let interpreted = self.check_ir(target, prepared, conventions, &mut verdict);
        if let Some(failure) = prepared.artifacts.build.failure() {
            let mut symptom = crash::of_failure(failure);
            // GlobalISel is known to be incomplete, so a clean refusal is not clearly a bug.
            if failure.is_unsupported_by_global_isel() {
                symptom.class = Class::Disputed;
            }
            verdict.report_unusable(symptom);
        }
        if prepared.artifacts.build.ir.is_ok() && prepared.artifacts.build.object.is_none() {
            verdict.skip(Unchecked::not_built());
        }
        if target.config.arch.chip().is_some() {
            self.check_machine_code(prepared, interpreted.as_deref(), conventions, &mut verdict);
        } else {
            verdict.skip(Unchecked::not_emulated(target.config.arch));
        }
        if self.trials.is_empty() {
            verdict.skip(Unchecked::of_source(&self.no_trials_reason));
        }
        verdict.symptoms.iter_mut().for_each(|it| it.evidence.policy = Some(citation.clone()));
        verdict.fold_consequences();
        verdict
    }

    fn check_ir(
        &mut self,
        target: Target,
        prepared: &Prepared,
        conventions: Conventions,
        verdict: &mut Verdict,
    ) -> Option<Rc<Interpreted>> {
        let mut unreadable = |reason: String| {
            let mut unchecked = Unchecked::of_execution(Stage::Ir, reason);
            unchecked.oracles.insert(0, Oracle::Contract);
            verdict.skip(unchecked);
            None
        };
        if let Err(error) = prepared.artifacts.module.as_deref()? {
            return unreadable(error.reason.into());
        }
        let kernel = match prepared.ir.as_ref()? {
            Ok(kernel) => kernel,
            Err(KernelError::Unsupported { construct, .. }) => {
                return unreadable(format!("unsupported {construct}"));
            }
            Err(KernelError::Invalid { line, reason }) => {
                verdict.report(crash::of_invalid_ir(*line, reason));
                return None;
            }
            Err(missing @ KernelError::Missing(_)) => {
                verdict.report(crash::of_unusable_output(Stage::Ir, Subject::NoKernel, missing));
                return None;
            }
        };
        let functions = kernel.functions();
        let missing = functions.iter().filter_map(crash::of_missing_builtin);
        missing
            .chain(contract::check(&functions, target.wave_size_of(&functions[0]), &self.in_source))
            .for_each(|it| verdict.report(it));
        let interpreted = self.interpreted.entry((kernel.digest(), conventions));
        let interpreted = interpreted.or_insert_with(|| {
            Rc::new(interpret(kernel, &self.trials, conventions, &mut self.coverage))
        });
        verdict.absorb(&interpreted.verdict);
        Some(Rc::clone(interpreted))
    }

    fn check_machine_code(
        &mut self,
        prepared: &Prepared,
        ir: Option<&Interpreted>,
        conventions: Conventions,
        verdict: &mut Verdict,
    ) {
        let Some(kernel) = &prepared.machine else { return };
        // A call into ROCm's libraries cannot be executed unless they were linked.
        let is_unlinked = |it: &str| it.contains("external") && crash::names_device_library(it);
        if verdict.unchecked.iter().any(|it| is_unlinked(&it.reason)) {
            let reason = "ROCm's device libraries are not linked";
            return verdict.skip(Unchecked::of_execution(Stage::Isa, reason));
        }
        // IR that is undefined on every path may legally be compiled to no code at all.
        if let Some(wrong) = ir.and_then(Interpreted::wrong_on_every_trial) {
            return verdict.skip(Unchecked::emulation_blocked_by(wrong));
        }
        let unusable =
            |subject, error: &LoadError| crash::of_unusable_output(Stage::Isa, subject, error);
        match kernel {
            Ok(kernel) => {
                let emulated =
                    self.emulated.entry((ir.map(|it| it.digest), kernel.digest(), conventions));
                verdict.absorb(emulated.or_insert_with(|| {
                    let source = prepared.ir.as_ref().and_then(|it| it.as_ref().ok());
                    emulate(kernel, &self.trials, source, ir, conventions, &mut self.coverage)
                }));
            }
            Err(error @ LoadError::NoSuchKernel(_)) => {
                verdict.report_unusable(unusable(Subject::NoKernel, error))
            }
            Err(error @ LoadError::Undefined(name)) if !crash::names_device_library(name) => {
                verdict.report_unusable(unusable(Subject::UndefinedSymbol, error))
            }
            Err(error) => verdict.skip(Unchecked::of_execution(Stage::Isa, error)),
        }
    }
}
