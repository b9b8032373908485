//! `report.md`: the text of an LLVM issue.

use anyhow::Result;
use minijinja::context;
use regex::regex;
use serde::Serialize;
use wavesmith_generator::Pattern;
use wavesmith_generator::print::{array_name, channels_name, literal, type_name};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{Constant, ImageId, Scalar};
use wavesmith_oracle::{Artifacts, ListingLine, Oracle, Stage};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Build, Failure, FailureKind, Step};
use wavesmith_triage::Finding;

use super::excerpt::{self, Reach, around_marks};
use super::grid::Grid;
use super::ir::{Reduced, Skipped};
use super::lit::LitTest;
use super::rebuilt::{Rebuilt, arguments, compiled_file, driver};
use super::{launch_of, source_file, template};

const SHOWN_VALUES: usize = 8;
/// A longer kernel, test or difference is left to its file.
const INLINE_LINES: usize = 60;
/// How the last section opens.
const FILES_SECTION: &str = "<details><summary>Files and origin</summary>";

pub(super) fn render(
    rebuilt: &Rebuilt,
    test: &LitTest,
    reduced: &Result<Reduced, Skipped>,
    has_program: bool,
) -> Result<String> {
    let (finding, symptom) = (rebuilt.finding, rebuilt.symptom());
    let executed = symptom.evidence.trial.is_some();
    let source = &rebuilt.listings.source;
    let whole = Reach { before: source.len(), after: source.len() };
    let (leader, language) = if finding.program.is_ir() { (";", "llvm") } else { ("//", "cpp") };
    let context = context! {
        finding,
        language,
        symptom,
        executed,
        has_program,
        test,
        wavesmith => env!("CARGO_PKG_VERSION"),
        inline_lines => INLINE_LINES,
        files_section => FILES_SECTION,
        file => compiled_file(finding),
        kernel_file => source_file(finding, "kernel"),
        main_file => source_file(finding, "main"),
        symbol => rebuilt.symbol(),
        source => around_marks(source, whole, leader),
        source_lines => source.len(),
        command => commands(rebuilt),
        message => symptom.evidence.stderr.as_deref().map(excerpt::message),
        inputs => finding.program.case().map(inputs).unwrap_or_default(),
        excerpt => at_fault(rebuilt),
        is_marked => rebuilt.listings.of_stage(symptom.stage).iter().any(|it| it.marked),
        blame => finding.blame.as_ref().map(ToString::to_string),
        change => change_by_blamed_pass(rebuilt)?,
        launch => launch_of(finding),
        grid => Grid::new(&finding.matrix),
        ir_is_right => rebuilt.ir().is_some_and(|it| rebuilt.is_right(it)),
        has_ir => rebuilt.ir().is_some(),
        has_assembly => matches!(rebuilt.artifacts.build.object, Some(Ok(_))),
        unreduced_ir => reduced.as_ref().err(),
    };
    template::render("report.md", context)
}

/// All that can be said without compiling.
pub(super) fn render_brief(finding: &Finding, builder: &Builder) -> Result<String> {
    let [direct, ..] = arguments(finding, builder);
    let context = context! {
        finding,
        command => format!("{} {direct}", driver(builder)),
        message => finding.symptom.evidence.stderr.as_deref().map(excerpt::message),
    };
    template::render("brief.md", context)
}

pub(super) fn without_files(report: &str) -> &str {
    report.rsplit_once(FILES_SECTION).map_or(report, |(before, _)| before)
}

/// The fewest commands that show the fault.
fn commands(rebuilt: &Rebuilt) -> String {
    let [direct, front_end, back_end] = arguments(rebuilt.finding, rebuilt.builder)
        .map(|it| format!("{} {it}", driver(rebuilt.builder)));
    let is_invalid = |it: &Failure| (it.step, it.kind) == (Step::BackEnd, FailureKind::InvalidIr);
    match rebuilt.symptom().stage {
        // In a release build, one whole compile never verifies the IR.
        _ if rebuilt.failure().is_some_and(is_invalid) => format!("{front_end}\n{back_end}"),
        Stage::Ir if rebuilt.failure().is_some_and(|it| it.step == Step::BackEnd) => direct,
        Stage::Ir => front_end,
        Stage::Isa => direct,
    }
}

/// The marked lines of the output at fault, or all of it if none is marked.
fn at_fault(rebuilt: &Rebuilt) -> String {
    let symptom = rebuilt.symptom();
    let reach = match symptom.oracle {
        Oracle::Contract => Reach { before: 0, after: 0 },
        // The mark is on the last write, and the fault is somewhere before it.
        Oracle::Value => Reach { before: 24, after: 1 },
        _ => Reach { before: 6, after: 4 },
    };
    around_marks(&code_of(rebuilt.listings.of_stage(symptom.stage)), reach, ";")
}

/// A listing without what surrounds the functions of every module.
fn code_of(lines: &[ListingLine]) -> Vec<ListingLine> {
    let surrounding =
        regex!(r"^($|; |source_filename |target |attributes |!|@llvm\.|@__hip_cuid|@__oclc)");
    lines.iter().filter(|it| it.marked || !surrounding.is_match(&it.text)).cloned().collect()
}

/// What the blamed pass does to the output at fault, if that is short.
fn change_by_blamed_pass(rebuilt: &Rebuilt) -> Result<Option<String>> {
    let Some(pass) = rebuilt.blamed_pass().filter(|_| rebuilt.failure().is_none()) else {
        return Ok(None);
    };
    let [without, with] = [pass.index.saturating_sub(1), pass.index].map(|it| limited(rebuilt, it));
    let (Some(without), Some(with)) = (without?, with?) else { return Ok(None) };
    let lines = similar::TextDiff::from_lines(&without, &with);
    let change = lines.unified_diff().context_radius(2).to_string();
    Ok((1..=INLINE_LINES).contains(&change.lines().count()).then_some(change))
}

/// The instructions of the output at fault, when only `limit` optional passes of its step run.
fn limited(rebuilt: &Rebuilt, limit: usize) -> Result<Option<String>> {
    let stage = rebuilt.symptom().stage;
    let build = match (stage, &rebuilt.artifacts.build.ir) {
        (Stage::Isa, Ok(ir)) => {
            let Builder { compiler, config, .. } = rebuilt.builder;
            let object = compiler.emit_object_limited(ir, config, limit)?;
            Build { ir: Ok(ir.clone()), object: Some(object.map(Into::into)) }
        }
        _ => {
            let Builder { compiler, config, .. } = rebuilt.with_names();
            let ir = compiler.emit_ir_limited(rebuilt.input(), &config, limit)?;
            Build { ir, object: None }
        }
    };
    let lines = Artifacts::new(rebuilt.symbol(), build).plain_listing(stage);
    // Offsets and the numbers of metadata shift with any change.
    let unstable = regex!(r"^  [0-9a-f]{4}|, !tbaa !\d+| #\d+");
    let line = |it: &ListingLine| unstable.replace_all(&it.text, "").into_owned() + "\n";
    Ok((!lines.is_empty()).then(|| code_of(&lines).iter().map(line).collect()))
}

/// The first contents of a buffer or an image.
#[derive(Serialize)]
struct Contents {
    declaration: String,
    values: Vec<String>,
    /// Whether there are more values than those.
    cut: bool,
    /// Whether they repeat to fill it.
    repeats: bool,
}

fn inputs(Case { kernel, input }: &Case) -> Vec<Contents> {
    let contents = |name: String, element: Scalar, len: usize, Pattern(bits): &Pattern| {
        let bits = if bits.is_empty() { &[0] } else { &bits[..bits.len().min(len)] };
        let value = |&bits| literal(Constant::new(element, bits));
        Contents {
            declaration: format!("{} {name}[{len}]", type_name(element)),
            values: bits.iter().take(SHOWN_VALUES).map(value).collect(),
            cut: bits.len() > SHOWN_VALUES,
            repeats: bits.len() < len,
        }
    };
    let buffers = kernel.buffers().map(|(id, array)| {
        let values = &input.arrays[usize::from(id.0)];
        let name = array_name(id, array);
        if array.record().is_none() {
            return contents(name, array.element, array.len as usize, values);
        }
        let declaration = format!("the bytes of {name}[{}]", array.len);
        Contents { declaration, repeats: true, ..contents(name, array.element, usize::MAX, values) }
    });
    let images = kernel.images.iter().zip(&input.images).zip(0..).map(|((image, values), at)| {
        let name = channels_name(kernel.language, ImageId(at));
        contents(name, image.channel(), image.channel_count(), values)
    });
    buffers.chain(images).collect()
}
