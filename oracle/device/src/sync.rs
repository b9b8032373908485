//! The vocabulary of the memory model, as the source and the IR state it.

use serde::{Deserialize, Serialize};

/// A memory order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names are those of C++")]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    /// Whether a read of this order acquires.
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    /// Whether a write of this order releases.
    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

/// The threads that an operation synchronises with. Each scope contains the ones before it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names are those of AMDGPUUsage")]
pub enum Scope {
    SingleThread,
    Wavefront,
    Workgroup,
    Agent,
    System,
}

/// What the IR lets the back end assume about one read-modify-write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Waivers {
    /// `!amdgpu.no.fine.grained.memory`.
    pub no_fine_grained_memory: bool,
    /// `!amdgpu.no.remote.memory`.
    pub no_remote_memory: bool,
    /// `!amdgpu.ignore.denormal.mode`.
    pub ignore_denormal_mode: bool,
    /// `"amdgpu-unsafe-fp-atomics"="true"` on the enclosing function.
    pub unsafe_fp_atomics: bool,
}

/// How an atomic access synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomicity {
    /// Its order; for a compare-exchange, the order on success.
    pub order: Order,
    /// The order of a compare-exchange that fails.
    pub failure: Option<Order>,
    /// Its scope.
    pub scope: Scope,
    /// Whether it orders only accesses to its own address space (`-one-as`).
    pub one_address_space: bool,
    /// What the back end may assume.
    pub waivers: Waivers,
}

impl Atomicity {
    /// An access that orders every address space and waives nothing.
    pub fn new(order: Order, scope: Scope) -> Self {
        Self { order, failure: None, scope, one_address_space: false, waivers: Waivers::default() }
    }
}

/// The address spaces that a fence is tagged to order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spaces {
    /// Global memory and LDS.
    All,
    /// Global memory alone.
    Global,
    /// LDS alone.
    Lds,
}

/// How a fence synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fence {
    /// Its order.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
    /// Whether it orders each address space only against itself (`-one-as`).
    pub one_address_space: bool,
    /// The address spaces that it orders.
    pub spaces: Spaces,
}
