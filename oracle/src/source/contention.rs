//! Finds the addresses on which the atomics of several threads contend, in one execution of IR.

use rustc_hash::{FxHashMap, FxHashSet};
use wavesmith_device::{
    AccessOp, Execution, Location, Place, RmwOp, Semantics, Site, WaveId, locate,
};

/// A lane of a wave.
pub(super) type Thread = (WaveId, u8);

/// The distance of a place from the start of its space.
pub(super) fn position(place: Place) -> u64 {
    match place {
        Place::Global(address) => address,
        Place::Lds(offset) | Place::Private(offset) => offset.into(),
    }
}

/// The start of the aligned 32-bit word that holds `place`.
pub(super) fn word(place: Place) -> Place {
    place.offset(-(position(place) as i64 & 3))
}

/// How the atomics use one cell.
struct Usage {
    first: Thread,
    is_shared: bool,
    /// The kinds of write, with subtraction as addition.
    writes: Vec<AccessOp>,
}

#[derive(Default)]
pub(super) struct Contention {
    cells: FxHashMap<Location, Usage>,
    /// The plain loads that fetch the first expected value for a compare-exchange loop.
    initial_loads: FxHashSet<Site>,
    /// Whether each site that made an atomic access made a contended one.
    sites: FxHashMap<Site, bool>,
    /// Whether atomics of different sizes share a word.
    pub has_mixed_sizes: bool,
}

impl Contention {
    pub fn of(execution: &Execution) -> Self {
        let mut found = Self { initial_loads: initial_loads(execution), ..Self::default() };
        let mut sizes = FxHashMap::default();
        let mut accesses = Vec::new();
        for (event, access) in execution.trace.accesses() {
            if !found.is_atomic(event.site, access.op, access.semantics) {
                continue;
            }
            let write = match access.op {
                AccessOp::Load => None,
                AccessOp::Rmw(RmwOp::Sub) => Some(AccessOp::Rmw(RmwOp::Add)),
                op => Some(op),
            };
            for lane in access.lanes.iter().filter(|it| !matches!(it.place, Place::Private(_))) {
                let (at, thread) = (locate(event.wave, lane.place), (event.wave, lane.lane));
                let fresh = Usage { first: thread, is_shared: false, writes: Vec::new() };
                let usage = found.cells.entry(at).or_insert(fresh);
                usage.is_shared |= usage.first != thread;
                usage.writes.extend(write.filter(|it| !usage.writes.contains(it)));
                for offset in (0..access.size).step_by(4) {
                    let word = locate(event.wave, word(lane.place.offset(offset.into())));
                    found.has_mixed_sizes |=
                        *sizes.entry(word).or_insert(access.size) != access.size;
                }
                accesses.push((event.site, at));
            }
        }
        for (site, at) in accesses {
            let contended = found.is_contended(at);
            *found.sites.entry(site).or_default() |= contended;
        }
        found
    }

    /// Whether results may depend on the order of atomics.
    pub fn exists(&self) -> bool {
        self.has_mixed_sizes || self.sites.values().any(|&contended| contended)
    }

    pub fn is_initial_load(&self, site: Site) -> bool {
        self.initial_loads.contains(&site)
    }

    /// Whether such an access can conflict with another thread's without being a data race.
    pub fn is_atomic(&self, site: Site, op: AccessOp, semantics: Semantics) -> bool {
        matches!(op, AccessOp::Rmw(_) | AccessOp::CompareExchange)
            || matches!(semantics, Semantics::Atomic(_))
            || self.is_initial_load(site)
    }

    pub fn is_contended(&self, cell: Location) -> bool {
        self.cells.get(&cell).is_some_and(|it| it.is_shared && !it.writes.is_empty())
    }

    /// Whether `site` made atomic accesses, none of them contended.
    pub fn is_uncontended(&self, site: Site) -> bool {
        self.sites.get(&site) == Some(&false)
    }

    /// The sites that made a contended access.
    pub fn contended_sites(&self) -> impl Iterator<Item = Site> {
        self.sites.iter().filter_map(|(&site, contended)| contended.then_some(site))
    }

    /// Whether the cell's last value is the same in every order of its atomics.
    pub fn commutes(&self, cell: Location) -> bool {
        use RmwOp::{Add, And, Max, Min, Or, UMax, UMin, Xor};
        let writes = self.cells.get(&cell).map(|it| &it.writes[..]);
        matches!(writes, Some([AccessOp::Rmw(Add | And | Or | Xor | Min | Max | UMin | UMax)]))
    }
}

fn initial_loads(execution: &Execution) -> FxHashSet<Site> {
    let lanes = || {
        let accesses = execution.trace.accesses();
        accesses.flat_map(|(event, it)| it.lanes.iter().map(move |lane| (event, it, lane)))
    };
    let exchanged = lanes().filter(|(_, access, _)| access.op == AccessOp::CompareExchange);
    let exchanged: FxHashSet<Place> = exchanged.map(|(.., lane)| lane.place).collect();
    let (mut loaded, mut initial_loads) = (FxHashMap::default(), FxHashSet::default());
    for (event, access, lane) in lanes().filter(|(.., lane)| exchanged.contains(&lane.place)) {
        let key = (event.wave, lane.lane, lane.place);
        match (loaded.remove(&key), access.op, access.semantics) {
            (Some(site), AccessOp::CompareExchange, _) => _ = initial_loads.insert(site),
            (_, AccessOp::Load, Semantics::Plain | Semantics::Volatile) => {
                loaded.insert(key, event.site);
            }
            _ => {}
        }
    }
    initial_loads
}
