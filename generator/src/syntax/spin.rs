//! Spin loops.

use serde::{Deserialize, Serialize};

use super::{Atomic, AtomicOp, Update};

/// Repeats an atomic until other waves have signalled, or until it has taken a lock.
///
/// An exchange or compare-exchange of 0 for 1 takes a lock. That is defined for one lane of each of
/// a few waves, if the kernel has only that lock and does the same in whichever order they get it.
///
/// Any other atomic waits for signals, and changes nothing. That is defined if the element starts as
/// zero, and exactly that many operations of other waves ever change it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Await {
    /// What is repeated.
    #[serde(flatten)]
    pub atomic: Atomic,
    /// How many signals it waits for. A single one may leave any value but zero. Several each add 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub signals: u8,
}

fn one() -> u8 {
    1
}

fn is_one(signals: &u8) -> bool {
    *signals == 1
}

impl From<Atomic> for Await {
    fn from(atomic: Atomic) -> Self {
        Self { atomic, signals: one() }
    }
}

impl Await {
    /// Whether it takes a lock.
    pub fn is_lock(&self) -> bool {
        self.atomic.op.can_lock()
    }
}

impl AtomicOp {
    /// Whether a spin loop around it takes a lock.
    pub fn can_lock(self) -> bool {
        matches!(self, Self::Update(Update::Exchange, _) | Self::CompareExchange { .. })
    }
}
