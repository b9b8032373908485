//! The evidence that a finding is a certain bug.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use wavesmith_oracle::{Condition, RuleName, Stage, Subject};
use wavesmith_runner::Builder;
use wavesmith_toolchain::{Lang, OptLevel};

use super::cure::{Cure, cures};
use super::pattern::Pattern;
use crate::experiment::Experiment;
use crate::{Cause, Component, Failing, Finding, Key};

/// What must all be true of a finding. A part that is left out may be anything.
///
/// A misspelt field would make a test too wide, so it is an error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Test {
    /// The output at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<Stage>,
    /// The broken rule. Any wrong result, fault or endless loop counts as `wrong-code`.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<RuleName>,
    /// The key's message. If it and its pattern are left out, the key must have none.
    #[serde(skip_serializing_if = "Subject::is_unknown")]
    subject: Subject,
    /// A pattern for the key's message, where that varies.
    #[serde(skip_serializing_if = "Option::is_none")]
    subject_pattern: Option<Pattern>,
    /// The language whose library is in use. If it is left out, wrong IR must not be a library's.
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Option<Lang>,
    /// Whether the level must be -O0.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unoptimised: bool,
    /// Whether GlobalISel must be in use, or must not be.
    #[serde(skip_serializing_if = "Option::is_none")]
    global_isel: Option<bool>,
    /// The part of the toolchain at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    component: Option<Component>,
    /// The pass at fault. It is empty if no pass may be named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pass: Option<String>,
    /// The operation that the compiler got wrong, as a key has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<String>,
    /// A pattern for the wrong instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<Pattern>,
    /// One for the instruction of the right IR whose value that should have.
    #[serde(skip_serializing_if = "Option::is_none")]
    implements: Option<Pattern>,
    /// One for the lines around the wrong instruction.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<Pattern>,
    /// One for the diff of the pass at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<Pattern>,
    /// One for the whole output at fault, in which `>` begins each line that the oracle marked. It
    /// describes a fault that lies in how several instructions are arranged.
    #[serde(skip_serializing_if = "Option::is_none")]
    listing: Option<Pattern>,
    /// What must hold whenever the instruction is wrong.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    conditions: BTreeSet<Condition>,
    /// A narrow change that must make the reproducer right.
    #[serde(skip_serializing_if = "Option::is_none")]
    cure: Option<Cure>,
    /// Words for the cure that a report can show. They follow "The kernel is right".
    #[serde(skip_serializing_if = "Option::is_none")]
    cure_in_words: Option<String>,
    /// A digest of the reduced kernel, for a bug whose wrong instruction is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    reproducer: Option<String>,
}

impl Serialize for Test {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, to)
    }
}

impl<'de> Deserialize<'de> for Test {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let test = Self::deserialize(from)?;
        let message = "a test needs a subject, an operation, an instruction, a change, a listing or a \
                       cure, since otherwise it would excuse other bugs too";
        if test.is_specific() { Ok(test) } else { Err(de::Error::custom(message)) }
    }
}

impl Test {
    /// The test that `key` amounts to, if it holds evidence: a message, or a flag that is a cure.
    pub(super) fn of_key(key: &Key) -> Option<Self> {
        let cure = key.cure.as_ref().filter(|_| key.operations.is_none());
        let test = Self {
            stage: Some(key.stage),
            rule: Some(key.rule.clone()),
            subject: key.subject.clone(),
            library: key.library,
            unoptimised: key.unoptimised,
            pass: key.pass.clone(),
            cure: cure.map(|it| Cure::Options(vec![it.clone()])),
            ..Self::default()
        };
        test.is_specific().then_some(test)
    }

    /// The test for wrong code that has the same cause as `finding`.
    pub(super) fn of_finding(finding: &Finding) -> Self {
        let Finding { key, cause, .. } = finding;
        Self {
            stage: Some(key.stage),
            library: key.library,
            component: cause.component,
            pass: Some(cause.pass.clone().unwrap_or_default()),
            operation: key.instruction.clone(),
            conditions: key.condition.into_iter().collect(),
            cure: key.cure.clone().map(|it| Cure::Options(vec![it])),
            reproducer: (key.instruction.is_none() && key.cure.is_none())
                .then(|| reproducer(finding)),
            ..Self::default()
        }
    }

    fn is_specific(&self) -> bool {
        let patterns = [&self.subject_pattern, &self.instruction, &self.change, &self.listing];
        !self.subject.is_unknown()
            // A pattern that matches empty text matches any text.
            || patterns.into_iter().flatten().any(|it| !it.is_match(""))
            || self.operation.is_some()
            || self.cure.is_some()
            || self.reproducer.is_some()
    }

    /// Whether it asks for more than a key that names a message can tell.
    pub(super) fn needs_cause(&self) -> bool {
        let Self { stage, rule, subject, subject_pattern, library, .. } = self.clone();
        *self != Self { stage, rule, subject, subject_pattern, library, ..Self::default() }
    }

    /// Whether it is about the kind of failure that `key` is.
    pub(super) fn admits(&self, key: &Key) -> bool {
        let rule = if key.names_cause() { &key.rule } else { &RuleName::WrongCode };
        self.stage.is_none_or(|it| it == key.stage)
            && self.rule.as_ref().is_none_or(|it| it == rule)
            && self.subject_pattern.as_ref().map_or(self.subject == key.subject, |it| {
                key.names_cause() && it.is_match(&key.subject.to_string())
            })
            && self.library == key.library
    }

    /// Whether `finding`, which fails with `builder`, passes it.
    pub(super) fn passes(&self, finding: &Finding, builder: &Builder) -> Result<bool> {
        let holds = self.holds_for(finding);
        if !holds || self.listing.is_none() && self.cure.is_none() {
            return Ok(holds);
        }
        let (program, symptom) = (finding.program.clone(), finding.symptom.clone());
        let failing = Failing { builder: builder.clone(), program, symptom };
        let Some(experiment) = Experiment::new(&failing)? else { return Ok(false) };
        Ok(self.listing.as_ref().is_none_or(|it| it.is_match(&listing(&experiment)))
            && self.cure.as_ref().map_or(Ok(true), |it| cures(it, &experiment))?)
    }

    /// Whether all of it that needs no compile is true of `finding`.
    pub(super) fn holds_for(&self, finding: &Finding) -> bool {
        let Finding { cause, config, .. } = finding;
        let matches = |pattern: &Option<Pattern>, text: Option<&str>| {
            pattern.as_ref().is_none_or(|pattern| text.is_some_and(|it| pattern.is_match(it)))
        };
        let lines = cause.code.iter().flat_map(|it| &it.lines);
        let code = String::from_iter(lines.flat_map(|it| [&it.text, "\n"]));
        let values = cause.values.as_ref();
        finding.keys().any(|it| self.admits(&it))
            // Wrong code whose cause nobody has looked for may be several bugs at once.
            && (finding.key.names_cause() || finding.blame.is_some())
            && (!self.unoptimised || config.opt == OptLevel::O0)
            && self.global_isel.is_none_or(|it| it == config.uses_global_isel())
            && self.is_in_place(cause)
            && self.has_instruction(cause)
            && matches(&self.implements, values.and_then(|it| it.implements.as_deref()))
            && matches(&self.code, Some(&code))
            && matches(&self.change, cause.whole_change.as_deref().or(cause.change.as_deref()))
            && self.conditions.iter().all(|it| values.is_some_and(|values| values.conditions.contains(it)))
            && self.reproducer.as_ref().is_none_or(|it| *it == reproducer(finding))
    }

    /// Whether `finding` has the message or the instruction that it asks for, whatever the rest.
    pub(super) fn nearly_holds_for(&self, finding: &Finding) -> bool {
        let names_instruction = self.operation.is_some() || self.instruction.is_some();
        finding.keys().any(|it| self.admits(&it))
            && (finding.key.names_cause()
                || names_instruction && self.has_instruction(&finding.cause))
    }

    fn is_in_place(&self, cause: &Cause) -> bool {
        self.component.is_none_or(|it| Some(it) == cause.component)
            && self.pass.as_deref().is_none_or(|it| it == cause.pass.as_deref().unwrap_or_default())
    }

    fn has_instruction(&self, cause: &Cause) -> bool {
        let instruction = cause.instruction.as_deref();
        (self.operation.is_none() || self.operation == cause.operation)
            && self
                .instruction
                .as_ref()
                .is_none_or(|pattern| instruction.is_some_and(|it| pattern.is_match(it)))
    }

    /// What it shows about a `finding` that passes it, in full sentences.
    pub(super) fn evidence(&self, finding: Option<&Finding>) -> String {
        let cause = finding.map(|it| &it.cause);
        let mut sentences = Vec::new();
        if !self.subject.is_unknown() {
            let rule = self.rule.as_ref().map(|it| format!("{it}: ")).unwrap_or_default();
            sentences.push(format!("It fails in the same way ({rule}{}).", self.subject));
        }
        if let (Some(_), Some(rule)) = (&self.subject_pattern, &self.rule) {
            sentences.push(format!("It fails in the same way ({rule})."));
        }
        match (self.pass.as_deref(), self.component) {
            (Some(pass), _) if !pass.is_empty() => {
                sentences.push(format!("The pass at fault is {pass}."));
            }
            (_, Some(component)) => sentences.push(format!("The fault lies in {component}.")),
            _ => {}
        }
        let patterns = [&self.instruction, &self.implements, &self.code];
        if let Some(instruction) = cause.and_then(|it| it.instruction.as_ref())
            && (self.operation.is_some() || patterns.iter().any(|it| it.is_some()))
        {
            sentences.push(format!(
                "The wrong instruction, `{instruction}`, is of the kind that the bug makes."
            ));
        }
        sentences.extend(self.change.as_ref().map(|_| "The pass makes the same change.".into()));
        sentences
            .extend(self.listing.as_ref().map(|_| "The code is laid out as the bug needs.".into()));
        sentences.extend(self.conditions.iter().map(|it| format!("Whenever it is wrong, {it}.")));
        let cure =
            self.cure.as_ref().map(|it| self.cure_in_words.clone().unwrap_or(it.to_string()));
        sentences.extend(cure.map(|it| format!("The kernel is right {it}.")));
        sentences.extend(self.reproducer.as_ref().map(|_| "It reduces to the same kernel.".into()));
        sentences.join(" ")
    }
}

fn listing(Experiment { failing: Failing { symptom, .. }, artifacts, .. }: &Experiment) -> String {
    let lines = artifacts.listing(symptom.stage, symptom);
    lines.iter().flat_map(|it| [if it.marked { ">" } else { "" }, &it.text, "\n"]).collect()
}

fn reproducer(finding: &Finding) -> String {
    wavesmith_storage::digest(&*finding.program.text())
}
