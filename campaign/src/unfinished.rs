//! Writes out the findings that a campaign had no time to triage or report. No compiler is run.
//!
//! Every finding gets a folder from which it can be replayed, however far its triage has come. The
//! remaining work stays in the state, for a later run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use wavesmith_storage::{Stored, finding_folder};
use wavesmith_triage::Finding;

use crate::folder::make_room_for;
use crate::pipeline::Tester;
use crate::state::State;

/// Writes a short report in `out` for each finding that has no full one, and updates the summary.
pub(crate) fn write(state: &mut State, tester: &Tester, out: &Path) -> Result<()> {
    let previously_untriaged = std::mem::take(&mut state.untriaged);
    for (&number, occurrence) in &state.pending {
        state.untriaged.insert(number, tester.untriaged(occurrence)?);
    }
    let mut shown = state.clone();
    shown.include_untriaged();
    shown.list_findings(out);

    let mut unreported = 0;
    for entry in shown.summary.all_findings() {
        let (record, folder) = (&shown.records[&entry.id], finding_folder(out, &entry.id));
        let count = entry.count;
        match record.reported_count.filter(|_| wavesmith_report::has_report(&folder)) {
            Some(reported) if reported == count => {}
            Some(_) => {
                Finding { count, ..Finding::load(&folder)? }.write(&folder.join(Finding::FILE))?
            }
            None => {
                unreported += 1;
                let finding = Finding { count, ..record.finding.clone() };
                let (builder, folder) =
                    (tester.builder_of(&finding)?, make_room_for(&finding, out)?);
                wavesmith_report::write_brief(&finding, &builder, &folder)?;
            }
        }
    }
    shown.write_undecided(out)?;
    // Triage may since have shown that an untriaged finding of an earlier run belongs to another id.
    let listed = shown.findings().chain(shown.inherited.findings.values()).map(|it| &it.id);
    let listed = BTreeSet::from_iter(listed);
    for finding in previously_untriaged.values().filter(|it| !listed.contains(&it.id)) {
        let folder = finding_folder(out, &finding.id);
        wavesmith_report::remove_brief(finding, &tester.builder_of(finding)?, &folder)?;
    }
    shown.summary.unreported = unreported;
    state.summary = shown.summary;
    Ok(())
}
