use wavesmith_device::{Order, Waivers};

use super::*;
use crate::script::At::{self, Data, Flag, Lds};
use crate::script::{DS, Step, VECTOR, execution, launch, update};

const NOTHING: Waivers = Waivers {
    no_fine_grained_memory: false,
    no_remote_memory: false,
    ignore_denormal_mode: false,
    unsafe_fp_atomics: false,
};
const COARSE: Waivers = Waivers { no_fine_grained_memory: true, ..NOTHING };
const LOCAL: Waivers = Waivers { no_remote_memory: true, ..NOTHING };
const FLUSH: Waivers = Waivers { ignore_denormal_mode: true, ..NOTHING };
const UNSAFE: Waivers = Waivers { unsafe_fp_atomics: true, ..NOTHING };

fn marked(op: RmwOp, at: At, waivers: Waivers) -> Step {
    let atomicity = Atomicity { waivers, ..Atomicity::new(Order::Relaxed, Scope::Agent) };
    update(AccessOp::Rmw(op), at, Semantics::Atomic(atomicity), Some(1))
}

fn native(op: RmwOp, at: At) -> Step {
    update(AccessOp::Rmw(op), at, if matches!(at, Lds(_)) { DS } else { VECTOR }, Some(1))
}

fn symptom(conventions: Conventions, source: &[Step], tested: Step) -> Option<Symptom> {
    let adds = matches!(tested, Step::Access { op: AccessOp::Rmw(RmwOp::FAdd), .. });
    check(Stage::Isa, conventions, &execution(source), &execution(&[tested]), |_| Instruction {
        flushes: adds,
        ..Instruction::default()
    })
}

fn rule(conventions: Conventions, op: RmwOp, waivers: Waivers) -> Option<String> {
    symptom(conventions, &[marked(op, Data, waivers)], native(op, Data))
        .map(|it| it.rule.name.to_string())
}

#[test]
fn a_marker_may_be_dropped_but_not_added() {
    let violation = |allowed, given| {
        let [source, tested] = [allowed, given].map(|it| marked(RmwOp::FAdd, Data, it));
        symptom(Conventions::default(), &[source], tested).map(|it| it.subject.to_string())
    };
    for waivers in [COARSE, LOCAL, FLUSH, UNSAFE] {
        assert_eq!(violation(waivers, waivers), None);
        assert_eq!(violation(waivers, NOTHING), None);
        assert!(violation(NOTHING, waivers).is_some());
    }
    assert_eq!(violation(COARSE, LOCAL).unwrap(), "amdgpu.no.remote.memory");
}

#[test]
fn a_native_float_atomic_needs_coarse_memory_and_an_add_needs_flushing() {
    let usual = Conventions::default();
    assert_eq!(rule(usual, RmwOp::FMax, LOCAL).unwrap(), "unpermitted-float-instruction");
    assert_eq!(rule(usual, RmwOp::FMax, COARSE), None);
    assert_eq!(rule(usual, RmwOp::FAdd, COARSE).unwrap(), "unpermitted-flush");
    assert_eq!(rule(usual, RmwOp::FAdd, UNSAFE), None);
    assert_eq!(rule(Conventions { flush_mode: true, ..usual }, RmwOp::FAdd, COARSE), None);
    let in_lds = [marked(RmwOp::FAdd, Lds(0), NOTHING)];
    assert_eq!(symptom(usual, &in_lds, native(RmwOp::FAdd, Lds(0))), None);
}

#[test]
fn a_packed_add_keeps_denormals_and_needs_no_permission_to_lose_them() {
    let [source, tested] =
        [marked(RmwOp::FAdd, Data, COARSE), native(RmwOp::FAdd, Data)].map(|it| execution(&[it]));
    assert_eq!(
        check(Stage::Isa, Conventions::default(), &source, &tested, |_| Instruction::default()),
        None
    );
}

#[test]
fn an_integer_atomic_that_pcie_lacks_needs_a_waiver_if_the_compiler_guards_them() {
    let guarded = Conventions { guards_integer_atomics: true, ..Conventions::default() };
    assert_eq!(rule(guarded, RmwOp::Xor, NOTHING).unwrap(), "unpermitted-integer-instruction");
    assert_eq!(rule(guarded, RmwOp::Xor, LOCAL), None);
    assert_eq!(rule(guarded, RmwOp::Xor, COARSE), None);
    assert_eq!(rule(guarded, RmwOp::Add, NOTHING), None);
    assert_eq!(rule(Conventions::default(), RmwOp::Xor, NOTHING), None);
}

#[test]
fn a_permission_belongs_to_its_own_word_and_buffer() {
    let source = [marked(RmwOp::FMin, Data, COARSE), marked(RmwOp::FMin, Flag, NOTHING)];
    let at = |at| symptom(Conventions::default(), &source, native(RmwOp::FMin, at));
    assert_eq!(at(Data), None);
    assert_eq!(at(Flag).unwrap().evidence.source_site, Some(1));

    let mut launch = launch();
    make_fine_grained(&mut launch, &execution(&source));
    let [Argument::Buffer(data), Argument::Buffer(flag)] = &launch.arguments[..] else { panic!() };
    assert_eq!((data.grain, flag.grain), (Grain::Coarse, Grain::Fine));
}

#[test]
fn a_marker_counts_only_where_it_affects_the_atomic() {
    let is_violation = |conventions, op, given| {
        symptom(conventions, &[marked(op, Data, NOTHING)], marked(op, Data, given)).is_some()
    };
    let library = Conventions { prebuilt_atomics: true, ..Conventions::default() };
    assert!(is_violation(library, RmwOp::FAdd, COARSE));
    assert!(!is_violation(library, RmwOp::Or, COARSE));
    let guarded = Conventions { guards_integer_atomics: true, ..library };
    assert!(is_violation(guarded, RmwOp::Or, COARSE));

    // As for `safeAtomicAdd` under `-munsafe-fp-atomics`, whose instruction is still checked.
    let marking = Conventions { marks_functions: true, ..Conventions::default() };
    assert!(!is_violation(marking, RmwOp::FAdd, UNSAFE));
    assert!(rule(marking, RmwOp::FAdd, NOTHING).is_some());
}

#[test]
fn where_atomics_reach_fine_grained_memory_only_remote_memory_at_system_scope_is_a_risk() {
    let conventions = Conventions { guards_integer_atomics: true, ..Conventions::default() };
    let instruction = |_| Instruction { flushes: false, reaches_fine_grained: true };
    for op in [RmwOp::FAdd, RmwOp::Or] {
        let is_permitted = |scope, waivers| {
            let atomicity = Atomicity { waivers, ..Atomicity::new(Order::Relaxed, scope) };
            let source = update(AccessOp::Rmw(op), Data, Semantics::Atomic(atomicity), Some(1));
            let [source, tested] = [source, native(op, Data)].map(|it| execution(&[it]));
            check(Stage::Isa, conventions, &source, &tested, instruction).is_none()
        };
        assert!(is_permitted(Scope::Agent, NOTHING));
        assert!(is_permitted(Scope::System, LOCAL) && is_permitted(Scope::System, COARSE));
        assert!(!is_permitted(Scope::System, NOTHING));
    }
}
