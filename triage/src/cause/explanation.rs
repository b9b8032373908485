//! A cause in words, which reports, the page and `check` each lay out in their own way.

use serde::Serialize;
use wavesmith_oracle::{Operand, Reason, Values};

use super::Cause;

/// The parts of a cause that are known.
#[derive(Debug, Serialize)]
pub struct Explanation<'a> {
    /// The pass or component, the instruction, and the compiler's functions.
    pub parts: Vec<Statement<'a>>,
    /// What went into the wrong instruction, what came out, and what should have.
    pub values: Vec<Statement<'a>>,
}

/// One fact about a cause.
#[derive(Debug, Serialize)]
pub struct Statement<'a> {
    /// What it is about.
    pub heading: &'static str,
    /// The fact, with code in backticks.
    pub text: String,
    /// How sure it is.
    pub reason: Option<&'a Reason>,
}

impl<'a> Explanation<'a> {
    /// Puts `cause` into words.
    pub fn of(cause: &'a Cause) -> Self {
        let Cause { component, pass, instruction, functions, reasons, values, .. } = cause;
        let place = match (pass, component) {
            (Some(pass), Some(component)) => Some(format!("`{pass}`, in {component}")),
            (Some(pass), None) => Some(format!("`{pass}`")),
            (None, _) => component.map(|it| it.to_string()),
        };
        let functions = functions.iter().flatten().map(|it| format!("`{it}`"));
        let parts = statements([
            (if pass.is_some() { "Pass" } else { "Component" }, place, reasons.pass.as_ref()),
            (
                "Instruction",
                instruction.as_ref().map(|it| format!("`{it}`")),
                reasons.instruction.as_ref(),
            ),
            ("Functions", list(functions), reasons.functions.as_ref()),
        ]);
        Self { parts, values: values.as_ref().map(of_values).unwrap_or_default() }
    }
}

fn of_values<'a>(values: &Values) -> Vec<Statement<'a>> {
    let Values { thread, inputs, actual, expected, implements, conditions } = values;
    let operand = |Operand { name, value }: &Operand| match name.contains(' ') {
        true => format!("{name} is `{value}`"),
        false => format!("`{name}` = `{value}`"),
    };
    let origin =
        implements.as_ref().map(|it| format!(", the value of the IR's `{it}`")).unwrap_or_default();
    statements([
        ("In", list(inputs.iter().map(operand)), None),
        ("Out", Some(format!("{}, in {thread}", operand(actual))), None),
        ("Should be", expected.as_ref().map(|it| format!("`{it}`{origin}")), None),
        ("In every wrong case seen", list(conditions.iter().map(ToString::to_string)), None),
    ])
}

fn statements<'a>(
    facts: impl IntoIterator<Item = (&'static str, Option<String>, Option<&'a Reason>)>,
) -> Vec<Statement<'a>> {
    let known = |(heading, text, reason): (_, Option<String>, _)| {
        Some(Statement { heading, text: text?, reason })
    };
    facts.into_iter().filter_map(known).collect()
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| format!("{list}, {item}"))
}
