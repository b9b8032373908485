//! Random choices made from fuzzer bytes.
//!
//! Once the bytes run out every choice takes its first option, so callers list the simplest first
//! and fewer bytes give a smaller kernel.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;
use rand::RngCore;

pub(super) struct ByteRng<'a>(Unstructured<'a>);

impl<'a> ByteRng<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn range(&mut self, range: RangeInclusive<u32>) -> u32 {
        let first = *range.start();
        self.0.int_in_range(range).unwrap_or(first)
    }

    /// A number below `count`, which is not 0.
    pub(super) fn below(&mut self, count: u32) -> u32 {
        self.range(0..=count - 1)
    }

    /// True one time in `odds`, and never once the bytes have run out.
    pub(super) fn one_in(&mut self, odds: u32) -> bool {
        !self.is_exhausted() && self.below(odds) == 0
    }

    /// One of `options`, which is not empty.
    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    pub(super) fn pick_any<T: Clone>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let mut options: Vec<T> = options.into_iter().collect();
        let count = options.len() as u32;
        (count > 0).then(|| options.swap_remove(self.below(count) as usize))
    }

    /// One of `options` in proportion to its weight, or the first if all weigh nothing.
    pub(super) fn weighted<T: Copy>(&mut self, options: &[(u32, T)]) -> T {
        let total: u32 = options.iter().map(|(weight, _)| weight).sum();
        // A draw wider than the total keeps the remainder from favouring the first options.
        let mut left = self.0.arbitrary::<u16>().map_or(0, u32::from) % total.max(1);
        let chosen = options.iter().find(|&&(weight, _)| {
            let here = left < weight;
            left = left.saturating_sub(weight);
            here
        });
        chosen.unwrap_or(&options[0]).1
    }
}

/// Lets constants come from the same distribution as inputs.
impl RngCore for ByteRng<'_> {
    fn next_u32(&mut self) -> u32 {
        self.0.arbitrary().unwrap_or_default()
    }

    fn next_u64(&mut self) -> u64 {
        self.0.arbitrary().unwrap_or_default()
    }

    fn fill_bytes(&mut self, destination: &mut [u8]) {
        rand::rand_core::impls::fill_bytes_via_next(self, destination);
    }
}
