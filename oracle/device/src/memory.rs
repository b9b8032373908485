//! The global address space.
//!
//! | Addresses | Hold |
//! |---|---|
//! | from `0x7000_0000_0000`, 8 GiB apart | one allocation each, so a stray address hits nothing |
//! | [`crate::SHARED_APERTURE`], 4 GiB | the LDS of the accessing group |
//! | [`crate::PRIVATE_APERTURE`], 4 GiB | the scratch of the accessing lane |

use crate::{Buffer, Certainty, Fault, FaultKind, Grain, Place, Segment, Word};

const FIRST_REGION: u64 = 0x7000_0000_0000;
const REGION_BITS: u32 = 33;
/// Compilers widen a load as far as its alignment allows, which can pass the end of a buffer.
const READABLE_ALIGNMENT: usize = 64;

/// Whether a kernel may write an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Code, constants, kernel arguments and descriptors.
    ReadOnly,
    /// Everything else.
    Writable,
}

#[derive(Clone, Debug)]
struct Allocation {
    base: u64,
    contents: Segment,
    protection: Protection,
    grain: Grain,
}

/// Every global allocation of a dispatch.
#[derive(Clone, Debug, Default)]
pub struct GlobalMemory {
    allocations: Vec<Allocation>,
}

impl GlobalMemory {
    /// Adds coarse-grained memory for an executor's own use, and gives its 4 GiB-aligned address.
    pub fn allocate(&mut self, contents: Segment, protection: Protection) -> u64 {
        let base = self.next_address();
        self.allocations.push(Allocation { base, contents, protection, grain: Grain::Coarse });
        base
    }

    /// Adds a buffer of the launch. It starts as close below a 4 GiB boundary as its alignment allows,
    /// so that address arithmetic that drops a carry misses it.
    pub(crate) fn allocate_buffer(&mut self, Buffer { bytes, grain, alignment }: Buffer) -> u64 {
        let (base, contents) = (self.next_address() - alignment, Segment::from_bytes(bytes));
        self.allocations.push(Allocation {
            base,
            contents,
            protection: Protection::Writable,
            grain,
        });
        base
    }

    /// The address that [`GlobalMemory::allocate`] gives next, for contents that need relocating.
    pub fn next_address(&self) -> u64 {
        FIRST_REGION + ((self.allocations.len() as u64) << REGION_BITS) + (1 << 32)
    }

    /// The addresses that further calls of [`GlobalMemory::allocate`] give, in order.
    pub fn upcoming_addresses(&self) -> impl Iterator<Item = u64> + use<> {
        (self.next_address()..).step_by(1 << REGION_BITS)
    }

    #[inline]
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let index = (address.checked_sub(FIRST_REGION)? >> REGION_BITS) as usize;
        Some((index, address.checked_sub(self.allocations.get(index)?.base)? as usize))
    }

    /// The allocation that `address` is at or after, and the offset into it.
    #[inline]
    pub fn segment(&self, address: u64) -> Option<(&Segment, usize)> {
        let (index, offset) = self.locate(address)?;
        Some((&self.allocations[index].contents, offset))
    }

    /// The address of the allocation that holds `place`, if that is in global memory.
    pub fn buffer_of(&self, place: Place) -> Option<u64> {
        let Place::Global(address) = place else { return None };
        Some(address - self.locate(address)?.1 as u64)
    }

    /// [`segment`](Self::segment), if a kernel may write it.
    pub fn writable_segment(&mut self, address: u64) -> Option<(&mut Segment, usize)> {
        let (index, offset) = self.locate(address)?;
        let allocation = &mut self.allocations[index];
        (allocation.protection == Protection::Writable)
            .then_some((&mut allocation.contents, offset))
    }

    /// The grain of the allocation at `address`.
    #[inline]
    pub fn grain(&self, address: u64) -> Option<Grain> {
        self.locate(address).map(|(index, _)| self.allocations[index].grain)
    }

    /// Whether a kernel may write the allocation at `address`.
    #[inline]
    pub fn is_writable(&self, address: u64) -> bool {
        let protection = self.locate(address).map(|(index, _)| self.allocations[index].protection);
        protection == Some(Protection::Writable)
    }

    /// Reads one to eight bytes. The padding after an allocation reads as undefined.
    #[inline]
    pub fn load(&self, address: u64, size: usize) -> Result<Word, Fault> {
        self.segment(address)
            .and_then(|(segment, offset)| {
                segment.load(offset, size).or_else(|| load_into_padding(segment, offset, size))
            })
            .ok_or_else(|| Fault::out_of_bounds(Place::Global(address), size))
    }

    /// Writes the low one to eight bytes of `word`.
    #[inline]
    pub fn store(&mut self, address: u64, size: usize, word: Word) -> Result<(), Fault> {
        let place = Place::Global(address);
        let out_of_bounds = || Fault::out_of_bounds(place, size);
        let (index, offset) = self.locate(address).ok_or_else(out_of_bounds)?;
        let allocation = &mut self.allocations[index];
        if allocation.protection == Protection::ReadOnly {
            return Err(Fault::new(FaultKind::ReadOnly, format!("a write to read-only {place}")));
        }
        allocation.contents.store(offset, size, word).ok_or_else(out_of_bounds)
    }
}

#[cold]
fn load_into_padding(segment: &Segment, offset: usize, size: usize) -> Option<Word> {
    let len = segment.bytes().len();
    (offset + size <= len.next_multiple_of(READABLE_ALIGNMENT)).then(|| {
        let inside = segment.load(offset, len.saturating_sub(offset));
        Word { bits: inside.map_or(0, |word| word.bits), certainty: Certainty::Undefined }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_can_be_read_but_not_written() {
        let mut memory = GlobalMemory::default();
        let base = memory.allocate_buffer(Buffer { grain: Grain::Fine, ..Buffer::new(vec![1, 2]) });
        assert_eq!(memory.load(base, 4), Ok(Word { bits: 0x201, certainty: Certainty::Undefined }));
        assert!(memory.store(base + 2, 1, Word::exact(0)).is_err());
        assert!(memory.load(base + 64, 1).is_err());
        assert!(memory.load(base - 1, 1).is_err());
    }

    #[test]
    fn a_dropped_carry_misses_the_buffer() {
        let mut memory = GlobalMemory::default();
        let base = memory.allocate_buffer(Buffer::new(vec![0; 512]));
        assert!(memory.load(base + 256, 4).is_ok());
        assert!(memory.load(base + 256 - (1 << 32), 4).is_err());
    }
}
