//! Decides which kernels a campaign generates, and in which configurations it builds them.
//!
//! The kernels of a batch share a file, and therefore a language, an optimisation level, a
//! floating-point model and flags. Successive batches rotate through those, from a starting point
//! that the seed decides. Each batch also gets its own [sampled flags](wavesmith_runner::sampled).

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, ensure};
use rand::RngCore;
use rand::seq::IndexedRandom;
use strum::VariantArray;
use wavesmith_generator::{Capabilities, Feature, GenConfig};
use wavesmith_runner::sampled::{AxisChoice, FINE_GRAINED, FlagSampler, REMOTE, Setting};
use wavesmith_runner::{
    Builder, GeneratedKernel, Matrix, Steering, Stream, or, probe, without_forbidden_lds,
};
use wavesmith_toolchain::{Arch, Config, FpModel, Lang, OptLevel, Pipeline, WaveSize};

use crate::Shard;
use crate::corpus::{Corpus, FuzzInput};
use crate::guide::Guide;
use crate::sweep::SweepPlan;

/// The optimisation levels of successive batches. Most users build at -O2 or -O3.
const DEFAULT_LEVELS: [OptLevel; 6] =
    [OptLevel::O2, OptLevel::O0, OptLevel::O3, OptLevel::O1, OptLevel::O2, OptLevel::O3];

/// The kinds of memory that atomics must work on in successive batches of HIP, for compilers that
/// have such flags. The length is coprime to the number of levels, so that every pair comes up.
const MEMORY_KINDS: [&[Setting]; 5] =
    [&[], &[], &[FINE_GRAINED, REMOTE], &[FINE_GRAINED], &[REMOTE]];

/// The pipelines of successive batches, if every compiler has lld.
const DEFAULT_PIPELINES: [Pipeline; 8] = {
    use Pipeline::{Direct, Driver, Rdc};
    [Direct, Direct, Direct, Driver, Direct, Direct, Direct, Rdc]
};

/// The kernels and configurations of every batch, for a matrix whose compilers have been probed.
#[derive(Debug)]
pub struct Schedule<'a> {
    matrix: &'a Matrix,
    /// One for each language. A round consists of one batch in each language.
    languages: Vec<LanguageSchedule>,
    /// The names of the compilers that accept [`MEMORY_KINDS`].
    accept_memory_kinds: BTreeSet<&'a str>,
    corpus: Corpus,
    /// If there is one, it takes the place of the rounds and rotations.
    sweep: Option<SweepPlan>,
    guide: Option<Guide>,
}

/// The choices for the batches of one language.
#[derive(Debug)]
struct LanguageSchedule {
    lang: Lang,
    /// Only what every compiler supports on every host. Each is for some of the GPUs in one wave size,
    /// and batches take turns with them. There is at least one.
    gen_configs: Vec<GenConfig>,
    sampler: FlagSampler,
    pipelines: Vec<Pipeline>,
    /// The offsets of its batch's kernels within a round.
    offsets: Range<u64>,
}

impl LanguageSchedule {
    /// The GPUs that the batch of `round` is for, and its wave size. They are drawn, so that they meet
    /// every rotation.
    fn gpus_at(&self, seed: u64, round: u64) -> (Vec<Arch>, WaveSize) {
        let draw = Stream::Gpus(round).of(seed).next_u32() as usize;
        let GenConfig { archs, wave, .. } = &self.gen_configs[draw % self.gen_configs.len()];
        (archs.clone(), *wave)
    }
}

impl<'a> Schedule<'a> {
    /// A schedule with all features and no sampled flags.
    pub fn new(matrix: &'a Matrix) -> Result<Self> {
        Self::steered(matrix, &Steering { axes: vec![AxisChoice::ALL_OFF], ..Steering::default() })
    }

    /// Probes the compilers. It fails if a language's headers or libraries do not work on some host,
    /// or if `steering` asks for something impossible.
    pub fn steered(matrix: &'a Matrix, steering: &Steering) -> Result<Self> {
        steering.validate()?;
        let mut languages = Vec::<LanguageSchedule>::new();
        for &lang in &matrix.axes().langs {
            let first = languages.last().map_or(0, |it| it.offsets.end);
            let supported = probe::common_gen_config(matrix, lang)?;
            let supported = without_forbidden_lds(supported, (matrix, lang), steering)?;
            let mut gen_configs = Vec::new();
            for (wave, archs) in matrix.axes().archs_by_wave() {
                let supported = GenConfig { archs, wave, ..supported.clone() };
                gen_configs.push(by_gpus(&supported, steering, lang));
            }
            // As with GPUs, a wave size that lacks a feature in focus is left out.
            if gen_configs.iter().any(Result::is_ok) {
                gen_configs.retain(Result::is_ok);
            }
            languages.push(LanguageSchedule {
                lang,
                gen_configs: gen_configs.into_iter().collect::<Result<Vec<_>>>()?.concat(),
                sampler: FlagSampler::new(matrix, lang, &steering.axes)?,
                pipelines: usable_pipelines(matrix, lang)?,
                offsets: first..first + steering.batch_size(lang),
            });
        }
        let mut flags = matrix.axes().flags.iter();
        let pinned = flags.any(|it| it.starts_with("-fatomic-") || it.starts_with("-fno-atomic-"));
        let mut accept_memory_kinds = BTreeSet::new();
        for compiler in matrix.compilers().filter(|it| !pinned && it.supports(Lang::Hip)) {
            let accepts =
                compiler.accepts_flag(&[FINE_GRAINED.flags, REMOTE.flags].concat().join(" "))?;
            accept_memory_kinds.extend(accepts.then_some(compiler.name()));
        }
        Ok(Self {
            matrix,
            languages,
            accept_memory_kinds,
            corpus: Corpus::default(),
            sweep: None,
            guide: None,
        })
    }

    /// The same schedule, with some of its kernels made by mutating those of `corpus`. If the
    /// campaign `compares`, it has no flag that only some of the compilers would get.
    pub(crate) fn for_campaign(mut self, corpus: Corpus, compares: bool) -> Self {
        if compares && self.accept_memory_kinds.len() < self.matrix.compilers().count() {
            self.accept_memory_kinds.clear();
        }
        Self { corpus, ..self }
    }

    /// The same schedule without the kinds of memory, which only the front end acts on.
    pub(crate) fn for_ir(self) -> Self {
        Self { accept_memory_kinds: BTreeSet::new(), ..self }
    }

    /// The same schedule, with the kernels and batches of a sweep.
    pub(crate) fn following(self, sweep: SweepPlan) -> Self {
        Self { sweep: Some(sweep), accept_memory_kinds: BTreeSet::new(), ..self }
    }

    /// The same schedule, with most batches made from the kernels that reached new blocks.
    pub(crate) fn guided_by(self, guide: Guide) -> Self {
        Self { guide: Some(guide), ..self }
    }

    pub(crate) fn guide(&self) -> Option<&Guide> {
        self.guide.as_ref()
    }

    /// The guide and the round of `batch`, if that is guided.
    fn guidance_of(&self, batch: u64) -> Option<(&Guide, u64)> {
        let (language, round) = self.language_of(batch);
        let guide = self.guide().filter(|it| language.lang != Lang::Sycl && it.guides(round));
        guide.map(|it| (it, round))
    }

    /// The position of the round of `batch` among those of a guided shard.
    pub(crate) fn own_round(&self, batch: u64) -> u64 {
        self.guide().map_or(0, |it| it.own_round(self.language_of(batch).1))
    }

    /// The batch whose level, flags and GPUs `batch` has. Only a guided one may have another's.
    pub(crate) fn built_as(&self, seed: u64, batch: u64) -> u64 {
        let other = self.guidance_of(batch).map(|(it, round)| it.built_as(seed, batch, round));
        other
            .filter(|&it| self.language_of(it).0.lang == self.language_of(batch).0.lang)
            .unwrap_or(batch)
    }

    pub(crate) fn sweep(&self) -> Option<&SweepPlan> {
        self.sweep.as_ref()
    }

    /// The pipelines that the batches in HIP use. There are none if it has no such batches.
    pub(crate) fn pipelines(&self) -> BTreeSet<Pipeline> {
        let of_hip = self.languages.iter().filter(|it| it.lang != Lang::Sycl);
        of_hip.flat_map(|it| &it.pipelines).copied().collect()
    }

    fn language(&self, lang: Lang) -> &LanguageSchedule {
        let scheduled = self.languages.iter().find(|it| it.lang == lang);
        scheduled.expect("each of the matrix's languages is scheduled")
    }

    /// What kernels in `lang` may use, if it is among the languages.
    pub fn capabilities(&self, lang: Lang) -> Option<&Capabilities> {
        self.languages.iter().find(|it| it.lang == lang).map(|it| &it.gen_configs[0].capabilities)
    }

    /// Every configuration of the generator that some batch has.
    pub fn gen_configs(&self) -> impl Iterator<Item = &GenConfig> {
        self.languages.iter().flat_map(|it| &it.gen_configs)
    }

    /// The indices of the kernels of `batch`.
    pub fn kernels_of(&self, batch: u64) -> Range<u64> {
        if let Some(sweep) = &self.sweep {
            return sweep.kernels_of(batch);
        }
        let (LanguageSchedule { offsets, .. }, round) = self.language_of(batch);
        let first = round * self.kernels_in_a_round();
        first + offsets.start..first + offsets.end
    }

    /// The `nth` batch of `shard`. A shard's batches are in ascending order.
    pub(crate) fn batch_of(&self, seed: u64, shard: Shard, nth: u64) -> u64 {
        let languages = if self.sweep.is_some() { 1 } else { self.languages.len() as u64 };
        shard.round(seed, nth / languages) * languages + nth % languages
    }

    /// The batch that contains the kernel at `index`.
    pub fn batch_with(&self, index: u64) -> u64 {
        if let Some(sweep) = &self.sweep {
            return sweep.batch_with(index);
        }
        let (round, offset) =
            (index / self.kernels_in_a_round(), index % self.kernels_in_a_round());
        let language = self.languages.partition_point(|it| it.offsets.end <= offset);
        round * self.languages.len() as u64 + language as u64
    }

    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(&self, seed: u64, index: u64) -> GeneratedKernel {
        if let Some(sweep) = &self.sweep {
            return sweep.kernel(seed, index);
        }
        self.draw_from_corpus(seed, index).unwrap_or_else(|| {
            GeneratedKernel::draw(seed, index, &self.gen_config_of(seed, self.batch_with(index)))
        })
    }

    /// The kernel at `index`, if it is made from one of the user's corpus or of the guide's.
    fn draw_from_corpus(&self, seed: u64, index: u64) -> Option<GeneratedKernel> {
        let batch = self.batch_with(index);
        let gen_config = self.gen_config_of(seed, batch);
        let guided = self
            .guidance_of(batch)
            .and_then(|(it, round)| it.kernel(seed, index, round, &gen_config));
        guided.or_else(|| self.corpus.mutant(seed, index, &gen_config))
    }

    /// The fuzz input that gives the kernel at `index`, for saving in a corpus.
    pub(crate) fn fuzz_input(&self, seed: u64, index: u64) -> Result<FuzzInput> {
        match self.draw_from_corpus(seed, index) {
            Some(mutant) => FuzzInput::of_tree(index as u32, &mutant.kernel),
            None => Ok(FuzzInput::drawn(seed, index)
                .trimmed(&self.gen_config_of(seed, self.batch_with(index)))),
        }
    }

    /// The builder that `fuzz_input` selects, and the generator's configuration for it.
    pub(crate) fn selected_by(&self, fuzz_input: &FuzzInput) -> (Builder, GenConfig) {
        let [batch, builder] = fuzz_input.selectors();
        let mut builders = self.builders_of(0, batch.into());
        let builder = builders.swap_remove(usize::from(builder) % builders.len());
        (builder, self.gen_config_of(0, batch.into()))
    }

    fn gen_config_of(&self, seed: u64, batch: u64) -> GenConfig {
        let (config, archs) = self.shared_config_of(seed, self.built_as(seed, batch));
        GenConfig { archs, ..self.gen_config_at(&config) }
    }

    /// The generator's configuration for `config`, which must be in the matrix.
    pub fn gen_config_at(&self, config: &Config) -> GenConfig {
        let supported = &self.language(config.lang).gen_configs[0];
        GenConfig {
            small_floats: config.fp_model == FpModel::Fast,
            flushes: config.flushes_denormals(),
            wave: config.wave,
            ..supported.clone()
        }
    }

    /// The builders with which `batch` of the campaign with this `seed` is built.
    pub fn builders_of(&self, seed: u64, batch: u64) -> Vec<Builder> {
        let mut builders = self.whole_matrix_of(seed, self.built_as(seed, batch));
        if self.guidance_of(batch).is_some() {
            let axes = |it: &Builder| (it.config.arch, it.config.host, it.config.fp_atomics);
            let chosen = builders.choose(&mut Stream::Configuration(batch).of(seed)).map(axes);
            builders.retain(|it| Some(axes(it)) == chosen);
            // The linker is not traced.
            if self.language_of(batch).0.pipelines.contains(&Pipeline::Direct) {
                builders.iter_mut().for_each(|it| it.config.pipeline = Pipeline::Direct);
            }
        }
        builders
    }

    /// What all the configurations of `batch` have in common, and its GPUs.
    fn shared_config_of(&self, seed: u64, batch: u64) -> (Config, Vec<Arch>) {
        let (language, round) = self.language_of(batch);
        let (mut base, archs) = match &self.sweep {
            Some(sweep) => sweep.config_of(batch),
            None => {
                let (archs, wave) = language.gpus_at(seed, round);
                (Config { wave, ..self.config_at(language, rotation_of(seed, round)) }, archs)
            }
        };
        self.language(base.lang).sampler.sample(&mut Stream::Batch(batch).of(seed), &mut base);
        (base, archs)
    }

    fn whole_matrix_of(&self, seed: u64, batch: u64) -> Vec<Builder> {
        let (base, archs) = self.shared_config_of(seed, batch);
        let rotation = rotation_of(seed, self.language_of(batch).1);
        let mut configs = self.matrix.axes().across(&base);
        configs.retain(|it| archs.contains(&it.arch) && it.wave == base.wave);
        let mut builders = self.matrix.builders(&configs);
        for Builder { compiler, config, .. } in &mut builders {
            if config.lang == Lang::Hip && self.accept_memory_kinds.contains(compiler.name()) {
                nth_cyclic(&MEMORY_KINDS, rotation).iter().for_each(|it| it.add_to(config));
            }
        }
        builders
    }

    fn kernels_in_a_round(&self) -> u64 {
        self.languages.last().map_or(1, |it| it.offsets.end)
    }

    /// The language of `batch`, and the number of its round.
    fn language_of(&self, batch: u64) -> (&LanguageSchedule, u64) {
        let count = self.languages.len() as u64;
        (&self.languages[(batch % count) as usize], batch / count)
    }

    /// The configuration that the kernels of a batch share, apart from its sampled flags.
    fn config_at(&self, language: &LanguageSchedule, rotation: u64) -> Config {
        let (axes, lang) = (self.matrix.axes(), language.lang);
        let (levels, models) = (or(&axes.levels, &DEFAULT_LEVELS), axes.fp_models_of(lang));
        // Each cycle through the levels starts with the next model, so that every pair comes up.
        let (cycle, step) = (rotation / levels.len() as u64, rotation % levels.len() as u64);
        let (opt, fp_model) = (nth_cyclic(&levels, step), nth_cyclic(&models, cycle + step / 2));
        let pipeline = nth_cyclic(&language.pipelines, cycle + step);
        Config { lang, opt, fp_model, pipeline, flags: axes.flags.clone(), ..Config::default() }
    }
}

/// `supported` as `steering` changes it: for all its GPUs together, and for each set of them that has
/// features of its own. Those that lack a feature in focus are left out.
fn by_gpus(supported: &GenConfig, steering: &Steering, lang: Lang) -> Result<Vec<GenConfig>> {
    let on = |archs: Vec<Arch>| GenConfig { archs, ..supported.clone() };
    let features = |it: &GenConfig| {
        Vec::from_iter(Feature::VARIANTS.iter().filter(|feature| feature.is_in(it)))
    };
    let mut alike = BTreeMap::<_, Vec<Arch>>::new();
    for &arch in &supported.archs {
        alike.entry(features(&on(vec![arch]))).or_default().push(arch);
    }
    alike.remove(&features(supported));
    let steered = |archs| steering.gen_config(on(archs), lang);
    let own = Vec::from_iter(alike.into_values().filter_map(|it| steered(it).ok()));
    match steered(supported.archs.clone()) {
        Ok(common) => Ok([vec![common], own].concat()),
        Err(error) if own.is_empty() => Err(error),
        Err(_) => Ok(own),
    }
}

/// The position of `round` in the rotations. Each seed starts at a different position, so that short
/// campaigns do not all see the same few levels.
fn rotation_of(seed: u64, round: u64) -> u64 {
    round + u64::from(Stream::Start.of(seed).next_u32())
}

/// The pipelines that the batches of `lang` rotate through. It is an error if none is usable.
fn usable_pipelines(matrix: &Matrix, lang: Lang) -> Result<Vec<Pipeline>> {
    let mut pipelines = matrix.axes().pipelines_of(lang, &DEFAULT_PIPELINES);
    if let Some(compiler) = matrix.compilers().find(|it| it.supports(lang) && !it.has_lld()) {
        pipelines.retain(Pipeline::is_direct);
        ensure!(
            !pipelines.is_empty(),
            "{} has no lld beside it, which that --pipeline needs. Build or install lld, or use --pipeline direct.",
            compiler.name()
        );
    }
    Ok(pipelines)
}

fn nth_cyclic<T: Copy>(values: &[T], rotation: u64) -> T {
    values[(rotation % values.len() as u64) as usize]
}
