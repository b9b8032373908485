//! Further axes: options that multiply no matrix, but are drawn now and then for a whole batch.
//! They reach a finding as the ordinary flags of its configuration.

mod choice;
mod table;
mod tgsplit;

use anyhow::{Result, bail};
use choice::When;
use rand::Rng;
use wavesmith_toolchain::{Compiler, Config, Lang, OptLevel};

use crate::Matrix;

pub use choice::AxisChoice;
pub use table::{AXES, Axis, OPTIMIZE_FOR_SIZE, Setting};
pub use table::{FINE_GRAINED, REMOTE};
pub use tgsplit::without_forbidden_lds;
impl Setting {
    /// Those that a campaign adds to some batches of its own accord.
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

    /// A compiler of the matrix that speaks `lang` and does not take it.
    fn refuser<'a>(&self, matrix: &'a Matrix, lang: Lang) -> Result<Option<&'a Compiler>> {
        let mut config = Config { lang, flags: matrix.axes().flags.clone(), ..Config::default() };
        self.add_to(&mut config);
        for compiler in matrix.compilers().filter(|it| it.speaks(lang) && !self.is_level()) {
            if !compiler.accepts_config(&config)? {
                return Ok(Some(compiler));
            }
        }
        Ok(None)
    }
}

impl Axis {
    /// The option by which the user has set the same thing.
    fn rival_in(&self, matrix: &Matrix) -> Option<String> {
        let axes = matrix.axes();
        let flag = axes.flags.iter().find(|flag| self.conflicts.iter().any(|it| flag.contains(it)));
        let has_levels = !axes.levels.is_empty() && self.settings.iter().any(Setting::is_level);
        flag.map(|it| format!("--flag={it}")).or(has_levels.then(|| "--opt".into()))
    }
}

/// What the batches of one language may draw: an entry for each of [`AXES`].
#[derive(Debug)]
pub struct FlagSampler(Vec<Offer>);

#[derive(Debug)]
enum Offer {
    Pinned(&'static Setting),
    /// Those that every compiler takes, which are none if the axis is off.
    Drawn(Vec<&'static Setting>),
}

impl FlagSampler {
    /// Refuses a pinned setting that cannot be had.
    pub fn new(matrix: &Matrix, lang: Lang, choices: &[AxisChoice]) -> Result<Self> {
        let offer = |axis: &'static Axis| {
            let (rival, applies) = (axis.rival_in(matrix), axis.langs.contains(&lang));
            let mut settings = Vec::new();
            match AxisChoice::settle(choices, axis) {
                When::Always(setting) => {
                    let asked = format!("--axis {}={}", axis.name, setting.name);
                    if let Some(rival) = rival {
                        bail!("{asked} and {rival} set the same thing. Leave one out.");
                    } else if !applies {
                        bail!("{asked} does not apply to {lang}. Leave it out.");
                    } else if let Some(compiler) = setting.refuser(matrix, lang)? {
                        let (name, flags) = (compiler.name(), setting.flags.join(" "));
                        bail!("{name} does not take {flags}. Leave out {asked}.");
                    }
                    return Ok(Offer::Pinned(setting));
                }
                When::Sometimes if applies && rival.is_none() => {
                    for setting in axis.settings {
                        if setting.refuser(matrix, lang)?.is_none() {
                            settings.push(setting);
                        }
                    }
                }
                When::Sometimes | When::Never => {}
            }
            Ok(Offer::Drawn(settings))
        };
        AXES.iter().map(offer).collect::<Result<_>>().map(Self)
    }

    /// Adds one batch's settings to `config`.
    pub fn sample(&self, rng: &mut impl Rng, config: &mut Config) {
        for (axis, offer) in AXES.iter().zip(&self.0) {
            // Every axis takes its dice, so that a choice for one leaves the others as they were.
            let (is_due, pick) = (rng.random_ratio(1, axis.one_in), rng.next_u32() as usize);
            let setting = match offer {
                Offer::Pinned(setting) => Some(*setting),
                Offer::Drawn(settings) if !is_due || settings.is_empty() => None,
                // -O0 has a back end of its own, and keeps its share of the batches.
                Offer::Drawn(settings) => Some(settings[pick % settings.len()])
                    .filter(|it| !(it.is_level() && config.opt == OptLevel::O0)),
            };
            setting.inspect(|it| it.add_to(config));
        }
    }
}
