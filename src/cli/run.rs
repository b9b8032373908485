//! `wavesmith run` and `wavesmith compare`.

use anyhow::{Result, bail};
use wavesmith::campaign::{self, Settings};
use wavesmith::options::{CampaignArgs, SidesArgs};

use super::progress::CampaignBar;
use super::{Status, show, summary};

#[derive(clap::Args)]
#[command(after_help = "After an interruption of any kind, the same command resumes.")]
pub struct Args {
    #[command(flatten)]
    campaign: CampaignArgs,
}

#[derive(clap::Args)]
#[command(
    after_help = "It exits with 1 only for a regression, known or not. OUT/summary.md suits a review comment."
)]
#[command(mut_arg("specs", |it| it.hide(true)), mut_arg("baseline", |it| it.hide(true)))]
pub struct CompareArgs {
    #[command(flatten)]
    sides: SidesArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        conduct(&self.campaign.settings()?, &self.campaign)
    }
}

impl CompareArgs {
    pub fn run(self) -> Result<Status> {
        conduct(&self.campaign.comparing(&self.sides)?, &self.campaign)
    }
}

fn conduct(settings: &Settings, args: &CampaignArgs) -> Result<Status> {
    let results = campaign::run(settings, &CampaignBar::new(settings).heeding_signals()?)?;
    show(if args.wants_json() { results.json()? } else { summary::text(&results) })?;
    // A part of a campaign may be too small to have had the chance.
    let is_whole = results.finished && results.shards.is_none() && !settings.compares;
    if let Some((feature, _)) = results.focus().find(|&(_, kernels)| kernels == 0 && is_whole) {
        bail!("no kernel executed {feature}, which is in --focus. Run more kernels.");
    }
    Ok(Status::of(results.has_news(), args.is_doubtful(&results)))
}
