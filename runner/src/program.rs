//! What is compiled and checked: a generated tree, a source file or a module of IR. They differ in
//! where the reference result comes from, and in how they shrink.

use std::borrow::Cow;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wavesmith_device::Site;
use wavesmith_generator::print;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::Language;
use wavesmith_oracle::{Artifacts, Symptom, TreeChecker, Trial, Verdict};
use wavesmith_toolchain::{Input, Start};

use crate::outcome::nothing_checked;
use crate::source::{Source, SourceRunner, Unsuitable};
use crate::{Builder, KERNEL_NAME, language};

/// A kernel with its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    /// A tree from the generator, which the reference evaluator runs.
    #[serde(rename = "case")]
    Generated(Case),
    /// HIP, SYCL or IR, whose unoptimised IR is the reference.
    #[serde(rename = "source")]
    Source(Source),
}

impl Program {
    /// Its tree, if it was generated.
    pub fn case(&self) -> Option<&Case> {
        if let Self::Generated(case) = self { Some(case) } else { None }
    }

    /// Its source, if it was not.
    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    /// Its text, as a report shows it.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Generated(case) => case.kernel.print(KERNEL_NAME).text.into(),
            Self::Source(source) => source.text.as_str().into(),
        }
    }

    /// The language of the compilers that it needs.
    pub fn language(&self) -> Language {
        match self {
            Self::Generated(case) => case.kernel.language,
            Self::Source(source) => language(source.lang),
        }
    }

    /// Where it enters the compiler.
    pub fn start(&self) -> Start {
        self.source().map_or(Start::FrontEnd, |it| it.start)
    }

    /// Whether it is LLVM IR.
    pub fn is_ir(&self) -> bool {
        self.start() != Start::FrontEnd
    }

    /// Makes it ready for `builder`. For a source, that compiles the reference.
    pub fn runner<'a>(&'a self, builder: &'a Builder) -> Result<Result<Runner<'a>, Unsuitable>> {
        let kind = match self {
            Self::Generated(case) => Ok(Kind::Generated(case, case.kernel.print(KERNEL_NAME))),
            Self::Source(it) => SourceRunner::new(it, builder)?.map(|it| Kind::Source(it.into())),
        };
        Ok(kind.map(|kind| Runner { builder, kind }))
    }

    /// Builds it alone and checks the result.
    pub fn run(&self, builder: &Builder) -> Result<Verdict> {
        match self {
            Self::Generated(case) => builder.run(case),
            Self::Source(source) => Ok(match SourceRunner::new(source, builder)? {
                Ok(runner) => runner.run(source.start)?.1,
                Err(unsuitable) => nothing_checked(unsuitable.to_string()),
            }),
        }
    }

    /// The same, but it may stop as soon as it could see `symptom`.
    pub fn run_for(&self, builder: &Builder, symptom: &Symptom) -> Result<Verdict> {
        match self {
            Self::Generated(it) => Ok(builder.check(it, &builder.build_for(&it.kernel, symptom)?)),
            Self::Source(_) => self.run(builder),
        }
    }
}

/// A program, ready to be built and checked with one builder. Blame and reports use it to check
/// other builds than the plain one, such as those with some passes skipped.
pub struct Runner<'a> {
    /// The compiler and its options.
    pub builder: &'a Builder,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Generated(&'a Case, print::Source),
    Source(Box<SourceRunner<'a>>),
}

impl Runner<'_> {
    /// What the compiler is given.
    pub fn input(&self) -> Input<'_> {
        match &self.kind {
            Kind::Generated(_, printed) => Input::source(&printed.text),
            Kind::Source(runner) => runner.input(),
        }
    }

    /// The kernel's symbol.
    pub fn symbol(&self) -> &str {
        match &self.kind {
            Kind::Generated(_, printed) => &printed.symbol,
            Kind::Source(runner) => runner.symbol(),
        }
    }

    /// Builds it as a user would.
    pub fn build(&self) -> Result<Artifacts> {
        match &self.kind {
            Kind::Generated(case, _) => self.builder.build(&case.kernel),
            Kind::Source(it) => it.build(it.input().start),
        }
    }

    /// The verdict on `artifacts`, which stand for the program.
    pub fn check(&self, artifacts: &Artifacts) -> Verdict {
        match &self.kind {
            Kind::Generated(case, _) => self.builder.check(case, artifacts),
            Kind::Source(runner) => runner.check(artifacts),
        }
    }

    /// Calls `work` with the reference's execution, unless the program is undefined on its input.
    pub fn with_trial<T>(&self, mut work: impl FnMut(Option<&dyn Trial>) -> T) -> T {
        match &self.kind {
            Kind::Generated(Case { kernel, input }, _) => {
                let mut checker = TreeChecker::new(kernel, std::slice::from_ref(input));
                work(checker.trials(self.builder.target()).first().copied())
            }
            Kind::Source(runner) => {
                runner.ask(|_, checker| work(checker.first_trial())).unwrap_or_else(|| work(None))
            }
        }
    }

    /// The line of the program's text that a site of the reference comes from.
    pub fn line_of(&self, site: u32) -> Option<usize> {
        match &self.kind {
            Kind::Generated(_, printed) => printed.statement_lines.get(site as usize).copied(),
            Kind::Source(runner) => runner.line_of(Site(site)),
        }
    }
}
