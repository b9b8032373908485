use std::collections::{BTreeSet, HashSet};

use rand::SeedableRng;
use wavesmith_ir_edit::{Id, Instruction};

use super::*;
use crate::operands::{operands, replaceable};

const FILE: &str = r#"
%pair = type { i32, float }
@table = addrspace(1) global %pair zeroinitializer

define amdgpu_kernel void @loop(ptr addrspace(1) noalias align 16 %out, ptr addrspace(1) readonly %in, i32 %0) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !0
  %p = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %t
  %a = load i32, ptr addrspace(1) %p, align 4, !invariant.load !1
  br label %body

body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ %a, %entry ], [ %1, %body ]
  %shifted = shl i32 %sum, 3
  %1 = add i32 %shifted, %0
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %body, label %exit

exit:
  %field = getelementptr inbounds %pair, ptr addrspace(1) @table, i32 0, i32 0
  %old = atomicrmw add ptr addrspace(1) %field, i32 %1 syncscope("agent") monotonic, align 4
  %q = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %t
  %r = getelementptr inbounds i32, ptr addrspace(1) %q, i32 1
  store i32 %old, ptr addrspace(1) %r, align 4
  ret void
}

define amdgpu_kernel void @floats(ptr addrspace(1) %out, <2 x float> %x, float %y) {
  %v = fmul <2 x float> %x, <float 2.0, float 0.5>
  %e = extractelement <2 x float> %v, i32 1
  %m = call float @llvm.maxnum.f32(float %e, float %y)
  store float %m, ptr addrspace(1) %out, align 4
  ret void
}

define void @external() {
  call void @elsewhere()
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

declare void @elsewhere()
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare float @llvm.maxnum.f32(float, float) #1

attributes #0 = { nosync optsize "amdgpu-no-workitem-id-y" "target-cpu"="fiji" }
attributes #1 = { memory(none) }
!0 = !{i32 0, i32 1024}
!1 = !{}
"#;

fn seed(name: &str) -> Result<Seed, Unusable> {
    SeedFile::parse(FILE).unwrap().seed(name)
}

fn mutants(count: u64) -> Vec<Mutant> {
    let seeds = ["loop", "floats"].map(|it| seed(it).unwrap());
    let mutant = |it| {
        seeds[it as usize % 2].mutant(it, &seeds.each_ref(), 23, ChaCha8Rng::seed_from_u64(it))
    };
    (0..count).map(mutant).collect()
}

#[test]
fn a_seed_keeps_only_the_promises_that_are_checked() {
    let text = module([&seed("loop").unwrap().unmutated(7)]);
    for kept in ["@loop_7(", "@table_7 =", "%pair_7 =", "optsize", "!range !{i32 0, i32 1024}"] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    for gone in [
        "noalias",
        "readonly",
        "align 16",
        "invariant",
        "nosync",
        "amdgpu-no",
        "fiji",
        "#",
        "floats",
    ] {
        assert!(!text.contains(gone), "{gone} in {text}");
    }
}

#[test]
fn inbounds_stays_only_where_an_access_checks_it() {
    let mut function = seed("loop").unwrap().function;
    promises::remove_broken(&mut function);
    let kept = function.instructions().filter(|it| it.text.contains("inbounds"));
    assert_eq!(Vec::from_iter(kept.filter_map(|it| it.result.as_deref())), ["%p", "%field"]);
}

#[test]
fn a_function_that_cannot_be_a_seed_has_a_reason() {
    assert_eq!(seed("external").unwrap_err(), Unusable::UndefinedCallee);
    assert_eq!(seed("recursive").unwrap_err(), Unusable::Recursive);
}

#[test]
fn mutants_are_repeatable_and_varied_and_have_every_kind_of_mutation() {
    let all = mutants(300);
    assert_eq!(module(&all), module(&mutants(300)));
    let bodies = all.iter().filter_map(|it| Some(it.definitions.split_once('(')?.1));
    assert!(HashSet::<_>::from_iter(bodies).len() > 280);
    let made = BTreeSet::from_iter(all.iter().flat_map(|it| it.mutations.clone()));
    assert_eq!(Vec::from_iter(made), Mutation::VARIANTS);
}

#[test]
fn mutants_that_share_a_module_pass_the_type_checks_of_the_interpreter() {
    let all = mutants(600);
    let shared = wavesmith_ir::Module::parse(&module(&all)).unwrap();
    for mutant in &all {
        let error = shared.kernel(&mutant.symbol).err();
        assert!(error.is_none(), "{error:?} in {}", module([mutant]));
    }
}

#[test]
fn operands_include_constants_but_not_those_that_must_stay() {
    let parse = |text| Instruction::parse(Id(0), text);
    let all = |text| Vec::from_iter(operands(&parse(text)).into_iter().map(|it| it.value.text));
    assert_eq!(all("%r = add nuw <2 x i8> splat (i8 1), %a"), ["splat (i8 1)", "%a"]);
    assert_eq!(all("store atomic i32 5, ptr %p seq_cst, align 4"), ["5", "%p"]);
    assert_eq!(all("%r = zext i8 %a to i32"), ["%a"]);
    assert!(all("br label %next").is_empty());

    let call = parse("%r = tail call i32 @llvm.ctlz.i32(i32 noundef 7, i1 true)");
    let free = replaceable(&call, Some("declare i32 @llvm.ctlz.i32(i32, i1 immarg)"));
    assert_eq!(Vec::from_iter(free.into_iter().map(|it| it.text)), ["7"]);
}
