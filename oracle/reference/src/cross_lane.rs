//! The operations in which the lanes of a wave exchange values.

use wavesmith_device::{Certainty, Device, Fault, LaneMask, Stop, WAVE_SIZE, Word};
use wavesmith_generator::syntax::{Collective, Combiner, Expr, Language, Op};

use crate::expr::Lanes;
use crate::scalar::{Number, Operation};
use crate::wave::TreeWave;

impl TreeWave<'_> {
    pub(crate) fn wave_operation(
        &mut self,
        device: &mut Device,
        op: Op,
        operands: &[Expr],
        lanes: LaneMask,
    ) -> Result<Lanes, Stop> {
        use Collective::{All, Any, ExclusiveScan, InclusiveScan, Reduce};
        let is_whole = lanes == device.shape().live_lanes(self.id);
        if self.program.kernel.language.needs_whole_waves() && !is_whole {
            return Err(Fault::undefined("a group function that only some lanes reach").into());
        }
        let exactly = |bits| Ok(Lanes::splat(Word::exact(bits)));
        let first = &operands[0];
        match op {
            Op::Ballot => exactly(self.decide(device, first, lanes)?.0),
            Op::Collective(Any) => exactly((!self.decide(device, first, lanes)?.is_empty()).into()),
            Op::Collective(All) => exactly((self.decide(device, first, lanes)? == lanes).into()),
            Op::Collective(kind @ (Reduce(by) | InclusiveScan(by) | ExclusiveScan(by))) => {
                let value = self.evaluate(device, first, lanes)?;
                scan(kind, by, self.number_of(first.ty()), &value, lanes)
            }
            _ => self.shuffle(device, op, operands, lanes),
        }
    }

    /// An operation that gives each lane the value of one other.
    fn shuffle(
        &mut self,
        device: &mut Device,
        op: Op,
        operands: &[Expr],
        lanes: LaneMask,
    ) -> Result<Lanes, Stop> {
        let first = lanes.first().unwrap_or(0);
        let (value, selector) = match (op, operands) {
            (Op::Permute, [selector, value]) | (_, [value, selector]) => {
                (value, self.evaluate_exactly(device, selector, lanes)?)
            }
            _ => (&operands[0], Lanes::splat(Word::exact(first as u64))),
        };
        let value = self.evaluate(device, value, lanes)?;
        let may_differ = matches!(op, Op::Permute | Op::Collective(Collective::Select));
        let keeps_own = self.program.kernel.language != Language::Sycl;
        Lanes::compute(lanes, |lane| {
            let given = selector[lane].bits as usize / if op == Op::Permute { 4 } else { 1 };
            if given >= WAVE_SIZE || !may_differ && selector[lane] != selector[first] {
                return Err(Stop::Unspecified);
            }
            let (from, shifts) = match op {
                Op::Collective(Collective::Xor) => (lane ^ given, false),
                Op::Collective(Collective::Up) => (lane.wrapping_sub(given), true),
                Op::Collective(Collective::Down) => (lane + given, true),
                _ => (given, false),
            };
            match from {
                _ if from < WAVE_SIZE && lanes.contains(from) => Ok(value[from]),
                WAVE_SIZE.. if keeps_own => Ok(value[lane]),
                _ if shifts && !keeps_own => Ok(Word { certainty: Certainty::Open, ..value[lane] }),
                _ => Err(Stop::Unspecified),
            }
        })
    }
}

/// A reduction or a scan of integers.
fn scan(
    kind: Collective,
    by: Combiner,
    number: Number,
    value: &Lanes,
    lanes: LaneMask,
) -> Result<Lanes, Stop> {
    let combine = Operation { op: by.into(), first: number, last: number, result: number };
    let largest = (1 << (number.bits - u32::from(number.ty.is_signed()))) - 1;
    let mut total = Word::exact(number.wrap(match by {
        Combiner::Add | Combiner::Or | Combiner::Xor => 0,
        Combiner::And => -1,
        Combiner::Min => largest,
        Combiner::Max => !largest,
    }));
    let running = Lanes::compute(lanes, |lane| {
        let before = total;
        total = combine.apply(&[before, value[lane]])?;
        Ok(if kind == Collective::ExclusiveScan(by) { before } else { total })
    })?;
    Ok(if kind == Collective::Reduce(by) { Lanes::splat(total) } else { running })
}
