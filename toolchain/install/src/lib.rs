//! Installs conda-forge packages and their dependencies into a folder.
//!
//! The `rattler` crates do the work, so no conda tool is needed. They are slow to build, so this is
//! a separate crate that a build can leave out. The caller chooses the packages and does the locking.

mod progress;

use std::iter;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rattler::install::{Installer, InstallerError};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, RepoDataRecord, Subdir};
use rattler_repodata_gateway::{Gateway, RepoData};
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};

pub use progress::Progress;
use progress::Reporter;

const CHANNEL: &str = "conda-forge";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// What to install, and where.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Package names, each with or without a version. The newest matching versions are installed.
    pub packages: &'a [&'a str],
    /// A package to add if it exists in exactly the same version as the first of `packages`.
    pub optional: Option<&'a str>,
    /// The folder to install into. It must be absolute, and cannot be moved afterwards.
    pub prefix: &'a Path,
    /// The cache of downloaded indexes and packages. Several installs may share it.
    pub downloads: &'a Path,
}

/// Why an install failed. The text is the message of the root cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An index or a package could not be fetched.
    #[error("{0}")]
    Download(String),
    /// The packages do not exist for this system, or could not be linked into the folder.
    #[error("{0}")]
    Install(String),
}

impl Error {
    fn download(error: impl std::error::Error) -> Self {
        Self::Download(root_cause(&error))
    }

    fn install(error: impl std::error::Error) -> Self {
        Self::Install(root_cause(&error))
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

/// Installs the packages, and calls `on_progress` on this thread as bytes arrive.
///
/// If this function were generic, much of rattler's code would be compiled in the calling crate,
/// and slowly, because that crate is optimised.
pub fn install(request: Request<'_>, on_progress: &dyn Fn(Progress)) -> Result<(), Error> {
    let (sender, updates) = mpsc::channel();
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            let runtime = tokio::runtime::Runtime::new().map_err(Error::install)?;
            runtime.block_on(fetch_and_link(request, sender))
        });
        updates.into_iter().for_each(on_progress);
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

async fn fetch_and_link(
    request: Request<'_>,
    updates: mpsc::Sender<Progress>,
) -> Result<(), Error> {
    let client = client()?;
    let packages = PackageCache::new(request.downloads.join("packages"));
    let gateway = Gateway::builder()
        .with_client(client.clone())
        .with_cache_dir(request.downloads.join("indexes"))
        .with_package_cache(packages.clone())
        .finish();
    let records = select_versions(&gateway, request).await?;
    let total = records.iter().filter_map(|record| record.package_record.size).sum();
    let installer = Installer::new()
        .with_download_client(client)
        .with_package_cache(packages)
        .with_execute_link_scripts(false)
        .with_reporter(Reporter::new(total, updates));
    match installer.install(request.prefix, records).await {
        Ok(_) => Ok(()),
        Err(error @ InstallerError::FailedToFetch(..)) => Err(Error::download(error)),
        Err(error) => Err(Error::install(error)),
    }
}

/// A client that trusts the system's root certificates and follows its proxy settings.
fn client() -> Result<reqwest::Client, Error> {
    // This fails only if the process already has a crypto provider, and any provider will do.
    #[allow(deprecated, reason = "public packages need no post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("wavesmith/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .build()
        .map_err(Error::download)
}

/// Picks the versions to install. The required packages are solved first, so that the optional one
/// can never hold them back to an older version.
async fn select_versions(
    gateway: &Gateway,
    request: Request<'_>,
) -> Result<Vec<RepoDataRecord>, Error> {
    let Request { packages, optional, .. } = request;
    let platform = Subdir::current()
        .ok_or_else(|| Error::Install(format!("{CHANNEL} has no packages for this system")))?;
    let config = ChannelConfig::default_with_root_dir(request.downloads.into());
    let channel = Channel::from_name(CHANNEL, &config);
    let index = gateway
        .query(
            [channel],
            [platform, Subdir::NoArch],
            specs(&[packages, optional.as_slice()].concat())?,
        )
        .recursive(true)
        .await
        .map_err(Error::download)?;

    let required = solve(&index, packages)?;
    let with_optional =
        optional.zip(packages.split_first()).and_then(|(optional, (first, rest))| {
            let mut records = required.iter().map(|record| &record.package_record);
            let version = &records.find(|record| record.name.as_source() == *first)?.version;
            let [first, optional] = [first, optional].map(|name| format!("{name} =={version}"));
            solve(&index, &[&[&*first, &optional], rest].concat()).ok()
        });
    Ok(with_optional.unwrap_or(required))
}

fn solve(index: &[RepoData], wanted: &[&str]) -> Result<Vec<RepoDataRecord>, Error> {
    let system = VirtualPackages::detect(&VirtualPackageOverrides::from_env(), None)
        .map_err(Error::install)?;
    let task = SolverTask {
        specs: specs(wanted)?,
        virtual_packages: system.into_generic_virtual_packages().collect(),
        ..SolverTask::from_iter(index)
    };
    Ok(resolvo::Solver.solve(task).map_err(Error::install)?.records)
}

fn specs(wanted: &[&str]) -> Result<Vec<MatchSpec>, Error> {
    wanted.iter().map(|spec| spec.parse().map_err(Error::install)).collect()
}
