//! Leads back from the IR to the names and lines of the source.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};
use wavesmith_ir_text::unescape;

use super::{Function, Module};

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file, as the compiler named it.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Module {
    /// What the source calls a function. Unless it is a named SYCL kernel, that takes line tables.
    pub fn source_name(&self, symbol: &str) -> Option<String> {
        let header = self.source(&self.definition_of(symbol)?.header);
        sycl_kernel_name(symbol)
            .or_else(|| string_after(self.node_after(header, "!dbg !")?, "(name: \""))
    }

    pub(crate) fn source_position(&self, instruction: &str) -> Option<SourcePosition> {
        let location = self.node_after(instruction, "!dbg !")?;
        let file = self.node_after(self.node_after(location, "scope: !")?, "file: !")?;
        Some(SourcePosition {
            file: string_after(file, "filename: \"")?,
            line: digits_after(location, "line: ")?.parse().ok().filter(|&line| line > 0)?,
        })
    }

    pub(crate) fn node_after(&self, text: &str, prefix: &str) -> Option<&str> {
        self.metadata(digits_after(text, prefix)?)
    }
}

impl Function<'_> {
    /// Its unmangled name, if it is one of the `__spirv_*` builtins that SYCL's headers call.
    pub fn spirv_builtin(&self) -> Option<String> {
        let name = demangle(Some(self.name).filter(|it| it.contains("__spirv_"))?)?;
        name.split('<').next().filter(|it| it.starts_with("__spirv_")).map(Into::into)
    }
}

/// A SYCL kernel's symbol is that of the type information of the class that names it.
fn sycl_kernel_name(symbol: &str) -> Option<String> {
    let class = demangle(Some(symbol).filter(|it| it.starts_with("_ZTS"))?)?;
    let is_identifier = |name: &&str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
    class.rsplit([' ', ':']).next().filter(is_identifier).map(Into::into)
}

/// The name in a C++ symbol. It is found even if the parameters have types that the demangler lacks.
fn demangle(symbol: &str) -> Option<String> {
    let (symbol, _) = Symbol::with_tail(symbol.as_bytes()).ok()?;
    symbol.demangle_with_options(&DemangleOptions::new().no_params().no_return_type()).ok()
}

fn digits_after<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    text.split_once(prefix)?.1.split(|it: char| !it.is_ascii_digit()).next()
}

fn string_after(text: &str, prefix: &str) -> Option<String> {
    let escaped = text.split_once(prefix)?.1.split_once('"')?.0;
    Some(String::from_utf8_lossy(&unescape(escaped)).into_owned())
}
