//! The target ID in an ELF file's flags: the processor, and the modes that its code may run in.

use object::LittleEndian;
use object::elf::EM_AMDGPU;
use object::read::elf::FileHeader;
use wavesmith_gpu::Chip;

use super::{Elf, LoadError, malformed};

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
    pub fn read(elf: &Elf) -> Result<Self, LoadError> {
        let header = elf.elf_header();
        if header.e_machine(LittleEndian) != EM_AMDGPU {
            return Err(malformed("the ELF file is not for AMD GPUs"));
        }
        let version = u32::from(header.e_ident.abi_version) + 2;
        if !(4..=6).contains(&version) {
            return Err(LoadError::Unsupported(format!("code object version {version}")));
        }
        let flags = header.e_flags(LittleEndian);
        let number = flags & 0xff;
        let chip = Chip::from_elf_machine(number)
            .ok_or_else(|| LoadError::Unsupported(format!("processor {number:#x}")))?;
        let setting = |at: u32| match flags >> at & 3 {
            1 => Setting::Any,
            3 => Setting::On,
            _ => Setting::Off,
        };
        Ok(Self { chip, xnack: setting(8), sramecc: setting(10) })
    }
}
