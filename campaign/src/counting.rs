//! Creates a campaign's summary, and adds the verdicts of each batch to it.

use std::collections::BTreeSet;

use strum::VariantArray;
use wavesmith_report::summary::{
    ConfigurationTally, Coverage, InconclusiveReason, Mutants, Shards, Summary, listed, unexecuted,
};
use wavesmith_runner::{or, probe};
use wavesmith_toolchain::{Lang, OptLevel, Pipeline};
use wavesmith_triage::CompilerRecord;

use crate::batch::CheckedBatch;
use crate::mutation::MutantRecord;
use crate::{Campaign, Shard};

impl Campaign<'_> {
    /// The summary before the first kernel.
    pub(crate) fn empty_summary(&self) -> Summary {
        let Campaign { settings, seed, schedule, .. } = self;
        let (langs, shard) = (&settings.matrix.axes().langs, settings.shard);
        let accepted =
            langs.iter().filter_map(|&it| Some(probe::named(it, schedule.capabilities(it)?)));
        let mut configurations = Vec::<ConfigurationTally>::new();
        for builder in settings.matrix.builders(&settings.matrix.axes().configs(OptLevel::O2)) {
            if !configurations.iter().any(|it| it.covers(&builder)) {
                configurations.push(ConfigurationTally::new(&builder, &settings.steering));
            }
        }
        let archs = configurations.iter().map(|it| it.arch);
        Summary {
            seed: *seed,
            compilers: settings.matrix.compilers().map(CompilerRecord::of).collect(),
            steering: settings.steering.clone(),
            flags: settings.matrix.axes().flags.clone(),
            coverage: match self.mutated {
                Some(_) => Coverage::default(),
                None => Coverage::new(archs, schedule.gen_configs()),
            },
            mutants: self
                .mutated
                .as_ref()
                .map(|it| Mutants { files: it.count(), ..Mutants::default() }),
            cells: schedule.sweep().map(|it| it.cells(*seed, shard)),
            max_inconclusive: settings.max_inconclusive,
            configurations,
            shards: (shard != Shard::WHOLE).then(|| Shards {
                count: shard.count,
                present: vec![shard.number],
                ..Shards::default()
            }),
            accepted: accepted.flatten().collect(),
            pipelines: schedule.pipelines().into_iter().map(|it| (it, 0)).collect(),
            untested: self.untested(),
            ..Summary::default()
        }
    }

    /// Describes what cannot be tested with these compilers and GPUs.
    fn untested(&self) -> Vec<String> {
        let (axes, usable) = (self.settings.matrix.axes(), self.schedule.pipelines());
        let mut unlinked = or(&axes.pipelines, Pipeline::VARIANTS);
        unlinked.retain(|it| !usable.is_empty() && !usable.contains(it));
        let without_lld = listed(&unlinked)
            .map(|it| format!("--pipeline {it} was not tested, because the compiler has no lld."));
        let crashed = self.settings.matrix.compilers().filter(|it| it.crashes() > 0).map(|it| {
            format!(
                "{} crashed while it was being probed, so kernels may lack some of its features.",
                it.name()
            )
        });
        let unexecuted = axes.archs().into_iter().filter_map(unexecuted);
        let unreadable = self.mutated.iter().flat_map(|it| it.unreadable.clone());
        let others = unreadable.chain(self.unmeasured.iter().cloned());
        without_lld.into_iter().chain(crashed).chain(unexecuted).chain(others).collect()
    }
}

/// Counts the verdicts of a batch.
pub(crate) fn count(summary: &mut Summary, batch: &CheckedBatch) {
    let CheckedBatch { builders, kernels, .. } = batch;
    summary.mutants.iter_mut().for_each(|it| count_mutants(it, batch));
    for (index, kernel) in kernels {
        if let Some((cells, swept)) = summary.cells.as_mut().zip(kernel.swept.as_ref()) {
            cells.add(&swept.group, swept.counts(summary.comparison.is_some()));
        }
        let builds = kernel.builds().iter().flat_map(|it| builders.iter().zip(it).enumerate());
        for (at, (builder, verdict)) in builds {
            if kernel.mutant.as_ref().is_some_and(|it| it.discarded[at].is_some()) {
                continue;
            }
            let tallies = summary.configurations.iter_mut().filter(|it| it.covers(builder));
            tallies.for_each(|it| it.count(verdict));
            for reason in BTreeSet::from_iter(verdict.inconclusive().map(|it| &it.reason)) {
                let tally =
                    InconclusiveReason { reason: reason.clone(), count: 1, first_kernel: *index };
                tally.add_to(&mut summary.inconclusive_reasons);
            }
        }
        summary.code_objects += kernel.executed.code_objects();
        if let Some(comparison) = &mut summary.comparison {
            comparison.changed += u64::from(!kernel.verdicts.is_empty());
        }
    }
    summary.kernels += kernels.len() as u64;
    if let Some(config) = builders.first().map(|it| &it.config).filter(|it| it.lang != Lang::Sycl) {
        *summary.pipelines.entry(config.pipeline).or_default() += kernels.len() as u64;
    }
    summary.add_up();
}

fn count_mutants(counts: &mut Mutants, CheckedBatch { kernels, seeds, panics, .. }: &CheckedBatch) {
    counts.seeds += seeds.used;
    seeds.skipped.iter().for_each(|it| counts.skipped_seeds.add(it, 1));
    panics.iter().for_each(|(_, it)| counts.discarded.add(it.reason(), 1));
    for mutant @ MutantRecord { mutations, discarded } in
        kernels.iter().flat_map(|(_, it)| &it.mutant)
    {
        if let Some(reason) = mutant.reason() {
            counts.discarded.add(reason, 1);
        } else {
            counts.checked += 1;
            counts.partly_checked += u64::from(discarded.iter().any(Option::is_some));
            BTreeSet::from_iter(mutations)
                .iter()
                .for_each(|it| counts.mutations.add(it.to_string(), 1));
        }
    }
}
