//! What several commands share.

pub mod help;
pub mod progress;
pub mod signals;
pub mod summary;

use anyhow::{Result, bail};
use wavesmith_campaign::{Deadline, Settings};

use self::progress::{CampaignBar, SetupNotice};
use super::Status;

/// Runs the campaign that `set_up` describes, shows its progress, and prints its summary.
pub fn run_campaign(
    set_up: impl FnOnce() -> Result<(Settings, Deadline)>,
    as_json: bool,
) -> Result<Status> {
    let notice = SetupNotice::start();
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
