//! `wavesmith check` runs functions, shaders and lit tests, and finds inputs that suit them.

use serde_json::Value;

use crate::common::{Ended, ONE_CONFIGURATION, check, check_text, clang, folder, script};

/// Each function needs some part of the harness or of the guesses, and leaves a value that shows it.
const TEST: &str = r#"; RUN: llc -mtriple=amdgcn -mcpu=tahiti -enable-unsafe-fp-math -verify-machineinstrs < %s
@lds = addrspace(3) global [64 x i32] undef, align 4
declare i32 @elsewhere(i32)

define signext i8 @plain(i1 zeroext %c, <3 x i16> %v, ptr addrspace(5) byval(i64) %p) {
  %a = extractelement <3 x i16> %v, i32 2
  %b = load i16, ptr addrspace(5) %p
  %s = select i1 %c, i16 %a, i16 %b
  %r = trunc i16 %s to i8
  ret i8 %r
}
define amdgpu_gfx i32 @for_shaders(i32 inreg %a, i32 %b) {
  %r = sub i32 %a, %b
  ret i32 %r
}
define void @does_nothing() {
  ret void
}
define amdgpu_ps void @exports(float inreg %a, float %b) {
  %r = fadd float %a, %b
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %r, float undef, float undef, float undef, i1 true, i1 true)
  ret void
}
define amdgpu_cs float @reads_buffer(<4 x i32> %resource, i32 %offset) {
  %r = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %resource, i32 %offset, i32 0, i32 0)
  ret float %r
}
define amdgpu_ps void @writes_image(<8 x i32> inreg %image, i32 %x, i32 %y, <4 x float> %v) {
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> %v, i32 15, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  ret void
}
define amdgpu_kernel void @stores_through_undef(i32 %n) {
  %r = call i32 @elsewhere(i32 %n)
  store i32 %r, ptr addrspace(1) undef
  ret void
}
define amdgpu_kernel void @only_lds(i32 %n) {
  %p = getelementptr i32, ptr addrspace(3) @lds, i32 %n
  %old = load i32, ptr addrspace(3) %p
  store i32 %old, ptr addrspace(3) @lds
  ret void
}
define amdgpu_kernel void @follows_pointer(ptr addrspace(1) %table, i64 %n) {
  %p = load ptr addrspace(1), ptr addrspace(1) %table
  %far = getelementptr i64, ptr addrspace(1) %p, i32 100000
  store i64 %n, ptr addrspace(1) %far
  ret void
}
define amdgpu_kernel void @needs_constant(ptr addrspace(1) %out, i32 %n) {
  %is = icmp eq i32 %n, 31337
  br i1 %is, label %then, label %end
then:
  store i32 %n, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
"#;

fn functions(ended: &Ended) -> Vec<Value> {
    ended.json()["functions"].as_array().expect("functions").clone()
}

/// Checks the IR `text` with a clang whose assembly goes through the `sed` script `edit`.
fn check_with_edit(edit: &str, text: &str) -> Ended {
    let (dir, real) = (folder(), clang(23).path().display().to_string());
    let body = format!(
        r#"case " $* " in *" -x ir "*" -c "*) ;; *) exec {real} "$@" ;; esac
        {real} "$@" -S | sed -E '{edit}' |
            {real} -x assembler --target=amdgcn-amd-amdhsa -mcpu=gfx90a -c - -o -"#
    );
    let compiler = script(&dir.path().join("clang"), &body);
    let file = dir.path().join("test.ll");
    std::fs::write(&file, text).expect("a file");
    check(&format!("--json --compiler {} {ONE_CONFIGURATION}", compiler.display()), &file, None)
}

#[test]
fn every_function_of_a_lit_test_runs_in_full() {
    let ended = check_text("--json", "test.ll", TEST.replace('\n', "\r\n"), None);
    assert_eq!((ended.code, functions(&ended).len()), (0, 10), "{ended:#?}");
    for function in functions(&ended) {
        assert_eq!(function["executed"], function["instructions"], "{function}");
        let assumptions = function["assumptions"].to_string();
        assert!(
            assumptions.contains("tahiti") && assumptions.contains("unsafe-fp-math"),
            "{function}"
        );
    }
}

#[test]
fn no_function_passes_with_a_compiler_that_deletes_every_store() {
    let ended = check_with_edit(r"/^\s*(global|flat|buffer|image)_store|^\s*ds_write/d", TEST);
    assert_eq!(functions(&ended).len(), 10, "{ended:#?}");
    functions(&ended).iter().for_each(|it| assert_eq!(it["verdict"], "finding", "{it}"));
}

#[test]
fn the_defined_half_of_a_word_is_compared() {
    let text = "define <2 x i16> @f(i16 %x) {
        %half = insertelement <2 x i16> poison, i16 %x, i32 1
        ret <2 x i16> %half\n}\n";
    assert_eq!(check_text("", "f.ll", text, None).code, 0);
    let ended = check_with_edit(r"/^\s*global_store/d", text);
    assert_eq!(functions(&ended)[0]["verdict"], "finding", "{ended:#?}");
}

#[test]
fn run_lines_choose_the_gpu_and_the_flags() {
    let dir = folder();
    let (file, function) =
        (dir.path().join("test.ll"), "define i32 @f(i32 %x) {\n ret i32 %x\n}\n");
    let lines = "; RUN: llc -mcpu=gfx900 -O1 -global-isel -amdgpu-long-gone < %s\n; RUN: llc -mcpu=gfx1100 < %s\n";
    std::fs::write(&file, format!("{lines}{function}")).expect("a file");
    let report = check("--json --trace --compiler clang@23", &file, None).json();
    assert_eq!((&report["checked"], &report["verdict"]), (&1.into(), &"pass".into()), "{report}");
    assert_eq!(
        report["executions"][0]["point"],
        "clang@23 gfx900 linux safe -O1 -mllvm -global-isel"
    );
}

#[test]
fn a_device_function_of_hip_is_checked_without_a_kernel() {
    let text = "__attribute__((device)) unsigned long long vote(int n) { return __builtin_amdgcn_ballot_w64(n & 1); }";
    assert_eq!(check_text("", "f.cu", text, None).code, 0);
    let (dir, options) =
        (folder(), "--compiler clang@17 --arch gfx90a --host windows --fp-atomics safe");
    let file = dir.path().join("f.hip");
    std::fs::write(&file, text).expect("a file");
    let ended = check(&format!("--json {options} --out {}", dir.path().display()), &file, None);
    assert_eq!(
        (ended.code, &ended.findings()[0]["rule"]),
        (1, &"lane-mask-width".into()),
        "{ended:#?}"
    );
    assert_eq!(crate::common::wavesmith("replay --compiler clang@18", &[dir.path()]).code, 0);
}

#[test]
fn a_block_is_as_large_as_a_tile_needs_and_a_launch_may_give_only_that() {
    let text = "extern \"C\" __attribute__((global)) void transpose(const float* in, float* out) {
        __attribute__((shared)) float tile[16][16];
        unsigned x = __builtin_amdgcn_workitem_id_x(), y = __builtin_amdgcn_workitem_id_y();
        tile[y][x] = in[16 * y + x];
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\");
        __builtin_amdgcn_s_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"workgroup\");
        out[16 * y + x] = tile[15 - x][y];
    }";
    let ended = check_text("", "k.hip", text, None);
    assert!(ended.code == 0 && ended.stdout.contains("block of 16 by 16"), "{ended:#?}");
    let launch = r#"{"block": [8, 8], "args": [null, {"words": 256}]}"#;
    let ended = check_text("", "k.hip", text, Some(launch));
    assert!(ended.code == 3 && ended.stdout.contains("uninitialised"), "{ended:#?}");
}

#[test]
fn offsets_are_guessed_to_be_smaller_than_sizes() {
    let text = "extern \"C\" __attribute__((global)) void k(int* out, int width, int x0, int height, int y0) {
        int x = __builtin_amdgcn_workitem_id_x() + x0;
        if (x0 >= 0 && y0 >= 0 && x < width && y0 < height && width + height == 128) out[y0 * width + x] = -1;
    }";
    let ended = check_text("", "k.hip", text, None);
    assert_eq!(ended.code, 0, "{ended:#?}");
}

#[test]
fn a_race_that_comes_from_a_guessed_table_is_avoided_in_one_lane() {
    let kernel = |index| {
        format!(
            "extern \"C\" __attribute__((global)) void k(int* out, const int* row) {{
                int x = __builtin_amdgcn_workitem_id_x();
                out[{index}] = x + 100;
            }}"
        )
    };
    let ended = check_text("", "k.hip", kernel("(row[0] & 255) + x / 2 * (row[1] & 3)"), None);
    assert!(ended.code == 0 && ended.stdout.contains("in one lane"), "{ended:#?}");
    let ended = check_text("", "k.hip", kernel("x / 2"), None);
    assert!(ended.code == 3 && ended.stdout.contains("data race"), "{ended:#?}");
}

#[test]
fn a_branch_on_an_open_value_passes_only_if_the_code_does_as_the_reference_does() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %abs = call float @llvm.fabs.f32(float %x)
  %y = fadd float %abs, 3.0
  %root = call float @llvm.amdgcn.rsq.f32(float %y)
  %bits = bitcast float %root to i32
  %is = icmp ne i32 %bits, 1
  br i1 %is, label %then, label %end
then:
  store i32 77, ptr addrspace(1) %out
  br label %end
end:
  ret void
}";
    assert_eq!(check_with_edit("", text).code, 0);
    let ended = check_with_edit(r"/^\s*global_store/d", text);
    assert_eq!(functions(&ended)[0]["verdict"], "inconclusive", "{ended:#?}");
}

#[test]
fn an_undefined_address_is_excused_only_if_the_source_computes_with_undef() {
    let kernel = |index| {
        format!(
            "; RUN: llc -mcpu=gfx90a < %s
define amdgpu_kernel void @k(ptr addrspace(1) %in) {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = alloca i32, addrspace(5)
  %unset = load i32, ptr addrspace(5) %slot
  %unused = extractelement <4 x i32> zeroinitializer, i32 {index}
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load volatile i32, ptr addrspace(1) %p
  ret void
}}"
        )
    };
    let unset_address = r"s/^\s*global_load_dword .*(s\[.*\]).*/v_and_b32 v2, 4, v3\nglobal_load_dword v2, v2, \1\n&/";
    let verdict =
        |index| functions(&check_with_edit(unset_address, &kernel(index)))[0]["verdict"].clone();
    assert_eq!([verdict("0"), verdict("%unset")], ["finding", "inconclusive"]);
}
