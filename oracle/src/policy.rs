//! What each compiler's options allow atomics to assume.

use wavesmith_device::Waivers;
use wavesmith_toolchain::FpAtomics;

use crate::Target;

/// The first clang whose atomics assume coarse-grained, local memory unless told otherwise.
const PERMISSIVE_BY_DEFAULT: u32 = 21;

pub(crate) fn waivers(target: Target) -> Waivers {
    let opted_in = target.config.fp_atomics == FpAtomics::Unsafe;
    let permissive = target.version.major >= PERMISSIVE_BY_DEFAULT;
    Waivers {
        no_fine_grained_memory: opted_in || permissive,
        no_remote_memory: permissive,
        ignore_denormal_mode: opted_in,
        unsafe_fp_atomics: opted_in,
    }
}
