//! Warnings about what a campaign's results leave out. They do not affect its verdict.

use wavesmith_toolchain::Arch;

use super::{OwnBug, Summary};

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
        let unfinished = [
            (self.untriaged.all > 0, "reduce every failing kernel"),
            (self.unreported > 0, "write every report in full"),
            (
                self.comparison.as_ref().is_some_and(|it| it.lacks_lowering),
                "compare how atomics are lowered",
            ),
        ];
        let tasks = Vec::from_iter(unfinished.iter().filter(|(is, _)| *is).map(|(_, it)| *it));
        if self.finished && !tasks.is_empty() {
            caveats.push(format!(
                "There was no time to {}. To finish, run the same command again with --seed {}.",
                tasks.join(", or to "),
                self.seed
            ));
        } else if self.untriaged.all > 0 {
            caveats.push(format!(
                "{} of the failing kernels have not been reduced yet.",
                self.untriaged.all
            ));
        }
        for OwnBug { location, path, .. } in &self.own_bugs {
            let path = path.display();
            caveats.push(format!("wavesmith itself panicked at {location}. Please report {path}."));
        }
        caveats
    }
}

/// The values with commas between them, if there are any.
pub fn listed(values: &[impl ToString]) -> Option<String> {
    (!values.is_empty()).then(|| Vec::from_iter(values.iter().map(ToString::to_string)).join(","))
}
