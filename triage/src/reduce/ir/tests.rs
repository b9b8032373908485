use proptest::prelude::*;
use wavesmith_ir_edit::uses;

use super::*;

const KERNEL: &str = r"define amdgpu_kernel void @k(ptr addrspace(1) %0, i32 %1, ptr %2) {
  %4 = alloca i32, align 4, addrspace(5)
  store i32 %1, ptr addrspace(5) %4, align 4
  %5 = load i32, ptr addrspace(5) %4, align 4
  switch i32 %5, label %9 [
    i32 1, label %6
    i32 2, label %9
  ]

6:
  %7 = call i32 @helper(i32 %5)
  %8 = udiv exact i32 %7, %5
  br label %9

9:
  %10 = phi i32 [ 3, %3 ], [ 3, %3 ], [ %8, %6 ]
  store i32 %10, ptr addrspace(1) %0, align 4, !tbaa !0
  ret void
}
define internal i32 @helper(i32 %x) {
  ret i32 %x
}
!0 = !{}
";

/// The smallest form of the kernel that matches `needed`.
fn reduced(needed: &str, batch_size: usize) -> String {
    let needed = regex::Regex::new(needed).unwrap();
    let test = |batch: &[String]| Ok(batch.iter().map(|it| needed.is_match(it)).collect());
    reduce_ir(KERNEL, "k", batch_size, test).unwrap().pop().unwrap()
}

#[test]
fn only_what_the_test_needs_is_kept() {
    let expected = "define amdgpu_kernel void @k(ptr addrspace(1) %i0, i32 %i1) {\ni3:\n  \
                    %i8 = udiv i32 0, %i1\n  store i32 %i8, ptr addrspace(1) %i0, align 4\n  \
                    ret void\n}\n";
    for batch_size in [1, 24] {
        assert_eq!(reduced(r"udiv.*, %(?s:.*)store i32 %", batch_size), expected);
    }
}

#[test]
fn a_phi_keeps_one_entry_for_each_edge() {
    let ir = reduced(r"phi i32 \[ 3", 1);
    assert!(ir.contains("phi i32 [ 3, %i3 ]\n") && !ir.contains("@helper"), "{ir}");
}

#[test]
fn an_operand_has_the_last_type_before_it() {
    let typed = |text| Vec::from_iter(uses(text).iter().map(|it| format!("{} {}", it.ty, it.name)));
    assert_eq!(typed("add <2 x i8> <i8 1, i8 2>, %a"), ["<2 x i8> %a"]);
    assert_eq!(typed("call i8 @f(ptr byval(i32) %p, %struct.S %s)"), ["ptr %p", "%struct.S %s"]);
    assert_eq!(typed("br i1 %c, label %a, label %b"), ["i1 %c", "label %a", "label %b"]);
}

proptest! {
    #[test]
    fn edits_in_any_order_leave_every_name_defined(order in prop::collection::vec(0..99usize, 0..9)) {
        let mut module = Module::parse(KERNEL, "k").unwrap();
        let changes = module.changes();
        for at in order {
            module = module.with(&changes[at % changes.len()]);
        }
        let ir = module.print();
        let header = ir.lines().next().unwrap();
        for name in regex::regex!(r"%(i\d+)\b").captures_iter(&ir) {
            let is_defined = ir.contains(&format!("{} =", &name[0]))
                || ir.contains(&format!("\n{}:", &name[1]))
                || header.contains(&name[0]);
            prop_assert!(is_defined, "{} in {ir}", &name[0]);
        }
    }
}
