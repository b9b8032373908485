//! The crate through its public interface: snippets whose right values come from LangRef and the
//! ISA manuals.

#![cfg(test)]

mod common;
mod convergence;
mod memory;
mod text;
mod values;
mod waves;

use wavesmith_device::{Certainty, FaultKind, Launch, Shape, Stop, Word};
use wavesmith_ir::Interpretation;

use common::{buffer, execute, words};

/// A kernel `k` around `body`, in which `%t` is the lane and `%mine` points to its eight bytes of `%out`.
fn kernel_text(body: &str, rest: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {{
         entry:
           %t = call i32 @llvm.amdgcn.workitem.id.x()
           %mine = getelementptr i64, ptr addrspace(1) %out, i32 %t
           {body}
           ret void
         }}
         {rest}"
    )
}

fn one_wave() -> Launch {
    Launch { shape: Shape::linear(1, 64), arguments: vec![buffer(vec![0; 512])] }
}

fn run(body: &str, rest: &str) -> Interpretation {
    execute(&kernel_text(body, rest), &one_wave())
}

/// What each lane computed as `%r`, of type `ty`.
fn lane_words(ty: &str, body: &str, rest: &str) -> Vec<Word> {
    let size = match ty {
        "i1" | "i8" => 1,
        "i16" | "half" | "bfloat" => 2,
        "i32" | "float" => 4,
        _ => 8,
    };
    words(
        &run(&format!("{body}\nstore {ty} %r, ptr addrspace(1) %mine"), rest).execution,
        64,
        size,
        8,
    )
}

#[track_caller]
fn assert_lanes(ty: &str, body: &str, rest: &str, expected: impl Fn(u64) -> u64) {
    let expected: Vec<_> =
        (0..64).map(|lane| Word { bits: expected(lane), certainty: Certainty::Exact }).collect();
    assert_eq!(lane_words(ty, body, rest), expected, "{body}");
}

fn fault(body: &str, rest: &str) -> Option<FaultKind> {
    run(body, rest).execution.halt.map(|halt| match halt.stop {
        Stop::Fault(fault) => fault.kind,
        other => panic!("{other} in {body}"),
    })
}
