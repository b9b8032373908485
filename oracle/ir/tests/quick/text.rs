//! Reading text: what is tolerated, what is refused, and what a module reports about itself.

use wavesmith_device::{Argument, Order, Schedule, Site, Stop};
use wavesmith_ir::{KernelError, LaunchError, MAX_NESTING, Module, ParameterKind};

use crate::{assert_lanes, execute, kernel_text, one_wave, run, stop, words};

fn digest(text: &str) -> u64 {
    Module::parse(text).unwrap().kernel("k").unwrap().digest()
}

#[test]
fn what_a_newer_llvm_might_add_is_ignored() {
    let body = r#"#dbg_value(i32 %t, !1, !DIExpression(), !2)
        %a = add novel i32 %t, 1, !novel !{!"x"}, !dbg !1 ; a "comment (
        %r = tail call novel(a: b) i32 @llvm.umin.i32(i32 novel %a, /* (a; "b */ i32 align 4 9) #7 [ "novel"(i32 0) ]"#;
    let rest = "attributes #0 = { novel(a, b) \"x\"=\"y\" }\nnovel = 1\n!1 = distinct !DILocation(line: 1)";
    assert_lanes("i32", body, rest, |lane| (lane + 1).min(9));
}

#[test]
fn an_unknown_construct_stops_only_an_execution_that_reaches_it() {
    for (instruction, construct) in [
        ("%x = novel i32 %t", "instruction novel"),
        ("%x = trunc i256 0 to i32", "type i256"),
        ("%x = call i32 @llvm.novel.i32.p0(i32 %t)", "intrinsic llvm.novel"),
        (r#"%x = call i32 asm "v_novel $0, 1", "=v"()"#, "inline assembly"),
        (
            r#"%x = call i32 asm "v_mov_b32 $0, $1", "=v,I"(<2 x i16> splat (i16 1))"#,
            "inline assembly",
        ),
    ] {
        let branch =
            format!("label %a, label %b\na:\n{instruction}\n%y = add i32 %x, 1\nbr label %b\nb:");
        let stop = |taken: bool| stop(&format!("br i1 {taken}, {branch}"), "");
        assert_eq!([stop(false), stop(true)], [None, Some(Stop::Unsupported(construct.into()))]);
    }
}

#[test]
fn ill_typed_ir_is_invalid_at_its_line() {
    for body in [
        "%x = icmp ugt float 1.0, 2.0",
        "%x = add i64 %t, 1",
        "%x = fadd i32 %t, %t",
        "%x = zext i32 %t to i16",
        "%x = bitcast i32 %t to double",
        "%x = add i32 %missing, 1",
        "%t = add i32 1, 1",
        "%x = atomicrmw umax ptr addrspace(1) %out, float 1.0 monotonic",
        "%x = getelementptr i8, ptr addrspace(8) null, i32 %t",
        "br label %missing",
    ] {
        let module = Module::parse(&kernel_text(body, "")).unwrap();
        let error = module.kernel("k").unwrap_err();
        assert!(matches!(error, KernelError::Invalid { line: 5, .. }), "{body}: {error}");
    }
}

#[test]
fn text_that_is_no_module_is_refused_with_its_line() {
    for (text, line) in [
        ("\nint main() {}", 2),
        ("define void @f() {\nret void", 1),
        ("\n\n@s = global c\"", 3),
        ("@a = (", 1),
    ] {
        assert_eq!(Module::parse(text).unwrap_err().line, line, "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| {
        format!("%p = alloca {}i8{}, addrspace(5)", "[1 x ".repeat(depth), "]".repeat(depth))
    };

    let too_deep = Some(Stop::Unsupported(format!("nesting deeper than {MAX_NESTING}")));
    assert_eq!(stop(&nested(MAX_NESTING), ""), None);
    assert_eq!(stop(&nested(100_000), ""), too_deep);
    assert_eq!(stop("%p = alloca %T, addrspace(5)", "%T = type { %T }"), too_deep);
    let sum =
        format!("store i32 {}1{}, ptr null", "add (i32 1, i32 ".repeat(10_000), ")".repeat(10_000));
    assert_eq!(stop(&sum, ""), too_deep);
}

#[test]
fn the_digest_follows_meaning_and_not_spelling() {
    let text = |number, node, cpu| {
        let body =
            format!("%x = atomicrmw add ptr addrspace(1) %out, i32 {number} monotonic, {node}");
        kernel_text(&body, &format!("attributes #0 = {{ \"target-cpu\"=\"{cpu}\" }}"))
    };
    let plain = text(1, "!tbaa !1", "gfx900");
    let other_kernel = "define amdgpu_kernel void @other() {\nret void\n}\n";
    let with_other = format!("{other_kernel}{}", text(1, "!tbaa !9", "gfx90a"));
    assert_eq!(digest(&plain), digest(&with_other));
    assert_eq!(digest(&plain), digest(&format!("\u{feff}{}", plain.replace('\n', "\r\n"))));
    assert_ne!(digest(&plain), digest(&text(2, "!tbaa !1", "gfx900")));
    assert_ne!(digest(&plain), digest(&text(1, "!amdgpu.no.remote.memory !1", "gfx900")));
}

#[test]
fn a_kernel_describes_its_sites_and_functions() {
    let rest = "define internal void @helper(ptr %p) #1 {
                  %x = atomicrmw fadd ptr %p, float 1.0 acquire
                  ret void
                }
                declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2
                declare void @unused()
                attributes #1 = { nosync memory(read, argmem: readwrite) }
                attributes #2 = { argmemonly readonly }
                attributes #3 = { convergent }";
    let module = Module::parse(&kernel_text("call void @helper(ptr null) #3", rest)).unwrap();
    let kernel = module.kernel("k").unwrap();
    let operations = [0, 2, 4].map(|site| kernel.operation(Site(site)));
    assert_eq!(operations, ["llvm.amdgcn.workitem.id.x", "call", "atomicrmw fadd"]);
    assert_eq!((kernel.line(Site(2)), kernel.text(Site(2))), (5, "call void @helper(ptr null) #3"));

    let [entry, helper, id] = &kernel.functions()[..] else { panic!() };
    let call = &entry.calls[1];
    assert_eq!((call.site, call.callee), (Some(Site(2)), "helper"));
    assert!(call.attributes.has("convergent") && helper.has_attribute("nosync"));
    assert!(helper.memory().may_write && !helper.memory().arguments_only);
    assert_eq!(helper.atomics, [Order::Acquire]);
    assert_eq!(helper.parameter_types, ["ptr"]);
    assert_eq!((id.return_type, id.memory().may_read, id.memory().may_write), ("i32", true, false));
    assert_eq!(module.functions().len(), 4);
}

#[test]
fn a_launch_must_fit_the_parameters() {
    let text =
        kernel_text("%r = load i64, ptr addrspace(4) %s\nstore i64 %r, ptr addrspace(1) %mine", "")
            .replace("%out)", "%out, i8 %small, ptr addrspace(4) byref({ i64, i8 }) align 8 %s)");
    let module = Module::parse(&text).unwrap();
    let kernel = module.kernel("k").unwrap();
    assert_eq!(kernel.parameters()[2].kind, ParameterKind::Value { size: 16 });
    let mut launch = one_wave();
    let error = |launch: &_| kernel.execute(launch, Schedule::InOrder, 1).unwrap_err();
    assert_eq!(error(&launch), LaunchError::ArgumentCount { expected: 3, given: 1 });
    launch.arguments.extend([Argument::Value(vec![1]), Argument::Value(vec![7; 9])]);
    assert_eq!(error(&launch), LaunchError::ArgumentSize { index: 2, expected: 16, given: 9 });
    launch.arguments[2] = Argument::Value(vec![7; 16]);
    assert_eq!(words(&execute(&text, &launch).execution, 1, 8, 8)[0].bits, 0x0707_0707_0707_0707);
}

#[test]
fn coverage_names_only_what_was_executed() {
    let body = "%old = atomicrmw volatile fadd ptr addrspace(1) %mine, float 1.0 monotonic
        %mask = tail call i64 @llvm.amdgcn.ballot.i64(i1 true)
        br i1 true, label %end, label %never
      never:
        %sum = add i32 %t, 1
        br label %end
      end:";
    let intrinsics = ["llvm.amdgcn.ballot", "llvm.amdgcn.workitem.id.x"];
    let expected = ["atomicrmw fadd", "br", "getelementptr", "ret"].into_iter().chain(intrinsics);
    assert_eq!(run(body, "").operations, expected.map(String::from).collect());
}

#[test]
fn symbols_are_demangled_to_the_names_in_the_source() {
    let module = |symbol| Module::parse(&format!("declare void @{symbol}()")).unwrap();
    for (symbol, builtin) in [
        ("_Z28__spirv_SubgroupShuffleINTELIDF16_ET_S0_j", Some("SubgroupShuffleINTEL")),
        ("_Z18__spirv_ImageFetchIDv4_f14ocl_image2d_roDv2_iET_T0_T1_", Some("ImageFetch")),
        (
            "_Z18__spirv_AtomicIAddPU3AS1jN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEj",
            Some("AtomicIAdd"),
        ),
        ("_Z17__spirv_AtomicXorS9_?", Some("AtomicXor")),
        ("_ZN4sycl11__spirv_fooEv", None),
    ] {
        let expected = builtin.map(|it| format!("__spirv_{it}"));
        assert_eq!(module(symbol).functions()[0].spirv_builtin(), expected);
    }
    for (symbol, name) in [
        ("_ZTS1k", Some("k")),
        ("_ZTSN2k12k1E", Some("k1")),
        ("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E4Copy", Some("Copy")),
        ("_ZTSZ6launchRN4sycl3_V17handlerEEUlvE_", None),
        ("_ZTS4CopyIN2ns3BarEE", None),
    ] {
        assert_eq!(module(symbol).source_name(symbol).as_deref(), name);
    }
}
