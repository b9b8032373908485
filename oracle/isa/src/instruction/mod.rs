//! A decoded instruction: the one form that the printer, the emulator and the rules all read.

mod image;
mod immediate;
mod modifiers;
mod operand;
mod subregister;

use wavesmith_gpu::CacheSet;

pub use image::ImageAddress;
pub use immediate::{AluCounter, HardwareField, WaitCounts, message, wait_fields};
pub use modifiers::{
    AluModifiers, CachePolicy, Dpp, Encoding, Flag, Flags, PerSource, Permutation, Sdwa, Unused,
};
pub use operand::{Operand, Span, Special, register};
pub use subregister::Subregister;

use crate::table::{Control, CrossLane, Family, Form, Kind, Memory, Opcode, Select, Transfer};

/// Which of [`Instruction::sources`] holds what, in a memory instruction.
pub mod slot {
    /// The per-lane address, offset or coordinates.
    pub const ADDRESS: usize = 0;
    pub const DATA: usize = 1;
    /// The scalar base address or resource descriptor.
    pub const BASE: usize = 2;
    /// LDS instructions have no base, and may have a second datum.
    pub const SECOND_DATA: usize = 2;
    pub const SCALAR_OFFSET: usize = 3;
    /// Image instructions have no offset, and may have a sampler.
    pub const SAMPLER: usize = 3;
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: &'static Opcode,
    /// Its length in bytes.
    pub size: u8,
    pub result: Operand,
    /// Where a vector carry or comparison goes.
    pub mask_result: Operand,
    /// Everything that it reads but EXEC, M0 and MODE, whether the encoding names it or not.
    pub sources: [Operand; 4],
    /// A 16-bit immediate, a memory offset or an image's channel mask.
    pub immediate: i32,
    /// The format of a typed buffer instruction, as its generation numbers it.
    pub format: Option<u8>,
    pub alu: AluModifiers,
    pub flags: Flags,
    pub policy: Option<CachePolicy>,
    /// The caches that its modifiers take it past, or that it acts on if it is a cache operation.
    pub caches: CacheSet,
    pub has_literal: bool,
    /// `sources` has only the first span of this.
    pub image: Option<ImageAddress>,
    /// The second operation of a dual-issue pair. Both read before either writes.
    pub dual: Option<Box<Self>>,
}

impl Instruction {
    /// One with no operands yet.
    pub fn new(opcode: &'static Opcode) -> Self {
        let (result, mask_result, sources, immediate, format, alu, flags) = Default::default();
        let (size, policy, caches, has_literal, image, dual) = Default::default();
        Self {
            opcode,
            size,
            result,
            mask_result,
            sources,
            immediate,
            format,
            alu,
            flags,
            policy,
            caches,
            has_literal,
            image,
            dual,
        }
    }

    /// Itself, and the other half of a dual-issue pair.
    pub fn operations(&self) -> impl Iterator<Item = &Self> {
        [Some(self), self.dual.as_deref()].into_iter().flatten()
    }

    pub fn reads(&self) -> impl Iterator<Item = Span> {
        let sources = self.operations().flat_map(|it| &it.sources).filter_map(|it| it.span());
        sources.chain(self.image.iter().flat_map(|it| it.spans().skip(1)))
    }

    pub fn writes(&self) -> impl Iterator<Item = Span> {
        let mask = self.mask_result.span();
        let other = match self.opcode.kind {
            Kind::Vector(alu) if alu.writes_exec() => {
                Some(Span::EXEC).filter(|it| mask.is_none_or(|mask| mask.first != it.first))
            }
            Kind::CrossLane(CrossLane::Swap | CrossLane::SwapHalves | CrossLane::SwapRows(_)) => {
                self.sources[0].span()
            }
            _ => self.dual.as_ref().and_then(|it| it.result.span()),
        };
        [self.result.span(), mask, other].into_iter().flatten()
    }

    /// All that it reads or writes.
    pub fn registers(&self) -> impl Iterator<Item = Span> {
        self.reads().chain(self.writes())
    }

    pub fn is_vector_alu(&self) -> bool {
        use Family::{Vop1, Vop2, Vop3, Vop3p, Vopc, Vopd};
        matches!(self.opcode.family, Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd)
    }

    pub fn is_scalar_alu(&self) -> bool {
        use Family::{Sop1, Sop2, Sopc, Sopk, Sopp};
        matches!(self.opcode.family, Sop1 | Sop2 | Sopk | Sopc | Sopp)
    }

    pub fn is_transcendental(&self) -> bool {
        const NAMES: [&str; 7] =
            ["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_"];
        NAMES.iter().any(|name| self.opcode.meaning.starts_with(name))
    }

    /// Whether it goes through the texture unit.
    pub fn is_vector_memory(&self) -> bool {
        use Family::{Buffer, Flat, Global, Image, Scratch, TypedBuffer};
        matches!(self.opcode.family, Flat | Global | Scratch | Buffer | TypedBuffer | Image)
    }

    pub fn control(&self) -> Option<Control> {
        if let Kind::Control(control) = self.opcode.kind { Some(control) } else { None }
    }

    /// Whether it waits until `counter` is zero.
    pub fn drains(&self, counter: AluCounter) -> bool {
        self.control() == Some(Control::WaitAlu) && counter.count(self.immediate) == 0
    }

    pub fn cross_lane(&self) -> Option<CrossLane> {
        if let Kind::CrossLane(kind) = self.opcode.kind { Some(kind) } else { None }
    }

    pub fn memory(&self) -> Option<Memory> {
        if let Kind::Memory(memory) = self.opcode.kind { Some(memory) } else { None }
    }

    /// The part of its register that the result of an ALU operation takes, unless that is all of it.
    #[inline]
    pub fn placement(&self) -> Option<(Select, Unused)> {
        let Kind::Vector(alu) = &self.opcode.kind else { return None };
        let high = match (self.alu.encoding, alu.form) {
            (Encoding::Sdwa(sdwa), _) => {
                return (sdwa.result != Select::Dword).then_some((sdwa.result, sdwa.unused));
            }
            (_, Form::Mix { high }) => high,
            (_, Form::Packed | Form::Uniform) => return None,
            (_, form) if form == Form::Halves || self.alu.keeps_half => self.alu.op_sel.has(3),
            _ => return None,
        };
        (alu.signature.result.bits() == 16).then_some((Select::word(high), Unused::Preserve))
    }

    /// Whether it leaves a part of its result's register as it was.
    pub fn keeps_part(&self) -> bool {
        match self.memory() {
            Some(it) => matches!(it.transfer, Transfer::Load { into, .. } if into != Select::Dword),
            None => self.placement().is_some_and(|(_, unused)| unused == Unused::Preserve),
        }
    }

    pub fn dpp(&self) -> Option<Dpp> {
        if let Encoding::Dpp(dpp) = self.alu.encoding { Some(dpp) } else { None }
    }
}
