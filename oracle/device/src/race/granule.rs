//! The units of memory for which accesses are remembered, and those that can have a race.

use rustc_hash::FxHashMap;

use super::{RaceRules, atomic_scope};
use crate::{AccessOp, Execution, Place, Scope, WaveId};

/// Eight aligned bytes, with the group if they are in LDS.
pub type Granule = (Option<u32>, u64);

/// The granules under an access, each with the mask of its bytes that the access covers.
pub fn granules(wave: WaveId, place: Place, size: u32) -> impl Iterator<Item = (Granule, u8)> {
    let (space, start, size) = match place {
        Place::Global(address) => (None, address, size),
        Place::Lds(offset) => (Some(wave.group), offset.into(), size),
        Place::Private(_) => (None, 0, 0),
    };
    let end = start + u64::from(size);
    (start / 8..end.div_ceil(8)).map(move |granule| {
        let below = |edge: u64| (1u16 << edge.saturating_sub(granule * 8).min(8)) - 1;
        ((space, granule), (below(end) & !below(start)) as u8)
    })
}

/// The threads that use one half of a granule.
#[derive(Clone, Copy, Default, PartialEq)]
enum Users {
    #[default]
    None,
    One(WaveId, u8),
    Several,
}

#[derive(Default)]
struct Usage {
    halves: [Users; 2],
    /// Whether some access is not an atomic whose scope holds every thread that can reach it.
    may_race: bool,
}

/// The granules that are written and have a half that two threads use, other than by atomics of
/// sufficient scope alone. No other can have a race, and most have one thread for each half.
pub fn race_candidates(
    execution: &Execution,
    rules: &impl RaceRules,
) -> impl Iterator<Item = Granule> {
    let mut written = FxHashMap::<Granule, Usage>::default();
    for writes in [true, false] {
        let accesses = execution.trace.accesses();
        for (event, access) in accesses.filter(|(_, it)| (it.op != AccessOp::Load) == writes) {
            for lane in &access.lanes {
                let user = Users::One(event.wave, lane.lane);
                let is_lds = matches!(lane.place, Place::Lds(_));
                let needed = if is_lds { Scope::Workgroup } else { Scope::Agent };
                let may_race = atomic_scope(access, lane.place, rules) < Some(needed);
                for (granule, bytes) in granules(event.wave, lane.place, access.size) {
                    let usage = match writes {
                        true => Some(written.entry(granule).or_default()),
                        false => written.get_mut(&granule),
                    };
                    let Some(usage) = usage else { continue };
                    usage.may_race |= may_race;
                    for (users, used) in usage.halves.iter_mut().zip([bytes & 0x0f, bytes & 0xf0]) {
                        if used != 0 && *users != user {
                            *users = if *users == Users::None { user } else { Users::Several };
                        }
                    }
                }
            }
        }
    }
    let is_candidate = |it: &Usage| it.may_race && it.halves.contains(&Users::Several);
    written.into_iter().filter(move |(_, usage)| is_candidate(usage)).map(|(granule, _)| granule)
}
