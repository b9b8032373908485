//! Keeps libFuzzer from watching the comparisons that the `differential` target executes.
//!
//! It would look in them for values to write into an input, which the target's own mutator has no use
//! for. That took half of all the time, and `cargo fuzz` asks for it by default.

const HOOKS: [&str; 9] = [
    "cmp1",
    "cmp2",
    "cmp4",
    "cmp8",
    "const_cmp1",
    "const_cmp2",
    "const_cmp4",
    "const_cmp8",
    "switch",
];

fn main() {
    for hook in HOOKS.map(|it| format!("__sanitizer_cov_trace_{it}")) {
        let options = format!("--wrap={hook},--defsym=__wrap_{hook}=ignore_comparison");
        println!("cargo::rustc-link-arg-bin=differential=-Wl,{options}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
