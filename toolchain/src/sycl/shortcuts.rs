//! Makes the many compiles of one triage cheaper. Nearly all the time of a small kernel's compile goes
//! into parsing `sycl.hpp`, so this parses less of it, and less often.
//!
//! A precompiled header gains little: DPC++ walks the whole translation unit to find the kernels'
//! callees, and so reads all of it back.

use std::fs;

use super::plan::Plan;
use crate::jobs::Job;
use crate::memo::FrontEndRun;
use crate::pass_limit::LIMIT_OPTION;
use crate::{Compiler, Config, Exit, Output, Result};

const WHOLE_HEADER: &str = "#include <sycl/sycl.hpp>";

/// The parts of it that generated kernels use, each with a word that shows when it is needed.
const PARTS: [(&str, &str); 9] = [
    ("detail/core.hpp", "sycl::"),
    ("atomic_ref.hpp", "atomic_ref"),
    ("atomic_fence.hpp", "atomic_fence"),
    ("builtins.hpp", "sycl::"),
    ("sub_group.hpp", "sycl::"),
    ("group_algorithm.hpp", "_group("),
    ("group_barrier.hpp", "group_barrier"),
    ("ext/oneapi/sub_group_mask.hpp", "group_ballot"),
    ("ext/oneapi/bindless_images.hpp", "bindless"),
];

impl Compiler {
    /// The same compiler, except that it compiles SYCL in half the time, with only a part of the header
    /// and with templates parsed on first use. The code is nearly always the same, but no user compiles
    /// like that, so whatever is reported must be confirmed by a plain compile.
    #[must_use]
    pub fn for_drafts(&self) -> Self {
        let mut compiler = self.clone();
        compiler.is_for_drafts = true;
        compiler
    }

    /// The first step. Its standard output is the bitcode.
    pub(crate) fn compile_sycl(&self, source: &str, config: &Config) -> Result<Output> {
        let is_draft = self.is_for_drafts;
        let run = FrontEndRun {
            source: source.into(),
            config: config.clone(),
            is_draft,
            optimises: true,
        };
        let plain = without_llvm_options(config);
        let limits_passes = config.flags.iter().any(|it| it.starts_with(LIMIT_OPTION));
        let output = match self.memo.is_some() && (is_draft || limits_passes) {
            true => {
                let parsed =
                    self.run_front_end(FrontEndRun { config: plain, optimises: false, ..run })?;
                if parsed.success() { self.optimise(&parsed.stdout, config)? } else { parsed }
            }
            false if is_draft => self.run_front_end(run)?,
            false => return self.run_front_end(run),
        };
        // The shortcut may be what failed. After a timeout, though, a second try would take as long.
        match output.success() || output.exit == Exit::Timeout {
            true => Ok(output),
            false => self.parse_sycl(source, config, &[]),
        }
    }

    /// The first step with no pass. Its standard output is the bitcode.
    pub(crate) fn unoptimised_sycl(&self, source: &str, config: &Config) -> Result<Output> {
        let (source, config) = (source.into(), config.clone());
        self.run_front_end(FrontEndRun { source, config, is_draft: false, optimises: false })
    }

    fn run_front_end(&self, run: FrontEndRun) -> Result<Output> {
        let mut options = Vec::from_iter((!run.optimises).then_some("-disable-llvm-passes"));
        options.extend(run.is_draft.then_some("-fdelayed-template-parsing"));
        let source = if run.is_draft { with_less_header(&run.source) } else { run.source.clone() };
        let parse = || self.parse_sycl(&source, &run.config, &options);
        match &self.memo {
            Some(memo) => memo.sycl.get_or_run(run.clone(), parse),
            None => parse(),
        }
    }

    /// Runs the front end's job on the `bitcode` that it gave with no pass.
    fn optimise(&self, bitcode: &[u8], config: &Config) -> Result<Output> {
        let plan = match Plan::new(self, config)? {
            Ok(plan) => plan,
            Err(output) => return Ok(output),
        };
        let input = plan.folder.path().join("parsed.bc");
        fs::write(&input, bitcode).map_err(|it| self.io_error(it))?;
        // The libraries are linked already.
        let mut words = without_option(&plan.front_end.0, "-mlink-builtin-bitcode");
        words = without_option(&words, "-x");
        // An earlier `-` is the value of an option.
        if let Some(source) = words.iter().rposition(|it| it == "-") {
            words.remove(source);
        }
        words.extend(["-x".into(), "ir".into(), input.display().to_string()]);
        let job = Job(words);
        self.with_product(self.run_job(plan.folder.path(), &job, "")?, &job)
    }
}

fn without_llvm_options(config: &Config) -> Config {
    Config { flags: without_option(&config.flags, "-mllvm"), ..config.clone() }
}

/// `words` without each `option` and the value after it.
fn without_option(words: &[String], option: &str) -> Vec<String> {
    let follows_option = |at: usize| at > 0 && words[at - 1] == option;
    let kept = words.iter().enumerate().filter(|&(at, it)| it != option && !follows_option(at));
    kept.map(|(_, it)| it.clone()).collect()
}

/// Each kernel of a batch includes the header. The lines keep their numbers.
fn with_less_header(source: &str) -> String {
    let needed = PARTS.iter().filter(|(_, word)| source.contains(word));
    let includes = String::from_iter(needed.map(|(file, _)| format!("#include <sycl/{file}>\n")));
    format!("{includes}#line 1\n{}", source.replace(WHOLE_HEADER, ""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lang, Silent, Store};

    /// A shortcut that fails is hidden by the plain compile that follows it.
    #[test]
    #[ignore = "slow tier: needs DPC++"]
    fn optimising_what_was_parsed_gives_the_code_of_a_plain_compile() {
        let spec = "dpcpp@2025.3.2".parse().unwrap();
        let compiler = Store::user().unwrap().resolve(&spec, &Silent).unwrap();
        let config = Config { lang: Lang::Sycl, ..Config::default() };
        let source = format!(
            "{WHOLE_HEADER}
struct k {{ int* p; void operator()(sycl::nd_item<1> it) const {{ p[it.get_local_id(0)] = sycl::clz(*p); }} }};
void launch(sycl::handler& h, int* p) {{ h.parallel_for(sycl::nd_range<1>(64, 64), k{{p}}); }}"
        );
        let parsed = compiler.unoptimised_sycl(&source, &config).unwrap();
        let optimised = compiler.optimise(&parsed.stdout, &config).unwrap();
        assert!(optimised.success(), "{}", optimised.stderr);
        let plain = compiler.compile_sycl(&source, &config).unwrap();
        let instructions = |output: Output| {
            let text =
                compiler.run_tool("llvm-dis", ["-", "-o", "-"], &output.stdout).unwrap().text();
            // The two number their metadata differently.
            let lines = text.lines().filter(|it| it.starts_with("  "));
            Vec::from_iter(lines.map(|it| regex::regex!(r"!\d+").replace_all(it, "!").into_owned()))
        };
        assert_eq!(instructions(optimised), instructions(plain));
    }
}
