//! Finds the first wrong instruction of a kernel that fails.

mod wrong;

use wavesmith_device::Site;

use crate::{Artifacts, Mark, Stage, Symptom, Trial};

pub use wrong::{Condition, Confidence, Operand, Reason, Values, WrongInstruction};

/// The first wrong instruction of `wrong`, in the stage in which it shows `symptom` on `trial`.
///
/// `right` is IR of the same kernel that behaves as the source does, if there is any: the back end's
/// input for machine code, or the IR before the pass at fault. Without it, only the values that the
/// reference reads and writes are known.
pub fn first_wrong_instruction(
    _trial: &dyn Trial,
    _right: Option<&wavesmith_ir::Kernel>,
    wrong: &Artifacts,
    symptom: &Symptom,
) -> Option<WrongInstruction> {
    let &Mark::Site(site) = symptom.evidence.marks.last()? else { return None };
    let text = match symptom.stage {
        Stage::Ir => wrong.ir_kernel()?.text(Site(site)).trim().into(),
        Stage::Isa => wrong.machine_kernel()?.text(Site(site)),
    };
    let reason = Reason::confirmed("The oracle saw it break the rule.");
    (!symptom.subject.is_unknown()).then_some(WrongInstruction { site, text, values: None, reason })
}
