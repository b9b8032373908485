//! Tells from its text whether code can write anything that outlasts it.

use regex::regex;
use wavesmith_ir::{Function, Module};

/// Whether `functions` may write memory that is not private.
pub(super) fn may_write(module: &Module, functions: &[Function]) -> bool {
    let writes = |text: &str| {
        regex!(r"^store |\b(atomicrmw|cmpxchg) ").is_match(text)
            && !regex!(r"^store .*, ptr addrspace\(5\) [^,]*(,|$)").is_match(text)
    };
    let is_harmless = |it: &Function| {
        let writes = regex!(
            r"store|atomic|^llvm\.mem\w+(\.inline)?\.p[013]|\.ds\.|\.lds|\.exp\.[fic]|sendmsg"
        );
        it.name.starts_with("llvm.") && (!writes.is_match(it.name) || it.name.contains("restore"))
    };
    functions.iter().any(|it| match module.definition_of(it.name).filter(|_| it.is_defined) {
        Some(function) => {
            it.has_indirect_call || module.body(function).iter().any(|it| writes(module.source(it)))
        }
        None => !is_harmless(it),
    })
}
