//! One distinct bug, with the smallest program that shows it. This is `finding.json`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use regex::regex;
use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Artifacts, Oracle, Policy, Symptom};
use wavesmith_runner::{Builder, Outcome, Program, Runner, unit};
use wavesmith_storage::{Stored, files_named};
use wavesmith_toolchain::{Compiler, CompilerSpec, Config, Libraries, Progress, Store, Version};

use crate::label::Label;
use crate::{Blame, Cause, History, Key};

/// A finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Its name, which depends only on its known bug, or else on its key.
    pub id: String,
    /// A line that says what is wrong.
    pub title: String,
    /// What tells it from other findings.
    pub key: Key,
    /// The known finding that it matches.
    pub known: Option<Label>,
    /// The names of the known bugs that it looks like, although no test shows it to be one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resembles: Vec<String>,
    /// If its campaign's baseline lacks it, whether the baseline's compiler has the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// How many kernels of the campaign showed it. Those that were not reduced are shared out
    /// among the findings of those that looked alike and were.
    pub count: u64,
    /// The generated kernel that the program came from.
    pub origin: Option<Origin>,
    /// The compiler that fails.
    pub compiler: CompilerRecord,
    /// A configuration in which it does.
    pub config: Config,
    /// The policy by which it was checked, unless that was the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    /// How the program fails there.
    pub symptom: Symptom,
    /// Set for a crash that does not show in every build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaky: Option<Flaky>,
    /// The first pass with which the program fails, once it is reduced.
    pub blame: Option<Blame>,
    /// Where the compiler went wrong, as far as that is known.
    #[serde(default)]
    pub cause: Cause,
    /// Where else the program fails, and where it passes.
    pub matrix: Vec<MatrixEntry>,
    /// Its outcome on each release that was installed, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<ReleaseOutcome>,
    /// Whether the program is reduced.
    pub reduced: bool,
    /// The kernel and its input.
    #[serde(flatten)]
    pub program: Program,
}

/// How often a crash showed when the same input was built again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaky {
    /// The builds that crashed.
    pub failed: u32,
    /// All of them.
    pub builds: u32,
}

impl fmt::Display for Flaky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { failed: 0, builds } => write!(f, "flaky: it did not repeat in {builds} builds"),
            Self { failed, builds } => write!(f, "flaky: it showed in {failed} of {builds} builds"),
        }
    }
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
    /// Whether it has the `-fatomic-*` options, if it is a vendor's build whose number says otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub has_atomic_options: Option<bool>,
    /// The hash of its code.
    pub fingerprint: String,
    /// The headers and libraries that the user named for it.
    #[serde(default)]
    pub libraries: Libraries,
}

/// The outcome of a finding's program with one builder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatrixEntry {
    /// The compiler's name.
    pub compiler: String,
    /// Its options.
    pub config: Config,
    /// Whether it fails in the finding's way.
    pub outcome: Outcome,
}

/// The outcome of a finding's program on a release, in the finding's own configuration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReleaseOutcome {
    /// The release, such as `clang@21`.
    pub release: String,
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

    /// The folder of the finding that a fuzzer's `artifact` shows.
    pub fn beside(artifact: &Path) -> PathBuf {
        artifact.with_added_extension("finding")
    }

    /// The file that `path` names: itself, the one in that folder, or the one beside that artifact.
    pub fn file_at(path: &Path) -> PathBuf {
        let folder = [path.into(), Self::beside(path)].into_iter().find(|it: &PathBuf| it.is_dir());
        folder.map_or_else(|| path.into(), |it| it.join(Self::FILE))
    }

    /// Reads and validates the finding in a folder or file.
    pub fn load(path: &Path) -> Result<Self> {
        let file = Self::file_at(path);
        let finding = Self::read(&file)?;
        finding.validate().with_context(|| format!("cannot use {}", file.display()))?;
        Ok(finding)
    }

    /// Refuses one that was damaged in a way that its format cannot show.
    pub fn validate(&self) -> Result<()> {
        self.program.case().map_or(Ok(()), Case::validate)?;
        let agrees = self.program.language() == wavesmith_runner::language(self.config.lang);
        ensure!(agrees, "its kernel and its configuration differ in language");
        ensure!(regex!(r"^[\w-]+$").is_match(&self.id), "its id cannot name a folder");
        Ok(())
    }

    /// The file in which its kernel fails, and the kernel's symbol there, if it does not fail alone.
    pub fn batch(&self) -> Result<Option<(&str, String)>> {
        let Some((batch, case)) = self.symptom.evidence.batch.as_ref().zip(self.program.case())
        else {
            return Ok(None);
        };
        let at = |index| unit(index, &case.kernel);
        // The kernels for declarations are numbered from 0, and each takes some lines.
        let numbered =
            || (0..batch.lines().count() as u64).map(at).find(|it| batch.contains(&it.source));
        let own = self.origin.map(|it| at(it.index)).or_else(numbered);
        let own = own.context("the finding does not say which kernel of its batch fails")?;
        Ok(Some((batch, own.name)))
    }

    /// Builds its program with `runner`: in its batch if it needs that, or else alone.
    pub fn build_with(&self, runner: &Runner) -> Result<Artifacts> {
        let Some((batch, symbol)) = self.batch()? else { return runner.build() };
        let Builder { compiler, config, .. } = runner.builder;
        Ok(Artifacts::new(&symbol, compiler.compile(batch, config)?))
    }

    /// `builder`, under the policy by which the finding was checked if that is known.
    pub fn with_own_policy(&self, builder: Builder) -> Builder {
        let policy = self.policy.as_ref().unwrap_or_else(|| Policy::built_in());
        match self.lacks_its_policy() {
            true => builder,
            false => Builder { policy: policy.clone().into(), ..builder },
        }
    }

    /// Whether it rests on a user's policy that it does not hold, as in the first release's files.
    pub fn lacks_its_policy(&self) -> bool {
        let cited = self.symptom.evidence.policy.as_deref();
        self.policy.is_none()
            && !matches!(self.symptom.oracle, Oracle::Crash | Oracle::Contract)
            && cited.is_some_and(|it| !it.starts_with("the built-in policy"))
    }

    /// The same finding, with how `flaky` its crash is noted in its title.
    #[must_use]
    pub fn with_flakiness(self, flaky: Option<Flaky>) -> Self {
        let suffix = flaky.map(|it| format!(" ({it})")).unwrap_or_default();
        Self { title: self.title + &suffix, flaky, ..self }
    }

    /// Whether its cause has been looked for, and something found. Release 0.1.0 never looked.
    pub fn is_diagnosed(&self) -> bool {
        !self.cause.is_unknown()
    }

    /// Its key, and the narrower one of its own symptom if it stands for several kinds of operation.
    /// A known bug may name either.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let narrower = self.symptom.evidence.lacks.as_ref();
        let narrower = narrower.map(|_| Key::new(&self.symptom, &self.config));
        [self.key.clone()].into_iter().chain(narrower)
    }

    /// Whether it is no known bug, or one that should have been gone.
    pub fn is_new(&self) -> bool {
        self.known.as_ref().is_none_or(|label| label.returned)
    }

    /// Every finding's file at or under `path`, in the order of their names.
    pub fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
        files_named(Self::FILE, path, "Name a campaign's folder or a finding's")
    }
}

impl CompilerRecord {
    /// The record of `compiler`.
    pub fn of(compiler: &Compiler) -> Self {
        let Version { major, has_atomic_options, .. } = *compiler.version();
        Self {
            name: compiler.name().into(),
            path: compiler.path().into(),
            version: compiler.version().text.clone(),
            major,
            has_atomic_options: Some(has_atomic_options)
                .filter(|&it| it != Version::of_release(major).has_atomic_options),
            fingerprint: compiler.fingerprint().into(),
            libraries: compiler.libraries().clone(),
        }
    }

    /// As much of its version as a policy asks about.
    pub fn as_version(&self) -> Version {
        let usual = Version::of_release(self.major);
        Version {
            has_atomic_options: self.has_atomic_options.unwrap_or(usual.has_atomic_options),
            ..usual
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
