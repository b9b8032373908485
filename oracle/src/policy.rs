//! A policy describes what each compiler release lets atomics assume by default, and how options
//! change that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use wavesmith_device::Waivers;
use wavesmith_gpu::WaveSize;
use wavesmith_ir::Function;
use wavesmith_toolchain::{Config, Lang, Version};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

static BUILT_IN: LazyLock<Policy> = LazyLock::new(|| {
    Policy::parse(None, include_str!("../policy.toml")).expect("the built-in policy is valid")
});

/// The rules for every compiler and release. It is serialised whole, so a copy needs no file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// The file that it was read from, unless it is the built-in one.
    file: Option<String>,
    clang: Rules,
    /// The rules for SYCL. If they are missing, the built-in ones apply.
    dpcpp: Option<Rules>,
}

/// The compiler and options that built some artifacts.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The compiler's version.
    pub version: &'a Version,
    /// Its options.
    pub config: &'a Config,
    /// What such a compiler may assume.
    pub policy: &'a Policy,
}

/// Why a policy file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the policy {}: {problem}", path.display())]
pub struct PolicyError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is larger than 1 MiB")]
    TooLarge,
    #[error(transparent)]
    Malformed(#[from] toml::de::Error),
    #[error("it has format {0}, and this wavesmith reads format {FORMAT}")]
    Format(u32),
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    clang: Rules,
    dpcpp: Option<Rules>,
}

/// The rules for one family of compilers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    #[serde(deserialize_with = "covering_each_version_once")]
    releases: Vec<Releases>,
    #[serde(default)]
    options: Vec<Switch>,
}

/// The major versions after the previous entry's, up to `through`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Releases {
    name: String,
    through: Option<u32>,
    granted: BTreeSet<Permission>,
    #[serde(default)]
    atomic_attribute: bool,
    #[serde(default)]
    unsafe_function_attribute: bool,
    #[serde(default)]
    one_address_space: bool,
    #[serde(default)]
    guards_integer_atomics: bool,
}

/// Options that grant some permissions, and their opposites, which withdraw them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    on: Vec<String>,
    #[serde(default)]
    off: Vec<String>,
    from: Option<u32>,
    through: Option<u32>,
    grants: BTreeSet<Permission>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Permission {
    Coarse,
    Local,
    Flush,
    FlushMode,
}

/// What a policy lets one compiler assume with one set of options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumptions {
    /// The policy and its entry, as a finding names them.
    pub citation: String,
    /// What an atomic may assume where no attribute says otherwise.
    pub waivers: Waivers,
    /// Whether `[[clang::atomic]]` is honoured.
    pub atomic_attribute: bool,
    pub(crate) conventions: Conventions,
}

/// How a compiler treats all the atomics of a compilation, whatever their own waivers are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Conventions {
    /// The front end makes atomics `one-as` unless they are sequentially consistent.
    pub one_address_space: bool,
    /// Integer atomics that PCIe does not support become loops unless they have a waiver.
    pub guards_integer_atomics: bool,
    /// All `float` arithmetic flushes denormals.
    pub flush_mode: bool,
    /// Atomics come from a library that was built beforehand, one function for each operation.
    pub prebuilt_atomics: bool,
    /// The options mark each whole function as unsafe, whatever its atomics ask for.
    pub marks_functions: bool,
}

impl Policy {
    /// The policy that comes with wavesmith.
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    /// Whether it is the one that comes with wavesmith, and not one from a file.
    pub fn is_built_in(&self) -> bool {
        self.file.is_none()
    }

    /// Reads a policy file.
    pub fn load(path: &Path) -> Result<Self, PolicyError> {
        let read = || {
            if fs::metadata(path)?.len() > MAX_BYTES {
                return Err(Problem::TooLarge);
            }
            Self::parse(Some(path.display().to_string()), &fs::read_to_string(path)?)
        };
        read().map_err(|problem| PolicyError { path: path.into(), problem })
    }

    fn parse(file: Option<String>, text: &str) -> Result<Self, Problem> {
        // Another format may have other keys, so a wrong version is the more useful error.
        let Header { format } = toml::from_str(text)?;
        if format != FORMAT {
            return Err(Problem::Format(format));
        }
        let File { clang, dpcpp, .. } = toml::from_str(text)?;
        Ok(Self { file, clang, dpcpp })
    }

    /// Text that is equal for two policies exactly if their rules are. Campaigns store its digest.
    pub fn rules(&self) -> String {
        format!("{:?}", (&self.clang, &self.dpcpp))
    }
}

impl Target<'_> {
    /// The wave size in which `kernel` runs. Its own features go before the options, as they do in LLVM.
    pub fn wave_size_of(self, kernel: &Function) -> WaveSize {
        let own = kernel.attributes.value("target-features").and_then(WaveSize::in_features);
        own.filter(|it| self.config.arch.wave_sizes().contains(it)).unwrap_or(self.config.wave)
    }

    /// What the policy lets this compiler assume with these options.
    pub fn assumptions(self) -> Assumptions {
        let Self { version, config, policy } = self;
        let (rules, major) = match (config.lang, &policy.dpcpp) {
            (Lang::Sycl, Some(rules)) => (rules, version.major),
            (Lang::Sycl, None) => return Self { policy: Policy::built_in(), ..self }.assumptions(),
            (Lang::Hip | Lang::HipApi, _) => (&policy.clang, release_of_atomics(version)),
        };
        let (entry, model) = (rules.entry(major), format!("-fp-model={}", config.fp_model));
        let implied = config.fp_atomics_options().iter().copied().chain([&*model]);
        let granted = rules.granted(major, implied.chain(config.flags.iter().map(String::as_str)));
        let [coarse, local, flush, flush_mode] =
            [Permission::Coarse, Permission::Local, Permission::Flush, Permission::FlushMode]
                .map(|it| granted.contains(&it));
        let marks_functions = entry.unsafe_function_attribute && coarse && flush;
        let name = policy.file.as_deref().unwrap_or("built-in");
        Assumptions {
            citation: format!("the {name} policy's entry for {}", entry.name),
            waivers: Waivers {
                no_fine_grained_memory: coarse,
                no_remote_memory: local,
                ignore_denormal_mode: flush || flush_mode,
                unsafe_fp_atomics: marks_functions,
            },
            atomic_attribute: entry.atomic_attribute,
            conventions: Conventions {
                one_address_space: entry.one_address_space,
                guards_integer_atomics: entry.guards_integer_atomics,
                flush_mode,
                marks_functions,
                prebuilt_atomics: config.lang == Lang::Sycl,
            },
        }
    }
}

/// The clang release whose treatment of atomics this compiler has. A vendor's branch or a snapshot
/// may be from before or after the change that added the `-fatomic-*` options and their defaults.
fn release_of_atomics(version: &Version) -> u32 {
    match version.has_atomic_options {
        true => version.major.max(Version::ATOMIC_OPTIONS_SINCE),
        false => version.major.min(Version::ATOMIC_OPTIONS_SINCE - 1),
    }
}

fn covering_each_version_once<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<Releases>, D::Error> {
    const RULE: &str =
        "`through` must rise from each release to the next, and be absent from the last alone";
    let releases = Vec::<Releases>::deserialize(from)?;
    let ends = releases.iter().map(|it| it.through.unwrap_or(u32::MAX));
    let covers = ends.clone().next_back() == Some(u32::MAX) && ends.is_sorted_by(|a, b| a < b);
    covers.then_some(releases).ok_or_else(|| D::Error::custom(RULE))
}

impl Rules {
    fn entry(&self, major: u32) -> &Releases {
        let older = self.releases.partition_point(|it| it.through.is_some_and(|end| end < major));
        &self.releases[older]
    }

    fn granted<'a>(
        &self,
        major: u32,
        flags: impl Iterator<Item = &'a str>,
    ) -> BTreeSet<Permission> {
        let mut granted = self.entry(major).granted.clone();
        let known = self.options.iter().filter(|it| {
            it.from.is_none_or(|from| from <= major) && it.through.is_none_or(|end| major <= end)
        });
        for flag in flags {
            for switch in known.clone() {
                if switch.on.iter().any(|it| it == flag) {
                    granted.extend(&switch.grants);
                } else if switch.off.iter().any(|it| it == flag) {
                    granted.retain(|it| !switch.grants.contains(it));
                }
            }
        }
        granted
    }
}

#[cfg(test)]
mod tests;
