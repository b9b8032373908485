//! The caches between a wave and memory that the hardware does not keep coherent.

use std::ops::BitOr;

/// The waves that have one instance of a cache in common, from the fewest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharers {
    /// Those on one compute unit.
    ComputeUnit,
    /// Those in one of the arrays of compute units that RDNA has.
    ShaderArray,
    /// Those on one of the dies that a GPU is made of.
    Die,
    /// Those on one GPU.
    Agent,
}

/// Some of a chip's caches, each named by who shares it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CacheSet(u8);

impl CacheSet {
    /// No cache.
    pub const NONE: Self = Self(0);

    /// One cache.
    pub const fn only(sharers: Sharers) -> Self {
        Self(1 << sharers as u8)
    }

    /// A cache, and those that are nearer to the wave.
    pub const fn up_to(sharers: Sharers) -> Self {
        Self((2 << sharers as u8) - 1)
    }

    /// Whether it has that cache.
    pub fn contains(self, sharers: Sharers) -> bool {
        self.0 & Self::only(sharers).0 != 0
    }
}

impl BitOr for CacheSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A vector cache that can hold a stale line until an instruction invalidates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cache {
    /// What the manuals call it.
    pub name: &'static str,
    /// Who sees the same lines in it.
    pub sharers: Sharers,
    /// The instruction that invalidates it.
    pub invalidate: &'static str,
    /// The instruction that writes it back, if a write stays in it until then.
    pub write_back: Option<&'static str>,
    /// The modifiers that take an access past it. If it has none, the memory that atomics use is
    /// never cached there.
    pub bypass: Option<&'static str>,
    /// Whether a write that lacks those modifiers counts as complete once it is there.
    pub completes_writes: bool,
}

/// AMDGPUUsage, Memory Model GFX6-GFX9.
pub(crate) const L1: Cache = Cache {
    name: "L1",
    sharers: Sharers::ComputeUnit,
    invalidate: "buffer_wbinvl1",
    write_back: None,
    bypass: Some("glc"),
    completes_writes: false,
};

/// As it holds the coarse-grained memory of another agent (AMDGPUUsage, Memory Model GFX90A).
pub(crate) const L2: Cache = Cache {
    name: "L2",
    sharers: Sharers::Agent,
    invalidate: "buffer_invl2",
    write_back: Some("buffer_wbl2"),
    bypass: None,
    completes_writes: true,
};

/// AMDGPUUsage, Memory Model GFX942. L2 is listed twice, because it takes one set of modifiers to make
/// it coherent with the other dies of its GPU, and another with other GPUs.
pub(crate) const SCOPED: [Cache; 3] = [
    Cache { invalidate: "buffer_inv sc0", bypass: Some("sc0"), ..L1 },
    Cache {
        name: "L2",
        sharers: Sharers::Die,
        invalidate: "buffer_inv sc1",
        write_back: Some("buffer_wbl2 sc1"),
        bypass: Some("sc1"),
        completes_writes: true,
    },
    Cache {
        name: "L2",
        sharers: Sharers::Agent,
        invalidate: "buffer_inv sc0 sc1",
        write_back: Some("buffer_wbl2 sc0 sc1"),
        bypass: Some("sc0 sc1"),
        completes_writes: true,
    },
];

/// AMDGPUUsage, Memory Model GFX10-GFX11.
pub(crate) const GFX10: [Cache; 2] = [
    Cache { name: "L0", invalidate: "buffer_gl0_inv", ..L1 },
    Cache {
        sharers: Sharers::ShaderArray,
        invalidate: "buffer_gl1_inv",
        bypass: Some("dlc"),
        ..L1
    },
];

pub(crate) const GFX11: [Cache; 2] = [GFX10[0], Cache { bypass: Some("glc"), ..GFX10[1] }];

/// AMDGPUUsage, Memory Model GFX12. An access goes past the caches that are narrower than its scope.
pub(crate) const GFX12: [Cache; 3] = [
    Cache {
        invalidate: "global_inv scope:SCOPE_SE",
        bypass: Some("scope:SCOPE_SE"),
        completes_writes: true,
        ..GFX10[0]
    },
    Cache {
        invalidate: "global_inv scope:SCOPE_DEV",
        bypass: Some("scope:SCOPE_DEV"),
        completes_writes: true,
        ..GFX10[1]
    },
    Cache {
        invalidate: "global_inv scope:SCOPE_SYS",
        write_back: Some("global_wb scope:SCOPE_SYS"),
        bypass: Some("scope:SCOPE_SYS"),
        ..L2
    },
];
