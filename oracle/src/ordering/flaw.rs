//! The rules of the `ordering` oracle, and how a breach of one becomes a symptom.

use std::fmt;

use wavesmith_device::{AccessOp, Atomicity, Order, RmwOp, Scope, Site};

use super::thread::{FenceAt, Thread, Touch};
use crate::{Class, Mark, Oracle, Rule, Stage, Symptom};

const LANGUAGE: &str = "C++17 [atomics.order] and [atomics.fences]";
const SCOPES: &str = "LLVM AMDGPUUsage, Memory Scopes";
const SEQUENCES: &str = "LLVM AMDGPUUsage, Memory Model GFX6-GFX9 and GFX90A";

/// A way to fall short. The later ones are further from right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    BecameLoad,
    EarlyAcquire,
    OneAddressSpace,
    WriteBackWait,
    Scope,
    Order,
    Sequence,
    Acquire,
    Release,
    CachedLoad,
    VolatileWait,
    CachedVolatile,
    Volatile,
    ScalarLoad,
    Moved,
    NotAtomic,
}

impl Kind {
    pub fn rule(self) -> Rule {
        let (name, statement, source) = match self {
            Self::BecameLoad => (
                "rmw-became-load",
                "A read-modify-write reads the latest value and takes a place in the modification \
                 order, even if it changes nothing.",
                LANGUAGE,
            ),
            Self::EarlyAcquire => (
                "acquire-before-barrier",
                "A barrier acquires what the other waves released before it, so its acquiring fence must follow it.",
                SEQUENCES,
            ),
            Self::OneAddressSpace => (
                "one-address-space",
                "An acquire or a release in HIP orders accesses to every address space.",
                SCOPES,
            ),
            Self::WriteBackWait => (
                "write-back-wait",
                "The write-back of L2 must complete before the write that releases at system scope.",
                SEQUENCES,
            ),
            Self::Scope => {
                ("narrower-scope", "An atomic or fence must keep its scope, or widen it.", SCOPES)
            }
            Self::Order => (
                "weaker-order",
                "An atomic or fence must keep its order, or strengthen it.",
                LANGUAGE,
            ),
            Self::Sequence => (
                "sequential-load",
                "A sequentially consistent load must wait for earlier sequentially consistent accesses.",
                SEQUENCES,
            ),
            Self::Acquire => (
                "acquire-sequence",
                "An acquire must complete, and then invalidate the caches below its scope, before \
                 later accesses issue.",
                SEQUENCES,
            ),
            Self::Release => (
                "release-sequence",
                "Before a release, earlier accesses must complete, and at system scope L2 must be \
                 written back.",
                SEQUENCES,
            ),
            Self::CachedLoad => (
                "cached-atomic-load",
                "An atomic load must bypass the caches that its scope does not share.",
                SEQUENCES,
            ),
            Self::CachedVolatile => {
                ("cached-volatile-load", "A volatile load must bypass L1.", SEQUENCES)
            }
            Self::VolatileWait => (
                "volatile-wait",
                "A volatile access to global memory must complete before the next one issues.",
                SEQUENCES,
            ),
            Self::Volatile => (
                "volatile-access",
                "Each volatile access must be performed, in order with the others.",
                "LLVM LangRef, Volatile Memory Accesses",
            ),
            Self::ScalarLoad => (
                "scalar-load-after-acquire",
                "No acquire invalidates the scalar cache, so a scalar load must not read what \
                 another wave has published.",
                SEQUENCES,
            ),
            Self::Moved => (
                "moved-access",
                "No access may move up across an acquire or down across a release.",
                LANGUAGE,
            ),
            Self::NotAtomic => {
                ("not-atomic", "An atomic must be performed, as one indivisible access.", LANGUAGE)
            }
        };
        Rule::new(name, statement, source)
    }
}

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
    pub fn of(source: &Touch, Atomicity { order, scope, .. }: Atomicity) -> Self {
        Self { site: source.site, op: Some(source.access.op), strength: Some((order, scope)) }
    }

    pub fn of_volatile(source: &Touch) -> Self {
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

/// How tested code falls short of one source operation.
#[derive(Clone)]
pub struct Flaw {
    pub kind: Kind,
    class: Class,
    operation: Operation,
    /// A phrase with the operation as its subject.
    detail: String,
    marks: Vec<Site>,
    /// Whether the access that was not waited for belongs to an earlier iteration of a loop.
    loop_carried: bool,
}

impl Flaw {
    pub fn new(kind: Kind, operation: Operation, detail: impl Into<String>) -> Self {
        let flaw = Self {
            kind,
            class: Class::Wrong,
            operation,
            detail: detail.into(),
            marks: Vec::new(),
            loop_carried: false,
        };
        // No wrong value is known to come of these on GFX9.
        flaw.disputed_if(matches!(kind, Kind::BecameLoad | Kind::EarlyAcquire))
    }

    pub fn at(mut self, site: Site) -> Self {
        if !self.marks.contains(&site) {
            self.marks.push(site);
        }
        self
    }

    /// Marks an access that is still outstanding, from an earlier iteration of a loop or not.
    pub fn outstanding(self, pending: Site, loop_carried: bool) -> Self {
        Self { loop_carried, ..self.at(pending) }
    }

    /// How far its instruction is from right, by which the likeliest of several candidates is told.
    /// One that only misses an earlier iteration is nearer than a neighbour with no sequence at all.
    pub fn distance(&self) -> Kind {
        if self.loop_carried { Kind::WriteBackWait } else { self.kind }
    }

    pub fn is_wrong(&self) -> bool {
        self.class == Class::Wrong
    }

    pub fn disputed_if(self, disputed: bool) -> Self {
        Self { class: if disputed { Class::Disputed } else { self.class }, ..self }
    }

    /// What flaws with one cause have in common.
    pub fn identity(&self) -> (Kind, Class, &'static str) {
        // Some faults lie in a pass that treats all operations alike.
        let subject = match self.kind {
            _ if self.loop_carried => "wait for an earlier iteration",
            Kind::BecameLoad => "idempotent read-modify-write",
            Kind::OneAddressSpace if self.operation.op.is_some() => "one-as scope",
            Kind::WriteBackWait => "buffer_wbl2",
            Kind::ScalarLoad => "s_load",
            Kind::VolatileWait => "volatile access",
            _ => self.operation.family(),
        };
        (self.kind, self.class, subject)
    }

    pub fn symptom(self, stage: Stage, thread: &Thread) -> Symptom {
        let (kind, class, subject) = self.identity();
        let detail = format!("{} {}, in {thread}", self.operation, self.detail);
        let mut symptom = Symptom::new(Oracle::Ordering, stage, kind.rule(), detail)
            .about(subject)
            .at(self.marks.iter().map(|site| Mark::Site(site.0)));
        symptom.class = class;
        symptom.evidence.source_site = Some(self.operation.site.0);
        symptom
    }
}
