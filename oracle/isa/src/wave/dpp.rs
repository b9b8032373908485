//! DPP, by which the first source of an operation comes from another lane.

use std::array;

use wavesmith_device::LaneMask;
use wavesmith_gpu::MAX_LANES;

use crate::instruction::{Dpp, Permutation};
use crate::table::Lanes;

pub const ROW: usize = 16;

pub fn in_quad(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane & 3)) & 3
}

/// The lane that `lane` reads, unless there is none or it is inactive.
/// Only chips whose waves always have the most lanes can shift a whole wave.
fn source(dpp: Dpp, exec: LaneMask, lane: usize) -> Option<usize> {
    let (row, column) = (lane / ROW * ROW, lane % ROW);
    let source = match dpp.permutation {
        Permutation::Quad(selectors) => in_quad(selectors.into(), lane),
        Permutation::RowShiftLeft(by) => {
            row + Some(column + usize::from(by)).filter(|&it| it < ROW)?
        }
        Permutation::RowShiftRight(by) => row + column.checked_sub(by.into())?,
        Permutation::RowRotateRight(by) => row + (column + ROW - usize::from(by)) % ROW,
        Permutation::WaveShiftLeft => Some(lane + 1).filter(|&it| it < MAX_LANES)?,
        Permutation::WaveRotateLeft => (lane + 1) % MAX_LANES,
        Permutation::WaveShiftRight => lane.checked_sub(1)?,
        Permutation::WaveRotateRight => (lane + MAX_LANES - 1) % MAX_LANES,
        Permutation::RowMirror => lane ^ 15,
        Permutation::RowHalfMirror => lane ^ 7,
        Permutation::Broadcast15 => row.checked_sub(1)?,
        Permutation::Broadcast31 => (lane > 31).then_some(31)?,
        Permutation::RowBroadcast(column) => row + usize::from(column),
        Permutation::RowXor(mask) => lane ^ usize::from(mask),
        Permutation::Octet(lanes) => lane & !7 | (lanes >> (3 * (lane % 8)) & 7) as usize,
    };
    (dpp.fetches_inactive || exec.contains(source)).then_some(source)
}

pub fn permute(dpp: Dpp, exec: LaneMask, lanes: &mut Lanes) {
    *lanes = array::from_fn(|lane| source(dpp, exec, lane).map_or(0, |source| lanes[source]));
}

pub fn written(dpp: Dpp, exec: LaneMask) -> LaneMask {
    exec.filter(|lane| {
        let enabled = dpp.row_mask >> (lane / ROW) & dpp.bank_mask >> (lane % ROW / 4) & 1 != 0;
        enabled && (dpp.bound_ctrl || source(dpp, exec, lane).is_some())
    })
}
