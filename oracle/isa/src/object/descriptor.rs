//! The 64-byte kernel descriptor, which tells the hardware how to start a wave.

use wavesmith_gpu::{Chip, Feature, Generation, WaveSize};

use crate::instruction::register;

/// What a wave can ask to find in its first SGPRs, in the order that they are packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum UserSgpr {
    ScratchResource,
    DispatchPacket,
    Queue,
    Kernargs,
    DispatchId,
    FlatScratchInit,
    PrivateSize,
}

#[derive(Clone, Debug, Hash)]
pub struct KernelDescriptor {
    pub lds_bytes: u32,
    pub private_bytes: u32,
    /// Whether the stack may outgrow `private_bytes`.
    pub dynamic_stack: bool,
    /// On GFX9, with those that hold VCC and the other special registers.
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// The first value of MODE.
    pub mode: u32,
    user_sgprs: u32,
    /// Where the SGPRs after the user's start.
    pub user_sgpr_count: u16,
    /// The first and the number of the kernel argument dwords that follow the user SGPRs.
    pub preload: (u32, u32),
    pub group_ids: [bool; 3],
    pub group_info: bool,
    pub scratch: bool,
    /// How many of the work-item's x, y and z it receives.
    pub item_ids: usize,
    pub tgsplit: bool,
    /// Whether a work-group has the two compute units of a work-group processor.
    pub wgp_mode: bool,
    pub wave: WaveSize,
}

impl KernelDescriptor {
    pub const SIZE: usize = 64;

    /// The descriptor, and the distance from it to the kernel's code.
    pub fn parse(chip: Chip, bytes: &[u8; Self::SIZE]) -> (Self, u64) {
        let (words, _) = bytes.as_chunks();
        let word = |byte: usize| u32::from_le_bytes(words[byte / 4]);
        let field = |byte, at: u32, width: u32| word(byte) >> at & ((1 << width) - 1);
        let (rsrc3, rsrc1, rsrc2, properties) = (44, 48, 52, 56);
        let is_rdna = chip.generation() >= Generation::Gfx10;
        let is_wave32 = is_rdna && field(properties, 10, 1) != 0;
        let blocks = field(rsrc1, 0, 6) as u16 + 1;
        let (vgprs, total) = match chip.has(Feature::Gfx90aInsts) {
            false if is_wave32 => ((8 * blocks).min(256), (8 * blocks).min(256)),
            false => (4 * blocks, 4 * blocks),
            true => ((4 * (field(rsrc3, 0, 6) as u16 + 1)).min(8 * blocks), 8 * blocks),
        };
        // On GFX9 the field counts eights, but the hardware hands out sixteens.
        let declared = (8 * (field(rsrc1, 6, 4) as u16 + 1)).next_multiple_of(16);
        let sgprs = if is_rdna { register::SGPRS } else { declared };
        let clamp_and_ieee = match chip.generation() {
            Generation::Gfx12 => 0,
            _ => field(rsrc1, 21, 1) << 8 | field(rsrc1, 23, 1) << 9,
        };
        let descriptor = Self {
            lds_bytes: word(0),
            private_bytes: word(4),
            dynamic_stack: field(properties, 11, 1) != 0,
            sgprs,
            vgprs,
            agprs: (total - vgprs).min(256),
            mode: field(rsrc1, 12, 8) | clamp_and_ieee | field(rsrc1, 26, 1) << 23,
            user_sgprs: field(properties, 0, 7),
            user_sgpr_count: field(rsrc2, 1, 5) as u16,
            preload: (field(properties, 23, 9), field(properties, 16, 7).min(16)),
            group_ids: [7, 8, 9].map(|at| field(rsrc2, at, 1) != 0),
            group_info: field(rsrc2, 10, 1) != 0,
            scratch: field(rsrc2, 0, 1) != 0,
            item_ids: field(rsrc2, 11, 2).min(2) as usize + 1,
            wgp_mode: is_rdna && field(rsrc1, 29, 1) != 0,
            wave: if is_wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 },
            tgsplit: chip.has(Feature::Gfx90aInsts) && field(rsrc3, 16, 1) != 0,
        };
        (descriptor, u64::from(word(16)) | u64::from(word(20)) << 32)
    }

    pub fn user_sgprs(&self) -> impl Iterator<Item = UserSgpr> {
        let all = <UserSgpr as strum::VariantArray>::VARIANTS.iter().copied();
        all.filter(|&it| self.user_sgprs >> it as u32 & 1 != 0)
    }
}
