//! The generations of GPUs, which differ in how instructions and resources are encoded.

/// A set of GPUs that share their instruction formats and their descriptors for images and buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// Vega and CDNA.
    #[default]
    Gfx9,
    /// RDNA and RDNA 2.
    Gfx10,
    /// RDNA 3.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

impl Generation {
    /// How many lanes `ds_permute` and `ds_bpermute` reach. A larger wave works as two halves.
    pub fn permute_lanes(self) -> usize {
        if matches!(self, Self::Gfx10 | Self::Gfx11) { 32 } else { 64 }
    }

    /// Whether a store repeats its first value in the channels that it has no data for, where earlier
    /// generations write zero. LLVM calls this `DefaultComponentBroadcast`.
    pub fn broadcasts_first_channel(self) -> bool {
        self >= Self::Gfx12
    }
}
