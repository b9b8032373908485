//! The values of the right IR, in the forms in which a register can hold them.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};
use wavesmith_device::{LaneValue, Operand, Role, Site, Step, StepKind, ValueType};

use super::case::Cases;
use super::number::low_bits;
use super::recording::Port;
use super::slice::{Criterion, Slice};

/// What a value is to the instruction that it is seen at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// Its result, or this many neighbouring elements of it, packed together.
    Result(usize, usize),
    /// The same for its operands, which may be constants or the kernel's arguments.
    Operand(usize, usize),
    /// What a `getelementptr` adds to its pointer.
    Offset,
    /// The lanes that execute it, as a mask.
    ActiveLanes,
}

/// Something that the right IR computes each time that it executes one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RightValue {
    pub site: Site,
    pub source: Source,
    /// How many low bits it leaves out.
    shift: u32,
    pub ty: ValueType,
    /// Whether the wrong word, or the way to it, depends on it.
    pub matters: bool,
    /// Whether it differs between any two lanes, executions or launches.
    pub varies: bool,
    /// Whether it is always 0, 1 or -1, which cure many errors by chance.
    pub is_trivial: bool,
    /// Whether some wave computes it more than once.
    pub repeats: bool,
}

impl RightValue {
    /// Every value that differs from the earlier ones on some launch. Results come before operands,
    /// and otherwise they are in the order of execution.
    pub fn all(cases: &Cases) -> Vec<Self> {
        let own = cases.own();
        let criterion = (&own.errors, Criterion::DataAndControl);
        let has_slice = cases.right.is_some() && own.errors.stop.is_none();
        let slice = has_slice.then(|| Slice::new(&own.right, criterion, |_, _| false));
        let (mut sites, mut values) = (FxHashSet::default(), Vec::new());
        let mut last_lanes = None;
        for step in cases.all.iter().flat_map(|it| &it.right.steps) {
            let starts_block = last_lanes != Some((step.lanes, step.site));
            let next = Site(step.site.0 + u32::from(step.kind != StepKind::Branch));
            last_lanes = Some((step.lanes, next));
            if !sites.insert(step.site) {
                continue;
            }
            let site = step.site;
            let matters = slice.as_ref().is_none_or(|it| it.sites.contains_key(&site));
            let mut add = |source, ty: ValueType| {
                let matters = matters || source == Source::ActiveLanes;
                let whole = Self {
                    site,
                    source,
                    shift: 0,
                    ty,
                    matters,
                    varies: false,
                    is_trivial: false,
                    repeats: false,
                };
                values.push(whole);
                if ty.bits() == 64 && source != Source::ActiveLanes {
                    values.push(Self { shift: 32, ty: ValueType::Integer(32), ..whole });
                }
            };
            packings(step, Port::Output)
                .for_each(|(at, count, ty)| add(Source::Result(at, count), ty));
            packings(step, Port::Input)
                .for_each(|(at, count, ty)| add(Source::Operand(at, count), ty));
            if let Some(right) = cases.right {
                if right.is_pointer_arithmetic(site) && step.outputs.len() == 1 {
                    add(Source::Offset, step.outputs[0].ty);
                }
                if starts_block {
                    add(Source::ActiveLanes, ValueType::Integer(64));
                }
            }
        }
        values.sort_by_key(|it| (!it.matters, matches!(it.source, Source::Operand(..))));
        let mut seen = FxHashSet::default();
        values.retain_mut(|it| seen.insert(it.survey(cases)));
        values
    }

    /// Its value in one lane of an execution of its site.
    pub fn get(&self, step: &Step, lane: usize) -> Option<LaneValue> {
        let packed = |operands: &[Operand]| {
            operands.iter().rfold(LaneValue::default(), |high, it| {
                high.zip(it.values.get(lane), |high, low| high.unbounded_shl(it.width) | low)
            })
        };
        let value = match self.source {
            Source::Result(first, count) => packed(step.outputs.get(first..first + count)?),
            Source::Operand(first, count) => packed(step.inputs.get(first..first + count)?),
            Source::Offset => {
                let (sum, base) = (packed(step.outputs.get(..1)?), packed(step.inputs.get(..1)?));
                LaneValue { bits: sum.bits.wrapping_sub(base.bits), ..sum }
            }
            Source::ActiveLanes => LaneValue::exact(step.lanes.0),
        };
        Some(value.map(|bits| bits >> self.shift & low_bits(self.ty.bits())))
    }

    /// Finds out what kind of value it is, and gives a digest of all its values.
    fn survey(&mut self, cases: &Cases) -> u64 {
        let (mut hasher, mut first) = (FxHasher::default(), None);
        (self.ty.bits(), self.source == Source::ActiveLanes).hash(&mut hasher);
        for (index, case) in cases.all.iter().enumerate() {
            for (_, step) in case.right.at(self.site) {
                (index, step.wave, step.lanes).hash(&mut hasher);
                let executions = case.right.executions(self.site, step.wave);
                self.repeats |= executions.is_some_and(|it| it.of_wave().len() > 1);
                for lane in step.lanes.iter() {
                    let value = self.get(step, lane);
                    self.varies |= *first.get_or_insert(value) != value;
                    value.hash(&mut hasher);
                }
            }
        }
        let is_trivial = |it: LaneValue| it.bits <= 1 || it.bits == low_bits(self.ty.bits());
        self.is_trivial = !self.varies && first.flatten().is_some_and(is_trivial);
        hasher.finish()
    }
}

/// The position, number and joint type of each operand, and of each run of them that fills one or
/// two registers. Of the inputs, only constants are packed.
fn packings(
    step: &Step,
    port: fn(usize) -> Port,
) -> impl Iterator<Item = (usize, usize, ValueType)> {
    let operands = if port(0) == Port::Input(0) { &step.inputs } else { &step.outputs };
    let named = operands
        .iter()
        .enumerate()
        .filter(|(_, it)| it.role != Role::Carried || it.registers.is_none());
    named.flat_map(move |(at, first)| {
        let packed = [2, 4].into_iter().filter_map(move |count| {
            let width = first.width * count as u32;
            let fits = |it: &Operand| {
                it.ty == first.ty && (port(0) == Port::Output(0) || it.registers.is_none())
            };
            let ty = match (first.ty, count) {
                (ValueType::Float(16), 2) => ValueType::HalfPair,
                _ => ValueType::Integer(width),
            };
            let is_packed =
                matches!(width, 16 | 32 | 64) && operands.get(at..at + count)?.iter().all(fits);
            is_packed.then_some((at, count, ty))
        });
        std::iter::once((at, 1, first.ty)).chain(packed)
    })
}
