//! Names a function's variables and decides where each is declared.
//!
//! The tree has no declarations, so that shrinking may delete any statement. A variable is declared
//! by its first assignment where that is legal C++ and means the same, and otherwise at the top.

use std::collections::{BTreeMap, BTreeSet};

use super::spelling;
use crate::syntax::{Stmt, Type, Variable, statements};

#[derive(Default)]
pub(super) struct Locals {
    counters: BTreeSet<Variable>,
    hoisted: BTreeSet<Variable>,
    /// Those that their first assignment declares, until it has been printed.
    undeclared: BTreeSet<Variable>,
}

impl Locals {
    pub(super) fn of(parameters: &[Variable], body: &[Stmt]) -> Self {
        let mut locals = Self::default();
        let mut in_scope = parameters.iter().copied().collect();
        locals.scan(body, &mut in_scope, 1, &mut BTreeMap::new());
        let counters = statements(body).filter_map(|stmt| match stmt {
            Stmt::Loop(inner) => Some(inner.counter),
            _ => None,
        });
        locals.counters = counters.collect();
        locals.undeclared.retain(|it| !locals.hoisted.contains(it));
        locals
    }

    /// Hoists each variable that is read before any assignment, or mentioned after the block of
    /// its first assignment has closed.
    fn scan(
        &mut self,
        block: &[Stmt],
        in_scope: &mut BTreeSet<Variable>,
        depth: usize,
        declared_at: &mut BTreeMap<Variable, usize>,
    ) {
        for stmt in block {
            self.hoisted.extend(stmt.read().filter(|it| !in_scope.contains(it)));
            for &variable in stmt.assigned() {
                if in_scope.insert(variable) && declared_at.insert(variable, depth).is_some() {
                    self.hoisted.insert(variable);
                }
                if declared_at.contains_key(&variable) {
                    self.undeclared.insert(variable);
                }
            }
            for inner in stmt.blocks() {
                self.scan(inner, in_scope, depth + 1, declared_at);
            }
        }
        in_scope.retain(|it| declared_at.get(it) != Some(&depth));
    }

    /// Those that start as zero at the top of the function.
    pub(super) fn hoisted(&self) -> Vec<Variable> {
        self.hoisted.iter().copied().collect()
    }

    pub(super) fn name(&self, variable: Variable) -> String {
        let stem = match variable.ty {
            Type::Pointer(_) => 'p',
            Type::Scalar(_) if self.counters.contains(&variable) => 'i',
            Type::Scalar(_) | Type::Vector(..) => 'v',
            Type::Record(_) => 'r',
        };
        format!("{stem}{}", variable.id)
    }

    pub(super) fn declaration(&self, variable: Variable) -> String {
        format!("{} {}", spelling(variable.ty), self.name(variable))
    }

    /// The left side of an assignment to `variable`, which declares it if nothing has.
    pub(super) fn assignee(&mut self, variable: Variable) -> String {
        if self.undeclared.remove(&variable) {
            self.declaration(variable)
        } else {
            self.name(variable)
        }
    }
}
