//! Executes one of a compiler's outputs on each trial, and hands the executions to the oracles.

use wavesmith_device::Execution;
use wavesmith_gpu::Feature;
use wavesmith_isa::Emulation;

use crate::policy::Conventions;
use crate::{
    Comparison, Coverage, Oracle, RuleName, Stage, Strength, Symptom, Trial, Unchecked, Verdict,
    crash, fp_atomics, machine, ordering, tgsplit, weak,
};

/// The results of interpreting a kernel's IR.
pub(crate) struct Interpreted {
    pub digest: u64,
    pub verdict: Verdict,
    /// One for each trial.
    runs: Vec<IrRun>,
}

enum IrRun {
    /// The IR behaves as the source does, so the machine code can be checked against it.
    Right(Box<Execution>),
    /// The IR is already wrong, so the back end cannot be blamed.
    Wrong(Box<Symptom>),
    Unknown,
}

impl Interpreted {
    /// The first symptom, if no trial is left on which to check the machine code.
    pub fn wrong_on_every_trial(&self) -> Option<&Symptom> {
        let symptoms = self.runs.iter().map(|run| match run {
            IrRun::Wrong(symptom) => Some(&**symptom),
            IrRun::Right(_) | IrRun::Unknown => None,
        });
        symptoms.reduce(|first, next| next.and(first))?
    }
}

pub(crate) fn interpret(
    kernel: &wavesmith_ir::Kernel,
    trials: &[impl Trial],
    conventions: Conventions,
    coverage: &mut Coverage,
) -> Interpreted {
    let (mut verdict, mut tally) = (Verdict::default(), Tally::default());
    let mut run = |trial: &dyn Trial| {
        if let Some(endless) = endless_loop(&verdict) {
            return IrRun::Wrong(Box::new(endless.clone()));
        }
        let run = match kernel.execute(trial.launch(), trial.schedule(), trial.setup().ir_fuel) {
            Ok(run) => run,
            Err(error) => {
                let symptom = crash::of_unusable_output(Stage::Ir, "parameters".into(), error);
                verdict.report_unusable(on_trial(symptom.clone(), trial));
                return IrRun::Wrong(Box::new(symptom));
            }
        };
        coverage.operations.extend(run.operations);
        let execution = run.execution;
        if !tally.admits(trial.strength(&execution)) {
            return IrRun::Unknown;
        }
        let Comparison { outcome, path } = trial.compare(Stage::Ir, &execution);
        let mut wrong = match outcome {
            Ok(wrong) => wrong,
            Err(unchecked) => {
                verdict.skip(unchecked);
                return IrRun::Unknown;
            }
        };
        let is_right = wrong.is_none();
        if is_right {
            let ordering = match path {
                Some(path) => ordering::check_ir(conventions, (&path, trial.paths()), &execution),
                None => without_path(Stage::Ir),
            };
            absorb_trial(&mut verdict, ordering, trial);
        }
        let unpermitted =
            fp_atomics::check(Stage::Ir, conventions, trial.reference(), &execution, |_| {
                Default::default()
            });
        let Some(symptom) = unpermitted.map(|it| it.causing(wrong.take())).or(wrong) else {
            return IrRun::Right(Box::new(execution));
        };
        record_blocked_checks(&mut verdict, &symptom, is_right, &execution);
        verdict.report(on_trial(symptom.clone(), trial));
        IrRun::Wrong(Box::new(symptom))
    };
    let runs = trials.iter().map(|trial| run(trial)).collect();
    tally.close(&mut verdict);
    Interpreted { digest: kernel.digest(), verdict, runs }
}

pub(crate) fn emulate(
    kernel: &wavesmith_isa::Kernel,
    trials: &[impl Trial],
    source: Option<&wavesmith_ir::Kernel>,
    ir: Option<&Interpreted>,
    conventions: Conventions,
    coverage: &mut Coverage,
) -> Verdict {
    let (mut verdict, mut tally) = (Verdict::default(), Tally::default());
    if kernel.is_tgsplit() && tgsplit::source_uses_lds(source, trials) {
        let reason = "the kernel uses LDS, which tgsplit forbids";
        verdict.skip(Unchecked::of_execution(Stage::Isa, reason));
        return verdict;
    }
    // IR that orders too little would make the machine code do so.
    let is_ir_ordered =
        ir.is_some_and(|it| it.verdict.symptoms.iter().all(|it| it.oracle != Oracle::Ordering));
    for (index, trial) in trials.iter().enumerate() {
        if endless_loop(&verdict).is_some() {
            break;
        }
        let ir = match ir.map(|it| &it.runs[index]) {
            Some(IrRun::Wrong(symptom)) => {
                verdict.skip(Unchecked::emulation_blocked_by(symptom));
                continue;
            }
            Some(IrRun::Right(execution)) => Some(&**execution),
            Some(IrRun::Unknown) | None => None,
        };
        let Emulation { execution, violations, opcodes, modifiers, .. } =
            match kernel.execute(trial.launch(), trial.schedule(), trial.fuel()) {
                Ok(emulation) => emulation,
                Err(error) => {
                    let symptom = crash::of_unusable_output(Stage::Isa, "parameters".into(), error);
                    verdict.report_unusable(symptom);
                    continue;
                }
            };
        coverage.machine_code.insert(kernel.digest());
        coverage.opcodes.extend(opcodes);
        coverage.modifiers.extend(modifiers);
        if let Some(symptom) = tgsplit::check(kernel, &execution) {
            verdict.skip(Unchecked::emulation_blocked_by(&symptom));
            verdict.report(on_trial(symptom, trial));
            break;
        }
        if !tally.admits(trial.strength(&execution)) {
            continue;
        }
        let Comparison { outcome, path } = trial.compare(Stage::Isa, &execution);
        let is_right = matches!(outcome, Ok(None));
        let mut wrong = outcome.unwrap_or_else(|unchecked| {
            verdict.skip(unchecked);
            None
        });
        let mut ordering = match (&execution.halt, path) {
            (None, Some(path)) => {
                let ir = source.zip(ir).and_then(|(it, run)| trial.replay_ir(it, run, &execution));
                ordering::check_machine_code(
                    kernel,
                    conventions,
                    (&path, trial.paths()),
                    ir.as_deref(),
                    &execution,
                )
            }
            _ if is_right => without_path(Stage::Isa),
            // The outcome is a symptom or is unchecked, and either one covers this oracle too.
            _ => Verdict::default(),
        };
        let instruction = |site| fp_atomics::Instruction {
            flushes: kernel.flushes_atomic_denormals(site),
            reaches_fine_grained: kernel
                .chip()
                .has(Feature::AgentScopeFineGrainedRemoteMemoryAtomics),
        };
        let mut cause =
            fp_atomics::check(Stage::Isa, conventions, trial.reference(), &execution, instruction);
        let has_no_wrong_value = wrong.is_none();
        if wrong.is_some() {
            let symptoms = std::mem::take(&mut ordering).symptoms;
            cause = cause.or(symptoms.into_iter().find(ordering::explains_results));
        }
        let cause = cause.map(|it| it.causing(wrong.take()));
        let mut symptoms = machine::symptoms(kernel, &violations, wrong);
        if is_right && ir.is_some() && is_ir_ordered {
            weak::check(kernel, trial, conventions, &mut symptoms, &mut ordering);
        }
        for mut symptom in symptoms.into_iter().chain(cause) {
            symptom.evidence.ir_unchecked = ir.is_none();
            record_blocked_checks(&mut verdict, &symptom, has_no_wrong_value, &execution);
            verdict.report(on_trial(symptom, trial));
        }
        absorb_trial(&mut verdict, ordering, trial);
    }
    tally.close(&mut verdict);
    verdict
}

/// Whether any of a stage's executions was decisive, and why the first of the others was not.
#[derive(Default)]
struct Tally {
    is_decided: bool,
    shortfall: Option<Unchecked>,
}

impl Tally {
    /// Counts an execution, and says whether it should go to the oracles.
    fn admits(&mut self, strength: Strength) -> bool {
        let is_admitted = !matches!(strength, Strength::Void(_));
        match strength {
            Strength::Decisive => self.is_decided = true,
            Strength::Refuting(it) | Strength::Void(it) => _ = self.shortfall.get_or_insert(it),
        }
        is_admitted
    }

    fn close(self, verdict: &mut Verdict) {
        let is_refuted = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Value);
        if let Some(unchecked) = self.shortfall.filter(|_| !self.is_decided && !is_refuted) {
            verdict.skip(unchecked);
        }
    }
}

/// Records the checks that `symptom` prevented in `execution`. A halt prevents all of them, which
/// also covers the trials that are skipped after an endless loop.
fn record_blocked_checks(
    verdict: &mut Verdict,
    symptom: &Symptom,
    is_right: bool,
    execution: &Execution,
) {
    let is_hidden = |&oracle: &Oracle| match oracle {
        _ if matches!(symptom.rule.name, RuleName::Machine(it) if it.is_independent()) => false,
        _ if execution.halt.is_some() => true,
        // Wrong values may have led the threads along other paths.
        Oracle::Ordering => !is_right,
        // These stop at their first symptom, and only one symptom of a run is kept.
        Oracle::FpAtomics => symptom.oracle == oracle,
        Oracle::Machine => matches!(symptom.oracle, Oracle::Machine | Oracle::FpAtomics),
        Oracle::Crash | Oracle::Contract | Oracle::Value => false,
    };
    let hidden = Vec::from_iter(Oracle::executing(symptom.stage).into_iter().filter(is_hidden));
    if !hidden.is_empty() {
        verdict.skip(Unchecked::blocked_by(symptom, symptom.stage, hidden));
    }
}

fn without_path(stage: Stage) -> Verdict {
    let reason = "no execution of the source was found that takes the same path";
    let unchecked = vec![Unchecked::at(stage, [Oracle::Ordering], reason)];
    Verdict { symptoms: Vec::new(), unchecked }
}

/// After an endless loop, the remaining trials are skipped, because each would use all its fuel.
fn endless_loop(verdict: &Verdict) -> Option<&Symptom> {
    verdict.symptoms.iter().find(|it| it.rule.name == RuleName::EndlessLoop)
}

fn absorb_trial(verdict: &mut Verdict, other: Verdict, trial: &dyn Trial) {
    other.symptoms.into_iter().for_each(|it| verdict.report(on_trial(it, trial)));
    other.unchecked.into_iter().for_each(|it| verdict.skip(it));
}

fn on_trial(mut symptom: Symptom, trial: &dyn Trial) -> Symptom {
    symptom.evidence.trial = Some(trial.number());
    symptom
}
