//! Chooses a test's command, its input and its check.

use anyhow::Result;
use wavesmith_oracle::{Artifacts, Oracle, RuleName, Stage, Symptom, first_wrong_instruction};
use wavesmith_runner::{Builder, Outcome, has_costly_header};
use wavesmith_toolchain::{Build, Config, Exit, FailureKind, Lang, OptLevel, Silent, Store};
use wavesmith_triage::Component;

use super::check::Check;
use super::output::WrongOutput;
use super::pattern::Marked;
use super::run_line::RunLine;
use crate::ir::{Passes, Reduced, Reference};
use crate::rebuilt::Rebuilt;

/// A test, before it is put into words.
pub struct Draft {
    pub run: RunLine,
    pub body: String,
    /// What the command's output shows.
    pub symptom: Symptom,
    /// `None` if no check was found that fails on that output and may pass on a right one.
    pub check: Option<Check>,
    /// Whether the output has other functions than the kernel.
    pub has_helpers: bool,
}

impl Draft {
    /// The test of `opt` or `llc` on reduced IR.
    pub fn of_ir(rebuilt: &Rebuilt, reduced: &Reduced) -> Result<Option<Self>> {
        let Reduced { text, fault, passes, expectation } = reduced;
        if rebuilt.failure().is_some() {
            let run = RunLine::of_passes(rebuilt.builder, passes);
            return Ok(Some(Self::compiles(run, text, fault.symptom.clone())));
        }
        let cause = &rebuilt.finding.cause;
        let is_in_ir = cause.code.as_ref().is_some_and(|it| it.stage == Stage::Ir);
        let up_to = cause.pass.clone().filter(|_| is_in_ir).map(Passes::UpTo);
        let narrower = up_to.into_iter().chain([Passes::Verified]);
        let choices = narrower.filter(|_| *passes == Passes::BackEnd).chain([passes.clone()]);
        let choices = Vec::from_iter(choices);
        rebuilt.runner.with_trial(|source| {
            let Some(mut reference) = Reference::new(rebuilt, source, *expectation, text) else {
                return Ok(None);
            };
            let mut drafts =
                choices.iter().map(|it| Self::of_passes(rebuilt, it, text, &mut reference));
            drafts.find_map(Result::transpose).transpose()
        })
    }

    /// `None` unless `passes` show the fault, and a check for it is found.
    fn of_passes(
        rebuilt: &Rebuilt,
        passes: &Passes,
        ir: &str,
        reference: &mut Reference,
    ) -> Result<Option<Self>> {
        let (builder, symbol) = (rebuilt.builder, rebuilt.symbol());
        let artifacts = Artifacts::new(symbol, passes.build(builder, ir)?);
        let is_fault = |it: &Symptom| match passes {
            Passes::Verified => it.rule.name == RuleName::Compile(FailureKind::InvalidMachineCode),
            Passes::UpTo(_) => (it.oracle, it.stage) == (Oracle::Value, Stage::Ir),
            Passes::One(_) | Passes::BackEnd => it.is_same_kind(rebuilt.symptom()),
        };
        let found = reference.check(builder, &artifacts).symptoms.into_iter().find(is_fault);
        let (Some(symptom), run) = (found, RunLine::of_passes(builder, passes)) else {
            return Ok(None);
        };
        if artifacts.build.failure().is_some() {
            return Ok(Some(Self::compiles(run, ir, symptom)));
        }
        let Some(text) = passes.output(builder, ir, &artifacts.build)? else { return Ok(None) };
        let wrong = reference.locate(&artifacts, &symptom);
        let output = WrongOutput::new(&text, &artifacts, symptom, wrong);
        let check = output.check(symbol, &rebuilt.source, || {
            let mut right_output = |other: &Builder| {
                let artifacts = Artifacts::new(symbol, passes.build(other, ir)?);
                match Outcome::of_fix(&reference.check(other, &artifacts), &output.symptom) {
                    Outcome::Passes => passes.output(other, ir, &artifacts.build),
                    _ => Ok(None),
                }
            };
            let mut right = Vec::from_iter(in_good_release(rebuilt, &mut right_output));
            match passes {
                Passes::One(_) | Passes::UpTo(_) => right.push(ir.into()),
                _ => {
                    for other in other_back_ends(rebuilt, ir)? {
                        right.extend(right_output(&other)?);
                    }
                }
            }
            anyhow::Ok(right)
        })?;
        Ok(check.is_some().then(|| Self::new(run, ir, output, check)))
    }

    /// The test on the finding's own program: of the front end alone if that shows the fault, or else
    /// of all that makes the output at fault.
    pub fn of_source(rebuilt: &Rebuilt) -> Result<Self> {
        let (builder, symptom, body) = (rebuilt.builder, rebuilt.symptom(), &rebuilt.source);
        let Builder { compiler, config, .. } = builder;
        let is_plain = config.lang == Lang::Hip && symptom.stage == Stage::Ir;
        let whole = match symptom.stage {
            Stage::Ir if rebuilt.finding.program.is_ir() => {
                RunLine::opt(compiler, config, &format!("default<O{}>", config.opt))
            }
            Stage::Isa if rebuilt.finding.program.is_ir() => {
                RunLine::of_passes(builder, &Passes::BackEnd)
            }
            _ if is_plain => RunLine::cc1(builder, &["-emit-llvm"]),
            stage => RunLine::driver(builder, stage),
        };
        if is_plain && !rebuilt.finding.program.is_ir() && !rebuilt.hangs() {
            let run = RunLine::cc1(builder, &["-disable-llvm-passes", "-emit-llvm"]);
            if let Some(draft) = Self::of_front_end(rebuilt, run)? {
                return Ok(draft);
            }
        }
        if rebuilt.failure().is_some() {
            return Ok(Self::compiles(whole, body, symptom.clone()));
        }
        let text = match symptom.stage {
            Stage::Ir => rebuilt.ir().map(Into::into),
            Stage::Isa if rebuilt.is_linked() => None,
            Stage::Isa => rebuilt.assembly()?,
        };
        let output =
            located(rebuilt, &text.unwrap_or_default(), &rebuilt.artifacts, symptom.clone());
        let check =
            output.check(rebuilt.symbol(), body, || anyhow::Ok(right_ir(rebuilt, &whole)))?;
        Ok(Self::new(whole, body, output, check))
    }

    /// `None` unless `run`, which runs no pass, shows the fault and the place of it is known.
    fn of_front_end(rebuilt: &Rebuilt, run: RunLine) -> Result<Option<Self>> {
        let (compiler, body, symptom) =
            (&rebuilt.builder.compiler, &rebuilt.source, rebuilt.symptom());
        let Some(printed) = run.run(compiler, body)? else { return Ok(None) };
        if rebuilt.failure().is_some() {
            // A command that clang does not understand fails on any input.
            let fails = matches!(printed.exit, Exit::Signal(_))
                || !printed.success() && run.run(compiler, "")?.is_some_and(|it| it.success());
            return Ok(fails.then(|| Self::compiles(run, body, symptom.clone())));
        }
        let (text, cause) = (printed.text(), &rebuilt.finding.cause);
        let build = Build { ir: Ok(text.as_str().into()), object: None };
        let artifacts = Artifacts::new(rebuilt.symbol(), build);
        let shown = rebuilt.runner.check(&artifacts).find_same_kind(symptom).cloned();
        let shown = shown.map(|it| located(rebuilt, &text, &artifacts, it));
        // A wrong flag changes no result until a pass acts on it.
        let named = || {
            let is_at_fault = cause.component == Some(Component::FrontEnd);
            let instruction = cause.instruction.as_deref().filter(|_| is_at_fault)?;
            WrongOutput::with_instruction(&text, symptom.clone(), instruction)
        };
        let Some(output) = shown.filter(|it| it.marked != Marked::Consequence).or_else(named)
        else {
            return Ok(None);
        };
        let check = output.check(rebuilt.symbol(), body, || anyhow::Ok(right_ir(rebuilt, &run)))?;
        Ok(check.is_some().then(|| Self::new(run, body, output, check)))
    }

    fn new(run: RunLine, body: &str, output: WrongOutput, check: Option<Check>) -> Self {
        let has_helpers = output.has_helpers();
        Self { run, body: body.into(), symptom: output.symptom, check, has_helpers }
    }

    fn compiles(run: RunLine, body: &str, symptom: Symptom) -> Self {
        Self { run, body: body.into(), symptom, check: Some(Check::Compiles), has_helpers: false }
    }
}

/// An output for the finding's own program, with its wrong instruction marked if that can be found.
fn located(rebuilt: &Rebuilt, text: &str, artifacts: &Artifacts, symptom: Symptom) -> WrongOutput {
    let right = rebuilt.artifacts.ir_kernel().filter(|_| symptom.stage == Stage::Isa);
    let wrong = rebuilt
        .runner
        .with_trial(|trial| first_wrong_instruction(trial?, right.as_ref(), artifacts, &symptom));
    WrongOutput::new(text, artifacts, symptom, wrong)
}

/// What `run` prints for the finding's own program in another release, if that is right IR.
fn right_ir(rebuilt: &Rebuilt, run: &RunLine) -> Vec<String> {
    let Rebuilt { builder, source, finding, .. } = rebuilt;
    if finding.symptom.stage != Stage::Ir || has_costly_header(builder.config.lang) {
        return Vec::new();
    }
    let right_output = |other: &Builder| {
        Ok(run.run(&other.compiler, source)?.filter(|it| it.success()).map(|it| it.text()))
    };
    Vec::from_iter(in_good_release(rebuilt, right_output))
}

/// The first right output of the releases that are known to pass the finding, from the newest down.
/// Nobody asked for those compilers, so one that cannot be run is passed over.
fn in_good_release(
    Rebuilt { finding, builder, .. }: &Rebuilt,
    mut right_output: impl FnMut(&Builder) -> Result<Option<String>>,
) -> Option<String> {
    let store = Store::user().ok()?.without_installs();
    let good = finding.releases.iter().rev().filter(|it| it.outcome == Outcome::Passes);
    let mut compilers =
        good.filter_map(|it| store.resolve(&it.release.parse().ok()?, &Silent).ok());
    compilers.find_map(|compiler| right_output(&Builder { compiler, ..(*builder).clone() }).ok()?)
}

/// The same compiler, made to take other routes through its back end.
fn other_back_ends(rebuilt: &Rebuilt, ir: &str) -> Result<Vec<Builder>> {
    let (builder, own) = (rebuilt.builder, &rebuilt.builder.config);
    let with_option = |option: String| own.with_llvm_options(&[option]);
    let opt = if own.opt == OptLevel::O0 { OptLevel::O2 } else { OptLevel::O0 };
    let mut configs = vec![Config { opt, ..own.clone() }, with_option("-global-isel".into())];
    if let Some(blamed) = rebuilt.blamed_pass().filter(|_| !rebuilt.is_linked()) {
        let runs = builder.compiler.back_end_passes(&ir.into(), own)?;
        let limits = runs.iter().filter(|it| it.name == blamed.name).map(|it| it.index - 1);
        configs.extend(limits.take(2).map(|it| with_option(format!("-opt-bisect-limit={it}"))));
    }
    Ok(configs.into_iter().map(|it| builder.with_config(it)).collect())
}
