//! A program that fails in one particular way.

use anyhow::Result;
use wavesmith_oracle::Symptom;
use wavesmith_runner::{Builder, Outcome, Program};
use wavesmith_toolchain::{Compiler, Config};

/// A program that shows a symptom with a builder.
#[derive(Clone, Debug)]
pub struct Failing {
    /// The compiler and its options.
    pub builder: Builder,
    /// The kernel and its input.
    pub program: Program,
    /// What goes wrong.
    pub symptom: Symptom,
}

impl Failing {
    /// Builds `program` alone, and gives it back if it still shows `symptom`.
    pub fn confirm(
        builder: &Builder,
        program: &Program,
        symptom: &Symptom,
    ) -> Result<Option<Self>> {
        Ok(program.run(builder)?.find_same_kind(symptom).map(|it| Self {
            builder: builder.clone(),
            program: program.clone(),
            symptom: it.clone(),
        }))
    }

    /// The same failure with `builder`, if it shows there.
    pub(crate) fn with(&self, builder: &Builder) -> Result<Option<Self>> {
        Self::confirm(builder, &self.program, &self.symptom)
    }

    /// The same failure, for experiments whose results are not stored. See [`Compiler::for_drafts`].
    pub(crate) fn for_drafts(&self) -> Self {
        Self { builder: self.builder.for_drafts(), ..self.clone() }
    }

    /// The same failure, for work that compiles one source many times. See [`Compiler::remembering`].
    pub(crate) fn remembering(mut self) -> Self {
        self.builder.compiler = self.builder.compiler.remembering();
        self
    }

    /// The same failure in `config` if it shows there too, or else as it was.
    pub(crate) fn moved_to(self, config: Config) -> Result<Self> {
        Ok(self.with(&self.builder.with_config(config))?.unwrap_or(self))
    }

    /// Whether `compiler` passes the program in the same configuration.
    pub(crate) fn passes_on(&self, compiler: &Compiler) -> Result<bool> {
        let builder = Builder { compiler: compiler.clone(), ..self.builder.clone() };
        let verdict = self.program.run_for(&builder, &self.symptom)?;
        Ok(Outcome::of(&verdict, &self.symptom) == Outcome::Passes)
    }
}
