//! `wavesmith crosscheck`.

use anyhow::{Context, Result};
use wavesmith_measure::crosscheck::{Disagreement, crosscheck};
use wavesmith_toolchain::Lang;

use super::{Status, show};
use crate::options::{CompilerArgs, FeatureArgs};

#[derive(clap::Args)]
#[command(
    after_help = "It runs generated SYCL kernels with sub-groups of 64, and exits with 1 if a result differs."
)]
pub struct Args {
    /// The seed that decides every kernel and input
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The index of the first kernel
    #[arg(long, value_name = "N", default_value_t = 0)]
    first: u32,
    /// How many kernels to run
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    kernels: u64,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compilers: CompilerArgs,
    #[command(flatten)]
    features: FeatureArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let dpcpp = self.compilers.named()?.into_iter().find(|it| it.supports(Lang::Sycl));
        let dpcpp =
            dpcpp.context("this needs DPC++ and its CPU device. Use --compiler dpcpp@2025.3.2.")?;
        let indices = self.first.into()..self.kernels.saturating_add(self.first.into());
        let tally = crosscheck(&dpcpp, self.seed, self.features.steering(), indices, &|done| {
            crate::note(format_args!("{done} of {} kernels", self.kernels))
        })?;
        if self.json {
            show(serde_json::to_string_pretty(&tally)?)?;
        } else {
            for Disagreement { index, detail, on_gpu, source } in &tally.disagreements {
                let on_gpu = on_gpu.first().map_or("it agrees with the reference", String::as_str);
                show(format!("// Kernel {index}: {detail}\n// On gfx90a: {on_gpu}\n{source}"))?;
            }
            let (agreed, differ, undefined) =
                (tally.agreed, tally.disagreements.len(), tally.undefined);
            show(format!(
                "Seed {}: {agreed} kernels agree, {differ} differ, and {undefined} are undefined on every input.",
                self.seed
            ))?;
        }
        Ok(Status::of(!tally.disagreements.is_empty(), tally.agreed == 0))
    }
}
