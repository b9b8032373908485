//! The rules for the body of one function.

use std::collections::{BTreeMap, BTreeSet};

use super::{Invalid, Validity, require};
use crate::syntax::{
    Arm, Atomic, AtomicOp, AtomicOptions, Await, Expr, Helper, Kernel, Label, Loop, LoopForm, Op,
    Order, Scalar, Stmt, Target, Type, Variable, Yield, statements,
};

pub(super) struct Function<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) helper: Option<&'a Helper>,
    pub(super) callable: &'a [Helper],
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
struct Position {
    in_loop: bool,
    /// Whether `break` would mean the loop, and not a `switch` inside it.
    may_break: bool,
    /// The compiler may run this code once after the loop, with lanes from different iterations,
    /// so a wave operation here has no agreed meaning.
    may_sink_out_of_loop: bool,
}

impl Function<'_> {
    pub(super) fn validate(&self, body: &[Stmt]) -> Validity {
        self.variables(body)?;
        validate_labels(body, &[], &mut BTreeSet::new())?;
        self.block(body, Position::default(), false)
    }

    fn variables(&self, body: &[Stmt]) -> Validity {
        let parameters = self.helper.map_or(&[][..], |helper| &helper.parameters);
        let mentions = statements(body).flat_map(Stmt::variables);
        let all: Vec<Variable> = parameters.iter().copied().chain(mentions).collect();
        let types: BTreeMap<u16, Type> = all.iter().map(|it| (it.id, it.ty)).collect();
        require(all.iter().all(|it| types[&it.id] == it.ty), "a variable has two types")?;
        let distinct = BTreeSet::from_iter(parameters).len() == parameters.len();
        require(distinct, "a parameter is repeated")?;
        for stmt in statements(body) {
            let Stmt::Loop(Loop { counter, body, .. }) = stmt else { continue };
            let reads = statements(body).flat_map(Stmt::read).filter(|it| it == counter).count();
            let confined = all.iter().filter(|&it| it == counter).count() == reads + 1;
            require(confined, "a loop counter is assigned, or read outside its loop")?;
        }
        Ok(())
    }

    fn block(&self, block: &[Stmt], mut position: Position, is_loop_body: bool) -> Validity {
        let leaves = position.in_loop && block.iter().any(Stmt::leaves_loop);
        // All of a loop's own body is on the way to its back edge, until a `continue` branches off.
        position.may_sink_out_of_loop |= leaves && !is_loop_body;
        for stmt in block {
            self.operands(stmt)?;
            self.statement(stmt, position)?;
            let misplaced = position.may_sink_out_of_loop && self.kernel.has_wave_operation(stmt);
            require(!misplaced, "a wave operation is in a block that may leave its loop")?;
            let mut inner = position;
            if let Stmt::Loop(_) | Stmt::Switch { .. } = stmt {
                inner.may_sink_out_of_loop |= position.in_loop && stmt.leaves_loop();
                inner.may_break = matches!(stmt, Stmt::Loop(_));
                inner.in_loop |= inner.may_break;
            }
            for block in stmt.blocks() {
                self.block(block, inner, matches!(stmt, Stmt::Loop(_)))?;
            }
            position.may_sink_out_of_loop |= leaves && stmt.continues_loop();
        }
        Ok(())
    }

    fn operands(&self, stmt: &Stmt) -> Validity {
        let operands = stmt.operands();
        require(operands.iter().all(|it| it.ty().is_some()), "an expression is ill-typed")?;
        operands.iter().copied().try_for_each(super::whole_wave::validate)?;
        let (mut volatile_loads, mut stray_record_arrays) = (0, 0);
        for node in operands.into_iter().flat_map(Expr::nodes) {
            match node {
                Expr::Array(array) => {
                    let declared = self.kernel.arrays.get(usize::from(array.id.0));
                    let known = declared.is_some_and(|it| it.element == array.element);
                    require(known, "an array is not declared with that type")?;
                    stray_record_arrays += i32::from(self.kernel[array.id].record().is_some());
                }
                Expr::Apply(Op::Record(id), operands) => {
                    let holds = |at: u16| self.kernel.arrays.get(usize::from(at))?.record();
                    let fits =
                        matches!(operands[0], Expr::Array(it) if holds(it.id.0) == Some(*id));
                    require(fits, "a record is not in an array of them")?;
                    stray_record_arrays -= 1;
                }
                Expr::Apply(Op::Part(part), operands) => {
                    let Some(Type::Record(id)) = operands[0].ty() else { continue };
                    let is_declared = usize::from(id.0) < self.kernel.records.len();
                    require(is_declared, "a record is not declared")?;
                    let leaf = self.kernel.leaves(id).into_iter().nth(part.index.into());
                    require(leaf.is_some_and(|it| it.ty == part.ty), "a record lacks that leaf")?;
                }
                Expr::Constant(constant) => {
                    let fits = *node == Expr::constant(constant.ty, constant.bits);
                    require(fits, "a constant is wider than its type")?;
                }
                Expr::Apply(Op::Assume, operands) => {
                    // Clang does not evaluate a fact.
                    let is_pure =
                        |it: &Expr| !it.is_wave_operation() && it.op() != Some(Op::VolatileLoad);
                    require(operands[1].nodes().all(is_pure), "an assumed fact has an effect")?;
                }
                Expr::Apply(Op::VolatileLoad, _) => volatile_loads += 1,
                _ => {}
            }
        }
        require(stray_record_arrays == 0, "an array of records is used as bytes")?;
        require(volatile_loads <= 1, "two volatile loads are unsequenced")
    }

    fn statement(&self, stmt: &Stmt, position: Position) -> Validity {
        let unsigned = Type::Scalar(Scalar::U32);
        match stmt {
            Stmt::Assign { target, value } => {
                require(target.ty() == value.ty(), "an assignment has two types")
            }
            Stmt::If { condition, .. } => all_are([condition], Scalar::Bool),
            Stmt::Switch { selector, arms } => validate_switch(selector, arms),
            Stmt::Loop(Loop { counter, limit, form, .. }) => {
                let is_bound = *form != LoopForm::Untested || matches!(limit, Expr::Constant(_));
                require(is_bound, "an untested loop's limit is not a constant")?;
                require(counter.ty == unsigned, "a loop counter is not unsigned")?;
                all_are([limit], Scalar::U32)
            }
            Stmt::Break => require(position.may_break, "a break is outside a loop, or in a switch"),
            Stmt::Continue => require(position.in_loop, "a continue is outside a loop"),
            Stmt::Return(value) => {
                let fits = value.as_ref().and_then(Expr::ty) == self.helper.map(|it| it.result);
                require(fits, "a returned value has the wrong type")
            }
            Stmt::Call { helper, arguments, result } => {
                let callee = self.callable.get(usize::from(helper.0));
                let callee = callee.ok_or(Invalid("a call is to a later helper"))?;
                let parameters = callee.parameters.iter().map(|it| Some(it.ty));
                let arguments_fit = parameters.eq(arguments.iter().map(Expr::ty));
                require(arguments_fit, "an argument has the wrong type")?;
                validate_result(result.map(Target::Variable).as_ref(), Some(callee.result))
            }
            Stmt::Atomic { atomic, result } => validate_atomic(atomic, result.as_ref()),
            Stmt::Await(it) => validate_await(it),
            Stmt::Fence(fence) => {
                let supported = fence.spelling.orders().contains(&fence.order)
                    && fence.spelling.scopes().contains(&fence.scope);
                require(supported, "a fence has an order or scope that its builtin lacks")
            }
            Stmt::Barrier | Stmt::Labelled { .. } | Stmt::Goto(_) => Ok(()),
            Stmt::WithAtomicOptions { options, .. } => {
                require(*options != AtomicOptions::default(), "an attribute has no argument")
            }
            Stmt::ImageLoad(load) => self.kernel.validate_load(load),
            Stmt::ImageStore { texel, channels, values } => {
                self.kernel.validate_store(texel, *channels, values)
            }
            Stmt::ImageAtomic { texel, op, operands, result } => {
                let image = self.kernel.image_for_atomic(texel, *op)?;
                validate_operands(*op, operands, result.as_ref(), image.element)
            }
        }
    }
}

fn validate_labels(block: &[Stmt], around: &[Label], seen: &mut BTreeSet<Label>) -> Validity {
    block.iter().try_for_each(|stmt| match stmt {
        Stmt::Goto(label) => require(around.contains(label), "a goto is outside its block"),
        Stmt::Labelled { body, label } => {
            require(seen.insert(*label), "a label is repeated")?;
            validate_labels(body, &[around, &[*label]].concat(), seen)
        }
        _ => stmt.blocks().into_iter().try_for_each(|it| validate_labels(it, around, seen)),
    })
}

fn validate_switch(selector: &Expr, arms: &[Arm]) -> Validity {
    let cases: Vec<&u32> = arms.iter().flat_map(|it| &it.cases).collect();
    let defaults = arms.iter().filter(|it| it.cases.is_empty()).count();
    let distinct = BTreeSet::from_iter(&cases).len() == cases.len() && defaults <= 1;
    require(distinct, "a switch repeats a case")?;
    all_are([selector], Scalar::U32)
}

pub(super) fn all_are<'a>(exprs: impl IntoIterator<Item = &'a Expr>, ty: Scalar) -> Validity {
    require(exprs.into_iter().all(|it| it.ty() == Some(ty.into())), "an operand has the wrong type")
}

fn validate_atomic(atomic: &Atomic, result: Option<&Target>) -> Validity {
    let &Atomic { family, op, order, scope, .. } = atomic;
    let element = atomic.element().ok_or(Invalid("an atomic is not on a pointer"))?;
    let failure_fits = match op {
        AtomicOp::CompareExchange { failure, .. } => Order::READING.contains(&failure),
        _ => true,
    };
    let supported = family.supports(op, element)
        && family.orders(op).contains(&order)
        && family.scopes().contains(&scope)
        && (family.takes_volatile() || !atomic.volatile);
    require(supported && failure_fits, "an atomic is not supported by its family of builtins")?;
    validate_operands(op, &atomic.operands, result, element)
}

fn validate_operands(op: AtomicOp, all: &[Expr], result: Option<&Target>, ty: Scalar) -> Validity {
    require(all.len() == op.operand_count(), "an atomic has the wrong number of operands")?;
    validate_result(result, (op != AtomicOp::Store).then_some(ty.into()))?;
    all_are(all, ty)
}

fn validate_result(result: Option<&Target>, gives: Option<Type>) -> Validity {
    let fits = result.is_none_or(|it| gives.is_some() && it.ty() == gives);
    require(fits, "a result has the wrong type")
}

fn validate_await(spin @ Await { atomic, signals }: &Await) -> Validity {
    let ty = atomic.element().filter(|it| it.is_integer());
    let ty = ty.ok_or(Invalid("an await does not read an integer"))?;
    if spin.is_lock() {
        let operands = [0, 1].map(|it| Expr::whole(ty, it));
        require(
            operands.ends_with(&atomic.operands) && *signals == 1,
            "a lock does not change 0 to 1",
        )?;
    } else {
        let reads = matches!(atomic.op, AtomicOp::Load | AtomicOp::Update(_, Yield::Old));
        require(reads && (1..=64).contains(signals), "an await does not read 1 to 64 signals")?;
    }
    validate_atomic(atomic, None)
}
