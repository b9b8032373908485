//! Finds the first pass with which a program fails, by bisecting `-opt-bisect-limit`. Where no pass can
//! be skipped, it looks for a flag that cures the program.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Artifacts, Stage};
use wavesmith_runner::{Builder, Outcome, Runner};
use wavesmith_toolchain::{Build, Compiler, FailureKind, Ir, OptLevel, PassRun, Step};

use crate::Failing;
use crate::experiment::Experiment;

/// `-mllvm` options that turn off a part of the back end that bisection cannot skip, each with the
/// instructions that it concerns.
const CURES: [(&str, &[&str]); 2] = [
    ("-amdgpu-codegenprepare-disable-idiv-expansion", &["udiv ", "sdiv ", "urem ", "srem "]),
    ("-amdgpu-atomic-optimizer-strategy=None", &["atomicrmw ", ".atomic."]),
];

/// Replaces the fast register allocator of -O0.
pub(crate) const OTHER_ALLOCATOR: &str = "-optimize-regalloc";

/// Where in the compiler a fault comes in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blame {
    /// The step at fault.
    pub step: Step,
    /// The first pass with which the program fails. It may only expose the fault of a later one. `None`
    /// if the program fails with every optional pass of the step skipped.
    pub pass: Option<PassRun>,
    /// An `-mllvm` option with which the program passes, if no pass is blamed.
    #[serde(default)]
    pub cure: Option<String>,
    /// What LLVM's machine verifier says of code that the back end emitted without complaint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complaint: Option<String>,
}

impl Blame {
    /// The name of the pass.
    pub fn pass_name(&self) -> Option<&str> {
        self.pass.as_ref().map(|it| it.name.as_str())
    }
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.pass, self.step) {
            (Some(PassRun { name, index, .. }), Step::FrontEnd) => {
                write!(f, "{name}, pass {index} of the optimiser")
            }
            (Some(PassRun { name, index, .. }), Step::BackEnd) => {
                write!(f, "{name}, pass {index} of the back end")
            }
            (None, Step::FrontEnd) => f.write_str(
                "the front end, a library that it links, or an IR pass that cannot be skipped",
            ),
            (None, Step::BackEnd) => f.write_str("a pass of the back end that cannot be skipped"),
        }?;
        self.cure.iter().try_for_each(|cure| write!(f, "; -mllvm {cure} cures it"))
    }
}

/// Blames a pass of the stage in which `failing` goes wrong.
pub fn blame(failing: &Failing) -> Result<Blame> {
    let bisection = Bisection::new(failing)?;
    let step = bisection.step();
    let mut passes =
        if bisection.fails_unoptimised()? { Vec::new() } else { bisection.passes()? };
    if passes.is_empty() {
        return Ok(Blame { step, pass: None, cure: bisection.cure()?, complaint: None });
    }
    let limits = Vec::from_iter(passes.iter().map(|it| it.index));
    // The program is known to fail with every pass.
    let first = bisection.first_failing(&limits[..limits.len() - 1])?;
    Ok(Blame { step, pass: Some(passes.swap_remove(first)), cure: None, complaint: None })
}

/// Whether [`blame`] would name the same step, pass and cure as `wanted`. Only the limits on both sides
/// of that pass's runs need to be bisected, which takes far fewer compiles.
pub(crate) fn has_blame(failing: &Failing, wanted: &Blame) -> Result<bool> {
    let bisection = Bisection::new(failing)?;
    if bisection.step() != wanted.step {
        return Ok(false);
    }
    let Some(name) = wanted.pass_name() else {
        let has_no_pass = bisection.fails_unoptimised()? || bisection.passes()?.is_empty();
        return Ok(has_no_pass && bisection.cure()? == wanted.cure);
    };
    let runs = bisection.passes()?.into_iter().filter(|it| it.name == name);
    let limits = Vec::from_iter(runs.flat_map(|it| [it.index - 1, it.index]));
    Ok(bisection.first_failing(&limits)? % 2 == 1)
}

/// The step in which a program goes wrong, to be run under limits.
struct Bisection<'a> {
    failing: &'a Failing,
    runner: Runner<'a>,
    /// The back end's input, if that is the step.
    ir: Option<Ir>,
}

impl<'a> Bisection<'a> {
    fn new(failing @ Failing { builder, program, symptom }: &'a Failing) -> Result<Self> {
        let runner = program.runner(builder)??;
        let ir = match symptom.stage {
            Stage::Isa => builder.compiler.ir_from(runner.input(), &builder.config)?.ok(),
            Stage::Ir => None,
        };
        Ok(Self { failing, runner, ir })
    }

    fn step(&self) -> Step {
        if self.ir.is_some() { Step::BackEnd } else { Step::FrontEnd }
    }

    fn passes(&self) -> Result<Vec<PassRun>> {
        let Builder { compiler, config, .. } = &self.failing.builder;
        Ok(match &self.ir {
            None => compiler.front_end_passes(self.runner.input(), config)?,
            Some(ir) => compiler.back_end_passes(ir, config)?,
        })
    }

    /// An option of the back end with which the program passes.
    fn cure(&self) -> Result<Option<String>> {
        let Some(ir) = &self.ir else { return Ok(None) };
        let relevant = CURES.iter().filter(|(_, words)| words.iter().any(|it| ir.contains(it)));
        let allocator =
            (self.failing.builder.config.opt == OptLevel::O0).then_some(OTHER_ALLOCATOR);
        let options = Vec::from_iter(relevant.map(|(it, _)| *it).chain(allocator));
        if !options.is_empty()
            && let Some(experiment) = Experiment::new(self.failing)?
        {
            for option in options {
                if experiment.is_cured_in_back_end(&[option])? {
                    return Ok(Some(option.into()));
                }
            }
        }
        Ok(None)
    }

    /// A draft will do here, because no pass's number is taken from it.
    fn fails_unoptimised(&self) -> Result<bool> {
        self.fails_within(&self.failing.builder.compiler.for_drafts(), 0)
    }

    /// The position of the first of the ascending `limits` under which the program fails, or their
    /// number if it fails under none.
    fn first_failing(&self, limits: &[usize]) -> Result<usize> {
        let (mut low, mut high) = (0, limits.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.fails_within(&self.failing.builder.compiler, limits[middle])? {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        Ok(low)
    }

    fn fails_within(&self, compiler: &Compiler, limit: usize) -> Result<bool> {
        let (input, config) = (self.runner.input(), &self.failing.builder.config);
        let build = match &self.ir {
            None => Build { ir: compiler.emit_ir_limited(input, config, limit)?, object: None },
            Some(ir) => {
                let object = compiler.emit_object_limited(ir, config, limit)?.map(Into::into);
                Build { ir: Ok(ir.clone()), object: Some(object) }
            }
        };
        let verdict = self.runner.check(&Artifacts::new(self.runner.symbol(), build));
        Ok(Outcome::of(&verdict, &self.failing.symptom) == Outcome::Fails)
    }
}

/// Adds to `blame` the machine verifier's complaint about a program whose symptom does not name its
/// cause. The complaint is beside the point if a flag cures the program, if the first build that fails
/// draws none, or if the last build that passes draws it too.
pub(crate) fn with_complaint(failing: &Failing, blame: Blame) -> Result<Blame> {
    if !failing.symptom.subject.is_unknown() || blame.cure.is_some() {
        return Ok(blame);
    }
    let mut drawn = complaint(failing, None)?;
    let least = blame.pass.as_ref().map_or(0, |it| it.index);
    if drawn.is_some() && complaint(failing, Some(least))?.is_none() {
        drawn = None;
    }
    if let Some(pass) = blame.pass.as_ref().filter(|_| drawn.is_some()) {
        let harmless = complaint(failing, Some(pass.index - 1))?;
        drawn = drawn.filter(|it| harmless.as_ref() != Some(it));
    }
    Ok(Blame { complaint: drawn, ..blame })
}

/// What the machine verifier says of wrong machine code, with any `limit` on the optional passes.
pub(crate) fn complaint(failing: &Failing, limit: Option<usize>) -> Result<Option<String>> {
    let Some(ir) = Bisection::new(failing)?.ir else { return Ok(None) };
    let Builder { compiler, config, .. } = &failing.builder;
    let config = config.with_llvm_options(&["-verify-machineinstrs"]);
    let object = match limit {
        Some(limit) => compiler.emit_object_limited(&ir, &config, limit)?,
        None => compiler.emit_object(&ir, &config)?,
    };
    Ok(object.err().filter(|it| it.kind == FailureKind::InvalidMachineCode).map(|it| it.headline))
}
