use wavesmith_ir::Module;

use super::{Freedom, Harness};

/// The text with a harness for `function`, and the types of the parameters of the kernel that runs it.
fn harnessed(text: &str, function: &str, freedom: Freedom) -> Option<(String, Vec<String>)> {
    let harness = Harness::new(&Module::parse(text).unwrap(), &[function.into()], freedom);
    let (text, caller) = (harness.text?, harness.entries[function].caller.clone());
    let module = Module::parse(&text).unwrap();
    let kernel = module.kernel(caller.as_deref().unwrap_or(function)).unwrap();
    let types = kernel.parameters().iter().map(|it| it.ty.clone()).collect();
    Some((text, types))
}

const GLOBAL: &str = "ptr addrspace(1)";

#[test]
fn a_function_is_called_by_its_own_convention() {
    let text = "define fastcc signext i8 @f(i1 zeroext %a, float inreg %0) {\nret i8 1\n}\n";
    let (text, types) = harnessed(text, "f", Freedom::Callers).unwrap();
    assert_eq!(types, [GLOBAL, "float", GLOBAL]);
    let call = "call fastcc signext i8 @f(i1 zeroext %.arg0, float inreg %arg1.value) noinline";
    assert!(text.contains(call), "{text}");
}

#[test]
fn a_shader_is_inlined_with_its_floating_point_mode() {
    let text = "define amdgpu_ps float @s(float inreg %a) #0 {\nret float %a\n}\n\
                attributes #0 = { noinline \"denormal-fp-math\"=\"ieee\" }\n";
    let (text, types) = harnessed(text, "s", Freedom::Callers).unwrap();
    assert_eq!(types, ["float", GLOBAL]);
    assert!(text.contains("define internal float @s(float %a) alwaysinline"), "{text}");
    assert_eq!(text.matches(r#""denormal-fp-math"="ieee" "amdgpu-ieee"="false""#).count(), 2);
}

#[test]
fn an_undefined_address_becomes_a_parameter_of_every_caller() {
    let text = "define void @f() {\nstore ptr undef, ptr addrspace(1) undef\nret void\n}\n\
                define amdgpu_kernel void @k(i32 %n) {\ncall void @f()\nret void\n}\n";
    let (changed, types) = harnessed(text, "k", Freedom::Inputs).unwrap();
    assert_eq!(types, ["i32", GLOBAL]);
    assert!(changed.contains("store ptr undef, ptr addrspace(1) %undef.slot0"), "{changed}");
    assert_eq!(harnessed(text, "k", Freedom::Callers), None);
    assert_eq!(harnessed(&format!("@p = global ptr @f\n{text}"), "k", Freedom::Inputs), None);
}

#[test]
fn null_is_any_address_only_in_a_lit_test() {
    let text =
        "define amdgpu_kernel void @k() {\nstore i32 1, ptr addrspace(1) null\nret void\n}\n";
    assert_eq!(harnessed(text, "k", Freedom::Inputs), None);
    assert_eq!(harnessed(text, "k", Freedom::LitTest).unwrap().1, [GLOBAL]);
}

#[test]
fn lds_is_filled_unless_the_kernel_has_a_barrier() {
    let text = "@v = addrspace(3) global [8 x i32] undef, align 4\ndeclare void @llvm.amdgcn.s.barrier()\n\
                define amdgpu_kernel void @k() {\nstore i32 1, ptr addrspace(3) @v\nret void\n}\n";
    let (changed, types) = harnessed(text, "k", Freedom::Inputs).unwrap();
    assert_eq!((changed.matches("i32 32, i1 false").count(), types), (2, vec![GLOBAL.into()]));
    let with_barrier = text.replace("ret void", "call void @llvm.amdgcn.s.barrier()\nret void");
    assert_eq!(harnessed(&with_barrier, "k", Freedom::Inputs), None);
}
