//! Results, poison and open values of single instructions.

use wavesmith_device::Certainty::{self, AnyNan, AnySign, Open, Undefined, Within};
use wavesmith_device::{FaultKind, Tolerance, Word};

use crate::{assert_faults, assert_lanes, lane_words, run};

/// Each line is `%r`'s type, its bits or certainty, and instructions with `;;` between them. Anything
/// after a blank line is added to the module.
fn check(text: &str) {
    let (table, rest) = text.split_once("\n\n").unwrap_or((text, ""));
    for line in table.lines().map(str::trim) {
        let [ty, expected, body] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (before, last) = body.rsplit_once(";;").unwrap_or(("", body));
        let word = lane_words(ty, &format!("{}\n%r = {last}", before.replace(";;", "\n")), rest)[1];
        let within = (0..=u8::MAX).map(|it| Within(Tolerance::Ulps(it)));
        let mut inexact = [AnySign, AnyNan, Open, Undefined].into_iter().chain(within);
        match inexact.find(|it: &Certainty| format!("{it:?}") == expected) {
            Some(certainty) => assert_eq!(word.certainty, certainty, "{line}"),
            None => {
                assert_eq!(word, Word::exact(u64::from_str_radix(expected, 16).unwrap()), "{line}")
            }
        }
    }
}

#[test]
fn a_violated_flag_gives_poison() {
    check(
        "i8 80 add nuw i8 127, 1
         i8 Undefined add nsw i8 127, 1
         i32 Undefined add nsw i32 2147483647, %t
         i32 Undefined sub nuw i32 0, %t
         i8 80 mul nsw i8 -64, 2
         i8 Undefined mul nsw i8 64, 2
         i8 80 shl nsw i8 -1, 7
         i8 Undefined shl nuw i8 -1, 1
         i32 Undefined shl i32 %t, 32
         i32 Undefined lshr exact i32 %t, 1
         i8 Undefined sdiv exact i8 7, 2
         i32 Undefined or disjoint i32 %t, 3
         i32 Undefined zext nneg i8 -1 to i32
         float Undefined uitofp nneg i8 -1 to float
         i8 ff trunc nsw i32 -1 to i8
         i8 Undefined trunc nuw i32 256 to i8
         i1 Undefined icmp samesign ult i32 %t, -1
         i8 Undefined call i8 @llvm.abs.i8(i8 -128, i1 true)
         i8 Undefined call i8 @llvm.ctlz.i8(i8 0, i1 true)
         i32 Undefined call range(i32 2, 64) i32 @llvm.amdgcn.workitem.id.x()
         i8 0 fptoui float -0.75 to i8
         i8 80 fptosi float -128.5 to i8
         i8 Undefined fptosi float 128.0 to i8
         float Undefined fadd nnan float 0x7FF8000000000000, 1.0
         float Undefined fdiv ninf float 1.0, 0.0
         i32 Undefined extractelement <2 x i32> zeroinitializer, i32 2",
    );
}

#[test]
fn poison_and_undef_spread_only_as_far_as_they_must() {
    check(
        "i32 Undefined and i32 poison, 0
         i32 0 and i32 undef, 0
         i32 0 mul i32 undef, 0
         i8 ff or i8 undef, -1
         i32 7 select i1 true, i32 7, i32 poison
         i32 Undefined select i1 poison, i32 7, i32 7
         i32 7 select i1 undef, i32 7, i32 7
         i32 Open freeze i32 poison
         i32 1 freeze i32 %t
         i1 1 %a = and i32 undef, 3 ;; %b = add i32 %a, 4 ;; icmp ult i32 %b, 8
         i1 0 %a = shl i32 undef, 1 ;; icmp eq i32 %a, 5
         i16 9 %a = bitcast <2 x i16> <i16 9, i16 poison> to i32 ;; trunc i32 %a to i16
         i32 1 %a = insertvalue { i8, i32 } poison, i32 %t, 1 ;; extractvalue { i8, i32 } %a, 1",
    );
}

#[test]
fn integers_of_odd_and_large_widths() {
    check(
        "i32 ffffffff %a = ashr i24 -8388608, 23 ;; sext i24 %a to i32
         i64 fffffffffffffffe %a = mul i128 18446744073709551615, 18446744073709551615 ;; %b = lshr i128 %a, 64 ;; trunc i128 %b to i64
         i64 8000000000000000 %a = zext i32 %t to i65 ;; %b = add i65 %a, 18446744073709551615 ;; %c = lshr i65 %b, 1 ;; trunc i65 %c to i64
         i1 1 icmp slt i1 true, false
         i8 80 call i8 @llvm.fshl.i8(i8 255, i8 0, i8 15)
         i8 1f call i8 @llvm.fshr.i8(i8 15, i8 255, i8 15)
         i8 7f call i8 @llvm.sshl.sat.i8(i8 2, i8 6)
         i8 80 call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)
         i8 ff call i8 @llvm.scmp.i8.i32(i32 -1, i32 %t)
         i8 1 call i8 @llvm.ucmp.i8.i32(i32 -1, i32 %t)
         i1 1 %a = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 -128, i8 -1) ;; extractvalue { i8, i1 } %a, 1
         i8 5 %a = bitcast <4 x i1> <i1 true, i1 false, i1 true, i1 false> to i4 ;; zext i4 %a to i8
         i32 5 call i32 @llvm.experimental.vector.extract.last.active.v3i32(<3 x i32> <i32 4, i32 5, i32 6>, <3 x i1> <i1 true, i1 true, i1 false>, i32 9)
         i32 9 call i32 @llvm.experimental.vector.extract.last.active.v3i32(<3 x i32> <i32 4, i32 5, i32 6>, <3 x i1> zeroinitializer, i32 9)
         i32 6 %a = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> splat (i32 4), <2 x i32> <i32 1, i32 3> ;; call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %a)
         i64 1 call i64 @llvm.experimental.cttz.elts.i64.v3i1(<3 x i1> <i1 false, i1 true, i1 true>, i1 false)
         i8 8 %a = insertelement <2 x i8> <i8 1, i8 2>, i8 8, i32 %t ;; extractelement <2 x i8> %a, i32 %t",
    );
}

/// LangRef allows other NaNs too, but code that keeps this one must agree with the hardware's.
#[test]
fn a_nan_keeps_its_sign_and_payload_through_a_conversion() {
    for (ty, conversion, bits) in [
        ("float", "fpext half 0xHFE01 to float", 0xffc0_2000),
        ("half", "fptrunc float 0xFFF8040000000000 to half", 0xfe01),
    ] {
        let word = lane_words(ty, &format!("%r = {conversion}"), "")[1];
        assert_eq!(word, Word { bits, certainty: AnyNan }, "{conversion}");
    }
}

#[test]
fn high_and_carryless_products() {
    check(
        "i8 fe call i8 @llvm.umulh.i8(i8 -1, i8 -1)
         i8 0 call i8 @llvm.smulh.i8(i8 -1, i8 -1)
         i8 40 call i8 @llvm.smulh.i8(i8 -128, i8 -128)
         i8 c0 call i8 @llvm.smulh.i8(i8 127, i8 -128)
         i32 ffffffff call i32 @llvm.smulh.i32(i32 -5, i32 %t)
         i64 fffffffffffffffe call i64 @llvm.umulh.i64(i64 -1, i64 -1)
         i64 4 %a = call i128 @llvm.umulh.i128(i128 -1, i128 5) ;; trunc i128 %a to i64
         i64 ffffffffffffffff %a = call i96 @llvm.smulh.i96(i96 -1, i96 5) ;; trunc i96 %a to i64
         i8 5 call i8 @llvm.clmul.i8(i8 3, i8 3)
         i8 80 call i8 @llvm.clmul.i8(i8 -128, i8 -1)
         i8 a4 call i8 @llvm.pdep.i8(i8 13, i8 180)
         i8 d call i8 @llvm.pext.i8(i8 167, i8 180)",
    );
}

#[test]
fn floats_mark_what_the_language_leaves_open() {
    check(
        "float AnyNan fdiv float 0.0, 0.0
         float ffc00001 fneg float +nan(0x1)
         float AnyNan %a = sitofp i32 %t to float ;; %b = fsub float 0.0, %a ;; call float @llvm.sqrt.f32(float %b)
         double 3fd5555555555555 %a = uitofp i32 %t to double ;; fdiv double %a, 3.0
         i1 1 %a = fdiv float 0.0, 0.0 ;; fcmp uno float %a, 1.0
         i8 Open %a = fdiv float 0.0, 0.0 ;; %b = bitcast float %a to i32 ;; trunc i32 %b to i8
         float 3f800000 %a = fdiv float 0.0, 0.0 ;; call float @llvm.minnum.f32(float %a, float 1.0)
         float AnySign call float @llvm.minnum.f32(float 0.0, float -0.0)
         float 80000000 call float @llvm.minimumnum.f32(float 0.0, float -0.0)
         float AnyNan call float @llvm.maximum.f32(float +qnan, float 1.0)
         float Open call float @llvm.maxnum.f32(float +snan(0x1), float 1.0)
         i1 1 %a = fsub nsz float 1.0, 1.0 ;; fcmp oeq float %a, 0.0
         float AnySign %a = fsub nsz float 1.0, 1.0 ;; fdiv float 1.0, %a
         float 40000000 %a = fsub nsz float 1.0, 1.0 ;; fadd float 2.0, %a
         float 0 %a = fsub nsz float 1.0, 1.0 ;; call float @llvm.fabs.f32(float %a)
         i32 Open %c = freeze i1 undef ;; select i1 %c, i32 -1, i32 -8388608
         i32 Open %a = freeze i32 undef ;; %b = and i32 %a, 8388607 ;; or i32 %b, 2139095040
         float Open %a = fdiv float 0.0, 0.0 ;; %c = freeze i1 undef ;; select i1 %c, float %a, float +inf
         float Open fdiv arcp float 1.0, 3.0
         float Within(Ulps(3)) fdiv float 1.0, 3.0, !fpmath !0
         float Open fdiv float 1.0, 3.0, !fpmath !{float 400.0}
         float Open fdiv afn float 1.0, 3.0, !fpmath !0
         float Open call float @llvm.fpbuiltin.fdiv.f32(float 1.0, float 3.0)
         float 40c00000 fmul contract float 2.0, 3.0
         float Within(Ulps(1)) fmul contract float f0x3F800001, f0x3F800001
         float Open call float @llvm.fmuladd.f32(float f0x3F800001, float f0x3F800001, float f0xBF800002)
         float 28800000 call float @llvm.fma.f32(float f0x3F800001, float f0x3F800001, float f0xBF800002)
         float Within(Ulps(1)) call float @llvm.amdgcn.rcp.f32(float 2.0)
         float Open call float @llvm.amdgcn.rcp.f32(float f0x7F000000)
         float Open call afn float @llvm.exp2.f32(float 2.0)
         float Open call float @llvm.log.f32(float 2.0)
         float Open call float @llvm.sin.f32(float 2.0)

         !0 = !{float 2.5}",
    );
}

#[test]
fn an_error_is_carried_for_as_long_as_it_bounds_the_result() {
    let third = "%a = call float @llvm.amdgcn.rcp.f32(float 3.0)";
    let cases = [
        ("float Within(Ulps(1))", "fmul float %a, -4.0"),
        ("float Within(Ulps(2))", "fadd contract float %a, 0x3FB99999A0000000"),
        ("float Within(Ulps(16))", "fsub float %a, 0.3125"),
        (
            "float Within(Ulps(1))",
            "store float %a, ptr addrspace(3) @v ;; load float, ptr addrspace(3) @v",
        ),
        ("float 4b000000", "fadd float %a, 8388608.0"),
        ("float Open", "fsub float %a, %a"),
        ("float Open", "fadd reassoc float %a, 1.0"),
        ("float Open", "frem float %a, 0.25"),
        ("i1 1", "fcmp olt float %a, 0.5"),
        ("i1 Open", "fcmp oeq float %a, %a"),
        ("i8 5", "%b = fmul float %a, 16.0 ;; fptoui float %b to i8"),
        ("i8 Open", "%b = fmul float %a, 3.0 ;; fptoui float %b to i8"),
    ];
    for (expected, body) in cases {
        check(&format!("{expected} {third} ;; {body}\n\n@v = addrspace(3) global float undef"));
    }
}

#[test]
fn float_literals_and_conversions() {
    check(
        "float 3dcccccd fadd float 0x3FB99999A0000000, 0.0
         float 3dcccccd fadd float 1.000000e-01, 0.0
         float 7f800000 fneg float -inf
         float 7f800007 bitcast i32 bitcast (float 0x7FF00000E0000000 to i32) to float
         half 34cd fadd half 3.000490e-01, 0xH0000
         bfloat 3e9a fptrunc float 0x3FD3333340000000 to bfloat
         half 7c00 uitofp i32 65520 to half
         float 5f800000 uitofp i64 -1 to float
         float 1 call float @llvm.ldexp.f32.i32(float 1.5, i32 -150)
         i32 ffffff6c call i32 @llvm.amdgcn.frexp.exp.i32.f32(float f0x00000001)
         float 3f7fffff call float @llvm.amdgcn.fract.f32(float -1.000000e-30)
         float 40000000 call float @llvm.amdgcn.fmed3.f32(float 3.0, float 1.0, float 2.0)
         i1 1 call i1 @llvm.is.fpclass.f32(float f0x80000001, i32 16)
         double 3fe45f306dc9c882 call double @llvm.amdgcn.trig.preop.f64(double 1.0, i32 0)
         double 3c94a7f09d5f47d4 call double @llvm.amdgcn.trig.preop.f64(double 1.0, i32 1)
         i8 7f call i8 @llvm.fptosi.sat.i8.f32(float 300.0)",
    );
}

#[test]
fn amdgcn_integer_intrinsics() {
    check(
        "i32 ff0088 call i32 @llvm.amdgcn.perm(i32 287454020, i32 1432778632, i32 185404416)
         i32 44556677 call i32 @llvm.amdgcn.alignbyte(i32 287454020, i32 1432778632, i32 5)
         i32 fffffff8 call i32 @llvm.amdgcn.sbfe.i32(i32 128, i32 4, i32 4)
         i32 0 call i32 @llvm.amdgcn.ubfe.i32(i32 -1, i32 4, i32 32)
         i32 fffffffd call i32 @llvm.amdgcn.mul.i24.i32(i32 16777215, i32 3)
         i32 2fffffd call i32 @llvm.amdgcn.mul.u24(i32 -1, i32 3)
         i32 6 call i32 @llvm.amdgcn.sdot4(i32 -1, i32 16843009, i32 10, i1 false)
         i32 ffffffff call i32 @llvm.amdgcn.udot2(<2 x i16> splat (i16 -1), <2 x i16> splat (i16 -1), i32 0, i1 true)
         i32 3f9 call i32 @llvm.amdgcn.sad.u8(i32 -1, i32 16843009, i32 1)",
    );
}

#[test]
fn both_spellings_of_the_denormal_mode_flush() {
    let body = "%r = fmul float 0x3810000000000000, 0.5";
    assert_lanes("float", body, "", |_| 0x40_0000);
    for mode in [
        r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
        "denormal_fpenv(float: preservesign)",
    ] {
        let word = lane_words("float", body, &format!("attributes #0 = {{ nounwind {mode} }}"))[0];
        assert_eq!(word, Word { bits: 0, certainty: Open });
    }
}

#[test]
fn the_denormal_mode_of_each_type_holds() {
    let products = [
        ("float", "%r = fmul float 0x3810000000000000, 0.5"),
        ("double", "%r = fmul double 0x0010000000000000, 0.5"),
        ("half", "%r = fmul half 0xH0400, 0xH3800"),
    ];
    for (mode, flushes) in [
        (r#""denormal-fp-math"="preserve-sign""#, [true, true, true]),
        (
            r#""denormal-fp-math"="positive-zero,ieee" "denormal-fp-math-f32"="ieee""#,
            [false, true, true],
        ),
        (r#""denormal-fp-math"="ieee,ieee""#, [false, false, false]),
        ("denormal_fpenv(preservesign, float: ieee)", [false, true, true]),
        ("denormal_fpenv(dynamic)", [true, true, true]),
        ("denormal_fpenv(float: preservesign|ieee)", [true, false, false]),
    ] {
        let attributes = format!("attributes #0 = {{ {mode} }}");
        let is_open = |(ty, body)| lane_words(ty, body, &attributes)[0].certainty == Open;
        assert_eq!(products.map(is_open), flushes, "{mode}");
    }
}

#[test]
fn a_callee_runs_in_the_mode_of_its_kernel() {
    let certainty = |kernel: &str, callee: &str| {
        let rest = format!(
            "define double @f() {callee} {{\n%r = fmul double 0x0010000000000000, 0.5\nret double %r\n}}
             attributes #0 = {{ {kernel} }}"
        );
        lane_words("double", "%r = call double @f()", &rest)[0].certainty
    };
    assert_eq!(certainty("", "denormal_fpenv(dynamic)"), Certainty::Exact);
    assert_eq!(certainty("denormal_fpenv(preservesign)", "denormal_fpenv(dynamic)"), Open);
    assert_eq!(certainty("denormal_fpenv(preservesign)", ""), Open);
}

#[test]
fn any_rounding_may_be_contracted_away() {
    check(
        "float Within(Ulps(1)) call contract float @llvm.sqrt.f32(float 2.0)
         float 40400000 call contract float @llvm.sqrt.f32(float 9.0)
         float Within(Ulps(1)) fdiv contract float 1.0, 3.0
         float 3e800000 fdiv contract float 1.0, 4.0
         float 7f800000 fdiv contract float 1.0, 0.0
         double Within(Ulps(1)) fadd contract double 1.0, 1.0e-30
         double 4008000000000000 fadd contract double 1.0, 2.0
         float Within(Ulps(1)) fptrunc contract double 0.1 to float
         float Within(Ulps(1)) call contract float @llvm.fma.f32(float 3.0, float 5.0, float f0x00800000)
         float 41800000 call contract float @llvm.fma.f32(float 3.0, float 5.0, float 1.0)",
    );
}

#[test]
fn a_forbidden_class_gives_poison_wherever_it_is_stated() {
    check(
        "float Undefined call float @positive(float -1.0)
         float 3f800000 call float @positive(float 1.0)
         float Undefined call float @finite(float +inf)
         float Undefined call float @same(float nofpclass(zero) -0.0)
         float 80000000 call float @same(float nofpclass(pzero sub) -0.0)
         float Undefined call nofpclass(all) float @same(float 1.0)
         float Undefined %a = fdiv float 0.0, 0.0 ;; call nofpclass(nan) float @llvm.fabs.f32(float %a)
         float Open %a = fdiv float 0.0, 0.0 ;; call float @same(float nofpclass(snan) %a)
         float Undefined load float, ptr addrspace(1) %mine, !nofpclass !0
         i32 Undefined call range(i32 5, 9) i32 @one()

         define float @positive(float nofpclass(ninf nnorm nsub nzero) %x) {\nret float %x\n}
         define nofpclass(nan inf) float @finite(float %x) {\nret float %x\n}
         define float @same(float %x) {\nret float %x\n}
         define i32 @one() {\nret i32 1\n}
         !0 = !{i32 96}",
    );
}

#[test]
fn padding_is_zeros_in_an_integer_and_undef_in_an_aggregate() {
    let mine = "ptr addrspace(1) %mine";
    check(
        &format!(
            "i1 1 store i8 1, {mine} ;; load i1, {mine}
             i1 Undefined store i8 3, {mine} ;; load i1, {mine}
             i8 1 store i8 -1, {mine} ;; store i1 true, {mine} ;; load i8, {mine}
             i8 9 store <4 x i1> <i1 1, i1 0, i1 0, i1 1>, {mine} ;; load i8, {mine}
             i8 2 store i8 9, {mine} ;; %a = load <2 x i2>, {mine} ;; %b = extractelement <2 x i2> %a, i32 1 ;; zext i2 %b to i8
             i8 Undefined store {{ i8, i16 }} {{ i8 1, i16 2 }}, {mine} ;; %a = getelementptr i8, {mine}, i32 1 ;; load i8, ptr addrspace(1) %a
             i16 2 store {{ i8, i16 }} {{ i8 1, i16 2 }}, {mine} ;; %a = load {{ i8, i16 }}, {mine}, !noundef !{{}} ;; extractvalue {{ i8, i16 }} %a, 1
             i32 7 store i32 7, {mine} ;; %a = load b32, {mine} ;; bitcast b32 %a to i32"
        ));
}

#[test]
fn modf_splits_a_number_and_keeps_its_sign() {
    let modf = "%a = call { float, float } @llvm.modf.f32(float";
    let part = ";; extractvalue { float, float } %a,";
    check(&format!(
        "float bf000000 {modf} -2.5) {part} 0
             float c0000000 {modf} -2.5) {part} 1
             float 80000000 {modf} -2.0) {part} 0
             float 80000000 {modf} -inf) {part} 0"
    ));
}

#[test]
fn a_masked_element_is_not_touched() {
    let odd =
        "%odd = trunc i32 %t to i1\n%mask = insertelement <2 x i1> <i1 1, i1 0>, i1 %odd, i32 1";
    let store = "call void @llvm.masked.store.v2i32.p1(<2 x i32> <i32 3, i32 5>, ptr addrspace(1) %mine, i32 4, <2 x i1> %mask)";
    let body = format!("{odd}\n{store}\n%r = load i64, ptr addrspace(1) %mine");
    assert_lanes("i64", &body, "", |lane| 3 | (lane % 2 * 5) << 32);
    // The pointer of an element that is masked may lead nowhere.
    let gather = "%far = select i1 %odd, ptr addrspace(1) %mine, ptr addrspace(1) null
        %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %mine, i32 0
        %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %far, i32 1
        %v = call <2 x i32> @llvm.masked.gather.v2i32.v2p1(<2 x ptr addrspace(1)> align 4 %both, <2 x i1> %mask, <2 x i32> splat (i32 9))
        %r = extractelement <2 x i32> %v, i32 1";
    assert_lanes("i32", &format!("{odd}\n{store}\n{gather}"), "", |lane| [9, 3][lane as usize % 2]);
}

#[test]
fn immediate_undefined_behaviour_is_a_fault() {
    let callee = "define void @f(i32 noundef %x) {\nret void\n}\ndefine i32 @g() {\nret i32 undef\n}
        define void @v(<4 x i32> %x) {\nret void\n}\ndefine void @p(ptr addrspace(1) %x) {\nret void\n}";
    for body in [
        "%r = udiv i32 1, %t",
        "%r = srem i8 -128, -1",
        "%r = udiv i32 1, poison",
        "br i1 poison, label %a, label %a\na:",
        "br i1 undef, label %a, label %a\na:",
        "unreachable\na:",
        "store i8 0, ptr poison",
        "call void @f(i32 noundef undef)",
        "%r = call noundef i32 @g()",
        "%r = call noundef i8 @llvm.ctlz.i8(i8 0, i1 true)",
        "%r = call float @llvm.fabs.f32(float noundef nofpclass(norm) 1.0)",
        "call void @llvm.assume(i1 false)",
        "call void @v(<3 x i32> zeroinitializer)",
        "%odd = getelementptr i8, ptr addrspace(1) %mine, i32 1
         call void @p(ptr addrspace(1) noundef align 4 %odd)",
    ] {
        assert_faults(body, callee, FaultKind::Undefined);
    }
}

#[test]
fn a_branch_on_an_open_value_goes_on_and_is_remembered() {
    let run = run("%c = freeze i1 poison\nbr i1 %c, label %a, label %a\na:", "");
    assert_eq!(run.execution.halt, None);
    assert_eq!(run.relied_on_open_value, Some(wavesmith_device::Site(3)));
}

#[test]
fn only_what_is_documented_is_exact() {
    check(
        "i32 11c83344 call i32 @llvm.amdgcn.cvt.pk.u8.f32(float 200.0, i32 6, i32 287454020)
         i64 c000000000000033 call i64 @llvm.amdgcn.s.bitreplicate(i32 2147483653)
         i32 Undefined extractelement <4 x i32> splat (i32 7), i32 undef
         i32 7 %i = and i32 undef, 3 ;; extractelement <4 x i32> splat (i32 7), i32 %i
         i32 Open call i32 @llvm.amdgcn.cvt.pk.u8.f32(float 0.5, i32 0, i32 0)
         i1 1 %a = fdiv float 0.0, 0.0 ;; call i1 @llvm.is.fpclass.f32(float %a, i32 3)
         i1 Open %a = fdiv float 0.0, 0.0 ;; call i1 @llvm.is.fpclass.f32(float %a, i32 1)
         i32 4 %i = add i64 1, 4294967296 ;; %p = getelementptr i32, ptr addrspace(3) null, i64 %i ;; ptrtoint ptr addrspace(3) %p to i32
         i32 Undefined %i = add i64 1, 4294967296 ;; %p = getelementptr inbounds i32, ptr addrspace(3) null, i64 %i ;; ptrtoint ptr addrspace(3) %p to i32",
    );
}
