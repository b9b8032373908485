//! AMDGPU's builtins on words, as the Vega ISA manual defines their instructions.

use wavesmith_generator::syntax::WordOp;

pub(crate) fn compute(op: WordOp, [a, b, c]: [u32; 3]) -> u32 {
    let pair = u64::from(a) << 32 | u64::from(b);
    let bytes = || a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    let distance = |(x, y): (u8, u8)| u32::from(x.abs_diff(y));
    let (offset, width) = (b % 32, c % 32);
    let extracted = |extended: u64| (extended >> offset) as u32 % (1 << width);
    match op {
        WordOp::Ubfe => extracted(a.into()),
        WordOp::Sbfe => {
            let (field, sign) = (extracted(a as i32 as u64), 1 << width >> 1);
            (field ^ sign).wrapping_sub(sign)
        }
        WordOp::Alignbit => (pair >> (c % 32)) as u32,
        WordOp::Alignbyte => (pair >> (c % 4 * 8)) as u32,
        WordOp::Perm => u32::from_le_bytes(c.to_le_bytes().map(|selector| {
            let source = pair.to_le_bytes();
            match usize::from(selector) {
                at @ 0..=7 => source[at],
                half @ 8..=11 => (source[2 * (half - 8) + 1] as i8 >> 7) as u8,
                12 => 0,
                _ => u8::MAX,
            }
        })),
        WordOp::Lerp => {
            let [x, y, up] = [a, b, c].map(|it| it.to_le_bytes().map(u16::from));
            u32::from_le_bytes([0, 1, 2, 3].map(|at| ((x[at] + y[at] + up[at] % 2) / 2) as u8))
        }
        WordOp::SadU8 => bytes().map(distance).fold(c, u32::wrapping_add),
        WordOp::SadHiU8 => bytes().map(|it| distance(it) << 16).fold(c, u32::wrapping_add),
        WordOp::SadU16 => {
            let halves = [0, 16].map(|at| ((a >> at) as u16).abs_diff((b >> at) as u16));
            halves.into_iter().map(u32::from).fold(c, u32::wrapping_add)
        }
        WordOp::MsadU8 => bytes().filter(|&(_, y)| y != 0).map(distance).fold(c, u32::wrapping_add),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_follows_the_manual() {
        let cases = [
            (WordOp::Ubfe, [0xf000_0000, 28, 8], 0xf),
            (WordOp::Sbfe, [0x8000_0000, 28, 8], 0xffff_fff8),
            (WordOp::Sbfe, [u32::MAX, 3, 32], 0),
            (WordOp::Alignbit, [1, 2, 33], 0x8000_0001),
            (WordOp::Alignbyte, [0x11, 0x2233_4455, 5], 0x1122_3344),
            (WordOp::Perm, [0x0000_8011, 0x22, 0x0c0a_0400], 0x00ff_1122),
            (WordOp::Lerp, [0x01ff, 0x02fe, 0x0001], 0x01ff),
            (WordOp::SadHiU8, [0x0105, 0x0401, 1], 0x7_0001),
            (WordOp::SadU16, [0x1_0100, 0x3_00ff, 0], 3),
            (WordOp::MsadU8, [0x0905, 0x0001, 0], 4),
        ];
        for (op, operands, expected) in cases {
            assert_eq!(compute(op, operands), expected, "{op:?}");
        }
    }
}
