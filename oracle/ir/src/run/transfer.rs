//! `memcpy`, `memmove` and `memset`. They preserve what is known about each bit.

use wavesmith_device::{Access, AccessOp, Device, LaneAccess, LaneMask};

use super::{Interpreter, Result};
use crate::arith::Width;
use crate::program::{Pointer, Source, Transfer};

const CHUNK: usize = 8;

/// The offset and size of each chunk.
fn chunks(length: usize) -> impl Iterator<Item = (i64, usize)> {
    (0..length).step_by(CHUNK).map(move |offset| (offset as i64, CHUNK.min(length - offset)))
}

impl Interpreter<'_> {
    pub fn transfer(&mut self, device: &mut Device, transfer: &Transfer) -> Result<()> {
        // An event has one size, so lanes go together only if their lengths agree.
        let mut rest = self.frame.active.lanes;
        while let Some(first) = rest.first() {
            let lengths = self.frame.get(transfer.length);
            let length = lengths.get(first);
            let lanes = rest.filter(|lane| lengths.get(lane) == length);
            let length = self.decide(length, "a length")? as usize;
            if length > 0 {
                self.transfer_lanes(device, transfer, lanes, length)?;
            }
            rest &= !lanes;
        }
        Ok(())
    }

    fn transfer_lanes(
        &mut self,
        device: &mut Device,
        transfer: &Transfer,
        lanes: LaneMask,
        length: usize,
    ) -> Result<()> {
        let (mut loads, mut stores, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
        for lane in lanes.iter() {
            let locate =
                |Pointer { slot, space }| self.place(space, self.frame.get(slot).get(lane), 1);
            let destination = locate(transfer.destination)?;
            buffer.clear();
            match transfer.source {
                Source::Memory(pointer) => {
                    let place = locate(pointer)?;
                    for (offset, size) in chunks(length) {
                        buffer.push(self.read(device, lane, place.offset(offset), size)?);
                    }
                    let seen = Some(buffer[0].bits as u64);
                    loads.push(LaneAccess { lane: lane as u8, place, seen, left: None });
                }
                Source::Byte(slot) => {
                    let byte = self.frame.get(slot).get(lane).extract(0, Width(8));
                    buffer.push(byte.rearranged(|bits| bits * u128::from(u64::MAX / 0xff)));
                }
            }
            let mut left = None;
            for ((offset, size), chunk) in chunks(length).zip(buffer.iter().cycle()) {
                let chunk = chunk.extract(0, Width::of_bytes(size));
                self.write(device, lane, destination.offset(offset), size, chunk)?;
                left.get_or_insert(chunk.bits as u64);
            }
            stores.push(LaneAccess { lane: lane as u8, place: destination, seen: None, left });
        }
        let (size, semantics) = (length as u32, transfer.semantics);
        self.record(device, Access { op: AccessOp::Load, size, semantics, lanes: loads });
        self.record(device, Access { op: AccessOp::Store, size, semantics, lanes: stores });
        Ok(())
    }
}
