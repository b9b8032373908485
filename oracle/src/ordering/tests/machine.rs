use wavesmith_device::AccessOp::{CompareExchange, Rmw};
use wavesmith_device::Order::{Acquire, Relaxed, Release, SeqCst};
use wavesmith_device::Scope::{Agent, System, Wavefront, Workgroup};
use wavesmith_device::{Atomicity, CacheOp, RmwOp, Semantics, Unit};
use wavesmith_gpu::{CacheSet, Chip, Sharers};

use super::{NONE, rules};
use crate::ordering::Paths;
use crate::ordering::{Hardware, check_sequences};
use crate::script::At::{Constant, Data, Flag, Lds};
use crate::script::Step::{self, Again, Back, Barrier, WaitLds, WaitVector, Wave};
use crate::script::{
    DS, GLC, PLAIN, SCALAR, VECTOR, atomic, execution, fence, load, machine, store, update,
};

const GFX90A: Hardware = Hardware {
    chip: Chip::Gfx90a,
    splits_groups: false,
    is_single_wave: false,
    implies_one_address_space: false,
};
const WRITE_BACK: Step = Step::Cache(CacheOp::WriteBack(CacheSet::only(Sharers::Agent)));
const INVALIDATE_L1: Step = Step::Cache(CacheOp::Invalidate(CacheSet::only(Sharers::ComputeUnit)));
const INVALIDATE_L2: Step = Step::Cache(CacheOp::Invalidate(CacheSet::only(Sharers::Agent)));

fn broken_on(hardware: Hardware, source: &[Step], tested: &[Step]) -> Vec<String> {
    rules(&check_sequences(hardware, (&execution(source), Paths::Matched), &execution(tested)))
}

fn broken(source: &[Step], tested: &[Step]) -> Vec<String> {
    broken_on(GFX90A, source, tested)
}

/// A payload and then a flag, released by its own order and by a fence.
fn senders(payload: Step, scope: wavesmith_device::Scope) -> [Vec<Step>; 2] {
    let signal = |order| store(Flag, atomic(order, scope), 1);
    [vec![payload, signal(Release)], vec![payload, fence(Release, scope), signal(Relaxed)]]
}

#[test]
fn a_loop_that_changes_memory_keeps_its_fences_though_another_atomic_is_idle() {
    let idle = |semantics| update(Rmw(RmwOp::Or), Lds(0), semantics, Some(0));
    let relaxed = atomic(Relaxed, Agent);
    let (write, signal) = (store(Data, PLAIN, 7), store(Flag, relaxed, 1));
    let source = [idle(relaxed), write, fence(Release, Agent), signal, Back(0), idle(relaxed)];
    let (write, signal) = (store(Data, VECTOR, 7), store(Flag, VECTOR, 1));
    assert_eq!(broken(&source, &[idle(DS), WaitLds, write, WaitVector, signal, idle(DS)]), NONE);
    assert_eq!(
        broken(&source, &[idle(DS), WaitLds, write, signal, idle(DS)]),
        ["release-sequence"]
    );
}

#[test]
fn a_release_waits_for_what_its_scope_cannot_see_yet() {
    let (write, signal) = (store(Data, VECTOR, 7), store(Flag, VECTOR, 1));
    for source in senders(store(Data, PLAIN, 7), Agent) {
        assert_eq!(broken(&source, &[write, WaitVector, signal]), NONE);
        assert_eq!(broken(&source, &[WaitVector, write, signal]), ["release-sequence"]);
    }
    for source in senders(store(Data, PLAIN, 7), Workgroup) {
        assert_eq!(broken(&source, &[write, signal]), NONE);
        let split = Hardware { splits_groups: true, ..GFX90A };
        assert_eq!(broken_on(split, &source, &[write, signal]), ["release-sequence"]);
    }
}

#[test]
fn a_group_of_one_wave_has_nothing_to_wait_for_at_its_own_scope() {
    let single = Hardware { is_single_wave: true, ..GFX90A };
    let unordered = [store(Lds(8), DS, 7), store(Flag, VECTOR, 1)];
    for source in senders(store(Lds(0), PLAIN, 7), Workgroup) {
        assert_eq!(broken_on(single, &source, &unordered), NONE);
    }
    for source in senders(store(Lds(0), PLAIN, 7), Agent) {
        assert_eq!(broken_on(single, &source, &unordered), ["release-sequence"]);
    }
}

#[test]
fn a_release_waits_for_lds_unless_it_orders_one_address_space() {
    let (write, signal) = (store(Lds(8), DS, 7), store(Flag, VECTOR, 1));
    let sources = senders(store(Lds(0), PLAIN, 7), Workgroup);
    for source in &sources {
        assert_eq!(broken(source, &[write, WaitLds, signal]), NONE);
        assert_eq!(broken(source, &[write, WaitVector, signal]), ["release-sequence"]);
    }
    let old = Hardware { implies_one_address_space: true, ..GFX90A };
    assert_eq!(broken_on(old, &sources[0], &[write, signal]), NONE);

    let source = [store(Lds(0), PLAIN, 7), fence(Release, Workgroup), Barrier];
    assert_eq!(broken(&source, &[write, WaitLds, Barrier]), NONE);
    assert_eq!(broken(&source, &[write, Barrier]), ["release-sequence"]);
}

#[test]
fn a_wait_that_only_a_later_iteration_needs_has_its_own_subject() {
    let (release, signal) = (store(Flag, atomic(Release, Agent), 1), store(Flag, VECTOR, 1));
    let subject = |tested: &[Step]| {
        let source = execution(&[release, Again, release]);
        check_sequences(GFX90A, (&source, Paths::Matched), &execution(tested))
            .symptoms
            .remove(0)
            .subject
            .to_string()
    };
    assert_eq!(subject(&[signal, Again, signal]), "wait for an earlier iteration");
    assert_eq!(subject(&[signal, signal]), "atomic store");
}

#[test]
fn what_follows_a_release_fence_may_be_outstanding() {
    let source =
        [fence(Release, Agent), store(Data, PLAIN, 7), store(Flag, atomic(Relaxed, Agent), 1)];
    assert_eq!(broken(&source, &[store(Data, VECTOR, 7), store(Flag, VECTOR, 1)]), NONE);
}

#[test]
fn a_system_release_on_gfx90a_writes_back_and_waits() {
    let (write, signal) = (store(Data, VECTOR, 7), store(Flag, VECTOR, 1));
    for source in senders(store(Data, PLAIN, 7), System) {
        assert_eq!(broken(&source, &[write, WRITE_BACK, WaitVector, signal]), NONE);
        assert_eq!(broken(&source, &[write, WaitVector, WRITE_BACK, signal]), ["write-back-wait"]);
        assert_eq!(broken(&source, &[WRITE_BACK, write, WaitVector, signal]), ["release-sequence"]);
        let gfx900 = Hardware { chip: Chip::Gfx900, ..GFX90A };
        assert_eq!(broken_on(gfx900, &source, &[write, WaitVector, signal]), NONE);
    }
}

#[test]
fn an_acquire_waits_and_then_invalidates() {
    let (wait, read) = (load(Flag, GLC, 1), load(Data, VECTOR, 7));
    let after_fence = |scope| vec![load(Flag, atomic(Relaxed, scope), 1), fence(Acquire, scope)];
    let by_order = |scope| vec![load(Flag, atomic(Acquire, scope), 1)];
    for acquire in [after_fence, by_order] {
        let check = |scope, between: &[Step]| {
            let source = [
                &[Wave(1), store(Data, PLAIN, 7), Wave(0)],
                &acquire(scope)[..],
                &[load(Data, PLAIN, 7)],
            ];
            broken(&source.concat(), &[&[wait], between, &[read]].concat())
        };
        assert_eq!(check(Workgroup, &[]), NONE);
        assert_eq!(check(Agent, &[WaitVector, INVALIDATE_L1]), NONE);
        assert_eq!(check(System, &[WaitVector, INVALIDATE_L2, INVALIDATE_L1]), NONE);
        let violated = ["acquire-sequence"];
        assert_eq!(check(Agent, &[INVALIDATE_L1]), violated);
        assert_eq!(check(Agent, &[INVALIDATE_L1, WaitVector]), violated);
        assert_eq!(check(System, &[WaitVector, INVALIDATE_L1]), violated);
        assert_eq!(check(System, &[WaitVector, INVALIDATE_L1, INVALIDATE_L2]), violated);
    }
}

#[test]
fn an_acquire_in_lds_completes_before_a_global_access() {
    let source = [load(Lds(0), atomic(Acquire, Agent), 1), store(Data, PLAIN, 7)];
    let (other, wait, write) = (load(Lds(4), DS, 9), load(Lds(8), DS, 1), store(Data, VECTOR, 7));
    assert_eq!(broken(&source, &[wait, WaitLds, other, write]), NONE);
    assert_eq!(broken(&source, &[other, WaitLds, wait, write]), ["acquire-sequence"]);
}

#[test]
fn a_contended_load_of_lds_is_not_mistaken_for_one_that_saw_its_value() {
    let (acquire, signal) = (atomic(Acquire, Workgroup), atomic(Relaxed, Workgroup));
    let source =
        [load(Lds(0), acquire, 1), store(Data, PLAIN, 7), Wave(1), store(Lds(0), signal, 2)];
    let (late, other) = (load(Lds(8), DS, 2), load(Lds(4), DS, 1));
    let rest = [store(Data, VECTOR, 7), Wave(1), store(Lds(8), DS, 2)];
    assert_eq!(broken(&source, &[&[late, WaitLds, other], &rest[..]].concat()), NONE);
    assert_eq!(broken(&source, &[&[late, other], &rest[..]].concat()), ["acquire-sequence"]);
}

#[test]
fn an_atomic_load_bypasses_the_caches_below_its_scope() {
    let check =
        |scope, how| broken(&[load(Flag, atomic(Relaxed, scope), 1)], &[load(Flag, how, 1)]);
    assert_eq!(check(Agent, GLC), NONE);
    assert_eq!(check(Workgroup, VECTOR), NONE);
    assert_eq!(check(Wavefront, SCALAR), NONE);
    assert_eq!(check(Agent, VECTOR), ["cached-atomic-load"]);
    assert_eq!(check(Workgroup, SCALAR), ["cached-atomic-load"]);
}

#[test]
fn a_sequential_load_waits_for_a_sequential_store() {
    let source = [store(Data, atomic(SeqCst, Agent), 1), load(Flag, atomic(SeqCst, Agent), 0)];
    let (write, read) = (store(Data, VECTOR, 1), load(Flag, GLC, 0));
    assert_eq!(broken(&source, &[write, WaitVector, read]), NONE);
    assert_eq!(broken(&source, &[write, read]), ["sequential-load"]);
}

#[test]
fn a_read_modify_write_may_be_a_loop_but_no_load() {
    let or = |order| [update(Rmw(RmwOp::Or), Flag, atomic(order, Agent), Some(0))];
    let exchange = |left| update(CompareExchange, Flag, GLC, left);
    let looping = [load(Flag, SCALAR, 0), exchange(None), Again, exchange(Some(0))];
    assert_eq!(broken(&or(Relaxed), &looping), NONE);
    assert_eq!(broken(&or(Relaxed), &[load(Flag, GLC, 0)]), ["rmw-became-load"]);
    assert_eq!(broken(&or(Release), &[load(Flag, GLC, 0)]), ["not-atomic"]);
}

#[test]
fn what_another_wave_published_is_not_read_through_the_scalar_cache() {
    let check = |writer, read: &[Step]| {
        let source = [
            Wave(writer),
            store(Data, PLAIN, 7),
            Wave(0),
            load(Lds(0), atomic(Acquire, Workgroup), 1),
            load(Data, PLAIN, 7),
        ];
        let tested = [Wave(writer), store(Data, VECTOR, 7), Wave(0), load(Lds(0), DS, 1), WaitLds];
        broken(&source, &[&tested, read].concat())
    };
    let scalar = load(Data, SCALAR, 7);
    assert_eq!(check(1, &[scalar]), ["scalar-load-after-acquire"]);
    assert_eq!(check(1, &[load(Data, VECTOR, 7)]), NONE);
    assert_eq!(check(1, &[Step::Cache(CacheOp::InvalidateScalar), scalar]), NONE);
    assert_eq!(check(0, &[scalar]), NONE);
}

#[test]
fn each_repeated_load_is_checked_unless_another_thread_uses_its_word() {
    let poll = load(Flag, atomic(Relaxed, Agent), 0);
    let (cached, fresh) = (load(Flag, VECTOR, 0), load(Flag, GLC, 0));
    assert_eq!(broken(&[poll, Again, poll], &[fresh, fresh]), NONE);
    assert_eq!(broken(&[poll, Again, poll], &[cached, fresh]), ["cached-atomic-load"]);
    let shared = [poll, Again, poll, Wave(1), poll];
    assert_eq!(broken(&shared, &[cached, fresh, Wave(1), fresh]), NONE);
}

#[test]
fn one_access_does_not_stand_for_two_atomics() {
    let source = [load(Flag, atomic(Relaxed, Agent), 0); 2];
    let (cached, fresh) = (load(Flag, VECTOR, 0), load(Flag, GLC, 0));
    assert_eq!(broken(&source, &[fresh, cached, fresh]), NONE);
    assert_eq!(broken(&source, &[cached, fresh, cached]), ["cached-atomic-load"]);
}

#[test]
fn a_compare_exchange_that_fails_needs_the_sequence_for_success() {
    let orders = Atomicity { failure: Some(Relaxed), ..Atomicity::new(Release, System) };
    let source = [update(CompareExchange, Flag, Semantics::Atomic(orders), None)];
    let exchange = update(CompareExchange, Flag, GLC, None);
    assert_eq!(broken(&source, &[WRITE_BACK, WaitVector, exchange]), NONE);
    assert_eq!(broken(&source, &[exchange]), ["release-sequence"]);
}

#[test]
fn a_loop_must_learn_whether_its_exchange_succeeded() {
    let source = [update(Rmw(RmwOp::FMax), Flag, atomic(Relaxed, Agent), Some(1))];
    let check = |how| broken(&source, &[update(CompareExchange, Flag, how, Some(1))]);
    assert_eq!(check(GLC), NONE);
    assert_eq!(check(VECTOR), ["not-atomic"]);
}

#[test]
fn a_volatile_load_bypasses_l1() {
    let source = [load(Data, Semantics::Volatile, 0)];
    assert_eq!(broken(&source, &[load(Data, VECTOR, 0), load(Data, GLC, 0)]), NONE);
    assert_eq!(broken(&source, &[load(Data, VECTOR, 0)]), ["cached-volatile-load"]);
}

#[test]
fn a_volatile_load_of_constant_memory_is_not_looked_for() {
    assert_eq!(broken(&[load(Constant, Semantics::Volatile, 0)], &[]), NONE);
    assert_eq!(broken(&[load(Data, Semantics::Volatile, 0)], &[]), ["volatile-access"]);
}

#[test]
fn a_volatile_access_completes_before_the_next() {
    let source = [store(Data, Semantics::Volatile, 1), load(Flag, Semantics::Volatile, 0)];
    let (write, read) = (store(Data, VECTOR, 1), load(Flag, GLC, 0));
    assert_eq!(broken(&source, &[write, WaitVector, read]), NONE);
    assert_eq!(broken(&source, &[write, read, WaitVector]), ["volatile-wait"]);
    assert_eq!(broken(&source, &[read, WaitVector, write]), ["volatile-access"]);
    assert_eq!(broken(&[source[0], load(Flag, PLAIN, 0)], &[write, read]), NONE);
}

#[test]
fn a_release_fence_waits_for_loads_of_lds() {
    let source = [load(Lds(0), PLAIN, 7), fence(Release, Workgroup), Barrier];
    let read = load(Lds(8), DS, 7);
    assert_eq!(broken(&source, &[read, WaitLds, Barrier]), NONE);
    assert_eq!(broken(&source, &[read, Barrier, WaitLds]), ["release-sequence"]);
}

const GFX942: Hardware = Hardware { chip: Chip::Gfx942, ..GFX90A };
const SC1: CacheSet = CacheSet::up_to(Sharers::Die);
const SC0_SC1: CacheSet = CacheSet::up_to(Sharers::Agent);

fn past(caches: CacheSet) -> Semantics {
    machine(Unit::Vector, caches, true)
}

#[test]
fn with_several_l2s_a_release_to_the_agent_writes_back() {
    let check = |scope, caches| {
        let [source, _] = senders(store(Data, PLAIN, 7), scope);
        let (write_back, signal) =
            (Step::Cache(CacheOp::WriteBack(caches)), store(Flag, past(SC0_SC1), 1));
        broken_on(GFX942, &source, &[store(Data, VECTOR, 7), write_back, WaitVector, signal])
    };
    assert_eq!([check(Agent, SC1), check(System, SC0_SC1)], [NONE; 2]);
    assert_eq!([check(Agent, CacheSet::NONE), check(System, SC1)], [["release-sequence"]; 2]);
}

#[test]
fn one_instruction_may_invalidate_every_cache_of_its_scope() {
    let check = |scope, caches| {
        let acquire = load(Flag, atomic(Acquire, scope), 1);
        let source = [Wave(1), store(Data, PLAIN, 7), Wave(0), acquire, load(Data, PLAIN, 7)];
        let (wait, invalidate) =
            (load(Flag, past(SC0_SC1), 1), Step::Cache(CacheOp::Invalidate(caches)));
        broken_on(GFX942, &source, &[wait, WaitVector, invalidate, load(Data, VECTOR, 7)])
    };
    assert_eq!([check(Agent, SC1), check(System, SC0_SC1)], [NONE; 2]);
    let sc0 = CacheSet::only(Sharers::ComputeUnit);
    assert_eq!([check(Agent, sc0), check(System, SC1)], [["acquire-sequence"]; 2]);
}

#[test]
fn a_write_goes_past_the_caches_that_could_keep_it_from_its_scope() {
    let check =
        |how, caches| broken_on(GFX942, &[store(Flag, how, 1)], &[store(Flag, past(caches), 1)]);
    assert_eq!(check(atomic(Relaxed, Workgroup), CacheSet::NONE), NONE);
    assert_eq!(check(atomic(Relaxed, Agent), SC1), NONE);
    assert_eq!(check(Semantics::Volatile, SC0_SC1), NONE);
    assert_eq!(check(atomic(Relaxed, Agent), CacheSet::NONE), ["cached-write"]);
    assert_eq!(check(atomic(Relaxed, System), SC1), ["cached-write"]);
    assert_eq!(check(Semantics::Volatile, SC1), ["cached-write"]);
}

#[test]
fn a_fence_after_a_barrier_invalidates_what_the_group_does_not_share() {
    let across = Hardware { chip: Chip::Gfx1100, splits_groups: true, ..GFX90A };
    let acquire = [Wave(0), Barrier, fence(Acquire, Workgroup), load(Data, PLAIN, 7)];
    let source = [&[Wave(1), store(Data, PLAIN, 7), Barrier], &acquire[..]].concat();
    let read = load(Data, VECTOR, 7);
    assert_eq!(broken_on(across, &source, &[Barrier, INVALIDATE_L1, read]), NONE);
    assert_eq!(broken_on(across, &source, &[INVALIDATE_L1, Barrier, read]), ["acquire-sequence"]);
    let within = Hardware { splits_groups: false, ..across };
    assert_eq!(broken_on(within, &source, &[Barrier, read]), NONE);
    let source = [&acquire[..], &[Barrier, fence(Acquire, Workgroup)]].concat();
    let late = [Barrier, read, Barrier, INVALIDATE_L1];
    assert_eq!(broken_on(across, &source, &late), ["acquire-sequence"]);
}

#[test]
fn an_acquire_through_lds_invalidates_what_the_group_does_not_share() {
    let across = Hardware { chip: Chip::Gfx1100, splits_groups: true, ..GFX90A };
    let acquire = load(Lds(0), atomic(Acquire, Workgroup), 1);
    let source = [Wave(1), store(Data, PLAIN, 7), Wave(0), acquire, load(Data, PLAIN, 7)];
    let (flag, read) = (load(Lds(0), DS, 1), load(Data, VECTOR, 7));
    assert_eq!(broken_on(across, &source, &[flag, WaitLds, INVALIDATE_L1, read]), NONE);
    assert_eq!(broken_on(across, &source, &[flag, WaitLds, read]), ["acquire-sequence"]);
    assert_eq!(broken(&source, &[flag, WaitLds, read]), NONE);
}
