//! A module that is built once for all the kernels in it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use wavesmith_ir::Module;
use wavesmith_oracle::Artifacts;
use wavesmith_oracle::source::AuthorChoices;
use wavesmith_toolchain::{Failure, FailureKind, Input, Ir, RecordLayout, Start};

use super::harness::{Entry, Harness};
use crate::Builder;

/// IR that no pass has changed.
pub(super) struct Unoptimised {
    pub ir: Ir,
    pub module: Module,
    pub choices: AuthorChoices,
    /// The layouts of the source's records on the device and on the host.
    pub layouts: Vec<[RecordLayout; 2]>,
}

pub(super) struct Unit {
    /// It includes the harness.
    pub unoptimised: Rc<Unoptimised>,
    pub harness: Harness,
    /// The symbols of the kernels that are checked.
    kernels: Vec<String>,
    /// By where they start, and by the one kernel that they are cut down to, if any.
    builds: RefCell<HashMap<(Start, Option<String>), Artifacts>>,
}

impl Unit {
    pub fn new(unoptimised: Rc<Unoptimised>, harness: Harness, functions: &[String]) -> Self {
        let mut unit =
            Self { unoptimised, harness, kernels: Vec::new(), builds: RefCell::default() };
        unit.kernels =
            functions.iter().map(|it| unit.entry(it).caller.unwrap_or(it.clone())).collect();
        unit
    }

    pub fn entry(&self, function: &str) -> Entry {
        self.harness.entries.get(function).cloned().unwrap_or_default()
    }

    /// The names of the functions that the module defines and `kernel` does not call.
    pub fn other_functions(&self, kernel: &str) -> Vec<&str> {
        let module = &self.unoptimised.module;
        let reached = module.reached_from(kernel);
        let defined = module.defined_functions().map(|it| &*it.name);
        defined.filter(|name| reached.iter().all(|it| it.name != *name)).collect()
    }

    /// What `builder` makes of `kernel`, which is in `input`. It is built beside the other functions,
    /// since it may go wrong only there. But those of IR may be for other GPUs, or be there to fail.
    pub fn build(&self, builder: &Builder, input: Input, kernel: &str) -> Result<Artifacts> {
        let has_hung = |it: &Artifacts| {
            it.name.is_empty() && it.build.failure().is_some_and(Failure::hit_limit)
        };
        if input.start != Start::FrontEnd
            && self.kernels.len() > 1
            && self.builds.borrow().values().any(has_hung)
        {
            return self.cached(builder, input, Some(kernel));
        }
        let whole = self.cached(builder, input, None)?.of_kernel(kernel);
        let Some(failure) = whole.build.failure() else { return Ok(whole) };
        if input.start == Start::FrontEnd || self.other_functions(kernel).is_empty() {
            return Ok(whole);
        }
        let alone = self.cached(builder, input, Some(kernel))?;
        let is_own = alone.build.failure().is_none()
            && self.is_failure_of(kernel, failure, builder, input)?;
        Ok(if is_own { whole } else { alone })
    }

    /// Whether the failure of the whole module counts against a kernel that can be built alone.
    fn is_failure_of(
        &self,
        kernel: &str,
        failure: &Failure,
        builder: &Builder,
        input: Input,
    ) -> Result<bool> {
        if failure.hit_limit() || failure.kind == FailureKind::Rejected {
            return Ok(false);
        }
        if let Some(name) = &failure.function {
            return Ok(self
                .unoptimised
                .module
                .reached_from(kernel)
                .iter()
                .any(|it| it.name == name));
        }
        for other in &self.kernels {
            if self.cached(builder, input, Some(other))?.build.failure().is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cached(&self, builder: &Builder, input: Input, only: Option<&str>) -> Result<Artifacts> {
        let (Builder { compiler, config, .. }, key) =
            (builder, (input.start, only.map(String::from)));
        if let Some(artifacts) = self.builds.borrow().get(&key) {
            return Ok(artifacts.clone());
        }
        let alone = only.map(|it| self.unoptimised.ir.without(&self.other_functions(it)));
        let input = Input { text: alone.as_deref().unwrap_or(input.text), ..input };
        let build = compiler.finish_build(compiler.ir_from(input, config)?, config)?;
        let artifacts = Artifacts::new(only.unwrap_or_default(), build);
        self.builds.borrow_mut().insert(key, artifacts.clone());
        Ok(artifacts)
    }
}
