//! All of a module's text that one kernel depends on, in a form that its neighbours do not change.

use std::collections::{HashMap, HashSet};

use crate::Ir;

/// What a module says of its host's C library and thread-local storage, which a GPU has neither of.
const OF_THE_HOST: [&str; 3] = ["!\"wchar_size\"", "!\"MaxTLSAlign\"", "!llvm.errno.tbaa"];

/// The line that names the compiler.
const IDENT: &str = "!llvm.ident";

/// Modules that are each read once, however many of their kernels are asked for.
#[derive(Default)]
pub struct Modules<'a>(HashMap<*const u8, Entities<'a>>);

impl<'a> Modules<'a> {
    /// Whether the kernel `symbol`, with all that it reaches, is the same in both modules.
    pub fn agree_on(&mut self, symbol: &str, modules: [&'a Ir; 2]) -> bool {
        let [one, other] = modules.map(|ir| {
            self.0.entry(ir.as_ptr()).or_insert_with(|| Entities::of(ir)).closure(symbol)
        });
        one == other
    }
}

/// A module's functions, variables, types, attribute groups and metadata, by name.
pub(crate) struct Entities<'a> {
    named: HashMap<&'a str, &'a str>,
    /// The lines that bear on every function, such as the target and the module's flags.
    common: Vec<&'a str>,
}

impl<'a> Entities<'a> {
    pub(crate) fn of(module: &'a str) -> Self {
        let mut entities = Self { named: HashMap::new(), common: Vec::new() };
        for text in pieces(module) {
            let name = match text.split_once(' ').map_or("", |(first, _)| first) {
                "" | ";" | "source_filename" => continue,
                "define" | "declare" => names(text).find(|(_, it)| it.starts_with('@')),
                "attributes" => names(text).next(),
                _ => names(text).next().filter(|(at, _)| *at == 0),
            };
            match name {
                Some((_, name)) => entities.named.extend([(name, text)]),
                None => entities.common.push(text),
            }
        }
        // The list of flags gives way to the flags themselves, so that some can be left out.
        let list = entities.common.extract_if(.., |it| it.starts_with("!llvm.module.flags")).next();
        let flags = names(list.unwrap_or_default()).filter_map(|(_, it)| entities.named.get(it));
        entities.common.extend(flags.filter_map(|it| Some(it.split_once(" = ")?.1)));
        entities
            .common
            .retain(|line| !OF_THE_HOST.iter().chain([&IDENT]).any(|it| line.contains(it)));
        entities
    }

    /// The text of the function `symbol` and of all that it reaches. Attribute groups and metadata
    /// are numbered in the order in which they are met.
    pub(crate) fn closure(&self, symbol: &str) -> Option<String> {
        let root = self.function(symbol)?;
        let mut texts = [&self.common[..], &[self.named[root]]].concat();
        let mut numbers = HashMap::from([(root, texts.len() - 1)]);
        let (mut closure, mut next) = (String::new(), 0);
        while let Some(&text) = texts.get(next) {
            next += 1;
            let mut copied = 0;
            for (at, name) in names(text) {
                let Some(&definition) = self.named.get(name) else { continue };
                let number = *numbers.entry(name).or_insert_with(|| {
                    texts.push(definition);
                    texts.len() - 1
                });
                if name.starts_with(['#', '!']) {
                    closure.extend([&text[copied..=at], &number.to_string()]);
                    copied = at + name.len();
                }
            }
            closure.push_str(&text[copied..]);
        }
        Some(closure)
    }

    /// `module`, whose entities these are, without the `kernels` and the functions and variables
    /// that only they reach. It is what is left to compile when they have been compiled before.
    pub(crate) fn without(&self, module: &str, kernels: &[&str]) -> String {
        let unwanted = self.reach(kernels.iter().filter_map(|it| self.function(it)));
        // Any other function or variable stays, so nothing that it mentions may go.
        let others = self.named.iter().filter(|(name, _)| !unwanted.contains(*name));
        let wanted = self.reach(others.map(|(name, _)| *name));
        let goes = unwanted.difference(&wanted).filter(|it| it.starts_with('@'));
        let goes = HashSet::<_>::from_iter(goes.map(|it| self.named[it].as_ptr()));
        pieces(module).filter(|it| !goes.contains(&it.as_ptr())).collect()
    }

    fn function(&self, symbol: &str) -> Option<&'a str> {
        let spellings = [format!("@{symbol}"), format!("@\"{symbol}\"")];
        spellings.iter().find_map(|it| self.named.get_key_value(&**it)).map(|(name, _)| *name)
    }

    /// The names of `roots` and of all that they reach.
    fn reach(&self, roots: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut open = Vec::from_iter(roots);
        let mut reached = HashSet::from_iter(open.iter().copied());
        while let Some(name) = open.pop() {
            let mentioned = names(self.named[name]).map(|(_, it)| it);
            open.extend(mentioned.filter(|it| self.named.contains_key(it) && reached.insert(it)));
        }
        reached
    }
}

/// Each line of a module with its end, except that a function with a body is one piece.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = if rest.starts_with("define ") { "\n}\n" } else { "\n" };
        let piece;
        (piece, rest) = rest.split_at(rest.find(end).map_or(rest.len(), |at| at + end.len()));
        (!piece.is_empty()).then_some(piece)
    })
}

/// What may name an entity in `text`, with its position. Metadata counts only if it is numbered.
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(['@', '%', '$', '#', '!']).filter_map(|(at, sigil)| {
        let rest = &text[at + 1..];
        let len = match (sigil, rest.strip_prefix('"')) {
            ("#" | "!", _) => rest.bytes().take_while(u8::is_ascii_digit).count(),
            (_, Some(quoted)) => quoted.find('"')? + 2,
            _ => rest
                .bytes()
                .take_while(|it| it.is_ascii_alphanumeric() || b"._$-".contains(it))
                .count(),
        };
        (len > 0).then(|| (at, &text[at..=at + len]))
    })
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

    fn is_kept_by(from: &str, to: &str) -> bool {
        assert!(MODULE.contains(from));
        let closure = |module| Entities::of(module).closure("k").unwrap();
        closure(MODULE) == closure(&MODULE.replace(from, to))
    }

    #[test]
    fn all_that_a_kernel_reaches_counts() {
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
            assert!(!is_kept_by(from, to), "{from}");
        }
    }

    #[test]
    fn a_kernel_leaves_with_what_only_it_reaches() {
        let left = |module: &str| {
            let rest = Entities::of(module).without(module, &["k"]);
            ["@k", "@helper", "@lds", "@neighbour"].map(|it| rest.contains(it))
        };
        assert_eq!(left(MODULE), [false, false, false, true]);
        let shared = MODULE.replace("unreachable", "call void @helper()");
        assert_eq!(left(&shared), [false, true, true, true]);
        assert_eq!(Entities::of(MODULE).without(MODULE, &[]), MODULE);
    }

    #[test]
    fn neighbours_and_numbering_do_not() {
        for (from, to) in [
            ("unreachable", "ret void"),
            ("cold", "hot"),
            ("#7", "#12"),
            ("!8", "!3"),
            ("!{!0, !1}", "!{!1}"),
        ] {
            assert!(is_kept_by(from, to), "{from}");
        }
    }
}
