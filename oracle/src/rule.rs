//! The rules that the oracles enforce.
//!
//! A rule's name is part of a finding's key, so it must stay the same between releases. The doc
//! comment of each rule is the explanation that reports show.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage};
use wavesmith_isa::Rule as MachineRule;
use wavesmith_toolchain::FailureKind;

const AS_IF: &str = "C++17 [intro.execution], the as-if rule";
const ATOMICS: &str = "C++17 [atomics.order] and [atomics.fences]";

/// A rule as a finding stores it, with its explanation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// Which rule it is.
    pub name: RuleName,
    /// What the rule requires, and why.
    pub statement: String,
    /// The document that the rule comes from.
    pub source: String,
}

/// Identifies a rule. It is displayed and stored as one name in kebab case.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display, EnumMessage,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RuleName {
    /// The output must contain the kernel, with the parameters that the source declares, and must
    /// define every symbol that the kernel uses.
    UnusableOutput,
    /// A ballot in a 64-lane wave must return 64 bits, or the upper lanes are lost.
    LaneMaskWidth,
    /// An operation that communicates between lanes must be `convergent`, and so must its callers.
    /// Otherwise the optimiser may change which lanes execute it together.
    NotConvergent,
    /// An atomic can synchronise with another thread, so it must not be declared `nosync`.
    AtomicNosync,
    /// A function's memory attributes must allow every access that it makes. Otherwise the
    /// optimiser may delete or reorder calls to it.
    MemoryEffects,
    /// The device must lay out a struct as the host does, or the two cannot exchange it.
    RecordLayout,
    /// The compiled kernel must compute the same results as its source.
    WrongResult,
    /// The kernel must compute the results that its launch file expects.
    UnexpectedResult,
    /// The source has no undefined behaviour, so the compiled kernel must have none.
    Fault,
    /// The source terminates, so the compiled kernel must terminate.
    EndlessLoop,
    /// The atomics on one location must take effect one at a time, so that each of them reads the
    /// value that the previous one wrote.
    NoSerialOrder,
    /// Floating-point atomics must be applied one at a time, because adding the operands together
    /// first rounds differently.
    ReassociatedSum,
    /// A load must see each write that happens before it, whatever the caches hold and however
    /// slowly the write completes.
    StaleRead,
    /// The compiled kernel must behave as its source does.
    // After reduction, a key has this in place of any rule whose symptom does not name its cause.
    WrongCode,
    /// An atomic may carry only the metadata that the compiler options and source attributes
    /// permit, because the back end relies on it to choose an instruction that is not always safe.
    UnpermittedMarker,
    /// A floating-point atomic instruction has no effect on fine-grained memory, or from gfx942 on
    /// where that is remote and the scope is the system. The compiler may use one only if it is
    /// permitted to assume other memory.
    UnpermittedFloatInstruction,
    /// The instruction for an atomic add of a `float` flushes denormals. The compiler may use it
    /// only if it is permitted to ignore the denormal mode.
    UnpermittedFlush,
    /// On remote, fine-grained memory, the only integer atomics that work are add, exchange and
    /// compare-exchange. The compiler may use another only if it may assume other memory.
    UnpermittedIntegerInstruction,
    /// In tgsplit mode a work-group may span compute units and has no LDS, so the back end must not
    /// place anything in LDS.
    LdsInTgsplit,
    /// A valid kernel must compile.
    #[serde(untagged)]
    #[strum(transparent)]
    Compile(FailureKind),
    /// A rule of the `ordering` oracle.
    #[serde(untagged)]
    #[strum(transparent)]
    Ordering(OrderingRule),
    /// A rule that the emulator checks.
    #[serde(untagged)]
    #[strum(transparent)]
    Machine(MachineRule),
    /// This version of wavesmith does not know the rule.
    #[serde(untagged)]
    #[strum(transparent)]
    Unknown(String),
}

/// The rules of the `ordering` oracle, from the mildest violation to the most severe.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumMessage,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum OrderingRule {
    /// A read-modify-write reads the latest value and takes a place in the modification order, even
    /// if it changes nothing. A load guarantees neither.
    RmwBecameLoad,
    /// The acquire fence of a barrier must come after the barrier, because only then have the other
    /// waves released their writes.
    AcquireBeforeBarrier,
    /// An acquire or a release in HIP orders accesses to every address space, so it must not be
    /// limited to one of them.
    OneAddressSpace,
    /// A release must wait for its write-back of L2 to complete. Otherwise another thread
    /// can see the release before the data.
    WriteBackWait,
    /// An atomic or fence must keep its scope or get a wider one. Otherwise it no longer
    /// synchronises with some of the threads that it does in the source.
    NarrowerScope,
    /// An atomic or fence must keep its memory order or get a stronger one.
    WeakerOrder,
    /// A sequentially consistent load must wait for earlier sequentially consistent accesses to
    /// complete. Otherwise it can overtake them.
    SequentialLoad,
    /// An acquire must wait for its read and then invalidate the caches that its scope does not
    /// share, before later accesses issue. Otherwise those accesses can read stale data.
    AcquireSequence,
    /// A release must wait for earlier accesses to complete, and write back the caches that its scope
    /// does not share. Otherwise another thread can see the release before the data.
    ReleaseSequence,
    /// An atomic load must bypass the caches that its scope does not share. Otherwise it can keep
    /// reading a stale value.
    CachedAtomicLoad,
    /// An atomic or volatile write must go past the caches that its scope does not share. Otherwise
    /// other threads may not see it, or may lose an update.
    CachedWrite,
    /// A volatile access to global memory must complete before the next one issues, so that they
    /// are observed in program order.
    VolatileWait,
    /// A volatile load must bypass the caches. Otherwise it can read a stale value.
    CachedVolatileLoad,
    /// Every volatile access must be performed, in program order with the other volatile accesses.
    VolatileAccess,
    /// An acquire does not invalidate the scalar cache, so data that another wave wrote must not be
    /// read with a scalar load.
    ScalarLoadAfterAcquire,
    /// An access to shared data must not be hoisted above an acquire or sunk below a release.
    MovedAccess,
    /// An atomic must be performed, and as one indivisible access.
    NotAtomic,
}

impl RuleName {
    fn statement(&self) -> String {
        let text = match self {
            Self::Compile(FailureKind::InvalidIr) => Some("The IR must be well formed."),
            Self::Ordering(rule) => rule.get_documentation(),
            Self::Machine(rule) => rule.get_documentation(),
            _ => self.get_documentation(),
        };
        text.unwrap_or_default().trim_end().replace('\n', " ")
    }

    fn source(&self) -> &'static str {
        match self {
            Self::UnusableOutput => "LLVM AMDGPUUsage, Code Object Metadata",
            Self::LaneMaskWidth => "LLVM AMDGPUUsage, LLVM IR Intrinsics",
            Self::NotConvergent => "LLVM, Convergent Operation Semantics",
            Self::AtomicNosync | Self::MemoryEffects => "LLVM LangRef, Function Attributes",
            Self::RecordLayout => "Clang, HIP Support; the host's C++ ABI",
            Self::WrongResult | Self::Fault | Self::EndlessLoop | Self::WrongCode => AS_IF,
            Self::StaleRead => "LLVM AMDGPUUsage, Memory Model",
            Self::UnexpectedResult => "the launch file",
            Self::NoSerialOrder | Self::ReassociatedSum => "C++17 [atomics.order]",
            Self::UnpermittedMarker => "LLVM AMDGPUUsage, LLVM IR Metadata",
            Self::UnpermittedFloatInstruction | Self::UnpermittedIntegerInstruction => {
                "ROCm documentation, Hardware atomics operation support"
            }
            Self::UnpermittedFlush => "AMD Instinct MI200 ISA, 9.5 Float Memory Atomics",
            Self::LdsInTgsplit => "LLVM AMDGPUUsage, Memory Model GFX90A",
            Self::Compile(FailureKind::InvalidIr) => "LLVM LangRef, Well-Formedness",
            Self::Compile(_) => "LLVM, How to submit an LLVM bug report",
            Self::Ordering(rule) => rule.source(),
            Self::Machine(rule) => rule.get_message().unwrap_or_default(),
            Self::Unknown(_) => "",
        }
    }
}

impl OrderingRule {
    fn source(self) -> &'static str {
        match self {
            Self::RmwBecameLoad | Self::WeakerOrder | Self::MovedAccess | Self::NotAtomic => {
                ATOMICS
            }
            Self::OneAddressSpace | Self::NarrowerScope => "LLVM AMDGPUUsage, Memory Scopes",
            Self::VolatileAccess => "LLVM LangRef, Volatile Memory Accesses",
            _ => "LLVM AMDGPUUsage, Memory Model",
        }
    }
}

impl From<RuleName> for Rule {
    fn from(name: RuleName) -> Self {
        Self { statement: name.statement(), source: name.source().into(), name }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn a_name_is_stored_as_it_is_displayed() {
        let machine = MachineRule::VARIANTS.iter().map(|&it| (RuleName::Machine(it), it.name()));
        let others = [
            (RuleName::LdsInTgsplit, "lds-in-tgsplit"),
            (RuleName::Compile(FailureKind::OutOfMemory), "out-of-memory"),
            (RuleName::Ordering(OrderingRule::RmwBecameLoad), "rmw-became-load"),
            (RuleName::Unknown("from-the-future".into()), "from-the-future"),
        ];
        for (rule, name) in machine.chain(others) {
            assert_eq!(rule.to_string(), name);
            assert_eq!(serde_json::to_value(&rule).unwrap(), name);
            assert_eq!(serde_json::from_value::<RuleName>(name.into()).unwrap(), rule);
        }
    }

    #[test]
    fn a_statement_is_one_line_of_text() {
        let statement = Rule::from(RuleName::NotConvergent).statement;
        assert!(statement.contains("callers. Otherwise") && statement.ends_with("together."));
    }
}
