//! Reads `corpus/labels.toml`, whose first lines describe its format.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use wavesmith_gpu::{Arch, WaveSize};
use wavesmith_oracle::{Policy, Symptom};
use wavesmith_runner::source::{LaunchFile, Source, SourceRunner};
use wavesmith_runner::{Builder, Program};
use wavesmith_toolchain::{Compiler, Config, FpAtomics, Host, OptLevel, Silent, Start, Store};
use wavesmith_triage::{Failing, Finding};

/// The compiler of a source whose entry names none.
const USUAL_COMPILER: &str = "clang@23";
/// What an entry calls a build of LLVM's main branch, and the variable that has the path of one.
const MAIN: [&str; 2] = ["main", "WAVESMITH_CLANG_MAIN"];

/// The build of LLVM's main branch that the environment names.
pub fn main_branch() -> Result<Compiler> {
    resolve(&format!("{}={}", MAIN[0], std::env::var(MAIN[1]).context(MAIN[1])?))
}

fn resolve(spec: &str) -> Result<Compiler> {
    Ok(Store::user()?.resolve(&spec.parse()?, &Silent)?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BugEntry {
    culprits: Vec<String>,
    instruction: Option<String>,
    reproducers: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    file: PathBuf,
    compiler: Option<String>,
    arch: Option<Arch>,
    wave: Option<WaveSize>,
    host: Option<Host>,
    fp_atomics: Option<FpAtomics>,
    opt: Option<OptLevel>,
    flags: Option<Vec<String>>,
    start: Option<Start>,
    rule: Option<String>,
    culprits: Option<Vec<String>>,
    instruction: Option<String>,
}

/// A program that shows a known bug, with what triage should say of it.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// The bug's name in the known list.
    pub bug: String,
    /// The passes that may be named, or `front-end` or `library`.
    pub culprits: Vec<String>,
    /// What the wrong instruction looks like, if the symptom is a wrong value.
    pub instruction: Option<Regex>,
    corpus: PathBuf,
    entry: Entry,
}

/// Every labelled reproducer.
#[derive(Clone, Debug)]
pub struct Labels(pub Vec<Reproducer>);

impl Labels {
    /// Reads the labels of the folder `corpus`.
    pub fn load(corpus: &Path) -> Result<Self> {
        let file = corpus.join("labels.toml");
        let bugs: BTreeMap<String, BugEntry> = toml::from_str(&fs_err::read_to_string(&file)?)
            .with_context(|| format!("cannot read {}", file.display()))?;
        let mut all = Vec::new();
        for (bug, BugEntry { culprits, instruction, reproducers }) in bugs {
            for entry in reproducers {
                let pattern = entry.instruction.as_deref().or(instruction.as_deref());
                all.push(Reproducer {
                    bug: bug.clone(),
                    culprits: entry.culprits.as_ref().unwrap_or(&culprits).clone(),
                    instruction: pattern.map(Regex::new).transpose()?,
                    corpus: corpus.into(),
                    entry,
                });
            }
        }
        Ok(Self(all))
    }
}

impl fmt::Display for Reproducer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Entry { file, compiler, opt, flags, .. } = &self.entry;
        write!(f, "{}", file.display())?;
        compiler.iter().try_for_each(|it| write!(f, " {it}"))?;
        opt.iter().try_for_each(|it| write!(f, " -O{it}"))?;
        flags.iter().flatten().try_for_each(|it| write!(f, " {it}"))
    }
}

impl Reproducer {
    /// Its finding or its source.
    pub fn path(&self) -> PathBuf {
        self.corpus.join(&self.entry.file)
    }

    /// Whether its compiler is at hand. wavesmith cannot download one that is not released.
    pub fn can_be_built(&self) -> bool {
        !self.needs_main() || std::env::var_os(MAIN[1]).is_some()
    }

    fn needs_main(&self) -> bool {
        self.entry.compiler.as_deref() == Some(MAIN[0])
    }

    /// Builds it, and sees it fail. It is an error if it does not.
    pub fn confirm(&self) -> Result<Failing> {
        let path = self.path();
        match path.extension().is_some_and(|it| it == "json") {
            true => self.confirm_finding(Finding::load(&path)?),
            false => self.confirm_source(&path),
        }
    }

    fn confirm_finding(&self, finding: Finding) -> Result<Failing> {
        let Finding { compiler, config, program, symptom, .. } = finding;
        let builder = self.builder(&compiler.name, config)?;
        let verdict = program.run(&builder)?;
        let symptom = match verdict.find_same_kind(&symptom).filter(|_| self.entry.rule.is_none()) {
            Some(same) => same.clone(),
            None => self.choose(verdict.symptoms)?,
        };
        Ok(Failing { builder, program, symptom })
    }

    fn confirm_source(&self, path: &Path) -> Result<Failing> {
        let is_alone = path.file_stem().is_some_and(|it| it == "kernel");
        let launch =
            if is_alone { path.with_file_name("launch.json") } else { path.with_extension("json") };
        let launch = launch.exists().then(|| LaunchFile::load(&launch)).transpose()?;
        let loaded = Source::load(path, &[])?;
        let source = Source { launch, start: self.entry.start.unwrap_or(loaded.start), ..loaded };
        let builder =
            self.builder(USUAL_COMPILER, Config { lang: source.lang, ..Config::default() })?;
        let runner = SourceRunner::new(&source, &builder)??;
        let (artifacts, verdict) = runner.run(source.start)?;
        let symptom = self.choose(verdict.symptoms)?;
        let copy = runner.reproducers(source.start, &artifacts, &symptom)?.into_iter().next();
        let program = Program::Source(copy.context("it cannot be preprocessed")?);
        Ok(Failing { builder, program, symptom })
    }

    /// The builder of `compiler` and `config`, with whatever the entry sets in their place.
    fn builder(&self, compiler: &str, config: Config) -> Result<Builder> {
        let entry = self.entry.clone();
        let compiler = match self.needs_main() {
            true => main_branch()?,
            false => resolve(entry.compiler.as_deref().unwrap_or(compiler))?,
        };
        let config = Config {
            arch: entry.arch.unwrap_or(config.arch),
            wave: entry.wave.or(entry.arch.map(Arch::default_wave_size)).unwrap_or(config.wave),
            host: entry.host.unwrap_or(config.host),
            fp_atomics: entry.fp_atomics.unwrap_or(config.fp_atomics),
            opt: entry.opt.unwrap_or(config.opt),
            flags: entry.flags.unwrap_or(config.flags),
            ..config
        };
        Ok(Builder { compiler, config, policy: Policy::built_in().clone().into() })
    }

    /// The symptom that breaks the entry's rule, or else the gravest.
    fn choose(&self, symptoms: Vec<Symptom>) -> Result<Symptom> {
        let rule = self.entry.rule.as_ref();
        let fits = |it: &Symptom| rule.is_none_or(|rule| it.rule.name.to_string() == *rule);
        symptoms.into_iter().filter(fits).min_by_key(|it| it.class).context("it does not fail")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use wavesmith_triage::known::KnownList;

    use super::*;

    #[test]
    fn every_known_bug_has_a_labelled_reproducer() {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
        let Labels(all) = Labels::load(&corpus).unwrap();
        let known = KnownList::built_in().unwrap();
        assert_eq!(
            BTreeSet::from_iter(all.iter().map(|it| &it.bug)),
            BTreeSet::from_iter(known.entries().iter().map(|it| &it.name))
        );
        for reproducer in all {
            assert!(reproducer.path().is_file(), "{reproducer} is missing");
        }
    }
}
