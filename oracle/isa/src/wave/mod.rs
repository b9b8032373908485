//! One wave of machine code. A step checks the rules, then executes one instruction to completion.

mod address;
mod atomic;
mod barrier;
mod bits;
mod buffer;
mod checks;
mod clause;
mod control;
mod cross_lane;
mod dpp;
mod gather;
mod hardware;
mod image;
mod lds_load;
mod memory;
mod observe;
mod registers;
mod relative;
mod scalar;
mod scratch;
mod shuffle;
mod spaces;
mod start;
mod vector;
mod weak;

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use wavesmith_device::{Device, Fault, FaultKind, Shape, Site, Status, Stop, Wave, WaveId};
use wavesmith_gpu::Generation;

use crate::instruction::{Instruction, Span};
use crate::rules::{AluHazards, Clause, Counters, History, Rule, ScalarCache};
use crate::table::{Kind, Memory};
use crate::weak::WeakMemory;
use crate::{Kernel, Violation};
use bits::Bits;
pub use observe::register_name;
use registers::Registers;
use scalar::ScalarLoad;
use scratch::Scratch;
use weak::LateLoad;

/// What the waves of a dispatch have in common, apart from the device.
pub struct Dispatch<'a> {
    pub kernel: &'a Kernel<'a>,
    pub shape: Shape,
    pub kernargs: Vec<u8>,
    pub kernarg_address: u64,
    pub packet_address: u64,
    /// Where address 0 of the object's image lies.
    pub image_base: u64,
    /// The scratch of one lane.
    pub private_bytes: u32,
    pub scalar_cache: RefCell<ScalarCache>,
    /// Without it, every access completes at once and the vector caches are coherent.
    pub weak: Option<RefCell<WeakMemory<'a>>>,
    pub violations: RefCell<Vec<Violation>>,
    /// The rule and site of each violation, so that it is recorded only once.
    pub reported: RefCell<FxHashSet<(Rule, Site)>>,
}

pub struct Wavefront<'a> {
    dispatch: &'a Dispatch<'a>,
    id: WaveId,
    site: Site,
    registers: Registers,
    scratch: Scratch,
    counters: Counters,
    history: History,
    alu_hazards: Option<Box<AluHazards>>,
    clause: Clause,
    /// Whether it has signalled a barrier and has yet to wait for it.
    signal: Option<barrier::Signal>,
    /// The last write of VCC, if it wrote only one half.
    half_vcc_write: Option<Site>,
    /// The scalar loads of writable memory that no wait has proved complete.
    scalar_loads: Vec<ScalarLoad>,
    late_loads: Vec<LateLoad>,
    workspace: vector::Workspace,
}

/// A memory instruction that a wave is executing.
struct MemoryOp<'a, 'w> {
    wave: &'a mut Wavefront<'w>,
    device: &'a mut Device,
    it: &'a Instruction,
    memory: Memory,
}

/// Where a wave goes after an instruction.
enum Flow {
    Next,
    /// To an address of the object's image.
    Jump(u64),
    Barrier,
    End,
}

impl Wave for Wavefront<'_> {
    fn site(&self) -> Site {
        self.site
    }

    fn step(&mut self, device: &mut Device) -> Result<Status, Stop> {
        if self.dispatch.weak.is_some() {
            self.advance_weakly(device)
        } else {
            self.advance(device)
        }
    }

    fn due(&self) -> u64 {
        self.dispatch.weak.as_ref().map_or(0, |it| it.borrow().stalls.due(self.id))
    }
}

impl Wavefront<'_> {
    fn advance(&mut self, device: &mut Device) -> Result<Status, Stop> {
        let kernel = self.dispatch.kernel;
        let index = self.site.0 as usize;
        let slot = &kernel.slots[index];
        let Some(mut it) = slot.instruction.as_ref() else {
            return Err(illegal(format!("bytes that are not a {} instruction", kernel.chip())));
        };
        let indexed;
        if self.is_indexed(it) {
            indexed = self.index_vgprs(it);
            it = &indexed;
        }
        self.check_rules(it);
        let flow = self.execute(it, device)?;
        self.site = match flow {
            Flow::End => return Ok(Status::Ended),
            Flow::Jump(address) => kernel
                .site_at(address)
                .ok_or_else(|| illegal("a jump to where no instruction starts"))?,
            _ if kernel.slots.get(index + 1).is_some_and(|next| next.address == slot.end()) => {
                Site(self.site.0 + 1)
            }
            _ => return Err(illegal("execution past the end of a function")),
        };
        Ok(if matches!(flow, Flow::Barrier) { Status::AtBarrier } else { Status::Running })
    }

    fn execute(&mut self, it: &Instruction, device: &mut Device) -> Result<Flow, Stop> {
        match it.opcode.kind {
            Kind::Control(control) => return self.control(it, control, device),
            Kind::Scalar(alu) => self.scalar_alu(it, &alu)?,
            Kind::Vector(alu) if it.dual.is_some() => self.dual_issue(it, &alu)?,
            Kind::Vector(alu) => self.vector_alu(it, &alu)?,
            Kind::CrossLane(kind) => self.cross_lane(it, kind)?,
            Kind::Shuffle(shuffle) => self.shuffle(it, shuffle),
            Kind::Cache(op) => self.cache(op, device),
            Kind::ScopedCache(op) => self.cache(op(it.caches), device),
            Kind::Memory(memory) => MemoryOp { wave: self, device, it, memory }.execute()?,
            Kind::Unmodelled => return Err(Stop::Unsupported(it.opcode.name.into())),
        }
        // EXEC decides what the real and the shadow version do, so they must agree on it.
        let exec = self.registers.lane_mask(Span::EXEC);
        if exec.undef != 0 {
            let lanes = self.require(exec, Rule::UndefinedBranch);
            self.registers.set_scalars(Span::EXEC, Bits::known(lanes));
        }
        Ok(Flow::Next)
    }

    fn generation(&self) -> Generation {
        self.dispatch.shape.generation
    }
}

fn illegal(detail: impl Into<String>) -> Stop {
    Fault::new(FaultKind::IllegalInstruction, detail).into()
}

/// A modifier or a mode of a modelled instruction that is not modelled itself.
fn unsupported(it: &Instruction, with: &str) -> Stop {
    Stop::Unsupported(format!("{} with {with}", it.opcode.name))
}
