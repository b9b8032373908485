//! Handles Ctrl-C and SIGTERM.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use wavesmith_campaign::Deadline;
use wavesmith_toolchain::kill_running_then;

static CAMPAIGN: OnceLock<Deadline> = OnceLock::new();

/// Makes a signal kill the running compilers along with this process, including any that a wrapper
/// script has started.
pub fn listen() -> Result<()> {
    // With this handled, a write past the limit on file size fails as it would on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        let is_fatal = |_: &i32| !CAMPAIGN.get().is_some_and(Deadline::interrupt);
        let fatal = signals.forever().find(is_fatal);
        fatal.map(|signal| kill_running_then(|| emulate_default_handler(signal)))
    })?;
    Ok(())
}

/// Makes the first signal start this campaign's grace period, instead of killing the process.
pub fn stop_gracefully(deadline: &Deadline) {
    CAMPAIGN.get_or_init(|| deadline.clone());
}
