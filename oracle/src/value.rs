//! The `value` oracle checks that compiled code terminates without a fault, and leaves values in
//! memory that the source allows.

use std::ops::Range;

use wavesmith_device::{
    Access, Certainty, Event, Execution, Halt, LaneAccess, Place, Segment, Stop, Word,
};
use wavesmith_generator::print::literal;
use wavesmith_generator::syntax::{Constant, Scalar};

use crate::{Class, Difference, Mark, Oracle, RuleName, Stage, Symptom, Unchecked};

const SHOWN_DIFFERENCES: usize = 8;
/// The bytes that are skipped at once where two executions agree.
const BLOCK: usize = 128;

/// A global allocation, with the name and type that it has in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// The name of the allocation.
    pub name: String,
    /// The address of its first element.
    pub address: u64,
    /// The type of its elements.
    pub element: Scalar,
    /// The size of an element in bytes.
    pub size: usize,
}

/// Checks how `actual`, an execution of `stage`, ended and what it left in memory. The result is an
/// error if the executor could not finish it.
pub(crate) fn check(
    stage: Stage,
    views: &[View],
    expected: &Execution,
    actual: &Execution,
) -> Result<Option<Symptom>, Unchecked> {
    let Some(Halt { stop, site, .. }) = &actual.halt else {
        return Ok(compare(stage, views, expected, actual));
    };
    let (rule, detail) = match stop {
        Stop::Fault(fault) => (RuleName::Fault, fault.detail.to_string()),
        Stop::OutOfFuel => {
            let detail =
                format!("the kernel is still running after {} instructions", actual.steps - 1);
            (RuleName::EndlessLoop, detail)
        }
        Stop::Unsupported(_) | Stop::Unspecified => {
            return Err(Unchecked::of_execution(stage, stop));
        }
    };
    Ok(Some(Symptom::new(Oracle::Value, stage, rule, detail).at([Mark::Site(site.0)])))
}

/// Turns a wrong result into the disputed symptom for a sum that was only rounded differently.
pub(crate) fn as_reassociated(symptom: Symptom) -> Symptom {
    let rule = RuleName::ReassociatedSum;
    let subject = rule.to_string().into();
    Symptom { subject, rule: rule.into(), class: Class::Disputed, ..symptom }
}

/// A symptom that points at the last write to `address` in each of the two executions.
pub(crate) fn at_last_write(
    mut symptom: Symptom,
    address: u64,
    expected: &Execution,
    actual: &Execution,
) -> Symptom {
    let site = |execution| last_write(execution, address).map(|(event, _)| event.site.0);
    symptom.evidence.source_site = site(expected);
    symptom.at(site(actual).map(Mark::Site))
}

/// A symptom for the wrong elements, if there are any. Only the first few are described.
pub(crate) fn of_differences<T>(
    (stage, rule): (Stage, RuleName),
    mut wrong: impl Iterator<Item = T>,
    describe: impl Fn(T) -> Difference,
) -> Option<Symptom> {
    let differences = Vec::from_iter(wrong.by_ref().take(SHOWN_DIFFERENCES).map(describe));
    let Difference { element, expected, actual, .. } = differences.first()?;
    let detail = format!("{element} is {actual}, but should be {expected}");
    let mut symptom = Symptom::new(Oracle::Value, stage, rule, detail);
    symptom.evidence.difference_count = differences.len() + wrong.count();
    symptom.evidence.differences = differences;
    Some(symptom)
}

/// A symptom if the memory of `expected` does not allow that of `actual`.
pub(crate) fn compare(
    stage: Stage,
    views: &[View],
    expected: &Execution,
    actual: &Execution,
) -> Option<Symptom> {
    let all_wrong = || views.iter().flat_map(|view| wrong_elements(view, expected, actual));
    let mut wrong = all_wrong().peekable();
    let (address, flips_zero) = wrong.peek().map(|it| (it.address(), it.flips_zero()))?;
    let mut symptom =
        of_differences((stage, RuleName::WrongResult), wrong, |it| it.describe(expected))?;
    symptom.evidence.flips_zero = flips_zero;
    symptom.evidence.indefinite =
        all_wrong().all(|it| it.actual.allows(Word::exact(it.expected.bits), it.size));
    Some(at_last_write(symptom, address, expected, actual))
}

/// The last operation that wrote the byte at a global address.
pub(crate) fn last_write(execution: &Execution, address: u64) -> Option<(&Event, &LaneAccess)> {
    let covers = |access: &Access, lane: &LaneAccess| match lane.place {
        Place::Global(start) => {
            lane.left.is_some() && address.wrapping_sub(start) < access.size.into()
        }
        _ => false,
    };
    execution.trace.accesses().rev().find_map(|(event, access)| {
        access.lanes.iter().rfind(|lane| covers(access, lane)).map(|lane| (event, lane))
    })
}

/// The thread that last wrote the byte at a global address.
pub(crate) fn writer(execution: &Execution, address: u64) -> Option<String> {
    last_write(execution, address)
        .map(|(event, lane)| format!("lane {} of {}", lane.lane, event.wave))
}

/// An element that the source does not allow.
pub(crate) struct Wrong<'a> {
    view: &'a View,
    offset: usize,
    pub size: usize,
    pub expected: Word,
    pub actual: Word,
}

pub(crate) fn wrong_elements<'a>(
    view: &'a View,
    expected: &'a Execution,
    actual: &'a Execution,
) -> impl Iterator<Item = Wrong<'a>> {
    let segments = expected.memory.segment(view.address).zip(actual.memory.segment(view.address));
    let differing = segments.filter(|(expected, actual)| expected != actual);
    differing.into_iter().flat_map(move |((expected, _), (actual, _))| {
        // A partly unspecified float may be wider than the view's elements, or half of one.
        let has_half =
            move |start| [start, start + 2].iter().any(|&it| expected.stored_size(it) == 2);
        let size_at = move |offset: usize| match view.size {
            4 if has_half(offset & !3) => 2,
            size => size.max(expected.stored_size(offset)),
        };
        let past_agreement = move |mut offset: usize| {
            while offset.is_multiple_of(view.size)
                && expected.agrees_exactly(actual, offset..offset + BLOCK)
            {
                offset += BLOCK;
            }
            offset
        };
        let next = move |&offset: &usize| Some(past_agreement(offset + size_at(offset)));
        let offsets = std::iter::successors(Some(0), next);
        let words = offsets.map_while(move |offset| {
            let size = size_at(offset);
            let (whole, actual) = (expected.load(offset, size)?, actual.load(offset, size)?);
            let (expected, actual) = match whole.certainty {
                Certainty::Open | Certainty::Undefined => {
                    exact_bytes(expected, offset..offset + size, actual)
                }
                _ => (whole, actual),
            };
            Some(Wrong { view, offset, size, expected, actual })
        });
        words.filter(|it| !it.expected.allows(it.actual, it.size))
    })
}

/// What is expected and what is there, in a word that is only partly specified, such as a vector with
/// an undefined element. Only the bits count, because a register is undefined as a whole.
fn exact_bytes(expected: &Segment, word: Range<usize>, actual: Word) -> (Word, Word) {
    let mut bytes = actual.bits.to_le_bytes();
    for (byte, offset) in bytes.iter_mut().zip(word) {
        if let Some(Word { bits, certainty: Certainty::Exact }) = expected.load(offset, 1) {
            *byte = bits as u8;
        }
    }
    (Word::exact(u64::from_le_bytes(bytes)), Word::exact(actual.bits))
}

impl Wrong<'_> {
    pub fn address(&self) -> u64 {
        self.view.address + self.offset as u64
    }

    fn flips_zero(&self) -> bool {
        let sign = 1 << (8 * self.size - 1);
        self.view.element.is_float() && self.expected.bits | self.actual.bits == sign
    }

    fn describe(&self, reference: &Execution) -> Difference {
        let expected = match self.expected.certainty {
            Certainty::AnyNan => "any NaN".into(),
            Certainty::AnySign => format!("{} with either sign", self.show(self.expected.bits)),
            Certainty::Within(tolerance) => {
                format!("within {} ULP of {}", tolerance.ulps(), self.show(self.expected.bits))
            }
            _ => self.show(self.expected.bits),
        };
        let undefined = self.actual.certainty == Certainty::Undefined;
        Difference {
            element: format!("{}[{}]", self.view.name, self.offset / self.view.size),
            writer: writer(reference, self.address()),
            expected,
            actual: if undefined { "undefined".into() } else { self.show(self.actual.bits) },
        }
    }

    fn show(&self, bits: u64) -> String {
        let (element, digits) = (self.view.element, 2 + 2 * self.size);
        let unused = 64 - 8 * self.size;
        let number = if element.is_float() {
            let ty = [Scalar::F16, Scalar::F32, Scalar::F64][self.size / 4];
            let text = literal(Constant::new(ty, bits));
            if text.contains("bit_cast") { "NaN".into() } else { text }
        } else if element.is_signed() {
            ((bits << unused) as i64 >> unused).to_string()
        } else {
            bits.to_string()
        };
        format!("{number} ({bits:#0digits$x})")
    }
}
