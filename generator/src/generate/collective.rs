//! The wave operations of libraries, in places that every lane of a wave reaches.

use strum::VariantArray;

use super::value::lane_in_wave;
use super::{Builder, Divergent, Feature, Position, WaveUniform, select, unsigned};
use crate::syntax::{Block, Collective, Combiner, Expr, Op, Scalar, Stmt};

impl Builder<'_> {
    pub(super) fn collective_weight(&self) -> u32 {
        self.swarm.weight(Feature::Collectives) + self.whole_ballot_weight()
    }

    fn whole_ballot_weight(&self) -> u32 {
        let is_statement = self.config.language.needs_whole_waves();
        if is_statement {
            self.swarm.weight(Feature::Ballot) + self.swarm.weight(Feature::LaneMasks)
        } else {
            0
        }
    }

    pub(super) fn collective(&mut self, at: Position) -> Block {
        if self.rng.below(self.collective_weight()) < self.whole_ballot_weight() {
            let is_vote = self.rng.one_in(4);
            let ty = if is_vote { Scalar::Bool } else { self.type_where(Scalar::is_integer) };
            let make = if is_vote { Self::vote } else { Self::mask_value };
            let value = make(self, ty, at.spec(Divergent, 1));
            return vec![Stmt::assign(self.result_variable(ty, at), value)];
        }
        let ty = if self.rng.one_in(6) { Scalar::Bool } else { self.any_type() };
        let Some((collective, moves)) = self.collective_on(ty) else { return Block::new() };
        let (mut operands, lanes) = (vec![self.operand(ty, at)], self.lanes());
        if moves {
            let uniformity = if collective == Collective::Select { Divergent } else { WaveUniform };
            operands.push(match self.rng.one_in(2) {
                true => unsigned(self.rng.pick(&[1, 2, 15, 16, 31, 32, 33, 63]) % lanes),
                false => self.below(lanes, at.spec(uniformity, 0)),
            });
        }
        let value = Expr::apply(Op::Collective(collective), operands.clone());
        let in_range = match collective {
            Collective::Up => lane_in_wave(lanes).with(Op::GreaterOrEqual, operands[1].clone()),
            Collective::Down => lane_in_wave(lanes)
                .with(Op::Add, operands[1].clone())
                .with(Op::Less, unsigned(lanes)),
            _ => return vec![Stmt::assign(self.result_variable(ty, at), value)],
        };
        // In SYCL a value from beyond the wave is unspecified, so it is replaced before any use.
        let shifted = self.new_variable(ty);
        let kept = match self.config.language.needs_whole_waves() {
            true => select(in_range, Expr::Variable(shifted), self.constant(ty)),
            false => Expr::Variable(shifted),
        };
        vec![Stmt::assign(shifted, value), Stmt::assign(self.result_variable(ty, at), kept)]
    }

    /// An operation that the language has for `ty`, and whether it takes a second operand.
    fn collective_on(&mut self, ty: Scalar) -> Option<(Collective, bool)> {
        use Collective::{
            All, Any, Broadcast, Down, ExclusiveScan, InclusiveScan, Reduce, Select, Up, Xor,
        };
        let by = self.rng.pick(Combiner::VARIANTS);
        let unary =
            [Any, All, Reduce(by), InclusiveScan(by), ExclusiveScan(by)].map(|it| (it, false));
        let binary = [Broadcast, Select, Xor, Up, Down].map(|it| (it, true));
        // A library does not say what comes from a lane that the wave lacks.
        let binary = binary.into_iter().filter(|_| self.kernel.grid.has_full_waves());
        let language = self.config.language;
        self.rng.pick_any(unary.into_iter().chain(binary).filter(|&(it, moves)| {
            let types = &[ty.into(), Scalar::U32.into()][..=usize::from(moves)];
            let op = Op::Collective(it);
            op.result(types).is_some() && language.has_operation(op, ty)
        }))
    }
}
