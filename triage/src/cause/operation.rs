//! Names what the compiler got wrong, in a word that is the same wherever one bug strikes.

use regex::regex;
use wavesmith_oracle::Condition;

use super::{Cause, Component};
use crate::operations::{only_moves, operation};

/// The operation that the wrong instruction of `cause` was meant to do.
pub(super) fn at_fault(cause: &Cause) -> Option<String> {
    // A library's fault shows in whatever instruction first uses its result.
    let wrong =
        cause.instruction.as_deref().filter(|_| cause.component != Some(Component::Library))?;
    // A move of a wrongly folded constant does not tell what was folded, but the right IR does.
    let folded = cause.values.as_ref().and_then(|it| it.implements.as_deref());
    let computed = [wrong].into_iter().chain(folded).map(operation).find(|it| !only_moves(it));
    modifier_at_fault(wrong, cause).map(Into::into).or(computed)
}

/// A modifier is an operation that was folded into another, and almost any instruction can carry it.
/// So it is the modifier that is wrong, if it can make an error of this kind.
fn modifier_at_fault(
    instruction: &str,
    Cause { pass, values, .. }: &Cause,
) -> Option<&'static str> {
    let flips_zero = values.iter().any(|it| it.conditions.contains(&Condition::SignOfZero));
    let modifiers = [
        ("neg", regex!(r" -\|?[vs][\d\[]|neg_(lo|hi)"), flips_zero),
        ("sdwa", regex!("_sdwa "), pass.iter().any(|it| it.contains("sdwa"))),
        ("dpp", regex!("_dpp "), true),
    ];
    let mut suspects = modifiers.into_iter().filter(|(.., fits_error)| *fits_error);
    suspects.find(|(_, syntax, _)| syntax.is_match(instruction)).map(|(name, ..)| name)
}
