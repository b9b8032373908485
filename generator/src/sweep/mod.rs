//! Enumerates every small case of one kind, where generation only samples them.
//!
//! A **cell** is one such case. Starting a kernel costs more than a cell does, so cells that are
//! alike form a [`Group`] and share one.

mod atomics;
mod boundaries;
mod builder;
mod expressions;
mod images;
mod table;
mod waves;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use self::builder::Builder;
use crate::syntax::{Grid, Language, Scalar};
use crate::{Feature, GenConfig, Input, Kernel};

pub use table::IsDefined;

/// The inputs that a kernel gets, unless it has a table of every combination.
const INPUTS: usize = 2;

/// A kind of small case.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    VariantArray,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Sweep {
    /// Each atomic operation, type, order, scope and address space.
    Atomics,
    /// Each image operation, dimension, format and `dmask`.
    Images,
    /// Each ballot and cross-lane operation, under each kind of control flow.
    Waves,
    /// Each expression of up to two operations, and a sample of those with three.
    Expressions,
}

/// Adds the statements of one case to a kernel.
type Cell = Arc<dyn Fn(&mut Builder) + Send + Sync>;

/// Cells that share a kernel, and a box in their sweep's grid.
#[derive(Clone)]
pub struct Group {
    /// The sweep that it is part of.
    pub sweep: Sweep,
    /// The row of its box, which names the operation.
    pub row: String,
    /// The column of its box.
    pub column: String,
    /// What a GPU must have to run it.
    pub gpu_features: BTreeSet<wavesmith_gpu::Feature>,
    language: Language,
    grid: Grid,
    cells: Vec<Cell>,
}

impl Sweep {
    /// All its cells that `config` can express. `seed` decides those that are only a sample.
    pub fn groups(self, config: &GenConfig, seed: u64, is_defined: IsDefined) -> Vec<Group> {
        let mut groups = Groups { sweep: self, config, all: Vec::new() };
        match self {
            Self::Atomics => atomics::enumerate(&mut groups),
            Self::Images => images::enumerate(&mut groups),
            Self::Waves => waves::enumerate(&mut groups),
            Self::Expressions => expressions::enumerate(
                &mut groups,
                &mut ChaCha8Rng::seed_from_u64(seed),
                is_defined,
            ),
        }
        groups.all
    }
}

impl Group {
    /// How many cells it has. There is at least one.
    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    /// A group for each of its cells.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        self.cells.iter().map(|it| Self { cells: vec![it.clone()], ..self.clone() })
    }

    /// Its kernel.
    pub fn kernel(&self) -> Kernel {
        self.build().finish().0
    }

    /// Its kernel, and the inputs for that.
    pub fn instantiate(&self, mut rng: impl Rng, is_defined: IsDefined) -> (Kernel, Vec<Input>) {
        let (kernel, tables) = self.build().finish();
        let count = if tables.is_empty() { INPUTS } else { 1 };
        let mut inputs =
            Vec::from_iter((0..count).map(|_| Input::candidate(&kernel, rng.random())));
        for table in &tables {
            table.fill(&kernel, &mut inputs[0], &mut rng, is_defined);
        }
        (kernel, inputs)
    }

    fn build(&self) -> Builder {
        let mut builder = Builder::new(self.language, self.grid);
        self.cells.iter().for_each(|add| add(&mut builder));
        builder
    }
}

fn uses_any(kernel: &Kernel, features: &BTreeSet<Feature>) -> bool {
    !features.is_empty()
        && kernel.statements().any(|it| !kernel.features_of(it).is_disjoint(features))
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cells of {}: {}, {}", self.cells(), self.sweep, self.row, self.column)
    }
}

/// The groups of one sweep, as far as they have been listed.
struct Groups<'a> {
    sweep: Sweep,
    config: &'a GenConfig,
    all: Vec<Group>,
}

impl Groups<'_> {
    /// Adds `cells` to the box at `row` and `column`, with at most `most` of them in a kernel. They must
    /// all need the same of a GPU.
    fn add(&mut self, [row, column]: [&str; 2], grid: Grid, most: usize, mut cells: Vec<Cell>) {
        let (sweep, language, without) = (self.sweep, self.config.language, &self.config.without);
        let grid = Grid { wave: self.config.wave, ..grid };
        let group = |cells, gpu_features| Group {
            sweep,
            row: row.into(),
            column: column.into(),
            gpu_features,
            language,
            grid,
            cells,
        };
        let alone = |cell: &Cell| group(vec![cell.clone()], BTreeSet::new()).kernel();
        cells.retain(|it| without.is_empty() || !uses_any(&alone(it), without));
        let needed = cells.first().map(|it| alone(it).gpu_features()).unwrap_or_default();
        self.all.extend(cells.chunks(most).map(|it| group(it.into(), needed.clone())));
    }

    /// The lanes in a wave.
    fn lanes(&self) -> u32 {
        self.config.wave.into()
    }

    fn has(&self, feature: Feature) -> bool {
        feature.is_in(self.config)
    }

    /// The types of the language that can be kept in memory.
    fn types(&self) -> impl Iterator<Item = Scalar> + use<> {
        let has_half = self.has(Feature::Half);
        let exists = move |&it: &Scalar| it != Scalar::Bool && (it != Scalar::F16 || has_half);
        Scalar::VARIANTS.iter().copied().filter(exists)
    }
}
