//! Feeds fuzz inputs to the campaign's pipeline, one at a time and each in the one configuration
//! that its bytes select. The `differential` fuzz target, `replay` and `corpus refresh` use this.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use wavesmith_oracle::{Class, Unchecked};
use wavesmith_runner::{
    Builder, GeneratedKernel, Matrix, Steering, refuse_inexact_floats, self_test, unit, units,
};
use wavesmith_triage::known::KnownList;
use wavesmith_triage::{Finding, Key};

use crate::corpus::FuzzInput;
pub use crate::pipeline::Occurrence;
use crate::pipeline::{CheckedKernel, Tester};
use crate::schedule::Schedule;

/// Some failures cannot be told apart until they are reduced. A fuzzer reduces this many of them,
/// and from then on one in this many. Otherwise it would do little but reduce the commonest bug.
const SAMPLING_INTERVAL: u64 = 6;

/// Checks fuzz inputs.
pub struct Harness<'a> {
    pub(crate) schedule: Schedule<'a>,
    pub(crate) tester: Tester<'a>,
    /// How often [`Harness::triage_unseen`] has been given each key.
    counts: BTreeMap<Key, u64>,
    /// The ids of the findings that it has returned.
    seen: BTreeSet<String>,
}

/// The result of checking one input.
pub struct CheckedInput {
    /// The compiler and configuration that the input selected.
    pub builder: Builder,
    /// The opcodes, modifiers, IR operations and atomic cells that its kernel executed.
    pub executed: BTreeSet<String>,
    /// Its failures.
    pub occurrences: Vec<Occurrence>,
    /// The checks that could not be made.
    pub unchecked: Vec<Unchecked>,
    /// The file in which its kernel was built.
    file: Arc<str>,
}

impl CheckedInput {
    /// Whether every check was made and none failed.
    pub fn is_pass(&self) -> bool {
        self.occurrences.is_empty() && self.unchecked.is_empty()
    }
}

impl<'a> Harness<'a> {
    /// Probes the compilers and runs the self-test, as a campaign does.
    pub fn new(matrix: &'a Matrix, steering: &'a Steering, known: &'a KnownList) -> Result<Self> {
        refuse_inexact_floats(&matrix.axes().flags)?;
        let schedule = Schedule::steered(matrix, steering)?;
        self_test(matrix, steering)?;
        let tester = Tester { matrix, steering, known, compares: false };
        Ok(Self { schedule, tester, counts: BTreeMap::new(), seen: BTreeSet::new() })
    }

    /// Generates, builds and checks the kernel of `input`.
    pub fn check(&self, input: &FuzzInput) -> Result<CheckedInput> {
        let (builder, gen_config) = self.schedule.selected_by(input);
        Ok(self.check_together(&[input.generated(&gen_config)], &builder)?.swap_remove(0))
    }

    /// Builds `kernels` in one file, and checks each.
    pub(crate) fn check_together(
        &self,
        kernels: &[GeneratedKernel],
        builder: &Builder,
    ) -> Result<Vec<CheckedInput>> {
        let checked = self.tester.check(None, kernels, std::slice::from_ref(builder))?;
        builder.compiler.ensure_unchanged()?;
        let has_failure = checked.iter().any(|it| !it.occurrences.is_empty());
        let sources = units(0, kernels.iter().map(|it| &it.kernel).filter(|_| has_failure));
        let file = Arc::<str>::from(String::from_iter(sources.into_iter().map(|it| it.source)));
        let result = |CheckedKernel { mut verdicts, executed, occurrences, .. }| CheckedInput {
            builder: builder.clone(),
            executed: executed.names(),
            occurrences,
            unchecked: verdicts.swap_remove(0).unchecked,
            file: file.clone(),
        };
        Ok(checked.into_iter().map(result).collect())
    }

    /// Tells which bug an occurrence is. Its kernel is reduced only if nothing less can tell.
    pub fn identify(&self, occurrence: &Occurrence) -> Result<Finding> {
        let occurrence = Occurrence { is_probably_known: true, ..occurrence.clone() };
        self.tester
            .triage(&occurrence, occurrence.signature.is_ambiguous(), |it| unit(0, it).source)
    }

    /// Triages a sample of the failures of `checked`, and returns the findings that no earlier call returned.
    /// Disputed findings are left out, and new ones are reduced.
    pub fn triage_unseen(&mut self, checked: &CheckedInput) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for occurrence in checked.occurrences.iter().filter(|it| it.symptom.class == Class::Wrong) {
            let signature = &occurrence.signature;
            let count = self.counts.entry(signature.key.clone()).or_default();
            *count += 1;
            let is_sampled = *count <= SAMPLING_INTERVAL || count.is_multiple_of(SAMPLING_INTERVAL);
            if *count == 1 || is_sampled && signature.is_ambiguous() {
                let reduce = !self.tester.is_known(signature);
                let occurrence = Occurrence { is_probably_known: *count > 1, ..occurrence.clone() };
                findings
                    .push(self.tester.triage(&occurrence, reduce, |_| checked.file.to_string())?);
            }
        }
        findings.retain(|it| it.key.class == Class::Wrong && self.seen.insert(it.id.clone()));
        Ok(findings)
    }

    /// Writes to `folder` the same report that a campaign would write for `finding`.
    pub fn write_report(&self, finding: Finding, folder: &Path) -> Result<()> {
        let mut finding = self.tester.survey(vec![finding])?.swap_remove(0);
        let builder = self.tester.builder_of(&finding)?;
        finding.suspect_functions(&builder)?;
        wavesmith_report::write(&finding, &builder, folder)
    }
}
