//! Applies a pure function across a wave. Uniform operands are computed once, and the commonest
//! functions have loops of their own over plain bits; the meaning is in [`Pure::apply`] alone.

use wavesmith_device::LaneMask;

use super::register::{Active, Lanes, Register};
use crate::arith::{self, FloatOp, Format, IntOp, Integer, Pure};

pub(super) fn compute(
    result: &mut Register,
    function: &Pure,
    operands: [&Register; 3],
    active: Active,
) {
    let lanes = active.lanes;
    let [a, b, c] = operands;
    match (function, a.common(lanes), b.common(lanes), c.common(lanes)) {
        (Pure::Copy, ..) => return result.copy_from(a, active),
        (_, Some(&a), Some(&b), Some(&c)) => {
            return result.fill(active, function.apply(&[a, b, c]));
        }
        _ => {}
    }
    let plain = lanes & !(a.unplain() | b.unplain() | c.unplain());
    let done = compute_plain(result, function, operands, plain);
    for lane in (lanes & !done).iter() {
        result.set(lane, function.apply(&[a.get(lane), b.get(lane), c.get(lane)]));
    }
}

/// Gives the lanes that it could finish.
fn compute_plain(
    result: &mut Register,
    function: &Pure,
    operands: [&Register; 3],
    lanes: LaneMask,
) -> LaneMask {
    let bits = |index: usize| operands[index].plain(lanes);
    match *function {
        Pure::Integer(integer) if integer.width.0 <= 64 => {
            let (a, b) = (bits(0), bits(1));
            macro_rules! specialise {
                ($($op:ident)*) => {
                    match integer.op {
                        $(IntOp::$op => each(result, lanes, |lane| {
                            Integer { op: IntOp::$op, ..integer }.compute([a[lane].into(), b[lane].into(), 0])
                        }),)*
                        _ => {
                            let c = bits(2);
                            each(result, lanes, |lane| integer.compute([a[lane].into(), b[lane].into(), c[lane].into()]))
                        }
                    }
                };
            }
            specialise!(Add Sub Mul And Or Xor Shl LShr AShr)
        }
        Pure::Float(float) if float.is_strict() => {
            let operands = [bits(0), bits(1), bits(2)];
            match float.format {
                Format::Float => each_float(result, lanes, float.op, Format::Float, &operands),
                Format::Double => each_float(result, lanes, float.op, Format::Double, &operands),
                _ => LaneMask::NONE,
            }
        }
        Pure::Compare(comparison) => {
            let (a, b) = (bits(0), bits(1));
            each(result, lanes, |lane| comparison.compute(a[lane].into(), b[lane].into()))
        }
        Pure::Resize(resize) if resize.to.0 <= 64 => {
            let a = bits(0);
            each(result, lanes, |lane| resize.compute(a[lane].into()))
        }
        Pure::Select => {
            let (a, b, c) = (bits(0), bits(1), bits(2));
            each_exact(result, lanes, |lane| if a[lane] == 0 { c[lane] } else { b[lane] })
        }
        Pure::Offset { pointer, index, stride } => {
            let (a, b, mask) = (bits(0), bits(1), pointer.mask() as u64);
            each_exact(result, lanes, |lane| {
                arith::offset(a[lane], index.signed(b[lane].into()), stride) & mask
            })
        }
        Pure::Splice { to, from, width } if to.max(from) + width.0 <= 64 => {
            let (a, b, mask) = (bits(0), bits(1), width.mask() as u64);
            each_exact(result, lanes, |lane| {
                a[lane] & !(mask << to) | (b[lane] >> from & mask) << to
            })
        }
        Pure::Freeze(_) => {
            let a = bits(0);
            each_exact(result, lanes, |lane| a[lane])
        }
        _ => LaneMask::NONE,
    }
}

/// `function` gives a lane's bits and whether they fall short of its value. Those lanes are left unfinished.
#[inline(always)]
fn each(
    result: &mut Register,
    lanes: LaneMask,
    function: impl Fn(usize) -> (u128, bool),
) -> LaneMask {
    let out: &mut Lanes = result.make_plain(lanes);
    let mut unfinished = LaneMask::NONE;
    for lane in lanes.iter() {
        let (bits, falls_short) = function(lane % out.len());
        out[lane % out.len()] = bits as u64;
        if falls_short {
            unfinished |= LaneMask::only(lane);
        }
    }
    lanes & !unfinished
}

#[inline(always)]
fn each_exact(result: &mut Register, lanes: LaneMask, function: impl Fn(usize) -> u64) -> LaneMask {
    each(result, lanes, |lane| (function(lane).into(), false))
}

#[inline(always)]
fn each_float(
    result: &mut Register,
    lanes: LaneMask,
    op: FloatOp,
    format: Format,
    [a, b, c]: &[Lanes; 3],
) -> LaneMask {
    each(result, lanes, |lane| {
        let value = op.compute(format, [a[lane].into(), b[lane].into(), c[lane].into()]);
        (value.bits, !value.is_plain())
    })
}
