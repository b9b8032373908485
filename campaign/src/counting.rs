//! Starts a campaign's summary, and counts each batch in it.

use std::collections::BTreeSet;

use strum::VariantArray;
use wavesmith_report::summary::{
    ConfigurationTally, Coverage, CpuTime, InconclusiveReason, Shards, Summary, Untriaged, listed,
    unexecuted,
};
use wavesmith_runner::{OverallVerdict, or, probe};
use wavesmith_toolchain::{Lang, OptLevel, Pipeline};
use wavesmith_triage::CompilerRecord;

use crate::batch::Checked;
use crate::{Campaign, Shard};

impl Campaign<'_> {
    /// Its summary before the first kernel.
    pub(super) fn empty_summary(&self) -> Summary {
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
        Summary {
            verdict: OverallVerdict::Inconclusive,
            inconclusive_because: Vec::new(),
            seed: *seed,
            compilers: settings.matrix.compilers().map(CompilerRecord::of).collect(),
            steering: settings.steering.clone(),
            flags: settings.matrix.axes().flags.clone(),
            coverage: Coverage::new(
                configurations.iter().map(|it| it.arch),
                schedule.gen_configs(),
            ),
            kernels: 0,
            checked: 0,
            inconclusive: 0,
            max_inconclusive: settings.max_inconclusive,
            code_objects: 0,
            seconds: 0.0,
            cpu_seconds: CpuTime::default(),
            findings: Vec::new(),
            configurations,
            inconclusive_reasons: Vec::new(),
            timeline: Vec::new(),
            finished: false,
            untriaged: Untriaged::default(),
            unreported: 0,
            stalled: None,
            shards: (shard != Shard::WHOLE).then(|| Shards {
                count: shard.count(),
                present: vec![shard.number()],
                unfinished: Vec::new(),
                missing: Vec::new(),
            }),
            further_findings: Vec::new(),
            accepted: accepted.flatten().collect(),
            pipelines: schedule.pipelines().into_iter().map(|it| (it, 0)).collect(),
            untested: self.untested(),
            baseline: None,
            comparison: None,
            own_bugs: Vec::new(),
        }
    }

    /// What its compilers and GPUs keep it from testing.
    fn untested(&self) -> Vec<String> {
        let (axes, usable) = (self.settings.matrix.axes(), self.schedule.pipelines());
        let mut unlinked = or(&axes.pipelines, Pipeline::VARIANTS);
        unlinked.retain(|it| !usable.is_empty() && !usable.contains(it));
        let without_lld =
            listed(&unlinked).map(|it| format!("For lack of lld, --pipeline {it} went untested."));
        let crashed = self.settings.matrix.compilers().filter(|it| it.crashes() > 0).map(|it| {
            format!(
                "{} crashed while it was being probed, so kernels may lack some of its features.",
                it.name()
            )
        });
        let unexecuted = axes.archs().into_iter().filter_map(unexecuted);
        without_lld.into_iter().chain(crashed).chain(unexecuted).collect()
    }
}

/// Counts the verdicts of a batch.
pub(super) fn count(summary: &mut Summary, Checked { builders, kernels, .. }: &Checked) {
    for kernel in kernels {
        for (builder, verdict) in builders.iter().zip(&kernel.verdicts) {
            summary
                .configurations
                .iter_mut()
                .filter(|it| it.covers(builder))
                .for_each(|it| it.count(verdict));
            for reason in BTreeSet::from_iter(verdict.inconclusive().map(|it| &it.reason)) {
                let tally = InconclusiveReason {
                    reason: reason.clone(),
                    count: 1,
                    first_kernel: kernel.index,
                };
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
