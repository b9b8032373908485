//! Makes up the arguments of one launch.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use strum::VariantArray;
use wavesmith_device::POINT_SAMPLER;
use wavesmith_ir::{Kernel, Leaf, LeafKind, Parameter, ParameterKind};
use wavesmith_oracle::source::Output;

use super::super::arguments::{LDS_BYTES, resource_offset};
use super::super::launch_file::{Entry, ImageEntry, LaunchFile, MOST_WORDS};
use super::facts::Facts;
use super::values::{Element, Fill};

/// Enough for a 64 by 64 matrix of `float4`.
const WORDS: usize = 1 << 14;
/// The words after which a buffer repeats itself. A wrong index is seldom wrong by a multiple of it.
const PERIOD: usize = 510;
/// The bytes of LDS that are shared among the pointers into it.
const FREE_LDS: usize = 48 << 10;
const IMAGES: usize = 4;
/// Enough for every lane to have a row of its own.
const POINTERS: usize = 1 << 12;
/// Sizes that enter most loops, and end them soon.
const SIZES: [u32; 10] = [0, 2, 3, 4, 16, 32, 100, 128, 256, 1024];

/// The words that a buffer needs before the one that its pointer points to, and in all from there.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    pub before: usize,
    pub after: usize,
}

/// What a guess puts in the buffers and the scalars.
#[derive(Clone, Copy)]
pub(super) struct Guess {
    seed: u64,
    /// The first buffer is often the only input.
    first: Fill,
    others: Fill,
    scalars: Scalars,
}

#[derive(Clone, Copy)]
enum Scalars {
    /// Every integer is this size, since sizes often must agree.
    Size(u32),
    /// Every integer is one that the code compares with.
    Compared,
    Each(Fill),
    /// Each integer is a size, an offset of 0 or a step of 1.
    Mixed,
}

impl Guess {
    /// How many are tried on every kernel. The later ones are random.
    pub const USUAL: u64 = 8;

    /// How many are tried while some code has not run. The later ones differ mainly in their scalars.
    pub const VARIED: u64 = 32;

    /// The guesses that tell whether a block suits a kernel. A large one often needs large sizes.
    pub fn for_blocks() -> [Self; 3] {
        let [small, ascending] = [0, 1].map(Self::numbered);
        [small, ascending, Self { scalars: Scalars::Size(1024), ..small }]
    }

    pub fn numbered(seed: u64) -> Self {
        use {Fill::*, Scalars::Each, Scalars::Size};
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut any = || Fill::VARIANTS[rng.random_range(..Fill::VARIANTS.len())];
        let (first, others, scalars) = match seed {
            0 => (Small, Small, Size(64)),
            1 => (Ascending, Ascending, Size(16)),
            2 => (Bits, Bits, Size(8)),
            3 => (Positive, Zeros, Size(50)),
            4 => (Positive, Positive, Size(5)),
            5 => (Zeros, Zeros, Size(1)),
            6 => (Edges, Edges, Each(Edges)),
            8 => (Small, Small, Size(1024)),
            7 => (Offsets, Offsets, Each(Bits)),
            // Code for tiles may read uninitialised values unless the last tile is full.
            Self::VARIED => (Small, Small, Size(4096)),
            _ if seed > Self::VARIED => (Positive, Positive, Scalars::Mixed),
            _ => match seed % 4 {
                0 => (Bits, Bits, Each(Bits)),
                1 => (Compared, Compared, Scalars::Compared),
                2 if seed % 8 == 2 => (Compared, Compared, Each(Compared)),
                2 => (any(), any(), Each(any())),
                _ => (any(), any(), Size(SIZES[(seed / 4) as usize % SIZES.len()])),
            },
        };
        Self { seed, first, others, scalars }
    }

    /// The arguments of `given`, with the missing ones made up. `sizes` has the buffers
    /// for which the usual size is too small.
    pub fn arguments(
        self,
        kernel: &Kernel,
        given: &LaunchFile,
        facts: &Facts,
        sizes: &BTreeMap<Output, Room>,
    ) -> Vec<Entry> {
        let parameters = kernel.parameters();
        let pointers =
            parameters.iter().flat_map(|it| &it.leaves).filter(|it| it.kind == LeafKind::Pointer);
        let into_lds = parameters.iter().filter(|it| it.kind == ParameterKind::LdsPointer).count();
        let used_lds = kernel.lds_variables().iter().map(|it| it.offset + it.size).max();
        let free_lds = FREE_LDS.min(LDS_BYTES.saturating_sub(used_lds.unwrap_or(0) + (17 << 10)));
        let mut maker = Maker {
            guess: self,
            facts,
            sizes,
            rng: ChaCha8Rng::seed_from_u64(self.seed),
            words: WORDS.min(MOST_WORDS as usize / 4 / pointers.count().max(1)),
            lds_words: free_lds / into_lds.max(1) / 256 * 64,
            fill: self.first,
            next: Output { argument: 0, index: 0 },
        };
        let entry = |(argument, parameter)| {
            maker.next = Output { argument, index: 0 };
            given.argument(argument).cloned().unwrap_or_else(|| maker.argument(parameter))
        };
        parameters.iter().enumerate().map(entry).collect()
    }
}

struct Maker<'a> {
    guess: Guess,
    facts: &'a Facts,
    sizes: &'a BTreeMap<Output, Room>,
    rng: ChaCha8Rng,
    /// The usual size of a buffer, and of the LDS behind a pointer.
    words: usize,
    lds_words: usize,
    /// The fill and the place of the next buffer.
    fill: Fill,
    next: Output,
}

impl Maker<'_> {
    fn argument(&mut self, parameter: &Parameter) -> Entry {
        let (facts, position) = (self.facts, self.next.argument);
        let is_vector = parameter.ty.starts_with('<');
        match (parameter.kind, &facts.image) {
            (ParameterKind::Pointer, Some(image)) if facts.images == Some(position) => {
                let images = (0..IMAGES).map(|_| self.image(image)).collect();
                Entry { images: Some(images), ..Entry::default() }
            }
            (ParameterKind::Pointer, _) => Entry {
                pointers: facts.tables.contains(&position).then_some(POINTERS),
                ..self.buffer()
            },
            (ParameterKind::LdsPointer, _) => {
                Entry { words: Some(self.lds_words), ..Entry::default() }
            }
            (_, Some(image)) if parameter.ty == "<8 x i32>" => {
                Entry { image: Some(self.image(image)), ..Entry::default() }
            }
            _ if facts.samples && parameter.ty == "<4 x i32>" => Entry {
                bytes: Some(POINT_SAMPLER.map(u32::to_le_bytes).concat()),
                ..Entry::default()
            },
            _ if resource_offset(parameter).is_some() && (facts.stride.is_some() || !is_vector) => {
                Entry { stride: facts.stride, format: Some(facts.format), ..self.buffer() }
            }
            (ParameterKind::Value { size }, _) if parameter.leaves.is_empty() => {
                Entry { bytes: Some(vec![0; size]), ..Entry::default() }
            }
            (ParameterKind::Value { .. }, _) => {
                let fields = parameter.leaves.iter().map(|it| self.field(it, &parameter.ty));
                Entry { fields: Some(fields.collect()), ..Entry::default() }
            }
        }
    }

    /// The entry for a scalar of a parameter of the type `ty`.
    fn field(&mut self, leaf: &Leaf, ty: &str) -> Entry {
        let named = Element::first_in(ty).filter(|it| it.bits().div_ceil(8) as usize == leaf.size);
        let named = named.filter(|_| !ty.contains(['{', '%']));
        let element = match (leaf.kind, leaf.size) {
            (LeafKind::Pointer, _) => return self.buffer(),
            _ if let Some(element) = named => element,
            // In a struct it may be a `bool`.
            (LeafKind::Integer, 1) => Element::Integer(1),
            (LeafKind::Integer, size) => Element::Integer(8 * size as u32),
            (LeafKind::Float, 2) => Element::Float(5, 10),
            (LeafKind::Float, 4) => Element::FLOAT,
            (LeafKind::Float, _) => Element::Float(11, 52),
        };
        let bits = match self.guess.scalars {
            // A zero often switches a part of the computation off.
            Scalars::Size(_)
                if leaf.kind == LeafKind::Float
                    && self.guess.seed > Guess::USUAL
                    && self.rng.random() =>
            {
                0
            }
            Scalars::Size(size) => element.of_size(size),
            // A scalar has only one value in each guess, so it takes them in turn.
            Scalars::Compared if matches!(element, Element::Integer(_)) => {
                let turn = (self.guess.seed.saturating_sub(Guess::USUAL) / 4) as usize;
                element.truncated(self.facts.compared[turn % self.facts.compared.len()] as u128)
            }
            Scalars::Mixed if leaf.kind == LeafKind::Float && self.rng.random() => 0,
            Scalars::Mixed => element.of_size([0, 1, 64, 64][self.rng.random_range(..4usize)]),
            Scalars::Compared => element.of_size(1),
            Scalars::Each(fill) => {
                element.draw(fill, self.next.argument, &self.facts.compared, &mut self.rng)
            }
        };
        let value = match (element, u32::try_from(bits)) {
            (Element::Integer(_), Ok(small)) => small.into(),
            _ => format!("{bits:#x}").into(),
        };
        Entry { value: Some(value), ..Entry::default() }
    }

    fn buffer(&mut self) -> Entry {
        let Room { before, after } = self.sizes.get(&self.next).copied().unwrap_or_default();
        let (words, start) = (before + after.max(self.words), (before > 0).then_some(before));
        Entry {
            words: Some(words),
            start,
            values: self.values(words),
            repeat: true,
            ..Entry::default()
        }
    }

    fn image(&mut self, image: &ImageEntry) -> ImageEntry {
        ImageEntry { values: self.values(image.words().unwrap_or(0) as usize), ..image.clone() }
    }

    /// The first words of the next buffer, which has `words` in all.
    fn values(&mut self, words: usize) -> Vec<Value> {
        let unknown =
            if self.guess.seed.is_multiple_of(2) { Element::WORD } else { Element::FLOAT };
        let element = self.facts.elements.get(&self.next).copied().unwrap_or(unknown);
        let fill = std::mem::replace(&mut self.fill, self.guess.others);
        self.next.index += 1;
        let size = element.bits().div_ceil(8).next_power_of_two() as usize;
        let (mut bytes, length) = (Vec::new(), 4 * PERIOD.min(words));
        for at in 0..length.div_ceil(size) {
            let bits = element.draw(fill, at, &self.facts.compared, &mut self.rng);
            bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes.truncate(length);
        bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it).into()).collect()
    }
}
