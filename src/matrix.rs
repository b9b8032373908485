//! The compilers and configurations that each kernel is built with. The matrix is the differential
//! test: a finding names the points that fail and those that pass.

use std::sync::Arc;

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::{Capabilities, Capability};
use wavesmith_oracle::Policy;
use wavesmith_toolchain::{Arch, Compiler, Config, FpAtomics, Host, OptLevel};

use crate::Point;

/// The levels of successive batches. Most users build at -O2 or -O3.
const USUAL_LEVELS: [OptLevel; 6] =
    [OptLevel::O2, OptLevel::O0, OptLevel::O3, OptLevel::O1, OptLevel::O2, OptLevel::O3];

/// What successive batches ask atomics to work on, where the compiler can be asked. Their number is
/// prime to that of the levels, so that every pair comes up.
const MEMORY_KINDS: [&[&str]; 5] = [
    &[],
    &[],
    &["-fatomic-fine-grained-memory", "-fatomic-remote-memory"],
    &["-fatomic-fine-grained-memory"],
    &["-fatomic-remote-memory"],
];

/// The values to try along each axis. An empty list stands for the axis's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axes {
    /// The GPUs.
    pub archs: Vec<Arch>,
    /// The hosts.
    pub hosts: Vec<Host>,
    /// The modes of floating-point atomics.
    pub fp_atomics: Vec<FpAtomics>,
    /// The optimisation levels.
    pub levels: Vec<OptLevel>,
    /// Further flags for every compile.
    pub flags: Vec<String>,
}

fn or<T: Copy + PartialEq>(chosen: &[T], default: &[T]) -> Vec<T> {
    let first_mention = |&(at, value): &(usize, &T)| !chosen[..at].contains(value);
    let distinct: Vec<T> =
        chosen.iter().enumerate().filter(first_mention).map(|(_, it)| *it).collect();
    if distinct.is_empty() { default.into() } else { distinct }
}

impl Axes {
    /// Every architecture, host and mode of atomics, at one level and with these flags.
    fn across(&self, opt: OptLevel, flags: &[String]) -> Vec<Config> {
        let mut configs = Vec::new();
        for arch in or(&self.archs, Arch::VARIANTS) {
            for host in or(&self.hosts, Host::VARIANTS) {
                for fp_atomics in or(&self.fp_atomics, FpAtomics::VARIANTS) {
                    configs.push(Config { arch, host, fp_atomics, opt, flags: flags.into() });
                }
            }
        }
        configs
    }

    /// Every combination, at `default_level` unless levels were chosen.
    pub fn configs(&self, default_level: OptLevel) -> Vec<Config> {
        let levels = or(&self.levels, &[default_level]);
        levels.into_iter().flat_map(|opt| self.across(opt, &self.flags)).collect()
    }

    /// `config`, varied only along the axes for which values were chosen.
    pub fn around(&self, config: &Config) -> Vec<Config> {
        let pinned = Self {
            archs: or(&self.archs, &[config.arch]),
            hosts: or(&self.hosts, &[config.host]),
            fp_atomics: or(&self.fp_atomics, &[config.fp_atomics]),
            levels: self.levels.clone(),
            flags: [&config.flags[..], &self.flags].concat(),
        };
        pinned.configs(config.opt)
    }
}

/// Compilers that are known to take the chosen axes.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// Each compiler in its first configuration, and whether it takes [`MEMORY_KINDS`].
    compilers: Vec<(Point, bool)>,
    axes: Axes,
}

impl Matrix {
    /// Refuses flags under which a compiler could build nothing.
    pub fn new(compilers: Vec<Compiler>, axes: Axes) -> Result<Self> {
        let config = axes.configs(OptLevel::O2).swap_remove(0);
        let policy = Arc::new(Policy::built_in().clone());
        let pinned = axes
            .flags
            .iter()
            .any(|it| it.starts_with("-fatomic-") || it.starts_with("-fno-atomic-"));
        let checked = compilers.into_iter().map(|compiler| {
            compiler.validate(&config)?;
            let memory_kinds = !pinned && compiler.accepts_flag(&MEMORY_KINDS[2].join(" "))?;
            Ok((
                Point { compiler, config: config.clone(), policy: Arc::clone(&policy) },
                memory_kinds,
            ))
        });
        Ok(Self { compilers: checked.collect::<Result<_>>()?, axes })
    }

    /// The same matrix, judged by `policy` in place of the built-in one.
    #[must_use]
    pub fn under(mut self, policy: Policy) -> Self {
        let policy = Arc::new(policy);
        self.compilers.iter_mut().for_each(|(point, _)| point.policy = Arc::clone(&policy));
        self
    }

    /// The compilers.
    pub fn compilers(&self) -> impl Iterator<Item = &Compiler> {
        self.compilers.iter().map(|(point, _)| &point.compiler)
    }

    /// The chosen axes.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// Every compiler in each of `configs`.
    pub fn points(&self, configs: &[Config]) -> Vec<Point> {
        let each = self
            .compilers
            .iter()
            .flat_map(|(point, _)| configs.iter().map(|it| point.with_config(it.clone())));
        each.collect()
    }

    /// The points for a campaign's batch. All of its kernels share a level and flags, and so a file.
    pub(crate) fn points_of_batch(&self, turn: u64) -> Vec<Point> {
        let levels = or(&self.axes.levels, &USUAL_LEVELS);
        let opt = levels[(turn % levels.len() as u64) as usize];
        let each = self.compilers.iter().flat_map(|(point, memory_kinds)| {
            let kinds = MEMORY_KINDS[(turn % MEMORY_KINDS.len() as u64) as usize]
                .iter()
                .filter(|_| *memory_kinds);
            let flags: Vec<String> =
                self.axes.flags.iter().cloned().chain(kinds.map(|&it| it.into())).collect();
            self.axes.across(opt, &flags).into_iter().map(|config| point.with_config(config))
        });
        each.collect()
    }

    /// What every compiler has on every host, so that each kernel is built at every point.
    pub fn capabilities(&self) -> Result<Capabilities> {
        let mut common = Capability::all();
        for compiler in self.compilers() {
            for host in or(&self.axes.hosts, Host::VARIANTS) {
                common = accepted(compiler, host, &common)?;
            }
        }
        Ok(common)
    }
}

/// All that a compiler's front end accepts for `host`.
pub fn capabilities(compiler: &Compiler, host: Host) -> Result<Capabilities> {
    accepted(compiler, host, &Capability::all())
}

/// Only the front end is asked: a probe that generated code would turn off the very features in
/// which the compiler has bugs.
pub(crate) fn accepted(
    compiler: &Compiler,
    host: Host,
    wanted: &Capabilities,
) -> Result<Capabilities> {
    let probes: Vec<String> =
        wanted.iter().enumerate().map(|(at, it)| it.probe(&format!("probe{at}"))).collect();
    let answers = compiler.accepts(host, &probes.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok(wanted
        .iter()
        .zip(answers)
        .filter_map(|(&capability, yes)| yes.then_some(capability))
        .collect())
}
