//! Type-checks a kernel and lowers it to a [`Program`], in one pass over the text of each function
//! that it reaches. There is no syntax tree: parsing an instruction emits its operations.

mod aggregate;
mod amdgcn;
mod arithmetic;
mod assembly;
mod buffer;
mod call;
mod constant;
mod constraint;
mod control;
mod float8;
mod function;
mod global;
mod image;
mod intrinsic;
pub(crate) mod literal;
mod masked;
mod memory;
mod metadata;
mod observed;
mod order;
mod permlane;
mod types;
mod wave;
mod whole_wave;

use rustc_hash::FxHashMap;
use wavesmith_ir_text::{Cursor, Entity, Statement};

use crate::arith::{Format, Pure, Value, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::{Compute, Op, Pointer, Program, SiteOperands, Slot, Symbol};
use crate::types::{Scalar, Type, too_deep};
use crate::{Kernel, KernelError, MAX_NESTING, Module, ObservableKernel};
use function::Body;

/// The most scalars in one value.
const MAX_LEAVES: u64 = 1 << 12;
/// The most scalars in one function, and in the pool of constants.
const MAX_SLOTS: usize = 1 << 20;

/// A value of the IR.
#[derive(Clone, Debug)]
struct Operand {
    ty: Type,
    /// The slot of its first leaf.
    slot: Slot,
}

impl Operand {
    fn leaves(&self) -> impl Iterator<Item = Slot> + Clone + use<> {
        let first = self.slot;
        (0..self.ty.leaves() as usize).map(move |leaf| first.plus(leaf))
    }

    /// One element, as a scalar. A scalar stands for all elements of a vector.
    fn leaf(&self, index: usize) -> Slot {
        if matches!(self.ty, Type::Scalar(_)) { self.slot } else { self.slot.plus(index) }
    }

    fn require(&self, ty: &Type) -> Parsed<()> {
        if self.ty == *ty { Ok(()) } else { invalid(format!("expected {ty}, found {}", self.ty)) }
    }

    /// The width of an integer, or of a vector's integers.
    fn int_width(&self, user: &str) -> Parsed<Width> {
        match self.ty.element() {
            Some(Scalar::Int(width)) => Ok(width),
            _ if self.ty == Type::FatPointer => unsupported(format!("`{user}` of {}", self.ty)),
            _ => invalid(format!("`{user}` needs integer operands, not {}", self.ty)),
        }
    }

    fn float_format(&self, user: &str) -> Parsed<Format> {
        match self.ty.element() {
            Some(Scalar::Float(format)) => Ok(format),
            _ => invalid(format!("`{user}` needs floating-point operands, not {}", self.ty)),
        }
    }

    pub fn pointer(&self) -> Parsed<Pointer> {
        match self.ty {
            Type::FatPointer | Type::Scalar(Scalar::RESOURCE) => {
                unsupported(format!("use of {}", self.ty))
            }
            Type::Scalar(Scalar::Pointer(space)) => Ok(Pointer { slot: self.slot, space }),
            _ => invalid(format!("expected a pointer, found {}", self.ty)),
        }
    }

    pub fn vector(&self) -> Parsed<(usize, Scalar)> {
        match self.ty {
            Type::Vector(count, scalar) => Ok((count as usize, scalar)),
            _ => invalid(format!("expected a vector, found {}", self.ty)),
        }
    }

    /// The slot of a scalar integer.
    fn int(&self) -> Parsed<Slot> {
        match self.ty {
            Type::Scalar(Scalar::Int(_)) => Ok(self.slot),
            _ => invalid(format!("expected an integer, found {}", self.ty)),
        }
    }
}

struct Lowering<'m> {
    module: &'m Module,
    kernel: Kernel<'m>,
    cursor: Cursor<'m>,
    /// How many types and constants enclose the cursor.
    nesting: usize,
    /// Whether the cursor is in a constant, whose operations run once, at the launch.
    in_constant: bool,
    named_types: FxHashMap<&'m str, Type>,
    globals: FxHashMap<&'m str, Operand>,
    /// The variables whose initialisers are yet to be read.
    uninitialised: Vec<(usize, &'m Statement)>,
    dynamic_lds: Vec<usize>,
    body: Body<'m>,
    /// The operands of the current instruction, if the kernel is to be observed.
    observed: Option<SiteOperands>,
}

impl Module {
    /// Type-checks and prepares a kernel and all that it reaches.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>, KernelError> {
        let definition = self.definition_of(name).filter(|it| self.is_kernel(it));
        kernel(self, definition.ok_or_else(|| KernelError::Missing(name.into()))?, None)
    }

    /// The bytes that a value of the type `ty` takes in memory, unless the type is unsupported.
    pub fn size_of(&self, ty: &str) -> Option<u64> {
        Lowering::new(self, None).type_of(ty).ok().map(|it| it.size())
    }
}

impl<'m> Kernel<'m> {
    /// The same kernel with the same sites, prepared so that an observer can watch it.
    pub fn observable(&self) -> Result<ObservableKernel<'m>, KernelError> {
        kernel(self.module, self.definitions[0], Some(SiteOperands::default()))
            .map(ObservableKernel)
    }
}

fn kernel<'m>(
    module: &'m Module,
    entry: &'m Entity,
    observed: Option<SiteOperands>,
) -> Result<Kernel<'m>, KernelError> {
    let mut lowering = Lowering::new(module, observed);
    lowering.kernel.definitions.push(entry);
    while let Some(next) = lowering.kernel.definitions.get(lowering.kernel.program.routines.len()) {
        lowering.function(next)?;
        // An initialiser can hold the address of a further function.
        lowering.read_initialisers()?;
    }
    lowering.place_dynamic_lds();
    Ok(lowering.kernel)
}

impl<'m> Lowering<'m> {
    fn new(module: &'m Module, observed: Option<SiteOperands>) -> Self {
        let kernel = Kernel {
            module,
            program: Program { constants: vec![Some(Value::exact(0))], ..Program::default() },
            origins: Vec::new(),
            definitions: Vec::new(),
            parameters: Vec::new(),
            lds_variables: Vec::new(),
            denormals: Default::default(),
            digest: Default::default(),
        };
        Self {
            module,
            kernel,
            cursor: Cursor::new(""),
            nesting: 0,
            in_constant: false,
            named_types: FxHashMap::default(),
            globals: FxHashMap::default(),
            uninitialised: Vec::new(),
            dynamic_lds: Vec::new(),
            body: Body::default(),
            observed,
        }
    }

    /// Runs `parse` on another text, and then restores the cursor.
    fn within<T>(&mut self, text: &'m str, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cursor, Cursor::new(text));
        let result = parse(self);
        self.cursor = outer;
        result
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return too_deep();
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// Parses items with commas between them, up to and including `close`.
    fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() {
                self.cursor.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn push(&mut self, op: Op) {
        self.kernel.program.ops.push(op);
    }

    /// New slots for a value.
    fn fresh(&mut self, ty: Type) -> Parsed<Operand> {
        let constants = &mut self.kernel.program.constants;
        if ty.leaves() > MAX_LEAVES {
            return unsupported(format!("value of over {MAX_LEAVES} scalars"));
        }
        if self.body.slots.max(constants.len()) > MAX_SLOTS {
            return unsupported(format!("function of over {MAX_SLOTS} scalars"));
        }
        let leaves = ty.leaves() as usize;
        let slot = if self.in_constant {
            constants.resize(constants.len() + leaves, None);
            Slot::Constant((constants.len() - leaves) as u32)
        } else {
            self.body.slots += leaves;
            Slot::Local((self.body.slots - leaves) as u32)
        };
        Ok(Operand { ty, slot })
    }

    fn literal(&mut self, value: Value) -> Slot {
        let constants = &mut self.kernel.program.constants;
        constants.push(Some(value));
        Slot::Constant(constants.len() as u32 - 1)
    }

    fn integer(&mut self, bits: u128, width: Width) -> Operand {
        Operand { ty: Type::int(width.0), slot: self.literal(Value::exact(bits & width.mask())) }
    }

    /// A value that the program cannot rely on.
    fn open(&mut self, ty: Type) -> Parsed<Operand> {
        let result = self.fresh(ty)?;
        let leaves =
            result.ty.fields().into_iter().map(|it| self.literal(Value::open(0, it.width)));
        let leaves = Vec::from_iter(leaves);
        self.copy(&result, leaves);
        Ok(result)
    }

    fn symbol(&mut self, symbol: Symbol) -> Slot {
        let program = &mut self.kernel.program;
        let slot = Slot::Constant(program.constants.len() as u32);
        program.constants.push(None);
        program.symbols.push((slot, symbol));
        slot
    }

    /// The bits of a literal.
    fn known(&self, slot: Slot) -> Option<u128> {
        let Slot::Constant(index) = slot else { return None };
        let value = (*self.kernel.program.constants.get(index as usize)?)?;
        value.is_exact().then_some(value.bits)
    }

    /// An operand that LLVM requires to be a literal.
    fn immediate(&self, operand: &Operand) -> Parsed<usize> {
        let bits = self.known(operand.int()?);
        bits.map_or_else(|| invalid("an operand must be a constant"), |bits| Ok(bits as usize))
    }

    fn emit(&mut self, result: Slot, function: Pure, operands: impl IntoIterator<Item = Slot>) {
        let mut operands = operands.into_iter();
        let operands = std::array::from_fn(|_| operands.next().unwrap_or(Slot::ZERO));
        let compute = Compute { result, function, operands };
        match result {
            Slot::Local(_) => self.push(Op::Compute(compute)),
            Slot::Constant(_) => self.kernel.program.constant_expressions.push(compute),
        }
    }

    /// Computes an intermediate scalar.
    fn temporary(&mut self, function: Pure, operands: &[Slot]) -> Parsed<Slot> {
        let result = self.fresh(Type::Scalar(Scalar::BOOL))?.slot;
        self.emit(result, function, operands.iter().copied());
        Ok(result)
    }

    /// Applies to each leaf of `value` the function that `choose` gives for the leaf's type.
    fn map_leaves(&mut self, value: &Operand, choose: impl Fn(Scalar) -> Pure) -> Parsed<Operand> {
        let result = self.fresh(value.ty.clone())?;
        for (leaf, (_, scalar)) in value.ty.scalars().into_iter().enumerate() {
            self.emit(result.slot.plus(leaf), choose(scalar), [value.leaf(leaf)]);
        }
        Ok(result)
    }

    /// Applies `function` leaf by leaf.
    fn map(&mut self, ty: Type, function: Pure, operands: &[&Operand]) -> Parsed<Operand> {
        let fits =
            |it: &&Operand| matches!(it.ty, Type::Scalar(_)) || it.ty.leaves() == ty.leaves();
        if !operands.iter().all(fits) {
            return invalid(format!("an operand does not have as many elements as {ty}"));
        }
        let result = self.fresh(ty)?;
        for (index, slot) in result.leaves().enumerate() {
            self.emit(slot, function, operands.iter().map(|it| it.leaf(index)));
        }
        Ok(result)
    }

    fn copy(&mut self, destination: &Operand, sources: impl IntoIterator<Item = Slot>) {
        for (slot, source) in destination.leaves().zip(sources) {
            let constants = &mut self.kernel.program.constants;
            match (slot, source) {
                // A copy of a literal is a literal too, because some instructions require one.
                (Slot::Constant(_), Slot::Constant(_)) if constants[source.index()].is_some() => {
                    constants[slot.index()] = constants[source.index()];
                }
                _ => self.emit(slot, Pure::Copy, [source]),
            }
        }
    }

    /// Copies scattered leaves into a new value.
    fn gather(&mut self, ty: Type, leaves: impl IntoIterator<Item = Slot>) -> Parsed<Operand> {
        let result = self.fresh(ty)?;
        self.copy(&result, leaves);
        Ok(result)
    }
}
