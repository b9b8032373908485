//! The operands that the two halves of a dual-issue instruction may have (RDNA 3 ISA, 7.6, and RDNA 4
//! ISA, 7.8). The hardware does not check them.

use wavesmith_gpu::{Chip, Feature, WaveSize};

use crate::instruction::{Instruction, Span};

const BANKS: u16 = 4;

/// The VGPRs that the two halves read through the same one of the three ports.
pub fn port_sharers(it: &Instruction) -> impl Iterator<Item = (usize, [Span; 2])> {
    let vgpr = |it: &Instruction, port: usize| it.sources[port].span().filter(|it| it.is_vector());
    (0..3).filter_map(move |port| Some((port, [vgpr(it, port)?, vgpr(it.dual.as_ref()?, port)?])))
}

/// A register of the second half that it cannot have beside the first.
pub fn illegal_source(it: &Instruction, chip: Chip, wave: WaveSize) -> Option<Span> {
    let (second, is_gfx12) = (it.dual.as_ref()?, chip.has(Feature::Gfx12Insts));
    if wave == WaveSize::Wave64 {
        return second.result.span();
    }
    // GFX12 reads the source of a second move through the third port.
    if is_gfx12 && it.operations().all(|it| it.opcode.meaning == "v_mov_b32") {
        return None;
    }
    port_sharers(it).find_map(|(port, [ours, theirs])| {
        let banks = if port == 2 { 2 } else { BANKS };
        let is_shared = is_gfx12 && ours == theirs;
        (ours.first % banks == theirs.first % banks && !is_shared).then_some(theirs)
    })
}
