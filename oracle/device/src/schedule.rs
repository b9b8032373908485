//! Interleaves the waves of a dispatch. All groups are resident at once.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Device, Event, EventKind, Execution, Halt, Site, Stop, Trace, WaveId};

/// Long enough for most waves to reach a barrier, yet a spinning wave gives way.
const MAX_SLICE: u32 = 1 << 10;

/// One wave of a program under execution.
pub trait Wave {
    /// What the next step executes.
    fn site(&self) -> Site;

    /// Executes one statement or instruction.
    fn step(&mut self, device: &mut Device) -> Result<Status, Stop>;

    /// When its next step is to be taken under [`Schedule::InOrder`], which runs the earliest first.
    fn due(&self) -> u64 {
        0
    }
}

/// Where a step left a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It can take another.
    Running,
    /// It can take another, but gets nowhere until some other wave has run.
    Waiting,
    /// It has executed a barrier, and takes its next step once its group has arrived.
    AtBarrier,
    /// It has finished.
    Ended,
}

/// The order in which waves take their steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Schedule {
    /// Each in turn, for a long slice.
    InOrder,
    /// A random wave for a slice of random length, again and again.
    Seeded(u64),
}

/// Chooses the next wave and how long it runs.
enum Picker {
    InOrder { next: usize },
    Seeded(Box<ChaCha8Rng>),
}

impl Picker {
    fn pick(&mut self, statuses: &[Status], due: impl Fn(usize) -> u64) -> Option<(usize, u32)> {
        let running = (0..statuses.len()).filter(|&wave| statuses[wave] == Status::Running);
        running.clone().next()?;
        match self {
            Self::InOrder { next } => {
                let wave = running.min_by_key(|&wave| (due(wave), wave < *next))?;
                *next = wave + 1;
                Some((wave, MAX_SLICE))
            }
            Self::Seeded(rng) => {
                let wave = running.clone().nth(rng.random_range(0..running.count()))?;
                // Short slices split a CAS loop; long ones let one wave run far ahead.
                let longest = 1 << rng.random_range(0..=MAX_SLICE.ilog2());
                Some((wave, rng.random_range(1..=longest)))
            }
        }
    }
}

impl Device {
    /// Runs `waves`, one for each of [`Shape::waves`](crate::Shape::waves) in that order, for at
    /// most `fuel` steps in all.
    pub fn run<W: Wave>(mut self, mut waves: Vec<W>, schedule: Schedule, fuel: u64) -> Execution {
        let halt = run(&mut self, &mut waves, schedule, fuel).err();
        self.finish(halt)
    }
}

/// Runs `waves`, given in the order of [`crate::Shape::waves`], until all have ended.
fn run<W: Wave>(
    device: &mut Device,
    waves: &mut [W],
    schedule: Schedule,
    fuel: u64,
) -> Result<(), Halt> {
    let ids: Vec<WaveId> = device.shape().waves().collect();
    let waves_per_group = device.shape().waves_per_group() as usize;
    let mut statuses = vec![Status::Running; waves.len()];
    let mut picker = match schedule {
        Schedule::InOrder => Picker::InOrder { next: 0 },
        Schedule::Seeded(seed) => Picker::Seeded(Box::new(ChaCha8Rng::seed_from_u64(seed))),
    };
    while let Some((index, slice)) = picker.pick(&statuses, |wave| waves[wave].due()) {
        statuses[index] = run_slice(device, &mut waves[index], ids[index], slice, fuel)?;
        let group = &mut statuses[index - index % waves_per_group..][..waves_per_group];
        // A barrier waits only for the waves that have not ended.
        if !group.contains(&Status::Running) {
            for status in group.iter_mut().filter(|status| **status == Status::AtBarrier) {
                *status = Status::Running;
            }
        }
    }
    // The ordering checks cannot be trusted on a truncated trace.
    match device.trace.events().last().filter(|_| !device.trace.is_complete()) {
        Some(&Event { wave, site, .. }) => {
            let stop = Stop::Unsupported(format!("trace of over {} accesses", Trace::LARGEST));
            Err(Halt { stop, wave, site })
        }
        None => Ok(()),
    }
}

fn run_slice<W: Wave>(
    device: &mut Device,
    wave: &mut W,
    id: WaveId,
    slice: u32,
    fuel: u64,
) -> Result<Status, Halt> {
    for _ in 0..slice {
        let site = wave.site();
        let halt = |stop| Halt { stop, wave: id, site };
        if device.count_step(site) > fuel
            || device.trace.lane_accesses() > Trace::MOST_LANE_ACCESSES
        {
            return Err(halt(Stop::OutOfFuel));
        }
        match wave.step(device).map_err(halt)? {
            Status::Running => {}
            Status::Waiting => break,
            Status::AtBarrier => {
                device.trace.record(id, site, EventKind::Barrier);
                return Ok(Status::AtBarrier);
            }
            Status::Ended => return Ok(Status::Ended),
        }
    }
    Ok(Status::Running)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CacheOp, Launch, Shape};

    /// Records `events` events at each step, and reaches a barrier half way.
    struct Counter {
        id: WaveId,
        steps: u32,
        events: u64,
    }

    impl Wave for Counter {
        fn site(&self) -> Site {
            Site(self.steps)
        }

        fn step(&mut self, device: &mut Device) -> Result<Status, Stop> {
            for _ in 0..self.events {
                device.trace.record(
                    self.id,
                    self.site(),
                    EventKind::Cache(CacheOp::InvalidateScalar),
                );
            }
            self.steps += 1;
            Ok(match self.steps {
                20 => Status::AtBarrier,
                40 => Status::Ended,
                _ => Status::Running,
            })
        }
    }

    /// Runs six waves, which take 240 steps in all.
    fn count(schedule: Schedule, fuel: u64, events: u64) -> Execution {
        let launch = Launch { shape: Shape::linear(2, 192), arguments: Vec::new() };
        let waves = launch.shape.waves().map(|id| Counter { id, steps: 0, events }).collect();
        Device::new(&launch, 0).run(waves, schedule, fuel)
    }

    #[test]
    fn no_wave_passes_a_barrier_before_its_group_arrives() {
        for seed in 0..20 {
            let execution = count(Schedule::Seeded(seed), 240, 1);
            assert_eq!(execution.halt, None);
            let events = execution.trace.events();
            let past_barrier =
                events.iter().filter(|event| event.wave.group == 1).map(|event| event.site.0 >= 20);
            assert!(past_barrier.is_sorted());
        }
    }

    #[test]
    fn the_seed_decides_the_interleaving() {
        let trace = |seed| count(Schedule::Seeded(seed), 240, 1).trace;
        assert_eq!(trace(1).events(), trace(1).events());
        assert_ne!(trace(1).events(), trace(2).events());
    }

    #[test]
    fn a_truncated_trace_is_inconclusive() {
        let execution = count(Schedule::InOrder, 240, Trace::LARGEST / 240);
        assert!(matches!(execution.halt.unwrap().stop, Stop::Unsupported(_)));
        assert!((execution.trace.events().len() as u64) < Trace::LARGEST);
    }

    #[test]
    fn fuel_bounds_the_dispatch() {
        assert_eq!(count(Schedule::InOrder, 239, 1).halt.unwrap().stop, Stop::OutOfFuel);
    }
}
