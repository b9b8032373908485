//! The cells of operation, type, order, scope and address space, laid out two dimensions at a time.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::summary::Tally;

/// A table of two dimensions, each of whose boxes sums up the other three.
#[derive(Serialize)]
pub(super) struct Projection {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    boxes: Vec<Share>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct Share {
    executed: usize,
    possible: usize,
}

/// An operation, a type, an order, a scope and an address space.
type Cell<'a> = [&'a str; 5];

/// Only the operation may have a space in its name.
fn dimensions(name: &str) -> Option<Cell<'_>> {
    let mut cell: Cell = Vec::from_iter(name.rsplitn(5, ' ')).try_into().ok()?;
    cell.reverse();
    Some(cell)
}

/// The tables that show which atomics were never executed.
pub(super) fn projections(atomics: &Tally) -> [Projection; 2] {
    let by_type = |[op, ty, ..]: Cell| (op.into(), ty.into());
    let by_order = |[.., order, scope, space]: Cell| (format!("{space} {scope}"), order.into());
    [
        Projection::new("Operation by type", atomics, by_type),
        Projection::new("Address space and scope by order", atomics, by_order),
    ]
}

/// For each operation and type, the orders, scopes and address spaces that were never executed.
pub(super) fn holes(atomics: &Tally) -> Vec<(String, Vec<String>)> {
    let mut holes = BTreeMap::<String, Vec<String>>::new();
    for [op, ty, order, scope, space] in atomics.never.iter().filter_map(|it| dimensions(it)) {
        holes.entry(format!("{op} {ty}")).or_default().push(format!("{order} {scope} {space}"));
    }
    holes.into_iter().collect()
}

impl Projection {
    fn new(title: &'static str, atomics: &Tally, place: fn(Cell) -> (String, String)) -> Self {
        let (mut rows, mut columns) = (BTreeMap::<_, BTreeMap<_, Share>>::new(), BTreeSet::new());
        for name in atomics.executed.keys().chain(&atomics.never) {
            let Some((row, column)) = dimensions(name).map(place) else { continue };
            let share = rows.entry(row).or_default().entry(column.clone()).or_default();
            share.executed += usize::from(atomics.executed.contains_key(name));
            share.possible += 1;
            columns.insert(column);
        }
        let row = |(name, shares): (String, BTreeMap<String, Share>)| Row {
            name,
            boxes: columns.iter().map(|it| shares.get(it).copied().unwrap_or_default()).collect(),
        };
        Self { title, rows: rows.into_iter().map(row).collect(), columns: Vec::from_iter(columns) }
    }
}

#[cfg(test)]
mod tests {
    use wavesmith_generator::syntax::Language;
    use wavesmith_generator::{AtomicCell, GenConfig};

    use super::*;

    #[test]
    fn the_name_of_every_cell_is_taken_apart_into_its_dimensions() {
        for cell in AtomicCell::all(&GenConfig::full(Language::Hip)) {
            let name = cell.to_string();
            let [op, ty, ..] = dimensions(&name).unwrap();
            assert_eq!((op, ty), (&*cell.operation, &*cell.ty.to_string()));
        }
    }

    #[test]
    fn a_box_counts_the_cells_of_the_other_dimensions() {
        let atomics = Tally {
            distinct: 1,
            executed: [("add i32 relaxed agent global".into(), 7)].into(),
            never: ["add i32 acquire agent lds".into(), "or u8 relaxed agent global".into()].into(),
        };
        let [Projection { columns, rows, .. }, _] = projections(&atomics);
        assert_eq!(columns, ["i32", "u8"]);
        assert_eq!(rows[0].boxes, [Share { executed: 1, possible: 2 }, Share::default()]);
        assert_eq!(holes(&atomics)[0], ("add i32".into(), vec!["acquire agent lds".into()]));
    }
}
