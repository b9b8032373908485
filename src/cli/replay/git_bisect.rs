//! `wavesmith replay --git-bisect`, which speaks in the exit codes of `git bisect run`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith_oracle::Stage;
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::{Access, Error, Llc, Silent};
use wavesmith_triage::{Finding, Replay};

use crate::cli::{Status, show};
use crate::options::MatrixArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Bisection")]
#[group(id = "Bisection")]
pub struct Args {
    /// For `git bisect run`: exit with 0 for a pass, 1 for this same failure, 125 if there is no telling
    #[arg(long, conflicts_with_all = ["json", "allow_known"])]
    pub git_bisect: bool,
    /// Swap 0 and 1, to find the commit that fixed it
    #[arg(long, requires = "git_bisect")]
    invert: bool,
    /// Run this llc on the finding's saved IR, in place of a compiler
    #[arg(long, value_name = "PATH", requires = "git_bisect", conflicts_with = "specs")]
    llc: Option<PathBuf>,
}

impl Args {
    /// An error is one that would come at every commit, and so ends the bisection.
    pub fn run(&self, paths: &[PathBuf], matrix: &MatrixArgs) -> Result<Status> {
        let [path] = paths else { bail!("--git-bisect takes one finding.") };
        let finding = Finding::load(path)?;
        ensure!(
            matrix.compilers.specs.len() <= 1 && matrix.axes().around(&finding.config)?.len() == 1,
            "--git-bisect takes one compiler, and one value on each axis."
        );
        let replay = match &self.llc {
            Some(llc) => with_llc(&finding, path, llc, matrix),
            None => builder(&finding, matrix).and_then(|it| Replay::of(&finding, &it)),
        };
        let replay = match replay {
            Err(error) if is_broken_build(&error, matrix) => {
                Replay { outcome: Outcome::Inconclusive(format!("{error:#}")), flaky: None }
            }
            replay => replay?,
        };
        // The exit code is the answer, whether or not anyone reads this.
        let _ = show(format!("{}: {replay}", finding.id));
        Ok(match replay.outcome {
            Outcome::Inconclusive(_) => Status::Skip,
            outcome => Status::of((outcome == Outcome::Fails) != self.invert, false),
        })
    }
}

/// Whether `error` comes of this commit's compiler, and not of the options or the machine.
fn is_broken_build(error: &anyhow::Error, args: &MatrixArgs) -> bool {
    let asked = args.axes();
    match error.downcast_ref() {
        Some(Error::BadFlags { .. }) => asked.flags.is_empty() && asked.archs.is_empty(),
        Some(Error::Unusable { .. }) => asked.archs.is_empty(),
        Some(
            Error::MissingCompiler(_)
            | Error::NotClang { .. }
            | Error::TooOld { .. }
            | Error::UnknownPipeline(_)
            | Error::UnreadableBitcode { .. }
            | Error::StrayOutput { .. }
            | Error::Run { .. },
        ) => true,
        _ => false,
    }
}

fn with_llc(finding: &Finding, path: &Path, llc: &Path, args: &MatrixArgs) -> Result<Replay> {
    ensure!(
        finding.symptom.stage == Stage::Isa && finding.config.pipeline.is_direct(),
        "llc has no part in this finding, which is in the IR or needs the linker. Use --compiler."
    );
    ensure!(
        args.axes().around(&finding.config)? == [finding.config.clone()],
        "--llc takes the finding's saved IR, so its configuration cannot be changed. Use --compiler."
    );
    let file = Finding::file_at(path).with_file_name("kernel.ll");
    let ir = fs_err::read_to_string(file)
        .context("--llc needs the IR that `wavesmith reduce` or a campaign's report saves")?;
    let (llc, policy) = (Llc(llc.into()), args.policy_for(finding));
    Replay::with_llc(finding, (&llc, &ir), policy, || builder(finding, args))
}

/// The compiler that was named, or else the finding's own. Nothing is installed.
fn builder(finding: &Finding, args: &MatrixArgs) -> Result<Builder> {
    let store = args.compilers.machine.store()?.with_access(Access::ReadOnly);
    let compiler = match &args.compilers.specs[..] {
        [spec] => store.resolve(spec, &Silent)?,
        _ => finding.compiler.resolve(&store, &Silent)?,
    };
    let matrix = args.matrix_of(vec![args.compilers.equip(compiler)], &[finding.config.lang])?;
    Ok(args.builders_for(finding, Some(&matrix))?.swap_remove(0))
}
