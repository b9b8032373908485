//! The `contract` oracle: signatures and attributes that would let an optimiser break a kernel,
//! whether or not one has yet. It reads the compiler's own text, since any other LLVM would reset an
//! intrinsic's attributes on loading it.

use wavesmith_ir::Function;

use crate::{Mark, Oracle, Rule, Stage, Symptom};

const LANE_MASK_WIDTH: &str = "lane-mask-width";
const NOT_CONVERGENT: &str = "not-convergent";
const MEMORY_EFFECTS: &str = "memory-effects";
const ATTRIBUTES: &str = "LLVM LangRef, Function Attributes";

/// What the intrinsics of a family do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nature {
    /// Gives one bit for each lane.
    LaneMask,
    /// Communicates between the active lanes in some other way.
    CrossLane,
    Atomic,
    Load,
    Store,
}

/// Each family by the start of its names, after `llvm.amdgcn.`.
const FAMILIES: &[(&str, Nature)] = &[
    ("ballot", Nature::LaneMask),
    ("icmp", Nature::LaneMask),
    ("fcmp", Nature::LaneMask),
    ("readlane", Nature::CrossLane),
    ("readfirstlane", Nature::CrossLane),
    ("ds.permute", Nature::CrossLane),
    ("ds.bpermute", Nature::CrossLane),
    ("ds.swizzle", Nature::CrossLane),
    ("update.dpp", Nature::CrossLane),
    ("mov.dpp", Nature::CrossLane),
    ("wave.reduce", Nature::CrossLane),
    ("s.barrier", Nature::CrossLane),
    ("image.atomic", Nature::Atomic),
    ("atomic.inc", Nature::Atomic),
    ("atomic.dec", Nature::Atomic),
    ("ds.fadd", Nature::Atomic),
    ("ds.fmin", Nature::Atomic),
    ("ds.fmax", Nature::Atomic),
    ("image.load", Nature::Load),
    ("image.store", Nature::Store),
];

/// The rules that an author has broken, and for which no compiler is then blamed. An intrinsic's
/// own attributes are always the compiler's.
#[derive(Clone, Debug, Default)]
pub(crate) struct AuthorsBreaches {
    rules: Vec<String>,
    /// The first that lets an optimiser change the kernel's results.
    pub harmful: Option<String>,
}

impl AuthorsBreaches {
    /// Those in the unoptimised `functions`, of which the kernel is the first. A front end decides
    /// what is convergent and how wide a mask is, unless the author `has_chosen`.
    pub fn among(functions: &[Function], has_chosen: bool) -> Self {
        let mut found = Self { rules: Vec::new(), harmful: denied_input(functions) };
        for (intrinsic, (_, nature)) in intrinsics(functions) {
            // Inlining makes a direct caller of any that is not.
            let reaching = all_callers(functions, intrinsic);
            for (rule, culprit, complaint) in breaches(intrinsic, nature, &reaching) {
                if !is_of_a_caller(&rule, culprit) || !has_chosen && rule.name != MEMORY_EFFECTS {
                    continue;
                }
                // Nothing calls a kernel, so nothing can move it.
                let is_harmless = rule.name == LANE_MASK_WIDTH
                    || rule.name == NOT_CONVERGENT && culprit.name == functions[0].name;
                if !is_harmless {
                    found.harmful.get_or_insert(format!("{} {complaint}", culprit.symbol));
                }
                found.rules.push(rule.name);
            }
        }
        found
    }
}

/// Checks the functions that a kernel reaches.
pub(crate) fn check(functions: &[Function], authors: &AuthorsBreaches) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for (intrinsic, (family, nature)) in intrinsics(functions) {
        let callers = callers(functions, intrinsic);
        for (rule, culprit, complaint) in breaches(intrinsic, nature, &callers) {
            if is_of_a_caller(&rule, culprit) && authors.rules.contains(&rule.name) {
                continue;
            }
            let detail = format!("{} {complaint}", culprit.name);
            let symptom = Symptom::new(Oracle::Contract, Stage::Ir, rule, detail);
            let marks = [Mark::Function(culprit.name.into())];
            symptoms.push(symptom.about(format!("llvm.amdgcn.{family}")).at(marks));
        }
    }
    symptoms
}

fn intrinsics<'f, 'm>(
    functions: &'f [Function<'m>],
) -> impl Iterator<Item = (&'f Function<'m>, (&'static str, Nature))> {
    functions.iter().filter_map(|it| Some((it, family(it.name)?)))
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

/// A function that reads an id or pointer which it says that it has no need of, as
/// `"amdgpu-no-workitem-id-y"` does of `llvm.amdgcn.workitem.id.y`.
fn denied_input(functions: &[Function]) -> Option<String> {
    functions.iter().find_map(|intrinsic| {
        let input = intrinsic.name.strip_prefix("llvm.amdgcn.")?.replace('.', "-");
        let attribute = format!("amdgpu-no-{input}");
        let callers = all_callers(functions, intrinsic);
        let culprit = callers.iter().find(|it| it.has_attribute(&attribute))?;
        Some(format!("{} is marked `{attribute}` and uses it", culprit.symbol))
    })
}

/// Whether a breach lies in how an intrinsic is used, and not in how LLVM defines it.
fn is_of_a_caller(rule: &Rule, culprit: &Function) -> bool {
    culprit.is_defined || rule.name == LANE_MASK_WIDTH
}

/// Whether a symptom means that the IR is not the source's at all, so that whatever else goes wrong
/// with it has the same cause.
pub(crate) fn spoils_ir(symptom: &Symptom) -> bool {
    symptom.rule.name == LANE_MASK_WIDTH
}

fn family(name: &str) -> Option<(&'static str, Nature)> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    let is_named = |family: &str| {
        name.strip_prefix(family).is_some_and(|it| it.is_empty() || it.starts_with('.'))
    };
    FAMILIES.iter().copied().find(|(family, _)| is_named(family))
}

fn breaches<'f, 'm>(
    intrinsic: &'f Function<'m>,
    nature: Nature,
    callers: &[&'f Function<'m>],
) -> Vec<(Rule, &'f Function<'m>, String)> {
    let mut found = Vec::new();
    // A caller must admit to what its callee does, but is only blamed if the callee is right.
    let mut require = |rule: Rule, holds: &dyn Fn(&Function) -> bool, complaint: &str| {
        if let Some(culprit) = [intrinsic].iter().chain(callers).find(|it| !holds(it)) {
            found.push((rule, *culprit, complaint.into()));
        }
    };
    if matches!(nature, Nature::LaneMask | Nature::CrossLane) {
        let statement = "An operation that communicates between lanes must be `convergent`, as must its callers.";
        let rule = Rule::new(NOT_CONVERGENT, statement, "LLVM, Convergent Operation Semantics");
        require(rule, &|it| it.has_attribute("convergent"), "is not `convergent`");
    }
    if nature == Nature::Atomic {
        let statement =
            "An atomic can communicate with another thread, so it must not be `nosync`.";
        let rule = Rule::new("atomic-nosync", statement, ATTRIBUTES);
        // Whether a caller of a relaxed atomic may be `nosync` has changed between releases.
        require(rule, &|it| it.is_defined || !it.has_attribute("nosync"), "is declared `nosync`");
    }
    let effects = || {
        let statement = "A function's memory attributes must allow what it does to memory.";
        Rule::new(MEMORY_EFFECTS, statement, ATTRIBUTES)
    };
    if matches!(nature, Nature::Atomic | Nature::Load) {
        require(effects(), &|it| it.memory().may_read, "claims not to read memory");
    }
    if matches!(nature, Nature::Atomic | Nature::Store) {
        require(effects(), &|it| it.memory().may_write, "claims not to write memory");
    }
    if nature == Nature::LaneMask && intrinsic.return_type != "i64" {
        let statement = "A ballot of a 64-lane wave must give 64 bits.";
        let rule = Rule::new(LANE_MASK_WIDTH, statement, "LLVM AMDGPUUsage, LLVM IR Intrinsics");
        found.push((rule, intrinsic, format!("gives {} for a wave of 64", intrinsic.return_type)));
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
        check(&module.functions(), &AuthorsBreaches::default())
            .into_iter()
            .map(|it| it.rule.name)
            .collect()
    }

    #[test]
    fn each_rule_tells_right_from_wrong() {
        let cases: [(&str, &str, &[&str]); 8] = [
            ("i64 @llvm.amdgcn.ballot.i64(i1) convergent", "convergent", &[]),
            ("i32 @llvm.amdgcn.ballot.i32(i1) convergent", "convergent", &["lane-mask-width"]),
            ("i64 @llvm.amdgcn.ballot.i64(i1)", "convergent", &["not-convergent"]),
            ("i64 @llvm.amdgcn.ballot.i64(i1) convergent", "", &["not-convergent"]),
            ("i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32)", "", &[]),
            ("i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32) nosync", "", &["atomic-nosync"]),
            ("i32 @llvm.amdgcn.image.atomic.or.2d.i32.i32(i32) readonly", "", &["memory-effects"]),
            ("void @llvm.amdgcn.image.store.1d.i32.i32(i32)", "memory(read)", &["memory-effects"]),
        ];
        for (declaration, caller, expected) in cases {
            assert_eq!(broken_rules(declaration, caller), expected, "{declaration}");
        }
    }

    #[test]
    fn an_author_answers_for_a_caller_but_not_for_an_intrinsic() {
        let module = |kernel: &str, helper: &str, intrinsic: &str| {
            let text = format!(
                "define void @k() {kernel} {{\n  call void @f()\n  ret void\n}}\n\
                 define void @f() {helper} {{\n  call void @llvm.amdgcn.s.barrier()\n  ret void\n}}\n\
                 declare void @llvm.amdgcn.s.barrier() {intrinsic}\n"
            );
            Module::parse(&text).unwrap()
        };
        let outcome = |source: Module, has_chosen, tested: Module| {
            let authors = AuthorsBreaches::among(&source.functions(), has_chosen);
            (check(&tested.functions(), &authors).len(), authors.harmful.is_some())
        };
        let c = "convergent";
        assert_eq!(outcome(module("", c, c), true, module("", "", c)), (0, false));
        assert_eq!(outcome(module(c, "", c), true, module(c, "", c)), (0, true));
        assert_eq!(outcome(module(c, "", c), false, module(c, "", c)), (1, false));
        assert_eq!(outcome(module(c, c, c), true, module(c, "", c)), (1, false));
        assert_eq!(outcome(module("", "", ""), true, module("", "", "")), (1, false));
    }
}
