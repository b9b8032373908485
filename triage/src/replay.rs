//! Decides whether a finding is fixed, for `replay`, `bisect`, `git bisect`, baselines and `repro.sh`.
//!
//! It is fixed only if the check that it failed has run again and passed, and the kernel has not gone
//! wrong in some other way instead.

use std::fmt;

use anyhow::Result;
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Artifacts, Oracle, Policy, Symptom, Target, TreeChecker, Verdict};
use wavesmith_runner::{Builder, KERNEL_NAME, Outcome, Program};
use wavesmith_toolchain::{Build, Llc};

use crate::{Finding, Flaky, MatrixEntry};

/// A crash that shows in this many builds in a row is taken to show in all.
const STEADY_BUILDS: u32 = 3;
/// A crash is gone if this many builds in a row pass. One in every other build slips through once in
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

impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.outcome)?;
        self.flaky.iter().try_for_each(|it| write!(f, " ({it})"))
    }
}

impl Replay {
    /// Builds and checks the reproducer of `finding` with `builder`.
    pub fn of(finding: &Finding, builder: &Builder) -> Result<Self> {
        Self::decide(finding, &builder.policy, || {
            let verdict = match finding.symptom.evidence.batch {
                Some(_) => verdict_as_found(finding, builder)?,
                None => finding.program.run_for(builder, &finding.symptom)?,
            };
            outcome(finding, builder, &verdict)
        })
    }

    /// The same with `llc` alone, on the `ir` that the finding's own compiler made of its kernel. A
    /// source still needs that compiler for its reference, and `own` gives it.
    pub fn with_llc(
        finding: &Finding,
        (llc, ir): (&Llc, &str),
        policy: &Policy,
        own: impl FnOnce() -> Result<Builder>,
    ) -> Result<Self> {
        let Finding { program, symptom, config, compiler, .. } = finding;
        let decide = |symbol: &str, check: &dyn Fn(&Artifacts) -> Verdict| {
            Self::decide(finding, policy, || {
                let object = Some(llc.emit_object(ir, config)?.map(Into::into));
                let artifacts = Artifacts::new(symbol, Build { ir: Ok(ir.into()), object });
                Ok(Outcome::of_fix(&check(&artifacts), symptom))
            })
        };
        let Program::Generated(Case { kernel, input }) = program else {
            let builder = own()?;
            let runner = program.runner(&builder)??;
            return decide(runner.symbol(), &|it| runner.check(it));
        };
        // What an atomic may assume was settled by the front end.
        let target = Target { version: &compiler.as_version(), config, policy };
        let symbol = finding.batch()?.map_or(kernel.print(KERNEL_NAME).symbol, |(_, it)| it);
        decide(&symbol, &|it| {
            TreeChecker::new(kernel, std::slice::from_ref(input)).check(target, it)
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

/// How flaky the crash of `finding` is with the `builder` where it has just been seen. It is `None`
/// for any other kind of finding.
pub fn flakiness(finding: &Finding, builder: &Builder) -> Result<Option<Flaky>> {
    let symptom @ Symptom { oracle: Oracle::Crash, .. } = &finding.symptom else { return Ok(None) };
    let attempt = || Ok(Outcome::of(&verdict_as_found(finding, builder)?, symptom));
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
    if symptom.oracle != Oracle::Crash || symptom.is_resource_limit() && outcome == Outcome::Fails {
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

/// The verdict on a whole build of the finding's program, in its batch if it has one.
fn verdict_as_found(finding: &Finding, builder: &Builder) -> Result<Verdict> {
    if finding.symptom.evidence.batch.is_none() {
        return finding.program.run(builder);
    }
    let runner = finding.program.runner(builder)??;
    Ok(runner.check(&finding.build_with(&runner)?))
}

fn outcome(finding: &Finding, builder: &Builder, verdict: &Verdict) -> Result<Outcome> {
    let kernel = finding.program.case().map(|it| &it.kernel);
    Outcome::with_compiler(builder, kernel, verdict, &finding.symptom)
}

/// Gives each of `findings` its outcome with each of `builders`. Generated kernels share one file.
pub fn survey(findings: &mut [Finding], builders: &[Builder]) -> Result<()> {
    for builder in builders {
        let cases = findings.iter().filter_map(|it| it.program.case());
        let mut built = builder.build_all(cases.map(|it| &it.kernel))?.into_iter();
        for finding in findings.iter_mut() {
            let (own, config) = (&finding.config, builder.config.clone());
            // IR has its host and its permissions built in.
            if finding.program.is_ir()
                && (own.host, own.fp_atomics) != (config.host, config.fp_atomics)
            {
                continue;
            }
            let verdict = match finding.program.case().and_then(|it| Some((it, built.next()?))) {
                Some((case, artifacts)) => builder.check(case, &artifacts),
                None => finding.program.run(builder)?,
            };
            let (compiler, outcome) =
                (builder.compiler.name().into(), outcome(finding, builder, &verdict)?);
            finding.matrix.push(MatrixEntry { compiler, config, outcome });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::finding;

    /// The replay of a finding whose builds fail (`x`) and pass (`.`) in this cycle, and their number.
    fn replayed(finding: &Finding, cycle: &str) -> (String, usize) {
        let mut builds = 0;
        let replay = Replay::decide(finding, Policy::built_in(), || {
            builds += 1;
            let fails = cycle.as_bytes()[(builds - 1) % cycle.len()] == b'x';
            Ok(if fails { Outcome::Fails } else { Outcome::Passes })
        });
        (replay.unwrap().to_string(), builds)
    }

    #[test]
    fn a_crash_is_built_until_it_is_clear_how_often_it_comes() {
        let mut crash = finding("sdwa-peephole-crash");
        assert_eq!(replayed(&finding("fmin-leaks-nsz"), ".x"), ("passes".into(), 1));
        assert_eq!(replayed(&crash, "x"), ("fails".into(), 3));
        assert_eq!(replayed(&crash, "."), ("passes".into(), 8));
        assert_eq!(replayed(&crash, "...x").0, "fails (flaky: it showed in 2 of 8 builds)");
        crash.flaky = Some(Flaky { failed: 1, builds: 8 });
        assert_eq!(replayed(&crash, "."), ("passes".into(), 40));
        crash.flaky = Some(Flaky { failed: 0, builds: 8 });
        assert!(replayed(&crash, ".").0.starts_with("inconclusive"));
    }
}
