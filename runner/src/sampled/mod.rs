//! Sampled flags are compiler options that do not multiply the matrix, but are added now and then
//! to a whole batch. The alternatives for one option form an [`Axis`]. A finding records them as
//! ordinary flags of its configuration.

mod choice;
mod table;

use anyhow::{Result, bail};
use choice::When;
use rand::Rng;
use wavesmith_toolchain::{Compiler, Config, Lang, OptLevel};

use crate::Matrix;

pub use choice::AxisChoice;
pub use table::{AXES, Axis, FINE_GRAINED, OPTIMIZE_FOR_SIZE, REMOTE, Setting};

impl Setting {
    /// Those that a campaign adds to some batches without being asked.
    pub fn sampled_by_default() -> impl Iterator<Item = &'static Self> {
        let drawn = AXES.iter().filter(|it| it.by_default).flat_map(|it| it.settings);
        drawn.chain([&FINE_GRAINED, &REMOTE])
    }

    /// Those among the flags of `config`.
    pub fn all_in(config: &Config) -> Vec<&'static Self> {
        let all = AXES.iter().flat_map(|it| it.settings).chain([&FINE_GRAINED, &REMOTE]);
        all.filter(|it| it.position(&config.flags).is_some()).collect()
    }

    fn position(&self, flags: &[String]) -> Option<usize> {
        flags.windows(self.flags.len()).position(|it| it == self.flags)
    }

    fn is_level(&self) -> bool {
        self.flags == [OPTIMIZE_FOR_SIZE]
    }

    /// Adds its flags to `config`, or sets the level that it stands for.
    pub fn add_to(&self, config: &mut Config) {
        match self.is_level() {
            true => config.opt = OptLevel::Os,
            false => config.flags.extend(self.flags.iter().map(|&it| it.into())),
        }
    }

    /// Takes its words out of `flags`.
    pub fn remove_from(&self, flags: &mut Vec<String>) {
        while let Some(at) = self.position(flags) {
            flags.drain(at..at + self.flags.len());
        }
    }

    /// A compiler of the matrix that compiles `lang` and rejects these flags.
    fn rejecting_compiler<'a>(
        &self,
        matrix: &'a Matrix,
        lang: Lang,
    ) -> Result<Option<&'a Compiler>> {
        let mut config = Config { lang, flags: matrix.axes().flags.clone(), ..Config::default() };
        self.add_to(&mut config);
        for compiler in matrix.compilers().filter(|it| it.supports(lang) && !self.is_level()) {
            if !compiler.accepts_config(&config)? {
                return Ok(Some(compiler));
            }
        }
        Ok(None)
    }
}

impl Axis {
    fn suits(&self, matrix: &Matrix) -> bool {
        self.needs.is_none_or(|needed| matrix.axes().archs().iter().any(|it| it.has(needed)))
    }

    /// The option by which the user has set the same thing.
    fn conflict_in(&self, matrix: &Matrix) -> Option<String> {
        let axes = matrix.axes();
        let flag = axes.flags.iter().find(|flag| self.conflicts.iter().any(|it| flag.contains(it)));
        let has_levels = !axes.levels.is_empty() && self.settings.iter().any(Setting::is_level);
        flag.map(|it| format!("--flag={it}")).or(has_levels.then(|| "--opt".into()))
    }
}

/// Chooses the sampled flags for the batches of one language. It has an entry for each of [`AXES`].
#[derive(Debug)]
pub struct FlagSampler(Vec<Options>);

#[derive(Debug)]
enum Options {
    Pinned(&'static Setting),
    /// Those that every compiler takes, which are none if the axis is off.
    Drawn(Vec<&'static Setting>),
}

impl FlagSampler {
    /// Refuses a pinned setting that conflicts with another option or that a compiler rejects.
    pub fn new(matrix: &Matrix, lang: Lang, choices: &[AxisChoice]) -> Result<Self> {
        let options = |axis: &'static Axis| {
            let (conflict, applies) = (axis.conflict_in(matrix), axis.langs.contains(&lang));
            let mut settings = Vec::new();
            match AxisChoice::resolve(choices, axis) {
                When::Always(setting) => {
                    let asked = format!("--axis {}={}", axis.name, setting.name);
                    if let Some(conflict) = conflict {
                        bail!("{asked} and {conflict} set the same thing. Leave one out.");
                    } else if !applies {
                        bail!("{asked} does not apply to {lang}. Leave it out.");
                    } else if let Some(compiler) = setting.rejecting_compiler(matrix, lang)? {
                        let (name, flags) = (compiler.name(), setting.flags.join(" "));
                        bail!("{name} does not take {flags}. Leave out {asked}.");
                    }
                    return Ok(Options::Pinned(setting));
                }
                When::Sometimes if applies && conflict.is_none() && axis.suits(matrix) => {
                    for setting in axis.settings {
                        if setting.rejecting_compiler(matrix, lang)?.is_none() {
                            settings.push(setting);
                        }
                    }
                }
                When::Sometimes | When::Never => {}
            }
            Ok(Options::Drawn(settings))
        };
        AXES.iter().map(options).collect::<Result<_>>().map(Self)
    }

    /// Adds one batch's settings to `config`.
    pub fn sample(&self, rng: &mut impl Rng, config: &mut Config) {
        for (axis, options) in AXES.iter().zip(&self.0) {
            // Every axis draws its random numbers, so that `--axis` for one does not affect the others.
            let (is_sampled, pick) = (rng.random_ratio(1, axis.one_in), rng.next_u32() as usize);
            let setting = match options {
                Options::Pinned(setting) => Some(*setting),
                Options::Drawn(settings) if !is_sampled || settings.is_empty() => None,
                // -O0 has a back end of its own, and keeps its share of the batches.
                Options::Drawn(settings) => Some(settings[pick % settings.len()])
                    .filter(|it| !(it.is_level() && config.opt == OptLevel::O0)),
            };
            setting.inspect(|it| it.add_to(config));
        }
    }
}
