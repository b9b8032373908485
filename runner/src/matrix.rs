//! The compilers and configurations that each kernel is built with. The matrix is the differential
//! test: a finding names the builders that fail and those that pass.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use wavesmith_oracle::Policy;
use wavesmith_toolchain::{Compiler, Config, FpModel, InstalledReleases, Lang, OptLevel, Pipeline};

use crate::language::fp_models;
use crate::{Axes, Builder, or};

impl Builder {
    /// The builders whose outcomes a report gives: every architecture, host and mode of atomics at this
    /// level, and this configuration at the other extreme of optimisation and in any other
    /// floating-point model. The GPUs and hosts are the usual ones, its own, and those `chosen`.
    pub fn neighbours(&self, chosen: &Axes) -> Vec<Self> {
        let own = &self.config;
        let mut axes = Axes::like(own);
        axes.archs.extend(&chosen.archs);
        axes.hosts.extend(&chosen.hosts);
        let mut configs = axes.configs(own.opt);
        let models = fp_models(own.lang).iter().filter(|&&it| it != own.fp_model);
        configs.extend(models.map(|&fp_model| Config { fp_model, ..own.clone() }));
        let opt = if own.opt == OptLevel::O0 { OptLevel::O2 } else { OptLevel::O0 };
        configs.push(Config { opt, ..own.clone() });
        configs.into_iter().map(|config| self.with_config(config)).collect()
    }
}

/// Compilers, and axes that suit them. Each language is built by the compilers that speak it.
#[derive(Clone, Debug)]
pub struct Matrix {
    compilers: Vec<Compiler>,
    axes: Axes,
    policy: Arc<Policy>,
    installed: InstalledReleases,
}

impl Matrix {
    /// Refuses a language or a compiler that has no partner, and flags under which no HIP could be
    /// built. With no language chosen, each compiler brings its usual one.
    pub fn new(compilers: Vec<Compiler>, mut axes: Axes) -> Result<Self> {
        axes.ensure_wave_sizes()?;
        let usual = |it: &Compiler| if it.supports(Lang::Hip) { Lang::Hip } else { Lang::Sycl };
        axes.langs =
            or(&axes.langs, &or(&compilers.iter().map(usual).collect::<Vec<_>>(), &[Lang::Hip]));
        let policy = Arc::new(Policy::built_in().clone());
        let compilers =
            compilers.iter().map(Compiler::with_calibrated_limits).collect::<Result<_, _>>()?;
        let matrix = Self { compilers, axes, policy, installed: InstalledReleases::default() };
        for &lang in &matrix.axes.langs {
            matrix.require(lang)?;
        }
        for compiler in matrix.compilers() {
            let (name, is_used) =
                (compiler.name(), matrix.axes.langs.iter().any(|&it| compiler.supports(it)));
            ensure!(
                is_used,
                "{name} compiles none of the chosen languages. Leave it out, or add {} to --lang.",
                usual(compiler)
            );
        }
        let wants_fast = matrix.axes.fp_models.contains(&FpModel::Fast);
        ensure!(
            !wants_fast || matrix.axes.langs.contains(&Lang::Sycl),
            "only SYCL has a fast floating-point model. Leave out --fp-model, or use --lang sycl."
        );
        let bare = matrix.axes.configs(OptLevel::O2).into_iter().find(|it| it.lang == Lang::Hip);
        let on_each_gpu = bare.iter().flat_map(|bare| {
            matrix.axes.on_each_gpu(&Config { pipeline: Pipeline::Direct, ..bare.clone() })
        });
        for Builder { compiler, config, .. } in matrix.builders(&Vec::from_iter(on_each_gpu)) {
            compiler.validate(&config, "")?;
        }
        Ok(matrix)
    }

    /// Refuses `lang` if there are compilers and none speaks it.
    pub fn require(&self, lang: Lang) -> Result<()> {
        match self.compilers.first().filter(|_| !self.compilers().any(|it| it.supports(lang))) {
            Some(it) if lang == Lang::Sycl => bail!(
                "{} does not compile SYCL. Name a build of DPC++ with --compiler, or use dpcpp@2025.3.2.",
                it.name()
            ),
            Some(it) => bail!(
                "{} does not compile HIP. Name a clang with --compiler, or use clang@23.",
                it.name()
            ),
            None => Ok(()),
        }
    }

    /// The same matrix, checked by `policy` in place of the built-in one.
    #[must_use]
    pub fn under(self, policy: Policy) -> Self {
        Self { policy: policy.into(), ..self }
    }

    /// The same matrix, whose findings are also tried on the `installed` releases.
    #[must_use]
    pub fn beside(self, installed: InstalledReleases) -> Self {
        Self { installed, ..self }
    }

    /// The releases on which its findings are also tried.
    pub fn installed(&self) -> &InstalledReleases {
        &self.installed
    }

    /// Its part with one of its compilers and one of its languages.
    #[must_use]
    pub fn of(&self, compiler: &Compiler, lang: Lang) -> Self {
        let axes = Axes { langs: vec![lang], ..self.axes.clone() };
        Self { compilers: vec![compiler.clone()], axes, ..self.clone() }
    }

    /// Its part that differs for LLVM IR, which has its host and its permissions built in.
    #[must_use]
    pub fn for_ir(mut self) -> Self {
        let Config { host, fp_atomics, .. } = self.axes.configs(OptLevel::O2)[0];
        let (hosts, fp_atomics, pipelines) = (vec![host], vec![fp_atomics], vec![Pipeline::Direct]);
        self.axes = Axes { hosts, fp_atomics, pipelines, ..self.axes };
        self
    }

    /// The same matrix with only the usual floating-point model and pipeline, unless others were chosen.
    #[must_use]
    pub fn without_rotation(mut self) -> Self {
        self.axes.fp_models = or(&self.axes.fp_models, &[FpModel::Precise]);
        self.axes.pipelines = or(&self.axes.pipelines, &[Pipeline::Direct]);
        self
    }

    /// The compilers.
    pub fn compilers(&self) -> impl Iterator<Item = &Compiler> {
        self.compilers.iter()
    }

    /// The compiler of this name.
    pub fn compiler(&self, name: &str) -> Result<&Compiler> {
        let found = self.compilers().find(|it| it.name() == name);
        found.with_context(|| format!("no compiler of the matrix is called {name}"))
    }

    /// What its compilers may assume about atomics.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// `compiler` in `config`.
    pub fn builder(&self, compiler: &Compiler, config: &Config) -> Builder {
        Builder {
            compiler: compiler.clone(),
            config: config.clone(),
            policy: Arc::clone(&self.policy),
        }
    }

    /// The chosen axes.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// Every compiler in each of `configs` whose language it speaks.
    pub fn builders(&self, configs: &[Config]) -> Vec<Builder> {
        let each = self.compilers().flat_map(|compiler| {
            let spoken = configs.iter().filter(|it| compiler.supports(it.lang));
            spoken.map(|it| self.builder(compiler, it))
        });
        each.collect()
    }

    /// The builders whose outcomes the report of a finding with `own` gives: its neighbours, and its
    /// configuration on the other compilers.
    pub fn around(&self, own: &Builder) -> Vec<Builder> {
        let others = self.builders(std::slice::from_ref(&own.config)).into_iter();
        let others = others.filter(|it| it.compiler.name() != own.compiler.name());
        let others = others.map(|it| Builder { compiler: it.compiler, ..own.clone() });
        own.neighbours(self.axes()).into_iter().chain(others).collect()
    }
}
