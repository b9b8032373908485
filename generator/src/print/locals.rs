//! Names a function's variables and decides where each is declared.
//!
//! The tree has no declarations, so that shrinking may delete any statement. A variable is declared
//! by its first assignment where that is legal C++ and means the same, and otherwise at the top.

use std::collections::{BTreeMap, BTreeSet};

use super::spelling;
use crate::syntax::{Stmt, Type, Variable};

#[derive(Default)]
pub(super) struct Locals {
    counters: BTreeSet<Variable>,
    hoisted: BTreeSet<Variable>,
    /// Those that their first assignment declares, until it has been printed.
    undeclared: BTreeSet<Variable>,
    /// What the scan has seen assigned in the blocks that are open, and how deep each first was.
    in_scope: BTreeSet<Variable>,
    declared_at: BTreeMap<Variable, usize>,
}

impl Locals {
    pub(super) fn of(parameters: &[Variable], body: &[Stmt]) -> Self {
        let mut locals = Self { in_scope: parameters.iter().copied().collect(), ..Self::default() };
        locals.scan(body, 1);
        locals.undeclared.retain(|it| !locals.hoisted.contains(it));
        locals
    }

    /// Hoists each variable that is read before any assignment, or mentioned after the block of
    /// its first assignment has closed.
    fn scan(&mut self, block: &[Stmt], depth: usize) {
        for stmt in block {
            if let Stmt::Loop(inner) = stmt {
                self.counters.insert(inner.counter);
            }
            self.hoisted.extend(stmt.read().filter(|it| !self.in_scope.contains(it)));
            for &it in stmt.assigned() {
                if self.in_scope.insert(it) && self.declared_at.insert(it, depth).is_some() {
                    self.hoisted.insert(it);
                }
                if self.declared_at.contains_key(&it) {
                    self.undeclared.insert(it);
                }
            }
            stmt.blocks().into_iter().for_each(|inner| self.scan(inner, depth + 1));
        }
        self.in_scope.retain(|it| self.declared_at.get(it) != Some(&depth));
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
        let declares = self.undeclared.remove(&variable);
        if declares { self.declaration(variable) } else { self.name(variable) }
    }
}
