//! Why a builder cannot check a source, although the compiler is not at fault.

use std::fmt;

use wavesmith_toolchain::{Failure, Lang};

use super::Source;

const HEADERS_HINT: &str =
    "This needs HIP's header. Include <hip/hip_runtime.h>, or give --lang hip-api.";

/// Why a builder cannot check a source or one of its functions.
#[derive(Debug)]
pub enum Unsuitable {
    /// The compiler rejects it. Another may have the builtin or the syntax that this one lacks.
    Refused {
        /// Its first error.
        headline: String,
        /// All that it printed.
        diagnostics: String,
        /// Whether the errors are those of HIP without its header.
        needs_header: bool,
    },
    /// The IR names another GPU.
    OtherGpu(String),

    /// LLVM rejects a kernel that calls the function, with this error.
    Uncallable(String),
    /// It lacks the kernel, or the launch does not fit that.
    Invalid(anyhow::Error),
}

impl Unsuitable {
    pub(super) fn refusal(source: &Source, Failure { headline, stderr, .. }: Failure) -> Self {
        let lines = stderr.lines().filter(|it| !it.starts_with("In file included from <stdin>"));
        let mut lines: Vec<String> = lines.map(|it| it.replace("<stdin>", &source.file)).collect();
        let needs_header = (source.lang, source.is_ir()) == (Lang::Hip, false)
            && ["__global__", "__device__", "threadIdx", "'hip/"]
                .iter()
                .any(|it| stderr.contains(it));
        lines.extend(needs_header.then(|| HEADERS_HINT.into()));
        Self::Refused { headline, diagnostics: lines.join("\n"), needs_header }
    }
}

impl fmt::Display for Unsuitable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { headline, .. } => {
                write!(f, "the compiler refuses the source: {headline}")
            }
            Self::OtherGpu(gpu) => write!(f, "the IR has {gpu}, which --arch leaves out"),

            Self::Uncallable(error) => write!(f, "no kernel can call it: {error}"),
            Self::Invalid(error) => write!(f, "{error:#}"),
        }
    }
}

impl std::error::Error for Unsuitable {}
