//! In threadgroup split mode a work-group may span compute units, and so has no LDS. The back end
//! then leaves out every wait for it, which would show as many unrelated faults.

use wavesmith_device::{Execution, Place, Site};

use crate::{Mark, Oracle, RuleName, Stage, Symptom, Trial};

/// Whether the source uses LDS, which is a mistake of its author.
pub(crate) fn source_uses_lds(ir: Option<&wavesmith_ir::Kernel>, trials: &[impl Trial]) -> bool {
    ir.is_some_and(|it| !it.lds_variables().is_empty())
        || trials.iter().any(|it| first_lds_access(it.reference()).is_some())
}

/// A symptom if machine code in that mode accesses LDS, although its source does not.
pub(crate) fn check(kernel: &wavesmith_isa::Kernel, execution: &Execution) -> Option<Symptom> {
    let site = kernel.is_tgsplit().then(|| first_lds_access(execution))??;
    let detail = format!("`{}` accesses LDS, although the source uses none", kernel.text(site));
    let symptom = Symptom::new(Oracle::Machine, Stage::Isa, RuleName::LdsInTgsplit, detail);
    Some(symptom.about(RuleName::LdsInTgsplit.to_string()).at([Mark::Site(site.0)]))
}

fn first_lds_access(execution: &Execution) -> Option<Site> {
    let mut accesses = execution.trace.accesses();
    let found =
        accesses.find(|(_, it)| it.lanes.iter().any(|it| matches!(it.place, Place::Lds(_))));
    found.map(|(event, _)| event.site)
}
