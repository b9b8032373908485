//! What generated kernels may be made of.

use std::collections::BTreeSet;

use strum::VariantArray;
use wavesmith_gpu::{Arch, WaveSize};

use crate::syntax::{Float8, Language, Route};
use crate::{Capabilities, Capability, Feature};

/// The part of the kernel language that the generator may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenConfig {
    /// What kernels are written in.
    pub language: Language,
    /// What the compilers have of it.
    pub capabilities: Capabilities,
    /// The GPUs that must be able to run every kernel.
    pub archs: Vec<Arch>,
    /// The wave size that kernels are written for.
    pub wave: WaveSize,
    /// The features that get the largest weight in every kernel.
    pub focus: BTreeSet<Feature>,
    /// The features to leave out.
    pub without: BTreeSet<Feature>,
    /// Whether floats are kept to small whole numbers, for a compiler that may regroup arithmetic.
    pub small_floats: bool,
    /// Whether the compiler may flush `float` denormals, which leaves the value of such a constant open.
    pub flushes: bool,
    /// Whether waves may synchronise with stronger orders and wider scopes than they need.
    pub mixes_scopes: bool,
    /// A kernel draws between a sixth of this many statements and all of them. One statement may
    /// need others to prepare for it.
    pub statements: u32,
}

impl GenConfig {
    /// The default for [`statements`](Self::statements).
    pub const DEFAULT_STATEMENTS: u32 = 24;

    /// With more, a kernel may need more LDS, records or results than it can have.
    pub const MAX_STATEMENTS: u32 = 100;

    /// All of `language` that the usual GPUs can run.
    pub fn full(language: Language) -> Self {
        Self::of(language, Capability::all(language))
    }

    /// All of `language` that any GPU can run.
    pub fn for_any_gpu(language: Language) -> Self {
        Self { archs: Vec::new(), ..Self::full(language) }
    }

    /// The part of [`GenConfig::full`] which needs only `capabilities`.
    pub fn of(language: Language, capabilities: Capabilities) -> Self {
        let (focus, without) = Default::default();
        let statements = Self::DEFAULT_STATEMENTS;
        Self {
            language,
            capabilities,
            archs: Arch::DEFAULTS.into(),
            wave: WaveSize::default(),
            focus,
            without,
            small_floats: false,
            flushes: false,
            mixes_scopes: true,
            statements,
        }
    }

    /// Whether every GPU has `feature`.
    pub(crate) fn runs(&self, feature: wavesmith_gpu::Feature) -> bool {
        self.archs.iter().all(|it| it.has(feature))
    }

    pub(crate) fn runs_route(&self, route: Route) -> bool {
        route.needs().is_none_or(|it| self.runs(it))
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }
}

impl Feature {
    /// Whether kernels from `config` can have it.
    pub fn is_in(self, config: &GenConfig) -> bool {
        let needed = match self {
            Self::Half | Self::Bfloat if config.small_floats => return false,
            Self::Float8 if Float8::VARIANTS.iter().all(|it| !config.runs(it.needs())) => {
                return false;
            }
            Self::Half => Some(Capability::Half),
            Self::Ballot => Some(Capability::Ballot),
            Self::LaneMasks if !config.language.is_bare() => Some(Capability::InverseBallot),
            Self::AtomicOptions => Some(Capability::AtomicOptions),
            Self::Images if !config.language.is_bare() => Some(Capability::Images),
            _ => None,
        };
        self.exists_in(config.language)
            && config.archs.iter().all(|&it| self.is_for(it))
            && needed.is_none_or(|it| config.has(it))
            && !config.without.contains(&self)
            && self.prerequisites().iter().all(|it| it.is_in(config))
    }
}
