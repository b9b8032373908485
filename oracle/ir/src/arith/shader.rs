//! The `llvm.amdgcn` intrinsics on floats that mean what the Vega ISA manual says of their instructions.

use super::{Format, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum ShaderOp {
    #[strum(serialize = "fmul.legacy")]
    MulLegacy,
    #[strum(serialize = "fmad.ftz")]
    Mad,
    #[strum(serialize = "div.fixup")]
    DivFixup,
    CubeId,
    CubeSc,
    CubeTc,
    CubeMa,
}

impl ShaderOp {
    pub fn operands(self) -> usize {
        if self == Self::MulLegacy { 2 } else { 3 }
    }

    /// These instructions differ in what they flush, so a result that meets a denormal is open.
    pub fn compute(self, format: Format, [x, y, z]: [f64; 3]) -> Value {
        let product = format.decode(format.encode(x * y));
        let (number, between) = match self {
            Self::MulLegacy if x == 0.0 || y == 0.0 => (0.0, 0.0),
            Self::MulLegacy => (product, 0.0),
            Self::Mad => (product + z, product),
            Self::DivFixup => (x.copysign(y.signum() * z.signum()), z / y),
            Self::CubeId => (cube(x, y, z)[0], 0.0),
            Self::CubeSc => (cube(x, y, z)[1], 0.0),
            Self::CubeTc => (cube(x, y, z)[2], 0.0),
            Self::CubeMa => (2.0 * cube(x, y, z)[3], 0.0),
        };
        let all = [x, y, z, between, number].map(|it| format.encode(it));
        let is_open = match self {
            // Where the quotient or the operands are special, the hardware replaces the quotient.
            Self::DivFixup => !all.iter().all(|&it| format.is_normal(it)),
            _ => all.iter().any(|&it| format.is_denormal(it)),
        };
        match format.encode(number) {
            bits if is_open => Value::open(bits, format.width()),
            _ if number.is_nan() => format.any_nan(),
            bits => Value::exact(bits),
        }
    }
}

/// The face of a cube map that a direction meets, its s and t there, and its major axis.
fn cube(x: f64, y: f64, z: f64) -> [f64; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}
