//! What compilers say that they accept.

use super::*;

#[test]
fn each_snippet_gets_its_own_answer() {
    let (ballot, unknown, harmless) = (kernel(BALLOT), kernel("nothing();"), kernel(HARMLESS));
    // The three kernels share a name, and the ballot would crash code generation.
    let snippets = [
        &ballot,
        "static_assert(sizeof(long) == 8);",
        &unknown,
        "int x = ;",
        "#pragma clang __debug crash",
        &harmless,
        "static_assert(sizeof(long) == 4);",
    ];
    let accepts =
        |host| clang(17).accepts(&Config { host, ..Config::default() }, "", &snippets).unwrap();
    assert_eq!(accepts(Host::Windows), [true, false, false, false, false, true, true]);
    assert_eq!(accepts(Host::Linux), [true, true, false, false, false, true, false]);
}

#[test]
fn answers_follow_the_release() {
    let scoped = kernel("__scoped_atomic_fetch_add(out, 1, 0, 1);");
    for (major, expected) in [(17, false), (23, true)] {
        let compiler = clang(major);
        assert_eq!(
            compiler.accepts(&Config::default(), "", &[&scoped, ""]).unwrap(),
            [expected, true]
        );
        assert_eq!(compiler.accepts_flag("-fatomic-remote-memory").unwrap(), expected);
        assert!(compiler.accepts_flag("-mllvm -global-isel").unwrap());
        assert!(!compiler.accepts_flag("-mllvm -no-such-option").unwrap());
    }
}
