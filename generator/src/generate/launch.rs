//! The grid of a kernel.

use wavesmith_gpu::WaveSize;

use super::Feature;
use super::rng::ByteRng;
use super::swarm::Swarm;
use crate::syntax::Grid;

pub(super) fn grid(rng: &mut ByteRng, swarm: &Swarm, wave: WaveSize) -> Grid {
    let of_waves = |(groups, waves): (u32, u32)| Grid {
        wave,
        ..Grid::linear(groups, waves * u32::from(wave))
    };
    let mut grid = of_waves(rng.pick(&[(1, 1), (1, 2), (1, 2), (2, 1), (2, 2), (1, 3)]));
    let synchronises = [Feature::Messages, Feature::Locks, Feature::StoreBuffering];
    if synchronises.into_iter().any(|it| swarm.has(it)) && rng.one_in(2) {
        // Caches matter only between groups, and a chain needs three waves.
        grid = of_waves(rng.pick(&[(2, 2), (3, 1), (2, 1)]));
    }
    if swarm.has(Feature::PartialWaves) {
        grid.block = rng.pick(&[48, 17, 32, 33, 63, 65, 96, 100, 126, 130, 160]);
    }
    if swarm.has(Feature::Dimensions) {
        if grid.block <= grid.lanes() {
            grid.groups = rng.pick(&[1, 2, 4]);
        }
        (grid.groups_yz, grid.block_yz) =
            (yz_extents(rng, grid.groups), yz_extents(rng, grid.block));
    }
    grid
}

/// Sizes along y and z whose product divides `all`.
fn yz_extents(rng: &mut ByteRng, all: u32) -> [u32; 2] {
    let mut divisor =
        |of: u32| rng.pick_any((1..=16).filter(|&it| of.is_multiple_of(it))).unwrap_or(1);
    let y = divisor(all);
    [y, divisor(all / y)]
}
