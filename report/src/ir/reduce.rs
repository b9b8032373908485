//! Reduces the IR that the back end, or one pass of the optimiser, gets wrong.

use anyhow::Result;
use serde::Serialize;
use wavesmith_oracle::{Artifacts, ListingLine, Stage, Symptom, Trial, Verdict};
use wavesmith_runner::{Builder, has_costly_header};
use wavesmith_toolchain::Ir;
use wavesmith_triage::{Component, reduce_ir};

use super::batch::{join, name_in_batch};
use super::passes::Passes;
use super::reference::{Expectation, Reference};
use super::tidy::{clean_up, tidy};
use crate::rebuilt::Rebuilt;

/// How many candidates share a compile.
const BATCH_SIZE: usize = 24;

/// IR that fails as a finding does.
pub struct Reduced {
    pub text: String,
    pub fault: Fault,
    /// What it fails in.
    pub passes: Passes,
    pub expectation: Expectation,
}

/// A finding, as other IR than its own shows it.
pub struct Fault {
    pub symptom: Symptom,
    /// The output at fault, marked.
    pub listing: Vec<ListingLine>,
}

/// Why a finding has no reduced IR.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skipped {
    /// Neither the back end nor one pass of the optimiser is at fault.
    NoPass,
    Hangs,
    /// The fault does not show when those passes are run alone.
    Elusive,
}

pub fn reduce(rebuilt: &Rebuilt) -> Result<Result<Reduced, Skipped>> {
    if rebuilt.hangs() {
        return Ok(Err(Skipped::Hangs));
    }
    let suspects = match rebuilt.symptom().stage {
        Stage::Isa => back_end(rebuilt)?,
        Stage::Ir => optimiser(rebuilt)?,
    };
    let fallback = match rebuilt.failure() {
        Some(_) => Expectation::Compiles,
        None => Expectation::Source,
    };
    rebuilt.runner.with_trial(|source| {
        for (passes, ir) in &suspects {
            for (expectation, keeps_value) in
                [(Expectation::Own, true), (Expectation::Own, false), (fallback, false)]
            {
                let test = Test { rebuilt, source, passes, expectation, keeps_value };
                if let Some(reduced) = test.reduce(ir)? {
                    return Ok(Ok(reduced));
                }
            }
        }
        Ok(Err(if suspects.is_empty() { Skipped::NoPass } else { Skipped::Elusive }))
    })
}

/// The back end with its input, in which the values have names if that is cheap to get.
fn back_end(rebuilt: &Rebuilt) -> Result<Vec<(Passes, Ir)>> {
    let Builder { compiler, config, .. } = rebuilt.with_names();
    let is_cheap = !has_costly_header(config.lang);
    let named = if is_cheap { compiler.ir_from(rebuilt.input(), &config)?.ok() } else { None };
    let inputs = named.into_iter().chain(rebuilt.ir().map(Ir::from));
    Ok(inputs.map(|it| (Passes::BackEnd, it)).collect())
}

/// Each way to run the suspected pass, with the IR before it.
fn optimiser(rebuilt: &Rebuilt) -> Result<Vec<(Passes, Ir)>> {
    let is_possible = rebuilt.finding.cause.component.is_none_or(|it| it == Component::Optimiser);
    let Some(pass) = rebuilt.blamed_pass().filter(|_| is_possible) else { return Ok(Vec::new()) };
    let Builder { compiler, config, .. } = rebuilt.with_names();
    let Ok(before) = compiler.ir_before_pass(rebuilt.input(), &config, pass.index)? else {
        return Ok(Vec::new());
    };
    let variants = compiler.variants_of_pass(&rebuilt.builder.config, &pass.name)?;
    Ok(variants.into_iter().map(|it| (Passes::One(it), before.clone())).collect())
}

/// What a candidate must do.
struct Test<'a> {
    rebuilt: &'a Rebuilt<'a>,
    source: Option<&'a dyn Trial>,
    passes: &'a Passes,
    expectation: Expectation,
    /// Whether the first wrong value must be the finding's. One pass alone may give another.
    keeps_value: bool,
}

impl Test<'_> {
    /// `None` if `ir` does not show the fault.
    fn reduce(&self, ir: &str) -> Result<Option<Reduced>> {
        let Some(plain) = tidy(ir, |it| Ok(self.fault_in(it)?.is_some()))? else { return Ok(None) };
        // One crash ends the whole compile.
        let batch_size = if self.rebuilt.failure().is_some() { 1 } else { BATCH_SIZE };
        let trail = match self.rebuilt.finding.reduced {
            true => reduce_ir(&plain, self.rebuilt.symbol(), batch_size, |it| self.run(it))?,
            false => Vec::new(),
        };
        // A kernel may have failed only in the company of others.
        for text in trail.into_iter().rev().chain([plain]) {
            let text = clean_up(&text);
            if let Some(fault) = self.fault_in(&text)? {
                let (passes, expectation) = (self.passes.clone(), self.expectation);
                return Ok(Some(Reduced { text, fault, passes, expectation }));
            }
        }
        Ok(None)
    }

    fn reference(&self, ir: &str) -> Option<Reference<'_>> {
        Reference::new(self.rebuilt, self.source, self.expectation, ir)
    }

    fn fault_in(&self, ir: &str) -> Result<Option<Fault>> {
        let Some(mut reference) = self.reference(ir) else { return Ok(None) };
        let Rebuilt { builder, .. } = self.rebuilt;
        let output = Artifacts::new(self.rebuilt.symbol(), self.passes.build(builder, ir)?);
        let symptom = self.same_fault(&reference.check(builder, &output)).cloned();
        Ok(symptom
            .map(|symptom| Fault { listing: output.listing(symptom.stage, &symptom), symptom }))
    }

    /// Any bug can give a wrong value, so the first wrong value must stay just as it is.
    fn same_fault<'v>(&self, verdict: &'v Verdict) -> Option<&'v Symptom> {
        let first_wrong = |it: &Symptom| {
            let difference = it.evidence.differences.first().filter(|_| it.subject.is_unknown());
            difference.map(|it| (it.element.clone(), it.actual.clone()))
        };
        let wanted = self.rebuilt.symptom();
        verdict
            .find_same_kind(wanted)
            .filter(|it| !self.keeps_value || first_wrong(it) == first_wrong(wanted))
    }

    /// Whether each of `candidates` shows the fault. Only those that the interpreter accepts are compiled.
    fn run(&self, candidates: &[String]) -> Result<Vec<bool>> {
        if let [only] = candidates {
            return Ok(vec![self.fault_in(only)?.is_some()]);
        }
        let references = candidates.iter().enumerate();
        let fit = Vec::from_iter(references.filter_map(|(at, it)| Some((at, self.reference(it)?))));
        let batch = join(&Vec::from_iter(fit.iter().map(|(at, _)| candidates[*at].as_str())));
        let build = self.passes.build(self.rebuilt.builder, &batch)?;
        if build.failure().is_some() {
            let (front, back) = candidates.split_at(candidates.len() / 2);
            return Ok([self.run(front)?, self.run(back)?].concat());
        }
        let names = (0..fit.len()).map(|at| name_in_batch(self.rebuilt.symbol(), at));
        let outputs = Artifacts::of_batch(names.map(|name| (name, build.clone())));
        let mut results = vec![false; candidates.len()];
        for ((at, mut reference), output) in fit.into_iter().zip(outputs) {
            let verdict = reference.check(self.rebuilt.builder, &output);
            results[at] = self.same_fault(&verdict).is_some();
        }
        Ok(results)
    }
}
