//! The GPUs that a file of IR is written for.

use wavesmith_ir::Function;
use wavesmith_toolchain::Arch;

/// What IR says of its GPU.
pub(super) enum Wanted<'a> {
    /// A function's `target-cpu`.
    Processor(&'a str),
    /// What follows `amdgpu` in a triple: a processor, such as `9.0a`, or a family, such as `11`.
    SubArch(&'a str),
}

impl<'a> Wanted<'a> {
    pub fn by_triple(triple: &'a str) -> Option<Self> {
        let version = triple.split('-').next()?.strip_prefix("amdgpu")?;
        (!version.is_empty()).then_some(Self::SubArch(version))
    }

    pub fn by_function(function: &Function<'a>) -> Option<Self> {
        let name = function.attributes.value("target-cpu")?;
        (!name.is_empty() && !name.starts_with("generic")).then_some(Self::Processor(name))
    }

    pub fn admits(&self, arch: Arch) -> bool {
        match self {
            Self::Processor(name) => arch.name() == *name,
            Self::SubArch(version) => {
                arch.name().starts_with(&format!("gfx{}", version.replace('.', "")))
            }
        }
    }
}

impl std::fmt::Display for Wanted<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Processor(name) => write!(f, "the target-cpu {name}"),
            Self::SubArch(version) => write!(f, "a triple for gfx{}", version.replace('.', "")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triple_names_one_gpu_or_a_family_or_none() {
        let admitted = |triple| {
            let wanted = Wanted::by_triple(triple)?;
            Some(["gfx900", "gfx90a", "gfx1100"].map(|it| wanted.admits(it.parse().unwrap())))
        };
        assert_eq!(admitted("amdgpu9.0a-amd-amdhsa"), Some([false, true, false]));
        assert_eq!(admitted("amdgpu9.00-amd-amdhsa"), Some([true, false, false]));
        assert_eq!(admitted("amdgpu11--"), Some([false, false, true]));
        assert_eq!(admitted("amdgpu-amd-amdhsa"), None);
        assert_eq!(admitted("amdgcn-amd-amdhsa"), None);
    }
}
