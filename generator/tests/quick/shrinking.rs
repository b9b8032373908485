//! Shrinking against a stand-in for the compiler.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use strum::VariantArray;
use wavesmith_generator::shrink::{Case, Edit, Pass};
use wavesmith_generator::syntax::{
    Array, ArrayId, ArrayRef, Contents, Expr, Id, Language, Op, Part, Scalar, Space, Stmt, Type,
    Variable,
};
use wavesmith_generator::{GenConfig, Input, Kernel, Pattern, generate};

use crate::{bytes, cases, configs, sample};

fn case_of(kernel: Kernel) -> Case {
    Case { input: Input::candidate(&kernel, 0), kernel }
}

/// Small cases, since a pass has a proposal for each expression.
fn small_cases() -> impl Strategy<Value = Case> {
    (bytes(), configs(), 1..12u32).prop_map(|(bytes, config, statements)| {
        case_of(generate(&bytes, &GenConfig { statements, ..config }))
    })
}

fn sampled_cases() -> impl Iterator<Item = Case> {
    sample(GenConfig::full(Language::Hip)).map(case_of)
}

fn proposals(pass: Pass, case: &Case) -> Vec<Edit> {
    pass.propose(case, &|_, _| Some(Pattern(vec![2, 3])))
}

/// Takes the first smaller valid candidate that `fails`, until there is none.
fn shrink(mut best: Case, fails: impl Fn(&Case) -> bool) -> Case {
    loop {
        let edits = Pass::VARIANTS.iter().flat_map(|&pass| proposals(pass, &best));
        let mut candidates = edits.map(|edit| best.with([&edit]));
        match candidates.find(|it| it.size() < best.size() && it.validate().is_ok() && fails(it)) {
            Some(smaller) => best = smaller,
            None => return best,
        }
    }
}

proptest! {
    #![proptest_config(cases(300))]

    /// A proposal may be invalid, but `validate` must then say so and not panic.
    #[test]
    fn any_edits_give_a_case_that_is_refused_or_usable(
        case in small_cases(),
        pass in select(Pass::VARIANTS),
        picks in prop::collection::vec(any::<Index>(), 1..4),
    ) {
        let edits = proposals(pass, &case);
        let candidate = case.with(picks.iter().filter(|_| !edits.is_empty()).map(|it| it.get(&edits)));
        if candidate.validate().is_ok() {
            let (kernel, json) = (&candidate.kernel, serde_json::to_string(&candidate)?);
            prop_assert_eq!(kernel.print("k").statement_lines.len(), kernel.statements().count());
            prop_assert_eq!(&serde_json::from_str::<Case>(&json)?, &candidate);
            prop_assert_eq!(&candidate.with([]), &candidate, "unused declarations remain");
        }
    }

    #[test]
    fn a_deletion_is_smaller_and_valid_unless_it_takes_a_return(case in small_cases(), pick: Index) {
        let deletions = Vec::from_iter(case.kernel.statements().zip(proposals(Pass::Delete, &case)));
        let (deleted, edit) = pick.get(&deletions);
        let candidate = case.with([edit]);
        prop_assert!(candidate.size() < case.size());
        prop_assert!(candidate.validate().is_ok() || matches!(deleted, Stmt::Return(_)));
    }

    #[test]
    fn edits_made_together_equal_edits_made_in_turn(case in small_cases()) {
        prop_assume!(case.kernel.helpers.is_empty());
        let (all, last) = (proposals(Pass::Delete, &case), case.kernel.statements().count() - 1);
        let without_last = case.with([&all[last]]);
        let in_turn = without_last.with([&proposals(Pass::Delete, &without_last)[0]]);
        prop_assert_eq!(case.with([&all[0], &all[last]]), in_turn);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn any_operation_on_numbers_is_cut_out_of_any_kernel(case in small_cases(), pick: Index) {
        let is_number = |it: &Expr| it.ty().and_then(Type::scalar).is_some();
        let on_numbers = case.kernel.expressions().filter(|it| is_number(it) && it.operands().iter().all(is_number));
        let ops = Vec::from_iter(on_numbers.filter_map(Expr::op));
        prop_assume!(!ops.is_empty());
        let op = Some(*pick.get(&ops));
        let small = shrink(case, |it| it.kernel.expressions().any(|it| it.op() == op));
        prop_assert!(small.kernel.statements().count() <= 3, "{}", small.kernel.print("k").text);
    }
}

#[test]
fn a_rare_operation_ends_in_three_lines() {
    for op in [Op::Ballot, Op::Fma, Op::Remainder] {
        let fails = |case: &Case| case.kernel.expressions().any(|it| it.op() == Some(op));
        for case in sampled_cases().filter(fails).take(6) {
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
    for case in sampled_cases().filter(|it| compared_with_itself(it) > Some(8)).take(4) {
        let small = shrink(case, |it| compared_with_itself(it).is_some());
        assert!(compared_with_itself(&small) <= Some(3), "{}", small.kernel.print("k").text);
    }
}

#[test]
fn a_call_loses_the_records_that_it_only_passes() {
    let calls = |case: &Case| !case.kernel.helpers.is_empty();
    let passes_record =
        |case: &Case| case.kernel.helpers.iter().any(|it| matches!(it.result, Type::Record(_)));
    for case in sampled_cases().filter(passes_record).take(4) {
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
    let own = ArrayRef { id: ArrayId(0), element }.at(Expr::Id(Id::Item));
    let arrays = vec![Array::new(Space::Global(Contents::Blank), element, 64)];
    let body = vec![Stmt::update(place.clone(), value.clone()), Stmt::store(own.clone(), place)];
    let case = case_of(Kernel { arrays, body, ..Kernel::default() });
    let edits = proposals(Pass::Inline, &case);
    assert_eq!(case.with(&edits).kernel.body, [Stmt::store(own, value)]);
}
