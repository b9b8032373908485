//! One lane's atomic. Lanes go in ascending order.

use wavesmith_device::{Fault, FaultKind, LaneAccess, Place, RmwOp};
use wavesmith_gpu::{Chip, Feature};

use super::MemoryOp;
use super::bits::{Bits, Version};
use super::registers::Mode;
use crate::errata;
use crate::instruction::{Span, slot};
use crate::math::{self, Float, Format, bit_field, low_bits};
use crate::rules::Rule;
use crate::table::{Atomic, Family};

impl MemoryOp<'_, '_> {
    pub fn atomic(&mut self, atomic: Atomic, at: Place, lane: usize) -> Result<LaneAccess, Fault> {
        let (bytes, operands) = (self.memory.bytes, self.atomic_operands(atomic, lane));
        let (address, grain) = match at {
            Place::Global(address) => (address, self.device.memory.grain(address)),
            Place::Lds(offset) | Place::Private(offset) => (offset.into(), None),
        };
        if !address.is_multiple_of(bytes.into()) {
            let detail = format!("a misaligned {bytes}-byte atomic, at {at}");
            return Err(Fault::new(FaultKind::Misaligned, detail));
        }
        let chip = self.wave.dispatch.kernel.chip();
        let old = self.load(at, lane, bytes as usize)?;
        let dropped = if errata::drops_private_atomic(at, bytes) {
            Some(Rule::WidePrivateAtomic)
        } else {
            errata::drops_float_atomic(self.memory.op(), grain, chip)
                .then_some(Rule::FineGrainedFloatAtomic)
        };
        let (returned, left) = if let Some(rule) = dropped {
            self.wave.report(rule, None, format_args!("lane {lane}'s atomic at {at} does nothing"));
            (Bits::known(0), Some(old.value))
        } else {
            let update = Update::new(atomic, bytes, at, self.wave.registers.mode, chip);
            let apply =
                |version| update.apply(old.get(version), operands.map(|it| it.get(version)));
            let new = Bits::from_versions(|version| apply(version).unwrap_or(old.get(version)));
            self.replace(at, lane, old, new)?;
            (old, apply(Version::Real))
        };
        if let Some(result) = self.it.result.span() {
            self.wave.registers.set_lane(result, lane, returned);
        }
        Ok(LaneAccess { lane: lane as u8, place: at, seen: Some(returned.value), left })
    }

    /// The data, then the second operand. For a compare-exchange, the new value comes first.
    fn atomic_operands(&self, atomic: Atomic, lane: usize) -> [Bits; 2] {
        let count = self.memory.dwords();
        let read = |slot: usize, skip: u16| {
            let first = self.it.sources[slot].registers().start + skip;
            self.wave.registers.lane(Span { first, count }, lane)
        };
        match self.it.opcode.family {
            _ if atomic.operands() == 1 => [read(slot::DATA, 0), Bits::known(0)],
            Family::Ds if self.memory.compares_first => {
                [read(slot::SECOND_DATA, 0), read(slot::DATA, 0)]
            }
            Family::Ds => [read(slot::DATA, 0), read(slot::SECOND_DATA, 0)],
            _ => [read(slot::DATA, 0), read(slot::DATA, count)],
        }
    }

    /// Writes the new value. An atomic on a byte or a short covers the dword around it, which may
    /// pass the end of its array, so undefined bytes that it leaves alone are not written.
    fn replace(&mut self, at: Place, lane: usize, old: Bits, new: Bits) -> Result<(), Fault> {
        let size = self.memory.bytes as usize;
        if old.undef == 0 {
            return self.store(at, lane, size, new);
        }
        let mut changed = (0..size).filter(|&index| old.byte(index) != new.byte(index));
        changed.try_for_each(|index| self.store(at.offset(index as i64), lane, 1, new.byte(index)))
    }
}

/// The arithmetic of one atomic.
#[derive(Clone, Copy)]
struct Update {
    atomic: Atomic,
    format: Format,
    flushes_sources: bool,
    flushes_sum: bool,
    /// Whether a signalling NaN loses a comparison, as a quiet one does.
    ignores_nans: bool,
}

impl Update {
    /// LDS follows MODE, except that its adder of doubles never flushes (MI200 ISA, 9.5.2).
    fn new(atomic: Atomic, bytes: u32, place: Place, mode: Mode, chip: Chip) -> Self {
        let format = if bytes == 4 { Format::Single } else { Format::Double };
        let [flushes_sources, flushes_sum] = match (place, atomic, format) {
            (Place::Lds(_), Atomic::Rmw(RmwOp::FAdd), Format::Double) => [false; 2],
            (Place::Lds(_), ..) => [mode.flushes_sources(format), mode.flushes_results(format)],
            _ => [atomic.flushes_in_l2(bytes, chip); 2],
        };
        Self {
            atomic,
            format,
            flushes_sources,
            flushes_sum,
            ignores_nans: chip.has(Feature::Gfx12Insts),
        }
    }

    /// The value that is left, unless a comparison fails.
    fn apply(self, old: u64, [data, second]: [u64; 2]) -> Option<u64> {
        let format = self.format;
        let source = |bits| if self.flushes_sources { format.flush(bits) } else { bits };
        let float = |bits| format.value(source(bits));
        let sum = |half: Format, at: u32| {
            half.round(half.value(old >> at) + half.value(data >> at)) << at
        };
        let new = match self.atomic {
            Atomic::CompareSwap => (old == second).then_some(data)?,
            Atomic::FloatCompareSwap => (float(old) == float(second)).then_some(source(data))?,
            Atomic::PackedAdd(half) => sum(half, 0) | sum(half, 16),
            Atomic::ReverseSub => data.wrapping_sub(old),
            Atomic::ClampedSub => old.saturating_sub(data),
            Atomic::ConditionalSub => old.checked_sub(data).unwrap_or(old),
            Atomic::MaskOr => old & !data | second,
            Atomic::Wrap => old.checked_sub(data).unwrap_or(old.wrapping_add(second)),
            Atomic::Rmw(op) if !op.is_float() => self.integer(op, old, data),
            Atomic::Rmw(op) if format == Format::Single => self.float::<f32>(op, old, data),
            Atomic::Rmw(op) => self.float::<f64>(op, old, data),
        };
        Some(new & low_bits(format.bits()))
    }

    fn integer(self, op: RmwOp, old: u64, data: u64) -> u64 {
        let signed = |bits: &u64| bit_field(*bits as i64, 0, self.format.bits());
        match op {
            RmwOp::Add => old.wrapping_add(data),
            RmwOp::Sub => old.wrapping_sub(data),
            RmwOp::And => old & data,
            RmwOp::Or => old | data,
            RmwOp::Xor => old ^ data,
            RmwOp::Min => std::cmp::min_by_key(old, data, signed),
            RmwOp::Max => std::cmp::max_by_key(old, data, signed),
            RmwOp::UMin => old.min(data),
            RmwOp::UMax => old.max(data),
            RmwOp::UIncWrap if old >= data => 0,
            RmwOp::UIncWrap => old + 1,
            RmwOp::UDecWrap if old != 0 && old <= data => old - 1,
            _ => data,
        }
    }

    fn float<F: Float>(self, op: RmwOp, old: u64, data: u64) -> u64 {
        let flushed = |value: F, flushes| if flushes { math::flush(value) } else { value };
        let [a, b] = [old, data].map(|bits| flushed(F::with_bits(bits), self.flushes_sources));
        let winner = match op {
            RmwOp::FMin if self.ignores_nans => math::min_num(a, b),
            RmwOp::FMax if self.ignores_nans => math::max_num(a, b),
            RmwOp::FMin => math::min(a, b),
            RmwOp::FMax => math::max(a, b),
            _ => return flushed(a + b, self.flushes_sum).bits(),
        };
        // Flushing affects only the comparison: the winner is stored as it was.
        let original =
            [(a, old), (b, data)].into_iter().find(|(seen, _)| seen.bits() == winner.bits());
        original.map_or(winner.bits(), |(_, bits)| bits)
    }
}
