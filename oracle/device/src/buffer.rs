//! Buffers: the addressing and the range check of a buffer resource, after section 8.1 of the Vega
//! ISA manual and 9.4 of RDNA 3's. An access whose outcome the manuals leave open is unsupported.

use wavesmith_gpu::Generation;

use crate::{ChannelFormat, Stop, TexelFormat, split_format};

/// The fields of a resource, each as its lowest bit and its width.
type Field = (u32, u32);
const BASE: Field = (0, 48);
const STRIDE: Field = (48, 14);
const RECORDS: Field = (64, 32);
const SELECTS: Field = (96, 12);
/// On GFX9, the number format and then the data format.
const FORMAT: Field = (108, 7);
const STRIDE_SCALE: Field = (114, 2);
const ADD_LANE: Field = (119, 1);
const RESOURCE_LEVEL: Field = (120, 1);
const OUT_OF_BOUNDS_SELECT: Field = (124, 2);
const TYPE: Field = (126, 2);

/// A 128-bit buffer resource descriptor (a V#).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferResource {
    /// Its four words.
    pub bits: u128,
    /// The generation that reads them.
    pub generation: Generation,
}

/// Where in a buffer one lane goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferOffset {
    /// The record, if the access is structured and not raw.
    pub index: Option<u32>,
    /// The lane's offset plus the instruction's.
    pub offset: u64,
    /// The offset that is left out of the range check.
    pub scalar_offset: u32,
}

fn unsupported<T>(what: &str) -> Result<T, Stop> {
    Err(Stop::Unsupported(what.into()))
}

impl BufferResource {
    pub(crate) fn new(
        base: u64,
        (stride, records): (u16, u32),
        format: TexelFormat,
        generation: Generation,
    ) -> Self {
        let (number, is_rdna) = (format.encode(generation), generation >= Generation::Gfx10);
        let fields = [
            (STRIDE, stride.into()),
            (RECORDS, records),
            (SELECTS, format.selects()),
            (FORMAT, if is_rdna { number } else { number >> 4 | (number & 15) << 3 }),
            (RESOURCE_LEVEL, (generation == Generation::Gfx10).into()),
            (OUT_OF_BOUNDS_SELECT, u32::from(is_rdna) * if stride == 0 { 3 } else { 1 }),
        ];
        let bits =
            fields.iter().fold(base.into(), |all, &((at, _), it)| all | u128::from(it) << at);
        Self { bits, generation }
    }

    /// The resource for `size` bytes at address 0, whose formatted elements have four channels.
    /// With a `stride` it has as many records as fit.
    pub fn spanning(
        size: usize,
        stride: u16,
        channel: ChannelFormat,
        generation: Generation,
    ) -> Self {
        let records = size / usize::from(stride.max(1));
        Self::new(0, (stride, records as u32), TexelFormat::of_image(4, channel), generation)
    }

    fn get(self, (at, width): Field) -> u64 {
        (self.bits >> at) as u64 & ((1 << width) - 1)
    }

    /// Whether it interleaves its records, as the resource for scratch does.
    pub fn is_swizzled(self) -> bool {
        self.get(if self.generation >= Generation::Gfx11 { (62, 2) } else { (63, 1) }) != 0
    }

    /// The number of its format, as [`TexelFormat::decode`] takes it.
    fn format_number(self) -> u32 {
        let field = self.get(FORMAT) as u32;
        match self.generation {
            Generation::Gfx9 => field >> 3 | (field & 7) << 4,
            Generation::Gfx10 => field,
            Generation::Gfx11 | Generation::Gfx12 => field & 63,
        }
    }

    /// The address of an access of `size` bytes, or `None` if it is out of range. There, loads give
    /// zero, and stores and atomics are dropped.
    pub fn locate(self, at: BufferOffset, size: usize) -> Result<Option<u64>, Stop> {
        let is_scaled = self.generation >= Generation::Gfx12 && self.get(STRIDE_SCALE) != 0;
        if self.is_swizzled() || is_scaled || self.get(ADD_LANE) != 0 || self.get(TYPE) != 0 {
            return unsupported("buffer that is not linear");
        }
        if at.offset + size as u64 > 1 << 32 {
            return unsupported("buffer offset that wraps around");
        }
        let is_unbound =
            split_format(self.format_number(), self.generation).is_some_and(|it| it[0] == 0);
        match self.is_in_range(at, size as u64) {
            None => unsupported("buffer access that is partly out of range"),
            Some(false) => Ok(None),
            Some(true) if is_unbound => unsupported("buffer without a data format"),
            Some(true) => {
                let record = u64::from(at.index.unwrap_or(0)) * self.get(STRIDE);
                Ok(Some(self.get(BASE) + u64::from(at.scalar_offset) + record + at.offset))
            }
        }
    }

    /// `None` is an access that the manuals do not decide.
    fn is_in_range(self, at: BufferOffset, size: u64) -> Option<bool> {
        let (records, stride) = (self.get(RECORDS), self.get(STRIDE));
        let below =
            |limit, start| (start + size <= limit || start >= limit).then_some(start < limit);
        let (by_index, by_offset) =
            (u64::from(at.index.unwrap_or(0)) < records, below(records, at.offset));
        let agreed = |first: Option<bool>, second| first.filter(|_| first == second);
        match (self.generation, self.get(OUT_OF_BOUNDS_SELECT)) {
            (Generation::Gfx9, _) if at.index.is_none() => by_offset,
            // The manual has no rule for records without a stride, so the two that it has must agree.
            (Generation::Gfx9, _) if stride == 0 => agreed(by_offset, Some(by_index)),
            (Generation::Gfx9, _) | (_, 1) => Some(by_index),
            (_, 0) if by_index => below(stride, at.offset),
            (_, 0) => Some(false),
            (_, 2) => Some(records != 0),
            // The manuals count the scalar offset here, and LLVM's intrinsics say that it is left out.
            _ => agreed(by_offset, below(records, at.offset + u64::from(at.scalar_offset))),
        }
    }

    /// The address of the dword that a scalar load takes, if that is surely in range. The manual
    /// says neither what it gets otherwise, nor how a stride counts.
    pub fn locate_scalar(self, offset: u64) -> Option<u64> {
        let offset = offset & !3;
        (offset < self.get(RECORDS) & !3).then(|| (self.get(BASE) & !3) + offset)
    }

    /// The format of an access that moves the first `channels` of an element, and the element's
    /// address as [`locate`](Self::locate) gives it. A `typed` access has a format of its own.
    pub fn locate_element(
        self,
        at: BufferOffset,
        typed: Option<u8>,
        channels: usize,
    ) -> Result<(TexelFormat, Option<u64>), Stop> {
        let format = match typed {
            Some(typed) => TexelFormat::decode(typed.into(), self.generation)
                .map(|format| TexelFormat { alpha_is_one: false, ..format }),
            None => self.format(channels),
        };
        let Some(format) = format else { return unsupported("buffer format") };
        match self.locate(at, format.size())? {
            Some(address) if !address.is_multiple_of(format.size().min(4) as u64) => {
                unsupported("misaligned element of a buffer")
            }
            address => Ok((format, address)),
        }
    }

    /// Its own format, unless it rearranges the first `channels` or those that it stores.
    fn format(self, channels: usize) -> Option<TexelFormat> {
        let format = TexelFormat::decode(self.format_number(), self.generation)?;
        let selects = self.get(SELECTS) as u32;
        let format = TexelFormat { alpha_is_one: selects >> 9 == 1, ..format };
        let used = (1 << (3 * channels.max(format.channels))) - 1;
        ((selects ^ format.selects()) & used == 0).then_some(format)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NumberFormat;
    use Generation::*;

    const FLOAT: ChannelFormat = ChannelFormat { number: NumberFormat::Float, bytes: 4 };

    fn at(index: Option<u32>, offset: u64) -> BufferOffset {
        BufferOffset { index, offset, scalar_offset: 1000 }
    }

    #[test]
    fn a_resource_has_the_hardware_layout() {
        let resource = BufferResource::spanning(256, 16, FLOAT, Gfx9);
        assert_eq!(resource.bits, 0x0007_7fac_0000_0010_0010_0000_0000_0000);
    }

    #[test]
    fn a_raw_access_is_checked_without_its_scalar_offset() {
        let raw = BufferResource::spanning(64, 0, FLOAT, Gfx9);
        assert_eq!(raw.locate(at(None, 60), 4), Ok(Some(1060)));
        assert_eq!(raw.locate(at(None, 64), 4), Ok(None));
        assert!(raw.locate(at(None, 62), 4).is_err());
        assert!(raw.locate(at(None, 0xffff_fffe), 4).is_err());
        assert_eq!(
            BufferResource { bits: 0, generation: Gfx9 }.locate(at(Some(0), 0), 4),
            Ok(None)
        );
        assert_eq!([63, 64].map(|it| raw.locate_scalar(it)), [Some(60), None]);
    }

    #[test]
    fn a_structured_access_is_checked_by_its_index() {
        let records = BufferResource::spanning(64, 16, FLOAT, Gfx9);
        assert_eq!(records.locate(at(Some(3), 20), 4), Ok(Some(1068)));
        assert_eq!(records.locate(at(Some(4), 0), 4), Ok(None));
        assert!(BufferResource::spanning(64, 0, FLOAT, Gfx9).locate(at(Some(64), 0), 4).is_err());
    }

    #[test]
    fn on_rdna_the_resource_says_how_it_is_checked() {
        let raw = BufferResource::spanning(1024, 0, FLOAT, Gfx11);
        assert_eq!(raw.bits >> 96, 0x3003_ffac);
        assert_eq!([20, 1024].map(|it| raw.locate(at(None, it), 4)), [Ok(Some(1020)), Ok(None)]);
        assert!(raw.locate(at(None, 24), 4).is_err());
        let records = BufferResource::spanning(64, 16, FLOAT, Gfx10);
        assert_eq!(records.bits >> 96, 0x1104_dfac);
        assert_eq!(records.locate(at(Some(3), 20), 4), Ok(Some(1068)));
        let within_stride = BufferResource { bits: records.bits ^ 1 << 124, ..records };
        assert_eq!(within_stride.locate(at(Some(3), 20), 4), Ok(None));
    }

    #[test]
    fn a_channel_that_the_format_lacks_may_be_selected_but_not_used() {
        let one_float = BufferResource { bits: 0x0002_7fac_0000_0010 << 64, generation: Gfx9 };
        let format = TexelFormat { channels: 1, channel: FLOAT, alpha_is_one: false };
        assert_eq!(one_float.locate_element(at(None, 4), None, 1), Ok((format, Some(1004))));
        assert!(one_float.locate_element(at(None, 4), None, 2).is_err());
        assert_eq!(one_float.locate_element(at(None, 4), Some(0x74), 2), Ok((format, Some(1004))));
    }
}
