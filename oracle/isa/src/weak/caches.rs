//! When a write reaches another wave, through the write-backs and invalidates that have issued.

use rustc_hash::FxHashMap;
use wavesmith_device::{CacheOp, EventId, WaveId};
use wavesmith_gpu::{Cache, CacheSet, Sharers};

use super::Staleness;

/// Which caches a write and a load of it go through.
#[derive(Clone, Copy)]
pub struct Path {
    pub write_bypasses: CacheSet,
    pub load_bypasses: CacheSet,
    /// Whether each agent caches the buffer on its own.
    pub is_remote: bool,
}

/// One copy of a cache, named by the first wave that uses it.
type Instance = (Sharers, WaveId);

struct WriteBack {
    wave: WaveId,
    instance: Instance,
    issued: EventId,
    completed: Option<EventId>,
}

pub struct Caches {
    levels: &'static [Cache],
    /// Whether each wave has a compute unit to itself (`tgsplit`).
    pub splits_groups: bool,
    /// In ascending order.
    invalidates: FxHashMap<Instance, Vec<EventId>>,
    write_backs: Vec<WriteBack>,
}

impl Caches {
    pub fn new(levels: &'static [Cache], splits_groups: bool) -> Self {
        Self { levels, splits_groups, invalidates: FxHashMap::default(), write_backs: Vec::new() }
    }

    fn instance(&self, sharers: Sharers, wave: WaveId) -> Instance {
        let is_alone = self.splits_groups && sharers == Sharers::ComputeUnit;
        (sharers, if is_alone { wave } else { WaveId { index: 0, ..wave } })
    }

    fn share(&self, sharers: Sharers, [a, b]: [WaveId; 2]) -> bool {
        self.instance(sharers, a) == self.instance(sharers, b)
    }

    pub fn share_l1(&self, a: WaveId, b: WaveId) -> bool {
        self.share(Sharers::ComputeUnit, [a, b])
    }

    pub fn issue(&mut self, wave: WaveId, op: CacheOp, issued: EventId) {
        for cache in self.levels {
            let instance = self.instance(cache.sharers, wave);
            match op {
                CacheOp::WriteBack(caches) if caches.contains(cache.sharers) => {
                    self.write_backs.push(WriteBack { wave, instance, issued, completed: None });
                }
                CacheOp::Invalidate(caches) if caches.contains(cache.sharers) => {
                    self.invalidates.entry(instance).or_default().push(issued);
                }
                _ => {}
            }
        }
    }

    /// Notes that `event` has completed, if it is a write-back.
    pub fn complete(&mut self, event: EventId, now: EventId) {
        let first = self.write_backs.partition_point(|it| it.issued < event);
        let ours = self.write_backs[first..].iter_mut().take_while(|it| it.issued == event);
        ours.for_each(|it| it.completed = Some(now));
    }

    pub fn is_writing_back(&self, wave: WaveId) -> bool {
        self.write_backs.iter().rfind(|it| it.wave == wave).is_some_and(|it| it.completed.is_none())
    }

    /// Why a load of `reader` can miss a write of `writer` that issued and completed at these times.
    pub fn staleness(
        &self,
        waves @ [writer, reader]: [WaveId; 2],
        [issued, completed]: [EventId; 2],
        path: Path,
    ) -> Option<Staleness> {
        let is_between = |it: &&Cache| {
            !self.share(it.sharers, waves) && (it.sharers != Sharers::Agent || path.is_remote)
        };
        let (between, mut since) = (self.levels.iter().filter(is_between), completed);
        for &cache in between
            .clone()
            .filter(|it| it.write_back.is_some() && !path.write_bypasses.contains(it.sharers))
        {
            let later =
                &self.write_backs[self.write_backs.partition_point(|it| it.issued < issued)..];
            let ours =
                later.iter().filter(|it| it.instance == self.instance(cache.sharers, writer));
            let Some(done) = ours.filter_map(|it| it.completed).min() else {
                return Some(Staleness::NotWrittenBack(cache));
            };
            since = since.max(done);
        }
        // An inner cache can fill again from a stale outer one, so the outer goes first.
        for &cache in between.rev().filter(|it| !path.load_bypasses.contains(it.sharers)) {
            let all = self.invalidates.get(&self.instance(cache.sharers, reader));
            let Some(&next) = all.and_then(|all| all.get(all.partition_point(|&it| it < since)))
            else {
                return Some(Staleness::NotInvalidated(cache));
            };
            since = next;
        }
        None
    }
}
