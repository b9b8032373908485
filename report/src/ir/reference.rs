//! Says whether the output for a piece of IR is right, once that IR is no longer the source's.
//!
//! Left to itself, a reducer soon makes IR with undefined behaviour, for which any code is right. So
//! the IR is first interpreted, and what it does is then asked of the output. If the kernel's atomics
//! contend, no one execution says what is right, and the IR must instead still do what the source does.

use wavesmith_oracle::{
    Artifacts, Checker, Symptom, Trial, Verdict, WrongInstruction, first_wrong_instruction,
};
use wavesmith_runner::Builder;
use wavesmith_toolchain::Build;

use super::trial::{IrTrial, has_data_race};
use crate::rebuilt::Rebuilt;

/// What the output for a piece of IR is held to.
#[derive(Clone, Copy, Debug)]
pub enum Expectation {
    /// What the IR itself does on the source's launch.
    Own,
    /// What the source does on it.
    Source,
    /// Only that there is an output, for a crash on IR that has no one meaning.
    Compiles,
}

/// A piece of IR that is fit to be tested, with the means to check what is made of it.
pub struct Reference<'a> {
    rebuilt: &'a Rebuilt<'a>,
    source: Option<&'a dyn Trial>,
    input: Artifacts,
    own: Option<Checker<IrTrial>>,
}

impl<'a> Reference<'a> {
    /// `None` if `ir` does not meet the expectation itself. `source` is the finding's trial.
    pub fn new(
        rebuilt: &'a Rebuilt<'a>,
        source: Option<&'a dyn Trial>,
        expectation: Expectation,
        ir: &str,
    ) -> Option<Self> {
        let input = Artifacts::new(rebuilt.symbol(), Build { ir: Ok(ir.into()), object: None });
        let own = match expectation {
            Expectation::Own => Some(Checker::new(vec![IrTrial::new(&input, source?)?])),
            Expectation::Source if !rebuilt.is_right(ir) || has_data_race(&input, source?) => {
                return None;
            }
            Expectation::Source | Expectation::Compiles => None,
        };
        Some(Self { rebuilt, source, input, own })
    }

    /// The verdict on `output`, which `builder` made of the IR.
    pub fn check(&mut self, builder: &Builder, output: &Artifacts) -> Verdict {
        match &mut self.own {
            Some(checker) => checker.check(builder.target(), output),
            None => self.rebuilt.runner.check(output),
        }
    }

    /// The instruction at which `output`, which shows `symptom`, first goes wrong.
    pub fn locate(&self, output: &Artifacts, symptom: &Symptom) -> Option<WrongInstruction> {
        let own = self.own.as_ref().map(|it| &it.trials()[0] as &dyn Trial);
        let right = self.input.ir_kernel();
        first_wrong_instruction(own.or(self.source)?, right.as_ref(), output, symptom)
    }
}
