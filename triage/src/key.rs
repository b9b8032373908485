//! The identity of a finding. It is data, with nothing of one run or machine in it.
//!
//! A crash or a broken rule is identified by its message. Wrong code is identified by where the
//! compiler went wrong: the pass and the operation of the first wrong instruction. Only if that is
//! unknown does the kernel's content count, which may split one bug but keeps two apart.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wavesmith_oracle::{
    Class, Condition, Oracle, RuleName, Stage, Subject, Symptom, may_depend_on_reconvergence,
};
use wavesmith_runner::Program;
use wavesmith_storage::digest;
use wavesmith_toolchain::{Config, FailureKind, Lang};

use crate::operations::operations;
use crate::{Blame, Cause, Failing};

/// The conditions that make a bug a corner case of its own. The others can hold by chance.
const CORNER_CASES: [Condition; 4] = [
    Condition::NanOperand,
    Condition::SignOfZero,
    Condition::InfiniteOperand,
    Condition::DenormalOperand,
];

/// Findings with equal keys are one finding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// The oracle.
    pub oracle: Oracle,
    /// The name of the broken rule.
    pub rule: RuleName,
    /// The output at fault.
    pub stage: Stage,
    /// Whether it is surely a bug.
    pub class: Class,
    /// What names the cause, such as a crash's message. If there is none, the fields below do.
    #[serde(default, skip_serializing_if = "Subject::is_unknown")]
    pub subject: Subject,
    /// The language, if the fault may lie in its library.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub library: Option<Lang>,
    /// Whether it was seen at -O0. Only the keys of release 0.1.0 have this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unoptimised: bool,
    /// The pass at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    /// The option that cures it, if no optional pass can be blamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
    /// The flags that the reduced kernel needs. Only the keys of release 0.1.0 have these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// The operation of the first wrong instruction, such as `v_med3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instruction: Option<String>,
    /// The corner case to which that instruction's error is confined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Condition>,
    /// The operations of the reduced kernel, if there is neither an instruction nor a cure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operations: Option<BTreeSet<String>>,
    /// In their place, a digest of a reduced source. It has no tree to compare with another's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Key {
    /// The key of a symptom whose cause has not been looked for.
    pub fn new(symptom: &Symptom, config: &Config) -> Self {
        Self {
            oracle: symptom.oracle,
            rule: symptom.rule.name.clone(),
            stage: symptom.stage,
            class: symptom.class,
            subject: symptom.subject.clone(),
            library: (config.lang != Lang::Hip && symptom.stage == Stage::Ir)
                .then_some(config.lang),
            unoptimised: false,
            pass: None,
            cure: None,
            flags: Vec::new(),
            instruction: None,
            condition: None,
            operations: None,
            source: None,
        }
    }

    /// The same, except that operations which lack the same instruction have one key, since the same
    /// code inserts it for all of them.
    pub(crate) fn of_finding(symptom: &Symptom, config: &Config) -> Self {
        let lacking = symptom.evidence.lacks.as_ref().map(|it| format!("no {it}").as_str().into());
        Self { subject: lacking.unwrap_or(symptom.subject.clone()), ..Self::new(symptom, config) }
    }

    /// The key of a program whose cause has been looked for.
    pub(crate) fn of_cause(failing: &Failing, blame: &Blame, cause: &Cause) -> Self {
        let Failing { builder, program, symptom } = failing;
        let mut key = Self::of_finding(symptom, &builder.config);
        if key.needs_pass() {
            key.pass.clone_from(&cause.pass);
        }
        if key.names_cause() {
            return key;
        }
        // One bad instruction shows as a wrong value, a fault or an undefined register, as the code
        // around it changes.
        (key.oracle, key.rule, key.pass) = (Oracle::Value, RuleName::WrongCode, cause.pass.clone());
        key.library = key.library.filter(|_| cause.pass.is_none());
        if let Some(complaint) = &blame.complaint {
            return Self { subject: complaint.into(), ..key };
        }
        if program.case().is_some_and(|it| may_depend_on_reconvergence(&it.kernel, symptom)) {
            key.class = Class::Disputed;
        }
        match (&blame.cure, &cause.operation, program) {
            (Some(cure), ..) => key.cure = Some(cure.clone()),
            (_, Some(operation), _) => {
                let holds =
                    |it: &_| cause.values.iter().any(|values| values.conditions.contains(it));
                key.condition = CORNER_CASES.into_iter().find(holds);
                key.instruction = Some(operation.clone());
            }
            (.., Program::Generated(case)) => key.operations = Some(operations(&case.kernel)),
            (.., Program::Source(source)) => key.source = Some(digest(&source.text)),
        }
        key
    }

    /// Whether it is an error of the machine verifier, which says the same of many passes.
    pub fn needs_pass(&self) -> bool {
        self.rule == RuleName::Compile(FailureKind::InvalidMachineCode)
    }

    /// Whether it tells causes apart without reduction.
    pub fn names_cause(&self) -> bool {
        !self.subject.is_unknown()
    }

    /// A name for it that suits a folder.
    pub fn id(&self) -> String {
        let json = serde_json::to_vec(self).expect("a key is plain data");
        let hash: String =
            Sha256::digest(json)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{}-{}-{hash}", self.stage, self.rule)
    }
}
