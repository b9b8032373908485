//! Each rule on the smallest traces that keep it and that break it.

mod ir;
mod machine;

use crate::Verdict;

const NONE: [&str; 0] = [];

/// What [`rules`] gives for a gap.
const GAP: &str = "gap";

fn rules(verdict: &Verdict) -> Vec<String> {
    let broken = verdict.symptoms.iter().map(|it| it.rule.name.clone());
    broken.chain(verdict.unchecked.iter().map(|_| GAP.into())).collect()
}
