//! One lane's reads and writes of global memory, LDS and scratch. Where only some bytes are
//! undefined they go one by one, so that the others stay defined.

use wavesmith_device::{Certainty, Device, Fault, Place, Word};

use super::Wavefront;
use super::bits::Bits;
use crate::math::low_bits;
use crate::rules::Rule;

/// LDS is handed out in blocks of this size, and a widened load may read to the end of one.
const LDS_GRANULE: usize = 512;

impl Wavefront<'_> {
    /// Reads one to eight bytes.
    #[inline]
    pub(super) fn load(
        &self,
        device: &Device,
        place: Place,
        lane: usize,
        size: usize,
    ) -> Result<Bits, Fault> {
        let word = match place {
            Place::Private(offset) => return self.scratch.load(offset, lane, size),
            Place::Global(address) => device.memory.load(address, size)?,
            Place::Lds(offset) => self.load_lds(device, offset, size)?,
        };
        if word.certainty != Certainty::Undefined || size == 1 {
            return Ok(Bits::from_word(word, size));
        }
        self.load_bytes(device, place, size)
    }

    #[cold]
    fn load_bytes(&self, device: &Device, place: Place, size: usize) -> Result<Bits, Fault> {
        (0..size as i64).rev().try_fold(Bits::known(0), |bits, index| {
            Ok(bits
                .zip(self.load(device, place.offset(index), 0, 1)?, |bits, byte| bits << 8 | byte))
        })
    }

    #[inline]
    fn load_lds(&self, device: &Device, offset: u32, size: usize) -> Result<Word, Fault> {
        device.load_lds(self.id.group, offset, size).or_else(|fault| {
            let allocated = device.lds(self.id.group).bytes().len().next_multiple_of(LDS_GRANULE);
            let padding = Word { bits: 0, certainty: Certainty::Undefined };
            if offset as usize + size <= allocated { Ok(padding) } else { Err(fault) }
        })
    }

    /// Writes the low one to eight bytes of `bits`.
    #[inline]
    pub(super) fn store(
        &mut self,
        device: &mut Device,
        place: Place,
        lane: usize,
        size: usize,
        bits: Bits,
    ) -> Result<(), Fault> {
        let bits = bits.map(|bits| bits & low_bits(8 * size as u32));
        match place {
            Place::Private(offset) => self.scratch.store(offset, lane, size, bits),
            _ if bits.doubt != 0 && size > 1 => self.store_bytes(device, place, size, bits),
            Place::Lds(offset) => device.store_lds(self.id.group, offset, size, bits.to_word()),
            Place::Global(address) => {
                self.require(bits, Rule::UndefinedResult);
                device.memory.store(address, size, bits.to_word())
            }
        }
    }

    /// Writes what an atomic leaves. One on a byte or a short covers the dword around it, which
    /// may pass the end of its array, so undefined bytes that it leaves alone are not written.
    pub(super) fn replace(
        &mut self,
        device: &mut Device,
        place: Place,
        lane: usize,
        size: usize,
        (old, new): (Bits, Bits),
    ) -> Result<(), Fault> {
        if old.doubt == 0 {
            return self.store(device, place, lane, size, new);
        }
        let mut changed = (0..size).filter(|&index| old.byte(index) != new.byte(index));
        changed.try_for_each(|index| {
            self.store(device, place.offset(index as i64), lane, 1, new.byte(index))
        })
    }

    #[cold]
    fn store_bytes(
        &mut self,
        device: &mut Device,
        place: Place,
        size: usize,
        bits: Bits,
    ) -> Result<(), Fault> {
        (0..size).try_for_each(|index| {
            self.store(device, place.offset(index as i64), 0, 1, bits.byte(index))
        })
    }
}
