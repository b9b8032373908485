//! Checks compilations of a generated kernel tree against the reference evaluator.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use strum::VariantArray;
use wavesmith_device::{Execution, Place, Schedule, Semantics, Site, Waivers};
use wavesmith_generator::print::{array_name, channels_name};
use wavesmith_generator::syntax::{DataModel, ImageId, Stmt};
use wavesmith_generator::{AddressSpace, AtomicCell, Feature, Input, Kernel};
use wavesmith_reference::{Conditions, Evaluation, Violation, ViolationKind, evaluate};
use wavesmith_toolchain::{FpModel, Host};

use crate::{
    Artifacts, Checker, Comparison, Coverage, Oracle, RuleName, Setup, Stage, Symptom, Target,
    Trial, Unchecked, Verdict, value,
};

/// Checks one generated kernel in any number of configurations.
pub struct TreeChecker<'a> {
    kernel: &'a Kernel,
    candidates: &'a [Input],
    gpu_features: BTreeSet<wavesmith_gpu::Feature>,
    checkers: HashMap<Conditions, Checker<TreeTrial>>,
}

impl<'a> TreeChecker<'a> {
    /// Compiling costs far more than executing, so each compilation runs on this many inputs.
    pub const TRIALS: usize = 6;

    /// For each host, the trials are the first few `candidates` on which the valid `kernel` is
    /// defined. A trial's number is its input's position among them.
    pub fn new(kernel: &'a Kernel, candidates: &'a [Input]) -> Self {
        Self { kernel, candidates, gpu_features: kernel.gpu_features(), checkers: HashMap::new() }
    }

    /// The verdict on what `target` made of the kernel.
    pub fn check(&mut self, target: Target, artifacts: &Artifacts) -> Verdict {
        if let Some(reason) = self.misfit(target) {
            return Verdict {
                symptoms: Vec::new(),
                unchecked: vec![Unchecked::new(Oracle::VARIANTS, reason)],
            };
        }
        let (conditions, prepared) = (self.conditions(target), artifacts.prepared());
        // Code that is correct with fewer permissions is correct with more, so it need not run
        // again.
        let has_passed = |(other, checker): &(&Conditions, &mut Checker<_>)| {
            permits_more(conditions, **other)
                && checker.has_passed(target.assumptions().conventions, &prepared)
        };
        match self.checkers.iter_mut().find(has_passed) {
            Some((_, stricter)) => stricter.check_prepared(target, &prepared),
            None => self.checker(target).check_prepared(target, &prepared),
        }
    }

    /// Why the kernel has no meaning for `target`, if it has none.
    fn misfit(&self, target: Target) -> Option<String> {
        let (arch, wave) = (target.config.arch, self.kernel.grid.wave);
        if let Some(feature) = self.gpu_features.iter().find(|&&it| !arch.has(it)) {
            return Some(format!("the kernel needs the feature {feature:?}, which {arch} lacks"));
        }
        (wave != target.config.wave).then(|| format!("the kernel is written for waves of {wave}"))
    }

    /// The kernel's trials for `target`. There are none if it is undefined on every candidate.
    pub fn trials(&mut self, target: Target) -> Vec<&dyn Trial> {
        self.checker(target).trials().iter().map(|trial| trial as &dyn Trial).collect()
    }

    /// The features of the statements that the reference has executed, on all trials so far.
    pub fn executed_features(&self) -> BTreeSet<Feature> {
        let visited: BTreeSet<Site> =
            self.references().flat_map(|it| &it.visited).copied().collect();
        let statements = (0..).map(Site).zip(self.kernel.statements());
        let executed = statements.filter(|(site, _)| visited.contains(site));
        executed.flat_map(|(_, stmt)| self.kernel.features_of(stmt)).collect()
    }

    /// The kinds of atomic that the reference has executed, on all trials so far.
    pub fn executed_atomics(&self) -> BTreeSet<AtomicCell> {
        let mut reached = BTreeSet::new();
        for (event, access) in self.references().flat_map(|it| it.trace.accesses()) {
            if matches!(access.semantics, Semantics::Atomic(_)) {
                reached.extend(access.lanes.iter().map(|it| (event.site, address_space(it.place))));
            }
        }
        let statements: Vec<&Stmt> = self.kernel.statements().collect();
        let cell = |(Site(at), space)| AtomicCell::of(statements[at as usize].atomic()?, space);
        reached.into_iter().filter_map(cell).collect()
    }

    fn references(&self) -> impl Iterator<Item = &Execution> {
        self.checkers.values().flat_map(Checker::trials).map(Trial::reference)
    }

    /// What has been executed of the compilers' outputs so far.
    pub fn coverage(&self) -> Coverage {
        self.checkers.values().map(Checker::coverage).collect()
    }

    fn checker(&mut self, target: Target) -> &mut Checker<TreeTrial> {
        let (kernel, conditions) = (self.kernel, self.conditions(target));
        self.checkers.entry(conditions).or_insert_with(|| {
            let candidates = self.candidates.iter().enumerate();
            let defined = candidates
                .filter_map(|(number, input)| TreeTrial::new(kernel, number, input, conditions));
            Checker::new(defined.take(Self::TRIALS).collect())
        })
    }

    /// Conditions that cannot affect this kernel get a fixed value, so that more trials are shared.
    fn conditions(&self, target: Target) -> Conditions {
        let is_windows = target.config.host == Host::Windows && self.kernel.depends_on_host();
        let has_atomics = self.kernel.statements().any(|stmt| stmt.atomic().is_some());
        let assumptions = target.assumptions();
        Conditions {
            model: if is_windows { DataModel::Llp64 } else { DataModel::Lp64 },
            generation: target.config.arch.generation(),
            waivers: if has_atomics { assumptions.waivers } else { Waivers::default() },
            atomic_attribute: has_atomics && assumptions.atomic_attribute,
            fast_math: target.config.fp_model == FpModel::Fast,
            flushes: target.config.flushes_denormals(),
        }
    }
}

/// Whether `lax` is `strict` with further waivers.
fn permits_more(lax: Conditions, strict: Conditions) -> bool {
    let (more, fewer) = (lax.waivers, strict.waivers);
    lax != strict
        && lax == Conditions { waivers: more, ..strict }
        && more.no_fine_grained_memory >= fewer.no_fine_grained_memory
        && more.no_remote_memory >= fewer.no_remote_memory
        && more.ignore_denormal_mode >= fewer.ignore_denormal_mode
        && more.unsafe_fp_atomics >= fewer.unsafe_fp_atomics
}

fn address_space(place: Place) -> AddressSpace {
    match place {
        Place::Global(_) => AddressSpace::Global,
        Place::Lds(_) => AddressSpace::Lds,
        Place::Private(_) => AddressSpace::Private,
    }
}

struct TreeTrial {
    setup: Setup,
    evaluation: Evaluation,
}

impl TreeTrial {
    fn new(kernel: &Kernel, number: usize, input: &Input, conditions: Conditions) -> Option<Self> {
        // At -O0, one instruction of IR becomes more than this many, counting its spills.
        const EXPANSION: u64 = 5;
        let evaluation = evaluate(kernel, input, conditions).ok()?;
        let buffers = kernel.buffers().map(|(id, array)| (array_name(id, array), array.element));
        let images = (0..).map(ImageId).zip(&kernel.images);
        let images = images.map(|(id, it)| (channels_name(kernel.language, id), it.channel()));
        let outputs = buffers.chain(images).map(|(name, ty)| (name, ty, ty.size(conditions.model)));
        let launch = (evaluation.launch.clone(), &evaluation.execution);
        let schedule = input.schedule.map_or(Schedule::InOrder, Schedule::Seeded);
        let mut setup = Setup::new(number, launch, schedule, fuel(kernel, &evaluation), outputs);
        setup.ir_fuel /= EXPANSION;
        Some(Self { setup, evaluation })
    }

    /// A symptom if no order of the contended atomics explains `actual`.
    fn check_contention(&self, stage: Stage, actual: &Execution) -> Option<Symptom> {
        let Violation { kind, address, detail } = self.evaluation.find_violation(actual)?;
        let symptom = Symptom::new(Oracle::Value, stage, RuleName::NoSerialOrder, detail);
        let symptom = value::at_last_write(symptom, address, self.reference(), actual);
        Some(match kind {
            ViolationKind::NoSerialOrder => symptom,
            ViolationKind::Reassociated => value::as_reassociated(symptom),
        })
    }
}

/// Several times the number of steps that the slowest correct code, from -O0, takes.
fn fuel(kernel: &Kernel, evaluation: &Evaluation) -> u64 {
    const PROLOGUES: u64 = 50_000;
    const INSTRUCTIONS_PER_OPERATION: u64 = 100;
    // A wave that awaits another spins for as long as that one runs.
    let spins = kernel.statements().any(|stmt| matches!(stmt, Stmt::Await(_)));
    let waves = if spins { evaluation.launch.shape.waves().count() as u64 } else { 1 };
    // At -O0, one operation of a library is a chain of calls that branch on its order and scope.
    let calls = if kernel.language.is_bare() { 1 } else { 20 };
    (PROLOGUES + INSTRUCTIONS_PER_OPERATION * evaluation.work * calls) * waves
}

impl Trial for TreeTrial {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn reference(&self) -> &Execution {
        &self.evaluation.execution
    }

    fn compare(&self, stage: Stage, actual: &Execution) -> Comparison<'_> {
        let outcome = value::check(stage, self.views(), self.reference(), actual)
            .map(|wrong| wrong.or_else(|| self.check_contention(stage, actual)));
        Comparison { outcome, path: Some(Cow::Borrowed(self.reference())) }
    }
}
