//! Which kernels a campaign draws, and where it builds them.
//!
//! The kernels of a batch share a file, and so a language, a level, a floating-point model and
//! flags. Successive batches take turns along those axes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use wavesmith_generator::{Capabilities, Capability, Palette};
use wavesmith_toolchain::{Compiler, Config, FpModel, Host, Lang, OptLevel};

use crate::language::{batch_size, has_costly_header};
use crate::matrix::or;
use crate::{Matrix, Point, Specimen, language};

/// The levels of successive batches. Most users build at -O2 or -O3.
const USUAL_LEVELS: [OptLevel; 6] =
    [OptLevel::O2, OptLevel::O0, OptLevel::O3, OptLevel::O1, OptLevel::O2, OptLevel::O3];

/// What successive batches of HIP ask atomics to work on, where the compiler can be asked. Their
/// number is prime to that of the levels, so that every pair comes up.
const MEMORY_KINDS: [&[&str]; 5] = [
    &[],
    &[],
    &["-fatomic-fine-grained-memory", "-fatomic-remote-memory"],
    &["-fatomic-fine-grained-memory"],
    &["-fatomic-remote-memory"],
];

/// A matrix whose compilers have been asked what they have.
#[derive(Debug)]
pub struct Schedule<'a> {
    matrix: &'a Matrix,
    /// What every compiler has on every host, so that each kernel is built at every point.
    capabilities: BTreeMap<Lang, Capabilities>,
    /// The names of the compilers that take [`MEMORY_KINDS`].
    take_memory_kinds: BTreeSet<&'a str>,
}

impl<'a> Schedule<'a> {
    /// Refuses a language whose headers or libraries do not work on some host.
    pub fn new(matrix: &'a Matrix) -> Result<Self> {
        let axes = matrix.axes();
        let mut capabilities = BTreeMap::new();
        for &lang in &axes.langs {
            let mut common = Capability::all(language(lang));
            let on = |host| Config { lang, host, ..Config::default() };
            for Point { compiler, config, .. } in
                matrix.points(&axes.hosts_of(lang).into_iter().map(on).collect::<Vec<_>>())
            {
                if has_costly_header(lang) {
                    compiler.validate(
                        &Config { flags: axes.flags.clone(), ..config },
                        language(lang).header(),
                    )?;
                }
                common = accepted(&compiler, lang, config.host, &common)?;
            }
            capabilities.insert(lang, common);
        }
        let pinned = axes
            .flags
            .iter()
            .any(|it| it.starts_with("-fatomic-") || it.starts_with("-fno-atomic-"));
        let mut take_memory_kinds = BTreeSet::new();
        for compiler in matrix.compilers().filter(|it| !pinned && it.speaks(Lang::Hip)) {
            let takes = compiler.accepts_flag(&MEMORY_KINDS[2].join(" "))?;
            take_memory_kinds.extend(takes.then_some(compiler.name()));
        }
        Ok(Self { matrix, capabilities, take_memory_kinds })
    }

    /// What kernels in `lang` may use, if it is among the languages.
    pub fn capabilities(&self, lang: Lang) -> Option<&Capabilities> {
        self.capabilities.get(&lang)
    }

    /// The indices of the kernels of `batch`.
    pub fn kernels_of(&self, batch: u64) -> Range<u64> {
        let size = self.batch_size();
        batch * size..(batch + 1) * size
    }

    fn batch_size(&self) -> u64 {
        self.capabilities.keys().map(|&it| batch_size(it)).max().unwrap_or(1)
    }

    /// The kernel at `index` of the campaign with this `seed`.
    pub fn draw(&self, seed: u64, index: u64) -> Specimen {
        let (Config { lang, fp_model, .. }, _) = self.turn_of(index / self.batch_size());
        let palette = Palette::of(language(lang), self.capabilities[&lang].clone());
        Specimen::draw(seed, index, &Palette { small_floats: fp_model == FpModel::Fast, ..palette })
    }

    /// The points at which `batch` is built.
    pub fn points_of(&self, batch: u64) -> Vec<Point> {
        let (base, turn) = self.turn_of(batch);
        let mut points = self.matrix.points(&self.matrix.axes().across(&base));
        for Point { compiler, config, .. } in &mut points {
            if config.lang == Lang::Hip && self.take_memory_kinds.contains(compiler.name()) {
                config.flags.extend(in_turn(&MEMORY_KINDS, turn).iter().map(|&it| it.into()));
            }
        }
        points
    }

    /// What the kernels of `batch` share, and its number among the batches of its language.
    fn turn_of(&self, batch: u64) -> (Config, u64) {
        let axes = self.matrix.axes();
        let (lang, turn) = (in_turn(&axes.langs, batch), batch / axes.langs.len() as u64);
        let (levels, models) = (or(&axes.levels, &USUAL_LEVELS), axes.fp_models_of(lang));
        // Each round of levels starts with the next model, so that every pair comes up.
        let (round, step) = (turn / levels.len() as u64, turn % levels.len() as u64);
        let (opt, fp_model) = (in_turn(&levels, step), in_turn(&models, round + step / 2));
        (Config { lang, opt, fp_model, flags: axes.flags.clone(), ..Config::default() }, turn)
    }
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
