//! What is special about the cases in which an instruction is wrong.

use std::collections::BTreeSet;

use wavesmith_device::{Operand, Role, Step, ValueType};

use super::matching::Pair;
use super::number::{Format, floats, low_bits, sign_extend};
use super::wrong::Condition;

/// The conditions that hold in every one of these wrong lanes. Each comes with its step, unless only
/// the results are known.
pub(super) fn common<'a>(
    wrong: impl Iterator<Item = (Option<&'a Step>, Pair)>,
) -> BTreeSet<Condition> {
    let mut are_truth_values = true;
    let each = wrong.map(|(step, pair)| {
        are_truth_values &= pair.actual.bits | pair.expected.bits <= 1;
        let of_inputs = step.into_iter().flat_map(|it| of_inputs(it, &pair));
        BTreeSet::from_iter(of_inputs.chain(of_result(&pair)))
    });
    let mut common = each.reduce(|all, it| &all & &it).unwrap_or_default();
    if are_truth_values {
        common.remove(&Condition::OffByOne);
    }
    // The more precise conditions imply the others.
    if common.contains(&Condition::SignOfZero) {
        common.remove(&Condition::Sign);
    }
    if [Condition::SignOfZero, Condition::Sign, Condition::MissingSignExtension]
        .iter()
        .any(|it| common.contains(it))
    {
        common.remove(&Condition::HighHalf);
    }
    common
}

fn holding<const N: usize>(tests: [(Condition, bool); N]) -> impl Iterator<Item = Condition> {
    tests.into_iter().filter(|it| it.1).map(|it| it.0)
}

/// A literal is the same when the instruction is right, so it tells nothing.
fn of_inputs(step: &Step, pair: &Pair) -> impl Iterator<Item = Condition> {
    let read =
        || step.inputs.iter().filter(|it| it.registers.is_some() && it.role != Role::Carried);
    let has = |is_special: fn(Format, u64) -> bool| {
        let mut all = read().flat_map(|it| floats(it.ty, it.values.get(pair.lane).bits));
        all.any(|(format, bits)| is_special(format, format.magnitude(bits)))
    };
    let is_undefined = |it: &Operand| it.values.get(pair.lane).undefined != 0;
    holding([
        (Condition::NanOperand, has(Format::is_nan)),
        (Condition::InfiniteOperand, has(|it, magnitude| magnitude == it.infinity())),
        (
            Condition::DenormalOperand,
            has(|it, magnitude| (1..it.min_normal()).contains(&magnitude)),
        ),
        (
            Condition::UndefinedOperand,
            pair.actual.undefined != 0 && step.inputs.iter().any(is_undefined),
        ),
    ])
}

fn of_result(pair: &Pair) -> impl Iterator<Item = Condition> + use<> {
    let (ty, actual, expected, wrong) =
        (pair.ty, pair.actual.bits, pair.expected.bits, pair.wrong_bits());
    let (width, is_defined) = (ty.bits(), pair.actual.undefined == 0);
    let is_integer = is_defined && matches!(ty, ValueType::Integer(2..));
    let only_signs = |of_zeros: bool| {
        let mut elements = floats(ty, wrong)
            .zip(floats(ty, expected))
            .filter(|(wrong, _)| wrong.1 != 0)
            .peekable();
        is_defined
            && elements.peek().is_some()
            && elements.all(|((it, wrong), (_, bits))| {
                wrong == it.sign() && (!of_zeros || it.magnitude(bits) == 0)
            })
    };
    let lacks_extension = |from: u32| {
        from < width
            && actual >> from == 0
            && sign_extend(actual, from) & low_bits(width) == expected
    };
    let has_halves = width >= 32 && !matches!(ty, ValueType::Float(_));
    let distance = sign_extend(actual.wrapping_sub(expected), width) as i64;
    holding([
        (Condition::SignOfZero, only_signs(true)),
        (Condition::Sign, only_signs(false)),
        (
            Condition::MissingSignExtension,
            is_defined && [8, 16, 24, 32].into_iter().any(lacks_extension),
        ),
        (
            Condition::HighHalf,
            width > 1 && pair.shift > 0 || has_halves && wrong & low_bits(width / 2) == 0,
        ),
        (Condition::OffByOne, is_integer && distance.unsigned_abs() == 1),
    ])
}
