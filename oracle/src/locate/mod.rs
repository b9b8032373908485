//! Finds the first wrong instruction of a kernel that fails.
//!
//! Both the wrong code and the right IR are recorded, on the failing launch and on perturbed ones
//! ([`case`]). An operand that always holds a value of the right IR is right ([`standing`]), and a
//! slice from the error back to such operands gives the suspects ([`slice`](mod@slice)). Each is given
//! the right IR's values in turn, and the kernel runs again ([`experiment`]). The earliest whose
//! correction cures the error is the answer ([`search`]).

mod case;
mod code;
mod conditions;
mod describe;
mod experiment;
mod matching;
mod number;
mod perturb;
mod recording;
mod right;
mod search;
mod slice;
mod standing;
#[cfg(test)]
mod tests;
mod wrong;

use wavesmith_device::Site;

use crate::{Artifacts, Mark, Symptom, Trial};
use case::Cases;
use code::{Budget, Code};
use search::Search;
use standing::Standings;

pub use wrong::{Condition, Confidence, Operand, Reason, Values, WrongInstruction};

/// The work of one search, which takes about a second.
const BUDGET: u64 = 3_000_000;

/// The first wrong instruction of `wrong`, in the stage in which it shows `symptom` on `trial`.
///
/// `right` is IR of the same kernel that behaves as the source does, if there is any: the back end's
/// input for machine code, or the IR before the pass at fault. Without it, only the values that the
/// reference reads and writes are known.
pub fn first_wrong_instruction(
    trial: &dyn Trial,
    right: Option<&wavesmith_ir::Kernel>,
    wrong: &Artifacts,
    symptom: &Symptom,
) -> Option<WrongInstruction> {
    let wrong = Code::of(wrong, symptom.stage)?;
    if !symptom.subject.is_unknown() {
        let &Mark::Site(site) = symptom.evidence.marks.last()? else { return None };
        let reason = Reason::confirmed("The oracle saw it break the rule.");
        return Some(WrongInstruction {
            site,
            text: wrong.text(Site(site))?,
            values: None,
            reason,
        });
    }
    let right = right.and_then(|it| it.observable().ok()).map(Code::Ir);
    search(trial, right.as_ref(), &wrong)
}

fn search(trial: &dyn Trial, right: Option<&Code>, wrong: &Code) -> Option<WrongInstruction> {
    let budget = Budget::new(BUDGET);
    let cases = Cases::new(trial, (right, wrong), &budget)?;
    let standings = Standings::new(&cases);
    let search = Search::new(&standings);
    match (search.run(), search.data.first_undefined_use) {
        (Some(cure), _) => describe::cured(&standings, cure),
        (None, _) if budget.is_spent() => None,
        (None, Some(first)) => describe::undefined_use(&cases, first),
        (None, None) => describe::wrong_store(&standings),
    }
}
