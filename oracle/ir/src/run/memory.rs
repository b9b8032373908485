//! Loads, stores and atomics. Memory sees the lanes of an access in ascending order.

use wavesmith_device::{
    Access, Certainty, Device, EventKind, Fault, FaultKind, LaneAccess, LaneMask, Place, Semantics,
    Stop,
};

use super::{Interpreter, Result};
use crate::arith::{Space, Value, Width};
use crate::program::{MemoryAccess, Pointer, Slot, Update};
use crate::types::Field;

/// The size of the lower part, when `size` bytes cannot be moved as one word.
fn lower_half(size: usize) -> usize {
    size.next_power_of_two() / 2
}

/// Adds a leaf to the first eight bytes of an access, which are what the trace keeps.
fn add_to_trace(traced: &mut u64, field: &Field, value: &Value) {
    *traced |= (value.bits as u64).unbounded_shl(field.offset.saturating_mul(8));
}

#[cold]
fn misaligned(place: Place, align: u64) -> Fault {
    let detail = format!("an access that claims an alignment of {align}, at {place}");
    Fault::new(FaultKind::Misaligned, detail)
}

impl Interpreter<'_> {
    #[inline]
    pub fn place(&self, space: Space, pointer: Value, align: u64) -> Result<Place> {
        let address = self.decide(pointer, "an address")? as u64;
        let place = match space {
            Space::Flat => Place::of_flat(address),
            Space::Global | Space::Constant | Space::BufferResource => Place::Global(address),
            Space::Lds => Place::Lds(address as u32),
            Space::Private => Place::Private(address as u32),
        };
        if address & (align - 1) == 0 { Ok(place) } else { Err(misaligned(place, align)) }
    }

    pub fn read(&self, device: &Device, lane: usize, place: Place, size: usize) -> Result<Value> {
        let word = match place {
            Place::Private(offset) => return self.private.read(lane, offset, size),
            _ if size > 8 => None,
            Place::Global(address) => Some(device.memory.load(address, size)?),
            Place::Lds(offset) => Some(device.load_lds(self.id.group, offset, size)?),
        };
        // A word is only as certain as its least certain byte, so an uncertain one is split.
        if let Some(word) = word.filter(|it| size == 1 || it.certainty < Certainty::Open) {
            return Ok(Value::from_word(word, size));
        }
        let half = lower_half(size);
        let high = self.read(device, lane, place.offset(half as i64), size - half)?;
        let low = self.read(device, lane, place, half)?;
        Ok(low.insert(8 * half as u32, Width::of_bytes(size - half), high))
    }

    pub fn write(
        &mut self,
        device: &mut Device,
        lane: usize,
        place: Place,
        size: usize,
        value: Value,
    ) -> Result<()> {
        match (place, value.to_word(size)) {
            (Place::Private(offset), _) => self.private.write(lane, offset, size, value),
            (Place::Global(address), Some(word)) => device.memory.store(address, size, word),
            (Place::Lds(offset), Some(word)) => device.store_lds(self.id.group, offset, size, word),
            (_, None) => {
                let half = lower_half(size);
                self.write(device, lane, place, half, value.extract(0, Width::of_bytes(half)))?;
                let high = value.extract(8 * half as u32, Width::of_bytes(size - half));
                self.write(device, lane, place.offset(half as i64), size - half, high)
            }
        }
    }

    /// Records an access, leaving out what no other thread could observe.
    pub fn record(&self, device: &mut Device, mut access: Access) {
        if !matches!(access.semantics, Semantics::Atomic(_)) {
            access.lanes.retain(|it| !matches!(it.place, Place::Private(_)));
        }
        if !access.lanes.is_empty() {
            device.trace.record(self.id, self.frame.site, EventKind::Access(access));
        }
    }

    /// The place of an access that all lanes make at one address.
    fn common_place(&self, access: &MemoryAccess) -> Result<Option<Place>> {
        let Pointer { slot, space } = access.pointer;
        let pointer = self.frame.get(slot).common(self.frame.active.lanes);
        pointer.map(|&pointer| self.place(space, pointer, access.align)).transpose()
    }

    #[inline]
    pub fn lane_place(&self, access: &MemoryAccess, lane: usize) -> Result<Place> {
        let Pointer { slot, space } = access.pointer;
        self.place(space, self.frame.get(slot).get(lane), access.align)
    }

    /// The trace event for `access`, with no lanes in it yet.
    fn event(&self, access: &MemoryAccess) -> Access {
        let lanes = Vec::with_capacity(self.frame.active.lanes.0.count_ones() as usize);
        Access { op: access.op, size: access.size as u32, semantics: access.semantics, lanes }
    }

    pub fn load(&mut self, device: &mut Device, result: Slot, access: &MemoryAccess) -> Result<()> {
        let active = self.frame.active;
        let common = self.common_place(access)?;
        if let Some(Place::Private(base)) = common
            && !matches!(access.semantics, Semantics::Atomic(_))
        {
            for (leaf, &Field { offset, width }) in access.fields.iter().enumerate() {
                let register = self.frame.get_mut(result.plus(leaf));
                self.private.read_all(register, base.wrapping_add(offset), width, active)?;
            }
            return Ok(());
        }
        let shared = common.is_some_and(|place| !matches!(place, Place::Private(_)));
        let mut event = self.event(access);
        for lane in active.lanes.iter().take(if shared { 1 } else { usize::MAX }) {
            let (place, mut seen) = (self.lane_place(access, lane)?, 0);
            for (leaf, field) in access.fields.iter().enumerate() {
                let (at, size) = (place.offset(field.offset.into()), field.width.bytes());
                let value = self.read(device, lane, at, size)?.without_padding(field.width);
                add_to_trace(&mut seen, field, &value);
                let register = self.frame.get_mut(result.plus(leaf));
                if shared { register.fill(active, value) } else { register.set(lane, value) }
            }
            let readers = if shared { active.lanes } else { LaneMask::only(lane) };
            let entry = |lane| LaneAccess { lane: lane as u8, place, seen: Some(seen), left: None };
            event.lanes.extend(readers.iter().map(entry));
        }
        self.record(device, event);
        Ok(())
    }

    pub fn store(&mut self, device: &mut Device, value: Slot, access: &MemoryAccess) -> Result<()> {
        if let Some(Place::Private(base)) = self.common_place(access)?
            && !matches!(access.semantics, Semantics::Atomic(_))
        {
            let active = self.active_in_wave();
            for (leaf, &Field { offset, width }) in access.fields.iter().enumerate() {
                let (register, at) = (self.frame.get(value.plus(leaf)), base.wrapping_add(offset));
                self.private.write_all(register, at, width.bytes(), active)?;
            }
            return Ok(());
        }
        let mut event = self.event(access);
        for lane in self.frame.active.lanes.iter() {
            let (place, mut left) = (self.lane_place(access, lane)?, 0);
            for (leaf, field) in access.fields.iter().enumerate() {
                let value = self.frame.get(value.plus(leaf)).get(lane);
                let at = place.offset(field.offset.into());
                self.write(device, lane, at, field.width.bytes(), value)?;
                add_to_trace(&mut left, field, &value);
            }
            event.lanes.push(LaneAccess { lane: lane as u8, place, seen: None, left: Some(left) });
        }
        self.record(device, event);
        Ok(())
    }

    /// The running lanes in which `flag` is set. It is used in this `role`.
    pub fn lanes_with(&self, flag: Slot, role: &str) -> Result<LaneMask> {
        self.frame.values(flag).try_fold(LaneMask::NONE, |set, (lanes, value)| {
            Ok(if self.decide(value, role)? == 0 { set } else { set | lanes })
        })
    }

    /// Calls `perform` for those of the running lanes whose `mask` is set.
    pub fn masked<T>(
        &mut self,
        mask: Slot,
        perform: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        let (all, set) = (self.frame.active.lanes, self.lanes_with(mask, "a mask")?);
        self.frame.active.lanes = set;
        let done = (!set.is_empty()).then(|| perform(self)).transpose();
        self.frame.active.lanes = all;
        done
    }

    pub fn atomic(
        &mut self,
        device: &mut Device,
        result: Slot,
        update: Update,
        access: &MemoryAccess,
    ) -> Result<()> {
        let mut event = self.event(access);
        for lane in self.frame.active.lanes.iter() {
            let place = self.lane_place(access, lane)?;
            event.lanes.push(self.update(device, lane, place, &access.fields, result, update)?);
        }
        self.record(device, event);
        Ok(())
    }

    /// One lane's read-modify-write.
    pub fn update(
        &mut self,
        device: &mut Device,
        lane: usize,
        place: Place,
        fields: &[Field],
        result: Slot,
        update: Update,
    ) -> Result<LaneAccess> {
        let (mut seen, mut left) = (0, None);
        for (leaf, field) in fields.iter().enumerate() {
            let (at, size) = (place.offset(field.offset.into()), field.width.bytes());
            let old = self.read(device, lane, at, size)?.without_padding(field.width);
            let operand = |slot: Slot| self.frame.get(slot.plus(leaf)).get(lane);
            let new = match update {
                Update::Exchange(value) => Some(operand(value)),
                Update::Combine(function, value) => {
                    Some(function.apply(&[old, operand(value), Value::exact(0)]))
                }
                Update::CompareExchange { expected, desired } => {
                    let (expected, desired) = (operand(expected), operand(desired));
                    let equal = expected.bits == old.bits;
                    // A loop that retries with what it read succeeds whatever those bits were.
                    let known = !(expected.unknown() | old.unknown());
                    if expected != old && (expected.bits ^ old.bits) & known == 0 {
                        self.decide(Value::open(0, Width(1)), "a comparison")?;
                    }
                    self.frame.get_mut(result.plus(1)).set(lane, Value::exact(equal.into()));
                    equal.then_some(desired)
                }
            };
            add_to_trace(&mut seen, field, &old);
            self.frame.get_mut(result.plus(leaf)).set(lane, old);
            if let Some(new) = new {
                self.write(device, lane, at, size, new)?;
                add_to_trace(left.get_or_insert(0), field, &new);
            }
        }
        Ok(LaneAccess { lane: lane as u8, place, seen: Some(seen), left })
    }

    pub fn forget(&mut self, pointer: Pointer) {
        let active = self.active_in_wave();
        for (lanes, value) in self.frame.values(pointer.slot) {
            // A lifetime marker on poison is allowed, and does nothing.
            if let Ok(Place::Private(offset)) = self.place(pointer.space, value, 1) {
                self.private.forget(offset, active.only(lanes));
            }
        }
    }
}
