//! Tells a regression from an old bug that has only now been found, by giving the reproducer to the
//! compiler of an earlier campaign.

use anyhow::Result;
use wavesmith_oracle::Policy;
use wavesmith_runner::{Builder, Outcome};
use wavesmith_toolchain::{Access, Compiler, CompilerSpec, Lang, Origin, Silent, Store};

use crate::{CompilerRecord, Finding, History, HistoryKind, Replay};

impl History {
    /// Replays `finding` on its compiler's counterpart among the `earlier` ones, if that is needed
    /// and `store` can find it.
    pub fn of(finding: &Finding, earlier: &[CompilerRecord], store: Option<&Store>) -> Self {
        let Some(record) = counterpart(&finding.compiler, earlier) else {
            let name = &finding.compiler.name;
            return Self::unknown(format!("None of the baseline's compilers is called {name}."));
        };
        let subject = format!("The baseline's compiler, {} ({}),", record.name, record.fingerprint);
        let say = |kind, predicate: &str| Self { kind, reason: format!("{subject} {predicate}.") };
        // A fingerprint does not cover the headers that a user names, which only bare HIP can ignore.
        if record.fingerprint == finding.compiler.fingerprint
            && (finding.config.lang == Lang::Hip || record.libraries == finding.compiler.libraries)
        {
            return say(HistoryKind::NewlyDiscovered, "is the same as this one");
        }
        let Some(compiler) = store.and_then(|it| record.find_unchanged(it)) else {
            let path = record.path.display();
            return say(HistoryKind::Unknown, &format!("is no longer at {path}"));
        };
        match replay(finding, compiler)
            .unwrap_or_else(|it| Outcome::Inconclusive(format!("{it:#}")))
        {
            Outcome::Passes => say(HistoryKind::Regression, "passes the reproducer"),
            Outcome::Fails => say(HistoryKind::NewlyDiscovered, "fails the reproducer too"),
            Outcome::Inconclusive(why) => say(
                HistoryKind::Unknown,
                &format!("gave no verdict: {}", why.trim_end_matches('.')),
            ),
        }
    }

    /// No answer, for this `reason`.
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self { kind: HistoryKind::Unknown, reason: reason.into() }
    }
}

/// The earlier compiler of the same name, or else of the same code, or else the only one.
fn counterpart<'a>(
    own: &CompilerRecord,
    earlier: &'a [CompilerRecord],
) -> Option<&'a CompilerRecord> {
    let named = earlier.iter().find(|it| it.name == own.name);
    let same = || earlier.iter().find(|it| it.fingerprint == own.fingerprint);
    named.or_else(same).or(earlier.first().filter(|_| earlier.len() == 1))
}

fn replay(finding: &Finding, compiler: Compiler) -> Result<Outcome> {
    if !compiler.can_build(&finding.config) {
        return Ok(Outcome::Inconclusive(format!("it cannot build {}", finding.config)));
    }
    let (config, policy) = (finding.config.clone(), Policy::built_in().clone().into());
    let builder = finding.with_own_policy(Builder { compiler, config, policy });
    let Replay { outcome, .. } = Replay::of(finding, &builder)?;
    builder.compiler.ensure_unchanged()?;
    Ok(outcome)
}

impl CompilerRecord {
    /// This very compiler, at its path or among the installed releases. A nightly build replaces the
    /// last one at the same path, so only the fingerprint can tell. Nothing is downloaded.
    pub fn find_unchanged(&self, store: &Store) -> Option<Compiler> {
        let store = store.clone().with_access(Access::Offline);
        let releases = store.installed().into_iter().filter(|it| it.major() == self.major);
        let origins = [Origin::Program(self.path.clone())].into_iter();
        origins.chain(releases.map(Origin::Release)).find_map(|origin| {
            let spec = CompilerSpec { name: Some(self.name.clone()), origin };
            let compiler =
                store.resolve(&spec, &Silent).ok()?.with_libraries(self.libraries.clone());
            (compiler.fingerprint() == self.fingerprint).then_some(compiler)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::finding;

    #[test]
    fn without_a_compiler_only_an_equal_fingerprint_gives_an_answer() {
        let finding = finding("scc-def-dropped");
        let record = |name: &str, fingerprint: &str| CompilerRecord {
            name: name.into(),
            fingerprint: fingerprint.into(),
            ..finding.compiler.clone()
        };
        let CompilerRecord { name, fingerprint, .. } = &finding.compiler;
        let of = |earlier: &[CompilerRecord]| History::of(&finding, earlier, None);

        assert_eq!(
            of(&[record("a", "0"), record("b", fingerprint)]).kind,
            HistoryKind::NewlyDiscovered
        );
        let replaced = of(&[record(name, "0"), record("b", fingerprint)]);
        assert!(replaced.kind == HistoryKind::Unknown && replaced.reason.contains("no longer at"));
        assert!(of(&[record("a", "0"), record("b", "1")]).reason.starts_with("None of"));
    }
}
