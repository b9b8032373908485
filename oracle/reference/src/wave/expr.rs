//! Expressions and plain memory accesses, for the active lanes of a wave.
//!
//! A pointer is its array's id plus one in the high half and an index in the low half, so that
//! zero is null and every access is checked against its own array.

use wavesmith_device::{
    Access, AccessOp, Certainty, EventKind, Fault, FaultKind, LaneAccess, LaneMask, Place,
    Semantics, Stop, Word,
};
use wavesmith_generator::syntax::{ArrayId, Expr, Id, Op, Scalar, Type};
use wavesmith_gpu::MAX_LANES;

use super::{Executor, Result};
use crate::float;
use crate::layout::Extent;
use crate::scalar::{Number, Operation};

/// A value in each lane. Those of inactive lanes mean nothing.
pub(super) type Lanes = Box<[Word; MAX_LANES]>;

pub(super) fn splat(word: Word) -> Lanes {
    Box::new([word; MAX_LANES])
}

/// The same exact value in every lane.
pub(super) fn uniform(bits: u64) -> Lanes {
    splat(Word::exact(bits))
}

/// Computes the value of each of `lanes`, in ascending order.
pub(super) fn per_lane(
    lanes: LaneMask,
    mut each: impl FnMut(usize) -> Result<Word>,
) -> Result<Lanes> {
    let mut all = uniform(0);
    for lane in lanes.iter() {
        all[lane] = each(lane)?;
    }
    Ok(all)
}

/// The element that each active lane accesses.
pub(super) type Cells = Vec<(usize, Cell)>;

/// One element of an array or image.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) place: Place,
    pub(super) element: Number,
    pub(super) contended: bool,
    is_read_only: bool,
}

impl Extent {
    pub(super) fn cell(&self, index: u32) -> Result<Cell, Fault> {
        let inside = Cell {
            place: self.at(index),
            element: self.element,
            contended: self.contended,
            is_read_only: self.is_read_only,
        };
        if index < self.len { Ok(inside) } else { Err(out_of_bounds()) }
    }
}

pub(super) fn out_of_bounds() -> Fault {
    Fault::new(FaultKind::OutOfBounds, "an index out of bounds")
}

impl Executor<'_, '_> {
    pub(super) fn evaluate(&mut self, expr: &Expr, lanes: LaneMask) -> Result<Lanes> {
        let op = if let Expr::Apply(op, _) = *expr { op } else { Op::Load };
        self.program.charge(op, 1);
        let mut value = match expr {
            _ if lanes.is_empty() => uniform(0),
            Expr::Constant(constant) => uniform(self.number(constant.ty).wrap(constant.integer())),
            Expr::Variable(variable) => self.variables.parts(*variable)[0].clone(),
            Expr::Id(id) => {
                let shape = self.device.shape();
                let item = |lane| self.device.shape().item_number(self.id, lane);
                let value = |lane| match id {
                    Id::Item => item(lane),
                    Id::Group => self.id.group,
                    Id::Global => self.id.group * shape.group_size() + item(lane),
                };
                per_lane(lanes, |lane| Ok(Word::exact(value(lane).into())))?
            }
            Expr::Array(array) => uniform((u64::from(array.id.0) + 1) << 32),
            Expr::Apply(op, operands) => self.apply(*op, operands, lanes)?,
        };
        if self.program.conditions.fast_math
            && let Some(Type::Scalar(ty)) = expr.ty()
            && ty.is_float()
        {
            for lane in lanes.iter() {
                value[lane] = float::under_fast_math(ty, value[lane]);
                // A quotient is only approximate.
                if op == Op::Divide {
                    value[lane].certainty = Certainty::Open;
                }
            }
        }
        Ok(value)
    }

    /// Evaluates a value that steers execution, and so must not be left open.
    pub(super) fn evaluate_exactly(&mut self, expr: &Expr, lanes: LaneMask) -> Result<Lanes> {
        let value = self.evaluate(expr, lanes)?;
        let exact = lanes.iter().all(|lane| value[lane].certainty == Certainty::Exact);
        if exact { Ok(value) } else { Err(Stop::Unspecified) }
    }

    pub(super) fn evaluate_all(&mut self, exprs: &[Expr], lanes: LaneMask) -> Result<Vec<Lanes>> {
        exprs.iter().map(|expr| self.evaluate(expr, lanes)).collect()
    }

    /// The lanes for which `condition` holds.
    pub(super) fn decide(&mut self, condition: &Expr, lanes: LaneMask) -> Result<LaneMask> {
        let value = self.evaluate_exactly(condition, lanes)?;
        let taken = lanes.filter(|lane| value[lane].bits != 0);
        if let Some(outcomes) = self.program.outcomes.as_ref().filter(|_| !lanes.is_empty()) {
            outcomes.borrow_mut().note_branch(condition, lanes, taken);
        }
        Ok(taken)
    }

    fn number(&self, ty: Scalar) -> Number {
        Number::new(ty, self.program.conditions.model)
    }

    pub(super) fn number_of(&self, ty: Option<Type>) -> Number {
        self.number(ty.and_then(Type::element).expect("a valid tree is well typed"))
    }

    fn apply(&mut self, op: Op, operands: &[Expr], lanes: LaneMask) -> Result<Lanes> {
        match (op, operands) {
            (Op::Select, [condition, then, otherwise]) => {
                let taken = self.decide(condition, lanes)?;
                let then = self.evaluate(then, taken)?;
                let otherwise = self.evaluate(otherwise, lanes & !taken)?;
                per_lane(lanes, |lane| {
                    Ok(if taken.contains(lane) { then[lane] } else { otherwise[lane] })
                })
            }
            (Op::LogicalAnd | Op::LogicalOr, [left, right]) => {
                let held = self.decide(left, lanes)?;
                let undecided = if op == Op::LogicalAnd { held } else { lanes & !held };
                let right = self.evaluate(right, undecided)?;
                let decided = Word::exact((op == Op::LogicalOr).into());
                per_lane(lanes, |lane| {
                    Ok(if undecided.contains(lane) { right[lane] } else { decided })
                })
            }
            (Op::Part(_) | Op::Index, _) => self.extract(op, operands, lanes),
            (Op::BitCast(_), [whole]) if whole.ty().is_some_and(Type::is_compound) => {
                self.extract(op, operands, lanes)
            }
            (Op::Opaque(_) | Op::Expect(_) | Op::Schedule(_), [value]) => {
                self.evaluate(value, lanes)
            }
            (Op::Assume, [value, fact]) if self.decide(fact, lanes)? == lanes => {
                self.evaluate(value, lanes)
            }
            (Op::Assume, _) => Err(Fault::undefined("an assumption that does not hold").into()),
            _ if op.is_wave_operation() => self.wave_operation(op, operands, lanes),
            (Op::Offset, [pointer, index]) => self.offset(pointer, index, lanes),
            (Op::Load | Op::VolatileLoad, [pointer]) => {
                let semantics = if op == Op::Load { Semantics::Plain } else { Semantics::Volatile };
                let cells = self.cells(pointer, lanes, op != Op::Load)?;
                self.load_cells(&cells, semantics)
            }
            _ => {
                let values = self.evaluate_all(operands, lanes)?;
                let operation = self.operation(op, operands);
                let result = self.in_each_lane(operation, &Vec::from_iter(&values), lanes)?;
                if let (Some(outcomes), [_, ..]) = (&self.program.outcomes, operands) {
                    let words = lanes
                        .iter()
                        .map(|it| [values[0][it], values[values.len() - 1][it], result[it]]);
                    outcomes.borrow_mut().note_operation((op, operands), operation, words);
                }
                Ok(result)
            }
        }
    }

    /// What `op` does to these operands, or to each of their elements.
    pub(super) fn operation(&self, op: Op, operands: &[Expr]) -> Operation {
        let types: Vec<Type> = operands.iter().filter_map(Expr::ty).collect();
        Operation {
            op,
            first: self.number_of(types.first().copied()),
            last: self.number_of(types.last().copied()),
            result: self.number_of(op.result(&types)),
        }
    }

    pub(super) fn in_each_lane(
        &self,
        operation: Operation,
        values: &[&Lanes],
        lanes: LaneMask,
    ) -> Result<Lanes> {
        let mut words = vec![Word::exact(0); values.len()];
        let flushes = self.program.conditions.flushes;
        let mut last = None;
        per_lane(lanes, |lane| {
            // Many values are the same in a whole wave.
            let repeats = words.iter().zip(values).all(|(word, value)| *word == value[lane]);
            if let Some(result) = last.filter(|_| repeats) {
                return Ok(result);
            }
            words.iter_mut().zip(values).for_each(|(word, value)| *word = value[lane]);
            let result =
                if flushes { operation.apply_or_flush(&words) } else { operation.apply(&words) }?;
            Ok(*last.insert(result))
        })
    }

    fn offset(&mut self, pointer: &Expr, index: &Expr, lanes: LaneMask) -> Result<Lanes> {
        let index_type = self.number_of(index.ty());
        let pointer = self.evaluate(pointer, lanes)?;
        let index = self.evaluate_exactly(index, lanes)?;
        per_lane(lanes, |lane| {
            let (extent, start) = self.pointee(pointer[lane])?;
            let moved = i128::from(start) + index_type.value(index[lane].bits);
            // One past the end is a valid pointer, though not to access.
            if !(0..=extent.len.into()).contains(&moved) {
                return Err(out_of_bounds().into());
            }
            Ok(Word::exact(pointer[lane].bits - u64::from(start) + moved as u64))
        })
    }

    fn pointee(&self, pointer: Word) -> Result<(&Extent, u32), Fault> {
        let null = || Fault::undefined("a null pointer");
        let id = (pointer.bits >> 32).checked_sub(1).ok_or_else(null)?;
        Ok((self.program.layout.array(ArrayId(id as u16)), pointer.bits as u32))
    }

    /// The element that `pointer` names in each of `lanes`, for an access that `is_special` if it is
    /// atomic or volatile.
    pub(super) fn cells(
        &mut self,
        pointer: &Expr,
        lanes: LaneMask,
        is_special: bool,
    ) -> Result<Cells> {
        let pointer = self.evaluate(pointer, lanes)?;
        let mut cells = Vec::with_capacity(MAX_LANES);
        for lane in lanes.iter() {
            let (extent, index) = self.pointee(pointer[lane])?;
            if is_special && extent.is_only_plain {
                return Err(
                    Fault::undefined("an atomic or volatile access to a global variable").into()
                );
            }
            cells.push((lane, extent.cell(index)?));
        }
        Ok(cells)
    }

    pub(super) fn load_cells(
        &mut self,
        cells: &[(usize, Cell)],
        semantics: Semantics,
    ) -> Result<Lanes> {
        let mut value = uniform(0);
        for &(lane, cell) in cells {
            value[lane] = self.read(lane, cell)?;
        }
        self.record(AccessOp::Load, semantics, cells, |lane| (Some(value[lane].bits), None));
        Ok(value)
    }

    pub(super) fn store_cells(
        &mut self,
        cells: &[(usize, Cell)],
        semantics: Semantics,
        value: &Lanes,
    ) -> Result {
        for &(lane, cell) in cells {
            if cell.contended {
                self.program.contention.borrow_mut().restart(self.id, cell.place);
            }
            self.write(lane, cell, value[lane])?;
        }
        self.record(AccessOp::Store, semantics, cells, |lane| (None, Some(value[lane].bits)));
        Ok(())
    }

    pub(super) fn read(&self, lane: usize, cell: Cell) -> Result<Word, Fault> {
        let size = cell.element.size();
        let word = match cell.place {
            Place::Global(address) => self.device.memory.load(address, size)?,
            Place::Lds(offset) => self.device.load_lds(self.id.group, offset, size)?,
            Place::Private(offset) => {
                self.private[lane].load(offset as usize, size).ok_or_else(out_of_bounds)?
            }
        };
        match word.certainty {
            Certainty::Undefined => {
                Err(Fault::undefined("a read of memory that nothing has written"))
            }
            _ => Ok(word),
        }
    }

    pub(super) fn write(&mut self, lane: usize, cell: Cell, word: Word) -> Result<(), Fault> {
        let size = cell.element.size();
        match cell.place {
            _ if cell.is_read_only => {
                Err(Fault::undefined("a write to memory that is declared read-only"))
            }
            Place::Global(address) => {
                self.program.contention.borrow_mut().overwrite(address);
                self.device.memory.store(address, size, word)
            }
            Place::Lds(offset) => self.device.store_lds(self.id.group, offset, size, word),
            Place::Private(offset) => {
                self.private[lane].store(offset as usize, size, word).ok_or_else(out_of_bounds)
            }
        }
    }

    /// Traces an access, given what each lane saw and left.
    pub(super) fn record(
        &mut self,
        op: AccessOp,
        semantics: Semantics,
        cells: &[(usize, Cell)],
        values: impl Fn(usize) -> (Option<u64>, Option<u64>),
    ) {
        let Some(size) = cells.first().map(|(_, cell)| cell.element.size() as u32) else { return };
        let lanes = cells.iter().map(|&(lane, cell)| {
            let (seen, left) = values(lane);
            LaneAccess { lane: lane as u8, place: cell.place, seen, left }
        });
        let access = Access { op, size, semantics, lanes: lanes.collect() };
        self.device.trace.record(self.id, self.site, EventKind::Access(access));
    }
}
