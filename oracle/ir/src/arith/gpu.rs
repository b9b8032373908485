//! The `llvm.amdgcn` intrinsics that work on bits, which mean what their instructions do.

use super::Format;

/// The fraction of 2/pi, from its highest bit down.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum GpuOp {
    Perm,
    AlignByte,
    Ubfe,
    Sbfe,
    Sffbh,
    Lerp,
    #[strum(serialize = "mul.u24")]
    MulU24,
    #[strum(serialize = "mul.i24")]
    MulI24,
    #[strum(serialize = "mulhi.u24")]
    MulHighU24,
    #[strum(serialize = "mulhi.i24")]
    MulHighI24,
    #[strum(serialize = "sad.u8")]
    SadU8,
    #[strum(serialize = "sad.hi.u8")]
    SadHighU8,
    #[strum(serialize = "sad.u16")]
    SadU16,
    #[strum(serialize = "msad.u8")]
    MaskedSadU8,
    #[strum(serialize = "cvt.pk.i16")]
    PackSigned,
    #[strum(serialize = "cvt.pk.u16")]
    PackUnsigned,
    #[strum(disabled)]
    Dot {
        bits: u32,
        signed: bool,
        clamp: bool,
    },
}

/// The `bits`-wide parts of `word`, lowest first.
fn parts(word: u32, bits: u32, signed: bool) -> impl Iterator<Item = i64> {
    (1..=32 / bits).map(move |index| {
        let top = word << (32 - index * bits);
        if signed { (top as i32 >> (32 - bits)).into() } else { (top >> (32 - bits)).into() }
    })
}

impl GpuOp {
    pub fn operands(self) -> usize {
        match self {
            Self::Sffbh => 1,
            Self::MulU24 | Self::MulI24 | Self::MulHighU24 | Self::MulHighI24 => 2,
            Self::PackSigned | Self::PackUnsigned => 2,
            _ => 3,
        }
    }

    pub fn compute(self, [a, b, c]: [u32; 3]) -> u32 {
        let pairs = |bits, signed| parts(a, bits, signed).zip(parts(b, bits, signed));
        let dot = |bits, signed| pairs(bits, signed).map(|(x, y)| x * y).sum::<i64>();
        let distance = |(x, y): (i64, i64)| x.abs_diff(y) as u32;
        let joined = u64::from(a) << 32 | u64::from(b);
        match self {
            Self::Perm => u32::from_le_bytes(c.to_le_bytes().map(|it| select_byte(joined, it))),
            Self::AlignByte => (joined >> (8 * (c & 3))) as u32,
            Self::Ubfe => a >> (b & 31) & ((1 << (c & 31)) - 1),
            Self::Sbfe if c & 31 == 0 => 0,
            Self::Sbfe => (a as i32 >> (b & 31) << (32 - (c & 31)) >> (32 - (c & 31))) as u32,
            Self::Sffbh if a == 0 || a == u32::MAX => u32::MAX,
            Self::Sffbh => a.leading_zeros().max(a.leading_ones()),
            Self::Lerp => (0..).zip(pairs(8, false)).fold(0, |word, (index, (x, y))| {
                word | ((x + y) as u32 + (c >> (8 * index) & 1)) >> 1 << (8 * index)
            }),
            Self::MulU24 => dot(24, false) as u32,
            Self::MulI24 => dot(24, true) as u32,
            Self::MulHighU24 => (dot(24, false) >> 32) as u32,
            Self::MulHighI24 => (dot(24, true) >> 32) as u32,
            Self::SadU8 => c.wrapping_add(pairs(8, false).map(distance).sum()),
            Self::SadHighU8 => c.wrapping_add(pairs(8, false).map(distance).sum::<u32>() << 16),
            Self::SadU16 => c.wrapping_add(pairs(16, false).map(distance).sum()),
            Self::MaskedSadU8 => {
                c.wrapping_add(pairs(8, false).filter(|&(_, y)| y != 0).map(distance).sum())
            }
            Self::PackSigned => {
                let short = |it: u32| (it as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u32;
                short(b) << 16 | short(a) & 0xffff
            }
            Self::PackUnsigned => b.min(0xffff) << 16 | a.min(0xffff),
            Self::Dot { bits, signed, clamp } => {
                let sum = dot(bits, signed) + parts(c, 32, signed).sum::<i64>();
                match (clamp, signed) {
                    (false, _) => sum as u32,
                    (true, false) => sum.min(u32::MAX.into()) as u32,
                    (true, true) => sum.clamp(i32::MIN.into(), i32::MAX.into()) as u32,
                }
            }
        }
    }
}

fn select_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    }
}

/// `trig.preop`: 53 bits of 2/pi as a double. A larger `angle` needs later bits, and the very
/// largest get them scaled up so that they do not underflow.
pub(super) fn two_over_pi(angle: u64, segment: u32) -> u128 {
    let exponent = (angle >> 52 & 0x7ff) as usize;
    let skipped = 53 * (segment & 31) as usize + exponent.saturating_sub(1077);
    let word = |index: usize| TWO_OVER_PI.get(skipped / 64 + index).map_or(0, |&it| u128::from(it));
    let bits = (word(0) << 64 | word(1)) << (skipped % 64) >> (128 - 53);
    let scale = if exponent >= 1968 { 128 } else { 0 };
    Format::Double.round(false, bits, scale - 53 - skipped as i32)
}
