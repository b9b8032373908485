//! Tells from its text whether code can write anything that outlasts it.

use regex::regex;
use wavesmith_ir::{Function, Module};
use wavesmith_ir_text::Entity;

/// Whether `functions` may write memory that is not private.
pub(super) fn may_write(module: &Module, functions: &[Function]) -> bool {
    let writes = |text: &str| {
        regex!(r"^store |\b(atomicrmw|cmpxchg) ").is_match(text)
            && !regex!(r"^store .*, ptr addrspace\(5\) [^,]*(,|$)").is_match(text)
    };
    let is_harmless = |callee: &str| match callee.strip_prefix("llvm.") {
        Some(name) => !regex!(
            r"\.store|atomic|^mem\w+(\.inline)?\.p[013]|\.(ds|exp)\.|\.lds|sendmsg|scatter|compress"
        )
        .is_match(name),
        None => module.definition_of(callee).is_some_and(Entity::has_body),
    };
    functions.iter().any(|it| {
        let body = module.definition_of(it.name).map_or(&[][..], |it| module.body(it));
        it.has_indirect_call
            || !it.calls.iter().all(|it| is_harmless(it.callee))
            || body.iter().any(|it| writes(module.source(it)))
    })
}
