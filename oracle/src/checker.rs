//! Runs every oracle on one kernel's artifacts, and puts each fault in the earliest stage.

use std::collections::HashMap;
use std::rc::Rc;

use wavesmith_device::{Execution, Halt, Stop};
use wavesmith_ir::KernelError;
use wavesmith_isa::LoadError;
use wavesmith_toolchain::{Config, Version};

use crate::artifacts::Prepared;
use crate::policy::Dialect;
use crate::stages::{Interpreted, emulate, interpret};
use crate::{
    Artifacts, Class, Coverage, Oracle, Policy, Stage, Symptom, Terms, Trial, Unchecked,
    UncheckedCause, Verdict, contract, crash, machine, value,
};

/// What built some artifacts.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The compiler's version.
    pub version: &'a Version,
    /// Its options.
    pub config: &'a Config,
    /// What such a compiler may assume.
    pub policy: &'a Policy,
}

impl Target<'_> {
    /// What its policy says of it.
    pub fn terms(self) -> Terms {
        self.policy.terms(self)
    }
}

/// Holds compilations of one kernel to one set of trials. Configurations often give the same code,
/// which it executes once.
pub struct Checker<T> {
    trials: Vec<T>,
    interpreted: HashMap<(u64, Dialect), Rc<Interpreted>>,
    emulated: HashMap<(Option<u64>, u128, Dialect), Verdict>,
    coverage: Coverage,
    pub(crate) authors: contract::AuthorsBreaches,
}

impl<T: Trial> Checker<T> {
    /// With no trials, only the checks that need no execution are made, and the rest are gaps.
    pub fn new(trials: Vec<T>) -> Self {
        let (interpreted, emulated, coverage, authors) = Default::default();
        Self { trials, interpreted, emulated, coverage, authors }
    }

    /// What its verdicts so far have executed.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// Its trials.
    pub fn trials(&self) -> &[T] {
        &self.trials
    }

    /// The verdict of every oracle on what `target` made.
    pub fn check(&mut self, target: Target, artifacts: &Artifacts) -> Verdict {
        self.check_prepared(target, &artifacts.prepared())
    }

    /// Whether it has executed this very IR and machine code, and found nothing wrong.
    pub(crate) fn has_passed(&self, dialect: Dialect, prepared: &Prepared) -> bool {
        let (Some(Ok(ir)), Some(Ok(machine))) = (&prepared.ir, &prepared.machine) else {
            return false;
        };
        let interpreted = self.interpreted.get(&(ir.digest(), dialect));
        let emulated = self.emulated.get(&(Some(ir.digest()), machine.digest(), dialect));
        !self.trials.is_empty()
            && interpreted.is_some_and(|it| it.verdict.is_pass())
            && emulated.is_some_and(Verdict::is_pass)
    }

    pub(crate) fn check_prepared(&mut self, target: Target, prepared: &Prepared) -> Verdict {
        let Terms { citation, dialect, .. } = target.terms();
        let mut verdict = Verdict::default();
        let interpreted = self.check_ir(prepared, dialect, &mut verdict);
        if let Some(failure) = prepared.artifacts.failure() {
            let mut symptom = crash::of_failure(failure);
            // GlobalISel is known to be incomplete, and saying so miscompiles nothing.
            if failure.is_gap_in_global_isel() {
                symptom.class = Class::Disputed;
            }
            verdict.report_unusable(symptom);
        }
        if prepared.artifacts.build.ir.is_ok() && prepared.artifacts.build.object.is_none() {
            verdict.skip(Unchecked::not_built());
        }
        match machine::emulated_chip(target.config.arch) {
            Some(_) => {
                self.check_machine_code(prepared, interpreted.as_deref(), dialect, &mut verdict);
            }
            None => verdict.skip(Unchecked::not_emulated(target.config.arch)),
        }
        if self.trials.is_empty() {
            verdict.skip(Unchecked::of_source("the kernel is undefined on every input tried"));
        }
        verdict.symptoms.iter_mut().for_each(|it| it.evidence.policy = Some(citation.clone()));
        fold_consequences(verdict)
    }

    fn check_ir(
        &mut self,
        prepared: &Prepared,
        dialect: Dialect,
        verdict: &mut Verdict,
    ) -> Option<Rc<Interpreted>> {
        let mut unreadable = |reason: String| {
            let mut gap = Unchecked::of_execution(Stage::Ir, reason);
            gap.oracles.insert(0, Oracle::Contract);
            verdict.skip(gap);
            None
        };
        if let Err(error) = prepared.artifacts.module.as_deref()? {
            return unreadable(error.reason.clone());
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
                verdict.report(crash::of_unusable_output(Stage::Ir, "no kernel", missing));
                return None;
            }
        };
        let functions = kernel.functions();
        let missing = functions.iter().filter_map(crash::of_missing_builtin);
        missing.chain(contract::check(&functions, &self.authors)).for_each(|it| verdict.report(it));
        let interpreted = self.interpreted.entry((kernel.digest(), dialect));
        let interpreted = interpreted.or_insert_with(|| {
            Rc::new(interpret(kernel, &self.trials, dialect, &mut self.coverage))
        });
        verdict.absorb(&interpreted.verdict);
        Some(Rc::clone(interpreted))
    }

    fn check_machine_code(
        &mut self,
        prepared: &Prepared,
        ir: Option<&Interpreted>,
        dialect: Dialect,
        verdict: &mut Verdict,
    ) {
        let Some(kernel) = &prepared.machine else { return };
        // A call into ROCm's libraries leads nowhere unless they were linked.
        if verdict.unchecked.iter().any(|it| crash::names_device_library(&it.reason)) {
            return verdict.skip(Unchecked::of_execution(
                Stage::Isa,
                "ROCm's device libraries are not linked",
            ));
        }
        // IR that is undefined on every path may rightly become no code at all.
        if let Some(wrong) = ir.and_then(Interpreted::wrong_on_every_trial) {
            return verdict.skip(Unchecked::behind(
                wrong,
                Stage::Isa,
                Oracle::executing(Stage::Isa),
            ));
        }
        let unusable =
            |subject, error: &LoadError| crash::of_unusable_output(Stage::Isa, subject, error);
        match kernel {
            Ok(kernel) => {
                let emulated =
                    self.emulated.entry((ir.map(|it| it.digest), kernel.digest(), dialect));
                verdict.absorb(emulated.or_insert_with(|| {
                    let source = prepared.ir.as_ref().and_then(|it| it.as_ref().ok());
                    emulate(kernel, &self.trials, source, ir, dialect, &mut self.coverage)
                }));
            }
            Err(error @ LoadError::NoSuchKernel(_)) => {
                verdict.report_unusable(unusable("no kernel", error))
            }
            Err(error @ LoadError::Undefined(name)) if !crash::names_device_library(name) => {
                verdict.report_unusable(unusable("undefined symbol", error))
            }
            Err(error) => verdict.skip(Unchecked::of_execution(Stage::Isa, error)),
        }
    }
}

/// What the `value` oracle makes of an execution, unless the executor could not finish it.
pub(crate) fn outcome(
    stage: Stage,
    trial: &(impl Trial + ?Sized),
    execution: &Execution,
) -> Result<Option<Symptom>, Unchecked> {
    let Some(Halt { stop, site, .. }) = &execution.halt else {
        return Ok(value::check(stage, trial, execution));
    };
    match stop {
        Stop::Fault(fault) => Ok(Some(value::of_fault(stage, fault, *site))),
        Stop::OutOfFuel => Ok(Some(value::of_endless_loop(stage, execution.steps - 1, *site))),
        Stop::Unsupported(_) | Stop::Unspecified => Err(Unchecked::of_execution(stage, stop)),
    }
}

/// One cause is one symptom: what follows from IR that is invalid or mistyped goes under that.
pub(crate) fn fold_consequences(mut verdict: Verdict) -> Verdict {
    let spoils = |it: &Symptom| {
        contract::spoils_ir(it) || (it.oracle, it.stage) == (Oracle::Crash, Stage::Ir)
    };
    let Some(position) = verdict.symptoms.iter().position(spoils) else { return verdict };
    let mut cause = verdict.symptoms.remove(position);
    let consequences = verdict.symptoms.extract_if(.., |it| it.oracle != Oracle::Contract);
    cause.evidence.related.extend(consequences);
    verdict
        .unchecked
        .retain(|it| matches!(it.cause, UncheckedCause::NotEmulated | UncheckedCause::NotBuilt));
    for stage in [Stage::Ir, Stage::Isa] {
        let mut oracles = Oracle::judging(stage);
        if cause.oracle == Oracle::Contract {
            // The IR could be read, and a compiler that failed on it is among the consequences.
            let failed = cause.evidence.related.iter().any(|it| it.oracle == Oracle::Crash);
            oracles.retain(|&it| it != Oracle::Contract && (it != Oracle::Crash || failed));
        }
        verdict.skip(Unchecked::behind(&cause, stage, oracles));
    }
    verdict.symptoms.insert(0, cause);
    verdict
}
