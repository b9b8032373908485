//! `wavesmith toolchain`.

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::Capability;
use wavesmith_runner::{capabilities, language};
use wavesmith_toolchain::{Compiler, CompilerSpec, Host, Lang, Release};

use super::{Status, show, table};
use crate::options::{CompilerArgs, MachineArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install released compilers into the cache
    Install {
        /// The releases, as in clang@23 or dpcpp@2025.3.2
        #[arg(required = true, value_name = "C")]
        releases: Vec<CompilerSpec>,
        #[command(flatten)]
        machine: MachineArgs,
    },
    /// List the releases, and show which are installed
    List(MachineArgs),
    /// Show a compiler's identity, and what its front end lacks
    Probe {
        /// The compilers [default: the newest clang]
        #[arg(id = "C")]
        specs: Vec<CompilerSpec>,
        #[command(flatten)]
        compilers: CompilerArgs,
    },
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Install { releases, machine } => {
                for spec in &releases {
                    show(identity(&machine.resolve(spec)?))?;
                }
            }
            Self::List(machine) => list(&machine)?,
            Self::Probe { specs, compilers } => {
                let mut all =
                    if specs.is_empty() { compilers.or_newest()? } else { compilers.named()? };
                for spec in &specs {
                    all.push(compilers.resolve(spec)?);
                }
                all.iter().try_for_each(probe)?;
            }
        }
        Ok(Status::Clean)
    }
}

fn identity(compiler: &Compiler) -> String {
    let (name, version, path) =
        (compiler.name(), &compiler.version().text, compiler.path().display());
    format!(
        "{name}\n  version      {version}\n  path         {path}\n  fingerprint  {}",
        compiler.fingerprint()
    )
}

fn list(machine: &MachineArgs) -> Result<()> {
    let store = machine.store()?;
    let installed = store.installed();
    let mut table = table(["release", "state"]);
    for release in Release::all() {
        let state = if installed.contains(&release) { "installed" } else { "not installed" };
        table.add_row([release.to_string(), state.into()]);
    }
    show(format!("Cache: {}\n{}", store.dir().display(), table.trim_fmt()))
}

fn probe(compiler: &Compiler) -> Result<()> {
    show(identity(compiler))?;
    for lang in [Lang::Hip, Lang::Sycl].into_iter().filter(|&it| compiler.supports(it)) {
        let all = Capability::all(language(lang));
        for &host in Host::VARIANTS {
            let accepted = capabilities(compiler, lang, host)?;
            let (some, total) = (accepted.len(), all.len());
            show(format!("  On {host} it accepts {some} of {total} constructs of {lang}."))?;
            all.difference(&accepted)
                .try_for_each(|missing| show(format!("    lacks {missing}")))?;
        }
    }
    Ok(())
}
