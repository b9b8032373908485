//! Vectors and records as values. Each is a list of parts, with a value in every lane.

use wavesmith_device::{Certainty, Fault, FaultKind, LaneMask, Place, Semantics, Word};
use wavesmith_generator::syntax::{Expr, Op, Scalar, Type};

use super::expr::{Lanes, out_of_bounds, per_lane, uniform};
use super::record::fit;
use super::variables::ABSENT;
use super::{Executor, Result, undefined};

/// A bit cast of a partly unspecified float is wholly unspecified.
fn as_bits(bits: u64, sources: impl IntoIterator<Item = Word>) -> Word {
    let exact = sources.into_iter().all(|it| it.certainty == Certainty::Exact);
    Word { bits, certainty: if exact { Certainty::Exact } else { Certainty::Open } }
}

impl Executor<'_, '_> {
    /// The parts of a value of any type.
    pub(super) fn evaluate_parts(&mut self, expr: &Expr, lanes: LaneMask) -> Result<Vec<Lanes>> {
        let (Expr::Apply(op, operands), Some(ty @ (Type::Vector(..) | Type::Record(_)))) =
            (expr, expr.ty())
        else {
            return Ok(match expr {
                Expr::Variable(variable) => self.variables.parts(*variable).to_vec(),
                _ => vec![self.evaluate(expr, lanes)?],
            });
        };
        let parts = match (*op, &operands[..], ty) {
            (Op::Select, [condition, then, otherwise], _) => {
                let taken = self.decide(condition, lanes)?;
                let then = self.evaluate_parts(then, taken)?;
                let mut parts = self.evaluate_parts(otherwise, lanes & !taken)?;
                for (part, then) in parts.iter_mut().zip(then) {
                    taken.iter().for_each(|lane| part[lane] = then[lane]);
                }
                parts
            }
            (Op::Vector, ..) => self.evaluate_all(operands, lanes)?,
            (Op::VectorLoad(len), [pointer], _) => self.load_vector(pointer, len, lanes)?,
            (Op::Split(element), [whole], Type::Vector(_, len)) => {
                let (whole, width) = (self.evaluate(whole, lanes)?, element.least_bits());
                let piece = |at: u32, word: Word| {
                    as_bits(word.bits >> (at * width) & u64::MAX >> (64 - width), [word])
                };
                let part = |at| per_lane(lanes, |lane| Ok(piece(at, whole[lane])));
                (0..len.into()).map(part).collect::<Result<_, _>>()?
            }
            (Op::Record(_), ..) => self.load_record(expr, lanes)?,
            _ => self.elementwise(*op, operands, lanes)?,
        };
        self.program.charge(*op, parts.len() as u64);
        Ok(parts)
    }

    fn elementwise(&mut self, op: Op, operands: &[Expr], lanes: LaneMask) -> Result<Vec<Lanes>> {
        let operation = self.operation(op, operands);
        let values = operands.iter().map(|it| self.evaluate_parts(it, lanes));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let operands_of = |part: usize| Vec::from_iter(values.iter().map(|it| &it[part]));
        (0..values[0].len())
            .map(|it| self.in_each_lane(operation, &operands_of(it), lanes))
            .collect()
    }

    fn load_vector(&mut self, pointer: &Expr, len: u8, lanes: LaneMask) -> Result<Vec<Lanes>> {
        let element = |at| pointer.clone().with(Op::Offset, Expr::whole(Scalar::I32, at));
        let cells = (0..len.into()).map(|at| self.cells(&element(at), lanes, false));
        let cells = cells.collect::<Result<Vec<_>, _>>()?;
        let is_aligned = cells[0].iter().all(|(_, cell)| {
            let size = u64::from(len) * cell.element.size() as u64;
            matches!(cell.place, Place::Global(address) if address.is_multiple_of(size))
        });
        if !is_aligned {
            let detail = "a misaligned vector load";
            return Err(Fault::new(FaultKind::Misaligned, detail).into());
        }
        cells.iter().map(|it| self.load_cells(it, Semantics::Plain)).collect()
    }

    /// A number that `op` takes out of a vector or record.
    pub(super) fn extract(&mut self, op: Op, operands: &[Expr], lanes: LaneMask) -> Result<Lanes> {
        let parts = self.evaluate_parts(&operands[0], lanes)?;
        if let Op::BitCast(to) = op {
            let width = to.least_bits() / parts.len() as u32;
            return per_lane(lanes, |lane| {
                let bits = parts.iter().rev().fold(0, |bits, it| bits << width | it[lane].bits);
                Ok(as_bits(bits, parts.iter().map(|it| it[lane])))
            });
        }
        let positions = self.positions(op, operands, lanes)?;
        per_lane(lanes, |lane| match parts.get(positions[lane].bits as usize) {
            None => Err(out_of_bounds().into()),
            Some(part) if part[lane] == ABSENT => {
                undefined("a read of a union's member that was not the last written")
            }
            Some(part) => Ok(part[lane]),
        })
    }

    /// The part that an [`Op::Part`] or [`Op::Index`] names in each lane.
    fn positions(&mut self, op: Op, operands: &[Expr], lanes: LaneMask) -> Result<Lanes> {
        match op {
            Op::Part(part) => Ok(uniform(part.index.into())),
            _ => self.evaluate_exactly(&operands[1], lanes),
        }
    }

    /// Assigns to an expression that [is a place](Expr::is_place).
    pub(super) fn update(&mut self, place: &Expr, value: &[Lanes], lanes: LaneMask) -> Result {
        let (&Expr::Apply(op, _), operands @ &[Expr::Variable(variable), ..]) =
            (place, place.operands())
        else {
            return self.store_record(place, value, lanes);
        };
        let (kernel, positions) = (self.program.kernel, self.positions(op, operands, lanes)?);
        let leaves =
            if let Type::Record(id) = variable.ty { kernel.leaves(id) } else { Vec::new() };
        let (model, parts) = (self.program.conditions.model, self.variables.parts(variable));
        for lane in lanes.iter() {
            let at = positions[lane].bits as usize;
            let mut word = value[0][lane];
            if let Some(leaf) = leaves.get(at) {
                word = fit(leaf, model, word);
                let overlaps = |other| kernel.in_different_union_members(leaf, other);
                let overlapping = leaves.iter().zip(&mut *parts).filter(|it| overlaps(it.0));
                overlapping.for_each(|(_, part)| part[lane] = ABSENT);
            }
            parts.get_mut(at).ok_or_else(out_of_bounds)?[lane] = word;
        }
        Ok(())
    }
}
