//! Formats lowering tables as text.

use std::collections::{BTreeMap, BTreeSet};

use strum::VariantArray;
use wavesmith_generator::syntax::Scope;

use super::Change;

/// [`table`] of changes.
pub fn table_of_changes(changes: &[Change]) -> String {
    table(changes.iter().map(|Change { atomic, config, before, after }| {
        (atomic, config, format!("{} -> {after}", before.as_deref().unwrap_or("(not listed)")))
    }))
}

/// A table that gives each result once for all the scopes and configurations that share it.
pub fn table<'a>(cells: impl Iterator<Item = (&'a String, &'a String, String)>) -> String {
    type Scopes<'a> = Vec<&'a str>;
    let mut by_config: BTreeMap<(&str, String, &str), Scopes> = BTreeMap::new();
    for (atomic, config, result) in cells {
        let (access, scope) = atomic.rsplit_once(' ').unwrap_or((atomic, ""));
        by_config.entry((access, result, config)).or_default().push(scope);
    }
    let mut rows: BTreeMap<(&str, String, Scopes), Vec<&str>> = BTreeMap::new();
    for ((access, result, config), scopes) in by_config {
        rows.entry((access, result, scopes)).or_default().push(config);
    }
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    table.set_header(["atomic", "scopes", "configurations", "becomes"]);
    for ((access, result, scopes), configs) in rows {
        let scopes =
            if scopes.len() == Scope::VARIANTS.len() { "all".into() } else { scopes.join(",") };
        table.add_row([access.into(), scopes, product(&configs), result]);
    }
    table.trim_fmt()
}

/// Configurations on one line, as in `gfx900,gfx90a linux safe -O2`, if they are every combination
/// of their words; else one to a line.
fn product(configs: &[&str]) -> String {
    let mut axes: Vec<BTreeSet<&str>> = Vec::new();
    for (axis, word) in configs.iter().flat_map(|config| config.split(' ').enumerate()) {
        axes.resize_with(axes.len().max(axis + 1), BTreeSet::new);
        axes[axis].insert(word);
    }
    if axes.iter().map(BTreeSet::len).product::<usize>() != configs.len() {
        return configs.join("\n");
    }
    axes.into_iter().map(|words| Vec::from_iter(words).join(",")).collect::<Vec<_>>().join(" ")
}
