//! The functions of the compiler that a campaign is aimed at.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, ensure};
use regex::{Regex, RegexSet, regex};
use serde::{Deserialize, Serialize};
use wavesmith_toolchain::{Address, Function, Symbols};

/// Functions of the compiler, by their names or by what a patch changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    /// Regular expressions, each for the name of a function or of its source file.
    pub patterns: Vec<String>,
    /// What a patch changes, if one was given.
    pub patch: Option<BTreeSet<Changed>>,
}

/// A piece of C++ that a patch changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Changed {
    /// The name of its file, without the folder.
    pub file: String,
    /// The function or class that holds it, as its definition names that, if there is one.
    pub name: Option<String>,
}

/// The code that an aim stands for in one compiler.
#[derive(Default)]
pub struct Aimed {
    /// The entries of its functions.
    pub entries: BTreeSet<Address>,
    /// Sentences about the parts of a patch that have no function of their own.
    pub caveats: Vec<String>,
}

impl Aim {
    /// Finds its functions among `symbols`. It is an error if a pattern matches none.
    pub fn resolve(&self, symbols: &Symbols) -> Result<Aimed> {
        let own = || symbols.functions().iter().filter(|it| !it.is_library_code());
        let mut aimed = Aimed::default();
        let patterns = RegexSet::new(&self.patterns)?;
        let mut unused = BTreeSet::from_iter(0..patterns.len());
        for function in own().filter(|_| !patterns.is_empty()) {
            for at in
                [&function.name(), &*function.file].into_iter().flat_map(|it| patterns.matches(it))
            {
                unused.remove(&at);
                aimed.entries.insert(function.entry);
            }
        }
        ensure!(
            unused.is_empty(),
            "--aim {} matches no function or source file of the compiler. Give a name such as SIFoldOperands or DAGCombiner::visitOR. A function that was inlined has no name there.",
            self.patterns[*unused.first().unwrap_or(&0)]
        );
        for changed in self.patch.iter().flatten() {
            let mut found = Vec::from_iter(own().filter(|it| changed.is_in(it)));
            let Changed { file, name } = changed;
            if found.is_empty() {
                found.extend(own().filter(|it| *it.file == **file));
                let what = name
                    .as_ref()
                    .map_or(format!("A change to {file}"), |it| format!("{it} in {file}"));
                aimed.caveats.push(match found.is_empty() {
                    true => format!("{what} has no code of its own in the compiler, so it is not in the aim."),
                    false => format!("{what} has no code of its own in the compiler, so the aim has that whole file."),
                });
            }
            aimed.entries.extend(found.into_iter().map(|it| it.entry));
        }
        Ok(aimed)
    }
}

/// Checks a pattern for [`Aim::patterns`].
pub fn aim_pattern(text: &str) -> Result<String, regex::Error> {
    Regex::new(text).map(|_| text.into())
}

impl Changed {
    fn is_in(&self, function: &Function) -> bool {
        let Some(name) = &self.name else { return false };
        // Demangling is slow, so most functions are ruled out without it.
        if !name.split("::").all(|it| function.symbol.contains(it.trim_start_matches('~'))) {
            return false;
        }
        // Many files have a static function of the same name. One from a header lands in any file.
        let may_be_another =
            !name.contains("::") && self.file.ends_with(".cpp") && !function.file.is_empty();
        format!("::{}::", function.name()).contains(&format!("::{name}::"))
            && (!may_be_another || *function.file == *self.file)
    }

    /// What the unified diff `patch` changes in C++ and TableGen files, apart from comments.
    pub fn in_patch(patch: &str) -> Result<BTreeSet<Self>> {
        let (mut changed, mut file, mut name) = (BTreeSet::new(), None, None);
        let mut lines = patch.trim_start_matches('\u{feff}').lines().peekable();
        let mut has_hunk = false;
        while let Some(line) = lines.next() {
            if line.starts_with("--- ")
                && let Some(header) = lines.next_if(|it| it.starts_with("+++ "))
            {
                let source =
                    regex!(r"(?i)([^/\\\s]+\.(?:cpp|cc|h|inc|def|td))(?:\s|$)").captures(header);
                let is_test = regex!(r"[/ ](unit)?tests?/").is_match(header);
                file = source.filter(|_| !is_test).map(|it| it[1].to_owned());
            } else if let Some(hunk) = regex!(r"^@@ [^@]* @@ ?(.*)").captures(line) {
                (has_hunk, name) = (true, defined_by(&hunk[1]));
            } else if line == "-- " {
                // The signature of a mail.
                file = None;
            } else if let Some((file, (mark @ (" " | "+" | "-"), code))) =
                file.as_ref().zip(line.split_at_checked(1))
            {
                name = defined_by(code).or(name);
                if mark != " " && !regex!(r"^\s*(//|#include|$)").is_match(code) {
                    changed.insert(Self { file: file.clone(), name: name.clone() });
                }
                name = name.filter(|_| !code.starts_with('}') || mark == "-");
            }
        }
        has_hunk.then_some(()).context("it is not a unified diff. Make one with `git diff`")?;
        // What lies between functions mostly serves those that the patch changes too.
        let has_function = BTreeSet::from_iter(
            changed.iter().filter(|it| it.name.is_some()).map(|it| it.file.clone()),
        );
        changed.retain(|it| it.name.is_some() || !has_function.contains(&it.file));
        Ok(changed)
    }
}

/// The function or class whose definition starts on `line`. LLVM indents everything else.
fn defined_by(line: &str) -> Option<String> {
    let class = regex!(r"^(?:class|struct) (?:[A-Z_]+ )?(\w+)[^;]*$");
    let function = regex!(r"^(?:[A-Za-z_][^(=]*?[ *&>])??((?:\w+::)*~?\w+)\(");
    let is_declaration = regex!(r"cl::(opt|list)|^[A-Z_]+\(|;\s*$").is_match(line);
    let found =
        class.captures(line).or_else(|| function.captures(line).filter(|_| !is_declaration))?;
    Some(found[1].trim_start_matches("llvm::").into())
}

/// The options that ask for it.
impl fmt::Display for Aim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns = self.patterns.iter().map(|it| format!("--aim {it}"));
        let patch = self.patch.as_ref().map(|it| {
            let names = it.iter().map(|it| it.name.as_deref().unwrap_or(&it.file));
            format!("--aim-patch ({})", Vec::from_iter(names).join(", "))
        });
        f.write_str(&Vec::from_iter(patterns.chain(patch)).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "\
diff --git a/llvm/lib/Target/AMDGPU/SIFold.cpp b/llvm/lib/Target/AMDGPU/SIFold.cpp
--- a/llvm/lib/Target/AMDGPU/SIFold.cpp
+++ b/llvm/lib/Target/AMDGPU/SIFold.cpp
@@ -10,2 +10,3 @@ using namespace llvm;
+static cl::opt<bool> Enable(\"x\",
@@ -50,7 +51,12 @@ bool SIFold::onlyCommented(MachineInstr &MI) const {
+  // A comment.
 }
+static const MachineOperand *
+findUse(Register R) {
+  return nullptr;
+}
 SDValue llvm::SIFold::combine(SDNode *N,
                               bool Late) {
-  if (foo(N))
+  if (bar(N))
@@ -90,3 +96,3 @@ class LLVM_ABI Helper final : public Base {
-  int size() { return 1; }
--- a/llvm/lib/Target/AMDGPU/SIInstructions.td\t2026-01-01
+++ b/llvm/lib/Target/AMDGPU/SIInstructions.td\t2026-01-02
@@ -1 +1 @@
+def : GCNPat <(a), (b)>;
--- a/llvm/unittests/Test.cpp
+++ b/llvm/unittests/Test.cpp
@@ -1 +1 @@ void test() {
+  run();
";

    #[test]
    fn a_patch_changes_the_functions_around_its_lines() {
        for text in [PATCH.into(), format!("\u{feff}{}", PATCH.replace('\n', "\r\n"))] {
            let aim = Aim { patch: Some(Changed::in_patch(&text).unwrap()), ..Aim::default() };
            let expected = "--aim-patch (Helper, SIFold::combine, findUse, SIInstructions.td)";
            assert_eq!(aim.to_string(), expected);
        }
    }

    #[test]
    fn other_text_is_no_patch() {
        assert!(Changed::in_patch("int main() {}\n").is_err());
    }
}
