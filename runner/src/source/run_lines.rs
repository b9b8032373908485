//! Reads what the RUN lines of a lit test say about how it is meant to be compiled.

use std::collections::BTreeSet;

use regex::regex;
use wavesmith_toolchain::{OptLevel, WaveSize};

/// The features that only choose between ways to generate code. The others describe the hardware.
const FEATURES: [&str; 8] = [
    "enable-ds128",
    "enable-flat-scratch",
    "flat-for-global",
    "load-store-opt",
    "precise-memory",
    "promote-alloca",
    "si-scheduler",
    "unaligned-access-mode",
];

/// The RUN lines of a test.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct RunLines {
    /// Each distinct run of `llc` that goes all the way to code, or else one plain run.
    pub runs: Vec<Run>,

    /// What a `sed` before the compiler replaces, and with what.
    pub substitution: Option<[String; 2]>,
}

/// A run of `llc`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub gpu: Option<String>,
    pub wave: Option<WaveSize>,
    pub level: Option<OptLevel>,
    /// Whether the test expects it to fail.
    pub may_fail: bool,
    /// Its options, each with the flags that mean the same to clang. There are none for an option that
    /// would change what the code means, or that is not known to be harmless.
    pub options: BTreeSet<(String, Vec<String>)>,
}

impl RunLines {
    /// There are none unless `text` is a lit test.
    pub fn of(text: &str) -> Option<Self> {
        let lines = regex!(r"(?m)^\s*;+\s*RUN:(.*?)\r?$").captures_iter(text);
        let script =
            String::from_iter(lines.map(|it| format!("{}\n", it[1].trim()))).replace("\\\n", " ");
        let (mut runs, mut succeeds, mut fails) = (Vec::new(), false, false);
        let all_fail = regex!(r"(?m)^\s*;+\s*XFAIL: *\*").is_match(text);
        let commands = script.split(['\n', '|']).filter(|it| !it.contains("r600"));
        let tool = regex!(r"^\s*(not (?:--crash )?|)(llc|opt)\s(.*)");
        for (_, [not, tool, rest]) in commands.filter_map(|it| Some(tool.captures(it)?.extract())) {
            let may_fail = all_fail || !not.is_empty();
            (succeeds, fails) = (succeeds || !may_fail, fails || may_fail);
            if tool == "llc" && !regex!(r"-(stop|start)-(before|after)|-run-pass").is_match(rest) {
                let words =
                    Vec::from_iter(rest.split_whitespace().map(|it| it.replace(['"', '\''], "")));
                runs.extend(
                    Some(Run { may_fail, ..Run::of(&words) }).filter(|it| !runs.contains(it)),
                );
            }
        }
        runs.extend(
            runs.is_empty().then(|| Run { may_fail: fails && !succeeds, ..Run::default() }),
        );
        let sed = regex!(r#"sed (?:-e )?['"]?s/(\w+)/(\w*)/g"#).captures(&script);
        (!script.is_empty())
            .then(|| Self { substitution: sed.map(|it| it.extract().1.map(String::from)), runs })
    }
}

impl Run {
    fn of(words: &[String]) -> Self {
        let (mut run, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix('-').map(|it| it.trim_start_matches('-')) else {
                continue;
            };
            let (name, value) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if ["mcpu", "mattr", "mtriple", "o"].contains(&option) => {
                    (option, words.next().map(|it| &**it))
                }
                None => (option, None),
            };
            match (name, value) {
                ("mcpu", _) => run.gpu = value.map(Into::into),
                ("mtriple", Some(triple)) => {
                    let version = regex!(r"^amdgpu(\d+)\.(\w+)").captures(triple);
                    run.gpu = run.gpu.or(version.map(|it| format!("gfx{}{}", &it[1], &it[2])));
                }
                ("mattr", Some(features)) => {
                    run.wave = WaveSize::in_features(features).or(run.wave);
                    let others = features.split(',').filter(|it| !it.contains("wavefrontsize"));
                    run.options.extend(others.map(feature));
                }
                ("global-isel", Some("0" | "false")) => {}
                ("global-isel", _) => _ = run.options.insert(llvm_option(name)),
                _ if let Some(level) = regex!("^O=?([0-3])$").captures(option) => {
                    run.level = level[1].parse().ok()
                }
                _ if regex!("^(o|march|filetype|asm-verbose|show-mc-encoding|)$")
                    .is_match(name) => {}
                _ => _ = run.options.insert(llvm_option(option)),
            }
        }
        run
    }
}

fn feature(text: &str) -> (String, Vec<String>) {
    let flags: &[&str] = match text {
        "+xnack" => &["-mxnack"],
        "-xnack" => &["-mno-xnack"],
        "+tgsplit" => &["-mtgsplit"],
        _ if text.strip_prefix(['+', '-']).is_some_and(|it| FEATURES.contains(&it)) => {
            &["-Xclang", "-target-feature", "-Xclang", text]
        }
        _ => &[],
    };
    (format!("-mattr={text}"), flags.iter().map(|&it| it.into()).collect())
}

/// A file may hold any option, so only those of the families that choose among passes are passed on.
fn llvm_option(option: &str) -> (String, Vec<String>) {
    let chooses_passes = regex!(
        r"(?x)^(amdgpu-|global-isel|verify-machine|regbankselect-|structurizecfg-|disable-promote-alloca
            |enable-(misched|post-misched|ipra|amdgpu-aa|aa-sched-mi)|misched|[sv]gpr-regalloc
            |early-live-intervals|stress-early-ifcvt|mem-intrinsic-expand-size)[\w-]*(=[\w-]+)?$"
    );
    // These print, leave out a lowering that the code needs, or describe other hardware.
    let is_unfit = regex!(
        "print|dump|verify-hsa|disable-.div|enable-lower-module-lds|function-calls|risky|kernarg-preload"
    );
    let option = format!("-{option}");
    let is_fit = chooses_passes.is_match(&option[1..]) && !is_unfit.is_match(&option);
    let flags = if is_fit { vec!["-mllvm".into(), option.clone()] } else { Vec::new() };
    (option, flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(run: &Run) -> String {
        Vec::from_iter(run.options.iter().flat_map(|it| it.1.clone())).join(" ")
    }

    #[test]
    fn each_run_of_llc_gives_a_gpu_a_level_and_flags() {
        let text = "; RUN: llc -global-isel=1 -mtriple=amdgcn -mcpu=gfx900 \\\r\n\
                    ; RUN:   -O0 -mattr=-xnack,+wavefrontsize32 < %s | FileCheck -check-prefix=A %s\r\n\
                    ; RUN: llc --global-isel=0 -mtriple amdgpu9.0a-amd-amdhsa -o - %s\n\
                    ; RUN: llc -mtriple=r600 -mcpu=redwood < %s\n\
                    ; RUN: llc -mcpu=fiji -global-isel -stop-after=legalizer < %s\n";
        let runs = RunLines::of(text).unwrap().runs;
        let seen = runs.iter().map(|it| (it.gpu.as_deref().unwrap(), it.level, flags(it)));
        let expected = [
            ("gfx900", Some(OptLevel::O0), "-mllvm -global-isel -mno-xnack".into()),
            ("gfx90a", None, String::new()),
        ];
        assert_eq!(Vec::from_iter(seen), expected);
        assert_eq!(Vec::from_iter(runs.iter().map(|it| it.wave)), [Some(WaveSize::Wave32), None]);
        assert_eq!(RunLines::of("define void @f()"), None);
    }

    #[test]
    fn an_option_that_loads_code_or_changes_the_meaning_is_not_passed_on() {
        let options = "-load=x.so -info-output-file=x -amdgpu-x=../y -enable-unsafe-fp-math -amdgcn-skip-cache-invalidations";
        let run = &RunLines::of(&format!("; RUN: llc {options}")).unwrap().runs[0];
        assert_eq!((flags(run), run.options.len()), (String::new(), 5));
    }

    #[test]
    fn a_run_may_fail_if_the_test_says_so() {
        let may_fail =
            |text| Vec::from_iter(RunLines::of(text).unwrap().runs.iter().map(|it| it.may_fail));
        assert_eq!(may_fail("; RUN: not --crash opt < %s"), [true]);
        assert_eq!(may_fail("; XFAIL: *\n; RUN: llc < %s"), [true]);
        assert_eq!(
            may_fail("; RUN: not llc -mcpu=tahiti < %s\n; RUN: llc -mcpu=gfx900 < %s"),
            [true, false]
        );
    }
}
