//! Memory instructions outside LDS. The flat, global, scratch and buffer families share one list of meanings.

use wavesmith_device::{AccessOp, CacheOp, RmwOp};
use wavesmith_gpu::Feature::{Gfx11Insts, Gfx940Insts, MemoryAtomicFaddF32DenormalSupport};
use wavesmith_gpu::{CacheSet, Chip, Sharers};

use super::Predicate::{self, Always, Has};
use super::Select::{self, Dword, Word0, Word1};
use super::{Kind, Meaning, Sampling};
use crate::math::Format;

use Atomic::{ClampedSub, CompareSwap, ConditionalSub, FloatCompareSwap, MaskOr, PackedAdd};
use Atomic::{ReverseSub, Rmw, Wrap};
use RmwOp::{Add, And, FAdd, FMax, FMin, Max, Min, Or, Sub, UMax, UMin, Xchg, Xor};
use RmwOp::{UDecWrap, UIncWrap};
use TexelAddress::{Coordinates, Element, FourSamples, Size, WithLevel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub transfer: Transfer,
    /// The bytes at each address. An image's descriptor and channel mask decide for it.
    pub bytes: u32,
    /// For an LDS instruction with two offsets, the elements that one step of an offset passes.
    pub pair_stride: Option<u32>,
    /// Whether an LDS atomic returns the old value. In other families a modifier says so.
    pub returns: bool,
    /// Whether a compare-exchange has the expected value before the new one.
    pub compares_first: bool,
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
    /// A sample follows the coordinates, and a load takes one channel of the four from there on.
    FourSamples,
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

    /// Whether a load takes one channel of four texels.
    pub fn has_four_texels(self) -> bool {
        self == FourSamples || self.sampling().is_some_and(|it| it.gathers)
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
    /// A subtraction that stops at zero.
    ClampedSub,
    /// One that is left out if it would go below zero.
    ConditionalSub,
    MaskOr,
    Wrap,
}

impl Atomic {
    pub fn operands(self) -> u16 {
        if matches!(self, CompareSwap | FloatCompareSwap | MaskOr | Wrap) { 2 } else { 1 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, FloatCompareSwap | PackedAdd(_)) || matches!(self, Rmw(op) if op.is_float())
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
    Pull { fetches_inactive: bool },
}

impl Memory {
    const fn new(transfer: Transfer, bytes: u32) -> Self {
        Self {
            transfer,
            bytes,
            pair_stride: None,
            returns: false,
            compares_first: false,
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
            Transfer::Atomic(ReverseSub | ClampedSub | ConditionalSub | MaskOr | Wrap) => {
                AccessOp::Rmw(RmwOp::Other)
            }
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

const SCALAR: &[(&str, Memory)] = &[
    ("load_u8", load(1, Dword)),
    ("load_i8", load_signed(1, Dword)),
    ("load_u16", load(2, Dword)),
    ("load_i16", load_signed(2, Dword)),
    ("load_dword load_b32", load(4, Dword)),
    ("load_dwordx2 load_b64", load(8, Dword)),
    ("load_dwordx3 load_b96", load(12, Dword)),
    ("load_dwordx4 load_b128", load(16, Dword)),
    ("load_dwordx8 load_b256", load(32, Dword)),
    ("load_dwordx16 load_b512", load(64, Dword)),
];

const VECTOR: &[(&str, Memory)] = &[
    ("load_ubyte load_u8", load(1, Dword)),
    ("load_sbyte load_i8", load_signed(1, Dword)),
    ("load_ushort load_u16", load(2, Dword)),
    ("load_sshort load_i16", load_signed(2, Dword)),
    ("load_dword load_b32", load(4, Dword)),
    ("load_dwordx2 load_b64", load(8, Dword)),
    ("load_dwordx3 load_b96", load(12, Dword)),
    ("load_dwordx4 load_b128", load(16, Dword)),
    ("store_byte store_b8", store(1, Dword)),
    ("store_byte_d16_hi store_d16_hi_b8", store(1, Word1)),
    ("store_short store_b16", store(2, Dword)),
    ("store_short_d16_hi store_d16_hi_b16", store(2, Word1)),
    ("store_dword store_b32", store(4, Dword)),
    ("store_dwordx2 store_b64", store(8, Dword)),
    ("store_dwordx3 store_b96", store(12, Dword)),
    ("store_dwordx4 store_b128", store(16, Dword)),
    ("load_ubyte_d16 load_d16_u8", load(1, Word0)),
    ("load_ubyte_d16_hi load_d16_hi_u8", load(1, Word1)),
    ("load_sbyte_d16 load_d16_i8", load_signed(1, Word0)),
    ("load_sbyte_d16_hi load_d16_hi_i8", load_signed(1, Word1)),
    ("load_short_d16 load_d16_b16", load(2, Word0)),
    ("load_short_d16_hi load_d16_hi_b16", load(2, Word1)),
];

/// The names of each for 32 bits, for 64 bits, and for an image.
#[rustfmt::skip]
const ATOMICS: &[([&str; 3], Atomic)] = &[
    (["swap swap_b32", "swap_x2 swap_b64", "swap"], Rmw(Xchg)),
    (["cmpswap cmpswap_b32", "cmpswap_x2 cmpswap_b64", "cmpswap"], CompareSwap),
    (["add add_u32", "add_x2 add_u64", "add add_uint"], Rmw(Add)),
    (["sub sub_u32", "sub_x2 sub_u64", "sub sub_uint"], Rmw(Sub)),
    (["smin min_i32", "smin_x2 min_i64", "smin min_int"], Rmw(Min)),
    (["umin min_u32", "umin_x2 min_u64", "umin min_uint"], Rmw(UMin)),
    (["smax max_i32", "smax_x2 max_i64", "smax max_int"], Rmw(Max)),
    (["umax max_u32", "umax_x2 max_u64", "umax max_uint"], Rmw(UMax)),
    (["and and_b32", "and_x2 and_b64", "and"], Rmw(And)),
    (["or or_b32", "or_x2 or_b64", "or"], Rmw(Or)),
    (["xor xor_b32", "xor_x2 xor_b64", "xor"], Rmw(Xor)),
    (["inc inc_u32", "inc_x2 inc_u64", "inc inc_uint"], Rmw(UIncWrap)),
    (["dec dec_u32", "dec_x2 dec_u64", "dec dec_uint"], Rmw(UDecWrap)),
    (["csub csub_u32 sub_clamp_u32", "", ""], ClampedSub),
    (["cond_sub_u32", "", ""], ConditionalSub),
    (["add_f32", "add_f64", "add_flt"], Rmw(FAdd)),
    (["fmin min_f32 min_num_f32", "min_f64 fmin_x2", "fmin min_flt"], Rmw(FMin)),
    (["fmax max_f32 max_num_f32", "max_f64 fmax_x2", "fmax max_flt"], Rmw(FMax)),
    (["fcmpswap cmpswap_f32", "fcmpswap_x2", "fcmpswap"], FloatCompareSwap),
    (["pk_add_f16", "", "pk_add_f16"], PackedAdd(Format::Half)),
    (["pk_add_bf16", "", "pk_add_bf16"], PackedAdd(Format::Bfloat)),
];

const IMAGE: &[(&str, Memory)] = &[
    ("load", load(0, Dword).of_texel(Coordinates)),
    ("load_mip", load(0, Dword).of_texel(WithLevel)),
    ("store", store(0, Dword).of_texel(Coordinates)),
    ("store_mip", store(0, Dword).of_texel(WithLevel)),
    ("get_resinfo", load(0, Dword).of_texel(Size)),
];

const fn invalidate(cache: Sharers) -> Kind {
    Kind::Cache(CacheOp::Invalidate(CacheSet::only(cache)))
}

#[rustfmt::skip]
const CACHE_OPERATIONS: &[(&str, Kind, Predicate)] = &[
    ("s_dcache_inv", Kind::Cache(CacheOp::InvalidateScalar), Always),
    ("s_dcache_inv_vol", Kind::Cache(CacheOp::InvalidateScalar), Always),
    ("buffer_wbinvl1", invalidate(Sharers::ComputeUnit), Always),
    ("buffer_wbinvl1_vol", invalidate(Sharers::ComputeUnit), Always),
    ("buffer_gl0_inv", invalidate(Sharers::ComputeUnit), Always),
    ("buffer_gl1_inv", invalidate(Sharers::ShaderArray), Always),
    ("s_gl1_inv", invalidate(Sharers::ShaderArray), Always),
    ("buffer_invl2", invalidate(Sharers::Agent), Always),
    ("buffer_inv global_inv", Kind::ScopedCache(CacheOp::Invalidate), Always),
    ("buffer_wbl2", Kind::Cache(CacheOp::WriteBack(CacheSet::only(Sharers::Agent))), Always),
    ("buffer_wbl2", Kind::ScopedCache(CacheOp::WriteBack), Has(Gfx940Insts)),
    ("global_wb", Kind::ScopedCache(CacheOp::WriteBack), Always),
];

pub fn meanings() -> Vec<Meaning> {
    let caches =
        CACHE_OPERATIONS.iter().map(|&(names, kind, it)| Meaning::new(names, kind).when(it));
    let mut all = Vec::from_iter(caches.chain(list("s", SCALAR)).chain(list("image", IMAGE)));
    let with_resource = |memory| Memory { has_resource: true, ..memory };
    all.extend(SCALAR.iter().map(|&(names, it)| entry("s_buffer", names, with_resource(it))));
    all.extend(formatted("buffer").chain(formatted("tbuffer")));
    all.extend(loads_to_lds("global").chain(loads_to_lds("scratch")));
    for prefix in ["flat", "global", "scratch", "buffer"] {
        all.extend(list(prefix, VECTOR));
        for (column, bytes) in [(0, 4), (1, 8)] {
            all.extend(atomics(prefix, column, bytes));
        }
    }
    all.extend(atomics("image", 2, 0));
    // That of gfx1030 takes one sample.
    all.push(
        entry("image", "msaa_load", load(0, Dword).of_texel(FourSamples)).when(Has(Gfx11Insts)),
    );
    all
}

/// `names` lack their `prefix`.
pub(super) fn entry(prefix: &str, names: &str, memory: Memory) -> Meaning {
    let names = names.split_whitespace().map(|it| format!("{prefix}_{it} "));
    Meaning::new(String::from_iter(names), Kind::Memory(memory))
}

pub(super) fn list(prefix: &str, entries: &[(&str, Memory)]) -> impl Iterator<Item = Meaning> {
    entries.iter().map(move |&(names, memory)| entry(prefix, names, memory))
}

/// The loads of at most a dword, in their form that writes LDS.
fn loads_to_lds(prefix: &str) -> impl Iterator<Item = Meaning> {
    VECTOR[..5].iter().map(move |&(names, memory)| {
        entry(prefix, &names.replace("load", "load_lds"), Memory { writes_lds: true, ..memory })
    })
}

/// The loads and stores that convert one to four channels, with their `d16` forms.
fn formatted(prefix: &str) -> impl Iterator<Item = Meaning> {
    let elements = (1..=4).flat_map(|channels| [(channels, false), (channels, true)]);
    elements.flat_map(move |(channels, d16)| {
        let (letters, bytes) = (&"xyzw"[..channels as usize], channels * if d16 { 2 } else { 4 });
        [("load", load(bytes, Dword)), ("store", store(bytes, Dword))].map(|(verb, memory)| {
            let names = match d16 {
                true => format!("{verb}_format_d16_{letters} {verb}_d16_format_{letters}"),
                false => format!("{verb}_format_{letters}"),
            };
            entry(prefix, &names, memory.of_texel(Element { channels, d16 }))
        })
    })
}

fn atomics(prefix: &str, column: usize, bytes: u32) -> impl Iterator<Item = Meaning> {
    let prefix = format!("{prefix}_atomic");
    ATOMICS.iter().map(move |&(names, op)| entry(&prefix, names[column], atomic(op, bytes)))
}
