//! The static rules of the language. Stored and shrunk trees pass through here before anything
//! indexes into them.

use std::collections::{BTreeMap, BTreeSet};

use crate::syntax::{
    Atomic, AtomicOp, AtomicOptions, ChannelMask, Expr, Helper, Image, Kernel, Loop, Op, Order,
    Scalar, Space, Stmt, Target, TexelRef, Type, Update, Variable, Yield, statements,
};

const MAX_BLOCK: u32 = 1024;
const MAX_GROUPS: u32 = 16;
const MAX_ELEMENTS: u32 = 1 << 16;
const MAX_AXIS: u32 = 1 << 10;
const MAX_PRIVATE_ELEMENTS: u32 = 256;

/// The rule that a tree breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the kernel tree is invalid: {0}")]
pub struct Invalid(pub(crate) &'static str);

type Checked = Result<(), Invalid>;

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(Invalid(otherwise)) }
}

impl Kernel {
    /// Checks types, references, jumps, size limits and the placing of wave operations.
    pub fn validate(&self) -> Checked {
        let grid = self.grid;
        require((1..=MAX_BLOCK).contains(&grid.block), "a group has 1 to 1024 threads")?;
        require((1..=MAX_GROUPS).contains(&grid.groups), "a grid has 1 to 16 groups")?;
        for array in &self.arrays {
            let private = array.space == Space::Private;
            let longest = if private { MAX_PRIVATE_ELEMENTS } else { MAX_ELEMENTS };
            require((1..=longest).contains(&array.len), "an array is empty or too long")?;
            require(array.element != Scalar::Bool, "an array holds bools")?;
        }
        self.images.iter().try_for_each(validate_image)?;
        require(self.is_in_its_language(), "it uses what its language lacks")?;
        for (earlier, helper) in self.helpers.iter().enumerate() {
            let returns = matches!(helper.body.last(), Some(Stmt::Return(_)));
            require(returns, "a helper does not end with a return")?;
            Function { kernel: self, helper: Some(helper), callable: &self.helpers[..earlier] }
                .validate(&helper.body)?;
        }
        Function { kernel: self, helper: None, callable: &self.helpers }.validate(&self.body)
    }

    fn is_in_its_language(&self) -> bool {
        let language = self.language;
        let has_statement = |stmt: &Stmt| match stmt {
            Stmt::Atomic { atomic, .. } | Stmt::Await(atomic) => {
                language.families().contains(&atomic.family)
            }
            Stmt::Fence(fence) => language.fences().contains(&fence.spelling),
            Stmt::WithAtomicOptions { .. } | Stmt::ImageAtomic { .. } => language.is_bare(),
            Stmt::ImageLoad { texel, channels, .. } | Stmt::ImageStore { texel, channels, .. } => {
                let image = self.images.get(usize::from(texel.image.0));
                language.is_bare() || image.is_some_and(|it| channels.0 >> it.channels == 0)
            }
            _ => true,
        };
        let has_expression = |expr: &Expr| match expr {
            Expr::Apply(op, operands) => {
                let first = operands.first().and_then(Expr::ty).and_then(Type::scalar);
                first.is_none_or(|ty| language.has_operation(*op, ty))
            }
            _ => true,
        };
        self.statements().all(has_statement)
            && self.expressions().all(has_expression)
            && (language.is_bare() || !self.mentions_type(|ty| ty == Scalar::F16))
    }
}

fn validate_image(image: &Image) -> Checked {
    let axes_fit = (1..=3).contains(&image.extent.len())
        && image.extent.iter().all(|size| (1..=MAX_AXIS).contains(size));
    require(axes_fit, "an image has 1 to 3 axes of 1 to 1024 texels")?;
    require([1, 2, 4].contains(&image.channels), "a texel has 1, 2 or 4 channels")?;
    require(image.channel_count() <= MAX_ELEMENTS as usize, "an image is too large")?;
    let element_fits = matches!(image.element, Scalar::I32 | Scalar::U32 | Scalar::F32);
    require(element_fits, "a channel is not a 32-bit type")
}

struct Function<'a> {
    kernel: &'a Kernel,
    helper: Option<&'a Helper>,
    callable: &'a [Helper],
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
struct Position {
    in_loop: bool,
    /// The compiler may run this code once after the loop, with lanes from different iterations,
    /// so a wave operation here has no agreed meaning.
    may_sink_out_of_loop: bool,
}

impl Function<'_> {
    fn validate(&self, body: &[Stmt]) -> Checked {
        self.variables(body)?;
        self.block(body, Position::default(), false)
    }

    fn variables(&self, body: &[Stmt]) -> Checked {
        let parameters = self.helper.map_or(&[][..], |helper| &helper.parameters);
        let mentions = |block| {
            statements(block)
                .flat_map(|stmt| stmt.read().chain(stmt.assigned().into_iter().copied()))
        };
        let all: Vec<Variable> = parameters.iter().copied().chain(mentions(body)).collect();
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

    fn block(&self, block: &[Stmt], mut position: Position, is_loop_body: bool) -> Checked {
        let leaves = position.in_loop && block.iter().any(Stmt::leaves_loop);
        // All of a loop's own body is on the way to its back edge, until a `continue` branches off.
        position.may_sink_out_of_loop |= leaves && !is_loop_body;
        for stmt in block {
            self.operands(stmt)?;
            self.statement(stmt, position)?;
            let misplaced = position.may_sink_out_of_loop && self.kernel.has_wave_operation(stmt);
            require(!misplaced, "a wave operation is in a block that may leave its loop")?;
            let mut inner = position;
            if let Stmt::Loop(_) = stmt {
                inner.may_sink_out_of_loop |= position.in_loop && stmt.leaves_loop();
                inner.in_loop = true;
            }
            for block in stmt.blocks() {
                self.block(block, inner, matches!(stmt, Stmt::Loop(_)))?;
            }
            position.may_sink_out_of_loop |= leaves && stmt.continues_loop();
        }
        Ok(())
    }

    fn operands(&self, stmt: &Stmt) -> Checked {
        let operands = stmt.operands();
        require(operands.iter().all(|it| it.ty().is_some()), "an expression is ill-typed")?;
        let mut volatile_loads = 0;
        for node in operands.into_iter().flat_map(Expr::nodes) {
            match node {
                Expr::Array(array) => {
                    let declared = self.kernel.arrays.get(usize::from(array.id.0));
                    let known = declared.is_some_and(|it| it.element == array.element);
                    require(known, "an array is not declared with that type")?;
                }
                Expr::Constant(constant) => {
                    let fits = *node == Expr::constant(constant.ty, constant.bits);
                    require(fits, "a constant is wider than its type")?;
                }
                Expr::Apply(Op::VolatileLoad, _) => volatile_loads += 1,
                _ => {}
            }
        }
        require(volatile_loads <= 1, "two volatile loads are unsequenced")
    }

    fn statement(&self, stmt: &Stmt, position: Position) -> Checked {
        let unsigned = Type::Scalar(Scalar::U32);
        match stmt {
            Stmt::Assign { target, value } => {
                require(target.ty() == value.ty(), "an assignment converts")
            }
            Stmt::If { condition, .. } => all_are([condition], Scalar::Bool),
            Stmt::Loop(Loop { counter, limit, .. }) => {
                require(counter.ty == unsigned, "a loop counter is not unsigned")?;
                all_are([limit], Scalar::U32)
            }
            Stmt::Break | Stmt::Continue => require(position.in_loop, "a jump is outside a loop"),
            Stmt::Return(value) => {
                let expected = self.helper.map(|helper| helper.result.into());
                require(value.as_ref().and_then(Expr::ty) == expected, "a return converts")
            }
            Stmt::Call { helper, arguments, result } => {
                let callee = self.callable.get(usize::from(helper.0));
                let callee = callee.ok_or(Invalid("a call is not to an earlier helper"))?;
                let parameters = callee.parameters.iter().map(|it| Some(it.ty));
                require(parameters.eq(arguments.iter().map(Expr::ty)), "an argument converts")?;
                require(result.is_none_or(|it| it.ty == callee.result.into()), "a result converts")
            }
            Stmt::Atomic { atomic, result } => validate_atomic(atomic, result.as_ref()),
            Stmt::Await(atomic) => {
                let reads = matches!(atomic.op, AtomicOp::Load | AtomicOp::Update(_, Yield::Old));
                let integer = atomic.element().is_some_and(Scalar::is_integer);
                require(reads && integer, "an await does not read an integer")?;
                validate_atomic(atomic, None)
            }
            Stmt::Fence(fence) => {
                let spelt = fence.spelling.orders().contains(&fence.order)
                    && fence.spelling.scopes().contains(&fence.scope);
                require(spelt, "a fence cannot be spelt")
            }
            Stmt::Barrier => Ok(()),
            Stmt::WithAtomicOptions { options, .. } => {
                require(*options != AtomicOptions::default(), "an attribute has no argument")
            }
            Stmt::ImageLoad { texel, channels, results } => {
                let element = self.image(texel)?.element.into();
                require(results.iter().all(|it| it.ty == element), "an image load converts")?;
                validate_mask(*channels, results.len())
            }
            Stmt::ImageStore { texel, channels, values } => {
                all_are(values, self.image(texel)?.element)?;
                validate_mask(*channels, values.len())
            }
            Stmt::ImageAtomic { texel, op, operands, result } => {
                let image = self.image(texel)?;
                require(image.has_atomic(*op), "an image lacks that atomic")?;
                validate_operands(*op, operands, result.as_ref(), image.element)
            }
        }
    }

    fn image(&self, texel: &TexelRef) -> Result<&Image, Invalid> {
        let image = self.kernel.images.get(usize::from(texel.image.0));
        let image = image.ok_or(Invalid("an image is not declared"))?;
        require(texel.coordinates.len() == image.extent.len(), "coordinates and axes differ")?;
        all_are(&texel.coordinates, Scalar::U32).map(|()| image)
    }
}

impl Image {
    /// Whether the hardware has `op` for this image.
    pub(crate) fn has_atomic(&self, op: AtomicOp) -> bool {
        let exists = match op {
            AtomicOp::Load | AtomicOp::Store | AtomicOp::Update(Update::Nand, _) => false,
            AtomicOp::Update(Update::Inc | Update::Dec, gives) => {
                gives == Yield::Old && self.element == Scalar::U32
            }
            AtomicOp::Update(_, gives) => gives == Yield::Old,
            AtomicOp::CompareExchange { weak, failure } => !weak && failure == Order::Relaxed,
        };
        exists && self.channels == 1 && self.element.is_integer()
    }
}

fn all_are<'a>(exprs: impl IntoIterator<Item = &'a Expr>, ty: Scalar) -> Checked {
    require(exprs.into_iter().all(|it| it.ty() == Some(ty.into())), "an operand has the wrong type")
}

fn validate_mask(mask: ChannelMask, values: usize) -> Checked {
    let fits = (1..16).contains(&mask.0) && mask.channels().count() == values;
    require(fits, "a channel mask does not fit its values")
}

fn validate_atomic(atomic: &Atomic, result: Option<&Target>) -> Checked {
    let &Atomic { family, op, order, scope, .. } = atomic;
    let element = atomic.element().ok_or(Invalid("an atomic is not on a pointer"))?;
    let failure_fits = match op {
        AtomicOp::CompareExchange { failure, .. } => Order::READING.contains(&failure),
        _ => true,
    };
    let spelt = family.spells(op, element)
        && family.orders(op).contains(&order)
        && family.scopes().contains(&scope)
        && (family.takes_volatile() || !atomic.volatile);
    require(spelt && failure_fits, "an atomic cannot be spelt in its family")?;
    validate_operands(op, &atomic.operands, result, element)
}

fn validate_operands(op: AtomicOp, all: &[Expr], result: Option<&Target>, ty: Scalar) -> Checked {
    require(all.len() == op.operand_count(), "an atomic has the wrong number of operands")?;
    let gives = (op != AtomicOp::Store).then_some(ty.into());
    require(result.is_none_or(|it| gives.is_some() && it.ty() == gives), "a result converts")?;
    all_are(all, ty)
}
