//! A thread's volatile accesses to global memory are all performed, one after the other. In machine
//! code a load must also bypass L1, and each access must complete before the next issues.

use wavesmith_device::{EventId, Semantics};

use super::align::Alignment;
use super::flaw::{Flaw, Kind, Operation};
use super::machine::{LACKS_GLC, lacks_glc};
use super::thread::{Cell, Touch};
use super::timeline::Timeline;

pub fn in_ir(alignment: &Alignment) -> Option<Flaw> {
    let stays_volatile = |it: &Touch| it.access.semantics == Semantics::Volatile;
    first_unplaced(alignment, stays_volatile, |it| it.id).map(|it| it.flaw(Kind::Volatile, IS_GONE))
}

/// The demands are added one by one, so that the first that cannot be met names the flaw.
pub fn in_machine_code(alignment: &Alignment, timeline: &Timeline) -> Option<Flaw> {
    let uncached = |it: &Touch| it.writes() || !lacks_glc(it);
    let done = |it: &Touch| timeline.global.get(it.id).map_or(it.id, |issued| issued.done);
    if let Some(unplaced) = first_unplaced(alignment, |_| true, |it| it.id) {
        return Some(unplaced.flaw(Kind::Volatile, IS_GONE));
    }
    if let Some(unplaced) = first_unplaced(alignment, uncached, |it| it.id) {
        return Some(unplaced.flaw(Kind::CachedVolatile, LACKS_GLC));
    }
    let unplaced = first_unplaced(alignment, uncached, done)?;
    let detail = "issues while an earlier volatile access is outstanding";
    Some(unplaced.flaw(Kind::VolatileWait, detail).at(unplaced.previous?.site))
}

const IS_GONE: &str = "is gone, is not volatile, or has left its place among the others";

/// A volatile access of the source for which no tested access is left.
struct Unplaced<'a> {
    source: &'a Touch<'a>,
    /// The tested access that stands for the one before it.
    previous: Option<&'a Touch<'a>>,
    /// The first that follows that one and resembles it.
    nearest: Option<&'a Touch<'a>>,
}

impl Unplaced<'_> {
    fn flaw(&self, kind: Kind, detail: &str) -> Flaw {
        let flaw = Flaw::new(kind, Operation::of_volatile(self.source), detail);
        self.nearest.into_iter().fold(flaw, |flaw, it| flaw.at(it.site))
    }
}

/// Gives each volatile access the earliest tested one that `fits` and issues after the `end` of the
/// one before. No other choice leaves more room for the rest.
fn first_unplaced<'a>(
    alignment: &Alignment<'a>,
    fits: impl Fn(&Touch) -> bool,
    end: impl Fn(&Touch) -> EventId,
) -> Option<Unplaced<'a>> {
    let is_global =
        |it: &&Touch| it.access.semantics == Semantics::Volatile && it.cell != Cell::Lds;
    let mut previous: Option<&Touch> = None;
    for source in alignment.source.touches.iter().filter(is_global) {
        let tested = alignment.tested.touches_of(source.cell);
        let alike_after = |id: Option<EventId>| {
            let later = tested[tested.partition_point(|it| Some(it.id) <= id)..].iter();
            later.filter(|it| it.access.op == source.access.op && it.may_overlap(source))
        };
        let Some(next) = alike_after(previous.map(&end)).find(|it| fits(it)) else {
            let nearest = alike_after(previous.map(|it| it.id)).next();
            return Some(Unplaced { source, previous, nearest });
        };
        previous = Some(next);
    }
    None
}
