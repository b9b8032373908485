//! Which of its own basic blocks the compiler ran.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use wavesmith_storage::Stored;
use wavesmith_toolchain::{BlockId, BlockMap};

/// A set of blocks, by their numbers. It is stored as hexadecimal bytes, with block 0 in the lowest bit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockSet(#[serde(with = "hex::serde")] Vec<u8>);

impl BlockSet {
    /// Whether it has `block`.
    pub fn contains(&self, block: BlockId) -> bool {
        self.0.get(block / 8).is_some_and(|it| it >> (block % 8) & 1 != 0)
    }

    /// Adds `block`, and tells whether it was missing.
    pub fn insert(&mut self, block: BlockId) -> bool {
        let is_new = !self.contains(block);
        self.0.resize(self.0.len().max(block / 8 + 1), 0);
        self.0[block / 8] |= 1 << (block % 8);
        is_new
    }

    fn count(&self, among: Range<BlockId>) -> usize {
        among.filter(|&it| self.contains(it)).count()
    }
}

/// Every function that was watched, with what was reached of it. This is `coverage.json`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockCoverage {
    /// The name of the compiler.
    pub compiler: String,
    /// In the order in which their blocks are numbered.
    pub functions: Vec<FunctionCoverage>,
    /// What this campaign reached.
    reached: BlockSet,
    /// What it or any campaign in its chain of baselines did.
    reached_ever: BlockSet,
}

/// The blocks of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionCoverage {
    /// Its source file, or nothing if the compiler's symbols do not say.
    pub file: String,
    /// Its name. Overloads count as one function.
    pub name: String,
    /// How many blocks it has.
    pub blocks: usize,
    /// How many of them this campaign reached.
    pub reached: usize,
    /// How many this campaign or its baselines did.
    pub reached_ever: usize,
}

/// The totals of a [`BlockCoverage`], which a summary holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompilerCoverage {
    /// The name of the compiler.
    pub name: String,
    /// The counts for the aim, or for the AMDGPU back end if there is none.
    #[serde(flatten)]
    pub total: BlockCounts,
    /// The same for each source file, which is mostly one pass.
    pub passes: Vec<PassCoverage>,
    /// The functions of the aim that were never entered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub never_entered: Vec<String>,
}

/// The counts for one source file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassCoverage {
    /// Its name.
    pub file: String,
    /// Its counts.
    #[serde(flatten)]
    pub counts: BlockCounts,
}

/// How much of some functions was reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockCounts {
    /// Their blocks.
    pub blocks: usize,
    /// Those that this campaign reached.
    pub reached: usize,
    /// Those that it or its baselines did.
    pub reached_ever: usize,
    /// The functions.
    pub functions: usize,
    /// Those that this campaign entered.
    pub entered: usize,
}

impl BlockCounts {
    fn of(functions: &[FunctionCoverage]) -> Self {
        let sum = |count: fn(&FunctionCoverage) -> usize| functions.iter().map(count).sum();
        Self {
            blocks: sum(|it| it.blocks),
            reached: sum(|it| it.reached),
            reached_ever: sum(|it| it.reached_ever),
            functions: functions.len(),
            entered: sum(|it| usize::from(it.reached > 0)),
        }
    }
}

impl Stored for BlockCoverage {
    const FORMAT: u32 = 1;
    const KIND: &str = "table of the compiler's coverage";
    const IS_INDENTED: bool = false;
}

/// More blocks than any compiler has, so that a damaged count cannot take all memory.
const MAX_BLOCKS: usize = 1 << 26;

impl BlockCoverage {
    /// Its file's name in a campaign's folder.
    pub const FILE: &str = "coverage.json";

    /// Nothing reached of the functions of `map`.
    pub fn new(compiler: &str, map: &BlockMap) -> Self {
        let functions = map.functions.iter().map(|it| FunctionCoverage {
            file: it.file.to_string(),
            name: it.name.clone(),
            blocks: it.blocks.len(),
            ..FunctionCoverage::default()
        });
        Self { compiler: compiler.into(), functions: functions.collect(), ..Self::default() }
    }

    /// Reads the one in a campaign's folder, if that has one.
    pub fn load(folder: &std::path::Path) -> anyhow::Result<Option<Self>> {
        let file = folder.join(Self::FILE);
        let coverage = file.exists().then(|| Self::read(&file)).transpose()?;
        let sizes = coverage.iter().flat_map(|it| &it.functions).map(|it| it.blocks);
        let fits = sizes.fold(0, usize::saturating_add) <= MAX_BLOCKS;
        anyhow::ensure!(fits, "cannot use {}: it has too many blocks", file.display());
        Ok(coverage)
    }

    /// Each function with the numbers of its blocks.
    fn numbered(&self) -> impl Iterator<Item = (&FunctionCoverage, Range<BlockId>)> {
        self.functions.iter().scan(0, |next, function| {
            *next += function.blocks;
            Some((function, *next - function.blocks..*next))
        })
    }

    /// Counts `blocks` as reached by this campaign.
    pub fn add(&mut self, blocks: &BlockSet) {
        for set in [&mut self.reached, &mut self.reached_ever] {
            set.0.resize(set.0.len().max(blocks.0.len()), 0);
            set.0.iter_mut().zip(&blocks.0).for_each(|(ours, theirs)| *ours |= theirs);
        }
        self.recount();
    }

    /// Adds what another shard reached.
    pub fn absorb(&mut self, other: &Self) {
        self.inherit(other);
        self.add(&self.renumbered(other, &other.reached));
    }

    /// Adds what an earlier campaign and its own baselines reached, to [`BlockCounts::reached_ever`].
    pub fn inherit(&mut self, earlier: &Self) {
        let ever = self.renumbered(earlier, &earlier.reached_ever);
        let blocks = (0..8 * ever.0.len()).filter(|&it| ever.contains(it));
        blocks.for_each(|it| _ = self.reached_ever.insert(it));
        self.recount();
    }

    /// The `blocks` of `other`, which may be for another build of the compiler. A function is taken to
    /// be unchanged if it has the same name and as many blocks. Any other starts afresh.
    fn renumbered(&self, other: &Self, blocks: &BlockSet) -> BlockSet {
        let key = |it: &FunctionCoverage| (it.file.clone(), it.name.clone(), it.blocks);
        let theirs = HashMap::<_, _>::from_iter(other.numbered().map(|(it, ids)| (key(it), ids)));
        let mut set = BlockSet::default();
        for (function, ours) in self.numbered() {
            let pairs = ours.zip(theirs.get(&key(function)).cloned().unwrap_or_default());
            pairs.filter(|it| blocks.contains(it.1)).for_each(|it| _ = set.insert(it.0));
        }
        set
    }

    fn recount(&mut self) {
        let ranges = Vec::from_iter(self.numbered().map(|it| it.1));
        for (function, ids) in self.functions.iter_mut().zip(ranges) {
            function.reached = self.reached.count(ids.clone());
            function.reached_ever = self.reached_ever.count(ids);
        }
    }

    /// The functions of each source file.
    pub(crate) fn by_pass(&self) -> impl Iterator<Item = (PassCoverage, &[FunctionCoverage])> {
        let files = self.functions.chunk_by(|a, b| a.file == b.file);
        files.map(|it| (PassCoverage { file: it[0].file.clone(), counts: BlockCounts::of(it) }, it))
    }

    /// Its totals. They name the functions that were never entered if it `is_aimed`.
    pub fn totals(&self, is_aimed: bool) -> CompilerCoverage {
        let never_entered = self.functions.iter().filter(|it| is_aimed && it.reached == 0);
        CompilerCoverage {
            name: self.compiler.clone(),
            total: BlockCounts::of(&self.functions),
            passes: self.by_pass().map(|it| it.0).collect(),
            never_entered: never_entered.map(|it| it.name.clone()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coverage(functions: &[(&str, usize)], reached: &[BlockId]) -> BlockCoverage {
        let function = |&(name, blocks): &(&str, usize)| FunctionCoverage {
            name: name.into(),
            blocks,
            ..FunctionCoverage::default()
        };
        let mut coverage = BlockCoverage {
            functions: functions.iter().map(function).collect(),
            ..Default::default()
        };
        let mut blocks = BlockSet::default();
        reached.iter().for_each(|&it| _ = blocks.insert(it));
        coverage.add(&blocks);
        coverage
    }

    fn counts(coverage: &BlockCoverage) -> Vec<(usize, usize)> {
        coverage.functions.iter().map(|it| (it.reached, it.reached_ever)).collect()
    }

    #[test]
    fn a_block_that_two_shards_reach_counts_once() {
        let functions = [("a", 9), ("b", 3), ("c", 1)];
        let mut merged = coverage(&functions, &[0, 8]);
        merged.absorb(&coverage(&functions, &[8, 9]));
        assert_eq!(counts(&merged), [(2, 2), (1, 1), (0, 0)]);
        assert_eq!(merged.totals(true).never_entered, ["c"]);
        assert_eq!(BlockCoverage::parse(&merged.to_json().unwrap()).unwrap(), merged);
    }

    #[test]
    fn a_later_compiler_inherits_the_coverage_of_the_functions_that_are_unchanged() {
        let earlier = coverage(&[("changed", 2), ("same", 3)], &[0, 2, 4]);
        let mut later = coverage(&[("added", 5), ("changed", 3), ("same", 3)], &[8, 9]);
        later.inherit(&earlier);
        assert_eq!(counts(&later), [(0, 0), (0, 0), (2, 3)]);
    }
}
