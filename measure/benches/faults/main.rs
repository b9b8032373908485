//! Plants faults in a real compiler's correct output, and measures how many the oracles catch.
//! docs/results.md has the method and the results.

mod experiment;
mod report;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use experiment::{Kind, Plan};
use strum::VariantArray;
use wavesmith_toolchain::{Arch, CompilerSpec, Silent, Store};

#[derive(Parser)]
struct Args {
    /// Whose output to mutate
    #[arg(long, default_value = "clang@23")]
    compiler: CompilerSpec,
    /// Build for this GPU alone [default: gfx900 and gfx90a]
    #[arg(long)]
    arch: Option<Arch>,
    /// Decides every kernel, input and mutant
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many kernels to build
    #[arg(long, default_value_t = 384)]
    kernels: usize,
    /// The most mutants of each kind
    #[arg(long, default_value_t = 120)]
    mutants: usize,
    /// Plant only these kinds
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Use kernels that only pass messages and take locks
    #[arg(long)]
    only_sync: bool,
    /// The folder for the survivors
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/faults"))]
    out: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Args { compiler, arch, seed, kernels, mutants, kind, only_sync, out, .. } = Args::parse();
    let compiler = Store::user()?.resolve(&compiler, &Silent)?;
    let kinds = if kind.is_empty() { Kind::VARIANTS.into() } else { kind };
    let results =
        experiment::run(compiler, &Plan { seed, arch, kernels, mutants, kinds, only_sync })?;
    println!("{}", report::summary(&results));
    report::write_survivors(&results, &out)?;
    println!("The survivors are in {}.", out.display());
    Ok(())
}
