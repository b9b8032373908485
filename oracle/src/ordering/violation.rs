//! A violation of an [`OrderingRule`], and how it becomes a symptom.

use std::fmt;

use wavesmith_device::{AccessOp, Atomicity, Order, RmwOp, Scope, Site};

use super::thread::{FenceAt, Thread, ThreadAccess};
use crate::{Class, Mark, Oracle, OrderingRule, RuleName, Stage, Symptom};

/// An atomic, fence or volatile access of the source.
#[derive(Clone, Copy)]
pub struct Operation {
    site: Site,
    /// `None` for a fence.
    op: Option<AccessOp>,
    /// `None` for a volatile access.
    strength: Option<(Order, Scope)>,
}

impl Operation {
    pub fn of(source: &ThreadAccess, Atomicity { order, scope, .. }: Atomicity) -> Self {
        Self { site: source.site, op: Some(source.access.op), strength: Some((order, scope)) }
    }

    pub fn of_volatile(source: &ThreadAccess) -> Self {
        Self { site: source.site, op: Some(source.access.op), strength: None }
    }

    pub fn of_fence(FenceAt { site, fence, .. }: FenceAt) -> Self {
        Self { site, op: None, strength: Some((fence.order, fence.scope)) }
    }

    /// The operations that compilers lower by the same code.
    fn family(self) -> &'static str {
        match self.op {
            Some(AccessOp::Load) if self.strength.is_none() => "volatile load",
            Some(_) if self.strength.is_none() => "volatile store",
            None => "fence",
            Some(AccessOp::Load) => "atomic load",
            Some(AccessOp::Store) => "atomic store",
            Some(AccessOp::CompareExchange) => "compare-exchange",
            Some(AccessOp::Rmw(RmwOp::UIncWrap | RmwOp::UDecWrap)) => "atomic inc or dec",
            Some(AccessOp::Rmw(op)) if op.is_float() => "float read-modify-write",
            Some(AccessOp::Rmw(_)) => "integer read-modify-write",
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((order, scope)) = self.strength else { return write!(f, "the {}", self.family()) };
        match self.op {
            Some(AccessOp::Rmw(op)) => write!(f, "the {order} atomic {op} at {scope} scope"),
            _ => write!(f, "the {order} {} at {scope} scope", self.family()),
        }
    }
}

/// A way in which the tested code is weaker than one operation of the source.
#[derive(Clone)]
pub struct Violation {
    pub rule: OrderingRule,
    class: Class,
    operation: Operation,
    /// The rest of a sentence that starts with the operation.
    detail: String,
    marks: Vec<Site>,
    /// Whether the access that was not waited for belongs to an earlier iteration of a loop.
    loop_carried: bool,
    /// The instruction that would mend it.
    lacks: Option<&'static str>,
    /// The cache operation that is not waited for.
    unawaited: Option<&'static str>,
}

impl Violation {
    pub fn new(rule: OrderingRule, operation: Operation, detail: impl Into<String>) -> Self {
        // These are not known to cause a wrong value on GFX9.
        let is_disputed =
            [OrderingRule::RmwBecameLoad, OrderingRule::AcquireBeforeBarrier].contains(&rule);
        let class = if is_disputed { Class::Disputed } else { Class::Wrong };
        let detail = detail.into();
        Self {
            rule,
            class,
            operation,
            detail,
            marks: Vec::new(),
            loop_carried: false,
            lacks: None,
            unawaited: None,
        }
    }

    pub fn at(mut self, site: Site) -> Self {
        if !self.marks.contains(&site) {
            self.marks.push(site);
        }
        self
    }

    pub fn lacking(self, instruction: &'static str) -> Self {
        Self { lacks: Some(instruction), ..self }
    }

    /// Marks an access that is still outstanding, from an earlier iteration of a loop or not.
    pub fn outstanding(self, pending: Site, loop_carried: bool) -> Self {
        Self { loop_carried, ..self.at(pending) }
    }

    /// Marks a cache operation that is still outstanding.
    pub fn unawaited(self, mnemonic: &'static str, site: Site) -> Self {
        Self { unawaited: Some(mnemonic), ..self.at(site) }
    }

    /// How severe the violation is. The candidate with the mildest one is the most likely match.
    /// Missing only the wait for an earlier iteration is milder than having no sequence at all.
    pub fn severity(&self) -> OrderingRule {
        if self.loop_carried { OrderingRule::WriteBackWait } else { self.rule }
    }

    pub fn is_wrong(&self) -> bool {
        self.class == Class::Wrong
    }

    pub fn disputed_if(self, disputed: bool) -> Self {
        Self { class: if disputed { Class::Disputed } else { self.class }, ..self }
    }

    /// What violations with the same cause have in common.
    pub fn identity(&self) -> (OrderingRule, Class, &'static str) {
        // Some faults lie in a pass that treats all operations alike.
        let subject = match self.rule {
            _ if self.loop_carried => "wait for an earlier iteration",
            OrderingRule::RmwBecameLoad => "idempotent read-modify-write",
            OrderingRule::OneAddressSpace if self.operation.op.is_some() => "one-as scope",
            _ if let Some(mnemonic) = self.unawaited => mnemonic,
            OrderingRule::ScalarLoadAfterAcquire => "s_load",
            OrderingRule::VolatileWait => "volatile access",
            _ => self.operation.family(),
        };
        (self.rule, self.class, subject)
    }

    pub fn symptom(self, stage: Stage, thread: &Thread) -> Symptom {
        let (rule, class, subject) = self.identity();
        let detail = format!("{} {}, in {thread}", self.operation, self.detail);
        let mut symptom = Symptom::new(Oracle::Ordering, stage, RuleName::Ordering(rule), detail)
            .about(subject)
            .at(self.marks.iter().map(|site| Mark::Site(site.0)));
        symptom.class = class;
        symptom.evidence.lacks = self.lacks.filter(|_| !self.loop_carried).map(Into::into);
        symptom.evidence.source_site = Some(self.operation.site.0);
        symptom
    }
}
