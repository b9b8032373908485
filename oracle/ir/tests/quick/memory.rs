//! Memory, atomics and images, and what the trace says of them.

use wavesmith_device::{
    AccessOp, Argument, Atomicity, Certainty, Dimension, EventKind, FaultKind, Fence, Image,
    LaneMask, NumberFormat, Order, Place, RmwOp, Scope, Semantics, Spaces, Waivers, Word,
};

use crate::{assert_faults, assert_lanes, execute, kernel_text, lane_words, one_wave, run, words};

#[test]
fn a_bit_field_is_defined_though_its_neighbours_are_not() {
    let body = "%p = alloca i32, addrspace(5)
                %flat = addrspacecast ptr addrspace(5) %p to ptr
                %old = load i32, ptr %flat
                %kept = and i32 %old, -64
                %new = or i32 %kept, %t
                store i32 %new, ptr %flat
                %wide = load i32, ptr addrspace(5) %p";
    assert_lanes("i32", &format!("{body}\n%r = and i32 %wide, 63"), "", |lane| lane);
    let whole = lane_words("i32", &format!("{body}\n%r = lshr i32 %wide, 8"), "");
    assert_eq!(whole[0].certainty, Certainty::Undefined);
}

#[test]
fn a_nan_stays_a_nan_through_copies() {
    let body = "%p = alloca [2 x float], addrspace(5)
                %nan = fdiv float 0.0, 0.0
                %pair = insertelement <2 x float> splat (float 1.0), float %nan, i32 0
                store <2 x float> %pair, ptr addrspace(5) %p, align 4
                call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) %mine, ptr addrspace(5) %p, i64 8, i1 false)";
    let stored = words(&run(body, "").execution, 2, 4, 4);
    assert_eq!((stored[0].certainty, stored[1]), (Certainty::AnyNan, Word::exact(0x3f80_0000)));
}

#[test]
fn globals_hold_their_initialisers_and_each_others_addresses() {
    let globals = r#"%S = type <{ i8, [3 x i8], ptr }>
        @table = addrspace(4) constant [4 x i16] [i16 5, i16 6, i16 7, i16 8]
        @s = addrspace(1) global %S <{ i8 1, [3 x i8] c"a\00\\", ptr getelementptr inbounds (i16, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 2) }>"#;
    let body = "%p = load ptr, ptr addrspace(1) getelementptr (%S, ptr addrspace(1) @s, i32 0, i32 2), align 4
                %odd = and i32 %t, 1
                %q = getelementptr i16, ptr %p, i32 %odd
                %r = load i16, ptr %q";
    assert_lanes("i16", body, globals, |lane| 7 + lane % 2);
    assert_lanes("i32", "%r = load i32, ptr addrspace(1) @s", globals, |_| 0x5c00_6101);
    assert_faults("store i16 0, ptr addrspace(4) @table", globals, FaultKind::ReadOnly);
}

#[test]
fn an_undefined_initialiser_and_a_comparison_with_private_null_are_open() {
    let certainty =
        |ty, body| crate::lane_words(ty, body, "@g = addrspace(4) constant i32 undef")[0].certainty;
    let is_null = "%p = alloca i32, addrspace(5)\n%r = icmp eq ptr addrspace(5) %p, null";
    assert_eq!(
        certainty("i32", "%r = load i32, ptr addrspace(4) @g"),
        wavesmith_device::Certainty::Open
    );
    assert_eq!(certainty("i1", is_null), wavesmith_device::Certainty::Open);
}

#[test]
fn stray_accesses_fault() {
    let past = "%p = alloca [4 x i8], addrspace(5)
                %q = getelementptr i8, ptr addrspace(5) %p, i32 %t
                store i8 0, ptr addrspace(5) %q";
    assert_faults(past, "", FaultKind::OutOfBounds);
    assert_faults("store i8 0, ptr null", "", FaultKind::OutOfBounds);
    assert_faults("store i8 0, ptr addrspace(1) %mine, align 16", "", FaultKind::Misaligned);
}

#[test]
fn atomics_and_fences_are_traced_with_their_semantics() {
    let body = r#"store i32 0, ptr addrspace(3) @lds
        %flat = addrspacecast ptr addrspace(3) @lds to ptr
        %a = atomicrmw uinc_wrap ptr %flat, i32 9 syncscope("agent-one-as") release, align 4, !amdgpu.no.remote.memory !0
        %b = cmpxchg weak ptr addrspace(1) %out, i32 0, i32 7 acq_rel acquire
        fence syncscope("workgroup") seq_cst, !mmra !1"#;
    let rest = "@lds = addrspace(3) global i32 undef\n!0 = !{}\n!1 = !{!\"amdgpu-as\", !\"local\"}";
    let trace = run(body, rest).execution.trace;
    let [_, (_, increment), (_, exchange)] = trace.accesses().collect::<Vec<_>>()[..] else {
        panic!()
    };

    let waivers = Waivers { no_remote_memory: true, ..Waivers::default() };
    let release = Atomicity::new(Order::Release, Scope::Agent);
    let atomicity = Atomicity { one_address_space: true, waivers, ..release };
    assert_eq!(increment.op, AccessOp::Rmw(RmwOp::UIncWrap));
    assert_eq!(increment.semantics, Semantics::Atomic(atomicity));
    let lane = increment.lanes[19];
    assert_eq!((lane.place, lane.seen, lane.left), (Place::Lds(0), Some(9), Some(0)));

    let atomicity =
        Atomicity { failure: Some(Order::Acquire), ..Atomicity::new(Order::AcqRel, Scope::System) };
    assert_eq!(exchange.semantics, Semantics::Atomic(atomicity));
    assert_eq!([exchange.lanes[0].left, exchange.lanes[1].left], [Some(7), None]);

    let (order, scope) = (Order::SeqCst, Scope::Workgroup);
    let fence = Fence { order, scope, one_address_space: false, spaces: Spaces::Lds };
    assert_eq!(trace.events()[3].kind, EventKind::Fence(fence, LaneMask::ALL));
}

#[test]
fn the_dmask_picks_channels_and_a_store_zeroes_the_others() {
    let body = "%image = load <8 x i32>, ptr addrspace(1) %images
        %x = and i32 %t, 7
        %y = lshr i32 %t, 3
        %data = insertelement <2 x i32> splat (i32 50), i32 %t, i32 1
        call void @llvm.amdgcn.image.store.2d.v2i32.i32(<2 x i32> %data, i32 10, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
        %back = call <2 x i32> @llvm.amdgcn.image.load.2d.v2i32.i32.v8i32(i32 12, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
        store <2 x i32> %back, ptr addrspace(1) %mine";
    let text = kernel_text(body, "").replace("%out)", "%out, ptr addrspace(1) %images)");
    let image = Image {
        dimension: Dimension::Two,
        extent: [8, 7, 1],
        levels: 1,
        channels: 4,
        channel_bytes: 4,
        number: NumberFormat::Uint,
        texels: vec![1; 8 * 7 * 16],
    };
    let mut launch = one_wave();
    launch.arguments.push(Argument::Images(vec![image]));
    let expected: Vec<_> =
        (0..64).map(|lane| Word::exact(if lane < 56 { lane << 32 } else { 0 })).collect();
    assert_eq!(words(&execute(&text, &launch).execution, 64, 8, 8), expected);
}
