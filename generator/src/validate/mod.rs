//! The static rules of the language. Stored and shrunk trees pass through here before anything
//! indexes into them.

mod array;
mod function;
mod image;
mod whole_wave;

use crate::syntax::{
    Await, Expr, Field, Grid, HelperId, ImageKind, Kernel, RecordId, Scalar, Stmt, Type, statements,
};
use function::Function;

const MAX_BLOCK: u32 = 1024;
const MAX_GROUPS: u32 = 16;
pub(crate) const MAX_ELEMENTS: u32 = 1 << 16;
const MAX_LEAVES: usize = 64;
const MAX_RECORDS: usize = 32;
/// A JSON reader allows 128 levels, and an operation takes three.
const MAX_DEPTH: usize = 36;

/// The rule that a tree breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the kernel tree is invalid: {0}")]
pub struct Invalid(pub(crate) &'static str);

type Validity = Result<(), Invalid>;

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Validity {
    if holds { Ok(()) } else { Err(Invalid(otherwise)) }
}

impl Kernel {
    /// Checks types, references, jumps, size limits and the placing of wave operations.
    pub fn validate(&self) -> Validity {
        validate_grid(self.grid)?;
        let waves_fit = self.waves_per_unit.is_none_or(|it| (4..=8).contains(&it));
        require(waves_fit, "an execution unit is asked to hold 4 to 8 waves")?;
        let is_shallow = self.bodies().all(|it| block_depth(it) <= MAX_DEPTH);
        require(is_shallow, "it is nested too deeply to be stored")?;
        self.validate_types()?;
        self.arrays.iter().try_for_each(|it| self.validate_array(it))?;
        self.images.iter().try_for_each(image::validate)?;
        require(self.is_in_its_language(), "it uses what its language lacks")?;
        for (earlier, helper) in self.helpers.iter().enumerate() {
            let returns = matches!(helper.body.last(), Some(Stmt::Return(_)));
            require(returns, "a helper does not end with a return")?;
            Function { kernel: self, helper: Some(helper), callable: &self.helpers[..=earlier] }
                .validate(&helper.body)?;
        }
        Function { kernel: self, helper: None, callable: &self.helpers }.validate(&self.body)?;
        self.validate_stacks()?;
        self.helper_ids().try_for_each(|id| self.validate_calls_of(id))
    }

    fn validate_calls_of(&self, id: HelperId) -> Validity {
        let (helper, recurses) = (&self[id], self.recurses(id));
        let is_portable = !recurses && !helper.inlining.is_indirect();
        require(is_portable || self.language.is_bare(), "its language has no such calls")?;
        // A recursion may become a loop, whose lanes reconverge elsewhere.
        let has_wave_operation = || statements(&helper.body).any(|it| self.has_wave_operation(it));
        require(!(recurses && has_wave_operation()), "a recursive helper has a wave operation")
    }

    fn validate_types(&self) -> Validity {
        require(self.records.len() <= MAX_RECORDS, "there are too many records")?;
        for (id, record) in (0..).map(RecordId).zip(&self.records) {
            let fits = |field: &Field| match *field {
                Field::Scalar(ty) => ty != Scalar::Bool,
                Field::Array(ty, len) => ty != Scalar::Bool && len > 0,
                // The two ABIs agree too little on bit-fields in unions.
                Field::Bits(ty, bits) => {
                    ty.is_integer()
                        && (1..=ty.least_bits()).contains(&bits.into())
                        && !record.is_union
                }
                Field::Record(inner) => inner < id,
            };
            require(record.fields.iter().all(fits), "a field cannot be declared")?;
            let leaves = self.leaves(id).len();
            require((1..=MAX_LEAVES).contains(&leaves), "a record holds 1 to 64 numbers")?;
        }
        let exists = |ty| match ty {
            Type::Vector(element, len) => Type::vector(element, len.into()).is_some(),
            Type::Record(RecordId(id)) => usize::from(id) < self.records.len(),
            Type::Scalar(_) | Type::Pointer(_) => true,
        };
        require(self.types().into_iter().all(exists), "a vector or record type does not exist")
    }

    fn is_in_its_language(&self) -> bool {
        let language = self.language;
        let has_statement = |stmt: &Stmt| match stmt {
            Stmt::Atomic { atomic, .. } | Stmt::Await(Await { atomic, .. }) => {
                language.has_family(atomic.family)
            }
            Stmt::Fence(fence) => language.fences().contains(&fence.spelling),
            Stmt::WithAtomicOptions { .. } | Stmt::ImageAtomic { .. } => language.is_bare(),
            _ => true,
        };
        self.statements().all(has_statement)
            && self.expressions().all(|it| language.has_node(it))
            && self.images.iter().all(|it| language.has_image_format(it.element, it.stored))
            && (language.is_bare() || self.images.iter().all(|it| it.kind == ImageKind::Plain))
    }
}

/// The operations that enclose each other, where a nested block counts as two.
fn block_depth(block: &[Stmt]) -> usize {
    fn depth(expr: &Expr) -> usize {
        expr.operands().iter().map(|it| 1 + depth(it)).max().unwrap_or(0)
    }
    let operands = block.iter().flat_map(Stmt::operands).map(depth);
    let blocks = block.iter().flat_map(Stmt::blocks).map(|it| 2 + block_depth(it));
    operands.chain(blocks).max().unwrap_or(0)
}

fn validate_grid(grid: Grid) -> Validity {
    require((1..=MAX_BLOCK).contains(&grid.block), "a group has 1 to 1024 threads")?;
    require((1..=MAX_GROUPS).contains(&grid.groups), "a grid has 1 to 16 groups")?;
    let divides = |all: u32, [y, z]: [u32; 2]| all.is_multiple_of(y.saturating_mul(z));
    let folds = divides(grid.groups, grid.groups_yz) && divides(grid.block, grid.block_yz);
    require(folds, "a grid's axes do not multiply to its size")
}
