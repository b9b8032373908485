//! The `value` oracle: emitted code must end, without a fault, with memory that the source allows.

use wavesmith_device::{Access, Certainty, Event, Execution, Fault, LaneAccess, Place, Site, Word};
use wavesmith_generator::print::literal;
use wavesmith_generator::syntax::{Constant, Scalar};

use crate::{Difference, Mark, Oracle, Rule, Stage, Symptom, Trial, View};

pub(crate) const SHOWN_DIFFERENCES: usize = 8;
const ENDLESS_LOOP: &str = "endless-loop";
const ATOMICS: &str = "C++17 [atomics.order]";
const AS_IF: &str = "C++17 [intro.execution], the as-if rule";

pub(crate) fn of_fault(stage: Stage, fault: &Fault, site: Site) -> Symptom {
    let statement =
        "A kernel with no undefined behaviour must not be compiled to code that has some.";
    let rule = Rule::new("fault", statement, AS_IF);
    Symptom::new(Oracle::Value, stage, rule, &fault.detail).at([Mark::Site(site.0)])
}

pub(crate) fn of_endless_loop(stage: Stage, steps: u64, site: Site) -> Symptom {
    let rule =
        Rule::new(ENDLESS_LOOP, "A kernel that ends must be compiled to code that ends.", AS_IF);
    let detail = format!("still running after {steps} instructions");
    Symptom::new(Oracle::Value, stage, rule, detail).at([Mark::Site(site.0)])
}

pub(crate) fn is_endless_loop(symptom: &Symptom) -> bool {
    symptom.rule.name == ENDLESS_LOOP
}

pub(crate) fn reassociated_sum() -> Rule {
    let statement = "Floating-point atomics must be applied one at a time, since regrouping rounds differently.";
    Rule::new("reassociated-sum", statement, ATOMICS)
}

pub(crate) fn serial_order() -> Rule {
    let statement =
        "Each read-modify-write of a location must see the value that the one before it left.";
    Rule::new("no-serial-order", statement, ATOMICS)
}

/// Holds the final memory of `actual`, the execution of `stage`, to the trial's reference.
pub(crate) fn check(
    stage: Stage,
    trial: &(impl Trial + ?Sized),
    actual: &Execution,
) -> Option<Symptom> {
    compare(stage, trial.views(), trial.reference(), actual)
        .or_else(|| trial.check_contention(stage, actual))
}

/// A symptom if the memory of `expected` does not allow that of `actual`.
pub(crate) fn compare(
    stage: Stage,
    views: &[View],
    expected: &Execution,
    actual: &Execution,
) -> Option<Symptom> {
    let mut wrong = views.iter().flat_map(|view| wrong_elements(view, expected, actual));
    let shown: Vec<Wrong> = wrong.by_ref().take(SHOWN_DIFFERENCES).collect();
    let first = shown.first()?;

    let differences: Vec<Difference> = shown.iter().map(|it| it.describe(expected)).collect();
    let Difference { element, expected: right, actual: found, .. } = &differences[0];
    let rule =
        Rule::new("wrong-result", "A kernel must leave the results that its source gives.", AS_IF);
    let mut symptom =
        Symptom::new(Oracle::Value, stage, rule, format!("{element} is {found}, not {right}"))
            .at(last_write(actual, first.address()).map(|(event, _)| Mark::Site(event.site.0)));
    symptom.evidence.source_site =
        last_write(expected, first.address()).map(|(event, _)| event.site.0);
    symptom.evidence.difference_count = shown.len() + wrong.count();
    symptom.evidence.differences = differences;
    symptom.evidence.flips_zero = first.flips_zero();
    Some(symptom)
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

struct Wrong<'a> {
    view: &'a View,
    offset: usize,
    size: usize,
    expected: Word,
    actual: Word,
}

fn wrong_elements<'a>(
    view: &'a View,
    expected: &'a Execution,
    actual: &'a Execution,
) -> impl Iterator<Item = Wrong<'a>> {
    let segments = expected.memory.segment(view.address).zip(actual.memory.segment(view.address));
    let differing = segments.filter(|(expected, actual)| expected != actual);
    differing.into_iter().flat_map(move |((expected, _), (actual, _))| {
        // A float that is open in part may be wider than the view's elements.
        let size_at = move |offset| view.size.max(expected.stored_size(offset));
        let offsets = std::iter::successors(Some(0), move |&offset| Some(offset + size_at(offset)));
        let words = offsets.map_while(move |offset| {
            let size = size_at(offset);
            Some(Wrong {
                view,
                offset,
                size,
                expected: expected.load(offset, size)?,
                actual: actual.load(offset, size)?,
            })
        });
        words.filter(|it| !it.expected.allows(it.actual, it.size))
    })
}

impl Wrong<'_> {
    fn address(&self) -> u64 {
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
        let float = || {
            let ty = [Scalar::F16, Scalar::F32, Scalar::F64][self.size / 4];
            let text = literal(Constant::new(ty, bits));
            if text.contains("bit_cast") { "NaN".into() } else { text }
        };
        match element {
            _ if element.is_float() => format!("{} ({bits:#0digits$x})", float()),
            _ if element.is_signed() => {
                format!("{} ({bits:#0digits$x})", (bits << unused) as i64 >> unused)
            }
            _ => format!("{bits} ({bits:#0digits$x})"),
        }
    }
}
