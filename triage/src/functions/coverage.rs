//! Ranks the transformations of a pass by what they do for a failing program and not for its neighbours.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use regex::regex;
use wavesmith_runner::Outcome;
use wavesmith_toolchain::{Address, Function, Instrumentation, Symbols, Trace};

use super::neighbours::neighbours;
use super::traced::Traced;
use crate::Finding;

/// The neighbours that are built for one finding.
const NEIGHBOURS: usize = 8;

/// With fewer neighbours than these, most code is run for the failing program alone.
const ENOUGH_NEIGHBOURS: usize = 3;

/// A function that runs some block for the failing program, and not for every neighbour.
pub(super) struct Suspect<'a> {
    pub function: &'a Function,
    /// Whether there are enough neighbours, and it runs that block for none of them.
    pub is_singled_out: bool,
}

/// The suspects, from the likeliest.
///
/// The fewer neighbours share a block, the better. One that does must not rule it out, since it may
/// be miscompiled too and be lucky with its data. Among equals the later comes first: it is the inner
/// one of two calls, and skipping what follows the fault rarely cures it.
pub(super) fn suspects<'a>(
    finding: &Finding,
    traced: &Traced,
    pass: &str,
    symbols: &'a Symbols,
) -> Result<Vec<Suspect<'a>>> {
    let blocks = blocks_in_pass(traced, pass, symbols)?;
    if blocks.is_empty() {
        return Ok(Vec::new());
    }
    let (mut built, mut counts) = (0, HashMap::<Address, usize>::new());
    for program in neighbours(&finding.program, NEIGHBOURS) {
        if let Some(neighbour) = Traced::new(&program, traced.runner.builder, finding)?
            && let Some(run) = neighbour.run(breaking_at(blocks.clone()), &[])?
            && run.has_compiled
            && run.outcome != Outcome::Fails
        {
            built += 1;
            run.trace.hits.iter().for_each(|it| *counts.entry(it.address).or_default() += 1);
        }
    }
    let ranked = blocks.iter().enumerate().filter_map(|(time, block)| {
        let shared = counts.get(block).copied().unwrap_or_default();
        Some((shared, time, symbols.function_at(*block).filter(|_| shared < built)?))
    });
    // Each function stands where the first of its rarest blocks does.
    let (mut ranked, mut seen) = (Vec::from_iter(ranked), HashSet::new());
    ranked.sort_by_key(|&(shared, time, _)| (shared, time));
    ranked.retain(|(.., function)| seen.insert(function.entry));
    ranked.sort_by_key(|&(shared, time, _)| (shared, Reverse(time)));
    let suspect = |(shared, _, function)| Suspect {
        function,
        is_singled_out: shared == 0 && built >= ENOUGH_NEIGHBOURS,
    };
    Ok(ranked.into_iter().map(suspect).collect())
}

/// The blocks of transformations that the failing compile first runs during `pass`, in that order.
fn blocks_in_pass(traced: &Traced, pass: &str, symbols: &Symbols) -> Result<Vec<Address>> {
    let failing = |breakpoints, options: &[String]| -> Result<Trace> {
        let run = traced.run(breaking_at(breakpoints), options)?;
        Ok(run.filter(|it| it.outcome == Outcome::Fails).map(|it| it.trace).unwrap_or_default())
    };
    // Only the functions that run at all are worth disassembling.
    let entered = failing(symbols.functions().iter().map(|it| it.entry).collect(), &[])?.hits;
    let entered = entered.iter().filter_map(|it| symbols.function_at(it.address));
    let transformations = entered.filter(|it| is_transformation(it));
    let blocks = Vec::from_iter(transformations.flat_map(|it| symbols.blocks(it)));
    if blocks.is_empty() {
        return Ok(blocks);
    }
    let Trace { hits, stderr, .. } =
        failing(blocks, &[format!("-print-before={pass}"), format!("-print-after={pass}")])?;
    let banners = Vec::from_iter(regex!(r"\*\*\* IR Dump (Before|After) ").find_iter(&stderr));
    let is_in_pass = |written| {
        let last = banners.iter().rfind(|it| it.start() < written);
        last.is_some_and(|it| it.as_str().contains("Before"))
    };
    Ok(hits.iter().filter(|it| is_in_pass(it.stderr_len)).map(|it| it.address).collect())
}

/// Whether LLVM's habits of naming suggest that `function` rewrites code, or works out a fact that
/// allows it. A symbol does not say what its function returns, so there is nothing better to go by.
fn is_transformation(function: &Function) -> bool {
    let verb = regex!(
        "(?i-u)calculate|combine|convert|expand|fold|hoist|known|lower|match|optimi[sz]e|promote\
         |select|shrink|simplif|sink|thread|vectorize|visit"
    );
    // Demangling is slow, and a cold part is no function of its own.
    if !verb.is_match(&function.symbol) || function.symbol.ends_with(".cold") {
        return false;
    }
    let name = function.name();
    let (class, method) = name.rsplit_once("::").unwrap_or(("", &name));
    // These build, inspect or place code for every transformation alike.
    let is_general = regex!(
        r"PatternMatch$|Folder$|Builder|^(APInt|Intrinsic|StringRef|detail|Known|SSAUpdater|Split|RAGreedy)"
    );
    // These only hand each instruction on to another function, or are accessors.
    let does_no_work = regex!(
        r"^([cC]ombine(To)?|visit|match|Select|SelectCodeCommon|CannotYetSelect|DoInstructionSelection|PerformDAGCombine|LowerOperation|PostISelFolding|combineInstructionsOverFunction)$|^(_Z|get|has|matchIntrinsic)"
    );
    verb.is_match(method) && !is_general.is_match(class) && !does_no_work.is_match(method)
}

fn breaking_at(breakpoints: Vec<Address>) -> Instrumentation {
    Instrumentation { breakpoints, skipped: None }
}
