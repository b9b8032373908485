//! Labels the findings of a resumed campaign again, since the known list may have changed.

use std::path::Path;

use anyhow::Result;
use wavesmith_storage::{FINDINGS, finding_folder, is_taken, set_aside};
use wavesmith_triage::Finding;

use crate::Campaign;
use crate::folder::make_room_for;
use crate::panic::catch_panic;
use crate::state::State;

/// A known finding has the id of its bug, so findings may move to another folder, or become one.
pub(crate) fn relabel(
    state: &mut State,
    Campaign { settings, tester, .. }: &Campaign,
) -> Result<()> {
    let out = &settings.out;
    for id in Vec::from_iter(state.records.keys().cloned()) {
        let old = &state.records[&id].finding;
        // Its triage may have panicked before, and that must not stop every resume.
        let finding = catch_panic(|| tester.label(old.clone())).unwrap_or(Ok(old.clone()))?;
        let new_id = finding.id.clone();
        state.relabel(&id, finding);
        if new_id != id {
            move_folder(out, &id, &new_id)?;
            let best = &state.records[&new_id].finding;
            wavesmith_report::write_case(best, &make_room_for(best, out)?)?;
        }
    }
    for (id, record) in &mut state.records {
        let is_written = finding_folder(out, id).join(Finding::FILE).exists();
        record.reported_count = record.reported_count.filter(|_| is_written);
    }
    Ok(())
}

/// The folder may hold a user's notes, so it is set aside if the new id has a folder already.
fn move_folder(out: &Path, old: &str, new: &str) -> Result<()> {
    let (from, to) = (finding_folder(out, old), finding_folder(out, new));
    match (is_taken(&from), is_taken(&to)) {
        (false, _) => Ok(()),
        (true, false) => Ok(fs_err::rename(from, to)?),
        (true, true) => set_aside(out, &[Path::new(FINDINGS).join(old)]),
    }
}
