//! One compiler in one configuration: builds kernel trees and has them examined.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::{Capability, Kernel};
use wavesmith_oracle::{Artifacts, Examiner, Oracle, Policy, Symptom, Target, Verdict};
use wavesmith_toolchain::{Build, BuildCache, Compiler, Config, Host, OptLevel, Unit};

use crate::language::fp_models;
use crate::{Axes, Finding};

/// The name of a kernel that is alone in its file.
pub const KERNEL_NAME: &str = "k";

/// A point of the matrix.
#[derive(Clone, Debug)]
pub struct Point {
    /// The compiler.
    pub compiler: Compiler,
    /// Its options.
    pub config: Config,
    /// What it may assume about atomics.
    pub policy: Arc<Policy>,
}

/// Whether a case shows one particular symptom at a point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It does.
    Fails,
    /// It does not, though it may show others.
    Passes,
    /// There is no telling, for this reason.
    Inconclusive(String),
}

impl Outcome {
    /// What `verdict` says about `symptom`.
    pub fn of(verdict: &Verdict, symptom: &Symptom) -> Self {
        if verdict.symptoms.iter().any(|it| it.may_share_cause(symptom)) {
            return Self::Fails;
        }
        // A compile that fails leaves nothing in which a fault of that stage or a later could show.
        let blocks = |it: &&Symptom| it.blocks_checks() && it.stage <= symptom.stage;
        let blocked = verdict
            .symptoms
            .iter()
            .find(blocks)
            .map(|it| format!("another failure: {}", it.detail));
        let gap = verdict.gaps.iter().find(|gap| gap.oracles.contains(&symptom.oracle));
        blocked.or(gap.map(|it| it.reason.clone())).map_or(Self::Passes, Self::Inconclusive)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fails => f.write_str("fails"),
            Self::Passes => f.write_str("passes"),
            Self::Inconclusive(reason) => write!(f, "inconclusive ({reason})"),
        }
    }
}

impl Point {
    /// The same compiler in another configuration.
    pub fn with_config(&self, config: Config) -> Self {
        Self { config, ..self.clone() }
    }

    /// The points whose outcomes a report gives: every architecture, host and mode of atomics at this
    /// level, and this configuration at the other extreme of optimisation and in any other
    /// floating-point model. The hosts are its language's usual ones, its own, and those `chosen`.
    pub fn neighbours(&self, chosen: &[Host]) -> Vec<Self> {
        let own = &self.config;
        let mut axes = Axes::like(own);
        axes.hosts.extend(chosen);
        let mut configs = axes.configs(own.opt);
        let models = fp_models(own.lang).iter().filter(|&&it| it != own.fp_model);
        configs.extend(models.map(|&fp_model| Config { fp_model, ..own.clone() }));
        let opt = if own.opt == OptLevel::O0 { OptLevel::O2 } else { OptLevel::O0 };
        configs.push(Config { opt, ..own.clone() });
        configs.into_iter().map(|config| self.with_config(config)).collect()
    }

    /// What the oracles need to know of it.
    pub fn target(&self) -> Target<'_> {
        Target { version: self.compiler.version(), config: &self.config, policy: &self.policy }
    }

    /// Builds a kernel alone, as its report prints it.
    pub fn build(&self, kernel: &Kernel) -> Result<Artifacts> {
        let source = kernel.print(KERNEL_NAME);
        Ok(Artifacts::new(&source.symbol, self.compiler.compile(&source.text, &self.config)?))
    }

    /// Builds kernels in as few files as their failures allow.
    pub fn build_all<'a>(
        &self,
        kernels: impl IntoIterator<Item = &'a Kernel>,
    ) -> Result<Vec<Artifacts>> {
        self.build_batch(&units(0, kernels))
    }

    /// [`Point::build_all`] for kernels that are printed already.
    pub(crate) fn build_batch(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        Ok(artifacts(units, self.compiler.compile_batch(units, &self.config)?))
    }

    /// [`Point::build_batch`], sharing the back end's work with the other points that use `cache`.
    pub(crate) fn build_batch_with(
        &self,
        cache: &mut BuildCache,
        units: &[Unit],
    ) -> Result<Vec<Artifacts>> {
        Ok(artifacts(units, cache.compile_batch(&self.compiler, units, &self.config)?))
    }

    /// Builds `units` in one file, as far as the IR. A failure is every kernel's.
    pub(crate) fn build_ir(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        let source: String = units.iter().map(|unit| unit.source.as_str()).collect();
        let build = Build { ir: self.compiler.emit_ir(&source, &self.config)?, object: None };
        Ok(Artifacts::of_batch(units.iter().map(|unit| (unit.name.clone(), build.clone()))))
    }

    /// The verdict on `artifacts`, which this point made of the case's kernel.
    pub fn judge(&self, case: &Case, artifacts: &Artifacts) -> Verdict {
        Examiner::new(&case.kernel, std::slice::from_ref(&case.input))
            .examine(self.target(), artifacts)
    }

    /// Builds a valid case alone and judges it.
    pub fn examine(&self, case: &Case) -> Result<Verdict> {
        Ok(self.judge(case, &self.build(&case.kernel)?))
    }

    /// Whether a saved finding shows here.
    pub fn replay(&self, finding: &Finding) -> Result<Outcome> {
        if finding.symptom.evidence.batch.is_none() {
            return self.outcome(&finding.case, &finding.symptom);
        }
        Ok(Outcome::of(&self.judge(&finding.case, &self.rebuild(finding)?), &finding.symptom))
    }

    /// Builds a saved finding's kernel: in its batch if it needs that, or else alone.
    pub(crate) fn rebuild(&self, finding: &Finding) -> Result<Artifacts> {
        let Some(batch) = &finding.symptom.evidence.batch else {
            return self.build(&finding.case.kernel);
        };
        Ok(Artifacts::new(&finding.symbol()?, self.compiler.compile(batch, &self.config)?))
    }

    /// Builds a kernel alone, and only as far as it takes to see `symptom`. A fault in the IR needs no
    /// back end, which may well crash on it.
    pub(crate) fn build_for(&self, kernel: &Kernel, symptom: &Symptom) -> Result<Artifacts> {
        if symptom.needs_back_end() {
            return self.build(kernel);
        }
        let source = kernel.print(KERNEL_NAME);
        Ok(self.build_ir(&[Unit { name: source.symbol, source: source.text }])?.swap_remove(0))
    }

    /// [`Point::build_for`] for several kernels at once.
    pub(crate) fn build_all_for<'a>(
        &self,
        kernels: impl IntoIterator<Item = &'a Kernel>,
        symptom: &Symptom,
    ) -> Result<Vec<Artifacts>> {
        let units = units(0, kernels);
        if symptom.needs_back_end() {
            self.build_batch(&units)
        } else {
            self.build_batch_to_ir(&units)
        }
    }

    /// [`Point::build_batch`] with no back end, unless it takes a whole build to isolate a failure.
    pub(crate) fn build_batch_to_ir(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        if !units.is_empty() {
            let built = self.build_ir(units)?;
            if built.iter().all(|it| it.build.ir.is_ok()) {
                return Ok(built);
            }
        }
        self.build_batch(units)
    }

    /// Whether a valid case shows `symptom` here. The compiler may be one that lacks what it uses.
    pub fn outcome(&self, case: &Case, symptom: &Symptom) -> Result<Outcome> {
        self.outcome_in(case, symptom, &self.build_for(&case.kernel, symptom)?)
    }

    /// [`Point::outcome`], given what this point made of the case's kernel.
    pub(crate) fn outcome_in(
        &self,
        case: &Case,
        symptom: &Symptom,
        artifacts: &Artifacts,
    ) -> Result<Outcome> {
        let verdict = self.judge(case, artifacts);
        let outcome = Outcome::of(&verdict, symptom);
        let refused = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Crash);
        let needs = case.kernel.capabilities();
        // An unknown attribute is ignored with a warning, so that only asking can tell.
        if refused || needs.contains(&Capability::AtomicOptions) {
            let has = crate::probe::accepted(&self.compiler, &self.config, &needs)?;
            if let Some(missing) = needs.difference(&has).next() {
                return Ok(Outcome::Inconclusive(format!("the compiler lacks {missing}")));
            }
        }
        Ok(outcome)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.compiler.name(), self.config)
    }
}

fn artifacts(units: &[Unit], builds: Vec<Build>) -> Vec<Artifacts> {
    Artifacts::of_batch(units.iter().map(|it| it.name.clone()).zip(builds))
}

/// Each kernel in a namespace of its own, numbered from `first`, so that those of one file share
/// nothing.
pub(crate) fn units<'a>(first: u64, kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Unit> {
    (first..).zip(kernels).map(|(index, kernel)| unit(index, kernel)).collect()
}

pub(crate) fn unit(index: u64, kernel: &Kernel) -> Unit {
    let (name, source) = kernel.print_enclosed(&enclosed_name(index));
    Unit { name, source }
}

/// The name of the kernel at `index` of a batch, and of its namespace.
pub(crate) fn enclosed_name(index: u64) -> String {
    format!("{KERNEL_NAME}{index}")
}
