//! Gives a reduced kernel an input on which a real GPU would show its fault, if one is near.

use anyhow::Result;
use wavesmith_generator::shrink::{self, Case, Edit};
use wavesmith_oracle::visibility::{machine_code_shows_fault, silent_writes};
use wavesmith_oracle::{Artifacts, Oracle};
use wavesmith_runner::Program;

use super::candidate::{proposals, with_trial};
use super::search::{Reduction, Step, search};
use crate::Failing;

/// The other kernels that may be compiled. Other data costs no compile.
const COMPILES: usize = 3;

/// A case that fails like `failing` and shows it better, if one is found.
pub(super) fn restore(failing: &Failing) -> Result<Option<Failing>> {
    let Failing { builder, program, symptom } = failing;
    let Some(case) = program.case() else { return Ok(None) };
    let artifacts = match symptom.oracle {
        Oracle::Ordering => None,
        Oracle::Value if symptom.evidence.indefinite => Some(builder.build(&case.kernel)?),
        _ => return Ok(None),
    };
    let (best, case) = (failing.clone(), case.clone());
    let mut restorer =
        Restorer { best, case, artifacts, obscurity: 0, has_improved: false, compiles: COMPILES };
    restorer.obscurity = restorer.obscurity_of(&restorer.case).unwrap_or(0);
    search(&mut restorer)?;
    Ok(restorer.has_improved.then_some(restorer.best))
}

struct Restorer {
    best: Failing,
    case: Case,
    /// The build of the best case, once it has been needed.
    artifacts: Option<Artifacts>,
    obscurity: usize,
    has_improved: bool,
    compiles: usize,
}

#[derive(Clone, Copy)]
enum Pass {
    Data,
    Constants,
    /// Shortens the new data again.
    Shorten,
}

impl Restorer {
    /// How far `case` is from showing the fault on a GPU, if it is defined.
    fn obscurity_of(&self, case: &Case) -> Option<usize> {
        with_trial(&self.best.builder, case, |trial| {
            match (self.best.symptom.oracle, &self.artifacts) {
                (Oracle::Value, Some(it)) => usize::from(!machine_code_shows_fault(trial, it)),
                _ => silent_writes(trial),
            }
        })
    }
}

impl Reduction for Restorer {
    type Pass = Pass;
    type Edit = Edit;
    type Candidate = Case;

    fn passes(&self) -> Vec<Pass> {
        vec![Pass::Data, Pass::Constants, Pass::Shorten]
    }

    fn propose(&self, pass: Pass) -> Vec<Edit> {
        let may_compile = self.compiles > 0 && self.best.symptom.oracle == Oracle::Ordering;
        match pass {
            Pass::Data if self.obscurity > 0 => self.case.telling_data(),
            Pass::Constants if self.obscurity > 0 && may_compile => self.case.telling_constants(),
            Pass::Shorten if self.has_improved => {
                proposals(&self.best.builder, &self.case, shrink::Pass::Data)
            }
            _ => Vec::new(),
        }
    }

    fn apply(&self, edit: &Edit) -> Case {
        self.case.with([edit])
    }

    fn is_promising(&self, case: &Case) -> bool {
        let is_same_kernel = case.kernel == self.case.kernel;
        let is_shorter = self.has_improved && is_same_kernel && case.size() < self.case.size();
        (is_same_kernel || self.compiles > 0)
            && self
                .obscurity_of(case)
                .is_some_and(|it| it < self.obscurity + usize::from(is_shorter))
    }

    fn has_budget(&self) -> bool {
        true
    }

    fn test(&mut self, mut batch: Vec<(&Edit, Case)>) -> Result<Step> {
        let (case, Failing { builder, symptom, .. }) = (batch.swap_remove(0).1, &self.best);
        let artifacts = match &self.artifacts {
            _ if case.kernel != self.case.kernel => {
                self.compiles -= 1;
                builder.build_for(&case.kernel, symptom)?
            }
            Some(artifacts) => artifacts.clone(),
            None => self.artifacts.insert(builder.build_for(&case.kernel, symptom)?).clone(),
        };
        let Some(symptom) = builder.check(&case, &artifacts).find_same_kind(symptom).cloned()
        else {
            return Ok(Step::Stuck);
        };
        (self.best.program, self.best.symptom) = (Program::Generated(case.clone()), symptom);
        (self.artifacts, self.has_improved) = (Some(artifacts), true);
        self.obscurity = self.obscurity_of(&case).unwrap_or(0);
        self.case = case;
        Ok(Step::Restart)
    }
}
