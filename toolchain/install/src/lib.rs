//! Installs packages of conda-forge, with all that they need, into a folder of their own.
//!
//! The `rattler` crates do the work, so no conda tool is needed. They are many and slow to build,
//! which is why this is a crate apart. Locking and the choice of packages are the caller's.

mod progress;

use std::iter;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rattler::install::{Installer, InstallerError};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{
    Channel, ChannelConfig, GenericVirtualPackage, MatchSpec, RepoDataRecord, Subdir,
};
use rattler_repodata_gateway::{Gateway, RepoData};
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};

pub use progress::Fetched;
use progress::Reporter;

const CHANNEL: &str = "conda-forge";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const READ_TIMEOUT: Duration = Duration::from_secs(120);

/// What to install, and where.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The packages, each a name with or without a version. The newest that fit are taken.
    pub packages: &'a [&'a str],
    /// A package to add if the channel has it in exactly the version of the first.
    pub companion: Option<&'a str>,
    /// The folder to install into. It must be absolute, and cannot be moved afterwards.
    pub prefix: &'a Path,
    /// The folder for indexes and packages, which installs may share.
    pub downloads: &'a Path,
}

/// Why an install failed, in the words of the innermost cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An index or a package could not be fetched.
    #[error("{0}")]
    Download(String),
    /// The packages do not exist for this system, or could not be put in place.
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

/// Carries out `request`, and calls `on_progress` on this thread as bytes arrive.
pub fn install(request: Request<'_>, on_progress: impl FnMut(Fetched)) -> Result<(), Error> {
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

async fn fetch_and_link(request: Request<'_>, updates: mpsc::Sender<Fetched>) -> Result<(), Error> {
    let client = client()?;
    let packages = PackageCache::new(request.downloads.join("packages"));
    let gateway = Gateway::builder()
        .with_client(client.clone())
        .with_cache_dir(request.downloads.join("indexes"))
        .with_package_cache(packages.clone())
        .finish();
    let records = choose(&gateway, request).await?;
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
    // This fails only when the process has a provider already, and any will do.
    #[allow(deprecated, reason = "public packages need no post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
        .user_agent(concat!("wavesmith/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .build()
        .map_err(Error::download)
}

/// The packages to install. They are solved alone first, so that the companion can never
/// hold them back to an older version.
async fn choose(gateway: &Gateway, request: Request<'_>) -> Result<Vec<RepoDataRecord>, Error> {
    let Request { packages, companion, .. } = request;
    let platform = Subdir::current()
        .ok_or_else(|| Error::Install(format!("{CHANNEL} has nothing for this system")))?;
    let config = ChannelConfig::default_with_root_dir(request.downloads.into());
    let channel = Channel::from_name(CHANNEL, &config);
    let index = gateway
        .query(
            [channel],
            [platform, Subdir::NoArch],
            specs(&[packages, companion.as_slice()].concat())?,
        )
        .recursive(true)
        .await
        .map_err(Error::download)?;

    let alone = solve(&index, packages)?;
    let with_companion =
        companion.zip(packages.split_first()).and_then(|(companion, (first, rest))| {
            let mut records = alone.iter().map(|record| &record.package_record);
            let version = &records.find(|record| record.name.as_source() == *first)?.version;
            let [first, companion] = [first, companion].map(|name| format!("{name} =={version}"));
            solve(&index, &[&[&*first, &companion], rest].concat()).ok()
        });
    Ok(with_companion.unwrap_or(alone))
}

fn solve(index: &[RepoData], wanted: &[&str]) -> Result<Vec<RepoDataRecord>, Error> {
    let system = VirtualPackage::detect(&VirtualPackageOverrides::from_env(), None)
        .map_err(Error::install)?;
    let task = SolverTask {
        specs: specs(wanted)?,
        virtual_packages: system.into_iter().map(GenericVirtualPackage::from).collect(),
        ..SolverTask::from_iter(index)
    };
    Ok(resolvo::Solver.solve(task).map_err(Error::install)?.records)
}

fn specs(wanted: &[&str]) -> Result<Vec<MatchSpec>, Error> {
    wanted.iter().map(|spec| spec.parse().map_err(Error::install)).collect()
}
