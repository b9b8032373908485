//! A module of LLVM IR, on its way from one step to the next.

use std::ops::Deref;
use std::sync::Arc;

use wavesmith_ir_text::{Kind, ModuleText, splice, target_directives};

use crate::closure::without;
use crate::compiler::{EMIT_IR, EMIT_OBJECT};
use crate::{Compiler, Config, Error, Failure, Step, regex};

/// A module, which derefs to its text. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ir {
    text: Arc<str>,
    /// What the compiler wrote, if that was not the text. Another LLVM may have made the text, and
    /// rewritten old intrinsics as it did, so the next step is given this.
    bitcode: Option<Arc<[u8]>>,
}

impl Ir {
    /// The module as the compiler wrote it.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.bitcode.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The module without these functions and what only they reach. A name is as the text spells
    /// it, without `@` and quotes.
    #[must_use]
    pub fn without(&self, functions: &[&str]) -> Self {
        ModuleText::parse(self).map_or_else(|_| self.clone(), |it| without(&it, functions))
    }

    /// Whether it needs something that SYCL's or ROCm's device libraries should have supplied.
    pub(crate) fn has_unlinked_symbols(&self) -> bool {
        let module = ModuleText::parse(self).unwrap_or_default();
        module.entities().iter().any(|it| match it.kind {
            Kind::Function => !it.has_body() && regex!("__(spirv|ocml|ockl)_").is_match(&it.name),
            _ => {
                it.name.starts_with("__oclc_") && module.source(&it.header).starts_with("external")
            }
        })
    }
}

impl Deref for Ir {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<&str> for Ir {
    fn from(text: &str) -> Self {
        Self { text: text.into(), bitcode: None }
    }
}

impl Compiler {
    /// Has LLVM parse, upgrade, verify and print IR that someone wrote, and run no pass on it. The
    /// result has one spelling for each thing, and states this compiler's own triple and data
    /// layout, since its back end may crash on those of another release.
    pub fn read_ir(&self, text: &str, config: &Config) -> Result<Result<Ir, Failure>, Error> {
        let print = |text: &str| self.emit_text(Step::BackEnd, text, config, EMIT_IR);
        let empty = print("")?.unwrap_or_default();
        // They must be in the text: the parser takes from the layout each alignment that is left
        // out, and the verifier has the GPU's rules only under its triple.
        let own =
            String::from_iter(target_directives(&empty).flat_map(|(at, ..)| [&empty[at], "\n"]));
        let flag = self.version_flag_for(text, config)?;
        let text = splice(text, target_directives(text).map(|(at, ..)| (at, "")));
        Ok(match print(&format!("{own}{text}\n{flag}"))? {
            Ok(printed) => Ok(Ir::from(&*printed)),
            // Messages should count the author's lines.
            Err(failure) => Err(print(&text)?.err().unwrap_or(failure)),
        })
    }

    /// A module flag with the default version of code objects, if `text` has none and reads the
    /// hidden arguments, whose layout depends on it.
    fn version_flag_for(&self, text: &str, config: &Config) -> Result<String, Error> {
        const EI_ABIVERSION: usize = 8;
        if !regex!(r"@llvm\.amdgcn\.(implicitarg|kernarg\.segment)\.ptr").is_match(text)
            || regex!(r#"!"amd(gpu|hsa)_code_object_version""#).is_match(text)
        {
            return Ok(String::new());
        }
        let output = self.run_step(Step::BackEnd, "", config, EMIT_OBJECT)?;
        let object = if output.success() { output.stdout } else { Vec::new() };
        // Later releases upgrade this older name.
        let flag = |&abi: &u8| {
            let version = 100 * (u32::from(abi) + 2);
            format!(
                "!llvm.module.flags = !{{!999999999}}\n\
                 !999999999 = !{{i32 1, !\"amdgpu_code_object_version\", i32 {version}}}\n"
            )
        };
        Ok(object.get(EI_ABIVERSION).map(flag).unwrap_or_default())
    }

    /// The module in a step's output, which is bitcode or text.
    pub(crate) fn read_module(&self, output: Vec<u8>) -> Result<Ir, Error> {
        if !output.starts_with(b"BC\xc0\xde") {
            return Ok(Ir::from(&*String::from_utf8_lossy(&output)));
        }
        let text = self.run_tool("llvm-dis", ["-", "-o", "-"], &output)?;
        if !text.success() {
            let reason = text.stderr.lines().next().unwrap_or_default().into();
            return Err(Error::UnreadableBitcode { compiler: self.name().into(), reason });
        }
        Ok(Ir { text: text.text().into(), bitcode: Some(output.into()) })
    }
}
