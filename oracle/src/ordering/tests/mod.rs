//! Tests each rule on the smallest traces that obey it and that violate it.

mod ir;
mod machine;

use crate::Verdict;

const NONE: [&str; 0] = [];

/// What [`rules`] returns for an inconclusive check.
const INCONCLUSIVE: &str = "inconclusive";

fn rules(verdict: &Verdict) -> Vec<String> {
    let broken = verdict.symptoms.iter().map(|it| it.rule.name.to_string());
    broken.chain(verdict.unchecked.iter().map(|_| INCONCLUSIVE.into())).collect()
}
