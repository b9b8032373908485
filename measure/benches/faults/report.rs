//! Counts the results, and writes out those that need reading.
//!
//! A survivor counts as a miss unless a stated rule says that it is equivalent, so each rate is a
//! lower bound.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use comfy_table::{Table, presets};
use strum::VariantArray;

use crate::experiment::{Kind, MutantResult, Outcome};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "title_case")]
enum Class {
    Caught,
    EquivalentByRule,
    Missed,
    Unread,
}

impl Class {
    /// A rule goes before the verdict, so that catching an equivalent mutant earns nothing.
    fn of(result: &MutantResult) -> Self {
        match result.outcome {
            _ if result.mutation.equivalence.is_some() => Self::EquivalentByRule,
            Outcome::Caught(_) => Self::Caught,
            Outcome::CaughtOnOtherInputs | Outcome::Inconclusive(_) => Self::Missed,
            Outcome::Survived => Self::Unread,
        }
    }
}

fn row(name: String, results: &[&MutantResult]) -> Vec<String> {
    let count = |class| results.iter().filter(|it| Class::of(it) == class).count();
    let caught = count(Class::Caught);
    let rate = rate(caught, caught + count(Class::Missed) + count(Class::Unread));
    let counts = Class::VARIANTS.iter().map(|&class| count(class).to_string());
    [name, results.len().to_string()].into_iter().chain(counts).chain([rate]).collect()
}

/// The rate by kind, then how often each rule of equivalence applied.
pub fn summary(results: &[MutantResult]) -> String {
    let mut kinds = BTreeMap::<Kind, Vec<&MutantResult>>::new();
    let mut rules = BTreeMap::<&str, [usize; 2]>::new();
    for result in results {
        kinds.entry(result.mutation.kind).or_default().push(result);
        if let Some(rule) = result.mutation.equivalence {
            let [applied, reported] = rules.entry(rule).or_default();
            *applied += 1;
            *reported += usize::from(matches!(result.outcome, Outcome::Caught(_)));
        }
    }
    let classes = Class::VARIANTS.iter().map(Class::to_string);
    let header = ["Kind".into(), "Planted".into()].into_iter().chain(classes);
    let mut rates = markdown(header.chain(["Rate".into()]));
    rates.add_rows(kinds.iter().map(|(kind, results)| row(kind.to_string(), results)));
    rates.add_row(row("all".into(), &Vec::from_iter(results)));

    let mut reasons =
        markdown(["Rule of equivalence", "Mutants", "Reported anyway"].map(String::from));
    reasons.add_rows(rules.iter().map(|(rule, [applied, reported])| {
        [rule.to_string(), applied.to_string(), reported.to_string()]
    }));
    format!("{rates}\n\n{reasons}\n\n{}\n", by_execution(results))
}

const OF_MEMORY: [Kind; 3] = [Kind::Wait, Kind::Invalidate, Kind::WriteBack];

/// How often weak memory gives a wrong value where the rules object, and where they do not.
fn by_execution(results: &[MutantResult]) -> Table {
    let header = ["Kind", "Caught by a rule", "Also by a value", "Rate", "Only by a value"];
    let mut table = markdown(header.map(String::from));
    let single = OF_MEMORY.iter().map(|it| (it.to_string(), std::slice::from_ref(it)));
    for (name, kinds) in single.chain([("all".into(), &OF_MEMORY[..])]) {
        let count = |by_rule, by_value| {
            let chosen = results.iter().filter(|it| kinds.contains(&it.mutation.kind));
            chosen.filter(|it| (it.breaks_rule, it.goes_wrong) == (by_rule, by_value)).count()
        };
        let (both, by_rule) = (count(true, true), count(true, true) + count(true, false));
        table.add_row([
            name,
            by_rule.to_string(),
            both.to_string(),
            rate(both, by_rule),
            count(false, true).to_string(),
        ]);
    }
    table
}

fn rate(part: usize, whole: usize) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

fn markdown(header: impl IntoIterator<Item = String>) -> Table {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(Vec::from_iter(header));
    table
}

/// Writes a file for each mutant whose verdict is not the one that the rules of equivalence predict,
/// or on which weak memory and the oracles' rules disagree.
pub fn write_survivors(results: &[MutantResult], folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    for result @ MutantResult { id, mutation, outcome, context, .. } in results {
        let is_disagreement =
            OF_MEMORY.contains(&mutation.kind) && result.breaks_rule != result.goes_wrong;
        if is_disagreement
            || matches!(outcome, Outcome::Caught(_)) == mutation.equivalence.is_some()
        {
            let reason = mutation.equivalence.unwrap_or("none");
            let text = format!("{}: {outcome}\nReason: {reason}\n{context}", Class::of(result));
            fs_err::write(folder.join(format!("{}-{id}.txt", mutation.kind)), text)?;
        }
    }
    Ok(())
}
