//! Runs a SYCL program on the CPU device that comes with DPC++.

use std::path::Path;
use std::time::Duration;

use crate::{Compiled, Compiler, Config, Failure, Lang, Limits, Output, Result, Step, process};

/// The device compiles every kernel as the program runs, on a thread for each core.
const LIMITS: Limits = Limits { time: Duration::from_secs(600), memory: u64::MAX };

const OPTIONS: [&str; 6] =
    ["-fsycl", "-fsycl-device-code-split=per_kernel", "-w", "-O1", "-Xarch_host", "-O0"];

/// A SYCL program, built for the CPU.
#[derive(Debug)]
pub struct CpuProgram<'a> {
    compiler: &'a Compiler,
    folder: tempfile::TempDir,
}

impl Compiler {
    /// Builds `source`, which has a `main`, with exact floating-point arithmetic.
    pub fn build_for_cpu(&self, source: &str) -> Compiled<CpuProgram<'_>> {
        let folder = tempfile::tempdir().map_err(|it| self.io_error(it))?;
        let file = folder.path().join("main.cpp");
        // The host's compile reads it too, so it cannot be a stream.
        std::fs::write(&file, source).map_err(|it| self.io_error(it))?;
        let config = Config { lang: Lang::Sycl, ..Config::default() };
        let mut arguments = [self.locations(&config), self.float_options(&config)].concat();
        let [file, program] =
            [&file, &folder.path().join("main")].map(|it| it.display().to_string());
        let host = format!("--target={}", self.host_triple(&config));
        arguments
            .extend(OPTIONS.into_iter().chain([&*host, &file, "-o", &program]).map(String::from));
        let output = process::run_in(folder.path(), &[], self.path(), arguments, &[], LIMITS)?;
        Ok(match output.success() {
            true => Ok(CpuProgram { compiler: self, folder }),
            false => Err(Failure::new(Step::FrontEnd, source, &output)),
        })
    }
}

impl CpuProgram<'_> {
    /// Runs it on `input`. Sub-groups of 64 need the device's vectoriser, but that crashes on some right
    /// kernels, so it is on only if `vectorises`.
    pub fn run(&self, input: &[u8], vectorises: bool) -> Result<Output> {
        let root = self.compiler.identity.root();
        let (libraries, vendors) = (root.join("lib"), root.join("etc/OpenCL/vendors"));
        let vectoriser = if vectorises { "true" } else { "false" };
        let variables =
            [("ONEAPI_DEVICE_SELECTOR", "opencl:cpu"), ("CL_CONFIG_USE_VECTORIZER", vectoriser)];
        let mut variables = Vec::from(variables.map(|(name, value)| (name, Path::new(value))));
        // Any other installation relies on the user's own environment.
        if vendors.is_dir() {
            variables.extend([("LD_LIBRARY_PATH", &*libraries), ("OCL_ICD_VENDORS", &*vendors)]);
        }
        let folder = self.folder.path();
        process::run_in(folder, &variables, &folder.join("main"), [""; 0], input, LIMITS)
    }
}
