//! The grid of each sweep.

use std::collections::{BTreeMap, BTreeSet};

use minijinja::{Value, context};

use crate::summary::{CellCounts, Cells};

pub(super) fn grids(cells: &Cells) -> Vec<Value> {
    let grid = |(sweep, counts)| {
        let boxes = &cells.sweeps[&sweep];
        let columns = BTreeSet::from_iter(boxes.values().flat_map(BTreeMap::keys));
        let row = |(name, own): (_, &BTreeMap<String, CellCounts>)| {
            let boxes = columns
                .iter()
                .map(|&it| own.get(it).map(|&it| context! { class => class(it), counts => it }));
            context! { name, boxes => Vec::from_iter(boxes) }
        };
        context! { sweep, counts, columns, rows => Vec::from_iter(boxes.iter().map(row)) }
    };
    cells.by_sweep().map(grid).collect()
}

fn class(counts: CellCounts) -> &'static str {
    match counts {
        CellCounts { failed: 1.., .. } => "fails",
        CellCounts { inconclusive: 1.., .. } => "inconclusive",
        _ if counts.checked == counts.total => "passes",
        _ => "untried",
    }
}
