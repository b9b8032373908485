//! LDS, flat, global, scratch and buffer accesses, and their place in the trace and the counters.

use wavesmith_device::{
    Access, AccessOp, Device, EventId, EventKind, Fault, LaneAccess, Place, Semantics, Stop, Unit,
};

use super::address::Origin;
use super::bits::{Bits, World};
use super::{Wavefront, unsupported};
use crate::instruction::{Flag, Instruction, Operand, Select, Span, WaitCounts, slot};
use crate::math::{bit_field, insert, low_bits};
use crate::object::Setting;
use crate::rules::{Route, Rule};
use crate::table::{Family, Memory, Transfer};

impl Wavefront<'_> {
    pub(super) fn access(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
    ) -> Result<(), Stop> {
        if let Some(flag) =
            [Flag::Lds, Flag::Gds, Flag::Tfe].into_iter().find(|&flag| it.flags.has(flag))
        {
            return Err(unsupported(it, flag.into()));
        }
        let usual = if it.opcode.family == Family::Ds { Route::Lds } else { Route::Vector };
        let (route, traced) = self.transfer(it, memory, device)?.unwrap_or((usual, Vec::new()));
        // An event speaks only of the lanes that it lists, and those in scratch are left out.
        let hides_vector_lanes = route == Route::VectorAndLds
            && traced.iter().all(|it| matches!(it.place, Place::Lds(_)));
        self.issue(it, route, access_op(memory), memory.bytes, traced, device);
        if hides_vector_lanes {
            self.counters.ignore_vector_lanes();
        }
        Ok(())
    }

    /// Moves the data in the quickest way that fits. Where it had to look at the lanes' places, it
    /// gives their route and their entries for the trace.
    fn transfer(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
    ) -> Result<Option<(Route, Vec<LaneAccess>)>, Stop> {
        let exec = self.registers.exec();
        if exec.is_empty() {
            return Ok(None);
        }
        let origin = self.origin(it)?;
        if self.move_rows(it, memory, origin)? {
            return Ok(None);
        }
        if let Some(done) = self.gather_or_scatter(it, memory, origin, device) {
            return Ok(Some(done));
        }
        let (mut route, mut traced) = (None, Vec::new());
        for lane in exec.iter() {
            let place = self.place(it, origin, lane)?;
            let own = if matches!(place, Place::Lds(_)) { Route::Lds } else { Route::Vector };
            route = Some(if route.is_none_or(|it| it == own) { own } else { Route::VectorAndLds });
            let is_traced = is_traced(memory, place, device);
            if is_traced && traced.is_empty() {
                traced.reserve(exec.0.count_ones() as usize);
            }
            self.access_lane(it, memory, device, (place, lane), is_traced.then_some(&mut traced))?;
        }
        Ok(route.map(|route| (route, traced)))
    }

    /// Moves whole dwords between registers and one offset of every lane's scratch, if that is what the
    /// instruction does. Spills do, and at -O0 so do most accesses to variables.
    fn move_rows(
        &mut self,
        it: &Instruction,
        memory: Memory,
        origin: Origin,
    ) -> Result<bool, Fault> {
        let exec = self.registers.exec();
        if memory.bytes < 4 || it.opcode.family == Family::Ds {
            return Ok(false);
        }
        let Some(Place::Private(offset)) = self.common_place(it, origin)? else { return Ok(false) };
        if !offset.is_multiple_of(4) {
            return Ok(false);
        }
        let rows = |span: Span| {
            (span.first..span.end())
                .map(move |it| (it, offset.wrapping_add(4 * u32::from(it - span.first))))
        };
        match (memory.transfer, it.result.span(), it.sources[slot::DATA].span()) {
            (Transfer::Load { .. }, Some(result), _) => {
                for (register, at) in rows(result) {
                    self.registers.row_mut(register).copy_from(exec, self.scratch.row(at)?);
                }
            }
            (Transfer::Store { .. }, _, Some(data)) => {
                for (register, at) in rows(data) {
                    self.scratch.row_mut(at)?.copy_from(exec, self.registers.row(register));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    fn access_lane(
        &mut self,
        it: &Instruction,
        memory: Memory,
        device: &mut Device,
        (place, lane): (Place, usize),
        mut traced: Option<&mut Vec<LaneAccess>>,
    ) -> Result<(), Fault> {
        let first = |operand: Operand| operand.span().map_or(0, |span| span.first);
        let size = memory.bytes.min(4) as usize;
        for (element, distance) in elements(it, memory) {
            let place = place.offset(distance);
            let at = |dword: u16| place.offset(4 * i64::from(dword));
            let mut value = 0;
            let mut note =
                |dword: u16, bits: Bits| value |= bits.value.unbounded_shl(32 * u32::from(dword));
            match memory.transfer {
                Transfer::Atomic(atomic) => {
                    let access = self.atomic(it, (atomic, memory.bytes), device, place, lane)?;
                    traced.into_iter().for_each(|traced| traced.push(access));
                    return Ok(());
                }
                Transfer::Load { signed, into } => {
                    let result = first(it.result) + element as u16 * memory.dwords();
                    let extend = |bits| bit_field(bits as i64, 0, 8 * size as u32) as u64;
                    for dword in 0..memory.dwords() {
                        let bits = self.load(device, at(dword), lane, size)?;
                        self.receive(
                            result + dword,
                            lane,
                            into,
                            if signed { bits.map(extend) } else { bits },
                        );
                        note(dword, bits);
                    }
                }
                Transfer::Store { from } => {
                    let data = first(it.sources[slot::DATA + element]);
                    let select = |bits| bits >> from.field().0 & low_bits(8 * size as u32);
                    for dword in 0..memory.dwords() {
                        let bits = self.registers.row(data + dword).lane(lane).map(select);
                        self.store(device, at(dword), lane, size, bits)?;
                        note(dword, bits);
                    }
                }
            }
            if let Some(traced) = &mut traced {
                traced.push(lane_access(memory, lane, place, value));
            }
        }
        Ok(())
    }

    /// Puts loaded bits in a register, or in one half of it.
    #[inline]
    fn receive(&mut self, register: u16, lane: usize, into: Select, mut bits: Bits) {
        let row = self.registers.row_mut(register);
        if into != Select::Dword {
            // With ECC a register is written whole (`d16PreservesUnusedBits` in LLVM's GCNSubtarget.h).
            let old = match self.dispatch.kernel.object.target.sramecc {
                Setting::Off => row.lane(lane),
                Setting::On => Bits::known(0),
                Setting::Any => Bits::from_worlds(|world| match world {
                    World::Real => 0,
                    World::Twin => row.lane(lane).get(world),
                }),
            };
            bits = old.zip(bits, |old, new| insert(old, into.field().0, 16, new));
        }
        row.set_lane(lane, bits);
    }

    /// Records an access in the trace, if any lane's part belongs there, and counts it.
    pub(super) fn issue(
        &mut self,
        it: &Instruction,
        route: Route,
        op: AccessOp,
        size: u32,
        lanes: Vec<LaneAccess>,
        device: &mut Device,
    ) {
        let unit = match it.opcode.family {
            Family::Smem => Unit::Scalar,
            Family::Ds => Unit::Lds,
            Family::Flat => Unit::Flat,
            Family::Image => Unit::Image,
            _ => Unit::Vector,
        };
        let returns_from_lds =
            unit == Unit::Lds && op != AccessOp::Load && it.result.span().is_some();
        let semantics =
            Semantics::Machine { unit, glc: it.flags.has(Flag::Glc) || returns_from_lds };
        if op != AccessOp::Load {
            self.overtake_scalar_loads(&lanes, size, device);
        }
        let event = (!lanes.is_empty()).then(|| {
            device.trace.record(
                self.id,
                self.site,
                EventKind::Access(Access { op, size, semantics, lanes }),
            )
        });
        self.count(it, route, event);
        self.wait(WaitCounts::NONE, device);
    }

    pub(super) fn count(&mut self, it: &Instruction, route: Route, event: Option<EventId>) {
        if let Some(result) = it.result.span() {
            self.check_loaded(Rule::WriteBeforeWait, result, Some(route));
        }
        self.counters.issue(self.site, route, it.result.span(), event);
        if it.opcode.family == Family::Flat {
            self.counters.note_flat(route);
        }
    }
}

/// The elements that each lane moves, with their distances from its address. The two offsets of an
/// LDS pair share the immediate, which that address already includes as one number.
fn elements(it: &Instruction, memory: Memory) -> impl Iterator<Item = (usize, i64)> {
    let immediate = i64::from(it.immediate);
    let (count, distances) = memory.pair_stride.map_or((1, [0, 0]), |stride| {
        let step = i64::from(stride * memory.bytes);
        (2, [immediate & 0xff, immediate >> 8].map(|offset| offset * step - immediate))
    });
    distances.into_iter().enumerate().take(count)
}

/// Whether another thread could observe or affect the access.
#[inline]
pub fn is_traced(memory: Memory, place: Place, device: &Device) -> bool {
    match place {
        Place::Global(address) => device.memory.is_writable(address),
        Place::Lds(_) => true,
        Place::Private(_) => matches!(memory.transfer, Transfer::Atomic(_)),
    }
}

pub fn access_op(memory: Memory) -> AccessOp {
    match memory.transfer {
        Transfer::Load { .. } => AccessOp::Load,
        Transfer::Store { .. } => AccessOp::Store,
        Transfer::Atomic(atomic) => atomic.access(),
    }
}

/// The trace's entry for a load or store of `value`.
#[inline]
pub fn lane_access(memory: Memory, lane: usize, place: Place, value: u64) -> LaneAccess {
    let loads = matches!(memory.transfer, Transfer::Load { .. });
    LaneAccess {
        lane: lane as u8,
        place,
        seen: loads.then_some(value),
        left: (!loads).then_some(value),
    }
}
