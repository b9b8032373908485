//! The MessagePack note that lists the kernels and where their arguments go.

use object::elf::FileHeader64;
use object::read::elf::NoteIterator;
use object::{LittleEndian, Object, ObjectSection};
use serde::Deserialize;

use super::{Elf, LoadError, malformed};

const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<KernelMetadata>,
}

#[derive(Debug, Deserialize)]
pub struct KernelMetadata {
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of its descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_bytes: u16,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub largest_group: usize,
    #[serde(rename = ".args", default)]
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Deserialize, Hash)]
pub struct Parameter {
    #[serde(rename = ".offset")]
    pub offset: u16,
    #[serde(rename = ".size")]
    pub size: u16,
    #[serde(rename = ".value_kind")]
    kind: String,
}

impl Parameter {
    /// Whether it points into the LDS that the launch adds to the kernel's own.
    pub fn is_in_dynamic_lds(&self) -> bool {
        self.kind == "dynamic_shared_pointer"
    }

    /// What it stands for, if it is the runtime that supplies it.
    pub fn hidden(&self) -> Option<&str> {
        self.kind.strip_prefix("hidden_")
    }
}

pub fn read(elf: &Elf) -> Result<Vec<KernelMetadata>, LoadError> {
    let section = elf.section_by_name(".note").ok_or_else(|| malformed("no metadata note"))?;
    let (alignment, bytes) = (section.align(), section.data()?);
    let mut notes = NoteIterator::<FileHeader64<_>>::new(LittleEndian, alignment, bytes)?;
    let mut kernels = Vec::new();
    while let Some(note) = notes.next()? {
        if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
            let metadata: Metadata = rmp_serde::from_slice(note.desc()).map_err(malformed)?;
            kernels.extend(metadata.kernels);
        }
    }
    Ok(kernels)
}
