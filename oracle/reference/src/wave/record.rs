//! Loads and stores of records.

use std::ops::Range;

use wavesmith_device::{Certainty, LaneMask, Semantics, Word};
use wavesmith_generator::syntax::{DataModel, Expr, Leaf, Op, RecordId};

use super::expr::{Cells, Lanes, per_lane, uniform};
use super::variables::ABSENT;
use super::{Executor, Result};
use crate::layout::RecordLayout;
use crate::scalar::Number;

/// What `leaf` gives back after `word` is written to it.
pub(super) fn fit(leaf: &Leaf, model: DataModel, word: Word) -> Word {
    let Some(bits) = leaf.bits else { return word };
    let narrow = Number { ty: leaf.ty, bits: bits.into() };
    let value = narrow.value(narrow.wrap(word.bits.into()));
    Word { bits: Number::new(leaf.ty, model).wrap(value), ..word }
}

/// A record of each lane, by the index of its first byte in an array.
struct Records<'k> {
    id: RecordId,
    layout: RecordLayout,
    bytes: &'k crate::layout::Extent,
    first: Lanes,
    lanes: LaneMask,
}

impl Records<'_> {
    fn byte(&self, at: u32) -> Result<Cells> {
        let cell = |lane: usize| Ok((lane, self.bytes.cell(self.first[lane].bits as u32 + at)?));
        self.lanes.iter().map(cell).collect()
    }
}

impl<'k> Executor<'_, 'k> {
    /// What an [`Op::Record`] names.
    fn records(&mut self, expr: &Expr, lanes: LaneMask) -> Result<Records<'k>> {
        let (&Expr::Apply(Op::Record(id), _), [Expr::Array(array), index]) =
            (expr, expr.operands())
        else {
            unreachable!("a valid tree reaches records in memory in no other way");
        };
        let layout = RecordLayout::of(self.program.kernel, id, self.program.conditions.model);
        let (bytes, index) =
            (self.program.layout.array(array.id), self.evaluate_exactly(index, lanes)?);
        let start =
            |lane: usize| (index[lane].bits * u64::from(layout.bytes())).min(bytes.len.into());
        let first = per_lane(lanes, |lane| Ok(Word::exact(start(lane))))?;
        Ok(Records { id, layout, bytes, first, lanes })
    }

    pub(super) fn load_record(&mut self, expr: &Expr, lanes: LaneMask) -> Result<Vec<Lanes>> {
        let records = self.records(expr, lanes)?;
        let bytes = (0..records.layout.bytes())
            .map(|at| self.load_cells(&records.byte(at)?, Semantics::Plain));
        let bytes = bytes.collect::<Result<Vec<_>, _>>()?;
        let read = |(leaf, bits): (&Leaf, &Range<u32>)| {
            let covering = &bytes[bits.start as usize / 8..bits.end.div_ceil(8) as usize];
            per_lane(lanes, |lane| {
                let all =
                    covering.iter().rev().fold(0, |all, it| all << 8 | u128::from(it[lane].bits));
                let certainty =
                    covering.iter().map(|it| it[lane].certainty).max().unwrap_or(Certainty::Exact);
                let word = Word { bits: (all >> (bits.start % 8)) as u64, certainty };
                Ok(fit(leaf, self.program.conditions.model, word))
            })
        };
        let leaves = self.program.kernel.leaves(records.id);
        leaves.iter().zip(&records.layout.leaves).map(read).collect()
    }

    /// Stores a whole record, which leaves its padding open, or one leaf, which changes nothing else.
    pub(super) fn store_record(
        &mut self,
        place: &Expr,
        value: &[Lanes],
        lanes: LaneMask,
    ) -> Result {
        let (whole, only) = match place {
            Expr::Apply(Op::Part(part), operands) => (&operands[0], Some(usize::from(part.index))),
            _ => (place, None),
        };
        let records = self.records(whole, lanes)?;
        let leaves: Vec<_> = records.layout.leaves[only.unwrap_or(0)..].iter().zip(value).collect();
        let (span, first) = (0..records.layout.size, leaves[0].0);
        let span = if only.is_some() { first } else { &span };
        for at in span.start / 8..span.end.div_ceil(8) {
            let (cells, mut bytes) = (records.byte(at)?, uniform(0));
            for &(lane, cell) in &cells {
                let old = self.read(lane, cell)?;
                let old =
                    if only.is_some() { old } else { Word { certainty: Certainty::Open, ..old } };
                bytes[lane] = overwrite(old, at, leaves.iter().map(|(bits, it)| (*bits, it[lane])));
            }
            self.store_cells(&cells, Semantics::Plain, &bytes)?;
        }
        Ok(())
    }
}

/// The byte `at` of a record after the given leaves are written over `old`.
fn overwrite<'a>(old: Word, at: u32, leaves: impl Iterator<Item = (&'a Range<u32>, Word)>) -> Word {
    let (mut bits, mut known) =
        (old.bits as u8, if old.certainty == Certainty::Exact { u8::MAX } else { 0 });
    for (range, word) in leaves.filter(|(_, word)| *word != ABSENT) {
        for bit in range.start.max(8 * at)..range.end.min(8 * at + 8) {
            let put =
                |byte: u8, value: bool| byte & !(1 << (bit % 8)) | u8::from(value) << (bit % 8);
            bits = put(bits, word.bits >> (bit - range.start) & 1 != 0);
            known = put(known, word.certainty == Certainty::Exact);
        }
    }
    let certainty = if known == u8::MAX { Certainty::Exact } else { Certainty::Open };
    Word { bits: bits.into(), certainty }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_exact_only_if_every_bit_is() {
        let open = Word { bits: 0, certainty: Certainty::Open };
        let write = |old, ranges: &[Range<u32>]| {
            overwrite(old, 1, ranges.iter().map(|it| (it, Word::exact(0b1101))))
        };
        assert_eq!(write(Word::exact(0xf0), &[6..10, 20..24]), Word::exact(0xf3));
        assert_eq!(write(open, &[6..10, 12..16]).certainty, Certainty::Open);
        assert_eq!(write(open, &[8..12, 12..16]), Word::exact(0xdd));
    }
}
