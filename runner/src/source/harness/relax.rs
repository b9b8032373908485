//! Lifts the conditions of a lit test that would keep it from running, but are not what it tests.

use std::borrow::Cow;

use regex::{Captures, regex};
use wavesmith_ir::Module;

/// `module` with groups that may have a single work-item, and with constants for the undefined operands
/// of its buffer and image intrinsics. There is none if that changes nothing.
pub(super) fn relax(module: &Module) -> Option<Module> {
    let (original, mut text) = (module.as_str(), Cow::from(module.as_str()));
    if !original.contains("!reqd_work_group_size") {
        text = regex!(r#"("amdgpu-flat-work-group-size"=")\d+,"#).replace_all(original, "${1}1,");
    }
    let defined = |call: &Captures| {
        let integers =
            regex!(r"([(,] ?i(?:16|32)) (?:undef|poison)\b").replace_all(&call[0], "$1 0");
        regex!(r"([(,] ?(?:half|float)) (?:undef|poison)\b")
            .replace_all(&integers, "$1 1.0")
            .into_owned()
    };
    let text = regex!(r"@llvm\.amdgcn\.[\w.]*(?:buffer|image)\..*").replace_all(&text, defined);
    Module::parse(Some(&*text).filter(|&it| it != original)?).ok()
}
