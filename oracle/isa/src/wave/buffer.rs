//! Loads, stores and atomics through a buffer resource other than that of scratch.

use wavesmith_device::{BufferOffset, BufferResource, LaneAccess, Place, Stop};

use super::bits::Bits;
use super::{MemoryOp, Wavefront};
use crate::instruction::{Flag, Instruction, slot};
use crate::rules::Route;
use crate::table::{Memory, Transfer};

impl Wavefront<'_> {
    pub(super) fn buffer_resource(&self, it: &Instruction) -> BufferResource {
        let words: [u32; 4] = self.resource(it, slot::BASE);
        let bits = words.iter().rfold(0, |bits, &word| bits << 32 | u128::from(word));
        BufferResource { bits, generation: self.generation() }
    }

    /// An instruction that no lane executes reads no resource, so that may be undefined.
    pub(super) fn has_linear_buffer(&self, it: &Instruction) -> bool {
        !self.registers.exec().is_empty() && !self.buffer_resource(it).is_swizzled()
    }

    pub(super) fn buffer_offset(&self, it: &Instruction, lane: usize) -> BufferOffset {
        let mut registers = it.sources[slot::ADDRESS].registers();
        let [index, offset] = [Flag::Idxen, Flag::Offen].map(|flag| {
            let register = it.flags.has(flag).then(|| registers.next())??;
            Some(self.address(self.registers.row(register).lane(lane)))
        });
        let scalar_offset = self.address(self.registers.uniform(it.sources[slot::SCALAR_OFFSET]));
        BufferOffset {
            index: index.map(|it| it as u32),
            offset: offset.unwrap_or(0) + it.immediate as u64,
            scalar_offset: scalar_offset as u32,
        }
    }
}

impl MemoryOp<'_, '_> {
    pub fn buffer(&mut self) -> Result<(), Stop> {
        self.reject_flags(&[Flag::Tfe])?;
        let (resource, mut traced) = (self.wave.buffer_resource(self.it), Vec::new());
        for lane in self.wave.registers.exec().iter() {
            let access = self.buffer_lane(resource, lane)?;
            traced.extend(access.filter(|it| self.is_traced(it.place)));
        }
        self.issue(Route::Vector, traced);
        Ok(())
    }

    /// A load or store is checked dword by dword, and an atomic as a whole.
    fn buffer_lane(
        &mut self,
        resource: BufferResource,
        lane: usize,
    ) -> Result<Option<LaneAccess>, Stop> {
        let (whole, at) = (self.memory, self.wave.buffer_offset(self.it, lane));
        let unit = match whole.transfer {
            Transfer::Atomic(_) => whole.bytes,
            _ => whole.bytes.min(4),
        };
        let (mut start, mut bytes) = (None, 0);
        for distance in (0..whole.bytes).step_by(unit as usize) {
            let part = BufferOffset { offset: at.offset + u64::from(distance), ..at };
            if let Some(address) = resource.locate(part, unit as usize)? {
                (start, bytes) = (start.or(Some(address)), distance + unit);
            }
        }
        let in_range = Memory { bytes, ..whole };
        for register in self.it.result.registers().skip(in_range.dwords().into()) {
            match whole.transfer {
                Transfer::Load { into, .. } => self.receive(register, lane, into, Bits::known(0)),
                _ => self.wave.registers.row_mut(register).set_lane(lane, Bits::known(0)),
            }
        }
        let Some(start) = start else { return Ok(None) };
        let mut op =
            MemoryOp { wave: self.wave, device: self.device, it: self.it, memory: in_range };
        Ok(Some(op.access_lane(Place::Global(start), lane, 0)?))
    }
}
