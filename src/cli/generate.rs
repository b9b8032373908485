//! `wavesmith generate`.

use anyhow::Result;
use wavesmith::{Axes, KERNEL_NAME, Matrix, Specimen};
use wavesmith_generator::hip;

use super::matrix::{CompilerArgs, Language};
use super::{Status, show};

#[derive(clap::Args)]
#[command(
    after_help = "With --compiler, it is the kernel that a campaign on that compiler draws. \
                        Without, it may use all that the newest clang has."
)]
pub struct Args {
    /// The campaign's seed
    #[arg(long, value_name = "N")]
    seed: u64,
    /// Which of its kernels, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    index: u64,
    /// The source language
    #[arg(long, ignore_case = true, default_value = "hip")]
    lang: Language,
    #[command(flatten)]
    compilers: CompilerArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let capabilities = Matrix::new(self.compilers.named()?, Axes::default())?.capabilities()?;
        let Specimen { kernel, .. } = Specimen::draw(self.seed, self.index, &capabilities);
        let source = match self.lang {
            Language::Hip => hip::print(&kernel, KERNEL_NAME).text,
        };
        show(format!(
            "// Groups: {}. Threads in each: {}.\n{source}",
            kernel.grid.groups, kernel.grid.block
        ))?;
        Ok(Status::Clean)
    }
}
