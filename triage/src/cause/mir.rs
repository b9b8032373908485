//! Reads printed MIR just well enough to see which instructions a pass changed.

use std::collections::HashMap;

use regex::regex;
use wavesmith_oracle::{split_encoding, synonyms};
use wavesmith_toolchain::Dump;

use super::change::{changed_lines, without_noise};

/// One run of a machine pass on one function.
pub(super) struct PassRun<'a> {
    pub dump: &'a Dump,
    /// The first pass has only IR before it.
    pub before: Option<&'a str>,
    pub after: &'a str,
}

/// The runs of all machine passes on `function`.
pub(super) fn runs_on<'a>(dumps: &'a [Dump], function: &str) -> Vec<PassRun<'a>> {
    let own = dumps.iter().filter(|it| it.machine_function.as_deref() == Some(function));
    let mut previous = None;
    let run =
        |dump: &'a Dump| PassRun { dump, before: previous.replace(&*dump.text), after: &dump.text };
    own.map(run).collect()
}

impl<'a> PassRun<'a> {
    /// The MIR before it, if it changes that.
    pub fn changed_from(&self) -> Option<&'a str> {
        self.before.filter(|it| *it != self.after)
    }

    /// The instructions that it adds or removes, apart from those that it only moves.
    pub fn rewritten(&self) -> Vec<&'a str> {
        let sides = [(self.before.unwrap_or_default(), -1), (self.after, 1)];
        let lines =
            || sides.iter().flat_map(|&(text, side)| instructions(text).map(move |it| (it, side)));
        let mut balance = HashMap::<_, i32>::new();
        lines().for_each(|(line, side)| *balance.entry(without_noise(line)).or_default() += side);
        let changed = lines().filter(|(line, side)| balance[&without_noise(line)] * side > 0);
        changed.map(|(line, _)| line).collect()
    }

    pub fn moved_or_rewritten(&self) -> Vec<&'a str> {
        changed_lines(self.before.unwrap_or_default(), self.after)
    }

    /// Whether it inserts spills.
    pub fn spills(&self) -> bool {
        let count = |text| {
            instructions(text).filter(|it| regex!(r"\bSI_SPILL_\w+_SAVE").is_match(it)).count()
        };
        self.changed_from().is_some_and(|before| count(self.after) > count(before))
    }

    /// Whether it deletes or relaxes a wait whose opcode has `counter` in it.
    pub fn weakens_a_wait(&self, counter: &str) -> bool {
        // An earlier pass marks the waits that may be relaxed, and this one removes the mark.
        let waits = |text: &'a str| {
            let all = regex!(r"(S_WAIT[A-Z_]*CNT)\w* (.*)").captures_iter(text);
            all.map(|it| it.extract::<2>().1).filter(|[opcode, _]| opcode.contains(counter))
        };
        let before = self.before.unwrap_or_default();
        let count = |text, wait| waits(text).filter(|it| *it == wait).count();
        waits(before).any(|it| count(self.after, it) < count(before, it))
    }
}

/// The names of a machine instruction, without its encoding. MIR keeps the name that it had when it was new.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Mnemonic(Vec<String>);

/// A name without the words that only MIR, or only the assembly of some generations, has in it.
fn bare(name: &str) -> String {
    let optional = regex!(r"^(e32|e64|co|nc|num|legacy|dual|lds|t16|fake16|gfx\d+)$");
    let words = name.split('_').filter(|it| !optional.is_match(it));
    Vec::from_iter(words.map(|it| if it == "dpp8" { "dpp" } else { it })).join("_")
}

impl Mnemonic {
    /// That of a line of assembly.
    pub fn of(line: &str) -> Self {
        let (name, encoding) = split_encoding(line.split_whitespace().next().unwrap_or_default());
        // A comparison with DPP has no suffix to say so.
        let suffix = match regex!(r" (dpp8:|quad_perm:|row_|wave_)").is_match(line) {
            true => "_dpp",
            false if encoding == "_sdwa" => "_sdwa",
            false => "",
        };
        Self(synonyms(&name).map(|it| bare(it) + suffix).collect())
    }

    /// Whether its result depends on which other lanes are active.
    pub fn crosses_lanes(&self) -> bool {
        regex!("permlane|_dpp|readfirstlane|swizzle|permute").is_match(&self.0[0])
    }

    pub fn stores(&self) -> bool {
        regex!("_store|^ds_write").is_match(&self.0[0])
    }

    /// The instructions of `mir` that are printed with this mnemonic.
    pub fn lines_in<'a>(&self, mir: &'a str) -> impl Iterator<Item = &'a str> {
        instructions(mir).filter(|it| self.is_that_of(it))
    }

    /// Whether any of these `lines` of MIR could end up with this mnemonic.
    pub fn is_among(&self, lines: &[&str]) -> bool {
        let is_copy = |line| matches!(opcode(line), Some("COPY" | "REG_SEQUENCE"));
        lines.iter().any(|it| self.is_that_of(it) || is_copy(it) && self.0[0].contains("_mov_"))
    }

    /// An opcode of MIR goes on to name its addressing mode or its subtarget.
    pub fn is_that_of(&self, line: &str) -> bool {
        let Some(opcode) = opcode(line).map(str::to_lowercase) else { return false };
        // One opcode stands for two instructions, one for each half of a register.
        let whole = |name: &str| match opcode.contains("_t16") {
            true => regex!("_d16(?:_hi)?|(_mix)(?:lo|hi)").replace(name, "$1").into(),
            false => name.to_owned(),
        };
        let name = whole(&bare(&opcode));
        let mut rests = self.0.iter().filter_map(|own| name.strip_prefix(&whole(own)));
        rests.any(|it| it.is_empty() || it.starts_with('_') && !regex!("_(sdwa|dpp)$").is_match(it))
    }
}

/// Whether two lines print one instruction. Its liveness flags may differ.
pub(super) fn is_same_instruction(one: &str, other: &str) -> bool {
    // The verifier prints the class of a register that is used, and a dump may not.
    let [one, other] = [one, other].map(|it| without_noise(it.split(" :: ").next().unwrap_or(it)));
    one == other
}

/// The instructions that the hardware has, as opposed to those such as `KILL` that emit nothing.
pub(super) fn real_instructions(mir: &str) -> impl Iterator<Item = &str> {
    let real = regex!(r"^(S|V|DS|T?BUFFER|FLAT|GLOBAL|SCRATCH|IMAGE)_");
    mir.lines().filter(|it| opcode(it).is_some_and(|it| real.is_match(it)))
}

/// The [`operation`](crate::operation) that a `line` is printed as.
pub(super) fn operation(line: &str) -> String {
    let name = opcode(line).unwrap_or_default().to_lowercase();
    crate::operation(
        &regex!(r"_(saddr|rtn|imm|sgpr|t16|fake16|off(set|en)|ec|gfx\w+|v\d+)")
            .replace_all(&name, ""),
    )
}

/// The results and then the operands of a `line`, such as `$vgpr0`, `-1` or `@symbol + 4`.
pub(super) fn explicit_operands(line: &str) -> impl Iterator<Item = &str> {
    let line = regex!(r"\bimplicit| :: ").split(line).next().unwrap_or_default();
    let operand = regex!(r"\(tied-def \d+\)|(\$\w+|\B-\d+\b|\b\d+\b|[@%&<][^,]*)");
    operand.captures_iter(line).filter_map(|it| Some(it.get(1)?.as_str()))
}

fn instructions(mir: &str) -> impl Iterator<Item = &str> {
    mir.lines().filter(|it| opcode(it).is_some())
}

pub(super) fn opcode(line: &str) -> Option<&str> {
    let instruction =
        regex!(r"^(?:\d+B)?\s+(?:[^=;]* = )?(?:[a-z-]+ )*([A-Z][A-Z0-9]*(?:_\w+|\b))");
    Some(instruction.captures(line)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADD: &str = "  %3:vgpr_32, dead %4:sreg_64 = nsw V_ADDC_U32_e64 %1, killed %2, 0\n";
    const LOAD: &str = "48B\t  $vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0\n";
    const SDWA: &str = "  %5:vgpr_32 = nofpexcept V_MAX_F32_sdwa 0, %3, 0, %3\n";

    #[test]
    fn assembly_is_matched_with_the_mir_that_it_comes_from() {
        let mir = ["bb.0 (%ir-block.2):\n  liveins: $vgpr0\n", ADD, LOAD, SDWA].concat();
        let count = |line| Mnemonic::of(line).lines_in(&mir).count();
        assert_eq!(
            ["v_addc_co_u32_e32 v1", "global_load_dword v0", "v_max_f32_sdwa v4"].map(count),
            [1; 3]
        );
        assert_eq!(
            ["v_add_u32_e32 v1", "global_load_dwordx2 v0", "v_max_f32_e64 v4"].map(count),
            [0; 3]
        );
    }

    #[test]
    fn a_pass_that_only_moves_an_instruction_does_not_rewrite_it() {
        let (before, after) =
            ([ADD, LOAD].concat(), [LOAD, &ADD.replace("killed ", ""), SDWA].concat());
        let dump =
            Dump { pass: "p".into(), index: None, machine_function: None, text: String::new() };
        let run = PassRun { dump: &dump, before: Some(&before), after: &after };
        assert_eq!(run.rewritten(), [SDWA.trim_end()]);
        assert_eq!(run.moved_or_rewritten().len(), 3);
    }
}
