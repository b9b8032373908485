//! A run of bytes that tracks how well defined each of them is.

use std::ops::Range;

use crate::tolerance::{Tolerance, infinity};

/// How much of a value the program determines. Later variants determine less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Certainty {
    /// Every bit.
    Exact,
    /// A float of either sign, such as `fmin(0, -0)`.
    AnySign,
    /// A NaN of any sign and payload.
    AnyNan,
    /// A normal float near this one.
    Within(Tolerance),
    /// Some value that the language leaves open.
    Open,
    /// No value at all: never written, `undef`, poison or an undefined register.
    Undefined,
}

/// A little-endian value of one to eight bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// The value, zero-extended. One of the allowed values unless it is exact.
    pub bits: u64,
    /// How much of it counts.
    pub certainty: Certainty,
}

impl Word {
    /// A value whose every bit is determined.
    #[inline]
    pub fn exact(bits: u64) -> Self {
        Self { bits, certainty: Certainty::Exact }
    }

    /// Whether a program that must produce this `size`-byte word may produce `actual`.
    pub fn allows(self, actual: Word, size: usize) -> bool {
        let magnitude = |bits: u64| bits & (u64::MAX >> (65 - 8 * size));
        match self.certainty {
            Certainty::Open | Certainty::Undefined => true,
            _ if actual.certainty == Certainty::Undefined => false,
            Certainty::Exact => self.bits == actual.bits,
            Certainty::AnySign => magnitude(self.bits) == magnitude(actual.bits),
            Certainty::AnyNan => magnitude(actual.bits) > infinity(size),
            Certainty::Within(it) => it.range(self.bits, size).contains(&actual.bits),
        }
    }
}

/// The certainty of a byte. A statement about a float holds only for the whole float, so it keeps
/// the float's size and the byte's place in it; the others hold byte by byte and have size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Mark {
    certainty: Certainty,
    size: u8,
    place: u8,
}

impl Mark {
    const EXACT: Self = Self { certainty: Certainty::Exact, size: 1, place: 0 };
    const UNDEFINED: Self = Self { certainty: Certainty::Undefined, size: 1, place: 0 };

    /// The mark of the byte at `place` in a word of `size` bytes.
    #[inline(always)]
    fn new(certainty: Certainty, size: usize, place: usize) -> Self {
        match certainty {
            Certainty::AnySign | Certainty::AnyNan | Certainty::Within(_) => {
                Self { certainty, size: size as u8, place: place as u8 }
            }
            _ => Self { certainty, ..Self::EXACT },
        }
    }
}

/// An allocation: a global buffer, a group's LDS, or private memory.
#[derive(Clone, Debug, Default, Eq)]
pub struct Segment {
    bytes: Vec<u8>,
    /// Those of the first bytes. The others are exact, as most of a large buffer stays.
    marks: Vec<Mark>,
}

impl PartialEq for Segment {
    fn eq(&self, other: &Self) -> bool {
        let common = self.marks.len().min(other.marks.len());
        self.bytes == other.bytes
            && self.marks[..common] == other.marks[..common]
            && [self, other].iter().all(|it| it.is_exact(common..it.marks.len()))
    }
}

impl Segment {
    /// Memory that holds exactly `bytes`.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { marks: Vec::new(), bytes }
    }

    /// Memory that nothing has written.
    pub fn undefined(len: usize) -> Self {
        let mut segment = Self::default();
        segment.resize(len);
        segment
    }

    /// Cuts the segment to `len` bytes, or extends it with undefined ones.
    pub fn resize(&mut self, len: usize) {
        self.marks.resize(self.bytes.len(), Mark::EXACT);
        // Not zero, which would too often be the right answer by luck.
        self.bytes.resize(len, 0xa5);
        self.marks.resize(len, Mark::UNDEFINED);
    }

    /// The contents, whatever their certainty.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Reads one to eight bytes, as certain as the least certain of them. `None` is out of bounds.
    #[inline]
    pub fn load(&self, offset: usize, size: usize) -> Option<Word> {
        // With a constant size, the loops below become single moves and comparisons.
        match size {
            4 => self.load_sized(offset, 4),
            8 => self.load_sized(offset, 8),
            _ => self.load_sized(offset, size),
        }
    }

    /// The marks in `range`, without those at its end that are not kept.
    #[inline(always)]
    fn marks_in(&self, range: Range<usize>) -> &[Mark] {
        self.marks.get(range.start..range.end.min(self.marks.len())).unwrap_or_default()
    }

    fn is_exact(&self, range: Range<usize>) -> bool {
        self.marks_in(range).iter().all(|it| it.certainty == Certainty::Exact)
    }

    /// Whether it is `other`, apart from the bits that each has picked for its open bytes.
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        let meaning = |it: &Self, offset| {
            it.load(offset, 1)
                .map(|it| (it.certainty, (it.certainty < Certainty::Open).then_some(it.bits)))
        };
        let is_same = |offset| {
            meaning(self, offset) == meaning(other, offset)
                && (self.marks.get(offset).unwrap_or(&Mark::EXACT).size == 1
                    || self.bytes[offset] == other.bytes[offset])
        };
        self == other || self.bytes.len() == other.bytes.len() && (0..self.bytes.len()).all(is_same)
    }

    /// Whether it and `other` both have `range`, with the same exact bytes.
    pub fn agrees_exactly(&self, other: &Self, range: Range<usize>) -> bool {
        self.bytes.get(range.clone()).is_some_and(|it| Some(it) == other.bytes.get(range.clone()))
            && self.is_exact(range.clone())
            && other.is_exact(range)
    }

    #[inline(always)]
    fn load_sized(&self, offset: usize, size: usize) -> Option<Word> {
        let range = offset..offset.checked_add(size)?;
        let (bytes, marks) = (self.bytes.get(range.clone())?, self.marks_in(range));
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if marks.iter().fold(true, |exact, mark| exact & (mark.certainty == Certainty::Exact)) {
            return Some(Word::exact(bits));
        }
        let worst = marks.iter().map(|mark| mark.certainty).max()?;
        let as_stored = marks.iter().copied().eq((0..size).map(|it| Mark::new(worst, size, it)));
        Some(Word { bits, certainty: if as_stored { worst } else { worst.max(Certainty::Open) } })
    }

    /// Writes the low one to eight bytes of `word`. `None` is out of bounds.
    #[inline]
    #[must_use]
    pub fn store(&mut self, offset: usize, size: usize, word: Word) -> Option<()> {
        match size {
            4 => self.store_sized(offset, 4, word),
            8 => self.store_sized(offset, 8, word),
            _ => self.store_sized(offset, size, word),
        }
    }

    #[inline(always)]
    fn store_sized(&mut self, offset: usize, size: usize, word: Word) -> Option<()> {
        let range = offset..offset.checked_add(size)?;
        self.bytes.get_mut(range.clone())?.copy_from_slice(&word.bits.to_le_bytes()[..size]);
        if range.end > self.marks.len() {
            if word.certainty == Certainty::Exact && range.start >= self.marks.len() {
                return Some(());
            }
            self.marks.resize(range.end, Mark::EXACT);
        }
        for (place, mark) in self.marks[range].iter_mut().enumerate() {
            *mark = Mark::new(word.certainty, size, place);
        }
        Some(())
    }

    /// The size of the float that was stored at `offset` with an open sign, payload or error, or else 1.
    /// Copying or comparing by this size keeps all that is known.
    pub fn stored_size(&self, offset: usize) -> usize {
        self.marks.get(offset).filter(|mark| mark.place == 0).map_or(1, |mark| mark.size.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAN: Word = Word { bits: 0x7fc0_0000, certainty: Certainty::AnyNan };

    #[test]
    fn the_halves_of_two_nans_do_not_make_a_nan() {
        let mut segment = Segment::undefined(9);
        segment.store(1, 4, NAN).unwrap();
        segment.store(5, 4, NAN).unwrap();
        assert_eq!(segment.load(4, 4).unwrap().certainty, Certainty::Open);
        assert_eq!([4, 5].map(|it| segment.stored_size(it)), [1, 4]);
    }

    #[test]
    fn a_word_that_is_exact_again_leaves_no_trace() {
        let (plain, mut segment) =
            (Segment::from_bytes(vec![0; 12]), Segment::from_bytes(vec![0; 12]));
        segment.store(4, 4, Word { bits: 0, certainty: Certainty::Open }).unwrap();
        assert!(segment != plain && !segment.agrees_exactly(&plain, 0..8));
        assert!(segment.agrees_exactly(&plain, 8..12) && !segment.agrees_exactly(&plain, 8..13));
        segment.store(4, 8, Word::exact(0)).unwrap();
        assert_eq!(segment, plain);
    }

    #[test]
    fn a_nan_is_known_to_be_one_only_when_read_whole() {
        let mut segment = Segment::from_bytes(vec![0; 8]);
        segment.store(0, 4, NAN).unwrap();
        assert_eq!(segment.load(0, 4), Some(NAN));
        assert_eq!(segment.load(2, 2).unwrap().certainty, Certainty::Open);
        assert_eq!(segment.load(0, 8).unwrap().certainty, Certainty::Open);
        assert_eq!(segment.load(4, 4), Some(Word::exact(0)));
        assert_eq!(segment.load(5, 4), None);
    }

    #[test]
    fn an_approximation_allows_its_neighbours() {
        let two = Word { bits: 0xc000_0000, certainty: Certainty::Within(Tolerance::Ulps(1)) };
        let actual = [0xbfff_fffc, 0xbfff_fffe, 0xc000_0001, 0xc000_0002, 0x4000_0000];
        assert_eq!(
            actual.map(|it| two.allows(Word::exact(it), 4)),
            [false, true, true, false, false]
        );
    }

    #[test]
    fn an_expectation_allows_only_what_it_leaves_open() {
        assert!(NAN.allows(Word::exact(0xff80_0001), 4));
        assert!(!NAN.allows(Word::exact(0xff80_0000), 4));
        let zero = Word { bits: 0, certainty: Certainty::AnySign };
        assert!(zero.allows(Word::exact(1 << 63), 8));
        assert!(!zero.allows(Word::exact(1), 8));
        assert!(!Word::exact(7).allows(Word { bits: 7, certainty: Certainty::Undefined }, 1));
    }
}
