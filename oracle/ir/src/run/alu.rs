//! Applies a pure function across a wave. Uniform operands are computed once, and the commonest
//! functions have loops of their own over plain bits; the meaning is in [`Pure::apply`] alone.

use wavesmith_device::LaneMask;

use super::register::{Active, Lanes, Register};
use crate::arith::{self, FloatOp, Format, IntOp, Integer, Pure};

type Operands<'a> = [&'a Register; 3];

/// Returns whether the operation looked at `undef` or poison in some lane, and did not just move it.
pub(super) fn compute(out: &mut Register, op: &Pure, operands: Operands, active: Active) -> bool {
    let lanes = active.lanes;
    let [a, b, c] = operands;
    match (op, a.common(lanes), b.common(lanes), c.common(lanes)) {
        (Pure::Copy, ..) => {
            out.copy_from(a, active);
            return false;
        }
        (_, Some(&a), Some(&b), Some(&c)) => {
            out.fill(active, op.apply(&[a, b, c]));
            return op.inspects_undefined(&[a, b, c]);
        }
        _ => {}
    }
    let plain = lanes & !(a.not_plain() | b.not_plain() | c.not_plain());
    let (done, mut has_inspected) = (compute_plain(out, op, operands, plain), false);
    for lane in (lanes & !done).iter() {
        let values = [a.get(lane), b.get(lane), c.get(lane)];
        out.set(lane, op.apply(&values));
        has_inspected |= op.inspects_undefined(&values);
    }
    has_inspected
}

/// Returns the lanes that it could finish.
fn compute_plain(out: &mut Register, op: &Pure, operands: Operands, lanes: LaneMask) -> LaneMask {
    let bits = |index: usize| operands[index].plain(lanes);
    match *op {
        Pure::Integer(integer) if integer.width.0 <= 64 => {
            let (a, b) = (bits(0), bits(1));
            macro_rules! specialise {
                ($($op:ident)*) => {
                    match integer.op {
                        $(IntOp::$op => each(out, lanes, |lane| {
                            Integer { op: IntOp::$op, ..integer }.compute([a[lane].into(), b[lane].into(), 0])
                        }),)*
                        _ => {
                            let c = bits(2);
                            each(out, lanes, |lane| integer.compute([a[lane].into(), b[lane].into(), c[lane].into()]))
                        }
                    }
                };
            }
            specialise!(Add Sub Mul And Or Xor Shl LShr AShr)
        }
        Pure::Float(float) if float.is_strict() => {
            let operands = [bits(0), bits(1), bits(2)];
            match float.format {
                Format::Float => each_float(out, lanes, float.op, Format::Float, &operands),
                Format::Double => each_float(out, lanes, float.op, Format::Double, &operands),
                _ => LaneMask::NONE,
            }
        }
        Pure::Compare(comparison) => {
            let (a, b) = (bits(0), bits(1));
            each(out, lanes, |lane| comparison.compute(a[lane].into(), b[lane].into()))
        }
        Pure::Resize(resize) if resize.to.0 <= 64 => {
            let a = bits(0);
            each(out, lanes, |lane| resize.compute(a[lane].into()))
        }
        Pure::Select => {
            let (a, b, c) = (bits(0), bits(1), bits(2));
            each_exact(out, lanes, |lane| if a[lane] == 0 { c[lane] } else { b[lane] })
        }
        Pure::Offset { pointer, index, stride, no_signed_wrap } => {
            let (a, b, mask) = (bits(0), bits(1), pointer.mask() as u64);
            each(out, lanes, |lane| {
                let index = index.signed(b[lane].into());
                let bits = arith::offset(a[lane], index, stride) & mask;
                (bits.into(), no_signed_wrap && arith::wraps(pointer, index, stride))
            })
        }
        Pure::Splice { to, from, width } if to.max(from) + width.0 <= 64 => {
            let (a, b, mask) = (bits(0), bits(1), width.mask() as u64);
            each_exact(out, lanes, |lane| a[lane] & !(mask << to) | (b[lane] >> from & mask) << to)
        }
        Pure::Freeze(_) => {
            let a = bits(0);
            each_exact(out, lanes, |lane| a[lane])
        }
        _ => LaneMask::NONE,
    }
}

/// `compute` returns a lane's bits, and whether the lane needs a full value and is left unfinished.
#[inline(always)]
fn each(out: &mut Register, lanes: LaneMask, compute: impl Fn(usize) -> (u128, bool)) -> LaneMask {
    let words: &mut Lanes = out.make_plain(lanes);
    let mut unfinished = LaneMask::NONE;
    for lane in lanes.iter() {
        let (bits, needs_value) = compute(lane % words.len());
        words[lane % words.len()] = bits as u64;
        if needs_value {
            unfinished |= LaneMask::only(lane);
        }
    }
    lanes & !unfinished
}

#[inline(always)]
fn each_exact(out: &mut Register, lanes: LaneMask, function: impl Fn(usize) -> u64) -> LaneMask {
    each(out, lanes, |lane| (function(lane).into(), false))
}

#[inline(always)]
fn each_float(
    out: &mut Register,
    lanes: LaneMask,
    op: FloatOp,
    format: Format,
    [a, b, c]: &[Lanes; 3],
) -> LaneMask {
    each(out, lanes, |lane| {
        let value = op.compute(format, [a[lane].into(), b[lane].into(), c[lane].into()]);
        (value.bits, !value.is_plain())
    })
}
