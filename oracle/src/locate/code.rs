//! IR and machine code behind one interface, and the budget for running them.

use std::cell::Cell;

use wavesmith_device::{Execution, Launch, Observer, Registers, Schedule, Site, Stop, WaveId};
use wavesmith_ir::ObservableKernel;
use wavesmith_isa::Rule;

use crate::{Artifacts, Stage};

/// A kernel that an observer can watch.
pub(super) enum Code<'a> {
    Ir(ObservableKernel<'a>),
    Machine(wavesmith_isa::Kernel<'a>),
}

/// One execution of it.
pub(super) struct Run {
    pub execution: Execution,
    /// Where it faulted, ran out of fuel, or used an undefined value as an address or a condition.
    pub stop: Option<(WaveId, Site)>,
    /// Whether the language allows other paths too.
    pub is_one_of_many: bool,
}

impl<'a> Code<'a> {
    pub fn of(artifacts: &'a Artifacts, stage: Stage) -> Option<Self> {
        Some(match stage {
            Stage::Ir => Self::Ir(artifacts.ir_kernel()?.observable().ok()?),
            Stage::Isa => Self::Machine(artifacts.machine_kernel()?),
        })
    }

    /// Gives `None` if the executor cannot finish the launch.
    pub fn run(
        &self,
        launch: &Launch,
        limits: (Schedule, u64),
        observer: Option<&mut dyn Observer>,
    ) -> Option<Run> {
        let (execution, undefined_use, is_one_of_many) = match self {
            Self::Ir(kernel) => {
                let run = kernel.execute(launch, limits, observer).ok()?;
                (run.execution, None, run.relied_on_open_value.is_some())
            }
            Self::Machine(kernel) => {
                let run = kernel.execute_observed(launch, limits, observer).ok()?;
                let decides = |rule| matches!(rule, Rule::UndefinedBranch | Rule::UndefinedAddress);
                let first = run.violations.iter().find(|it| decides(it.rule));
                (run.execution, first.map(|it| (it.wave, it.site)), false)
            }
        };
        let halt = execution.halt.as_ref();
        if halt.is_some_and(|it| matches!(it.stop, Stop::Unsupported(_) | Stop::Unspecified)) {
            return None;
        }
        let stop = undefined_use.or(halt.map(|it| (it.wave, it.site)));
        Some(Run { execution, stop, is_one_of_many })
    }

    /// The instruction at `site`, if there is one.
    pub fn text(&self, site: Site) -> Option<String> {
        let index = site.0 as usize;
        match self {
            Self::Ir(it) => {
                (index < it.kernel().site_count()).then(|| it.kernel().text(site).trim().into())
            }
            Self::Machine(kernel) => (index < kernel.site_count()).then(|| kernel.text(site)),
        }
    }

    pub fn operand_name(&self, site: Site, registers: Registers) -> String {
        match self {
            Self::Ir(kernel) => kernel.operand_name(site, registers).unwrap_or("the result").into(),
            Self::Machine(_) => wavesmith_isa::register_name(registers),
        }
    }

    /// Whether `site` adds an offset to a pointer. Machine code often computes only the offset.
    pub fn is_pointer_arithmetic(&self, site: Site) -> bool {
        matches!(self, Self::Ir(it) if it.kernel().operation(site) == "getelementptr")
    }
}

/// The work that a search may still do, in units of about one executed instruction.
pub(super) struct Budget(Cell<u64>);

impl Budget {
    pub fn new(steps: u64) -> Self {
        Self(Cell::new(steps))
    }

    pub fn spend(&self, steps: u64) {
        self.0.set(self.0.get().saturating_sub(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
