//! Decides whether a finding is fixed, for `replay`, `bisect`, `git bisect`, baselines and `repro.sh`.
//!
//! It is fixed only if the check that it failed has run again and passed, and the kernel has not gone
//! wrong in some other way instead.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::Capability;
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Artifacts, Class, Oracle, Policy, Symptom, Target, TreeChecker, Verdict};
use wavesmith_runner::{Builder, Outcome, probe};
use wavesmith_toolchain::{Build, Llc};

use crate::Finding;

/// A crash that shows in this many builds running is taken to show in all.
const STEADY_BUILDS: u32 = 3;
/// A crash is gone if this many builds running pass. One in every other build slips through once in
/// 256 replays.
const CLEAN_BUILDS: u32 = 8;
/// The same, for a crash that is known to be flaky.
const CLEAN_BUILDS_IF_FLAKY: u32 = 40;

/// What came of a finding's reproducer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// Whether it still fails.
    pub outcome: Outcome,
    /// Set if it failed in some builds and passed in others.
    pub flaky: Option<Flaky>,
}

/// How often a crash showed when the same input was built again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaky {
    /// The builds that crashed.
    pub failed: u32,
    /// All of them.
    pub builds: u32,
}

impl fmt::Display for Flaky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { failed: 0, builds } => write!(f, "flaky: it did not repeat in {builds} builds"),
            Self { failed, builds } => write!(f, "flaky: it showed in {failed} of {builds} builds"),
        }
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.outcome)?;
        self.flaky.iter().try_for_each(|it| write!(f, " ({it})"))
    }
}

impl Replay {
    /// Builds and checks the reproducer of `finding` with `builder`.
    pub fn of(finding: &Finding, builder: &Builder) -> Result<Self> {
        let Finding { case, symptom, .. } = finding;
        Self::decide(finding, &builder.policy, || {
            let artifacts = match symptom.evidence.batch {
                Some(_) => finding.build_with(builder)?,
                None => builder.build_for(&case.kernel, symptom)?,
            };
            outcome_in(builder, case, symptom, &artifacts)
        })
    }

    /// The same with `llc` alone, on the `ir` that the finding's own compiler made of its kernel.
    pub fn with_llc(finding: &Finding, llc: &Llc, ir: &str, policy: &Policy) -> Result<Self> {
        let Finding { case, symptom, config, compiler, .. } = finding;
        // What an atomic may assume was settled by the front end.
        let version = compiler.as_version();
        let mut checker = TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input));
        Self::decide(finding, policy, || {
            let object = Some(llc.emit_object(ir, config)?.map(Into::into));
            let artifacts = Artifacts::new(&finding.symbol()?, Build { ir: Ok(ir.into()), object });
            let target = Target { version: &version, config, policy };
            Ok(outcome_of(&checker.check(target, &artifacts), symptom))
        })
    }

    fn decide(
        finding: &Finding,
        policy: &Policy,
        attempt: impl FnMut() -> Result<Outcome>,
    ) -> Result<Self> {
        let clean = if finding.flaky.is_some() { CLEAN_BUILDS_IF_FLAKY } else { CLEAN_BUILDS };
        let (outcome, tally) = repeat(&finding.symptom, clean, attempt)?;
        let outcome = match outcome {
            Outcome::Passes if finding.flaky.is_some_and(|it| it.failed == 0) => {
                Outcome::Inconclusive(
                    "the crash never repeated, so its absence shows nothing".into(),
                )
            }
            Outcome::Passes if finding.lacks_its_policy() && policy.is_built_in() => {
                Outcome::Inconclusive(
                    "it was found under another policy; name that with --policy".into(),
                )
            }
            outcome => outcome,
        };
        Ok(Self { outcome, flaky: tally.filter(|it| it.failed > 0) })
    }
}

/// How flaky the crash of `finding` is with the `builder` where it has just been seen.
pub fn flakiness(finding: &Finding, builder: &Builder) -> Result<Option<Flaky>> {
    let Finding { case, symptom, .. } = finding;
    let attempt = || Ok(Outcome::of(&builder.judge(case, &finding.build_with(builder)?), symptom));
    Ok(repeat(symptom, CLEAN_BUILDS, attempt)?.1)
}

/// Makes `attempt` once, or for a crash until it is clear whether that comes always, sometimes or not
/// in `clean` builds. Unless it comes always, the builds are counted.
fn repeat(
    symptom: &Symptom,
    clean: u32,
    mut attempt: impl FnMut() -> Result<Outcome>,
) -> Result<(Outcome, Option<Flaky>)> {
    let mut outcome = attempt()?;
    // Each further build of a hang would take the whole limit.
    if symptom.oracle != Oracle::Crash || symptom.is_limit() && outcome == Outcome::Fails {
        return Ok((outcome, None));
    }
    let mut tally = Flaky { failed: u32::from(outcome == Outcome::Fails), builds: 1 };
    loop {
        match tally {
            Flaky { failed: 0, builds } if builds >= clean || outcome != Outcome::Passes => {
                return Ok((outcome, Some(tally)));
            }
            Flaky { failed: STEADY_BUILDS, builds: STEADY_BUILDS } => {
                return Ok((Outcome::Fails, None));
            }
            Flaky { failed: 1.., builds } if builds >= CLEAN_BUILDS => {
                return Ok((Outcome::Fails, Some(tally)));
            }
            _ => outcome = attempt()?,
        }
        tally.builds += 1;
        tally.failed += u32::from(outcome == Outcome::Fails);
    }
}

/// Whether a valid case shows `symptom` in the `artifacts` that `builder` made of its kernel. The
/// compiler may be one that lacks what the kernel uses.
pub fn outcome_in(
    builder: &Builder,
    case: &Case,
    symptom: &Symptom,
    artifacts: &Artifacts,
) -> Result<Outcome> {
    let verdict = builder.judge(case, artifacts);
    let refused = verdict.symptoms.iter().any(|it| it.oracle == Oracle::Crash);
    let needs = case.kernel.capabilities();
    // An unknown attribute is ignored with a warning, so that only asking can tell.
    if refused || needs.contains(&Capability::AtomicOptions) {
        let has = probe::accepted(&builder.compiler, &builder.config, &needs)?;
        if let Some(missing) = needs.difference(&has).next() {
            return Ok(Outcome::Inconclusive(format!("the compiler lacks {missing}")));
        }
    }
    Ok(outcome_of(&verdict, symptom))
}

/// A broken rule of another oracle leaves the answer standing, if the kernel's results are right.
/// Whole ranges of releases break some such rule with every atomic.
fn outcome_of(verdict: &Verdict, symptom: &Symptom) -> Outcome {
    let is_instead = |it: &&Symptom| {
        it.class == Class::Wrong
            && (it.oracle == symptom.oracle || matches!(it.oracle, Oracle::Value | Oracle::Machine))
    };
    match (Outcome::of(verdict, symptom), verdict.symptoms.iter().find(is_instead)) {
        (Outcome::Passes, Some(other)) => {
            Outcome::Inconclusive(format!("another failure: {}", other.detail))
        }
        (outcome, _) => outcome,
    }
}
