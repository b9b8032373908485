//! Vector comparisons. An operation gives one bit for how its sources relate: 1 less, 2 equal,
//! 4 greater, 8 unordered. A predicate's position in its list is the set of those that it accepts.

use wavesmith_gpu::Feature;

use super::lane::{Half, Raw16, Raw32, Raw64};
use super::{Form, Kind, Meaning, Predicate, VectorAlu};
use crate::math::Format;

const FLOAT: &[&str] = &[
    "f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt",
    "tru t",
];
const INTEGER: &[&str] = &["f", "lt", "eq", "le", "gt", "ne", "ge", "t"];

macro_rules! relation {
    ($lane:ty) => {
        vector_alu!(Form::Plain, (a: $lane, b: $lane) -> u32 => relate(a, b))
    };
}

macro_rules! class {
    ($lane:ty, $classes:ty, $format:expr) => {
        vector_alu!(Form::Plain, (a: $lane, classes: $classes) -> u32 => u32::from(classes as u16) >> $format.class(a as _) & 1)
    };
}

pub fn meanings() -> Vec<Meaning> {
    let relations = [
        ("f16", FLOAT, relation!(Half)),
        ("f32", FLOAT, relation!(f32)),
        ("f64", FLOAT, relation!(f64)),
        ("i16", INTEGER, relation!(i16)),
        ("u16", INTEGER, relation!(u16)),
        ("i32", INTEGER, relation!(i32)),
        ("u32", INTEGER, relation!(u32)),
        ("i64", INTEGER, relation!(i64)),
        ("u64", INTEGER, relation!(u64)),
    ];
    let classes = [
        ("f32", class!(Raw32, u32, Format::Single), Predicate::Always),
        ("f64", class!(Raw64, u32, Format::Double), Predicate::Always),
        ("f16", class!(Raw16, u32, Format::Half), Predicate::Always),
        ("f16", class!(Raw16, Raw16, Format::Half), Predicate::Has(Feature::Gfx11Insts)),
    ];
    let relations = relations.into_iter().flat_map(|(suffix, predicates, alu)| {
        (0..).zip(predicates).flat_map(move |(accepts, it)| cmp_and_cmpx(it, suffix, accepts, alu))
    });
    let classes = classes.into_iter().flat_map(|(suffix, alu, chips)| {
        cmp_and_cmpx("class", suffix, 1, alu).map(|it| it.when(chips))
    });
    relations.chain(classes).collect()
}

fn cmp_and_cmpx(spellings: &str, suffix: &str, accepts: u8, alu: VectorAlu) -> [Meaning; 2] {
    [("v_cmp", false), ("v_cmpx", true)].map(|(prefix, writes_exec)| {
        let names = spellings.split(' ').map(|it| format!("{prefix}_{it}_{suffix} "));
        let alu = VectorAlu { form: Form::Compare { accepts, writes_exec }, ..alu };
        Meaning::new(String::from_iter(names), Kind::Vector(alu))
    })
}

#[inline(always)]
pub(super) fn relate<T: PartialOrd>(a: T, b: T) -> u32 {
    let ordered = u32::from(a < b) | u32::from(a == b) << 1 | u32::from(a > b) << 2;
    if ordered == 0 { 8 } else { ordered }
}
