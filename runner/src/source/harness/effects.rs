//! Tells from its text whether code can have any effect that outlasts it.

use regex::regex;
use wavesmith_ir::{Function, Module};

/// Whether `functions` may write memory that is not private, or have another effect beside their result.
pub(super) fn may_have_effect(module: &Module, functions: &[Function]) -> bool {
    let writes = |text: &str| {
        regex!(r"^store |\b(atomicrmw|cmpxchg) ").is_match(text)
            && !regex!(r"^store .*, ptr addrspace\(5\) [^,]*(,|$)").is_match(text)
    };
    let is_harmless = |it: &Function| {
        match (it.name.strip_prefix("llvm."), it.return_type) {
        (None, _) => false,
        (Some(name), "void") => regex!(r"^(lifetime|dbg|assume|donothing|stack|mem\w+\.p5|amdgcn\.(sched|iglp|(s|wave)\.barrier$))").is_match(name),
        (Some(name), _) => !regex!(r"atomic|\.ds\.|sendmsg").is_match(name),
    }
    };
    functions.iter().any(|it| match module.definition_of(it.name).filter(|_| it.is_defined) {
        Some(function) => {
            it.has_indirect_call || module.body(function).iter().any(|it| writes(module.source(it)))
        }
        None => !is_harmless(it),
    })
}
