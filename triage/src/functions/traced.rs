//! Builds and checks a program, with the step that is at fault traced.

use std::time::Duration;

use anyhow::Result;
use wavesmith_oracle::{Artifacts, Stage, Symptom};
use wavesmith_runner::{Builder, Outcome, Program, Runner};
use wavesmith_toolchain::{Build, Failure, Instrumentation, Ir, Trace};

use crate::{Component, Finding};

/// The CPU time for a compile that lacks a function, which often makes it loop for ever. A reduced
/// program takes a small part of this.
const TIME_WHEN_SKIPPING: Duration = Duration::from_secs(1);

/// A finding's program or one like it, ready for the step in which the finding goes wrong.
pub(super) struct Traced<'a> {
    pub runner: Runner<'a>,
    symptom: &'a Symptom,
    /// The back end's input, if that is the step.
    ir: Option<Ir>,
}

/// What came of one traced build.
pub(super) struct Run {
    pub outcome: Outcome,
    pub has_compiled: bool,
    pub hit_limit: bool,
    pub trace: Trace,
}

impl<'a> Traced<'a> {
    /// There is none if the program does not get as far as that step.
    pub fn new(
        program: &'a Program,
        builder: &'a Builder,
        Finding { cause, symptom, .. }: &'a Finding,
    ) -> Result<Option<Self>> {
        let Ok(runner) = program.runner(builder)? else { return Ok(None) };
        let in_back_end =
            cause.component.map_or(symptom.stage == Stage::Isa, |it| it == Component::BackEnd);
        if !in_back_end {
            return Ok(Some(Self { runner, symptom, ir: None }));
        }
        let ir = builder.compiler.ir_from(runner.input(), &builder.config)?;
        Ok(ir.ok().map(|ir| Self { runner, symptom, ir: Some(ir) }))
    }

    /// Builds it with these further `-mllvm` options for the traced step, if that can be traced.
    pub fn run(&self, instrumentation: Instrumentation, options: &[String]) -> Result<Option<Run>> {
        let Builder { compiler, config, .. } = self.runner.builder;
        let (mut limits, with_options) = (compiler.limits(), config.with_llvm_options(options));
        if instrumentation.skipped.is_some() {
            limits.time = limits.time.min(TIME_WHEN_SKIPPING);
        }
        let traced = compiler.with_limits(limits).trace(instrumentation, |it| match &self.ir {
            Some(ir) => it.finish_build(Ok(ir.clone()), &with_options),
            None => Ok(Build { ir: it.ir_from(self.runner.input(), &with_options)?, object: None }),
        })?;
        let Some((mut build, trace)) = traced else { return Ok(None) };
        if self.ir.is_none() && self.symptom.needs_back_end() {
            build = compiler.with_limits(limits).finish_build(build.ir, config)?;
        }
        let has_compiled = build.failure().is_none();
        let hit_limit = build.failure().is_some_and(Failure::hit_limit);
        let verdict = self.runner.check(&Artifacts::new(self.runner.symbol(), build));
        let outcome = Outcome::of_fix(&verdict, self.symptom);
        Ok(Some(Run { outcome, has_compiled, hit_limit, trace }))
    }
}
