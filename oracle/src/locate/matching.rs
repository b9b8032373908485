//! Pairs the executions of an operand in the wrong code with those of a value in the right IR.

use wavesmith_device::{LaneMask, LaneValue, Operand, Role, Step, ValueType, WaveId};
use wavesmith_gpu::MAX_LANES;

use super::number::{Format, floats, low_bits, sign_extend};
use super::recording::{Executions, Recording};
use super::right::{RightValue, Source};

/// How a value lies in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// In its low bits. A wider value is truncated.
    Low,
    HighHalf,
    ZeroExtended,
    SignExtended,
    /// Each active lane has its bit of a mask.
    LaneBit,
}

/// A claim that an operand of the wrong code holds, or should hold, a value of the right IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Match {
    pub value: RightValue,
    pub fit: Fit,
    /// Whether it holds the opposite truth value, or the float of the opposite sign.
    pub is_negated: bool,
    /// Whether it holds the value's last, as after a loop. Otherwise a lane's executions pair up in
    /// order, and any further ones with the last.
    pub is_last: bool,
}

/// The part of an operand that a match covers, in one lane of one execution.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub lane: usize,
    /// The position of the part in the operand.
    pub shift: u32,
    pub ty: ValueType,
    pub actual: LaneValue,
    pub expected: LaneValue,
    /// Whether the lane has gone round a loop more often than it does in the right IR.
    pub is_extra: bool,
}

impl Pair {
    /// The bits that the right IR fixes.
    fn known(&self) -> u64 {
        low_bits(self.ty.bits()) & !(self.expected.open | self.expected.undefined)
    }

    pub fn wrong_bits(&self) -> u64 {
        let differing =
            (self.actual.bits ^ self.expected.bits | self.actual.undefined) & self.known();
        if self.expected.open == 0 {
            return differing;
        }
        // Every bit of a NaN's fraction is open, yet they must not all be zero.
        let elements = floats(self.ty, self.expected.bits).zip(floats(self.ty, self.actual.bits));
        let mut lost =
            elements.map(|((it, expected), (_, actual))| it.is_nan(expected) && !it.is_nan(actual));
        if lost.any(|it| it) { low_bits(self.ty.bits()) } else { differing }
    }

    pub fn is_wrong(&self) -> bool {
        self.wrong_bits() != 0
    }

    /// `whole`, with the expected value in this part.
    pub fn correct(&self, whole: LaneValue) -> LaneValue {
        let mask = low_bits(self.ty.bits()) << self.shift;
        whole.zip(self.expected, |whole, part| whole & !mask | part << self.shift)
    }
}

impl Match {
    /// The ways in which `operand` could hold `value`, the plainest first.
    pub fn all(value: RightValue, operand: &Operand) -> impl Iterator<Item = Self> {
        let (width, room) = (value.ty.bits(), operand.width);
        let is_mask = operand.lanes.is_none() && room == 64;
        let fits: &[Fit] = match value.source {
            Source::ActiveLanes if is_mask => &[Fit::Low],
            Source::ActiveLanes => &[],
            _ if width == 1 && is_mask => &[Fit::LaneBit],
            _ if operand.role == Role::Exec || room == 1 && width > 1 => &[],
            _ if width >= room => &[Fit::Low],
            _ if width == 1 => &[Fit::ZeroExtended, Fit::SignExtended],
            _ if 2 * width == room => {
                &[Fit::Low, Fit::HighHalf, Fit::ZeroExtended, Fit::SignExtended]
            }
            _ => &[Fit::Low, Fit::ZeroExtended, Fit::SignExtended],
        };
        let negates =
            width == 1 || matches!(value.ty, ValueType::Float(_)) && value.ty == operand.ty;
        let options = |is_possible| [false, true].into_iter().filter(move |&it| is_possible || !it);
        options(negates).flat_map(move |is_negated| {
            options(value.repeats).flat_map(move |is_last| {
                fits.iter().map(move |&fit| Self { value, fit, is_negated, is_last })
            })
        })
    }

    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    /// The type of the part of `operand` that it covers.
    pub fn ty(&self, operand: &Operand) -> ValueType {
        let width = match self.fit {
            Fit::Low => self.value.ty.bits().min(operand.width),
            Fit::HighHalf | Fit::LaneBit => self.value.ty.bits(),
            Fit::ZeroExtended | Fit::SignExtended => operand.width,
        };
        let is_float = |it: &ValueType| it.bits() == width && Format::of(*it).is_some();
        [self.value.ty, operand.ty].into_iter().find(is_float).unwrap_or(ValueType::Integer(width))
    }

    fn expected(&self, step: &Step, lane: usize) -> Option<LaneValue> {
        let (mut value, width) = (self.value.get(step, lane)?, self.value.ty.bits());
        value.bits ^= u64::from(self.is_negated) << (width - 1);
        Some(if self.fit == Fit::SignExtended {
            value.map(|it| sign_extend(it, width))
        } else {
            value
        })
    }
}

/// Follows one match through one run, in which it must see every execution of the operand in turn.
pub(super) struct Pairing<'a> {
    claim: Match,
    right: &'a Recording,
    /// How often each wave, and each of its lanes, has executed the operand's instruction.
    counts: Vec<(WaveId, usize, [u32; MAX_LANES])>,
}

impl<'a> Pairing<'a> {
    pub fn new(claim: Match, right: &'a Recording) -> Self {
        Self { claim, right, counts: Vec::new() }
    }

    /// The lanes of the next execution for which the right IR fixes a value.
    pub fn next<'s>(
        &mut self,
        step: &Step,
        operand: &'s Operand,
    ) -> impl Iterator<Item = Pair> + use<'a, 's> {
        let index = self.counts.iter().position(|it| it.0 == step.wave).unwrap_or_else(|| {
            self.counts.push((step.wave, 0, [0; _]));
            self.counts.len() - 1
        });
        let (claim, right, active) = (self.claim, self.right, step.lanes);
        let (_, of_wave, of_lanes) = self.counts[index];
        self.counts[index].1 += 1;
        active.iter().for_each(|lane| self.counts[index].2[lane] += 1);

        let executions = right.executions(claim.value.site, step.wave);
        let is_mask = claim.value.source == Source::ActiveLanes;
        let expected = move |lane: usize| {
            if is_mask {
                let steps = executions.map_or(&[][..], |it| it.of_wave());
                let step = if claim.is_last { steps.last() } else { steps.get(of_wave) };
                return Some(LaneValue::exact(step.map_or(0, |&it| right.steps[it].lanes.0)));
            }
            if !active.contains(lane) {
                return (operand.role == Role::Exec).then_some(LaneValue::exact(0));
            }
            let steps = executions?.of_lane(lane);
            let nth = steps.get(of_lanes[lane] as usize).filter(|_| !claim.is_last);
            let step = &right.steps[*nth.or(steps.last())?];
            claim.expected(step, lane).filter(|_| step.lanes.contains(lane))
        };
        let lanes = match operand.role {
            _ if is_mask => LaneMask::only(0),
            Role::Exec => LaneMask::ALL,
            _ => operand.lanes.unwrap_or(active),
        };
        let ty = claim.ty(operand);
        lanes.iter().filter_map(move |lane| {
            let shift = match claim.fit {
                Fit::LaneBit => lane as u32,
                Fit::HighHalf => ty.bits(),
                _ => 0,
            };
            let actual = operand.values.get(lane).map(|bits| bits >> shift & low_bits(ty.bits()));
            let expected = expected(lane)?.map(|bits| bits & low_bits(ty.bits()));
            let is_past = |it: &Executions| of_lanes[lane] as usize >= it.of_lane(lane).len();
            let is_extra = claim.value.repeats && !claim.is_last && executions.is_some_and(is_past);
            Some(Pair { lane, shift, ty, actual, expected, is_extra }).filter(|it| it.known() != 0)
        })
    }
}
