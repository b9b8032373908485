//! Reads a code object: an ELF file, relocatable or linked, with a note that describes its kernels.

mod descriptor;
mod layout;
mod metadata;
mod relocate;
mod target_id;

use object::LittleEndian;
use object::read::elf::ElfFile64;
use wavesmith_gpu::Chip;

pub use descriptor::{KernelDescriptor, UserSgpr};
pub use layout::{Chunk, Content, Layout};
pub use metadata::KernelMetadata;
pub use target_id::{Setting, TargetId};

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// Why a code object, or one of its kernels, cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    /// The bytes are not a well-formed code object.
    #[error("malformed code object: {0}")]
    Malformed(String),
    /// It needs something that the loader does not model.
    #[error("unsupported {0}")]
    Unsupported(String),
    /// It has no kernel of this name.
    #[error("the code object has no kernel named `{0}`")]
    NoSuchKernel(String),
    /// The kernel refers to a symbol that the object does not define.
    #[error("the kernel refers to the undefined symbol `{0}`")]
    Undefined(String),
}

impl From<object::Error> for LoadError {
    fn from(error: object::Error) -> Self {
        malformed(error)
    }
}

pub(crate) fn malformed(why: impl ToString) -> LoadError {
    LoadError::Malformed(why.to_string())
}

/// A loaded code object.
#[derive(Debug)]
pub struct CodeObject {
    pub(crate) target: TargetId,
    pub(crate) file: Vec<u8>,
    pub(crate) layout: Layout,
    pub(crate) kernels: Vec<KernelMetadata>,
}

impl CodeObject {
    /// Reads a code object of version 4, 5 or 6. No code is decoded yet.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let elf = Elf::parse(bytes)?;
        let (target, kernels) = (TargetId::read(&elf)?, metadata::read(&elf)?);
        let layout = relocate::relocated(&elf, Layout::new(&elf)?)?;
        Ok(Self { target, file: bytes.to_vec(), layout, kernels })
    }

    /// The processor that it was compiled for.
    pub fn chip(&self) -> Chip {
        self.target.chip
    }

    /// The names of its kernels, in the order of its metadata.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.name.as_str())
    }
}
