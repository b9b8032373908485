//! Where each lane of an LDS, flat, global or scratch instruction goes, or of a buffer instruction
//! that accesses scratch.

use wavesmith_device::{Fault, Place, Stop};

use super::bits::Bits;
use super::{Wavefront, scratch, unsupported};
use crate::errata;
use crate::instruction::{Flag, Instruction, Span, slot};
use crate::math::low_bits;
use crate::rules::Rule;
use crate::table::Family;

/// The part of the address that all lanes share.
#[derive(Clone, Copy)]
pub enum Origin {
    At(Place),
    /// Each lane has a whole flat address, to which this is added.
    Flat(i64),
}

impl Wavefront<'_> {
    /// The value of a part of an address, which must be defined.
    #[inline]
    pub(super) fn address(&self, bits: Bits) -> u64 {
        self.require(bits, Rule::UndefinedAddress)
    }

    pub(super) fn origin(&self, it: &Instruction) -> Result<Origin, Stop> {
        let base = || self.address(self.registers.uniform(it.sources[slot::BASE]));
        if errata::faults_on_scratch_offset(it, self.dispatch.kernel.chip()) {
            let detail = format_args!("its offset is {}", it.immediate);
            self.report(Rule::NegativeScratchOffset, None, detail);
        }
        let start = match it.opcode.family {
            Family::Flat => return Ok(Origin::Flat(it.immediate.into())),
            Family::Ds => Place::Lds(0),
            Family::Global => Place::Global(base()),
            Family::Scratch => Place::Private(self.flat_scratch()?).offset(base() as i64),
            _ => Place::Private(self.buffer_origin(it)?),
        };
        Ok(Origin::At(start.offset(it.immediate.into())))
    }

    /// The words of the descriptor or sampler in the source `slot`.
    pub(super) fn resource<const N: usize>(&self, it: &Instruction, slot: usize) -> [u32; N] {
        let first = it.sources[slot].registers().start;
        std::array::from_fn(|index| {
            self.address(self.registers.scalar(first + index as u16)) as u32
        })
    }

    /// The private offset that a buffer instruction's resource and scalar offset name.
    fn buffer_origin(&self, it: &Instruction) -> Result<u32, Stop> {
        let words: [u32; 4] = self.resource(it, slot::BASE);
        if !self.buffer_resource(it).is_swizzled() || it.flags.has(Flag::Idxen) {
            return Err(unsupported(it, "a swizzled buffer other than scratch"));
        }
        if words[2..] != scratch::RESOURCE[2..] {
            return Err(Fault::undefined("a scratch access through a corrupted resource").into());
        }
        let base = (u64::from(words[0]) | u64::from(words[1]) << 32) & low_bits(48);
        let offset = self.address(self.registers.uniform(it.sources[slot::SCALAR_OFFSET]));
        Ok(self.scratch.private_offset(base + offset)?)
    }

    /// The private offset that FLAT_SCRATCH names, which is 0 once the prologue has set it up.
    fn flat_scratch(&self) -> Result<u32, Fault> {
        self.scratch.private_offset(self.address(self.registers.scalars(Span::FLAT_SCRATCH)))
    }

    #[inline]
    pub fn place(&self, it: &Instruction, origin: Origin, lane: usize) -> Result<Place, Fault> {
        let address = it.sources[slot::ADDRESS].span();
        let own = address.map_or(0, |span| self.address(self.registers.lane(span, lane)));
        let offset = match origin {
            Origin::At(place) => return Ok(place.offset(own as i64)),
            Origin::Flat(offset) => offset,
        };
        let place = errata::flat_place(own, offset);
        let intended = Place::of_flat(own.wrapping_add_signed(offset));
        if place != intended {
            let detail = format_args!("lane {lane} goes to {place}, not {intended}");
            self.report(Rule::FlatOffsetAperture, None, detail);
        }
        match place {
            Place::Private(_) => Ok(place.offset(self.flat_scratch()?.into())),
            _ => Ok(place),
        }
    }
}
