//! A finding, built once more so that its outputs can be shown.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Artifacts, ListingLine, Oracle, Stage, Symptom};
use wavesmith_runner::{Builder, KERNEL_NAME, Runner};
use wavesmith_storage::Stored;
use wavesmith_toolchain::{Build, Commands, Failure, Input, Lang, PassRun};
use wavesmith_triage::Finding;

use super::source_file;
use super::template::shell_line;

pub(super) struct Rebuilt<'a> {
    pub finding: &'a Finding,
    pub builder: &'a Builder,
    /// The text of its [`compiled_file`].
    pub source: String,
    pub runner: Runner<'a>,
    pub artifacts: Artifacts,
    pub listings: Listings,
}

/// A kernel at each stage, with the lines at fault marked. This is `listings.json`, which lets the
/// page be made without a compiler.
#[derive(Serialize, Deserialize)]
pub(super) struct Listings {
    pub source: Vec<ListingLine>,
    pub ir: Vec<ListingLine>,
    pub isa: Vec<ListingLine>,
}

impl Stored for Listings {
    const FORMAT: u32 = 1;
    const KIND: &str = "set of listings";
}

impl Listings {
    pub const FILE: &str = "listings.json";

    /// All that can be shown without compiling.
    pub fn of_source(finding: &Finding) -> Self {
        let site = finding.symptom.evidence.source_site.zip(finding.program.case());
        let line = |(site, case): (u32, &Case)| {
            case.kernel.print(KERNEL_NAME).statement_lines.get(site as usize).copied()
        };
        Self::of_source_at(finding, site.and_then(line))
    }

    fn of_source_at(finding: &Finding, marked: Option<usize>) -> Self {
        let line = |(text, number): (&str, usize)| ListingLine {
            text: text.into(),
            marked: marked == Some(number),
        };
        let source = finding.program.text().lines().zip(1..).map(line).collect();
        Self { source, ir: Vec::new(), isa: Vec::new() }
    }

    pub fn of_stage(&self, stage: Stage) -> &[ListingLine] {
        match stage {
            Stage::Ir => &self.ir,
            Stage::Isa => &self.isa,
        }
    }
}

/// The file that must be compiled, which is the batch if the kernel passes alone.
pub(super) fn compiled_file(finding: &Finding) -> String {
    source_file(finding, if finding.symptom.evidence.batch.is_some() { "batch" } else { "kernel" })
}

/// What its users call the compiler.
pub(super) fn driver(builder: &Builder) -> &'static str {
    if builder.config.lang == Lang::Sycl { "icpx" } else { "clang" }
}

/// The compiler's arguments, quoted: for one compile, for the front end, and for the back end.
pub(super) fn arguments(finding: &Finding, builder: &Builder) -> [String; 3] {
    let (start, file) = (finding.program.start(), compiled_file(finding));
    let Commands { direct, front_end, back_end } =
        builder.compiler.commands_from(start, &builder.config, &file);
    [direct, front_end, back_end].map(|it| shell_line(&it.argv[1..]))
}

impl<'a> Rebuilt<'a> {
    pub fn new(finding: &'a Finding, builder: &'a Builder) -> Result<Self> {
        let runner = finding.program.runner(builder)??;
        let batch = finding.symptom.evidence.batch.as_deref();
        let source = batch.unwrap_or(runner.input().text).to_owned();
        let artifacts = finding.build_with(&runner)?;
        let [mut ir, isa] = [Stage::Ir, Stage::Isa]
            .map(|it| finding.cause.listing(&artifacts, it, &finding.symptom));
        // A function's attributes can only be read in the comment above it.
        for at in 1..ir.len() {
            ir[at - 1].marked |= ir[at].marked && ir[at - 1].text.starts_with("; Function Attrs:");
        }
        let marked = finding.symptom.evidence.source_site.and_then(|it| runner.line_of(it));
        let listings = Listings { ir, isa, ..Listings::of_source_at(finding, marked) };
        Ok(Self { finding, builder, source, runner, artifacts, listings })
    }

    /// What the compiler is given.
    pub fn input(&self) -> Input<'_> {
        Input { text: &self.source, start: self.runner.input().start }
    }

    pub fn symptom(&self) -> &'a Symptom {
        &self.finding.symptom
    }

    /// The kernel's symbol.
    pub fn symbol(&self) -> &str {
        &self.artifacts.name
    }

    pub fn ir(&self) -> Option<&str> {
        self.artifacts.build.ir.as_deref().ok()
    }

    /// The compiler's own assembly. DPC++ and lld print none, so there it is our listing.
    pub fn assembly(&self) -> Result<Option<String>> {
        let Build { ir: Ok(ir), object: Some(Ok(_)) } = &self.artifacts.build else {
            return Ok(None);
        };
        if self.is_linked() {
            return Ok(Some(self.listings.isa.iter().map(|it| it.text.clone() + "\n").collect()));
        }
        Ok(self.builder.compiler.emit_assembly(ir, &self.builder.config)?.ok())
    }

    /// Whether its code object comes of the driver's own jobs, which no narrower tool repeats.
    pub fn is_linked(&self) -> bool {
        self.builder.config.lang == Lang::Sycl || !self.builder.config.pipeline.is_direct()
    }

    /// The failed compile, if that is what the finding is.
    pub fn failure(&self) -> Option<&Failure> {
        self.artifacts.build.failure().filter(|_| self.symptom().oracle == Oracle::Crash)
    }

    /// Whether each further compile would take the whole limit of time or memory.
    pub fn hangs(&self) -> bool {
        self.artifacts.build.failure().is_some_and(Failure::hit_limit)
    }

    pub fn blamed_pass(&self) -> Option<&'a PassRun> {
        self.finding.blame.as_ref()?.pass.as_ref()
    }

    /// The same builder, with the names of values kept in its IR.
    pub fn with_names(&self) -> Builder {
        let mut builder = self.builder.clone();
        builder.config.flags.push("-fno-discard-value-names".into());
        builder
    }

    /// Whether `ir` is seen to do what the source does.
    pub fn is_right(&self, ir: &str) -> bool {
        let artifacts = Artifacts::new(self.symbol(), Build { ir: Ok(ir.into()), object: None });
        let verdict = self.runner.check(&artifacts);
        let is_harmless = |it: &Symptom| {
            it.oracle == Oracle::Contract && !it.blocks_checks() && !it.is_same_kind(self.symptom())
        };
        verdict.has_checked(Oracle::Value, Stage::Ir) && verdict.symptoms.iter().all(is_harmless)
    }
}
