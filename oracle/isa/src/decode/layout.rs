//! Where each generation keeps the fields of its memory instructions.

use wavesmith_gpu::Generation;

use crate::instruction::Flag::{self, *};

/// A field's lowest bit and its width.
pub type Field = (u32, u32);
/// Each flag with its bit.
pub type FlagBits = &'static [(Flag, u32)];

pub struct Scalar {
    pub opcode: Field,
    pub flags: FlagBits,
    pub offset_bits: u32,
}

pub fn scalar(generation: Generation) -> Scalar {
    let first = Scalar { opcode: (18, 8), flags: &[(Glc, 16)], offset_bits: 21 };
    match generation {
        Generation::Gfx9 => first,
        Generation::Gfx10 => Scalar { flags: &[(Dlc, 14), (Glc, 16)], ..first },
        Generation::Gfx11 => Scalar { flags: &[(Dlc, 13), (Glc, 14)], ..first },
        Generation::Gfx12 => Scalar { opcode: (13, 6), flags: &[], offset_bits: 24 },
    }
}

pub struct Flat {
    pub opcode: Field,
    /// The lowest of two bits that choose flat, scratch or global.
    pub segment: u32,
    pub flags: FlagBits,
    pub offset: Field,
    pub base: u32,
    pub address: u32,
    pub data: u32,
    pub result: u32,
    /// The bit that gives a scratch access a vector address. Without one, it has that or a base.
    pub has_address: Option<u32>,
}

/// From gfx942 on, loads to LDS have opcodes of their own, and their bit has another use.
pub fn flat(generation: Generation, is_gfx940: bool) -> Flat {
    let first = Flat {
        opcode: (18, 7),
        segment: 14,
        flags: &[(Lds, 13), (Glc, 16), (Slc, 17), (Scc, 25)],
        offset: (0, 13),
        base: 48,
        address: 32,
        data: 40,
        result: 56,
        has_address: None,
    };
    match generation {
        Generation::Gfx9 if is_gfx940 => {
            Flat { flags: &first.flags[1..], has_address: Some(13), ..first }
        }
        Generation::Gfx9 => first,
        Generation::Gfx10 => {
            Flat { flags: &[(Dlc, 12), (Lds, 13), (Glc, 16), (Slc, 17)], offset: (0, 12), ..first }
        }
        Generation::Gfx11 => Flat {
            segment: 16,
            flags: &[(Dlc, 13), (Glc, 14), (Slc, 15)],
            has_address: Some(55),
            ..first
        },
        Generation::Gfx12 => Flat {
            opcode: (14, 8),
            segment: 24,
            flags: &[],
            offset: (72, 24),
            base: 0,
            address: 64,
            data: 55,
            result: 32,
            has_address: Some(49),
        },
    }
}

pub struct Buffer {
    /// The low bits of the opcode, then the high ones.
    pub opcode: [Field; 2],
    pub flags: FlagBits,
    pub offset: Field,
    pub format: u32,
    /// The field of the resource, and how many SGPRs one step of it passes.
    pub resource: (Field, u32),
    pub scalar_offset: Field,
    pub address: u32,
    pub data: u32,
}

#[rustfmt::skip]
pub fn buffer(generation: Generation, is_typed: bool) -> Buffer {
    let with = |opcode, flags| Buffer {
        opcode, flags, offset: (0, 12), format: 19, resource: ((48, 5), 4), scalar_offset: (56, 8),
        address: 32, data: 40,
    };
    let whole = |field| [field, (0, 0)];
    match (generation, is_typed) {
        (Generation::Gfx9, false) => with(whole((18, 7)),
            &[(Offen, 12), (Idxen, 13), (Glc, 14), (Scc, 15), (Lds, 16), (Slc, 17), (Tfe, 55)]),
        (Generation::Gfx9, true) => with(whole((15, 4)),
            &[(Offen, 12), (Idxen, 13), (Glc, 14), (Scc, 53), (Slc, 54), (Tfe, 55)]),
        (Generation::Gfx10, false) => with(whole((18, 8)),
            &[(Offen, 12), (Idxen, 13), (Glc, 14), (Dlc, 15), (Lds, 16), (Slc, 54), (Tfe, 55)]),
        (Generation::Gfx10, true) => with([(16, 3), (53, 1)],
            &[(Offen, 12), (Idxen, 13), (Glc, 14), (Dlc, 15), (Slc, 54), (Tfe, 55)]),
        (Generation::Gfx11, _) => with(whole(if is_typed { (15, 4) } else { (18, 8) }),
            &[(Slc, 12), (Dlc, 13), (Glc, 14), (Tfe, 53), (Offen, 54), (Idxen, 55)]),
        (Generation::Gfx12, _) => Buffer {
            opcode: whole((14, if is_typed { 4 } else { 8 })), flags: &[(Tfe, 22), (Offen, 62), (Idxen, 63)],
            offset: (72, 24), format: 55, resource: ((41, 9), 1), scalar_offset: (0, 7), address: 64,
            data: 32,
        },
    }
}

pub struct Image {
    pub opcode: [Field; 2],
    pub flags: FlagBits,
    pub dmask: u32,
    pub dimension: Option<u32>,
    pub data: u32,
    /// As for a buffer.
    pub resource: (Field, u32),
    pub sampler: (Field, u32),
    /// The fields that can each name a VGPR of the address.
    pub addresses: &'static [u32],
    /// How many more dwords of those follow the format's own. Without this, the format has them all.
    pub address_dwords: Option<Field>,
}

#[rustfmt::skip]
pub const GFX9_IMAGE: Image = Image {
    opcode: [(18, 7), (0, 0)],
    flags: &[(Scc, 7), (Unorm, 12), (Glc, 13), (Da, 14), (A16, 15), (Tfe, 16), (Lwe, 17), (Slc, 25), (D16, 63)],
    dmask: 8, dimension: None, data: 40, resource: ((48, 5), 4), sampler: ((53, 5), 4),
    addresses: &[32], address_dwords: None,
};

#[rustfmt::skip]
pub const GFX10_IMAGE: Image = Image {
    opcode: [(18, 7), (0, 1)],
    flags: &[(Dlc, 7), (Unorm, 12), (Glc, 13), (R128, 15), (Tfe, 16), (Lwe, 17), (Slc, 25), (A16, 62), (D16, 63)],
    dimension: Some(3),
    addresses: &[32, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136, 144, 152],
    address_dwords: Some((1, 2)),
    ..GFX9_IMAGE
};

#[rustfmt::skip]
pub const GFX11_IMAGE: Image = Image {
    opcode: [(18, 8), (0, 0)],
    flags: &[(Unorm, 7), (Slc, 12), (Dlc, 13), (Glc, 14), (R128, 15), (A16, 16), (D16, 17), (Tfe, 53), (Lwe, 54)],
    dimension: Some(2), sampler: ((58, 5), 4), address_dwords: Some((0, 1)),
    ..GFX10_IMAGE
};

#[rustfmt::skip]
pub const GFX12_IMAGE: Image = Image {
    opcode: [(14, 8), (0, 0)], flags: &[(R128, 4), (D16, 5), (A16, 6), (Tfe, 55)],
    dmask: 22, dimension: Some(0), data: 32, resource: ((41, 9), 1), sampler: ((55, 9), 1),
    addresses: &[64, 72, 80, 88, 56], address_dwords: None,
};

pub const GFX12_SAMPLE: Image = Image {
    flags: &[(Tfe, 3), (R128, 4), (D16, 5), (A16, 6), (Unorm, 13), (Lwe, 40)],
    addresses: &[64, 72, 80, 88],
    ..GFX12_IMAGE
};
