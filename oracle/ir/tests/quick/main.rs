//! The crate through its public interface: snippets whose right values come from LangRef and the
//! ISA manuals.

#![cfg(test)]

mod common;
mod convergence;
mod limits;
mod memory;
mod text;
mod values;
mod waves;

use wavesmith_device::{FaultKind, Launch, Shape, Stop, Word};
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
    let body = format!("{body}\nstore {ty} %r, ptr addrspace(1) %mine");
    words(&run(&body, rest).execution, 64, size, 8)
}

#[track_caller]
fn assert_lanes(ty: &str, body: &str, rest: &str, expected: impl Fn(u64) -> u64) {
    let expected = Vec::from_iter((0..64).map(expected).map(Word::exact));
    assert_eq!(lane_words(ty, body, rest), expected, "{body}");
}

fn stop(body: &str, rest: &str) -> Option<Stop> {
    run(body, rest).execution.halt.map(|halt| halt.stop)
}

#[track_caller]
fn assert_faults(body: &str, rest: &str, kind: FaultKind) {
    let stop = stop(body, rest);
    assert!(matches!(&stop, Some(Stop::Fault(it)) if it.kind == kind), "{stop:?} in {body}");
}
