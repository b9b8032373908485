//! RDNA's moves between lanes. Each becomes a shuffle from a lane whose number is computed.

use super::intrinsic::Intrinsic;
use super::{Lowering, Operand};
use crate::arith::{IntOp, Pure, Width};
use crate::error::Parsed;
use crate::program::CrossLane;
use crate::types::Type;

impl Lowering<'_> {
    /// A lane reads one of its own row of 16, or of the neighbouring row if it `crosses`.
    pub fn permute_row(&mut self, crosses: bool, call: &Intrinsic) -> Parsed<Operand> {
        let [old, value, selectors @ .., fetches_inactive, bound_control] =
            call.arguments.as_slice()
        else {
            return call.unknown_form();
        };
        let lane = self.lane_id()?;
        let selector = match selectors {
            [own] => own.clone(),
            [low, high] => {
                let [low, high] =
                    [low, high].map(|it| self.cross_lane(CrossLane::Uniform, Type::int(32), &[it]));
                let upper = self.with_constant(IntOp::LShr, &lane, 3)?;
                let is_upper = self.resize(&upper, Type::int(1))?;
                let table = self.map(Type::int(32), Pure::Select, &[&is_upper, &high?, &low?])?;
                self.entry_of(&table, &lane, 4)?
            }
            _ => return call.unknown_form(),
        };
        let row = self.with_constant(IntOp::Xor, &lane, if crosses { 16 } else { 0 })?;
        let source = self.lane_among(&row, &selector, 16)?;
        let zero_if_inactive = self.immediate(fetches_inactive)? == 0;
        let shuffle = CrossLane::Shuffle { zero_if_inactive };
        let moved = self.cross_lane(shuffle, call.ty.clone(), &[value, &source])?;
        if !zero_if_inactive || self.immediate(bound_control)? != 0 {
            return Ok(moved);
        }
        let one = self.integer(1, Width(1));
        let is_active = self.cross_lane(shuffle, Type::int(1), &[&one, &source])?;
        self.map(call.ty.clone(), Pure::Select, &[&is_active, &moved, old])
    }

    pub fn other_half(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let ([value], lane) = (call.arguments()?, self.lane_id()?);
        let source = self.with_constant(IntOp::Xor, &lane, 32)?;
        self.cross_lane(
            CrossLane::Shuffle { zero_if_inactive: false },
            call.ty.clone(),
            &[value, &source],
        )
    }

    pub fn permute_octet(&mut self, call: &Intrinsic) -> Parsed<Operand> {
        let ([value, table], lane) = (call.arguments()?, self.lane_id()?);
        let selector = self.entry_of(table, &lane, 3)?;
        let source = self.lane_among(&lane, &selector, 8)?;
        self.cross_lane(
            CrossLane::Shuffle { zero_if_inactive: true },
            call.ty.clone(),
            &[value, &source],
        )
    }

    fn lane_id(&mut self) -> Parsed<Operand> {
        self.cross_lane(CrossLane::LaneId, Type::int(32), &[])
    }

    fn with_constant(&mut self, op: IntOp, value: &Operand, constant: u32) -> Parsed<Operand> {
        let constant = self.integer(constant.into(), Width(32));
        self.integer_op(op, &[value, &constant])
    }

    /// `table` with the lane's own of its eight entries in the low `bits`.
    fn entry_of(&mut self, table: &Operand, lane: &Operand, bits: u32) -> Parsed<Operand> {
        let index = self.with_constant(IntOp::And, lane, 7)?;
        let shift = self.with_constant(IntOp::Mul, &index, bits)?;
        self.integer_op(IntOp::LShr, &[table, &shift])
    }

    /// The lane that `selector` picks among the `size` lanes around `lane`.
    fn lane_among(&mut self, lane: &Operand, selector: &Operand, size: u32) -> Parsed<Operand> {
        let start = self.with_constant(IntOp::And, lane, !(size - 1))?;
        let offset = self.with_constant(IntOp::And, selector, size - 1)?;
        self.integer_op(IntOp::Or, &[&start, &offset])
    }
}
