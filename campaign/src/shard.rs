//! One part of a campaign that is split among machines.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use rand::Rng;
use serde::{Deserialize, Serialize};
use wavesmith_runner::Stream;

const MAX_SHARDS: u32 = 100_000;

/// Shard I of N, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub struct Shard {
    /// The I of `I/N`.
    pub number: u32,
    /// The N of `I/N`.
    pub count: u32,
}

impl Shard {
    /// A campaign that is not split.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// The first shard does the work that a campaign needs only once, such as checking declarations.
    pub(crate) fn is_first(self) -> bool {
        self.number == 1
    }

    /// The shard's `nth` round of batches. Each block of N rounds gives one round to each shard. The
    /// assignment changes from block to block. Otherwise the rotation of optimisation levels could give
    /// one shard all the slow batches.
    pub(crate) fn round(self, seed: u64, nth: u64) -> u64 {
        let shift = Stream::Sharing(nth).of(seed).random_range(0..self.count);
        nth * u64::from(self.count) + u64::from((self.number + shift) % self.count)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let is_possible = |it: &Self| (1..=it.count).contains(&it.number) && it.count <= MAX_SHARDS;
        let shard = text.split_once('/').and_then(parse).filter(is_possible);
        shard.with_context(|| {
            format!("write I/N, as in 2/4, with I from 1 to N and N up to {MAX_SHARDS}")
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shards_have_each_round_once_and_in_order() {
        for count in [1, 2, 3, 6, 7] {
            let rounds =
                |number| Vec::from_iter((0..50).map(|nth| Shard { number, count }.round(9, nth)));
            assert!((1..=count).all(|number| rounds(number).is_sorted()));
            let mut all = Vec::from_iter((1..=count).flat_map(rounds));
            all.sort();
            assert_eq!(all, Vec::from_iter(0..50 * u64::from(count)));
        }
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("4/4".parse::<Shard>().unwrap().to_string(), "4/4");
        for wrong in ["0/4", "5/4", "1/0", "1", "-1/4", "a/b"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}
