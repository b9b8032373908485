//! How many lanes run each instruction together.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The most lanes that any wave has. Storage for a wave's values has this many places.
pub const MAX_LANES: usize = WaveSize::Wave64.lanes();

/// The number of lanes in a wave. What was stored without one has waves of 64.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "u32", try_from = "u32")]
pub enum WaveSize {
    /// The default from GFX10 on.
    Wave32 = 32,
    /// What nearly every GPU can run.
    #[default]
    Wave64 = 64,
}

/// Text or a number that is not a wave size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a wave size. Use 32 or 64.")]
pub struct ParseWaveSizeError(String);

impl WaveSize {
    /// Both sizes.
    pub const ALL: [Self; 2] = [Self::Wave32, Self::Wave64];

    /// The number of lanes.
    #[inline]
    pub const fn lanes(self) -> usize {
        self as usize
    }

    /// Whether it can be left out of a stored form.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The size that the last of LLVM's `features` asks for, as in `+dpp,+wavefrontsize32`.
    pub fn in_features(features: &str) -> Option<Self> {
        let features = || features.rsplit(',');
        let named = |sign| features().find_map(|it| it.strip_prefix(sign)?.parse::<Self>().ok());
        let other = |size| Self::ALL.into_iter().find(|&it| it != size);
        named("+wavefrontsize").or_else(|| other(named("-wavefrontsize")?))
    }
}

impl From<WaveSize> for u32 {
    fn from(size: WaveSize) -> Self {
        size as Self
    }
}

impl TryFrom<u32> for WaveSize {
    type Error = ParseWaveSizeError;

    fn try_from(lanes: u32) -> Result<Self, ParseWaveSizeError> {
        lanes.to_string().parse()
    }
}

impl FromStr for WaveSize {
    type Err = ParseWaveSizeError;

    fn from_str(text: &str) -> Result<Self, ParseWaveSizeError> {
        let found = Self::ALL.into_iter().find(|it| it.to_string() == text);
        found.ok_or_else(|| ParseWaveSizeError(text.into()))
    }
}

impl fmt::Display for WaveSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::WaveSize::{self, Wave32, Wave64};

    #[test]
    fn a_feature_that_is_turned_on_goes_before_one_that_is_turned_off() {
        for (features, size) in [
            ("+dpp,+wavefrontsize32", Some(Wave32)),
            ("+wavefrontsize64,-wavefrontsize32", Some(Wave64)),
            ("-wavefrontsize64", Some(Wave32)),
            ("+wavefrontsize32,+wavefrontsize64", Some(Wave64)),
            ("+wavefrontsize16,+dpp", None),
        ] {
            assert_eq!(WaveSize::in_features(features), size, "{features}");
        }
    }
}
