//! Judges compilations of a kernel tree, with the reference evaluator as the truth.

use std::collections::{BTreeSet, HashMap};

use wavesmith_device::{Binding, Execution, Launch, Place, Schedule, Semantics, Site, Waivers};
use wavesmith_generator::print::{array_name, channels_name};
use wavesmith_generator::syntax::{DataModel, ImageId, Scalar, Stmt};
use wavesmith_generator::{AddressSpace, AtomicCell, Feature, Input, Kernel};
use wavesmith_reference::{BreachKind, Conditions, Meaning, evaluate};
use wavesmith_toolchain::{FpModel, Host};

use crate::{
    Artifacts, Checker, Class, Coverage, Mark, Oracle, Stage, Symptom, Target, Trial, Verdict,
    View, make_fine_grained, value,
};

/// Examines one kernel in any number of configurations.
pub struct TreeChecker<'a> {
    kernel: &'a Kernel,
    candidates: &'a [Input],
    judges: HashMap<Conditions, Checker<TreeTrial>>,
}

impl<'a> TreeChecker<'a> {
    /// Compiling costs far more than executing, so each compilation runs on this many inputs.
    pub const TRIALS: usize = 4;

    /// For each host, the trials are the first few `candidates` on which the valid `kernel` is
    /// defined. A trial's number is its input's position among them.
    pub fn new(kernel: &'a Kernel, candidates: &'a [Input]) -> Self {
        Self { kernel, candidates, judges: HashMap::new() }
    }

    /// The verdict on what `target` made of the kernel.
    pub fn check(&mut self, target: Target, artifacts: &Artifacts) -> Verdict {
        let (conditions, prepared) = (self.conditions(target), artifacts.prepared());
        // Code that is right with fewer permissions is right with more, and need not run again.
        let settles = |(other, judge): &(&Conditions, &mut Checker<_>)| {
            permits_more(conditions, **other) && judge.has_passed(target.terms().dialect, &prepared)
        };
        match self.judges.iter_mut().find(settles) {
            Some((_, stricter)) => stricter.check_prepared(target, &prepared),
            None => self.judge(target).check_prepared(target, &prepared),
        }
    }

    /// The kernel's trials for `target`. There are none if it is undefined on every candidate.
    pub fn trials(&mut self, target: Target) -> Vec<&dyn Trial> {
        self.judge(target).trials().iter().map(|trial| trial as &dyn Trial).collect()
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
        self.judges.values().flat_map(Checker::trials).map(Trial::reference)
    }

    /// What its verdicts so far have executed of the compilers' outputs.
    pub fn coverage(&self) -> Coverage {
        self.judges.values().map(Checker::coverage).collect()
    }

    fn judge(&mut self, target: Target) -> &mut Checker<TreeTrial> {
        let (kernel, conditions) = (self.kernel, self.conditions(target));
        self.judges.entry(conditions).or_insert_with(|| {
            let candidates = self.candidates.iter().enumerate();
            let defined = candidates
                .filter_map(|(number, input)| TreeTrial::new(kernel, number, input, conditions));
            Checker::new(defined.take(Self::TRIALS).collect())
        })
    }

    /// Conditions that cannot matter to this kernel are levelled, so that work is shared.
    fn conditions(&self, target: Target) -> Conditions {
        let is_windows = target.config.host == Host::Windows && self.kernel.depends_on_host();
        let has_atomics = self.kernel.statements().any(|stmt| stmt.atomic().is_some());
        let terms = target.terms();
        Conditions {
            model: if is_windows { DataModel::Llp64 } else { DataModel::Lp64 },
            waivers: if has_atomics { terms.waivers } else { Waivers::default() },
            atomic_attribute: has_atomics && terms.atomic_attribute,
            fast_math: target.config.fp_model == FpModel::Fast,
            flushes: flushes_denormals(&target.config.flags),
        }
    }
}

/// Whether `lax` is `strict` with further waivers.
fn permits_more(lax: Conditions, strict: Conditions) -> bool {
    let granted = |it: Waivers| {
        [
            it.no_fine_grained_memory,
            it.no_remote_memory,
            it.ignore_denormal_mode,
            it.unsafe_fp_atomics,
        ]
    };
    lax != strict
        && lax == Conditions { waivers: lax.waivers, ..strict }
        && granted(lax.waivers).into_iter().zip(granted(strict.waivers)).all(|(a, b)| a >= b)
}

/// The last option that speaks of it decides.
fn flushes_denormals(flags: &[String]) -> bool {
    let last = flags.iter().rfind(|it| it.ends_with("-flush-denormals-to-zero"));
    last.is_some_and(|it| !it.starts_with("-fno-"))
}

fn address_space(place: Place) -> AddressSpace {
    match place {
        Place::Global(_) => AddressSpace::Global,
        Place::Lds(_) => AddressSpace::Lds,
        Place::Private(_) => AddressSpace::Private,
    }
}

struct TreeTrial {
    number: usize,
    meaning: Meaning,
    schedule: Schedule,
    fuel: u64,
    views: Vec<View>,
}

impl TreeTrial {
    fn new(kernel: &Kernel, number: usize, input: &Input, conditions: Conditions) -> Option<Self> {
        let mut meaning = evaluate(kernel, input, conditions).ok()?;
        make_fine_grained(&mut meaning.launch, &meaning.execution);
        Some(Self {
            number,
            schedule: input.schedule.map_or(Schedule::InOrder, Schedule::Seeded),
            fuel: fuel(kernel, &meaning),
            views: views(kernel, conditions.model, &meaning.execution.bindings),
            meaning,
        })
    }
}

/// Several times what the slowest correct code takes, which is that of -O0.
fn fuel(kernel: &Kernel, meaning: &Meaning) -> u64 {
    const PROLOGUES: u64 = 50_000;
    const INSTRUCTIONS_PER_OPERATION: u64 = 100;
    // A wave that awaits another spins for as long as that one runs.
    let spins = kernel.statements().any(|stmt| matches!(stmt, Stmt::Await(_)));
    let waves = if spins { meaning.launch.shape.waves().count() as u64 } else { 1 };
    // At -O0, one operation of a library is a chain of calls that branch on its order and scope.
    let calls = if kernel.language.is_bare() { 1 } else { 20 };
    (PROLOGUES + INSTRUCTIONS_PER_OPERATION * meaning.work * calls) * waves
}

fn views(kernel: &Kernel, model: DataModel, bindings: &[Binding]) -> Vec<View> {
    let buffers = kernel.buffers().map(|(id, array)| (array_name(id, array), array.element));
    let images = (0..).map(ImageId).zip(&kernel.images);
    let images = images.map(|(id, it)| (channels_name(kernel.language, id), it.channel()));
    let addresses = bindings.iter().flat_map(Binding::outputs);
    let view = |((name, element), &address): ((_, Scalar), _)| View {
        name,
        address,
        element,
        size: element.size(model),
    };
    buffers.chain(images).zip(addresses).map(view).collect()
}

impl Trial for TreeTrial {
    fn number(&self) -> usize {
        self.number
    }

    fn launch(&self) -> &Launch {
        &self.meaning.launch
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn fuel(&self) -> u64 {
        self.fuel
    }

    fn ir_fuel(&self) -> u64 {
        // At -O0, one instruction of IR becomes more than this many, with its spills.
        const EXPANSION: u64 = 5;
        self.fuel / EXPANSION
    }

    fn reference(&self) -> &Execution {
        &self.meaning.execution
    }

    fn views(&self) -> &[View] {
        &self.views
    }

    fn check_contention(&self, stage: Stage, actual: &Execution) -> Option<Symptom> {
        let breach = self.meaning.breach(actual)?;
        let (rule, class) = match breach.kind {
            BreachKind::NoSerialOrder => (value::serial_order(), Class::Wrong),
            BreachKind::Reassociated => (value::reassociated_sum(), Class::Disputed),
        };
        let site =
            |execution| value::last_write(execution, breach.address).map(|(event, _)| event.site.0);
        let mut symptom = Symptom::new(Oracle::Value, stage, rule, &breach.detail)
            .at(site(actual).map(Mark::Site));
        symptom.class = class;
        if breach.kind == BreachKind::Reassociated {
            symptom.subject = symptom.rule.name.clone();
        }
        symptom.evidence.source_site = site(self.reference());
        Some(symptom)
    }
}
