//! The checks for rules that no small kernel is known to break in one release and keep in another.
//! tests/suite/reports_tools.rs puts the others to real compilers.

use wavesmith_oracle::{Class, Evidence, RuleName};

use super::*;

/// The directives for a fault on the lines of `output` that end in a tab.
fn directives(rule: RuleName, detail: &str, output: &str) -> Option<Vec<String>> {
    let symptom = Symptom {
        oracle: if output.contains("declare") { Oracle::Contract } else { Oracle::Value },
        stage: if output.contains("@k(") { Stage::Ir } else { Stage::Isa },
        class: Class::Wrong,
        rule: rule.into(),
        subject: detail.into(),
        detail: detail.into(),
        evidence: Evidence { marks: vec![Mark::Function("f".into())], ..Evidence::default() },
    };
    let line = |it: &str| ListingLine { text: it.into(), marked: it.ends_with('\t') };
    let listing: Vec<_> = output.lines().map(line).collect();
    Some(Check::new(&symptom, &listing, "")?.directives("start", false))
}

fn declared(attributes: &str) -> String {
    format!(
        "define void @k() #0\n; Function Attrs: {attributes}\ndeclare i32 @f(i32) #1\t\n\
         attributes #0 = {{ convergent memory(none) }}\nattributes #1 = {{ {attributes} }}\n\
         attributes #2 = {{ convergent memory(none) }}\n"
    )
}

fn executed(instruction: &str) -> String {
    format!("start\n  {instruction}\t\n  s_endpgm\n")
}

#[test]
fn there_is_no_check_that_right_code_might_fail_or_wrong_code_pass() {
    let twice = executed("global_atomic_add_f32 v0") + "  global_atomic_add_f32 v1\n";
    assert_eq!(directives(UnpermittedFlush, "", &twice), None);
    let mixed = declared("memory(read, argmem: none)");
    assert_eq!(directives(MemoryEffects, "write memory", &mixed), None);
}

#[test]
#[ignore = "slow tier: needs llvm-22-tools"]
fn filecheck_tells_wrong_output_from_right() {
    let added = |marker: &str| format!("start @k(\n  atomicrmw fadd ptr %p, float 1.0{marker}\t\n");
    let marker = "amdgpu.no.remote.memory";
    let (cached, reversed) = (CachedAtomicLoad, MachineRule::DppReversedOperand);
    let cases = [
        (NotConvergent, "", ["nounwind", "convergent nounwind"].map(declared)),
        (MemoryEffects, "write memory", ["memory(read)", "memory(write)"].map(declared)),
        (MemoryEffects, "read memory", ["writeonly", "memory(argmem: readwrite)"].map(declared)),
        (UnpermittedMarker, marker, [&format!(", !{marker} !0"), ""].map(added)),
        (UnpermittedFlush, "", ["global_atomic_add_f32", "global_atomic_cmpswap"].map(executed)),
        (Ordering(cached), "", ["flat_load_dword v0", "flat_load_dword v0 glc"].map(executed)),
        (Machine(reversed), "", ["v_subrev_u32_dpp v0", "v_mov_b32_dpp v0"].map(executed)),
    ];
    for (rule, detail, [bad, good]) in cases {
        let file = tempfile::NamedTempFile::new().unwrap();
        let checks = directives(rule.clone(), detail, &bad).unwrap_or_else(|| panic!("{rule}"));
        std::fs::write(&file, checks.join("\n")).unwrap();
        let status = |output: String| {
            let command = duct::cmd!("FileCheck-22", file.path()).stdin_bytes(output);
            command.stderr_null().unchecked().run().unwrap().status.code()
        };
        assert_eq!([bad, good].map(status), [Some(1), Some(0)], "{rule}");
    }
}
