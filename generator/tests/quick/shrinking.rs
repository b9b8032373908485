//! Shrinking against a stand-in for the compiler.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Pass};
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Contents, Expr, Id, Language, Op, Part, Scalar, Space, Stmt, Target,
    Type, Variable,
};
use wavesmith_generator::{GenConfig, Input, Kernel, Pattern, generate};

fn cases() -> impl Iterator<Item = Case> {
    let gen_config = GenConfig::full(Language::Hip);
    (0..).map(move |seed| {
        let mut bytes = [0; 4096];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        let kernel = generate(&bytes, &gen_config);
        Case { input: Input::candidate(&kernel, seed), kernel }
    })
}

/// Takes the first smaller valid candidate that `fails`, until there is none.
fn shrink(mut best: Case, fails: impl Fn(&Case) -> bool) -> Case {
    loop {
        let edits = Pass::VARIANTS
            .iter()
            .flat_map(|pass| pass.propose(&best, &|_, _| Some(Pattern(vec![2, 3]))));
        let mut candidates = edits.map(|edit| best.with([&edit]));
        match candidates.find(|it| it.size() < best.size() && it.validate().is_ok() && fails(it)) {
            Some(smaller) => best = smaller,
            None => return best,
        }
    }
}

#[test]
fn one_operation_is_cut_out_of_any_kernel() {
    for op in [Op::Ballot, Op::Fma, Op::Remainder] {
        let fails = |case: &Case| {
            case.kernel.expressions().any(|it| matches!(it, Expr::Apply(own, _) if *own == op))
        };
        for case in cases().filter(fails).take(6) {
            let source = shrink(case, fails).kernel.print("k");
            assert!(source.body_lines <= 3, "{}", source.text);
        }
    }
}

#[test]
fn an_operand_that_a_pattern_repeats_shrinks_in_all_its_places() {
    let compared_with_itself = |case: &Case| {
        case.kernel.expressions().find_map(|it| match (it, it.operands()) {
            (Expr::Apply(Op::NotEqual, _), [a, b]) if a == b && a.nodes().count() > 1 => {
                Some(a.nodes().count())
            }
            _ => None,
        })
    };
    for case in cases().filter(|it| compared_with_itself(it) > Some(8)).take(4) {
        let small = shrink(case, |it| compared_with_itself(it).is_some());
        assert!(compared_with_itself(&small) <= Some(3), "{}", small.kernel.print("k").text);
    }
}

#[test]
fn a_call_loses_the_records_that_it_only_passes() {
    let calls = |case: &Case| !case.kernel.helpers.is_empty();
    let passes_record =
        |case: &Case| case.kernel.helpers.iter().any(|it| matches!(it.result, Type::Record(_)));
    for case in cases().filter(passes_record).take(4) {
        let kernel = shrink(case, calls).kernel;
        assert!(!kernel.types().into_iter().any(Type::is_compound), "{}", kernel.print("k").text);
    }
}

#[test]
fn a_value_that_only_passes_through_an_element_is_stored_directly() {
    let element = Scalar::U32;
    let value = Expr::apply(Op::PopCount, [Expr::Id(Id::Item)]);
    let vector = Expr::Variable(Variable { id: 0, ty: Type::Vector(element, 2) });
    let place = vector.part(Part { index: 1, ty: element });
    let own =
        Expr::Array(ArrayRef { id: ArrayId(0), element }).with(Op::Offset, Expr::Id(Id::Item));
    let kernel = Kernel {
        arrays: vec![Array {
            space: Space::Global(Contents::Blank),
            element,
            len: 64,
            contended: false,
        }],
        body: vec![
            Stmt::Assign { target: Target::Place(place.clone()), value: value.clone() },
            Stmt::store(own.clone(), place),
        ],
        ..Kernel::default()
    };
    let case = Case { input: Input::candidate(&kernel, 0), kernel };
    let edits = Pass::Inline.propose(&case, &|_, _| None);
    assert_eq!(case.with(&edits).kernel.body, [Stmt::store(own, value)]);
}

#[test]
fn edits_made_together_equal_edits_made_in_turn() {
    for case in cases().filter(|it| it.kernel.helpers.is_empty()).take(20) {
        let deletions = |case: &Case| Pass::Delete.propose(case, &|_, _| None);
        let (all, last) = (deletions(&case), case.kernel.statements().count() - 1);
        let without_last = case.with([&all[last]]);
        assert_eq!(
            case.with([&all[0], &all[last]]),
            without_last.with([&deletions(&without_last)[0]])
        );
    }
}
