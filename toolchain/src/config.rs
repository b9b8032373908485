//! One configuration of the matrix. Each axis has one spelling for the command line, text and JSON.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use wavesmith_gpu::Feature;

use crate::{Arch, Error, Release, WaveSize, regex};

/// Declares an axis: an enum whose values each have one spelling, read in any letter case.
macro_rules! axis {
    ($(#[$doc:meta])* $axis:ident, $noun:literal {
        $($(#[$value_doc:meta])* $value:ident = $spelling:literal,)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, Display, EnumString, VariantArray)]
        #[strum(ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = $axis::unknown)]
        pub enum $axis {
            $(
                $(#[$value_doc])*
                #[serde(rename = $spelling)]
                #[strum(serialize = $spelling)]
                $value,
            )+
        }

        impl $axis {
            fn unknown(value: &str) -> Error {
                Error::UnknownValue { axis: $noun, value: value.into(), known: &[$($spelling),+] }
            }
        }
    };
}

axis! {
    /// The source language, with the library that it brings.
    #[derive(Default)]
    Lang, "language" {
        /// HIP with clang's builtins and no headers.
        #[default]
        Hip = "hip",
        /// HIP with ROCm's headers and device libraries.
        HipApi = "hip-api",
        /// SYCL, through DPC++.
        Sycl = "sycl",
    }
}

axis! {
    /// What the compiler may do to floating-point arithmetic.
    #[derive(Default)]
    FpModel, "floating-point model" {
        /// Nothing that changes a result.
        #[default]
        Precise = "precise",
        /// DPC++'s default: it may regroup operations and flush denormals.
        Fast = "fast",
    }
}

axis! {
    /// The route from HIP to a code object. SYCL always takes its driver's.
    #[derive(Default)]
    Pipeline, "pipeline" {
        /// Clang alone, to a relocatable object.
        #[default]
        Direct = "direct",
        /// What the driver does for one file: it links with lld, and from clang 23 uses LTO.
        Driver = "driver",
        /// What it does under `-fgpu-rdc`: lld optimises the bitcode again and generates the code.
        Rdc = "rdc",
    }
}

axis! {
    /// The host system, whose type sizes and record layout the device code takes over.
    Host, "host" {
        /// An 8-byte `long` and the Itanium layout.
        Linux = "linux",
        /// A 4-byte `long` and Microsoft's layout.
        Windows = "windows",
    }
}

axis! {
    /// Whether the compiler may use the hardware's unsafe floating-point atomics.
    FpAtomics, "mode of floating-point atomics" {
        /// The compiler's default.
        Safe = "safe",
        /// `-munsafe-fp-atomics`.
        Unsafe = "unsafe",
    }
}

axis! {
    /// The optimisation level of both steps.
    OptLevel, "optimisation level" {
        /// `-O0`.
        O0 = "0",
        /// `-O1`.
        O1 = "1",
        /// `-O2`.
        O2 = "2",
        /// `-O3`.
        O3 = "3",
        /// `-Os`.
        Os = "s",
    }
}

impl Pipeline {
    /// Whether it needs no linker.
    pub fn is_direct(&self) -> bool {
        *self == Self::Direct
    }
}

impl Release {
    /// Whether it compiles `lang`.
    pub fn supports(&self, lang: Lang) -> bool {
        matches!(self, Self::Dpcpp { .. }) == (lang == Lang::Sycl)
    }
}

impl Host {
    /// The host's target triple.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Linux => "x86_64-pc-linux-gnu",
            Self::Windows => "x86_64-pc-windows-msvc",
        }
    }
}

/// Everything but the compiler that decides how a kernel is built.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Config {
    /// The source language.
    #[serde(default)]
    pub lang: Lang,
    /// The GPU.
    pub arch: Arch,
    /// The lanes in a wave.
    #[serde(default, skip_serializing_if = "WaveSize::is_default")]
    pub wave: WaveSize,
    /// The host system.
    pub host: Host,
    /// The permission for unsafe floating-point atomics.
    pub fp_atomics: FpAtomics,
    /// The floating-point model. Only SYCL has a fast one.
    #[serde(default)]
    pub fp_model: FpModel,
    /// The optimisation level.
    pub opt: OptLevel,
    /// The route to the code object.
    #[serde(default, skip_serializing_if = "Pipeline::is_direct")]
    pub pipeline: Pipeline,
    /// Further clang arguments, one word each. Both steps get all of them.
    pub flags: Vec<String>,
}

impl Config {
    /// The options that its mode of floating-point atomics stands for.
    pub fn fp_atomics_options(&self) -> &'static [&'static str] {
        match (self.fp_atomics, self.lang) {
            (FpAtomics::Safe, _) => &[],
            // DPC++'s atomics are prebuilt, and only the second option reaches them.
            (FpAtomics::Unsafe, Lang::Sycl) => {
                &["-munsafe-fp-atomics", "-mllvm", "--amdgpu-oclc-unsafe-fp-atomics=true"]
            }
            (FpAtomics::Unsafe, _) => &["-munsafe-fp-atomics"],
        }
    }

    /// The same, with each of `options` passed on to LLVM through `-mllvm`.
    #[must_use]
    pub fn with_llvm_options(&self, options: &[impl AsRef<str>]) -> Self {
        let mut config = self.clone();
        config.flags.extend(options.iter().flat_map(|it| ["-mllvm", it.as_ref()]).map(Into::into));
        config
    }

    /// The default configuration for `arch`, in its own wave size.
    pub fn on(arch: Arch) -> Self {
        Self { arch, wave: arch.default_wave_size(), ..Self::default() }
    }

    /// The GPU with the features that its flags fix, as in `gfx90a:xnack+`. The flags of a batch are
    /// the same for every GPU, so those for XNACK mean nothing to one that lacks it.
    pub fn target_id(&self) -> String {
        let xnack = self.flags.iter().rev().find_map(|it| xnack_suffix(it));
        let xnack = xnack.filter(|_| self.arch.has(Feature::SupportsXnack));
        format!("{}{}", self.arch, xnack.unwrap_or_default())
    }

    /// Whether its flags let `float` denormals be flushed. The last such flag decides.
    pub fn flushes_denormals(&self) -> bool {
        let last = self.flags.iter().rfind(|it| it.ends_with("-flush-denormals-to-zero"));
        last.is_some_and(|it| !it.starts_with("-fno-"))
    }

    /// Whether its flags choose GlobalISel over SelectionDAG.
    pub fn uses_global_isel(&self) -> bool {
        let last =
            self.flags.iter().rev().find_map(|it| crate::regex!("-global-isel(=.*)?$").find(it));
        last.is_some_and(|it| !it.as_str().ends_with("=0") && !it.as_str().ends_with("=false"))
    }

    /// Whether the compiler must be asked for its wave size, which is then 64.
    pub fn asks_for_wave64(&self) -> bool {
        self.wave != self.arch.default_wave_size()
    }

    /// Refuses flags that ask for another wave size than the one in which kernels are executed.
    pub(crate) fn ensure_wave_size(&self) -> Result<(), Error> {
        match wave_size_in(&self.flags).filter(|it| it.1 != self.wave) {
            Some((flag, asked)) => {
                Err(Error::OtherWaveSize { by: format!("The flag `{flag}`"), asked })
            }
            None => Ok(()),
        }
    }

    /// The flags that a driver is given beside [`Config::target_id`].
    pub fn driver_flags(&self) -> impl Iterator<Item = &String> {
        self.flags.iter().filter(|it| xnack_suffix(it).is_none())
    }
}

/// The last of `flags` that chooses a wave size, and that size.
pub fn wave_size_in(flags: &[String]) -> Option<(&str, WaveSize)> {
    flags.iter().rev().find_map(|flag| {
        let size = match flag.as_str() {
            "-mwavefrontsize64" => WaveSize::Wave64,
            "-mno-wavefrontsize64" => WaveSize::Wave32,
            _ => WaveSize::in_features(&regex!("^.*=").replace(flag, ""))?,
        };
        Some((flag.as_str(), size))
    })
}

/// Few releases take these two flags, but all take the target ID that each stands for.
fn xnack_suffix(flag: &str) -> Option<&'static str> {
    match flag {
        "-mxnack" => Some(":xnack+"),
        "-mno-xnack" => Some(":xnack-"),
        _ => None,
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            lang: Lang::Hip,
            arch: Arch::GFX90A,
            wave: WaveSize::Wave64,
            fp_model: FpModel::Precise,
            host: Host::Linux,
            fp_atomics: FpAtomics::Safe,
            opt: OptLevel::O2,
            pipeline: Pipeline::Direct,
            flags: Vec::new(),
        }
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lang != Lang::Hip {
            write!(f, "{} ", self.lang)?;
        }
        let gpu = self.arch.in_waves_of(self.wave);
        write!(f, "{gpu} {} {} -O{}", self.host, self.fp_atomics, self.opt)?;
        if self.lang == Lang::Sycl {
            write!(f, " -fp-model={}", self.fp_model)?;
        }
        if !self.pipeline.is_direct() {
            write!(f, " {}", self.pipeline)?;
        }
        self.flags.iter().try_for_each(|flag| write!(f, " {flag}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_in_any_letter_case() {
        assert_eq!("GFX90A".parse::<Arch>().unwrap(), Arch::GFX90A);
        assert_eq!("Windows".parse::<Host>().unwrap(), Host::Windows);
        assert_eq!("S".parse::<OptLevel>().unwrap(), OptLevel::Os);
        assert_eq!(Config::default().to_string(), "gfx90a linux safe -O2");
    }

    #[test]
    fn the_last_flag_for_xnack_becomes_part_of_the_target_id() {
        let flags = ["-mxnack", "-g", "-mno-xnack"].map(String::from).into();
        let config = Config { flags, ..Config::default() };
        assert_eq!(config.target_id(), "gfx90a:xnack-");
        assert_eq!(Config { arch: Arch::GFX1100, ..config.clone() }.target_id(), "gfx1100");
        assert_eq!(Vec::from_iter(config.driver_flags()), ["-g"]);
        assert_eq!(Config::default().target_id(), "gfx90a");
    }

    #[test]
    fn an_unknown_value_lists_the_known_ones() {
        let error = "macos".parse::<Host>().unwrap_err();
        assert_eq!(error.to_string(), "`macos` is not a known host. Use one of: linux, windows.");
    }
}
