//! One distinct bug, with the smallest case that shows it. This is `finding.json`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::Symptom;
use wavesmith_toolchain::{Compiler, CompilerSpec, Config, Libraries, Progress, Store};

use crate::Outcome;
use crate::known::Label;
use crate::stored::{Stored, files_named};
use crate::triage::{Blame, Key};

/// A finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Its name, which depends on its key alone.
    pub id: String,
    /// A line that says what is wrong.
    pub title: String,
    /// What tells it from other findings.
    pub key: Key,
    /// The known finding that it matches.
    pub known: Option<Label>,
    /// How many kernels of the campaign showed it. Those that were not reduced are counted with the
    /// latest that was, among those that looked alike.
    pub count: u64,
    /// The generated kernel that `case` came from.
    pub origin: Option<Origin>,
    /// The compiler that fails.
    pub compiler: CompilerRecord,
    /// A configuration in which it does.
    pub config: Config,
    /// How `case` fails there.
    pub symptom: Symptom,
    /// The pass at fault, once the case is reduced.
    pub blame: Option<Blame>,
    /// Where else `case` fails, and where it passes.
    pub matrix: Vec<MatrixEntry>,
    /// Whether `case` is reduced.
    pub reduced: bool,
    /// The kernel and its input.
    pub case: Case,
}

/// A generated kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    /// The campaign's seed.
    pub seed: u64,
    /// The kernel's index in it.
    pub index: u64,
}

/// A compiler, as it was when it was tested.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompilerRecord {
    /// What the user called it.
    pub name: String,
    /// Where it was.
    pub path: PathBuf,
    /// Its version line.
    pub version: String,
    /// Its major version.
    pub major: u32,
    /// The hash of its code.
    pub fingerprint: String,
    /// The headers and libraries that the user named for it.
    #[serde(default)]
    pub libraries: Libraries,
}

/// The outcome of a finding's case at one point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatrixEntry {
    /// The compiler's name.
    pub compiler: String,
    /// Its options.
    pub config: Config,
    /// Whether it fails in the finding's way.
    pub outcome: Outcome,
}

impl Stored for Finding {
    const FORMAT: u32 = 1;
    const KIND: &str = "finding";
}

impl Finding {
    /// Its file's name in its folder.
    pub const FILE: &str = "finding.json";

    /// The file that `path` names: itself, or the one in that folder.
    pub fn file_at(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(Self::FILE) } else { path.into() }
    }

    /// Reads and validates the finding in a folder or file.
    pub fn load(path: &Path) -> Result<Self> {
        let file = Self::file_at(path);
        let finding = Self::read(&file)?;
        finding.case.validate().with_context(|| format!("cannot use {}", file.display()))?;
        let agrees = finding.case.kernel.language == crate::language(finding.config.lang);
        ensure!(
            agrees,
            "cannot use {}: its kernel and its configuration differ in language",
            file.display()
        );
        Ok(finding)
    }

    /// Writes it to `file`.
    pub fn save(&self, file: &Path) -> Result<()> {
        self.write(file)
    }

    /// Every finding's file at or under `path`, in the order of their names.
    pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
        let files = files_named(Self::FILE, path)?;
        ensure!(
            !files.is_empty(),
            "{} holds no {}. Name a campaign's folder or a finding's",
            path.display(),
            Self::FILE
        );
        Ok(files)
    }
}

impl CompilerRecord {
    /// The record of `compiler`.
    pub fn of(compiler: &Compiler) -> Self {
        Self {
            name: compiler.name().into(),
            path: compiler.path().into(),
            version: compiler.version().text.clone(),
            major: compiler.version().major,
            fingerprint: compiler.fingerprint().into(),
            libraries: compiler.libraries().clone(),
        }
    }

    /// The compiler again: at its path, or on another machine by its name, as `clang@N`.
    pub fn resolve(&self, store: &Store, progress: &dyn Progress) -> Result<Compiler> {
        let spec = match self.path.exists() {
            true => CompilerSpec {
                name: Some(self.name.clone()),
                origin: wavesmith_toolchain::Origin::Program(self.path.clone()),
            },
            false => self.name.parse()?,
        };
        let missing = || {
            format!(
                "the finding's compiler, {}, is not here. Name one with --compiler",
                self.path.display()
            )
        };
        Ok(store
            .resolve(&spec, progress)
            .with_context(missing)?
            .with_libraries(self.libraries.clone()))
    }
}
