//! Bugs planted in IR, on an input that is nearly all zeros as a reduced one is.

use wavesmith_device::{Argument, Buffer, Execution, Launch, Schedule, Shape};
use wavesmith_generator::syntax::Scalar;
use wavesmith_ir::Module;

use super::*;
use crate::Setup;

struct IrTrial(Setup, Execution);

impl Trial for IrTrial {
    fn setup(&self) -> &Setup {
        &self.0
    }

    fn reference(&self) -> &Execution {
        &self.1
    }
}

/// A kernel that loads `%x` and `%y`, runs `body`, and stores `%r`.
fn kernel(ty: &str, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr %out, ptr %xs, ptr %ys) {{
        entry:
          %slot = alloca {ty}, addrspace(5)
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %px = getelementptr {ty}, ptr %xs, i32 %t
          %x = load {ty}, ptr %px
          %py = getelementptr {ty}, ptr %ys, i32 %t
          %y = load {ty}, ptr %py
          {body}
          %pr = getelementptr {ty}, ptr %out, i32 %t
          store {ty} %r, ptr %pr
          ret void
        }}
        define i32 @twice(i32 %a) {{
          %b = shl i32 %a, 1
          ret i32 %b
        }}"
    )
}

/// Replaces `from` by `to` in the kernel, and searches on an input in which `%y` is 0.
fn planted(
    ty: &str,
    body: &str,
    (from, to): (&str, &str),
    x: u32,
    has_right: bool,
) -> Option<WrongInstruction> {
    let text = kernel(ty, body);
    let modules = [text.clone(), text.replace(from, to)].map(|it| Module::parse(&it).unwrap());
    let [right, wrong] = modules.each_ref().map(|it| it.kernel("k").unwrap());
    let buffer = |word: u32| Argument::Buffer(Buffer::new(word.to_le_bytes().repeat(64)));
    let launch = Launch { shape: Shape::linear(1, 64), arguments: [0, x, 0].map(buffer).into() };
    let reference = right.execute(&launch, Schedule::InOrder, 10_000).unwrap().execution;
    let element = if ty == "float" { Scalar::F32 } else { Scalar::I32 };
    let outputs = ["out", "xs", "ys"].into_iter().map(|name| (name.into(), element, 4));
    let setup = Setup::new(0, (launch, &reference), Schedule::InOrder, 10_000, outputs);
    let [right, wrong] = [right, wrong].map(|it| Code::Ir(it.observable().unwrap()));
    search(&IrTrial(setup, reference), has_right.then_some(&right), &wrong)
}

/// Checks that the edited instruction is marked, and gives its values.
#[track_caller]
fn marks(ty: &str, body: &str, edit: (&str, &str), x: u32) -> Option<Values> {
    let found = planted(ty, body, edit, x, true).unwrap();
    assert!(found.text.contains(edit.1), "{found:#?}");
    assert_eq!(found.reason.confidence, Confidence::Confirmed, "{found:#?}");
    found.values
}

fn conditions(values: Option<Values>) -> Vec<Condition> {
    values.unwrap().conditions.into_iter().collect()
}

#[test]
fn a_wrong_opcode_is_marked_with_its_values() {
    let body = "%a = add i32 %y, 3\n %b = sub i32 %a, %x\n %r = xor i32 %b, %t";
    let values = marks("i32", body, ("sub i32", "mul i32"), 129).unwrap();
    let operand = |name: &str, value: &str| Operand { name: name.into(), value: value.into() };
    let expected = Values {
        thread: "lane 0 of wave 0 of group 0".into(),
        inputs: vec![operand("%a", "3 (0x00000003)"), operand("%x", "129 (0x00000081)")],
        actual: operand("%b", "387 (0x00000183)"),
        expected: Some("-126 (0xffffff82)".into()),
        implements: Some("%b = sub i32 %a, %x".into()),
        conditions: [].into(),
    };
    assert_eq!(values, expected);
}

#[test]
fn the_slice_goes_through_memory_calls_and_loops() {
    let spilled = "%a = add i32 %x, %y\n store i32 %a, ptr addrspace(5) %slot
        %b = load i32, ptr addrspace(5) %slot\n %r = call i32 @twice(i32 %b)";
    marks("i32", spilled, ("add i32", "and i32"), 1);
    marks("i32", spilled, ("shl i32", "lshr i32"), 1);
    let looped = "%n = and i32 %t, 3\n br label %loop\n loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n %sum = phi i32 [ %y, %entry ], [ %r, %loop ]
        %r = xor i32 %sum, %x\n %next = add i32 %i, 1\n %more = icmp ult i32 %i, %n
        br i1 %more, label %loop, label %end\n end:";
    marks("i32", looped, ("xor i32", "or i32"), 1);
    marks("i32", looped, ("icmp ult", "icmp ule"), 1);
    // This loop never ends.
    marks("i32", looped, ("add i32 %i, 1", "add i32 %i, 0"), 1);
}

#[test]
fn a_wrong_branch_or_comparison_is_marked() {
    let body = "%less = icmp slt i32 %x, %y\n br i1 %less, label %then, label %end
        then:\n %a = add i32 %x, 7\n br label %end
        end:\n %r = phi i32 [ %a, %then ], [ %y, %entry ]";
    assert_eq!(marks("i32", body, ("label %then, label %end", "label %end, label %then"), 0), None);
    marks("i32", body, ("icmp slt", "icmp sle"), 0);
}

#[test]
fn a_fault_is_traced_to_the_address() {
    let body =
        "%i = and i32 %x, 63\n %p = getelementptr i32, ptr %ys, i32 %i\n %r = load i32, ptr %p";
    marks("i32", body, ("and i32", "or i32"), 0x10000);
}

#[test]
fn a_corner_case_is_told_from_a_general_fault_on_the_same_input() {
    const NAN: u32 = 0x7fc0_0000;
    let body = "%a = call float @llvm.maxnum.f32(float %x, float 1.0)\n %r = fadd float %a, %y";
    assert_eq!(
        conditions(marks("float", body, ("maxnum", "maximum"), NAN)),
        [Condition::NanOperand]
    );
    let general = ("call float @llvm.maxnum.f32(float %x, float 1.0)", "fmul float %x, 2.0");
    assert_eq!(conditions(marks("float", body, general, NAN)), []);
}

#[test]
fn a_wrong_zero_is_marked_where_it_arises() {
    let body = "%a = fsub float 0.0, %x\n %r = fdiv float 1.0, %a";
    let values = marks("float", body, ("fsub float 0.0, %x", "fneg float %x"), 0);
    assert_eq!(conditions(values), [Condition::SignOfZero]);
}

#[test]
fn a_lost_extension_and_new_poison_have_their_conditions() {
    let body = "%byte = trunc i32 %x to i8\n %a = sext i8 %byte to i32\n %r = add i32 %a, %y";
    assert_eq!(
        conditions(marks("i32", body, ("sext", "zext"), 0x82)),
        [Condition::MissingSignExtension]
    );
    assert_eq!(
        conditions(marks("i32", body, ("%a, %y", "%a, poison"), 0)),
        [Condition::UndefinedOperand]
    );
}

#[test]
fn without_right_ir_a_mark_is_only_likely() {
    let found = planted("i32", "%r = add i32 %x, 5", ("add i32", "sub i32"), 1, false).unwrap();
    assert_eq!(
        (found.text.as_str(), found.reason.confidence),
        ("%r = sub i32 %x, 5", Confidence::Likely)
    );
    assert_eq!(found.values.unwrap().expected.unwrap(), "6 (0x00000006)");
}

#[test]
fn a_wrong_constant_marks_its_store_and_right_code_marks_nothing() {
    let body = "%r = add i32 2, 3";
    let found = planted("i32", body, ("store i32 %r", "store i32 9"), 0, true).unwrap();
    assert_eq!(found.text, "store i32 9, ptr %pr");
    assert_eq!(planted("i32", body, ("2, 3", "3, 2"), 0, true), None);
}
