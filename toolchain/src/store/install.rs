//! Adds a release to the store, so that neither a second process nor a kill can spoil it.

use std::fs::{self, File};
use std::{io, path};

use wavesmith_install::Request;

use crate::{Error, Progress, Release, Store};

impl Store {
    pub(super) fn install(&self, release: &Release, progress: &dyn Progress) -> Result<(), Error> {
        progress.start(release);
        let result = self.install_locked(release, progress);
        progress.finish();
        result
    }

    fn install_locked(&self, release: &Release, progress: &dyn Progress) -> Result<(), Error> {
        let unwritable = |cause| Error::UnwritableCache { path: self.dir.clone(), cause };
        let _lock = self.lock(release).map_err(unwritable)?;
        if self.marker(release).exists() {
            return Ok(());
        }
        // Packages embed their prefix, so they cannot be installed elsewhere and then moved here.
        let prefix = path::absolute(self.prefix(release)).map_err(unwritable)?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix).map_err(unwritable)?;
        }
        let Release::Clang(major) = release;
        let request = Request {
            package: &format!("clang-{major}"),
            companion: "llvm-tools",
            prefix: &prefix,
            downloads: &path::absolute(self.entry("downloads")).map_err(unwritable)?,
        };
        wavesmith_install::install(request, |fetched| {
            progress.advance(fetched.done, fetched.total)
        })
        .map_err(|error| explain(release.clone(), error))?;
        fs::write(self.marker(release), "").map_err(unwritable)
    }

    /// Waits for the right to install `release`, which lasts as long as the file stays open.
    fn lock(&self, release: &Release) -> io::Result<File> {
        fs::create_dir_all(self.entry(""))?;
        let file = File::create(self.prefix(release).with_added_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }
}

fn explain(release: Release, error: wavesmith_install::Error) -> Error {
    match error {
        wavesmith_install::Error::Download(cause) => Error::Download { release, cause },
        wavesmith_install::Error::Install(cause) => Error::Install { release, cause },
    }
}
