//! The target ID in an ELF file's flags: the processor, and the modes that its code may run in.

use wavesmith_gpu::Chip;

use super::LoadError;

/// What code assumes of a feature that a system may turn on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The code must work either way.
    Any,
    /// The feature is off, or the processor lacks it.
    Off,
    On,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct TargetId {
    pub chip: Chip,
    /// Whether a memory instruction is replayed after a page fault.
    pub xnack: Setting,
    /// Whether registers have ECC.
    pub sramecc: Setting,
}

impl TargetId {
    pub fn from_elf_flags(flags: u32) -> Result<Self, LoadError> {
        let number = flags & 0xff;
        let chip = Chip::from_elf_machine(number);
        let setting = |at: u32| match flags >> at & 3 {
            1 => Setting::Any,
            3 => Setting::On,
            _ => Setting::Off,
        };
        Ok(Self {
            chip: chip.ok_or_else(|| LoadError::Unsupported(format!("processor {number:#x}")))?,
            xnack: setting(8),
            sramecc: setting(10),
        })
    }
}
