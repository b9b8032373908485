//! Checks the contract of every intrinsic in bare HIP, so that none waits on a random draw.

use std::collections::BTreeSet;

use anyhow::Result;
use wavesmith_generator::{Input, intrinsic_sweep};
use wavesmith_oracle::{Examiner, Oracle, Stage};
use wavesmith_toolchain::{Config, Lang, OptLevel};

use super::Campaign;
use super::comparison::Sides;
use super::sighting::Sighting;
use crate::point::units;
use crate::{Specimen, probe};

impl Campaign<'_> {
    /// The kernels of the sweep that the compilers and GPUs can have.
    pub(super) fn swept_specimens(&self) -> Vec<Specimen> {
        let capabilities = self.schedule.capabilities(Lang::Hip);
        let mut kernels = capabilities.map(intrinsic_sweep).unwrap_or_default();
        let archs = self.settings.matrix.axes().archs();
        let missing = Vec::from_iter(archs.into_iter().flat_map(probe::missing_features));
        kernels.retain(|kernel| {
            !kernel
                .statements()
                .flat_map(|it| kernel.features_of(it))
                .any(|it| missing.contains(&it))
        });
        let with_input = |kernel| Specimen { inputs: vec![Input::candidate(&kernel, 0)], kernel };
        kernels.into_iter().map(with_input).collect()
    }

    /// Only the host can change a declaration, so one point for each compiler and host will do.
    /// What could not be checked is added to `untested`.
    pub(super) fn sweep(&self, untested: &mut Vec<String>) -> Result<Vec<Sighting>> {
        let specimens = self.swept_specimens();
        if specimens.is_empty() || !self.settings.steering.hears(Oracle::Contract) {
            return Ok(Vec::new());
        }
        let mut configs = self.settings.matrix.axes().configs(OptLevel::O2);
        configs.retain(|it| it.lang == Lang::Hip);
        let first = Config { pipeline: Default::default(), ..configs[0].clone() };
        let hosts = self.settings.matrix.axes().hosts_of(Lang::Hip);
        let configs =
            Vec::from_iter(hosts.into_iter().map(|host| Config { host, ..first.clone() }));
        let points = self.settings.matrix.points(&configs);
        let units = units(0, specimens.iter().map(|it| &it.kernel));
        let built = points.iter().map(|it| it.build_ir(&units)).collect::<Result<Vec<_>>>()?;
        let changed = self.settings.compares.then(|| Sides::of(&built).changed_kernels());

        let (mut sightings, mut reasons) = (Vec::new(), BTreeSet::new());
        for (at, specimen) in
            specimens.iter().enumerate().filter(|(at, _)| changed.as_ref().is_none_or(|it| it[*at]))
        {
            let mut examiner = Examiner::new(&specimen.kernel, &specimen.inputs);
            let each = points.iter().zip(&built);
            let verdicts =
                Vec::from_iter(each.map(|(it, all)| examiner.examine(it.target(), &all[at])));
            let gaps = verdicts.iter().filter_map(|it| it.gap_in(Oracle::Contract, Stage::Ir));
            reasons.extend(gaps.map(|it| it.reason.clone()));
            sightings.extend(self.sightings(None, specimen, (&points, &verdicts), &mut examiner));
        }
        untested.extend(
            reasons
                .iter()
                .map(|it| format!("The declarations of some intrinsics were not checked: {it}.")),
        );
        // These kernels are made to be compiled, and not to be run.
        let is_heard = |it: Oracle| !it.executes() && self.settings.steering.hears(it);
        sightings.retain(|it| is_heard(it.symptom.oracle));
        Ok(sightings)
    }
}
