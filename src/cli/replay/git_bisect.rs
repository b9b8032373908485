//! `wavesmith replay --git-bisect`, which speaks in the exit codes of `git bisect run`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wavesmith::options::MatrixArgs;
use wavesmith::{Finding, Outcome, trial};
use wavesmith_oracle::Stage;
use wavesmith_toolchain::{Access, Llc, Silent};

use crate::cli::{Status, show};

#[derive(clap::Args)]
#[command(next_help_heading = "Bisection")]
#[group(id = "Bisection")]
pub struct Args {
    /// For `git bisect run`: exit with 0 for a pass, 1 for this same failure, 125 if there is no telling
    #[arg(long, conflicts_with_all = ["json", "allow_known"])]
    git_bisect: bool,
    /// Swap 0 and 1, to find the commit that fixed it
    #[arg(long, requires = "git_bisect")]
    invert: bool,
    /// Run this llc on the finding's saved IR, in place of a compiler
    #[arg(long, value_name = "PATH", requires = "git_bisect", conflicts_with = "specs")]
    llc: Option<PathBuf>,
}

impl Args {
    pub fn is_wanted(&self) -> bool {
        self.git_bisect
    }

    /// No error may come out as 2, which git would take for a bad commit.
    pub fn run(&self, paths: &[PathBuf], matrix: &MatrixArgs) -> Status {
        let (finding, ir) = match self.load(paths, matrix) {
            Ok(loaded) => loaded,
            Err(error) => {
                eprintln!("wavesmith: {error:#}");
                return Status::Abort;
            }
        };
        let outcome = match self.llc.as_ref().zip(ir) {
            Some((llc, ir)) => trial::with_llc(&finding, &Llc(llc.clone()), &ir, matrix.policy()),
            None => with_compiler(&finding, matrix),
        };
        let outcome = outcome.unwrap_or_else(|error| Outcome::Inconclusive(format!("{error:#}")));
        // The exit code is the answer, whether or not anyone reads this.
        let _ = show(format!("{}: {outcome}", finding.id));
        match outcome {
            Outcome::Inconclusive(_) => Status::Skip,
            outcome => Status::of((outcome == Outcome::Fails) != self.invert, false),
        }
    }

    /// The finding, with its saved IR if that is wanted. What is wrong here is wrong at every commit.
    fn load(&self, paths: &[PathBuf], matrix: &MatrixArgs) -> Result<(Finding, Option<String>)> {
        let [path] = paths else { bail!("--git-bisect takes one finding.") };
        let finding = Finding::load(path)?;
        ensure!(
            matrix.compilers().specs().len() <= 1
                && matrix.axes().around(&finding.config).len() == 1,
            "--git-bisect takes one compiler, and one value on each axis."
        );
        if self.llc.is_none() {
            return Ok((finding, None));
        }
        ensure!(
            finding.symptom.stage == Stage::Isa && finding.config.pipeline.is_direct(),
            "llc has no part in this finding, which is in the IR or needs the linker. Use --compiler."
        );
        let file = Finding::file_at(path).parent().unwrap_or(Path::new("")).join("kernel.ll");
        let ir = fs_err::read_to_string(file)
            .context("--llc needs the IR that `wavesmith reduce` or a campaign's report saves")?;
        Ok((finding, Some(ir)))
    }
}

fn with_compiler(finding: &Finding, args: &MatrixArgs) -> Result<Outcome> {
    let store = args.compilers().machine().store()?.with_access(Access::ReadOnly);
    let compiler = match args.compilers().specs() {
        [spec] => store.resolve(spec, &Silent)?,
        _ => finding.compiler.resolve(&store, &Silent)?,
    };
    let matrix = args.matrix_of(vec![args.compilers().equip(compiler)], &[finding.config.lang])?;
    trial::at(finding, &args.points_for(finding, Some(&matrix))?[0])
}
