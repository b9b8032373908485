//! One compiler in one configuration: builds kernel trees and has them examined.

use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::{Capability, Kernel, hip};
use wavesmith_oracle::{Artifacts, Examiner, Oracle, Policy, Symptom, Target, Verdict};
use wavesmith_toolchain::{Build, Compiler, Config, OptLevel, Unit};

use crate::campaign::BATCH_SIZE;
use crate::{Axes, Finding};

/// The symbol of a kernel that is alone in its file.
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
    /// level, and this configuration at the other extreme of optimisation.
    pub fn neighbours(&self) -> Vec<Self> {
        let Config { opt, flags, .. } = self.config.clone();
        let mut configs = Axes { flags, ..Axes::default() }.configs(opt);
        let opt = if opt == OptLevel::O0 { OptLevel::O2 } else { OptLevel::O0 };
        configs.push(Config { opt, ..self.config.clone() });
        configs.into_iter().map(|config| self.with_config(config)).collect()
    }

    /// What the oracles need to know of it.
    pub fn target(&self) -> Target<'_> {
        Target { version: self.compiler.version(), config: &self.config, policy: &self.policy }
    }

    /// Builds a kernel alone, as its report prints it.
    pub fn build(&self, kernel: &Kernel) -> Result<Artifacts> {
        let source = hip::print(kernel, KERNEL_NAME).text;
        Ok(Artifacts::new(KERNEL_NAME, self.compiler.compile(&source, &self.config)?))
    }

    /// Builds kernels in as few files as their failures allow.
    pub fn build_all<'a>(
        &self,
        kernels: impl IntoIterator<Item = &'a Kernel>,
    ) -> Result<Vec<Artifacts>> {
        self.build_batch(&units(kernels))
    }

    /// [`Point::build_all`] for kernels that are printed already.
    pub(crate) fn build_batch(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        let builds = self.compiler.compile_batch(units, &self.config)?;
        Ok(Artifacts::of_batch(units.iter().map(|it| it.name.clone()).zip(builds)))
    }

    /// Builds `units` in one file, as far as the IR. A failure is every kernel's.
    pub(crate) fn build_ir(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        let source: String = units.iter().map(|unit| unit.source.as_str()).collect();
        let build = Build {
            ir: self.compiler.emit_ir(&source, &self.config)?.map(Into::into),
            object: None,
        };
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
        let origin =
            finding.origin.context("the finding does not say which kernel of its batch fails")?;
        let name = unit_name((origin.index % BATCH_SIZE) as usize);
        Ok(Artifacts::new(&name, self.compiler.compile(batch, &self.config)?))
    }

    /// Whether a valid case shows `symptom` here. The compiler may be one that lacks what it uses.
    pub fn outcome(&self, case: &Case, symptom: &Symptom) -> Result<Outcome> {
        let verdict = self.examine(case)?;
        let outcome = Outcome::of(&verdict, symptom);
        let refused = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Crash);
        let needs = case.kernel.capabilities();
        // An unknown attribute is ignored with a warning, so that only asking can tell.
        if refused || needs.contains(&Capability::AtomicOptions) {
            let has = crate::matrix::accepted(&self.compiler, self.config.host, &needs)?;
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

/// Each kernel in a namespace of its own, so that those of one file share nothing.
pub(crate) fn units<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Unit> {
    let unit = |(index, kernel)| {
        let name = unit_name(index);
        Unit {
            source: format!("namespace {name} {{\n{}}}\n", hip::print(kernel, &name).text),
            name,
        }
    };
    kernels.into_iter().enumerate().map(unit).collect()
}

fn unit_name(position: usize) -> String {
    format!("{KERNEL_NAME}{position}")
}
