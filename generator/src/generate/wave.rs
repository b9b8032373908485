//! Lane masks, and the builtins that move values between lanes.

use strum::VariantArray;
use wavesmith_gpu::WaveSize;

use super::value::lane_in_wave;
use super::{Builder, Divergent, ExprSpec, Feature, Position, WaveUniform, unsigned};
use crate::Capability;
use crate::syntax::{
    Block, Combiner, Dpp, Expr, Op, Permutation, Relation, Route, Scalar, Stmt, WaveOp,
};

pub(super) fn wave(op: WaveOp, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::apply(Op::Wave(op), operands)
}

/// The `unsigned` value of the first active lane.
pub(super) fn first_lane_of(value: Expr) -> Expr {
    Expr::apply(Op::ReadFirstLane, [value.cast(Scalar::I32)]).cast(Scalar::U32)
}

impl Builder<'_> {
    /// An operand may be evaluated in only some lanes, so where that matters a wave operation is a
    /// statement.
    pub(super) fn wave_weight(&self, feature: Feature, spec: ExprSpec) -> u32 {
        let allowed = spec.wave_operations
            && spec.uniformity >= WaveUniform
            && !self.config.language.needs_whole_waves();
        if allowed { self.swarm.weight(feature) } else { 0 }
    }

    pub(super) fn ballot_weight(&self, spec: ExprSpec) -> u32 {
        self.wave_weight(Feature::Ballot, spec) + self.wave_weight(Feature::LaneMasks, spec)
    }

    fn prefers_older_spelling(&mut self) -> bool {
        let newer = self.swarm.weight(Feature::Ballot);
        !self.permits(Feature::Ballot) || self.sometimes(Feature::LaneMasks, newer)
    }

    /// The active lanes in which `vote` holds.
    pub(super) fn mask_of(&mut self, vote: Expr) -> Expr {
        match self.prefers_older_spelling() {
            true => {
                wave(WaveOp::CompareMask(Relation::NotEqual), [vote.cast(Scalar::U32), unsigned(0)])
            }
            false => Expr::apply(Op::Ballot, [vote]),
        }
    }

    fn lane_mask(&mut self, spec: ExprSpec) -> Expr {
        let spec = ExprSpec { uniformity: self.any_uniformity(), ..spec };
        match (self.prefers_older_spelling(), self.rng.one_in(8)) {
            (false, true) => Expr::apply(Op::Ballot, [Expr::whole(Scalar::Bool, 1)]),
            (false, false) => Expr::apply(Op::Ballot, [self.condition(spec)]),
            (true, true) => wave(WaveOp::Exec, []),
            (true, false) => {
                let ty = self.type_where(|it| it.is_fixed() && it.least_bits() >= 32);
                let left = self.value(ty, spec);
                let right = self.next_operand(&left, ty, spec);
                wave(WaveOp::CompareMask(self.rng.pick(Relation::VARIANTS)), [left, right])
            }
        }
    }

    /// Whether `mask` has some lane, or none.
    pub(super) fn any_or_none(&mut self, mask: Expr) -> Expr {
        mask.with(self.rng.pick(&[Op::NotEqual, Op::Equal]), Expr::whole(Scalar::U64, 0))
    }

    /// A condition that is computed from a lane mask.
    pub(super) fn vote(&mut self, _: Scalar, spec: ExprSpec) -> Expr {
        let inverts = spec.uniformity == Divergent && self.config.has(Capability::InverseBallot);
        if inverts && self.sometimes(Feature::LaneMasks, 4) {
            let mask = self.value(Scalar::U64, ExprSpec { uniformity: WaveUniform, ..spec });
            return wave(WaveOp::InverseBallot, [mask]);
        }
        let mask = self.lane_mask(spec);
        self.any_or_none(mask)
    }

    /// A number that is computed from a lane mask.
    pub(super) fn mask_value(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let mask = self.lane_mask(spec);
        let one = || Expr::whole(Scalar::U64, 1);
        let lanes_below =
            one().with(Op::ShiftLeft, lane_in_wave(self.lanes())).with(Op::Subtract, one());
        let value = match self.rng.below(if spec.uniformity == Divergent { 7 } else { 4 }) {
            0 | 1 => mask,
            2 => mask.with(Op::ShiftRight, unsigned(self.lanes() / 2)),
            3 => Expr::apply(Op::PopCount, [mask]),
            4 | 5 if self.swarm.has(Feature::LaneMasks) => self.mbcnt(mask, spec),
            4 => Expr::apply(Op::PopCount, [mask.with(Op::And, lanes_below)]),
            _ => mask.with(Op::ShiftRight, lane_in_wave(self.lanes())),
        };
        value.cast(ty)
    }

    /// `mbcnt` of both halves of `mask`, or of one. With every bit set it is the lane's number.
    fn mbcnt(&mut self, mask: Expr, spec: ExprSpec) -> Expr {
        let mask = if self.rng.one_in(3) { Expr::constant(Scalar::U64, u64::MAX) } else { mask };
        let [low, high] =
            [mask.clone(), mask.with(Op::ShiftRight, unsigned(32))].map(|it| it.cast(Scalar::U32));
        let start = if self.rng.one_in(2) { unsigned(0) } else { self.value(Scalar::U32, spec) };
        match self.rng.below(4) {
            0 => wave(WaveOp::CountLow, [low, start]),
            1 => wave(WaveOp::CountHigh, [high, start]),
            _ => wave(WaveOp::CountHigh, [high, wave(WaveOp::CountLow, [low, start])]),
        }
    }

    /// A value that all lanes get from the active ones, whichever those are.
    pub(super) fn broadcast(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let spec = ExprSpec { uniformity: self.any_uniformity(), ..spec };
        let value = match self.rng.below(4) {
            0 | 1 if self.config.has(Capability::WaveReduce) => {
                let (by, word) = (self.rng.pick(Combiner::VARIANTS), self.word_type());
                let signed = matches!(by, Combiner::Min | Combiner::Max) && self.rng.one_in(2);
                let operand = self.value(if signed { word.signed() } else { word }, spec);
                wave(WaveOp::Reduce(by, self.rng.below(3) as u8), [operand])
            }
            2 => {
                let active = self.mask_of(Expr::whole(Scalar::Bool, 1));
                let last = Expr::whole(Scalar::I32, 63)
                    .with(Op::Subtract, Expr::apply(Op::LeadingZeros, [active]));
                self.value(Scalar::I32, spec).with(Op::ReadLane, last)
            }
            _ => Expr::apply(Op::ReadFirstLane, [self.value(Scalar::I32, spec)]),
        };
        value.cast(ty)
    }

    /// A move between lanes, and the one operation that uses it, which the back end may fuse with it.
    pub(super) fn shuffle(&mut self, at: Position) -> Block {
        let moved = self.new_variable(Scalar::I32);
        let first = Stmt::assign(moved, self.lane_move(at));
        if self.sometimes(Feature::Branches, 8) {
            return vec![first, self.observe_in_branch(moved, Scalar::I32, at)];
        }
        // What comes from an inactive lane is unspecified, so it goes straight to memory.
        if at.control > WaveUniform || !self.kernel.grid.has_full_waves() {
            return vec![first, self.observe(Expr::Variable(moved), Scalar::I32)];
        }
        vec![first, self.define_user(Expr::Variable(moved), Scalar::I32, Divergent, at)]
    }

    /// A swap of rows, with a use of one of its results or of both.
    pub(super) fn lane_swap(&mut self, at: Position) -> Block {
        let spec = at.spec(if self.rng.one_in(4) { self.any_uniformity() } else { Divergent }, 0);
        let first = self.value(Scalar::I32, spec);
        let operands = [first.clone(), self.next_operand(&first, Scalar::I32, spec)];
        let row = self.rng.pick(&[16, 32]);
        let results = self.rng.pick(&[&[0][..], &[1], &[0, 1], &[0, 1]]);
        let swap = |&result| {
            let value = wave(WaveOp::Swap { row, result }, operands.clone());
            Stmt::assign(self.define(Scalar::I32, Divergent), value)
        };
        results.iter().map(swap).collect()
    }

    fn lane_move(&mut self, at: Position) -> Expr {
        let uniformity = if self.rng.one_in(4) { self.any_uniformity() } else { Divergent };
        let spec = at.spec(uniformity, self.rng.below(2));
        let value = self.value(Scalar::I32, spec);
        if self.permits(Feature::Permlanes) && self.sometimes(Feature::Permlanes, 3) {
            return self.permlane(value, at);
        }
        let address = |lane: Expr| lane.with(Op::Multiply, unsigned(4)).cast(Scalar::I32);
        let lanes = self.lanes();
        match self.rng.below(if self.config.language.is_bare() { 11 } else { 3 }) {
            0 => value
                .with(Op::ReadLane, self.below(lanes, at.spec(WaveUniform, 0)).cast(Scalar::I32)),
            kind @ (1 | 2 | 6) => {
                let spec = at.spec(self.any_uniformity(), 0);
                let lane = if kind == 1 { self.below(lanes, spec) } else { self.fixed_partner() };
                match self.config.has(Capability::WaveShuffle) && self.rng.one_in(3) {
                    true => wave(WaveOp::Shuffle, [value, lane]),
                    false => address(lane).with(Op::Permute, value),
                }
            }
            3 => {
                let lane = self.own_lane();
                wave(WaveOp::Scatter, [address(self.turned(lane, lanes)), value])
            }
            4 => wave(WaveOp::Swizzle(0x8000 | self.rng.below(256) as u16), [value]),
            5 => wave(WaveOp::Swizzle(self.rng.below(0x8000) as u16), [value]),
            _ => {
                // The identity of the next operation lets the move be folded into it.
                let identities = [0, 0, 0, -1, 1, i32::MAX, i32::MIN];
                let old = match self.rng.below(4) {
                    0 => self.next_operand(&value, Scalar::I32, spec),
                    _ => Expr::whole(Scalar::I32, self.rng.pick(&identities)),
                };
                wave(WaveOp::Dpp(self.dpp()), [old, value])
            }
        }
    }

    /// The lane's number. A library gets it from `mbcnt`, and the compiler knows that spelling.
    fn own_lane(&mut self) -> Expr {
        if !self.permits(Feature::LaneMasks) || self.rng.one_in(3) {
            return lane_in_wave(self.lanes());
        }
        let low = wave(WaveOp::CountLow, [unsigned(u32::MAX), unsigned(0)]);
        match self.kernel.grid.wave == WaveSize::Wave32 && self.rng.one_in(2) {
            true => low,
            false => wave(WaveOp::CountHigh, [unsigned(u32::MAX), low]),
        }
    }

    /// `lane` modulo `width` after an addition or an xor, which permutes the first `width` lanes.
    fn turned(&mut self, lane: Expr, width: u32) -> Expr {
        let op = self.rng.pick(&[Op::Xor, Op::Add]);
        lane.with(op, unsigned(self.rng.below(width))).with(Op::And, unsigned(width - 1))
    }

    /// A lane that follows from the lane's own number, mostly within a segment of the wave. The
    /// compiler may turn a shuffle from it into DPP, a swizzle or a permlane.
    fn fixed_partner(&mut self) -> Expr {
        let (lane, lanes) = (self.own_lane(), self.lanes());
        let width = lanes >> self.rng.below(5);
        let mut within = self.turned(lane.clone(), width);
        if self.rng.one_in(3) {
            let op = self.rng.pick(&[Op::And, Op::Or]);
            within = within.with(op, unsigned(self.rng.below(width)));
        }
        let mut segment = lane.with(Op::And, unsigned(lanes - width));
        if self.rng.one_in(4) {
            segment = segment.with(Op::Xor, unsigned(self.rng.below(lanes / width) * width));
        }
        segment.with(Op::Or, within)
    }

    fn permlane(&mut self, value: Expr, at: Position) -> Expr {
        let [crosses, fetches_inactive, zero_fill] = [2, 4, 4].map(|odds| self.rng.one_in(odds));
        let row =
            |is_variable| Permutation::Row { crosses, is_variable, fetches_inactive, zero_fill };
        let mut choices =
            vec![row(false), row(false), row(true), Permutation::Octet(self.rng.below(1 << 24))];
        choices
            .extend((self.kernel.grid.wave == WaveSize::Wave64).then_some(Permutation::OtherHalf));
        choices.retain(|it| self.config.runs(it.needs()));
        let permutation = self.rng.pick(&choices);
        let Permutation::Row { is_variable, .. } = permutation else {
            return wave(WaveOp::Permute(permutation), [value]);
        };
        let mut operands =
            vec![self.next_operand(&value, Scalar::I32, at.spec(Divergent, 0)), value];
        let uniformities = if is_variable { &[Divergent][..] } else { &[WaveUniform; 2] };
        operands.extend(uniformities.iter().map(|&it| self.value(Scalar::U32, at.spec(it, 0))));
        wave(WaveOp::Permute(permutation), operands)
    }

    pub(super) fn dpp(&mut self) -> Dpp {
        let (by, sources) = (self.rng.range(1..=15) as u8, self.rng.below(256) as u8);
        let mut routes = vec![
            Route::RowRight(by),
            Route::RowLeft(by),
            Route::RowRotateRight(by),
            Route::Quad(sources),
            Route::WaveLeft,
            Route::WaveRotateLeft,
            Route::WaveRight,
            Route::WaveRotateRight,
            Route::RowMirror,
            Route::HalfRowMirror,
            Route::Broadcast15,
            Route::Broadcast31,
            Route::RowShare(sources % 16),
            Route::RowXor(by),
        ];
        routes.retain(|it| self.config.runs_route(*it));
        let route = self.rng.pick(&routes);
        let [rows, banks] =
            [(); 2].map(|()| if self.rng.one_in(3) { self.rng.below(16) as u8 } else { 15 });
        // The manual does not say what the rows before a broadcast's source receive.
        let reached = match route {
            Route::Broadcast15 => 0b1110,
            Route::Broadcast31 => 0b1100,
            _ => 0b1111,
        };
        Dpp { route, rows: rows & reached, banks, zero_fill: self.rng.one_in(2) }
    }
}
