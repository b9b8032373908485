//! `wavesmith check` refuses bad input, and names the cause.

use crate::common::{check_text, folder, wavesmith};

const KERNEL: &str =
    "extern \"C\" __attribute__((global)) void k(unsigned* out, short n) { *out = n; }\n";

#[test]
fn a_bad_source_is_refused() {
    let two = format!("{KERNEL}{}", KERNEL.replace(" k(", " other("));
    let ir = "define amdgpu_kernel void @k() {\n  %x = add i32 %y, 1\n  ret void\n}\n";
    let cases: [(&str, &str, &str, &[&str]); 8] = [
        ("", "k.hip", "\nint x = ;", &["k.hip:2:9: error: expected expression"]),
        ("", "k.hip", "__global__ void k() {}", &["needs HIP's header"]),
        ("", "k.hip", "", &["defines no kernel"]),
        ("--kernel third", "k.hip", &two, &["no kernel named third", "k, other"]),
        ("", "k.hip", "\x7fELF\0\0", &["binary"]),
        ("", "k.cpp", KERNEL, &["does not compile SYCL"]),
        ("", "k.txt", KERNEL, &[".hip", ".ll"]),
        ("", "k.ll", ir, &["k.ll:2:", "undefined value"]),
    ];
    for (options, name, text, phrases) in cases {
        check_text(options, name, text, None).assert_refused(phrases);
    }
    let launch = r#"{"args": [{"words": 1}]}"#;
    check_text("", "k.hip", two, Some(launch)).assert_refused(&["k, other", "--kernel"]);
    wavesmith("check", &[&folder().path().join("absent.hip")]).assert_refused(&["absent.hip"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    check_text("", "k.hip", " ".repeat((16 << 20) + 1), None).assert_refused(&["16 MiB"]);
    check_text("", "k.hip", format!("int x = {}", "(".repeat(3000)), None)
        .assert_refused(&["nesting"]);
    for (launch, phrase) in [
        (&*"[".repeat(200), "recursion limit"),
        (r#"{"args": [{"words": 99999999999}]}"#, "limit of 4194304"),
        (r#"{"block": [64, 64]}"#, "limit of 1024"),
        (r#"{"groups": 100000}"#, "limit of 256"),
    ] {
        check_text("", "k.hip", KERNEL, Some(launch)).assert_refused(&[phrase]);
    }
}

#[test]
fn a_bad_launch_is_refused() {
    for (launch, phrase) in [
        (r#"{"blocks": 64}"#, "unknown field `blocks`"),
        (r#"{"format": 2, "grid": 1}"#, "format 2"),
        (r#"{"block": 0}"#, "none of them 0"),
        (r#"{"args": [{}, {}, {"words": 1}]}"#, "takes 2 arguments"),
        (r#"{"args": [{"words": 1, "expect": {"0": 1}}]}"#, "`expect` needs all"),
        (r#"{"args": [{"words": 1}, {"value": 1, "repeat": true}]}"#, "need `words`"),
        (r#"{"args": [{"value": 3}, {"value": 3}]}"#, "args[0] (out): it is a pointer"),
        (r#"{"args": [{"words": 1}, {"words": 1}]}"#, "Give it a `value`"),
        (r#"{"args": [{"words": 1}, {"value": 65536}]}"#, "65536 is not a 16-bit integer"),
        (r#"{"args": [{"words": 1, "values": [1, 2]}, {"value": 3}]}"#, "`values` has 2"),
        (r#"{"args": [{"words": 1, "expect": {"1": 0}}, {"value": 3}]}"#, "names word 1"),
    ] {
        check_text("", "k.hip", KERNEL, Some(launch)).assert_refused(&["launch.json", phrase]);
    }
}

#[test]
fn an_accessor_lies_aligned_after_the_other_lds() {
    let ir = "target triple = \"amdgcn-amd-amdhsa\"
        @dynamic = external addrspace(3) global [0 x i32], align 4
        @fixed = internal addrspace(3) global [4 x i32] poison, align 4
        define amdgpu_kernel void @k(ptr addrspace(3) %accessor, ptr addrspace(1) %out) {
          store volatile i32 1, ptr addrspace(3) @dynamic
          store volatile i32 2, ptr addrspace(3) %accessor
          store volatile i32 3, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @fixed, i32 2)
          %first = load volatile i32, ptr addrspace(3) @dynamic
          %second = load volatile i32, ptr addrspace(3) %accessor
          %sum = add i32 %first, %second
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }";
    let ir: String = ir.lines().map(|it| format!("{}\n", it.trim())).collect();
    let launch =
        r#"{"block": 1, "shared": 6, "args": [{"words": 1}, {"words": 1, "expect": {"0": 3}}]}"#;
    let ended = check_text("", "k.ll", ir, Some(launch));
    assert_eq!(ended.code, 0, "{ended:#?}");
}
