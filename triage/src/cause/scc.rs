//! Follows SCC through MIR. It is one bit that most scalar instructions overwrite, so a pass can change
//! what an instruction reads without touching that instruction.

use regex::regex;

use super::mir::{PassRun, opcode};

/// An instruction that reads SCC.
pub(super) struct SccUse<'a> {
    pub line: &'a str,
    /// The opcode of the last instruction above it that sets SCC.
    definition: Option<&'a str>,
    /// Whether that is an update of EXEC, which sets SCC only by the way.
    pub is_left_by_exec: bool,
}

/// The uses of SCC in a function.
pub(super) fn uses(mir: &str) -> Vec<SccUse<'_>> {
    let (mut last, mut uses) = (None, Vec::new());
    for line in mir.lines().filter(|it| it.contains("$scc") && opcode(it).is_some()) {
        if regex!(r"implicit (killed )?\$scc").is_match(line) {
            uses.push(SccUse {
                line,
                definition: last.and_then(opcode).map(|it| it.trim_end_matches("_term")),
                is_left_by_exec: last.is_some_and(|it| regex!(r"\$exec(_lo)? = ").is_match(it)),
            });
        }
        if regex!(r"implicit-def (dead )?\$scc|\$scc = ").is_match(line) {
            last = Some(line);
        }
    }
    uses
}

/// Whether `run` keeps every use of SCC, but gives another definition to one that `is_suspect`.
pub(super) fn is_redefined_by(run: &PassRun, is_suspect: impl Fn(&SccUse) -> bool) -> bool {
    let Some(before) = run.changed_from() else { return false };
    let (before, after) = (uses(before), uses(run.after));
    // Blocks may have moved, so uses are counted and not paired.
    let count = |all: &[SccUse], like: &SccUse| {
        let is_alike = |it: &&SccUse| {
            (opcode(it.line), it.definition, it.is_left_by_exec)
                == (opcode(like.line), like.definition, like.is_left_by_exec)
        };
        all.iter().filter(is_alike).count()
    };
    before.len() == after.len()
        && after.iter().any(|it| is_suspect(it) && count(&after, it) > count(&before, it))
}

#[cfg(test)]
mod tests {
    use wavesmith_toolchain::Dump;

    use super::*;

    #[test]
    fn a_pass_that_deletes_a_definition_changes_what_is_read() {
        let or = "  $exec = S_OR_B64 $exec, $sgpr4_sgpr5, implicit-def $scc\n";
        let and = "  $vcc = S_AND_B64 $vcc, $exec, implicit-def $scc\n";
        let select = "  $sgpr0 = S_CSELECT_B32 1, 0, implicit killed $scc\n";
        let dump =
            Dump { pass: "p".into(), index: None, machine_function: None, text: String::new() };
        let changes = |after: [&str; 2]| {
            let (before, after) = ([or, and, select].concat(), after.concat());
            let run = PassRun { dump: &dump, before: Some(&before), after: &after };
            is_redefined_by(&run, |it| it.is_left_by_exec)
        };
        assert_eq!([[or, select], [and, select], [or, and]].map(changes), [true, false, false]);
    }
}
