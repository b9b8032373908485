//! The cache of installed compilers, and the way from a [`CompilerSpec`] to a [`Compiler`].
//!
//! ```text
//! v1/clang-17/            one release
//! v1/clang-17/.complete   written last: a folder without it is never used
//! v1/clang-17.lock        held during the install
//! v1/downloads/           the installer's packages and indexes
//! v1/digests/             the digests of the files that fingerprints cover
//! ```

#[cfg(feature = "install")]
mod install;

use std::env;
use std::path::{Path, PathBuf};

use crate::fingerprint::{DigestCache, Parts};
use crate::identity::Identity;
use crate::{Compiler, CompilerSpec, Error, Origin, RELEASES, Release, Result, regex};

/// The version of the layout above.
const LAYOUT: &str = "v1";

/// Follows an install. Nothing is called for a compiler that is already there.
pub trait Progress {
    /// The install of `release` begins, or the wait for another process that is installing it.
    fn start(&self, _release: &Release) {}
    /// `done` of `total` bytes have been fetched.
    fn advance(&self, _done: u64, _total: u64) {}
    /// The install has ended, whether or not it succeeded.
    fn finish(&self) {}
}

/// Shows no progress.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {}

/// A folder of installed compilers, which any number of processes may share.
#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
    access: Access,
}

/// What may be done to a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Missing releases are fetched.
    Online,
    /// They are refused.
    Offline,
    /// They are refused, and nothing at all is written.
    ReadOnly,
}

impl Store {
    /// The store in `WAVESMITH_CACHE_DIR`, or else in the user's cache folder.
    pub fn user() -> Result<Self> {
        let chosen = env::var_os("WAVESMITH_CACHE_DIR").filter(|dir| !dir.is_empty());
        let dir = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("wavesmith")));
        dir.map(Self::at).ok_or(Error::NoCache)
    }

    /// The store in `dir`, which is created when it is first needed.
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), access: Access::Online }
    }

    /// The same store with other rights.
    #[must_use]
    pub fn with_access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// The same store, except that it refuses missing releases.
    #[must_use]
    pub fn without_installs(self) -> Self {
        if self.access == Access::Online { self.with_access(Access::Offline) } else { self }
    }

    /// The store's folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The releases that are ready for use, oldest first.
    pub fn installed(&self) -> Vec<Release> {
        Release::all().filter(|release| self.marker(release).exists()).collect()
    }

    /// Finds the compiler that `spec` names, and installs it first if it is a missing release.
    pub fn resolve(&self, spec: &CompilerSpec, progress: &dyn Progress) -> Result<Compiler> {
        let program = match &spec.origin {
            Origin::Program(program) => program.clone(),
            Origin::Release(release) => {
                if !self.marker(release).exists() {
                    if self.access != Access::Online {
                        let (release, cache) = (release.clone(), self.dir.clone());
                        return Err(Error::Offline { release, cache });
                    }
                    self.install(release, progress)?;
                }
                self.prefix(release).join(match release {
                    Release::Clang(major) => format!("bin/clang-{major}"),
                    Release::Dpcpp { .. } => "bin/icpx".into(),
                })
            }
        };
        let name = spec.name.clone().unwrap_or_else(|| spec.origin.to_string());
        self.compiler_from(name, Identity::of(&program)?)
    }

    /// The newest suitable clang on PATH, or else the newest release.
    pub fn default_compiler(&self, progress: &dyn Progress) -> Result<Compiler> {
        let on_path = which::which_re(regex!(r"^clang(-\d+)?$")).into_iter().flatten();
        let suitable = on_path.filter_map(|program| Identity::of(&program).ok());
        // Of two equal versions, the earlier on PATH wins.
        match suitable.min_by(|a, b| b.version.cmp(&a.version)) {
            Some(identity) => self.compiler_from(identity.path.display().to_string(), identity),
            None => self.resolve(&Release::Clang(*RELEASES.end()).into(), progress),
        }
    }

    fn compiler_from(&self, name: String, identity: Identity) -> Result<Compiler> {
        let (folder, is_writable) = (self.entry("digests"), self.access != Access::ReadOnly);
        let parts = Parts::of(&identity, DigestCache { folder, is_writable })
            .map_err(|cause| Error::Run { program: identity.path.clone(), cause })?;
        Ok(Compiler::new(name, identity, parts))
    }

    fn entry(&self, name: &str) -> PathBuf {
        self.dir.join(LAYOUT).join(name)
    }

    fn prefix(&self, release: &Release) -> PathBuf {
        self.entry(&release.to_string().replace('@', "-"))
    }

    fn marker(&self, release: &Release) -> PathBuf {
        self.prefix(release).join(".complete")
    }

    #[cfg(not(feature = "install"))]
    fn install(&self, release: &Release, _: &dyn Progress) -> Result<()> {
        Err(Error::NoInstaller(release.clone()))
    }
}
