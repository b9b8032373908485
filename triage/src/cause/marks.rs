//! Chooses the lines that a listing marks, and says what they are.

use serde::Serialize;
use wavesmith_oracle::{Artifacts, ListingLine, Mark, RuleName, Stage, Symptom};

use super::Cause;

/// What the marked lines of a listing are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Marked {
    /// The wrong instruction, or the instructions that break a rule between them.
    Fault,
    /// The last write of a wrong result. The wrong instruction is not known to be in this listing.
    LastWrite,
    /// Where some other consequence of the fault shows, such as an access out of bounds.
    Consequence,
}

impl Cause {
    /// What [`Cause::listing`] marks in the output of `stage`.
    pub fn marked(&self, stage: Stage, symptom: &Symptom) -> Marked {
        match symptom.rule.name {
            _ if self.site_in(stage).is_some() || !symptom.subject.is_unknown() => Marked::Fault,
            RuleName::WrongResult | RuleName::UnexpectedResult => Marked::LastWrite,
            _ => Marked::Consequence,
        }
    }

    /// The output of `stage`, with the wrong instruction marked, or else what `symptom` points at.
    pub fn listing(
        &self,
        artifacts: &Artifacts,
        stage: Stage,
        symptom: &Symptom,
    ) -> Vec<ListingLine> {
        let breaks_rule = |mark: &Mark| {
            let marks = &symptom.evidence.marks;
            stage == symptom.stage && !symptom.subject.is_unknown() && marks.contains(mark)
        };
        match self.site_in(stage).map(Mark::Site).filter(|it| !breaks_rule(it)) {
            Some(mark) => artifacts.marked_listing(stage, &[mark]),
            None => artifacts.listing(stage, symptom),
        }
    }

    fn site_in(&self, stage: Stage) -> Option<u32> {
        self.code.as_ref().filter(|it| it.stage == stage)?.site
    }
}
