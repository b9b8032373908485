//! A fault, as a change to one line of a compiler's output.

use std::collections::BTreeSet;

use strum::{Display, EnumString, VariantArray};
use wavesmith_gpu::Generation;

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    IrOrder,
    IrScope,
    IrMarker,
    IrOpcode,
    IrOperand,
    IrDmask,
    Wait,
    Invalidate,
    WriteBack,
    Glc,
    Nop,
    NativeAtomic,
    Opcode,
    Operand,
    Dmask,
}

/// The way from a changed line to what the oracles get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Route {
    /// The IR is changed, and checked with no machine code.
    Ir,
    /// The assembly is changed and assembled, and checked beside the correct IR.
    Assembler,
    /// The IR is changed and compiled, and the result is checked beside the correct IR.
    BackEnd,
}

impl Kind {
    pub fn route(self) -> Route {
        match self {
            Self::IrOrder | Self::IrScope | Self::IrMarker => Route::Ir,
            Self::IrOpcode | Self::IrOperand | Self::IrDmask => Route::Ir,
            Self::NativeAtomic => Route::BackEnd,
            _ => Route::Assembler,
        }
    }

    pub fn at(self, line: usize, text: impl Into<String>) -> Mutation {
        Mutation { kind: self, line, text: text.into(), equivalence: None }
    }
}

#[derive(Clone, Debug)]
pub struct Mutation {
    pub kind: Kind,
    /// The line's index in its file.
    pub line: usize,
    /// What takes its place.
    pub text: String,
    /// Why it changes nothing that is required, if a rule that reads only the text says so.
    pub equivalence: Option<&'static str>,
}

impl Mutation {
    pub fn equivalent_if(self, holds: bool, rule: &'static str) -> Self {
        Self { equivalence: self.equivalence.or(holds.then_some(rule)), ..self }
    }
}

/// How many channels each of the images has that an instruction accesses.
pub type ChannelCounts = BTreeSet<u8>;

/// What an image instruction does with a channel that its mask or its image lacks.
#[derive(Clone, Copy)]
pub enum ImageAccess {
    Load,
    Store(Generation),
}

/// What `plant` makes of each other mask of as many channels, which needs no other registers or types.
pub fn other_dmasks(
    dmask: u32,
    access: ImageAccess,
    channels: &ChannelCounts,
    plant: impl Fn(u32) -> Mutation,
) -> Vec<Mutation> {
    const ALPHA: usize = 3;
    let effect = |mask: u32, present: usize| {
        let chosen = Vec::from_iter((0..4).filter(|it| mask >> it & 1 != 0));
        match access {
            // The channel that each result comes from. One that the image lacks gives 0, but alpha may give 1.
            ImageAccess::Load => {
                Vec::from_iter(chosen.iter().map(|&it| (it < present || it == ALPHA).then_some(it)))
            }
            // The value that each channel gets.
            ImageAccess::Store(generation) => {
                let fill = generation.broadcasts_first_channel().then_some(0);
                (0..present).map(|at| chosen.iter().position(|&it| it == at).or(fill)).collect()
            }
        }
    };
    let others = (1..16).filter(|it: &u32| *it != dmask && it.count_ones() == dmask.count_ones());
    let rule = "a mask that gives each channel of the image, or each result, the same value";
    let is_alike =
        |other| channels.iter().all(|&it| effect(other, it.into()) == effect(dmask, it.into()));
    others.map(|other| plant(other).equivalent_if(is_alike(other), rule)).collect()
}

/// `words` with one of them changed, in each way that `swaps` has. A swap is written `from>to`.
pub fn swap_words(words: &[&str], swaps: &str, separator: &str) -> Vec<String> {
    let swaps = swaps.split_whitespace().filter_map(|it| it.split_once('>'));
    let swapped = swaps.filter_map(|(from, to)| {
        let mut words = words.to_vec();
        *words.iter_mut().find(|it| **it == from)? = to;
        Some(words.join(separator))
    });
    swapped.collect()
}
