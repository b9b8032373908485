//! A finding's matrix of outcomes as a small table. Hosts and modes of atomics go across.

use std::collections::BTreeSet;

use serde::Serialize;
use wavesmith_runner::Outcome;
use wavesmith_toolchain::{Config, FpAtomics, FpModel, Host};
use wavesmith_triage::MatrixEntry;

#[derive(Serialize)]
pub(super) struct Grid<'a> {
    columns: Vec<Column>,
    rows: Vec<Row<'a>>,
    /// Why some cells are inconclusive.
    reasons: BTreeSet<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Column {
    host: Host,
    fp_atomics: FpAtomics,
}

#[derive(Serialize)]
struct Row<'a> {
    compiler: &'a str,
    options: String,
    /// `None` where the case was not tried.
    cells: Vec<Option<&'static str>>,
}

impl<'a> Grid<'a> {
    pub fn new(entries: &'a [MatrixEntry]) -> Self {
        let column_of = |it: &Config| Column { host: it.host, fp_atomics: it.fp_atomics };
        let columns: BTreeSet<Column> = entries.iter().map(|it| column_of(&it.config)).collect();
        let mut grid =
            Self { columns: Vec::from_iter(columns), rows: Vec::new(), reasons: BTreeSet::new() };
        for MatrixEntry { compiler, config, outcome } in entries {
            let word = match outcome {
                Outcome::Fails => "fails",
                Outcome::Passes => "passes",
                Outcome::Inconclusive(reason) => {
                    grid.reasons.insert(reason);
                    "inconclusive"
                }
            };
            let column = grid.columns.partition_point(|it| *it < column_of(config));
            let model = if config.fp_model == FpModel::Fast { " -fp-model=fast" } else { "" };
            let gpu = config.arch.in_waves_of(config.wave);
            let options = format!("{gpu} -O{}{model} {}", config.opt, config.flags.join(" "));
            grid.row(without_folders(compiler), options.trim_end())[column] = Some(word);
        }
        grid
    }

    fn row(&mut self, compiler: &'a str, options: &str) -> &mut [Option<&'static str>] {
        let is_other = |it: &&Row| it.compiler != compiler || it.options != options;
        let at = self.rows.iter().take_while(is_other).count();
        if at == self.rows.len() {
            let cells = vec![None; self.columns.len()];
            self.rows.push(Row { compiler, options: options.into(), cells });
        }
        &mut self.rows[at].cells
    }
}

/// A compiler's name is often its path, of which the end is enough to tell it from another.
fn without_folders(name: &str) -> &str {
    let starts = name.rmatch_indices('/').map(|(at, _)| &name[at + 1..]);
    starts.into_iter().find(|it| !["clang", "bin/clang"].contains(it)).unwrap_or(name)
}
