//! The input and the one command with which a report opens.

use anyhow::Result;
use regex::regex;
use serde::Serialize;
use wavesmith_oracle::{Artifacts, ListingLine, Stage, Symptom};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Build, Commands, Failure, FailureKind, Lang, Llc, Step};

use super::excerpt;
use super::ir::{Passes, Reduced};
use super::rebuilt::{Rebuilt, arguments, compiled_file, driver};
use super::template::shell_line;

/// Longer IR is harder to read than its source.
const SHORT_IR_LINES: usize = 30;
/// The options that every build has, and that few faults need.
const SELDOM_NEEDED: [&str; 2] = ["--target=", "-ffp-contract="];

/// Reduced IR that shows a fault of the back end just as the kernel does.
#[derive(Serialize)]
pub(super) struct ForLlc<'a> {
    text: &'a str,
    command: String,
    /// Whether the toolchain has an `llc`. If not, clang's own back end stood in for it.
    was_run: bool,
    /// Its machine code, with the instruction marked that is marked in the kernel's.
    #[serde(skip)]
    pub listing: Vec<ListingLine>,
}

impl<'a> ForLlc<'a> {
    /// `None` unless `reduced` is short, and all that the report says of the kernel holds for it too.
    pub fn new(rebuilt: &Rebuilt, reduced: &'a Reduced) -> Result<Option<Self>> {
        let Builder { compiler, config, .. } = rebuilt.builder;
        let Reduced { text, fault, passes, .. } = reduced;
        let is_short = text.lines().filter(|it| !it.is_empty()).count() <= SHORT_IR_LINES;
        let results = |it: &'_ Symptom| it.evidence.differences.clone();
        if *passes != Passes::BackEnd
            || !is_short
            || results(&fault.symptom) != results(rebuilt.symptom())
        {
            return Ok(None);
        }
        let Some(listing) = with_marks_of(&rebuilt.listings.isa, &fault.listing) else {
            return Ok(None);
        };
        let llc = compiler.tool("llc").map(Llc);
        // Clang's back end is told of XNACK by an option that this command lacks.
        if llc.is_none() && config.target_id() != config.arch.to_string() {
            return Ok(None);
        }
        if let Some(llc) = &llc {
            let object = Some(llc.emit_object(text, config)?.map(Into::into));
            let build = Build { ir: Ok(text.as_str().into()), object };
            let artifacts = Artifacts::new(rebuilt.symbol(), build);
            let headline = |it: &Failure| it.headline.clone();
            let code = artifacts.plain_listing(Stage::Isa);
            if artifacts.build.failure().map(headline) != rebuilt.failure().map(headline)
                || !code.iter().map(|it| &it.text).eq(listing.iter().map(|it| &it.text))
            {
                return Ok(None);
            }
        }
        let mut words = Llc::target_options(&config.arch.triple(compiler.version().major), config);
        words.extend([Llc::level_option(config), "reduced.ll".into()]);
        let command = format!("llc {}", shell_line(&words));
        Ok(Some(Self { text, command, was_run: llc.is_some(), listing }))
    }
}

/// `other` with the marks of `own`, if it has each marked instruction exactly once.
fn with_marks_of(own: &[ListingLine], other: &[ListingLine]) -> Option<Vec<ListingLine>> {
    // An instruction follows its offset.
    let instruction = |it: &ListingLine| Some(it.text.trim_start().split_once(' ')?.1.to_owned());
    let marked = Vec::from_iter(own.iter().filter(|it| it.marked).map(instruction));
    let mark = |it: &ListingLine| ListingLine {
        text: it.text.clone(),
        marked: marked.contains(&instruction(it)),
    };
    let count = |text| other.iter().filter(|it| instruction(it) == text).count();
    marked.iter().cloned().all(|it| count(it) == 1).then(|| other.iter().map(mark).collect())
}

/// The command that shows the fault in the kernel's own file.
pub(super) fn command(rebuilt: &Rebuilt) -> Result<String> {
    let Rebuilt { finding, builder, .. } = rebuilt;
    let is_invalid = |it: &Failure| (it.step, it.kind) == (Step::BackEnd, FailureKind::InvalidIr);
    // In a release build, one whole compile never verifies the IR.
    if rebuilt.failure().is_some_and(is_invalid) {
        let [_, front_end, back_end] = arguments(finding, builder);
        return Ok(format!("{0} {front_end}\n{0} {back_end}", driver(builder)));
    }
    let (start, file) = (finding.program.start(), compiled_file(finding));
    let Commands { direct, front_end, .. } =
        builder.compiler.commands_from(start, &builder.config, &file);
    let needs_back_end = rebuilt.symptom().stage == Stage::Isa
        || rebuilt.failure().is_some_and(|it| it.step == Step::BackEnd);
    let mut words = if needs_back_end { direct } else { front_end }.argv.split_off(1);
    let is_plain = builder.config.lang == Lang::Hip && !rebuilt.is_linked();
    if is_plain && !rebuilt.hangs() && finding.flaky.is_none() {
        words = shortened(rebuilt, &file, words)?;
    }
    Ok(format!("{} {}", driver(builder), shell_line(&words)))
}

/// `words` without the options that make no difference to what comes of compiling `file`.
fn shortened(rebuilt: &Rebuilt, file: &str, words: Vec<String>) -> Result<Vec<String>> {
    let output = |words: &[String]| -> Result<(bool, String)> {
        let piped = words.iter().map(|it| if it == file { "-" } else { it });
        let arguments = piped.chain(["-o", "-", "-fno-crash-diagnostics"]);
        let output = rebuilt.builder.compiler.run(arguments, rebuilt.source.as_bytes())?;
        // A crash's addresses vary, and the name of this symbol is a hash of the command.
        let varying = regex!(r"\b0x[0-9a-f]{12}\b|__hip_cuid\w*");
        let text = if output.success() { output.text() } else { excerpt::message(&output.stderr) };
        Ok((output.success(), varying.replace_all(&text, "").into()))
    };
    let whole @ (compiles, _) = &output(&words)?;
    if *compiles == rebuilt.failure().is_some() {
        return Ok(words);
    }
    for needless in [&SELDOM_NEEDED[..], &SELDOM_NEEDED[..1], &SELDOM_NEEDED[1..]] {
        let is_kept = |word: &&String| !needless.iter().any(|it| word.starts_with(it));
        let shorter = Vec::from_iter(words.iter().filter(is_kept).cloned());
        if output(&shorter)? == *whole {
            return Ok(shorter);
        }
    }
    Ok(words)
}
