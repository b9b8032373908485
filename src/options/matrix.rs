//! The options that choose compilers and configurations.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueHint;
use clap::builder::{PathBufValueParser, TypedValueParser};
use wavesmith_oracle::Policy;
use wavesmith_runner::{Axes, Builder, Matrix};
use wavesmith_toolchain::{
    Arch, Compiler, CompilerSpec, FpAtomics, FpModel, Host, Lang, Libraries, OptLevel, Origin,
    Pipeline, Release, WaveSize,
};
use wavesmith_triage::Finding;

use super::MachineArgs;
use super::machine::InstallBar;
use crate::note;

/// The compilers, and their libraries.
#[derive(clap::Args)]
#[command(about = None)]
pub struct CompilerArgs {
    /// A compiler: a path, a name on PATH, or clang@N or dpcpp@VERSION, which is installed on first use. May be repeated
    #[arg(long = "compiler", value_name = "[NAME=]C", value_hint = ValueHint::ExecutablePath, help_heading = "Matrix")]
    pub specs: Vec<CompilerSpec>,
    /// The ROCm whose HIP headers and device libraries to use [default: $ROCM_PATH, /opt/rocm or /usr]
    #[arg(long, value_name = "DIR", value_parser = existing(), help_heading = "Libraries")]
    rocm_path: Option<PathBuf>,
    /// The folder of ROCm's device libraries, such as ocml.bc
    #[arg(long, value_name = "DIR", value_parser = existing(), help_heading = "Libraries")]
    device_libs: Option<PathBuf>,
    /// DPC++'s libspirv for AMD GPUs [default: the driver's]
    #[arg(long, value_name = "FILE", value_parser = existing(), help_heading = "Libraries")]
    libspirv: Option<PathBuf>,
    /// A folder of Microsoft's headers, to build SYCL for MSVC in place of MinGW. May be repeated
    #[arg(long, value_name = "DIR", value_parser = existing(), help_heading = "Libraries")]
    msvc_headers: Vec<PathBuf>,
    /// Where compilers are kept.
    #[command(flatten)]
    pub machine: MachineArgs,
}

/// Takes a path that exists, and makes it absolute so that findings can be replayed from anywhere.
fn existing() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new()
        .try_map(|path| path.metadata().and_then(|_| std::path::absolute(path)))
}

/// The compilers and their configurations.
#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Matrix")]
pub struct MatrixArgs {
    /// The options that choose the compilers.
    #[command(flatten)]
    pub compilers: CompilerArgs,
    /// The source languages: hip, hip-api, sycl [default: hip, or sycl for Intel's DPC++]
    #[arg(long, value_delimiter = ',')]
    pub lang: Vec<Lang>,
    /// The GPUs: gfx900, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1200, all seven as `all`, or another whose machine code is then not executed [default: gfx900,gfx90a]
    #[arg(long, value_delimiter = ',')]
    arch: Vec<Archs>,
    /// The wave sizes, of which each GPU gets those that it has: 32, 64 [default: each GPU's own]
    #[arg(long, value_delimiter = ',', value_name = "LANES")]
    wave: Vec<WaveSize>,
    /// The hosts: linux, windows
    #[arg(long, value_delimiter = ',')]
    host: Vec<Host>,
    /// Without and with -munsafe-fp-atomics: safe, unsafe
    #[arg(long, value_delimiter = ',', value_name = "MODE")]
    fp_atomics: Vec<FpAtomics>,
    /// SYCL's floating-point models: precise, fast
    #[arg(long, value_delimiter = ',', value_name = "MODEL")]
    fp_model: Vec<FpModel>,
    /// The optimisation levels: 0, 1, 2, 3, s
    #[arg(long, value_delimiter = ',', value_name = "LEVEL")]
    opt: Vec<OptLevel>,
    /// How HIP is compiled to a code object: direct, driver, rdc [default: a campaign samples all that lld allows]
    #[arg(long, value_delimiter = ',')]
    pipeline: Vec<Pipeline>,
    /// An extra argument for the compiler, as in --flag=-mllvm --flag=-global-isel. May be repeated
    #[arg(long, allow_hyphen_values = true)]
    flag: Vec<String>,
    /// What each compiler may assume about atomics, in place of the built-in policy or a finding's own
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(value_parser = PathBufValueParser::new().try_map(|path| Policy::load(&path)))]
    policy: Option<Policy>,
}

/// The GPUs that one value of `--arch` names.
#[derive(Clone)]
pub struct Archs(Vec<Arch>);

impl IntoIterator for Archs {
    type Item = Arch;
    type IntoIter = std::vec::IntoIter<Arch>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl FromStr for Archs {
    type Err = <Arch as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(if text.eq_ignore_ascii_case("all") {
            Arch::EMULATED.into()
        } else {
            vec![text.parse()?]
        }))
    }
}

impl CompilerArgs {
    /// The compiler that `spec` names, with the libraries that were named.
    pub fn resolve(&self, spec: &CompilerSpec) -> Result<Compiler> {
        Ok(self.equip(self.machine.resolve(spec)?))
    }

    /// `compiler` with the libraries that were named, if any were.
    pub fn equip(&self, compiler: Compiler) -> Compiler {
        let libraries = Libraries {
            rocm: self.rocm_path.clone(),
            device_libs: self.device_libs.clone(),
            libspirv: self.libspirv.clone(),
            msvc_headers: self.msvc_headers.clone(),
        };
        let is_unset = libraries == Libraries::default();
        if is_unset { compiler } else { compiler.with_libraries(libraries) }
    }

    /// The compilers that were named, which may be none.
    pub fn named(&self) -> Result<Vec<Compiler>> {
        let compilers = self.specs.iter().map(|it| self.resolve(it)).collect::<Result<Vec<_>>>()?;
        for (at, compiler) in compilers.iter().enumerate() {
            let name = compiler.name();
            let unique = compilers[..at].iter().all(|it| it.name() != name);
            ensure!(
                unique,
                "two compilers are called {name}. Tell them apart with --compiler NAME=C."
            );
        }
        Ok(compilers)
    }

    /// Installs the releases among `specs` that are missing, or the default compiler if `specs` is empty.
    pub(super) fn install(&self, specs: &[CompilerSpec]) -> Result<()> {
        if specs.is_empty() {
            self.machine.store()?.default_compiler(&InstallBar::default())?;
        }
        let mut releases = specs.iter().filter(|it| matches!(it.origin, Origin::Release(_)));
        releases.try_for_each(|it| self.resolve(it).map(drop))
    }

    /// The compilers that were named, or else the newest clang.
    pub fn or_newest(&self) -> Result<Vec<Compiler>> {
        if !self.specs.is_empty() {
            return self.named();
        }
        let newest = self.machine.store()?.default_compiler(&InstallBar::default())?;
        note(format_args!("Using {} ({})", newest.name(), newest.version().text));
        Ok(vec![self.equip(newest)])
    }
}

impl MatrixArgs {
    /// The values that were chosen along each axis.
    pub fn axes(&self) -> Axes {
        Axes {
            langs: self.lang.clone(),
            fp_models: self.fp_model.clone(),
            archs: self.arch.iter().cloned().flatten().collect(),
            waves: self.wave.clone(),
            hosts: self.host.clone(),
            fp_atomics: self.fp_atomics.clone(),
            levels: self.opt.clone(),
            pipelines: self.pipeline.clone(),
            flags: self.flag.clone(),
        }
    }

    /// The matrix, on the newest clang unless compilers were named.
    pub fn matrix(&self) -> Result<Matrix> {
        self.matrix_in(&self.lang)
    }

    /// [`MatrixArgs::matrix`] for these languages.
    pub fn matrix_in(&self, langs: &[Lang]) -> Result<Matrix> {
        self.require_compiler_for(langs)?;
        self.matrix_of(self.compilers.or_newest()?, langs)
    }

    /// The matrix of those compilers that speak `lang`.
    pub fn part_in(&self, lang: Lang) -> Result<Matrix> {
        self.require_compiler_for(&[lang])?;
        let (speaking, others): (Vec<_>, Vec<_>) =
            self.compilers.or_newest()?.into_iter().partition(|it| it.supports(lang));
        // With none, the matrix says which compiler to name.
        self.matrix_of(if speaking.is_empty() { others } else { speaking }, &[lang])
    }

    pub(super) fn require_compiler_for(&self, langs: &[Lang]) -> Result<()> {
        ensure!(
            !(langs.contains(&Lang::Sycl) && self.compilers.specs.is_empty()),
            "SYCL needs DPC++, which is installed only when asked for. Name a build with --compiler, or use --compiler dpcpp@2025.3.2."
        );
        Ok(())
    }

    /// The policy that was named, or else that of `finding`.
    pub fn policy_for<'a>(&'a self, finding: &'a Finding) -> &'a Policy {
        self.policy.as_ref().or(finding.policy.as_ref()).unwrap_or_else(|| Policy::built_in())
    }

    /// The matrix of each release that compiles `lang`.
    pub fn releases(&self, lang: Lang) -> Result<Matrix> {
        let releases = Release::all().filter(|it| it.supports(lang));
        let compilers = releases.map(|it| self.compilers.resolve(&it.into()));
        self.matrix_of(compilers.collect::<Result<_>>()?, &[lang])
    }

    /// The matrix of these compilers and languages.
    pub fn matrix_of(&self, compilers: Vec<Compiler>, langs: &[Lang]) -> Result<Matrix> {
        let policy = self.policy.as_ref().unwrap_or_else(|| Policy::built_in());
        Ok(Matrix::new(compilers, Axes { langs: langs.into(), ..self.axes() })?
            .under(policy.clone())
            .beside(self.compilers.machine.installed()?))
    }

    /// The matrix, if compilers were named.
    pub fn named(&self) -> Result<Option<Matrix>> {
        let compilers = self.compilers.named()?;
        (!compilers.is_empty()).then(|| self.matrix_of(compilers, &self.lang)).transpose()
    }

    /// The builders with which to replay `finding`. They use the compilers of `named`, or else the
    /// finding's own, and keep its configuration and policy except where the options override them.
    pub fn builders_for(&self, finding: &Finding, named: Option<&Matrix>) -> Result<Vec<Builder>> {
        let configs = self.axes().around(&finding.config)?;
        let builders = match named {
            Some(matrix) => {
                matrix.require(finding.config.lang)?;
                matrix.builders(&configs)
            }
            None => {
                let store = self.compilers.machine.store()?;
                let own = finding.compiler.resolve(&store, &InstallBar::default())?;
                let compilers = vec![self.compilers.equip(own)];
                self.matrix_of(compilers, &[finding.config.lang])?.builders(&configs)
            }
        };
        let policy = Arc::new(self.policy_for(finding).clone());
        Ok(builders.into_iter().map(|it| Builder { policy: Arc::clone(&policy), ..it }).collect())
    }
}
