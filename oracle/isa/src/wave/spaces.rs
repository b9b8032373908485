//! One lane's reads and writes of global memory, LDS and scratch. Where only some bytes are
//! undefined they go one by one, so that the others stay defined.

use wavesmith_device::{Certainty, Fault, Place, Word};

use super::MemoryOp;
use super::bits::Bits;
use crate::math::low_bits;
use crate::rules::Rule;

/// LDS is handed out in blocks of this size, and a widened load may read to the end of one.
const LDS_GRANULE: usize = 512;

impl MemoryOp<'_, '_> {
    /// Reads one to eight bytes.
    #[inline]
    pub fn load(&self, at: Place, lane: usize, size: usize) -> Result<Bits, Fault> {
        let word = match at {
            Place::Private(offset) => return self.wave.scratch.load(offset, lane, size),
            _ if self.is_weak() => {
                return self.latest(at, size).and_then(|_| self.load_weakly(at, size));
            }
            _ => self.latest(at, size)?,
        };
        if word.certainty != Certainty::Undefined || size == 1 {
            return Ok(Bits::from_word(word, size));
        }
        self.load_bytes(at, size)
    }

    /// What global memory or LDS holds, whatever the caches do.
    #[inline]
    pub fn latest(&self, at: Place, size: usize) -> Result<Word, Fault> {
        match at {
            Place::Global(address) => self.device.memory.load(address, size),
            Place::Lds(offset) => self.load_lds(offset, size),
            Place::Private(_) => Err(Fault::out_of_bounds(at, size)),
        }
    }

    #[cold]
    fn load_bytes(&self, at: Place, size: usize) -> Result<Bits, Fault> {
        (0..size as i64).rev().try_fold(Bits::known(0), |bits, index| {
            Ok(bits.zip(self.load(at.offset(index), 0, 1)?, |bits, byte| bits << 8 | byte))
        })
    }

    #[inline]
    fn load_lds(&self, offset: u32, size: usize) -> Result<Word, Fault> {
        let group = self.wave.id.group;
        let (declared, end) = (self.device.lds(group).bytes().len(), offset as usize + size);
        if declared < end && end <= declared.next_multiple_of(LDS_GRANULE) {
            return Ok(Word { bits: 0, certainty: Certainty::Undefined });
        }
        self.device.load_lds(group, offset, size)
    }

    /// Writes the low one to eight bytes of `bits`.
    #[inline]
    pub fn store(&mut self, at: Place, lane: usize, size: usize, bits: Bits) -> Result<(), Fault> {
        let (bits, group) = (bits.map(|bits| bits & low_bits(8 * size as u32)), self.wave.id.group);
        match at {
            Place::Private(offset) => self.wave.scratch.store(offset, lane, size, bits),
            _ if bits.undef != 0 && size > 1 => self.store_bytes(at, size, bits),
            Place::Lds(offset) => {
                self.note_store(at, size, bits);
                self.device.store_lds(group, offset, size, bits.to_word())
            }
            Place::Global(address) => {
                self.note_store(at, size, bits);
                self.wave.require(bits, Rule::UndefinedResult);
                self.device.memory.store(address, size, bits.to_word())
            }
        }
    }

    #[cold]
    fn store_bytes(&mut self, at: Place, size: usize, bits: Bits) -> Result<(), Fault> {
        (0..size).try_for_each(|index| self.store(at.offset(index as i64), 0, 1, bits.byte(index)))
    }
}
