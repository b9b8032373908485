//! Image instructions and formatted buffer accesses. The descriptor finds the texel; the channel mask
//! says which registers its channels come from or go to.

use wavesmith_device::{Descriptor, Fault, LaneAccess, Place, Sample, Stop, TexelFormat};

use super::bits::Bits;
use super::{MemoryOp, illegal};
use crate::instruction::{Flag, Instruction, Span, register, slot};
use crate::math::{Format, texel};
use crate::rules::{Route, Rule};
use crate::table::{Family, Level, Memory, TexelAddress, Transfer};

impl MemoryOp<'_, '_> {
    pub fn image(&mut self) -> Result<(), Stop> {
        // Every image is resident, so `tfe` and `lwe` have no failure to write after the data.
        let is_image = self.it.opcode.family == Family::Image;
        self.reject_flags(if is_image { &[Flag::R128] } else { &[Flag::Tfe, Flag::Lds] })?;
        if self.memory.texel == Some(TexelAddress::Size) {
            return self.size();
        }
        let corners: &[_] = match self.memory.texel {
            Some(it) if it.has_four_texels() => &[Some(0), Some(1), Some(2), Some(3)],
            _ => &[None],
        };
        let (mut image, mut traced) = (None, Vec::new());
        for lane in self.wave.registers.exec().iter() {
            // The result may overwrite the address.
            let texels = corners.iter().map(|&it| self.locate_texel(&mut image, lane, it));
            for ((format, address), corner) in
                texels.collect::<Result<Vec<_>, _>>()?.into_iter().zip(0..)
            {
                self.memory.bytes = match self.memory.transfer {
                    Transfer::Atomic(atomic) => atomic_bytes(self.it, atomic.operands(), format)?,
                    _ => format.size() as u32,
                };
                match address {
                    Some(address) => traced.push(self.texel(format, address, lane, corner)?),
                    None if !is_image => self.load_texel(format, None, lane, 0)?,
                    None => self.data_registers().for_each(|register| {
                        self.wave.registers.row_mut(register).set_lane(lane, Bits::known(0));
                    }),
                }
            }
        }
        // A load of four samples goes through the sampler's unit too.
        let is_sampled =
            self.memory.texel.is_some_and(|it| it.sampling().is_some() || it.has_four_texels());
        self.issue(if is_sampled { Route::Sampler } else { Route::Vector }, traced);
        Ok(())
    }

    fn descriptor(&self) -> Result<Descriptor, Stop> {
        Descriptor::decode(self.wave.resource(self.it, slot::BASE), self.wave.generation())
    }

    fn size(&mut self) -> Result<(), Stop> {
        for lane in self.wave.registers.exec().iter() {
            let image = self.descriptor()?;
            let size = image.size(self.address_element(0, self.it.flags.has(Flag::A16), lane));
            for (register, channel) in self.it.result.registers().zip(channels(self.it)) {
                self.wave
                    .registers
                    .row_mut(register)
                    .set_lane(lane, Bits::known(size[channel].into()));
            }
        }
        self.issue(Route::Vector, Vec::new());
        Ok(())
    }

    /// The registers of the result, without that of the status.
    fn data_registers(&self) -> impl Iterator<Item = u16> + use<> {
        self.it.result.registers().rev().skip(self.it.flags.has(Flag::Tfe).into())
    }

    /// The format of a lane's texel, and its address if it is in range. The first lane decodes the `image`.
    fn locate_texel(
        &self,
        image: &mut Option<Descriptor>,
        lane: usize,
        corner: Option<usize>,
    ) -> Result<(TexelFormat, Option<u64>), Stop> {
        let (wave, it) = (&*self.wave, self.it);
        if let Some(TexelAddress::Element { channels, .. }) = self.memory.texel {
            let at = wave.buffer_offset(it, lane);
            return wave.buffer_resource(it).locate_element(at, it.format, channels as usize);
        }
        let image = match image {
            Some(image) => image,
            None => image.insert(self.descriptor()?),
        };
        Ok((image.format(), self.texel_address(image, lane, corner)?))
    }

    /// `None` is outside the image.
    fn texel_address(
        &self,
        descriptor: &Descriptor,
        lane: usize,
        corner: Option<usize>,
    ) -> Result<Option<u64>, Stop> {
        let (it, halves) = (self.it, self.it.flags.has(Flag::A16));
        let coordinate = |index| self.address_element(index, halves, lane);
        // On GFX9 the instruction says only whether it supplies a layer. Without one an array gives
        // its first.
        let dimension = it.image.map_or(descriptor.dimension(), |it| it.dimension);
        let has_layer = it.image.map_or(it.flags.has(Flag::Da), |it| it.dimension.is_array());
        let spatial = dimension.spatial();
        let supplied = spatial + usize::from(has_layer);
        let from = |start: usize| -> [u32; 3] {
            std::array::from_fn(|axis| if axis < supplied { coordinate(start + axis) } else { 0 })
        };
        let Some(TexelAddress::Sampled(sampling)) = self.memory.texel else {
            let has_level = self.memory.texel == Some(TexelAddress::WithLevel);
            let level = match corner {
                _ if has_level => coordinate(supplied),
                _ if !(dimension.is_multisampled() && descriptor.dimension().is_multisampled()) => {
                    0
                }
                Some(sample) => coordinate(supplied) & !3 | sample as u32,
                None => coordinate(supplied),
            };
            return Ok(descriptor.texel_address(from(0), level));
        };
        // The horizontal derivatives and the vertical ones each start a register.
        let (format, per_dword) = if halves { (Format::Half, 2) } else { (Format::Single, 1) };
        let is_g16 = sampling.is_g16 || halves && it.image.is_none();
        let start =
            per_dword * sampling.leading_dwords(2 * spatial.div_ceil(1 + usize::from(is_g16)));
        let decode = |bits: u32| format.value(bits.into());
        descriptor.sample(Sample {
            sampler: self.wave.resource(it, slot::SAMPLER),
            is_unnormalised: it.flags.has(Flag::Unorm),
            position: from(start).map(decode),
            level: match sampling.level {
                Level::Derivatives => None,
                Level::Zero => Some(0.0),
                Level::Operand => Some(decode(coordinate(start + supplied))),
            },
            offsets: if sampling.has_offsets { self.address_element(0, false, lane) } else { 0 },
            corner,
        })
    }

    /// The `index`th dword of the address, or its `index`th half.
    fn address_element(&self, index: usize, halves: bool, lane: usize) -> u32 {
        let first = self.it.sources[slot::ADDRESS].registers().start;
        let register = |dword| self.it.image.map_or(first + dword as u16, |it| it.register(dword));
        let (register, bits) = self.element(register, index, halves, lane);
        self.wave.check_loaded(Rule::ReadBeforeWait, Span { first: register, count: 1 }, None);
        self.wave.address(bits) as u32
    }

    /// The `index`th dword or half of an operand, with its register. `register` gives that of a dword.
    fn element(
        &self,
        register: impl Fn(usize) -> u16,
        index: usize,
        halves: bool,
        lane: usize,
    ) -> (u16, Bits) {
        let register = register(index >> usize::from(halves)).min(register::END - 1);
        let bits = self.wave.registers.row(register).lane(lane);
        (register, if halves { bits.map(|bits| bits >> (16 * (index % 2)) & 0xffff) } else { bits })
    }

    /// A load fills the result from its element `skipped` on.
    fn texel(
        &mut self,
        format: TexelFormat,
        at: u64,
        lane: usize,
        skipped: u16,
    ) -> Result<LaneAccess, Fault> {
        match self.memory.transfer {
            Transfer::Atomic(atomic) => return self.atomic(atomic, Place::Global(at), lane),
            Transfer::Load { .. } => self.load_texel(format, Some(at), lane, skipped)?,
            Transfer::Store { .. } => self.store_texel(format, at, lane)?,
        }
        let traced = self.device.memory.load(at, format.size().min(8))?;
        Ok(self.trace_entry(lane, Place::Global(at), traced.bits))
    }

    /// Without an address, the channels that the texel has are zero. A store has no result to fill.
    fn load_texel(
        &mut self,
        format: TexelFormat,
        at: Option<u64>,
        lane: usize,
        skipped: u16,
    ) -> Result<(), Fault> {
        let Some(result) = self.it.result.span() else { return Ok(()) };
        let (stored, width) = (format.channel, data_width(self.it));
        let alpha = if format.alpha_is_one { texel::one(stored.number, width) } else { 0 };
        let mut texel = [0, 0, 0, alpha].map(Bits::known);
        let addresses = at.into_iter().flat_map(|at| format.channel_addresses(at));
        for (channel, address) in texel.iter_mut().zip(addresses) {
            let bits = self.load(Place::Global(address), lane, stored.bytes)?;
            *channel = bits.map(|bits| texel::unpack(stored, bits, width));
        }
        let (first, d16) = (result.first, width == 16);
        for (index, channel) in (skipped..4).zip(channels(self.it)) {
            let row = self.wave.registers.row_mut(first + (index >> u16::from(d16)));
            let bits = match texel[channel] {
                high if d16 && index % 2 == 1 => row.lane(lane).zip(high, |a, b| a | b << 16),
                bits => bits,
            };
            row.set_lane(lane, bits);
        }
        Ok(())
    }

    /// Channels outside the mask are written too.
    fn store_texel(&mut self, format: TexelFormat, at: u64, lane: usize) -> Result<(), Fault> {
        let (first, width) = (self.it.sources[slot::DATA].registers().start, data_width(self.it));
        let packed = |index| {
            let (_, data) = self.element(|dword| first + dword as u16, index, width == 16, lane);
            data.map(|bits| texel::pack(format.channel, bits, width))
        };
        let broadcasts = self.wave.generation().broadcasts_first_channel();
        let mut texel = [if broadcasts { packed(0) } else { Bits::known(0) }; 4];
        channels(self.it).enumerate().for_each(|(index, channel)| texel[channel] = packed(index));
        format.channel_addresses(at).zip(texel).try_for_each(|(address, bits)| {
            self.device.memory.store(address, format.channel.bytes, bits.to_word())
        })
    }
}

/// The bits that a channel takes in registers.
fn data_width(it: &Instruction) -> u32 {
    match it.memory() {
        Some(Memory { texel: Some(TexelAddress::Element { d16: true, .. }), .. }) => 16,
        _ if it.flags.has(Flag::D16) => 16,
        _ => 32,
    }
}

/// The channels that the mask names. An empty mask stands for the first. A buffer access has no
/// mask, and its opcode says how many it takes.
fn channels(it: &Instruction) -> impl Iterator<Item = usize> {
    let mask = match it.memory().and_then(|it| it.texel) {
        Some(TexelAddress::Element { channels, .. }) => (1 << channels) - 1,
        _ => it.immediate.max(1),
    };
    (0..4).filter(move |channel| mask >> channel & 1 != 0)
}

fn atomic_bytes(it: &Instruction, operands: u16, format: TexelFormat) -> Result<u32, Stop> {
    let bytes = match (it.immediate, operands) {
        (1, 1) | (3, 2) => 4,
        (3, 1) | (15, 2) => 8,
        _ => return Err(illegal("an image atomic whose channel mask fits no width")),
    };
    if bytes == format.size() {
        Ok(bytes as u32)
    } else {
        Err(Fault::undefined("an image atomic of another width than its texel").into())
    }
}
