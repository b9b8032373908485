//! Small kernels whose results, or undefined behaviour, are known.

use wavesmith_device::{Certainty, Execution, Word};
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Atomic, AtomicOp, Contents, Expr, Family, Grid, Id, Loop, LoopForm,
    Op, Order, Scalar, Scope, Space, Stmt, Target, Update, Variable, WaveOp, Yield,
};
use wavesmith_generator::{Input, Kernel, Pattern};
use wavesmith_reference::{Evaluation, Undefined, ViolationKind, evaluate, rank_inputs};

const THREADS: u32 = 128;
/// Plain, and contended.
const OUT: u16 = 0;
const CELLS: u16 = 1;
const T: Expr = Expr::Id(Id::Item);

fn number(value: i32) -> Expr {
    Expr::whole(Scalar::U32, value)
}

fn typed(element: Scalar, array: u16, index: Expr) -> Expr {
    Expr::Array(ArrayRef { id: ArrayId(array), element }).with(Op::Offset, index)
}

fn at(array: u16, index: Expr) -> Expr {
    typed(Scalar::U32, array, index)
}

fn atomic(op: AtomicOp, pointer: Expr, operands: &[Expr], order: Order, scope: Scope) -> Atomic {
    let (family, operands) = (Family::Hip, operands.into());
    Atomic { family, op, pointer, operands, order, scope, volatile: false }
}

/// A relaxed update whose result is stored at `log`.
fn update(update: Update, pointer: Expr, operand: Expr, scope: Scope, log: Option<Expr>) -> Stmt {
    let op = AtomicOp::Update(update, Yield::Old);
    let atomic = atomic(op, pointer, &[operand], Order::Relaxed, scope);
    Stmt::Atomic { atomic, result: log.map(Target::at) }
}

/// Runs one group on two arrays of `element` that start as `first`.
fn run_on(element: Scalar, first: u64, body: Vec<Stmt>) -> Result<Evaluation, Undefined> {
    let plain = Array::new(Space::Global(Contents::Any), element, 2 * THREADS);
    let contended = Array { contended: true, ..plain.clone() };
    let (grid, arrays) = (Grid::linear(1, THREADS), vec![plain, contended]);
    let kernel = Kernel { grid, arrays, body, ..Kernel::default() };
    kernel.validate().expect("a valid kernel");
    let input = Input { arrays: vec![Pattern(vec![first]); 2], images: Vec::new(), schedule: None };
    evaluate(&kernel, &input, crate::on_linux())
}

fn run(body: Vec<Stmt>) -> Result<Evaluation, Undefined> {
    run_on(Scalar::U32, 0, body)
}

fn address(execution: &Execution, array: u16, index: u64) -> u64 {
    execution.bindings[usize::from(array)].outputs()[0] + 4 * index
}

fn word(Evaluation { execution, .. }: &Evaluation, array: u16, index: u64) -> Word {
    execution.memory.load(address(execution, array, index), 4).expect("an element")
}

/// The kind of violation once these elements hold these values.
fn violation_with(evaluation: &Evaluation, changes: &[(u16, u64, u64)]) -> Option<ViolationKind> {
    let mut actual = evaluation.execution.clone();
    for &(array, index, bits) in changes {
        let at = address(&actual, array, index);
        actual.memory.store(at, 4, Word::exact(bits)).expect("an element");
    }
    evaluation.find_violation(&actual).map(|it| it.kind)
}

#[test]
fn a_ballot_sees_the_lanes_that_are_still_in_the_loop() {
    let counter = Variable { id: 0, ty: Scalar::U32.into() };
    let voters =
        Expr::apply(Op::PopCount, [Expr::apply(Op::Ballot, [Expr::whole(Scalar::Bool, 1)])]);
    let add_voters =
        Stmt::store(at(OUT, T), at(OUT, T).load().with(Op::Add, voters.cast(Scalar::U32)));
    let is_done = T.with(Op::And, number(3)).with(Op::Equal, Expr::Variable(counter));
    let body = vec![add_voters.clone(), Stmt::when(is_done, vec![Stmt::Break])];
    let looping = Stmt::Loop(Loop { form: LoopForm::For, counter, limit: number(3), body });
    let evaluation = run(vec![looping, add_voters]).unwrap();
    let sums = [0, 1, 2, 3].map(|lane| word(&evaluation, OUT, lane).bits);
    assert_eq!(sums, [64 + 64, 64 + 48 + 64, 64 + 48 + 32 + 64, 64 + 48 + 32 + 64]);
}

#[test]
fn a_scatter_leaves_a_lane_open_if_a_misaligned_address_reaches_it_too() {
    let received = |address: Expr| {
        let operands = [address, T].map(|it| it.cast(Scalar::I32));
        let value = Expr::apply(Op::Wave(WaveOp::Scatter), operands).cast(Scalar::U32);
        word(&run(vec![Stmt::store(at(OUT, T), value)]).unwrap(), OUT, 1)
    };
    assert_eq!(received(T.with(Op::Xor, number(3)).with(Op::Multiply, number(4))), Word::exact(2));
    assert_eq!(received(T).certainty, Certainty::Open);
}

#[test]
fn reading_a_neighbour_needs_a_barrier() {
    let write = Stmt::store(at(OUT, T), T);
    let neighbour = at(OUT, T.with(Op::Xor, number(1))).load();
    let read = Stmt::store(at(OUT, T.with(Op::Add, number(128))), neighbour);
    assert!(matches!(run(vec![write.clone(), read.clone()]), Err(Undefined::Race(_))));
    assert_eq!(word(&run(vec![write, Stmt::Barrier, read]).unwrap(), OUT, 128 + 6), Word::exact(7));
}

#[test]
fn a_barrier_needs_the_whole_group() {
    let below =
        |count| run(vec![Stmt::when(T.with(Op::Less, number(count)), vec![Stmt::Barrier])]).err();
    assert!(matches!(below(5), Some(Undefined::Halted(_))));
    assert_eq!(below(64), Some(Undefined::UnevenBarriers));
    assert_eq!(below(128), None);
}

#[test]
fn atomics_may_meet_only_where_declared_and_within_their_scope() {
    let meet = |array, scope| run(vec![update(Update::Add, at(array, number(0)), T, scope, None)]);
    assert_eq!(word(&meet(CELLS, Scope::Workgroup).unwrap(), CELLS, 0), Word::exact(127 * 64));
    assert!(matches!(meet(CELLS, Scope::Wavefront), Err(Undefined::Race(_))));
    assert!(matches!(meet(OUT, Scope::System), Err(Undefined::Race(_))));
}

#[test]
fn atomics_that_do_not_commute_leave_the_element_open() {
    let evaluation =
        run(vec![update(Update::Exchange, at(CELLS, number(0)), T, Scope::Agent, None)]).unwrap();
    assert_eq!(word(&evaluation, CELLS, 0).certainty, Certainty::Open);
}

#[test]
fn a_message_needs_both_a_release_and_an_acquire() {
    let pass = |release, acquire| {
        let flag = |op, operands: &[Expr], order| {
            atomic(op, at(CELLS, number(0)), operands, order, Scope::Workgroup)
        };
        let signal =
            Stmt::Atomic { atomic: flag(AtomicOp::Store, &[number(1)], release), result: None };
        let receive = vec![
            Stmt::Await(flag(AtomicOp::Load, &[], acquire).into()),
            Stmt::store(at(OUT, T), at(OUT, number(64)).load()),
        ];
        let send = vec![Stmt::store(at(OUT, number(64)), number(42)), signal];
        run(vec![
            Stmt::when(T.with(Op::Less, number(64)), receive),
            Stmt::when(T.with(Op::Equal, number(64)), send),
        ])
    };
    assert_eq!(word(&pass(Order::Release, Order::Acquire).unwrap(), OUT, 5), Word::exact(42));
    assert!(matches!(pass(Order::Relaxed, Order::Acquire), Err(Undefined::Race(_))));
    assert!(matches!(pass(Order::Release, Order::Relaxed), Err(Undefined::Race(_))));
}

#[test]
fn a_flag_must_be_cleared_before_any_wave_spins_on_it() {
    let after_clearing = |between: &[Stmt]| {
        let (cell, is_first) = (at(CELLS, number(0)), T.with(Op::Equal, number(0)));
        let flag = |op, operands: &[Expr], order| {
            atomic(op, cell.clone(), operands, order, Scope::Workgroup)
        };
        let signal = Stmt::Atomic {
            atomic: flag(AtomicOp::Store, &[number(1)], Order::Release),
            result: None,
        };
        let wait = Stmt::Await(flag(AtomicOp::Load, &[], Order::Acquire).into());
        let clear = Stmt::when(is_first.clone(), vec![Stmt::store(cell.clone(), number(0))]);
        let rest = [
            Stmt::when(is_first, vec![signal]),
            Stmt::when(T.with(Op::Equal, number(64)), vec![wait]),
        ];
        run([&[clear], between, &rest].concat()).err()
    };
    assert!(matches!(after_clearing(&[]), Some(Undefined::Race(_))));
    assert_eq!(after_clearing(&[Stmt::Barrier]), None);
}

#[test]
fn a_lock_gives_a_result_only_if_every_order_of_its_takers_agrees() {
    let under_lock = |acquire, op| {
        let on_lock = |op, value, order| {
            atomic(op, at(CELLS, number(0)), &[number(value)], order, Scope::Workgroup)
        };
        let data = || at(CELLS, number(1));
        let section = vec![
            Stmt::Await(on_lock(AtomicOp::Update(Update::Exchange, Yield::Old), 1, acquire).into()),
            Stmt::store(data(), T.with(Op::Add, number(1)).with(op, data().load())),
            Stmt::Atomic { atomic: on_lock(AtomicOp::Store, 0, Order::Release), result: None },
        ];
        run(vec![Stmt::when(T.with(Op::And, number(63)).with(Op::Equal, number(0)), section)])
    };
    assert_eq!(word(&under_lock(Order::Acquire, Op::Add).unwrap(), CELLS, 1), Word::exact(66));
    assert!(under_lock(Order::Acquire, Op::Subtract).is_err());
    assert!(matches!(under_lock(Order::Relaxed, Op::Add), Err(Undefined::Race(_))));
}

#[test]
fn only_seq_cst_forbids_two_threads_to_miss_each_others_store() {
    let when_both_miss = |store_order, load_order| {
        let half = |ours: i32| {
            let on = |op, flag, operands: &[Expr], order| {
                atomic(op, at(CELLS, number(flag)), operands, order, Scope::Workgroup)
            };
            let store = on(AtomicOp::Store, ours, &[number(1)], store_order);
            let load = on(AtomicOp::Load, 1 - ours, &[], load_order);
            let block = vec![
                Stmt::Atomic { atomic: store, result: None },
                Stmt::Atomic { atomic: load, result: Some(Target::at(at(OUT, T))) },
            ];
            Stmt::when(T.with(Op::Equal, number(64 * ours)), block)
        };
        violation_with(&run(vec![half(0), half(1)]).unwrap(), &[(OUT, 0, 0), (OUT, 64, 0)])
    };
    assert_eq!(when_both_miss(Order::SeqCst, Order::SeqCst), Some(ViolationKind::NoSerialOrder));
    assert_eq!(when_both_miss(Order::Release, Order::Acquire), None);
}

#[test]
fn the_input_that_takes_a_new_branch_is_ranked_before_a_repeated_one() {
    let is_seven = at(OUT, T).load().with(Op::Equal, number(7));
    let kernel = Kernel {
        grid: Grid::linear(1, THREADS),
        arrays: vec![Array::new(Space::Global(Contents::Any), Scalar::U32, THREADS)],
        body: vec![Stmt::when(is_seven, vec![Stmt::store(at(OUT, T), number(0))])],
        ..Kernel::default()
    };
    let input = |it| Input { arrays: vec![Pattern(vec![it])], images: Vec::new(), schedule: None };
    let ranked = rank_inputs(&kernel, [20, 21, 22, 7].map(input).into());
    assert!(ranked.len() == 4 && ranked[..2].contains(&input(7)), "{ranked:?}");
}

#[test]
fn a_log_may_show_any_serial_order_that_keeps_each_lanes_own() {
    let counter = || at(CELLS, number(0));
    let id = |slot| update(Update::Add, counter(), number(1), Scope::Agent, Some(at(OUT, slot)));
    let evaluation = run(vec![id(T), id(T.with(Op::Add, number(128)))]).unwrap();
    // The reference gave the first wave 0 to 63, and then 64 to 127.
    assert_eq!(violation_with(&evaluation, &[(OUT, 0, 1), (OUT, 1, 0)]), None);
    let wrong: [&[_]; 4] =
        [&[(OUT, 0, 1)], &[(OUT, 0, 999)], &[(CELLS, 0, 255)], &[(OUT, 0, 64), (OUT, 128, 0)]];
    for changes in wrong {
        let violation = violation_with(&evaluation, changes);
        assert_eq!(violation, Some(ViolationKind::NoSerialOrder), "{changes:?}");
    }
}

#[test]
fn a_float_sum_is_determined_only_while_it_is_exact() {
    let bits = |value: f32| u64::from(value.to_bits());
    let sum = typed(Scalar::F32, CELLS, number(0));
    let add_one = update(Update::Add, sum, Expr::whole(Scalar::F32, 1), Scope::Agent, None);
    let from = |first| run_on(Scalar::F32, bits(first), vec![add_one.clone()]).unwrap();
    assert_eq!(word(&from(0.5), CELLS, 0), Word::exact(bits(128.5)));

    let rounded = from(16_777_216.0);
    assert_eq!(word(&rounded, CELLS, 0).certainty, Certainty::Open);
    assert_eq!(violation_with(&rounded, &[]), None);
    let regrouped = [(CELLS, 0, bits(16_777_344.0))];
    assert_eq!(violation_with(&rounded, &regrouped), Some(ViolationKind::Reassociated));
}
