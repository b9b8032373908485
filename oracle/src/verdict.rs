//! The result of checking one kernel. A check that could not be made never counts as a pass.

use serde::{Deserialize, Serialize};

use crate::{Oracle, Stage, Symptom, Unchecked, UncheckedCause};

/// The outcome for one kernel in one configuration. It is a pass if both lists are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The symptoms, with one of each kind.
    pub symptoms: Vec<Symptom>,
    /// Every check that was not made, even if a symptom is the reason. Each is listed once.
    pub unchecked: Vec<Unchecked>,
}

impl Verdict {
    pub(crate) fn report(&mut self, symptom: Symptom) {
        // An oracle whose symptom is listed under another has not passed.
        for related in &symptom.evidence.related {
            self.skip(Unchecked::blocked_by(&symptom, related.stage, vec![related.oracle]));
        }
        let has_interleaving = |it: &Symptom| !it.evidence.interleaving.is_empty();
        match self.symptoms.iter_mut().find(|it| it.is_same_kind(&symptom)) {
            Some(first) if has_interleaving(&symptom) && !has_interleaving(first) => {
                *first = symptom
            }
            Some(_) => {}
            None => self.symptoms.push(symptom),
        }
    }

    /// Reports a symptom that leaves nothing of its stage to check.
    pub(crate) fn report_unusable(&mut self, symptom: Symptom) {
        self.skip(Unchecked::blocked_by(&symptom, symptom.stage, Oracle::checking(symptom.stage)));
        self.report(symptom);
    }

    pub(crate) fn skip(&mut self, unchecked: Unchecked) {
        if !self.unchecked.contains(&unchecked) {
            self.unchecked.push(unchecked);
        }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.symptoms.iter().for_each(|symptom| self.report(symptom.clone()));
        other.unchecked.iter().for_each(|unchecked| self.skip(unchecked.clone()));
    }

    /// If the IR is invalid or has a wrong type, lists the other symptoms as consequences of that
    /// one, so that one bug gives one symptom.
    pub(crate) fn fold_consequences(&mut self) {
        let breaks_ir = |it: &Symptom| it.stage == Stage::Ir && it.blocks_checks();
        let Some(position) = self.symptoms.iter().position(breaks_ir) else { return };
        let mut cause = self.symptoms.remove(position);
        let consequences = self.symptoms.extract_if(.., |it| it.oracle != Oracle::Contract);
        cause.evidence.related.extend(consequences);
        self.unchecked.retain(|it| {
            matches!(it.cause, UncheckedCause::NotEmulated | UncheckedCause::NotBuilt)
        });
        for stage in [Stage::Ir, Stage::Isa] {
            let mut oracles = Oracle::checking(stage);
            if cause.oracle == Oracle::Contract {
                // The IR could be read, and a compiler that failed on it is among the consequences.
                let failed = cause.evidence.related.iter().any(|it| it.oracle == Oracle::Crash);
                oracles.retain(|&it| it != Oracle::Contract && (it != Oracle::Crash || failed));
            }
            self.skip(Unchecked::blocked_by(&cause, stage, oracles));
        }
        self.symptoms.insert(0, cause);
    }

    /// Its symptom of the same kind as `symptom`.
    pub fn find_same_kind(&self, symptom: &Symptom) -> Option<&Symptom> {
        self.symptoms.iter().find(|it| it.is_same_kind(symptom))
    }

    /// Keeps only the results of the selected oracles. If a symptom of another oracle prevented one
    /// of their checks, that check becomes inconclusive.
    pub fn filter_by_oracle(&mut self, is_selected: impl Fn(Oracle) -> bool) {
        self.symptoms.retain(|it| is_selected(it.oracle));
        for mut unchecked in std::mem::take(&mut self.unchecked) {
            unchecked.oracles.retain(|&it| is_selected(it));
            if let UncheckedCause::Symptom(oracle) = unchecked.cause
                && !is_selected(oracle)
            {
                unchecked.cause = UncheckedCause::Undecided;
                unchecked.reason = format!(
                    "a failure of the {oracle} oracle, which was not selected, prevented the check"
                );
            }
            if !unchecked.oracles.is_empty() {
                self.skip(unchecked);
            }
        }
    }

    /// Why `oracle` has no complete verdict on `stage`, if it has none.
    pub fn unchecked_in(&self, oracle: Oracle, stage: Stage) -> Option<&Unchecked> {
        // No compiler can get an undefined result wrong, so nothing can be hidden there.
        let mut gaps =
            self.unchecked.iter().filter(|it| it.cause != UncheckedCause::UndefinedResult);
        gaps.find(|it| it.covers(oracle, stage))
    }

    /// Whether `oracle` checked all of `stage`, so that a symptom that it did not report is absent.
    /// After [`Self::filter_by_oracle`], this is meaningful only for the selected oracles.
    pub fn has_checked(&self, oracle: Oracle, stage: Stage) -> bool {
        self.unchecked_in(oracle, stage).is_none()
    }

    /// The checks that were not made, apart from those that one of the symptoms prevented.
    pub fn inconclusive(&self) -> impl Iterator<Item = &Unchecked> {
        self.unchecked.iter().filter(|it| !it.is_consequence())
    }

    /// Whether every check was made and none failed.
    pub fn is_pass(&self) -> bool {
        self.symptoms.is_empty() && self.unchecked.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RuleName;

    #[test]
    fn a_filtered_out_crash_makes_the_checks_that_it_prevents_inconclusive() {
        let crash = Symptom::new(Oracle::Crash, Stage::Isa, RuleName::UnusableOutput, "".into());
        let unchecked = Unchecked::blocked_by(&crash, Stage::Isa, Oracle::checking(Stage::Isa));
        let filtered_by = |oracle| {
            let mut verdict =
                Verdict { symptoms: vec![crash.clone()], unchecked: vec![unchecked.clone()] };
            verdict.filter_by_oracle(|it| it == oracle);
            let inconclusive = verdict.inconclusive().map(|it| it.oracles.clone());
            (verdict.symptoms.len(), Vec::from_iter(inconclusive))
        };
        assert_eq!(filtered_by(Oracle::Crash), (1, vec![]));
        assert_eq!(filtered_by(Oracle::Value), (0, vec![vec![Oracle::Value]]));
        assert_eq!(filtered_by(Oracle::Contract), (0, vec![]));
    }

    #[test]
    fn an_oracle_whose_symptom_is_listed_under_another_has_not_passed() {
        let symptom = |oracle| Symptom::new(oracle, Stage::Isa, RuleName::Fault, "".into());
        let mut verdict = Verdict::default();
        verdict.report(symptom(Oracle::Machine).causing(Some(symptom(Oracle::Value))));
        assert!(!verdict.has_checked(Oracle::Value, Stage::Isa));
        assert!(verdict.has_checked(Oracle::Value, Stage::Ir));
        assert_eq!(verdict.inconclusive().count(), 0);
        verdict.filter_by_oracle(|it| it == Oracle::Value);
        assert_eq!((verdict.symptoms.len(), verdict.inconclusive().count()), (0, 1));
    }
}
