//! The table of sampled flags.

use serde::Serialize;
use wavesmith_gpu::Feature;
use wavesmith_toolchain::Lang;

/// A compiler option that some batches are built with.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Axis {
    /// What `--axis` calls it.
    pub name: &'static str,
    /// The ways in which it can differ from the compiler's default.
    pub settings: &'static [Setting],
    /// When it is drawn, one batch in this many has it.
    pub one_in: u32,
    /// Whether it is drawn without being asked for.
    #[serde(rename = "unasked")]
    pub by_default: bool,
    /// The languages that it applies to.
    pub langs: &'static [Lang],
    /// Unless it is pinned, it is drawn only if some GPU of the matrix has this.
    #[serde(skip)]
    pub needs: Option<Feature>,
    /// If a `--flag` contains one of these, the user has already set this option.
    #[serde(skip)]
    pub conflicts: &'static [&'static str],
}

/// One value of an [`Axis`].
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    /// What `--axis` calls it.
    pub name: &'static str,
    /// The compiler's flags for it.
    pub flags: &'static [&'static str],
}

/// The flag that a configuration holds as its level.
pub const OPTIMIZE_FOR_SIZE: &str = "-Os";

const EVERY_LANGUAGE: &[Lang] = &[Lang::Hip, Lang::HipApi, Lang::Sycl];
/// DPC++ flushes by its floating-point model, and its runtime decides the format of its code.
const HIP: &[Lang] = &[Lang::Hip, Lang::HipApi];

const fn on(flags: &'static [&'static str]) -> Setting {
    Setting { name: "on", flags }
}

/// Asks for atomics that work on fine-grained memory. Batches take turns with it, and do not sample it.
pub const FINE_GRAINED: Setting = on(&["-fatomic-fine-grained-memory"]);
/// The same for remote memory.
pub const REMOTE: Setting = on(&["-fatomic-remote-memory"]);

/// Every sampled option.
pub static AXES: [Axis; 11] = [
    Axis {
        name: "opt-size",
        settings: &[on(&[OPTIMIZE_FOR_SIZE])],
        one_in: 8,
        by_default: true,
        langs: EVERY_LANGUAGE,
        needs: None,
        conflicts: &["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og"],
    },
    Axis {
        name: "dpp-atomics",
        settings: &[on(&["-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"])],
        one_in: 6,
        by_default: true,
        langs: EVERY_LANGUAGE,
        needs: None,
        conflicts: &["amdgpu-atomic-optimiz"],
    },
    Axis {
        name: "flush-denormals",
        settings: &[on(&["-fgpu-flush-denormals-to-zero"])],
        one_in: 8,
        by_default: true,
        langs: HIP,
        needs: None,
        conflicts: &["flush-denormals-to-zero", "denormal-fp-math"],
    },
    Axis {
        name: "code-object",
        settings: &[
            Setting { name: "4", flags: &["-mcode-object-version=4"] },
            Setting { name: "5", flags: &["-mcode-object-version=5"] },
            Setting { name: "6", flags: &["-mcode-object-version=6"] },
        ],
        one_in: 6,
        by_default: true,
        langs: HIP,
        needs: None,
        conflicts: &["code-object-v"],
    },
    Axis {
        name: "xnack",
        settings: &[
            Setting { name: "plus", flags: &["-mxnack"] },
            Setting { name: "minus", flags: &["-mno-xnack"] },
        ],
        one_in: 6,
        by_default: true,
        langs: HIP,
        needs: Some(Feature::SupportsXnack),
        conflicts: &["xnack"],
    },
    Axis {
        name: "verifier",
        settings: &[on(&["-mllvm", "-verify-machineinstrs"])],
        // It runs after every pass, which slows the back end greatly.
        one_in: 16,
        by_default: true,
        langs: EVERY_LANGUAGE,
        needs: None,
        conflicts: &["verify-machineinstrs"],
    },
    Axis {
        name: "global-isel",
        settings: &[on(&["-mllvm", "-global-isel"])],
        one_in: 4,
        by_default: false,
        langs: EVERY_LANGUAGE,
        needs: None,
        conflicts: &["global-isel"],
    },
    Axis {
        name: "kernarg-preload",
        settings: &[on(&["-mllvm", "-amdgpu-kernarg-preload-count=16"])],
        one_in: 6,
        by_default: true,
        langs: EVERY_LANGUAGE,
        needs: Some(Feature::Gfx940Insts),
        conflicts: &["kernarg-preload"],
    },
    Axis {
        name: "scheduler",
        settings: &[
            Setting { name: "ilp", flags: &["-mllvm", "-amdgpu-sched-strategy=max-ilp"] },
            Setting {
                name: "clauses",
                flags: &["-mllvm", "-amdgpu-sched-strategy=max-memory-clause"],
            },
        ],
        one_in: 8,
        by_default: true,
        langs: HIP,
        needs: None,
        conflicts: &["sched-strategy", "misched"],
    },
    Axis {
        name: "long-branches",
        // Otherwise only a function of over 128 KiB would need them.
        settings: &[on(&["-mllvm", "-amdgpu-s-branch-bits=7"])],
        one_in: 12,
        by_default: true,
        langs: HIP,
        needs: None,
        conflicts: &["s-branch-bits"],
    },
    Axis {
        name: "debug-info",
        settings: &[on(&["-g"])],
        one_in: 16,
        by_default: true,
        langs: HIP,
        needs: None,
        conflicts: &["-g0", "-g1", "-g2", "-g3", "-gline", "-gdwarf", "-ggdb"],
    },
];
