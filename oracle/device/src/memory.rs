//! The global address space, and the apertures through which flat addresses reach LDS and scratch.
//!
//! | Addresses | Hold |
//! |---|---|
//! | from `0x7000_0000_0000`, 8 GiB apart | one allocation each, so a stray address hits nothing |
//! | [`SHARED_APERTURE`], 4 GiB | the LDS of the accessing group |
//! | [`PRIVATE_APERTURE`], 4 GiB | the scratch of the accessing lane |

use crate::{Certainty, Fault, FaultKind, Grain, Segment, WaveId, Word};

/// The flat address of LDS offset 0. Clang 15 can only name multiples of 2^48.
pub const SHARED_APERTURE: u64 = 1 << 48;
/// The flat address of private offset 0.
pub const PRIVATE_APERTURE: u64 = 2 << 48;
/// The null pointer of LDS and private memory.
pub const SEGMENT_NULL: u32 = u32::MAX;

const FIRST_REGION: u64 = 0x7000_0000_0000;
const REGION_BITS: u32 = 33;
/// Compilers widen a load as far as its alignment allows, which can pass the end of a buffer.
const READABLE_ALIGNMENT: usize = 64;

/// A byte of memory, as the accessing lane names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
pub enum Place {
    /// An address in global memory.
    #[strum(to_string = "global address {0:#x}")]
    Global(u64),
    /// An offset in the group's LDS.
    #[strum(to_string = "LDS offset {0:#x}")]
    Lds(u32),
    /// An offset in the lane's scratch.
    #[strum(to_string = "private offset {0:#x}")]
    Private(u32),
}

/// A place that means the same to every thread: an LDS offset comes with its group.
pub type Location = (Option<u32>, Place);

/// Where `place` is when `wave` names it.
#[inline]
pub fn locate(wave: WaveId, place: Place) -> Location {
    (matches!(place, Place::Lds(_)).then_some(wave.group), place)
}

impl Place {
    /// Where a flat address leads.
    #[inline]
    pub fn of_flat(address: u64) -> Self {
        match address & !u64::from(u32::MAX) {
            SHARED_APERTURE => Self::Lds(address as u32),
            PRIVATE_APERTURE => Self::Private(address as u32),
            _ => Self::Global(address),
        }
    }

    /// The place `bytes` further on in the same space.
    #[inline]
    pub fn offset(self, bytes: i64) -> Self {
        match self {
            Self::Global(address) => Self::Global(address.wrapping_add_signed(bytes)),
            Self::Lds(offset) => Self::Lds(offset.wrapping_add(bytes as u32)),
            Self::Private(offset) => Self::Private(offset.wrapping_add(bytes as u32)),
        }
    }
}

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

    /// Adds a buffer of the launch. It starts 256 bytes short of a 4 GiB boundary, so that address
    /// arithmetic that drops a carry misses it.
    pub(crate) fn allocate_buffer(&mut self, bytes: Vec<u8>, grain: Grain) -> u64 {
        let (base, contents) = (self.next_address() - 256, Segment::from_bytes(bytes));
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
        let base = memory.allocate_buffer(vec![1, 2], Grain::Fine);
        assert_eq!(memory.load(base, 4), Ok(Word { bits: 0x201, certainty: Certainty::Undefined }));
        assert!(memory.store(base + 2, 1, Word::exact(0)).is_err());
        assert!(memory.load(base + 64, 1).is_err());
        assert!(memory.load(base - 1, 1).is_err());
    }

    #[test]
    fn a_dropped_carry_misses_the_buffer() {
        let mut memory = GlobalMemory::default();
        let base = memory.allocate_buffer(vec![0; 512], Grain::Coarse);
        assert!(memory.load(base + 256, 4).is_ok());
        assert!(memory.load(base + 256 - (1 << 32), 4).is_err());
    }
}
