//! Each way to order two accesses, and launches too large for a clock for each pair of threads.

use super::*;
use crate::Order::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use crate::Scope::{Agent, Workgroup};
use crate::{Atomicity, Device, Fence, LaneMask, Launch, Order, RmwOp, Shape, Spaces, Trace};

const ADD: AccessOp = AccessOp::Rmw(RmwOp::Add);
const FLAG: u64 = 1 << 20;

struct Anywhere;

impl RaceRules for Anywhere {}

/// An access by `lanes` lanes, each to the word that `word` gives it.
fn access(op: AccessOp, semantics: Semantics, lanes: u8, word: impl Fn(u64) -> u64) -> EventKind {
    let lane = |lane: u8| LaneAccess {
        lane,
        place: Place::Global(4 * word(lane.into())),
        seen: (op != AccessOp::Store).then_some(0),
        left: (op != AccessOp::Load).then_some(0),
    };
    EventKind::Access(Access { op, size: 4, semantics, lanes: (0..lanes).map(lane).collect() })
}

fn atomic(order: Order, scope: Scope) -> Semantics {
    Semantics::Atomic(Atomicity::new(order, scope))
}

fn data(op: AccessOp) -> EventKind {
    access(op, Semantics::Plain, 1, |_| 0)
}

fn flag(op: AccessOp, order: Order, scope: Scope) -> EventKind {
    access(op, atomic(order, scope), 1, |_| FLAG)
}

fn fence(order: Order) -> EventKind {
    let fence = Fence { order, scope: Agent, one_address_space: false, spaces: Spaces::All };
    EventKind::Fence(fence, LaneMask::only(0))
}

/// Whether events race, each given with the position of its wave.
fn races_in(shape: Shape, events: impl IntoIterator<Item = (usize, EventKind)>) -> bool {
    let (device, waves) = (Device::new(&Launch { shape, arguments: vec![] }, 0), shape.waves());
    let (waves, mut trace) = (Vec::from_iter(waves), Trace::default());
    events.into_iter().for_each(|(wave, kind)| _ = trace.record(waves[wave], Site(0), kind));
    let (bindings, lds, visited) = Default::default();
    let memory = device.memory;
    let execution =
        Execution { halt: None, shape, bindings, memory, lds, trace, steps: 0, visited };
    first_race(&execution, &Anywhere).is_some()
}

/// Whether a write by wave 0 races with a read by `reader`, in two groups of two waves.
fn races<const N: usize>(between: [(usize, EventKind); N], reader: usize) -> bool {
    let events = [(0, data(AccessOp::Store))].into_iter().chain(between);
    races_in(Shape::linear(2, 128), events.chain([(reader, data(AccessOp::Load))]))
}

#[test]
fn a_release_reaches_an_acquire_within_both_their_scopes() {
    let message = |release, acquire, reader| {
        races([(0, flag(ADD, release, Agent)), (reader, flag(ADD, acquire, Agent))], reader)
    };
    assert!(!message(Release, Acquire, 2));
    assert!(message(Relaxed, Acquire, 2) && message(Release, Relaxed, 2));
    let narrow =
        |to| races([(0, flag(ADD, Release, Workgroup)), (to, flag(ADD, Acquire, Agent))], to);
    assert!(!narrow(1) && narrow(2));
}

#[test]
fn only_a_read_modify_write_continues_a_release_sequence() {
    let through = |op| {
        let (signal, wait) = (flag(ADD, Release, Agent), flag(AccessOp::Load, Acquire, Agent));
        races([(0, signal), (1, flag(op, Relaxed, Agent)), (2, wait)], 2)
    };
    assert!(!through(ADD) && through(AccessOp::Store));
}

#[test]
fn fences_order_only_from_the_right_side_of_their_atomics() {
    let relaxed = |wave| (wave, flag(ADD, Relaxed, Agent));
    let (release, acquire) = (|| (0, fence(Release)), || (2, fence(Acquire)));
    assert!(!races([release(), relaxed(0), relaxed(2), acquire()], 2));
    assert!(races([relaxed(0), release(), relaxed(2), acquire()], 2));
    assert!(races([release(), relaxed(0), acquire(), relaxed(2)], 2));
}

#[test]
fn a_barrier_orders_its_group_and_passes_on_what_it_knows() {
    let barrier = |wave| (wave, EventKind::Barrier);
    assert!(!races([barrier(0), barrier(1)], 1));
    assert!(races([barrier(0), barrier(1), barrier(2), barrier(3)], 2));
    let meet = |wave| (wave, flag(ADD, AcqRel, Agent));
    assert!(!races([barrier(0), barrier(1), meet(1), meet(2), barrier(2), barrier(3)], 3));
}

/// With quadratic memory, this would need some hundred gigabytes.
#[test]
fn every_thread_of_the_largest_launch_can_synchronise_with_every_other() {
    let exchange = |last_order| {
        let own = |op, wave: usize| access(op, Semantics::Plain, 64, |it| 64 * wave as u64 + it);
        let counter = |op, semantics| access(op, semantics, 64, |_| FLAG);
        let arrive = (0..256).flat_map(|wave| {
            let order = if wave == 200 { last_order } else { SeqCst };
            [own(AccessOp::Store, wave), counter(ADD, atomic(order, Agent))].map(|it| (wave, it))
        });
        let leave = (0..256).flat_map(|wave| {
            let wait = counter(AccessOp::Load, atomic(Acquire, Agent));
            let total = counter(AccessOp::Load, Semantics::Plain);
            [wait, total, own(AccessOp::Load, 255 - wave)].map(|it| (wave, it))
        });
        races_in(Shape::linear(16, 1024), arrive.chain(leave))
    };
    assert!(!exchange(SeqCst) && exchange(Acquire));
}
