//! A finding as a campaign's summary lists it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wavesmith_oracle::{Class, Oracle, RuleName, Stage};
use wavesmith_triage::known::Label;
use wavesmith_triage::{History, Key};

use super::{BaselineStatus, Change, Cost};

/// A finding in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingEntry {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Whether it is surely a bug.
    pub class: Class,
    /// The oracle that saw it.
    pub oracle: Oracle,
    /// The name of the rule that it breaks.
    pub rule: RuleName,
    /// The output at fault.
    pub stage: Stage,
    /// The known bug that it matches.
    pub known: Option<Label>,
    /// The known bugs that it looks like, although no test shows it to be one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resembles: Vec<String>,
    /// How many kernels showed it.
    pub count: u64,
    /// Its folder, if it has one.
    pub path: Option<PathBuf>,
    /// Its key, by which it can be labelled again.
    pub key: Key,
    /// When a campaign first identified it in each compiler, the earliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_seen: Vec<FirstSeen>,
    /// Whether time ran out before any of its kernels was reduced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_triage: bool,
    /// Whether the baseline had it, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since_baseline: Option<BaselineStatus>,
    /// If the baseline lacks it, whether the baseline's compiler has the bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// Whether it may be a finding of the baseline under another id, which only a replay would show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_replay: bool,
    /// The CPU time that it took.
    #[serde(default)]
    pub cost: Cost,
    /// Which compiler has it, in a comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

/// The end of the first triage that gave a finding's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstSeen {
    /// The compiler's name.
    pub compiler: String,
    /// The campaign's CPU time by then, in compilers and its own.
    pub cpu_seconds: f64,
    /// The index of the kernel, or `None` for one that checks a declaration.
    pub kernel: Option<u64>,
}

impl FindingEntry {
    /// An entry with no folder, and no kernel counted yet.
    pub fn new(id: String, title: String, key: &Key, known: Option<Label>) -> Self {
        Self {
            id,
            title,
            class: key.class,
            oracle: key.oracle,
            rule: key.rule.clone(),
            stage: key.stage,
            known,
            resembles: Vec::new(),
            count: 0,
            path: None,
            key: key.clone(),
            first_seen: Vec::new(),
            awaits_triage: false,
            since_baseline: None,
            history: None,
            awaits_replay: false,
            cost: Cost::default(),
            change: None,
        }
    }

    /// Whether it matches no known bug, or matches one that should have been fixed.
    pub fn is_new(&self) -> bool {
        self.known.as_ref().is_none_or(|label| label.returned)
    }

    /// Whether it has yet to be triaged, and only triage can tell which bug it is.
    pub fn is_unidentified(&self) -> bool {
        self.awaits_triage && !(self.key.names_cause() && self.resembles.is_empty())
    }

    /// Whether it makes the campaign fail. In a comparison it must be a regression. Otherwise it
    /// must be a bug that is in neither the known list nor the baseline.
    pub fn fails_campaign(&self) -> bool {
        let is_unseen = self.is_new()
            && !self.is_unidentified()
            && !self.awaits_replay
            && self.since_baseline != Some(BaselineStatus::StillPresent);
        self.class == Class::Wrong && self.change.map_or(is_unseen, |it| it == Change::Regressed)
    }

    /// A few words on how it relates to the known list, the baseline and the base compiler.
    pub fn status(&self) -> String {
        let known = Label::describe(self.known.as_ref());
        let status = match (self.change, self.since_baseline, &self.known) {
            (None, ..) if self.is_unidentified() => return "unreduced".into(),
            (.., None) if self.awaits_replay => return "perhaps in the baseline".into(),
            (Some(change), _, None) => change.to_string(),
            (Some(change), ..) => format!("{change}, {known}"),
            (_, Some(BaselineStatus::StillPresent), None) => "still present".into(),
            (_, Some(BaselineStatus::StillPresent), _) => format!("still present, {known}"),
            (_, Some(BaselineStatus::New), Some(_)) => format!("not in the baseline, {known}"),
            _ => known,
        };
        let history = self.history.as_ref().map(|it| format!(", {}", it.kind));
        let status = status + &history.unwrap_or_default();
        if self.awaits_triage { format!("{status}, unreduced") } else { status }
    }
}
