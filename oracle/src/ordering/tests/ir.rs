use wavesmith_device::AccessOp::{CompareExchange, Rmw};
use wavesmith_device::Order::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use wavesmith_device::Scope::{Agent, SingleThread, System, Workgroup};
use wavesmith_device::{Atomicity, RmwOp, Semantics};

use super::{INCONCLUSIVE, NONE, rules};
use crate::ordering::Paths;
use crate::ordering::check_ir;
use crate::policy::Conventions;
use crate::script::At::{Data, Flag, Lds};
use crate::script::Step::{self, Again, Back, Barrier, Wave};
use crate::script::{PLAIN, atomic, execution, fence, load, store, update};
use crate::{Class, Mark};

fn broken(source: &[Step], tested: &[Step]) -> Vec<String> {
    rules(&check_ir(
        Conventions::default(),
        (&execution(source), Paths::Matched),
        &execution(tested),
    ))
}

#[test]
fn an_atomic_keeps_its_kind_order_and_scope() {
    let add = |semantics| [update(Rmw(RmwOp::Add), Flag, semantics, Some(1))];
    let source = add(atomic(Acquire, Agent));
    assert_eq!(broken(&source, &source), NONE);
    assert_eq!(broken(&source, &add(atomic(SeqCst, System))), NONE);
    assert_eq!(broken(&source, &add(atomic(Release, Agent))), ["weaker-order"]);
    assert_eq!(broken(&source, &add(atomic(Acquire, Workgroup))), ["narrower-scope"]);
    assert_eq!(broken(&source, &[load(Flag, PLAIN, 0), store(Flag, PLAIN, 1)]), ["not-atomic"]);
}

#[test]
fn a_loop_is_checked_at_its_successful_write() {
    let source = [update(Rmw(RmwOp::Xor), Flag, atomic(Release, Agent), Some(1))];
    let looping = |order| {
        let exchange = |left| update(CompareExchange, Flag, atomic(order, Agent), left);
        [load(Flag, atomic(Relaxed, Agent), 0), exchange(None), Again, exchange(Some(1))]
    };
    assert_eq!(broken(&source, &looping(Release)), NONE);
    assert_eq!(broken(&source, &looping(Acquire)), ["weaker-order"]);
}

#[test]
fn a_compare_exchange_keeps_its_failure_order() {
    let exchange = |failure| {
        let atomicity = Atomicity { failure: Some(failure), ..Atomicity::new(AcqRel, Agent) };
        [update(CompareExchange, Flag, Semantics::Atomic(atomicity), Some(1))]
    };
    assert_eq!(broken(&exchange(Relaxed), &exchange(Acquire)), NONE);
    assert_eq!(broken(&exchange(Acquire), &exchange(Relaxed)), ["weaker-order"]);
}

#[test]
fn sites_that_share_a_word_are_told_apart_by_their_order() {
    let stores = |first, second| [first, second].map(|it| store(Flag, atomic(it, Agent), 1));
    assert_eq!(broken(&stores(Relaxed, Release), &stores(Relaxed, Release)), NONE);
    let [source, tested] = [stores(Relaxed, Release), stores(Release, Relaxed)];
    let verdict = check_ir(
        Conventions::default(),
        (&execution(&source), Paths::Matched),
        &execution(&tested),
    );
    assert_eq!(rules(&verdict), ["weaker-order"]);
    assert_eq!(verdict.symptoms[0].evidence.source_site, Some(1));
    assert_eq!(verdict.symptoms[0].evidence.marks, [Mark::Site(1)]);
}

#[test]
fn the_atomic_that_lacks_its_access_is_blamed_and_not_its_neighbour() {
    let exchange = |order, scope, left| {
        let orders = Atomicity { failure: Some(Relaxed), ..Atomicity::new(order, scope) };
        update(CompareExchange, Flag, Semantics::Atomic(orders), left)
    };
    let minimum = update(Rmw(RmwOp::FMin), Flag, atomic(Release, Agent), Some(0));
    let neighbour = exchange(Relaxed, System, None);
    let source = [minimum, neighbour, minimum, minimum, minimum, minimum];
    let whole = [load(Flag, atomic(Relaxed, Agent), 0), exchange(Release, Agent, Some(0))];
    let rest = [&[neighbour][..], &whole.repeat(4)].concat();
    assert_eq!(broken(&source, &[&whole, &rest[..]].concat()), NONE);

    let exits_early = [&whole[..1], &rest].concat();
    let verdict = check_ir(
        Conventions::default(),
        (&execution(&source), Paths::Matched),
        &execution(&exits_early),
    );
    assert_eq!(rules(&verdict), ["not-atomic"]);
    assert_eq!(verdict.symptoms[0].evidence.source_site, Some(0));
}

#[test]
fn lds_is_matched_whatever_its_layout_and_reaches_only_the_group() {
    let source = [store(Lds(0), atomic(Release, System), 1)];
    assert_eq!(broken(&source, &[store(Lds(64), atomic(Release, Workgroup), 1)]), NONE);
    assert_eq!(broken(&source, &[store(Lds(64), atomic(Relaxed, System), 1)]), ["weaker-order"]);
}

#[test]
fn what_an_optimiser_may_do_is_allowed() {
    let release = atomic(Release, Agent);
    let exchange = update(Rmw(RmwOp::Xchg), Flag, release, Some(1));
    assert_eq!(broken(&[exchange], &[store(Flag, release, 1)]), NONE);
    assert_eq!(broken(&[store(Lds(0), release, 1)], &[]), NONE);
    let alone = store(Flag, atomic(SeqCst, SingleThread), 1);
    assert_eq!(broken(&[alone], &[store(Flag, PLAIN, 1)]), NONE);
    let fences = [fence(Release, Workgroup), fence(AcqRel, Agent), exchange];
    assert_eq!(broken(&fences, &fences[1..]), NONE);
    assert_eq!(broken(&[exchange], &[]), ["not-atomic"]);
}

#[test]
fn a_fence_stays_on_its_side_of_the_atomic_that_it_orders() {
    let (signal, release) = (store(Flag, atomic(Relaxed, Agent), 1), fence(Release, Agent));
    let source = [release, signal];
    assert_eq!(broken(&source, &source), NONE);
    assert_eq!(broken(&source, &[signal, release]), ["weaker-order"]);
    assert_eq!(broken(&source, &[fence(Acquire, Agent), signal]), ["weaker-order"]);
    assert_eq!(broken(&source, &[fence(Release, Workgroup), signal]), ["narrower-scope"]);
    assert_eq!(broken(&[Barrier, fence(Acquire, Workgroup)], &[Barrier]), ["weaker-order"]);
}

#[test]
fn a_fence_does_not_stand_in_for_one_on_the_other_side_of_a_shared_access() {
    let section = |first, second, other_wave| {
        let (take, give) =
            (load(Flag, atomic(Relaxed, Agent), 0), store(Flag, atomic(Relaxed, Agent), 1));
        [
            take,
            fence(first, Agent),
            store(Data, PLAIN, 7),
            fence(second, Agent),
            give,
            Wave(1),
            other_wave,
        ]
    };
    let (shares, keeps_apart) = (load(Data, PLAIN, 7), load(Lds(0), PLAIN, 0));
    let source = |other_wave| section(AcqRel, AcqRel, other_wave);
    for (first, second) in [(Release, AcqRel), (AcqRel, Acquire)] {
        assert_eq!(broken(&source(shares), &section(first, second, shares)), ["weaker-order"]);
        assert_eq!(broken(&source(keeps_apart), &section(first, second, keeps_apart)), NONE);
    }
}

#[test]
fn one_address_space_is_disputed_only_where_the_policy_expects_it() {
    let class = |order, one_address_space| {
        let narrow = Atomicity { one_address_space: true, ..Atomicity::new(order, Agent) };
        let [source, tested] = [atomic(order, Agent), Semantics::Atomic(narrow)]
            .map(|it| execution(&[store(Flag, it, 1)]));
        let conventions = Conventions { one_address_space, ..Conventions::default() };
        check_ir(conventions, (&source, Paths::Matched), &tested)
            .symptoms
            .first()
            .map(|it| it.class)
    };
    assert_eq!(class(Relaxed, false), None);
    assert_eq!(class(Release, true), Some(Class::Disputed));
    assert_eq!(class(Release, false), Some(Class::Wrong));
}

#[test]
fn only_what_another_wave_sees_must_stay_between_acquire_and_release() {
    let [write, signal] = [store(Data, PLAIN, 7), store(Flag, atomic(Release, Agent), 1)];
    let [wait, read] = [load(Flag, atomic(Acquire, Agent), 1), load(Data, PLAIN, 7)];
    let source = [write, signal, Wave(1), wait, read];
    assert_eq!(broken(&source, &source), NONE);
    assert_eq!(broken(&source, &[signal, write, Wave(1), wait, read]), ["moved-access"]);
    assert_eq!(broken(&source, &[write, signal, Wave(1), read, wait]), ["moved-access"]);
    assert_eq!(broken(&[write, signal], &[signal, write]), NONE);
    assert_eq!(broken(&[signal, write], &[write, signal]), NONE);
}

#[test]
fn the_schedule_may_change_the_number_of_polls_and_the_path() {
    let poll = |seen| load(Flag, atomic(Acquire, Agent), seen);
    let signal = store(Flag, atomic(Release, Agent), 1);
    let slow = [poll(0), Again, poll(0), Again, poll(1), Wave(1), signal];
    assert_eq!(broken(&slow, &[poll(1), Wave(1), signal]), NONE);

    // Whichever wave comes last gathers the results.
    let count = update(Rmw(RmwOp::Add), Flag, atomic(Relaxed, Agent), Some(1));
    let gather = [count, fence(Acquire, Agent), store(Data, PLAIN, 7)];
    let [source, tested] = [[&gather[..], &[Wave(1), count]], [&[count, Wave(1)], &gather[..]]];
    assert_eq!(broken(&source.concat(), &tested.concat()), [INCONCLUSIVE]);
}

#[test]
fn a_loop_that_loads_again_before_each_exchange_may_iterate_less_often() {
    let read = load(Flag, atomic(Relaxed, Agent), 0);
    let exchange = |order, left| update(CompareExchange, Flag, atomic(order, Agent), left);
    let (failed, done) = (exchange(AcqRel, None), exchange(AcqRel, Some(1)));
    let source = [read, failed, Back(0), read, Back(1), done, Wave(1), read];
    assert_eq!(broken(&source, &[read, done, Wave(1), read]), NONE);
    let relaxed = exchange(Relaxed, Some(1));
    assert_eq!(broken(&source, &[read, relaxed, Wave(1), read]), ["weaker-order"]);
}

#[test]
fn a_store_that_was_deleted_does_not_keep_a_thread_from_being_checked() {
    let count = update(Rmw(RmwOp::Add), Flag, atomic(AcqRel, Agent), Some(1));
    let source = [store(Data, PLAIN, 0), count, Wave(1), count];
    assert_eq!(broken(&source, &source[1..]), NONE);
}

#[test]
fn an_unmatched_atomic_is_inconclusive() {
    let wait = load(Flag, atomic(Acquire, Agent), 0);
    assert_eq!(broken(&[wait], &[]), [INCONCLUSIVE]);
    let (signal, wait) =
        (store(Lds(0), atomic(Release, Workgroup), 1), load(Lds(0), atomic(Acquire, Workgroup), 1));
    assert_eq!(broken(&[signal, Wave(1), wait], &[Wave(1), wait]), [INCONCLUSIVE]);
    let release = fence(Release, Workgroup);
    assert_eq!(broken(&[release, Barrier], &[release]), [INCONCLUSIVE]);
}

#[test]
fn a_contended_minimum_that_only_loads_is_checked_though_the_source_wrote() {
    let minimum = |left| update(Rmw(RmwOp::FMin), Flag, atomic(Release, Agent), Some(left));
    let source = [minimum(1), Wave(1), minimum(0)];
    let tested = [Wave(1), minimum(1), Wave(0), load(Flag, atomic(Relaxed, Agent), 1)];
    assert_eq!(broken(&source, &tested), ["not-atomic"]);
}

#[test]
fn a_poll_by_load_and_exchange_may_take_fewer_rounds() {
    let first_load = load(Flag, atomic(Relaxed, Agent), 0);
    let exchange = |order| update(CompareExchange, Flag, atomic(order, Agent), Some(0));
    let signal = [Wave(1), store(Flag, atomic(Release, Agent), 1)];
    let source = [
        &[first_load, exchange(Acquire), Back(0), first_load, Back(1), exchange(Acquire)][..],
        &signal,
    ];
    let once = |order| [&[first_load, exchange(order)][..], &signal].concat();
    assert_eq!(broken(&source.concat(), &once(Acquire)), NONE);
    assert_eq!(broken(&source.concat(), &once(Relaxed)), ["weaker-order"]);
}

#[test]
fn the_other_atomics_in_lds_are_checked_when_an_unread_one_is_deleted() {
    let add = |order| update(Rmw(RmwOp::Add), Lds(0), atomic(order, Workgroup), Some(1));
    let source = [store(Lds(8), atomic(Release, Workgroup), 1), add(AcqRel)];
    assert_eq!(broken(&source, &[add(AcqRel)]), NONE);
    assert_eq!(broken(&source, &[add(Relaxed)]), ["weaker-order"]);
}

#[test]
fn volatile_accesses_all_stay_and_keep_their_order() {
    let (write, read) = (store(Data, Semantics::Volatile, 1), load(Flag, Semantics::Volatile, 0));
    let source = [write, write, read];
    assert_eq!(broken(&source, &source), NONE);
    for tested in [&[write, read][..], &[write, read, write], &[write, write, load(Flag, PLAIN, 0)]]
    {
        assert_eq!(broken(&source, tested), ["volatile-access"]);
    }
}

#[test]
fn a_deleted_store_to_lds_is_not_mistaken_for_another_atomic() {
    let add = update(Rmw(RmwOp::Add), Lds(0), atomic(Relaxed, Workgroup), Some(1));
    let release = |order| store(Lds(8), atomic(order, Workgroup), 1);
    assert_eq!(broken(&[release(Release)], &[add]), NONE);
    assert_eq!(broken(&[release(Release)], &[add, release(Relaxed)]), ["weaker-order"]);
}

#[test]
fn a_load_of_lds_is_found_whichever_zero_or_nan_it_saw() {
    let idle = update(Rmw(RmwOp::Add), Lds(0), atomic(Relaxed, Workgroup), Some(0));
    let thread = |earlier, order, seen| {
        let other = load(Lds(4), atomic(Relaxed, Workgroup), earlier);
        [idle, Again, idle, other, Again, other, load(Lds(8), atomic(order, Workgroup), seen)]
    };
    for (ours, theirs) in [(0, 0x8000_0000), (0x7fc0_0000, 0xffc0_0001)] {
        let source = thread(ours, Acquire, ours);
        assert_eq!(broken(&source, &thread(ours, Acquire, theirs)), NONE);
        assert_eq!(broken(&source, &thread(ours, Relaxed, theirs)), ["weaker-order"]);
    }
}

#[test]
fn an_acquire_before_its_barrier_is_told_from_one_that_is_gone() {
    let source = [fence(Release, Workgroup), Barrier, fence(Acquire, Workgroup)];
    assert_eq!(broken(&source, &[fence(SeqCst, Workgroup), Barrier]), ["acquire-before-barrier"]);
    assert_eq!(broken(&source, &[fence(Release, Workgroup), Barrier]), ["weaker-order"]);
}
