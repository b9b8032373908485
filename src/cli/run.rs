//! `wavesmith run` and `wavesmith compare`.

use anyhow::{Result, bail};
use wavesmith::options::{CampaignArgs, SidesArgs};
use wavesmith_campaign::{Deadline, Settings};

use super::progress::{CampaignBar, SettingUp};
use super::{Status, signals, summary};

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
        conduct(&self.campaign, CampaignArgs::settings)
    }
}

impl CompareArgs {
    pub fn run(self) -> Result<Status> {
        conduct(&self.campaign, |it| it.comparing(&self.sides))
    }
}

fn conduct(
    args: &CampaignArgs,
    read: impl FnOnce(&CampaignArgs) -> Result<(Settings, Deadline)>,
) -> Result<Status> {
    let setting_up = SettingUp::begin();
    let (settings, deadline) = read(args)?;
    signals::interrupt_first(&deadline);
    let results = wavesmith_campaign::run(
        &settings,
        &deadline,
        &CampaignBar::new(&settings, &deadline, setting_up),
    )?;
    let status = summary::show(&results, args.wants_json())?;
    match results.unexecuted_focus() {
        Some(reason) if status != Status::Finding => bail!(reason),
        _ => Ok(status),
    }
}
