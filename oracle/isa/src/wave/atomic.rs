//! One lane's atomic. Lanes go in ascending order.

use wavesmith_device::{Device, Fault, FaultKind, LaneAccess, Place, RmwOp};

use super::Wavefront;
use super::bits::{Bits, World};
use crate::errata;
use crate::instruction::{Instruction, Span, slot};
use crate::math::{self, Float, Format, bit_field, low_bits};
use crate::rules::Rule;
use crate::table::{Atomic, Family};

impl Wavefront<'_> {
    pub(super) fn atomic(
        &mut self,
        it: &Instruction,
        (atomic, bytes): (Atomic, u32),
        device: &mut Device,
        place: Place,
        lane: usize,
    ) -> Result<LaneAccess, Fault> {
        let (size, operands) = (bytes as usize, self.atomic_operands(it, atomic, bytes, lane));
        let (address, grain) = match place {
            Place::Global(address) => (address, device.memory.grain(address)),
            Place::Lds(offset) | Place::Private(offset) => (offset.into(), None),
        };
        if !address.is_multiple_of(bytes.into()) {
            let detail = format!("a misaligned {bytes}-byte atomic, at {place}");
            return Err(Fault::new(FaultKind::Misaligned, detail));
        }
        let old = self.load(device, place, lane, size)?;
        let dropped = if errata::drops_private_atomic(place, bytes) {
            Some(Rule::WidePrivateAtomic)
        } else {
            errata::drops_float_atomic(atomic.access(), grain)
                .then_some(Rule::FineGrainedFloatAtomic)
        };
        let (returned, left) = if let Some(rule) = dropped {
            self.report(rule, None, || format!("lane {lane}'s atomic at {place} does nothing"));
            (Bits::known(0), Some(old.value))
        } else {
            let update =
                Update { atomic, bytes, flushes: self.atomic_flushes(atomic, bytes, place) };
            let apply = |world| update.apply(old.get(world), operands.map(|it| it.get(world)));
            let new = Bits::from_worlds(|world| apply(world).unwrap_or(old.get(world)));
            self.replace(device, place, lane, size, (old, new))?;
            (old, apply(World::Real))
        };
        if let Some(result) = it.result.span() {
            self.registers.set_lane(result, lane, returned);
        }
        Ok(LaneAccess { lane: lane as u8, place, seen: Some(returned.value), left })
    }

    /// The data, then the second operand. Of a compare-exchange, the new value is the first.
    fn atomic_operands(
        &self,
        it: &Instruction,
        atomic: Atomic,
        bytes: u32,
        lane: usize,
    ) -> [Bits; 2] {
        let count = (bytes / 4) as u16;
        let read = |slot: usize, skip: u16| {
            let span = it.sources[slot].span().map(|span| Span { first: span.first + skip, count });
            span.map_or(Bits::known(0), |span| self.registers.lane(span, lane))
        };
        match (it.opcode.family, atomic) {
            _ if atomic.operands() == 1 => [read(slot::DATA, 0), Bits::known(0)],
            (Family::Ds, Atomic::CompareSwap | Atomic::FloatCompareSwap) => {
                [read(slot::SECOND_DATA, 0), read(slot::DATA, 0)]
            }
            (Family::Ds, _) => [read(slot::DATA, 0), read(slot::SECOND_DATA, 0)],
            _ => [read(slot::DATA, 0), read(slot::DATA, count)],
        }
    }

    /// LDS follows MODE, except that its adder of doubles never flushes (MI200 ISA, 9.5.2).
    fn atomic_flushes(&self, atomic: Atomic, bytes: u32, place: Place) -> Flushes {
        let (mode, format) = (self.registers.mode, float_format(bytes));
        let always = |flushes| Flushes { sources: flushes, sum: flushes };
        match (place, atomic, format) {
            (Place::Lds(_), Atomic::Rmw(RmwOp::FAdd), Format::Double) => always(false),
            (Place::Lds(_), ..) => {
                Flushes { sources: mode.flushes_sources(format), sum: mode.flushes_results(format) }
            }
            _ => always(atomic.flushes_in_l2(bytes)),
        }
    }
}

fn float_format(bytes: u32) -> Format {
    if bytes == 4 { Format::Single } else { Format::Double }
}

/// Which denormals float arithmetic flushes.
#[derive(Clone, Copy)]
struct Flushes {
    sources: bool,
    sum: bool,
}

#[derive(Clone, Copy)]
struct Update {
    atomic: Atomic,
    bytes: u32,
    flushes: Flushes,
}

impl Update {
    /// The value that is left, unless a comparison fails.
    fn apply(self, old: u64, [data, second]: [u64; 2]) -> Option<u64> {
        let format = float_format(self.bytes);
        let source = |bits| if self.flushes.sources { format.flush(bits) } else { bits };
        let float = |bits| format.value(source(bits));
        let half_sum = |at: u32| {
            Format::Half.round(Format::Half.value(old >> at) + Format::Half.value(data >> at)) << at
        };
        let new = match self.atomic {
            Atomic::CompareSwap => (old == second).then_some(data)?,
            Atomic::FloatCompareSwap => (float(old) == float(second)).then_some(source(data))?,
            Atomic::PackedHalfAdd => half_sum(0) | half_sum(16),
            Atomic::ReverseSub => data.wrapping_sub(old),
            Atomic::MaskOr => old & !data | second,
            Atomic::Wrap => old.checked_sub(data).unwrap_or(old.wrapping_add(second)),
            Atomic::Rmw(op) if op.is_float() && self.bytes == 4 => self.float::<f32>(op, old, data),
            Atomic::Rmw(op) if op.is_float() => self.float::<f64>(op, old, data),
            Atomic::Rmw(op) => self.integer(op, old, data),
        };
        Some(new & low_bits(8 * self.bytes))
    }

    fn integer(self, op: RmwOp, old: u64, data: u64) -> u64 {
        let signed = |bits: &u64| bit_field(*bits as i64, 0, 8 * self.bytes);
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
        let [a, b] = [old, data].map(|bits| flushed(F::with_bits(bits), self.flushes.sources));
        let winner = match op {
            RmwOp::FMin => math::min(a, b),
            RmwOp::FMax => math::max(a, b),
            _ => return flushed(a + b, self.flushes.sum).bits(),
        };
        // Flushing affects only the comparison: the winner is stored as it was.
        let original =
            [(a, old), (b, data)].into_iter().find(|(seen, _)| seen.bits() == winner.bits());
        original.map_or(winner.bits(), |(_, bits)| bits)
    }
}
