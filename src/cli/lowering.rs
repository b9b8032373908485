//! `wavesmith lowering`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use wavesmith_report::Stored;
use wavesmith_report::lowering::{Lowering, table, table_of_changes};
use wavesmith_toolchain::{Lang, OptLevel};

use super::{Status, show};
use crate::options::MatrixArgs;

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
        let expected = self.expect.as_deref().filter(|file| file.exists() || !self.update);
        let saved = expected.map(Lowering::read).transpose()?;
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
        let builders = matrix.builders(&configs);
        let tables = builders.chunks(configs.len()).map(|it| Lowering::of(it, &self.words));
        let mut tables = tables.collect::<Result<Vec<_>>>()?;
        let unreadable: usize = tables.iter().map(Lowering::unreadable_cells).sum();
        let Some(newer) = tables.pop().filter(|it| !it.atomics.is_empty()) else {
            bail!(
                "no atomic has all of these words. A name is an operation, a type, an address space and a scope, as in: add f32 global agent."
            );
        };
        let mut older = tables.pop().or(saved);
        let changes = older.as_ref().map(|it| it.changes_to(&newer));
        let as_json = json!({ "format": 1, "atomics": newer.atomics, "changes": changes });
        show(match &changes {
            _ if self.json => format!("{as_json:#}"),
            Some(changes) if changes.is_empty() => "No atomic is lowered differently.".into(),
            Some(changes) => table_of_changes(changes),
            None => table(newer.cells()),
        })?;
        if unreadable > 0 {
            crate::note(format_args!(
                "Inconclusive: the machine code of {unreadable} cells could not be read. Only code for the GPUs of --arch all can be decoded."
            ));
        }
        if let Some(file) = self.expect.filter(|_| self.update) {
            let table = older.get_or_insert_default();
            table.update(newer);
            table.write(&file)?;
            return Ok(Status::of(false, unreadable > 0));
        }
        Ok(Status::of(changes.is_some_and(|it| !it.is_empty()), unreadable > 0))
    }
}
