//! The headers and libraries that the user names, and the variants of libspirv.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Host;

/// The places that the user has named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Libraries {
    /// The root of ROCm, which holds `include/hip`.
    pub rocm: Option<PathBuf>,
    /// The folder of `ocml.bc` and ROCm's other device libraries.
    pub device_libs: Option<PathBuf>,
    /// DPC++'s libspirv for AMD GPUs and a Linux host. The one for Windows lies beside it.
    pub libspirv: Option<PathBuf>,
    /// The folders of Microsoft's C and C++ headers. Without them, SYCL for Windows uses MinGW.
    pub msvc_headers: Vec<PathBuf>,
}

/// The libspirv that suits `host`, given the path of any. Its names are mangled for one size of
/// `long`, and the driver takes MinGW's for 64 bits.
pub(crate) fn libspirv_for(host: Host, any: &str) -> String {
    match host {
        Host::Linux => any.replace("remangled-l32-", "remangled-l64-"),
        Host::Windows => any.replace("remangled-l64-", "remangled-l32-"),
    }
}

/// The libspirv in the tree of one of Intel's releases, whose driver may look for it elsewhere.
pub(crate) fn bundled_libspirv(root: &Path) -> Option<PathBuf> {
    let path = root.join("lib/clc/remangled-l64-signed_char.libspirv-amdgcn-amd-amdhsa.bc");
    path.is_file().then_some(path)
}
