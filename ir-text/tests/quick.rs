//! Properties of the reader, on generated modules and on damaged ones.

#![cfg(test)]

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use wavesmith_ir_text::{Kind, ModuleText, splice, target_triple};

/// Each kind of entity, with its text. `N` stands for its number, and `USES` for what it refers to.
const TEMPLATES: [(Kind, &str, &str); 6] = [
    (Kind::Function, "@N", "define void @N() {\n  switch i8 0, label %x [\n USES\n  ] ; @0 }\n}\n"),
    (Kind::Function, "@N", "declare void @N(USES) \"@0;\"\n"),
    (Kind::Variable, "@\"N\"", "@\"N\" = global [USES] /* %0 */\r\n"),
    (Kind::Type, "%N", "%N = type { USES }\n"),
    (Kind::AttributeGroup, "#N", "attributes #N = { USES } ; #0\n"),
    (Kind::Metadata, "!N", "!N = !{!\"!0\", USES}\n"),
];

/// The kind and text of each entity of a module, with the numbers that it mentions.
fn entities() -> impl Strategy<Value = Vec<(Kind, String, Vec<String>)>> {
    vec((0..TEMPLATES.len(), vec(any::<Index>(), 0..4)), 1..12).prop_map(|plan| {
        let name = |at: usize| TEMPLATES[plan[at].0].1.replace('N', &at.to_string());
        let entity = |(at, (template, uses)): (usize, &(usize, Vec<Index>))| {
            let (kind, _, text) = TEMPLATES[*template];
            let uses = uses.iter().map(|it| it.index(plan.len()));
            let list = Vec::from_iter(uses.clone().map(name)).join(", ");
            let mentions = [at].into_iter().chain(uses).map(|it| it.to_string()).collect();
            (kind, text.replace('N', &at.to_string()).replace("USES", &list), mentions)
        };
        plan.iter().enumerate().map(entity).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_module_is_read_back_as_it_was_written(written in entities()) {
        let text = String::from_iter(written.iter().flat_map(|it| ["; @0 (\n\n", &it.1]));
        let module = ModuleText::parse(&text).unwrap();
        let read = module.entities().iter().map(|it| {
            let mentions = module.references(it).map(|(_, target)| target.name.to_string());
            (it.kind, text[it.span.clone()].to_owned(), mentions.collect())
        });
        prop_assert_eq!(Vec::from_iter(read), written);
    }

    #[test]
    fn a_damaged_module_is_refused_or_can_be_cut_down(
        written in entities(),
        damage in vec((any::<Index>(), "[\\[\\]{}()\"@%!#$;=\\\\/*\n é0]"), 1..4),
    ) {
        let mut pieces = Vec::from_iter(written.iter().flat_map(|it| it.1.split("")));
        damage.iter().for_each(|(at, new)| *at.get_mut(&mut pieces) = new);
        if let Ok(module) = ModuleText::parse(&pieces.concat()) {
            let unused = Vec::from_iter(module.unreachable(|it| it.kind == Kind::Function));
            let rest = splice(module.as_str(), unused.iter().map(|it| (it.span.clone(), "")));
            let left = ModuleText::parse(&rest).unwrap().entities().len();
            prop_assert_eq!(left + unused.len(), module.entities().len());
        }
    }
}

#[test]
fn the_triple_is_found_in_any_layout_but_not_in_a_comment() {
    let text = "; target triple = \"a\"\ntarget datalayout = \"e\" target\ttriple=\"b\" define";
    assert_eq!(target_triple(text), Some("b"));
}
