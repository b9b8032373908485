//! Each rule on the smallest traces that keep it and that break it.

mod ir;
mod machine;

use crate::Verdict;

const NONE: [&str; 0] = [];

fn rules(verdict: &Verdict) -> Vec<String> {
    verdict.symptoms.iter().map(|it| it.rule.name.clone()).collect()
}
