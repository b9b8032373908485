//! Checks what a tested execution did on contended elements.
//!
//! Each logged atomic is an edge from the value that it saw to the value that it left. The log has
//! a serial order exactly if the edges form an Eulerian path from the element's first value to its
//! last.

use std::collections::{BTreeMap, BTreeSet};

use wavesmith_device::{Certainty, GlobalMemory, Place, Word};
use wavesmith_generator::print::literal;
use wavesmith_generator::syntax::{AtomicOp, Constant, Update, Yield};

use crate::contention::{Contender, Round};
use crate::float;

/// A contended element whose results no order of its atomics explains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// What is wrong.
    pub kind: ViolationKind,
    /// A global address that shows it: a slot of the log, or the element.
    pub address: u64,
    /// A description for the user.
    pub detail: String,
}

/// The ways in which contended atomics go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViolationKind {
    /// The logged results fit no serial order.
    NoSerialOrder,
    /// Equal floats were added in some other way than one by one, which rounds differently.
    Reassociated,
}

struct Edge<'a> {
    from: u64,
    to: u64,
    slot: u64,
    contender: &'a Contender,
}

impl Round {
    pub(crate) fn check(&self, memory: &GlobalMemory) -> Option<Violation> {
        let exact = |word: Word| word.certainty < Certainty::Open;
        let mut operands =
            self.contenders.iter().flat_map(|it| it.effect.operands).chain([self.initial]);
        let ty = self.contenders.first()?.effect.element.ty;
        if !operands.all(|it| exact(it) && !(ty.is_float() && float::is_signalling(ty, it.bits))) {
            return None;
        }
        if self.sum.is_exact() { self.check_log(memory) } else { self.check_rounded_sum(memory) }
    }

    fn last_value(&self, memory: &GlobalMemory) -> Option<(u64, Word)> {
        let (Place::Global(address), true) = (self.place, self.is_last) else { return None };
        Some((address, memory.load(address, self.contenders[0].effect.element.size()).ok()?))
    }

    fn show(&self, bits: u64) -> String {
        let element = self.contenders[0].effect.element;
        if element.ty.is_float() {
            literal(Constant::new(element.ty, bits))
        } else {
            element.value(bits).to_string()
        }
    }

    /// Every order of identical operations is the same, however they round.
    fn check_rounded_sum(&self, memory: &GlobalMemory) -> Option<Violation> {
        let effect = self.contenders[0].effect;
        let identical = self.contenders.iter().all(|it| it.effect == effect);
        let expected =
            self.contenders.iter().try_fold(self.initial, |value, _| effect.apply(value))?;
        let (address, actual) = self.last_value(memory)?;
        (identical && !expected.allows(actual, effect.element.size())).then(|| Violation {
            kind: ViolationKind::Reassociated,
            address,
            detail: format!(
                "{} atomics with the operand {}, applied to {}, must give {} in any order, but gave {}",
                self.contenders.len(),
                self.show(effect.operands[0].bits),
                self.show(self.initial.bits),
                self.show(expected.bits),
                self.show(actual.bits),
            ),
        })
    }

    /// Values that the operations cannot tell apart are one node.
    fn node(&self, bits: u64) -> u64 {
        let effect = self.contenders[0].effect;
        let ty = effect.element.ty;
        let picks =
            |it: &Contender| matches!(it.effect.op, AtomicOp::Update(Update::Min | Update::Max, _));
        match bits {
            _ if !ty.is_float() => bits,
            _ if float::is_nan(ty, bits) => float::encode(ty, f64::NAN).bits,
            _ if bits == ty.sign_bit() && self.contenders.iter().any(picks) => 0,
            _ => bits,
        }
    }

    /// `None` unless every contender logged the value that it saw, and is fully determined by it.
    fn edges(&self, memory: &GlobalMemory) -> Option<Vec<Edge<'_>>> {
        let edge = |contender| {
            let Contender { effect, log, .. }: &Contender = contender;
            let slot = log.filter(|_| !matches!(effect.op, AtomicOp::Update(_, Yield::New)))?;
            let seen = Word::exact(memory.load(slot, effect.element.size()).ok()?.bits);
            let left = effect.apply(seen).unwrap_or(seen);
            let mut inputs = effect.operands.iter().chain([&self.initial]);
            let unsigned = inputs.any(|it| it.certainty == Certainty::AnySign);
            let (from, to) = (self.node(seen.bits), self.node(left.bits));
            let is_determined = left.certainty < Certainty::Open && !unsigned;
            is_determined.then_some(Edge { from, to, slot, contender })
        };
        self.contenders.iter().map(edge).collect()
    }

    fn check_log(&self, memory: &GlobalMemory) -> Option<Violation> {
        let edges = self.edges(memory)?;
        let first = self.node(self.initial.bits);
        let violation =
            |address, detail| Violation { kind: ViolationKind::NoSerialOrder, address, detail };
        let blame = |edge: &Edge, why: &str| {
            let Contender { lane, wave, .. } = edge.contender;
            let seen = self.show(edge.from);
            violation(edge.slot, format!("lane {lane} of {wave} read {seen}, {why}"))
        };

        // How often each value was there to be seen, less how often it was seen.
        let mut surplus = BTreeMap::from([(first, 1)]);
        for edge in &edges {
            *surplus.entry(edge.to).or_insert(0) += 1;
            *surplus.entry(edge.from).or_insert(0) -= 1;
        }
        let reached = reachable(first, &edges);
        let start = format!("in any order of the atomics that starts from {}", self.show(first));
        if let Some(edge) = edges.iter().find(|edge| !reached.contains(&edge.from)) {
            return Some(blame(edge, &format!("a value that the element never holds {start}")));
        }
        if let Some(edge) = edges.iter().find(|edge| surplus[&edge.from] < 0) {
            let why = format!("a value that more atomics read than is possible {start}");
            return Some(blame(edge, &why));
        }
        let end = *surplus.iter().find(|(_, count)| **count > 0)?.0;
        if let Some((address, last)) =
            self.last_value(memory).filter(|(_, it)| self.node(it.bits) != end)
        {
            let (end, last) = (self.show(end), self.show(last.bits));
            let detail =
                format!("the results of the atomics imply a final value of {end}, not {last}");
            return Some(violation(address, detail));
        }
        out_of_program_order(first, &edges)
            .map(|edge| blame(edge, "a value from before its own previous atomic"))
    }
}

fn reachable(first: u64, edges: &[Edge]) -> BTreeSet<u64> {
    let links: BTreeSet<(u64, u64)> = edges.iter().map(|edge| (edge.from, edge.to)).collect();
    let (mut reached, mut pending) = (BTreeSet::from([first]), vec![first]);
    while let Some(value) = pending.pop() {
        let next = links.range((value, 0)..=(value, u64::MAX)).map(|&(_, to)| to);
        pending.extend(next.filter(|&to| reached.insert(to)));
    }
    reached
}

/// Where no two atomics saw the same value there is only one order, and it must keep each lane's.
fn out_of_program_order<'a>(first: u64, edges: &'a [Edge<'a>]) -> Option<&'a Edge<'a>> {
    let by_value: BTreeMap<u64, usize> =
        edges.iter().enumerate().map(|(at, it)| (it.from, at)).collect();
    if by_value.len() < edges.len() {
        return None;
    }
    let path = std::iter::successors(by_value.get(&first), |&&at| by_value.get(&edges[at].to));
    let mut latest = BTreeMap::new();
    // Edges are listed in each lane's program order.
    path.take(edges.len()).find_map(|&at| {
        let Contender { wave, lane, .. } = edges[at].contender;
        latest.insert((wave, lane), at).filter(|&before| before > at).map(|before| &edges[before])
    })
}
