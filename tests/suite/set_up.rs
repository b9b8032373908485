//! A broken machine or wrapper, or a setting that cannot be checked, is an error and never a finding.

use crate::common::{Ended, ONE_CONFIGURATION, clang, command, folder, in_project, script};

/// `check` of a sound kernel.
fn check(options: &str) -> duct::Expression {
    let kernel = in_project("tests/formats/1/add.hip");
    command(&format!("check {options}"), &[&kernel])
}

/// The same through a wrapper of clang 23. If its arguments match `when`, it runs `body`, in which
/// `real` is the compiler.
fn check_through(when: &str, body: &str) -> Ended {
    let dir = folder();
    let real = format!("real() {{ '{}' \"$@\"; }}", clang(23).path().display());
    let text = format!("{real}\ncase \" $* \" in {when}) {body} ;; *) real \"$@\" ;; esac");
    let wrapper = script(&dir.path().join("clang"), &text);
    Ended::of(&check(&format!("{ONE_CONFIGURATION} --compiler {}", wrapper.display())))
}

const FRONT_END: &str = "*' -x hip '*' -emit-llvm '*";
const BACK_END: &str = "*' -x ir '*";

#[test]
fn a_wrapper_that_spoils_the_output_of_either_step_is_named_as_the_cause() {
    for (when, body, cause) in [
        (FRONT_END, r#"echo cache hit; real "$@""#, "begins with `cache hit`"),
        (FRONT_END, r#"real "$@"; echo took 1 s"#, "ends with `took 1 s`"),
        (FRONT_END, r#"echo '!!! beta'; real "$@""#, "cannot build an empty kernel"),
        (FRONT_END, r#"real "$@" >/dev/null"#, "not LLVM IR: it is empty"),
        (BACK_END, r#"echo cache hit; real "$@""#, "not a code object: it begins with `cache hit`"),
        (BACK_END, r#"real "$@" | tr -d '\0'"#, "lost some of its bytes"),
        (BACK_END, r#"real "$@" </dev/null"#, "lacks the kernel"),
        (BACK_END, "echo no licence is free >&2; exit 1", "no licence is free"),
    ] {
        check_through(when, body).assert_refused(&[cause]);
    }
}

#[test]
fn a_machine_that_gives_out_after_the_start_is_named_as_the_cause() {
    for (complaint, status) in
        [("Disk quota exceeded", 0), ("Too many open files", 1), ("Cannot fork", 2)]
    {
        // The kernels with which a compiler is first tried have other names.
        let body = format!(
            r#"text=$(cat); case $text in *add*) echo 'cc: {complaint}' >&2; exit {status} ;; esac
               printf '%s\n' "$text" | real "$@""#
        );
        check_through(FRONT_END, &body).assert_refused(&[complaint]);
    }
}

#[test]
fn a_wrapper_that_hides_the_status_is_refused_before_it_can_mislead_the_probe() {
    let dir = folder();
    let body = format!("'{}' \"$@\"; exit 0", clang(17).path().display());
    let wrapper = script(&dir.path().join("clang"), &body);
    let ended = Ended::of(&command("generate --seed 1 --compiler", &[&wrapper]));
    ended.assert_refused(&["reports success after an error"]);
}

#[test]
fn a_missing_temporary_folder_is_named() {
    let missing = folder().path().join("gone");
    Ended::of(&check("").env("TMPDIR", &missing)).assert_refused(&["TMPDIR", "gone"]);
}

#[test]
fn a_wave_size_that_differs_from_the_checked_one_is_refused_however_it_is_asked_for() {
    for flags in [
        "--flag=-mno-wavefrontsize64",
        "--flag=-Xclang --flag=-target-feature --flag=-Xclang --flag=-wavefrontsize64",
        "--flag=-mllvm --flag=-mattr=+dpp,+wavefrontsize32",
    ] {
        let options = format!("--compiler clang@23 --arch gfx1100 --wave 64 {flags}");
        Ended::of(&check(&options)).assert_refused(&["waves of 32", "wavefrontsize"]);
    }
    Ended::of(&check("--compiler clang@23 --arch gfx90a,gfx1100 --wave 32"))
        .assert_refused(&["gfx90a has only waves of 64"]);
    let dir = folder();
    let wrapper = crate::common::wrapper(
        &dir.path().join("clang"),
        23,
        "-Qunused-arguments -mno-wavefrontsize64",
    );
    Ended::of(&check(&format!("--arch gfx1100 --wave 64 --compiler {}", wrapper.display())))
        .assert_refused(&["waves of 32", "gfx1100"]);
}
