//! Warnings about what a campaign's results leave out. They do not affect its verdict.

use wavesmith_toolchain::Arch;

use super::{PanicRecord, Summary};

/// The caveat for a GPU that the emulator lacks.
pub fn unexecuted(arch: Arch) -> Option<String> {
    (!arch.is_emulated()).then(|| {
        format!("The machine code for {arch} was not executed, because the emulator has no model of that GPU.")
    })
}

impl Summary {
    /// Sentences that say what is missing and why, apart from those that make it inconclusive.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = self.untested.clone();
        caveats.retain(|it| !self.inconclusive_because.contains(it));
        let lacks_lowering = self.comparison.as_ref().is_some_and(|it| it.lacks_lowering);
        let untriaged = self.untriaged.all;
        let unfinished = [
            (untriaged > 0, "reduce every failing kernel"),
            (self.unreported > 0, "write every report in full"),
            (lacks_lowering, "compare how atomics are lowered"),
        ];
        let tasks = Vec::from_iter(unfinished.iter().filter(|(is, _)| *is).map(|(_, it)| *it));
        if self.finished && !tasks.is_empty() {
            caveats.push(format!(
                "There was no time to {}. To finish, run the same command again with --seed {}.",
                tasks.join(", or to "),
                self.seed
            ));
        } else if untriaged > 0 {
            caveats.push(format!("{untriaged} of the failing kernels have not been reduced yet."));
        }
        for PanicRecord { location, path, .. } in &self.panics {
            let path = path.display();
            caveats.push(format!("wavesmith itself panicked at {location}. Please report {path}."));
        }
        caveats
    }
}

/// The values with commas between them, if there are any.
pub fn listed(values: impl IntoIterator<Item: ToString>) -> Option<String> {
    let values = Vec::from_iter(values.into_iter().map(|it| it.to_string()));
    (!values.is_empty()).then(|| values.join(","))
}
