//! Finds the pairs of logged reads that sequential consistency ties together. If two threads each
//! write one element and then read the other's, at least one of them sees the other's write
//! (C++20 [atomics.order]).

use std::collections::BTreeMap;

use wavesmith_device::{EventKind, GlobalMemory, Order, Scope, Semantics, Trace, WaveId, Word};

use crate::contention::{Contender, Round};
use crate::{Violation, ViolationKind};

type Thread = (WaveId, usize);

/// A logged read of an element that one other thread changes.
#[derive(Clone, Copy, Debug)]
struct Message {
    write: Contender,
    read: Contender,
    slot: u64,
    initial: Word,
}

/// Two reads that cannot both see the first value of their element.
#[derive(Debug)]
pub(crate) struct StoreBuffering([Message; 2]);

fn thread(it: &Contender) -> Thread {
    (it.wave, it.lane)
}

impl Message {
    fn of(round: &Round) -> Option<Self> {
        let (&[a, b], initial) = (&*round.contenders, round.initial) else { return None };
        let after = |it: &Contender, value| it.effect.apply(value).unwrap_or(value);
        let (write, read) = if after(&a, initial) == initial { (b, a) } else { (a, b) };
        let written = after(&write, initial);
        let is_plain = [initial, written]
            .iter()
            .all(|&it| it == Word::exact(it.bits) && after(&read, it) == it);
        let is_message = is_plain && written != initial && !read.effect.element.ty.is_float();
        is_message.then_some(Self { write, read, slot: read.log?, initial })
    }

    fn is_missed(&self, memory: &GlobalMemory) -> bool {
        memory.load(self.slot, self.read.effect.element.size()) == Ok(self.initial)
    }
}

impl StoreBuffering {
    pub(crate) fn find_all(rounds: &[Round], trace: &Trace) -> Vec<Self> {
        let mut messages = BTreeMap::<_, Vec<_>>::new();
        for message in rounds.iter().filter_map(Message::of) {
            messages
                .entry((thread(&message.write), thread(&message.read)))
                .or_default()
                .push(message);
        }
        let mut found = Vec::new();
        for (&(a, b), there) in messages.iter().filter(|((a, b), _)| a < b) {
            let scope = if a.0.group == b.0.group { Scope::Workgroup } else { Scope::Agent };
            for &back in messages.get(&(b, a)).into_iter().flatten() {
                let is_tied = |it: &&Message| {
                    are_sequential(&it.write, &back.read, scope, trace)
                        && are_sequential(&back.write, &it.read, scope, trace)
                };
                found.extend(there.iter().filter(is_tied).map(|&it| Self([it, back])));
            }
        }
        found
    }

    pub(crate) fn check(&self, memory: &GlobalMemory) -> Option<Violation> {
        let [a, b] = self.0.map(|it| format!("lane {} of {}", it.read.lane, it.read.wave));
        self.0.iter().all(|it| it.is_missed(memory)).then(|| Violation {
            kind: ViolationKind::NoSerialOrder,
            address: self.0[0].slot,
            detail: format!(
                "{a} and {b} each miss the other's write, although both are sequentially consistent"
            ),
        })
    }
}

/// Whether one thread's `write` comes before its `read` in the total order of `seq_cst`.
fn are_sequential(write: &Contender, read: &Contender, scope: Scope, trace: &Trace) -> bool {
    let Some(events) = trace.events().get(write.event..=read.event) else { return false };
    let is_sequential = |at: usize| match &trace.events()[at].kind {
        EventKind::Access(it) => {
            matches!(it.semantics, Semantics::Atomic(it) if it.order == Order::SeqCst)
        }
        _ => false,
    };
    let has_fence = events.iter().filter(|it| it.wave == write.wave).any(|it| {
        matches!(it.kind, EventKind::Fence(fence, lanes)
            if fence.order == Order::SeqCst && fence.scope >= scope && lanes.contains(write.lane))
    });
    write.event < read.event
        && (has_fence || is_sequential(write.event) && is_sequential(read.event))
}
