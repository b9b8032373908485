//! Steps on the grid, the schedule and the data.

use super::Case;
use super::edit::{Change, Edit};
use crate::Pattern;
use crate::syntax::{Contents, Grid, Space};

pub(super) fn fewer_threads(case: &Case) -> Vec<Edit> {
    let (Grid { groups, block, wave, .. }, lanes) = (case.kernel.grid, case.kernel.grid.lanes());
    // Less than a wave would save nothing, and would hide which lanes go wrong.
    let grids = [(1, lanes), (1, 2 * lanes), (1, block), (groups, lanes), (groups, block)];
    let grids =
        grids.map(|(groups, block)| Change::Grid(Grid { wave, ..Grid::linear(groups, block) }));
    grids.into_iter().chain([Change::AnyRegisters, Change::InOrder]).map(Edit::from).collect()
}

pub(super) fn less_data(case: &Case) -> Vec<Edit> {
    // Results stand out against a blank buffer, so that stays as it is.
    let buffers =
        case.kernel.buffers().filter(|(_, array)| array.space != Space::Global(Contents::Blank));
    let buffers: Vec<_> = buffers
        .chain(case.kernel.arguments())
        .map(|(id, _)| (id, &case.input.arrays[usize::from(id.0)]))
        .collect();
    let of_buffers = buffers
        .iter()
        .flat_map(|&(id, data)| shorter(data).map(move |it| Change::ArrayData(id, it)));
    let images = case.input.images.iter().enumerate();
    let of_images =
        images.flat_map(|(id, data)| shorter(data).map(move |it| Change::ImageData(id, it)));
    // Where a fault needs certain values in one lane, every buffer must keep that lane's.
    let of_lanes = (0..case.kernel.grid.threads() as usize).map(|lane| {
        let varied = buffers.iter().filter(|(_, data)| data.0.len() > 1);
        let of_lane = |data: &Pattern| Pattern(vec![data.0[lane % data.0.len()]]);
        Edit(varied.map(|&(id, data)| Change::ArrayData(id, of_lane(data))).collect())
    });
    of_lanes.chain(of_buffers.chain(of_images).map(Edit::from)).collect()
}

/// Nothing, each of the first values alone, each neighbouring pair of them, and each half.
fn shorter(Pattern(values): &Pattern) -> impl Iterator<Item = Pattern> {
    const TRIED: usize = 16;
    let first = &values[..values.len().min(TRIED)];
    let (front, back) = values.split_at(values.len() / 2);
    let parts =
        [&[][..]].into_iter().chain(first.chunks(1)).chain(first.windows(2)).chain([front, back]);
    parts.map(|part| Pattern(part.to_vec()))
}
