//! The `contract` oracle finds signatures and attributes that would let an optimiser break a
//! kernel, even if none has done so yet. It reads the compiler's own text output, because any other
//! LLVM would reset an intrinsic's attributes when it loaded the IR.

use wavesmith_gpu::WaveSize;
use wavesmith_ir::Function;

use crate::{Mark, Oracle, RuleName, Stage, Symptom};

/// What the intrinsics of a family do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IntrinsicKind {
    /// Returns one bit for each lane.
    LaneMask,
    /// Communicates between the active lanes in some other way.
    CrossLane,
    Atomic,
    Load,
    Store,
}

/// The prefix of each family's names, after `llvm.amdgcn.`.
const FAMILIES: &[(IntrinsicKind, &[&str])] = &[
    (IntrinsicKind::LaneMask, &["ballot", "icmp", "fcmp"]),
    (IntrinsicKind::CrossLane, &["readlane", "readfirstlane", "update.dpp", "mov.dpp"]),
    (IntrinsicKind::CrossLane, &["ds.permute", "ds.bpermute", "ds.swizzle"]),
    (IntrinsicKind::CrossLane, &["wave.reduce", "s.barrier"]),
    (IntrinsicKind::Atomic, &["image.atomic", "atomic.inc", "atomic.dec"]),
    (IntrinsicKind::Atomic, &["ds.fadd", "ds.fmin", "ds.fmax"]),
    // The `ptr` forms are left out: LLVM may prove their memory constant, and then ignore the access.
    (IntrinsicKind::Load, &["image.load", "raw.buffer.load", "struct.buffer.load"]),
    (IntrinsicKind::Store, &["image.store", "raw.buffer.store", "struct.buffer.store"]),
];

/// The rules that the source itself violates, for which the compiler is not blamed. The compiler is
/// always responsible for the attributes of an intrinsic.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceViolations {
    rules: Vec<RuleName>,
    /// The first violation that lets an optimiser change the kernel's results.
    pub harmful: Option<String>,
}

impl SourceViolations {
    /// Finds the violations in the unoptimised `functions`, of which the kernel is the first. The
    /// front end is responsible for convergence and mask widths, unless the author `has_chosen`
    /// them.
    pub fn among(functions: &[Function], has_chosen: bool) -> Self {
        let mut found = Self { rules: Vec::new(), harmful: denied_input(functions) };
        for intrinsic in functions {
            let Some((_, kind)) = family(intrinsic.name) else { continue };
            // Indirect callers count too, because inlining can make them direct.
            let reaching = all_callers(functions, intrinsic);
            for (rule, culprit, problem) in violations(intrinsic, kind, WaveSize::Wave64, &reaching)
            {
                if !is_of_a_caller(&rule, culprit) || !has_chosen && rule != RuleName::MemoryEffects
                {
                    continue;
                }
                // Nothing calls a kernel, so nothing can move it.
                let is_harmless = rule == RuleName::LaneMaskWidth
                    || rule == RuleName::NotConvergent && culprit.name == functions[0].name;
                if !is_harmless {
                    found.harmful.get_or_insert(format!("{} {problem}", culprit.symbol));
                }
                found.rules.push(rule);
            }
        }
        found
    }
}

/// Checks the functions that a kernel reaches, which runs in waves of this size.
pub(crate) fn check(
    functions: &[Function],
    wave: WaveSize,
    in_source: &SourceViolations,
) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for intrinsic in functions {
        let Some((family, kind)) = family(intrinsic.name) else { continue };
        let callers = callers(functions, intrinsic);
        for (rule, culprit, problem) in violations(intrinsic, kind, wave, &callers) {
            if is_of_a_caller(&rule, culprit) && in_source.rules.contains(&rule) {
                continue;
            }
            let detail = format!("{} {problem}", culprit.name);
            let symptom = Symptom::new(Oracle::Contract, Stage::Ir, rule, detail);
            let marks = [Mark::Function(culprit.name.into())];
            symptoms.push(symptom.about(format!("llvm.amdgcn.{family}")).at(marks));
        }
    }
    symptoms
}

fn callers<'f, 'm>(functions: &'f [Function<'m>], callee: &Function) -> Vec<&'f Function<'m>> {
    functions.iter().filter(|it| it.calls.iter().any(|call| call.callee == callee.name)).collect()
}

/// The functions that call `callee`, directly or not.
fn all_callers<'f, 'm>(functions: &'f [Function<'m>], callee: &Function) -> Vec<&'f Function<'m>> {
    let (mut found, mut next) = (callers(functions, callee), 0);
    while let Some(&callee) = found.get(next) {
        let mut new = callers(functions, callee);
        new.retain(|it| found.iter().all(|known| known.name != it.name));
        found.extend(new);
        next += 1;
    }
    found
}

/// Finds a function that reads an input although it has the attribute that denies doing so, such as
/// `"amdgpu-no-workitem-id-y"` for `llvm.amdgcn.workitem.id.y`.
fn denied_input(functions: &[Function]) -> Option<String> {
    functions.iter().find_map(|intrinsic| {
        let input = intrinsic.name.strip_prefix("llvm.amdgcn.")?.replace('.', "-");
        let attribute = format!("amdgpu-no-{input}");
        let callers = all_callers(functions, intrinsic);
        // The kernel may also reach it through a pointer.
        let is_indirect = functions.iter().any(|it| it.has_indirect_call);
        let mut callers = callers.into_iter().chain(functions.first().filter(|_| is_indirect));
        let culprit = callers.find(|it| it.has_attribute(&attribute))?;
        Some(format!("{} is marked `{attribute}`, but uses that input", culprit.symbol))
    })
}

/// Whether a violation lies in how an intrinsic is used, and not in how LLVM defines it.
fn is_of_a_caller(rule: &RuleName, culprit: &Function) -> bool {
    culprit.is_defined || *rule == RuleName::LaneMaskWidth
}

fn family(name: &str) -> Option<(&'static str, IntrinsicKind)> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    let is_named = |family: &str| {
        name.strip_prefix(family).is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    FAMILIES.iter().find_map(|&(kind, names)| Some((*names.iter().find(|it| is_named(it))?, kind)))
}

fn violations<'f, 'm>(
    intrinsic: &'f Function<'m>,
    kind: IntrinsicKind,
    wave: WaveSize,
    callers: &[&'f Function<'m>],
) -> Vec<(RuleName, &'f Function<'m>, String)> {
    let mut found = Vec::new();
    // A caller needs the same attributes as its callee, but is blamed only if the callee has them.
    let mut require = |rule, holds: &dyn Fn(&Function) -> bool, problem: &str| {
        if let Some(culprit) = [intrinsic].iter().chain(callers).find(|it| !holds(it)) {
            found.push((rule, *culprit, problem.into()));
        }
    };
    if matches!(kind, IntrinsicKind::LaneMask | IntrinsicKind::CrossLane) {
        let problem = "communicates between lanes, but is not `convergent`";
        require(RuleName::NotConvergent, &|it| it.has_attribute("convergent"), problem);
    }
    if kind == IntrinsicKind::Atomic {
        // Whether a caller of a relaxed atomic may be `nosync` has changed between releases.
        let may_sync = |it: &Function| it.is_defined || !it.has_attribute("nosync");
        require(RuleName::AtomicNosync, &may_sync, "is an atomic, but is declared `nosync`");
    }
    if matches!(kind, IntrinsicKind::Atomic | IntrinsicKind::Load) {
        let problem = "reads memory, but is declared not to read memory";
        require(RuleName::MemoryEffects, &|it| it.memory().may_read, problem);
    }
    if matches!(kind, IntrinsicKind::Atomic | IntrinsicKind::Store) {
        let problem = "writes memory, but is declared not to write memory";
        require(RuleName::MemoryEffects, &|it| it.memory().may_write, problem);
    }
    let bits = intrinsic.return_type.strip_prefix('i').and_then(|it| it.parse().ok());
    if kind == IntrinsicKind::LaneMask && bits < Some(wave.lanes()) {
        let problem = format!("returns {}, but the wave has {wave} lanes", intrinsic.return_type);
        found.push((RuleName::LaneMaskWidth, intrinsic, problem));
    }
    found
}

#[cfg(test)]
mod tests {
    use wavesmith_ir::Module;

    use super::*;

    fn broken_rules(declaration: &str, caller_attributes: &str) -> Vec<String> {
        let name = &declaration[declaration.find('@').unwrap()..declaration.find('(').unwrap()];
        let text = format!(
            "define void @f() {caller_attributes} {{\n  call void {name}()\n  ret void\n}}\ndeclare {declaration}\n"
        );
        let module = Module::parse(&text).unwrap();
        let symptoms = check(&module.functions(), WaveSize::Wave64, &SourceViolations::default());
        symptoms.iter().map(|it| it.rule.name.to_string()).collect()
    }

    #[test]
    fn each_rule_tells_right_from_wrong() {
        let cases: [(&str, &str, &[&str]); 9] = [
            ("i64 @llvm.amdgcn.ballot.i64(i1) convergent", "convergent", &[]),
            ("i32 @llvm.amdgcn.ballot.i32(i1) convergent", "convergent", &["lane-mask-width"]),
            ("i64 @llvm.amdgcn.ballot.i64(i1)", "convergent", &["not-convergent"]),
            ("i64 @llvm.amdgcn.ballot.i64(i1) convergent", "", &["not-convergent"]),
            ("i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32)", "", &[]),
            ("i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32) nosync", "", &["atomic-nosync"]),
            ("i32 @llvm.amdgcn.image.atomic.or.2d.i32.i32(i32) readonly", "", &["memory-effects"]),
            ("void @llvm.amdgcn.image.store.1d.i32.i32(i32)", "memory(read)", &["memory-effects"]),
            ("i32 @llvm.amdgcn.raw.buffer.load.i32(i32) memory(none)", "", &["memory-effects"]),
        ];
        for (declaration, caller, expected) in cases {
            assert_eq!(broken_rules(declaration, caller), expected, "{declaration}");
        }
    }

    #[test]
    fn a_kernel_may_not_deny_an_input_that_it_reads_through_a_pointer() {
        let text = "define void @k(ptr %f) \"amdgpu-no-workitem-id-y\" {\ncall void %f()\nret void\n}\n\
                    declare i32 @llvm.amdgcn.workitem.id.y()\n";
        let is_denied =
            |text: &str| denied_input(&Module::parse(text).unwrap().functions()).is_some();
        assert!(is_denied(text));
        assert!(!is_denied(&text.replace("id-y", "id-z")));
        assert!(!is_denied(&text.replace("call void %f()", "")));
    }

    #[test]
    fn the_author_is_responsible_for_a_caller_but_not_for_an_intrinsic() {
        let module = |kernel: &str, helper: &str, intrinsic: &str| {
            let text = format!(
                "define void @k() {kernel} {{\n  call void @f()\n  ret void\n}}\n\
                 define void @f() {helper} {{\n  call void @llvm.amdgcn.s.barrier()\n  ret void\n}}\n\
                 declare void @llvm.amdgcn.s.barrier() {intrinsic}\n"
            );
            Module::parse(&text).unwrap()
        };
        let outcome = |source: Module, has_chosen, tested: Module| {
            let in_source = SourceViolations::among(&source.functions(), has_chosen);
            (
                check(&tested.functions(), WaveSize::Wave64, &in_source).len(),
                in_source.harmful.is_some(),
            )
        };
        let c = "convergent";
        assert_eq!(outcome(module("", c, c), true, module("", "", c)), (0, false));
        assert_eq!(outcome(module(c, "", c), true, module(c, "", c)), (0, true));
        assert_eq!(outcome(module(c, "", c), false, module(c, "", c)), (1, false));
        assert_eq!(outcome(module(c, c, c), true, module(c, "", c)), (1, false));
        assert_eq!(outcome(module("", "", ""), true, module("", "", "")), (1, false));
    }
}
