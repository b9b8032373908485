//! Chooses a pattern that only the wrong output has, for a fault that no rule's check covers.
//!
//! The narrowest pattern is the wrong instruction with its constants and modifiers. If right code has
//! that too, or well might, the pattern takes in ever more of the neighbouring instructions. At the
//! widest it is the whole function, which no correct compiler can emit. Registers, values and labels
//! are never named.

use regex::{Captures, Regex, regex};
use wavesmith_oracle::ListingLine;

const LINE_BREAK: &str = "{{[[:space:]]+}}";
/// How far from the wrong instruction its operands and its result are followed.
const DATAFLOW_REACH: usize = 12;
/// How many lines before a mere consequence of the fault are taken to hold the fault.
const BLIND_REACH: usize = 40;

/// What the marked lines of an output are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marked {
    /// The instruction that computes a wrong value.
    Instruction,
    /// The instructions that break a rule, for what stands or is missing around them.
    Sequence,
    /// Where the fault shows. It lies somewhere before.
    Consequence,
}

/// A pattern for FileCheck that matches `wrong` and none of `right`. `start` is the line at which the
/// kernel begins.
pub fn choose(
    wrong: &[ListingLine],
    start: usize,
    marked: Marked,
    right: &[String],
) -> Option<String> {
    let lines = function_at(wrong, wrong.iter().rposition(|it| it.marked).unwrap_or(start + 1));
    let places = Vec::from_iter((0..lines.len()).filter(|&at| is_instruction(&lines[at].text)));
    let function = Vec::from_iter(places.iter().map(|&at| lines[at]));
    let last = function.iter().rposition(|it| it.marked).or(function.len().checked_sub(1))?;
    let first = function.iter().position(|it| it.marked).unwrap_or(last);
    let is_telling = marked == Marked::Instruction && !is_commonplace(&function[last].text);
    let alone = is_telling.then_some(last..last + 1);
    // With no right output to say what is harmless, more of the context is needed.
    let reach = if right.is_empty() { 3 } else { 1 };
    let users = dependents(&function, last);
    let core = match marked {
        Marked::Instruction if is_telling => last..users.first().map_or(last + 1, |&it| it),
        Marked::Instruction => {
            first_source(&function, last)..users.last().map_or(last + 1, |&it| it)
        }
        Marked::Sequence => first..last + 1,
        Marked::Consequence => first.saturating_sub(BLIND_REACH)..last + 1,
    };
    let widened = |by| core.start.saturating_sub(by)..function.len().min(core.end + by);
    let doubling = (0..=function.len().ilog2() + 1).map(|step| widened(reach << step));
    let output = String::from_iter(wrong.iter().flat_map(|it| [&it.text, "\n"]));
    // If the wrong output has it twice, the other place may well be right.
    let is_specific =
        |it: &String| count(it, &output) == 1 && right.iter().all(|right| count(it, right) == 0);
    let spans = alone.into_iter().chain(doubling).map(|it| places[it.start]..=places[it.end - 1]);
    spans.map(|it| pattern(&lines[it])).find(is_specific)
}

/// The lines of the function around the line `at`, without the empty ones.
fn function_at(output: &[ListingLine], at: usize) -> Vec<&ListingLine> {
    let is_edge = |it: &ListingLine| {
        begins(&it.text).is_some() || regex!(r"^(\}|\.Lfunc|\s+\.section)").is_match(&it.text)
    };
    let (before, after) = output.split_at(at.min(output.len()));
    let start = before.iter().rposition(is_edge).map_or(0, |it| it + 1);
    let end = before.len() + after.iter().position(is_edge).unwrap_or(after.len());
    output[start..end].iter().filter(|it| !it.text.trim().is_empty()).collect()
}

/// The function that begins on this line of IR or assembly.
pub fn begins(line: &str) -> Option<&str> {
    let found = regex!(r#"^define [^@]*@"?([^"(]+)|^([^\s.:][^\s:]*):\s+;"#).captures(line)?;
    Some(found.extract::<1>().1[0])
}

/// The other lines of a function are labels and comments.
fn is_instruction(line: &str) -> bool {
    regex!(r"^\s+[%a-z]").is_match(line)
}

/// Whether nearly any kernel might have this instruction, so that it says nothing by itself.
fn is_commonplace(line: &str) -> bool {
    let plain_machine_code = regex!(
        r"^\s*([sv]_(dual_)?(mov|cselect|cndmask|add|sub|mul_lo|and|or|xor|not|lsh|ash|read|write|c?branch|cmp_.._[iu])|\w*_(load|store|read|write|atomic))"
    );
    let line = regex!(r", align .*|, !.*").replace(line, "");
    match line.contains('%') {
        true if regex!(r"\b(br|load|getelementptr)\b").is_match(&line) => true,
        // A call, a constant or a flag sets an instruction of IR apart.
        true => {
            !regex!(r"\b(call|nsz|nnan|ninf|poison|undef)\b| [-+f]?\d[^ ]*(,|$)").is_match(&line)
        }
        false if regex!(r"_mov_.* 0x\w{3}|\bclamp|_sdwa|_dpp").is_match(&line) => false,
        false => plain_machine_code.is_match(&line),
    }
}

/// The values or registers that each operand of an instruction names, its result first.
fn operands(line: &ListingLine) -> Vec<Vec<String>> {
    let expand = |it: Captures| {
        let number = |group| it.get(group).and_then(|it| it.as_str().parse::<u32>().ok());
        match number(2) {
            Some(low) => {
                (low..=number(3).unwrap_or(low)).map(|n| format!("{}{n}", &it[1])).collect()
            }
            None => vec![it[0].to_owned()],
        }
    };
    let found = regex!(r"%[\w.]+|\bvcc|\b([sv])\[?(\d+)(?::(\d+))?").captures_iter(&line.text);
    found.map(expand).collect()
}

/// The lines that use the result of the line `at`, directly or not. A fix may keep the instruction and
/// correct its result in any of them.
fn dependents(function: &[&ListingLine], at: usize) -> Vec<usize> {
    let mut results = operands(function[at]).into_iter().next().unwrap_or_default();
    let depends = |after: &usize| {
        let named = operands(function[*after]);
        let written = usize::from(!function[*after].text.contains("store"));
        let is_user = named.iter().skip(written).flatten().any(|it| results.contains(it));
        results.extend(named.into_iter().next().filter(|_| is_user).into_iter().flatten());
        is_user
    };
    (at + 1..function.len()).take(DATAFLOW_REACH).filter(depends).collect()
}

/// Where the computation begins that leads from loaded values to the line `at`. A plain instruction is
/// often only the last of an expansion, and a fix may change any part of that.
fn first_source(function: &[&ListingLine], at: usize) -> usize {
    let (mut needed, mut first) = (operands(function[at]).concat(), at);
    for before in (0..at).rev().take(DATAFLOW_REACH) {
        let named = operands(function[before]);
        let defines = named.first().is_some_and(|it| it.iter().any(|it| needed.contains(it)));
        if defines && !regex!("load|store").is_match(&function[before].text) {
            needed.extend(named.concat());
            first = before;
        }
    }
    first
}

fn pattern(lines: &[&ListingLine]) -> String {
    let each = |it: &&ListingLine| match is_instruction(&it.text) {
        true => generalised(&it.text),
        false => "{{.+}}".into(),
    };
    let joined = Vec::from_iter(lines.iter().map(each)).join(LINE_BREAK);
    let joined = regex!(r"^%\S+ \S+ = (tail )?").replace(&joined, "");
    match joined.strip_suffix("{{.*}}") {
        Some(open) => open.into(),
        // Otherwise `0` would match `0x10`, and an instruction would match one with more modifiers.
        None => format!("{joined}{{{{$}}}}"),
    }
}

/// A pattern for an instruction of IR or machine code, whatever its registers and values are called.
pub fn generalised(line: &str) -> String {
    let line = Vec::from_iter(line.split_whitespace()).join(" ");
    let parts = regex!(
        r#"(?<rest>(, align |, !| #\d| ;).*)|(?<value>%[\w.$-]+)|\b(?<file>[sva])((?<one>\d+)\b|\[\d+:\d+\])|(?<label>\.LBB\w+)|(?<encoding>_e(32|64)\b)|\[\[|\{\{"#
    );
    let replacement = |it: &Captures| match it.name("file").map(|it| it.as_str()) {
        Some(file) if it.name("one").is_some() => format!("{file}{{{{[0-9]+}}}}"),
        Some(file) => format!("{file}[{{{{[0-9:]+}}}}]"),
        None if it.name("rest").is_some() => "{{.*}}".into(),
        None if it.name("value").is_some() => "%{{[^ ,]+}}".into(),
        None if it.name("label").is_some() => ".LBB{{[0-9_]+}}".into(),
        None if it.name("encoding").is_some() => "_e{{32|64}}".into(),
        // FileCheck would read these pairs as its own syntax.
        None => "{{..}}".into(),
    };
    parts.replace_all(&line, replacement).into()
}

/// How often FileCheck would find `pattern` in `output`.
pub fn count(pattern: &str, output: &str) -> usize {
    let translate = |it: &Captures| match it.get(1) {
        Some(expression) => format!("(?:{})", expression.as_str()),
        None => regex::escape(&it[0]),
    };
    let expression = regex!(r"\{\{(.*?)\}\}|[^{]+|\{").replace_all(pattern, translate);
    let output = regex!(r"[ \t]+").replace_all(output, " ");
    Regex::new(&format!("(?m){expression}")).map_or(0, |it| it.find_iter(&output).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pattern for a kernel whose marked lines end in `!`.
    fn chosen(code: &str, marked: Marked, right: &[&str]) -> Option<String> {
        let indented = |code: &str| Vec::from_iter(code.split("; ").map(|it| format!("\t{it}")));
        let line =
            |it: String| ListingLine { text: it.replace('!', ""), marked: it.ends_with('!') };
        let wrong = Vec::from_iter(["k: ; @k".into()].into_iter().chain(indented(code)).map(line));
        let right = Vec::from_iter(right.iter().map(|it| indented(it).join("\n")));
        choose(&wrong, 0, marked, &right)
            .map(|it| it.replace(LINE_BREAK, "; ").replace("{{[0-9]+}}", ""))
    }

    #[test]
    fn the_wrong_instruction_is_enough_unless_right_code_has_it() {
        let wrong =
            "s_nop 1; v_mov_b32 v1, s0; v_med3_f16 v1, v1, 4.0, 0!; flat_store_short v0, v1";
        let other_bound = "v_med3_f16 v1, v1, 4.0, 0x10";
        assert_eq!(
            chosen(wrong, Marked::Instruction, &[other_bound]).unwrap(),
            "v_med3_f16 v, v, 4.0, 0{{$}}"
        );
        let guarded = "v_mov_b32 v2, s0; v_med3_f16 v3, v2, 4.0, 0; v_cndmask_b32 v3, v3, v2, vcc";
        assert_eq!(
            chosen(wrong, Marked::Instruction, &[guarded]).unwrap(),
            "v_mov_b32 v, s; v_med3_f16 v, v, 4.0, 0; flat_store_short v, v{{$}}"
        );
    }

    #[test]
    fn a_plain_instruction_comes_with_those_that_feed_it() {
        let wrong = "s_nop 1; flat_load_dword v0, v9; v_rcp_f32 v1, v0; s_nop 2; \
                     v_sub_u32 v0, v0, v1!; flat_store_dword v9, v0; s_endpgm";
        assert_eq!(
            chosen(wrong, Marked::Instruction, &["s_endpgm"]).unwrap(),
            "flat_load_dword v, v; v_rcp_f32 v, v; s_nop 2; v_sub_u32 v, v, v; \
             flat_store_dword v, v{{$}}"
        );
    }

    #[test]
    fn a_missing_wait_is_told_by_the_instructions_around_it() {
        let right = "s_nop 1; flat_load_dword v1, v0; s_waitcnt vmcnt(0); s_barrier; s_endpgm";
        let wrong = "s_nop 1; flat_load_dword v1, v0; s_barrier!; s_endpgm";
        let pattern = chosen(wrong, Marked::Sequence, &[right]);
        assert_eq!(pattern.unwrap(), "flat_load_dword v, v; s_barrier; s_endpgm{{$}}");
    }

    #[test]
    fn there_is_none_if_only_the_registers_differ() {
        assert_eq!(chosen("v_mov_b32 v1, v2!", Marked::Instruction, &["v_mov_b32 v1, v3"]), None);
    }

    #[test]
    fn ir_loses_its_names_and_attachments() {
        let line = "  store half 0.0, ptr %a.b, align 2, !tbaa !1";
        assert_eq!(generalised(line), "store half 0.0, ptr %{{[^ ,]+}}{{.*}}");
    }
}
