//! Fences, and the builtins that make them.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Order, Scope};

/// A builtin that makes a fence.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum FenceSpelling {
    /// `__builtin_amdgcn_fence`.
    Amdgcn,
    /// `__atomic_thread_fence`, always at system scope.
    Gnu,
    /// `__scoped_atomic_thread_fence`.
    Scoped,
    /// `__threadfence` and its variants.
    Api,
    /// `sycl::atomic_fence`.
    Sycl,
}

impl FenceSpelling {
    /// The orders that it can give.
    pub fn orders(self) -> &'static [Order] {
        match self {
            Self::Api => &[Order::SeqCst],
            _ => &Order::VARIANTS[1..],
        }
    }

    /// The scopes that it can name.
    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Gnu => &[Scope::System],
            Self::Api => &[Scope::Workgroup, Scope::Agent, Scope::System],
            _ => Scope::VARIANTS,
        }
    }
}

/// A fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fence {
    /// The builtin or function that it is printed as.
    pub spelling: FenceSpelling,
    /// Its order, which is not relaxed.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
}
