//! `wavesmith run` and `wavesmith compare`.

use anyhow::{Result, bail};
use wavesmith::options::{CampaignArgs, ComparisonArgs};
use wavesmith_campaign::{Deadline, Settings};

use super::Status;
use super::common::progress::{CampaignBar, setup_notice};
use super::common::{signals, summary};

#[derive(clap::Args)]
#[command(after_help = "If the campaign is interrupted in any way, the same command resumes it.")]
pub struct Run {
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Run {
    pub fn run(self) -> Result<Status> {
        run_campaign(|| self.campaign.settings(), self.campaign.json)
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
