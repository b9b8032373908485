//! Spells the operations that change no value, but change what the compiler knows about it.

use crate::syntax::{HelperId, Inlining, Kernel, Op, RegisterFile, Scheduling};

const IN_VGPR: &str = r#"template <class T> static __attribute__((device, always_inline)) inline T in_vgpr(T value) {
  __asm("" : "+v"(value));
  return value;
}"#;

const IN_AGPR: &str = r#"template <class T> static __attribute__((device, always_inline)) inline T in_agpr(T value) {
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  __asm("" : "+a"(value));
#endif
  return value;
}"#;

const TARGETS: &str =
    "template <class F, F*... All> static __attribute__((device)) F* targets[] = {All...};";

/// The lines that the kernel needs to hide its values and its callees.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let uses = |file| kernel.expressions().any(|it| it.op() == Some(Op::Opaque(file)));
    let calls = |inlining| kernel.helpers.iter().any(|it| it.inlining == inlining);
    let needed = [
        (uses(RegisterFile::Vector) || calls(Inlining::Indirect), IN_VGPR),
        (calls(Inlining::Table), TARGETS),
        (uses(RegisterFile::Accumulation), IN_AGPR),
    ];
    needed.into_iter().filter(|it| it.0).flat_map(|it| it.1.lines()).map(String::from).collect()
}

/// `value`, where the compiler cannot see what it is.
pub(in crate::print) fn opaque(file: RegisterFile, value: &str) -> String {
    match file {
        RegisterFile::Vector => format!("in_vgpr({value})"),
        RegisterFile::Accumulation => format!("in_agpr({value})"),
    }
}

/// A pointer to the one of `helpers` at `index`, which is read from memory.
pub(in crate::print) fn from_table(helpers: &[HelperId], index: &str) -> String {
    let names = Vec::from_iter(helpers.iter().map(|it| format!("f{}", it.0)));
    format!("targets<decltype({}), {}>[{index}]", names[0], names.join(", "))
}

/// The text of `op`, if it is a hint.
pub(super) fn call(op: Op, arguments: &[String]) -> Option<String> {
    Some(match (op, arguments) {
        (Op::Opaque(file), [value]) => opaque(file, value),
        (Op::Expect(likely), [value]) => format!("bool(__builtin_expect({value}, {likely}))"),
        (Op::Assume, [value, fact]) => format!("(__builtin_assume({fact}), {value})"),
        (Op::Schedule(hint), [value]) => format!("(__builtin_amdgcn_{}, {value})", advice(hint)),
        _ => return None,
    })
}

fn advice(hint: Scheduling) -> String {
    match hint {
        Scheduling::Barrier(mask) => format!("sched_barrier({mask:#x})"),
        Scheduling::Group { mask, size } => format!("sched_group_barrier({mask:#x}, {size}, 0)"),
        Scheduling::WaveBarrier => "wave_barrier()".into(),
        Scheduling::Priority(level) => format!("s_setprio({level})"),
    }
}
