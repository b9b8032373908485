//! Where things are in a campaign's folder.

use std::path::{Path, PathBuf};

/// The subfolder that holds one folder for each finding.
pub(crate) const FINDINGS: &str = "findings";
/// The subfolder that holds a description of each panic in wavesmith itself.
pub(crate) const PANICS: &str = "our-bugs";

pub(crate) fn finding_folder(campaign: &Path, id: &str) -> PathBuf {
    campaign.join(FINDINGS).join(id)
}

/// Whether both paths lead to the same existing folder.
pub(crate) fn is_same_folder(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
