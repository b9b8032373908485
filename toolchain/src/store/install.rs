//! Adds a release to the store, so that neither a second process nor a kill can spoil it.

use std::fs::{self, File};
use std::io;
use std::path::{self, PathBuf};

use wavesmith_install::Request;

use crate::{Error, Progress, Release, Result, Store};

impl Store {
    pub(super) fn install(&self, release: &Release, progress: &dyn Progress) -> Result<()> {
        progress.start(release);
        let result = self.install_locked(release, progress);
        progress.finish();
        result
    }

    fn install_locked(&self, release: &Release, progress: &dyn Progress) -> Result<()> {
        let unwritable = |cause| Error::UnwritableCache { path: self.dir.clone(), cause };
        // An install makes its lock before its folder, so a folder without one is someone else's.
        let (prefix, marker) = (self.prefix(release), self.marker(release));
        if prefix.exists() && !self.lock_file(release).exists() && !marker.exists() {
            return Err(Error::ForeignFolder(prefix));
        }
        let _lock = self.lock(release).map_err(unwritable)?;
        if marker.exists() {
            return Ok(());
        }
        // Packages embed their prefix, so they cannot be installed elsewhere and then moved here.
        let prefix = path::absolute(prefix).map_err(unwritable)?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix).map_err(unwritable)?;
        }
        let (packages, optional) = packages(release);
        let request = Request {
            packages: &packages.iter().map(String::as_str).collect::<Vec<_>>(),
            optional,
            prefix: &prefix,
            downloads: &path::absolute(self.entry("downloads")).map_err(unwritable)?,
        };
        let installed =
            wavesmith_install::install(request, &|it| progress.advance(it.done, it.total));
        let release = release.clone();
        installed.map_err(|error| match error {
            wavesmith_install::Error::Download(cause) => Error::Download { release, cause },
            wavesmith_install::Error::Install(cause) => Error::Install { release, cause },
        })?;
        fs::write(marker, "").map_err(unwritable)
    }

    /// Waits for the right to install `release`, which lasts as long as the file stays open.
    fn lock(&self, release: &Release) -> io::Result<File> {
        fs::create_dir_all(self.entry(""))?;
        let file = File::options().create(true).append(true).open(self.lock_file(release))?;
        file.lock()?;
        Ok(file)
    }

    fn lock_file(&self, release: &Release) -> PathBuf {
        self.prefix(release).with_added_extension("lock")
    }
}

/// What to install for `release`, and a package to add if there is one of the very same version.
fn packages(release: &Release) -> (Vec<String>, Option<&'static str>) {
    /// The device libraries, and the C++ library's headers for each host.
    const FOR_DPCPP: [&str; 5] = [
        "rocm-device-libs 6.4.3",
        "libstdcxx-devel_linux-64 13.4.*",
        "libgcc-devel_linux-64 13.4.*",
        "libstdcxx-devel_win-64 13.4.*",
        "m2w64-sysroot_win-64",
    ];
    match release {
        Release::Clang(major) => (vec![format!("clang-{major}")], Some("llvm-tools")),
        Release::Dpcpp { version, clang } => {
            let own = [format!("dpcpp_impl_linux-64 {version}"), format!("llvm-tools-{clang}")];
            (own.into_iter().chain(FOR_DPCPP.map(String::from)).collect(), None)
        }
    }
}
