//! A module of LLVM IR, on its way from one step to the next.

use std::ops::Deref;
use std::sync::Arc;

use crate::{Compiler, Error, regex};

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

    /// Whether it needs something that SYCL's or ROCm's device libraries should have supplied.
    pub(crate) fn has_unlinked_symbols(&self) -> bool {
        regex!(r"(?m)^declare .*@\w*__(spirv|ocml|ockl)_|^@__oclc_\w+ = external").is_match(self)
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
