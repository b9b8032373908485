//! A dropped `s_nop`.
//!
//! On gfx942 and gfx950, LLVM puts two wait states between any VALU write of an SGPR and a VALU read of it.
//! The manuals ask for none if it is read as a carry-in (CDNA3 4.5), so dropping those changes nothing.

use super::assembly::VECTOR_MEMORY;
use super::flow::{Flow, Instruction, registers};
use super::mutation::{Kind, Mutation};

/// No hazard of the VALU needs more wait states than one beyond this.
const REACH: usize = 4;

/// The opcodes whose last operand is a carry-in. The mask of a select takes the same path.
const CARRY_IN: &str = "v_cndmask v_addc v_subb";

pub fn drop(flow: &Flow, index: usize) -> Mutation {
    let before = &flow.instructions[index.saturating_sub(REACH)..index];
    let after = &flow.instructions[index + 1..];
    let is_for_carry = after.first().is_some_and(|it| it.is(CARRY_IN))
        && !before.iter().any(starts_another_hazard)
        && !after.iter().take(REACH).enumerate().any(|(gap, it)| may_need_it(before, gap, it));
    Kind::Nop.at(flow.instructions[index].line, "").equivalent_if(
        is_for_carry,
        "wait states before a carry-in, for which the manuals ask none",
    )
}

fn starts_another_hazard(it: &Instruction) -> bool {
    it.is("v_exp v_log v_rcp v_rsq v_sqrt v_sin v_cos v_dot v_cmpx mixhi s_setreg")
        || it.is("store_dwordx3 store_dwordx4 cmpswap_x2")
        || it.words().any(|word| word.starts_with("op_sel") || word.starts_with("dst_sel"))
}

/// Whether `it`, which stands `gap` instructions after the first that follows the `s_nop`, may need that too.
fn may_need_it(before: &[Instruction], gap: usize, it: &Instruction) -> bool {
    let read = if it.is(VECTOR_MEMORY) {
        &it.operands[..]
    } else if it.is_vector_alu() && gap < 2 {
        &it.operands[it.results().len()..it.operands.len() - usize::from(it.is(CARRY_IN))]
    } else {
        &[]
    };
    let mut written = before.iter().filter(|it| it.is_vector_alu()).flat_map(Instruction::results);
    it.is("_dpp lane div_fmas")
        || written.any(|written| read.iter().any(|read| share_an_sgpr(written, read)))
}

fn share_an_sgpr(a: &str, b: &str) -> bool {
    match (registers(a), registers(b)) {
        (Some(('s', a)), Some(('s', b))) => a.start() <= b.end() && b.start() <= a.end(),
        _ => a.contains("vcc") && b.contains("vcc"),
    }
}
