//! `--focus`, `--without`, `--oracle` and `--axis`, and what a campaign says that it executed.

use serde_json::{Value, json};

use crate::common::{ONE_CONFIGURATION, campaign, folder, read, wavesmith};

#[test]
fn steering_that_cannot_be_followed_is_refused() {
    let out = folder();
    let cases: [(&str, &[&str]); 13] = [
        ("--focus messages --without fences", &["messages needs a feature"]),
        ("--focus imagery", &["imagery", "images"]),
        ("--oracle values", &["values", "crash, contract"]),
        ("--focus lds --without LDS", &["lds", "both"]),
        ("--oracle fp-atomics --without fp-atomics", &["nothing to check"]),
        ("--focus collectives", &["hip has no collectives"]),
        ("--focus atomic-options", &["not every compiler has atomic-options"]),
        ("--axis wave32", &["wave32", "xnack"]),
        ("--axis xnack=7", &["plus, minus, sometimes, off"]),
        ("--axis verifier,verifier=off", &["verifier=on and verifier=off"]),
        ("--axis code-object=6", &["clang@17 does not take -mcode-object-version=6"]),
        ("--axis opt-size --opt 2", &["--opt", "same thing"]),
        ("--axis xnack=plus --flag=-mno-xnack", &["--flag=-mno-xnack", "same thing"]),
    ];
    for (options, phrases) in cases {
        campaign(&format!("--compiler clang@17 --host linux {options}"), out.path())
            .assert_refused(phrases);
    }
}

#[test]
fn features_are_listed_and_steer_generate() {
    let listed = wavesmith("features --json", &[]).json();
    let named = |it: &&Value| it["name"] == "collectives";
    let collectives = listed["features"].as_array().unwrap().iter().find(named).unwrap();
    assert_eq!(collectives["langs"], json!(["hip-api", "sycl"]));
    assert!(
        wavesmith("features", &[]).stdout.contains(collectives["description"].as_str().unwrap())
    );

    let with_images = |options: &str| {
        let source = |seed| wavesmith(&format!("generate --seed {seed} {options}"), &[]).stdout;
        (0..8).filter(|&seed| source(seed).contains("llvm.amdgcn.image")).count()
    };
    assert!(with_images("--focus IMAGES") >= 6);
    assert_eq!(with_images("--without images,image-atomics"), 0);
}

#[test]
fn a_campaign_records_its_steering_and_what_it_executed() {
    let out = folder();
    let options = "--compiler clang@23 --seed 1 --kernels 6 --no-reduce --opt 2 --focus images \
                   --without double --axis flush-denormals,xnack=plus,all=off";
    let summary = campaign(&format!("{options} {ONE_CONFIGURATION}"), out.path()).json();
    let axes = ["flush-denormals=on", "xnack=plus", "all=off"];
    let steering = json!({"focus": ["images"], "without": ["double"], "oracles": [], "axes": axes});
    assert_eq!(summary["steering"], steering);

    let coverage = &summary["coverage"];
    let (opcodes, features) = (&coverage["opcodes"], &coverage["features"]);
    assert_eq!(opcodes["distinct"], opcodes["executed"].as_object().unwrap().len());
    let ended = opcodes["executed"]["s_endpgm"].as_u64().unwrap();
    assert!((1..=6).contains(&ended), "kernels are counted, and not their runs");
    let never = opcodes["never"].as_array().unwrap();
    assert!(never.contains(&"v_div_fixup_f64".into()) && !never.contains(&"s_endpgm".into()));
    assert!(features["executed"]["images"].is_u64() && features["executed"]["double"].is_null());
    for kind in ["modifiers", "ir_operations"] {
        assert!(coverage[kind]["distinct"].as_u64().unwrap() > 0, "{kind}");
    }
    let page = read(out.path(), "report.html");
    for part in ["Focus: <code>images</code>", "<code>s_endpgm</code>", "Operation by type"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_focus_that_never_executes_is_an_error_after_the_results() {
    let out = folder();
    let options = "--compiler clang@23 --seed 1 --kernels 1 --statements 1 --oracle crash --focus gotos,switches,calls,vectors,records,half";
    let ended = campaign(&format!("{options} {ONE_CONFIGURATION}"), out.path());
    assert_eq!((ended.code, &ended.json()["kernels"]), (2, &1.into()), "{}", ended.stderr);
    assert!(ended.stderr.contains("No kernel executed "));
    assert_eq!(wavesmith("merge --out", &[folder().path(), out.path()]).code, 3);
    assert!(out.path().join("report.html").exists());
}

#[test]
fn only_the_chosen_oracles_report_and_only_their_work_is_done() {
    // At -O0 this release breaks both contracts and values.
    let run = |oracle: &str| {
        let options = "--compiler clang@17 --seed 1 --kernels 4 --no-reduce --opt 0 --axis all=off";
        let ended =
            campaign(&format!("{options} --oracle {oracle} {ONE_CONFIGURATION}"), folder().path());
        let (summary, findings) = (ended.json(), ended.findings());
        let counted = summary["configurations"][0]["oracles"].as_object().unwrap();
        assert_eq!(Vec::from_iter(counted.keys()), [oracle]);
        assert!(findings.iter().all(|it| it["oracle"] == oracle), "{findings:#?}");
        (findings.len(), summary["coverage"]["opcodes"]["distinct"].as_u64().unwrap())
    };
    assert!(matches!(run("contract"), (1.., 0)));
    assert!(matches!(run("value"), (_, 1..)));
}
