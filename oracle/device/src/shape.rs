//! The grid of a dispatch, and its waves.

use std::fmt;

use wavesmith_gpu::{Generation, WaveSize};

use crate::LaneMask;

/// The grid of a dispatch. Every group is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Work-groups along x, y and z.
    pub groups: [u32; 3],
    /// Work-items of a group along x, y and z.
    pub block: [u32; 3],
    /// The LDS that each group gets for `extern __shared__` arrays, beyond the kernel's own.
    pub shared_bytes: u32,
    /// The lanes in each wave.
    pub wave: WaveSize,
    /// The generation of the GPU, which decides what its descriptors look like.
    pub generation: Generation,
}

/// A wave of the dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WaveId {
    /// Its group, counting along x, then y, then z.
    pub group: u32,
    /// Its place in the group.
    pub index: u32,
}

impl fmt::Display for WaveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wave {} of group {}", self.index, self.group)
    }
}

impl Shape {
    /// A one-dimensional grid, in waves of 64.
    pub fn linear(groups: u32, block: u32) -> Self {
        Self {
            groups: [groups, 1, 1],
            block: [block, 1, 1],
            shared_bytes: 0,
            wave: WaveSize::Wave64,
            generation: Generation::Gfx9,
        }
    }

    /// The number of groups.
    pub fn group_count(self) -> u32 {
        self.groups.iter().product()
    }

    /// The number of work-items in a group.
    pub fn group_size(self) -> u32 {
        self.block.iter().product()
    }

    /// The number of waves in a group.
    pub fn waves_per_group(self) -> u32 {
        self.group_size().div_ceil(self.wave.into())
    }

    /// How many dimensions the dispatch packet declares.
    pub fn dimensions(self) -> u32 {
        let last_used = (1..3).rfind(|&axis| self.groups[axis] * self.block[axis] > 1);
        last_used.map_or(1, |axis| axis as u32 + 1)
    }

    /// Every wave, group by group.
    pub fn waves(self) -> impl Iterator<Item = WaveId> {
        (0..self.group_count()).flat_map(move |group| {
            (0..self.waves_per_group()).map(move |index| WaveId { group, index })
        })
    }

    /// The position of `wave` in [`Shape::waves`].
    pub fn position(self, wave: WaveId) -> usize {
        (wave.group * self.waves_per_group() + wave.index) as usize
    }

    /// The lanes of `wave` that hold a work-item.
    pub fn live_lanes(self, wave: WaveId) -> LaneMask {
        let lanes = self.wave.lanes();
        LaneMask::lowest(lanes.min(self.group_size() as usize - wave.index as usize * lanes))
    }

    /// The x, y and z of the wave's group.
    pub fn group_id(self, wave: WaveId) -> [u32; 3] {
        coordinates(wave.group, self.groups)
    }

    /// The x, y and z within its group of the work-item in `lane`.
    pub fn item_id(self, wave: WaveId, lane: usize) -> [u32; 3] {
        coordinates(self.item_number(wave, lane), self.block)
    }

    /// The number within its group of the work-item in `lane`.
    pub fn item_number(self, wave: WaveId, lane: usize) -> u32 {
        wave.index * u32::from(self.wave) + lane as u32
    }
}

fn coordinates(linear: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [linear % width, linear / width % height, linear / (width * height)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_items_fill_waves_along_x_first() {
        let shape = Shape { groups: [2, 3, 1], block: [10, 4, 2], ..Shape::linear(1, 1) };
        let last = shape.waves().last().unwrap();
        assert_eq!(last, WaveId { group: 5, index: 1 });
        assert_eq!(shape.group_id(last), [1, 2, 0]);
        assert_eq!(shape.item_id(last, 1), [5, 2, 1]);
        assert_eq!(shape.live_lanes(last), LaneMask(0xffff));
        assert_eq!(shape.dimensions(), 3);
    }

    #[test]
    fn waves_of_32_use_only_the_low_lanes() {
        let shape = Shape { wave: WaveSize::Wave32, ..Shape::linear(1, 80) };
        let live = Vec::from_iter(shape.waves().map(|it| shape.live_lanes(it).0));
        assert_eq!(live, [0xffff_ffff, 0xffff_ffff, 0xffff]);
        assert_eq!(shape.item_id(WaveId { group: 0, index: 2 }, 1), [65, 0, 0]);
    }
}
