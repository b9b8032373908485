//! The caches between a wave and memory that the hardware does not keep coherent.

/// The waves that have one instance of a cache in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharers {
    /// Those on one compute unit.
    ComputeUnit,
    /// Those on one GPU.
    Agent,
}

/// A vector cache that can hold a stale line until an instruction invalidates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cache {
    /// What the manuals call it.
    pub name: &'static str,
    /// Who sees the same lines in it.
    pub sharers: Sharers,
    /// Whether a write stays in it until an instruction writes it back.
    pub is_write_back: bool,
}

impl Cache {
    pub(crate) const L1: Self =
        Self { name: "L1", sharers: Sharers::ComputeUnit, is_write_back: false };
    /// As it holds the coarse-grained memory of another agent (AMDGPUUsage, Memory Model GFX90A).
    pub(crate) const L2: Self = Self { name: "L2", sharers: Sharers::Agent, is_write_back: true };
}
