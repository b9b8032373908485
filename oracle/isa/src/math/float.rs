//! Float operations whose special cases differ from the host's.

use std::ops::{Add, Sub};

use super::Format;
use super::format::power_of_two;

/// `f32` or `f64`.
pub trait Float: Copy + PartialOrd + Into<f64> + Add<Output = Self> + Sub<Output = Self> {
    const FORMAT: Format;
    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    fn nearest(value: f64) -> Self;
    fn fma(self, factor: Self, addend: Self) -> Self;

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! float {
    ($float:ty, $format:ident) => {
        impl Float for $float {
            const FORMAT: Format = Format::$format;

            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn fma(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    };
}

float!(f32, Single);
float!(f64, Double);

#[inline]
pub fn flush<F: Float>(value: F) -> F {
    F::with_bits(F::FORMAT.flush(value.bits()))
}

pub fn quiet<F: Float>(value: F) -> F {
    F::with_bits(F::FORMAT.quiet(value.bits()))
}

/// A multiply and an add that each round and flush.
#[inline]
pub fn mad(a: f32, b: f32, c: f32) -> f32 {
    flush(flush(a * b) + c)
}

/// A signalling NaN wins, a quiet one loses, and -0 is less than +0.
pub fn min<F: Float>(a: F, b: F) -> F {
    with_nan(a, b).unwrap_or(if precedes(a, b) { a } else { b })
}

pub fn max<F: Float>(a: F, b: F) -> F {
    with_nan(a, b).unwrap_or(if precedes(a, b) { b } else { a })
}

/// Any NaN loses, as in `minimumNumber` of IEEE 754-2019.
pub fn min_num<F: Float>(a: F, b: F) -> F {
    min(quiet(a), quiet(b))
}

pub fn max_num<F: Float>(a: F, b: F) -> F {
    max(quiet(a), quiet(b))
}

/// Any NaN wins, as in IEEE 754-2019.
pub fn minimum<F: Float>(a: F, b: F) -> F {
    [a, b].into_iter().find(|it| it.is_nan()).map_or(min(a, b), quiet)
}

pub fn maximum<F: Float>(a: F, b: F) -> F {
    [a, b].into_iter().find(|it| it.is_nan()).map_or(max(a, b), quiet)
}

fn precedes<F: Float>(a: F, b: F) -> bool {
    a < b || a == b && a.bits() > b.bits()
}

fn with_nan<F: Float>(a: F, b: F) -> Option<F> {
    let signals = |value: F| quiet(value).bits() != value.bits();
    match (a.is_nan(), b.is_nan()) {
        (false, false) => None,
        _ if signals(a) => Some(quiet(a)),
        _ if signals(b) => Some(quiet(b)),
        (true, _) => Some(b),
        (false, true) => Some(a),
    }
}

pub fn median<F: Float>([a, b, c]: [F; 3], min: fn(F, F) -> F, max: fn(F, F) -> F) -> F {
    if a.is_nan() || b.is_nan() || c.is_nan() {
        min(min(a, b), c)
    } else {
        max(min(a, b), min(max(a, b), c))
    }
}

/// `value` less its floor, but below 1 in `format`.
pub fn fract(value: f64, format: Format) -> f64 {
    let (fraction, limit) =
        (value - value.floor(), 1.0 - power_of_two(-format.fraction_bits() - 1));
    if fraction > limit { limit } else { fraction }
}

/// The reciprocal square root. One Newton step undoes the estimate's two roundings.
pub fn rsqrt(value: f64) -> f64 {
    let estimate = value.sqrt().recip();
    let root = value * estimate;
    let error = (-root).mul_add(estimate, 1.0) - value.mul_add(estimate, -root) * estimate;
    if error.is_finite() { (0.5 * error).mul_add(estimate, estimate) } else { estimate }
}
