//! Changes attributes that choose how code is compiled, or whose promise the interpreter checks.

use rand::Rng;

use crate::editor::Editor;
use crate::header::{self, Convention};
use crate::types::Type;

/// Attributes to choose from, and the words that rule them out if the function has one already.
const FOR_ANY_FUNCTION: [(&[&str], &[&str]); 2] = [
    (&["optsize", "minsize optsize", "noinline optnone"], &["size", "inline"]),
    (&[r#""amdgpu-waves-per-eu"="1,1""#, r#""amdgpu-waves-per-eu"="8,8""#], &["amdgpu-"]),
];
const GROUP_SIZES: [&str; 2] =
    [r#""amdgpu-flat-work-group-size"="1,64""#, r#""amdgpu-flat-work-group-size"="1,256""#];
const DENORMAL_MODES: [&str; 2] = [
    r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
    r#""denormal-fp-math"="preserve-sign,preserve-sign""#,
];

pub(super) fn function(editor: &mut Editor) -> Option<()> {
    let mut rows = Vec::from(FOR_ANY_FUNCTION);
    // A caller and its callees must agree on these.
    if editor.convention() == Convention::Kernel && !editor.seed.support.contains("define ") {
        rows.extend([(&GROUP_SIZES[..], &["amdgpu-"][..]), (&DENORMAL_MODES, &["denormal"])]);
    }
    let (choices, conflicts) = editor.one_of(&rows);
    let (attribute, header) = (editor.one_of(choices), &mut editor.seed.function.header);
    let is_free = !conflicts.iter().any(|it| header::attributes(header).contains(it));
    is_free.then(|| header.extend([" ", attribute]))
}

pub(super) fn parameter(editor: &mut Editor) -> Option<()> {
    let mut parameters = header::parameters(&editor.function().header);
    let at = (!parameters.is_empty()).then(|| editor.rng.random_range(0..parameters.len()))?;
    let (ty, old, name) = header::parts(&parameters[at]);
    let (ty, mut choices) = (Type::parse(ty)?, vec!["", "noundef "]);
    if ty.is_float && editor.release >= 17 {
        choices.extend(["nofpclass(nan) ", "nofpclass(nan inf) ", "nofpclass(nzero sub) "]);
    }
    if !ty.is_float && ty.length.is_none() && ty.bits < 32 {
        choices.extend(["signext ", "zeroext "]);
    }
    let inreg = if old.contains("inreg") { "inreg " } else { "" };
    parameters[at] = format!("{ty} {inreg}{}{name}", editor.one_of(&choices));
    header::set_parameters(&mut editor.seed.function.header, &parameters);
    Some(())
}
