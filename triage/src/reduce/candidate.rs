//! What can be said of a generated case without a compiler.

use wavesmith_generator::Pattern;
use wavesmith_generator::shrink::{Case, Edit, Pass, Size};
use wavesmith_generator::syntax::ArrayId;
use wavesmith_oracle::visibility::silent_writes;
use wavesmith_oracle::{Oracle, Symptom, TreeChecker, Trial};
use wavesmith_runner::Builder;

/// What a candidate must be, to be worth compiling in place of the best case.
#[derive(Clone, Copy)]
pub(super) struct Requirement {
    below: Size,
    /// A broken ordering rule only matters to accesses that change memory. So once all of a case's
    /// writes do, those of every later case must.
    changes_memory: bool,
}

impl Requirement {
    pub fn to_replace(builder: &Builder, best: &Case, symptom: &Symptom) -> Self {
        let changes_memory = symptom.oracle == Oracle::Ordering
            && with_trial(builder, best, silent_writes) == Some(0);
        Self { below: best.size(), changes_memory }
    }

    pub fn is_met_by(self, builder: &Builder, case: &Case) -> bool {
        let is_visible = |trial: &dyn Trial| !self.changes_memory || silent_writes(trial) == 0;
        case.size() < self.below && with_trial(builder, case, is_visible) == Some(true)
    }

    /// The same, for a candidate that must also be smaller than `case`.
    pub fn below(self, case: &Case) -> Self {
        Self { below: case.size(), ..self }
    }
}

/// The edits that `pass` proposes for `case`.
pub(super) fn proposals(builder: &Builder, case: &Case, pass: Pass) -> Vec<Edit> {
    pass.propose(case, &|case, array| observe(builder, case, array))
}

pub(super) fn is_defined(builder: &Builder, case: &Case) -> bool {
    with_trial(builder, case, |_| ()).is_some()
}

/// Calls `work` with the reference's execution, if `case` is valid and defined.
pub(super) fn with_trial<T>(
    builder: &Builder,
    case: &Case,
    work: impl FnOnce(&dyn Trial) -> T,
) -> Option<T> {
    case.validate().ok()?;
    let mut checker = TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input));
    checker.trials(builder.target()).first().map(|it| work(*it))
}

/// What the reference leaves in one of a case's buffers.
fn observe(builder: &Builder, case: &Case, array: ArrayId) -> Option<Pattern> {
    with_trial(builder, case, |trial| {
        let view = &trial.views()[case.kernel.buffers().position(|(id, _)| id == array)?];
        let (buffer, _) = trial.reference().memory.segment(view.address)?;
        let words = (0..).step_by(view.size).map_while(|offset| buffer.load(offset, view.size));
        Some(Pattern(words.map(|word| word.bits).collect()))
    })?
}
