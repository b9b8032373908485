//! GFX11's hazards on VGPRs that the VALU is still writing.

use std::collections::VecDeque;

use wavesmith_device::Site;
use wavesmith_gpu::{Chip, Feature, WaveSize};

use super::{Found, is_call_or_return};
use crate::instruction::{AluCounter, Instruction, Span, Subregister};
use crate::link::{Slot, instruction_at};
use crate::rules::{Rule, dual_issue};
use crate::table::Family;

/// How many VALU instructions, and how many transcendentals, may part a transcendental from a use
/// that still needs a wait.
const TRANS_USE: [usize; 2] = [5, 1];
/// The same between the later of two results and their use, and between the two results.
const PARTIAL_FORWARDING: [usize; 2] = [4, 2];
/// How many VALU instructions can be in the pipeline, going by what `s_delay_alu` can name.
const IN_FLIGHT: usize = 4;
const REMEMBERED: usize = PARTIAL_FORWARDING[0] + PARTIAL_FORWARDING[1] + 2;

#[derive(Clone, Copy)]
struct Issued {
    site: Site,
    results: [Option<Subregister>; 2],
    is_transcendental: bool,
    /// Whether the SALU has written EXEC between it and the next VALU instruction.
    precedes_exec_write: bool,
}

impl Issued {
    fn writes(&self, source: Subregister) -> bool {
        self.results.iter().flatten().any(|it| it.overlaps(source))
    }
}

pub struct RecentResults {
    chip: Chip,
    has_partial_forwarding: bool,
    /// The VALU instructions since all were last known to be complete, latest first.
    issued: VecDeque<Issued>,
}

impl RecentResults {
    pub fn of(chip: Chip, wave: WaveSize) -> Option<Self> {
        let has_partial_forwarding =
            chip.has(Feature::ValuPartialForwardingHazard) && wave == WaveSize::Wave64;
        let has_any = has_partial_forwarding
            || chip.has(Feature::ValuTransUseHazard)
            || chip.has(Feature::VopdInterlockHazard);
        has_any.then(|| Self { chip, has_partial_forwarding, issued: VecDeque::new() })
    }

    pub fn step(&mut self, site: Site, it: &Instruction, slots: &[Slot]) -> Option<Found> {
        if !it.is_vector_alu() {
            // An access waits for all of them.
            let is_access = it.is_vector_memory() || it.opcode.family == Family::Ds;
            if is_access || it.drains(AluCounter::VaVdst) || is_call_or_return(it) {
                self.issued.clear();
            } else if let Some(latest) = self.issued.front_mut() {
                latest.precedes_exec_write |= it.writes().any(|it| it.overlaps(Span::EXEC));
            }
            return None;
        }
        // A compiler cannot know which registers M0 leads to.
        let it = instruction_at(slots, site)?;
        let found = self
            .trans_use(it)
            .or_else(|| self.partial_forwarding(it))
            .or_else(|| self.lost_interlock(it));
        let mut results = it.vector_results();
        self.issued.truncate(REMEMBERED - 1);
        self.issued.push_front(Issued {
            site,
            results: [results.next(), results.next()],
            is_transcendental: it.is_transcendental(),
            precedes_exec_write: false,
        });
        found
    }

    fn trans_use(&self, it: &Instruction) -> Option<Found> {
        let near = self.issued.iter().take(TRANS_USE[0] + 1).filter(|it| it.is_transcendental);
        let first = near
            .take(TRANS_USE[1] + 1)
            .find(|first| it.vector_sources().any(|it| first.writes(it)))?;
        let what = "the VALU reads the result of a transcendental";
        self.chip.has(Feature::ValuTransUseHazard).then_some(Found {
            rule: Rule::AluWait,
            first: first.site,
            what,
        })
    }

    fn partial_forwarding(&self, it: &Instruction) -> Option<Found> {
        if !self.has_partial_forwarding {
            return None;
        }
        let writer = |source| self.issued.iter().position(|it| it.writes(source));
        let writers = || it.vector_sources().filter_map(writer);
        let later = writers().min().filter(|&it| it <= PARTIAL_FORWARDING[0])?;
        let exec_write =
            (later + 1..self.issued.len()).find(|&at| self.issued[at].precedes_exec_write)?;
        let earlier = writers().filter(|&it| it >= exec_write).min()?;
        let what = "the VALU reads results from both sides of a write of EXEC";
        let found = Found { rule: Rule::AluWait, first: self.issued[earlier].site, what };
        (earlier - later - 1 <= PARTIAL_FORWARDING[1]).then_some(found)
    }

    fn lost_interlock(&self, it: &Instruction) -> Option<Found> {
        let pairs = dual_issue::port_sharers(it)
            .filter(|(port, [a, b])| *port < 2 && a.first % 2 == b.first % 2);
        let mut sources = pairs.flat_map(|(_, pair)| pair.map(Subregister::from));
        let first = sources
            .find_map(|source| self.issued.iter().take(IN_FLIGHT).find(|it| it.writes(source)))?;
        let what = "a source that is still being written has the parity of its counterpart";
        self.chip.has(Feature::VopdInterlockHazard).then_some(Found {
            rule: Rule::DualIssueParity,
            first: first.site,
            what,
        })
    }
}
