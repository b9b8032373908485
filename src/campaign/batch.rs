//! The work of a campaign's workers: checking a batch, and triaging what it showed.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use wavesmith_generator::shrink::Case;
use wavesmith_generator::{Input, intrinsic_sweep};
use wavesmith_oracle::{Artifacts, Examiner, Oracle, Verdict};
use wavesmith_toolchain::{BuildCache, Config, Lang, OptLevel, Unit};

use super::Campaign;
use super::coverage::Executed;
use crate::point::units;
use crate::triage::{Failing, Key, survey};
use crate::{Finding, Origin, Point, Specimen, further};

/// What came of one batch.
pub(super) struct Checked {
    /// The points at which it was built.
    pub(super) points: Vec<Point>,
    /// For each kernel, its verdict at each of them.
    pub(super) verdicts: Vec<Vec<Verdict>>,
    /// For each kernel, what was executed.
    pub(super) executed: Vec<Executed>,
    pub(super) sightings: Vec<Sighting>,
}

/// One kind of symptom in one kernel, at the first point of a compiler that shows it.
pub(super) struct Sighting {
    /// `None` for a kernel of the sweep.
    pub(super) origin: Option<Origin>,
    pub(super) failing: Failing,
    pub(super) signature: Signature,
    /// The file that the kernel was in.
    batch: Arc<[Unit]>,
}

/// What can be told of a sighting's cause without reducing it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signature {
    pub(super) key: Key,
    compiler: String,
    /// For a symptom that does not name its cause, which of the compiler's points fail.
    failing_points: Vec<bool>,
    /// Whether it came of the sweep, whose kernels are not counted.
    swept: bool,
}

impl Campaign<'_> {
    pub(super) fn check(&self, batch: u64) -> Result<Checked> {
        let settings = self.settings;
        let Range { start: first, end } = self.schedule.kernels_of(batch);
        let indices = first..settings.kernels.unwrap_or(u64::MAX).min(end);
        let specimens: Vec<Specimen> =
            indices.map(|index| self.schedule.draw(settings.seed, index)).collect();
        let units: Arc<[Unit]> = units(first, specimens.iter().map(|it| &it.kernel)).into();
        let points = self.schedule.points_of(settings.seed, batch);
        let built = match settings.steering.needs_back_end() {
            true => build_everywhere(&points, &units)?,
            false => points.iter().map(|it| it.build_batch_to_ir(&units)).collect::<Result<_>>()?,
        };

        let (mut verdicts, mut executed, mut sightings) = (Vec::new(), Vec::new(), Vec::new());
        for (at, specimen) in specimens.iter().enumerate() {
            let mut examiner = Examiner::new(&specimen.kernel, &specimen.inputs);
            let each = points.iter().zip(&built);
            let row: Vec<Verdict> = each
                .map(|(point, all)| self.hear(&mut examiner, specimen, point, &all[at]))
                .collect();
            executed.push(Executed::by(&examiner));
            let origin = Some(Origin { seed: settings.seed, index: first + at as u64 });
            let seen = distinct_failures(specimen, &points, &row, &mut examiner).into_iter();
            sightings.extend(seen.map(|(failing, signature)| Sighting {
                origin,
                failing,
                signature,
                batch: units.clone(),
            }));
            verdicts.push(row);
        }
        Ok(Checked { points, verdicts, executed, sightings })
    }

    /// The verdict of the chosen oracles.
    fn hear(
        &self,
        examiner: &mut Examiner,
        specimen: &Specimen,
        point: &Point,
        artifacts: &Artifacts,
    ) -> Verdict {
        let (steering, target) = (&self.settings.steering, point.target());
        let mut verdict = if steering.needs_execution() {
            examiner.examine(target, artifacts)
        } else {
            // The reference still runs, to say which features the kernel executes.
            examiner.trials(target);
            Examiner::new(&specimen.kernel, &[]).examine(target, artifacts)
        };
        verdict.restrict(|it| steering.hears(it));
        verdict
    }

    /// Checks the contract of every intrinsic in bare HIP, so that none waits on a random draw.
    /// Only the host can change a declaration, so one point for each compiler and host will do.
    pub(super) fn sweep(&self) -> Result<Vec<Sighting>> {
        let is_heard = self.settings.steering.hears(Oracle::Contract);
        let Some(capabilities) = self.schedule.capabilities(Lang::Hip).filter(|_| is_heard) else {
            return Ok(Vec::new());
        };
        let kernels = intrinsic_sweep(capabilities);
        let batch: Arc<[Unit]> = units(0, &kernels).into();
        let mut configs = self.settings.matrix.axes().configs(OptLevel::O2);
        let Config { arch, fp_atomics, opt, .. } = configs[0];
        configs.retain(|it| {
            (it.lang, it.arch, it.fp_atomics, it.opt) == (Lang::Hip, arch, fp_atomics, opt)
        });
        let points = self.settings.matrix.points(&configs);

        let mut sightings = Vec::new();
        for point in points {
            let built = point.build_ir(&batch)?;
            for (kernel, artifacts) in kernels.iter().zip(&built) {
                let case = Case { kernel: kernel.clone(), input: Input::candidate(kernel, 0) };
                for symptom in point.judge(&case, artifacts).symptoms {
                    let key = Key::new(&symptom, &point.config, None);
                    let signature = Signature {
                        key,
                        compiler: point.compiler.name().into(),
                        failing_points: Vec::new(),
                        swept: true,
                    };
                    let failing = Failing { point: point.clone(), case: case.clone(), symptom };
                    sightings.push(Sighting {
                        origin: None,
                        failing,
                        signature,
                        batch: batch.clone(),
                    });
                }
            }
        }
        // The other oracles would blame every kernel of the file for one's crash.
        sightings.retain(|it| it.signature.key.oracle == Oracle::Contract);
        Ok(sightings)
    }

    pub(super) fn triage(&self, sighting: Sighting) -> Result<Finding> {
        let Sighting { origin, failing: mut seen, batch, .. } = sighting;
        let mut finding = match Failing::confirm(&seen.point, &seen.case, &seen.symptom)? {
            Some(alone) => {
                let plain = further::shed_needless(alone)?;
                let (failing, blame) = match self.settings.reduce {
                    true => plain.investigate().map(|(reduced, blame)| (reduced, Some(blame)))?,
                    false => (plain, None),
                };
                let mut finding = failing.into_finding(blame, &[])?;
                further::state_needs(&mut finding);
                finding
            }
            None => {
                let whole = || batch.iter().map(|unit| unit.source.as_str()).collect();
                seen.symptom.evidence.batch.get_or_insert_with(whole);
                seen.into_finding(None, &[])?
            }
        };
        finding.origin = origin;
        Ok(finding)
    }

    /// Fills in the matrix of findings that share a compiler and a configuration: their neighbours,
    /// and that configuration on the other compilers.
    pub(super) fn survey(&self, findings: &mut [Finding]) -> Result<()> {
        let (point, rivals) = self.points_for(&findings[0])?;
        survey(findings, &[point.neighbours(&self.settings.matrix.axes().hosts), rivals].concat())
    }

    /// The point at which `finding` fails, and its configuration on the other compilers.
    pub(super) fn points_for(&self, finding: &Finding) -> Result<(Point, Vec<Point>)> {
        let mut points = self.settings.matrix.points(std::slice::from_ref(&finding.config));
        let own = points.iter().position(|it| it.compiler.name() == finding.compiler.name);
        let own = own.context("a finding names a compiler that is not in the matrix")?;
        Ok((points.remove(own), points))
    }
}

/// The artifacts of each unit, for each point. A kernel that fails to compile at one point is likely
/// to at the next, so from then on it has a file of its own, and costs the others no second try.
fn build_everywhere(points: &[Point], units: &[Unit]) -> Result<Vec<Vec<Artifacts>>> {
    let (mut has_failed, mut cache) = (vec![false; units.len()], BuildCache::default());
    let build = |point: &Point| {
        let sound = units.iter().zip(&has_failed).filter(|(_, failed)| !**failed);
        let mut together = point
            .build_batch_with(&mut cache, &sound.map(|(unit, _)| unit.clone()).collect::<Vec<_>>())?
            .into_iter();
        let mut built = Vec::new();
        for (unit, failed) in units.iter().zip(&mut has_failed) {
            match failed {
                true => {
                    built.extend(point.build_batch_with(&mut cache, std::slice::from_ref(unit))?)
                }
                false => built.extend(together.next()),
            }
            *failed |= built.last().is_some_and(|it| it.build.failure().is_some());
        }
        Ok(built)
    };
    points.iter().map(build).collect()
}

/// For each compiler, the first point of each cause that the kernel may have shown.
fn distinct_failures(
    specimen: &Specimen,
    points: &[Point],
    verdicts: &[Verdict],
    examiner: &mut Examiner,
) -> Vec<(Failing, Signature)> {
    let mut found: Vec<(Failing, Signature)> = Vec::new();
    for (point, verdict) in points.iter().zip(verdicts) {
        let compiler = point.compiler.name();
        for symptom in &verdict.symptoms {
            if found
                .iter()
                .any(|(it, seen)| seen.compiler == compiler && it.symptom.may_share_cause(symptom))
            {
                continue;
            }
            let key = Key::new(symptom, &point.config, None);
            let siblings = points
                .iter()
                .zip(verdicts)
                .filter(|(it, _)| it.compiler.name() == compiler && !key.names_cause());
            let failing_points = siblings
                .map(|(_, it)| it.symptoms.iter().any(|it| it.may_share_cause(symptom)))
                .collect();
            // Reduction needs a defined input even where the symptom needs none.
            let trial = symptom
                .evidence
                .trial
                .or_else(|| Some(examiner.trials(point.target()).first()?.number()));
            let case = Case {
                kernel: specimen.kernel.clone(),
                input: specimen.inputs[trial.unwrap_or(0)].clone(),
            };
            let failing = Failing { point: point.clone(), case, symptom: symptom.clone() };
            found.push((
                failing,
                Signature { key, compiler: compiler.into(), failing_points, swept: false },
            ));
        }
    }
    found
}
