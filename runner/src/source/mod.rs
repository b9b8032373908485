//! A program that comes as text: HIP, SYCL or LLVM IR.
//!
//! It has no tree to say what it means. So each compiler builds it twice: once without the optimiser,
//! which gives the reference and the kernel's signature, and once as a user would. The kernel is
//! launched as a [`LaunchFile`] says, and what that leaves out is guessed. Any other function is
//! given a kernel that calls it.

mod arguments;
mod author;
mod choice;
mod dump;
mod gpu;
mod guess;
mod harness;
mod launch_file;
mod module;
mod plan;
mod reference;
mod run_lines;
mod runner;
mod spirv;
mod unit;
mod unsuitable;

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use regex::regex;
use serde::{Deserialize, Serialize};
use wavesmith_toolchain::{Compiler, Config, Lang, Start};

use self::run_lines::RunLines;
use crate::language;

pub use choice::NoFunction;
pub use dump::Dump;
pub use guess::any_launch;
pub use launch_file::LaunchFile;
pub use module::SourceModule;
pub use plan::{Planner, Route};
pub use runner::{Behaviour, SourceRunner};
pub use unsuitable::Unsuitable;

const LARGEST_FILE: u64 = 16 << 20;

/// A file, and which of its functions to launch and how.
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
    /// The name of the one kernel or other function that is meant.
    pub kernel: Option<String>,
    /// Its launch, in place of the guesses.
    #[serde(default, deserialize_with = "LaunchFile::embedded")]
    pub launch: Option<LaunchFile>,
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (name, metadata) = (path.display(), fs_err::metadata(path)?);
    ensure!(metadata.is_file(), "{name} is not a file");
    ensure!(
        metadata.len() <= LARGEST_FILE,
        "{name} is over the limit of {} MiB",
        LARGEST_FILE >> 20
    );
    Ok(fs_err::read(path)?)
}

/// Reads a text file of bounded size, without its byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    ensure!(
        !bytes.contains(&0),
        "{} is binary or UTF-16. Give it as text, in UTF-8",
        path.display()
    );
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// What a file holds, as its extension tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// LLVM IR as text.
    Ir,
    /// LLVM IR as bitcode.
    Bitcode,
    /// HIP.
    Hip,
    /// C++, which may be HIP, SYCL or neither.
    Cpp,
}

impl FileKind {
    /// The kind of the file at `path`, if wavesmith reads such files.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ll" => Some(Self::Ir),
            "bc" => Some(Self::Bitcode),
            "hip" | "cu" => Some(Self::Hip),
            "cpp" | "cc" | "cxx" => Some(Self::Cpp),
            _ => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

impl Source {
    /// Reads a text file. Its language is the one `chosen`, or else what its name and includes suggest.
    pub fn load(path: &Path, chosen: &[Lang]) -> Result<Self> {
        let (text, name) = (read_text(path)?, path.display());
        let lang = match (FileKind::of(path), chosen) {
            (Some(FileKind::Ir), _) => return Ok(Self::of_ir(path, text)),
            (Some(FileKind::Bitcode) | None, _) => bail!(
                "cannot tell the language of {name}. Name HIP .hip or .cu, SYCL .cpp, and LLVM IR .ll or .bc"
            ),
            (_, [_, _, ..]) => bail!("{name} has one language. Give --lang only that"),
            (_, &[lang]) => lang,
            _ if regex!(r#"hip/hip_runtime\.h|include\s*<(hip|rocprim|hipcub)/"#)
                .is_match(&text) =>
            {
                Lang::HipApi
            }
            (Some(FileKind::Hip), _) => Lang::Hip,
            (Some(FileKind::Cpp), _) if text.contains("__global__") && !text.contains("sycl") => {
                Lang::HipApi
            }
            (Some(FileKind::Cpp), _) => Lang::Sycl,
        };
        ensure!(
            path.to_str().is_some_and(|it| !it.contains(['"', '\n', '\r'])),
            "clang cannot include {name}. Use a path in UTF-8, with no double quote or line break"
        );
        // By including the file, clang finds the headers beside it and names it in diagnostics.
        let header = if lang == Lang::HipApi { language(lang).header() } else { "" };
        let text = format!("{header}#include \"{name}\"\n");
        Ok(Self {
            file: name.to_string(),
            lang,
            start: Start::FrontEnd,
            text,
            kernel: None,
            launch: None,
        })
    }

    /// Reads a file of bitcode, which `compiler` turns into text.
    pub fn load_bitcode(path: &Path, compiler: &Compiler, config: &Config) -> Result<Self> {
        match compiler.disassemble(&read_bytes(path)?, config)? {
            Ok(text) => Ok(Self::of_ir(path, text)),
            Err(it) => bail!("{} cannot read {}: {}", compiler.name(), path.display(), it.headline),
        }
    }

    fn of_ir(path: &Path, mut text: String) -> Self {
        if let Some([pattern, replacement]) = RunLines::of(&text).and_then(|it| it.substitution) {
            text = text.replace(&pattern, &replacement);
        }
        let (file, lang) = (path.display().to_string(), Lang::default());
        Self { file, lang, start: Start::Optimiser, text, kernel: None, launch: None }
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
}
