//! The part of the compiler that a piece of IR is put through.

use anyhow::Result;
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Build, Compiled, Config, Ir, Lang, Llc, OnePass, Pipeline};

/// What `opt` or `llc` is asked to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passes {
    /// One pass of the optimiser.
    One(OnePass),
    BackEnd,
    /// The back end, with the machine verifier after each pass.
    Verified,
    /// The back end as far as this pass on IR.
    UpTo(String),
}

impl Passes {
    /// Runs them on `ir`. Where the toolchain lacks the tool, clang stands in for it.
    pub fn build(&self, builder: &Builder, ir: &str) -> Result<Build> {
        let (compiler, config) = (&builder.compiler, self.config(builder));
        let object = match self {
            Self::One(pass) => {
                return Ok(Build { ir: compiler.run_pass(ir, &config, pass)?, object: None });
            }
            Self::UpTo(_) => {
                let ir = self.assembly(builder, ir)?.map(|mir| ir_in_mir(&mir));
                return Ok(Build { ir, object: None });
            }
            // DPC++'s driver has no way into the back end but through the optimiser.
            _ => match compiler.tool("llc").filter(|_| builder.config.lang == Lang::Sycl) {
                Some(llc) => Llc(llc).emit_object(ir, &config)?,
                None => compiler.emit_object(&ir.into(), &config)?,
            },
        };
        Ok(Build { ir: Ok(ir.into()), object: Some(object.map(Into::into)) })
    }

    /// What the tool prints for `ir`, of which it made `build`.
    pub fn output(&self, builder: &Builder, ir: &str, build: &Build) -> Result<Option<String>> {
        let Builder { compiler, config, .. } = builder;
        match self {
            Self::One(_) | Self::UpTo(_) => Ok(build.ir.as_deref().ok().map(Into::into)),
            _ if compiler.tool("llc").is_some() => {
                let triple = config.arch.triple(compiler.version().major);
                let mut options = Llc::target_options(&triple, config);
                options.push(Llc::level_option(config));
                options.extend(config.target_id().ends_with('-').then(|| "-mattr=-xnack".into()));
                let output = compiler.run_tool("llc", options, ir.as_bytes())?;
                Ok(output.success().then(|| output.text()))
            }
            _ => Ok(self.assembly(builder, ir)?.ok()),
        }
    }

    fn assembly(&self, builder: &Builder, ir: &str) -> Compiled<String> {
        builder.compiler.emit_assembly(ir, &self.config(builder))
    }

    /// Only the flags that the tool has too. What the others ask for must be in the IR.
    fn config(&self, Builder { config, .. }: &Builder) -> Config {
        let mut flags =
            config.flags.windows(2).filter(|it| it[0] == "-mllvm").collect::<Vec<_>>().concat();
        flags.extend(config.flags.iter().filter(|it| it.ends_with("xnack")).cloned());
        let plain = Config { flags, lang: Lang::Hip, pipeline: Pipeline::Direct, ..config.clone() };
        match self {
            Self::One(_) | Self::BackEnd => plain,
            Self::Verified => plain.with_llvm_options(&["-verify-machineinstrs"]),
            Self::UpTo(pass) => plain.with_llvm_options(&[format!("-stop-after={pass}")]),
        }
    }
}

/// A file of MIR opens with its module, indented.
fn ir_in_mir(mir: &str) -> Ir {
    let lines = mir.split_inclusive('\n').skip(1).map_while(|it| it.strip_prefix("  "));
    lines.collect::<String>().as_str().into()
}
