//! Builds a failing program in other ways, to see what its failure depends on.

use anyhow::Result;
use wavesmith_oracle::{
    Artifacts, Class, Oracle, Stage, Symptom, WrongInstruction, first_wrong_instruction,
};
use wavesmith_runner::{Builder, Outcome, Runner};
use wavesmith_toolchain::{Build, Config, Failure, Input, Ir, Lang, Start};

use crate::Failing;

/// A failing program with its plain build.
pub(crate) struct Experiment<'a> {
    pub failing: &'a Failing,
    pub runner: Runner<'a>,
    pub artifacts: Artifacts,
}

/// How some IR that stands for the program behaves.
pub(crate) enum Interpreted {
    Right,
    /// It has this symptom, which could lead to the program's own.
    Wrong(Box<Symptom>),
    Unknown,
}

impl<'a> Experiment<'a> {
    /// There is none if the builder refuses the program.
    pub fn new(failing: &'a Failing) -> Result<Option<Self>> {
        let Ok(runner) = failing.program.runner(&failing.builder)? else { return Ok(None) };
        let Failing { builder: Builder { compiler, config, .. }, symptom, .. } = failing;
        let artifacts = match symptom.needs_back_end() {
            true => runner.build()?,
            false => {
                let ir = compiler.ir_from(runner.input(), config)?;
                Artifacts::new(runner.symbol(), Build { ir, object: None })
            }
        };
        Ok(Some(Self { failing, runner, artifacts }))
    }

    /// What the back end is given.
    pub fn ir(&self) -> Option<&Ir> {
        self.artifacts.build.ir.as_ref().ok()
    }

    /// The front end's IR, if the optimiser can be run on it alone. SYCL's still lacks its library.
    pub fn unoptimised_ir(&self) -> Result<Option<Ir>> {
        let Builder { compiler, config, .. } = &self.failing.builder;
        let Input { text, start } = self.runner.input();
        if start != Start::FrontEnd || config.lang == Lang::Sycl {
            return Ok(None);
        }
        Ok(compiler.emit_unoptimised_ir(text, config)?.ok())
    }

    /// `ir` as the oracles take it, with no machine code.
    pub fn read(&self, ir: &str) -> Artifacts {
        Artifacts::new(self.runner.symbol(), Build { ir: Ok(ir.into()), object: None })
    }

    /// Executes the IR of `artifacts`, and looks for the program's fault there.
    pub fn interpret(&self, artifacts: &Artifacts) -> Interpreted {
        let (ours, verdict) = (&self.failing.symptom, self.runner.check(artifacts));
        let is_alike = |it: &&Symptom| match ours.subject.is_unknown() {
            true => it.subject.is_unknown() && it.class == Class::Wrong,
            false => it.rule.name == ours.rule.name,
        };
        let oracle = if ours.oracle == Oracle::Machine { Oracle::Value } else { ours.oracle };
        match verdict.symptoms.iter().find(is_alike) {
            Some(symptom) => Interpreted::Wrong(symptom.clone().into()),
            None if verdict.has_checked(oracle, Stage::Ir) => Interpreted::Right,
            None => Interpreted::Unknown,
        }
    }

    /// The first wrong instruction of `wrong`, which shows `symptom`. The IR of `right` does not.
    pub fn locate(
        &self,
        right: Option<&Artifacts>,
        wrong: &Artifacts,
        symptom: &Symptom,
    ) -> Option<WrongInstruction> {
        let right = right.and_then(Artifacts::ir_kernel);
        self.runner.with_trial(|it| first_wrong_instruction(it?, right.as_ref(), wrong, symptom))
    }

    /// Whether the program is right when it is built from `input` in `config`, as far as the stage at
    /// fault.
    pub fn is_cured_by(&self, input: Input, config: &Config) -> Result<bool> {
        let ir = self.failing.builder.compiler.ir_from(input, config)?;
        self.is_right_with(ir, config)
    }

    /// Whether the program is right when the back end alone is given these `-mllvm` options.
    pub fn is_cured_in_back_end(&self, options: &[&str]) -> Result<bool> {
        let config = self.failing.builder.config.with_llvm_options(options);
        self.is_right_with(self.artifacts.build.ir.clone(), &config)
    }

    fn is_right_with(&self, ir: Result<Ir, Failure>, config: &Config) -> Result<bool> {
        let Failing { builder: Builder { compiler, .. }, symptom, .. } = self.failing;
        let build = match symptom.needs_back_end() {
            true => compiler.finish_build(ir, config)?,
            false => Build { ir, object: None },
        };
        let verdict = self.runner.check(&Artifacts::new(self.runner.symbol(), build));
        Ok(Outcome::of_fix(&verdict, symptom) == Outcome::Passes)
    }
}
