//! A fault planted in one of a real compiler's outputs is found, and put in that stage.

use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Contents, Expr, Grid, Id, Op, Scalar, Space, Stmt,
};
use wavesmith_generator::{Input, Kernel, Pattern};
use wavesmith_oracle::{
    Artifacts, Class, MachineRule, Oracle, RuleName, Stage, Symptom, UncheckedCause, Verdict,
};
use wavesmith_runner::{Builder, KERNEL_NAME};
use wavesmith_toolchain::{Build, Config, FailureKind, OptLevel};

use crate::common;

/// `buf0[t] = buf0[t] ^ t`, and what clang makes of it.
fn correct() -> (Builder, Case, Artifacts) {
    let array = ArrayRef { id: ArrayId(0), element: Scalar::U32 };
    let own = Expr::Array(array).with(Op::Offset, Expr::Id(Id::Item));
    let value = Expr::apply(Op::Load, [own.clone()]).with(Op::Xor, Expr::Id(Id::Item));
    let kernel = Kernel {
        grid: Grid::linear(1, 64),
        arrays: vec![Array::new(Space::Global(Contents::Any), array.element, 64)],
        images: Vec::new(),
        helpers: Vec::new(),
        body: vec![Stmt::store(own, value)],
        ..Kernel::default()
    };
    let builder = common::builder(23, Config::default());
    let artifacts = builder.build(&kernel).expect("a build");
    let input =
        Input { arrays: vec![Pattern(vec![3, 40, 500])], images: Vec::new(), schedule: None };
    let case = Case { kernel, input };
    assert!(builder.check(&case, &artifacts).is_pass());
    (builder, case, artifacts)
}

/// The verdict after `change` to the first word of the instruction `opcode`.
fn with_instruction(opcode: &str, change: impl Fn(u32) -> u32) -> Verdict {
    let (builder, case, artifacts) = correct();
    let kernel = artifacts.machine_kernel().expect("machine code");
    let at =
        kernel.listing().filter(|it| it.text.starts_with(opcode)).last().expect(opcode).file_offset;
    let mut bytes =
        artifacts.build.object.clone().and_then(Result::ok).expect("an object").to_vec();
    let word = bytes[at..].first_chunk_mut().expect("a whole word");
    *word = change(u32::from_le_bytes(*word)).to_le_bytes();
    let build = Build { object: Some(Ok(bytes.into())), ..artifacts.build.clone() };
    builder.check(&case, &Artifacts::new(KERNEL_NAME, build))
}

/// The verdict with `from` replaced by `to` in the IR, and the machine code left as it was.
fn with_ir(from: &str, to: &str) -> Verdict {
    let (builder, case, Artifacts { build, .. }) = correct();
    let ir = build.ir.expect("IR");
    assert!(ir.contains(from));
    let build = Build { ir: Ok(ir.replace(from, to).as_str().into()), object: build.object };
    builder.check(&case, &Artifacts::new(KERNEL_NAME, build))
}

fn kinds(verdict: &Verdict) -> Vec<(Oracle, Stage, RuleName)> {
    verdict.symptoms.iter().map(|it| (it.oracle, it.stage, it.rule.name.clone())).collect()
}

#[test]
fn a_corrupted_instruction_is_the_back_ends_fault() {
    const XOR_TO_OR: u32 = 1 << 25;
    let verdict = with_instruction("v_xor_b32", |word| word ^ XOR_TO_OR);
    assert_eq!(kinds(&verdict), [(Oracle::Value, Stage::Isa, RuleName::WrongResult)]);
    assert!(verdict.symptoms[0].evidence.differences[0].element.starts_with("buf0["));
}

#[test]
fn a_dropped_wait_is_found_though_the_values_are_right() {
    const S_NOP: u32 = 0xbf80_0000;
    let verdict = with_instruction("s_waitcnt vmcnt(0)", |_| S_NOP);
    assert_eq!(
        kinds(&verdict),
        [(Oracle::Machine, Stage::Isa, RuleName::Machine(MachineRule::ReadBeforeWait))]
    );
}

#[test]
fn a_corrupted_ir_line_is_the_optimisers_fault() {
    assert_eq!(
        kinds(&with_ir("xor i32", "or i32")),
        [(Oracle::Value, Stage::Ir, RuleName::WrongResult)]
    );
    assert_eq!(
        kinds(&with_ir("xor i32", "fadd i32")),
        [(Oracle::Crash, Stage::Ir, RuleName::Compile(FailureKind::InvalidIr))]
    );
}

#[test]
fn unknown_ir_is_inconclusive_and_leaves_the_machine_code_checked() {
    let verdict = with_ir("xor i32", "frobnicate i32");
    assert_eq!(kinds(&verdict), []);
    let [unchecked] = &verdict.unchecked[..] else { panic!("{verdict:?}") };
    assert!(
        unchecked.reason.starts_with("IR: ") && unchecked.reason.contains("frobnicate"),
        "{unchecked:?}"
    );
    assert!(!unchecked.oracles.contains(&Oracle::Machine));
}

#[test]
fn code_made_of_wrong_ir_is_no_second_finding() {
    let (builder, case, Artifacts { build, .. }) = correct();
    let ir = build.ir.expect("IR").replace("ret void", "unreachable");
    let without_the_kernel = builder.compiler.compile("", &builder.config).expect("a build").object;
    let build = Build { ir: Ok(ir.as_str().into()), object: without_the_kernel };
    let verdict = builder.check(&case, &Artifacts::new(KERNEL_NAME, build));
    assert_eq!(
        (kinds(&verdict), verdict.inconclusive().count()),
        (vec![(Oracle::Value, Stage::Ir, RuleName::Fault)], 0)
    );
    assert!(!verdict.has_checked(Oracle::Value, Stage::Isa));
}

#[test]
fn a_failure_lists_each_check_that_it_stops() {
    let unchecked = |verdict: Verdict| {
        assert_eq!(verdict.inconclusive().count(), 0, "{verdict:#?}");
        let checks = [Stage::Ir, Stage::Isa]
            .map(|stage| [Oracle::Value, Oracle::Ordering].map(|oracle| (oracle, stage)));
        checks.map(|it| it.map(|(oracle, stage)| !verdict.has_checked(oracle, stage)))
    };
    assert_eq!(unchecked(with_ir("xor i32", "fadd i32")), [[true, true], [true, true]]);
    assert_eq!(unchecked(with_ir("xor i32", "or i32")), [[false, true], [true, true]]);
    let wrong_code = with_instruction("v_xor_b32", |word| word ^ 1 << 25);
    assert_eq!(unchecked(wrong_code), [[false, false], [false, true]]);
}

#[test]
fn machine_code_that_is_not_executed_is_listed_with_that_cause() {
    let (builder, case, Artifacts { build, .. }) = correct();
    let unbuilt = Artifacts::new(KERNEL_NAME, Build { object: None, ..build });
    let elsewhere =
        builder.with_config(Config { arch: "gfx908".parse().unwrap(), ..Config::default() });
    let verdicts = [
        (builder.check(&case, &unbuilt), UncheckedCause::NotBuilt),
        (elsewhere.run(&case).unwrap(), UncheckedCause::NotEmulated),
    ];
    for (verdict, cause) in verdicts {
        assert!(verdict.has_checked(Oracle::Value, Stage::Ir));
        assert_eq!(verdict.unchecked_in(Oracle::Value, Stage::Isa).map(|it| it.cause), Some(cause));
    }
}

/// The back end has one lane do a wave's `fetch_xor(0)` in LDS, as a load. For the other lanes, a
/// later load of another variable must not be taken for it.
#[test]
fn an_atomic_that_one_lane_loads_for_all_is_not_out_of_place() {
    let case = common::case("combined-idempotent-acquire");
    let verdict = common::builder(23, Config::default()).run(&case).unwrap();
    assert!(verdict.symptoms.iter().all(|it| it.class == Class::Disputed), "{verdict:#?}");
}

#[test]
fn a_real_violation_is_not_described_from_a_neighbours_instruction() {
    let cases = [
        ("acq-rel-at-loop-head", 23, "release-sequence", "acquire-sequence"),
        ("acquire-after-lds-loop", 17, "one-address-space", "weaker-order"),
    ];
    for (case, release, real, neighbours) in cases {
        let verdict =
            common::builder(release, Default::default()).run(&common::case(case)).unwrap();
        let breaks = |rule| verdict.symptoms.iter().any(|it| it.rule.name.to_string() == rule);
        assert!(breaks(real) && !breaks(neighbours), "{verdict:#?}");
    }
}

#[test]
fn each_wait_that_is_lost_at_a_loops_head_has_one_subject() {
    let builder = common::builder(23, Config { opt: OptLevel::Os, ..Config::default() });
    let cases = [
        ("acquire-fence-at-loop-head", "acquire-sequence"),
        ("fence-at-head-of-lds-loop", "release-sequence"),
    ];
    for (case, rule) in cases {
        let symptoms = builder.run(&common::case(case)).unwrap().symptoms;
        assert!(symptoms.iter().any(|it| it.rule.name.to_string() == rule), "{symptoms:#?}");
        let is_loop_carried = |it: &Symptom| it.subject.as_str() == "wait for an earlier iteration";
        assert!(symptoms.iter().all(is_loop_carried), "{symptoms:#?}");
    }
}
