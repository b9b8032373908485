//! The register files of a wave.

use wavesmith_device::{LaneMask, PRIVATE_APERTURE, SHARED_APERTURE, Stop};
use wavesmith_gpu::{Generation, WaveSize};

use super::bits::{Bits, Row, Version};
use crate::instruction::{Operand, Span, Special, register};
use crate::math::Format;
use crate::table::Lanes;

pub struct Registers {
    scalars: [Bits; register::V0 as usize],
    /// The bits of a lane mask that count.
    lanes: u64,
    /// The VGPRs, then the AGPRs, then one that stands for all that the wave lacks.
    vectors: Vec<Row>,
    vgprs: usize,
    pub scc: Bits,
    pub mode: Mode,
}

impl Registers {
    pub fn undefined([vgprs, agprs]: [usize; 2], wave: WaveSize, mode: Mode) -> Self {
        Self {
            lanes: LaneMask::lowest(wave.lanes()).0,
            scalars: [Bits::UNDEFINED; _],
            vectors: vec![Row::UNDEFINED; vgprs + agprs + 1],
            vgprs,
            scc: Bits { value: 1, undef: 1 },
            mode,
        }
    }

    #[inline]
    pub fn exec(&self) -> LaneMask {
        LaneMask(self.lane_mask(Span::EXEC).value)
    }

    /// EXEC or VCC. A wave of 32 ignores their upper halves.
    #[inline]
    pub fn lane_mask(&self, pair: Span) -> Bits {
        self.scalars(pair).map(|bits| bits & self.lanes)
    }

    /// One or two scalar registers.
    #[inline]
    pub fn scalars(&self, span: Span) -> Bits {
        let low = self.scalar(span.first);
        if span.count == 1 { low } else { low.join(self.scalar(span.first + 1)) }
    }

    #[inline]
    pub fn scalar(&self, index: u16) -> Bits {
        self.scalars[usize::from(index % register::V0)]
    }

    #[inline]
    pub fn set_scalar(&mut self, index: u16, bits: Bits) {
        self.scalars[usize::from(index % register::V0)] = bits.map(|bits| bits & 0xffff_ffff);
    }

    #[inline]
    pub fn set_scalars(&mut self, span: Span, bits: Bits) {
        self.set_scalar(span.first, bits);
        if span.count == 2 {
            self.set_scalar(span.first + 1, bits.map(|bits| bits >> 32));
        }
    }

    /// Writes a scalar result, if the instruction has one.
    #[inline]
    pub fn set_uniform(&mut self, operand: Operand, bits: Bits) {
        if let Some(span) = operand.span() {
            self.set_scalars(span, bits);
        }
    }

    /// An operand that is the same in every lane. An absent one is zero.
    #[inline]
    pub fn uniform(&self, operand: Operand) -> Bits {
        let is_zero = |span| self.lane_mask(span).map(|mask| (mask == 0).into());
        let limit = |base: u64| Bits::known(base | u64::from(u32::MAX));
        match operand {
            Operand::None | Operand::Null => Bits::known(0),
            Operand::Registers(span) => self.scalars(span),
            Operand::Constant(bits) => Bits::known(bits),
            Operand::Special(Special::Scc) => self.scc,
            Operand::Special(Special::Vccz) => is_zero(Span::VCC),
            Operand::Special(Special::Execz) => is_zero(Span::EXEC),
            Operand::Special(Special::SharedBase) => Bits::known(SHARED_APERTURE),
            Operand::Special(Special::PrivateBase) => Bits::known(PRIVATE_APERTURE),
            Operand::Special(Special::SharedLimit) => limit(SHARED_APERTURE),
            Operand::Special(Special::PrivateLimit) => limit(PRIVATE_APERTURE),
            // Only graphics shaders set these up.
            Operand::Special(Special::PopsExitingWaveId | Special::LdsDirect) => Bits::UNDEFINED,
        }
    }

    /// What the VGPRs held is lost.
    pub fn release_vectors(&mut self) {
        self.vectors.fill(Row::UNDEFINED);
    }

    #[inline]
    fn row_index(&self, register: u16) -> usize {
        let spare = self.vectors.len() - 1;
        match usize::from(register - register::V0) {
            vgpr if vgpr < self.vgprs => vgpr,
            0..256 => spare,
            agpr => (agpr - 256 + self.vgprs).min(spare),
        }
    }

    #[inline]
    pub fn row(&self, register: u16) -> &Row {
        &self.vectors[self.row_index(register)]
    }

    #[inline]
    pub fn row_mut(&mut self, register: u16) -> &mut Row {
        let index = self.row_index(register);
        &mut self.vectors[index]
    }

    /// One lane of one or two vector registers.
    #[inline]
    pub fn lane(&self, span: Span, lane: usize) -> Bits {
        let low = self.row(span.first).lane(lane);
        if span.count == 1 { low } else { low.join(self.row(span.first + 1).lane(lane)) }
    }

    #[inline]
    pub fn set_lane(&mut self, span: Span, lane: usize, bits: Bits) {
        for dword in 0..span.count.min(2) {
            self.row_mut(span.first + dword).set_lane(lane, bits.map(|bits| bits >> (32 * dword)));
        }
    }

    /// One dword of an operand, as each lane sees it.
    #[inline]
    pub fn read(&self, operand: Operand, dword: u16, version: Version, into: &mut Lanes) {
        match operand {
            Operand::Registers(span) if span.is_vector() => {
                self.row(span.first + dword).read(version, into);
            }
            _ => into.fill((self.uniform(operand).get(version) >> (32 * dword)) as u32),
        }
    }

    /// Whether any of `lanes` sees undefined bits in an operand.
    #[inline]
    pub fn has_undef(&self, operand: Operand, lanes: LaneMask) -> bool {
        match operand {
            Operand::None | Operand::Null | Operand::Constant(_) => false,
            Operand::Registers(span) if span.is_vector() => {
                (span.first..span.end()).any(|it| !(self.row(it).undef_lanes & lanes).is_empty())
            }
            _ => self.uniform(operand).undef != 0,
        }
    }
}

/// The MODE register.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub bits: u32,
    pub generation: Generation,
}

impl Mode {
    pub const INDEXING: u32 = 1 << 27;

    fn has(self, bit: u32) -> bool {
        self.bits >> bit & 1 != 0
    }

    /// The lowest bit of the rounding field for `format`. Its denormal field is four bits higher.
    fn field(format: Format) -> u32 {
        if format == Format::Single { 0 } else { 2 }
    }

    /// Stops unless results round to nearest and overflow to infinity, which is all that is modelled.
    #[inline]
    pub fn check_rounding(self, format: Format) -> Result<(), Stop> {
        let clamps = format == Format::Half && self.has(23);
        match self.bits >> Self::field(format) & 3 {
            0 if !clamps => Ok(()),
            _ => Err(Stop::Unsupported("rounding mode".to_owned())),
        }
    }

    pub fn flushes_sources(self, format: Format) -> bool {
        !self.has(Self::field(format) + 4)
    }

    pub fn flushes_results(self, format: Format) -> bool {
        !self.has(Self::field(format) + 5)
    }

    /// GFX12 has no bits for this and the next, and behaves as if they were set.
    pub fn clamps_nan_to_zero(self) -> bool {
        self.has(8) || self.generation >= Generation::Gfx12
    }

    pub fn is_ieee(self) -> bool {
        self.has(9) || self.generation >= Generation::Gfx12
    }

    /// Before GFX12, the hardware ignores `omod` in IEEE mode and where it keeps denormals.
    pub fn honours_omod(self, format: Format) -> bool {
        self.generation >= Generation::Gfx12 || !self.is_ieee() && self.flushes_results(format)
    }

    pub fn indexes_vgprs(self) -> bool {
        self.bits & Self::INDEXING != 0 && self.generation == Generation::Gfx9
    }
}
