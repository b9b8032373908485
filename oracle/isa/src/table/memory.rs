//! Memory instructions outside LDS. The flat, global, scratch and buffer families share one list of opcodes.

use wavesmith_device::{AccessOp, CacheOp, RmwOp};
use wavesmith_gpu::Feature::{self, *};
use wavesmith_gpu::{CacheSet, Chip, Sharers};

use super::Family::{Buffer, Flat, Global, Image, Scratch, Smem, TypedBuffer};
use super::Predicate::{self, Always, Between, Has, Lacks};
use super::Select::{self, Dword, Word0, Word1};
use super::control::unmodelled;
use super::{Family, Kind, Opcode, Sampling};
use crate::math::Format;

use Atomic::{CompareSwap, FloatCompareSwap, MaskOr, PackedAdd, ReverseSub, Rmw, Wrap};
use RmwOp::{Add, And, FAdd, FMax, FMin, Max, Min, Or, Sub, UMax, UMin, Xchg, Xor};
use RmwOp::{UDecWrap, UIncWrap};
use TexelAddress::{Coordinates, Element, Size, WithLevel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub transfer: Transfer,
    /// The bytes at each address. An image's descriptor and channel mask decide for it.
    pub bytes: u32,
    /// For an LDS instruction with two offsets, the elements that one step of an offset passes.
    pub pair_stride: Option<u32>,
    /// Whether an LDS atomic returns the old value. In other families a modifier says so.
    pub returns: bool,
    /// Whether it loads to LDS without a modifier that says so.
    pub writes_lds: bool,
    /// How it names a texel, if it converts one.
    pub texel: Option<TexelAddress>,
    /// Whether the base of a scalar load is a buffer resource, and not an address.
    pub has_resource: bool,
}

/// What the address registers of an image or formatted buffer instruction hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelAddress {
    Coordinates,
    /// A mip level follows the coordinates.
    WithLevel,
    /// Only a mip level, at which a load gives the image's size.
    Size,
    /// Floats for a sampler.
    Sampled(Sampling),
    /// An index and an offset in a buffer. It moves this many `channels`, as halves if it is `d16`.
    Element {
        channels: u32,
        d16: bool,
    },
}

impl TexelAddress {
    pub fn sampling(self) -> Option<Sampling> {
        if let Self::Sampled(sampling) = self { Some(sampling) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Load { signed: bool, into: Select },
    Store { from: Select },
    Atomic(Atomic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Rmw(RmwOp),
    CompareSwap,
    FloatCompareSwap,
    /// An add of two floats of 16 bits.
    PackedAdd(Format),
    ReverseSub,
    MaskOr,
    Wrap,
}

impl Atomic {
    pub fn operands(self) -> u16 {
        if matches!(self, CompareSwap | FloatCompareSwap | MaskOr | Wrap) { 2 } else { 1 }
    }

    /// Whether it flushes denormals outside LDS, as only the add of a `float` does on some chips.
    pub fn flushes_in_l2(self, bytes: u32, chip: Chip) -> bool {
        self == Rmw(FAdd) && bytes == 4 && !chip.has(MemoryAtomicFaddF32DenormalSupport)
    }
}

/// An LDS instruction that moves data between lanes and touches no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Swizzle,
    Push,
    Pull,
}

impl Memory {
    const fn new(transfer: Transfer, bytes: u32) -> Self {
        Self {
            transfer,
            bytes,
            pair_stride: None,
            returns: false,
            writes_lds: false,
            texel: None,
            has_resource: false,
        }
    }

    pub(super) const fn pair(self, stride: u32) -> Self {
        Self { pair_stride: Some(stride), ..self }
    }

    pub(super) const fn returning(self) -> Self {
        Self { returns: true, ..self }
    }

    pub(super) const fn of_texel(self, address: TexelAddress) -> Self {
        Self { texel: Some(address), ..self }
    }

    pub fn op(self) -> AccessOp {
        match self.transfer {
            Transfer::Load { .. } => AccessOp::Load,
            Transfer::Store { .. } => AccessOp::Store,
            Transfer::Atomic(Rmw(op)) => AccessOp::Rmw(op),
            Transfer::Atomic(PackedAdd(_)) => AccessOp::Rmw(FAdd),
            Transfer::Atomic(CompareSwap | FloatCompareSwap) => AccessOp::CompareExchange,
            Transfer::Atomic(ReverseSub | MaskOr | Wrap) => AccessOp::Rmw(RmwOp::Other),
        }
    }

    pub fn dwords(self) -> u16 {
        self.bytes.div_ceil(4) as u16
    }
}

pub(super) const fn load(bytes: u32, into: Select) -> Memory {
    Memory::new(Transfer::Load { signed: false, into }, bytes)
}

pub(super) const fn load_signed(bytes: u32, into: Select) -> Memory {
    Memory::new(Transfer::Load { signed: true, into }, bytes)
}

pub(super) const fn store(bytes: u32, from: Select) -> Memory {
    Memory::new(Transfer::Store { from }, bytes)
}

pub(super) const fn atomic(atomic: Atomic, bytes: u32) -> Memory {
    Memory::new(Transfer::Atomic(atomic), bytes)
}

const SCALAR: &[(u16, &str, Memory)] = &[
    (0, "load_dword", load(4, Dword)),
    (1, "load_dwordx2", load(8, Dword)),
    (2, "load_dwordx4", load(16, Dword)),
    (3, "load_dwordx8", load(32, Dword)),
    (4, "load_dwordx16", load(64, Dword)),
];

const VECTOR: &[(u16, &str, Memory)] = &[
    (16, "load_ubyte", load(1, Dword)),
    (17, "load_sbyte", load_signed(1, Dword)),
    (18, "load_ushort", load(2, Dword)),
    (19, "load_sshort", load_signed(2, Dword)),
    (20, "load_dword", load(4, Dword)),
    (21, "load_dwordx2", load(8, Dword)),
    (22, "load_dwordx3", load(12, Dword)),
    (23, "load_dwordx4", load(16, Dword)),
    (24, "store_byte", store(1, Dword)),
    (25, "store_byte_d16_hi", store(1, Word1)),
    (26, "store_short", store(2, Dword)),
    (27, "store_short_d16_hi", store(2, Word1)),
    (28, "store_dword", store(4, Dword)),
    (29, "store_dwordx2", store(8, Dword)),
    (30, "store_dwordx3", store(12, Dword)),
    (31, "store_dwordx4", store(16, Dword)),
    (32, "load_ubyte_d16", load(1, Word0)),
    (33, "load_ubyte_d16_hi", load(1, Word1)),
    (34, "load_sbyte_d16", load_signed(1, Word0)),
    (35, "load_sbyte_d16_hi", load_signed(1, Word1)),
    (36, "load_short_d16", load(2, Word0)),
    (37, "load_short_d16_hi", load(2, Word1)),
];

/// Numbered from 64 for 32 bits, from 96 for 64 bits, and from 16 for images.
const INTEGER_ATOMICS: [(&str, Atomic); 13] = [
    ("swap", Rmw(Xchg)),
    ("cmpswap", CompareSwap),
    ("add", Rmw(Add)),
    ("sub", Rmw(Sub)),
    ("smin", Rmw(Min)),
    ("umin", Rmw(UMin)),
    ("smax", Rmw(Max)),
    ("umax", Rmw(UMax)),
    ("and", Rmw(And)),
    ("or", Rmw(Or)),
    ("xor", Rmw(Xor)),
    ("inc", Rmw(UIncWrap)),
    ("dec", Rmw(UDecWrap)),
];

/// With the features that give each its flat, global and buffer form.
#[rustfmt::skip]
const FLOAT_ATOMICS: &[(u16, &str, Memory, [Feature; 3])] = &[
    (77, "atomic_add_f32", atomic(Rmw(FAdd), 4), [FlatAtomicFaddF32Inst, AtomicFaddRtnInsts, AtomicFaddRtnInsts]),
    (78, "atomic_pk_add_f16", atomic(PackedAdd(Format::Half), 4),
        [AtomicFlatPkAdd16Insts, AtomicBufferGlobalPkAddF16Insts, AtomicBufferGlobalPkAddF16Insts]),
    (79, "atomic_add_f64", atomic(Rmw(FAdd), 8), [FlatBufferGlobalAtomicFaddF64Inst; 3]),
    (80, "atomic_min_f64", atomic(Rmw(FMin), 8), [AtomicFMinFMaxF64GlobalInsts; 3]),
    (81, "atomic_max_f64", atomic(Rmw(FMax), 8), [AtomicFMinFMaxF64GlobalInsts; 3]),
    (82, "atomic_pk_add_bf16", atomic(PackedAdd(Format::Bfloat), 4),
        [AtomicFlatPkAdd16Insts, AtomicGlobalPkAddBf16Inst, AtomicBufferPkAddBf16Inst]),
];

const IMAGE: &[(u16, &str, Memory)] = &[
    (0, "load", load(0, Dword).of_texel(Coordinates)),
    (1, "load_mip", load(0, Dword).of_texel(WithLevel)),
    (8, "store", store(0, Dword).of_texel(Coordinates)),
    (9, "store_mip", store(0, Dword).of_texel(WithLevel)),
    (14, "get_resinfo", load(0, Dword).of_texel(Size)),
];

const fn invalidate(cache: Sharers) -> Kind {
    Kind::Cache(CacheOp::Invalidate(CacheSet::only(cache)))
}

#[rustfmt::skip]
const CACHE_OPERATIONS: &[(Family, u16, &str, Kind, Predicate)] = &[
    (Smem, 32, "s_dcache_inv", Kind::Cache(CacheOp::InvalidateScalar), Always),
    (Smem, 34, "s_dcache_inv_vol", Kind::Cache(CacheOp::InvalidateScalar), Always),
    (Buffer, 40, "buffer_wbl2", Kind::Cache(CacheOp::WriteBack(CacheSet::only(Sharers::Agent))), Between(Gfx90aInsts, Gfx940Insts)),
    (Buffer, 41, "buffer_invl2", invalidate(Sharers::Agent), Between(Gfx90aInsts, Gfx940Insts)),
    (Buffer, 40, "buffer_wbl2", Kind::ScopedCache(CacheOp::WriteBack), Has(Gfx940Insts)),
    (Buffer, 41, "buffer_inv", Kind::ScopedCache(CacheOp::Invalidate), Has(Gfx940Insts)),
    (Buffer, 62, "buffer_wbinvl1", invalidate(Sharers::ComputeUnit), Lacks(Gfx940Insts)),
    (Buffer, 63, "buffer_wbinvl1_vol", invalidate(Sharers::ComputeUnit), Lacks(Gfx940Insts)),
];

const UNMODELLED: &[(Family, u16, u16, &str, Predicate)] = &[
    (Smem, 5, 7, "s_scratch_load_*", Always),
    (Smem, 16, 18, "s_store_*", Always),
    (Smem, 21, 23, "s_scratch_store_*", Always),
    (Smem, 24, 26, "s_buffer_store_*", Always),
    (Smem, 33, 33, "s_dcache_wb", Always),
    (Smem, 35, 35, "s_dcache_wb_vol", Always),
    (Smem, 38, 39, "s_atc_probe*", Always),
    (Smem, 40, 41, "s_dcache_discard*", Always),
    (Smem, 64, 108, "s_buffer_atomic_*", Always),
    (Smem, 128, 172, "s_atomic_*", Always),
    (Buffer, 38, 39, "buffer_*_format_d16_hi_x", Always),
    (Buffer, 61, 61, "buffer_store_lds_dword", Lacks(Gfx940Insts)),
    (Global, 125, 126, "global_load_lds_dwordx*", Has(Gfx950Insts)),
    (Image, 2, 5, "image_load*_pck*", Has(ImageInsts)),
    (Image, 10, 11, "image_store*_pck", Has(ImageInsts)),
    (Image, 96, 96, "image_get_lod", Has(ExtendedImageInsts)),
];

pub fn opcodes() -> Vec<Opcode> {
    let mut all: Vec<Opcode> = unmodelled(UNMODELLED).collect();
    all.extend(CACHE_OPERATIONS.iter().map(|&(family, number, name, kind, predicate)| {
        Opcode::new(family, number, name, kind).when(predicate)
    }));
    all.extend(list(Smem, SCALAR).chain(list(Scratch, VECTOR)));
    all.extend(SCALAR.iter().map(|&(number, name, memory)| {
        entry(Smem, number + 8, &format!("buffer_{name}"), Memory { has_resource: true, ..memory })
    }));
    all.extend(formatted(Buffer).chain(formatted(TypedBuffer)));
    let images = list(Image, IMAGE).chain(integer_atomics(Image, 16, 0));
    all.extend(images.map(|it| it.when(Has(ImageInsts))));
    all.extend(loads_to_lds(Global).chain(loads_to_lds(Scratch)));
    for (form, family) in [Flat, Global, Buffer].into_iter().enumerate() {
        all.extend(list(family, VECTOR));
        all.extend(integer_atomics(family, 64, 4).chain(integer_atomics(family, 96, 8)));
        all.extend(FLOAT_ATOMICS.iter().map(|&(number, name, memory, features)| {
            entry(family, number, name, memory).when(Has(features[form]))
        }));
    }
    all
}

pub(super) fn entry(family: Family, number: u16, name: &str, memory: Memory) -> Opcode {
    let prefix = match family {
        Smem => "s".to_owned(),
        TypedBuffer => "tbuffer".to_owned(),
        _ => format!("{family:?}").to_lowercase(),
    };
    Opcode::new(family, number, format!("{prefix}_{name}"), Kind::Memory(memory))
}

pub(super) fn list(
    family: Family,
    entries: &[(u16, &str, Memory)],
) -> impl Iterator<Item = Opcode> {
    entries.iter().map(move |&(number, name, memory)| entry(family, number, name, memory))
}

/// The loads of at most a dword, in their form that writes LDS.
fn loads_to_lds(family: Family) -> impl Iterator<Item = Opcode> {
    (38..).zip(&VECTOR[..5]).map(move |(number, &(_, name, memory))| {
        let name = name.replace("load", "load_lds");
        entry(family, number, &name, Memory { writes_lds: true, ..memory }).when(Has(Gfx940Insts))
    })
}

/// The loads and stores that convert one to four channels, and then their `d16` forms.
fn formatted(family: Family) -> impl Iterator<Item = Opcode> {
    (0..16).map(move |number| {
        let (channels, d16) = (u32::from(number % 4) + 1, number >= 8);
        let (infix, bytes) = if d16 { ("d16_", 2 * channels) } else { ("", 4 * channels) };
        let (verb, memory) = if number & 4 == 0 {
            ("load", load(bytes, Dword))
        } else {
            ("store", store(bytes, Dword))
        };
        let name = format!("{verb}_format_{infix}{}", &"xyzw"[..channels as usize]);
        entry(family, number, &name, memory.of_texel(Element { channels, d16 }))
    })
}

fn integer_atomics(family: Family, first: u16, bytes: u32) -> impl Iterator<Item = Opcode> {
    let suffix = if bytes == 8 { "_x2" } else { "" };
    (first..).zip(INTEGER_ATOMICS).map(move |(number, (name, op))| {
        entry(family, number, &format!("atomic_{name}{suffix}"), atomic(op, bytes))
    })
}
