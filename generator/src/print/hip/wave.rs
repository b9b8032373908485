//! Spells the wave operations that clang has no builtin for.

use std::collections::BTreeSet;

use super::intrinsic;
use crate::syntax::{Combiner, Kernel, Op, WaveOp};

/// The name of the function that stands for `op`, and its definition.
fn function(op: Op) -> Option<(String, String)> {
    let declared = |name: &str, ty, parameters: &str, label| {
        Some((name.into(), intrinsic::declaration(ty, name, &[parameters.into()], label)))
    };
    let Op::Wave(op) = op else { return None };
    match op {
        WaveOp::Shuffle => {
            declared("wave_shuffle", "int", "int, unsigned lane", "wave.shuffle.i32")
        }
        WaveOp::WholeWave => declared("strict_wwm", "unsigned", "unsigned", "strict.wwm.i32"),
        WaveOp::SetInactive => {
            declared("set_inactive", "unsigned", "unsigned, unsigned inactive", "set.inactive.i32")
        }
        WaveOp::ScalarAssembly(by) => Some(scalar_assembly(by)),
        _ => None,
    }
}

/// On RDNA the SALU has hazards, which the author of assembly would have to avoid.
fn scalar_assembly(by: Combiner) -> (String, String) {
    let (mnemonic, meaning) = match by {
        Combiner::Add => ("s_add_u32", "a + b"),
        Combiner::Min => ("s_min_u32", "a < b ? a : b"),
        Combiner::Max => ("s_max_u32", "a > b ? a : b"),
        Combiner::And => ("s_and_b32", "a & b"),
        Combiner::Or => ("s_or_b32", "a | b"),
        Combiner::Xor => ("s_xor_b32", "a ^ b"),
    };
    let definition = format!(
        r#"static __attribute__((device, always_inline)) inline unsigned {mnemonic}(unsigned a, unsigned b) {{
  unsigned result = {meaning};
#if defined(__GFX9__)
  __asm("{mnemonic} %0, %1, %2" : "=s"(result) : "s"(a), "s"(b) : "scc");
#endif
  return result;
}}"#
    );
    (mnemonic.into(), definition)
}

/// The lines that the kernel's uses of them need.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let used = BTreeSet::from_iter(kernel.expressions().filter_map(|it| function(it.op()?)));
    used.iter().flat_map(|it| it.1.lines()).map(String::from).collect()
}

/// The text of `op`, if it is one of them.
pub(super) fn call(op: Op, arguments: &[String]) -> Option<String> {
    Some(format!("{}({})", function(op)?.0, arguments.join(", ")))
}
