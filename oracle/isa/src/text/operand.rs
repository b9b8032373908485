//! Registers and constants.

use std::fmt;

use crate::decode::{INLINE_FLOATS, inline_format};
use crate::instruction::{Operand, Span, register};
use crate::math::{Format, bit_field, low_bits};
use crate::table::Type;

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, count } = *self;
        let half = if count == 1 { ["_lo", "_hi"][usize::from(first % 2)] } else { "" };
        let (file, index) = match first {
            0..register::SGPRS => ("s", first),
            register::VCC..register::TTMP0 => return write!(f, "vcc{half}"),
            register::TTMP0..register::M0 => ("ttmp", first - register::TTMP0),
            register::M0..register::EXEC => return write!(f, "m0"),
            register::EXEC..register::FLAT_SCRATCH => return write!(f, "exec{half}"),
            register::FLAT_SCRATCH..register::XNACK_MASK => return write!(f, "flat_scratch{half}"),
            register::XNACK_MASK..register::V0 => return write!(f, "xnack_mask{half}"),
            register::V0..register::A0 => ("v", first - register::V0),
            register::A0.. => ("a", first - register::A0),
        };
        match count {
            1 => write!(f, "{file}{index}"),
            _ => write!(f, "{file}[{index}:{}]", index + count - 1),
        }
    }
}

/// An operand whose constants are of type `kind`, if there is one.
pub fn typed(operand: Operand, kind: Type) -> Option<String> {
    match operand {
        Operand::None => None,
        Operand::Null => Some("null".into()),
        Operand::Registers(span) => Some(span.to_string()),
        Operand::Constant(bits) => Some(constant(bits, kind)),
        Operand::Special(special) => Some(special.to_string()),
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
