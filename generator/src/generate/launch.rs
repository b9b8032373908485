//! The grid of a kernel.

use super::Feature;
use super::dice::Dice;
use super::swarm::Swarm;
use crate::syntax::Grid;

pub(super) fn grid(dice: &mut Dice, swarm: &Swarm) -> Grid {
    let (groups, block) = dice.pick(&[(1, 64), (1, 128), (1, 128), (2, 64), (2, 128), (1, 192)]);
    let mut grid = Grid::linear(groups, block);
    if swarm.has(Feature::PartialWaves) {
        grid.block = dice.pick(&[48, 17, 32, 33, 63, 65, 96, 100, 126, 130, 160]);
    }
    if swarm.has(Feature::Dimensions) {
        if grid.block <= 64 {
            grid.groups = dice.pick(&[1, 2, 4]);
        }
        (grid.groups_yz, grid.block_yz) = (folding(dice, grid.groups), folding(dice, grid.block));
    }
    grid
}

/// Sizes along y and z whose product divides `all`.
fn folding(dice: &mut Dice, all: u32) -> [u32; 2] {
    let mut divisor =
        |of: u32| dice.pick_any((1..=16).filter(|&it| of.is_multiple_of(it))).unwrap_or(1);
    let y = divisor(all);
    [y, divisor(all / y)]
}
