//! Checks inputs one at a time, each in the one configuration that it picks. This is what
//! `cargo fuzz run differential` does, and what replays and refreshes a corpus.

mod session;

use std::collections::BTreeSet;

use anyhow::Result;
pub use session::Session;
use wavesmith_oracle::{Examiner, Gap};

use crate::campaign::{Executed, hear, refuse_inexact_floats, self_test};
use crate::corpus::Genome;
use crate::known::KnownList;
use crate::triage::Failing;
use crate::{Finding, Matrix, Point, Schedule, Steering};

/// A matrix that is ready for inputs.
pub struct Desk<'a> {
    schedule: Schedule<'a>,
    steering: Steering,
    known: KnownList,
}

/// What came of one input.
pub struct Attempt {
    /// Where it was built.
    pub point: Point,
    /// The opcodes, modifiers, IR operations and atomic cells that it executed.
    pub executed: BTreeSet<String>,
    /// One for each symptom.
    pub failures: Vec<Failing>,
    /// What could not be checked.
    pub gaps: Vec<Gap>,
}

impl Attempt {
    /// Whether every check was made and none failed.
    pub fn is_pass(&self) -> bool {
        self.failures.is_empty() && self.gaps.is_empty()
    }
}

impl<'a> Desk<'a> {
    /// Probes the compilers and runs the self-test, as a campaign does.
    pub fn new(matrix: &'a Matrix, steering: Steering, known: KnownList) -> Result<Self> {
        refuse_inexact_floats(&matrix.axes().flags)?;
        let schedule = Schedule::steered(matrix, &steering)?;
        self_test(matrix, &steering)?;
        Ok(Self { schedule, steering, known })
    }

    /// Generates, builds and judges the kernel of `genome`.
    pub fn attempt(&self, genome: &Genome) -> Result<Attempt> {
        let (point, palette) = self.schedule.place_of(genome);
        let specimen = genome.specimen(&palette);
        let artifacts = point.build(&specimen.kernel)?;
        point.compiler.ensure_unchanged()?;
        let mut examiner = Examiner::new(&specimen.kernel, &specimen.inputs);
        let verdict = hear(&self.steering, &mut examiner, &specimen, &point, &artifacts);
        let failing = |symptom| Failing {
            case: specimen.case_for(&symptom, &point, &mut examiner),
            point: point.clone(),
            symptom,
        };
        let failures = verdict.symptoms.into_iter().map(failing).collect();
        Ok(Attempt {
            executed: Executed::by(&examiner).names(),
            failures,
            gaps: verdict.gaps,
            point,
        })
    }

    /// The labelled finding for a failure. It is reduced only if nothing else can tell which bug it is.
    pub fn identify(&self, failing: Failing) -> Result<Finding> {
        let is_vague = failing.symptom.subject.is_empty();
        let mut finding = match is_vague {
            true => failing.triage(true, None)?,
            false => failing.into_finding(None, &[])?,
        };
        self.known.apply(&mut finding);
        Ok(finding)
    }

    pub(crate) fn trimmed(&self, genome: &Genome) -> Genome {
        genome.trimmed(&self.schedule.place_of(genome).1)
    }
}
