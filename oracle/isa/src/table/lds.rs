//! The instructions of the LDS unit.

use wavesmith_device::RmwOp::*;
use wavesmith_gpu::Feature::{self, *};

use super::Atomic::*;
use super::Family::{self, Ds};
use super::Predicate::{self, Always, Has};
use super::Select::{Dword, Word0, Word1};
use super::control::unmodelled;
use super::memory::{atomic, entry, list, load, load_signed, store};
use super::{Atomic, Kind, Memory, Opcode, Shuffle};
use crate::math::Format;

const ACCESSES: &[(u16, &str, Memory)] = &[
    (13, "write_b32", store(4, Dword)),
    (14, "write2_b32", store(4, Dword).pair(1)),
    (15, "write2st64_b32", store(4, Dword).pair(64)),
    (21, "add_f32", atomic(Rmw(FAdd), 4)),
    (30, "write_b8", store(1, Dword)),
    (31, "write_b16", store(2, Dword)),
    (45, "wrxchg_rtn_b32", atomic(Rmw(Xchg), 4).returning()),
    (52, "wrap_rtn_b32", atomic(Wrap, 4).returning()),
    (53, "add_rtn_f32", atomic(Rmw(FAdd), 4).returning()),
    (54, "read_b32", load(4, Dword)),
    (55, "read2_b32", load(4, Dword).pair(1)),
    (56, "read2st64_b32", load(4, Dword).pair(64)),
    (57, "read_i8", load_signed(1, Dword)),
    (58, "read_u8", load(1, Dword)),
    (59, "read_i16", load_signed(2, Dword)),
    (60, "read_u16", load(2, Dword)),
    (77, "write_b64", store(8, Dword)),
    (78, "write2_b64", store(8, Dword).pair(1)),
    (79, "write2st64_b64", store(8, Dword).pair(64)),
    (84, "write_b8_d16_hi", store(1, Word1)),
    (85, "write_b16_d16_hi", store(2, Word1)),
    (86, "read_u8_d16", load(1, Word0)),
    (87, "read_u8_d16_hi", load(1, Word1)),
    (88, "read_i8_d16", load_signed(1, Word0)),
    (89, "read_i8_d16_hi", load_signed(1, Word1)),
    (90, "read_u16_d16", load(2, Word0)),
    (91, "read_u16_d16_hi", load(2, Word1)),
    (109, "wrxchg_rtn_b64", atomic(Rmw(Xchg), 8).returning()),
    (118, "read_b64", load(8, Dword)),
    (119, "read2_b64", load(8, Dword).pair(1)),
    (120, "read2st64_b64", load(8, Dword).pair(64)),
    (222, "write_b96", store(12, Dword)),
    (223, "write_b128", store(16, Dword)),
    (254, "read_b96", load(12, Dword)),
    (255, "read_b128", load(16, Dword)),
];

const FLOAT_ADDS: &[(u16, &str, Memory, Feature)] = &[
    (23, "pk_add_f16", atomic(PackedAdd(Format::Half), 4), AtomicDsPkAdd16Insts),
    (24, "pk_add_bf16", atomic(PackedAdd(Format::Bfloat), 4), AtomicDsPkAdd16Insts),
    (92, "add_f64", atomic(Rmw(FAdd), 8), Gfx90aInsts),
    (124, "add_rtn_f64", atomic(Rmw(FAdd), 8).returning(), Gfx90aInsts),
    (183, "pk_add_rtn_f16", atomic(PackedAdd(Format::Half), 4).returning(), AtomicDsPkAdd16Insts),
    (
        184,
        "pk_add_rtn_bf16",
        atomic(PackedAdd(Format::Bfloat), 4).returning(),
        AtomicDsPkAdd16Insts,
    ),
];

/// Each has four opcodes: 32 more returns the old value, and 64 more is 64 bits wide.
const ATOMICS: &[(u16, &str, char, Atomic)] = &[
    (0, "add", 'u', Rmw(Add)),
    (1, "sub", 'u', Rmw(Sub)),
    (2, "rsub", 'u', ReverseSub),
    (3, "inc", 'u', Rmw(UIncWrap)),
    (4, "dec", 'u', Rmw(UDecWrap)),
    (5, "min", 'i', Rmw(Min)),
    (6, "max", 'i', Rmw(Max)),
    (7, "min", 'u', Rmw(UMin)),
    (8, "max", 'u', Rmw(UMax)),
    (9, "and", 'b', Rmw(And)),
    (10, "or", 'b', Rmw(Or)),
    (11, "xor", 'b', Rmw(Xor)),
    (12, "mskor", 'b', MaskOr),
    (16, "cmpst", 'b', CompareSwap),
    (17, "cmpst", 'f', FloatCompareSwap),
    (18, "min", 'f', Rmw(FMin)),
    (19, "max", 'f', Rmw(FMax)),
];

const SHUFFLES: [(u16, &str, Shuffle); 3] = [
    (61, "ds_swizzle_b32", Shuffle::Swizzle),
    (62, "ds_permute_b32", Shuffle::Push),
    (63, "ds_bpermute_b32", Shuffle::Pull),
];

const UNMODELLED: &[(Family, u16, u16, &str, Predicate)] = &[
    (Ds, 20, 20, "ds_nop", Always),
    (Ds, 29, 29, "ds_write_addtid_b32", Always),
    (Ds, 46, 47, "ds_wrxchg2*", Always),
    (Ds, 110, 111, "ds_wrxchg2*", Always),
    (Ds, 126, 126, "ds_condxchg32_rtn_b64", Always),
    (Ds, 128, 149, "ds_*_src2_*", Has(DsSrc2Insts)),
    (Ds, 152, 157, "ds_gws_*", Always),
    (Ds, 182, 182, "ds_read_addtid_b32", Always),
    (Ds, 189, 189, "ds_consume", Always),
    (Ds, 190, 190, "ds_append", Always),
    (Ds, 191, 191, "ds_ordered_count", Always),
    (Ds, 192, 211, "ds_*_src2_*", Has(DsSrc2Insts)),
    (Ds, 224, 227, "ds_read_*_tr_*", Has(Gfx950Insts)),
];

pub fn opcodes() -> Vec<Opcode> {
    let shuffles =
        SHUFFLES.map(|(number, name, it)| Opcode::new(Ds, number, name, Kind::Shuffle(it)));
    let adds = FLOAT_ADDS
        .iter()
        .map(|&(number, name, memory, feature)| entry(Ds, number, name, memory).when(Has(feature)));
    let accesses = list(Ds, ACCESSES).chain(adds).chain(atomics());
    accesses.chain(shuffles).chain(unmodelled(UNMODELLED)).collect()
}

fn atomics() -> impl Iterator<Item = Opcode> {
    ATOMICS.iter().flat_map(|&(number, name, letter, op)| {
        [(0, false, 4), (32, true, 4), (64, false, 8), (96, true, 8)].map(|(at, returns, bytes)| {
            let name = format!("{name}{}_{letter}{}", if returns { "_rtn" } else { "" }, 8 * bytes);
            entry(Ds, number + at, &name, Memory { returns, ..atomic(op, bytes) })
        })
    })
}
