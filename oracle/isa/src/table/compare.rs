//! Vector comparisons. An operation gives one bit for how its sources relate: 1 less, 2 equal,
//! 4 greater, 8 unordered. A predicate's position in its block is the set of those that it accepts.

use super::lane::{Half, Raw16, Raw32, Raw64};
use super::{Family, Form, Kind, Opcode, VectorAlu};
use crate::math::Format;

const FLOAT: &[&str] = &[
    "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
    "tru",
];
const INTEGER: &[&str] = &["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];
/// How far the `v_cmpx` form of a relation is from it.
const TO_CMPX: u16 = 16;

macro_rules! relation {
    ($lane:ty) => {
        vector_alu!(Form::Plain, (a: $lane, b: $lane) -> u32 => relate(a, b))
    };
}

macro_rules! class {
    ($lane:ty, $format:expr) => {
        vector_alu!(Form::Plain, (a: $lane, classes: u32) -> u32 => classes >> $format.class(a as _) & 1)
    };
}

pub fn opcodes() -> Vec<Opcode> {
    let relations = [
        (0x20, "f16", FLOAT, relation!(Half)),
        (0x40, "f32", FLOAT, relation!(f32)),
        (0x60, "f64", FLOAT, relation!(f64)),
        (0xa0, "i16", INTEGER, relation!(i16)),
        (0xa8, "u16", INTEGER, relation!(u16)),
        (0xc0, "i32", INTEGER, relation!(i32)),
        (0xc8, "u32", INTEGER, relation!(u32)),
        (0xe0, "i64", INTEGER, relation!(i64)),
        (0xe8, "u64", INTEGER, relation!(u64)),
    ];
    let classes = [
        (0x10, "class_f32", class!(Raw32, Format::Single)),
        (0x12, "class_f64", class!(Raw64, Format::Double)),
        (0x14, "class_f16", class!(Raw16, Format::Half)),
    ];
    let relations = relations.into_iter().flat_map(|(first, suffix, predicates, alu)| {
        (0..).zip(predicates).flat_map(move |(accepts, predicate)| {
            let number = first + u16::from(accepts);
            cmp_and_cmpx([number, number + TO_CMPX], &format!("{predicate}_{suffix}"), accepts, alu)
        })
    });
    let classes =
        classes.into_iter().flat_map(|(at, name, alu)| cmp_and_cmpx([at, at + 1], name, 1, alu));
    relations.chain(classes).collect()
}

fn cmp_and_cmpx(numbers: [u16; 2], name: &str, accepts: u8, alu: VectorAlu) -> [Opcode; 2] {
    [(numbers[0], "v_cmp", false), (numbers[1], "v_cmpx", true)].map(|(at, prefix, writes_exec)| {
        let alu = VectorAlu { form: Form::Compare { accepts, writes_exec }, ..alu };
        Opcode::new(Family::Vopc, at, format!("{prefix}_{name}"), Kind::Vector(alu))
    })
}

#[inline(always)]
fn relate<T: PartialOrd>(a: T, b: T) -> u32 {
    let ordered = u32::from(a < b) | u32::from(a == b) << 1 | u32::from(a > b) << 2;
    if ordered == 0 { 8 } else { ordered }
}
