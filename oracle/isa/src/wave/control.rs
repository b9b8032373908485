//! Branches, calls, waits, messages and cache operations.

use wavesmith_device::{CacheOp, Device, EventKind, Fault, FaultKind, Stop};
use wavesmith_gpu::Feature;

use super::bits::Bits;
use super::registers::Mode;
use super::{Flow, Wavefront, unsupported};
use crate::instruction::{Instruction, Operand, Special, WaitCounts, message};
use crate::math::insert;
use crate::rules::{Operation, Route, Rule};
use crate::table::Control::{self, *};
use crate::table::{Condition, Counter};

/// The trap that does nothing unless a debugger is attached.
const DEBUG_TRAP: i32 = 3;

impl Wavefront<'_> {
    pub(super) fn control(
        &mut self,
        it: &Instruction,
        op: Control,
        device: &mut Device,
    ) -> Result<Flow, Stop> {
        let base = self.dispatch.image_base;
        let next = self.dispatch.kernel.slots[self.site.0 as usize].end() as u64;
        let source = self.registers.uniform(it.sources[0]);
        let relative = Flow::Jump(next.wrapping_add_signed(4 * i64::from(it.immediate as i16)));
        if matches!(op, GetPc | SwapPc | Call) {
            self.registers.set_uniform(it.result, Bits::known(base + next));
        }
        match op {
            Nop | Hint | WaitAlu | GetPc => {}
            Trap if it.immediate == DEBUG_TRAP => {}
            Trap => return Err(Fault::new(FaultKind::Trap, "a trap").into()),
            End => {
                self.wait(WaitCounts::ZERO, device);
                return Ok(Flow::End);
            }
            Barrier => return Ok(self.barrier()),
            BarrierSignal => return self.signal_barrier(it, source),
            BarrierWait => return self.wait_at_barrier(it),
            Branch(condition) if !self.holds(condition) => {}
            Branch(_) | Call => return Ok(relative),
            SetPc | SwapPc => {
                let target = self.require(source, Rule::UndefinedBranch);
                return Ok(Flow::Jump(target.wrapping_sub(base)));
            }
            Wait(_) if source != Bits::known(0) => {
                return Err(unsupported(it, "a count in an SGPR"));
            }
            Wait(awaited) => {
                self.wait(WaitCounts::of(awaited, it.immediate, self.generation()), device)
            }
            Message if it.immediate == message::DEALLOC_VGPRS => self.registers.release_vectors(),
            Message => return Err(unsupported(it, "this message")),
            Query(_) if it.immediate != message::GET_REALTIME => {
                return Err(unsupported(it, "this message"));
            }
            Clock | Query(_) => {
                self.registers.set_uniform(it.result, Bits::known(device.clock()));
                self.count(it, Route::Scalar, None);
            }
            GetRegister => self.get_register(it, device.clock())?,
            SetModeField(at) => {
                let mode = &mut self.registers.mode.bits;
                *mode = insert((*mode).into(), at, 4, it.immediate as u64) as u32;
            }
            SetRegister | SetRegisterToLiteral => self.set_register(it, source)?,
            MoveFromRelative(_) => {
                let source = self.add_m0(it.sources[0], Rule::ReadBeforeWait);
                self.registers.set_uniform(it.result, self.registers.uniform(source));
            }
            MoveToRelative(_) => {
                self.registers.set_uniform(self.add_m0(it.result, Rule::WriteBeforeWait), source)
            }
            IndexOn => {
                self.registers.mode.bits |= Mode::INDEXING;
                self.set_m0_field(0, 8, source);
                self.set_m0_field(12, 4, Bits::known(it.immediate as u64));
            }
            IndexOff => self.registers.mode.bits &= !Mode::INDEXING,
            SetIndex => self.set_m0_field(0, 8, source),
            SetIndexMode => self.set_m0_field(12, 4, Bits::known(it.immediate as u64)),
        }
        Ok(Flow::Next)
    }

    fn holds(&self, condition: Condition) -> bool {
        let (flag, expected) = match condition {
            Condition::Always => return true,
            Condition::Scc(set) => (Special::Scc, set),
            Condition::VccIsZero(zero) => (Special::Vccz, zero),
            Condition::ExecIsZero(zero) => (Special::Execz, zero),
        };
        let bit = self.registers.uniform(Operand::Special(flag));
        self.require(bit, Rule::UndefinedBranch) == u64::from(expected)
    }

    pub(super) fn wait(&mut self, counts: WaitCounts, device: &mut Device) {
        if counts.get(Counter::Scalar) == 0 {
            self.scalar_loads.clear();
        }
        let (weak, wave, site) = (self.dispatch.weak.as_ref(), self.id, self.site);
        self.counters.wait(counts, |proof| {
            weak.inspect(|it| it.borrow_mut().note_wait(device, &proof));
            device.trace.record(wave, site, proof);
        });
    }

    pub(super) fn cache(&mut self, op: CacheOp, device: &mut Device) {
        let event = device.trace.record(self.id, self.site, EventKind::Cache(op));
        self.dispatch.weak.as_ref().inspect(|it| it.borrow_mut().cache(self.id, op, event));
        let has = |feature| self.dispatch.kernel.chip().has(feature);
        let operation = Operation::new(self.site, Route::Vector);
        match op {
            CacheOp::InvalidateScalar => self.dispatch.scalar_cache.borrow_mut().invalidate(),
            // Only for these chips does AMDGPUUsage say that they count, and no compiler waits for others.
            CacheOp::Invalidate(_) if !(has(Feature::Gfx940Insts) || has(Feature::Gfx12Insts)) => {}
            CacheOp::Invalidate(_) => self.counters.issue(operation),
            CacheOp::WriteBack(_) => {
                self.counters.issue(Operation { event: Some(event), is_write: true, ..operation })
            }
        }
    }
}
