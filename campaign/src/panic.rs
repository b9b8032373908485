//! Catches panics in wavesmith's own code, so that each loses only one piece of a campaign's work.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::Result;
use wavesmith_report::summary::{PanicRecord, Summary};
use wavesmith_runner::KERNEL_NAME;
use wavesmith_storage::digest;

use crate::Campaign;
use crate::folder::PANICS;
use crate::mutation::MutantBatch;

#[derive(Clone, Debug, Default)]
pub(crate) struct Panic {
    pub location: String,
    message: String,
}

impl Panic {
    /// Why the work that it has cut short has no verdict.
    pub(crate) fn reason(&self) -> String {
        format!("wavesmith panicked at {}", self.location)
    }
}

thread_local! {
    /// Only the panic hook learns the location of a panic, so it leaves that here.
    static LATEST: Cell<Panic> = Cell::default();
}

/// Runs `work`, which must not leave shared data half changed if it panics.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let location = info.location().map(ToString::to_string).unwrap_or_default();
            let message = info.payload_as_str().unwrap_or_default().into();
            LATEST.set(Panic { location, message });
            previous_hook(info);
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| LATEST.take())
}

impl Campaign<'_> {
    /// The source of the kernel at `index`, unless generating it panics.
    pub(crate) fn source_of(&self, index: u64) -> Option<String> {
        let source = || match &self.mutated {
            Some(files) => MutantBatch::new(self, files, self.schedule.batch_with(index))
                .ok()?
                .0
                .source_of(index),
            None => Some(self.schedule.draw(self.seed, index).kernel.print(KERNEL_NAME).text),
        };
        catch_panic(source).ok()?
    }

    /// Counts `panic` in `summary`. The first panic at each location is saved to a file for a bug
    /// report, with the source of the kernel that has the index `kernel`.
    pub(crate) fn record_panic(
        &self,
        panic: Panic,
        kernel: Option<u64>,
        summary: &mut Summary,
    ) -> Result<()> {
        let Panic { location, message } = panic;
        if let Some(bug) = summary.panics.iter_mut().find(|it| it.location == location) {
            bug.count += 1;
            return Ok(());
        }
        let mut text = format!(
            "This is a bug in wavesmith {}, not in the compiler. It panicked at {location}:\n\n{message}\n",
            env!("CARGO_PKG_VERSION")
        );
        if let Some(index) = kernel {
            let source = self.source_of(index).unwrap_or_default();
            text += &format!("\nKernel {index} of seed {}:\n\n{source}", self.seed);
        }
        let folder = self.settings.out.join(PANICS);
        let path = folder.join(format!("{}.txt", digest(&location)));
        fs_err::create_dir_all(folder)?;
        fs_err::write(&path, text)?;
        summary.panics.push(PanicRecord { location, message, count: 1, path });
        Ok(())
    }
}
