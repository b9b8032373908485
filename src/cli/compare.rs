//! `wavesmith compare`.

use anyhow::Result;
use wavesmith::options::{CampaignArgs, ComparisonArgs};

use super::{Status, common};

#[derive(clap::Args)]
#[command(after_help = "It exits with 1 only for a regression, whether or not the bug is known. \
                        OUT/summary.md can be posted as a review comment.")]
#[command(mut_arg("specs", |it| it.hide(true)), mut_arg("baseline", |it| it.hide(true)))]
pub struct Args {
    #[command(flatten)]
    compilers: ComparisonArgs,
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let set_up = || self.campaign.comparison_settings(&self.compilers);
        common::run_campaign(set_up, self.campaign.json)
    }
}
