//! Gives each use of `group_local_memory` a variable of its own in LDS.
//!
//! DPC++ inlines that function first, and then replaces each call of its builtin with a variable.
//! Nothing is inlined in the reference, so each call gets its own copy of the function.

use std::collections::HashMap;

use regex::regex;
use wavesmith_ir::Module;
use wavesmith_ir_text::splice;

/// The text of `module` with those copies and variables.
pub(super) fn allocate(module: &Module) -> String {
    let builtin = regex!(
        r"= [^=@\n]*@__sycl_allocateLocalMemory\([a-z0-9 ]* (\d+), [a-z0-9 ]* (\d+)\)(?: #\d+)?"
    );
    let (text, mut calls, mut copies) = (module.as_str(), Vec::new(), String::new());
    let allocators = module
        .defined_functions()
        .filter_map(|it| Some((&it.name, builtin.captures(&text[it.span.clone()])?.extract())));
    let allocators = HashMap::<_, _>::from_iter(allocators);
    for caller in module.defined_functions() {
        for (at, callee) in module.references(caller).filter(|(_, it)| it.span != caller.span) {
            let Some(&(call, [size, align])) = allocators.get(&callee.name) else { continue };
            let name = format!("@local_memory.{}", calls.len());
            copies += &text[callee.span.clone()]
                .replacen(&format!("@{}(", callee.name), &format!("{name}("), 1)
                .replacen(
                    call,
                    &format!("= getelementptr i8, ptr addrspace(3) {name}.bytes, i32 0"),
                    1,
                );
            copies += &format!(
                "{name}.bytes = internal addrspace(3) global [{size} x i8] undef, align {align}\n"
            );
            calls.push((caller.span.start + at.start..caller.span.start + at.end, name));
        }
    }
    splice(text, calls.into_iter()) + "\n" + &copies
}
