//! What the known list says of a finding.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// How a finding relates to a known bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// The bug's name.
    pub name: String,
    /// Its status.
    pub status: Status,
    /// Its public reports.
    pub links: Vec<String>,
    /// Whether it was fixed before this compiler, and so is a regression.
    pub returned: bool,
    /// What shows that the finding is this bug, in full sentences. Release 0.1.0 recorded none.
    #[serde(default)]
    pub evidence: String,
}

impl Label {
    /// What a finding with this label, or with none, is called.
    pub fn describe(label: Option<&Self>) -> String {
        match label {
            None => "new".into(),
            Some(Self { name, returned: true, .. }) => format!("{name} has returned"),
            Some(Self { name, .. }) => format!("known as {name}"),
        }
    }
}

/// What has become of a bug upstream.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Status {
    /// It is not fixed yet.
    Open,
    /// It is fixed in the releases after those that it affects.
    Fixed,
    /// It will stay.
    WontFix,
}
