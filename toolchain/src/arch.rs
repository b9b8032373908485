//! The GPUs, and all that decides how code is built for each. What decides how it runs is the
//! emulator's `Chip`.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use crate::{Error, regex};

/// The GPU to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Arch {
    /// Vega 10.
    Gfx900,
    /// The MI200 series.
    Gfx90a,
    /// Another, by the name that compilers give it.
    Other(ArrayString<16>),
}

impl Arch {
    /// Those of the default matrix.
    pub const USUAL: [Self; 2] = [Self::Gfx900, Self::Gfx90a];

    /// The first release of LLVM that names the GPU in the triple, and deprecates the plain one.
    pub const IN_TRIPLE_SINCE: u32 = 24;

    /// The triple of every GPU until then.
    pub(crate) const PLAIN_TRIPLE: &str = "amdgcn-amd-amdhsa";

    /// Its name, as in `gfx90a`.
    pub fn name(&self) -> &str {
        match self {
            Self::Gfx900 => "gfx900",
            Self::Gfx90a => "gfx90a",
            Self::Other(name) => name,
        }
    }

    /// Whether it has image instructions, which the compute parts since MI300 lack.
    pub fn has_images(self) -> bool {
        !regex!(r"^gfx(9[45]|9-4|125|12-5)").is_match(self.name())
    }

    /// Whether it is of GFX10 or later. Those run waves of 32 unless asked, and move data between
    /// fewer lanes.
    pub fn has_narrow_waves(self) -> bool {
        self.name().starts_with("gfx1")
    }

    /// The target triple that LLVM's own tools take for it in the release `major`.
    pub fn triple(self, major: u32) -> String {
        if major < Self::IN_TRIPLE_SINCE {
            return Self::PLAIN_TRIPLE.into();
        }
        let name = self.name().trim_start_matches("gfx");
        let version = match name.strip_suffix("-generic") {
            Some(family) => family.replace('-', "."),
            // Its last two characters are the minor version and the stepping.
            None => regex!("..$").replace(name, ".$0").into(),
        };
        format!("amdgpu{version}-amd-amdhsa")
    }

    /// The options that give it waves of 64.
    pub fn wave64_options(self) -> &'static [&'static str] {
        if self.has_narrow_waves() { &["-mwavefrontsize64"] } else { &[] }
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.to_ascii_lowercase();
        let usual = Self::USUAL.into_iter().find(|it| it.name() == name);
        let is_name = regex!(r"^gfx\d[0-9a-z-]{2,}$").is_match(&name);
        let other = ArrayString::from(&name).ok().filter(|_| is_name).map(Self::Other);
        usual.or(other).ok_or_else(|| Error::BadArch(text.into()))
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
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triple_names_the_gpu_from_release_24() {
        assert_eq!(Arch::Gfx90a.triple(23), "amdgcn-amd-amdhsa");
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
        let facts = |name: &str| {
            name.parse::<Arch>().map(|it| (it.has_images(), it.has_narrow_waves())).ok()
        };
        assert_eq!(facts("GFX90A"), Some((true, false)));
        assert_eq!(facts("gfx942"), Some((false, false)));
        assert_eq!(facts("gfx1100"), Some((true, true)));
        assert_eq!(facts("gfx9-4-generic"), Some((false, false)));
        assert_eq!(facts("sm_80"), None);
        assert_eq!(facts("gfx90a:xnack+"), None);
    }
}
