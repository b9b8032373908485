//! The second step as the driver takes it for HIP: through lld, to a linked code object.

use std::io::Write;

use crate::compiler::EMIT_OBJECT;
use crate::setup::{self, Product};
use crate::{Compiler, Config, Error, Ir, Output, Pipeline, Result, Step};

/// The first release whose driver hands bitcode to the linker even without `-fgpu-rdc`.
const LTO_BY_DEFAULT: u32 = 23;

/// Asks for a bare code object and not an offload bundle.
pub(crate) const LINKED: &[&str] = &["--no-gpu-bundle-output"];

impl Compiler {
    /// Whether it has the linker that every pipeline but the direct one needs.
    pub fn has_lld(&self) -> bool {
        self.identity.lld.is_some()
    }

    /// The options of the first step that lead into `pipeline`. With any, lld generates the code.
    pub(crate) fn lto_options(&self, pipeline: Pipeline) -> &'static [&'static str] {
        match pipeline {
            Pipeline::Rdc => &["-fgpu-rdc"],
            Pipeline::Driver if self.version().major >= LTO_BY_DEFAULT => &["-foffload-lto"],
            Pipeline::Driver | Pipeline::Direct => &[],
        }
    }

    /// Makes the linker's input of `ir`, and runs the driver's own link job on it.
    pub(crate) fn link_hip(&self, ir: &Ir, config: &Config) -> Result<Output> {
        let missing = || Error::MissingTool { compiler: self.name().into(), tool: "lld".into() };
        let lld = self.identity.lld.as_ref().ok_or_else(missing)?;
        let is_lto = !self.lto_options(config.pipeline).is_empty();
        let (action, product) = match is_lto {
            true => (&["-c", "-emit-llvm"][..], Product::Module),
            false => (EMIT_OBJECT, Product::Object),
        };
        let compiled = self.run_step(Step::BackEnd, ir, config, action)?;
        product.check(self.path(), &compiled)?;
        if !compiled.success() {
            return Ok(compiled);
        }
        let mut input = tempfile::NamedTempFile::new().map_err(|it| self.io_error(it))?;
        input.write_all(&compiled.stdout).map_err(|it| self.io_error(it))?;

        let mut arguments = self.link_job(config)?;
        let planned = arguments.iter_mut().rfind(|it| it.ends_with(".o") || it.ends_with(".bc"));
        *planned.ok_or_else(|| Error::UnknownPipeline(self.name().into()))? =
            input.path().display().to_string();
        // Partitions that are compiled at once would number their passes in any order.
        arguments.push("--threads=1".into());
        let linked = setup::run(lld, arguments, &[], self.limits())?;
        Ok(Output { stderr: compiled.stderr + &linked.stderr, ..linked })
    }

    /// The arguments that the driver gives lld. They are the same with `-fgpu-rdc`, under which some
    /// releases plan no link for the device alone.
    fn link_job(&self, config: &Config) -> Result<Vec<String>> {
        let config = Config { pipeline: Pipeline::Direct, ..config.clone() };
        let plan =
            self.run_step(Step::FrontEnd, "", &config, &[LINKED, &["-c", "-###"]].concat())?;
        let job = plan.stderr.lines().find(|it| it.contains(r#" "elf64_amdgpu" "#));
        let words = job.and_then(|it| shell_words::split(it).ok());
        Ok(words.ok_or_else(|| Error::UnknownPipeline(self.name().into()))?.split_off(1))
    }
}
