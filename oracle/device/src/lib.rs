//! The emulated GPU that the three executors share: memory, buffers, images, the launch, wave scheduling
//! and the event trace.
//!
//! An executor turns its program into one [`Wave`] for each [`WaveId`] of the launch and hands them
//! to [`Device::run`]. Nothing here does the kernel's arithmetic: a mistake in shared code would
//! cancel out between the executors.

mod buffer;
mod device;
mod image;
mod image_layout;
mod lanes;
mod launch;
mod memory;
mod observe;
mod place;
mod race;
mod schedule;
mod segment;
mod shape;
mod stop;
mod sync;
mod texel;
mod tolerance;
mod trace;

pub use buffer::{BufferOffset, BufferResource};
pub use device::{Binding, Device, Execution};
pub use image::{Descriptor, Dimension, Image, POINT_SAMPLER, Sample};
pub use lanes::LaneMask;
pub use launch::{Argument, Buffer, Grain, Launch};
pub use memory::{GlobalMemory, Protection};
pub use observe::{
    LaneValue, LaneValues, MemoryRange, Observable, Observer, Operand, Registers, Role, Step,
    StepKind, ValueType,
};
pub use place::{Location, PRIVATE_APERTURE, Place, SEGMENT_NULL, SHARED_APERTURE, locate};
pub use race::{Race, RaceRules, first_race};
pub use schedule::{Schedule, Status, Wave};
pub use segment::{Certainty, Segment, Word};
pub use shape::{Shape, WaveId};
pub use stop::{Fault, FaultKind, Halt, Stop};
pub use sync::{Atomicity, Fence, Order, Scope, Spaces, Waivers};
pub use texel::{ChannelFormat, NumberFormat, TexelFormat, split_format};
pub use tolerance::Tolerance;
pub use trace::{
    Access, AccessOp, CacheOp, Event, EventId, EventKind, LaneAccess, RmwOp, Semantics, Site,
    Trace, Unit,
};
