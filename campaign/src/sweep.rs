//! Checks the contract of every intrinsic in bare HIP, so that none waits on a random draw.

use std::collections::BTreeSet;

use anyhow::Result;
use wavesmith_generator::{Input, intrinsic_sweep};
use wavesmith_oracle::{Oracle, Stage, TreeChecker};
use wavesmith_runner::{GeneratedKernel, probe, units};
use wavesmith_toolchain::{Config, Lang, OptLevel};

use super::Campaign;
use super::comparison::Sides;
use super::sighting::Sighting;

impl Campaign<'_> {
    /// The kernels of the sweep that the compilers and GPUs can have.
    pub(super) fn swept_kernels(&self) -> Vec<GeneratedKernel> {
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
        let with_input =
            |kernel| GeneratedKernel { inputs: vec![Input::candidate(&kernel, 0)], kernel };
        kernels.into_iter().map(with_input).collect()
    }

    /// Only the host can change a declaration, so one builder for each compiler and host will do.
    /// What could not be checked is added to `untested`.
    pub(super) fn sweep(&self, untested: &mut Vec<String>) -> Result<Vec<Sighting>> {
        let generated = self.swept_kernels();
        if generated.is_empty() || !self.settings.steering.uses_oracle(Oracle::Contract) {
            return Ok(Vec::new());
        }
        let mut configs = self.settings.matrix.axes().configs(OptLevel::O2);
        configs.retain(|it| it.lang == Lang::Hip);
        let first = Config { pipeline: Default::default(), ..configs[0].clone() };
        let hosts = self.settings.matrix.axes().hosts_of(Lang::Hip);
        let configs =
            Vec::from_iter(hosts.into_iter().map(|host| Config { host, ..first.clone() }));
        let builders = self.settings.matrix.builders(&configs);
        let units = units(0, generated.iter().map(|it| &it.kernel));
        let built = builders.iter().map(|it| it.build_ir(&units)).collect::<Result<Vec<_>>>()?;
        let changed = self.settings.compares.then(|| Sides::of(&built).changed_kernels());

        let (mut sightings, mut reasons) = (Vec::new(), BTreeSet::new());
        for (at, generated) in
            generated.iter().enumerate().filter(|(at, _)| changed.as_ref().is_none_or(|it| it[*at]))
        {
            let mut checker = TreeChecker::new(&generated.kernel, &generated.inputs);
            let each = builders.iter().zip(&built);
            let verdicts =
                Vec::from_iter(each.map(|(it, all)| checker.check(it.target(), &all[at])));
            let unchecked =
                verdicts.iter().filter_map(|it| it.unchecked_in(Oracle::Contract, Stage::Ir));
            reasons.extend(unchecked.map(|it| it.reason.clone()));
            sightings.extend(self.sightings(None, generated, (&builders, &verdicts), &mut checker));
        }
        untested.extend(
            reasons
                .iter()
                .map(|it| format!("The declarations of some intrinsics were not checked: {it}.")),
        );
        // These kernels are made to be compiled, and not to be run.
        let is_heard = |it: Oracle| !it.executes() && self.settings.steering.uses_oracle(it);
        sightings.retain(|it| is_heard(it.symptom.oracle));
        Ok(sightings)
    }
}
