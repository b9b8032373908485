//! Where buffers, whole-wave mode, calls and assembly promise nothing, the interpreter says so.

use wavesmith_device::{Certainty, FaultKind, Stop};

use crate::{assert_faults, assert_lanes, lane_words, run, stop};

/// `%fat` and `%words` are the first 64 bytes of `%out`.
const BUFFER: &str = "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 64, i32 159744)
    %fat = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
    %bits = ptrtoint ptr addrspace(8) %buffer to i128
    %words = bitcast i128 %bits to <4 x i32>";

/// Only odd lanes run `body`, which can use `%all`, and they go on to `after`.
fn in_odd_lanes(body: &str, after: &str) -> String {
    format!(
        "%odd = trunc i32 %t to i1
         br i1 %odd, label %some, label %end
         some:
         %all = call i32 @llvm.amdgcn.set.inactive(i32 %t, i32 0)
         {body}
         br label %after
         after:
         {after}
         br label %end
         end:"
    )
}

#[track_caller]
fn assert_unsupported(body: &str, rest: &str, phrase: &str) {
    let stop = stop(body, rest);
    assert!(matches!(&stop, Some(Stop::Unsupported(it)) if it.contains(phrase)), "{stop:?}");
}

#[test]
fn an_access_at_the_edge_of_a_buffer_is_not_guessed() {
    for (access, phrase) in [
        ("%x = load i64, ptr addrspace(7) %last, align 4", "partly out of range"),
        ("%x = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %words, i32 64, i32 0)", "scalar"),
        ("store i32 1, ptr addrspace(7) %past\n%x = load i32, ptr addrspace(7) %past", "a store"),
    ] {
        let body = format!(
            "{BUFFER}
             %last = getelementptr i32, ptr addrspace(7) %fat, i32 15
             %past = getelementptr i32, ptr addrspace(7) %fat, i32 16
             {access}"
        );
        assert_unsupported(&body, "", phrase);
    }
}

#[test]
fn a_scalar_buffer_load_needs_constant_memory() {
    let is_open = |offset: u32| {
        let body = format!(
            "{BUFFER}
             %x = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %words, i32 {offset}, i32 0)
             store i32 1, ptr addrspace(1) %mine"
        );
        run(&body, "").relied_on_open_value.is_some()
    };
    assert_eq!([4, 8].map(is_open), [false, true]);
}

#[test]
fn whole_wave_mode_is_followed_only_within_a_block() {
    let swap = "%x = call i32 @llvm.amdgcn.ds.swizzle(i32 %all, i32 1055)";
    let wwm = "%y = call i32 @llvm.amdgcn.strict.wwm(i32 %x)";
    assert_eq!(stop(&in_odd_lanes(&format!("{swap}\n{wwm}"), ""), ""), None);
    assert_unsupported(&in_odd_lanes(swap, wwm), "", "across blocks");
    let phi = format!("%x = phi i32 [ %all, %some ]\n{wwm}");
    assert_unsupported(&in_odd_lanes("", &phi), "", "across blocks");
    let load = format!("%x = load i32, ptr addrspace(1) %mine\n{wwm}");
    assert_unsupported(&in_odd_lanes(&load, ""), "", "inactive lanes");
}

#[test]
fn a_pointer_must_lead_to_a_function_of_the_calls_type() {
    let rest = "define i32 @f(i32 %x) {\nret i32 %x\n}";
    let call = |pointer, call| format!("%p = select i1 true, ptr {pointer}, ptr null\n{call}");
    assert_eq!(stop(&call("@f", "%x = call i32 %p(i32 1)"), rest), None);
    assert_unsupported(&call("@f", "%x = call i32 %p(i64 1)"), rest, "callee's type");
    assert_faults(&call("null", "%x = call i32 %p(i32 1)"), rest, FaultKind::Undefined);
}

#[test]
fn only_the_last_argument_may_be_a_flat_pointer_in_place_of_a_private_one() {
    let rest = "define void @last(i32 %x, ptr addrspace(5) %p) {
store i32 %x, ptr addrspace(5) %p
ret void
}
define void @first(ptr addrspace(5) %p, i32 %x) {
ret void
}";
    let call = |call| {
        format!(
            "%slot = alloca i32, addrspace(5)
%flat = addrspacecast ptr addrspace(5) %slot to ptr
call void {call}
%stored = load i32, ptr addrspace(5) %slot
%x = udiv i32 1, %stored"
        )
    };
    assert_eq!(stop(&call("@last(i32 1, ptr %flat)"), rest), None);
    assert_faults(&call("@last(i32 0, ptr %flat)"), rest, FaultKind::Undefined);
    assert_unsupported(&call("@first(ptr %flat, i32 1)"), rest, "the type of @first");
}

#[test]
fn what_the_hardware_happens_to_give_is_open() {
    for call in [
        r#"asm "; def $0", "=v"()"#,
        "@llvm.amdgcn.groupstaticsize()",
        "@llvm.amdgcn.s.quadmask(i32 %t)",
    ] {
        let words = lane_words("i32", &format!("%r = call i32 {call}"), "");
        assert_eq!(words[0].certainty, Certainty::Open, "{call}");
    }
}

#[test]
fn a_register_that_assembly_leaves_unset_may_only_be_moved() {
    let relies = |user| {
        let body = format!("%x = call i32 asm \"\", \"=v\"()\n{user}");
        run(&body, "").relied_on_open_value.is_some()
    };
    let users = [
        "store i32 %x, ptr addrspace(1) %mine",
        "%y = add i32 %t, 1",
        "%y = extractelement <2 x i32> <i32 1, i32 2>, i32 %x",
    ];
    assert_eq!(users.map(relies), [false, false, true]);
}

#[test]
fn whole_wave_mode_sees_through_a_variable_that_will_be_promoted() {
    let body = "%variable = alloca i32, addrspace(5)
        store i32 %all, ptr addrspace(5) %variable
        %loaded = load i32, ptr addrspace(5) %variable
        %more = add i32 %loaded, 7
        %x = call i32 @llvm.amdgcn.ds.swizzle(i32 %more, i32 1055)
        %y = call i32 @llvm.amdgcn.strict.wwm(i32 %x)";
    let body = in_odd_lanes(body, "") + "\n%r = phi i32 [ 0, %entry ], [ %y, %after ]";
    assert_lanes("i32", &body, "", |lane| 7 * (lane % 2));
    assert_unsupported(&body, "attributes #0 = { optnone }", "inactive lanes");
}

#[test]
fn assembly_may_be_one_instruction_that_keeps_to_its_constraints() {
    let assembly = |text: &str| format!("%r = call i32 asm {text}");
    let lanes = |text, expected: fn(u64) -> u64| assert_lanes("i32", &assembly(text), "", expected);
    lanes(r#""v_sub_u32_e32 $0, 0x64, $1 ; note", "=v,v"(i32 %t)"#, |lane| 100 - lane);
    lanes(r#""s_nop 0\0Av_add_u32 v3, v3, $2", "={v3},0,i"(i32 %t, i32 5)"#, |lane| lane + 5);
    lanes(r#""s_bcnt1_i32_b32 $0, $1", "=s,s,~{scc}"(i32 255)"#, |_| 8);
    let divergent = lane_words("i32", &assembly(r#""s_mov_b32 $0, $1", "=s,s"(i32 %t)"#), "");
    assert_eq!(divergent[0].certainty, Certainty::Open);
    for text in [
        r#""s_bcnt1_i32_b32 $0, $1", "=s,s"(i32 255)"#,
        r#""v_mov_b32 v3, 1", "=v"()"#,
        r#""s_mov_b32 $0, 1", "={exec_lo}"()"#,
        r#""v_mov_b32 $0, $1 row_shr:1", "=v,v"(i32 %t)"#,
        r#""v_mov_b32 $0, 1\0Av_add_u32 $0, $0, $1", "=v,v"(i32 %t)"#,
    ] {
        assert_unsupported(&assembly(text), "", "inline assembly");
    }
}
