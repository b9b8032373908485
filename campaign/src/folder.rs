//! A campaign's folder: who may write to it, and what becomes of what it held.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use regex::regex;
use wavesmith_report::OVERVIEWS;
use wavesmith_report::summary::Summary;
use wavesmith_storage::{FROZEN_CORPUS, is_taken, set_aside};
use wavesmith_triage::Finding;

use super::Ledger;
use super::own_bug::OWN_BUGS;
use crate::corpus::{Corpus, inputs_under};

pub(super) const FINDINGS: &str = "findings";

/// A folder that no other campaign can claim while this lives. The lock ends with the process.
pub(super) struct Folder<'a> {
    path: &'a Path,
    _lock: File,
}

/// Creates the folder for a campaign, so that no work is done whose results could not be kept.
pub fn prepare_folder(out: &Path) -> Result<()> {
    let findings = out.join(FINDINGS);
    let writable =
        std::fs::create_dir_all(&findings).and_then(|()| tempfile::tempfile_in(&findings));
    let cure = |cause| {
        anyhow!("cannot write to {}: {cause}. Choose another folder with --out.", out.display())
    };
    writable.map(drop).map_err(cure)
}

/// The folder of the finding `id` in a campaign's.
pub(super) fn folder_of(campaign: &Path, id: &str) -> PathBuf {
    campaign.join(FINDINGS).join(id)
}

/// Whether both name one folder that exists.
pub(super) fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

impl<'a> Folder<'a> {
    pub(super) fn claim(path: &'a Path) -> Result<Self> {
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

    /// The ledger of the campaign that it holds, if any. Refuses files that a campaign would replace
    /// and that are damaged, or are not a campaign's.
    pub(super) fn ledger(&self) -> Result<Option<Ledger>> {
        if self.has(Summary::FILE) {
            Summary::load(self.path)?;
        } else if !self.has(Ledger::FILE)
            && let Some(name) = self.results()?.first()
        {
            return Err(self.in_the_way(name));
        }
        if !self.has(Ledger::FILE) {
            return Ok(None);
        }
        let ledger = Ledger::load(self.path)?;
        let files = ledger.findings().map(|it| folder_of(self.path, &it.id).join(Finding::FILE));
        files.filter(|it| it.exists()).try_for_each(|it| Finding::load(&it).map(drop))?;
        Ok(Some(ledger))
    }

    /// Its copy of the corpus, if it has one.
    pub(super) fn frozen_corpus(&self) -> Option<PathBuf> {
        Some(self.path.join(FROZEN_CORPUS)).filter(|it| it.exists())
    }

    /// Makes room for a new campaign, by moving any other to `earlier/N`, and freezes its `corpus`.
    /// Files that no campaign wrote stay where they are.
    pub(super) fn clear(&self, corpus: &Corpus) -> Result<()> {
        let frozen = self.entries(FROZEN_CORPUS, |it| is_named_by_digest(it, "bin"))?;
        if let Some(folder) = self.frozen_corpus().filter(|_| corpus.digest().is_some()) {
            for (file, _) in inputs_under(&folder)? {
                let name = file.strip_prefix(self.path)?;
                if !frozen.contains(name) {
                    return Err(self.in_the_way(name));
                }
            }
        }
        // These go last, so that a kill leaves a folder that is still seen to hold a campaign.
        let records = [Ledger::FILE, Summary::FILE].into_iter().filter(|it| self.has(it));
        let names = self.results()?.into_iter().chain(frozen).chain(records.map(PathBuf::from));
        let names = Vec::from_iter(names);
        set_aside(self.path, &names)?;
        for emptied in [OWN_BUGS, FROZEN_CORPUS] {
            if names.iter().any(|it| it.starts_with(emptied)) {
                // It stays if it holds anything else.
                let _ = std::fs::remove_dir(self.path.join(emptied));
            }
        }
        corpus.save(&self.path.join(FROZEN_CORPUS))
    }

    /// The findings, panics and overviews that it holds, by their paths within it.
    fn results(&self) -> Result<Vec<PathBuf>> {
        let findings = self.entries(FINDINGS, |it| is_taken(&it.join(Finding::FILE)))?;
        let panics = self.entries(OWN_BUGS, |it| is_named_by_digest(it, "txt"))?;
        let overviews = OVERVIEWS.into_iter().filter(|it| self.has(it)).map(PathBuf::from);
        Ok(overviews.chain(findings).chain(panics).collect())
    }

    /// The entries of its subfolder `name` that are `wanted`, by their paths within it.
    fn entries(&self, name: &str, wanted: impl Fn(&Path) -> bool) -> Result<BTreeSet<PathBuf>> {
        let (folder, mut found) = (self.path.join(name), BTreeSet::new());
        for entry in
            folder.is_dir().then(|| fs_err::read_dir(folder)).transpose()?.into_iter().flatten()
        {
            let entry = entry?;
            found.extend(wanted(&entry.path()).then(|| Path::new(name).join(entry.file_name())));
        }
        Ok(found)
    }

    fn has(&self, name: &str) -> bool {
        is_taken(&self.path.join(name))
    }

    fn in_the_way(&self, name: &Path) -> anyhow::Error {
        anyhow!(
            "{} is no campaign's, and would be overwritten or taken for one's. Choose another folder with --out.",
            self.path.join(name).display()
        )
    }
}

fn is_named_by_digest(file: &Path, extension: &str) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    file.extension().is_some_and(|it| it == extension) && regex!("^[0-9a-f]{16}$").is_match(&stem)
}
