//! Writes out the work that a campaign has no time left for. It starts no compiler.
//!
//! Every finding gets a folder from which it can be replayed, however far its triage has come. The
//! ledger keeps the rest of the work for a later run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use wavesmith_triage::Finding;

use super::folder::folder_of;
use super::{Campaign, Ledger};

impl Campaign<'_> {
    /// The folder of `finding`, with nothing left in it that writing its files could destroy.
    pub(super) fn room_for(&self, finding: &Finding) -> Result<PathBuf> {
        let folder = folder_of(&self.settings.out, &finding.id);
        wavesmith_report::set_aside_report(finding, &folder)?;
        Ok(folder)
    }

    pub(super) fn wrap_up(&self, ledger: &mut Ledger) -> Result<()> {
        let out = &self.settings.out;
        let stale = std::mem::take(&mut ledger.untriaged);
        for (&ticket, sighting) in &ledger.pending {
            let mut finding = self.as_seen(sighting)?;
            self.settings.known.apply(&mut finding);
            ledger.untriaged.insert(ticket, finding);
        }
        let mut shown = ledger.clone();
        shown.show_untriaged();
        shown.list_findings(out);

        let mut unreported = 0;
        for entry in shown.summary.all_findings() {
            let (kept, folder) = (&shown.kept[&entry.id], folder_of(out, &entry.id));
            let count = entry.count;
            match kept.reported.filter(|_| wavesmith_report::has_report(&folder)) {
                Some(reported) if reported == count => {}
                Some(_) => Finding { count, ..Finding::load(&folder)? }
                    .save(&folder.join(Finding::FILE))?,
                None => {
                    unreported += 1;
                    let finding = Finding { count, ..kept.finding.clone() };
                    wavesmith_report::write_brief(
                        &finding,
                        &self.builder_of(&finding)?,
                        &self.room_for(&finding)?,
                    )?;
                }
            }
        }
        shown.inherited.write_beside(&shown.summary, out)?;
        let listed = BTreeSet::from_iter(
            shown.findings().chain(shown.inherited.findings()).map(|it| &it.id),
        );
        for finding in stale.values().filter(|it| !listed.contains(&it.id)) {
            wavesmith_report::remove_brief(
                finding,
                &self.builder_of(finding)?,
                &folder_of(out, &finding.id),
            )?;
        }
        shown.summary.unreported = unreported;
        ledger.summary = shown.summary;
        Ok(())
    }
}
