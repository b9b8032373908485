//! Which lanes run together, as ballots see it.

use crate::assert_lanes;

const EXEC: &str = "call i64 @llvm.amdgcn.ballot.i64(i1 true)";

#[test]
fn lanes_rejoin_even_if_some_returned_early() {
    let body = format!(
        "%low = icmp ult i32 %t, 8
         br i1 %low, label %maybe, label %join
         join:
         %r = {EXEC}
         br label %end
         maybe:
         %leaves = icmp eq i32 %t, 0
         br i1 %leaves, label %early, label %join
         early:
         ret void
         end:"
    );
    assert_lanes("i64", &body, "", |lane| if lane == 0 { 0 } else { !1 });
}

#[test]
fn an_exit_waits_for_its_loop_and_lanes_keep_their_last_values() {
    let body = format!(
        "br label %head
         exit:
         %all = {EXEC}
         %r = and i64 %all, %inside
         br label %end
         head:
         %i = phi i32 [ 0, %entry ], [ %next, %latch ]
         %inside = {EXEC}
         %done = icmp eq i32 %i, %t
         br i1 %done, label %exit, label %latch
         latch:
         %next = add i32 %i, 1
         br label %head
         end:"
    );
    assert_lanes("i64", &body, "", |lane| u64::MAX << lane);
}

#[test]
fn an_early_back_edge_waits_for_the_iteration() {
    let body = format!(
        "%odd = trunc i32 %t to i1
         br label %head
         head:
         %again = phi i1 [ false, %entry ], [ true, %first ], [ true, %slow ]
         %r = {EXEC}
         br i1 %again, label %end, label %first
         first:
         br i1 %odd, label %head, label %slow
         slow:
         br label %head
         end:"
    );
    assert_lanes("i64", &body, "", |_| u64::MAX);
}

#[test]
fn phis_read_the_values_from_before_the_edge() {
    let body = "br label %head
                head:
                %r = phi i32 [ 1, %entry ], [ %other, %head ]
                %other = phi i32 [ 2, %entry ], [ %r, %head ]
                %i = phi i32 [ 0, %entry ], [ %next, %head ]
                %next = add i32 %i, 1
                %done = icmp eq i32 %i, %t
                br i1 %done, label %end, label %head
                end:";
    assert_lanes("i32", body, "", |lane| 1 + lane % 2);
}

#[test]
fn an_irreducible_cycle_drains_before_its_exit() {
    let body = format!(
        "%odd = trunc i32 %t to i1
         br i1 %odd, label %a, label %b
         a:
         %i = phi i32 [ %t, %entry ], [ %less, %b ]
         %done = icmp slt i32 %i, 1
         br i1 %done, label %end, label %b
         b:
         %j = phi i32 [ %t, %entry ], [ %i, %a ]
         %less = sub i32 %j, 3
         br label %a
         end:
         %r = {EXEC}"
    );
    assert_lanes("i64", &body, "", |_| u64::MAX);
}

#[test]
fn a_call_runs_with_its_callers_lanes_and_can_recurse() {
    let callee = format!(
        "define i64 @f(i32) {{
           switch i32 %0, label %4 [
             i32 0, label %2
           ]
           %3 = {EXEC}
           ret i64 %3
           %5 = sub i32 %0, 1
           %6 = call i64 @f(i32 %5)
           ret i64 %6
         }}"
    );
    let body = "%n = lshr i32 %t, 4\n%r = call i64 @f(i32 %n)";
    assert_lanes("i64", body, &callee, |lane| 0xffff << (lane / 16 * 16));
}
