//! A rule of the `contract` oracle: the device lays out each record as the host does, or the two
//! cannot share it.

use wavesmith_toolchain::RecordLayout;

use crate::{Oracle, RuleName, Stage, Symptom};

/// Types that the two sides are documented to give different sizes.
const UNSHARED_TYPES: [&str; 2] = ["long double", "address_space"];

/// The first record that is declared alike on both sides and laid out differently.
pub(super) fn check(layouts: &[[RecordLayout; 2]]) -> Option<Symptom> {
    let detail = layouts.iter().find_map(|[device, host]| difference(device, host))?;
    let symptom = Symptom::new(Oracle::Contract, Stage::Ir, RuleName::RecordLayout, detail);
    Some(symptom.about("record layout"))
}

fn difference(device: &RecordLayout, host: &RecordLayout) -> Option<String> {
    let members = || device.members.iter().zip(&host.members);
    let is_shared = |declaration: &str| !UNSHARED_TYPES.iter().any(|it| declaration.contains(it));
    if device.members.len() != host.members.len()
        || !members().all(|((ours, _), (theirs, _))| ours == theirs && is_shared(ours))
    {
        return None;
    }
    let offsets = members().map(|((member, ours), (_, theirs))| {
        (format!("the offset of `{member}`"), ours.clone(), theirs.clone())
    });
    let measures =
        [("the size", device.size, host.size), ("the alignment", device.align, host.align)]
            .map(|(what, ours, theirs)| (what.into(), ours.to_string(), theirs.to_string()));
    let (what, ours, theirs) =
        measures.into_iter().chain(offsets).find(|(_, ours, theirs)| ours != theirs)?;
    Some(format!("in `{}`, {what} is {ours} on the device but {theirs} on the host", device.name))
}
