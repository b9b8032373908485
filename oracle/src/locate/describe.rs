//! Turns what the search found into a [`WrongInstruction`].

use wavesmith_device::{
    Certainty, Execution, LaneValue, MemoryRange, Place, Role, Step, ValueType, Word,
};

use super::case::{Cases, WrongWord};
use super::code::Code;
use super::conditions;
use super::experiment::Change;
use super::matching::{Fit, Pair};
use super::number::{Format, show};
use super::recording::Port;
use super::right::Source;
use super::search::Cure;
use super::standing::Standings;
use super::wrong::{Condition, Operand, Reason, Values, WrongInstruction};
use crate::value;

/// The most inputs that are shown. A call or a wide vector can have hundreds.
const MAX_INPUTS: usize = 8;

fn instruction(
    code: &Code,
    step: &Step,
    values: Option<Values>,
    reason: Reason,
) -> Option<WrongInstruction> {
    Some(WrongInstruction { site: step.site.0, text: code.text(step.site)?, values, reason })
}

/// The values of `step` in `lane`, with nothing expected of it yet.
fn values(code: &Code, step: &Step, lane: usize, actual: Operand) -> Values {
    let mut inputs = Vec::new();
    for input in step.inputs.iter().filter(|it| it.role != Role::Carried) {
        let Some(registers) = input.registers else { continue };
        // Only `v_readlane` reads a lane other than those that are active.
        let other = input.lanes.filter(|it| !it.contains(lane)).and_then(|it| it.first());
        let value = show(input.ty, input.values.get(other.unwrap_or(lane)));
        let input = Operand { name: code.operand_name(step.site, registers), value };
        if !inputs.contains(&input) && inputs.len() < MAX_INPUTS {
            inputs.push(input);
        }
    }
    let thread = format!("lane {lane} of {}", step.wave);
    Values { thread, inputs, actual, expected: None, implements: None, conditions: [].into() }
}

pub(super) fn cured(standings: &Standings, cure: Cure) -> Option<WrongInstruction> {
    let cases = standings.cases;
    let (code, step) = (cases.wrong, &cases.own().wrong.steps[cure.position]);
    let Change::Output(index, claim) = cure.correction.change else {
        return instruction(
            code,
            step,
            None,
            reason(standings, cure, "this branch goes the other way"),
        );
    };
    // A wave that was not recorded may have left the wrong value there.
    if cases.only.is_some()
        && step.memory.iter().any(|it| !it.writes && !matches!(it.place, Place::Private(_)))
    {
        return None;
    }
    let mistakes = cure.correction.mistakes(cases);
    let (step, pair) = mistakes.first().and_then(|it| Some((&it.step, it.lanes.first()?)))?;
    let name = code.operand_name(step.site, step.outputs[index].registers?);
    let name = match pair.ty.bits() {
        1 if step.outputs[index].width > 1 => format!("this lane's bit of {name}"),
        _ if pair.shift > 0 => format!("the high half of {name}"),
        _ => name,
    };
    // Many instructions may give one constant, and any of them may stand for it.
    let is_result =
        matches!(claim.value.source, Source::Result(..) | Source::Offset) && claim.value.varies;
    let wrong_lanes =
        mistakes.iter().flat_map(|it| it.lanes.iter().map(|&pair| (Some(&it.step), pair)));
    let actual = Operand { name, value: show(pair.ty, pair.actual) };
    let mut found = Values {
        expected: Some(show(pair.ty, pair.expected)),
        implements: cases.right.filter(|_| is_result).and_then(|it| it.text(claim.value.site)),
        conditions: conditions::common(wrong_lanes),
        ..values(code, step, pair.lane, actual.clone())
    };
    let is_unrelated = claim.value.varies && sets_scc_in_passing(standings, step);
    let blames_reader = is_unrelated || cure.only_inverts || cure.is_weak;
    let Some(reader) = reader_of_scc(cases, cure).filter(|_| blames_reader) else {
        let change = "this instruction's result is replaced by the expected one";
        return instruction(code, step, Some(found), reason(standings, cure, change));
    };
    found.inputs = values(code, reader, pair.lane, actual).inputs;
    found.conditions = is_unrelated.then_some(Condition::UnrelatedScc).into_iter().collect();
    let change = format!(
        "the SCC that it reads, which `{}` sets, is replaced by the expected one",
        code.text(step.site)?
    );
    instruction(code, reader, Some(found), reason(standings, cure, &change))
}

fn reason(standings: &Standings, cure: Cure, change: &str) -> Reason {
    let cases = standings.cases;
    let cured = match cases.all.len() {
        1 => format!("The error goes away if {change}."),
        count => format!("The error goes away if {change}. That was tried on {count} inputs."),
    };
    let first_mistake = |it| cure.correction.difference(cases, it).first.unwrap_or(usize::MAX);
    let ends = Vec::from_iter(cases.all.iter().map(first_mistake));
    let doubt = match cases.right {
        None => {
            "No right IR is known, so an instruction that it depends on may be at fault instead."
        }
        _ if cure.only_inverts => {
            "The condition is always the opposite, so either the comparison or its use is inverted."
        }
        _ if cure.is_weak => "The change may only avoid a fault that lies elsewhere.",
        _ if !standings.has_right_inputs(&cases.own().wrong.steps[cure.position], &ends) => {
            "Some of its inputs have no counterpart in the right IR, so the fault may lie in them."
        }
        _ => return Reason::confirmed(cured),
    };
    Reason::likely(format!("{cured} {doubt}"))
}

/// The first instruction to read what `cure` corrects, if that is SCC.
fn reader_of_scc<'a>(cases: &'a Cases, cure: Cure) -> Option<&'a Step> {
    let (Code::Machine(_), Change::Output(index, _)) = (cases.wrong, cure.correction.change) else {
        return None;
    };
    let (writer, later) = cases.own().wrong.steps[cure.position..].split_first()?;
    let scc = Some(&writer.outputs[index]).filter(|it| it.width == 1)?.registers;
    later.iter().find(|it| it.wave == writer.wave && it.inputs.iter().any(|it| it.registers == scc))
}

/// Whether `step` is there for another result, so that an instruction which reads its SCC has lost
/// the one that it was meant to read.
fn sets_scc_in_passing(standings: &Standings, step: &Step) -> bool {
    let is_condition = |index| {
        let standing = standings.of(step, Port::Input(index));
        standing.is_certain && standing.holds.is_some_and(|it| it.fit == Fit::LaneBit)
    };
    let result = standings.of(step, Port::Output(0));
    step.outputs.iter().any(|it| it.role == Role::Exec)
        || step.outputs.len() > 1
            && (result.holds.is_some() || !result.varies)
            && !(0..step.inputs.len()).any(is_condition)
}

/// The step at `position`, which computes with an undefined value in `lane`.
pub(super) fn undefined_use(
    cases: &Cases,
    (position, lane): (usize, usize),
) -> Option<WrongInstruction> {
    let (code, step) = (cases.wrong, &cases.own().wrong.steps[position]);
    let values = step.outputs.first().and_then(|output| {
        let name = code.operand_name(step.site, output.registers?);
        let actual = Operand { name, value: show(output.ty, output.values.get(lane)) };
        Some(Values {
            conditions: [Condition::UndefinedOperand].into(),
            ..values(code, step, lane, actual)
        })
    });
    let because =
        "Of the instructions that the error depends on, it is the first to use an undefined value.";
    instruction(code, step, values, Reason::likely(because))
}

/// The instruction that writes the first wrong word, if it has right inputs and no write is missing.
pub(super) fn wrong_store(standings: &Standings) -> Option<WrongInstruction> {
    let (cases, own) = (standings.cases, standings.cases.own());
    let word = own.errors.words.first()?;
    let overlaps = |it: &&MemoryRange| {
        matches!(it.place, Place::Global(start) if it.writes
            && start < word.address + word.size as u64 && word.address < start + u64::from(it.size))
    };
    let writes =
        |steps: &[Step]| steps.iter().filter(|it| it.memory.iter().any(|it| overlaps(&it))).count();
    let (step, range) = own
        .wrong
        .steps
        .iter()
        .rev()
        .find_map(|it| Some((it, it.memory.iter().rfind(overlaps)?)))?;
    let is_writer = |reference: &Execution| {
        value::last_write(reference, word.address).is_some_and(|(event, it)| {
            event.wave == step.wave && usize::from(it.lane) == range.lane
        })
    };
    if !is_writer(cases.trial.reference())
        || !standings.has_right_inputs(step, &[])
        || cases.right.is_some() && writes(&own.right.steps) != writes(&own.wrong.steps)
    {
        return None;
    }
    let view = &cases.trial.views()[word.view];
    let pair = |word: &WrongWord| {
        let width = 8 * word.size as u32;
        let is_float = view.element.is_float() && word.size >= view.size;
        let ty = if is_float || word.expected.certainty != Certainty::Exact {
            ValueType::Float(width)
        } else {
            ValueType::Integer(width)
        };
        let (actual, expected) = (lane_value(word.actual, width), lane_value(word.expected, width));
        Pair { lane: range.lane, shift: 0, ty, actual, expected, is_extra: false }
    };
    let words = cases.all.iter().flat_map(|it| &it.errors.words).filter(|it| it.view == word.view);
    let (first, offset) = (pair(word), (word.address - view.address) as usize);
    let half = ["the low half of ", "the high half of "][offset / word.size % 2];
    let name = format!(
        "{}{}[{}]",
        if word.size < view.size { half } else { "" },
        view.name,
        offset / view.size
    );
    let values = Values {
        expected: Some(show(first.ty, first.expected)),
        conditions: conditions::common(words.map(|it| (None, pair(it)))),
        ..values(
            cases.wrong,
            step,
            range.lane,
            Operand { name, value: show(first.ty, first.actual) },
        )
    };
    let because = "It writes the first wrong word, and no correction of an earlier instruction puts that right.";
    instruction(cases.wrong, step, Some(values), Reason::likely(because))
}

fn lane_value(Word { bits, certainty }: Word, width: u32) -> LaneValue {
    let value = LaneValue::exact(bits);
    match (certainty, Format::of_width(width)) {
        (Certainty::Undefined, _) => LaneValue { undefined: u64::MAX, ..value },
        (Certainty::Within(_), _) => LaneValue { open: u64::MAX >> (64 - width), ..value },
        (Certainty::AnySign, Some(format)) => LaneValue { open: format.sign(), ..value },
        (Certainty::AnyNan, Some(format)) => LaneValue { open: !format.infinity(), ..value },
        _ => value,
    }
}
