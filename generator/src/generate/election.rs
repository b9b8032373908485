//! Elections: conditions that are kept in a variable, and that hold in at least one known lane.
//!
//! While one is in scope, any statement may branch on it again, or set a value under it and
//! broadcast that value. Repeated branches on one divergent condition invite jump threading and
//! block merging, which must keep the lanes of the wave operations between them together.

use super::value::lane_in_wave;
use super::wave::first_lane_of;
use super::{Builder, Divergent, Local, Position, Role, WaveUniform, unsigned};
use crate::Capability;
use crate::syntax::{Block, Combiner, Expr, Op, Scalar, Stmt, Variable, WaveOp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Election {
    flag: Variable,
    /// A lane that every wave has, and in which the flag is set.
    lane: u32,
}

impl Builder<'_> {
    pub(super) fn elections(&self) -> impl Iterator<Item = Election> {
        self.function.locals.iter().filter_map(|it| match it.role {
            Role::Election(election) => Some(election),
            Role::Plain | Role::LoopCounter => None,
        })
    }

    fn any_election(&mut self) -> Option<Election> {
        self.rng.pick_any(Vec::from_iter(self.elections()))
    }

    /// An election that is in scope, or a new one that is defined in `before`. Every lane of a wave
    /// must reach `at`.
    pub(super) fn election(&mut self, at: Position, before: &mut Block) -> Election {
        if let Some(existing) = self.any_election().filter(|_| self.rng.one_in(2)) {
            return existing;
        }
        let last_wave = (self.kernel.grid.block - 1) % self.lanes() + 1;
        let lane = if self.rng.one_in(4) { self.rng.below(last_wave) } else { 0 };
        let test = self.rng.pick(&[Op::Equal, Op::Equal, Op::LessOrEqual]);
        let mut condition = lane_in_wave(self.lanes()).with(test, unsigned(lane));
        if self.rng.one_in(4) {
            condition = condition.with(Op::LogicalOr, self.condition(at.spec(Divergent, 0)));
        }
        let election = Election { flag: self.new_variable(Scalar::Bool), lane };
        let role = Role::Election(election);
        self.function.locals.push(Local { variable: election.flag, uniformity: Divergent, role });
        before.push(Stmt::assign(election.flag, condition));
        election
    }

    /// A branch in which the elected lanes run `stmt`, now and then after other statements.
    pub(super) fn in_elected_lanes(
        &mut self,
        election: Election,
        stmt: Stmt,
        at: Position,
    ) -> Stmt {
        let inner = self.nested(at, Divergent);
        Stmt::when(Expr::Variable(election.flag), [self.rare_block(inner), vec![stmt]].concat())
    }

    /// A branch with any statements on an election that is in scope, or on its negation.
    pub(super) fn branch_on_election(&mut self, at: Position) -> Stmt {
        let Some(Election { flag, .. }) = self.any_election() else { return self.definition(at) };
        let inner = self.nested(at, Divergent);
        let mut arms = [self.block(inner), self.rare_block(inner)];
        arms.rotate_left(self.rng.one_in(4).into());
        let [then, otherwise] = arms;
        Stmt::If { condition: Expr::Variable(flag), then, otherwise }
    }

    pub(super) fn broadcast_of_any_value(&mut self, at: Position) -> Block {
        let mut block = Block::new();
        let (election, value) = (self.election(at, &mut block), self.operand(Scalar::U32, at));
        self.broadcast_from(election, value, at, &mut block);
        block
    }

    /// Defines a wave-uniform variable in `block`. It is at least the `unsigned` `value` of the
    /// election's known lane, and is the value of some elected lane. Every lane must reach `at`.
    pub(super) fn broadcast_from(
        &mut self,
        election: Election,
        value: Expr,
        at: Position,
        block: &mut Block,
    ) -> Variable {
        let own = self.new_variable(Scalar::U32);
        block.push(Stmt::assign(own, unsigned(0)));
        block.push(self.in_elected_lanes(election, Stmt::assign(own, value), at));
        let own = Expr::Variable(own);
        let shared = match self.rng.below(6) {
            0 if self.config.has(Capability::WaveReduce) => {
                Expr::apply(Op::Wave(WaveOp::Reduce(Combiner::Max, 0)), [own])
            }
            2.. if election.lane == 0 => first_lane_of(own),
            _ => {
                let lane = Expr::whole(Scalar::I32, election.lane as i32);
                own.cast(Scalar::I32).with(Op::ReadLane, lane).cast(Scalar::U32)
            }
        };
        let result = self.define(Scalar::U32, WaveUniform);
        block.push(Stmt::assign(result, shared));
        result
    }
}
