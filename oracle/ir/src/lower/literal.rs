//! The spellings of scalar literals. LLVM 23 changed those of floats.

use wavesmith_ir_text::{Cursor, Token, splice};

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

/// `ir` with each float spelled as every release reads it: as an exact decimal, or in the old hex form.
pub fn with_portable_floats(ir: &str) -> String {
    let (mut cursor, mut format, mut edits) = (Cursor::new(ir), Format::Double, Vec::new());
    while cursor.peek() != Token::End {
        let before = cursor.rest();
        let Token::Word(word) = cursor.take() else { continue };
        format = word.parse().unwrap_or(format);
        let decimal = word.parse().ok().filter(|_| word.contains('.'));
        let is_named = word.starts_with(['+', '-']) && word.ends_with(['f', 'n']);
        let is_float = decimal.is_some() || is_named || word.starts_with("f0x");
        let Some(bits) = is_float.then(|| float(word, format, &mut cursor)).flatten() else {
            continue;
        };
        let as_double = format.convert(bits, Format::Double);
        let spelling = match format {
            _ if decimal.is_some_and(|it| Format::Double.encode(it) == as_double) => continue,
            Format::Half => format!("0xH{bits:04X}"),
            Format::BFloat => format!("0xR{bits:04X}"),
            Format::Float | Format::Double => format!("0x{as_double:016X}"),
        };
        let has_payload = before[word.len()..].starts_with('(');
        let length = before.find(')').filter(|_| has_payload).map_or(word.len(), |at| at + 1);
        let start = ir.len() - before.len();
        edits.push((start..start + length, spelling));
    }
    splice(ir, edits.into_iter())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_floats_that_older_releases_refuse_are_respelled() {
        let new =
            "fadd half -nan(0x1), 1.197510e-01\nfmul float f0x3F7FFFFF, 2.5\ndouble +inf, i8 -1";
        let old = "fadd half 0xHFE01, 0xH2FAA\nfmul float 0x3FEFFFFFE0000000, 2.5\n\
                   double 0x7FF0000000000000, i8 -1";
        assert_eq!(super::with_portable_floats(new), old);
        assert_eq!(super::with_portable_floats(old), old);
    }
}
