//! What Ctrl-C and SIGTERM do.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use wavesmith_campaign::Deadline;
use wavesmith_toolchain::kill_running_then;

static CAMPAIGN: OnceLock<Deadline> = OnceLock::new();

/// From now on a signal ends the compilers with the process, even those that a wrapper has started.
pub fn listen() -> Result<()> {
    // Past a limit on the size of files, a write then fails as on a full disk.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        let is_fatal = |_: &i32| !CAMPAIGN.get().is_some_and(Deadline::interrupt);
        let fatal = signals.forever().find(is_fatal);
        fatal.map(|signal| kill_running_then(|| emulate_default_handler(signal)))
    })?;
    Ok(())
}

/// Lets the first signal end this campaign in good order instead.
pub fn interrupt_first(deadline: &Deadline) {
    CAMPAIGN.get_or_init(|| deadline.clone());
}
