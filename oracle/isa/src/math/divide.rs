//! The three instructions around a division's Newton iteration. They scale the operands so that no
//! step meets a denormal or overflows, scale the quotient back, and settle the special cases.
//!
//! The manuals' pseudocode cannot be right as printed: see [`crate::errata`].

use super::{Float, Format, ldexp};

/// The power of two by which operands are scaled.
fn step(format: Format) -> i32 {
    if format == Format::Double { 128 } else { 64 }
}

/// Scales `value`, which is the numerator or the denominator. The flag tells that only one of the
/// two is scaled, so that the quotient must be scaled back.
pub fn scale(value: f64, denominator: f64, numerator: f64, format: Format) -> (f64, bool) {
    let [above, below] = [numerator, denominator].map(|it| format.exponent_field(it));
    let far = if format == Format::Double { 768 } else { 96 };
    let (huge_quotient, tiny_quotient) = (above - below >= far, below - above >= far);
    let tiny_reciprocal = below >= 2 * format.bias() - 1;
    let tiny_operand = below == 0 || above <= format.fraction_bits() + 1;
    // Which way the numerator and the denominator go.
    let (numerators, denominators) = match (huge_quotient, tiny_quotient, tiny_reciprocal) {
        (true, _, _) => (0, 1),
        (_, true, true) => (0, -1),
        (_, true, false) => (1, 0),
        (_, false, true) => (-1, -1),
        _ => (tiny_operand.into(), tiny_operand.into()),
    };
    let direction =
        if value.to_bits() == denominator.to_bits() { denominators } else { numerators };
    let has_zero = numerator == 0.0 || denominator == 0.0;
    let scaled = if has_zero { -f64::NAN } else { ldexp(value, direction * step(format)) };
    (scaled, numerators != denominators)
}

/// The last fused step. With `rescale`, a quotient of 2 or more grows and any other shrinks, and the
/// result is still rounded only once.
pub fn fmas<F: Float>([remainder, reciprocal, quotient]: [F; 3], rescale: bool) -> F {
    let sum = remainder.fma(reciprocal, quotient);
    let step = step(F::FORMAT);
    let scaled = |value: F, by| F::nearest(ldexp(value.into(), by));
    if !rescale {
        return sum;
    }
    if F::FORMAT.exponent_field(quotient.into()) > F::FORMAT.bias() {
        return scaled(sum, step);
    }
    if sum.into().is_infinite() && reciprocal.into().is_finite() {
        // Only the scaled sum can overflow.
        return scaled(remainder, -step).fma(reciprocal, scaled(quotient, -step));
    }
    // A denormal is rounded twice, which errs if the first rounding made a tie for the second.
    let result: f64 = scaled(sum, -step).into();
    let smallest = ldexp(1.0, 1 - F::FORMAT.bias() - F::FORMAT.fraction_bits());
    let dropped = sum.into() - ldexp(result, step);
    let residue = remainder.into().mul_add(reciprocal.into(), quotient.into() - sum.into());
    let false_tie = dropped.abs() == ldexp(smallest, step - 1)
        && residue != 0.0
        && (residue > 0.0) == (dropped > 0.0);
    F::nearest(if false_tie { result + smallest.copysign(dropped) } else { result })
}

pub fn fixup(quotient: f64, denominator: f64, numerator: f64, format: Format) -> f64 {
    let ordinary = |value: f64| value.is_finite() && value != 0.0;
    if !ordinary(numerator) || !ordinary(denominator) {
        return numerator / denominator;
    }
    let gap = format.exponent_field(numerator) - format.exponent_field(denominator);
    let magnitude = match quotient {
        _ if gap < -(format.bias() + format.fraction_bits()) => 0.0,
        _ if !quotient.is_finite() => f64::INFINITY,
        _ => quotient,
    };
    magnitude.copysign(numerator.signum() * denominator.signum())
}
