//! Which memories an access of the IR can reach, from the way its pointer is made.

use std::collections::BTreeSet;

use regex::regex;

const LDS: u32 = 3;
const PRIVATE: u32 = 5;

/// Whether the line at `line` of `lines` is an access that stays in LDS and private memory, where no
/// cache lies and no other group can look.
pub fn stays_in_group(lines: &[&str], line: usize) -> bool {
    let pointer = regex!(r"(?:atomicrmw|cmpxchg|load|store) .*?(ptr(?: addrspace\(\d\))? [^ ,]+)");
    let start = lines[..line].iter().rposition(|it| it.starts_with("define ")).unwrap_or(0);
    let end = line + lines[line..].iter().take_while(|it| **it != "}").count();
    let mut pointers = Pointers { function: &lines[start..end], followed: BTreeSet::new() };
    pointer.captures(lines[line]).is_some_and(|it| {
        let rest = &lines[line][it.get(1).map_or(0, |it| it.start())..];
        !lines[line].contains("store ptr") && pointers.all_stay(rest)
    })
}

struct Pointers<'a> {
    function: &'a [&'a str],
    /// The flat pointers whose definitions have been met, since a loop leads back to them.
    followed: BTreeSet<&'a str>,
}

impl<'a> Pointers<'a> {
    /// Whether `text` names a pointer, and all that it names stay.
    fn all_stay(&mut self, text: &'a str) -> bool {
        let spaces = regex!(r"addrspace\((\d)\)").captures_iter(text);
        let spaces = Vec::from_iter(
            spaces.map(|it| [LDS, PRIVATE].map(|it| it.to_string()).contains(&it[1].into())),
        );
        let flat = if text.starts_with("phi ptr [") {
            regex!(r"\[ (%\w+)")
        } else {
            regex!(r"ptr (%\w+)")
        };
        let flat = Vec::from_iter(flat.captures_iter(text).map(|it| it.extract::<1>().1[0]));
        !(spaces.is_empty() && flat.is_empty())
            && spaces.into_iter().all(|it| it)
            && flat.into_iter().all(|it| !self.followed.insert(it) || self.stays(it))
    }

    fn stays(&mut self, name: &str) -> bool {
        let start = format!("  {name} = ");
        let definition = self.function.iter().find_map(|it| it.strip_prefix(&start));
        let is_derived = regex!("^(addrspacecast|getelementptr|select|phi) ");
        definition.is_some_and(|it| is_derived.is_match(it) && self.all_stay(it))
    }
}
