//! Which kernels a campaign draws, and where it builds them.
//!
//! The kernels of a batch share a file, and so a language, a level, a floating-point model and
//! flags. Successive batches take turns along those axes, from a start that the seed decides, and
//! each draws its own [further axes](wavesmith_runner::sampled).

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use rand::RngCore;
use wavesmith_generator::{Capabilities, GenConfig};
use wavesmith_runner::sampled::{
    AxisChoice, FINE_GRAINED, FlagSampler, REMOTE, Setting, without_forbidden_lds,
};
use wavesmith_runner::{Builder, GeneratedKernel, Matrix, Steering, Stream, or, probe};
use wavesmith_toolchain::{Config, FpModel, Lang, OptLevel, Pipeline};

use crate::Shard;
use crate::corpus::{Corpus, FuzzInput};

/// The levels of successive batches. Most users build at -O2 or -O3.
const USUAL_LEVELS: [OptLevel; 6] =
    [OptLevel::O2, OptLevel::O0, OptLevel::O3, OptLevel::O1, OptLevel::O2, OptLevel::O3];

/// What successive batches of HIP ask atomics to work on, where the compiler can be asked. Their
/// number is prime to that of the levels, so that every pair comes up.
const MEMORY_KINDS: [&[Setting]; 5] =
    [&[], &[], &[FINE_GRAINED, REMOTE], &[FINE_GRAINED], &[REMOTE]];

/// The pipelines of successive batches, where every compiler has lld.
const USUAL_PIPELINES: [Pipeline; 8] = {
    use Pipeline::{Direct, Driver, Rdc};
    [Direct, Direct, Direct, Driver, Direct, Direct, Direct, Rdc]
};

/// A matrix whose compilers have been asked what they have.
#[derive(Debug)]
pub struct Schedule<'a> {
    matrix: &'a Matrix,
    /// One for each language. A round of batches has one of each.
    tracks: Vec<Track>,
    /// The names of the compilers that take [`MEMORY_KINDS`].
    take_memory_kinds: BTreeSet<&'a str>,
    corpus: Corpus,
}

/// What the batches of one language are drawn from.
#[derive(Debug)]
struct Track {
    lang: Lang,
    /// What every compiler has on every host, so that each kernel is built with every builder.
    gen_config: GenConfig,
    sampler: FlagSampler,
    pipelines: Vec<Pipeline>,
    /// The places of its kernels among those of a round.
    places: Range<u64>,
}

impl<'a> Schedule<'a> {
    /// The schedule of all features and no further axis.
    pub fn new(matrix: &'a Matrix) -> Result<Self> {
        Self::steered(matrix, &Steering { axes: vec![AxisChoice::ALL_OFF], ..Steering::default() })
    }

    /// Refuses a language whose headers or libraries do not work on some host, and steering that
    /// cannot be followed.
    pub fn steered(matrix: &'a Matrix, steering: &Steering) -> Result<Self> {
        steering.validate()?;
        let mut tracks = Vec::<Track>::new();
        for &lang in &matrix.axes().langs {
            let first = tracks.last().map_or(0, |it| it.places.end);
            let whole = probe::common_gen_config(matrix, lang)?;
            let whole = without_forbidden_lds(whole, (matrix, lang), steering)?;
            tracks.push(Track {
                lang,
                gen_config: steering.gen_config(whole, lang)?,
                sampler: FlagSampler::new(matrix, lang, &steering.axes)?,
                pipelines: usable_pipelines(matrix, lang)?,
                places: first..first + steering.batch_size(lang),
            });
        }
        let mut flags = matrix.axes().flags.iter();
        let pinned = flags.any(|it| it.starts_with("-fatomic-") || it.starts_with("-fno-atomic-"));
        let mut take_memory_kinds = BTreeSet::new();
        for compiler in matrix.compilers().filter(|it| !pinned && it.supports(Lang::Hip)) {
            let takes =
                compiler.accepts_flag(&[FINE_GRAINED.flags, REMOTE.flags].concat().join(" "))?;
            take_memory_kinds.extend(takes.then_some(compiler.name()));
        }
        Ok(Self { matrix, tracks, take_memory_kinds, corpus: Corpus::default() })
    }

    /// The same schedule, with some of its kernels made by mutating those of `corpus`.
    #[must_use]
    pub fn mutating(self, corpus: Corpus) -> Self {
        Self { corpus, ..self }
    }

    /// The same schedule, with no flag that only some of the compilers would get.
    #[must_use]
    pub(crate) fn in_step(mut self) -> Self {
        if self.take_memory_kinds.len() < self.matrix.compilers().count() {
            self.take_memory_kinds.clear();
        }
        self
    }

    /// The pipelines that its batches in HIP take, which are none if it has no such batches.
    pub(crate) fn pipelines(&self) -> BTreeSet<Pipeline> {
        let of_hip = self.tracks.iter().filter(|it| it.lang != Lang::Sycl);
        of_hip.flat_map(|it| &it.pipelines).copied().collect()
    }

    /// What kernels in `lang` are made of, if it is among the languages.
    pub(crate) fn gen_config(&self, lang: Lang) -> Option<&GenConfig> {
        self.tracks.iter().find(|it| it.lang == lang).map(|it| &it.gen_config)
    }

    /// What kernels in `lang` may use, if it is among the languages.
    pub fn capabilities(&self, lang: Lang) -> Option<&Capabilities> {
        self.gen_config(lang).map(|it| &it.capabilities)
    }

    /// What the kernels of each language are made of.
    pub fn gen_configs(&self) -> impl Iterator<Item = &GenConfig> {
        self.tracks.iter().map(|it| &it.gen_config)
    }

    /// The indices of the kernels of `batch`.
    pub fn kernels_of(&self, batch: u64) -> Range<u64> {
        let (Track { places, .. }, round) = self.track_of(batch);
        let first = round * self.kernels_in_a_round();
        first + places.start..first + places.end
    }

    /// The `nth` batch of `shard`. Later ones have later kernels.
    pub(crate) fn batch_of(&self, seed: u64, shard: Shard, nth: u64) -> u64 {
        let tracks = self.tracks.len() as u64;
        shard.round(seed, nth / tracks) * tracks + nth % tracks
    }

    /// The batch that has the kernel at `index`.
    pub fn batch_with(&self, index: u64) -> u64 {
        let (round, place) = (index / self.kernels_in_a_round(), index % self.kernels_in_a_round());
        let track = self.tracks.partition_point(|it| it.places.end <= place);
        round * self.tracks.len() as u64 + track as u64
    }

    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(&self, seed: u64, index: u64) -> GeneratedKernel {
        let gen_config = self.gen_config_of(seed, self.batch_with(index));
        match self.corpus.mutant(seed, index) {
            Some(fuzz_input) => fuzz_input.generated(&gen_config),
            None => GeneratedKernel::draw(seed, index, &gen_config),
        }
    }

    /// The bytes of that kernel, as a corpus keeps them.
    pub(crate) fn fuzz_input(&self, seed: u64, index: u64) -> FuzzInput {
        let fuzz_input =
            self.corpus.mutant(seed, index).unwrap_or_else(|| FuzzInput::drawn(seed, index));
        fuzz_input.trimmed(&self.gen_config_of(seed, self.batch_with(index)))
    }

    /// The one builder that `fuzz_input` picks, and what its kernel is made of there.
    pub(crate) fn place_of(&self, fuzz_input: &FuzzInput) -> (Builder, GenConfig) {
        let [batch, builder] = fuzz_input.picks();
        let mut builders = self.builders_of(0, batch.into());
        (
            builders.swap_remove(usize::from(builder) % builders.len()),
            self.gen_config_of(0, batch.into()),
        )
    }

    fn gen_config_of(&self, seed: u64, batch: u64) -> GenConfig {
        let (track, round) = self.track_of(batch);
        self.gen_config_at(&self.config_at(track, turn_of(seed, round)))
    }

    /// What kernels are made of in `config`, which is one of the matrix's.
    pub fn gen_config_at(&self, config: &Config) -> GenConfig {
        let whole =
            self.gen_config(config.lang).expect("each of the matrix's languages has a track");
        GenConfig { small_floats: config.fp_model == FpModel::Fast, ..whole.clone() }
    }

    /// The builders at which `batch` of the campaign with this `seed` is built.
    pub fn builders_of(&self, seed: u64, batch: u64) -> Vec<Builder> {
        let (track, round) = self.track_of(batch);
        let turn = turn_of(seed, round);
        let mut base = self.config_at(track, turn);
        track.sampler.sample(&mut Stream::Batch(batch).of(seed), &mut base);
        let mut builders = self.matrix.builders(&self.matrix.axes().across(&base));
        for Builder { compiler, config, .. } in &mut builders {
            if config.lang == Lang::Hip && self.take_memory_kinds.contains(compiler.name()) {
                in_turn(&MEMORY_KINDS, turn).iter().for_each(|it| it.add_to(config));
            }
        }
        builders
    }

    fn kernels_in_a_round(&self) -> u64 {
        self.tracks.last().map_or(1, |it| it.places.end)
    }

    /// The track of `batch`, and the number of its round.
    fn track_of(&self, batch: u64) -> (&Track, u64) {
        let count = self.tracks.len() as u64;
        (&self.tracks[(batch % count) as usize], batch / count)
    }

    /// What the kernels of a batch share, apart from its further axes.
    fn config_at(&self, track: &Track, turn: u64) -> Config {
        let (axes, lang) = (self.matrix.axes(), track.lang);
        let (levels, models) = (or(&axes.levels, &USUAL_LEVELS), axes.fp_models_of(lang));
        // Each lap of the levels starts with the next model, so that every pair comes up.
        let (lap, step) = (turn / levels.len() as u64, turn % levels.len() as u64);
        let (opt, fp_model) = (in_turn(&levels, step), in_turn(&models, lap + step / 2));
        let pipeline = in_turn(&track.pipelines, lap + step);
        Config { lang, opt, fp_model, pipeline, flags: axes.flags.clone(), ..Config::default() }
    }
}

/// Each seed starts elsewhere, so that short campaigns do not all see the same few levels.
fn turn_of(seed: u64, round: u64) -> u64 {
    round + u64::from(Stream::Start.of(seed).next_u32())
}

/// The pipelines that the batches of `lang` take in turn. Refuses a choice of which none can be had.
fn usable_pipelines(matrix: &Matrix, lang: Lang) -> Result<Vec<Pipeline>> {
    let mut pipelines = matrix.axes().pipelines_of(lang, &USUAL_PIPELINES);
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

fn in_turn<T: Copy>(values: &[T], turn: u64) -> T {
    values[(turn % values.len() as u64) as usize]
}
