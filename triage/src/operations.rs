//! Names for what a kernel or an instruction does, without its types and operands.

use std::collections::BTreeSet;

use regex::regex;
use wavesmith_generator::Kernel;
use wavesmith_generator::syntax::{
    AtomicOp, Await, Expr, Lookup, Op, Scalar, Stmt, Type, Update, WaveOp,
};

/// The operation of a line of IR or machine code, such as `v_med3`, `fsub` or `llvm.minnum`. It is
/// the same for every type, predicate and encoding.
pub fn operation(instruction: &str) -> String {
    let text = instruction.split_once(" = ").map_or(instruction, |(_, it)| it).trim();
    let name = match regex!(r"\bcall .*?@([\w.]+)|^(atomicrmw) (?:volatile )?(\w+)").captures(text)
    {
        Some(it) if it.get(1).is_some() => it[1].into(),
        Some(it) => format!("{} {}", &it[2], &it[3]),
        None => text.split_whitespace().next().unwrap_or_default().to_owned(),
    };
    let name = regex!(r"(\.(v\d+)?(b?f|i|p)\d+)+$").replace(&name, "");
    // The compiler swaps a comparison's operands and inverts its use as it sees fit.
    let name = regex!(r"^([sv]_cmp)[xk]?_(?:n?[a-z][a-z]|[ou])(?:_|$).*|^(s_cbranch)_.*")
        .replace(&name, "$1$2");
    let variant =
        regex!(r"^(e32|e64|sdwa|dpp|dual|nc|num|pk|x2|[fiub]\d+|dword(x\d+)?|[su]?(byte|short))$");
    Vec::from_iter(name.split('_').filter(|it| !variant.is_match(it))).join("_")
}

/// Whether an instruction with this operation only passes on a value that was computed elsewhere,
/// perhaps by the compiler.
pub(crate) fn only_moves(operation: &str) -> bool {
    regex!(r"^([sv]_movk?|store|ret|bitcast|freeze|insertelement)$|_store|^ds_write")
        .is_match(operation)
}

/// What a kernel does, apart from the moving of data that every kernel needs. Masks, comparisons and
/// the like set up the operands of a rarer operation in many interchangeable ways, so they count
/// only where there is none.
pub(crate) fn operations(kernel: &Kernel) -> BTreeSet<String> {
    let (mut rare, mut common) = (BTreeSet::new(), BTreeSet::new());
    rare.extend(kernel.statements().filter_map(of_statement));
    for ty in kernel.types() {
        if let Type::Record(id) = ty {
            rare.insert(if kernel[id].is_union { "union" } else { "struct" }.into());
        }
    }
    for (name, is_common) in kernel.expressions().filter_map(of_expression) {
        if is_common { &mut common } else { &mut rare }.insert(name);
    }
    if rare.is_empty() { common } else { rare }
}

fn of_statement(stmt: &Stmt) -> Option<String> {
    Some(match stmt {
        Stmt::If { .. } | Stmt::Loop(_) | Stmt::Switch { .. } => "branch".into(),
        Stmt::Call { .. } => "call".into(),
        Stmt::Atomic { atomic, .. } | Stmt::Await(Await { atomic, .. }) => {
            let op = match atomic.op {
                AtomicOp::Update(Update::Min | Update::Max, _) => "min/max".into(),
                AtomicOp::Update(Update::Add | Update::Sub, _) => "add/sub".into(),
                op => op.name(),
            };
            format!("{} atomic {op}", kind(atomic.element()?))
        }
        Stmt::ImageLoad(it) => match it.lookup {
            Lookup::Texel => "image load".into(),
            Lookup::Size => "image size".into(),
            Lookup::Sample(_) | Lookup::Gather(_) => "image sample".into(),
        },
        Stmt::ImageStore { .. } => "image store".into(),
        Stmt::ImageAtomic { .. } => "image atomic".into(),
        _ => return None,
    })
}

/// The name of an expression's operation, and whether it is a common one.
fn of_expression(expr: &Expr) -> Option<(String, bool)> {
    use Op::{Add, And, Complement, Max, Min, Negate, Or, ShiftLeft, ShiftRight, Subtract, Xor};
    let Expr::Apply(op, operands) = expr else { return None };
    if let Op::Wave(it) = op {
        let is_ballot = matches!(it, WaveOp::CompareMask(_) | WaveOp::Exec);
        return Some((
            if is_ballot { "ballot".into() } else { format!("wave {}", <&str>::from(it)) },
            false,
        ));
    }
    let from = operands[0].ty().and_then(Type::element)?;
    let name = match *op {
        Op::Select | Op::LogicalAnd | Op::LogicalOr => return Some(("select".into(), true)),
        Op::Ballot => return Some(("ballot".into(), false)),
        Op::Collective(it) => return Some((format!("wave {}", <&str>::from(it)), false)),
        Op::Cast(to) if from.is_float() || to.is_float() => {
            return Some((format!("{} to {}", kind(from), kind(to)), false));
        }
        Op::Cast(_) | Op::BitCast(_) | Op::LogicalNot => return None,
        Op::Part(_) | Op::Vector | Op::Split(_) => return Some(("vector".into(), true)),
        Op::Convert(it) => return Some((it.float8().map_or("bf16", |it| it.name()).into(), false)),
        Op::Word(it) => return Some((<&str>::from(it).into(), false)),
        Op::AddOverflows | Op::SubtractOverflows => "carry",
        Op::AddSaturating | Op::SubtractSaturating => "saturation",
        op if op.compares() => "comparison",
        Op::Divide | Op::Remainder => "division",
        ShiftLeft | ShiftRight => "shift",
        And | Or | Xor | Complement => "logic",
        Min | Max => "min/max",
        op => op.into(),
    };
    let sets_up = matches!(
        op,
        Add | Subtract | Negate | And | Or | Xor | Complement | ShiftLeft | ShiftRight | Min | Max
    );
    Some((format!("{} {name}", kind(from)), op.compares() || sets_up && !from.is_float()))
}

fn kind(ty: Scalar) -> &'static str {
    if ty.is_float() { "float" } else { "integer" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_is_the_same_for_every_type_and_encoding() {
        let same = [
            ("v_max", ["v_max_f32_e32 v0, v1, v2", "v_pk_max_f16 v0, v1, v2"]),
            ("v_cvt", ["v_cvt_f32_i32_sdwa v0, v0", "v_cvt_f16_f32_e64 v0, -v0"]),
            (
                "global_load",
                ["global_load_dwordx2 v[0:1], v0, off", "global_load_sbyte v0, v0, off"],
            ),
            (
                "llvm.minnum",
                [
                    "%a = tail call nsz float @llvm.minnum.f32(float %b)",
                    "%1 = call <2 x half> @llvm.minnum.v2f16()",
                ],
            ),
            (
                "atomicrmw fmax",
                ["%1 = atomicrmw fmax ptr %p", "%1 = atomicrmw volatile fmax ptr %p"],
            ),
            ("v_cmp", ["v_cmp_lt_i32_e32 vcc, -1, v1", "v_cmp_nge_f32_e64 s[0:1], v1, v2"]),
            ("s_cbranch", ["s_cbranch_scc0 .LBB0_1", "s_cbranch_vccnz .LBB0_2"]),
            ("fsub", ["%1 = fsub nsz float 0.0, %x", "  %d = fsub double %a, %b"]),
        ];
        for (name, instructions) in same {
            assert_eq!(instructions.map(operation), [name; 2]);
        }
    }
}
