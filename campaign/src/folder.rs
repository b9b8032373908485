//! Locks a campaign's folder, and moves earlier results aside without touching the user's own files.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use regex::regex;
use wavesmith_report::OVERVIEWS;
use wavesmith_report::summary::{BlockCoverage, Summary};
use wavesmith_storage::{
    COVERAGE_CORPUS, FINDINGS, FROZEN_CORPUS, finding_folder, is_taken, set_aside,
};
use wavesmith_triage::Finding;

use crate::corpus::{Corpus, inputs_under};
use crate::state::State;

/// The subfolder that holds a description of each panic in wavesmith itself.
pub(crate) const PANICS: &str = "our-bugs";

/// A folder that no other campaign can use while this value lives. The lock ends with the process.
pub(crate) struct OutputFolder<'a> {
    path: &'a Path,
    _lock: File,
}

/// Creates a campaign's folder and checks that it is writable, before any work is spent on results.
pub fn prepare_folder(out: &Path) -> Result<()> {
    let findings = out.join(FINDINGS);
    let writable =
        std::fs::create_dir_all(&findings).and_then(|()| tempfile::tempfile_in(&findings));
    let explain = |cause| {
        anyhow!("cannot write to {}: {cause}. Choose another folder with --out.", out.display())
    };
    writable.map(drop).map_err(explain)
}

/// Returns the folder for `finding` in `out`, after moving aside any report that would be overwritten.
pub(crate) fn make_room_for(finding: &Finding, out: &Path) -> Result<PathBuf> {
    let folder = finding_folder(out, &finding.id);
    wavesmith_report::set_aside_report(finding, &folder)?;
    Ok(folder)
}

impl<'a> OutputFolder<'a> {
    pub(crate) fn lock(path: &'a Path) -> Result<Self> {
        prepare_folder(path)?;
        let lock = fs_err::File::options().create(true).append(true).open(path.join(".lock"))?;
        let lock = lock.into_file();
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another campaign is running in {}. Wait for it, or choose another folder with --out.",
                path.display()
            ),
            Err(TryLockError::Error(cause)) => {
                bail!("cannot lock {}: {cause}. Choose another folder with --out.", path.display())
            }
        }
    }

    /// Loads the state of the campaign in the folder, if there is one. It is an error if a campaign
    /// would replace files that are damaged, or that no campaign wrote.
    pub(crate) fn load_state(&self) -> Result<Option<State>> {
        if self.has(Summary::FILE) {
            Summary::load(self.path)?;
        } else if !self.has(State::FILE)
            && let Some(name) = self.results()?.first()
        {
            return Err(self.foreign_file_error(name));
        }
        if !self.has(State::FILE) {
            return Ok(None);
        }
        let state = State::load(self.path)?;
        let files =
            state.findings().map(|it| finding_folder(self.path, &it.id).join(Finding::FILE));
        files.filter(|it| it.exists()).try_for_each(|it| Finding::load(&it).map(drop))?;
        Ok(Some(state))
    }

    /// The campaign's copy of its corpus, if it has one.
    pub(crate) fn frozen_corpus(&self) -> Option<PathBuf> {
        Some(self.path.join(FROZEN_CORPUS)).filter(|it| it.exists())
    }

    /// Makes room for a new campaign, by moving any other to `earlier/N`, and copies its `corpus`.
    /// Files that no campaign wrote stay where they are.
    pub(crate) fn clear(&self, corpus: &Corpus) -> Result<()> {
        let frozen = self.entries(FROZEN_CORPUS, |it| is_named_by_digest(it, "bin"))?;
        if let Some(folder) = self.frozen_corpus().filter(|_| corpus.digest().is_some()) {
            for (file, _) in inputs_under(&folder)? {
                let name = file.strip_prefix(self.path)?;
                if !frozen.contains(name) {
                    return Err(self.foreign_file_error(name));
                }
            }
        }
        // These move last, so that after a kill the folder is still recognised as a campaign.
        let records = [State::FILE, Summary::FILE].into_iter().filter(|it| self.has(it));
        let names = self.results()?.into_iter().chain(frozen).chain(records.map(PathBuf::from));
        let names = Vec::from_iter(names);
        set_aside(self.path, &names)?;
        for emptied in [PANICS, FROZEN_CORPUS, COVERAGE_CORPUS] {
            if names.iter().any(|it| it.starts_with(emptied)) {
                // This fails, as it should, if the subfolder holds other files.
                let _ = std::fs::remove_dir(self.path.join(emptied));
            }
        }
        corpus.save(&self.path.join(FROZEN_CORPUS))
    }

    /// The findings, panics, coverage and overviews in the folder, as relative paths.
    fn results(&self) -> Result<Vec<PathBuf>> {
        let findings = self.entries(FINDINGS, |it| is_taken(&it.join(Finding::FILE)))?;
        let panics = self.entries(PANICS, |it| is_named_by_digest(it, "txt"))?;
        let corpus = self.entries(COVERAGE_CORPUS, |it| is_named_by_digest(it, "bin"))?;
        let files = OVERVIEWS.into_iter().chain([BlockCoverage::FILE]).filter(|it| self.has(it));
        Ok(files.map(PathBuf::from).chain(findings).chain(panics).chain(corpus).collect())
    }

    /// The entries of the subfolder `name` that are `wanted`, as paths relative to the folder.
    fn entries(&self, name: &str, wanted: impl Fn(&Path) -> bool) -> Result<BTreeSet<PathBuf>> {
        let (folder, mut found) = (self.path.join(name), BTreeSet::new());
        if folder.is_dir() {
            for entry in fs_err::read_dir(folder)? {
                let name = Path::new(name).join(entry?.file_name());
                found.extend(wanted(&self.path.join(&name)).then_some(name));
            }
        }
        Ok(found)
    }

    fn has(&self, name: &str) -> bool {
        is_taken(&self.path.join(name))
    }

    fn foreign_file_error(&self, name: &Path) -> anyhow::Error {
        anyhow!(
            "{} does not belong to a campaign, and would be overwritten or mistaken for a part of one. Choose another folder with --out.",
            self.path.join(name).display()
        )
    }
}

fn is_named_by_digest(file: &Path, extension: &str) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    file.extension().is_some_and(|it| it == extension) && regex!("^[0-9a-f]{16}$").is_match(&stem)
}
