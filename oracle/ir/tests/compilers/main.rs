//! The interpreter on the output of real compilers.

#![cfg(test)]

#[path = "../quick/common.rs"]
mod common;

use std::cell::Cell;

use proptest::prelude::{ProptestConfig, proptest};
use proptest::sample::Index;
use wavesmith_device::{Argument, Launch, Schedule, Shape, Word};
use wavesmith_ir::Module;
use wavesmith_toolchain::{Config, Host, OptLevel, Release, Silent, Store};

use common::{buffer, execute, words};

const MIXED: &str = include_str!("mixed.hip");

fn ir(major: u32, source: &str, config: &Config) -> String {
    let clang = Store::user().unwrap().resolve(&Release::Clang(major).into(), &Silent).unwrap();
    clang.emit_ir(source, config).unwrap().unwrap().to_string()
}

fn at(opt: OptLevel) -> Config {
    Config { opt, ..Config::default() }
}

fn mixed_launch() -> Launch {
    let settings = [3u64, 1000].iter().flat_map(|it| it.to_le_bytes()).collect();
    Launch {
        shape: Shape::linear(2, 100),
        arguments: vec![buffer(vec![0; 200 * 48]), Argument::Value(settings)],
    }
}

fn mixed_results(t: u64) -> [u64; 6] {
    let voters =
        (0..64).filter(|lane| (t / 64 * 64 + lane).is_multiple_of(3) && t / 64 * 64 + lane < 70);
    [
        99 - t + 2475,
        t % 8 + t * (t % 9),
        [11, 3, 47, 20, 9][t as usize % 5] * 3 + 1200,
        (0..t).map(|i| i * i).sum(),
        7 + t % 2 * 100,
        if t.is_multiple_of(3) { voters.map(|lane| 1 << lane).sum() } else { 0 },
    ]
}

fn check_mixed(major: u32) {
    let expected: Vec<_> =
        (0..200).flat_map(|id| mixed_results(id % 100)).map(Word::exact).collect();
    let debug = Config { flags: vec!["-g".into()], ..at(OptLevel::O1) };
    let windows = Config { host: Host::Windows, ..at(OptLevel::Os) };
    for config in [at(OptLevel::O0), debug, at(OptLevel::O3), windows] {
        let run = execute(&ir(major, MIXED, &config), &mixed_launch());
        assert_eq!(words(&run.execution, 1200, 8, 8), expected, "clang {major}, {config}");
        assert_eq!(run.relied_on_open_value, None);
    }
}

#[test]
fn an_ordinary_kernel_gives_its_values() {
    [17, 18, 23].into_iter().for_each(check_mixed);
}

#[test]
#[ignore = "slow tier: needs every release"]
fn an_ordinary_kernel_gives_its_values_on_the_other_releases() {
    [15, 16, 19, 20, 21, 22].into_iter().for_each(check_mixed);
}

/// At -O0 the interpreter computes each result, and at -O2 LLVM's constant folder has.
#[test]
fn arithmetic_agrees_with_the_constant_folder() {
    let integers = ["1", "7", "-3", "0x80000001", "0x7fffffffffffff35"];
    let floats = ["0.1", "-2.5", "6.1e-5", "1025.5", "3e-8"];
    let integer_ops = [
        "a / b",
        "a % b",
        "a >> (b & 7)",
        "a < b",
        "__builtin_elementwise_add_sat(a, b)",
        "(double)a",
        "(float)a",
        "(_Float16)a",
    ];
    let float_ops = [
        "a + b",
        "a * b",
        "b / (a + 1)",
        "(int)a",
        "(_Float16)a",
        "__builtin_elementwise_fma(a, b, a)",
        "__builtin_elementwise_rint(a)",
    ];
    let integer_types = ["signed char", "unsigned short", "int", "unsigned long", "__int128"];
    let families = [
        (&integer_types[..], &integer_ops[..], integers),
        (&["_Float16", "float", "double"], &float_ops, floats),
    ];
    let (mut source, mut count) =
        (String::from("extern \"C\" __attribute__((global)) void k(long* out) {\n"), 0);
    for (types, operations, values) in families {
        for (ty, operation) in types.iter().flat_map(|ty| operations.iter().map(move |it| (ty, it)))
        {
            for (a, b) in values.iter().zip(values.iter().cycle().skip(2)) {
                let size = "sizeof r < 8 ? sizeof r : 8";
                source += &format!("{{ {ty} a = ({ty}){a}, b = ({ty}){b}; auto r = {operation}; ");
                source += &format!("__builtin_memcpy(out + {count}, &r, {size}); }}\n");
                count += 1;
            }
        }
    }
    source.push('}');
    let launch = Launch { shape: Shape::linear(1, 1), arguments: vec![buffer(vec![0; 8 * count])] };
    let [computed, folded] = [OptLevel::O0, OptLevel::O2].map(|opt| {
        let config = Config { flags: vec!["-ffp-contract=off".into()], ..at(opt) };
        words(&execute(&ir(23, &source, &config), &launch).execution, count, 8, 8)
    });
    for ((computed, folded), line) in computed.iter().zip(folded).zip(source.lines().skip(1)) {
        assert_eq!(*computed, folded, "{line}");
    }
}

/// Replaces one word of real IR by another of it, and goes as far as the result allows.
#[test]
fn damaged_ir_never_panics() {
    let texts = [OptLevel::O0, OptLevel::O2].map(|opt| ir(23, MIXED, &at(opt)));
    let [refused, invalid, ran] = &[(); 3].map(|()| Cell::new(0));
    let config = ProptestConfig { cases: 3000, failure_persistence: None, ..Default::default() };
    proptest!(config, |(text: Index, target: Index, source: Index)| {
        let mut words = Vec::from_iter(text.get(&texts).split_inclusive([' ', '\n', '(', ',']));
        *target.get_mut(&mut words) = *source.get(&words);
        let outcome = Module::parse(&words.concat()).map_or(refused, |module| {
            module.functions();
            let launch = mixed_launch();
            let run = module.kernel("k").map(|it| it.execute(&launch, Schedule::InOrder, 500));
            if run.is_ok() { ran } else { invalid }
        });
        outcome.update(|it| it + 1);
    });
    assert!(
        [refused, invalid, ran].iter().all(|it| it.get() > 10),
        "{refused:?} {invalid:?} {ran:?}"
    );
}
