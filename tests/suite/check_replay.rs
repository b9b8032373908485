//! The replay of contended atomics accepts no more than some order gives. A compiler is wronged on
//! purpose here: the reference comes from one source, and the tested code from a near copy.

use wavesmith_device::{Argument, Buffer, Launch, Shape};
use wavesmith_ir::Module;
use wavesmith_oracle::source::{AuthorChoices, Scenario, SourceChecker};
use wavesmith_oracle::{Artifacts, Class};
use wavesmith_toolchain::Config;

use crate::common::builder;

const PRELUDE: &str = include_str!("../kernels/prelude.h");

/// The rules that break when `body` is compiled as if `right` read `wrong`.
fn broken_rules(body: &str, right: &str, wrong: &str) -> Vec<String> {
    let builder = builder(23, Config::default());
    let source = |body: &str| format!("{PRELUDE}KERNEL k(u32* state, u32* out) {{ {body} }}");
    let text = builder.compiler.emit_unoptimised_ir(&source(body), &builder.config);
    let module = Module::parse(&text.expect("a compiler").expect("IR")).expect("a module");
    let reference = module.kernel("k").expect("a kernel");
    let buffer = Argument::Buffer(Buffer::new(vec![0; 2048]));
    let scenarios = [Scenario {
        launch: Launch { shape: Shape::linear(1, 128), arguments: vec![buffer; 2] },
        outputs: vec!["state".into(), "out".into()],
        expectations: Vec::new(),
        fuel: 1_000_000,
        is_guess: false,
        is_idle: false,
    }];
    let build = builder.compiler.compile(&source(&body.replace(right, wrong)), &builder.config);
    let artifacts = Artifacts::new("k", build.expect("a compiler"));
    let verdict = SourceChecker::new(&reference, AuthorChoices::ALL, builder.target(), &scenarios)
        .check(&artifacts, &[]);
    assert_eq!(verdict.inconclusive().next(), None, "{body}");
    verdict
        .symptoms
        .into_iter()
        .filter(|it| it.class == Class::Wrong)
        .map(|it| it.rule.name.to_string())
        .collect()
}

#[test]
fn a_result_that_no_order_gives_is_wrong() {
    let cases = [
        ("out[id()] = add(state, 1u) + 0;", "+ 0", "+ (id() == 70)"),
        ("out[id()] = add(state, 1u);", "1u", "2u"),
        (
            "u32 old = 0; while (cas(state, old, old + 1) != old) old++; out[old] = id();",
            "[old]",
            "[old ^ 1]",
        ),
        (
            "if (lane()) return; while (cas(state, 0u, 1u, ACQUIRE)) {} *out = *out * 3 + id(); \
             __hip_atomic_store(state, 0u, RELEASE, AGENT);",
            "* 3 +",
            "* 3 + 1 +",
        ),
    ];
    for (body, right, wrong) in cases {
        assert_eq!(broken_rules(body, right, wrong).len(), 1, "{body}");
        assert_eq!(broken_rules(body, right, right), [""; 0], "{body}");
    }
}

#[test]
fn a_total_is_checked_even_when_the_atomics_match_nothing() {
    assert_eq!(broken_rules("add(state + id() % 3, id());", "% 3", "% 5"), ["wrong-result"]);
}
