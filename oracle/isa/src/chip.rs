//! The processors, and all that differs between them apart from their opcodes, which the tables
//! mark. No other code asks which chip it has.

use crate::table;

/// A processor that the emulator models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Chip {
    /// Vega 10.
    Gfx900,
    /// MI200.
    Gfx90a,
}

/// How one chip differs from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    /// Its number in the flags of an ELF file.
    pub(crate) elf_number: u32,
    /// AGPRs share one file with VGPRs, and memory instructions reach them by the bit that is TFE
    /// elsewhere.
    pub(crate) has_unified_registers: bool,
    /// A tuple of vector registers must start at an even one.
    pub(crate) aligns_tuples: bool,
    /// A thread's three indices arrive in one register.
    pub(crate) packs_item_ids: bool,
    /// A work-group may spread over several compute units.
    pub(crate) can_split_groups: bool,
    /// DPP has `row_newbcast`.
    pub(crate) broadcasts_in_rows: bool,
    /// A wave can leave a barrier to handle a memory exception, so accesses may be outstanding there.
    pub(crate) backs_off_barriers: bool,
    /// A 64-bit shift misreads an amount in the wave's last VGPR.
    pub(crate) has_shift64_bug: bool,
    /// Its L2 may hold the memory of other agents. It has the `scc` bit, and system scope needs
    /// write-backs and invalidates.
    pub caches_remote_memory: bool,
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 2] = [Self::Gfx900, Self::Gfx90a];

    /// How it differs from the others.
    pub const fn traits(self) -> Traits {
        match self {
            Self::Gfx900 => Traits {
                elf_number: 0x2c,
                has_unified_registers: false,
                aligns_tuples: false,
                packs_item_ids: false,
                can_split_groups: false,
                broadcasts_in_rows: false,
                backs_off_barriers: false,
                has_shift64_bug: false,
                caches_remote_memory: false,
            },
            Self::Gfx90a => Traits {
                elf_number: 0x3f,
                has_unified_registers: true,
                aligns_tuples: true,
                packs_item_ids: true,
                can_split_groups: true,
                broadcasts_in_rows: true,
                backs_off_barriers: true,
                has_shift64_bug: true,
                caches_remote_memory: true,
            },
        }
    }

    /// The mnemonics that the emulator executes on this chip, in alphabetical order.
    pub fn opcodes(self) -> Vec<&'static str> {
        table::modelled_names(self)
    }
}
