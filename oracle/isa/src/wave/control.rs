//! Branches, calls, waits, hardware registers and relative addressing.

use wavesmith_device::{
    CacheOp, Device, EventKind, Fault, FaultKind, PRIVATE_APERTURE, SHARED_APERTURE, Stop,
};
use wavesmith_gpu::Feature;

use super::bits::Bits;
use super::registers::Mode;
use super::{Flow, Wavefront, unsupported};
use crate::instruction::{
    HardwareField, Instruction, Operand, Span, Special, WaitCounts, register,
};
use crate::math::{insert, low_bits};
use crate::rules::{Route, Rule};
use crate::table::Condition;
use crate::table::Control::{self, *};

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
            Nop | Hint | GetPc => {}
            Trap if it.immediate == DEBUG_TRAP => {}
            Trap => return Err(Fault::new(FaultKind::Trap, "a trap").into()),
            End => {
                self.wait(WaitCounts::of(0), device);
                return Ok(Flow::End);
            }
            Barrier => {
                self.check_barrier();
                return Ok(Flow::Barrier);
            }
            Branch(condition) if !self.holds(condition) => {}
            Branch(_) | Call => return Ok(relative),
            SetPc | SwapPc => {
                let target = self.require(source, Rule::UndefinedBranch);
                return Ok(Flow::Jump(target.wrapping_sub(base)));
            }
            Wait => self.wait(WaitCounts::of(it.immediate), device),
            Clock => {
                self.registers.set_uniform(it.result, Bits::known(device.clock()));
                self.count(it, Route::Scalar, None);
            }
            GetRegister => self.get_register(it)?,
            SetRegister | SetRegisterToLiteral => self.set_register(it, source)?,
            MoveFromRelative(_) => {
                let source = self.add_m0(it.sources[0], Rule::ReadBeforeWait);
                self.registers.set_uniform(it.result, self.registers.uniform(source));
            }
            MoveToRelative(_) => {
                self.registers.set_uniform(self.add_m0(it.result, Rule::WriteBeforeWait), source)
            }
            IndexOn => {
                self.registers.mode.0 |= Mode::INDEXING;
                self.set_m0_field(0, 8, source);
                self.set_m0_field(12, 4, Bits::known(it.immediate as u64));
            }
            IndexOff => self.registers.mode.0 &= !Mode::INDEXING,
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
        if counts.lds_and_scalar == 0 {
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
        match op {
            CacheOp::InvalidateScalar => self.dispatch.scalar_cache.borrow_mut().invalidate(),
            // Only for later chips does AMDGPUUsage say that these count, and no compiler waits for them.
            CacheOp::Invalidate(_) if !self.dispatch.kernel.chip().has(Feature::Gfx940Insts) => {}
            CacheOp::Invalidate(_) => self.counters.issue(self.site, Route::Vector, None, None),
            CacheOp::WriteBack(_) => {
                self.counters.issue(self.site, Route::Vector, None, Some(event))
            }
        }
    }

    fn get_register(&mut self, it: &Instruction) -> Result<(), Stop> {
        let field = HardwareField::of(it.immediate);
        let whole = match field.register {
            HardwareField::MODE => self.registers.mode.0.into(),
            // Every wave claims to run on the first compute unit.
            HardwareField::HARDWARE_ID => 0,
            HardwareField::MEMORY_BASES => SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48,
            other => return Err(unsupported(it, &format!("hardware register {other}"))),
        };
        let value = whole >> field.at & low_bits(field.width);
        self.registers.set_uniform(it.result, Bits::known(value));
        Ok(())
    }

    fn set_register(&mut self, it: &Instruction, source: Bits) -> Result<(), Stop> {
        let field = HardwareField::of(it.immediate);
        if field.register != HardwareField::MODE {
            return Err(unsupported(it, &format!("hardware register {}", field.register)));
        }
        let mode = &mut self.registers.mode.0;
        *mode = insert((*mode).into(), field.at, field.width, source.value) as u32;
        Ok(())
    }

    fn set_m0_field(&mut self, at: u32, width: u32, field: Bits) {
        let m0 =
            self.registers.scalars(Span::M0).zip(field, |m0, field| insert(m0, at, width, field));
        self.registers.set_scalars(Span::M0, m0);
    }

    /// The registers that `operand` stands for. To use them while they are loading breaks `rule`.
    fn add_m0(&self, operand: Operand, rule: Rule) -> Operand {
        let m0 = self.address(self.registers.scalars(Span::M0));
        let moved = shifted(operand, m0 as u8, register::FLAT_SCRATCH);
        if let Some(span) = moved.span() {
            self.check_loaded(rule, span, None);
        }
        moved
    }

    /// The instruction that `it` stands for while M0 indexes VGPRs.
    pub(super) fn index_vgprs(&self, it: &Instruction) -> Instruction {
        let m0 = self.address(self.registers.scalars(Span::M0).map(|m0| m0 & 0xf0ff));
        let mut indexed = *it;
        let operands = indexed.sources[..3].iter_mut().chain([&mut indexed.result]);
        for (bit, operand) in (12..).zip(operands) {
            if m0 >> bit & 1 != 0 && operand.span().is_some_and(Span::is_vector) {
                *operand = shifted(*operand, m0 as u8, register::A0);
            }
        }
        indexed
    }
}

/// The registers `by` further on, but not past `end`.
fn shifted(operand: Operand, by: u8, end: u16) -> Operand {
    let Some(Span { first, count }) = operand.span() else { return operand };
    Operand::Registers(Span { first: (first + u16::from(by)).min(end - count), count })
}
