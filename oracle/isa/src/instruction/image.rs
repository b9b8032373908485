//! The address of an image instruction from GFX10 on.

use wavesmith_device::Dimension;

use super::{Span, register};

/// Each dword may be in a register of its own choice, which the manuals call NSA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageAddress {
    pub dimension: Dimension,
    pub dwords: u8,
    /// How many of `vgprs` the instruction names. The dwords after those follow the last of them.
    pub named: u8,
    pub vgprs: [u8; 13],
}

impl ImageAddress {
    /// The register of one dword.
    pub fn register(self, dword: usize) -> u16 {
        let named = dword.min(usize::from(self.named) - 1);
        register::V0 + u16::from(self.vgprs[named]) + (dword - named) as u16
    }

    /// Its registers, as the instruction names them.
    pub fn spans(self) -> impl Iterator<Item = Span> {
        (0..self.named).map(move |dword| {
            let count = if dword + 1 == self.named { self.dwords - dword } else { 1 };
            Span { first: self.register(dword.into()), count: count.into() }
        })
    }
}
