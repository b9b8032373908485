//! The axes along which configurations differ, and the configurations that a choice of values gives.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use strum::VariantArray;
use wavesmith_toolchain::{
    Arch, Config, FpAtomics, FpModel, Host, Lang, OptLevel, Pipeline, WaveSize, wave_size_in,
};

use crate::language::{fp_models, usual_hosts};

/// The values to try along each axis. An empty list stands for the axis's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axes {
    /// The languages.
    pub langs: Vec<Lang>,
    /// The GPUs.
    pub archs: Vec<Arch>,
    /// The wave sizes, of which each GPU gets those that it has.
    pub waves: Vec<WaveSize>,
    /// The hosts.
    pub hosts: Vec<Host>,
    /// The modes of floating-point atomics.
    pub fp_atomics: Vec<FpAtomics>,
    /// The floating-point models, for the languages that have a choice.
    pub fp_models: Vec<FpModel>,
    /// The optimisation levels.
    pub levels: Vec<OptLevel>,
    /// The routes from HIP to a code object.
    pub pipelines: Vec<Pipeline>,
    /// Further flags for every compile.
    pub flags: Vec<String>,
}

/// The distinct values of `chosen`, or `default` if there are none.
pub fn or<T: Copy + PartialEq>(chosen: &[T], default: &[T]) -> Vec<T> {
    let first_mention = |&(at, value): &(usize, &T)| !chosen[..at].contains(value);
    let distinct: Vec<T> =
        chosen.iter().enumerate().filter(first_mention).map(|(_, it)| *it).collect();
    if distinct.is_empty() { default.into() } else { distinct }
}

impl Axes {
    /// Only the language, wave size, floating-point model, pipeline and flags of `config`, on its own GPU and
    /// host and on the usual ones.
    pub fn like(config: &Config) -> Self {
        Self {
            archs: [&Arch::DEFAULTS[..], &[config.arch]].concat(),
            waves: vec![config.wave],
            hosts: [usual_hosts(config.lang), &[config.host]].concat(),
            pipelines: vec![config.pipeline],
            langs: vec![config.lang],
            fp_models: vec![config.fp_model],
            flags: config.flags.clone(),
            ..Self::default()
        }
    }

    /// The GPUs that were chosen, or else the usual ones.
    pub fn archs(&self) -> Vec<Arch> {
        or(&self.archs, &Arch::DEFAULTS)
    }

    /// The wave sizes of `arch` that were chosen, by name or by a flag, or else its own.
    pub fn waves_of(&self, arch: Arch) -> Vec<WaveSize> {
        let implied = wave_size_in(&self.flags).map_or(arch.default_wave_size(), |it| it.1);
        let mut waves = or(&self.waves, &[implied]);
        waves.retain(|it| arch.wave_sizes().contains(it));
        waves
    }

    /// Each wave size that is in use, with the GPUs that get it.
    pub fn archs_by_wave(&self) -> BTreeMap<WaveSize, Vec<Arch>> {
        let mut by_wave = BTreeMap::<_, Vec<_>>::new();
        for arch in self.archs() {
            self.waves_of(arch)
                .into_iter()
                .for_each(|it| by_wave.entry(it).or_default().push(arch));
        }
        by_wave
    }

    /// `base` on every GPU, in each of its wave sizes.
    pub fn on_each_gpu(&self, base: &Config) -> Vec<Config> {
        let on = |arch| {
            self.waves_of(arch).into_iter().map(move |wave| Config { arch, wave, ..base.clone() })
        };
        self.archs().into_iter().flat_map(on).collect()
    }

    /// Refuses a GPU that has none of the chosen wave sizes.
    pub fn ensure_wave_sizes(&self) -> Result<()> {
        match self.archs().into_iter().find(|&it| self.waves_of(it).is_empty()) {
            Some(arch) => bail!(
                "{arch} has only waves of {}, and the other size is asked for. Change --arch, --wave or the flag that sets it.",
                arch.default_wave_size()
            ),
            None => Ok(()),
        }
    }

    /// Those that were chosen for `lang`, or else `default`.
    pub fn pipelines_of(&self, lang: Lang, default: &[Pipeline]) -> Vec<Pipeline> {
        if lang == Lang::Sycl { vec![Pipeline::Direct] } else { or(&self.pipelines, default) }
    }

    /// The hosts that were chosen, or else the usual ones for `lang`.
    pub fn hosts_of(&self, lang: Lang) -> Vec<Host> {
        or(&self.hosts, usual_hosts(lang))
    }

    /// The floating-point models that were chosen, or else all that `lang` has.
    pub fn fp_models_of(&self, lang: Lang) -> Vec<FpModel> {
        match fp_models(lang) {
            only @ [_] => only.into(),
            several => or(&self.fp_models, several),
        }
    }

    /// `base` in every architecture, wave size, host and mode of atomics.
    pub fn across(&self, base: &Config) -> Vec<Config> {
        let mut configs = Vec::new();
        for on_gpu in self.on_each_gpu(base) {
            for host in self.hosts_of(base.lang) {
                for fp_atomics in or(&self.fp_atomics, FpAtomics::VARIANTS) {
                    configs.push(Config { host, fp_atomics, ..on_gpu.clone() });
                }
            }
        }
        configs
    }

    /// Every combination, at `default_level` unless levels were chosen.
    pub fn configs(&self, default_level: OptLevel) -> Vec<Config> {
        let mut configs = Vec::new();
        for lang in or(&self.langs, &[Lang::Hip]) {
            for opt in or(&self.levels, &[default_level]) {
                for fp_model in self.fp_models_of(lang) {
                    for pipeline in self.pipelines_of(lang, &[Pipeline::Direct]) {
                        let (flags, usual) = (self.flags.clone(), Config::default());
                        let base = Config { lang, opt, fp_model, pipeline, flags, ..usual };
                        configs.extend(self.across(&base));
                    }
                }
            }
        }
        configs
    }

    /// `config`, varied only along the axes for which values were chosen. A kernel keeps its language.
    pub fn around(&self, config: &Config) -> Result<Vec<Config>> {
        let pinned = Self {
            langs: vec![config.lang],
            archs: or(&self.archs, &[config.arch]),
            waves: or(&self.waves, &[config.wave]),
            hosts: or(&self.hosts, &[config.host]),
            fp_atomics: or(&self.fp_atomics, &[config.fp_atomics]),
            fp_models: or(&self.fp_models, &[config.fp_model]),
            levels: self.levels.clone(),
            pipelines: or(&self.pipelines, &[config.pipeline]),
            flags: [&config.flags[..], &self.flags].concat(),
        };
        pinned.ensure_wave_sizes()?;
        Ok(pinned.configs(config.opt))
    }
}
