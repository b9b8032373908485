//! Guesses at smaller cases without a compiler.
//!
//! A library's fault tends to lie in one call. So the case is shrunk for as long as the reference
//! still executes a statement like the one at fault, and the compiler is asked only afterwards.

use anyhow::Result;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_generator::syntax::Stmt;
use wavesmith_oracle::{Oracle, Symptom, TreeChecker};
use wavesmith_runner::Builder;

use super::candidate::proposals;
use super::search::{Reduction, Step, search};

/// Ever smaller cases that may show `symptom` as `case` does. There are none unless one operation
/// is at fault.
pub(super) fn guesses(builder: &Builder, case: &Case, symptom: &Symptom) -> Result<Vec<Case>> {
    let site = symptom.evidence.source_site.filter(|_| symptom.oracle != Oracle::Value);
    let Some(culprit) = site.and_then(|it| case.kernel.statements().nth(it as usize)) else {
        return Ok(Vec::new());
    };
    let mut slice = Slice { builder, culprit, best: case.clone(), guesses: Vec::new() };
    search(&mut slice)?;
    Ok(slice.guesses)
}

struct Slice<'a> {
    builder: &'a Builder,
    culprit: &'a Stmt,
    best: Case,
    guesses: Vec<Case>,
}

impl Reduction for Slice<'_> {
    type Pass = Pass;
    type Edit = Edit;
    type Candidate = Case;

    /// The data stays, since it decides which path the library takes.
    fn passes(&self) -> Vec<Pass> {
        Pass::VARIANTS.iter().copied().filter(|&it| it != Pass::Data).collect()
    }

    fn propose(&self, pass: Pass) -> Vec<Edit> {
        proposals(self.builder, &self.best, pass)
    }

    fn apply(&self, edit: &Edit) -> Case {
        self.best.with([edit])
    }

    fn is_promising(&self, case: &Case) -> bool {
        case.size() < self.best.size()
            && case.validate().is_ok()
            && executes(self.builder, case, self.culprit)
    }

    fn has_budget(&self) -> bool {
        true
    }

    fn test(&mut self, mut batch: Vec<(&Edit, Case)>) -> Result<Step> {
        self.best = batch.swap_remove(0).1;
        self.guesses.push(self.best.clone());
        Ok(Step::Shrunk(1))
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
