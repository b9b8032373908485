//! The waves that take part in a pattern, and the elements that they share.

use super::super::memory::plus;
use super::super::value::lane_in_wave;
use super::super::{Builder, unsigned};
use super::Flag;
use crate::syntax::{Array, Contents, Expr, Id, Op, Scalar, Scope, Space};

/// Some different waves.
pub(super) struct Party {
    /// The id by which `waves` are numbered. With [`Id::Item`], each group has a party of its own.
    id: Id,
    pub waves: Vec<u32>,
    /// Whether each lane deals with the lanes of the same number, or the first lane with all.
    lane_to_lane: bool,
    /// The lanes in each wave.
    lanes: u32,
}

impl Party {
    /// Whether the running thread is in the wave at `position`.
    pub fn is_in(&self, position: usize) -> Expr {
        Expr::Id(self.id)
            .with(Op::Divide, unsigned(self.lanes))
            .with(Op::Equal, unsigned(self.waves[position]))
    }

    /// Whether it is one of those that write for that wave.
    pub fn writes_for(&self, position: usize) -> Expr {
        match self.lane_to_lane {
            true => self.is_in(position),
            false => Expr::Id(self.id).with(Op::Equal, unsigned(self.waves[position] * self.lanes)),
        }
    }

    /// The length of a shared array, and the running thread's index into it.
    fn slots(&self, space: Space, groups: u32) -> (u32, Expr) {
        let (each, index) = if self.lane_to_lane {
            (self.lanes, lane_in_wave(self.lanes))
        } else {
            (1, unsigned(0))
        };
        if self.id == Id::Global || space == Space::Lds || groups == 1 {
            return (each, index);
        }
        (each * groups, plus(Expr::Id(Id::Group).with(Op::Multiply, unsigned(each)), index))
    }
}

impl Builder<'_> {
    /// At least two waves, and at most `most`.
    pub(super) fn party(&mut self, most: u32) -> Option<Party> {
        let grid = self.kernel.grid;
        let in_grid = if grid.has_full_waves() { grid.threads() / grid.lanes() } else { 0 };
        let ids = [(Id::Item, grid.block / grid.lanes()), (Id::Global, in_grid)];
        let (id, count) = self.rng.pick_any(ids.into_iter().filter(|&(_, count)| count > 1))?;
        let mut rest = Vec::from_iter(0..count);
        let size = self.rng.range(2..=most.min(count));
        let waves = (0..size)
            .map(|_| rest.swap_remove(self.rng.below(rest.len() as u32) as usize))
            .collect();
        Some(Party { id, waves, lane_to_lane: self.rng.one_in(2), lanes: grid.lanes() })
    }

    /// The least scope that holds these `waves` of a party.
    pub(super) fn scope_of(&mut self, party: &Party, waves: &[u32]) -> Scope {
        let group = |wave: u32| wave * party.lanes / self.kernel.grid.block;
        let is_one_group =
            party.id == Id::Item || waves.iter().all(|&it| group(it) == group(waves[0]));
        if is_one_group { Scope::Workgroup } else { self.scope_between_groups() }
    }

    /// A pointer to a new element of plain data that these `waves` can all reach.
    pub(super) fn payload(&mut self, party: &Party, waves: &[u32], ty: Scalar) -> Expr {
        let scope = self.scope_of(party, waves);
        let space = self.space_within(scope, Contents::Any);
        let (len, index) = party.slots(space, self.kernel.grid.groups);
        self.new_array(Array::new(space, ty, len)).at(index)
    }

    /// A new flag for these `waves`, which starts as zero.
    pub(super) fn new_flag(&mut self, party: &Party, waves: &[u32]) -> Flag {
        let (ty, scope) = (self.flag_type(), self.scope_of(party, waves));
        let space = self.space_within(scope, Contents::Zero);
        let (len, index) = party.slots(space, self.kernel.grid.groups);
        Flag {
            pointer: self.contended_array(ty, space, Contents::Zero, len).at(index),
            ty,
            space,
            scope,
        }
    }
}
