//! Problems with the set-up, as opposed to bugs in a compiler. Each message says what went wrong and
//! how to fix it, so none has a source error to print after it.

use std::io;
use std::path::PathBuf;

use crate::release::DPCPP_RELEASES;
use crate::{Failure, RELEASES, Release};

const OLDEST: u32 = *RELEASES.start();
const NEWEST: u32 = *RELEASES.end();

/// A result whose error is, by default, a problem with the set-up.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The result of a compile. The inner error means that the compiler ran and failed on its input.
pub type Compiled<T> = Result<Result<T, Failure>>;

/// Why a compiler could not be found, installed or run.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("`{value}` is not a known {axis}. Use one of: {}.", known.join(", "))]
    UnknownValue { axis: &'static str, value: String, known: &'static [&'static str] },

    #[error(
        "`{0}` does not name a compiler. Write [NAME=]C, where C is a path, a name on PATH, \
         clang@N or dpcpp@VERSION."
    )]
    BadSpec(String),

    #[error(
        "`{0}` is not a known release. Use clang@{OLDEST} to clang@{NEWEST}, or dpcpp@ with one of \
         {dpcpp}, or give the path of a compiler.", dpcpp = DPCPP_RELEASES.map(|(version, _)| version).join(", ")
    )]
    UnknownRelease(String),

    #[error(
        "The compiler `{}` is missing or not executable. Give the path of a clang, or use \
         clang@{NEWEST} to have one installed.", .0.display()
    )]
    MissingCompiler(PathBuf),

    #[error(
        "`{}` is not a working clang ({message}). Give the path of one, or use clang@{NEWEST}.",
        path.display()
    )]
    NotClang { path: PathBuf, message: String },

    #[error(
        "`{}` is clang {major}, which is too old. Use release {OLDEST} or later, such as \
         clang@{NEWEST}.", path.display()
    )]
    TooOld { path: PathBuf, major: u32 },

    #[error(
        "`{}` was built without the AMDGPU target. Add AMDGPU to its LLVM_TARGETS_TO_BUILD, or \
         use clang@{NEWEST}.", .0.display()
    )]
    NoAmdgpuTarget(PathBuf),

    #[error(
        "{compiler} cannot build with the flags `{flags}` ({reason}). Correct or drop them, and \
         give each word as a flag of its own."
    )]
    BadFlags { compiler: String, flags: String, reason: String },

    #[error("{compiler} cannot build an empty kernel for {config} ({reason}). {fix}.")]
    Unusable { compiler: String, config: String, reason: String, fix: &'static str },

    #[error(
        "`{}` reports success, but its output is not {expected}: {problem}. A wrapper must pass on the \
         compiler's output and status unchanged, and print its own messages to standard error. No --flag \
         may change the kind of output.", program.display()
    )]
    StrayOutput { program: PathBuf, expected: String, problem: String },

    #[error(
        "`{}` reports success after an error ({message}). A wrapper must end with the compiler's status.",
        program.display()
    )]
    LostStatus { program: PathBuf, message: String },

    #[error(
        "{by} asks for waves of {asked}, but kernels would be checked in the other size. Leave that \
         setting out, or use --wave {asked} on a GPU that has such waves."
    )]
    OtherWaveSize { by: String, asked: wavesmith_gpu::WaveSize },

    #[error(
        "hip-api needs HIP's headers and ROCm's device libraries. Install ROCm, or Debian's \
         libamdhip64-dev and rocm-device-libs, or name them with --rocm-path and --device-libs."
    )]
    NoRocm,

    #[error(
        "The driver of {0} plans no job that links an AMDGPU code object. If it uses the new \
         offloading model, add --flag=--no-offload-new-driver."
    )]
    UnknownPipeline(String),

    #[error(
        "The llvm-dis of {compiler} cannot read its bitcode ({reason}). Put one of the same \
         release of LLVM beside it."
    )]
    UnreadableBitcode { compiler: String, reason: String },

    #[error(
        "{compiler} has no `{tool}` beside it. Build or install that tool in the same toolchain."
    )]
    MissingTool { compiler: String, tool: String },

    #[error(
        "{0} is not installed, and this build of wavesmith has no installer. Build it with the \
         `install` feature, or give the path of a compiler."
    )]
    NoInstaller(Release),

    #[error(
        "Cannot download {release} ({cause}). Check the network and the proxy settings, or give \
         the path of a compiler."
    )]
    Download { release: Release, cause: String },

    #[error(
        "Cannot install {release} ({cause}). Check the free space in the cache and try again, or \
         give the path of a compiler."
    )]
    Install { release: Release, cause: String },

    #[error(
        "{release} is not in the cache `{}`, and nothing may be fetched. Where there is a network, \
         run `wavesmith toolchain install {release}` with the same --cache-dir.", cache.display()
    )]
    Offline { release: Release, cache: PathBuf },

    #[error(
        "The compiler {compiler} has changed while in use: `{}` is different now. Restore it to \
         continue, or start again with --restart.", file.display()
    )]
    Changed { compiler: String, file: PathBuf },

    #[error(
        "This user has no cache folder. Name a writable one with --cache-dir or WAVESMITH_CACHE_DIR."
    )]
    NoCache,

    #[error(
        "Cannot write to the compiler cache `{}` ({cause}). Name a writable one with --cache-dir \
         or WAVESMITH_CACHE_DIR.", path.display()
    )]
    UnwritableCache { path: PathBuf, cause: io::Error },

    #[error(
        "`{}` is where a release would be installed, and wavesmith did not make it. Move it, or name \
         another cache with --cache-dir or WAVESMITH_CACHE_DIR.", .0.display()
    )]
    ForeignFolder(PathBuf),

    #[error(
        "Cannot run `{}` ({cause}). Check that it is intact and that the machine has memory, disk \
         space, open files and processes to spare.", program.display()
    )]
    Run { program: PathBuf, cause: io::Error },

    #[error(
        "Another process keeps killing `{}` with {signal}. If the machine is short of memory, run \
         fewer jobs.", program.display()
    )]
    Killed { program: PathBuf, signal: &'static str },

    #[error("The work was cancelled.")]
    Cancelled,
}
