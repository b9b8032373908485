//! Puts into words what is wrong with an instruction.

use std::collections::BTreeSet;

use regex::regex;
use wavesmith_oracle::{Condition, Values};

use crate::{Cause, Component};

/// What the culprit does, as a predicate. It is `None` unless an instruction was seen to compute a
/// wrong value.
pub(super) fn miscompilation(cause: &Cause) -> Option<String> {
    let (instruction, values) = (cause.instruction.as_deref()?, cause.values.as_ref()?);
    let name = name_of(instruction);
    let source = values.implements.as_deref().map(name_of).filter(|it| *it != name);
    let holds = |condition| values.conditions.contains(&condition);
    let selects = cause.pass.as_ref().is_some_and(|it| regex!(r"isel$|-select$").is_match(it));
    let effect = effect(values);
    Some(match source {
        Some(source) if yields_constant(instruction) => {
            format!("folds {source} to a wrong constant")
        }
        None if yields_constant(instruction) => match only_call_removed(cause) {
            Some(callee) => format!("folds an expression with {callee} to a wrong constant"),
            None => "folds an expression to a wrong constant".into(),
        },
        _ if holds(Condition::UndefinedOperand) => format!("leaves an operand of {name} undefined"),
        _ if holds(Condition::MissingSignExtension) => format!("drops a sign extension in {name}"),
        // A store computes nothing, so it only stands where the right computation has gone.
        Some(source) if name.contains("store") => format!("miscompiles {source}, giving {effect}"),
        None if name.contains("store") => format!("makes {name} write {effect}"),
        Some(source) if selects && values.conditions.is_empty() => {
            format!("miscompiles {source}: {name} gives {effect}")
        }
        _ if selects => format!("selects {name}, which gives {effect}"),
        _ if cause.component == Some(Component::FrontEnd) => {
            format!("emits {name}, which gives {effect}")
        }
        Some(source) if is_ir(instruction) => {
            format!("turns {source} into {name}, which gives {effect}")
        }
        _ => format!("makes {name} give {effect}"),
    })
}

/// What comes out, and for which operands.
fn effect(Values { conditions, actual, .. }: &Values) -> String {
    // A wrong truth value is always off by one, and nobody would call it that.
    let may_be_flag = regex!(r"^[01]\b").is_match(&actual.value);
    let (mut result, mut operand) = ("the wrong result", "");
    for condition in conditions.iter().rev() {
        match condition {
            Condition::NanOperand => operand = " for a NaN operand",
            Condition::InfiniteOperand => operand = " for an infinite operand",
            Condition::DenormalOperand => operand = " for a denormal operand",
            Condition::UnrelatedScc => operand = " for an SCC that another instruction left",
            Condition::SignOfZero => result = "a zero of the wrong sign",
            Condition::Sign => result = "the wrong sign",
            Condition::HighHalf => result = "a wrong high half",
            Condition::OffByOne if may_be_flag => {}
            Condition::OffByOne => result = "a result that is off by one",
            Condition::UndefinedOperand | Condition::MissingSignExtension => {}
        }
    }
    format!("{result}{operand}")
}

/// The name of what an instruction of IR or machine code does: its callee or its opcode, without
/// types or encoding. A name that would read as an English word is in backticks.
pub(super) fn name_of(instruction: &str) -> String {
    let call = regex!(r"\bcall\b[^@]*@([\w.$]+)\(").captures(instruction).and_then(|it| it.get(1));
    let opcode = || regex!(r"^\s*(?:%\S+ = )?(\S*)").captures(instruction)?.get(1);
    let name = call.or_else(opcode).map_or("", |it| it.as_str());
    let name = regex!(r"(\.(v\d+)?(i|f|bf|p)\d+)+$|_e(32|64)$").replace(name, "");
    if name.contains(['.', '_']) { name.into() } else { format!("`{name}`") }
}

/// The function whose calls the culprit deletes, if there is just one.
fn only_call_removed(cause: &Cause) -> Option<String> {
    let change = cause.change.as_deref()?;
    let callees = |sign: char| {
        let calls = change.lines().filter(|it| it.starts_with(sign) && it.contains(" call "));
        calls.map(name_of).collect::<BTreeSet<_>>()
    };
    let mut removed = &callees('-') - &callees('+');
    removed.pop_first().filter(|_| removed.is_empty())
}

fn is_ir(instruction: &str) -> bool {
    instruction.contains(['%', '@'])
}

/// Whether it only stores, returns or moves a constant.
fn yields_constant(instruction: &str) -> bool {
    let ir = regex!(
        r"^\s*(store|ret) (volatile |atomic )*(<[^>]*>|\w+) (-?\d|f0x|true|false|zeroinitializer|splat|<)"
    );
    ir.is_match(instruction) || regex!(r"^\s*[sv]_movk?_\w+ [^,]+, -?\d").is_match(instruction)
}
