//! Turns what the search found into a [`WrongInstruction`].

use wavesmith_device::{
    Certainty, Execution, LaneValue, MemoryRange, Place, Role, Step, ValueType, Word,
};

use super::case::{Cases, WrongWord};
use super::code::Code;
use super::conditions;
use super::experiment::Change;
use super::matching::Pair;
use super::number::{Format, show};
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
    let launches = match cases.all.len() - 1 {
        0 => String::new(),
        count => format!(", on this input and on {count} others"),
    };
    let Change::Output(index, claim) = cure.correction.change else {
        let because = format!("The kernel is right if this branch goes the other way{launches}.");
        let reason = if standings.has_right_inputs(step) {
            Reason::confirmed(because)
        } else {
            Reason::likely(because)
        };
        return instruction(code, step, None, reason);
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
    let is_result = matches!(claim.value.source, Source::Result(..) | Source::Offset);
    let wrong_lanes = mistakes.iter().flat_map(|it| it.lanes.iter().map(|&pair| (&it.step, pair)));
    let values = Values {
        expected: Some(show(pair.ty, pair.expected)),
        implements: cases.right.filter(|_| is_result).and_then(|it| it.text(claim.value.site)),
        conditions: conditions::common(wrong_lanes),
        ..values(code, step, pair.lane, Operand { name, value: show(pair.ty, pair.actual) })
    };
    let cured = format!(
        "The error goes away if this instruction's result is replaced by the expected one{launches}."
    );
    let doubt = match cases.right {
        None => {
            "No right IR is known, so an instruction that it depends on may be at fault instead."
        }
        _ if cure.only_inverts => {
            "It is always the opposite, so the instruction that uses it may be at fault instead."
        }
        _ if !standings.has_right_inputs(step) => {
            "Not all of its inputs are values of the right IR, so an instruction that computes one may be at fault instead."
        }
        _ => return instruction(code, step, Some(values), Reason::confirmed(cured)),
    };
    instruction(code, step, Some(values), Reason::likely(format!("{cured} {doubt}")))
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
        || !standings.has_right_inputs(step)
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
        Pair { lane: range.lane, shift: 0, ty, actual, expected }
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
        conditions: conditions::of_results(words.map(pair)),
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
        (Certainty::AnySign, Some(format)) => LaneValue { open: format.sign(), ..value },
        (Certainty::AnyNan, Some(format)) => LaneValue { open: !format.infinity(), ..value },
        _ => value,
    }
}
