//! `wavesmith check` on kernels of a user's: correct ones, undefined ones, and their arguments.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Ended, ONE_CONFIGURATION, check, check_text, folder, wavesmith};

const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels");

/// Checks each kernel of `contended.hip` whose position is a multiple of `stride`, on the file's launch.
fn assert_contended_pass(options: &str, stride: usize) {
    let file = Path::new(KERNELS).join("contended.hip");
    let source = std::fs::read_to_string(&file).expect("the kernels");
    let names = source.lines().filter_map(|line| line.strip_prefix("KERNEL ")?.split('(').next());
    for name in names.step_by(stride) {
        let options = format!("--json --kernel {name} {options}");
        let ended = check(&options, &file, Some(&file.with_extension("json")));
        assert_eq!(ended.code, 0, "{options}: {ended:#?}");
    }
}

fn assert_plain_pass(options: &str) {
    let ended = check(&format!("--json {options}"), &Path::new(KERNELS).join("plain.hip"), None);
    assert!(
        ended.code == 0 && ended.json()["kernels"].as_u64() > Some(20),
        "{options}: {ended:#?}"
    );
}

#[test]
fn kernels_whose_results_depend_on_the_schedule_pass() {
    assert_contended_pass(&format!("--compiler clang@23 {ONE_CONFIGURATION}"), 2);
}

#[test]
fn ordinary_kernels_pass() {
    assert_plain_pass(&format!("--compiler clang@23 {ONE_CONFIGURATION}"));
}

#[test]
#[ignore = "slow tier: every ordinary kernel, on an old compiler and a new one"]
fn every_ordinary_kernel_passes() {
    for options in [
        &format!("--compiler clang@15 {ONE_CONFIGURATION}"),
        "--compiler clang@23 --arch gfx900 --host windows --fp-atomics safe",
    ] {
        assert_contended_pass(options, 1);
        assert_plain_pass(options);
    }
}

/// A kernel `k` with these parameters and this body, which starts on line 3.
fn kernel(parameters: &str, body: &str) -> String {
    format!("#include \"{KERNELS}/prelude.h\"\nKERNEL k({parameters}) {{\n{body}\n}}\n")
}

fn check_body(body: &str, launch: Option<Value>) -> Ended {
    let launch = launch.map(|it| it.to_string());
    check_text("--json", "k.hip", kernel("u32* in, u32* out", body), launch.as_deref())
}

#[test]
fn undefined_behaviour_is_reported_with_its_place() {
    let cases: [(&str, &str, &[u32]); 4] = [
        ("out[id()] = 1;\nout[id() + 4000000] = 2;", "out of bounds", &[4]),
        ("out[id()] = 7 / (in[id()] & 0);", "division by zero", &[3]),
        ("int big = 0x7fffffff;\nout[id()] = big + 1;", "overflow", &[4]),
        ("out[id()] = 1;\nin[id()] = out[63 - id()];", "data race", &[3, 4]),
    ];
    for (body, phrase, lines) in cases {
        let ended = check_body(body, None);
        let undefined = &ended.json()["undefined"][0];
        assert_eq!((ended.code, ended.findings().len()), (3, 0), "{ended:#?}");
        assert!(undefined["reason"].to_string().contains(phrase), "{ended:#?}");
        let places = undefined["places"].as_array().expect("places").iter();
        let found: Vec<u32> =
            places.filter_map(|it| it.as_str()?.split_once("k.hip:")?.1.parse().ok()).collect();
        assert_eq!(found, lines, "{ended:#?}");
    }
}

#[test]
fn a_result_that_rests_on_reconvergence_is_disputed() {
    let body = "for (u32 i = 0;; i++) {
        u32 last = hash(id()) % 5;
        if (i == last) { out[id()] = ballot(true); break; }
    }";
    let ended = check_body(body, None);
    assert_eq!((ended.code, &ended.findings()[0]["class"]), (0, &json!("disputed")), "{ended:#?}");
}

#[test]
fn a_ballot_after_a_loop_that_is_merged_with_its_outer_one_is_disputed() {
    let body = "do {
        for (u32 i = 0; i < 8; i++) {
            out[64 + id()] = ballot(true);
            if (id()) break;
        }
        out[id()] = ballot(true);
    } while (!in[0]);";
    let launch = json!({ "args": [{ "words": 1, "values": [1] }, { "words": 128 }] });
    let ended = check_body(body, Some(launch));
    assert_eq!((ended.code, &ended.findings()[0]["class"]), (0, &json!("disputed")), "{ended:#?}");
}

#[test]
fn what_the_interpreter_lacks_is_inconclusive() {
    let ended = check_body(r#"asm("v_bfm_b32 %0, 1, 2" : "=v"(out[id()]));"#, None);
    assert_eq!((ended.code, &ended.json()["inconclusive"]), (3, &json!(1)), "{ended:#?}");
    assert!(ended.stdout.contains("inline assembly"), "{ended:#?}");
}

#[test]
fn an_unmet_expectation_comes_before_a_race() {
    let launch = json!({ "args": [{ "words": 1 }, { "words": 1, "expect": { "0": 6 } }] });
    let ended = check_body("*out = 5;", Some(launch));
    let finding = &ended.findings()[0];
    assert_eq!((ended.code, &finding["stage"]), (1, &json!("ir")), "{ended:#?}");
    assert_eq!(finding["symptom"]["evidence"]["differences"][0]["actual"], "5 (0x00000005)");
}

#[test]
fn every_kind_of_argument_arrives() {
    let types = "struct S { u8 tag; const int* in; double x[2]; };\n\
        typedef int Descriptor __attribute__((ext_vector_type(8)));\n\
        extern \"C\" DEVICE float load(int, int, int, Descriptor, int, int) __asm(\"llvm.amdgcn.image.load.2d.f32.i32\");\n";
    let body = "extern SHARED int cell[];\n\
        if (item() + __builtin_amdgcn_workitem_id_z() > 0 || __builtin_amdgcn_workgroup_id_y() != 2) return;\n\
        cell[9] = n;\n\
        out[0] = cell[9]; out[1] = s.tag + s.in[1] + s.x[1]; out[2] = scale * load(1, 1, 1, images[1], 0, 0);";
    let source = kernel("float* out, long n, float scale, S s, Descriptor* images", body);
    let launch = json!({ "format": 1, "block": [4, 1, 2], "groups": [1, 3], "shared": 40, "args": [
        { "words": 3, "expect": { "0": -7.0, "1": 200.5, "2": "0x40c00000" } },
        { "value": -7 },
        { "value": 2 },
        { "fields": [{ "value": 203 }, { "words": 2, "values": [0, -3] }, { "value": 9 }, { "value": 0.5 }] },
        { "images": [{ "size": 1 }, { "size": [2, 2], "format": "float", "values": [0, 0, 0, 3.0] }] },
    ] });
    let source = source.replace("KERNEL", &format!("{types}KERNEL"));
    let ended = check_text("--json --trace", "k.hip", source, Some(&launch.to_string()));
    assert_eq!(ended.code, 0, "{ended:#?}");
    let emulated = &ended.json()["executions"][2];
    assert_eq!(emulated["stage"], "isa");
    assert_eq!(emulated["buffers"][0]["words"], json!([-7f32, 200.5, 6.0].map(f32::to_bits)));
    assert!(emulated["trace"].to_string().contains("image_load"), "{emulated}");
}

#[test]
fn a_template_is_named_as_in_the_source() {
    let file = Path::new(KERNELS).join("plain.hip");
    let ended = wavesmith(
        &format!("check --kernel templated --compiler clang@23 {ONE_CONFIGURATION}"),
        &[&file],
    );
    assert_eq!(ended.code, 0, "{ended:#?}");
}

#[test]
fn a_saved_file_works_like_a_clean_one_over_the_whole_matrix() {
    let folder = folder();
    let write = |name, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).expect("a file");
        path
    };
    write("beside.h", "#define ANSWER \\\n 42\n");
    let file =
        write("MY KERNEL.HIP", &kernel("u32* out", "#include \"beside.h\"\nout[id()] = ANSWER;"));
    let launch =
        write("launch.json", "{\n\"args\": [{ \"words\": 64, \"expect\": { \"63\": 42 } }]\n}\n");
    let ended = check("--json --compiler clang@23", &file, Some(&launch));
    assert_eq!((ended.code, &ended.json()["checked"]), (0, &json!(8)), "{ended:#?}");
}

#[test]
fn ir_is_its_own_reference() {
    let ir = "\u{feff}define amdgpu_kernel void @k(ptr addrspace(1) %p, float %y) {\r
        %t = call i32 @llvm.amdgcn.workitem.id.x()\r
        %q = getelementptr float, ptr addrspace(1) %p, i32 %t\r
        %x = load float, ptr addrspace(1) %q\r
        %n = fsub float 0.0, %x\r
        %r = fmul float %n, %y\r
        store float %r, ptr addrspace(1) %q\r
        ret void\r\n}\r\ndeclare i32 @llvm.amdgcn.workitem.id.x()\r\n";
    let ended = check_text("", "k.LL", ir, None);
    assert_eq!(ended.code, 1, "{ended:#?}");
    for phrase in
        ["k.LL:7", "fails:  clang@23 gfx90a", "2147483648 (0x80000000)", "> ", "v_mul_f32"]
    {
        assert!(ended.stdout.contains(phrase), "{phrase}: {ended:#?}");
    }
    assert_eq!(check_text("", "k.ll", ir.replace("fsub", "fadd"), None).code, 0);
}
