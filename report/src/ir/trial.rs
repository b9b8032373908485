//! Lets a piece of IR stand as its own reference, once the source no longer says what it does.

use wavesmith_device::{Binding, Certainty, Execution, Place, RaceRules, first_race};
use wavesmith_oracle::{Artifacts, Setup, Trial, View};

/// The source's launch, with what the IR does on it as the right outcome.
pub(super) struct IrTrial {
    setup: Setup,
    execution: Execution,
}

impl IrTrial {
    /// `None` unless the IR has one meaning on the launch of `source`: it ends without a fault or a
    /// race, decides nothing by an open value, and leaves no undefined result.
    pub fn new(artifacts: &Artifacts, source: &dyn Trial) -> Option<Self> {
        let kernel = artifacts.ir_kernel()?;
        let mut setup = source.setup().for_another_reference();
        setup.ir_fuel = source.fuel();
        // Reduction drops the unused parameters at the end.
        setup.launch.arguments.truncate(kernel.parameters().len());
        let run = kernel.execute(&setup.launch, source.schedule(), source.fuel()).ok()?;
        let execution = run.execution;
        let outputs = Vec::from_iter(execution.bindings.iter().flat_map(Binding::outputs));
        setup.views.retain(|it| outputs.contains(&&it.address));
        let is_defined = |view: &View| {
            let mut bytes = (view.address..).map_while(|address| {
                let (segment, offset) = execution.memory.segment(address)?;
                segment.load(offset, 1)
            });
            bytes.all(|byte| byte.certainty != Certainty::Undefined)
        };
        let has_meaning = execution.halt.is_none()
            && run.relied_on_open_value.is_none()
            && setup.views.iter().all(is_defined)
            && first_race(&execution, &Contention { is_allowed: false }).is_none();
        has_meaning.then_some(Self { setup, execution })
    }
}

/// Whether some thread's plain access meets another's. Atomics may meet anywhere.
pub(super) fn has_data_race(artifacts: &Artifacts, source: &dyn Trial) -> bool {
    let kernel = artifacts.ir_kernel();
    let run =
        kernel.and_then(|it| it.execute(source.launch(), source.schedule(), source.fuel()).ok());
    run.is_none_or(|run| first_race(&run.execution, &Contention { is_allowed: true }).is_some())
}

/// Whether atomics may meet in any order, which one execution cannot speak for.
struct Contention {
    is_allowed: bool,
}

impl RaceRules for Contention {
    fn atomics_may_meet(&self, _: Place) -> bool {
        self.is_allowed
    }

    fn synchronises(&self, _: Place) -> bool {
        self.is_allowed
    }
}

impl Trial for IrTrial {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn reference(&self) -> &Execution {
        &self.execution
    }
}
