//! LDS, flat, global and scratch accesses, and the place of every access in the trace and the counters.

use wavesmith_device::{
    Access, AccessOp, EventId, EventKind, Fault, LaneAccess, Place, Semantics, Stop, Unit,
};

use super::address::Origin;
use super::barrier::Signal;
use super::bits::{Bits, Version};
use super::{MemoryOp, Wavefront, unsupported};
use crate::instruction::{Flag, Instruction, WaitCounts, slot};
use crate::math::{bit_field, insert, low_bits};
use crate::object::Setting;
use crate::rules::{Operation, Route, Rule};
use crate::table::{Family, Memory, Select, Transfer};

impl MemoryOp<'_, '_> {
    pub fn execute(&mut self) -> Result<(), Stop> {
        let is_write =
            self.memory.op() != AccessOp::Load && self.it.opcode.family != Family::Scratch;
        match self.it.opcode.family {
            _ if is_write && self.wave.signal == Some(Signal::Pending) => {
                Err(unsupported(self.it, "a barrier that has been signalled and not waited for"))
            }
            Family::Smem => self.scalar_load(),
            family if family == Family::Image || self.memory.texel.is_some() => self.image(),
            _ if self.it.flags.has(Flag::Lds) => self.load_to_lds(),
            Family::Buffer if self.wave.has_linear_buffer(self.it) => self.buffer(),
            _ => self.access(),
        }
    }

    /// Stops if the instruction has one of `flags`, which are not modelled.
    pub fn reject_flags(&self, flags: &[Flag]) -> Result<(), Stop> {
        let found = flags.iter().copied().find(|&flag| self.it.flags.has(flag));
        found.map_or(Ok(()), |flag| Err(unsupported(self.it, flag.into())))
    }

    fn access(&mut self) -> Result<(), Stop> {
        self.reject_flags(&[Flag::Gds, Flag::Tfe])?;
        let usual = if self.it.opcode.family == Family::Ds { Route::Lds } else { Route::Vector };
        let (route, traced) = self.transfer()?.unwrap_or((usual, Vec::new()));
        // An event covers only the lanes that it lists, and those in scratch are left out.
        let hides_vector_lanes = route == Route::VectorAndLds
            && traced.iter().all(|it| matches!(it.place, Place::Lds(_)));
        self.issue(route, traced);
        if hides_vector_lanes {
            self.wave.counters.ignore_vector_lanes();
        }
        Ok(())
    }

    /// Moves the data in the quickest way that fits. Where it had to look at the lanes' places, it
    /// gives their route and their entries for the trace.
    fn transfer(&mut self) -> Result<Option<(Route, Vec<LaneAccess>)>, Stop> {
        let exec = self.wave.registers.exec();
        if exec.is_empty() {
            return Ok(None);
        }
        let origin = self.wave.origin(self.it)?;
        if self.move_rows(origin)? {
            return Ok(None);
        }
        if let Some(done) = self.gather_or_scatter(origin) {
            return Ok(Some(done));
        }
        let (mut route, mut traced) = (None, Vec::new());
        for lane in exec.iter() {
            let place = self.wave.place(self.it, origin, lane)?;
            let own = if matches!(place, Place::Lds(_)) { Route::Lds } else { Route::Vector };
            route = Some(if route.is_none_or(|it| it == own) { own } else { Route::VectorAndLds });
            let is_traced = self.is_traced(place);
            if is_traced && traced.is_empty() {
                traced.reserve(exec.0.count_ones() as usize);
            }
            for (element, distance) in elements(self.it, self.memory) {
                let access = self.access_lane(place.offset(distance), lane, element)?;
                if is_traced {
                    traced.push(access);
                }
            }
        }
        Ok(route.map(|route| (route, traced)))
    }

    /// Moves whole dwords between registers and one offset of every lane's scratch, if that is what the
    /// instruction does. Spills do, and at -O0 so do most accesses to variables.
    fn move_rows(&mut self, origin: Origin) -> Result<bool, Fault> {
        let (it, wave) = (self.it, &mut *self.wave);
        let exec = wave.registers.exec();
        let is_eligible = self.memory.bytes >= 4
            && it.opcode.family != Family::Ds
            && it.sources[slot::ADDRESS]
                .registers()
                .all(|it| wave.registers.row(it).is_uniform(exec));
        let Some(lane) = exec.first().filter(|_| is_eligible) else { return Ok(false) };
        let offset = match wave.place(it, origin, lane)? {
            Place::Private(offset) if offset.is_multiple_of(4) => offset,
            _ => return Ok(false),
        };
        let offsets = (0..).map(|dword| offset.wrapping_add(4 * dword));
        match self.memory.transfer {
            Transfer::Load { .. } => {
                for (register, at) in it.result.registers().zip(offsets) {
                    wave.registers.row_mut(register).copy_from(exec, wave.scratch.row(at)?);
                }
            }
            Transfer::Store { .. } => {
                for (register, at) in it.sources[slot::DATA].registers().zip(offsets) {
                    wave.scratch.row_mut(at)?.copy_from(exec, wave.registers.row(register));
                }
            }
            Transfer::Atomic(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Moves one of the [`elements`] of one lane.
    #[inline]
    pub fn access_lane(
        &mut self,
        at: Place,
        lane: usize,
        element: u16,
    ) -> Result<LaneAccess, Fault> {
        let (size, dwords) = (self.memory.bytes.min(4) as usize, self.memory.dwords());
        let mut value = 0;
        for dword in 0..dwords {
            let place = at.offset(4 * i64::from(dword));
            let moved = match self.memory.transfer {
                Transfer::Atomic(atomic) => return self.atomic(atomic, at, lane),
                Transfer::Load { signed, into } => {
                    let register = self.it.result.registers().start + element * dwords + dword;
                    let extend = |bits| bit_field(bits as i64, 0, 8 * size as u32) as u64;
                    let bits = self.load(place, lane, size)?;
                    let extended = if signed { bits.map(extend) } else { bits };
                    self.receive(register, lane, into, extended);
                    bits
                }
                Transfer::Store { from } => {
                    let data = self.it.sources[slot::DATA + usize::from(element)].registers().start;
                    let select = |bits| bits >> from.field().0 & low_bits(8 * size as u32);
                    let bits = self.wave.registers.row(data + dword).lane(lane).map(select);
                    self.store(place, lane, size, bits)?;
                    bits
                }
            };
            value |= moved.value.unbounded_shl(32 * u32::from(dword));
        }
        Ok(self.trace_entry(lane, at, value))
    }

    /// Puts loaded bits in a register, or in one half of it.
    #[inline]
    pub fn receive(&mut self, register: u16, lane: usize, into: Select, mut bits: Bits) {
        let row = self.wave.registers.row_mut(register);
        if into != Select::Dword {
            // With ECC a register is written whole (`d16PreservesUnusedBits` in LLVM's GCNSubtarget.h).
            let old = match self.wave.dispatch.kernel.object.target.sramecc {
                Setting::Off => row.lane(lane),
                Setting::On => Bits::known(0),
                Setting::Any => Bits::new(0, row.lane(lane).get(Version::Shadow)),
            };
            bits = old.zip(bits, |old, new| insert(old, into.field().0, 16, new));
        }
        row.set_lane(lane, bits);
    }

    /// Whether another thread could observe or affect the access.
    #[inline]
    pub fn is_traced(&self, place: Place) -> bool {
        match place {
            Place::Global(address) => self.device.memory.is_writable(address),
            Place::Lds(_) => true,
            Place::Private(_) => matches!(self.memory.transfer, Transfer::Atomic(_)),
        }
    }

    /// The trace's entry for a load or store of `value`.
    #[inline]
    pub fn trace_entry(&self, lane: usize, place: Place, value: u64) -> LaneAccess {
        let loads = matches!(self.memory.transfer, Transfer::Load { .. });
        let (seen, left) = (loads.then_some(value), (!loads).then_some(value));
        LaneAccess { lane: lane as u8, place, seen, left }
    }

    pub fn semantics(&self, unit: Unit) -> Semantics {
        Semantics::Machine {
            unit,
            bypasses: self.it.caches,
            returns: self.it.result.span().is_some(),
        }
    }

    /// Records the access in the trace, if any lane's part belongs there, and counts it.
    pub fn issue(&mut self, route: Route, lanes: Vec<LaneAccess>) {
        let (it, op, size) = (self.it, self.memory.op(), self.memory.bytes);
        let unit = match it.opcode.family {
            Family::Smem => Unit::Scalar,
            Family::Ds => Unit::Lds,
            Family::Flat => Unit::Flat,
            Family::Image => Unit::Image,
            _ => Unit::Vector,
        };
        if op != AccessOp::Load {
            self.overtake_scalar_loads(&lanes);
        }
        if route.reaches_lds() {
            self.check_lds_writes(&lanes);
        }
        self.issue_weakly(&lanes);
        let event = (!lanes.is_empty()).then(|| {
            let access = Access { op, size, semantics: self.semantics(unit), lanes };
            self.device.trace.record(self.wave.id, self.wave.site, EventKind::Access(access))
        });
        self.wave.count(it, route, event);
        self.wave.wait(WaitCounts::largest(self.wave.generation()), self.device);
    }
}

impl Wavefront<'_> {
    pub(super) fn count(&mut self, it: &Instruction, route: Route, event: Option<EventId>) {
        let result = it.subregister_loaded();
        if let Some(result) = result {
            self.check_loaded(Rule::WriteBeforeWait, result, Some(route));
            if !self.late_loads.is_empty() {
                self.postpone_load(result, Some(route), false);
            }
        }
        let is_write = result.is_none() && !it.flags.has(Flag::Lds);
        self.counters.issue(Operation { site: self.site, route, is_write, result, event });
        if it.opcode.family == Family::Flat {
            self.counters.note_flat(route);
        }
    }
}

/// The elements that each lane moves, with their distances from its address. The two offsets of an
/// LDS pair share the immediate, which that address already includes as one number.
fn elements(it: &Instruction, memory: Memory) -> impl Iterator<Item = (u16, i64)> {
    let immediate = i64::from(it.immediate);
    let (count, distances) = memory.pair_stride.map_or((1, [0, 0]), |stride| {
        let step = i64::from(stride * memory.bytes);
        (2, [immediate & 0xff, immediate >> 8].map(|offset| offset * step - immediate))
    });
    (0..count).zip(distances)
}
