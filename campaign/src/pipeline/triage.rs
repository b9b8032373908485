//! Turns an occurrence into a finding, labelled with the known bug that it matches.

use anyhow::Result;
use wavesmith_generator::Kernel;
use wavesmith_oracle::Oracle;
use wavesmith_report::summary::Change;
use wavesmith_runner::Builder;
use wavesmith_toolchain::Lang;
use wavesmith_triage::{Failing, Finding, flakiness, survey, survey_releases};

use super::{Occurrence, Signature, Tester};

impl Tester<'_> {
    /// The finding for an occurrence as it stands. Nothing is compiled.
    pub(crate) fn untriaged(&self, occurrence: &Occurrence) -> Result<Finding> {
        let Occurrence { signature, config, program, symptom, origin, .. } = occurrence;
        let builder = self.matrix.builder(self.matrix.compiler(&signature.compiler)?, config);
        let failing = Failing { builder, program: program.clone(), symptom: symptom.clone() };
        let mut finding = Finding { origin: *origin, ..failing.into_finding() };
        self.known.apply_by_key(&mut finding);
        Ok(finding)
    }

    /// Confirms that the kernel fails in a file of its own, and reduces it if `reduce` is set. If it
    /// does not fail there, the finding keeps the whole file in which it did, from `batch_source`.
    pub(crate) fn triage(
        &self,
        occurrence: &Occurrence,
        reduce: bool,
        batch_source: impl FnOnce(&Kernel) -> String,
    ) -> Result<Finding> {
        let mut finding = self.untriaged(occurrence)?;
        let builder = self.builder_of(&finding)?;
        let has_batch = finding.symptom.evidence.batch.is_some();
        // Triage asks for many a build twice. Only the test for flakiness must really repeat them.
        let remembering = Builder { compiler: builder.compiler.remembering(), ..builder.clone() };
        let label_with = |builder: &Builder, mut finding: Finding| {
            let builder = builder.with_config(finding.config.clone());
            self.known.apply(&mut finding, &builder)?;
            anyhow::Ok(Finding { origin: occurrence.origin, ..finding })
        };
        let label = |finding| label_with(&remembering, finding);
        let (program, symptom) = (finding.program.clone(), finding.symptom.clone());
        let tries_cause_first = reduce && occurrence.may_show_known_cause();
        // A plain compile of SYCL costs as much as a round of reduction, and only a crash may be flaky.
        let prefers_drafts = builder.config.lang == Lang::Sycl && symptom.oracle != Oracle::Crash;
        if prefers_drafts && tries_cause_first {
            // The batch was a plain compile, and a known bug needs no reproducer from this kernel.
            let drafts = remembering.for_drafts();
            if let Some(draft) = Failing::confirm(&drafts, &program, &symptom)? {
                let finding = label_with(&drafts, draft.diagnose_unreduced()?)?;
                if !finding.is_new() {
                    return Ok(finding);
                }
            }
        }
        if prefers_drafts
            && reduce
            && !self.compares
            && let Some(it) =
                (Failing { builder: remembering.clone(), program, symptom }).triage_unconfirmed()?
        {
            return label(it);
        }
        let alone = match flakiness(&finding, &builder)? {
            // A reducer would be misled by the builds that happen to pass.
            Some(flaky) if flaky.failed > 0 || has_batch => {
                return Ok(finding.with_flakiness(Some(flaky)));
            }
            Some(_) => None,
            None => Failing::confirm(&remembering, &finding.program, &finding.symptom)?,
        };
        let Some(alone) = alone else {
            if has_batch {
                return Ok(finding);
            }
            finding.symptom.evidence.batch =
                finding.program.case().map(|it| batch_source(&it.kernel));
            let flaky = flakiness(&finding, &builder)?;
            return Ok(finding.with_flakiness(flaky));
        };
        if tries_cause_first && !prefers_drafts {
            let finding = label(alone.clone().diagnose_unreduced()?)?;
            if !finding.is_new() {
                return Ok(finding);
            }
        }
        if reduce && !self.compares {
            return Ok(Finding { origin: occurrence.origin, ..alone.triage_against(self.known)? });
        }
        // In a comparison, the reduced kernel must still pass on the compiler that passed it before.
        let Signature { change, compiler, .. } = &occurrence.signature;
        let differs = matches!(change, Some(Change::Regressed | Change::Fixed));
        let passing = self.matrix.compilers().find(|it| differs && it.name() != compiler);
        label(alone.triage(reduce, passing)?)
    }

    /// Records where else `findings` fail: in the neighbouring configurations, on the other
    /// compilers, and on the installed releases.
    /// They must all have the same compiler and configuration.
    pub(crate) fn survey(&self, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
        let own = self.builder_of(&findings[0])?;
        survey(&mut findings, &self.matrix.around(&own))?;
        survey_releases(&mut findings, &own, self.matrix.installed())?;
        Ok(findings)
    }

    /// The builder with which `finding` fails.
    pub(crate) fn builder_of(&self, finding: &Finding) -> Result<Builder> {
        let compiler = self.matrix.compiler(&finding.compiler.name)?;
        Ok(finding.with_own_policy(self.matrix.builder(compiler, &finding.config)))
    }

    /// Whether the known list already explains occurrences with this signature.
    pub(crate) fn is_known(&self, Signature { key, compiler, .. }: &Signature) -> bool {
        let major = self.matrix.compiler(compiler).map_or(0, |it| it.version().major);
        self.known.label(key, major).is_some_and(|it| !it.returned)
    }

    /// Tests `finding` against the known bugs, which may change its id.
    pub(crate) fn label(&self, mut finding: Finding) -> Result<Finding> {
        let builder = self.builder_of(&finding)?;
        self.known.apply(&mut finding, &builder)?;
        Ok(finding)
    }
}
