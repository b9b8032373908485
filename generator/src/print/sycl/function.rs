//! Spells the operations that C++ has no operator for, with SYCL's functions.

use super::Sycl;
use crate::print::expr::comparison;
use crate::print::hip::Hip;
use crate::print::{Dialect, type_name};
use crate::syntax::{Collective, Combiner, Expr, Kernel, Op, Scalar, WaveOp};

const SUB_GROUP: &str = "item.get_sub_group()";

const BALLOT: &str = "static unsigned long long ballot(sycl::sub_group group, bool vote) {
  unsigned long long bits;
  sycl::ext::oneapi::group_ballot(group, vote).extract_bits(bits);
  return bits;
}";

const COUNT_BELOW: &str =
    "static unsigned count_below(sycl::sub_group group, unsigned long long bits) {
  using sycl::ext::oneapi::sub_group_mask;
  return (sub_group_mask(bits) & sub_group_mask((1ull << group.get_local_linear_id()) - 1)).count();
}";

/// The classes are numbered as `v_cmp_class` has them, outwards from the zeros.
const IN_CLASS: &str = "template <class T> static bool in_class(T x, unsigned classes) {
  if (sycl::isnan(x)) return classes & 2;
  int size = sycl::isinf(x) ? 3 : sycl::isnormal(x) ? 2 : x != 0;
  return classes >> (sycl::signbit(x) ? 5 - size : 6 + size) & 1;
}";

/// The definitions that the operations of `kernel` need.
pub(super) fn helpers(kernel: &Kernel) -> impl Iterator<Item = &'static str> {
    let helper = |op| match op {
        Op::Ballot | Op::Wave(WaveOp::CompareMask(_) | WaveOp::Exec) => Some(BALLOT),
        Op::Wave(WaveOp::CountLow | WaveOp::CountHigh) => Some(COUNT_BELOW),
        Op::Class => Some(IN_CLASS),
        _ => None,
    };
    let is_used = move |text: &&str| {
        kernel.expressions().filter_map(Expr::op).any(|it| helper(it) == Some(text))
    };
    [BALLOT, COUNT_BELOW, IN_CLASS].into_iter().filter(is_used)
}

/// `op` on `arguments`, of which the first has type `ty`.
pub(super) fn call(op: Op, ty: Scalar, arguments: &[String]) -> String {
    if matches!(op, Op::AddOverflows | Op::SubtractOverflows | Op::MultiplyOverflows) {
        return Hip.function(op, ty, arguments);
    }
    if let Op::BitCast(to) = op {
        return format!("sycl::bit_cast<{}>({})", type_name(to), arguments[0]);
    }
    // These take an integer after their first operand.
    let numbers =
        if matches!(op, Op::Ldexp | Op::Class | Op::Collective(_)) { 1 } else { arguments.len() };
    let convert = |(at, it): (usize, &String)| {
        if at < numbers { Sycl.to_library(ty, it.clone()) } else { it.clone() }
    };
    let arguments = Vec::from_iter(arguments.iter().enumerate().map(convert));
    let list = arguments.join(", ");
    let result = match op {
        Op::Ballot => return format!("ballot({SUB_GROUP}, {list})"),
        Op::Wave(op) => return lane_mask(op, &arguments),
        Op::Class => return format!("in_class({list})"),
        Op::Exponent => return format!("({{ int e; sycl::frexp({list}, &e); e; }})"),
        Op::Mantissa => format!("({{ int e; sycl::frexp({list}, &e); }})"),
        Op::Collective(it) => collective(it, ty, &list),
        Op::ReadFirstLane | Op::ReadLane => collective(Collective::Broadcast, ty, &list),
        Op::Permute => {
            collective(Collective::Select, ty, &format!("{}, ({}) / 4", arguments[1], arguments[0]))
        }
        // These give the operand's type.
        Op::PopCount | Op::LeadingZeros | Op::TrailingZeros => {
            format!("int(sycl::{}({list}))", name(op, ty))
        }
        _ => format!("sycl::{}({list})", name(op, ty)),
    };
    Sycl.to_native(ty, result)
}

/// The function for `op` on numbers or vectors of `ty`.
pub(super) fn name(op: Op, ty: Scalar) -> &'static str {
    match op {
        Op::PopCount => "popcount",
        Op::LeadingZeros => "clz",
        Op::TrailingZeros => "ctz",
        Op::Min if ty.is_float() => "fmin",
        Op::Max if ty.is_float() => "fmax",
        Op::Abs => "fabs",
        Op::CopySign => "copysign",
        Op::RotateLeft => "rotate",
        Op::AddSaturating => "add_sat",
        Op::SubtractSaturating => "sub_sat",
        Op::MultiplyHigh => "mul_hi",
        // `min`, `max`, `fma`, `ldexp` and the roundings go by their own names.
        _ => op.into(),
    }
}

/// An operation on a mask of lanes.
fn lane_mask(op: WaveOp, arguments: &[String]) -> String {
    let count = |shift| {
        format!(
            "(count_below({SUB_GROUP}, (unsigned long long)({}) << {shift}) + ({}))",
            arguments[0], arguments[1]
        )
    };
    match op {
        WaveOp::CompareMask(relation) => {
            format!("ballot({SUB_GROUP}, {})", comparison(relation, arguments))
        }
        WaveOp::InverseBallot => {
            format!(
                "sycl::ext::oneapi::sub_group_mask({}).test({SUB_GROUP}.get_local_id())",
                arguments[0]
            )
        }
        WaveOp::CountLow => count(0),
        WaveOp::CountHigh => count(32),
        _ => format!("ballot({SUB_GROUP}, true)"),
    }
}

fn collective(collective: Collective, ty: Scalar, arguments: &str) -> String {
    let (name, combiner) = match collective {
        Collective::Any => ("any_of_group", None),
        Collective::All => ("all_of_group", None),
        Collective::Broadcast => ("group_broadcast", None),
        Collective::Select => ("select_from_group", None),
        Collective::Xor => ("permute_group_by_xor", None),
        Collective::Up => ("shift_group_right", None),
        Collective::Down => ("shift_group_left", None),
        Collective::Reduce(by) => ("reduce_over_group", Some(by)),
        Collective::InclusiveScan(by) => ("inclusive_scan_over_group", Some(by)),
        Collective::ExclusiveScan(by) => ("exclusive_scan_over_group", Some(by)),
    };
    let combiner = combiner.map(|it| match it {
        Combiner::Add => "plus",
        Combiner::Min => "minimum",
        Combiner::Max => "maximum",
        Combiner::And => "bit_and",
        Combiner::Or => "bit_or",
        Combiner::Xor => "bit_xor",
    });
    let combiner = combiner.map(|it| format!(", sycl::{it}<{}>()", type_name(ty)));
    format!("sycl::{name}({SUB_GROUP}, {arguments}{})", combiner.unwrap_or_default())
}
