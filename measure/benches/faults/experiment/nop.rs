//! A dropped `s_nop`.
//!
//! On gfx942 and gfx950, LLVM inserts two kinds of wait state that the manuals do not ask for (CDNA3 4.5).
//! It keeps a VALU write of an SGPR from every VALU read, though a carry-in needs none. And it waits after
//! a packed or mixed instruction, whose `op_sel_hi` it takes for the bit that moves a result within its register.

use super::assembly::VECTOR_MEMORY;
use super::flow::{Flow, Instruction, registers};
use super::mutation::{Kind, Mutation};

/// How many instructions on each side are looked at. No hazard needs more than five wait states, and the
/// `s_nop` is at least one of them.
const REACH: usize = 4;

/// The opcodes whose last operand is a carry-in. The mask of a select is assumed to be one.
const CARRY_IN: &str = "v_cndmask v_addc v_subb";

/// The opcodes whose `op_sel_hi` is about their sources, and which write a whole register.
const WRITES_ALL: &str = "v_pk_ mix_f32";

pub fn drop(flow: &Flow, index: usize) -> Mutation {
    let before = &flow.instructions[index.saturating_sub(REACH)..index];
    let after = &flow.instructions[index + 1..];
    let has_no_hazard =
        !before.iter().rev().enumerate().any(|(gap, it)| gap < wait_states_after(it))
            && !after.iter().take(REACH).enumerate().any(|(gap, it)| may_need_it(before, gap, it));
    let is_for_carry = has_no_hazard && after.first().is_some_and(|it| it.is(CARRY_IN));
    let is_after_packed = has_no_hazard && before.last().is_some_and(|it| it.is(WRITES_ALL));
    let carry = "wait states before a carry-in, for which the manuals ask none";
    Kind::Nop
        .at(flow.instructions[index].line, "")
        .equivalent_if(is_for_carry, carry)
        .equivalent_if(
            is_after_packed,
            "a wait state after a packed or mixed result, which is not moved",
        )
}

/// The most that any instruction needs after `it`, other than for an SGPR or a read across lanes.
fn wait_states_after(it: &Instruction) -> usize {
    let selects = |word: &str| {
        word.starts_with("op_sel") || word.starts_with("dst_sel") && !word.ends_with("DWORD")
    };
    let moves_result = it.is("mixhi") || it.words().any(selects) && !it.is(WRITES_ALL);
    if it.is("v_dot v_cmpx s_setreg store_dwordx3 store_dwordx4 cmpswap_x2") {
        REACH
    } else {
        usize::from(moves_result || it.is("v_exp v_log v_rcp v_rsq v_sqrt v_sin v_cos"))
    }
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
