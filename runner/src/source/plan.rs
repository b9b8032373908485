//! Chooses the builders for a source.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use wavesmith_ir_text::target_triple;
use wavesmith_toolchain::{Arch, Compiler, Config, OptLevel};

use super::gpu::Wanted;
use super::run_lines::{Run, RunLines};
use super::{Source, Unsuitable};
use crate::{Builder, Matrix};

/// One way in which a source is to be built.
#[derive(Clone)]
pub struct Route {
    /// The builder, followed by those that stand in for it if its GPU cannot build a function.
    pub builders: Vec<Builder>,
    /// How that differs from what the source asks for, in sentences for the user.
    pub assumptions: Vec<String>,
    /// Whether the source is a test that expects the compiler to fail.
    pub may_fail: bool,
}

impl From<Builder> for Route {
    fn from(builder: Builder) -> Self {
        Self { builders: vec![builder], assumptions: Vec::new(), may_fail: false }
    }
}

/// Plans the builds of many sources, and asks each compiler only once whether it has an option.
#[derive(Default)]
pub struct Planner {
    /// By the compiler's name and the option.
    accepted: Mutex<HashMap<(String, String), bool>>,
}

impl Planner {
    /// The builders of `matrix` that suit `source`. IR has its host and its permissions built in, and
    /// often its GPU. A lit test also has its flags.
    pub fn routes(
        &self,
        source: &Source,
        matrix: &Matrix,
    ) -> Result<Result<Vec<Route>, Unsuitable>> {
        let mut configs = matrix.axes().configs(OptLevel::O2);
        if source.is_ir() {
            let Config { host, fp_atomics, .. } = configs[0];
            configs.retain(|it| (it.host, it.fp_atomics) == (host, fp_atomics));
            if let Some(lines) = RunLines::of(&source.text) {
                return self.of_test(lines, &configs, matrix).map(Ok);
            }
            if let Some(wanted) = target_triple(&source.text).and_then(Wanted::by_triple) {
                configs.retain(|it| wanted.admits(it.arch));
                if configs.is_empty() {
                    return Ok(Err(Unsuitable::OtherGpu(wanted.to_string())));
                }
            }
        }
        Ok(Ok(matrix.builders(&configs).into_iter().map(Route::from).collect()))
    }

    /// The runs for the chosen GPUs. If there are none, the other runs are moved to those GPUs.
    fn of_test(&self, lines: RunLines, configs: &[Config], matrix: &Matrix) -> Result<Vec<Route>> {
        let archs = matrix.axes().archs();
        let own =
            |run: &Run| archs.iter().copied().find(|it| run.gpu.as_deref() == Some(it.name()));
        let mut runs = lines.runs;
        if runs.iter().any(|it| own(it).is_some()) {
            runs.retain(|it| own(it).is_some());
        }
        if runs.iter().any(|it| !it.may_fail) {
            runs.retain(|it| !it.may_fail);
        }
        let mut routes = Vec::<Route>::new();
        for compiler in matrix.compilers() {
            for (run, base) in runs.iter().flat_map(|run| {
                let on_first =
                    |it: &&Config| (it.arch, it.wave) == (configs[0].arch, configs[0].wave);
                configs.iter().filter(on_first).map(move |it| (run, it))
            }) {
                let opt = run.level.filter(|_| matrix.axes().levels.is_empty()).unwrap_or(base.opt);
                let gpus = own(run).map_or(archs.clone(), |it| vec![it]);
                let (flags, left_out) = self.flags(run, compiler, gpus[0])?;
                let flags = [flags, base.flags.clone()].concat();
                let on = |&arch: &Arch| {
                    let is_possible =
                        |it: &_| matrix.axes().waves.is_empty() && arch.wave_sizes().contains(it);
                    let waves = run
                        .wave
                        .filter(is_possible)
                        .map_or(matrix.axes().waves_of(arch), |it| vec![it]);
                    let config = Config { arch, opt, flags: flags.clone(), ..base.clone() };
                    waves.into_iter().map(move |wave| {
                        matrix.builder(compiler, &Config { wave, ..config.clone() })
                    })
                };
                let moved = run.gpu.as_ref().filter(|_| own(run).is_none());
                let moved = moved.map(|it| format!("Another GPU stands in for the test's `{it}`."));
                let left_out = left_out.iter().map(|it| format!("The test's `{it}` is left out."));
                let builders = Vec::from_iter(gpus.iter().flat_map(on));
                let other_wave =
                    run.wave.filter(|&wave| builders.iter().any(|it| it.config.wave != wave));
                let other_wave = other_wave
                    .map(|it| format!("Another wave size stands in for the test's {it}."));
                let route = Route {
                    may_fail: run.may_fail,
                    builders,
                    assumptions: moved.into_iter().chain(left_out).chain(other_wave).collect(),
                };
                if routes
                    .iter()
                    .all(|it| it.builders[0].to_string() != route.builders[0].to_string())
                {
                    routes.push(route);
                }
            }
        }
        Ok(routes)
    }

    /// The flags for the options of `run`, and the options that have none with this compiler.
    fn flags<'r>(
        &self,
        run: &'r Run,
        compiler: &Compiler,
        arch: Arch,
    ) -> Result<(Vec<String>, Vec<&'r str>)> {
        let (mut all, mut left_out) = (Vec::new(), Vec::new());
        let mut accepted = self.accepted.lock().unwrap_or_else(PoisonError::into_inner);
        for (option, flags) in &run.options {
            let key = (compiler.name().to_owned(), format!("{arch} {option}"));
            if !flags.is_empty() && !accepted.contains_key(&key) {
                accepted.insert(key.clone(), compiler.accepts_flags(flags, &Config::on(arch))?);
            }
            match accepted.get(&key) {
                Some(true) => all.extend(flags.iter().cloned()),
                _ => left_out.push(&**option),
            }
        }
        Ok((all, left_out))
    }
}
