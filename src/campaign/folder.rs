//! A campaign's folder: who may write to it, and what becomes of what it held.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::own_bug::OWN_BUGS;
use super::{Ledger, Summary};
use crate::Finding;
use crate::corpus::Corpus;
use crate::report::OVERVIEWS;
use crate::stored::{EARLIER, FROZEN_CORPUS};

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
        let lock = fs_err::File::create(path.join(".lock"))?.into_file();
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
        let has = |name: &&str| self.path.join(name).exists();
        if has(&Summary::FILE) {
            Summary::load(self.path)?;
        }
        if !has(&Ledger::FILE) {
            if let Some(name) = OVERVIEWS.into_iter().find(has).filter(|_| !has(&Summary::FILE)) {
                let file = self.path.join(name);
                bail!(
                    "{} is no campaign's, and would be overwritten. Choose another folder with --out.",
                    file.display()
                );
            }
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
    pub(super) fn clear(&self, corpus: &Corpus) -> Result<()> {
        // These go last, so that a kill leaves a folder that is still seen to hold a campaign.
        let records = [Ledger::FILE, Summary::FILE];
        if records.iter().any(|it| self.path.join(it).exists()) {
            let mut places =
                (1u64..).map(|number| self.path.join(EARLIER).join(number.to_string()));
            let place = places.find(|it| !it.exists()).unwrap_or_default();
            fs_err::create_dir_all(&place)?;
            let names =
                [FINDINGS, OWN_BUGS, FROZEN_CORPUS].into_iter().chain(OVERVIEWS).chain(records);
            for name in names.filter(|it| self.path.join(it).exists()) {
                fs_err::rename(self.path.join(name), place.join(name))?;
            }
        }
        self.frozen_corpus().map(fs_err::remove_dir_all).transpose()?;
        corpus.save(&self.path.join(FROZEN_CORPUS))?;
        prepare_folder(self.path)
    }
}
