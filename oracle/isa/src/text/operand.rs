//! Registers and constants.

use crate::decode::{INLINE_FLOATS, inline_format};
use crate::instruction::{Operand, Span, register};
use crate::math::{Format, bit_field, low_bits};
use crate::table::Type;

pub fn registers(span: Span) -> String {
    let pair = |name: &str| match (span.count, span.first % 2) {
        (1, 0) => format!("{name}_lo"),
        (1, _) => format!("{name}_hi"),
        _ => name.to_owned(),
    };
    let (file, index) = match span.first {
        0..register::FLAT_SCRATCH => ("s", span.first),
        102 | 103 => return pair("flat_scratch"),
        104 | 105 => return pair("xnack_mask"),
        register::VCC..register::TTMP0 => return pair("vcc"),
        register::TTMP0..register::M0 => ("ttmp", span.first - register::TTMP0),
        register::M0..register::EXEC => return "m0".to_owned(),
        register::EXEC..register::V0 => return pair("exec"),
        register::V0..register::A0 => ("v", span.first - register::V0),
        register::A0.. => ("a", span.first - register::A0),
    };
    match span.count {
        1 => format!("{file}{index}"),
        count => format!("{file}[{index}:{}]", index + count - 1),
    }
}

/// An operand whose constants are of type `kind`, if there is one.
pub fn typed(operand: Operand, kind: Type) -> Option<String> {
    match operand {
        Operand::None => None,
        Operand::Registers(span) => Some(registers(span)),
        Operand::Constant(bits) => Some(constant(bits, kind)),
        Operand::Supplied(supplied) => Some(supplied.to_string()),
    }
}

pub fn plain(operand: Operand) -> Option<String> {
    typed(operand, Type::Int32)
}

/// A literal that equals an inline constant is printed as one.
fn constant(bits: u64, kind: Type) -> String {
    let width = kind.bits().max(16);
    let integer = bit_field(bits as i64, 0, width);
    let format = inline_format(kind);
    let is_short = kind == Type::Int16;
    let shown = if is_short { bits } else { bits & low_bits(width) };
    match INLINE_FLOATS.into_iter().find(|&value| format.round(value) == shown) {
        Some(value) if is_short => format!("{:#x}", Format::Half.round(value)),
        _ if (-16..=64).contains(&integer) => integer.to_string(),
        Some(value) if value.abs() >= 0.5 => format!("{value:.1}"),
        Some(_) if width == 64 => "0.15915494309189532".to_owned(),
        Some(_) => "0.15915494".to_owned(),
        None if kind.format() == Some(Format::Double) => format!("{:#x}", bits >> 32),
        None => format!("{:#x}", bits & low_bits(width.min(32))),
    }
}
