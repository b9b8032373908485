//! The spellings of scalar literals. LLVM 23 changed those of floats.

use wavesmith_ir_text::Cursor;

use crate::arith::Format;
use crate::types::Scalar;

/// The bits of the literal that starts with `word`, if it is one of this type.
pub(super) fn bits(word: &str, scalar: Scalar, rest: &mut Cursor) -> Option<u128> {
    let bits = match (scalar, word) {
        (Scalar::BOOL, "true") => 1,
        (Scalar::BOOL, "false") => 0,
        (Scalar::Int(_), _) => {
            word.parse().or_else(|_| word.parse::<i128>().map(|it| it as u128)).ok()?
        }
        (Scalar::Pointer(_), "null") => 0,
        (Scalar::Pointer(_), _) => return None,
        (Scalar::Float(format), _) => float(word, format, rest)?,
    };
    Some(bits & scalar.width().mask())
}

fn float(word: &str, format: Format, rest: &mut Cursor) -> Option<u128> {
    let hex = |digits| u64::from_str_radix(digits, 16).ok().map(u128::from);
    if let Some(digits) = ["f0x", "0xH", "0xR"].iter().find_map(|it| word.strip_prefix(it)) {
        return hex(digits);
    }
    if let Some(digits) = word.strip_prefix("0x") {
        return Some(Format::Double.convert(hex(digits)?, format));
    }
    let sign = if word.starts_with('-') { format.sign() } else { 0 };
    let mut payload = || hex(rest.parenthesised()?.strip_prefix("0x")?);
    let fraction = match word.trim_start_matches(['+', '-']) {
        "inf" => 0,
        "qnan" => format.quiet_bit(),
        "nan" => format.quiet_bit() | payload()?,
        "snan" => payload()?,
        // Going through f64 would round twice.
        _ if format == Format::Float => return Some(word.parse::<f32>().ok()?.to_bits().into()),
        _ => return Some(format.encode(word.parse().ok()?)),
    };
    Some(sign | format.infinity() | fraction)
}
