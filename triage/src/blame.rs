//! Finds the first pass with which a program fails, by bisecting `-opt-bisect-limit`. Where no pass can
//! be skipped, it looks for a flag that cures the program.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Artifacts, Stage};
use wavesmith_runner::Outcome;
use wavesmith_toolchain::{Build, Failure, FailureKind, PassRun, Step};

use crate::Failing;

/// Replaces the fast register allocator of -O0, which mistreats any code alike.
const OTHER_ALLOCATOR: &str = "-optimize-regalloc";

/// `-mllvm` options that replace or turn off a part of the back end that bisection cannot skip.
const CURES: [&str; 3] = [
    "-amdgpu-codegenprepare-disable-idiv-expansion",
    "-amdgpu-atomic-optimizer-strategy=None",
    OTHER_ALLOCATOR,
];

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
    /// Whether it names the same part of the compiler. A pass's number changes with the kernel.
    pub fn agrees_with(&self, other: &Self) -> bool {
        (self.step, self.pass_name(), &self.cure) == (other.step, other.pass_name(), &other.cure)
    }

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
    let Failing { builder, program, symptom } = failing;
    let (compiler, config) = (&builder.compiler, &builder.config);
    let runner = program.runner(builder)??;
    let input = runner.input();
    let ir = if symptom.stage == Stage::Isa { compiler.ir_from(input, config)?.ok() } else { None };
    let step = if ir.is_some() { Step::BackEnd } else { Step::FrontEnd };

    let fails_within = |limit| -> Result<bool> {
        let build = match &ir {
            None => Build { ir: compiler.emit_ir_limited(input, config, limit)?, object: None },
            Some(ir) => {
                let object = compiler.emit_object_limited(ir, config, limit)?.map(Into::into);
                Build { ir: Ok(ir.clone()), object: Some(object) }
            }
        };
        let verdict = runner.check(&Artifacts::new(runner.symbol(), build));
        Ok(Outcome::of(&verdict, symptom) == Outcome::Fails)
    };

    let mut passes = match &ir {
        _ if fails_within(0)? => Vec::new(),
        None => compiler.front_end_passes(input, config)?,
        Some(ir) => compiler.back_end_passes(ir, config)?,
    };
    if passes.is_empty() {
        let cure = if step == Step::BackEnd { cure(failing)? } else { None };
        return Ok(Blame { step, pass: None, cure, complaint: None });
    }
    // The program passes with `good` passes and fails with `bad`.
    let (mut good, mut bad) = (0, passes.len());
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if fails_within(passes[middle - 1].index)? { bad = middle } else { good = middle }
    }
    Ok(Blame { step, pass: Some(passes.swap_remove(bad - 1)), cure: None, complaint: None })
}

fn cure(Failing { builder, program, symptom }: &Failing) -> Result<Option<String>> {
    for cure in CURES {
        let mut config = builder.config.clone();
        config.flags.extend(["-mllvm".into(), cure.into()]);
        if Outcome::of(&program.run(&builder.with_config(config))?, symptom) == Outcome::Passes {
            return Ok(Some(cure.into()));
        }
    }
    Ok(None)
}

/// Adds to `blame` the machine verifier's complaint about a program whose symptom does not name its
/// cause. The complaint is beside the point if a flag cures the program, or if the last build that
/// passes draws it too.
pub(crate) fn with_complaint(failing: &Failing, blame: Blame) -> Result<Blame> {
    let Failing { builder, program, symptom } = failing;
    if symptom.stage != Stage::Isa || !symptom.subject.is_unknown() || blame.cure.is_some() {
        return Ok(blame);
    }
    let (compiler, config) = (&builder.compiler, &builder.config);
    let Ok(ir) = compiler.ir_from(program.runner(builder)??.input(), config)? else {
        return Ok(blame);
    };
    let config = config.with_llvm_options(&["-verify-machineinstrs"]);
    let complaint_in = |object: Result<_, Failure>| {
        object.err().filter(|it| it.kind == FailureKind::InvalidMachineCode).map(|it| it.headline)
    };
    let mut complaint = complaint_in(compiler.emit_object(&ir, &config)?);
    if let Some(pass) = blame.pass.as_ref().filter(|_| complaint.is_some()) {
        let harmless = complaint_in(compiler.emit_object_limited(&ir, &config, pass.index - 1)?);
        complaint = complaint.filter(|it| harmless.as_ref() != Some(it));
    }
    Ok(Blame { complaint, ..blame })
}
