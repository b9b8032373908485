//! The options that say where this machine keeps compilers and temporary files.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use wavesmith_toolchain::{
    Access, Compiler, CompilerSpec, InstalledReleases, Progress, Release, Store,
};

use crate::note;

const TICK: Duration = Duration::from_millis(200);
/// Set this so that findings do not depend on which releases are installed.
const NO_RELEASES: &str = "WAVESMITH_NO_RELEASES";

/// Where compilers and temporary files are kept.
#[derive(clap::Args)]
#[command(about = None)]
pub struct MachineArgs {
    /// The folder of installed compilers, which may be read-only [default: $WAVESMITH_CACHE_DIR, or your cache]
    #[arg(long, value_name = "DIR", help_heading = "Machine")]
    pub(super) cache_dir: Option<PathBuf>,
    /// Fail if a release is not installed, instead of downloading it
    #[arg(long, help_heading = "Machine")]
    offline: bool,
    /// The folder for temporary files [default: $TMPDIR]
    #[arg(long, value_name = "DIR", help_heading = "Machine")]
    scratch: Option<PathBuf>,
}

impl MachineArgs {
    /// Opens the store of compilers. This also sends the process's temporary files to `--scratch`.
    pub fn store(&self) -> Result<Store> {
        if let Some(scratch) = &self.scratch {
            let writable =
                std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempfile_in(scratch));
            writable.with_context(|| {
                format!("cannot write to the --scratch folder {}", scratch.display())
            })?;
            // This fails after the first call, which has set the same folder.
            let _ = tempfile::env::override_temp_dir(&std::path::absolute(scratch)?);
        }
        tempfile::tempfile().with_context(|| {
            let folder = tempfile::env::temp_dir();
            format!("cannot make a temporary file in {}, so name another folder with TMPDIR or --scratch", folder.display())
        })?;
        let store = self.cache_dir.as_ref().map_or_else(Store::user, |it| Ok(Store::at(it)))?;
        Ok(store.with_access(if self.offline { Access::Offline } else { Access::Online }))
    }

    /// The releases on which findings are tried as well.
    pub fn installed(&self) -> Result<InstalledReleases> {
        if std::env::var_os(NO_RELEASES).is_some_and(|it| !it.is_empty()) {
            return Ok(InstalledReleases::default());
        }
        Ok(InstalledReleases::of(self.store()?))
    }

    /// The compiler that `spec` names, installed first if need be.
    pub fn resolve(&self, spec: &CompilerSpec) -> Result<Compiler> {
        Ok(self.store()?.resolve(spec, &InstallBar::default())?)
    }
}

/// A bar on standard error, which is hidden unless that is a terminal.
pub fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("a valid template");
    let bar = ProgressBar::new(length).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(TICK);
    bar
}

#[derive(Default)]
pub(super) struct InstallBar(OnceLock<ProgressBar>);

impl Progress for InstallBar {
    fn start(&self, release: &Release) {
        let terms = release.licence().map(|it| format!("\nIts use is subject to {it}."));
        note(format_args!("Installing {release} from conda-forge{}", terms.unwrap_or_default()));
        self.0.get_or_init(|| progress_bar(0, "{spinner} [{bar:30}] {bytes}/{total_bytes}"));
    }

    fn advance(&self, done: u64, total: u64) {
        if let Some(bar) = self.0.get() {
            bar.set_length(total);
            bar.set_position(done);
        }
    }

    fn finish(&self) {
        self.0.get().inspect(|bar| bar.finish_and_clear());
    }
}
