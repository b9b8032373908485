//! Tries a finding on one commit of a bisection. A wrong answer sends the search astray for good, so
//! here a kernel that goes wrong in some other way is no pass.

use anyhow::Result;
use wavesmith_oracle::{Artifacts, Class, Examiner, Oracle, Policy, Symptom, Target, Verdict};
use wavesmith_toolchain::{Build, Llc, Version};

use crate::{Finding, Outcome, Point};

/// What the compiler of `point` makes of the finding.
pub fn at(finding: &Finding, point: &Point) -> Result<Outcome> {
    let Finding { case, symptom, .. } = finding;
    let artifacts = match symptom.evidence.batch {
        Some(_) => point.rebuild(finding)?,
        None => point.build_for(&case.kernel, symptom)?,
    };
    Ok(match point.outcome_in(case, symptom, &artifacts)? {
        Outcome::Inconclusive(reason) => Outcome::Inconclusive(reason),
        _ => strictly(&point.judge(case, &artifacts), symptom),
    })
}

/// What `llc` makes of `ir`, which the finding's own compiler made of its kernel.
pub fn with_llc(finding: &Finding, llc: &Llc, ir: &str, policy: &Policy) -> Result<Outcome> {
    let Finding { case, symptom, config, compiler, .. } = finding;
    let object = llc.emit_object(ir, config)?.map(Into::into);
    let artifacts =
        Artifacts::new(&finding.symbol()?, Build { ir: Ok(ir.into()), object: Some(object) });
    // What an atomic may assume was settled by the front end.
    let version = Version::of_release(compiler.major);
    let mut examiner = Examiner::new(&case.kernel, std::slice::from_ref(&case.input));
    Ok(strictly(
        &examiner.examine(Target { version: &version, config, policy }, &artifacts),
        symptom,
    ))
}

/// A broken rule of another oracle leaves the answer standing, if the kernel's results are right. Whole
/// ranges of releases break some such rule with every atomic.
fn strictly(verdict: &Verdict, symptom: &Symptom) -> Outcome {
    let clouds = |it: &&Symptom| {
        it.class == Class::Wrong
            && (it.oracle == symptom.oracle || matches!(it.oracle, Oracle::Value | Oracle::Machine))
    };
    match (Outcome::of(verdict, symptom), verdict.symptoms.iter().find(clouds)) {
        (Outcome::Passes, Some(other)) => {
            Outcome::Inconclusive(format!("another failure: {}", other.detail))
        }
        (outcome, _) => outcome,
    }
}
