//! A program that comes as text: HIP, SYCL or LLVM IR.
//!
//! It has no tree to say what it means. So each compiler builds it twice: once without the optimiser,
//! which gives the reference and the kernel's signature, and once as a user would. The kernel is
//! launched as a [`LaunchFile`] says, or else on a few seeded guesses.

mod arguments;
mod author;
mod dump;
mod gpu;
mod guess;
mod kernel_name;
mod launch_file;
mod reference;
mod runner;
mod spirv;

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_ir_text::target_triple;
use wavesmith_toolchain::{Config, Lang, OptLevel, Start};

use self::gpu::Wanted;
use crate::{Axes, language};

pub use dump::Dump;
pub use guess::any_launch;
pub use launch_file::LaunchFile;
pub use reference::Unsuitable;
pub use runner::{Behaviour, SourceRunner};

const LARGEST_FILE: u64 = 16 << 20;

/// One kernel of a file, and how to launch it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    /// The file that it came from, for messages.
    pub file: String,
    /// The language of the compilers that it needs. Any clang takes IR.
    pub lang: Lang,
    /// Where it enters the compiler.
    pub start: Start,
    /// What the compiler reads.
    pub text: String,
    /// The kernel's name, which a file with one kernel can do without.
    pub kernel: Option<String>,
    /// Its launch, in place of the guesses.
    #[serde(default, deserialize_with = "LaunchFile::embedded")]
    pub launch: Option<LaunchFile>,
}

/// Reads a text file of bounded size, without its byte order mark.
fn read_text(path: &Path) -> Result<String> {
    let (name, metadata) = (path.display(), fs_err::metadata(path)?);
    ensure!(metadata.is_file(), "{name} is not a file");
    ensure!(
        metadata.len() <= LARGEST_FILE,
        "{name} is over the limit of {} MiB",
        LARGEST_FILE >> 20
    );
    let bytes = fs_err::read(path)?;
    ensure!(!bytes.contains(&0), "{name} is binary or UTF-16. Give it as text, in UTF-8");
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

impl Source {
    /// Reads a file. Its language is the one `chosen`, or else what its name and includes suggest.
    pub fn load(path: &Path, chosen: &[Lang]) -> Result<Self> {
        let (text, name) = (read_text(path)?, path.display());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let lang = match (extension.to_str(), chosen) {
            (Some("ll"), _) => None,
            (_, [_, _, ..]) => bail!("{name} has one language. Give --lang only that"),
            (Some("hip" | "cpp"), &[lang]) => Some(lang),
            (Some("hip" | "cpp"), _) if text.contains("hip/hip_runtime.h") => Some(Lang::HipApi),
            (Some("hip"), _) => Some(Lang::Hip),
            (Some("cpp"), _) => Some(Lang::Sycl),
            _ => bail!(
                "cannot tell the language of {name}. Name HIP .hip, SYCL .cpp, and LLVM IR .ll"
            ),
        };
        let can_include = path.to_str().is_some_and(|it| !it.contains(['"', '\n', '\r']));
        ensure!(
            can_include || lang.is_none(),
            "clang cannot include {name}. Use a path in UTF-8, with no double quote or line break"
        );
        let (start, text) = match lang {
            None => (Start::Optimiser, text),
            // By including the file, clang finds the headers beside it and names it in diagnostics.
            Some(lang) => {
                let needs_header = lang == Lang::HipApi;
                let header = if needs_header { language(lang).header() } else { "" };
                (Start::FrontEnd, format!("{header}#include \"{name}\"\n"))
            }
        };
        let (file, lang) = (name.to_string(), lang.unwrap_or_default());
        Ok(Self { file, lang, start, text, kernel: None, launch: None })
    }

    /// Whether it is LLVM IR.
    pub fn is_ir(&self) -> bool {
        self.start != Start::FrontEnd
    }

    /// The ways to build it. IR is built as llc would and also as clang would, since the optimiser
    /// often undoes the very pattern that it was written to test.
    pub fn starts(&self) -> &'static [Start] {
        if self.is_ir() { &[Start::BackEnd, Start::Optimiser] } else { &[Start::FrontEnd] }
    }

    /// Those of the chosen configurations that suit it. IR has its host and its permissions built
    /// in, and often its GPU.
    pub fn configs(&self, axes: &Axes) -> Result<Vec<Config>> {
        let mut configs = axes.configs(OptLevel::O2);
        if !self.is_ir() {
            return Ok(configs);
        }
        let Config { host, fp_atomics, .. } = configs[0];
        configs.retain(|it| (it.host, it.fp_atomics) == (host, fp_atomics));
        if let Some(wanted) = target_triple(&self.text).and_then(Wanted::by_triple) {
            configs.retain(|it| wanted.admits(it.arch));
            ensure!(!configs.is_empty(), "{self} has {wanted}, which --arch leaves out");
        }
        Ok(configs)
    }
}
