//! Soft clauses: runs of scalar, or of vector, memory instructions. Under XNACK a page fault replays
//! the whole run, so a second execution of it must do what the first did.

use wavesmith_device::Site;

use crate::instruction::{Instruction, Span, register};
use crate::link::{Slot, instruction_at};
use crate::table::Family;

/// How many earlier instructions of a clause LLVM compares each one with.
const LOOK_BACK: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Scalar,
    Vector,
}

impl ClauseKind {
    /// The kind of clause that `it` continues. It ends any other.
    pub fn of(it: &Instruction) -> Option<Self> {
        match it.opcode.family {
            Family::Smem => Some(Self::Scalar),
            _ => it.is_vector_memory().then_some(Self::Vector),
        }
    }
}

#[derive(Default)]
struct RegisterSet([u128; register::END as usize / 128]);

impl RegisterSet {
    fn extend(&mut self, spans: impl Iterator<Item = Span>) {
        spans.flat_map(Span::indices).for_each(|index| self.0[index / 128] |= 1 << (index % 128));
    }

    fn first_shared(&self, other: &Self) -> Option<Span> {
        let shared = (0..).zip(self.0.iter().zip(&other.0).map(|(ours, theirs)| ours & theirs));
        let (word, bits) = shared.into_iter().find(|&(_, bits)| bits != 0)?;
        Some(Span { first: 128 * word + bits.trailing_zeros() as u16, count: 1 })
    }
}

/// The clause that a wave is in.
#[derive(Default)]
pub struct Clause {
    kind: Option<ClauseKind>,
    start: u32,
    first_load: Option<Site>,
    read: RegisterSet,
    loaded: RegisterSet,
}

impl Clause {
    /// Adds the next instruction, and gives a register that the clause now both reads and loads.
    #[inline]
    pub fn push(&mut self, site: Site, it: &Instruction, kind: Option<ClauseKind>) -> Option<Span> {
        if kind != self.kind {
            *self = Self { kind, start: site.0, ..Self::default() };
        }
        kind?;
        self.read.extend(it.reads());
        self.loaded.extend(it.writes());
        if self.first_load.is_none() {
            self.first_load = it.result.span().map(|_| site);
            // A load that faults writes nothing, so one alone may overwrite the clause's sources.
            return None;
        }
        self.read.first_shared(&self.loaded)
    }

    /// The sites from the clause's first load until `end`. A branch ends a clause, so none is skipped.
    pub fn loads_and_later(&self, end: Site) -> impl Iterator<Item = Site> + use<> {
        self.first_load.into_iter().flat_map(move |first| first.0..end.0).map(Site)
    }

    /// What [`Self::push`] would have given for `last`, if the clause had only the [`LOOK_BACK`]
    /// instructions before that.
    #[cold]
    pub fn overwritten_nearby(&self, last: Site, slots: &[Slot]) -> Option<Span> {
        let first = self.start.max(last.0.saturating_sub(LOOK_BACK));
        let mut nearby = Self::default();
        let push = |_, site| nearby.push(site, instruction_at(slots, site)?, self.kind);
        (first..=last.0).map(Site).fold(None, push)
    }
}
