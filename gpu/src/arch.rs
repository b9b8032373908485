//! A GPU as a compiler names it.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use crate::{Chip, Feature, Generation, WaveSize};

/// The GPU to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Arch {
    /// One whose machine code is executed.
    Emulated(Chip),
    /// One for which code is only built. All that is known of it follows from its name.
    Other(ArrayString<16>),
}

/// Text that is not the name of a GPU.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` does not name a GPU. Use a name such as gfx90a or gfx942.")]
pub struct ParseArchError(String);

impl Arch {
    /// Vega 10.
    pub const GFX900: Self = Self::Emulated(Chip::Gfx900);
    /// The MI200 series.
    pub const GFX90A: Self = Self::Emulated(Chip::Gfx90a);
    /// The MI300 series.
    pub const GFX942: Self = Self::Emulated(Chip::Gfx942);
    /// The MI350 series.
    pub const GFX950: Self = Self::Emulated(Chip::Gfx950);
    /// RDNA 2.
    pub const GFX1030: Self = Self::Emulated(Chip::Gfx1030);
    /// RDNA 3.
    pub const GFX1100: Self = Self::Emulated(Chip::Gfx1100);
    /// RDNA 4.
    pub const GFX1200: Self = Self::Emulated(Chip::Gfx1200);
    /// The GPUs whose machine code is executed.
    pub const EMULATED: [Self; Chip::ALL.len()] = [
        Self::GFX900,
        Self::GFX90A,
        Self::GFX942,
        Self::GFX950,
        Self::GFX1030,
        Self::GFX1100,
        Self::GFX1200,
    ];
    /// The GPUs that are tested unless the user names others.
    pub const DEFAULTS: [Self; 2] = [Self::GFX900, Self::GFX90A];

    /// The first release of LLVM that names the GPU in the triple, and deprecates the plain one.
    pub const IN_TRIPLE_SINCE: u32 = 24;
    /// The triple of every GPU before that release.
    pub const PLAIN_TRIPLE: &str = "amdgcn-amd-amdhsa";

    /// Its name, as in `gfx90a`.
    pub fn name(&self) -> &str {
        match self {
            Self::Emulated(chip) => chip.into(),
            Self::Other(name) => name,
        }
    }

    /// The emulator's model of it, if there is one.
    pub fn chip(self) -> Option<Chip> {
        match self {
            Self::Emulated(chip) => Some(chip),
            Self::Other(_) => None,
        }
    }

    /// Whether its machine code is executed.
    pub fn is_emulated(self) -> bool {
        self.chip().is_some()
    }

    /// Its generation. Every GPU before GFX10 counts as GFX9.
    pub fn generation(self) -> Generation {
        match self {
            Self::Emulated(chip) => chip.generation(),
            Self::Other(name) if name.starts_with("gfx10") => Generation::Gfx10,
            Self::Other(name) if name.starts_with("gfx11") => Generation::Gfx11,
            Self::Other(name) if name.starts_with("gfx1") => Generation::Gfx12,
            Self::Other(_) => Generation::Gfx9,
        }
    }

    /// Whether it is known to have `feature`. A name alone tells only what follows from the
    /// generation, whether it has XNACK, and whether it has images, which the compute GPUs since MI300 lack.
    pub fn has(self, feature: Feature) -> bool {
        const WITHOUT_IMAGES: [&str; 5] = ["gfx94", "gfx95", "gfx9-4", "gfx125", "gfx12-5"];
        match (self, feature) {
            (Self::Emulated(chip), _) => chip.has(feature),
            (_, Feature::ImageInsts) => {
                !WITHOUT_IMAGES.iter().any(|it| self.name().starts_with(it))
            }
            (_, Feature::SupportsXnack) => {
                ["gfx9", "gfx101", "gfx125"].iter().any(|it| self.name().starts_with(it))
            }
            (_, Feature::DppWavefrontShifts) => self.generation() == Generation::Gfx9,
            (_, Feature::Gfx10Insts) => self.generation() >= Generation::Gfx10,
            (_, Feature::Gfx11Insts) => self.generation() >= Generation::Gfx11,
            (_, Feature::Gfx12Insts) => self.generation() >= Generation::Gfx12,
            _ => false,
        }
    }

    /// The wave sizes that it can run. Compilers give it the first unless they are asked for another.
    pub fn wave_sizes(self) -> &'static [WaveSize] {
        match self {
            Self::Emulated(chip) => chip.wave_sizes(),
            Self::Other(name) if name.starts_with("gfx125") => &[WaveSize::Wave32],
            Self::Other(name) if name.starts_with("gfx1") => &WaveSize::ALL,
            Self::Other(_) => &[WaveSize::Wave64],
        }
    }

    /// The wave size that compilers give it unless they are asked for another.
    pub fn default_wave_size(self) -> WaveSize {
        self.wave_sizes()[0]
    }

    /// Its name for a reader, with the wave size if it has a choice, as in `gfx1100 wave32`.
    pub fn in_waves_of(self, wave: WaveSize) -> String {
        if self.wave_sizes().len() > 1 { format!("{self} wave{wave}") } else { self.to_string() }
    }

    /// The target triple that the tools of LLVM's release `major` take for it.
    pub fn triple(self, major: u32) -> String {
        if major < Self::IN_TRIPLE_SINCE {
            return Self::PLAIN_TRIPLE.into();
        }
        let name = self.name().trim_start_matches("gfx");
        // The last two characters of a processor's name are its minor version and its stepping.
        let (generation, rest) = name.split_at(name.len() - 2);
        match name.strip_suffix("-generic") {
            Some(family) => format!("amdgpu{}-amd-amdhsa", family.replace('-', ".")),
            None => format!("amdgpu{generation}.{rest}-amd-amdhsa"),
        }
    }
}

impl FromStr for Arch {
    type Err = ParseArchError;

    fn from_str(text: &str) -> Result<Self, ParseArchError> {
        let name = text.to_ascii_lowercase();
        let is_name = matches!(name.as_bytes(), [b'g', b'f', b'x', b'0'..=b'9', _, _, ..])
            && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let other = ArrayString::from(&name).ok().filter(|_| is_name).map(Self::Other);
        name.parse().ok().map(Self::Emulated).or(other).ok_or_else(|| ParseArchError(text.into()))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Arch> for String {
    fn from(arch: Arch) -> Self {
        arch.name().into()
    }
}

impl TryFrom<String> for Arch {
    type Error = ParseArchError;

    fn try_from(text: String) -> Result<Self, ParseArchError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triple_names_the_gpu_from_release_24() {
        assert_eq!(Arch::GFX90A.triple(23), "amdgcn-amd-amdhsa");
        for (name, version) in [
            ("gfx90a", "9.0a"),
            ("gfx1201", "12.01"),
            ("gfx9-4-generic", "9.4"),
            ("gfx11-generic", "11"),
        ] {
            let triple = name.parse::<Arch>().unwrap().triple(24);
            assert_eq!(triple, format!("amdgpu{version}-amd-amdhsa"));
        }
    }

    #[test]
    fn a_name_says_what_a_gpu_has() {
        let facts =
            |it: Arch| (it.chip(), it.has(Feature::ImageInsts), it.default_wave_size().lanes());
        let facts = |name: &str| name.parse().map(facts).ok();
        assert_eq!(facts("GFX90A"), Some((Some(Chip::Gfx90a), true, 64)));
        assert_eq!(facts("gfx942"), Some((Some(Chip::Gfx942), false, 64)));
        assert_eq!(facts("gfx1151"), Some((None, true, 32)));
        assert_eq!(facts("gfx9-4-generic"), Some((None, false, 64)));
        assert_eq!(["sm_80", "gfx9", "gfx90a:xnack+", "gfx9é"].map(facts), [None; 4]);
    }
}
