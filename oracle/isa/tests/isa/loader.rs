//! Code objects: linked ones, damaged ones, listings, digests and launches that do not fit.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::prelude::*;
use wavesmith_device::{Argument, Schedule, Shape};
use wavesmith_isa::LaunchError::{ArgumentCount, ArgumentSize, OutOfRange};
use wavesmith_isa::{CodeObject, LoadError};
use wavesmith_toolchain::Config;

use crate::programs::{SOURCE, check_programs, launch};
use crate::{PRELUDE, clang, compile, load};

fn build_programs() -> Vec<u8> {
    compile(18, SOURCE, &Config::default())
}

fn load_with_prelude(source: &str) -> CodeObject {
    load(18, &format!("{PRELUDE}{source}"), &Config::default())
}

#[test]
fn a_linked_object_runs_as_its_relocatable_one() {
    let dir = tempfile::tempdir().unwrap();
    let [input, output] = ["k.o", "k.so"].map(|name| dir.path().join(name));
    std::fs::write(&input, build_programs()).unwrap();
    // The clang packages have no linker, but Rust brings an LLD.
    let libraries = duct::cmd!("rustc", "--print", "target-libdir").read().unwrap();
    let lld = std::path::Path::new(&libraries).with_file_name("bin/rust-lld");
    duct::cmd!(lld, "-flavor", "gnu", "-shared", &input, "-o", &output).run().unwrap();
    check_programs(&CodeObject::load(&std::fs::read(output).unwrap()).unwrap(), "linked");
}

#[test]
fn a_listing_has_the_lines_of_llvm_objdump_and_their_place_in_the_file() {
    let bytes = build_programs();
    let dump = clang(18).run_tool("llvm-objdump", ["-d", "-"], &bytes).unwrap();
    let dump = dump.text();
    let object = CodeObject::load(&bytes).unwrap();
    let kernel = object.kernel("recursion").unwrap();
    let lines: Vec<_> = kernel.listing().collect();
    let functions: Vec<_> = lines.chunk_by(|a, b| a.function == b.function).collect();
    let names: Vec<_> = functions.iter().map(|it| it[0].function).collect();
    assert_eq!(names, ["recursion", "_Z9fibonaccij"]);
    for lines in functions {
        let (_, theirs) = dump.split_once(&format!("<{}>:\n", lines[0].function)).unwrap();
        for (line, theirs) in lines.iter().zip(theirs.lines()) {
            assert_eq!(line.text, theirs.split("//").next().unwrap().trim());
            assert!(bytes[line.file_offset..].starts_with(line.bytes));
        }
    }
}

#[test]
fn the_digest_depends_on_what_a_kernel_reaches_and_on_nothing_else() {
    let digest = |mate: &str, factor: u32, entry: u32| {
        let source = format!(
            "{mate}
             DEVICE u32 table[] = {{1, {entry}}};
             DEVICE __attribute__((noinline)) u32 f(u32 x) {{ return table[x] * {factor}; }}
             KERNEL(k) {{ *out = f(*in); }}"
        );
        load_with_prelude(&source).kernel("k").unwrap().digest()
    };
    let alone = digest("", 3, 2);
    assert_eq!(digest("DEVICE u32 other = 4; KERNEL(mate) { *out = other; }", 3, 2), alone);
    assert_ne!(digest("", 5, 2), alone);
    assert_ne!(digest("", 3, 7), alone);
}

#[test]
fn an_undefined_symbol_costs_only_the_kernel_that_needs_it() {
    let object =
        load_with_prelude("extern \"C\" DEVICE u32 f(); KERNEL(a) { *out = f(); } KERNEL(b) {}");
    assert_eq!(object.kernel("a").unwrap_err(), LoadError::Undefined("f".to_owned()));
    assert_eq!(object.kernel("c").unwrap_err(), LoadError::NoSuchKernel("c".to_owned()));
    assert!(object.kernel("b").is_ok());
}

#[test]
fn a_launch_must_fit_the_kernel() {
    let object = load_with_prelude("KERNEL(k) {}");
    let error = |change: fn(&mut wavesmith_device::Launch)| {
        let mut launch = launch();
        change(&mut launch);
        object.kernel("k").unwrap().execute(&launch, Schedule::InOrder, 9).unwrap_err()
    };
    assert_eq!(error(|it| it.arguments.clear()), ArgumentCount { expected: 2, given: 0 });
    assert_eq!(
        error(|it| it.arguments[1] = Argument::Value(vec![0; 4])),
        ArgumentSize { index: 1, expected: 8, given: 4 }
    );
    assert!(matches!(error(|it| it.shape = Shape::linear(u32::MAX, 64)), OutOfRange { .. }));
    assert!(matches!(error(|it| it.shape = Shape::linear(1, 0)), OutOfRange { .. }));
}

#[test]
fn damaged_objects_give_errors_and_faults_but_no_panic() {
    let original = build_programs();
    let size = original.len();
    let [refused, stopped, finished] = &[(); 3].map(|()| Cell::new(0));
    let damage = (0..7).prop_flat_map(move |it| vec((0..size, any::<u8>()), 1usize << it));
    let config = ProptestConfig { cases: 400, failure_persistence: None, ..Default::default() };
    proptest!(config, |(damage in damage)| {
        let mut bytes = original.clone();
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        let object = CodeObject::load(&bytes).inspect_err(|_| refused.update(|it| it + 1));
        let kernels = object.iter().flat_map(|it| it.kernel_names().map(|name| it.kernel(name)));
        for kernel in kernels.flatten() {
            match kernel.execute(&launch(), Schedule::InOrder, 2000).map(|it| it.execution.halt) {
                Ok(Some(halt)) if kernel.text(halt.site).is_empty() => panic!("{halt} has no text"),
                Ok(Some(_)) => stopped,
                Ok(None) => finished,
                Err(_) => refused,
            }
            .update(|it| it + 1);
        }
    });
    let outcomes = [refused, stopped, finished].map(Cell::get);
    assert!(outcomes.iter().all(|&it| it > 10), "{outcomes:?}");
}
