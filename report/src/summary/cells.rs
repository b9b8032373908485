//! What has become of the cells of a sweep.

use std::collections::BTreeMap;
use std::ops::Add;

use serde::{Deserialize, Serialize};
use wavesmith_generator::{Group, Sweep};

/// The boxes of one sweep, by row and then by column.
pub type Boxes = BTreeMap<String, BTreeMap<String, CellCounts>>;

/// The counts of all the cells, and of each box in each sweep's grid.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells {
    /// The sum of all the boxes.
    #[serde(flatten)]
    pub counts: CellCounts,
    /// The grid of each sweep.
    pub sweeps: BTreeMap<Sweep, Boxes>,
}

/// The counts of some cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellCounts {
    /// How many there are.
    pub total: u64,
    /// How many have a finding, or else passed in every configuration.
    pub checked: u64,
    /// How many of those have a finding, which may be known or disputed.
    pub failed: u64,
    /// How many have no finding, and no verdict in some configuration.
    pub inconclusive: u64,
    /// How many were left unchecked because both compilers of a comparison gave the same code.
    pub unchanged: u64,
}

impl CellCounts {
    /// How many the sweep has not come to.
    pub fn unreached(self) -> u64 {
        self.total.saturating_sub(self.checked + self.inconclusive + self.unchanged)
    }
}

impl Add for CellCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            total: self.total + other.total,
            checked: self.checked + other.checked,
            failed: self.failed + other.failed,
            inconclusive: self.inconclusive + other.inconclusive,
            unchanged: self.unchanged + other.unchanged,
        }
    }
}

impl Cells {
    /// Adds `counts` to the box of `group`.
    pub fn add(&mut self, Group { sweep, row, column, .. }: &Group, counts: CellCounts) {
        self.add_at(*sweep, [row, column], counts);
    }

    fn add_at(&mut self, sweep: Sweep, [row, column]: [&str; 2], counts: CellCounts) {
        let row = self.sweeps.entry(sweep).or_default().entry(row.into()).or_default();
        let sum = row.entry(column.into()).or_default();
        (*sum, self.counts) = (*sum + counts, self.counts + counts);
    }

    /// The counts of each sweep.
    pub fn by_sweep(&self) -> impl Iterator<Item = (Sweep, CellCounts)> {
        let sum = |boxes: &Boxes| {
            boxes
                .values()
                .flat_map(BTreeMap::values)
                .fold(CellCounts::default(), |sum, &it| sum + it)
        };
        self.sweeps.iter().map(move |(&sweep, boxes)| (sweep, sum(boxes)))
    }

    /// Adds the cells of another shard.
    pub(super) fn absorb(&mut self, other: Self) {
        for (sweep, boxes) in other.sweeps {
            for (row, columns) in boxes {
                for (column, counts) in columns {
                    self.add_at(sweep, [&row, &column], counts);
                }
            }
        }
    }
}
