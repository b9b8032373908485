//! Bugs that have been seen before. They are data: one JSON file for each, embedded from
//! `corpus/known` or given by the user.
//!
//! A known bug excuses a finding only if the finding's own reproducer passes one of the bug's
//! [`Test`]s. When in doubt, a finding is new.

mod bug;
mod cure;
mod pattern;
mod test;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::Result;
use wavesmith_runner::{Builder, Outcome};

use crate::operations::operations;
use crate::{Cause, CompilerRecord, Finding, Key};

pub use crate::label::{Label, Status};
pub use bug::Known;
pub use test::Test;

/// The known bugs.
#[derive(Clone, Debug, Default)]
pub struct KnownList(Vec<Known>);

impl KnownList {
    /// Those that come with wavesmith.
    pub fn built_in() -> Result<Self> {
        Known::built_in().map(Self)
    }

    /// Adds the bug in a file, or those in a folder's JSON files. Each replaces any of its name.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        for (_, known) in Known::load_all(path)? {
            self.remove(&known.name);
            self.0.push(known);
        }
        Ok(())
    }

    /// Forgets the bug called `name`.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|it| it.name != name);
    }

    /// The bugs.
    pub fn entries(&self) -> &[Known] {
        &self.0
    }

    /// The bugs that a clang of this major version can have. Those that would have returned are last.
    fn possible_in(&self, major: u32) -> Vec<&Known> {
        let mut bugs = Vec::from_iter(self.0.iter().filter(|it| it.has_begun(major)));
        bugs.sort_by_key(|it| it.is_fixed_in(major));
        bugs
    }

    /// The label that `key` earns by itself in a clang of this major version. Nothing is compiled.
    pub fn label(&self, key: &Key, major: u32) -> Option<Label> {
        Some(self.named_by(key, major)?.1)
    }

    fn named_by(&self, key: &Key, major: u32) -> Option<(&Known, Label)> {
        self.possible_in(major).into_iter().find_map(|bug| {
            let test = bug.tests().find(|it| !it.needs_cause() && it.admits(key))?;
            Some((bug, bug.label(major, test.evidence(None))))
        })
    }

    /// Whether it takes more than `key`, which names a message or a rule, to tell if a failure is known.
    pub fn needs_cause(&self, key: &Key) -> bool {
        let mut tests = self.0.iter().flat_map(Known::tests);
        key.names_cause() && tests.any(|it| it.needs_cause() && it.admits(key))
    }

    /// Labels `finding` as far as its key allows, and gives it its bug's id. Nothing is compiled.
    pub fn apply_by_key(&self, finding: &mut Finding) {
        let named = finding.keys().find_map(|it| self.named_by(&it, finding.compiler.major));
        self.assign(finding, named);
    }

    /// Labels `finding`, which fails with `builder`, and gives it its bug's id. If a test needs the
    /// cause of a reduced finding or a crash, and that has not been looked for, it is looked for now.
    pub fn apply(&self, finding: &mut Finding, builder: &Builder) -> Result<()> {
        let major = finding.compiler.major;
        let can_tell = finding.reduced || finding.key.names_cause();
        let needs_cause = match finding.key.names_cause() {
            true => finding.keys().any(|it| self.needs_cause(&it)),
            false => !self.0.is_empty(),
        };
        if can_tell
            && !finding.is_diagnosed()
            && needs_cause
            && let Some(diagnosed) = finding.rediagnose(builder)?
        {
            *finding = Finding { matrix: std::mem::take(&mut finding.matrix), ..diagnosed };
        }
        let mut explained = None;
        'bugs: for bug in self.possible_in(major) {
            for test in bug.tests() {
                if test.passes(finding, builder)? {
                    explained = Some((bug, bug.label(major, test.evidence(Some(finding)))));
                    break 'bugs;
                }
            }
        }
        self.assign(finding, explained);
        Ok(())
    }

    /// A stored `finding`, labelled for a `builder` with which its replay had this `outcome`. The
    /// stored cause may be another compiler's, so it counts for nothing.
    pub fn relabel(
        &self,
        finding: &Finding,
        builder: &Builder,
        outcome: &Outcome,
    ) -> Result<Finding> {
        let (compiler, config) = (CompilerRecord::of(&builder.compiler), builder.config.clone());
        let key = Key::of_finding(&finding.symptom, &config);
        let mut finding = Finding {
            compiler,
            config,
            key,
            blame: None,
            cause: Cause::default(),
            ..finding.clone()
        };
        match outcome {
            Outcome::Fails => self.apply(&mut finding, builder)?,
            Outcome::Passes | Outcome::Inconclusive(_) => self.apply_by_key(&mut finding),
        }
        Ok(finding)
    }

    fn assign(&self, finding: &mut Finding, explained: Option<(&Known, Label)>) {
        if let Some((bug, label)) = explained {
            (finding.id, finding.known, finding.resembles) = (bug.id(), Some(label), Vec::new());
            return;
        }
        (finding.id, finding.known) = (finding.key.id(), None);
        // It has the key of a known bug and yet fails that bug's tests, so the two must not merge.
        if self.0.iter().any(|it| it.id() == finding.id) {
            finding.id += "-other";
        }
        let reduced =
            finding.program.case().filter(|_| finding.reduced && !finding.key.names_cause());
        let operations = reduced.map(|it| operations(&it.kernel)).unwrap_or_default();
        let resembles = |bug: &&Known| {
            bug.has_operations_like(&finding.key, &operations)
                || bug.tests().any(|it| it.nearly_holds_for(finding))
        };
        let alike = self.possible_in(finding.compiler.major).into_iter().filter(resembles);
        finding.resembles = alike.map(|it| it.name.clone()).collect();
    }
}
