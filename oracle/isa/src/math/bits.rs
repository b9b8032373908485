//! Bit fields and bit searches. A search that finds nothing gives all ones.

/// A mask of the lowest `count` bits, which may be more than 64.
#[inline]
pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The signed field of `width` bits from bit `at`. Past its top, `value` repeats its sign.
#[inline]
pub fn bit_field(value: i64, at: u32, width: u32) -> i64 {
    let unused = 64u32.saturating_sub(width);
    (value >> at).unbounded_shl(unused).unbounded_shr(unused)
}

#[inline]
pub fn first_set(value: u64) -> u32 {
    if value == 0 { u32::MAX } else { value.trailing_zeros() }
}

#[inline]
pub fn leading_zeros(value: u64, width: u32) -> u32 {
    if value == 0 { u32::MAX } else { value.leading_zeros() - (64 - width) }
}

/// How many leading bits equal the sign, itself included.
#[inline]
pub fn leading_signs(value: i64, width: u32) -> u32 {
    leading_zeros((value ^ value >> 63) as u64, width)
}

/// `whole` with `field` in its `width` bits from `at`.
#[inline]
pub fn insert(whole: u64, at: u32, width: u32, field: u64) -> u64 {
    let mask = low_bits(width) << at;
    whole & !mask | field << at & mask
}
