//! Checks inputs one at a time, each in the one configuration that it picks. This is what
//! `cargo fuzz run differential` does, and what replays and refreshes a corpus.

mod session;

use std::collections::BTreeSet;

use anyhow::Result;
use wavesmith_oracle::{TreeChecker, Unchecked};
use wavesmith_report::summary::Executed;
use wavesmith_runner::{Builder, Matrix, Program, Steering, refuse_inexact_floats, self_test};
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Failing, Finding};

use crate::corpus::FuzzInput;
use crate::{Schedule, hear};

pub use session::Session;
/// A matrix that is ready for inputs.
pub struct Harness<'a> {
    schedule: Schedule<'a>,
    steering: Steering,
    known: KnownList,
}

/// What came of one input.
pub struct Attempt {
    /// Where it was built.
    pub builder: Builder,
    /// The opcodes, modifiers, IR operations and atomic cells that it executed.
    pub executed: BTreeSet<String>,
    /// One for each symptom.
    pub failures: Vec<Failing>,
    /// What could not be checked.
    pub unchecked: Vec<Unchecked>,
}

impl Attempt {
    /// Whether every check was made and none failed.
    pub fn is_pass(&self) -> bool {
        self.failures.is_empty() && self.unchecked.is_empty()
    }
}

impl<'a> Harness<'a> {
    /// Probes the compilers and runs the self-test, as a campaign does.
    pub fn new(matrix: &'a Matrix, steering: Steering, known: KnownList) -> Result<Self> {
        refuse_inexact_floats(&matrix.axes().flags)?;
        let schedule = Schedule::steered(matrix, &steering)?;
        self_test(matrix, &steering)?;
        Ok(Self { schedule, steering, known })
    }

    /// Generates, builds and judges the kernel of `fuzz_input`.
    pub fn attempt(&self, fuzz_input: &FuzzInput) -> Result<Attempt> {
        let (builder, gen_config) = self.schedule.place_of(fuzz_input);
        let generated = fuzz_input.generated(&gen_config);
        let artifacts = builder.build(&generated.kernel)?;
        builder.compiler.ensure_unchanged()?;
        let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
        let verdict = hear(&self.steering, &mut checker, &generated, &builder, &artifacts);
        let failing = |symptom| Failing {
            program: Program::Generated(generated.case_for(&symptom, &builder, &mut checker)),
            builder: builder.clone(),
            symptom,
        };
        let failures = verdict.symptoms.into_iter().map(failing).collect();
        Ok(Attempt {
            executed: Executed::by(&checker).names(),
            failures,
            unchecked: verdict.unchecked,
            builder,
        })
    }

    /// The labelled finding for a failure. It is reduced only if nothing else can tell which bug it is.
    pub fn identify(&self, failing: Failing) -> Result<Finding> {
        let is_vague = failing.symptom.subject.is_unknown();
        let mut finding = match is_vague {
            true => failing.triage(true, None)?,
            false => failing.into_finding(None),
        };
        self.known.apply(&mut finding);
        Ok(finding)
    }

    pub(crate) fn trimmed(&self, fuzz_input: &FuzzInput) -> FuzzInput {
        fuzz_input.trimmed(&self.schedule.place_of(fuzz_input).1)
    }
}
