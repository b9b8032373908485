//! Runs of instructions that a calling kernel is made of.

use regex::regex;
use wavesmith_ir::Module;
use wavesmith_ir_text::Kind;

pub(super) const LANE: &str = "%.lane";
pub(super) const LANE_INTRINSIC: &str = "llvm.amdgcn.workitem.id.x";
pub(super) const BARRIER: [&str; 3] = [
    r#"fence syncscope("workgroup") release"#,
    "call void @llvm.amdgcn.s.barrier()",
    r#"fence syncscope("workgroup") acquire"#,
];

/// The type in which integers of an odd width lie in a buffer. Their own leaves some bits open.
pub(super) fn in_whole_bytes(ty: &str) -> Option<String> {
    let [count, bits, close] = regex!(r"^((?:<\d+ x )?)i(\d+)(>?)$").captures(ty)?.extract().1;
    let bits = bits.parse::<u32>().ok().filter(|it| it % 8 != 0)?;
    Some(format!("{count}i{}{close}", bits.next_power_of_two().max(8)))
}

pub(super) fn store_result(ty: &str) -> Vec<String> {
    let wide = in_whole_bytes(ty);
    let (stored, value) = wide.as_deref().map_or((ty, "%.result"), |it| (it, "%.result.wide"));
    let widen = wide.as_ref().map(|it| format!("{value} = zext {ty} %.result to {it}"));
    let store = [
        format!(
            "%.result.at = getelementptr {stored}, ptr addrspace(1) %result.buffer, i32 {LANE}"
        ),
        format!("store {stored} {value}, ptr addrspace(1) %.result.at"),
    ];
    widen.into_iter().chain(store).collect()
}

/// A `memcpy`. Each end is an address space, a pointer and its alignment.
pub(super) fn copy(to: (u8, &str, &str), from: (u8, &str, &str), size: u64) -> String {
    let [target, source] =
        [to, from].map(|(space, it, align)| format!("ptr addrspace({space}) align {align} {it}"));
    format!(
        "call void @llvm.memcpy.p{}.p{}.i32({target}, {source}, i32 {size}, i1 false)",
        to.0, from.0
    )
}

/// Blocks in which one lane executes `instructions`, if there are any.
pub(super) fn in_first_lane(label: &str, instructions: &[String]) -> Vec<String> {
    if instructions.is_empty() {
        return Vec::new();
    }
    let start = [
        format!("%.{label}.first = icmp eq i32 {LANE}, 0"),
        format!("br i1 %.{label}.first, label %.{label}, label %.{label}.end"),
        format!(".{label}:"),
    ];
    let end = [format!("br label %.{label}.end"), format!(".{label}.end:")];
    [&start, instructions, &end].concat()
}

/// The declarations that `callers` need and `module` lacks. Before LLVM 19, none may be left out.
pub(super) fn declarations(module: &Module, callers: &str) -> String {
    let copy = |(to, from)| {
        let types = format!("ptr addrspace({to}), ptr addrspace({from}), i32, i1");
        ("void", format!("llvm.memcpy.p{to}.p{from}.i32"), types)
    };
    let plain = [("i32", LANE_INTRINSIC), ("void", "llvm.amdgcn.s.barrier")];
    let plain = plain.map(|(result, name)| (result, name.into(), String::new()));
    let all = plain.into_iter().chain([(1, 3), (3, 1), (1, 5), (5, 1), (1, 1)].map(copy));
    all.filter(|(_, name, _)| callers.contains(name) && module.find(Kind::Function, name).is_none())
        .map(|(result, name, types)| format!("declare {result} @{name}({types})\n"))
        .collect()
}
