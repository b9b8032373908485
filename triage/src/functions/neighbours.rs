//! The programs that are one small step from a reduced one. Most pass, or it would be smaller.

use wavesmith_generator::shrink::{Case, Pass};
use wavesmith_runner::Program;
use wavesmith_runner::source::Source;

/// At most `count` neighbours of `program`, which change it in places that are spread evenly.
pub(super) fn neighbours(program: &Program, count: usize) -> Vec<Program> {
    let all = match program {
        Program::Generated(case) => shrunk(case),
        Program::Source(source) => without_a_line(source),
    };
    let stride = all.len().div_ceil(count).max(1);
    all.into_iter().step_by(stride).collect()
}

fn shrunk(case: &Case) -> Vec<Program> {
    // The other passes mostly change the launch or the data, or leave the operations as they are.
    let passes = [Pass::Delete, Pass::Unwrap, Pass::Hoist, Pass::Trivial];
    let edits = passes.into_iter().flat_map(|it| it.propose(case, &|_, _| None));
    let cases = edits.map(|edit| case.with([&edit]));
    let valid = cases.filter(|it| it.kernel != case.kernel && it.validate().is_ok());
    valid.map(Program::Generated).collect()
}

/// Deletes each statement or instruction that defines no name, so that the rest still compiles.
fn without_a_line(source: &Source) -> Vec<Program> {
    let lines = Vec::from_iter(source.text.split_inclusive('\n'));
    let is_effect = |line: &str| match source.is_ir() {
        true => regex::regex!(r"^\s*(store|fence|(tail )?call)\b").is_match(line),
        false => regex::regex!(r"^\s+(if\b|[*(]|\w+\s*[^\w\s*&:<]).*;").is_match(line),
    };
    let without = |at: usize| [&lines[..at], &lines[at + 1..]].concat().concat();
    let texts = (0..lines.len()).filter(|&at| is_effect(lines[at])).map(without);
    texts.map(|text| Program::Source(Source { text, ..source.clone() })).collect()
}
