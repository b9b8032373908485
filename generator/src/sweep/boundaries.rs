//! The values of each type at which operations are most likely to go wrong.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::syntax::{Constant, Scalar};

/// So many at the start of each list keep their places.
pub(super) const FOREMOST: usize = 7;

/// The boundary values of `ty`. A short prefix is the most telling, and `rng` orders the others.
pub(super) fn boundaries(ty: Scalar, rng: &mut impl Rng) -> Vec<u64> {
    let mut all = in_order(ty);
    all.get_mut(FOREMOST..).unwrap_or_default().shuffle(rng);
    all
}

/// The same in a fixed order.
pub(super) fn in_order(ty: Scalar) -> Vec<u64> {
    let mut all = Vec::new();
    for bits in if ty.is_float() { of_float(ty) } else { of_integer(ty) } {
        let bits = Constant::new(ty, bits).bits;
        if !all.contains(&bits) {
            all.push(bits);
        }
    }
    all
}

fn of_integer(ty: Scalar) -> Vec<u64> {
    let (sign, width) = (ty.sign_bit(), u64::from(ty.least_bits()));
    let mut all = vec![0, 1, u64::MAX, sign, sign - 1, 2, width - 1];
    all.extend([3, 7, width, width / 2, sign + 1, !1, u64::MAX / 3]);
    // These are the ends of narrower types, and of the 24-bit multipliers.
    let powers = [7, 8, 15, 16, 23, 24, 31, 32].into_iter().filter(|&it| it < width);
    all.extend(powers.flat_map(|it| [1 << it, (1 << it) - 1]));
    all.extend([7, 15, 23, 31].into_iter().filter(|&it| it < width).map(|it| u64::MAX << it));
    all
}

/// There is no signalling NaN, because LLVM does not settle what becomes of one.
fn of_float(ty: Scalar) -> Vec<u64> {
    let (sign, infinity, normal) = (ty.sign_bit(), ty.infinity(), 1 << ty.fraction_bits());
    let number = |mantissa, exponent| Constant::float(ty, mantissa, exponent).bits;
    let one = number(1, 0);
    let mut all = vec![0, sign, one, infinity, infinity | normal >> 1, sign | infinity, sign | one];
    let mut magnitudes = vec![1, normal - 1, normal, infinity - 1, one - 1, one + 1];
    magnitudes.extend([number(1, -1), number(3, -1), number(5, -1), number(3, 0)]);
    // Conversions to integers end at these, and all floats from the last one on are whole.
    let exponents = [7, if ty == Scalar::F16 { 15 } else { 31 }, ty.fraction_bits() as i32];
    magnitudes.extend(exponents.map(|it| number(1, it)));
    all.extend(magnitudes.into_iter().flat_map(|it| [it, sign | it]));
    all
}
