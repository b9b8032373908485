//! Asks a program what it is, and refuses any that is not a clang we can use.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Limits, RELEASES, Result, regex, setup};

/// The version that a compiler reports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version {
    /// The 24 of `24.0.1git`.
    pub major: u32,
    /// The 0 of `24.0.1git`.
    pub minor: u32,
    /// The 1 of `24.0.1git`.
    pub patch: u32,
    /// The whole line, with any vendor, suffix and commit.
    pub text: String,
    /// Whether it takes `-fatomic-remote-memory` and the like. A vendor's version does not tell.
    pub has_atomic_options: bool,
}

impl Version {
    /// The first upstream release with the `-fatomic-*` options.
    pub const ATOMIC_OPTIONS_SINCE: u32 = 21;

    /// That of an upstream release of which only the major number is known.
    pub fn of_release(major: u32) -> Self {
        let has_atomic_options = major >= Self::ATOMIC_OPTIONS_SINCE;
        Self { major, minor: 0, patch: 0, text: String::new(), has_atomic_options }
    }

    fn find(banner: &str) -> Option<Self> {
        let found = regex!(r"(?m)^.*clang version (\d+)\.(\d+)\.(\d+).*").captures(banner)?;
        let (line, numbers) = found.extract();
        let [major, minor, patch] = numbers.map(|number| number.parse().ok());
        let (minor, patch) = (minor?, patch?);
        Some(Self { minor, patch, text: line.trim().into(), ..Self::of_release(major?) })
    }

    /// Intel's releases tell their clang's version only in a macro.
    fn find_in_macros(macros: &str) -> Option<Self> {
        let numbers = regex!(r#"#define __clang_version__ "([\d.]+)"#).captures(macros)?;
        let name = regex!(r#"#define __VERSION__ "(Intel.*DPC\+\+.*)""#).captures(macros)?;
        let version = Self::find(&format!("clang version {}", &numbers[1]))?;
        Some(Self { text: name[1].into(), ..version })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// A clang that has the AMDGPU target.
#[derive(Debug)]
pub(crate) struct Identity {
    /// The program to start, which may be a link or a wrapper script.
    pub path: PathBuf,
    /// The binary that does the work.
    pub binary: PathBuf,
    pub version: Version,
    pub has_sycl: bool,
    pub lld: Option<PathBuf>,
}

impl Identity {
    /// Examines `program`, which is a path or a name on PATH.
    pub fn of(program: &Path) -> Result<Self> {
        let path = which::which(program).map_err(|_| Error::MissingCompiler(program.into()))?;
        // A build with AddressSanitizer cannot even start under a memory limit.
        let limits = Limits { memory: u64::MAX, ..Limits::default() };
        let ask = |args: &[&str]| setup::run(&path, args, &[], limits);

        let plan = ask(&["-###", "-fsyntax-only", "-x", "c", "-"])?.stderr;
        let version = match Version::find(&plan) {
            None => Version::find_in_macros(&ask(&["-dM", "-E", "-x", "c", "-"])?.text()),
            found => found,
        };
        let Some(mut version) = version else {
            let message = plan.lines().next().unwrap_or("it reports no version").into();
            return Err(Error::NotClang { path, message });
        };
        if version.major < *RELEASES.start() {
            return Err(Error::TooOld { path, major: version.major });
        }
        let targets = ask(&["--print-targets"])?.text();
        if targets.trim().is_empty() {
            let message = "it prints nothing to standard output".into();
            return Err(Error::NotClang { path, message });
        }
        if !regex!(r"\bamdg(cn|pu)\b").is_match(&targets) {
            return Err(Error::NoAmdgpuTarget(path));
        }
        // Any later number was given after the options had landed.
        if version.major <= Version::ATOMIC_OPTIONS_SINCE {
            let option = ["-fatomic-remote-memory", "-w", "-fsyntax-only", "-x", "c", "-"];
            version.has_atomic_options = ask(&option)?.success();
        }
        let binary = planned_binary(&plan).unwrap_or_else(|| path.clone());
        let has_sycl = binary.with_file_name("sycl-post-link").is_file();
        let lld = linker(&binary, &version);
        Ok(Self { path, binary, version, has_sycl, lld })
    }

    /// Whether it is one of Intel's binary releases, which have no HIP and print no IR.
    pub fn is_intel_release(&self) -> bool {
        !self.version.text.contains("clang version")
    }

    /// The folder that holds its `bin`.
    pub fn root(&self) -> &Path {
        let bin = self.binary.ancestors().find(|it| it.ends_with("bin"));
        bin.and_then(Path::parent).unwrap_or(&self.binary)
    }
}

/// The lld beside `binary`. Distributions package a release's apart, under its number; but with LTO
/// the linker generates the code, so none can stand in for that of a build from source.
fn linker(binary: &Path, version: &Version) -> Option<PathBuf> {
    let is_release = !regex!(r"\dgit\b").is_match(&version.text);
    let packaged = || which::which(format!("lld-{}", version.major)).ok().filter(|_| is_release);
    Some(binary.with_file_name("lld")).filter(|it| it.is_file()).or_else(packaged)
}

/// The program of the `-cc1` job in the output of `-###`.
fn planned_binary(plan: &str) -> Option<PathBuf> {
    let job = plan.lines().find(|line| line.contains(r#" "-cc1" "#))?;
    shell_words::split(job).ok()?.first().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intel_release_has_the_version_of_its_clang() {
        let macros = "#define __VERSION__ \"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2\"\n\
                      #define __clang_version__ \"21.1.1 (icx 2025.3.2)\"\n";
        let version = Version::find_in_macros(macros).unwrap();
        assert_eq!(version.major, 21);
        assert_eq!(version.text, "Intel(R) oneAPI DPC++/C++ Compiler 2025.3.2");
    }

    #[test]
    fn versions_are_read_from_source_and_vendor_builds() {
        for (line, numbers) in [
            ("clang version 24.0.0git (git@example.org:llvm 0123abc)", "24.0.0"),
            ("Debian clang version 19.1.7 (3~deb12u1)", "19.1.7"),
            ("Ubuntu clang version 15.0.7-1ubuntu2", "15.0.7"),
            ("AMD clang version 18.0.0git (roc-6.3.1 24491)", "18.0.0"),
        ] {
            let version = Version::find(&format!("A build based on:\n{line}\nTarget: x")).unwrap();
            assert_eq!((version.to_string().as_str(), version.text.as_str()), (numbers, line));
        }
        assert_eq!(Version::find("gcc version 12.2.0 (Debian 12.2.0-14)"), None);
    }
}
