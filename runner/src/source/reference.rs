//! One function of a source's unoptimised IR, with the kernel and the launches that run it.

use std::rc::Rc;

use anyhow::Context;
use wavesmith_ir::{Function, Kernel, KernelError, Module};
use wavesmith_oracle::source::{Probe, Scenario, SourceChecker};

use super::gpu::Wanted;
use super::guess::{Launches, Origin, Search};
use super::harness::Freedom;
use super::unit::Unit;
use super::{LaunchFile, Source, Unsuitable};
use crate::Builder;

pub(super) struct Reference {
    pub unit: Rc<Unit>,
    /// The symbol of the function under test.
    pub function: String,
    /// That of the kernel, which is the function itself or its caller.
    pub symbol: String,
    /// The user's launch or the guesses. There are none if the interpreter cannot run the kernel.
    pub launches: Vec<LaunchFile>,
    /// Those launches, bound to the kernel's parameters.
    pub scenarios: Vec<Scenario>,
    /// What was made up in order to run it.
    pub assumptions: Vec<String>,
}

impl Reference {
    pub fn new(
        source: &Source,
        builder: &Builder,
        unit: Rc<Unit>,
        function: String,
    ) -> Result<Self, Unsuitable> {
        let (module, entry) = (&unit.unoptimised.module, unit.entry(&function));
        let functions = module.reached_from(&function);
        let mut wanted = functions.iter().filter_map(Wanted::by_function);
        if let Some(gpu) = wanted.find(|it| source.is_ir() && !it.admits(builder.config.arch)) {
            return Err(Unsuitable::OtherGpu(gpu.to_string()));
        }
        let origin = match unit.harness.freedom {
            Freedom::LitTest => Origin::LitTest,
            _ if source.is_ir() || entry.caller.is_some() => Origin::Fragment,
            _ => Origin::Kernel,
        };
        let (symbol, mut assumptions) =
            (entry.caller.unwrap_or(function.clone()), entry.assumptions);
        if symbol.bytes().all(|it| it.is_ascii_digit()) {
            return Err(Unsuitable::Uncallable(format!("@{symbol} has no name to be launched by")));
        }
        let (mut launches, mut scenarios) = Default::default();
        if let Ok(kernel) = module.kernel(&symbol) {
            let (given, host) = (source.launch.clone().unwrap_or_default(), builder.config.host);
            let probe =
                |it: &Scenario| Probe::new(&kernel, unit.unoptimised.choices, builder.target(), it);
            let gpu =
                (builder.config.arch.generation(), builder.target().wave_size_of(&functions[0]));
            let found = Search::new(&kernel, gpu, &given, (origin, entry.is_idle), &probe).run();
            let found = found
                .with_context(|| format!("{given} does not fit the kernel {symbol} for {host}"));
            let found: Launches = found.map_err(Unsuitable::Invalid)?;
            (launches, scenarios) = (found.files, found.scenarios);
            assumptions.extend(found.assumptions);
        }
        Ok(Self { unit, function, symbol, launches, scenarios, assumptions })
    }

    pub fn module(&self) -> &Module {
        &self.unit.unoptimised.module
    }

    pub fn kernel(&self) -> Result<Kernel<'_>, KernelError> {
        self.module().kernel(&self.symbol)
    }

    /// Executes `kernel`, which is [`Self::kernel`], on `scenarios`.
    pub fn checker<'a>(
        &self,
        kernel: &'a Kernel<'a>,
        builder: &'a Builder,
        scenarios: &'a [Scenario],
    ) -> SourceChecker<'a> {
        SourceChecker::new(kernel, self.unit.unoptimised.choices, builder.target(), scenarios)
    }

    /// The kernel, then all that it calls.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.module().reached_from(&self.symbol)
    }
}
