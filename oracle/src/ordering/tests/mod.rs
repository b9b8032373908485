//! Each rule on the smallest traces that keep it and that break it.

mod ir;
mod machine;

use crate::Symptom;

const NONE: [&str; 0] = [];

fn rules(symptoms: &[Symptom]) -> Vec<String> {
    symptoms.iter().map(|it| it.rule.name.clone()).collect()
}
