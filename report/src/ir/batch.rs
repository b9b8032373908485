//! Joins several forms of one module, so that the compiler starts once for all of them.

use std::collections::HashSet;

use wavesmith_ir_text::{Entity, Kind, ModuleText, splice};

/// What a function or variable is called in the part of a batch that comes from its module `at`.
pub(super) fn name_in_batch(name: &str, at: usize) -> String {
    format!("{name}_{at}")
}

/// One module with the functions and variables of all `modules`. Their other entities must agree
/// wherever they have the same name.
pub(super) fn join(modules: &[&str]) -> String {
    let is_own = |it: &Entity| it.has_body() || it.kind == Kind::Variable;
    let (mut seen, mut entities) = (HashSet::new(), Vec::new());
    for (at, module) in modules.iter().enumerate() {
        let module = ModuleText::parse(module).unwrap_or_default();
        for entity in module.entities() {
            let renamed = module.references(entity).filter(|(_, it)| is_own(it));
            let edits =
                renamed.map(|(span, it)| (span, format!("@\"{}\"", name_in_batch(&it.name, at))));
            let text = splice(&module.as_str()[entity.span.clone()], edits);
            let is_named = !is_own(entity) && !entity.name.is_empty();
            let key = if is_named { entity.name.to_string() } else { text.clone() };
            if seen.insert((entity.kind as usize, key)) {
                entities.push((entity.kind, text));
            }
        }
    }
    // A type must be defined before an instruction needs its size.
    entities.sort_by_key(|(kind, _)| !matches!(kind, Kind::Other | Kind::Type));
    entities.into_iter().map(|(_, text)| text).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn definitions_are_renamed_and_the_rest_is_shared() {
        let module =
            "@v = global i8 0\ndeclare void @f(ptr)\ndefine void @k() {\ncall void @f(ptr @v)\n}\n";
        let batch = super::join(&[module, module]);
        assert_eq!(batch.matches("declare void @f").count(), 1);
        assert!(batch.ends_with("define void @\"k_1\"() {\ncall void @f(ptr @\"v_1\")\n}\n"));
    }
}
