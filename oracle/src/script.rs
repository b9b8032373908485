//! Hand-made traces for tests: one group of two waves, each with one active lane, and two buffers.

use wavesmith_device::{
    Access, AccessOp, Argument, Atomicity, Buffer, CacheOp, Device, EventId, EventKind, Execution,
    Fence, LaneAccess, LaneMask, Launch, Order, Place, Protection, Scope, Segment, Semantics,
    Shape, Site, Spaces, Trace, Unit, WaveId,
};
use wavesmith_gpu::{CacheSet, Sharers};

#[derive(Clone, Copy, Debug)]
pub enum At {
    /// The first buffer.
    Data,
    /// The second.
    Flag,
    /// Memory that the kernel may only read.
    Constant,
    Lds(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Access {
        op: AccessOp,
        at: At,
        semantics: Semantics,
        seen: Option<u64>,
        left: Option<u64>,
    },
    Fence(Fence),
    Barrier,
    Cache(CacheOp),
    /// `s_waitcnt vmcnt(0)`.
    WaitVector,
    /// `s_waitcnt lgkmcnt(0)`.
    WaitLds,
    /// The steps that follow are this wave's.
    Wave(u32),
    /// The next step has the site of the last.
    Again,
    /// The next step has the site of the one at this position.
    Back(u32),
}

pub const PLAIN: Semantics = Semantics::Plain;
pub const VECTOR: Semantics = machine(Unit::Vector, CacheSet::NONE, false);
pub const GLC: Semantics = machine(Unit::Vector, CacheSet::only(Sharers::ComputeUnit), true);
pub const DS: Semantics = machine(Unit::Lds, CacheSet::NONE, false);
pub const SCALAR: Semantics = machine(Unit::Scalar, CacheSet::NONE, true);

pub const fn machine(unit: Unit, bypasses: CacheSet, returns: bool) -> Semantics {
    Semantics::Machine { unit, bypasses, returns }
}

pub fn atomic(order: Order, scope: Scope) -> Semantics {
    Semantics::Atomic(Atomicity::new(order, scope))
}

pub fn fence(order: Order, scope: Scope) -> Step {
    Step::Fence(Fence { order, scope, one_address_space: false, spaces: Spaces::All })
}

pub fn load(at: At, semantics: Semantics, seen: u64) -> Step {
    Step::Access { op: AccessOp::Load, at, semantics, seen: Some(seen), left: None }
}

pub fn store(at: At, semantics: Semantics, left: u64) -> Step {
    Step::Access { op: AccessOp::Store, at, semantics, seen: None, left: Some(left) }
}

/// An update of a word that held 0.
pub fn update(op: AccessOp, at: At, semantics: Semantics, left: Option<u64>) -> Step {
    Step::Access { op, at, semantics, seen: Some(0), left }
}

pub fn launch() -> Launch {
    let buffer = Argument::Buffer(Buffer::new(vec![0; 8]));
    Launch { shape: Shape::linear(1, 128), arguments: vec![buffer; 2] }
}

/// A step's site is its position.
pub fn execution(steps: &[Step]) -> Execution {
    let mut device = Device::new(&launch(), 0);
    let constant = device.memory.allocate(Segment::from_bytes(vec![0; 4]), Protection::ReadOnly);
    let buffer = |index: usize| Place::Global(device.bindings()[index].outputs()[0]);
    let (mut trace, mut wave) = (Trace::default(), WaveId { group: 0, index: 0 });
    let mut pending: [Vec<EventId>; 2] = Default::default();
    let mut site = Site(0);
    for (index, &step) in steps.iter().enumerate() {
        let repeats = |it: &[Step]| matches!(it, [.., Step::Again] | [Step::Again, ..]);
        if let Some(&Step::Back(earlier)) = steps[..index].last() {
            site = Site(earlier);
        } else if !repeats(&steps[index.saturating_sub(1)..=index]) {
            site = Site(index as u32);
        }
        let mut record = |kind| trace.record(wave, site, kind);
        match step {
            Step::Access { op, at, semantics, seen, left } => {
                let (place, counter) = match at {
                    At::Data => (buffer(0), 0),
                    At::Flag => (buffer(1), 0),
                    At::Constant => (Place::Global(constant), 0),
                    At::Lds(offset) => (Place::Lds(offset), 1),
                };
                let lanes = vec![LaneAccess { lane: 0, place, seen, left }];
                let access = Access { op, size: 4, semantics, lanes };
                pending[counter].push(record(EventKind::Access(access)));
            }
            Step::Fence(fence) => _ = record(EventKind::Fence(fence, LaneMask::only(0))),
            Step::Barrier => _ = record(EventKind::Barrier),
            Step::Cache(op) => pending[0].push(record(EventKind::Cache(op))),
            Step::WaitVector | Step::WaitLds => {
                let counter = usize::from(matches!(step, Step::WaitLds));
                pending[counter].drain(..).for_each(|id| _ = record(EventKind::Completed(id)));
            }
            Step::Wave(index) => (wave.index, pending) = (index, Default::default()),
            Step::Again | Step::Back(_) => {}
        }
    }
    Execution {
        halt: None,
        shape: device.shape(),
        bindings: device.bindings().into(),
        memory: device.memory,
        lds: Vec::new(),
        trace,
        steps: 0,
        visited: Vec::new(),
    }
}
