//! `wavesmith check` blames no compiler for what an author wrote, and passes nothing unchecked.

use serde_json::json;

use crate::common::{Ended, ONE_CONFIGURATION, check, check_text, clang, folder, script};

/// A kernel `k` with this `body`, which can use the lane `%t` and its word `%mine`, and gives `%r`.
fn kernel(attributes: &str, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) {attributes} {{
           %t = call i32 @llvm.amdgcn.workitem.id.x()
           %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
           {body}
           store i32 %r, ptr addrspace(1) %mine
           ret void
         }}\n"
    )
}

const PLAIN: &str = "%r = add i32 %t, 1";
const ONLY_ON_GFX10: &str = "%r = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %t, i32 1)";

fn check_ir(options: &str, text: &str, launch: Option<&str>) -> Ended {
    check_text(&format!("--json {options}"), "k.ll", text, launch)
}

#[track_caller]
fn assert_passes(ended: &Ended) {
    assert_eq!((ended.code, &ended.json()["verdict"]), (0, &json!("pass")), "{ended:#?}");
}

#[track_caller]
fn assert_inconclusive(ended: &Ended, phrase: &str) {
    let report = ended.json();
    assert_eq!((ended.code, &report["verdict"]), (3, &json!("inconclusive")), "{ended:#?}");
    assert!(report["inconclusive_reasons"].to_string().contains(phrase), "{ended:#?}");
}

#[test]
fn any_spelling_that_llvm_reads_is_checked() {
    let text = r#"target datalayout = "e-p:64:64-A5"
        define amdgpu_kernel void @"na\C3\AFve"(ptr addrspace(1) %out)
        /* No attribute says
           that it is convergent. */ { %t = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr i32,
             ptr addrspace(1) %out, i32 %t
          call void @llvm.amdgcn.s.barrier() %r = and i32 %t, u0x1F
          store i32 %r, ptr addrspace(1) %mine ret void }"#;
    let launch = r#"{"args": [{"words": 64, "expect": {"33": 1}}]}"#;
    assert_passes(&check_ir("--kernel naïve", text, Some(launch)));
}

#[test]
fn ir_that_breaks_a_rule_of_the_target_is_bad_input() {
    let text = kernel("", "%flat = alloca i32\n%r = load volatile i32, ptr %flat");
    check_ir("", &text, None).assert_refused(&["addrspace(5)"]);
}

#[test]
fn hidden_arguments_lie_where_the_compiler_expects_them() {
    let groups = "%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        %r = load i32, ptr addrspace(4) %hidden";
    let launch = r#"{"args": [{"words": 64, "expect": {"0": 1}}]}"#;
    assert_passes(&check_ir("", &kernel("", groups), Some(launch)));
    let without = kernel(r#""amdgpu-implicitarg-num-bytes"="0""#, groups);
    assert_inconclusive(&check_ir("", &without, None), "undefined behaviour");
}

#[test]
fn a_failure_that_the_author_caused_is_inconclusive() {
    let extern_variable = kernel("", "%r = load i32, ptr addrspace(1) @far")
        + "@far = external addrspace(1) global i32";
    let sine = "%x = uitofp i32 %t to double
        %y = call double @llvm.sin.f64(double %x)
        %r = fptosi double %y to i32";
    let cases = [
        (extern_variable, "declares `far`"),
        (kernel("", ONLY_ON_GFX10), "not supported"),
        (kernel("", "%r = call i32 @llvm.amdgcn.lds.kernel.id()"), "only the back end itself"),
        (kernel("", sine), "llvm.sin.f64 cannot be built for gfx90a"),
        (
            kernel("", "%r = atomicrmw add ptr addrspace(2) null, i32 %t monotonic"),
            "may be invalid",
        ),
        (kernel("", r#"%r = call i32 asm "s_mov_b32 $0, 1", "=v"()"#), "assembly cannot be built"),
        ("define amdgpu_kernel void @k() { unreachable }".into(), "became no code"),
        (kernel(r#""target-features"="+wavefrontsize32""#, PLAIN), "gfx90a lacks"),
        (
            kernel("", "%r = call i32 @llvm.amdgcn.gone()") + "declare i32 @llvm.amdgcn.gone()",
            "declares",
        ),
        (kernel("", "%r = call i32 @f()") + "define fastcc i32 @f() { ret i32 1 }", "convention"),
        (kernel("", PLAIN).replace("define", "define internal"), "internal linkage"),
    ];
    for (text, phrase) in cases {
        assert_inconclusive(&check_ir("", &text, None), phrase);
    }
}

#[test]
fn a_dynamic_stack_is_as_large_as_the_hardware_allows() {
    let with_depth = |depth: u32| {
        let text = kernel("", &format!("%r = call i32 @down(i32 {depth})"))
            + "define i32 @down(i32 %depth) noinline {
                 %frame = alloca [1000 x i32], addrspace(5)
                 store volatile i32 %depth, ptr addrspace(5) %frame
                 %is_last = icmp eq i32 %depth, 0
                 br i1 %is_last, label %end, label %on
               on:
                 %less = sub i32 %depth, 1
                 %inner = call i32 @down(i32 %less)
                 br label %end
               end:
                 %kept = load volatile i32, ptr addrspace(5) %frame
                 ret i32 %kept
               }";
        check_ir("--kernel k", &text, None)
    };
    assert_passes(&with_depth(24));
    assert_inconclusive(&with_depth(40), "128 KiB");
}

#[test]
fn a_required_size_of_groups_is_the_one_launched() {
    let body = "%y = call i32 @llvm.amdgcn.workitem.id.y()
        %first = icmp eq i32 %y, 0
        br i1 %first, label %go, label %stop
      stop:
        ret void
      go:
        %r = lshr i32 %t, 2";
    let text = kernel(r#""amdgpu-flat-work-group-size"="16,16" !reqd_work_group_size !0"#, body)
        + "!0 = !{i32 8, i32 2, i32 1}";
    assert_passes(&check_ir("", &text, None));
    let launch = r#"{"block": 16, "args": [{"words": 16}]}"#;
    check_ir("", &text, Some(launch)).assert_refused(&["requires [8, 2, 1]"]);
}

#[test]
fn a_wrong_result_under_a_false_attribute_is_inconclusive() {
    let text =
        kernel(r#""amdgpu-no-workgroup-id-y""#, "%r = call i32 @llvm.amdgcn.workgroup.id.y()");
    let launch = r#"{"args": [{"words": 64, "values": [9, 9]}]}"#;
    assert_inconclusive(&check_ir("", &text, Some(launch)), "marked `amdgpu-no-workgroup-id-y`");
}

#[test]
fn a_broken_promise_about_memory_or_a_stray_access_is_undefined() {
    let constant = "%c = addrspacecast ptr addrspace(1) %mine to ptr addrspace(4)
        %r = load i32, ptr addrspace(4) %c";
    let stray = "%p = getelementptr i32, ptr addrspace(3) @first, i32 %t
        store i32 %t, ptr addrspace(3) %p
        %r = ptrtoint ptr addrspace(3) @second to i32";
    let past_end = "%r = load i32, ptr addrspace(4) @short, align 2";
    let lds = "@first = addrspace(3) global [32 x i32] undef\n@second = addrspace(3) global [32 x i32] undef";
    for (text, phrase) in [
        (kernel("", PLAIN).replace("%out)", "readonly %out)"), "`readonly`"),
        (kernel("", constant), "constant memory"),
        (kernel("", past_end) + "@short = addrspace(4) constant i16 1", "out of bounds"),
        (kernel("", stray) + lds, "its variable in LDS"),
    ] {
        let ended = check_ir("", &text, Some(r#"{"args": [{"words": 64}]}"#));
        assert_eq!(ended.code, 3, "{ended:#?}");
        assert!(ended.json()["undefined"].to_string().contains(phrase), "{ended:#?}");
    }
}

#[test]
fn the_address_of_a_variable_is_the_compilers_to_choose() {
    let body = "%own = alloca [4 x i32], addrspace(5)
        store volatile i32 1, ptr addrspace(5) %own
        %a = ptrtoint ptr addrspace(5) %own to i32
        %b = ptrtoint ptr addrspace(1) @far to i64
        %next = getelementptr i32, ptr addrspace(1) %mine, i32 64
        store i32 %a, ptr addrspace(1) %next
        %pair = getelementptr [64 x i64], ptr addrspace(1) %out, i32 1, i32 %t
        store i64 %b, ptr addrspace(1) %pair
        %r = add i32 %t, 1";
    let text = kernel("", body) + "@far = protected addrspace(1) global i32 0";
    assert_passes(&check_ir("", &text, Some(r#"{"args": [{"words": 256}]}"#)));
}

#[test]
fn the_other_functions_of_a_file_decide_nothing() {
    let other = |name, attributes, body| kernel(attributes, body).replace("@k(", name);
    let text = other("@newer(", r#""target-cpu"="gfx1030""#, PLAIN)
        + &other("@broken(", "", ONLY_ON_GFX10)
        + &kernel("", PLAIN);
    assert_passes(&check_ir("--kernel k", &text, None));
    check_ir("--kernel newer", &text, None).assert_refused(&["target-cpu gfx1030"]);
}

#[test]
fn a_kernel_with_no_word_to_compare_is_inconclusive() {
    let address = "%own = alloca i32, addrspace(5)\n%r = ptrtoint ptr addrspace(5) %own to i32";
    for text in [&*kernel("", address), "define amdgpu_kernel void @k() { ret void }"] {
        assert_inconclusive(&check_ir("", text, None), "no result was compared");
    }
}

#[test]
fn a_branch_within_the_conversion_of_an_undefined_value_is_no_finding() {
    let body = "%own = alloca double, addrspace(5)
        %unset = load volatile double, ptr addrspace(5) %own
        %wide = fptoui double %unset to i128
        %r = trunc i128 %wide to i32";
    assert_inconclusive(&check_ir("--opt 0", &kernel("", body), None), "decides a branch");
}

#[test]
fn an_open_result_passes_only_if_it_is_the_one_that_the_reference_has_picked() {
    let with = |operation| {
        let body =
            format!("%x = uitofp i32 %t to float\n%y = {operation}\n%r = bitcast float %y to i32");
        check_ir("", &kernel("", &body), None)
    };
    assert_passes(&with("fmul fast float %x, 3.0"));
    assert_inconclusive(&with("fdiv fast float %x, 7.0"), "no result was compared");
    // A word that is stored as it was does not vouch for the open ones.
    let beside_unchanged = "fdiv fast float %x, 7.0
        %far = getelementptr i32, ptr addrspace(1) %mine, i32 64
        %old = load volatile i32, ptr addrspace(1) %far
        store volatile i32 %old, ptr addrspace(1) %far";
    assert_inconclusive(&with(beside_unchanged), "no result was compared");
}

#[test]
fn a_result_that_comes_from_approximate_functions_is_held_to_their_errors() {
    let sigmoid = "%x = uitofp i32 %t to float
        %e = call float @llvm.exp.f32(float %x)
        %sum = fadd contract float %e, 1.0
        %y = fdiv contract float %e, %sum
        %r = bitcast float %y to i32";
    assert_passes(&check_ir("", &kernel("", sigmoid), None));
    let (dir, real) = (folder(), clang(23).path().display().to_string());
    let body = format!(
        r#"case " $* " in *" -x ir "*" -c "*) sed 's/1.000000e+00/1.031250e+00/' | {real} "$@" ;; *) exec {real} "$@" ;; esac"#
    );
    let (compiler, file) = (script(&dir.path().join("clang"), &body), dir.path().join("k.ll"));
    std::fs::write(&file, kernel("", sigmoid)).expect("a file");
    let ended =
        check(&format!("--compiler {} {ONE_CONFIGURATION}", compiler.display()), &file, None);
    assert!(ended.code == 1 && ended.stdout.contains("ULP of"), "{ended:#?}");
}

#[test]
fn a_gpu_that_is_not_emulated_passes_only_oracles_that_execute_nothing() {
    let folder = folder();
    let file = folder.path().join("k.ll");
    std::fs::write(&file, kernel("", PLAIN)).expect("a file");
    let run = |options| check(&format!("--compiler clang@23 --arch gfx908 {options}"), &file, None);
    let ended = run("");
    assert_eq!(ended.code, 3, "{ended:#?}");
    for phrase in ["gfx908 is not executed", "findings n/a, 1 inconclusive"] {
        assert!(ended.stdout.contains(phrase), "{ended:#?}");
    }
    assert_passes(&run("--json --oracle crash,contract"));
}
