//! Buffers: the addressing and the range check of a GFX9 buffer resource, after section 8.1 of the
//! Vega ISA manual. An access whose outcome the manual leaves open is unsupported.

use crate::{ChannelFormat, Stop, TexelFormat};

/// The fields of a resource, each as its lowest bit and its width.
type Field = (u32, u32);
const BASE: Field = (0, 48);
const STRIDE: Field = (48, 14);
const SWIZZLE: Field = (63, 1);
const RECORDS: Field = (64, 32);
const SELECTS: Field = (96, 12);
const NUMBER_FORMAT: Field = (108, 3);
const DATA_FORMAT: Field = (111, 4);
const ADD_LANE: Field = (119, 1);
const TYPE: Field = (126, 2);

/// A 128-bit buffer resource descriptor (a V#).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferResource(pub u128);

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
    pub(crate) fn new(base: u64, stride: u16, records: u32, format: TexelFormat) -> Self {
        let [data_format, number] = format.encode();
        let fields = [
            (STRIDE, stride.into()),
            (RECORDS, records),
            (SELECTS, format.selects()),
            (NUMBER_FORMAT, number),
            (DATA_FORMAT, data_format),
        ];
        Self(fields.iter().fold(base.into(), |all, &((at, _), it)| all | u128::from(it) << at))
    }

    /// The resource for `size` bytes at address 0, whose formatted elements have four channels.
    /// With a `stride` it has as many records as fit, and a raw access reaches that many bytes.
    pub fn spanning(size: usize, stride: u16, channel: ChannelFormat) -> Self {
        let records = size / usize::from(stride.max(1));
        Self::new(0, stride, records as u32, TexelFormat::of_image(4, channel))
    }

    fn get(self, (at, width): Field) -> u64 {
        (self.0 >> at) as u64 & ((1 << width) - 1)
    }

    /// Whether it interleaves its records, as the resource for scratch does.
    pub fn is_swizzled(self) -> bool {
        self.get(SWIZZLE) != 0
    }

    /// The address of an access of `size` bytes, or `None` if it is out of range. There, loads give
    /// zero, and stores and atomics are dropped.
    pub fn locate(self, at: BufferOffset, size: usize) -> Result<Option<u64>, Stop> {
        let (records, stride, end) = (self.get(RECORDS), self.get(STRIDE), at.offset + size as u64);
        if self.is_swizzled() || self.get(ADD_LANE) != 0 || self.get(TYPE) != 0 {
            return unsupported("buffer that is not linear");
        }
        if end > 1 << 32 {
            return unsupported("buffer offset that wraps around");
        }
        let by_index = at.index.map(|index| u64::from(index) < records);
        let by_offset = (end <= records || at.offset >= records).then_some(end <= records);
        let is_in_range = match by_index {
            None => by_offset,
            // The manual has no rule for records without a stride, so the two that it has must agree.
            Some(_) => by_index.filter(|_| stride != 0 || by_index == by_offset),
        };
        match is_in_range {
            None => unsupported("buffer access that is partly out of range"),
            Some(false) => Ok(None),
            Some(true) if self.get(DATA_FORMAT) == 0 => unsupported("buffer without a data format"),
            Some(true) => {
                let record = u64::from(at.index.unwrap_or(0)) * stride;
                Ok(Some(self.get(BASE) + u64::from(at.scalar_offset) + record + at.offset))
            }
        }
    }

    /// The address of the dword that a scalar load takes, if that is surely in range. The manual
    /// says neither what it gets otherwise, nor how a stride counts.
    pub fn locate_scalar(self, offset: u64) -> Option<u64> {
        let offset = offset & !3;
        (offset < self.get(RECORDS) & !3).then(|| (self.get(BASE) & !3) + offset)
    }

    /// The format of an access that moves the first `channels` of an element, and the element's
    /// address as [`locate`](Self::locate) gives it. A `typed` access has a format of its own, with
    /// the data format in its low four bits and the number format above them.
    pub fn locate_element(
        self,
        at: BufferOffset,
        typed: Option<u8>,
        channels: usize,
    ) -> Result<(TexelFormat, Option<u64>), Stop> {
        let format = match typed {
            Some(typed) => TexelFormat::decode([typed & 15, typed >> 4].map(u32::from))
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
        let format =
            TexelFormat::decode([DATA_FORMAT, NUMBER_FORMAT].map(|it| self.get(it) as u32))?;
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

    const FLOAT: ChannelFormat = ChannelFormat { number: NumberFormat::Float, bytes: 4 };

    fn at(index: Option<u32>, offset: u64) -> BufferOffset {
        BufferOffset { index, offset, scalar_offset: 1000 }
    }

    #[test]
    fn a_resource_has_the_hardware_layout() {
        let resource = BufferResource::spanning(256, 16, FLOAT);
        assert_eq!(resource.0, 0x0007_7fac_0000_0010_0010_0000_0000_0000);
    }

    #[test]
    fn a_raw_access_is_checked_without_its_scalar_offset() {
        let raw = BufferResource::spanning(64, 0, FLOAT);
        assert_eq!(raw.locate(at(None, 60), 4), Ok(Some(1060)));
        assert_eq!(raw.locate(at(None, 64), 4), Ok(None));
        assert!(raw.locate(at(None, 62), 4).is_err());
        assert!(raw.locate(at(None, 0xffff_fffe), 4).is_err());
        assert_eq!(BufferResource(0).locate(at(Some(0), 0), 4), Ok(None));
        assert_eq!([63, 64].map(|it| raw.locate_scalar(it)), [Some(60), None]);
    }

    #[test]
    fn a_structured_access_is_checked_by_its_index() {
        let records = BufferResource::spanning(64, 16, FLOAT);
        assert_eq!(records.locate(at(Some(3), 20), 4), Ok(Some(1068)));
        assert_eq!(records.locate(at(Some(4), 0), 4), Ok(None));
        assert!(BufferResource::spanning(64, 0, FLOAT).locate(at(Some(64), 0), 4).is_err());
    }

    #[test]
    fn a_channel_that_the_format_lacks_may_be_selected_but_not_used() {
        let one_float = BufferResource(0x0002_7fac_0000_0010 << 64);
        let format = TexelFormat { channels: 1, channel: FLOAT, alpha_is_one: false };
        assert_eq!(one_float.locate_element(at(None, 4), None, 1), Ok((format, Some(1004))));
        assert!(one_float.locate_element(at(None, 4), None, 2).is_err());
        assert_eq!(one_float.locate_element(at(None, 4), Some(0x74), 2), Ok((format, Some(1004))));
    }
}
