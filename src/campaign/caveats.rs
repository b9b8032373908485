//! What a reader of a campaign's results must know that they leave out.

use strum::VariantArray;
use wavesmith_oracle::emulated_chip;
use wavesmith_toolchain::{Arch, Pipeline};

use super::{Campaign, Shards, Summary};
use crate::matrix::or;

/// The caveat for a GPU that the emulator lacks.
pub fn unexecuted(arch: Arch) -> Option<String> {
    emulated_chip(arch).is_none().then(|| {
        format!("The machine code for {arch} was not executed: the emulator has no such GPU.")
    })
}

impl Campaign<'_> {
    /// What its compilers and GPUs keep it from testing.
    pub(super) fn untested(&self) -> Vec<String> {
        let (axes, usable) = (self.settings.matrix.axes(), self.schedule.pipelines());
        let mut unlinked = or(&axes.pipelines, Pipeline::VARIANTS);
        unlinked.retain(|it| !usable.is_empty() && !usable.contains(it));
        let without_lld =
            listed(&unlinked).map(|it| format!("For lack of lld, --pipeline {it} went untested."));
        without_lld.into_iter().chain(axes.archs().into_iter().filter_map(unexecuted)).collect()
    }
}

impl Summary {
    /// Sentences on what is missing from it, and why.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        match &self.shards {
            Some(Shards { count, missing, unfinished, .. })
                if !(missing.is_empty() && unfinished.is_empty()) =>
            {
                caveats
                    .extend(listed(missing).map(|it| format!("Missing shards, of {count}: {it}.")));
                caveats.extend(
                    listed(unfinished).map(|it| format!("Unfinished shards, of {count}: {it}.")),
                );
            }
            _ if !self.finished => {
                caveats.push("The campaign is unfinished. The same command resumes it.".into())
            }
            _ => {}
        }
        if self.comparison.as_ref().is_some_and(|it| it.changed == 0) {
            caveats.push("No kernel exercised the change, so this says nothing about it.".into());
        }
        caveats.extend(self.untested.iter().cloned());
        caveats.extend(self.own_bugs.iter().map(|it| {
            format!(
                "wavesmith itself panicked at {}. Please report {}.",
                it.location,
                it.path.display()
            )
        }));
        caveats
    }
}

fn listed(values: &[impl ToString]) -> Option<String> {
    (!values.is_empty()).then(|| Vec::from_iter(values.iter().map(ToString::to_string)).join(","))
}
