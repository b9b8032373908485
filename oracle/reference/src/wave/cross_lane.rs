//! The operations in which the lanes of a wave exchange values.

use wavesmith_device::{Certainty, LaneMask, Stop, Word};
use wavesmith_generator::syntax::{
    Collective, Combiner, Dpp, Expr, Language, Op, Permutation, Route, WaveOp,
};

use super::expr::{Lanes, per_lane, splat, uniform};
use super::{Executor, Result, undefined};
use crate::scalar::{Number, Operation};

const OPEN: Word = Word { bits: 0, certainty: Certainty::Open };

impl Executor<'_, '_> {
    pub(super) fn wave_operation(
        &mut self,
        op: Op,
        operands: &[Expr],
        lanes: LaneMask,
    ) -> Result<Lanes> {
        use Collective::{All, Any, ExclusiveScan, InclusiveScan, Reduce};
        let is_whole = lanes == self.device.shape().live_lanes(self.id);
        if self.program.kernel.language.needs_whole_waves() && !is_whole {
            return undefined("a group function that only some lanes reach");
        }
        if let Op::Wave(op) = op
            && op != WaveOp::Shuffle
        {
            return match (op, operands) {
                (WaveOp::WholeWave, [value]) => self.whole_wave(value, lanes),
                (WaveOp::SetInactive, [active, inactive]) => {
                    self.set_inactive(active, inactive, lanes)
                }
                _ => self.wave_builtin(op, operands, lanes),
            };
        }
        let exactly = |bits| Ok(uniform(bits));
        let first = &operands[0];
        match op {
            Op::Ballot => exactly(self.decide(first, lanes)?.0),
            Op::Collective(Any) => exactly((!self.decide(first, lanes)?.is_empty()).into()),
            Op::Collective(All) => exactly((self.decide(first, lanes)? == lanes).into()),
            Op::Collective(kind @ (Reduce(by) | InclusiveScan(by) | ExclusiveScan(by))) => {
                let value = self.evaluate(first, lanes)?;
                scan(kind, by, self.number_of(first.ty()), &value, lanes)
            }
            _ => self.shuffle(op, operands, lanes),
        }
    }

    fn whole_wave(&mut self, value: &Expr, lanes: LaneMask) -> Result<Lanes> {
        self.outside_whole_wave = lanes;
        self.evaluate(value, LaneMask::lowest(self.device.shape().wave.lanes()))
    }

    fn set_inactive(&mut self, active: &Expr, inactive: &Expr, all: LaneMask) -> Result<Lanes> {
        let lanes = self.outside_whole_wave;
        let (active, inactive) = (self.evaluate(active, lanes)?, self.evaluate(inactive, all)?);
        per_lane(all, |lane| Ok(if lanes.contains(lane) { active[lane] } else { inactive[lane] }))
    }

    fn wave_builtin(&mut self, op: WaveOp, operands: &[Expr], lanes: LaneMask) -> Result<Lanes> {
        let values = self.evaluate_all(operands, lanes)?;
        let is_exact = |it: &Lanes| lanes.iter().all(|lane| it[lane].certainty == Certainty::Exact);
        let first_lane = lanes.first().unwrap_or(0);
        let is_uniform =
            |it: &Lanes| is_exact(it) && lanes.iter().all(|lane| it[lane] == it[first_lane]);
        let size = self.device.shape().wave.lanes();
        let read =
            |value: &Lanes, from: usize| if lanes.contains(from) { value[from] } else { OPEN };
        match (op, &values[..]) {
            (WaveOp::Exec, _) => Ok(uniform(lanes.0)),
            (WaveOp::CompareMask(relation), [a, b]) => {
                let holds =
                    self.in_each_lane(self.operation(relation.into(), operands), &[a, b], lanes)?;
                let mask = Word::exact(lanes.filter(|lane| holds[lane].bits != 0).0);
                Ok(splat(if is_exact(&holds) { mask } else { OPEN }))
            }
            (WaveOp::Reduce(by, _), [value]) => {
                scan(Collective::Reduce(by), by, self.number_of(operands[0].ty()), value, lanes)
            }
            (WaveOp::ScalarAssembly(by), [a, b]) if [a, b].into_iter().all(is_uniform) => {
                self.in_each_lane(self.operation(by.into(), operands), &[a, b], lanes)
            }
            (WaveOp::ScalarAssembly(_), _) => Err(Stop::Unspecified),
            (WaveOp::Swizzle(pattern), [value]) => {
                per_lane(lanes, |lane| Ok(read(value, swizzle_source(pattern.into(), lane))))
            }
            (WaveOp::Dpp(dpp), [old, value]) => per_lane(lanes, |lane| {
                Ok(dpp_result(dpp, [lane, size], old[lane], |from| read(value, from)))
            }),
            (WaveOp::Swap { row, result }, [first, second]) => per_lane(lanes, |lane| {
                let partner = lane ^ usize::from(row);
                match (result, lane < partner) {
                    _ if !lanes.contains(partner) => Err(Stop::Unspecified),
                    (0, true) => Ok(first[lane]),
                    (0, false) => Ok(second[partner]),
                    (_, true) => Ok(first[partner]),
                    (_, false) => Ok(second[lane]),
                }
            }),
            (WaveOp::Permute(permutation), values) => per_lane(lanes, |lane| {
                let (value, selectors) = match values {
                    [_, value, selectors @ ..] | [value, selectors @ ..] => (value, selectors),
                    [] => return Err(Stop::Unspecified),
                };
                let table = match selectors {
                    _ if !selectors.iter().all(is_exact) => return Err(Stop::Unspecified),
                    [own] => own[lane].bits,
                    [low, high] if is_uniform(low) && is_uniform(high) => {
                        (low[lane].bits | high[lane].bits << 32) >> (lane % 16 * 4)
                    }
                    [] => 0,
                    _ => return Err(Stop::Unspecified),
                };
                Ok(read(value, permuted(permutation, lane, table as usize)))
            }),
            _ if !is_exact(&values[0]) => Err(Stop::Unspecified),
            (WaveOp::Scatter, [address, value]) => per_lane(lanes, |lane| {
                let target =
                    |from: usize| self.reached(from, address[from].bits as usize / 4 % size);
                let is_valid = |from: usize| {
                    address[from].bits % 4 == 0 && address[from].bits < 4 * size as u64
                };
                // The hardware ignores an address's other bits, so an invalid one can still overwrite a lane.
                let senders = lanes.filter(|from| target(from) == lane);
                let only =
                    senders.first().filter(|&it| senders == LaneMask::only(it) && is_valid(it));
                Ok(only.map_or(OPEN, |it| value[it]))
            }),
            (_, [mask, start]) => per_lane(lanes, |lane| {
                let half = if op == WaveOp::CountHigh { 32 } else { 0 };
                let count = (mask[lane].bits << half & LaneMask::lowest(lane).0).count_ones();
                let bits = (start[lane].bits as u32).wrapping_add(count).into();
                Ok(Word { bits, ..start[lane] })
            }),
            (_, [mask]) if is_uniform(mask) => {
                per_lane(lanes, |lane| Ok(Word::exact(mask[lane].bits >> lane & 1)))
            }
            _ => Err(Stop::Unspecified),
        }
    }

    /// The lane that the LDS unit takes `named` to be, in a permute of `lane`.
    fn reached(&self, lane: usize, named: usize) -> usize {
        let reach = self.device.shape().generation.permute_lanes();
        lane / reach * reach + named % reach
    }

    /// An operation that gives each lane the value of one other.
    fn shuffle(&mut self, op: Op, operands: &[Expr], lanes: LaneMask) -> Result<Lanes> {
        let first = lanes.first().unwrap_or(0);
        let (value, selector) = match (op, operands) {
            (Op::Permute, [selector, value]) | (_, [value, selector]) => {
                (value, self.evaluate_exactly(selector, lanes)?)
            }
            _ => (&operands[0], uniform(first as u64)),
        };
        let value = self.evaluate(value, lanes)?;
        let may_differ = matches!(
            op,
            Op::Permute | Op::Wave(WaveOp::Shuffle) | Op::Collective(Collective::Select)
        );
        let size = self.device.shape().wave.lanes();
        let keeps_own = self.program.kernel.language != Language::Sycl;
        per_lane(lanes, |lane| {
            let given = selector[lane].bits as usize / if op == Op::Permute { 4 } else { 1 };
            if given >= size || !may_differ && selector[lane] != selector[first] {
                return Err(Stop::Unspecified);
            }
            let (from, shifts) = match op {
                Op::Collective(Collective::Xor) => (lane ^ given, false),
                Op::Collective(Collective::Up) => (lane.wrapping_sub(given), true),
                Op::Collective(Collective::Down) => (lane + given, true),
                Op::Permute if self.program.kernel.language.is_bare() => {
                    (self.reached(lane, given), false)
                }
                _ => (given, false),
            };
            match from {
                _ if from < size && lanes.contains(from) => Ok(value[from]),
                _ if from >= size && keeps_own => Ok(value[lane]),
                _ if shifts && !keeps_own => Ok(Word { certainty: Certainty::Open, ..value[lane] }),
                _ if matches!(op, Op::ReadLane | Op::Permute | Op::Wave(_)) => Ok(OPEN),
                _ => Err(Stop::Unspecified),
            }
        })
    }
}

fn in_quad(sources: usize, lane: usize) -> usize {
    lane / 4 * 4 + (sources >> (lane % 4 * 2)) % 4
}

fn permuted(permutation: Permutation, lane: usize, selector: usize) -> usize {
    match permutation {
        Permutation::Row { crosses, .. } => {
            ((lane / 16) ^ usize::from(crosses)) * 16 + selector % 16
        }
        Permutation::OtherHalf => (lane + 32) % 64,
        Permutation::Octet(sources) => lane / 8 * 8 + (sources as usize >> (lane % 8 * 3)) % 8,
    }
}

fn swizzle_source(pattern: usize, lane: usize) -> usize {
    let field = |at: usize| (pattern >> (5 * at)) % 32;
    if pattern >= 0x8000 {
        in_quad(pattern, lane)
    } else {
        lane / 32 * 32 + ((lane & field(0) | field(1)) ^ field(2))
    }
}

/// What `lane` gets in a wave of `size` lanes.
fn dpp_result(dpp: Dpp, [lane, size]: [usize; 2], old: Word, read: impl Fn(usize) -> Word) -> Word {
    let Dpp { route, rows, banks, zero_fill } = dpp;
    let (row, column) = (lane / 16, lane % 16);
    if rows >> row & 1 == 0 || banks >> (column / 4) & 1 == 0 {
        return old;
    }
    let in_row = |column: usize| (column < 16).then(|| 16 * row + column);
    let source = match route {
        Route::Quad(sources) => Some(in_quad(sources.into(), lane)),
        Route::RowLeft(by) => in_row(column + usize::from(by)),
        Route::RowRight(by) => in_row(column.wrapping_sub(by.into())),
        Route::RowRotateRight(by) => in_row(column.wrapping_sub(by.into()) % 16),
        Route::WaveLeft => (lane + 1 < size).then_some(lane + 1),
        Route::WaveRotateLeft => Some((lane + 1) % size),
        Route::WaveRight => (lane > 0).then(|| lane - 1),
        Route::WaveRotateRight => Some((lane + size - 1) % size),
        Route::RowMirror => in_row(15 - column),
        Route::HalfRowMirror => in_row(column / 8 * 8 + 7 - column % 8),
        Route::RowShare(column) => in_row(column.into()),
        Route::RowXor(mask) => in_row(column ^ usize::from(mask)),
        Route::Broadcast15 if row > 0 => Some(16 * row - 1),
        Route::Broadcast31 if row > 1 => Some(31),
        Route::Broadcast15 | Route::Broadcast31 => return OPEN,
    };
    source.map_or(if zero_fill { Word::exact(0) } else { old }, read)
}

/// A reduction or a scan of integers.
fn scan(
    kind: Collective,
    by: Combiner,
    number: Number,
    value: &Lanes,
    lanes: LaneMask,
) -> Result<Lanes> {
    let combine = Operation { op: by.into(), first: number, last: number, result: number };
    let mut total = Word::exact(number.wrap(match by {
        Combiner::Add | Combiner::Or | Combiner::Xor => 0,
        Combiner::And => -1,
        Combiner::Min => *number.range().end(),
        Combiner::Max => *number.range().start(),
    }));
    let running = per_lane(lanes, |lane| {
        let before = total;
        total = combine.apply(&[before, value[lane]])?;
        Ok(if kind == Collective::ExclusiveScan(by) { before } else { total })
    })?;
    Ok(if kind == Collective::Reduce(by) { splat(total) } else { running })
}
