//! `report.md`: the text of an LLVM issue.

use std::collections::HashSet;

use anyhow::Result;
use minijinja::context;
use regex::regex;
use serde::Serialize;
use wavesmith_generator::Pattern;
use wavesmith_generator::print::{array_name, channels_name, literal, type_name};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{Constant, ImageId, Scalar};
use wavesmith_oracle::{Difference, ListingLine, Oracle, RuleName, Stage};
use wavesmith_runner::Builder;
use wavesmith_triage::{Explanation, Finding, Marked};

use super::excerpt::{self, Reach, around_marks};
use super::grid::Grid;
use super::ir::{Reduced, Skipped};
use super::lit::LitTest;
use super::rebuilt::{Rebuilt, arguments, compiled_file, driver};
use super::reproducer::{self, ForLlc};
use super::{launch_of, releases, source_file, tag, template};

const SHOWN_VALUES: usize = 8;
const SHOWN_DIFFERENCES: usize = 3;
/// A longer kernel is folded, and a longer test is left to its file.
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
    let for_llc = reduced.as_ref().map_or(Ok(None), |it| ForLlc::new(rebuilt, it))?;
    let context = context! {
        finding,
        language => if finding.program.is_ir() { "llvm" } else { "cpp" },
        tag => tag::of(finding),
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
        source => annotated_source(rebuilt),
        command => reproducer::command(rebuilt)?,
        for_llc,
        message => symptom.evidence.stderr.as_deref().map(excerpt::message),
        inputs => finding.program.case().map(inputs).unwrap_or_default(),
        excerpt => Excerpt::new(rebuilt, for_llc.as_ref()),
        differences => distinct(&symptom.evidence.differences),
        releases => releases::describe(&finding.releases),
        explanation => Explanation::of(&finding.cause),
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
        tag => tag::of(finding),
        command => format!("{} {direct}", driver(builder)),
        message => finding.symptom.evidence.stderr.as_deref().map(excerpt::message),
    };
    template::render("brief.md", context)
}

pub(super) fn without_files(report: &str) -> &str {
    report.rsplit_once(FILES_SECTION).map_or(report, |(before, _)| before)
}

/// The lines in which a report shows the fault.
#[derive(Serialize)]
struct Excerpt {
    text: String,
    stage: Stage,
    /// `None` if no line is marked, and so all of them are shown.
    marked: Option<Marked>,
    /// Whether it is IR from within the compiler, and not its output.
    is_intermediate: bool,
}

impl Excerpt {
    fn new(rebuilt: &Rebuilt, for_llc: Option<&ForLlc>) -> Self {
        let (cause, symptom) = (&rebuilt.finding.cause, rebuilt.symptom());
        let code = cause.code.as_ref();
        let stage = code.map_or(symptom.stage, |it| it.stage);
        let intermediate = code.filter(|it| it.site.is_none());
        let (lines, marked) = match (intermediate, for_llc) {
            (Some(code), _) => (&code.lines[..], Marked::Fault),
            (_, Some(it)) if stage == Stage::Isa => (&it.listing[..], cause.marked(stage, symptom)),
            _ => (rebuilt.listings.of_stage(stage), cause.marked(stage, symptom)),
        };
        let (reach, note) = match marked {
            _ if symptom.oracle == Oracle::Contract => (Reach { before: 0, after: 0 }, "HERE"),
            Marked::Fault => (Reach { before: 4, after: 2 }, "HERE"),
            // The fault is somewhere before the mark.
            Marked::LastWrite => (Reach { before: 24, after: 1 }, "the last write"),
            Marked::Consequence => (Reach { before: 24, after: 1 }, "where it shows"),
        };
        // A rule may concern several instructions, of which the cause singles out one.
        let wrong = code.and_then(|it| it.lines.iter().find(|it| it.marked));
        let wrong = wrong.filter(|it| lines.contains(it));
        let note = |it: &ListingLine| match wrong {
            Some(wrong) if wrong != it => "also involved",
            _ => note,
        };
        Self {
            text: around_marks(&code_of(lines), reach, ";", note),
            stage,
            marked: lines.iter().any(|it| it.marked).then_some(marked),
            is_intermediate: intermediate.is_some(),
        }
    }
}

/// The kernel, with a note on the statement that the symptom concerns.
fn annotated_source(rebuilt: &Rebuilt) -> String {
    let (source, symptom) = (&rebuilt.listings.source, rebuilt.symptom());
    let whole = Reach { before: source.len(), after: source.len() };
    let leader = if rebuilt.finding.program.is_ir() { ";" } else { "//" };
    let note = match symptom.rule.name {
        RuleName::WrongResult | RuleName::UnexpectedResult => "wrong result",
        _ => "miscompiled",
    };
    around_marks(source, whole, leader, |_| note)
}

/// The first few wrong results, without those that say the same as an earlier one.
fn distinct(differences: &[Difference]) -> Vec<&Difference> {
    let mut seen = HashSet::new();
    let new = differences.iter().filter(|it| seen.insert((&it.expected, &it.actual)));
    new.take(SHOWN_DIFFERENCES).collect()
}

/// A listing without what surrounds the functions of every module.
fn code_of(lines: &[ListingLine]) -> Vec<ListingLine> {
    let surrounding =
        regex!(r"^($|; |source_filename |target |attributes |!|@llvm\.|@__hip_cuid|@__oclc)");
    lines.iter().filter(|it| it.marked || !surrounding.is_match(&it.text)).cloned().collect()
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
    let buffers = kernel.buffers().chain(kernel.arguments()).map(|(id, array)| {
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
