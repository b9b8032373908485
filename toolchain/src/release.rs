//! The published compilers that can be installed.

use std::ops::RangeInclusive;

/// The major versions of clang that can be installed.
pub const RELEASES: RangeInclusive<u32> = 15..=23;

/// The releases of DPC++ that can be installed, each with the major version of its clang.
pub(crate) const DPCPP_RELEASES: [(&str, u32); 3] =
    [("2024.2.1", 19), ("2025.1.0", 20), ("2025.3.2", 21)];

/// A published compiler that wavesmith can install.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Release {
    /// `clang@N`: the last point release of that major version.
    #[strum(to_string = "clang@{0}")]
    Clang(u32),
    /// `dpcpp@VERSION`: Intel's oneAPI DPC++/C++ Compiler.
    #[strum(to_string = "dpcpp@{version}")]
    Dpcpp {
        /// Intel's version.
        version: &'static str,
        /// The major version of the clang that it is built on.
        clang: u32,
    },
}

impl Release {
    /// Every release of clang and then of DPC++, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        let dpcpp = DPCPP_RELEASES.map(|(version, clang)| Self::Dpcpp { version, clang });
        RELEASES.map(Self::Clang).chain(dpcpp)
    }

    /// The major version of its clang.
    pub fn major(&self) -> u32 {
        let (Self::Clang(major) | Self::Dpcpp { clang: major, .. }) = *self;
        major
    }

    /// The terms on which it is offered, where they are not those of open source.
    pub fn licence(&self) -> Option<&'static str> {
        matches!(self, Self::Dpcpp { .. })
            .then_some("the Intel End User License Agreement for Developer Tools")
    }
}
