//! Guesses at smaller cases without a compiler.
//!
//! A library's fault tends to lie in one call. So the case is shrunk for as long as the reference
//! still executes a statement like the one at fault, and the compiler is asked only afterwards.

use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Pass};
use wavesmith_generator::syntax::Stmt;
use wavesmith_oracle::{Oracle, TreeChecker};
use wavesmith_runner::Builder;

use super::Failing;
use super::reduce::observe;

/// Ever smaller cases that may fail as `failing` does. There are none unless one operation is at
/// fault.
pub(super) fn guesses(Failing { builder, case, symptom }: &Failing) -> Vec<Case> {
    let site = symptom.evidence.source_site.filter(|_| symptom.oracle != Oracle::Value);
    let Some(culprit) = site.and_then(|it| case.kernel.statements().nth(it as usize)) else {
        return Vec::new();
    };
    let keeps_culprit = |it: &Case| it.validate().is_ok() && executes(builder, it, culprit);
    let (mut best, mut trail) = (case.clone(), Vec::new());
    loop {
        let before = trail.len();
        // The data stays, since it decides which path the library takes.
        for pass in Pass::VARIANTS.iter().filter(|&&it| it != Pass::Data) {
            let mut failed = 0;
            loop {
                let edits = pass.propose(&best, &|case, array| observe(builder, case, array));
                let mut candidates =
                    edits.iter().map(|it| best.with([it])).enumerate().skip(failed);
                let Some(found) =
                    candidates.find(|(_, it)| it.size() < best.size() && keeps_culprit(it))
                else {
                    break;
                };
                (failed, best) = found;
                trail.push(best.clone());
            }
        }
        if trail.len() == before {
            return trail;
        }
    }
}

fn executes(builder: &Builder, case: &Case, wanted: &Stmt) -> bool {
    let statements: Vec<&Stmt> = case.kernel.statements().collect();
    if !statements.iter().any(|it| is_like(it, wanted)) {
        return false;
    }
    let mut checker = TreeChecker::new(&case.kernel, std::slice::from_ref(&case.input));
    let trials = checker.trials(builder.target());
    let mut visited = trials.iter().flat_map(|it| &it.reference().visited);
    visited.any(|site| is_like(statements[site.0 as usize], wanted))
}

/// Whether the two would call the same function of a library in the same way.
fn is_like(ours: &Stmt, theirs: &Stmt) -> bool {
    let call =
        |stmt: &Stmt| stmt.atomic().map(|it| (it.family, it.op, it.order, it.scope, it.element()));
    if call(theirs).is_some() { call(ours) == call(theirs) } else { ours == theirs }
}
