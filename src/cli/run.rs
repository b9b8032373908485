//! `wavesmith run`.

use anyhow::Result;
use wavesmith::options::CampaignArgs;

use super::{Status, common};

#[derive(clap::Args)]
#[command(after_help = "If the campaign is interrupted in any way, the same command resumes it.")]
pub struct Args {
    #[command(flatten)]
    campaign: CampaignArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        common::run_campaign(|| self.campaign.settings(), self.campaign.json)
    }
}
