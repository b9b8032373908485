//! The instructions of the LDS unit.

use wavesmith_device::RmwOp::*;

use super::Atomic::*;
use super::Select::{Dword, Word0, Word1};
use super::memory::{atomic, entry, list, load, load_signed, store};
use super::{Atomic, Kind, Meaning, Memory, Shuffle};
use crate::math::Format;

const ACCESSES: &[(&str, Memory)] = &[
    ("write_b32 store_b32", store(4, Dword)),
    ("write2_b32 store_2addr_b32", store(4, Dword).pair(1)),
    ("write2st64_b32 store_2addr_stride64_b32", store(4, Dword).pair(64)),
    ("write_b8 store_b8", store(1, Dword)),
    ("write_b16 store_b16", store(2, Dword)),
    ("wrxchg_rtn_b32 storexchg_rtn_b32", atomic(Rmw(Xchg), 4).returning()),
    ("wrap_rtn_b32", atomic(Wrap, 4).returning()),
    ("read_b32 load_b32", load(4, Dword)),
    ("read2_b32 load_2addr_b32", load(4, Dword).pair(1)),
    ("read2st64_b32 load_2addr_stride64_b32", load(4, Dword).pair(64)),
    ("read_i8 load_i8", load_signed(1, Dword)),
    ("read_u8 load_u8", load(1, Dword)),
    ("read_i16 load_i16", load_signed(2, Dword)),
    ("read_u16 load_u16", load(2, Dword)),
    ("write_b64 store_b64", store(8, Dword)),
    ("write2_b64 store_2addr_b64", store(8, Dword).pair(1)),
    ("write2st64_b64 store_2addr_stride64_b64", store(8, Dword).pair(64)),
    ("write_b8_d16_hi store_b8_d16_hi", store(1, Word1)),
    ("write_b16_d16_hi store_b16_d16_hi", store(2, Word1)),
    ("read_u8_d16 load_u8_d16", load(1, Word0)),
    ("read_u8_d16_hi load_u8_d16_hi", load(1, Word1)),
    ("read_i8_d16 load_i8_d16", load_signed(1, Word0)),
    ("read_i8_d16_hi load_i8_d16_hi", load_signed(1, Word1)),
    ("read_u16_d16 load_u16_d16", load(2, Word0)),
    ("read_u16_d16_hi load_u16_d16_hi", load(2, Word1)),
    ("wrxchg_rtn_b64 storexchg_rtn_b64", atomic(Rmw(Xchg), 8).returning()),
    ("read_b64 load_b64", load(8, Dword)),
    ("read2_b64 load_2addr_b64", load(8, Dword).pair(1)),
    ("read2st64_b64 load_2addr_stride64_b64", load(8, Dword).pair(64)),
    ("write_b96 store_b96", store(12, Dword)),
    ("write_b128 store_b128", store(16, Dword)),
    ("read_b96 load_b96", load(12, Dword)),
    ("read_b128 load_b128", load(16, Dword)),
];

/// Each name has `_rtn` and a type after it, or only the type. A type is that of 32 bits, and has
/// `64` in place of `32` in the wider form.
const ATOMICS: &[(&str, &str, Atomic)] = &[
    ("add", "u32", Rmw(Add)),
    ("sub", "u32", Rmw(Sub)),
    ("rsub", "u32", ReverseSub),
    ("sub_clamp", "u32", ClampedSub),
    ("cond_sub", "u32", ConditionalSub),
    ("inc", "u32", Rmw(UIncWrap)),
    ("dec", "u32", Rmw(UDecWrap)),
    ("min", "i32", Rmw(Min)),
    ("max", "i32", Rmw(Max)),
    ("min", "u32", Rmw(UMin)),
    ("max", "u32", Rmw(UMax)),
    ("and", "b32", Rmw(And)),
    ("or", "b32", Rmw(Or)),
    ("xor", "b32", Rmw(Xor)),
    ("mskor", "b32", MaskOr),
    ("cmpst", "b32", CompareSwap),
    ("cmpst", "f32", FloatCompareSwap),
    ("cmpstore", "b32", CompareSwap),
    ("cmpstore", "f32", FloatCompareSwap),
    ("add", "f32", Rmw(FAdd)),
    ("min min_num", "f32", Rmw(FMin)),
    ("max max_num", "f32", Rmw(FMax)),
    ("pk_add", "f16", PackedAdd(Format::Half)),
    ("pk_add", "bf16", PackedAdd(Format::Bfloat)),
];

const SHUFFLES: [(&str, Shuffle); 4] = [
    ("ds_swizzle_b32", Shuffle::Swizzle),
    ("ds_permute_b32", Shuffle::Push),
    ("ds_bpermute_b32", Shuffle::Pull { fetches_inactive: false }),
    ("ds_bpermute_fi_b32", Shuffle::Pull { fetches_inactive: true }),
];

pub fn meanings() -> Vec<Meaning> {
    let shuffles = SHUFFLES.map(|(name, it)| Meaning::new(name, Kind::Shuffle(it)));
    list("ds", ACCESSES).chain(ATOMICS.iter().flat_map(forms)).chain(shuffles).collect()
}

fn forms(&(stems, ty, op): &(&str, &str, Atomic)) -> Vec<Meaning> {
    let wide = ty.strip_suffix("32").map(|it| (format!("{it}64"), 8));
    let types = [(ty.to_owned(), 4)].into_iter().chain(wide);
    let forms = types.flat_map(|(ty, bytes)| {
        [("", false), ("_rtn", true)].map(|(infix, returns)| {
            let names = String::from_iter(stems.split(' ').map(|it| format!("{it}{infix}_{ty} ")));
            let compares_first = stems == "cmpst";
            entry("ds", &names, Memory { returns, compares_first, ..atomic(op, bytes) })
        })
    });
    forms.collect()
}
