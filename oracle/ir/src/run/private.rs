//! The private memory of a wave. Each eight bytes are one [`Register`], so an access at a uniform
//! address costs what an ALU operation does, and `undef` is tracked by the bit, as bit-fields need.
//!
//! Lanes allocate together. Every alloca starts a cell and is followed by an empty one.

use wavesmith_device::{Fault, Place, Stop};

use super::register::{Active, Register};
use super::{Result, alu};
use crate::arith::{Pure, Value, Width};

const CELL: usize = 8;
/// Twice what a lane can have on GFX9, to leave room for the padding.
const MAX_BYTES: u64 = 256 << 10;

#[derive(Debug)]
pub(super) struct Private {
    cells: Vec<Register>,
    /// How many bytes of each cell belong to an alloca. The others are zero.
    extents: Vec<u8>,
    spare: Register,
}

/// The part of an access that lies in one cell.
struct Piece {
    cell: usize,
    /// The first bit, in the cell and in the value.
    in_cell: u32,
    in_value: u32,
    width: Width,
}

fn pieces(offset: u32, size: usize) -> impl Iterator<Item = Piece> {
    let (start, end) = (offset as usize, offset as usize + size);
    (start / CELL..end.div_ceil(CELL)).map(move |cell| {
        let first = start.max(cell * CELL);
        Piece {
            cell,
            in_cell: 8 * (first % CELL) as u32,
            in_value: 8 * (first - start) as u32,
            width: Width::of_bytes(end.min((cell + 1) * CELL) - first),
        }
    })
}

fn unwritten(extent: u8) -> Value {
    if extent == 0 { Value::exact(0) } else { Value::undef(Width::of_bytes(extent.into())) }
}

impl Private {
    /// Memory whose first `unused` bytes belong to no alloca.
    pub fn after(unused: usize) -> Self {
        let (cells, extents) = (vec![Register::default(); unused / CELL], vec![0; unused / CELL]);
        Self { cells, extents, spare: Register::default() }
    }

    pub fn top(&self) -> usize {
        self.cells.len()
    }

    pub fn release(&mut self, top: usize) {
        self.cells.truncate(top);
        self.extents.truncate(top);
    }

    pub fn allocate(&mut self, size: u64, align: u64) -> Result<u32, Stop> {
        let start = (((self.top() + 1) * CELL) as u64).next_multiple_of(align);
        if start.saturating_add(size) > MAX_BYTES {
            return Err(Stop::Unsupported(format!("private memory of over {MAX_BYTES} bytes")));
        }
        self.extents.resize(start as usize / CELL, 0);
        self.extents.extend(pieces(start as u32, size as usize).map(|it| it.width.bytes() as u8));
        let new = &self.extents[self.cells.len()..];
        self.cells.extend(new.iter().map(|&extent| Register::uniform(unwritten(extent))));
        Ok(start as u32)
    }

    /// Makes undefined the contents of the alloca that starts at `offset`.
    pub fn forget(&mut self, offset: u32, active: Active) {
        let cells = self.cells.iter_mut().zip(&self.extents).skip(offset as usize / CELL);
        for (cell, &extent) in cells.take_while(|&(_, &extent)| extent != 0) {
            cell.fill(active, unwritten(extent));
        }
    }

    fn check(&self, offset: u32, size: usize) -> Result<()> {
        let inside = pieces(offset, size).all(|piece| {
            let extent = self.extents.get(piece.cell).copied().unwrap_or(0);
            piece.in_cell + piece.width.0 <= 8 * u32::from(extent)
        });
        if inside { Ok(()) } else { Err(Fault::out_of_bounds(Place::Private(offset), size)) }
    }

    pub fn read(&self, lane: usize, offset: u32, size: usize) -> Result<Value> {
        self.check(offset, size)?;
        Ok(pieces(offset, size).fold(Value::exact(0), |value, piece| {
            let part = self.cells[piece.cell].get(lane).extract(piece.in_cell, piece.width);
            value.insert(piece.in_value, piece.width, part)
        }))
    }

    pub fn write(&mut self, lane: usize, offset: u32, size: usize, value: Value) -> Result<()> {
        self.check(offset, size)?;
        for piece in pieces(offset, size) {
            let cell = &mut self.cells[piece.cell];
            let part = value.extract(piece.in_value, piece.width);
            cell.set(lane, cell.get(lane).insert(piece.in_cell, piece.width, part));
        }
        Ok(())
    }

    /// Reads at one address in all active lanes.
    pub fn read_all(
        &self,
        result: &mut Register,
        offset: u32,
        width: Width,
        active: Active,
    ) -> Result<()> {
        let (cell, from) = (offset as usize / CELL, 8 * (offset % CELL as u32));
        self.check(offset, width.bytes())?;
        if from + width.0 > 64 {
            for lane in active.lanes.iter() {
                result.set(lane, self.read(lane, offset, width.bytes())?.without_padding(width));
            }
        } else if width == Width::of_bytes(self.extents[cell].into()) {
            result.copy_from(&self.cells[cell], active);
        } else {
            let (zero, splice) = (Register::default(), Pure::Splice { to: 0, from, width });
            alu::compute(result, &splice, [&zero, &self.cells[cell], &zero], active);
        }
        Ok(())
    }

    /// Writes at one address in all active lanes.
    pub fn write_all(
        &mut self,
        value: &Register,
        offset: u32,
        size: usize,
        active: Active,
    ) -> Result<()> {
        self.check(offset, size)?;
        let has_poison = (value.not_plain() & active.lanes).iter().any(|it| value.get(it).poison);
        for Piece { cell, in_cell, in_value, width } in pieces(offset, size) {
            let replaces_cell = width.bytes() == usize::from(self.extents[cell]);
            if replaces_cell && width.bytes() == size && !has_poison {
                self.cells[cell].copy_from(value, active);
            } else {
                let splice = Pure::Splice { to: in_cell, from: in_value, width };
                let operands = [&self.cells[cell], value, &Register::default()];
                alu::compute(&mut self.spare, &splice, operands, active);
                self.cells[cell].copy_from(&self.spare, active);
            }
        }
        Ok(())
    }
}
