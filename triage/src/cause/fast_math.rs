//! Blames the front end for a fast-math flag that the source does not justify.
//!
//! The pass that acts on such a flag is within its rights, although the IR goes wrong there.

use anyhow::Result;
use regex::regex;
use wavesmith_oracle::{Condition, ListingLine, Reason, Stage};
use wavesmith_toolchain::{Input, Lang, Start};

use super::{Cause, Code, Component, Reasons};
use crate::experiment::Experiment;

/// Each flag, with the only kind of error that it permits.
const FLAGS: [(&str, Condition); 3] = [
    ("nsz", Condition::SignOfZero),
    ("nnan", Condition::NanOperand),
    ("ninf", Condition::InfiniteOperand),
];

/// The cause that lies behind `seen`, if that is such a flag. Removing the flag must cure the
/// program, and the flag must permit the error, since any edit may steer around some other bug.
pub(super) fn cause(experiment: &Experiment, seen: &Cause) -> Result<Option<Cause>> {
    let (config, symptom) = (&experiment.failing.builder.config, &experiment.failing.symptom);
    let holds = |condition| match &seen.values {
        Some(values) if values.conditions.contains(&condition) => true,
        _ => condition == Condition::SignOfZero && symptom.evidence.flips_zero,
    };
    // A library may have good reasons for its flags.
    let flags = FLAGS.into_iter().filter(|(_, it)| config.lang == Lang::Hip && holds(*it));
    for (flag, _) in flags {
        let Some(ir) = experiment.unoptimised_ir()? else { break };
        let flag_and_spaces = format!(" {flag} ");
        // C lets `fmin` and `fmax` return either zero, and on them LangRef means no more by `nsz`.
        let is_unjustified = |line: &str| {
            line.contains(&flag_and_spaces)
                && !regex!(r" nsz .*@llvm\.(min|max)num\.").is_match(line)
        };
        let Some(first) = ir.lines().find(|it| is_unjustified(it)) else { continue };
        let edit = |it: &str| it.replacen(&flag_and_spaces, " ", is_unjustified(it).into());
        let text = String::from_iter(ir.split_inclusive('\n').map(edit));
        if experiment.is_cured_by(Input { text: &text, start: Start::Optimiser }, config)? {
            return Ok(Some(flagged_by_front_end(flag, first, seen)));
        }
    }
    Ok(None)
}

fn flagged_by_front_end(flag: &str, line: &str, seen: &Cause) -> Cause {
    let user = seen.pass.as_deref().unwrap_or("A later pass");
    let reason = Reason::confirmed(format!(
        "The source allows no fast-math flags, but the front end emits `{flag}`. {user} relies on \
         it, and without it the kernel is right."
    ));
    let instruction = Reason::confirmed(format!("It is the first to carry `{flag}`."));
    let lines = vec![ListingLine { text: line.into(), marked: true }];
    let cause = Cause {
        instruction: Some(line.trim().into()),
        reasons: Reasons { instruction: Some(instruction), ..Reasons::default() },
        code: Some(Code { stage: Stage::Ir, site: None, lines }),
        ..Cause::default()
    };
    cause.in_component(Component::FrontEnd, reason)
}
