//! A module of LLVM IR, on its way from one step to the next.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Arc;

use wavesmith_ir_text::{Kind, ModuleText, splice};

use crate::regex;

/// A module, which derefs to its text. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ir {
    pub(crate) text: Arc<str>,
    /// What the compiler wrote, if that was not the text. Another LLVM may have made the text, and
    /// rewritten old intrinsics as it did, so the next step is given this.
    pub(crate) bitcode: Option<Arc<[u8]>>,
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

/// `module` without these functions, and without the functions and variables that only they reach.
pub(crate) fn without(module: &ModuleText, names: &[&str]) -> Ir {
    let reached = module.reachable(names.iter().filter_map(|it| module.find(Kind::Function, it)));
    let unwanted = HashSet::<_>::from_iter(reached.iter().map(|it| it.span.start));
    // Everything else stays, so nothing that it mentions may go.
    let unused = module.unreachable(|it| !unwanted.contains(&it.span.start));
    let unused = unused.filter(|it| matches!(it.kind, Kind::Function | Kind::Variable));
    Ir::from(&*splice(module.as_str(), unused.map(|it| (it.span.clone(), ""))))
}
