//! Where the headers and libraries are that a language needs beside its compiler.
//!
//! What the user names comes first, then what lies in the compiler's own tree, then the usual
//! places of the system. What is found nowhere is left to the driver.

use std::env;
use std::path::{Path, PathBuf};

use crate::libraries::{Libraries, bundled_libspirv, libspirv_for};
use crate::{Compiler, Config, Host, Lang};

const LINUX_SYSROOT: &str = "x86_64-conda-linux-gnu";
const MINGW: &str = "x86_64-w64-mingw32";

fn option(name: &str, path: &Path) -> String {
    format!("{name}={}", path.display())
}

/// The driver looks in the system's folders before ROCm's, where it would find a distribution's HIP.
fn hip_headers(rocm: &Path) -> Vec<String> {
    let first =
        (rocm != Path::new("/usr")).then(|| format!("-isystem{}", rocm.join("include").display()));
    [option("--rocm-path", rocm)].into_iter().chain(first).collect()
}

impl Compiler {
    /// The triple of the host of `config`.
    pub(crate) fn host_triple(&self, config: &Config) -> &'static str {
        let has_sysroot = || self.identity.root().join(LINUX_SYSROOT).is_dir();
        let uses_mingw = self.libraries().msvc_headers.is_empty();
        match (config.lang, config.host) {
            (Lang::Sycl, Host::Linux) if has_sysroot() => LINUX_SYSROOT,
            (Lang::Sycl, Host::Windows) if uses_mingw => "x86_64-w64-windows-gnu",
            (_, host) => host.triple(),
        }
    }

    /// The options that say where things are on this machine. Reports leave them out.
    pub fn locations(&self, config: &Config) -> Vec<String> {
        let mut options = match config.lang {
            Lang::Hip => return Vec::new(),
            Lang::HipApi => self.rocm().map(|it| hip_headers(&it)).unwrap_or_default(),
            Lang::Sycl => {
                let named = self.libraries().libspirv.clone();
                let path = named.or_else(|| bundled_libspirv(self.identity.root()));
                let libspirv = path.map(|it| option("-fsycl-libspirv-path", &it));
                let libspirv = libspirv.map(|it| libspirv_for(config.host, &it));
                self.standard_headers(config.host).into_iter().chain(libspirv).collect()
            }
        };
        let device_libs = self.device_libs().map(|it| option("--rocm-device-lib-path", &it));
        options.push(device_libs.unwrap_or("-nogpulib".into()));
        options
    }

    /// The root of the ROCm that has HIP's headers.
    pub(crate) fn rocm(&self) -> Option<PathBuf> {
        let usual = env::var_os("ROCM_PATH").map(PathBuf::from).into_iter();
        let mut usual = usual.chain(["/opt/rocm", "/usr"].map(PathBuf::from));
        let named = self.libraries().rocm.clone();
        named.or_else(|| usual.find(|it| it.join("include/hip/hip_runtime.h").is_file()))
    }

    /// The folder of ROCm's device libraries.
    pub(crate) fn device_libs(&self) -> Option<PathBuf> {
        const WITHIN: [&str; 3] =
            ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode"];
        let Libraries { rocm, device_libs, .. } = self.libraries();
        let own = rocm.is_none().then(|| self.identity.root().to_owned());
        let roots = own.into_iter().chain(self.rocm());
        let mut usual = roots.flat_map(|root| WITHIN.map(|it| root.join(it)));
        device_libs.clone().or_else(|| usual.find(|it| it.join("ocml.bc").is_file()))
    }

    /// The options that find the C++ library's headers for `host`.
    fn standard_headers(&self, host: Host) -> Vec<String> {
        let (root, msvc) = (self.identity.root(), &self.libraries().msvc_headers);
        let including = |how: &str, path: &Path| [how.into(), path.display().to_string()];
        match host {
            Host::Linux if root.join(LINUX_SYSROOT).is_dir() => {
                let sysroot = root.join(LINUX_SYSROOT).join("sysroot");
                vec![option("--gcc-toolchain", root), option("--sysroot", &sysroot)]
            }
            Host::Linux => Vec::new(),
            Host::Windows if !msvc.is_empty() => {
                msvc.iter().flat_map(|it| including("-isystem", it)).collect()
            }
            Host::Windows => {
                let versions =
                    root.join("lib/gcc").join(MINGW).read_dir().into_iter().flatten().flatten();
                let Some(headers) = versions.map(|it| it.path().join("include/c++")).max() else {
                    return Vec::new();
                };
                let folders = [headers.clone(), headers.join(MINGW)];
                let folders = folders.iter().flat_map(|it| including("-stdlib++-isystem", it));
                let sysroot = root.join(MINGW).join("sysroot/usr");
                folders.chain([option("--sysroot", &sysroot)]).collect()
            }
        }
    }
}
