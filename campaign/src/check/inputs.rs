//! Finds the files to check among those that the user has named.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex::regex;
use wavesmith_runner::source::{FileKind, read_text};
use wavesmith_storage::{FINDINGS, files_under, is_same_folder};
use wavesmith_toolchain::Lang;

/// A file to check.
#[derive(Debug, PartialEq, Eq)]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// Its language, if its project says.
    pub lang: Option<Lang>,
    /// The flags with which its project compiles it.
    pub flags: Vec<String>,
    /// Whether the user named this very file, which must then have something to check.
    pub is_named: bool,
}

impl Input {
    /// The files among `paths`, and those in the folders among them. The findings that are written
    /// to `out` are left out, so that a check can be resumed.
    pub fn all_in(paths: &[PathBuf], out: Option<&Path>) -> Result<Vec<Self>> {
        let input = |path, is_named| Self { path, lang: None, flags: Vec::new(), is_named };
        let findings = out.map(|it| it.join(FINDINGS));
        let is_result = |path: &Path| {
            findings
                .as_ref()
                .is_some_and(|findings| path.ancestors().any(|it| is_same_folder(it, findings)))
        };
        let mut inputs = Vec::new();
        for path in paths {
            if !path.is_dir() {
                inputs.push(input(path.clone(), true));
                continue;
            }
            let mut files = files_under(path)?;
            files.retain(|it| may_have_kernels(it) && !is_result(it));
            ensure!(!files.is_empty(), "{} has no file of HIP, SYCL or LLVM IR", path.display());
            inputs.extend(files.into_iter().map(|it| input(it, false)));
        }
        let mut seen = HashSet::new();
        inputs.retain(|it| seen.insert(it.path.canonicalize().unwrap_or(it.path.clone())));
        Ok(inputs)
    }
}

/// Most C++ in a project is for the host. A file that cannot be read is kept, so that it is reported.
fn may_have_kernels(path: &Path) -> bool {
    let is_for_device =
        |text: String| regex!(r"sycl|__global__|__device__|hip/hip_runtime|<<<").is_match(&text);
    match FileKind::of(path) {
        Some(FileKind::Cpp) => read_text(path).map_or(true, is_for_device),
        kind => kind.is_some(),
    }
}
