//! Modes and waits that only a real compiler's machine code shows.

use serde_json::json;

use crate::common::{Ended, ONE_CONFIGURATION, campaign, check, check_text, folder};

/// Checks IR in tgsplit mode, in which each thread writes and reads `%array` in address space `space`.
fn in_tgsplit_mode(variable: &str, array: &str, space: u32) -> Ended {
    let ir = format!(
        r#"target triple = "amdgcn-amd-amdhsa"
{variable}
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %array = {array}
  store <2 x i32> <i32 5, i32 6>, ptr addrspace({space}) %array, align 4
  %odd = and i32 %t, 1
  %slot = getelementptr inbounds i32, ptr addrspace({space}) %array, i32 %odd
  %value = load i32, ptr addrspace({space}) %slot
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %value, ptr addrspace(1) %result
  ret void
}}
attributes #0 = {{ "amdgpu-tg-split" "amdgpu-flat-work-group-size"="1,64" }}
"#
    );
    check_text("--json --flag=-mllvm --flag=-disable-promote-alloca-to-vector", "k.ll", ir, None)
}

#[test]
fn lds_in_tgsplit_mode_is_the_fault_of_whoever_put_it_there() {
    let variable = "@lds = addrspace(3) global [128 x i32] poison";
    let own = in_tgsplit_mode(variable, "getelementptr i64, ptr addrspace(3) @lds, i32 %t", 3);
    assert_eq!((own.code, own.findings().len()), (3, 0), "{own:#?}");
    assert!(own.stdout.contains("tgsplit forbids"), "{own:#?}");

    let promoted = in_tgsplit_mode("", "alloca [2 x i32], addrspace(5)", 5);
    let rules = Vec::from_iter(promoted.findings().into_iter().map(|it| it["rule"].clone()));
    assert_eq!(rules, ["lds-in-tgsplit"], "{promoted:#?}");
}

#[test]
fn a_release_waits_for_a_load_to_lds() {
    let ir = r#"@lds = addrspace(3) global [64 x i32] poison
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
declare void @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @k(ptr addrspace(1) %words) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(1) %words, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %mine, ptr addrspace(3) @lds, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %first = load i32, ptr addrspace(3) @lds
  store i32 %first, ptr addrspace(1) %mine
  ret void
}
"#;
    let folder = folder();
    let file = folder.path().join("k.ll");
    std::fs::write(&file, ir).expect("a file");
    // Clang 18 waits for the load only after the barrier.
    let [old, new] = [18, 23]
        .map(|it| check(&format!("--json --compiler clang@{it} {ONE_CONFIGURATION}"), &file, None));
    assert_eq!(old.findings()[0]["rule"], "release-sequence", "{old:#?}");
    assert_eq!(new.code, 0, "{new:#?}");
}

#[test]
#[ignore = "slow tier: a compiler that heeds -mtgsplit"]
fn a_campaign_in_tgsplit_mode_leaves_out_lds() {
    let (out, options) =
        (folder(), "--compiler clang@18 --arch gfx90a --host linux --flag=-mtgsplit");
    campaign(&format!("{options} --focus lds"), out.path()).assert_refused(&["forbids LDS"]);
    let ended = campaign(&format!("{options} --seed 1 --kernels 16 --no-reduce"), out.path());
    assert!(!ended.stdout.contains("tgsplit forbids"), "{ended:#?}");
    assert_eq!(ended.json()["kernels"], json!(16));
}

#[test]
fn a_missing_invalidate_is_shown_as_a_wrong_value_with_its_interleaving() {
    let kernel = r#"extern "C" __attribute__((global)) void k(int* data, int* flag, int* out) {
  if (__builtin_amdgcn_workgroup_id_x() == 0) {
    *data = 42;
    __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  } else {
    while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)) {}
    *out = *data;
  }
}"#;
    let word = json!({ "words": 1, "values": [0] });
    let launch = json!({ "block": 1, "groups": 2, "args": [word, word, word] }).to_string();
    let check = |options| check_text(options, "k.hip", kernel, Some(&launch));
    assert_eq!(check("").code, 0);

    let ended = check("--json --flag=-mllvm --flag=-amdgcn-skip-cache-invalidations");
    let steps = &ended.findings()[0]["symptom"]["evidence"]["interleaving"];
    let effects = steps.as_array().expect("some steps").iter().map(|it| &it["effect"]);
    let expected = [
        "writes 0x2a to data[0]",
        "waits for its write",
        "writes 0x1 to flag[0]",
        "reads 0x1 from flag[0]",
        "reads 0x0 from data[0], because L1 has not been invalidated since the write",
    ];
    assert_eq!(Vec::from_iter(effects), expected, "{ended:#?}");
}
