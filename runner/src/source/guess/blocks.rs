//! Chooses the work-items that a guess runs in.

use anyhow::Result;
use regex::regex;
use wavesmith_ir::Kernel;
use wavesmith_oracle::source::{Probe, Problem, Results};

use super::super::arguments::group_sizes;
use super::super::launch_file::LARGEST_BLOCK;
use super::arguments::Guess;
use super::{Attempt, BUDGET, ONE_LANE, Origin, Search};

/// The usual blocks with one, two and three axes. A block that is smaller than a wave could hide a
/// race, so one is tried only if the kernel itself names its size.
const BLOCKS: [&[[u32; 3]]; 3] = [
    &[[64, 1, 1], [256, 1, 1], [128, 1, 1], [512, 1, 1], [1024, 1, 1]],
    &[[8, 8, 1], [16, 16, 1], [32, 8, 1], [32, 32, 1], [64, 1, 1]],
    &[[4, 4, 4], [8, 8, 4], [16, 16, 1], [64, 1, 1]],
];

impl Search<'_> {
    pub(super) fn usual_block(&self) -> [u32; 3] {
        let (least, most) = group_sizes(self.kernel);
        self.kernel.required_block().unwrap_or([64.min(most).max(least), 1, 1])
    }

    pub(super) fn allows(&self, block: [u32; 3]) -> bool {
        let (least, most) = group_sizes(self.kernel);
        let is_free = self.given.block.is_none() && self.kernel.required_block().is_none();
        is_free && (least..=most).contains(&block.iter().product())
    }

    /// One wave if that works, or else the first likely block on which some guess does.
    pub(super) fn choose_block(&mut self) -> Result<[u32; 3]> {
        let first = self.attempt(Guess::numbered(0), self.usual_block(), None)?;
        // SYCL's library asks for the number of the work-item, whether or not the kernel uses it.
        if first.probe.is_uniform
            && first.race().is_some()
            && self.allows(ONE_LANE)
            && self.origin == Origin::Kernel
        {
            return Ok(ONE_LANE);
        }
        let axes = first.further_axes();
        // Only work-items that work together can depend on how many there are.
        let cooperates = first.has_run("s.barrier") || first.has_run("bpermute");
        let is_defined = first.probe.problem.is_none() && first.probe.results == Results::Open;
        if first.is_good() || !cooperates && (axes.is_none() || is_defined) {
            return Ok(self.usual_block());
        }
        // A tile's side is a template argument too, but then it is seldom as long as a wave.
        let named = named_sizes(self.kernel).into_iter().map(|it| [it, 1, 1]);
        let named =
            named.filter(|&[size, ..]| axes.is_none() || size >= 64 || !first.has_run("s.barrier"));
        // A launch bound is often a warp or a wave, times some rows.
        let rows = [32, 64].map(|width| [width, group_sizes(self.kernel).1 / width, 1]);
        let named = named.chain(rows.into_iter().filter(|it| axes.is_some() && it[1] > 1));
        let mut with_open_results = None;
        let usual = axes.map_or(&[][..], |it| BLOCKS[it + 1]).iter().chain(BLOCKS[0]);
        for block in named.chain(usual.copied()) {
            for guess in Guess::for_blocks() {
                if !self.allows(block) || self.steps > BUDGET / 2 {
                    break;
                }
                let Probe { problem, results, .. } = self.attempt(guess, block, None)?.probe;
                match (problem, results) {
                    (None, Results::Changed) => return Ok(block),
                    (None, Results::Open) => _ = with_open_results.get_or_insert(block),
                    _ => {}
                }
            }
        }
        Ok(with_open_results.unwrap_or(self.usual_block()))
    }

    /// `guess` in `block`, or in one lane if that works better and the kernel may be meant for one.
    pub(super) fn in_any_lanes(&mut self, guess: Guess, block: [u32; 3]) -> Result<Attempt> {
        let attempt = self.attempt(guess, block, None)?;
        let is_alike = !attempt.has_run("workitem.id") && !attempt.has_run("mbcnt");
        let is_race = attempt.race().is_some();
        let may_help = match attempt.probe.problem {
            _ if block == ONE_LANE || !self.allows(ONE_LANE) => false,
            Some(Problem::Race(_)) => is_alike || self.origin > Origin::Kernel,
            // The atomics of an even number of lanes may undo each other.
            None => {
                attempt.scenario.is_guess && attempt.has_run("atomic") && !attempt.changes_memory()
            }
            Some(_) => self.origin == Origin::LitTest && !is_alike,
        };
        let serial = may_help.then(|| self.attempt(guess, ONE_LANE, None)).transpose()?;
        Ok(serial.filter(|it| is_race || it.is_good()).unwrap_or(attempt))
    }

    /// A second group shows a wrong use of the group's number.
    pub(super) fn in_two_groups(&mut self, kept: &[Attempt]) -> Result<Option<Attempt>> {
        let first =
            kept.first().filter(|it| it.has_run("workgroup.id.x") && self.given.groups.is_none());
        let Some(first) = first.filter(|_| self.steps < BUDGET / 2) else { return Ok(None) };
        let attempt =
            self.attempt(Guess::numbered(0), first.scenario.launch.shape.block, Some(2))?;
        Ok(Some(attempt).filter(Attempt::is_good))
    }

    /// In a block with one axis, the numbers along the others are all zero.
    pub(super) fn with_more_axes(&mut self, kept: &[Attempt]) -> Result<Option<Attempt>> {
        let first = kept.first().filter(|it| it.scenario.launch.shape.block[1] == 1);
        let block = first.and_then(Attempt::further_axes).map(|it| BLOCKS[it + 1][0]);
        let Some(block) = block.filter(|&it| self.allows(it) && self.steps < BUDGET / 2) else {
            return Ok(None);
        };
        Ok(Some(self.attempt(Guess::numbered(0), block, None)?).filter(Attempt::is_good))
    }
}

/// The sizes of a block that a kernel's launch bound or template arguments may stand for.
fn named_sizes(kernel: &Kernel) -> Vec<u32> {
    let symbol = kernel.functions()[0].symbol;
    let arguments =
        regex!(r"L[ijlm](\d+)E").captures_iter(symbol).filter_map(|it| it[1].parse().ok());
    let bound = Some(group_sizes(kernel).1).filter(|&it| u64::from(it) < LARGEST_BLOCK);
    bound.into_iter().chain(arguments).filter(|it| it % 32 == 0).collect()
}

/// Whether the guesses may be to blame for their races, as when a table of indices has duplicates.
/// That is so if the racing accesses go to other global addresses on other inputs.
pub(super) fn races_follow_inputs(attempts: &[Attempt]) -> bool {
    let races = Vec::from_iter(attempts.iter().filter_map(Attempt::race));
    races.iter().all(|a| races.iter().any(|b| a.sites == b.sites && a.addresses != b.addresses))
        && !races.is_empty()
}
