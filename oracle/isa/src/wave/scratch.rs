//! A wave's private memory. The hardware interleaves the lanes dword by dword, and so does this: a
//! spill or reload at a fixed offset is one copy of a row.

use wavesmith_device::{Fault, FaultKind, Place};
use wavesmith_gpu::WaveSize;

use super::bits::{Bits, Row};
use crate::math::insert;

/// The address of the dispatch's scratch. Adding a wave's offset carries into the high half.
pub const BASE: u64 = 0x6000_ffff_fc00;
/// The buffer resource for it: swizzled, with the lane's id added.
pub const RESOURCE: [u32; 4] = [BASE as u32, (BASE >> 32) as u32 | 1 << 31, u32::MAX, 0x00ea_4fac];

pub struct Scratch {
    /// Rows that no lane has written yet may be missing from the end.
    rows: Vec<Row>,
    bytes_per_lane: u32,
    lanes: u32,
    pub wave_offset: u32,
}

impl Scratch {
    /// No wave is at offset 0, so that code which forgets to add its offset faults.
    pub fn new(position: usize, wave: WaveSize, bytes_per_lane: u32) -> Self {
        let lanes = u32::from(wave);
        let stride = bytes_per_lane.max(16) * lanes;
        let wave_offset = stride.wrapping_mul(position as u32 + 1);
        Self { rows: Vec::new(), bytes_per_lane, lanes, wave_offset }
    }

    /// The private offset at which an address that is not swizzled, such as the stack pointer's, lies.
    pub fn private_offset(&self, address: u64) -> Result<u32, Fault> {
        let detail = "a scratch base that is not a row of the wave's scratch";
        match u32::try_from(address.wrapping_sub(BASE + u64::from(self.wave_offset))) {
            Ok(offset) if offset.is_multiple_of(4 * self.lanes) => Ok(offset / self.lanes),
            _ => Err(Fault::new(FaultKind::OutOfBounds, detail)),
        }
    }

    fn check(&self, offset: u32, size: usize) -> Result<(), Fault> {
        let inside = u64::from(offset) + size as u64 <= u64::from(self.bytes_per_lane);
        inside.then_some(()).ok_or_else(|| Fault::out_of_bounds(Place::Private(offset), size))
    }

    /// The row of the dword that holds the byte at `offset`.
    #[inline]
    pub fn row(&self, offset: u32) -> Result<&Row, Fault> {
        self.check(offset, 1)?;
        Ok(self.rows.get(offset as usize / 4).unwrap_or(&Row::UNDEFINED))
    }

    #[inline]
    pub fn row_mut(&mut self, offset: u32) -> Result<&mut Row, Fault> {
        self.check(offset, 1)?;
        let index = offset as usize / 4;
        if index >= self.rows.len() {
            self.rows.resize(index + 1, Row::UNDEFINED);
        }
        Ok(&mut self.rows[index])
    }

    /// Reads one to eight bytes.
    #[inline]
    pub fn load(&self, offset: u32, lane: usize, size: usize) -> Result<Bits, Fault> {
        if size == 4 && offset.is_multiple_of(4) {
            return Ok(self.row(offset)?.lane(lane));
        }
        self.check(offset, size)?;
        (offset..offset + size as u32).rev().try_fold(Bits::known(0), |bits, at| {
            let byte = self.row(at)?.lane(lane).byte(at as usize % 4);
            Ok(bits.zip(byte, |bits, byte| bits << 8 | byte))
        })
    }

    #[inline]
    pub fn store(&mut self, at: u32, lane: usize, size: usize, bits: Bits) -> Result<(), Fault> {
        if size == 4 && at.is_multiple_of(4) {
            return self.row_mut(at).map(|row| row.set_lane(lane, bits));
        }
        self.check(at, size)?;
        for (index, byte_at) in (at..at + size as u32).enumerate() {
            let row = self.row_mut(byte_at)?;
            let merge = |dword, byte| insert(dword, 8 * (byte_at % 4), 8, byte);
            row.set_lane(lane, row.lane(lane).zip(bits.byte(index), merge));
        }
        Ok(())
    }
}
