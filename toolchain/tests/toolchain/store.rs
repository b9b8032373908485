//! Finding, identifying and installing compilers.

use std::fs;
use std::os::unix::fs::symlink;

use wavesmith_toolchain::Libraries;

use super::*;

#[test]
fn unsuitable_compilers_are_refused_with_the_cause() {
    let dir = tempfile::tempdir().unwrap();
    for (spec, cause) in [
        ("no-such-clang".into(), "is missing"),
        (dir.path().into(), "is missing or not executable"),
        ("true".into(), "is not a working clang"),
        (mock("clang-14"), "is clang 14, which is too old"),
        (mock("clang-x86-only"), "without the AMDGPU target"),
        ("clang@99".into(), "is not a known release"),
    ] {
        let message = resolve(dir.path(), spec).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("clang@23"), "{message}");
    }
}

#[test]
fn the_fingerprint_follows_the_libraries_and_not_the_path() {
    let (original, dir) = (clang(17), tempfile::tempdir().unwrap());
    let [bin, lib] = ["bin", "lib"].map(|name| dir.path().join(name));
    let original_lib = original.path().parent().unwrap().with_file_name("lib");
    [&bin, &lib].map(fs::create_dir).into_iter().for_each(Result::unwrap);
    for entry in original_lib.read_dir().unwrap().map(Result::unwrap) {
        symlink(entry.path(), lib.join(entry.file_name())).unwrap();
    }
    // A file that this process had open for writing could still be busy in a forked child.
    let copy = |from: &Path, to: &Path| duct::cmd!("cp", "--remove-destination", from, to).run();
    copy(original.path(), &bin.join("clang")).unwrap();
    let moved = || resolve(dir.path(), format!("moved={}/clang", bin.display())).unwrap();
    assert_eq!((moved().name(), moved().fingerprint()), ("moved", original.fingerprint()));

    let library = lib.join("libclang-cpp.so.17");
    copy(&original_lib.join("libclang-cpp.so.17"), &library).unwrap();
    duct::cmd!("truncate", "--size=+1", library).run().unwrap();
    assert_eq!(moved().version(), original.version());
    assert_ne!(moved().fingerprint(), original.fingerprint());
}

#[test]
fn the_default_is_the_newest_suitable_clang_on_path() {
    let default = || Store::user().unwrap().default_compiler(&Silent).unwrap();
    if let Some(dir) = child_dir() {
        assert_eq!(default().path(), dir.join("clang-18"));
        fs::remove_dir_all(dir).unwrap();
        assert_eq!(default().name(), "clang@23");
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    symlink(clang(17).path(), dir.path().join("clang")).unwrap();
    symlink(clang(18).path(), dir.path().join("clang-18")).unwrap();
    symlink(mock("clang-x86-only"), dir.path().join("clang-24")).unwrap();
    this_test_as_child(dir.path()).env("PATH", dir.path()).run().unwrap();
}

#[test]
#[cfg(not(feature = "install"))]
fn a_missing_release_needs_the_installer() {
    let dir = tempfile::tempdir().unwrap();
    assert!(matches!(resolve(dir.path(), "clang@17"), Err(Error::NoInstaller(_))));
}

#[cfg(feature = "install")]
mod install {
    use std::cell::Cell;
    use std::net::TcpListener;

    use wavesmith_toolchain::{Progress, Release};

    use super::*;

    #[test]
    fn an_unwritable_cache_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let error = resolve(&file.path().join("cache"), "clang@17").unwrap_err();
        assert!(matches!(error, Error::UnwritableCache { .. }), "{error}");
    }

    #[test]
    fn without_a_network_the_install_fails_and_leaves_nothing_usable() {
        if let Some(dir) = child_dir() {
            let error = resolve(&dir, "clang@17").unwrap_err();
            assert!(matches!(error, Error::Download { .. }), "{error}");
            assert!(error.to_string().contains("Connection refused"), "{error}");
            return;
        }
        let dir = tempfile::tempdir().unwrap();
        let closed_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let child =
            this_test_as_child(dir.path()).env("HTTPS_PROXY", format!("http://{closed_port}"));
        child.env_remove("NO_PROXY").env_remove("no_proxy").run().unwrap();
        assert_eq!(Store::at(dir.path()).installed(), []);
    }

    #[derive(Default)]
    struct LastUpdate(Cell<Option<(u64, u64)>>);

    impl Progress for LastUpdate {
        fn advance(&self, done: u64, total: u64) {
            self.0.set(Some((done, total)));
        }
    }

    #[test]
    #[ignore = "slow tier: downloads a release into an empty cache"]
    fn two_processes_install_once_over_a_half_finished_install() {
        if let Some(dir) = child_dir() {
            let progress = LastUpdate::default();
            let compiler = Store::at(&dir).resolve(&Release::Clang(23).into(), &progress).unwrap();
            compiler.validate(&Config::default(), "").unwrap();
            if let Some((done, total)) = progress.0.get() {
                assert_eq!(done, total);
                fs::File::create_new(dir.join("downloaded")).unwrap();
            }
            return;
        }
        let dir = tempfile::tempdir().unwrap();
        let bin = dir.path().join("v1/clang-23/bin");
        fs::create_dir_all(&bin).unwrap();
        fs::write(bin.join("clang-23"), "cut short").unwrap();
        fs::write(dir.path().join("v1/clang-23.lock"), "").unwrap();
        assert_eq!(Store::at(dir.path()).installed(), []);

        for child in [(); 2].map(|()| this_test_as_child(dir.path()).start().unwrap()) {
            child.wait().unwrap();
        }
        assert!(dir.path().join("downloaded").exists());
        assert_eq!(Store::at(dir.path()).installed(), [Release::Clang(23)]);
    }
}

#[test]
#[ignore = "slow tier: needs DPC++"]
fn another_libspirv_is_another_fingerprint() {
    let dir = tempfile::tempdir().unwrap();
    let dpcpp = compiler("dpcpp@2025.3.2");
    let with = |name: &str, contents: &str| {
        let path = dir.path().join(name);
        std::fs::write(&path, contents).unwrap();
        dpcpp.with_libraries(Libraries { libspirv: Some(path), ..Libraries::default() })
    };
    let (one, moved, other) = (with("a.bc", "one"), with("b.bc", "one"), with("c.bc", "other"));
    assert_eq!(one.fingerprint(), moved.fingerprint());
    assert!(![dpcpp.fingerprint(), other.fingerprint()].contains(&one.fingerprint()));
    assert_eq!(one.with_libraries(Default::default()).fingerprint(), dpcpp.fingerprint());
}
