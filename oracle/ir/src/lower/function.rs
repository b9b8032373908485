//! A function: its parameters, its named values, and the dispatch on each instruction's opcode.

use rustc_hash::FxHashMap;
use wavesmith_device::{Semantics, Site};
use wavesmith_ir_text::{Entity, Token};

use super::control::{Flow, Name};
use super::{Lowering, MAX_LEAVES, Operand};
use crate::arith::{Denormals, Pure, Space, Width};
use crate::error::{Parsed, Problem, invalid, unsupported};
use crate::kernel::Origin;
use crate::program::{Input, Op, Pointer, Routine, Source, Transfer};
use crate::text::{Attributes, Header, Item, Typed};
use crate::types::{Field, Scalar, Type};
use crate::{KernelError, Leaf, LeafKind, Parameter, ParameterKind};

/// The most bytes of explicit arguments.
const MAX_ARGUMENTS_SIZE: usize = 1 << 20;

#[derive(Default)]
struct Local {
    /// `None` for the result of an unsupported instruction, until a use tells its type.
    operand: Option<Operand>,
    /// The line of the first use, until the definition is seen.
    undefined_use: Option<usize>,
}

/// The state of the function that is being lowered.
#[derive(Default)]
pub(super) struct Body<'m> {
    pub slots: usize,
    /// How many of the first slots hold its parameters.
    pub parameter_slots: usize,
    /// The position of its first operation.
    pub first_op: usize,
    pub flow: Flow<'m>,
    pub result: Option<(Operand, Attributes<'m>)>,
    pub denormals: Denormals,
    /// Its `target-cpu`.
    pub processor: Option<&'m str>,
    pub unsafe_fp_atomics: bool,
    pub is_optnone: bool,
    /// Whether its code will be part of the kernel's own.
    pub is_in_kernel: bool,
    pub line: usize,
    /// What the current instruction is counted as.
    pub operation: &'m str,
    locals: FxHashMap<Name<'m>, Local>,
    next_number: u32,
}

impl<'m> Body<'m> {
    /// Numbers what has no name, as LLVM does.
    pub fn name(&mut self, written: Option<&'m str>) -> Name<'m> {
        let name = written.map_or(Name::Number(self.next_number), Name::new);
        if let Name::Number(number) = name {
            self.next_number = number.wrapping_add(1);
        }
        name
    }
}

impl<'m> Lowering<'m> {
    pub fn function(&mut self, definition: &'m Entity) -> Result<(), KernelError> {
        let header = Header::read(self.module, definition);
        let is_callee = !self.kernel.program.routines.is_empty();
        let denormals =
            Denormals::read(&header.attributes, is_callee.then_some(self.kernel.denormals));
        if !is_callee {
            self.kernel.denormals = denormals;
            let bytes = header.attributes.value("amdgpu-implicitarg-num-bytes");
            self.kernel.program.hidden_argument_bytes = bytes.and_then(|it| it.parse().ok());
        }
        self.body = Body {
            denormals,
            processor: header.attributes.value("target-cpu"),
            unsafe_fp_atomics: header.attributes.value("amdgpu-unsafe-fp-atomics") == Some("true"),
            is_in_kernel: !is_callee || header.attributes.has("alwaysinline"),
            is_optnone: header.attributes.has("optnone"),
            line: definition.header.line,
            first_op: self.kernel.program.ops.len(),
            ..Body::default()
        };
        let routine = self.routine(definition, header).map_err(|it| it.at(self.body.line))?;
        self.kernel.program.routines.push(routine);
        Ok(())
    }

    fn routine(&mut self, definition: &'m Entity, header: Header<'m>) -> Parsed<Routine> {
        let entry = self.next_site();
        let parameters = self.parameters(&header.parameters)?;
        let result = self.type_of(header.result.ty).and_then(|ty| self.fresh(ty))?;
        let signature = super::call::signature(&header.result.attributes, &result.ty, &parameters);
        self.body.result = Some((result.clone(), header.result.attributes));
        for (line, item) in self.module.items(definition) {
            self.body.line = line;
            match item {
                Item::Label(name) => self.open_block(Some(name))?,
                Item::Instruction { result, text, cursor } => {
                    self.cursor = cursor;
                    self.site(result, text)?;
                }
            }
        }
        if let Some(line) = self.body.locals.values().filter_map(|it| it.undefined_use).min() {
            self.body.line = line;
            return invalid("a value is used but never defined");
        }
        Ok(Routine {
            entry,
            edges: self.edges()?,
            slots: self.body.slots,
            result: result.slot,
            signature,
        })
    }

    pub fn next_site(&self) -> Site {
        Site(self.kernel.origins.len() as u32)
    }

    /// Any operations that the parameters need become part of the first instruction.
    fn parameters(&mut self, parameters: &[Typed<'m>]) -> Parsed<Vec<Operand>> {
        let operands =
            parameters.iter().map(|it| self.type_of(it.ty).and_then(|ty| self.fresh(ty)));
        let operands: Vec<_> = operands.collect::<Parsed<_>>()?;
        self.body.parameter_slots = self.body.slots;
        let mut arguments_size = 0;
        for (parameter, mut operand) in parameters.iter().zip(operands.clone()) {
            if self.kernel.program.routines.is_empty() {
                arguments_size = self.add_input(parameter, &operand.ty, arguments_size)?;
            }
            if let Some(ty) = parameter.attributes.value("byval") {
                let ty = self.type_of(ty)?;
                operand =
                    self.copy_by_value(&operand, &ty, stated_alignment(&parameter.attributes))?;
            }
            let operand = self.constrain(operand, (&parameter.attributes).into())?;
            let name = self.body.name(parameter.name);
            self.define(name, Some(operand))?;
        }
        Ok(operands)
    }

    /// Places a parameter at or after `start` in the argument segment, and returns its end.
    fn add_input(&mut self, parameter: &Typed<'m>, ty: &Type, start: usize) -> Parsed<usize> {
        let referent = parameter.attributes.value("byref");
        let (stored, align) = match referent {
            Some(text) => (self.type_of(text)?, stated_alignment(&parameter.attributes)),
            None => (ty.clone(), 1),
        };
        let offset = start.next_multiple_of(stored.align().max(align) as usize);
        let size = stored.size() as usize;
        if offset + size > MAX_ARGUMENTS_SIZE {
            return unsupported("kernel arguments of over 1 MiB");
        }
        let kind = match stored {
            Type::Scalar(Scalar::Pointer(Space::Private)) => {
                return unsupported("kernel parameter that points to private memory");
            }
            Type::Scalar(Scalar::Pointer(Space::Lds)) => ParameterKind::LdsPointer,
            Type::Scalar(Scalar::Pointer(Space::Flat | Space::Global | Space::Constant)) => {
                ParameterKind::Pointer
            }
            _ => ParameterKind::Value { size },
        };
        let fields = match referent {
            Some(_) if ty.leaves() == 1 => None,
            Some(_) => return invalid("`byref` needs a pointer"),
            None => Some(super::memory::fields_in_memory(ty)?),
        };
        let points_into_lds = kind == ParameterKind::LdsPointer;
        self.kernel.program.inputs.push(Input { offset, fields, points_into_lds });
        let name = parameter.name.unwrap_or_default().into();
        let leaves = if stored.leaves() <= MAX_LEAVES { leaves_of(&stored) } else { Vec::new() };
        self.kernel.parameters.push(Parameter { name, ty: stored.to_string(), kind, leaves });
        Ok(offset + size)
    }

    fn copy_by_value(&mut self, pointer: &Operand, ty: &Type, align: u64) -> Parsed<Operand> {
        let (source, one) = (pointer.pointer()?, self.integer(1, Width(32)).slot);
        let copy = self.allocate(ty, one, ty.align().max(align))?;
        let length = self.integer(ty.size().into(), Width(64)).slot;
        self.push(Op::Transfer(Box::new(Transfer {
            destination: Pointer { slot: copy.slot, space: Space::Private },
            source: Source::Memory(source),
            length,
            semantics: Semantics::Plain,
        })));
        let cast = Pure::CastSpace { from: Space::Private, to: source.space };
        self.map(pointer.ty.clone(), cast, &[&copy])
    }

    fn site(&mut self, result: Option<&'m str>, text: &'m str) -> Parsed<()> {
        if !self.body.flow.in_block {
            self.open_block(None)?;
        }
        let start = self.kernel.program.sites.last().map_or(0, |ops| ops.end);
        let defining = result.map(|name| self.body.name(Some(name)));
        self.body.flow.may_end = false;
        match (self.instruction(), defining) {
            (Ok(None), Some(_)) => return invalid("an instruction without a result has a name"),
            (Ok(None), None) => {}
            (Ok(Some(operand)), name) => {
                let name = name.unwrap_or_else(|| self.body.name(None));
                let operand = self.unshared(operand)?;
                self.define(name, Some(operand))?;
                if self.observed.is_some() {
                    // A use before the definition has chosen other slots.
                    let defined = self.body.locals.get(&name).and_then(|it| it.operand.clone());
                    defined.inspect(|it| self.note_result(it, result));
                }
            }
            (Err(Problem::Unsupported(what)), name) => {
                self.stop(start, Op::Unsupported(what), name)?
            }
            (Err(Problem::Undefined(what)), name) => self.stop(start, Op::Undefined(what), name)?,
            (Err(problem), _) => return Err(problem),
        }
        let program = &mut self.kernel.program;
        program.sites.push(start..program.ops.len() as u32);
        program.operands.extend(self.observed.as_mut().map(std::mem::take));
        let Body { line, operation, .. } = self.body;
        self.kernel.origins.push(Origin { line, text, operation });
        Ok(())
    }

    /// Replaces the operations from `start` on, which were to define `name`, with one that ends the run.
    fn stop(&mut self, start: u32, op: Op, name: Option<Name<'m>>) -> Parsed<()> {
        self.kernel.program.ops.truncate(start as usize);
        self.push(op);
        // It might be a terminator.
        self.body.flow.may_end = true;
        name.map_or(Ok(()), |name| self.define(name, None))
    }

    fn instruction(&mut self) -> Parsed<Option<Operand>> {
        let text = self.cursor.rest();
        self.body.operation = "";
        let opcode = self.cursor.word()?;
        self.body.operation = opcode;
        let result = match opcode {
            "call" => self.call()?,
            "phi" => Some(self.phi()?),
            "alloca" => Some(self.alloca()?),
            "load" => Some(self.load()?),
            "atomicrmw" => Some(self.read_modify_write(text)?),
            "cmpxchg" => Some(self.compare_exchange()?),
            "store" => self.store().map(|()| None)?,
            "fence" => self.fence().map(|()| None)?,
            "br" | "switch" | "ret" | "unreachable" => self.terminator(opcode).map(|()| None)?,
            _ => Some(self.pure(opcode)?),
        };
        self.attachments()?;
        if self.cursor.peek() != Token::End {
            return unsupported(format!("syntax after `{opcode}`"));
        }
        Ok(result)
    }

    /// A use of a named value, which may come before its definition.
    pub fn local(&mut self, text: &'m str, ty: Type) -> Parsed<Operand> {
        let name = Name::new(text);
        let undefined_use = match self.body.locals.get(&name) {
            Some(Local { operand: Some(known), .. }) if known.ty == ty => return Ok(known.clone()),
            Some(Local { operand: Some(known), .. }) => {
                return invalid(format!("%{text} is {}, but is used as {ty}", known.ty));
            }
            Some(_) => None,
            None => Some(self.body.line),
        };
        let operand = self.fresh(ty)?;
        self.body.locals.insert(name, Local { operand: Some(operand.clone()), undefined_use });
        Ok(operand)
    }

    /// A result may share the slots of an operand: in SSA form nothing overwrites them while a lane
    /// still needs the result.
    fn define(&mut self, name: Name<'m>, operand: Option<Operand>) -> Parsed<()> {
        let Some(used) = self.body.locals.get_mut(&name) else {
            self.body.locals.insert(name, Local { operand, undefined_use: None });
            return Ok(());
        };
        if used.undefined_use.take().is_none() {
            return invalid("a name is defined twice");
        }
        if let (Some(expected), Some(operand)) = (used.operand.clone(), operand) {
            operand.require(&expected.ty)?;
            if operand.slot != expected.slot {
                self.copy(&expected, operand.leaves());
            }
        }
        Ok(())
    }
}

fn stated_alignment(attributes: &Attributes) -> u64 {
    attributes.value("align").and_then(parse_alignment).unwrap_or(1)
}

pub(super) fn parse_alignment(text: &str) -> Option<u64> {
    text.parse::<u32>().ok().filter(|it| it.is_power_of_two()).map(u64::from)
}

fn leaves_of(ty: &Type) -> Vec<Leaf> {
    let leaf = |(field, scalar): (Field, Scalar)| Leaf {
        offset: field.offset as usize,
        size: field.width.bytes(),
        kind: match scalar {
            Scalar::Int(_)
            | Scalar::Pointer(Space::Lds | Space::Private | Space::BufferResource) => {
                LeafKind::Integer
            }
            Scalar::Float(_) => LeafKind::Float,
            Scalar::Pointer(_) => LeafKind::Pointer,
        },
    };
    ty.scalars().into_iter().map(leaf).collect()
}
