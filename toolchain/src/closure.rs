//! The part of a module that one kernel depends on, in a form that the other kernels do not change.

use std::collections::HashMap;

use wavesmith_ir_text::{Entity, Kind, ModuleText, splice};

use crate::Ir;

/// Module flags about the host's C library and thread-local storage. A GPU has neither.
const HOST_FLAGS: [&str; 2] = ["!\"wchar_size\"", "!\"MaxTLSAlign\""];

/// Named metadata that does not affect the code. The module flags are looked at one by one instead.
const IGNORED_METADATA: [&str; 3] = ["llvm.ident", "llvm.errno.tbaa", "llvm.module.flags"];

/// Compares kernels, and parses each module only once however many of its kernels are compared.
#[derive(Default)]
pub struct Modules<'a>(HashMap<*const u8, (&'a Ir, Option<ModuleText>)>);

impl<'a> Modules<'a> {
    /// Whether the kernel `symbol`, with all that it reaches, is the same in both modules.
    pub fn agree_on(&mut self, symbol: &str, modules: [&'a Ir; 2]) -> bool {
        let [one, other] = modules.map(|ir| {
            match self.0.entry(ir.as_ptr()).or_insert_with(|| (ir, ModuleText::parse(ir).ok())) {
                (_, Some(module)) => closure(module, symbol),
                (ir, None) => Some(ir.to_string()),
            }
        });
        one == other
    }
}

/// The text of the function `name`, of what applies to every function, and of all that these reach.
/// Attribute groups and metadata are renumbered in the order in which they are reached.
pub(crate) fn closure(module: &ModuleText, name: &str) -> Option<String> {
    let applies_to_all = |it: &&Entity| match it.kind {
        Kind::Metadata => !it.is_numbered() && !IGNORED_METADATA.contains(&&*it.name),
        kind => kind == Kind::Other,
    };
    let list = module.find(Kind::Metadata, "llvm.module.flags");
    let flags = list.into_iter().flat_map(|it| module.references(it)).map(|(_, flag)| flag);
    let flags =
        flags.filter(|it| !HOST_FLAGS.iter().any(|key| module.source(&it.header).contains(key)));
    let common = module.entities().iter().filter(applies_to_all).chain(flags);
    let reached = module.reachable(common.chain([module.find(Kind::Function, name)?]));
    let numbers = HashMap::<_, _>::from_iter(reached.iter().map(|it| it.span.start).zip(0..));
    let renumbered = |entity: &&Entity| {
        let mentions = module.references(entity).filter(|(_, it)| it.is_numbered());
        let edits =
            mentions.map(|(at, it)| (at.start + 1..at.end, format!("{}", numbers[&it.span.start])));
        splice(&module.as_str()[entity.span.clone()], edits)
    };
    Some(reached.iter().map(renumbered).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"target triple = "amdgcn-amd-amdhsa"

%"struct.a::R" = type { i8 }

@lds = internal addrspace(3) global [4 x i32] undef

define void @helper() #7 {
  %1 = load %"struct.a::R", ptr addrspace(3) @lds, !tbaa !8
  ret void
}

; Function Attrs: nounwind
define void @k() #7 {
  call void @helper()
  ret void
}

define void @neighbour() #9 {
  unreachable
}

attributes #7 = { nounwind }
attributes #9 = { cold }

!llvm.module.flags = !{!0, !1}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!8 = !{!"int"}
"#;

    fn is_same_after(from: &str, to: &str) -> bool {
        assert!(MODULE.contains(from));
        Modules::default().agree_on("k", [&MODULE.into(), &Ir::from(&*MODULE.replace(from, to))])
    }

    #[test]
    fn a_change_to_anything_that_a_kernel_reaches_changes_its_closure() {
        let changes = [
            ("{ i8 }", "{ i16 }"),
            ("[4 x", "[5 x"),
            ("{ nounwind", "{ cold"),
            ("int", "long"),
            ("500", "600"),
            ("amdhsa\"", "amdpal\""),
            ("load", "load volatile"),
        ];
        for (from, to) in changes {
            assert!(!is_same_after(from, to), "{from}");
        }
    }

    #[test]
    fn removing_a_kernel_removes_what_only_it_reaches() {
        let left = |module: &str| {
            let rest = Ir::from(module).without(&["k"]);
            ["@k", "@helper", "@lds", "@neighbour"].map(|it| rest.contains(it))
        };
        assert_eq!(left(MODULE), [false, false, false, true]);
        let shared = MODULE.replace("unreachable", "call void @helper()");
        assert_eq!(left(&shared), [false, true, true, true]);
        assert_eq!(&*Ir::from(MODULE).without(&[]), MODULE);
    }

    #[test]
    fn other_kernels_and_numbering_do_not_change_a_closure() {
        for (from, to) in [
            ("unreachable", "ret void"),
            ("cold", "hot"),
            ("#7", "#12"),
            ("!8", "!3"),
            ("!{!0, !1}", "!{!1}"),
        ] {
            assert!(is_same_after(from, to), "{from}");
        }
    }
}
