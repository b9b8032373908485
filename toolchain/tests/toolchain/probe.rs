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
        let accepted = compiler.accepts(&Config::default(), "", &[&scoped, ""]).unwrap();
        assert_eq!(accepted, [expected, true]);
        assert_eq!(compiler.accepts_flag("-fatomic-remote-memory").unwrap(), expected);
        assert!(compiler.accepts_flag("-mllvm -global-isel").unwrap());
        assert!(!compiler.accepts_flag("-mllvm -no-such-option").unwrap());
    }
}

#[test]
fn the_atomic_options_are_asked_for_and_not_read_from_the_version() {
    use std::os::unix::fs::PermissionsExt;
    for (real, claimed, expected) in [(23, 20, true), (17, 21, false)] {
        let dir = tempfile::tempdir().unwrap();
        let (vendors, real) = (dir.path().join("clang"), clang(real));
        let script = format!(
            "#!/bin/sh\necho AMD clang version {claimed}.0.0git >&2\nexec '{}' \"$@\"\n",
            real.path().display()
        );
        std::fs::write(&vendors, script).unwrap();
        std::fs::set_permissions(&vendors, PermissionsExt::from_mode(0o755)).unwrap();
        let version = compiler(vendors).version().clone();
        assert_eq!((version.major, version.has_atomic_options), (claimed, expected));
    }
}
