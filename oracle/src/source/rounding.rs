//! Decides whether reassociation explains the result of a wave's combined floating-point atomics.

use wavesmith_reference::lowest_bit;

/// Whether `total` may come from adding `terms` to `start` in some grouping that rounds. All are
/// the bits of floats of `size` bytes.
pub(super) fn may_be_regrouped(
    size: usize,
    start: u64,
    terms: &[u64],
    total: u64,
    subtracts: bool,
) -> bool {
    let (decode, epsilon): (fn(u64) -> f64, f64) = match size {
        4 => (|bits| f32::from_bits(bits as u32).into(), f32::EPSILON.into()),
        8 => (f64::from_bits, f64::EPSILON),
        _ => return false,
    };
    let sign = if subtracts { -1.0 } else { 1.0 };
    let all = terms.iter().map(|&it| sign * decode(it)).chain([decode(start)]);
    let (values, special): (Vec<f64>, Vec<f64>) = all.partition(|it| it.is_finite());
    // Every partial sum is a multiple of the finest step among the values, and at most their
    // magnitudes together. If the format holds all such numbers, no grouping rounds.
    let magnitude: f64 = values.iter().map(|it| it.abs()).sum();
    let step =
        values.iter().filter(|it| **it != 0.0).map(|&it| lowest_bit(it)).fold(f64::MAX, f64::min);
    let rounds = magnitude * (epsilon / 2.0) >= step;
    let overflows = magnitude > if size == 4 { f32::MAX.into() } else { f64::MAX };
    let total = decode(total);
    // An infinity or a NaN decides the total, but the lanes before it still get rounded sums.
    if let Some(fixed) = special.into_iter().reduce(|sum, it| sum + it) {
        return rounds && (total == fixed || total.is_nan() && (fixed.is_nan() || overflows));
    }
    let error = (total - values.iter().sum::<f64>()).abs();
    overflows || rounds && error <= values.len() as f64 * epsilon * magnitude
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regrouped(start: f32, term: f32, total: f32) -> bool {
        let bits = |it: f32| u64::from(it.to_bits());
        may_be_regrouped(4, bits(start), &[bits(term); 64], bits(total), false)
    }

    #[test]
    fn only_a_rounding_error_is_explained() {
        assert!(regrouped(16_777_216.0, 1.0, 16_777_280.0));
        assert!(regrouped(0.0, 0.1, 6.4));
        assert!(!regrouped(0.0, 0.1, 6.3), "a term is missing");
        assert!(!regrouped(3.0, 0.5, 35.0), "nothing rounds");
        assert!(!regrouped(1.0, f32::INFINITY, f32::NAN));
    }

    #[test]
    fn sums_may_round_before_an_infinity_but_the_total_may_not() {
        let terms = [1e30, -1e30, f64::INFINITY].map(f64::to_bits);
        let explains =
            |total: f64| may_be_regrouped(8, 2.75f64.to_bits(), &terms, total.to_bits(), false);
        assert_eq!([f64::INFINITY, f64::NAN, 2.75].map(explains), [true, false, false]);
    }
}
