//! Operations between lanes.

use wavesmith_device::{Certainty, Word};
use wavesmith_gpu::WaveSize;

use crate::common::{execute, words};
use crate::{assert_lanes, kernel_text, lane_words, one_wave};

fn call(signature: &str, expected: impl Fn(u64) -> u64) {
    let body = format!("%address = mul i32 %t, 12\n%r = call i32 @llvm.amdgcn.{signature}");
    assert_lanes("i32", &body, "", expected);
}

#[test]
fn lanes_read_each_other() {
    call("readlane.i32(i32 %address, i32 5)", |_| 60);
    call("writelane(i32 99, i32 5, i32 %t)", |lane| if lane == 5 { 99 } else { lane });
    call("mbcnt.lo(i32 -1, i32 1)", |lane| lane.min(32) + 1);
    call("mbcnt.hi(i32 -1, i32 0)", |lane| lane.saturating_sub(32));
    call("ds.bpermute(i32 %address, i32 %t)", |lane| lane * 3 % 64);
    call("ds.permute(i32 %address, i32 %t)", |lane| lane * 43 % 64);
    call("ds.swizzle(i32 %t, i32 1055)", |lane| lane ^ 1);
    call("ds.swizzle(i32 %t, i32 32795)", |lane| lane ^ 3);
    call("wave.reduce.umax.i32(i32 %address, i32 0)", |_| 756);
}

#[test]
fn a_launch_in_waves_of_32_keeps_each_operation_within_32_lanes() {
    let mut launch = one_wave();
    launch.shape.wave = WaveSize::Wave32;
    let call = |signature: &str, expected: fn(u64) -> u64| {
        let body = format!(
            "%address = mul i32 %t, 12\n%r = call i32 @llvm.amdgcn.{signature}\nstore i32 %r, ptr addrspace(1) %mine"
        );
        let found = words(&execute(&kernel_text(&body, ""), &launch).execution, 64, 4, 8);
        assert_eq!(found, Vec::from_iter((0..64).map(expected).map(Word::exact)), "{signature}");
    };
    call("wavefrontsize()", |_| 32);
    call("ballot.i32(i1 true)", |_| 0xffff_ffff);
    call("readlane.i32(i32 %t, i32 37)", |item| item / 32 * 32 + 5);
    call("writelane(i32 99, i32 37, i32 %t)", |item| if item % 32 == 5 { 99 } else { item });
    call("mbcnt.lo(i32 -1, i32 0)", |item| item % 32);
    call("mbcnt.hi(i32 -1, i32 0)", |_| 0);
    call("ds.bpermute(i32 %address, i32 %t)", |item| item / 32 * 32 + item * 3 % 32);
    call("wave.reduce.umax.i32(i32 %t, i32 0)", |item| item | 31);
}

#[test]
fn dpp_keeps_the_old_value_where_it_does_not_write() {
    let shifted = |edge| move |lane: u64| if lane.is_multiple_of(16) { edge } else { lane - 1 };
    call("update.dpp.i32(i32 77, i32 %t, i32 273, i32 15, i32 15, i1 false)", shifted(77));
    call("update.dpp.i32(i32 77, i32 %t, i32 273, i32 15, i32 15, i1 true)", shifted(0));
    call("update.dpp.i32(i32 77, i32 %t, i32 322, i32 10, i32 15, i1 true)", |lane| {
        if lane / 16 % 2 == 1 { lane / 16 * 16 - 1 } else { 77 }
    });
}

#[test]
fn a_dpp_move_with_no_old_value_leaves_a_value_that_is_open_but_defined() {
    let body = "%m = call noundef i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %t, i32 273, i32 15, i32 15, i1 false)
        %column = and i32 %t, 15
        %is_first = icmp eq i32 %column, 0
        %r = select i1 %is_first, i32 77, i32 %m";
    assert_lanes("i32", body, "", |lane| if lane.is_multiple_of(16) { 77 } else { lane - 1 });
}

#[test]
fn the_older_spellings_of_ballot_agree() {
    let compare = "%r = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %t, i32 4, i32 36)";
    assert_lanes("i64", compare, "", |_| 15);
    let high = "%r = call i32 @llvm.read_register.i32(metadata !0)";
    assert_lanes("i32", high, r#"!0 = !{!"exec_hi"}"#, |_| 0xffff_ffff);
    let inverse = "%r = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 6)";
    assert_lanes("i1", inverse, "", |lane| 6 >> lane & 1);
}

#[test]
fn a_poison_lane_affects_only_its_own_bit() {
    let body = "%shifted = shl i32 1, %t
                %c = icmp ne i32 %shifted, 0
                %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %c)";
    assert_lanes("i32", &format!("{body}\n%r = trunc i64 %mask to i32"), "", |_| 0xffff_ffff);
    let whole = lane_words("i64", &format!("{body}\n%r = or i64 %mask, 0"), "");
    assert_eq!(whole[0].certainty, Certainty::Open);
}

#[test]
fn a_killed_lane_does_not_return_from_its_call() {
    let rest = "define void @f(i1 %keep) alwaysinline {
        call void @llvm.amdgcn.kill(i1 %keep)
        ret void
        }";
    let body = |limit| {
        format!(
            "%keep = icmp ult i32 %t, {limit}
             call void @f(i1 %keep)
             %r = call i64 @llvm.amdgcn.ballot.i64(i1 true)"
        )
    };
    assert_lanes("i64", &body(3), rest, |lane| if lane < 3 { 7 } else { 0 });
    assert_lanes("i64", &body(0), rest, |_| 0);
}
