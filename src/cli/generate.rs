//! `wavesmith generate`.

use anyhow::Result;
use wavesmith_campaign::Schedule;
use wavesmith_runner::{Axes, GeneratedKernel, KERNEL_NAME, Matrix};
use wavesmith_toolchain::{Lang, WaveSize};

use super::{Status, show};
use crate::options::{Archs, CompilerArgs, SteeringArgs};

#[derive(clap::Args)]
#[command(
    after_help = "With --compiler, it prints the kernel that a campaign on that compiler generates. \
                        Without it, the kernel may use anything that the newest clang supports."
)]
pub struct Args {
    /// The campaign's seed
    #[arg(long, value_name = "N")]
    seed: u64,
    /// The kernel's index in the campaign, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    index: u64,
    /// The source language: hip, hip-api or sycl
    #[arg(long)]
    lang: Option<Lang>,
    /// The campaign's GPUs, since a kernel uses only what its GPUs have [default: gfx900,gfx90a]
    #[arg(long, value_delimiter = ',')]
    arch: Vec<Archs>,
    /// The campaign's wave sizes: 32, 64 [default: each GPU's own]
    #[arg(long, value_delimiter = ',', value_name = "LANES")]
    wave: Vec<WaveSize>,
    #[command(flatten)]
    compilers: CompilerArgs,
    #[command(flatten)]
    steering: SteeringArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let steering = self.steering.steering()?;
        let archs = self.arch.into_iter().flatten().collect();
        let axes =
            Axes { langs: Vec::from_iter(self.lang), archs, waves: self.wave, ..Axes::default() };
        let matrix = Matrix::new(self.compilers.named()?, axes)?;
        let GeneratedKernel { kernel, .. } =
            Schedule::steered(&matrix, &steering)?.draw(self.seed, self.index);
        let source = kernel.print(KERNEL_NAME).text;
        show(format!("// Launch: {}.\n{source}", kernel.grid))?;
        Ok(Status::Clean)
    }
}
