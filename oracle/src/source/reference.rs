//! Runs the reference, and decides whether its runs can be trusted.

use wavesmith_device::{
    AccessOp, Atomicity, Certainty, EventKind, Execution, Halt, Launch, Order, Place, Race,
    RaceRules, Schedule, Scope, Semantics, Site, Stop, Trace, Waivers, first_race,
};
use wavesmith_ir::{Guide, Interpretation, Kernel};

use super::contention::Contention;
use super::{Scenario, addresses, promises};
use crate::{Target, value};

const SCHEDULES: [Schedule; 4] =
    [Schedule::InOrder, Schedule::Seeded(1), Schedule::Seeded(2), Schedule::Seeded(3)];

/// Which of the metadata and attributes in the unoptimised IR were chosen by the author. The front
/// end chose the rest, so they are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AuthorChoices {
    /// What an atomic may assume about its memory and denormals.
    pub waivers: bool,
    /// That it orders one address space alone.
    pub one_address_space: bool,
    /// Which functions are convergent, and how wide a mask of lanes is.
    pub wave_contracts: bool,
}

impl AuthorChoices {
    /// For IR that is itself the source.
    pub const ALL: Self = Self { waivers: true, one_address_space: true, wave_contracts: true };

    /// For SYCL, whose reference has the atomics of the specification.
    pub const NONE: Self = Self { waivers: false, one_address_space: false, wave_contracts: false };

    /// For preprocessed HIP. Without these words, only the options decide.
    pub fn of_hip(text: &str) -> Self {
        let words = text.split(|it: char| !it.is_alphanumeric() && !"_:.".contains(it));
        let grants = |word: &str| {
            word.contains("atomic") && (word.contains("amdgcn") || word.contains("clang::"))
                || word.contains("ds_fadd")
        };
        let chooses = |word: &str| {
            word.contains("noconvergent")
                || word.strip_prefix("llvm.amdgcn.").is_some_and(|it| {
                    ["ballot.i32", "icmp.i32", "fcmp.i32"].iter().any(|name| it.starts_with(name))
                })
        };
        Self {
            waivers: words.clone().any(grants),
            one_address_space: text.contains("one-as") || text.contains("__opencl_atomic"),
            wave_contracts: words.clone().any(chooses),
        }
    }
}

/// Undefined behaviour or a data race in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undefined {
    /// A description for the user.
    pub detail: String,
    /// Where in the reference: one site, or two for a race.
    pub sites: Vec<Site>,
}

/// Why a scenario has no usable reference result.
pub(super) enum Inconclusive {
    Undefined(Undefined),
    /// One result is undefined, and the others can be compared.
    UndefinedResult(Undefined),
    /// The interpreter cannot tell, for this reason.
    Unknown(String),
}

impl Inconclusive {
    pub fn open_path() -> Self {
        Self::Unknown(Stop::Unspecified.to_string())
    }

    pub fn is_race(&self) -> bool {
        matches!(self, Self::Undefined(it) if it.sites.len() == 2)
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Undefined(_) if self.is_race() => "the kernel has a data race".into(),
            Self::Undefined(_) | Self::UndefinedResult(_) => {
                "the kernel has undefined behaviour".into()
            }
            Self::Unknown(reason) => format!("unoptimised IR: {reason}"),
        }
    }
}

/// The reference on one schedule.
pub(super) struct Run {
    pub schedule: Schedule,
    pub execution: Execution,
    pub contention: Contention,
    /// Whether an open value decided a branch or an address, so that other paths are right too.
    pub has_open_path: bool,
    /// See [`Interpretation::computed_with_undefined`].
    pub computed_with_undefined: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub kernel: &'a Kernel<'a>,
    choices: AuthorChoices,
    /// What every atomic may assume. If the author chose waivers, these are added to them.
    granted: Waivers,
}

impl<'a> Source<'a> {
    pub fn new(kernel: &'a Kernel<'a>, choices: AuthorChoices, target: Target) -> Self {
        let flushes = kernel.may_flush_floats();
        let granted = match choices.waivers {
            true => Waivers { ignore_denormal_mode: flushes, ..Waivers::default() },
            false => target.assumptions().waivers,
        };
        Self { kernel, choices, granted }
    }

    pub fn run(self, launch: &Launch, schedule: Schedule, fuel: u64) -> Interpretation {
        self.kernel.execute(launch, schedule, fuel).expect("a scenario fits its kernel")
    }

    /// The runs that results can be checked against, and any problem with the scenario.
    pub fn evaluate(self, scenario: &Scenario) -> (Vec<Run>, Option<Inconclusive>) {
        let count = if scenario.launch.shape.waves().count() > 1 { SCHEDULES.len() } else { 1 };
        let mut runs = Vec::new();
        for &schedule in &SCHEDULES[..count] {
            let run = self.run(&scenario.launch, schedule, scenario.fuel);
            let contention = Contention::of(&run.execution);
            if let Some(inconclusive) = find_problem(self.kernel, &run, &contention, scenario) {
                return (Vec::new(), Some(inconclusive));
            }
            runs.push(Run {
                schedule,
                contention,
                has_open_path: run.relied_on_open_value.is_some(),
                computed_with_undefined: run.computed_with_undefined,
                execution: self.as_written(run.execution),
            });
        }
        let displaced =
            self.kernel.execute_displaced(&scenario.launch, SCHEDULES[0], scenario.fuel);
        let displaced = displaced.expect("it has fitted before").execution;
        let has_open_path = runs.iter().any(|it| it.has_open_path);
        if let Some(site) = self.kernel.stray_lds_access(&displaced) {
            if has_open_path {
                return (Vec::new(), Some(Inconclusive::open_path()));
            }
            let detail = "an access out of the bounds of its variable in LDS".into();
            return (
                Vec::new(),
                Some(Inconclusive::Undefined(Undefined { detail, sites: vec![site] })),
            );
        }
        let executions = &mut Vec::from_iter(runs.iter_mut().map(|it| &mut it.execution));
        addresses::leave_open(executions, &displaced);
        let stored = runs.iter().find_map(|it| self.stored_undefined(&it.execution, scenario));
        (runs, stored.filter(|_| !has_open_path).map(Inconclusive::UndefinedResult))
    }

    /// Gives each atomic of an execution the scope and waivers that the source asked for.
    pub fn as_written(self, mut execution: Execution) -> Execution {
        execution.trace = with_semantics(&execution.trace, |_, semantics| {
            let Semantics::Atomic(mut it) = semantics else { return semantics };
            // Without LDS there is only one address space to order.
            it.one_address_space &=
                self.choices.one_address_space || self.kernel.lds_variables().is_empty();
            match self.choices.waivers {
                true => it.waivers.ignore_denormal_mode |= self.granted.ignore_denormal_mode,
                false => it.waivers = self.granted,
            }
            Semantics::Atomic(it)
        });
        execution
    }

    /// Finds a stored result that is wholly undefined. A copy may carry undefined padding, but that
    /// is only ever part of a store.
    pub fn stored_undefined(self, execution: &Execution, scenario: &Scenario) -> Option<Undefined> {
        // IR may store poison, and does for many made-up inputs.
        if scenario.is_guess && self.choices == AuthorChoices::ALL {
            return None;
        }
        let is_undefined = |address| {
            execution.memory.load(address, 1).is_ok_and(|it| it.certainty == Certainty::Undefined)
        };
        let stores = execution.trace.accesses().filter(|(event, access)| {
            access.op == AccessOp::Store && self.kernel.operation(event.site) == "store"
        });
        stores.rev().find_map(|(event, access)| {
            let address = access.lanes.iter().find_map(|lane| match lane.place {
                Place::Global(at) if (at..at + u64::from(access.size)).all(is_undefined) => {
                    let is_last = value::last_write(execution, at)?.0.site == event.site;
                    (is_last && execution.is_argument(at)).then_some(at)
                }
                _ => None,
            })?;
            let name = scenario.name_of(Place::Global(address), execution);
            let detail = format!(
                "{name} gets a value that is uninitialised, or comes from an overflow or an over-wide shift"
            );
            Some(Undefined { detail, sites: vec![event.site] })
        })
    }
}

/// Runs `kernel`, which fits `launch`, under `guide`.
pub(super) fn guided<G: Guide>(
    kernel: &Kernel,
    launch: &Launch,
    (schedule, fuel): (Schedule, u64),
    guide: G,
) -> (Interpretation, G) {
    kernel.execute_guided(launch, schedule, fuel, guide).expect("the launch has fitted before")
}

pub(super) fn find_problem(
    kernel: &Kernel,
    run: &Interpretation,
    contention: &Contention,
    scenario: &Scenario,
) -> Option<Inconclusive> {
    let problem = problem_on_path(kernel, &run.execution, contention, scenario);
    match run.relied_on_open_value {
        // A real execution need never take this path.
        Some(_) => (problem.is_some() || contention.exists()).then(Inconclusive::open_path),
        None => problem,
    }
}

/// What is wrong with this one execution, whichever others the language allows.
pub(super) fn problem_on_path(
    kernel: &Kernel,
    execution: &Execution,
    contention: &Contention,
    scenario: &Scenario,
) -> Option<Inconclusive> {
    let unknown = |reason: &dyn ToString| Some(Inconclusive::Unknown(reason.to_string()));
    if execution.trace.lane_accesses() > Trace::MOST_LANE_ACCESSES {
        let limit = Trace::MOST_LANE_ACCESSES;
        return unknown(&format!("still running after {limit} memory accesses"));
    }
    // A race may be what leads to a fault or an endless loop.
    if let Some(race) = race(execution, contention) {
        let detail = format!("{race}, on {}", scenario.name_of(race.place, execution));
        let sites = race.accesses.map(|(.., site)| site).into();
        return Some(Inconclusive::Undefined(Undefined { detail, sites }));
    }
    let Some(halt) = &execution.halt else {
        let broken = promises::broken(kernel, scenario, execution);
        return broken.or_else(|| promises::load_past_end(execution)).map(Inconclusive::Undefined);
    };
    match halt {
        Halt { stop: Stop::Fault(fault), wave, site } => {
            let detail = format!("{fault}, in {wave}");
            Some(Inconclusive::Undefined(Undefined { detail, sites: vec![*site] }))
        }
        Halt { stop: Stop::OutOfFuel, .. } => {
            unknown(&format!("still running after {} instructions", scenario.fuel))
        }
        Halt { stop, .. } => unknown(stop),
    }
}

/// The first data race. The initial load of a compare-exchange loop counts as a relaxed atomic.
pub(super) fn race(execution: &Execution, contention: &Contention) -> Option<Race> {
    let relaxed = Semantics::Atomic(Atomicity::new(Order::Relaxed, Scope::System));
    let trace = with_semantics(&execution.trace, |site, it| {
        if contention.is_initial_load(site) { relaxed } else { it }
    });
    first_race(&Execution { trace, ..execution.clone() }, &Hip)
}

struct Hip;

impl RaceRules for Hip {
    fn wave_fences_order_lanes(&self) -> bool {
        true
    }
}

fn with_semantics(trace: &Trace, semantics: impl Fn(Site, Semantics) -> Semantics) -> Trace {
    trace.map(|event| {
        if let EventKind::Access(access) = &mut event.kind {
            access.semantics = semantics(event.site, access.semantics);
        }
    })
}
