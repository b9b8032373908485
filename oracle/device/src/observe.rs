//! Lets a caller see what each instruction reads and writes, and change what it writes.
//!
//! The observer sits between the scheduler and the waves, so a run without one pays nothing.

use std::cell::RefCell;

use wavesmith_gpu::MAX_LANES;

use crate::{
    Device, EventKind, Execution, LaneMask, Place, Schedule, Site, Status, Stop, Wave, WaveId,
};

/// What an operand holds in one lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaneValue {
    /// The bits, zero-extended.
    pub bits: u64,
    /// Those that the language leaves open.
    pub open: u64,
    /// Those that are `undef` or poison, or that nothing has written.
    pub undefined: u64,
}

impl LaneValue {
    /// A value whose every bit is determined.
    pub fn exact(bits: u64) -> Self {
        Self { bits, open: 0, undefined: 0 }
    }

    /// Moves or drops bits, and what is known about them.
    pub fn map(self, rearrange: impl Fn(u64) -> u64) -> Self {
        self.zip(self, |bits, _| rearrange(bits))
    }

    /// The same for the bits of two values.
    pub fn zip(self, other: Self, merge: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            bits: merge(self.bits, other.bits),
            open: merge(self.open, other.open),
            undefined: merge(self.undefined, other.undefined),
        }
    }
}

/// How an instruction interprets the low bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// An integer, pointer or mask of this many bits.
    Integer(u32),
    /// An IEEE float of this many bits.
    Float(u32),
    /// Two halves.
    HalfPair,
}

impl ValueType {
    /// Its size in bits.
    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) | Self::Float(bits) => bits,
            Self::HalfPair => 32,
        }
    }
}

/// Consecutive registers of a wave, as its executor numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers {
    /// The number of the first.
    pub first: u32,
    /// How many there are.
    pub count: u32,
}

/// What an operand is to its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A value that it computes with, or a result.
    Data,
    /// A part of the address that it accesses.
    Address,
    /// The EXEC mask.
    Exec,
    /// Something that it may pass on: the half of a register that it keeps, or what reaches a phi.
    Carried,
}

/// An input or output of an executed instruction, of at most 64 bits.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Where it is, unless it is a constant.
    pub registers: Option<Registers>,
    /// What it is for.
    pub role: Role,
    /// Its size in bits, which may be more than its type's.
    pub width: u32,
    /// How it is interpreted.
    pub ty: ValueType,
    /// The lanes in which it is read or written, or `None` if the wave has one for all lanes.
    pub lanes: Option<LaneMask>,
    /// Its contents.
    pub values: LaneValues,
}

/// A value for each lane, which takes little room if they are all the same.
#[derive(Clone, Debug)]
pub struct LaneValues(Vec<LaneValue>);

impl LaneValues {
    /// The same value in every lane.
    pub fn uniform(value: LaneValue) -> Self {
        Self(vec![value])
    }

    /// The values of `lanes`. Those of the other lanes mean nothing.
    pub fn new(lanes: LaneMask, value: impl Fn(usize) -> LaneValue) -> Self {
        let first = lanes.first().map(&value).unwrap_or_default();
        let mut values = Self::uniform(first);
        lanes.iter().for_each(|lane| values.set(lane, value(lane)));
        values
    }

    /// The value in one lane.
    pub fn get(&self, lane: usize) -> LaneValue {
        *self.0.get(lane).unwrap_or(&self.0[0])
    }

    /// Changes the value in one lane.
    pub fn set(&mut self, lane: usize, value: LaneValue) {
        if self.get(lane) != value {
            self.0.resize(MAX_LANES, self.0[0]);
            self.0[lane] = value;
        }
    }

    /// How many values it stores.
    pub fn stored(&self) -> usize {
        self.0.len()
    }
}

/// The bytes of memory that one lane reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryRange {
    /// The lane.
    pub lane: usize,
    /// The first byte.
    pub place: Place,
    /// How many bytes.
    pub size: u32,
    /// Whether it writes them.
    pub writes: bool,
}

/// The kinds of instruction that an observer must tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// It passes values on unchanged.
    Copy,
    /// A lane's result depends on the inputs of other lanes.
    CrossLane,
    /// A conditional branch or a switch.
    Branch,
    /// Any other.
    Other,
}

/// One instruction, as one wave executed it. A site has the same operands each time.
#[derive(Clone, Debug)]
pub struct Step {
    /// Who executed it.
    pub wave: WaveId,
    /// Where in the program.
    pub site: Site,
    /// Its kind.
    pub kind: StepKind,
    /// The lanes that were active.
    pub lanes: LaneMask,
    /// What it read.
    pub inputs: Vec<Operand>,
    /// What it wrote, which is nothing if it stopped the wave.
    pub outputs: Vec<Operand>,
    /// Its accesses to writable memory, in the order in which they happened.
    pub memory: Vec<MemoryRange>,
}

/// Watches a dispatch, and may interfere with it.
pub trait Observer {
    /// Whether it wants to see `wave` execute `site`.
    fn watches(&self, wave: WaveId, site: Site) -> bool;

    /// Whether the two-way branches that it watches are to go the other way.
    fn inverts_branches(&self) -> bool {
        false
    }

    /// Sees a step. It may give back one of the outputs with other values, which then take effect.
    fn observe(&mut self, step: Step) -> Option<Operand>;
}

/// A wave that can describe its steps.
pub trait Observable: Wave {
    /// Takes a step and describes it. Of its accesses, only those to private memory need be listed.
    fn describe_step(&mut self, device: &mut Device, invert: bool) -> (Step, Result<Status, Stop>);

    /// Writes the values of an output of the last step to its registers.
    fn overwrite(&mut self, output: &Operand);
}

struct Observed<'a, 'o, W> {
    wave: W,
    id: WaveId,
    observer: &'a RefCell<&'o mut dyn Observer>,
}

impl<W: Observable> Wave for Observed<'_, '_, W> {
    fn site(&self) -> Site {
        self.wave.site()
    }

    fn step(&mut self, device: &mut Device) -> Result<Status, Stop> {
        let mut observer = self.observer.borrow_mut();
        if !observer.watches(self.id, self.site()) {
            return self.wave.step(device);
        }
        let earlier = device.trace.events().len();
        let (mut step, status) = self.wave.describe_step(device, observer.inverts_branches());
        for event in &device.trace.events()[earlier..] {
            let EventKind::Access(access) = &event.kind else { continue };
            for it in access.lanes.iter().filter(|it| !matches!(it.place, Place::Private(_))) {
                let (lane, place, size) = (it.lane.into(), it.place, access.size);
                let range = |writes| MemoryRange { lane, place, size, writes };
                step.memory.extend(it.seen.map(|_| range(false)));
                step.memory.extend(it.left.map(|_| range(true)));
            }
        }
        // A copy between private and shared memory reads before it writes.
        if step.outputs.is_empty() && step.memory.iter().any(is_private) {
            step.memory.sort_by_key(|it| it.writes);
        }
        if status.is_err() {
            step.outputs.clear();
        }
        if let Some(output) = observer.observe(step) {
            self.wave.overwrite(&output);
        }
        status
    }
}

fn is_private(range: &MemoryRange) -> bool {
    matches!(range.place, Place::Private(_))
}

impl Device {
    /// [`run`](Self::run), under the eye of `observer` if there is one.
    pub fn run_observed<W: Observable>(
        self,
        waves: Vec<W>,
        (schedule, fuel): (Schedule, u64),
        observer: Option<&mut dyn Observer>,
    ) -> Execution {
        let Some(observer) = observer else { return self.run(waves, schedule, fuel) };
        let observer = &RefCell::new(observer);
        let waves = waves.into_iter().zip(self.shape().waves());
        self.run(waves.map(|(wave, id)| Observed { wave, id, observer }).collect(), schedule, fuel)
    }
}
