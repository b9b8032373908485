//! Shrinks a failing case: its configuration, tree, launch and data.
//!
//! The shrinking passes only propose. The reducer owns the best case so far, and takes a candidate
//! only if it is smaller, valid, defined, and fails alone in the same way. Candidates are tried in
//! batches, and those that work are then tried together.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_generator::syntax::ArrayId;
use wavesmith_generator::{Kernel, Pattern};
use wavesmith_oracle::{Artifacts, Oracle, Symptom, TreeChecker};
use wavesmith_runner::{Builder, has_costly_header};
use wavesmith_toolchain::{Compiler, Config, OptLevel};

use super::{Blame, blame, rounds};

/// The candidates that one reduction may compile. Steps, unlike a clock, give the same result on
/// every machine.
const BUDGET: usize = 2500;
const BATCH: usize = 24;
/// Each candidate that hangs costs the whole time limit.
const HANG_BUDGET: usize = 40;

/// A case that shows a symptom with a builder.
#[derive(Clone, Debug)]
pub struct Failing {
    /// Where.
    pub builder: Builder,
    /// What.
    pub case: Case,
    /// How.
    pub symptom: Symptom,
}

/// The smallest case found that fails like `failing`, and its blame.
///
/// A wrong value looks the same whatever caused it, so shrinking could slip from one bug to another.
/// If the blame has moved at the end, or a `rival` that passed fails too, the reducer goes back to the
/// last case for which neither was so, and from there checks every step, if compiles are cheap enough.
pub fn reduce(failing: Failing, rival: Option<&Compiler>) -> Result<(Failing, Blame)> {
    let original = failing.symptom.subject.is_empty().then(|| blame(&failing)).transpose()?;
    let cause = Cause { blame: original, rival };
    let is_costly = has_costly_header(failing.builder.config.lang);
    let mut trail = match is_costly {
        true => rounds::shrink(failing)?,
        false => Reducer::new(failing, &Cause::default())?.finish()?,
    };
    let (mut kept, mut lost) = (0, trail.len() - 1);
    let last = blame(&trail[lost])?;
    if cause.is_kept_by(&trail[lost], Some(&last))? {
        return Ok((trail.swap_remove(lost), last));
    }
    while lost - kept > 1 {
        let middle = kept.midpoint(lost);
        if cause.is_kept_by(&trail[middle], None)? { kept = middle } else { lost = middle }
    }
    let mut smallest = trail.swap_remove(kept);
    if !is_costly {
        let mut trail = Reducer::new(smallest, &cause)?.finish()?;
        smallest = trail.swap_remove(trail.len() - 1);
    }
    let blame = blame(&smallest)?;
    Ok((smallest, blame))
}

/// What ties a case to its bug, beyond its symptom.
#[derive(Default)]
struct Cause<'a> {
    blame: Option<Blame>,
    /// A compiler that must pass.
    rival: Option<&'a Compiler>,
}

impl Cause<'_> {
    /// `blamed` is the case's blame, if that is known already.
    fn is_kept_by(&self, failing: &Failing, blamed: Option<&Blame>) -> Result<bool> {
        if !self.rival.map_or(Ok(true), |it| failing.spares(it))? {
            return Ok(false);
        }
        Ok(match (&self.blame, blamed) {
            (None, _) => true,
            (Some(wanted), Some(blamed)) => blamed.agrees_with(wanted),
            (Some(wanted), None) => blame(failing)?.agrees_with(wanted),
        })
    }
}

struct Reducer<'a> {
    best: Failing,
    /// The cases that were best before.
    trail: Vec<Failing>,
    /// What every case must keep.
    cause: &'a Cause<'a>,
    /// The build of the best kernel, which candidates that change only the data can share.
    artifacts: Artifacts,
    budget: usize,
    /// The hashes of the candidates seen in this configuration.
    tried: HashSet<u64>,
    hasher: RandomState,
}

impl<'a> Reducer<'a> {
    fn new(failing: Failing, cause: &'a Cause<'a>) -> Result<Self> {
        Ok(Self {
            artifacts: failing.builder.build(&failing.case.kernel)?,
            budget: if failing.symptom.is_limit() { HANG_BUDGET } else { BUDGET },
            best: failing,
            trail: Vec::new(),
            cause,
            tried: HashSet::new(),
            hasher: RandomState::new(),
        })
    }

    /// Runs the passes until none helps, and gives each case that was best, from the first.
    fn finish(mut self) -> Result<Vec<Failing>> {
        loop {
            let before = self.trail.len();
            for &pass in Pass::VARIANTS {
                self.run(pass)?;
            }
            while self.simplify_config()? {}
            if self.trail.len() == before {
                // A whole build also shows what else the fault breaks.
                let Failing { builder, case, symptom } = &self.best;
                let confirmed = Failing::confirm(builder, case, symptom)?;
                self.trail.push(confirmed.unwrap_or(self.best));
                return Ok(self.trail);
            }
        }
    }

    fn run(&mut self, pass: Pass) -> Result<()> {
        // After a success the pass goes on from where it was, not from the edits that failed.
        let mut failed = 0;
        'proposals: while self.budget > 0 {
            let edits = pass
                .propose(&self.best.case, &|case, array| observe(&self.best.builder, case, array));
            let mut rest = edits.get(failed..).unwrap_or_default();
            while !rest.is_empty() && self.budget > 0 {
                let left = rest.len();
                let batch = self.next_batch(&mut rest, self.batch_size(pass));
                let winners = match batch[..] {
                    // Adoption builds it alone, which is all the test that it needs.
                    [(only, _)] => {
                        self.budget -= 1;
                        vec![only]
                    }
                    _ => self.winners(batch)?,
                };
                failed += left - rest.len();
                if self.adopt_most_of(&winners)? {
                    failed -= winners.len();
                    continue 'proposals;
                }
            }
            break;
        }
        Ok(())
    }

    /// Each candidate that crashes costs its batch further compiles, and in the early passes most do.
    fn batch_size(&self, pass: Pass) -> usize {
        let mostly_work = matches!(pass, Pass::DeleteRuns | Pass::Delete | Pass::Hoist);
        match (self.best.symptom.oracle, mostly_work) {
            (Oracle::Crash, true) => 1,
            (Oracle::Crash, false) => BATCH / 6,
            _ => BATCH,
        }
    }

    /// Takes edits from `rest` until `wanted` of them are worth compiling.
    fn next_batch<'e>(&mut self, rest: &mut &'e [Edit], wanted: usize) -> Vec<(&'e Edit, Case)> {
        let mut batch = Vec::new();
        while let Some(edit) = (batch.len() < wanted).then(|| rest.split_off_first()).flatten() {
            let case = self.best.case.with([edit]);
            if self.tried.insert(self.hasher.hash_one(&case)) && self.is_promising(&case) {
                batch.push((edit, case));
            }
        }
        batch
    }

    fn is_promising(&self, case: &Case) -> bool {
        improves_on(&self.best.builder, &self.best.case, case)
    }

    /// The edits whose candidates fail alike, the most effective first.
    fn winners<'e>(&mut self, batch: Vec<(&'e Edit, Case)>) -> Result<Vec<&'e Edit>> {
        let builder = &self.best.builder;
        let (same_code, new_code): (Vec<_>, Vec<_>) =
            batch.into_iter().partition(|(_, it)| it.kernel == self.best.case.kernel);
        self.budget = self.budget.saturating_sub(new_code.len());
        let built =
            builder.build_all_for(new_code.iter().map(|(_, it)| &it.kernel), &self.best.symptom)?;
        let all =
            new_code.iter().zip(&built).chain(same_code.iter().map(|it| (it, &self.artifacts)));
        let failing = all.filter(|((_, case), artifacts)| {
            builder.judge(case, artifacts).like(&self.best.symptom).is_some()
        });
        let mut winners: Vec<_> = failing.map(|((edit, case), _)| (case.size(), *edit)).collect();
        winners.sort_by_key(|(size, _)| *size);
        Ok(winners.into_iter().map(|(_, edit)| edit).collect())
    }

    fn build_alone(&self, builder: &Builder, kernel: &Kernel) -> Result<Artifacts> {
        if *kernel == self.best.case.kernel && builder.config == self.best.builder.config {
            return Ok(self.artifacts.clone());
        }
        builder.build_for(kernel, &self.best.symptom)
    }

    /// Edits that work alone may not together, so ever fewer are tried.
    fn adopt_most_of(&mut self, winners: &[&Edit]) -> Result<bool> {
        let counts = std::iter::successors(Some(winners.len()), |count| Some(count / 2));
        for count in counts.take_while(|&count| count > 0) {
            let case = self.best.case.with(winners[..count].iter().copied());
            if self.is_promising(&case) && self.adopt(self.best.builder.clone(), case)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn adopt(&mut self, builder: Builder, case: Case) -> Result<bool> {
        let artifacts = self.build_alone(&builder, &case.kernel)?;
        let Some(symptom) = builder.judge(&case, &artifacts).like(&self.best.symptom).cloned()
        else {
            return Ok(false);
        };
        let candidate = Failing { builder, case, symptom };
        if !self.cause.is_kept_by(&candidate, None)? {
            return Ok(false);
        }
        self.trail.push(std::mem::replace(&mut self.best, candidate));
        self.artifacts = artifacts;
        Ok(true)
    }

    /// Moves to the first plainer configuration that fails too.
    fn simplify_config(&mut self) -> Result<bool> {
        for config in plainer_configs(&self.best.builder.config) {
            let builder = self.best.builder.with_config(config);
            if is_defined(&builder, &self.best.case)
                && self.adopt(builder, self.best.case.clone())?
            {
                self.tried.clear();
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Each is one step nearer to the default. -O0 has a back end of its own, with its own bugs, so a
/// case never moves to it or from it.
pub(super) fn plainer_configs(config: &Config) -> Vec<Config> {
    let usual = Config { lang: config.lang, ..Config::default() };
    let opt = if config.opt == OptLevel::O0 { config.opt } else { usual.opt };
    let mut all = vec![
        Config { opt, ..usual.clone() },
        Config { flags: usual.flags, ..config.clone() },
        Config { pipeline: usual.pipeline, ..config.clone() },
        Config { opt, ..config.clone() },
        Config { host: usual.host, ..config.clone() },
        Config { fp_atomics: usual.fp_atomics, ..config.clone() },
        Config { fp_model: usual.fp_model, ..config.clone() },
        Config { arch: usual.arch, ..config.clone() },
    ];
    all.retain(|it| it != config);
    all
}

/// Whether `candidate` is worth compiling in place of `best`.
pub(super) fn improves_on(builder: &Builder, best: &Case, candidate: &Case) -> bool {
    candidate.size() < best.size() && candidate.validate().is_ok() && is_defined(builder, candidate)
}

pub(super) fn is_defined(builder: &Builder, case: &Case) -> bool {
    !TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input))
        .trials(builder.target())
        .is_empty()
}

/// What the reference leaves in one of a case's buffers.
pub(super) fn observe(builder: &Builder, case: &Case, array: ArrayId) -> Option<Pattern> {
    case.validate().ok()?;
    let mut checker = TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input));
    let trial = *checker.trials(builder.target()).first()?;
    let view = &trial.views()[case.kernel.buffers().position(|(id, _)| id == array)?];
    let (buffer, _) = trial.reference().memory.segment(view.address)?;
    let words = (0..).step_by(view.size).map_while(|offset| buffer.load(offset, view.size));
    Some(Pattern(words.map(|word| word.bits).collect()))
}
