//! The identity of a finding. It is data, with nothing of one run or machine in it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wavesmith_generator::Kernel;
use wavesmith_generator::shrink::Case;
use wavesmith_generator::syntax::{AtomicOp, Expr, Op, Scalar, Stmt, Type, Update, WaveOp};
use wavesmith_oracle::{
    Class, Oracle, RuleName, Stage, Subject, Symptom, may_depend_on_reconvergence,
};
use wavesmith_runner::Program;
use wavesmith_storage::digest;
use wavesmith_toolchain::{Config, Lang, OptLevel};

use super::Blame;

/// Findings with equal keys are one finding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    /// Whether it was seen at -O0.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unoptimised: bool,
    /// The blamed pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    /// The option that cures it, where no pass is blamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
    /// The flags that the reduced kernel needs. Some, such as GlobalISel's, bring other code to bear.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// The operations of the reduced kernel, if it is reduced and they bear on the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operations: Option<BTreeSet<String>>,
    /// In their place, a digest of a reduced source. It has no tree to compare with another's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Key {
    /// The key of a symptom, with the reduced program and its blame if there are any yet.
    pub fn new(symptom: &Symptom, config: &Config, reduced: Option<(&Program, &Blame)>) -> Self {
        let mut key = Self {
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
            operations: None,
            source: None,
        };
        if key.names_cause() {
            return key;
        }
        // The blamed pass and the operations of such a fault change with the code around it.
        if let Some(complaint) = reduced.and_then(|(_, blame)| blame.complaint.clone()) {
            return Self {
                oracle: Oracle::Value,
                rule: RuleName::WrongCode,
                subject: complaint.into(),
                ..key
            };
        }
        key.unoptimised = config.opt == OptLevel::O0;
        if let Some((program, blame)) = reduced {
            key.pass = blame.pass_name().map(Into::into);
            if key.pass.is_none() && key.library.is_some() {
                // A library is the same at every level.
                key.unoptimised = false;
            }
            // One bad instruction shows as a wrong value, a fault or an undefined register, as the
            // code around it changes.
            (key.oracle, key.rule) = (Oracle::Value, RuleName::WrongCode);
            key.cure.clone_from(&blame.cure);
            key.flags.clone_from(&config.flags);
            match program {
                _ if !blame.depends_on_operations() => {}
                Program::Source(source) => key.source = Some(digest(&source.text)),
                Program::Generated(Case { kernel, .. }) => {
                    let zero = symptom.evidence.flips_zero.then(|| "sign of zero".into());
                    key.operations = Some(operations(kernel).into_iter().chain(zero).collect());
                    if may_depend_on_reconvergence(kernel, symptom) {
                        key.class = Class::Disputed;
                    }
                }
            }
        }
        key
    }

    /// Whether it tells causes apart without reduction.
    pub fn names_cause(&self) -> bool {
        !self.subject.is_unknown()
    }

    /// Whether it is `known`, the key of a known bug. The class of wrong machine code tells only
    /// whether its IR could be checked, so one bug can show under both.
    pub fn matches(&self, known: &Self) -> bool {
        let has_either_class = self.stage == Stage::Isa && self.rule == RuleName::WrongCode;
        self == known || has_either_class && *known == Self { class: known.class, ..self.clone() }
    }

    /// Whether it matches `core`, or differs only in having further operations.
    pub fn extends(&self, core: &Self) -> bool {
        let has_all = self
            .operations
            .as_ref()
            .zip(core.operations.as_ref())
            .is_some_and(|(ours, needed)| ours.is_superset(needed));
        has_all && Self { operations: core.operations.clone(), ..self.clone() }.matches(core)
    }

    /// A name for it that suits a folder.
    pub fn id(&self) -> String {
        let json = serde_json::to_vec(self).expect("a key is plain data");
        let hash: String =
            Sha256::digest(json)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{}-{}-{hash}", self.stage, self.rule)
    }
}

/// What a kernel does, apart from the moving of data that every kernel needs. Masks, comparisons and
/// the like set up the operands of a rarer operation in many interchangeable ways, so they count
/// only where there is none.
fn operations(kernel: &Kernel) -> BTreeSet<String> {
    let (mut rare, mut common) = (BTreeSet::new(), BTreeSet::new());
    rare.extend(kernel.statements().filter_map(of_statement));
    if let Some(records) = of_records(kernel) {
        return [records.into()].into();
    }
    for (name, is_common) in kernel.expressions().filter_map(of_expression) {
        if is_common { &mut common } else { &mut rare }.insert(name);
    }
    // The back end picks a division's algorithm by what it knows of the operands' high bits.
    if rare.contains("integer division") && kernel.expressions().any(extends_sign) {
        rare.insert("sign extension".into());
    }
    if rare.is_empty() { common } else { rare }
}

fn extends_sign(expr: &Expr) -> bool {
    let has_top_bit =
        |it: &Expr| matches!(it, Expr::Constant(it) if it.bits >> (it.ty.least_bits() - 1) != 0);
    let Expr::Apply(op, operands) = expr else { return false };
    let from = operands.first().and_then(Expr::ty).and_then(Type::element);
    from.is_some_and(|from| match op {
        Op::Cast(to) => from.is_signed() && to.is_integer() && to.least_bits() > from.least_bits(),
        Op::Divide | Op::Remainder => operands.iter().any(has_top_bit),
        _ => from.is_signed() && *op == Op::ShiftRight,
    })
}

/// A fault that needs a record lies in how that is laid out or passed, whatever is computed from it.
fn of_records(kernel: &Kernel) -> Option<&'static str> {
    let types = kernel.types().into_iter();
    let mut records = types
        .filter_map(|ty| if let Type::Record(id) = ty { Some(&kernel[id]) } else { None })
        .peekable();
    records.peek()?;
    Some(match kernel.arrays.iter().any(|it| it.record().is_some()) {
        true if kernel.helpers.is_empty() => "record in memory",
        _ if records.any(|it| it.is_union) => "union",
        _ => "struct",
    })
}

fn of_statement(stmt: &Stmt) -> Option<String> {
    Some(match stmt {
        Stmt::If { .. } | Stmt::Loop(_) | Stmt::Switch { .. } => "branch".into(),
        Stmt::Call { .. } => "call".into(),
        Stmt::Atomic { atomic, .. } | Stmt::Await(atomic) => {
            let op = match atomic.op {
                AtomicOp::Update(Update::Min | Update::Max, _) => "min/max".into(),
                AtomicOp::Update(Update::Add | Update::Sub, _) => "add/sub".into(),
                op => op.name(),
            };
            format!("{} atomic {op}", kind(atomic.element()?))
        }
        Stmt::ImageLoad { .. } => "image load".into(),
        Stmt::ImageStore { .. } => "image store".into(),
        Stmt::ImageAtomic { .. } => "image atomic".into(),
        _ => return None,
    })
}

/// The name of an expression's operation, and whether it is a common one.
fn of_expression(expr: &Expr) -> Option<(String, bool)> {
    use Op::{Add, And, Complement, Max, Min, Negate, Or, ShiftLeft, ShiftRight, Subtract, Xor};
    let Expr::Apply(op, operands) = expr else { return None };
    if let Op::Wave(it) = op {
        let is_ballot = matches!(it, WaveOp::CompareMask(_) | WaveOp::Exec);
        return Some((
            if is_ballot { "ballot".into() } else { format!("wave {}", <&str>::from(it)) },
            false,
        ));
    }
    let from = operands[0].ty().and_then(Type::element)?;
    let name = match *op {
        Op::Select | Op::LogicalAnd | Op::LogicalOr => return Some(("select".into(), true)),
        Op::Ballot => return Some(("ballot".into(), false)),
        Op::Collective(it) => return Some((format!("wave {}", <&str>::from(it)), false)),
        Op::Cast(to) if from.is_float() || to.is_float() => {
            return Some((format!("{} to {}", kind(from), kind(to)), false));
        }
        Op::BitCast(_) | Op::Split(_)
            if matches!(operands[0], Expr::Apply(Op::Part(_) | Op::Index, _)) =>
        {
            return Some(("bit cast of an element".into(), false));
        }
        Op::Cast(_) | Op::BitCast(_) | Op::LogicalNot => return None,
        Op::Part(_) | Op::Vector | Op::Split(_) => return Some(("vector".into(), true)),
        Op::Word(it) => return Some((<&str>::from(it).into(), false)),
        Op::AddOverflows | Op::SubtractOverflows => "carry",
        Op::AddSaturating | Op::SubtractSaturating => "saturation",
        Subtract if from.is_float() && operands[0] == Expr::whole(from, 0) => "subtract from zero",
        op if op.compares() => "comparison",
        Op::Divide | Op::Remainder => "division",
        ShiftLeft | ShiftRight => "shift",
        And | Or | Xor | Complement => "logic",
        Min | Max => "min/max",
        op => op.into(),
    };
    let sets_up = matches!(
        op,
        Add | Subtract | Negate | And | Or | Xor | Complement | ShiftLeft | ShiftRight | Min | Max
    );
    Some((format!("{} {name}", kind(from)), op.compares() || sets_up && !from.is_float()))
}

fn kind(ty: Scalar) -> &'static str {
    if ty.is_float() { "float" } else { "integer" }
}
