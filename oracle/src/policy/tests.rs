use wavesmith_toolchain::{Config, FpAtomics, FpModel, Version};

use super::*;

const TEXT: &str = include_str!("../../policy.toml");

fn assumptions(policy: &Policy, major: u32, fp_atomics: FpAtomics, flags: &str) -> Assumptions {
    let version = Version::of_release(major);
    let flags = flags.split_whitespace().map(String::from).collect();
    Target { version: &version, config: &Config { fp_atomics, flags, ..Config::default() }, policy }
        .assumptions()
}

fn load(text: impl AsRef<[u8]>) -> Result<Policy, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Policy::load(file.path()).map_err(|error| {
        let message = error.to_string();
        assert!(message.contains(file.path().to_str().unwrap()), "{message}");
        message
    })
}

#[test]
fn permissions_follow_the_version_and_the_last_option() {
    use FpAtomics::{Safe, Unsafe};
    for (major, mode, flags, expected) in [
        (15, Safe, "", ""),
        (19, Unsafe, "", "GDA"),
        (19, Unsafe, "-mno-unsafe-fp-atomics", ""),
        (20, Unsafe, "", "GD"),
        (20, Safe, "-fgpu-flush-denormals-to-zero", "D"),
        (21, Safe, "", "GR"),
        (21, Unsafe, "-fatomic-fine-grained-memory", "RD"),
        (22, Unsafe, "-fno-atomic-ignore-denormal-mode", "GR"),
        (23, Safe, "-fno-atomic-ignore-denormal-mode -munsafe-fp-atomics", "GRD"),
        (23, Safe, "-fatomic-remote-memory -fno-atomic-remote-memory", "GR"),
        (99, Safe, "-fatomic-remote-memory", "G"),
    ] {
        let it = assumptions(Policy::built_in(), major, mode, flags).waivers;
        let given = [
            (it.no_fine_grained_memory, 'G'),
            (it.no_remote_memory, 'R'),
            (it.ignore_denormal_mode, 'D'),
            (it.unsafe_fp_atomics, 'A'),
        ];
        let given: String = given.into_iter().filter_map(|(has, it)| has.then_some(it)).collect();
        assert_eq!(given, expected, "clang {major}, {mode}, {flags}");
    }
}

#[test]
fn assumptions_cite_their_entry() {
    let cited = |major| assumptions(Policy::built_in(), major, FpAtomics::Safe, "").citation;
    assert_eq!(cited(19), "the built-in policy's entry for clang 15 to 19");
    assert_eq!(cited(24), "the built-in policy's entry for unreleased clang");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = load(format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))).unwrap();
    let [ours, theirs] =
        [Policy::built_in(), &saved].map(|it| assumptions(it, 22, FpAtomics::Unsafe, ""));
    assert_eq!((ours.waivers, ours.conventions), (theirs.waivers, theirs.conventions));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("one_address_space", "one_adress_space", "unknown field `one_adress_space`"),
        ("\"flush-mode\"", "\"flush_mode\"", "unknown variant `flush_mode`"),
        ("format = 1", "format = 2\nnovel = true", "it has format 2"),
        ("format = 1", "", "missing field `format`"),
        ("through = 21", "through = 20", "must rise"),
        ("\"unreleased clang\"", "\"clang 24\"\nthrough = 24", "absent from the last"),
    ] {
        let message = load(TEXT.replace(from, to)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(load([0xff, 0xfe]).unwrap_err().contains("UTF-8"));
    assert!(load(" ".repeat(2 << 20)).unwrap_err().contains("1 MiB"));
}

#[test]
fn dpcpp_has_its_own_entries_even_under_a_policy_that_lacks_them() {
    let clang_only = load(TEXT.split("# SYCL.").next().unwrap()).unwrap();
    let version = Version::of_release(21);
    let granted = |fp_atomics, fp_model| {
        let config = Config { lang: Lang::Sycl, fp_atomics, fp_model, ..Config::default() };
        let it = Target { version: &version, config: &config, policy: &clang_only }
            .assumptions()
            .waivers;
        (it.no_fine_grained_memory, it.ignore_denormal_mode)
    };
    assert_eq!(granted(FpAtomics::Safe, FpModel::Precise), (false, false));
    assert_eq!(granted(FpAtomics::Safe, FpModel::Fast), (false, true));
    assert_eq!(granted(FpAtomics::Unsafe, FpModel::Precise), (true, true));
}

#[test]
fn the_opt_in_of_dpcpp_does_not_waive_remote_memory() {
    let config = Config { lang: Lang::Sycl, fp_atomics: FpAtomics::Unsafe, ..Config::default() };
    for version in [19, 20, 21].map(Version::of_release) {
        let target = Target { version: &version, config: &config, policy: Policy::built_in() };
        let it = target.assumptions().waivers;
        assert_eq!((it.no_fine_grained_memory, it.no_remote_memory), (true, false), "{version}");
    }
}

#[test]
fn the_options_that_a_compiler_has_outweigh_its_number() {
    for (major, has_atomic_options, entry) in [
        (20, true, "clang 21"),
        (21, false, "clang 20"),
        (19, false, "clang 15 to 19"),
        (22, true, "clang 22 and 23"),
    ] {
        let version = Version { has_atomic_options, ..Version::of_release(major) };
        let target =
            Target { version: &version, config: &Config::default(), policy: Policy::built_in() };
        let assumptions = target.assumptions();
        assert!(assumptions.citation.ends_with(entry), "{major}: {assumptions:?}");
        assert_eq!(assumptions.waivers.no_fine_grained_memory, has_atomic_options, "{major}");
    }
}

#[test]
fn a_policy_comes_back_whole_from_json() {
    let own = load(TEXT.replace("\"coarse\", \"local\"", "")).unwrap();
    assert_eq!([Policy::built_in(), &own].map(Policy::is_built_in), [true, false]);
    for policy in [Policy::built_in(), &own] {
        let json = serde_json::to_string(policy).unwrap();
        assert_eq!(&serde_json::from_str::<Policy>(&json).unwrap(), policy);
        let damaged = serde_json::from_str::<Policy>(&json.replace(":19,", ":99,"));
        assert!(damaged.unwrap_err().to_string().contains("must rise"));
    }
}
