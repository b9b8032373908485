//! Loads that write LDS in place of a register. Their write counts in `vmcnt`, as their read does.

use wavesmith_device::{Access, AccessOp, EventKind, LaneAccess, Place, Stop, Unit};

use super::bits::Bits;
use super::{MemoryOp, unsupported};
use crate::instruction::Span;
use crate::math::bit_field;
use crate::rules::{Route, Rule};
use crate::table::{Family, Select, Transfer};

/// What each lane writes, however little it reads.
const LANE_BYTES: u32 = 4;

impl MemoryOp<'_, '_> {
    pub fn load_to_lds(&mut self) -> Result<(), Stop> {
        let (it, size) = (self.it, self.memory.bytes);
        let (Transfer::Load { signed, into: Select::Dword }, ..=LANE_BYTES, false) =
            (self.memory.transfer, size, it.opcode.family == Family::Flat)
        else {
            return Err(unsupported(it, "lds"));
        };
        let (mut read, mut written) = (Vec::new(), Vec::new());
        for lane in self.wave.registers.exec().iter() {
            let mut bits = Bits::known(0);
            if let Some(place) = self.source(lane)? {
                bits = self.load(place, lane, size as usize)?;
                read.extend(
                    self.is_traced(place).then(|| self.trace_entry(lane, place, bits.value)),
                );
            }
            if signed {
                bits = bits.map(|bits| u64::from(bit_field(bits as i64, 0, 8 * size) as u32));
            }
            let base =
                self.wave.address(self.wave.registers.scalars(Span::M0).map(|m0| m0 & 0xffff));
            let own = LANE_BYTES * lane as u32;
            let place = Place::Lds(base as u32 + own).offset(it.immediate.into());
            self.store(place, lane, LANE_BYTES as usize, bits)?;
            written.push(LaneAccess {
                lane: lane as u8,
                place,
                seen: None,
                left: Some(bits.value),
            });
        }
        self.issue(Route::Vector, read);
        if !written.is_empty() {
            let semantics = self.semantics(Unit::Vector);
            let write = Access { op: AccessOp::Store, size: LANE_BYTES, semantics, lanes: written };
            let event =
                self.device.trace.record(self.wave.id, self.wave.site, EventKind::Access(write));
            self.wave.counters.note_lds_write(event);
        }
        Ok(())
    }

    /// `None` is out of a buffer's range.
    fn source(&self, lane: usize) -> Result<Option<Place>, Stop> {
        let (wave, it) = (&*self.wave, self.it);
        if it.opcode.family == Family::Buffer && wave.has_linear_buffer(it) {
            let (at, size) = (wave.buffer_offset(it, lane), self.memory.bytes as usize);
            return Ok(wave.buffer_resource(it).locate(at, size)?.map(Place::Global));
        }
        Ok(Some(wave.place(it, wave.origin(it)?, lane)?))
    }

    /// Checks that the LDS which `lanes` access is not still to be written by a load of this wave.
    pub fn check_lds_writes(&self, lanes: &[LaneAccess]) {
        let overlaps = |ours: &LaneAccess, theirs: &LaneAccess| match (ours.place, theirs.place) {
            (Place::Lds(ours), Place::Lds(theirs)) => {
                ours.wrapping_sub(theirs) < LANE_BYTES
                    || theirs.wrapping_sub(ours) < self.memory.bytes
            }
            _ => false,
        };
        for id in self.wave.counters.lds_writes() {
            if let Some(event) = self.device.trace.events().get(id.0 as usize)
                && let EventKind::Access(write) = &event.kind
                && lanes
                    .iter()
                    .any(|ours| write.of_lane(ours.lane).iter().any(|it| overlaps(ours, it)))
            {
                let detail = "a load into the same LDS may still be outstanding";
                self.wave.report(Rule::LdsBeforeWait, Some(event.site), detail);
            }
        }
    }
}
