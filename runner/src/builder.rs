//! One compiler in one configuration: builds kernel trees and checks them.

use std::fmt;
use std::sync::Arc;

use anyhow::Result;
use wavesmith_generator::Kernel;
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Artifacts, Policy, Symptom, Target, TreeChecker, Verdict};
use wavesmith_toolchain::{Build, BuildCache, Compiler, Config, Unit};

/// The name of a kernel that is alone in its file.
pub const KERNEL_NAME: &str = "k";

/// One compiler with its options. Users know it as a configuration.
#[derive(Clone, Debug)]
pub struct Builder {
    /// The compiler.
    pub compiler: Compiler,
    /// Its options.
    pub config: Config,
    /// What it may assume about atomics.
    pub policy: Arc<Policy>,
}

impl Builder {
    /// The same compiler in another configuration.
    pub fn with_config(&self, config: Config) -> Self {
        Self { config, ..self.clone() }
    }

    /// See [`Compiler::for_drafts`].
    pub fn for_drafts(&self) -> Self {
        Self { compiler: self.compiler.for_drafts(), ..self.clone() }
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

    /// [`Builder::build_all`] for kernels that are printed already.
    pub fn build_batch(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        Ok(artifacts(units, self.compiler.compile_batch(units, &self.config)?))
    }

    /// [`Builder::build_batch`], sharing the back end's work with the other builders that use `cache`.
    pub fn build_batch_with(
        &self,
        cache: &mut BuildCache,
        units: &[Unit],
    ) -> Result<Vec<Artifacts>> {
        Ok(artifacts(units, cache.compile_batch(&self.compiler, units, &self.config)?))
    }

    /// [`Builder::build_batch`], as far as the IR.
    pub fn build_ir(&self, units: &[Unit]) -> Result<Vec<Artifacts>> {
        Ok(artifacts(units, self.compiler.emit_ir_batch(units, &self.config)?))
    }

    /// The verdict on `artifacts`, which this builder made of the case's kernel.
    pub fn check(&self, case: &Case, artifacts: &Artifacts) -> Verdict {
        TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input))
            .check(self.target(), artifacts)
    }

    /// Builds a valid case alone and checks it.
    pub fn run(&self, case: &Case) -> Result<Verdict> {
        Ok(self.check(case, &self.build(&case.kernel)?))
    }

    /// Builds a kernel alone, and only as far as it takes to see `symptom`. A fault in the IR needs no
    /// back end, which may well crash on it.
    pub fn build_for(&self, kernel: &Kernel, symptom: &Symptom) -> Result<Artifacts> {
        if symptom.needs_back_end() {
            return self.build(kernel);
        }
        let source = kernel.print(KERNEL_NAME);
        Ok(self.build_ir(&[Unit { name: source.symbol, source: source.text }])?.swap_remove(0))
    }

    /// [`Builder::build_for`] for several kernels at once.
    pub fn build_all_for<'a>(
        &self,
        kernels: impl IntoIterator<Item = &'a Kernel>,
        symptom: &Symptom,
    ) -> Result<Vec<Artifacts>> {
        let units = units(0, kernels);
        if symptom.needs_back_end() { self.build_batch(&units) } else { self.build_ir(&units) }
    }
}

impl fmt::Display for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.compiler.name(), self.config)
    }
}

fn artifacts(units: &[Unit], builds: Vec<Build>) -> Vec<Artifacts> {
    Artifacts::of_batch(units.iter().map(|it| it.name.clone()).zip(builds))
}

/// Each kernel in a namespace of its own, numbered from `first`, so that those of one file share
/// nothing.
pub fn units<'a>(first: u64, kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Unit> {
    (first..).zip(kernels).map(|(index, kernel)| unit(index, kernel)).collect()
}

/// The kernel at `index` of a batch.
pub fn unit(index: u64, kernel: &Kernel) -> Unit {
    let (name, source) = kernel.print_enclosed(&enclosed_name(index));
    Unit { name, source }
}

/// The name of the kernel at `index` of a batch, and of its namespace.
pub fn enclosed_name(index: u64) -> String {
    format!("{KERNEL_NAME}{index}")
}
