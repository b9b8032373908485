//! A line that says what a finding is.

use wavesmith_oracle::{Oracle, Stage, Symptom};

use super::Key;

pub(super) fn title(key: &Key, symptom: &Symptom) -> String {
    let output = key.stage.description();
    let rule = symptom
        .rule
        .name
        .to_string()
        .replace('-', " ")
        .replace(" ir", " IR")
        .replace("lds ", "LDS ");
    match (key.oracle, &key.operations) {
        (Oracle::Crash, _) if key.stage == Stage::Isa => {
            format!("Back end, {rule}: {}", key.subject)
        }
        (Oracle::Crash, _) => format!("Front end or optimiser, {rule}: {}", key.subject),
        (Oracle::Contract, _) => symptom.detail.clone(),
        _ if key.subject.as_str() == key.rule.to_string() => {
            format!("{} in the {output}", capitalised(&rule))
        }
        _ if key.subject != symptom.subject => {
            format!(
                "{} in the {output}, where the verifier finds: {}",
                capitalised(&rule),
                key.subject
            )
        }
        _ if key.names_cause() => {
            // What follows the comma says which thread it happened to.
            let what =
                symptom.detail.rsplit_once(", in ").map_or(&*symptom.detail, |(what, _)| what);
            format!("In the {output}, {what}")
        }
        (_, operations) => {
            let cause = match operations {
                None if key.cure.is_some() || key.source.is_some() => String::new(),
                None => " (not reduced)".into(),
                Some(none) if none.is_empty() => " for plain loads and stores".into(),
                Some(some) => format!(
                    " for {}",
                    some.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
                ),
            };
            let level = if key.unoptimised { " at -O0" } else { "" };
            let cure = key.cure.as_ref().map(|it| format!(", cured by -mllvm {it}"));
            let pass =
                key.pass.as_ref().map(|it| format!(", after {it}")).or(cure).unwrap_or_default();
            format!("{} in the {output}{level}{cause}{pass}", capitalised(&rule))
        }
    }
}

/// For a kernel that has not been reduced, where only the symptom can say more than the rule.
pub fn of_unreduced(key: &Key, symptom: &Symptom) -> String {
    if key.names_cause() {
        return title(key, symptom);
    }
    let rule = capitalised(&key.rule.to_string().replace('-', " "));
    format!("{rule} in the {}: {}", key.stage.description(), symptom.detail)
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
