//! The definitions, run on the interpreter. The right values come from the SYCL specification.

use wavesmith_device::{Argument, Buffer, Certainty, Launch, Schedule, Shape, Word};

use super::*;

/// A whole wave and a partial one.
const ITEMS: u32 = 70;

/// What a builtin returns to each work-item, whose id is `%t`. Its `arguments` have their types.
fn results(result: &str, name: &str, arguments: &[&str]) -> Vec<Word> {
    let name = format!("__spirv_{name}");
    let symbol = format!("@_Z{}{name}v", name.len());
    let types = Vec::from_iter(arguments.iter().filter_map(|it| Some(it.rsplit_once(' ')?.0)));
    let ir = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
           %t = call i32 @llvm.amdgcn.workitem.id.x()
           %is.late = icmp ugt i32 %t, 65
           %r = call {result} {symbol}({})
           %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
           store {result} %r, ptr addrspace(1) %mine
           ret void
         }}
         define internal noundef {result} {symbol}({}) {{
           unreachable
         }}",
        arguments.join(", "),
        types.join(", ")
    );
    let module = Module::parse(&define_builtins(&ir, Waivers::default())).unwrap();
    let bytes = vec![0; 4 * ITEMS as usize];
    let arguments = vec![Argument::Buffer(Buffer::new(bytes))];
    let launch = Launch { shape: Shape::linear(1, ITEMS), arguments };
    let kernel = module.kernel("k").unwrap();
    let run = kernel.execute(&launch, Schedule::InOrder, 9999).unwrap().execution;
    assert_eq!(run.halt, None, "{name}");
    let start = run.bindings[0].outputs()[0];
    (0..ITEMS).map(|it| run.memory.load(start + 4 * u64::from(it), 4).unwrap()).collect()
}

#[track_caller]
fn assert_gives(result: &str, name: &str, arguments: &[&str], expected: impl Fn(u32) -> u32) {
    let expected = Vec::from_iter((0..ITEMS).map(|it| Word::exact(expected(it).into())));
    assert_eq!(results(result, name, arguments), expected, "{name}");
}

#[test]
fn ids_and_atomics_follow_the_work_items() {
    assert_gives("i32", "SubgroupSize", &[], |t| if t < 64 { 64 } else { 6 });
    assert_gives("i32", "SubgroupLocalInvocationId", &[], |t| t % 64);
    let add = ["ptr addrspace(1) %out", "i32 1", "i32 0", "i32 0"];
    assert_gives("i32", "AtomicIAdd", &add, |_| 0);
}

#[test]
fn collectives_cover_their_scope() {
    let sum = |ids: std::ops::Range<u32>| ids.sum::<u32>();
    assert_gives("i32", "GroupIAdd", &["i32 2", "i32 0", "i32 %t"], |_| sum(0..ITEMS));
    assert_gives("i32", "GroupIAdd", &["i32 2", "i32 2", "i32 %t"], |t| sum(0..t));
    assert_gives("i32", "GroupIAdd", &["i32 3", "i32 1", "i32 %t"], |t| sum(t & 64..t + 1));
    let least = |t| if t % 64 == 0 { i32::MAX as u32 } else { t & 64 };
    assert_gives("i32", "GroupSMin", &["i32 3", "i32 2", "i32 %t"], least);
    assert_gives("i1", "GroupAny", &["i32 2", "i1 %is.late"], |_| 1);
    assert_gives("i1", "GroupAny", &["i32 3", "i1 %is.late"], |t| t / 64);
    assert_gives("i32", "GroupBroadcast", &["i32 2", "i32 %t", "i64 67"], |_| 67);
    assert_gives("i32", "GroupBroadcast", &["i32 3", "i32 %t", "i32 2"], |t| (t & 64) + 2);
}

#[test]
fn a_lane_that_the_wave_lacks_gives_an_open_value() {
    let shifted = results("i32", "SubgroupShuffleDownINTEL", &["i32 %t", "i32 %t", "i32 1"]);
    assert_eq!([shifted[62], shifted[68]], [63, 69].map(Word::exact));
    assert_eq!([shifted[63].certainty, shifted[69].certainty], [Certainty::Open; 2]);
}

#[test]
fn exact_functions_have_the_specified_results() {
    let cases: [(&str, &str, &[&str], u32); 12] = [
        ("i8", "ocl_s_hadd", &["i8 -128", "i8 -127"], 0x80),
        ("i8", "ocl_u_rhadd", &["i8 255", "i8 254"], 255),
        ("i8", "ocl_s_mad_sat", &["i8 -100", "i8 2", "i8 50"], 0x80),
        ("i32", "ocl_u_mad_hi", &["i32 -1", "i32 2", "i32 5"], 6),
        ("i8", "ocl_s_abs_diff", &["i8 -3", "i8 100"], 103),
        ("i16", "ocl_s_upsample", &["i8 -1", "i8 2"], 0xff02),
        ("i8", "ocl_rotate", &["i8 129", "i8 9"], 3),
        ("i8", "ocl_bitselect", &["i8 15", "i8 51", "i8 85"], 0x1b),
        ("float", "ocl_fdim", &["float 1.0", "float 3.0"], 0),
        ("float", "ocl_sign", &["float -0.25"], (-1f32).to_bits()),
        ("float", "ocl_fmod", &["float -7.0", "float 4.0"], (-3f32).to_bits()),
        ("<2 x i8>", "IsFinite", &["<2 x float> zeroinitializer"], 0xffff),
    ];
    for (result, name, arguments, expected) in cases {
        assert_gives(result, name, arguments, |_| expected);
    }
}

#[test]
fn each_use_of_group_local_memory_has_its_own_variable() {
    let ir = "define ptr addrspace(3) @local() {
          %call = call ptr addrspace(3) @__sycl_allocateLocalMemory(i64 noundef 24, i64 noundef 8) #0
          ret ptr addrspace(3) %call
        }
        define amdgpu_kernel void @k() {
          %a = call ptr addrspace(3) @local()
          %b = call ptr addrspace(3) @local()
          ret void
        }
        declare ptr addrspace(3) @__sycl_allocateLocalMemory(i64, i64)
        attributes #0 = { convergent }";
    let module = Module::parse(&define_builtins(ir, Waivers::default())).unwrap();
    let kernel = module.kernel("k").unwrap();
    let places = Vec::from_iter(kernel.lds_variables().iter().map(|it| (it.offset, it.size)));
    assert_eq!((places, kernel.unsupported().next()), (vec![(0, 24), (24, 24)], None));
}
