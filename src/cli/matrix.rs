//! The arguments that choose compilers and configurations.

use anyhow::{Result, ensure};
use clap::ValueEnum;
use clap::builder::{PathBufValueParser, TypedValueParser};
use wavesmith::{Axes, Finding, Matrix, Point};
use wavesmith_oracle::Policy;
use wavesmith_toolchain::{Arch, Compiler, CompilerSpec, FpAtomics, Host, OptLevel, Store};

use super::progress::InstallBar;

/// A source language.
#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Language {
    /// HIP with clang's builtins and no headers
    #[default]
    Hip,
}

#[derive(clap::Args)]
pub struct CompilerArgs {
    /// A compiler: a path, a name on PATH, or clang@N, which is installed on first use. Repeats
    #[arg(long = "compiler", value_name = "[NAME=]C", help_heading = "Matrix")]
    specs: Vec<CompilerSpec>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Matrix")]
pub struct MatrixArgs {
    #[command(flatten)]
    compilers: CompilerArgs,
    /// The source languages
    #[arg(long, value_delimiter = ',', ignore_case = true, default_value = "hip")]
    lang: Vec<Language>,
    /// The GPUs: gfx900, gfx90a
    #[arg(long, value_delimiter = ',')]
    arch: Vec<Arch>,
    /// The hosts: linux, windows
    #[arg(long, value_delimiter = ',')]
    host: Vec<Host>,
    /// Without and with -munsafe-fp-atomics: safe, unsafe
    #[arg(long, value_delimiter = ',', value_name = "MODE")]
    fp_atomics: Vec<FpAtomics>,
    /// The optimisation levels: 0, 1, 2, 3, s
    #[arg(long, value_delimiter = ',', value_name = "LEVEL")]
    opt: Vec<OptLevel>,
    /// One more word for the compiler, as in --flag=-mllvm --flag=-global-isel. Repeats
    #[arg(long, allow_hyphen_values = true)]
    flag: Vec<String>,
    /// What each compiler may assume about atomics, in place of the built-in policy
    #[arg(long, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(|path| Policy::load(&path)))]
    policy: Option<Policy>,
}

impl CompilerArgs {
    /// The compilers that were named, which may be none.
    pub fn named(&self) -> Result<Vec<Compiler>> {
        let compilers = self.specs.iter().map(resolve).collect::<Result<Vec<_>>>()?;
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

    /// The compilers that were named, or else the newest clang.
    pub fn or_newest(&self) -> Result<Vec<Compiler>> {
        if !self.specs.is_empty() {
            return self.named();
        }
        let newest = Store::user()?.default_compiler(&InstallBar::default())?;
        eprintln!("Using {} ({})", newest.name(), newest.version().text);
        Ok(vec![newest])
    }
}

pub fn resolve(spec: &CompilerSpec) -> Result<Compiler> {
    Ok(Store::user()?.resolve(spec, &InstallBar::default())?)
}

impl MatrixArgs {
    fn axes(&self) -> Axes {
        Axes {
            archs: self.arch.clone(),
            hosts: self.host.clone(),
            fp_atomics: self.fp_atomics.clone(),
            levels: self.opt.clone(),
            flags: self.flag.clone(),
        }
    }

    /// The matrix, on the newest clang unless compilers were named.
    pub fn matrix(&self) -> Result<Matrix> {
        self.matrix_of(self.compilers.or_newest()?)
    }

    pub fn matrix_of(&self, compilers: Vec<Compiler>) -> Result<Matrix> {
        let matrix = Matrix::new(compilers, self.axes())?;
        Ok(match &self.policy {
            Some(policy) => matrix.under(policy.clone()),
            None => matrix,
        })
    }

    /// The matrix, if compilers were named.
    pub fn named(&self) -> Result<Option<Matrix>> {
        let compilers = self.compilers.named()?;
        (!compilers.is_empty()).then(|| self.matrix_of(compilers)).transpose()
    }

    /// The points of `named`, or else of the finding's own compiler, that differ from the finding's
    /// configuration only as the arguments ask.
    pub fn points_for(&self, finding: &Finding, named: Option<&Matrix>) -> Result<Vec<Point>> {
        let configs = self.axes().around(&finding.config);
        Ok(match named {
            Some(matrix) => matrix.points(&configs),
            None => {
                let own = finding.compiler.resolve(&Store::user()?, &InstallBar::default())?;
                self.matrix_of(vec![own])?.points(&configs)
            }
        })
    }
}
