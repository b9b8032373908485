//! The programs that a reduction has adopted, and what each must have in common with the first.

use anyhow::Result;
use wavesmith_oracle::{RuleName, Symptom, Verdict};
use wavesmith_runner::{Builder, Program};
use wavesmith_toolchain::{Arch, Compiler, Config, OptLevel};

use super::restore::restore;
use crate::blame::has_blame;
use crate::{Blame, Failing};

/// What ties a program to its bug, beyond its symptom.
#[derive(Default)]
pub(super) struct Invariant<'a> {
    pub blame: Option<Blame>,
    /// A compiler that must pass.
    pub base: Option<&'a Compiler>,
}

impl Invariant<'_> {
    pub fn is_kept_by(&self, failing: &Failing) -> Result<bool> {
        Ok(self.base.map_or(Ok(true), |it| failing.passes_on(it))?
            && self.blame.as_ref().map_or(Ok(true), |it| has_blame(failing, it))?)
    }
}

/// Ever smaller programs that each fail in the same way, although perhaps only in a batch.
pub(super) struct Trail<'a> {
    pub best: Failing,
    earlier: Vec<Failing>,
    invariant: &'a Invariant<'a>,
}

impl<'a> Trail<'a> {
    pub fn new(failing: Failing, invariant: &'a Invariant<'a>) -> Self {
        Self { best: failing, earlier: Vec::new(), invariant }
    }

    /// Adopts `program` if its `verdict` with `builder` has the symptom, and the cause is kept.
    pub fn offer(&mut self, builder: Builder, program: Program, verdict: &Verdict) -> Result<bool> {
        let Some(symptom) = find_alike(verdict, &self.best.symptom).cloned() else {
            return Ok(false);
        };
        let candidate = Failing { builder, program, symptom };
        let is_kept = self.invariant.is_kept_by(&candidate)?;
        if is_kept {
            self.earlier.push(std::mem::replace(&mut self.best, candidate));
        }
        Ok(is_kept)
    }

    /// The best program's builder in each plainer configuration.
    pub fn plainer_builders(&self) -> Vec<Builder> {
        let builder = &self.best.builder;
        plainer_configs(&builder.config).into_iter().map(|it| builder.with_config(it)).collect()
    }

    /// Each program, from the first to the smallest that fails alone. That one is built whole, to show
    /// what else the fault breaks.
    pub fn finish(mut self) -> Result<Vec<Failing>> {
        if let Some(restored) = restore(&self.best)?
            && self.invariant.is_kept_by(&restored)?
        {
            self.earlier.push(std::mem::replace(&mut self.best, restored));
        }
        loop {
            match (self.best.with(&self.best.builder)?, self.earlier.last()) {
                (None, Some(_)) => self.best = self.earlier.remove(self.earlier.len() - 1),
                (confirmed, _) => {
                    self.earlier.push(confirmed.unwrap_or(self.best));
                    return Ok(self.earlier);
                }
            }
        }
    }
}

/// The symptom of the same kind in `verdict`. A definitely wrong value is never traded for one that
/// is only undefined or unspecified, nor an interleaving for a broken rule alone. Atomics that fit no order give way to a plain wrong result, since
/// only that can be followed back to an instruction.
pub(super) fn find_alike<'a>(verdict: &'a Verdict, symptom: &Symptom) -> Option<&'a Symptom> {
    let is_plainer = |it: &&Symptom| {
        [&symptom.rule.name, &it.rule.name] == [&RuleName::NoSerialOrder, &RuleName::WrongResult]
            && it.may_share_cause(symptom)
    };
    (verdict.symptoms.iter().find(is_plainer))
        .or_else(|| verdict.find_same_kind(symptom))
        .filter(|it| symptom.evidence.indefinite || !it.evidence.indefinite)
        .filter(|it| {
            symptom.evidence.interleaving.is_empty() || !it.evidence.interleaving.is_empty()
        })
}

/// Each is one step nearer to the default. -O0 has a back end of its own, with its own bugs, so a
/// program never moves to it or from it. A GPU outside the default matrix was asked for, and is kept.
pub(super) fn plainer_configs(config: &Config) -> Vec<Config> {
    let mut usual = Config { lang: config.lang, ..Config::default() };
    if !Arch::DEFAULTS.contains(&config.arch) {
        (usual.arch, usual.wave) = (config.arch, config.wave);
    }
    let opt = if config.opt == OptLevel::O0 { config.opt } else { usual.opt };
    let mut all = vec![
        Config { opt, ..usual.clone() },
        Config { flags: usual.flags, ..config.clone() },
        Config { pipeline: usual.pipeline, ..config.clone() },
        Config { opt, ..config.clone() },
        Config { host: usual.host, ..config.clone() },
        Config { fp_atomics: usual.fp_atomics, ..config.clone() },
        Config { fp_model: usual.fp_model, ..config.clone() },
        Config { arch: usual.arch, ..config.clone() },
    ];
    all.retain(|it| it != config);
    all
}

#[cfg(test)]
mod tests {
    use wavesmith_toolchain::Host;

    use super::*;

    #[test]
    fn atomics_that_fit_no_order_give_way_to_a_wrong_result_but_never_the_reverse() {
        let result = crate::tests::finding("med3-of-nan").symptom;
        let mut no_order = result.clone();
        no_order.rule.name = RuleName::NoSerialOrder;
        let only = |it: &Symptom| Verdict { symptoms: vec![it.clone()], ..Verdict::default() };
        assert_eq!(find_alike(&only(&result), &no_order), Some(&result));
        assert_eq!(find_alike(&only(&no_order), &result), None);
    }

    #[test]
    fn only_a_gpu_of_the_default_matrix_gives_way_to_the_default() {
        let on = |arch| Config { arch, ..Config::default() };
        assert!(plainer_configs(&on(Arch::GFX900)).contains(&Config::default()));
        assert_eq!(plainer_configs(&on(Arch::GFX942)), []);
    }

    #[test]
    fn configurations_lead_to_the_default_but_never_leave_o0() {
        let flags = vec!["-mno-xnack".into()];
        let odd = Config { host: Host::Windows, opt: OptLevel::O3, flags, ..Config::default() };
        assert_eq!(plainer_configs(&odd)[0], Config::default());
        assert!(plainer_configs(&odd).contains(&Config { flags: Vec::new(), ..odd.clone() }));
        assert_eq!(plainer_configs(&Config::default()), []);
        let unoptimised = plainer_configs(&Config { opt: OptLevel::O0, ..odd });
        assert!(!unoptimised.is_empty() && unoptimised.iter().all(|it| it.opt == OptLevel::O0));
    }
}
