//! Finds out which compilers and GPUs have a bug, and writes its report with main if that does.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wavesmith_gpu::Arch;
use wavesmith_runner::{Builder, Outcome};
use wavesmith_storage::Stored;
use wavesmith_toolchain::{Compiler, Config, InstalledReleases, Lang, Release, Silent, Store};
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Failing, Finding, Replay, survey, survey_releases};

use crate::causes::Reproducer;

/// Where each bug shows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The version of the build of LLVM's main branch that was tried.
    pub main: String,
    /// The bugs, by name.
    pub bugs: BTreeMap<String, Presence>,
}

impl Stored for Survey {
    const FORMAT: u32 = 1;
    const KIND: &str = "survey of bugs";
}

impl Survey {
    /// Its name in the corpus.
    pub const FILE: &str = "survey.json";
}

/// Where one bug shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Presence {
    /// The language of its reproducer.
    pub lang: Lang,
    /// The GPUs for which that fails, with main if that has the bug and otherwise with its own compiler.
    pub gpus: Vec<Arch>,
    /// The releases with which it fails.
    pub releases: Vec<String>,
    /// What main makes of it. That is not tried if the reproducer needs a library.
    pub main: Option<Outcome>,
}

impl Presence {
    /// Whether it shows on main or in the newest DPC++.
    pub fn is_live(&self) -> bool {
        let newest_dpcpp = Release::all().next_back().map(|it| it.to_string());
        self.main == Some(Outcome::Fails)
            || newest_dpcpp.is_some_and(|it| self.releases.contains(&it))
    }
}

/// Tries bugs on main and on every release.
pub struct Surveyor {
    main: Compiler,
    releases: InstalledReleases,
    known: KnownList,
}

impl Surveyor {
    /// Installs the releases that are missing.
    pub fn new(main: Compiler, known: KnownList) -> Result<Self> {
        let store = Store::user()?;
        for release in Release::all() {
            store.resolve(&release.into(), &Silent)?;
        }
        Ok(Self { main, releases: InstalledReleases::of(store), known })
    }

    /// Surveys the bug that `reproducers` show, and writes its report to `report`.
    pub fn survey(&self, reproducers: &[&Reproducer], report: &Path) -> Result<Presence> {
        let mut tried = Vec::new();
        for reproducer in reproducers {
            let own = reproducer.confirm()?;
            let (main, on_main) = self.try_main(&own, &reproducer.bug)?.unzip();
            let is_live = main == Some(Outcome::Fails);
            tried.push((on_main.flatten().unwrap_or(own), main));
            if is_live {
                break;
            }
        }
        // A bug is fixed only if every reproducer passes.
        let rank =
            |it: &Option<Outcome>| (*it != Some(Outcome::Fails), *it == Some(Outcome::Passes));
        let (failing, main) =
            tried.into_iter().min_by_key(|it| rank(&it.1)).context("no reproducer")?;

        let builder = failing.builder.clone();
        // Each further build of a hang would take the whole limit.
        if failing.symptom.is_resource_limit() {
            let finding = failing.into_finding();
            write_report(report, |it| wavesmith_report::write_brief(&finding, &builder, it))?;
            let (Config { lang, arch, .. }, releases) = (builder.config, Vec::new());
            return Ok(Presence { lang, gpus: vec![arch], releases, main });
        }
        let mut finding = [failing.diagnose(true)?];
        survey_releases(&mut finding, &builder, &self.releases)?;
        survey(&mut finding, &on_each_gpu(&builder)?)?;
        let [mut finding] = finding;
        finding.suspect_functions(&builder)?;
        write_report(report, |it| wavesmith_report::write(&finding, &builder, it))?;

        let gpus = finding.matrix.iter().filter(|it| it.outcome == Outcome::Fails);
        let gpus = Vec::from_iter(gpus.map(|it| it.config.arch));
        ensure!(gpus.contains(&builder.config.arch), "it did not fail a second time");
        let releases = finding.releases.into_iter().filter(|it| it.outcome == Outcome::Fails);
        let releases = releases.map(|it| it.release).collect();
        Ok(Presence { lang: builder.config.lang, gpus, releases, main })
    }

    /// The outcome of `own` on main, with the failure there if that passes a test of the known `bug`.
    fn try_main(&self, own: &Failing, bug: &str) -> Result<Option<(Outcome, Option<Failing>)>> {
        if own.builder.config.lang != Lang::Hip {
            return Ok(None);
        }
        let builder = Builder { compiler: self.main.clone(), ..own.builder.clone() };
        let stored = own.clone().into_finding();
        let Replay { outcome, .. } = Replay::of(&stored, &builder)?;
        if outcome != Outcome::Fails {
            return Ok(Some((outcome, None)));
        }
        let relabelled =
            self.known.relabel(&Finding { reduced: true, ..stored }, &builder, &outcome)?;
        if relabelled.known.is_none_or(|it| it.name != bug) {
            let reason = "it fails, but passes none of the bug's tests";
            return Ok(Some((Outcome::Inconclusive(reason.into()), None)));
        }
        let (program, symptom) = (relabelled.program, relabelled.symptom);
        Ok(Some((outcome, Some(Failing { builder, program, symptom }))))
    }
}

/// `own` for each GPU that has its wave size and takes its flags.
fn on_each_gpu(own: &Builder) -> Result<Vec<Builder>> {
    let mut builders = Vec::new();
    for arch in Arch::EMULATED.into_iter().filter(|it| it.wave_sizes().contains(&own.config.wave)) {
        let config = Config { arch, ..own.config.clone() };
        if own.compiler.can_build(&config) && own.compiler.accepts_config(&config)? {
            builders.push(own.with_config(config));
        }
    }
    Ok(builders)
}

/// Keeps only the report of what a finding's folder would hold, since that has all that an issue needs.
fn write_report(file: &Path, write_folder: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_folder(folder.path())?;
    file.parent().into_iter().try_for_each(fs_err::create_dir_all)?;
    Ok(fs_err::write(file, wavesmith_report::report_alone(folder.path())?)?)
}
