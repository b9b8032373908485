//! `wavesmith lowering`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use strum::VariantArray;
use wavesmith::lowering::{Change, Lowering};
use wavesmith_generator::syntax::Scope;
use wavesmith_toolchain::{Lang, OptLevel};

use super::matrix::MatrixArgs;
use super::{Status, show};

#[derive(clap::Args)]
#[command(after_help = "With two compilers, or with --expect, it shows only the differences, and \
                        exits with 1 if there are any.")]
pub struct Args {
    /// Only the atomics with all of these words in their names, as in: add f32 global agent
    words: Vec<String>,
    /// Compare with the table in this file
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Write the differences into that file, or create it
    #[arg(long, requires = "expect")]
    update: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matrix: MatrixArgs,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let saved = self
            .expect
            .as_deref()
            .filter(|file| file.exists() || !self.update)
            .map(Lowering::load)
            .transpose()?;
        let matrix = self.matrix.matrix()?;
        ensure!(
            matrix.axes().langs == [Lang::Hip],
            "the table covers clang's own builtins. Use --lang hip, with a clang."
        );
        let most = if self.expect.is_some() { 1 } else { 2 };
        ensure!(
            matrix.compilers().count() <= most,
            "too many compilers. Compare two, or one with --expect."
        );
        let configs = matrix.axes().configs(OptLevel::O2);
        let points = matrix.points(&configs);
        let mut tables = points
            .chunks(configs.len())
            .map(|it| Lowering::of(it, &self.words))
            .collect::<Result<Vec<_>>>()?;
        let Some(newer) = tables.pop().filter(|it| !it.atomics.is_empty()) else {
            bail!(
                "no atomic has all of these words. A name is an operation, a type, an address space and a scope, as in: add f32 global agent."
            );
        };
        let mut older = tables.pop().or(saved);
        let changes = older.as_ref().map(|it| it.changes_to(&newer));
        match &changes {
            _ if self.json => show(format!(
                "{:#}",
                json!({ "format": 1, "atomics": newer.atomics, "changes": changes })
            ))?,
            Some(changes) if changes.is_empty() => show("No atomic is lowered differently.")?,
            Some(changes) => {
                show(grouped(changes.iter().map(|it| (&it.atomic, &it.config, describe(it)))))?
            }
            None => show(grouped(newer.atomics.iter().flat_map(|(atomic, row)| {
                row.iter().map(move |(config, cell)| (atomic, config, cell.clone()))
            })))?,
        }
        if let Some(file) = self.expect.filter(|_| self.update) {
            let table = older.get_or_insert_default();
            table.update(newer);
            table.save(&file)?;
            return Ok(Status::Clean);
        }
        Ok(Status::of(changes.is_some_and(|it| !it.is_empty()), false))
    }
}

fn describe(Change { before, after, .. }: &Change) -> String {
    format!("{} -> {after}", before.as_deref().unwrap_or("(not listed)"))
}

/// Prints each result once for all the scopes and configurations that share it.
fn grouped<'a>(cells: impl Iterator<Item = (&'a String, &'a String, String)>) -> String {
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
    let mut table = super::table(["atomic", "scopes", "configurations", "becomes"]);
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
