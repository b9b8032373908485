//! A dropped wait on one counter.

use regex::regex;
use wavesmith_gpu::Generation;

use super::assembly::{Facts, VECTOR_MEMORY};
use super::flow::{CALLS, Direction, Instruction, number};
use super::mutation::{Kind, Mutation};

/// The counts that a wait allows, by the names of their counters. Compute kernels use no others.
fn counts<'a>(it: &Instruction<'a>) -> Vec<(&'a str, u32)> {
    let named = |word: &'a str| {
        let [counter, count] = regex!(r"^(\w+)\((\d+)\)$").captures(word)?.extract().1;
        Some((counter, number(count)?))
    };
    let immediate = it.operands.last().and_then(|it| number(it)).unwrap_or_default();
    let mut counts = match Vec::from_iter(it.mnemonic.split('_'))[..] {
        ["s", "waitcnt"] => it.words().filter_map(named).collect(),
        ["s", "wait" | "waitcnt", counter] => vec![(counter, immediate)],
        ["s", "wait", high, low] => vec![(high, immediate >> 8), (low, immediate & 0xff)],
        _ => Vec::new(),
    };
    counts.retain(|(it, _)| it.ends_with("cnt") && !matches!(*it, "expcnt" | "bvhcnt"));
    counts
}

fn is_counted(it: &Instruction, counter: &str, facts: &Facts) -> bool {
    let is_write = it.is("_store _wb") || it.is("_atomic") && !it.is_returning_atomic();
    let is_lds = it.is("ds_") || facts.has_lds && it.is("flat_");
    let is_scalar = it.is("s_load s_buffer s_sendmsg");
    let is_sampler = it.is("_sample _gather _msaa");
    match counter {
        "vmcnt" => it.is(VECTOR_MEMORY) && (facts.generation == Generation::Gfx9 || !is_write),
        "loadcnt" => it.is(VECTOR_MEMORY) && !is_write && !is_sampler,
        "vscnt" | "storecnt" => it.is(VECTOR_MEMORY) && is_write,
        "samplecnt" => is_sampler,
        "dscnt" => is_lds,
        "kmcnt" => is_scalar,
        _ => is_lds || is_scalar,
    }
}

/// The wait at `index` without each of its counters in turn.
pub fn drop_each(facts: &Facts, index: usize) -> Vec<Mutation> {
    let it = &facts.known.flow.instructions[index];
    let without = |(counter, _): (&str, u32)| {
        let rest = Vec::from_iter(counts(it).into_iter().filter(|it| it.0 != counter));
        let text = match rest[..] {
            [] => String::new(),
            [(other, count)] if it.mnemonic != "s_waitcnt" => format!("\ts_wait_{other} {count}"),
            _ => rest
                .iter()
                .fold("\ts_waitcnt".into(), |text, (it, count)| format!("{text} {it}({count})")),
        };
        classify(Kind::Wait.at(it.line, text), facts, index, counter)
    };
    counts(it).into_iter().map(without).collect()
}

fn classify(mutation: Mutation, facts: &Facts, index: usize, counter: &str) -> Mutation {
    let flow = facts.known.flow;
    let drains = |it: &Instruction| counts(it).contains(&(counter, 0));
    let mut pending = flow.reach(index, Direction::Backward, drains);
    // What a caller leaves outstanding is not known here, and neither are the stores that a callee leaves.
    let is_for_stores = matches!(counter, "vscnt" | "storecnt");
    let is_first =
        flow.reach(index, Direction::Backward, |_| false).iter().all(|it| it.is("s_wait"));
    let entry = &flow.instructions[flow.entry_of(flow.instructions[index].function)];
    let may_inherit = is_for_stores
        && pending.iter().any(|it| it.is(CALLS) || it.line == entry.line && it.is("s_wait"));
    pending.retain(|it| is_counted(it, counter, facts));
    let results = Vec::from_iter(pending.iter().filter_map(|it| it.results().first()));
    let relies = |it: &&Instruction| {
        it.is(VECTOR_MEMORY)
            || it.is(CALLS)
            || it.is("ds_ s_barrier s_load")
            || results.iter().any(|result| it.names(result))
    };
    let relied_on = flow.reach(index, Direction::Forward, drains).iter().any(relies);
    mutation
        .equivalent_if(
            !is_first && !may_inherit && pending.is_empty(),
            "a wait with nothing outstanding; with no LDS, flat accesses need only vmcnt",
        )
        .equivalent_if(
            !is_first && !relied_on,
            "a wait with no access, barrier, call or use of a load before the next wait or the end",
        )
}
