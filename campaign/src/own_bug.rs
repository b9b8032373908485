//! Panics in wavesmith's own code. Each costs one piece of work, and is saved to be reported.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::Result;
use wavesmith_report::summary::OwnBug;
use wavesmith_runner::KERNEL_NAME;
use wavesmith_storage::digest;

use super::Campaign;

/// Where a campaign's folder keeps them.
pub(super) const OWN_BUGS: &str = "our-bugs";

#[derive(Clone, Debug, Default)]
pub(super) struct Panic {
    pub location: String,
    message: String,
}

thread_local! {
    /// Only a hook is told where a panic is.
    static LATEST: Cell<Panic> = Cell::default();
}

/// Does `work`, which must leave nothing half changed if it panics.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let location = info.location().map(ToString::to_string).unwrap_or_default();
            LATEST
                .set(Panic { location, message: info.payload_as_str().unwrap_or_default().into() });
            usual(info);
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| LATEST.take())
}

impl Campaign<'_> {
    /// Counts `panic` among `bugs`, and saves the first at each place with the index of its `kernel`.
    pub(super) fn record(
        &self,
        panic: Panic,
        kernel: Option<u64>,
        bugs: &mut Vec<OwnBug>,
    ) -> Result<()> {
        let Panic { location, message } = panic;
        if let Some(bug) = bugs.iter_mut().find(|it| it.location == location) {
            bug.count += 1;
            return Ok(());
        }
        let mut text = format!(
            "This is a bug in wavesmith {}, not in the compiler. It panicked at {location}:\n\n{message}\n",
            env!("CARGO_PKG_VERSION")
        );
        if let Some(index) = kernel {
            let source =
                guarded(|| self.schedule.draw(self.seed, index).kernel.print(KERNEL_NAME).text);
            text += &format!(
                "\nKernel {index} of seed {}:\n\n{}",
                self.seed,
                source.unwrap_or_default()
            );
        }
        let folder = self.settings.out.join(OWN_BUGS);
        let path = folder.join(format!("{}.txt", digest(&location)));
        fs_err::create_dir_all(folder)?;
        fs_err::write(&path, text)?;
        bugs.push(OwnBug { location, message, count: 1, path });
        Ok(())
    }
}
