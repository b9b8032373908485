//! Which kernels a campaign draws, and where it builds them.
//!
//! The kernels of a batch share a file, and so a language, a level, a floating-point model and
//! flags. Successive batches take turns along those axes, from a start that the seed decides, and
//! each draws its own [further axes](crate::further).

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use wavesmith_generator::{Capabilities, Capability, Palette};
use wavesmith_toolchain::{Compiler, Config, FpModel, Host, Lang, OptLevel};

use crate::further::{AxisChoice, Deck, FINE_GRAINED, REMOTE, Setting};
use crate::language::{batch_size, has_costly_header};
use crate::matrix::or;
use crate::{Matrix, Point, Specimen, Steering, language};

/// The levels of successive batches. Most users build at -O2 or -O3.
const USUAL_LEVELS: [OptLevel; 6] =
    [OptLevel::O2, OptLevel::O0, OptLevel::O3, OptLevel::O1, OptLevel::O2, OptLevel::O3];

/// What successive batches of HIP ask atomics to work on, where the compiler can be asked. Their
/// number is prime to that of the levels, so that every pair comes up.
const MEMORY_KINDS: [&[Setting]; 5] =
    [&[], &[], &[FINE_GRAINED, REMOTE], &[FINE_GRAINED], &[REMOTE]];

/// Kernels take a seed's streams of random numbers from 0 up, and batches take them from the top
/// down. This one, between them, says where the turns start.
const STREAM_OF_THE_START: u64 = 1 << 63;

/// A matrix whose compilers have been asked what they have.
#[derive(Debug)]
pub struct Schedule<'a> {
    matrix: &'a Matrix,
    /// One for each language. A round of batches has one of each.
    tracks: Vec<Track>,
    /// The names of the compilers that take [`MEMORY_KINDS`].
    take_memory_kinds: BTreeSet<&'a str>,
}

/// What the batches of one language are drawn from.
#[derive(Debug)]
struct Track {
    lang: Lang,
    /// What every compiler has on every host, so that each kernel is built at every point.
    palette: Palette,
    deck: Deck,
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
            tracks.push(Track {
                lang,
                palette: steering.palette(lang, common_capabilities(matrix, lang)?)?,
                deck: Deck::new(matrix, lang, &steering.axes)?,
                places: first..first + batch_size(lang),
            });
        }
        let mut flags = matrix.axes().flags.iter();
        let pinned = flags.any(|it| it.starts_with("-fatomic-") || it.starts_with("-fno-atomic-"));
        let mut take_memory_kinds = BTreeSet::new();
        for compiler in matrix.compilers().filter(|it| !pinned && it.speaks(Lang::Hip)) {
            let takes =
                compiler.accepts_flag(&[FINE_GRAINED.flags, REMOTE.flags].concat().join(" "))?;
            take_memory_kinds.extend(takes.then_some(compiler.name()));
        }
        Ok(Self { matrix, tracks, take_memory_kinds })
    }

    /// What kernels in `lang` may use, if it is among the languages.
    pub fn capabilities(&self, lang: Lang) -> Option<&Capabilities> {
        self.tracks.iter().find(|it| it.lang == lang).map(|it| &it.palette.capabilities)
    }

    /// What the kernels of each language are made of.
    pub fn palettes(&self) -> impl Iterator<Item = &Palette> {
        self.tracks.iter().map(|it| &it.palette)
    }

    /// The indices of the kernels of `batch`.
    pub fn kernels_of(&self, batch: u64) -> Range<u64> {
        let (Track { places, .. }, round) = self.track_of(batch);
        let first = round * self.kernels_in_a_round();
        first + places.start..first + places.end
    }

    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(&self, seed: u64, index: u64) -> Specimen {
        let (round, place) = (index / self.kernels_in_a_round(), index % self.kernels_in_a_round());
        let track = &self.tracks[self.tracks.partition_point(|it| it.places.end <= place)];
        let Config { fp_model, .. } = self.config_at(track.lang, turn_of(seed, round));
        let small_floats = fp_model == FpModel::Fast;
        Specimen::draw(seed, index, &Palette { small_floats, ..track.palette.clone() })
    }

    /// The points at which `batch` of the campaign with this `seed` is built.
    pub fn points_of(&self, seed: u64, batch: u64) -> Vec<Point> {
        let (track, round) = self.track_of(batch);
        let turn = turn_of(seed, round);
        let mut base = self.config_at(track.lang, turn);
        track.deck.deal(&mut dice(seed, !batch), &mut base);
        let mut points = self.matrix.points(&self.matrix.axes().across(&base));
        for Point { compiler, config, .. } in &mut points {
            if config.lang == Lang::Hip && self.take_memory_kinds.contains(compiler.name()) {
                in_turn(&MEMORY_KINDS, turn).iter().for_each(|it| it.add_to(config));
            }
        }
        points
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
    fn config_at(&self, lang: Lang, turn: u64) -> Config {
        let axes = self.matrix.axes();
        let (levels, models) = (or(&axes.levels, &USUAL_LEVELS), axes.fp_models_of(lang));
        // Each lap of the levels starts with the next model, so that every pair comes up.
        let (lap, step) = (turn / levels.len() as u64, turn % levels.len() as u64);
        let (opt, fp_model) = (in_turn(&levels, step), in_turn(&models, lap + step / 2));
        Config { lang, opt, fp_model, flags: axes.flags.clone(), ..Config::default() }
    }
}

fn dice(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    dice.set_stream(stream);
    dice
}

/// Each seed starts elsewhere, so that short campaigns do not all see the same few levels.
fn turn_of(seed: u64, round: u64) -> u64 {
    round + u64::from(dice(seed, STREAM_OF_THE_START).next_u32())
}

/// What every compiler of the matrix has of `lang`, on every host.
fn common_capabilities(matrix: &Matrix, lang: Lang) -> Result<Capabilities> {
    let axes = matrix.axes();
    let mut common = Capability::all(language(lang));
    let on = |host| Config { lang, host, ..Config::default() };
    let configs: Vec<Config> = axes.hosts_of(lang).into_iter().map(on).collect();
    for Point { compiler, config, .. } in matrix.points(&configs) {
        let host = config.host;
        if has_costly_header(lang) {
            let config = Config { flags: axes.flags.clone(), ..config };
            compiler.validate(&config, language(lang).header())?;
        }
        common = accepted(&compiler, lang, host, &common)?;
    }
    Ok(common)
}

fn in_turn<T: Copy>(values: &[T], turn: u64) -> T {
    values[(turn % values.len() as u64) as usize]
}

/// All of `lang` that a compiler's front end accepts for `host`.
pub fn capabilities(compiler: &Compiler, lang: Lang, host: Host) -> Result<Capabilities> {
    accepted(compiler, lang, host, &Capability::all(language(lang)))
}

/// Only the front end is asked: a probe that generated code would turn off the very features in
/// which the compiler has bugs.
pub(crate) fn accepted(
    compiler: &Compiler,
    lang: Lang,
    host: Host,
    wanted: &Capabilities,
) -> Result<Capabilities> {
    let probe = |(at, it): (usize, &Capability)| it.probe(language(lang), &format!("probe{at}"));
    let probes: Vec<String> = wanted.iter().enumerate().map(probe).collect();
    let (config, probes) =
        (Config { lang, host, ..Config::default() }, probes.iter().map(String::as_str));
    let answers =
        compiler.accepts(&config, language(lang).header(), &probes.collect::<Vec<_>>())?;
    Ok(wanted
        .iter()
        .zip(answers)
        .filter_map(|(&capability, yes)| yes.then_some(capability))
        .collect())
}
