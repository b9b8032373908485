//! Picks from a trace the few steps that show how a load came to miss a write.

use std::collections::{BTreeMap, BTreeSet};

use wavesmith_device::{
    Access, AccessOp, CacheOp, Event, EventId, EventKind, Execution, LaneAccess, Place, Trace,
    locate,
};
use wavesmith_gpu::{CacheSet, Chip};
use wavesmith_isa::{Kernel, StaleRead, Staleness};

use crate::{Step, View};

/// The write, the reads and writes by which word of it reached the reader, the cache operations on
/// the way, and the stale load.
pub(super) fn leading_to(
    stale: StaleRead,
    kernel: &Kernel,
    views: &[View],
    execution: &Execution,
) -> Vec<Step> {
    let trace = &execution.trace;
    let mut shown = BTreeMap::from([(stale.write, stale.place), (stale.read, stale.place)]);
    let mut last = stale.read;
    while trace[last].wave != trace[stale.write].wave
        && let Some((write, read, place)) = last_message(trace, stale.write, last)
    {
        shown.extend([(write, place), (read, place)]);
        last = write;
    }
    let waves = BTreeSet::from_iter(shown.keys().map(|&it| trace[it].wave));
    // Of an instruction in a loop, only the last execution counts.
    let (mut others, between) = (BTreeMap::new(), (stale.write.0..stale.read.0).map(EventId));
    for id in between.filter(|&it| waves.contains(&trace[it].wave)) {
        if matches!(trace[id].kind, EventKind::Cache(_) | EventKind::Barrier)
            || trace[id].kind == EventKind::Completed(stale.write)
        {
            others.insert((trace[id].wave, trace[id].site), id);
        }
    }
    shown.extend(others.into_values().map(|it| (it, stale.place)));
    let step = |(id, place): (EventId, Place)| {
        let Event { wave, site, kind } = &trace[id];
        let mut effect = effect(kind, place, views, kernel.chip());
        effect.extend((id == stale.read).then(|| why(stale.cause)));
        Step { wave: wave.to_string(), instruction: kernel.text(*site), effect }
    };
    shown.into_iter().map(step).collect()
}

fn accesses(
    trace: &Trace,
    [after, before]: [EventId; 2],
) -> impl Iterator<Item = (EventId, &Access)> {
    (after.0 + 1..before.0).rev().map(EventId).filter_map(|id| match &trace[id].kind {
        EventKind::Access(access) => Some((id, access)),
        _ => None,
    })
}

/// The last time between two events that the wave of the second read what another wave had written there.
fn last_message(
    trace: &Trace,
    after: EventId,
    before: EventId,
) -> Option<(EventId, EventId, Place)> {
    let reader = trace[before].wave;
    let mut reads = accesses(trace, [after, before]).filter(|&(id, _)| trace[id].wave == reader);
    reads.find_map(|(read, access)| {
        let LaneAccess { place, seen, .. } = *access.lanes.first()?;
        let wrote_it = |&(id, access): &(EventId, &Access)| {
            let is_source = |it: &LaneAccess| {
                locate(trace[id].wave, it.place) == locate(reader, place) && it.left != it.seen
            };
            trace[id].wave != reader
                && access.op != AccessOp::Load
                && access.lanes.iter().any(is_source)
        };
        seen?;
        Some((accesses(trace, [after, read]).find(wrote_it)?.0, read, place))
    })
}

/// What an event does, at `place` if it is an access.
fn effect(kind: &EventKind, place: Place, views: &[View], chip: Chip) -> String {
    let names = |caches: &CacheSet| {
        let named = chip.caches().iter().filter(|it| caches.contains(it.sharers)).map(|it| it.name);
        Some(Vec::from_iter(BTreeSet::from_iter(named)).join(" and "))
            .filter(|it| !it.is_empty())
            .unwrap_or("nothing".into())
    };
    let access = match kind {
        EventKind::Access(access) => access,
        EventKind::Cache(CacheOp::Invalidate(it)) => return format!("invalidates {}", names(it)),
        EventKind::Cache(CacheOp::InvalidateScalar) => {
            return "invalidates the scalar cache".into();
        }
        EventKind::Cache(CacheOp::WriteBack(it)) => {
            return format!("starts to write {} back", names(it));
        }
        EventKind::Barrier => return "arrives at the barrier".into(),
        _ => return "waits for its write".into(),
    };
    let covers =
        |it: &&LaneAccess| (it.place..it.place.offset(access.size.into())).contains(&place);
    let Some(lane) = access.lanes.iter().find(covers) else { return "loads into LDS".into() };
    let name = name(lane.place, views);
    match (lane.seen, lane.left) {
        (Some(seen), Some(left)) if seen != left => {
            format!("changes {name} from {seen:#x} to {left:#x}")
        }
        (Some(seen), _) => format!("reads {seen:#x} from {name}"),
        (None, left) => format!("writes {:#x} to {name}", left.unwrap_or_default()),
    }
}

fn name(place: Place, views: &[View]) -> String {
    let Place::Global(address) = place else { return place.to_string() };
    let view = views.iter().rfind(|it| u32::try_from(address.wrapping_sub(it.address)).is_ok());
    view.map_or(place.to_string(), |it| {
        format!("{}[{}]", it.name, (address - it.address) / it.size as u64)
    })
}

fn why(cause: Staleness) -> String {
    match cause {
        Staleness::Outstanding => ", because nothing has waited for the write".into(),
        Staleness::NotWrittenBack(cache) => {
            format!(", because the write is still in the writer's {}", cache.name)
        }
        Staleness::NotInvalidated(cache) => {
            format!(", because {} has not been invalidated since the write", cache.name)
        }
    }
}
