//! From a failing kernel to a finding: confirm it alone, reduce it, blame a pass and name it.

mod blame;
mod finding;
mod key;
pub mod known;
mod needed_flags;
mod reduce;
mod replay;
mod rounds;
mod slice;
pub mod title;

use anyhow::Result;
use wavesmith_generator::shrink::Case;
use wavesmith_oracle::{Oracle, Stage, Symptom};
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::{Compiler, Config, OptLevel, Step};

use self::reduce::reduce;
use self::replay::outcome_in;

pub use blame::{Blame, blame};
pub use finding::{CompilerRecord, Finding, MatrixEntry, Origin};
pub use key::Key;
pub use needed_flags::{shed_needless, state_needs};
pub use reduce::Failing;
pub use replay::{Flaky, Replay, flakiness};
impl Failing {
    /// Builds `case` alone, and gives it back if it still shows `symptom`.
    pub fn confirm(builder: &Builder, case: &Case, symptom: &Symptom) -> Result<Option<Self>> {
        let verdict = builder.examine(case)?;
        Ok(verdict.like(symptom).map(|it| Self {
            builder: builder.clone(),
            case: case.clone(),
            symptom: it.clone(),
        }))
    }

    /// Whether `rival` passes its case in the same configuration.
    fn spares(&self, rival: &Compiler) -> Result<bool> {
        let builder = Builder { compiler: rival.clone(), ..self.builder.clone() };
        let artifacts = builder.build_for(&self.case.kernel, &self.symptom)?;
        Ok(Outcome::of(&builder.judge(&self.case, &artifacts), &self.symptom) == Outcome::Passes)
    }

    /// Reduces it and blames a pass. Where the optimiser has only disguised an earlier fault, as by
    /// folding an ill-typed instruction to a wrong constant, the result shows that one.
    pub fn investigate(self) -> Result<(Self, Blame)> {
        self.investigate_against(None)
    }

    fn investigate_against(self, rival: Option<&Compiler>) -> Result<(Self, Blame)> {
        let (reduced, blame) = reduce(self, rival)?;
        let is_optimised = reduced.builder.config.opt != OptLevel::O0;
        if blame.step == Step::FrontEnd && is_optimised && reduced.symptom.oracle == Oracle::Value {
            let config = Config { opt: OptLevel::O0, ..reduced.builder.config.clone() };
            let builder = reduced.builder.with_config(config);
            let symptoms = builder.examine(&reduced.case)?.symptoms;
            if let Some(symptom) =
                symptoms.into_iter().find(|it| it.stage == Stage::Ir && it.blocks_checks())
            {
                return reduce(Self { builder, case: reduced.case, symptom }, None);
            }
        }
        let complaint = blame::complaint(&reduced)?;
        Ok((reduced, Blame { complaint, ..blame }))
    }

    /// The finding for a case that fails alone, with only the settings that it needs, and reduced if
    /// that is asked for. A `rival` that passes it also passes the result.
    pub fn triage(self, reduces: bool, rival: Option<&Compiler>) -> Result<Finding> {
        let plain = shed_needless(self.clone())?;
        let (failing, rival) = match rival {
            Some(rival) if plain.spares(rival)? => (plain, Some(rival)),
            Some(rival) if self.spares(rival)? => (self, Some(rival)),
            _ => (plain, None),
        };
        let (failing, blame) = match reduces {
            true => failing.investigate_against(rival).map(|(it, blame)| (it, Some(blame)))?,
            false => (failing, None),
        };
        let mut finding = failing.into_finding(blame, &[])?;
        state_needs(&mut finding);
        Ok(finding)
    }

    /// The finding for it as it is, counted once and not yet labelled. `blame` is that of a reduced
    /// case. `others` are the builders whose outcome the report should give.
    pub fn into_finding(self, blame: Option<Blame>, others: &[Builder]) -> Result<Finding> {
        let Self { builder, case, symptom } = self;
        let entry = |other: &Builder| {
            let outcome =
                outcome_in(other, &case, &symptom, &other.build_for(&case.kernel, &symptom)?)?;
            Ok(MatrixEntry {
                compiler: other.compiler.name().into(),
                config: other.config.clone(),
                outcome,
            })
        };
        let matrix = others.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let key = Key::new(&symptom, &builder.config, blame.as_ref().map(|it| (&case.kernel, it)));
        Ok(Finding {
            id: key.id(),
            title: title::title(&key, &symptom),
            key,
            known: None,
            count: 1,
            origin: None,
            compiler: CompilerRecord::of(&builder.compiler),
            config: builder.config,
            policy: (!builder.policy.is_built_in()).then(|| (*builder.policy).clone()),
            symptom,
            flaky: None,
            reduced: blame.is_some(),
            blame,
            matrix,
            case,
        })
    }
}

/// Gives each of `findings` its outcome with each of `builders`, building all their kernels in one file.
pub fn survey(findings: &mut [Finding], builders: &[Builder]) -> Result<()> {
    for builder in builders {
        let built = builder.build_all(findings.iter().map(|it| &it.case.kernel))?;
        for (finding, artifacts) in findings.iter_mut().zip(built) {
            let outcome = outcome_in(builder, &finding.case, &finding.symptom, &artifacts)?;
            let (compiler, config) = (builder.compiler.name().into(), builder.config.clone());
            finding.matrix.push(MatrixEntry { compiler, config, outcome });
        }
    }
    Ok(())
}
