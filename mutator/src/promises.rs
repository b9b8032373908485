//! Removes the promises that the interpreter does not check, such as `noalias` or `amdgpu-no-*`. A
//! mutation could break one unnoticed, and the compiler would then be blamed for relying on it.

use std::collections::HashSet;

use regex::{Captures, regex};
use wavesmith_ir_edit::{Function, Instruction};

use crate::operands::address;

/// Whether a call of this intrinsic does nothing but promise or describe something.
pub(crate) fn is_only_a_promise(callee: &str) -> bool {
    regex!(r"^llvm\.(assume|dbg|lifetime|invariant|experimental\.noalias)\b").is_match(callee)
}

/// Those attributes of a group that promise nothing, or that the interpreter and the launch obey. The
/// GPU and its features are among those left out, so that a seed suits every GPU that can build it.
pub(crate) fn harmless_attributes(group: &str) -> String {
    let harmless = regex!(
        r#"(?x) \s( alwaysinline | noinline | optnone | optsize | minsize | convergent | strictfp )\b
        | \sdenormal_fpenv\([^)]*\)
        | \s"( denormal-fp-math[\w-]* | amdgpu-flat-work-group-size | amdgpu-waves-per-eu )"="[^"]*""#
    );
    String::from_iter(harmless.find_iter(group).map(|it| it.as_str())).trim_start().into()
}

/// `text` without the attachments that the interpreter does not know.
pub(crate) fn without_metadata(text: &str) -> String {
    let known = regex!(r"^(range|noundef|fpmath|nontemporal|amdgpu\.(no\.|ignore\.).*)$");
    let attachment = regex!(r",? !([A-Za-z][\w.]*) !(\d+|\{[^}]*\})");
    let kept = |it: &Captures| match known.is_match(&it[1]) && it[2].starts_with('{') {
        true => it[0].to_owned(),
        false => String::new(),
    };
    attachment.replace_all(text, kept).into()
}

/// Removes the unchecked promises of a seed's function, apart from those of its attribute groups.
pub(crate) fn remove(function: &mut Function) {
    let is_promise = |it: &Instruction| {
        it.text.starts_with("#dbg_")
            || it.text.split_once('@').is_some_and(|(_, callee)| is_only_a_promise(callee))
    };
    function.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !is_promise(it)));
    function.header = without_parameter_promises(&without_metadata(&function.header));
    // Mutations add calls of convergent intrinsics.
    if !function.header.contains(" convergent") {
        function.header += " convergent";
    }
    for it in function.instructions_mut() {
        it.text = without_metadata(&it.text);
        if it.opcode() == "call" {
            it.text = without_parameter_promises(&it.text);
        }
    }
}

fn without_parameter_promises(text: &str) -> String {
    let promise = regex!(
        r"(?x) \s( noalias | nonnull | nocapture | nofree | readonly | readnone | writeonly | writable
                 | returned | dead_on_\w+ | comdat )\b
        | \s( dereferenceable\w* | captures )\([^)]*\) | \sinitializes\(.*?\)\)"
    );
    let text = promise.replace_all(text, "");
    // The alignment of an argument in memory is a part of the calling convention.
    let is_in_memory = text.contains(" byval(") || text.contains(" byref(");
    if is_in_memory { text.into() } else { regex!(r" align \d+").replace_all(&text, "").into() }
}

/// Removes the promises that mutations may have broken. `inbounds` stays on an address that is computed
/// from the start of an object and is only accessed, because the interpreter checks the access.
pub(crate) fn remove_broken(function: &mut Function) {
    let results = HashSet::<_>::from_iter(function.instructions().flat_map(|it| it.result.clone()));
    let mut escaping = HashSet::new();
    for it in function.instructions() {
        let accessed = address(it).map(|it| it.span);
        let others = it.uses().into_iter().filter(|it| Some(&it.span) != accessed.as_ref());
        escaping.extend(others.map(|it| it.name.to_owned()));
    }
    let has_stack = function.instructions().any(|it| it.opcode() == "alloca");
    for it in function.instructions_mut() {
        if it.opcode() == "getelementptr" {
            let is_checked = it.result.as_ref().is_some_and(|it| !escaping.contains(it))
                && it.uses().iter().all(|it| !it.ty.contains("ptr") || !results.contains(it.name));
            let flags =
                if is_checked { regex!(" nus?w ") } else { regex!(" ((inbounds|nus?w) )+") };
            it.text = flags.replace(&it.text, " ").into();
        } else if let Some(call) = it.text.strip_prefix("tail ").filter(|_| has_stack) {
            it.text = call.into();
        }
    }
}
