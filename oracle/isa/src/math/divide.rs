//! The three instructions around a division's Newton iteration. They scale the operands so that no
//! step meets a denormal or overflows, scale the quotient back, and settle the special cases.
//!
//! The manuals' pseudocode cannot be right as printed: see [`crate::errata`].

use super::{Float, Format, frexp, ldexp};

/// The power of two by which operands are scaled.
fn step(format: Format) -> i32 {
    if format == Format::Double { 128 } else { 64 }
}

/// Scales `value`, which is the numerator or the denominator. The flag tells that only one of the
/// two is scaled, so that the quotient must be scaled back.
pub fn scale(value: f64, denominator: f64, numerator: f64, format: Format) -> (f64, bool) {
    if numerator == 0.0 || denominator == 0.0 {
        return (f64::NAN, false);
    }
    let smallest_normal = ldexp(1.0, 1 - format.bias());
    let (near_overflow, tiny) = if format == Format::Double { (768, 53) } else { (96, 23) };
    let exponent = |value| format.exponent_field(value);
    let (up, down) = (ldexp(value, step(format)), ldexp(value, -step(format)));
    let only = |operand: f64, scaled| (if value == operand { scaled } else { value }, true);
    let tiny_reciprocal = denominator.abs().recip() < smallest_normal;
    let tiny_quotient = (numerator / denominator).abs() < smallest_normal;
    if exponent(numerator) - exponent(denominator) >= near_overflow {
        only(denominator, up)
    } else if denominator.abs() < smallest_normal {
        (up, false)
    } else if tiny_reciprocal && tiny_quotient {
        only(denominator, down)
    } else if tiny_reciprocal {
        (down, false)
    } else if tiny_quotient {
        only(numerator, up)
    } else {
        (if exponent(numerator) <= tiny { up } else { value }, false)
    }
}

/// The last fused step. With `rescale`, a large quotient grows and a small one shrinks, and the
/// result is still rounded only once.
pub fn fmas<F: Float>([remainder, reciprocal, quotient]: [F; 3], rescale: bool) -> F {
    let sum = remainder.fma(reciprocal, quotient);
    let step = step(F::FORMAT);
    if !rescale {
        return sum;
    }
    if frexp(quotient.into()).1 > 0 {
        return F::nearest(ldexp(sum.into(), step));
    }
    let result: f64 = F::nearest(ldexp(sum.into(), -step)).into();
    let smallest = ldexp(1.0, 1 - F::FORMAT.bias() - F::FORMAT.fraction_bits());
    let dropped = sum.into() - ldexp(result, step);
    let residue: f64 = remainder.fma(reciprocal, quotient - sum).into();
    // A residue within the reciprocal's own error says nothing about the side of a tie.
    let noise = ldexp(remainder.into() * reciprocal.into(), 1 - F::FORMAT.fraction_bits());
    let false_tie = dropped.abs() == ldexp(smallest, step - 1)
        && residue.abs() > noise.abs()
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
