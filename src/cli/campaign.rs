//! `wavesmith run`, `wavesmith sweep` and `wavesmith compare`.

use anyhow::{Result, bail};
use strum::VariantArray;
use wavesmith_campaign::{Deadline, Settings};
use wavesmith_generator::Sweep;

use super::Status;
use super::common::progress::{CampaignBar, setup_notice};
use super::common::{signals, summary};
use crate::options::{CampaignArgs, ComparisonArgs, variant};

#[derive(clap::Args)]
#[command(after_help = "If the campaign is interrupted in any way, the same command resumes it.")]
pub struct Run {
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Run {
    pub fn run(self) -> Result<Status> {
        run_campaign(|| self.campaign.settings(&[]), self.campaign.json)
    }
}

#[derive(clap::Args)]
#[command(after_help = "It exits with 3 if it is stopped before it has come to every cell.")]
#[command(mut_arg("time", |it| it.help("Stop after this long, as in 90s or 8h")))]
#[command(mut_args(|it| if FOR_GENERATED_KERNELS.contains(&it.get_id().as_str()) { it.hide(true) } else { it }))]
pub struct Sweeps {
    /// atomics, images, waves or expressions [default: all four]
    #[arg(value_name = "SWEEP", value_delimiter = ',', value_parser = variant::<Sweep>)]
    sweeps: Vec<Sweep>,
    #[command(flatten)]
    campaign: CampaignArgs,
}

/// The options of `run` that a sweep has no use for. Hiding one also makes it ignore that key of a settings file.
const FOR_GENERATED_KERNELS: [&str; 5] = ["mutate", "corpus", "save_corpus", "focus", "statements"];

impl Sweeps {
    pub fn run(self) -> Result<Status> {
        let sweeps = if self.sweeps.is_empty() { Sweep::VARIANTS } else { &self.sweeps };
        run_campaign(|| self.campaign.settings(sweeps), self.campaign.json)
    }
}

#[derive(clap::Args)]
#[command(after_help = "It exits with 1 only for a regression, whether or not the bug is known. \
                        OUT/summary.md can be posted as a review comment.")]
#[command(mut_arg("specs", |it| it.hide(true)), mut_arg("baseline", |it| it.hide(true)))]
#[command(mut_arg("mutate", |it| it.hide(true)))]
pub struct Compare {
    #[command(flatten)]
    compilers: ComparisonArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Compare {
    pub fn run(self) -> Result<Status> {
        let set_up = || self.campaign.comparison_settings(&self.compilers);
        run_campaign(set_up, self.campaign.json)
    }
}

/// Runs the campaign that `set_up` describes, shows its progress, and prints its summary.
fn run_campaign(
    set_up: impl FnOnce() -> Result<(Settings, Deadline)>,
    as_json: bool,
) -> Result<Status> {
    let notice = setup_notice();
    let (settings, deadline) = set_up()?;
    signals::stop_gracefully(&deadline);
    let bar = CampaignBar::new(&settings, &deadline, notice);
    let results = wavesmith_campaign::run(&settings, &deadline, &bar)?;
    drop(bar);
    let status = summary::show(&results, as_json)?;
    match results.unexecuted_focus() {
        Some(reason) if status != Status::Finding => bail!(reason),
        _ => Ok(status),
    }
}
