//! The batches of a sweep, whose kernels hold every small case of some kinds in place of random code.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use wavesmith_generator::syntax::Stmt;
use wavesmith_generator::{GenConfig, Group, Kernel};
use wavesmith_oracle::{Class, Symptom, Verdict};
use wavesmith_report::summary::{CellCounts, Cells, listed};
use wavesmith_runner::{Builder, GeneratedKernel, groups_of, or};
use wavesmith_toolchain::{Arch, Config, OptLevel, Pipeline};
use wavesmith_triage::Origin;

use crate::batch::CheckedBatch;
use crate::pipeline::CheckedKernel;
use crate::{Campaign, Schedule, Settings, Shard, comparison};

/// How many kernels of one cell share a file.
const CELLS_PER_FILE: usize = 96;

/// Every kernel and batch of a sweep. Each language, wave size, level and pipeline has all its cells in turn.
#[derive(Debug)]
pub(crate) struct SweepPlan {
    /// The cells of the kernel at each index.
    groups: Vec<Arc<Group>>,
    batches: Vec<SweptBatch>,
}

#[derive(Debug)]
struct SweptBatch {
    /// What its builders share.
    config: Config,
    /// The GPUs of the matrix that have all the instructions that its cells ask for.
    archs: Vec<Arch>,
    /// The indices of its kernels.
    kernels: Range<u64>,
}

impl SweepPlan {
    pub fn new(settings: &Settings, schedule: &Schedule, seed: u64) -> Result<Self> {
        let (axes, mut plan) =
            (settings.matrix.axes(), Self { groups: Vec::new(), batches: Vec::new() });
        let by_wave = axes.archs_by_wave();
        for (&lang, (&wave, all_archs)) in
            axes.langs.iter().flat_map(|lang| by_wave.iter().map(move |it| (lang, it)))
        {
            // A cell says what it needs of an emulated GPU, so only the others limit which cells there are.
            let archs = all_archs.iter().copied().filter(|it| !it.is_emulated()).collect();
            let gen_config = &GenConfig {
                archs,
                ..schedule.gen_config_at(&Config { lang, wave, ..Config::default() })
            };
            let groups = settings.sweeps.iter().flat_map(|&it| groups_of(it, gen_config, seed));
            let mut by_archs = BTreeMap::<Vec<Arch>, Vec<_>>::new();
            for group in groups {
                let runs_it = |arch: &Arch| group.gpu_features.iter().all(|&it| arch.has(it));
                let archs = all_archs.iter().copied().filter(runs_it).collect();
                by_archs.entry(archs).or_default().push(Arc::new(group));
            }
            by_archs.remove(&Vec::new());
            for opt in or(&axes.levels, &[OptLevel::O2]) {
                for pipeline in axes.pipelines_of(lang, &[Pipeline::Direct]) {
                    let config = Config {
                        lang,
                        wave,
                        opt,
                        pipeline,
                        flags: axes.flags.clone(),
                        ..Config::default()
                    };
                    let size = settings.steering.batch_size(lang) as usize;
                    for (archs, groups) in &by_archs {
                        groups.chunks(size).for_each(|it| plan.add(&config, archs, it));
                    }
                }
            }
        }
        ensure!(
            !plan.groups.is_empty(),
            "there is nothing to sweep. These languages, compilers and options have no {}.",
            listed(&settings.sweeps).unwrap_or_default()
        );
        Ok(plan)
    }

    fn add(&mut self, config: &Config, archs: &[Arch], batch: &[Arc<Group>]) {
        let first = self.groups.len() as u64;
        self.groups.extend_from_slice(batch);
        let kernels = first..self.groups.len() as u64;
        self.batches.push(SweptBatch { config: config.clone(), archs: archs.into(), kernels });
    }

    /// A batch past the last one has no kernels.
    pub fn kernels_of(&self, batch: u64) -> Range<u64> {
        self.batches.get(batch as usize).map_or(0..0, |it| it.kernels.clone())
    }

    pub fn batch_with(&self, index: u64) -> u64 {
        self.batches.partition_point(|it| it.kernels.end <= index) as u64
    }

    /// What the builders of `batch` share, and the GPUs that they are for.
    pub fn config_of(&self, batch: u64) -> (Config, Vec<Arch>) {
        let SweptBatch { config, archs, .. } = &self.batches[batch as usize];
        (config.clone(), archs.clone())
    }

    pub fn kernel(&self, seed: u64, index: u64) -> GeneratedKernel {
        GeneratedKernel::of_cells(&self.groups[index as usize], seed, index)
    }

    /// The cells of `shard`, with none checked yet.
    pub fn cells(&self, seed: u64, shard: Shard) -> Cells {
        let batches = (0..).map(|nth| self.kernels_of(shard.round(seed, nth)));
        let mut cells = Cells::default();
        for index in batches.take_while(|it| !it.is_empty()).flatten() {
            let group = &self.groups[index as usize];
            cells.add(group, CellCounts { total: group.cells() as u64, ..CellCounts::default() });
        }
        cells
    }
}

/// The cells of a kernel that has been checked.
pub(crate) struct SweptRecord {
    pub group: Arc<Group>,
    /// The verdicts on them in one kernel.
    together: Vec<Verdict>,
    /// The verdicts on each cell in a kernel of its own. There are none unless they were needed.
    pub alone: Vec<Vec<Verdict>>,
}

impl SweptRecord {
    /// What became of the cells.
    pub fn counts(&self, compares: bool) -> CellCounts {
        let count = |verdicts: &[Verdict], cells: usize| {
            let verdicts = if compares { comparison::sides(verdicts).1 } else { verdicts };
            let (cells, none) = (cells as u64, CellCounts::default());
            match verdicts {
                [] => CellCounts { unchanged: cells, ..none },
                _ if verdicts.iter().any(|it| !it.symptoms.is_empty()) => {
                    CellCounts { checked: cells, failed: cells, ..none }
                }
                _ if verdicts.iter().any(has_trouble) => CellCounts { inconclusive: cells, ..none },
                _ => CellCounts { checked: cells, ..none },
            }
        };
        let alone = self.alone.iter().map(|it| count(it, 1)).reduce(|sum, it| sum + it);
        alone.unwrap_or_else(|| count(&self.together, self.group.cells()))
    }
}

/// `verdicts` without a disputed fault in the barriers of `kernel`. Those belong to no cell, and only set
/// LDS up.
fn of_cells(kernel: &Kernel, verdicts: &[Verdict]) -> Vec<Verdict> {
    let is_of_barrier = |it: &Symptom| {
        let statement = it.evidence.source_site.and_then(|at| kernel.statements().nth(at as usize));
        it.class == Class::Disputed && statement == Some(&Stmt::Barrier)
    };
    let mut verdicts = verdicts.to_vec();
    verdicts.iter_mut().for_each(|it| it.symptoms.retain(|it| !is_of_barrier(it)));
    verdicts
}

fn has_trouble(verdict: &Verdict) -> bool {
    !verdict.symptoms.is_empty() || verdict.inconclusive().next().is_some()
}

impl Campaign<'_> {
    /// Checks consecutive kernels of one batch. If one does not pass, each of its cells is then checked
    /// alone, so that no cell hides the failure of another.
    pub(crate) fn check_cells(
        &self,
        indices: Range<u64>,
        plan: &SweepPlan,
    ) -> Result<CheckedBatch> {
        self.check_with(indices, self.start_recording(), |indices, builders| {
            let first = Origin { seed: self.seed, index: indices.start };
            let kernels = Vec::from_iter(indices.clone().map(|it| plan.kernel(self.seed, it)));
            let mut checked = self.tester.check(Some(first), &kernels, builders)?;
            let groups = &plan.groups[indices.start as usize..indices.end as usize];
            let mut cells = Vec::new();
            let together = kernels
                .iter()
                .zip(&checked)
                .map(|(it, checked)| of_cells(&it.kernel, &checked.verdicts));
            let together = Vec::from_iter(together);
            for ((index, group), verdicts) in indices.zip(groups).zip(&together) {
                let is_split = group.cells() > 1 && self.needs_splitting(verdicts);
                cells.extend(group.split().filter(|_| is_split).map(|it| (index, it)));
            }
            let mut alone = Vec::from_iter(groups.iter().map(|_| Vec::new()));
            for file in cells.chunks(CELLS_PER_FILE) {
                for (&(index, _), result) in file.iter().zip(self.check_alone(file, builders)?) {
                    alone[(index - first.index) as usize].push(result);
                }
            }
            for (((kernel, group), together), alone) in
                checked.iter_mut().zip(groups).zip(together).zip(alone)
            {
                let alone = adopt(kernel, alone);
                kernel.swept = Some(SweptRecord { group: group.clone(), together, alone });
            }
            Ok(checked)
        })
    }

    /// A GPU without an emulator leaves every kernel unchecked, and each of its cells too.
    fn needs_splitting(&self, verdicts: &[Verdict]) -> bool {
        let is_emulated = self.settings.matrix.axes().archs().iter().all(|it| it.is_emulated());
        verdicts.iter().any(|it| !it.symptoms.is_empty() || is_emulated && has_trouble(it))
    }

    /// Checks groups of one cell, each with the index of the kernel that it comes from.
    fn check_alone(
        &self,
        cells: &[(u64, Group)],
        builders: &[Builder],
    ) -> Result<Vec<CheckedKernel>> {
        let kernel =
            |(index, cell): &(u64, Group)| GeneratedKernel::of_cells(cell, self.seed, *index);
        let first = Origin { seed: self.seed, index: 0 };
        let kernels = Vec::from_iter(cells.iter().map(kernel));
        let mut checked = self.tester.check(Some(first), &kernels, builders)?;
        for ((kernel, generated), &(index, _)) in checked.iter_mut().zip(&kernels).zip(cells) {
            kernel.verdicts = of_cells(&generated.kernel, &kernel.verdicts);
            for occurrence in &mut kernel.occurrences {
                (occurrence.origin, occurrence.is_cell) = (Some(Origin { index, ..first }), true);
            }
        }
        Ok(checked)
    }
}

/// Gives `kernel` the failures of its cells `alone` in place of its own, and returns their verdicts. If
/// it fails in a way that none of them does, it keeps that failure, and its verdict stands for them all.
fn adopt(kernel: &mut CheckedKernel, alone: Vec<CheckedKernel>) -> Vec<Vec<Verdict>> {
    let (verdicts, occurrences): (Vec<_>, Vec<_>) =
        alone.into_iter().map(|it| (it.verdicts, it.occurrences)).unzip();
    let occurrences = occurrences.concat();
    kernel
        .occurrences
        .retain(|own| occurrences.iter().all(|it| it.signature.key != own.signature.key));
    let is_explained = kernel.occurrences.is_empty();
    kernel.occurrences.extend(occurrences);
    if is_explained { verdicts } else { Vec::new() }
}
