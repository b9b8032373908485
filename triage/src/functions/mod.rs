//! Names the functions of the compiler that are likely at fault, where it has symbols.
//!
//! A crash has a backtrace. For wrong code, [`coverage`] ranks the transformations of the pass at
//! fault, and each is then skipped in turn to see whether that cures the program. Coverage alone names
//! nothing, because it mostly finds the code that handles the faulty function's output. Nor is
//! anything named without a pass, because skipping what prepares that function's input is a cure too.

mod backtrace;
mod coverage;
mod neighbours;
mod traced;

use anyhow::Result;
use wavesmith_oracle::Reason;
use wavesmith_runner::{Builder, Outcome, has_costly_header};
use wavesmith_toolchain::Instrumentation;

use self::coverage::Suspect;
use self::traced::Traced;
use crate::Finding;

/// More names than these are no help.
const MOST_NAMES: usize = 4;

/// The functions that may be skipped for one finding.
const EXPERIMENTS: usize = 24;

/// Those that may follow the first cure. The callers and helpers of a function rank close to it.
const EXPERIMENTS_AFTER_CURE: usize = 8;

/// The experiments that one counts as if it makes the compiler hang.
const COST_OF_HANG: usize = 10;

/// Some functions, the likeliest first, and why they are suspected.
type Named = (Vec<String>, Reason);

impl Finding {
    /// Fills in the functions of its cause, if it has none and some can be named. `builder` is the one
    /// with which it fails. This takes seconds, so it is for a finding that is about to be reported.
    pub fn suspect_functions(&mut self, builder: &Builder) -> Result<()> {
        if self.cause.functions.is_none()
            && let Some((mut names, reason)) = search(self, builder)?
        {
            names.truncate(MOST_NAMES);
            (self.cause.functions, self.cause.reasons.functions) = (Some(names), Some(reason));
        }
        Ok(())
    }
}

fn search(finding: &Finding, builder: &Builder) -> Result<Option<Named>> {
    if let named @ Some(_) = backtrace::functions(finding, builder)? {
        return Ok(named);
    }
    // The search takes dozens of compiles, each of which must be quick and must repeat.
    if finding.reduced
        && finding.flaky.is_none()
        && !finding.symptom.is_resource_limit()
        && !has_costly_header(builder.config.lang)
        && let Some(pass) = &finding.cause.pass
        && let Some(symbols) = builder.compiler.symbols()
        && let Some(traced) = Traced::new(&finding.program, builder, finding)?
    {
        return by_skipping(&traced, coverage::suspects(finding, &traced, pass, &symbols)?);
    }
    Ok(None)
}

/// Those of `suspects` without which the program passes.
fn by_skipping(traced: &Traced, suspects: Vec<Suspect>) -> Result<Option<Named>> {
    let (mut names, mut reason, mut budget) = (Vec::new(), None, EXPERIMENTS);
    for Suspect { function, is_singled_out } in suspects {
        if budget == 0 || names.len() == MOST_NAMES {
            break;
        }
        let skipped = Instrumentation { skipped: Some(function.entry), ..Default::default() };
        let run = traced.run(skipped, &[])?;
        let hangs = run.as_ref().is_some_and(|it| it.hit_limit);
        budget = budget.saturating_sub(if hangs { COST_OF_HANG } else { 1 });
        let name = function.name();
        if run.is_some_and(|it| it.outcome == Outcome::Passes) && !names.contains(&name) {
            names.push(name);
            reason.get_or_insert_with(|| reason_for_cure(is_singled_out));
            budget = budget.min(EXPERIMENTS_AFTER_CURE);
        }
    }
    Ok(reason.map(|reason| (names, reason)))
}

fn reason_for_cure(is_singled_out: bool) -> Reason {
    let cure = "The kernel passes if any one of these is made to return at once, with no result.";
    let path = match is_singled_out {
        true => " The first takes a path that it took for no similar kernel without the fault.",
        false => "",
    };
    Reason::likely(format!("{cure}{path} They may only expose a fault nearby."))
}
