//! The widths of scalars.

/// A number of bits, from 1 to 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Width(pub u32);

impl Width {
    pub const MAX: Self = Self(128);

    pub fn of_bytes(size: usize) -> Self {
        Self(8 * size as u32)
    }

    pub fn bytes(self) -> usize {
        self.0.div_ceil(8) as usize
    }

    #[inline]
    pub fn mask(self) -> u128 {
        u128::MAX.wrapping_shr(self.0.wrapping_neg())
    }

    #[inline]
    pub fn sign(self) -> u128 {
        self.mask() ^ self.mask() >> 1
    }

    #[inline]
    pub fn signed(self, bits: u128) -> i128 {
        (bits ^ self.sign()).wrapping_sub(self.sign()) as i128
    }

    #[inline]
    pub fn holds_signed(self, value: i128) -> bool {
        self.signed(value as u128 & self.mask()) == value
    }
}
