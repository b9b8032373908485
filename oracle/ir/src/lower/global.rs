//! Global variables, aliases and the addresses of functions. A kernel has only the variables that it
//! reaches, laid out in the order of their use.

use std::ops::Range;

use wavesmith_ir_text::{Kind, Token};

use super::function::parse_alignment;
use super::types::space_numbered;
use super::{Lowering, Operand};
use crate::arith::{Space, Value, Width};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::{Slot, Symbol, Variable};
use crate::text::Attributes;
use crate::types::{Field, Type};
use crate::{KernelError, LdsVariable};

const LDS_SIZE: usize = 64 << 10;
const MAX_VARIABLE_SIZE: usize = 16 << 20;
/// Enough for any type that a dynamic array may be read as.
const DYNAMIC_LDS_ALIGNMENT: usize = 256;

/// The constants of an initialiser, and the bytes that it leaves open.
type Contents = (Vec<(Field, Slot)>, Vec<Range<usize>>);

/// The part of a variable's definition before its initialiser.
struct Declaration {
    space: Space,
    ty: Type,
    writable: bool,
    is_external: bool,
}

fn is_kind(token: Token) -> bool {
    matches!(token, Token::Word("global" | "constant" | "alias"))
}

impl<'m> Lowering<'m> {
    /// The address of a variable or a function.
    pub fn global(&mut self, name: &'m str) -> Parsed<Operand> {
        if let Some(address) = self.globals.get(name) {
            return Ok(address.clone());
        }
        let statement = match (self.module.find(Kind::Variable, name), self.module.definition(name))
        {
            (Some(variable), _) => &variable.header,
            (None, Some(function)) if function.has_body() => {
                let routine = self.routine_of(function);
                return Ok(Operand {
                    ty: Type::pointer(Space::Flat),
                    slot: self.symbol(Symbol::Function(routine)),
                });
            }
            (None, Some(_)) => return unsupported(format!("external function @{name}")),
            (None, None) => return invalid(format!("@{name} is not defined")),
        };
        let text = self.module.source(statement);
        if let Some(aliasee) = self.within(text, Self::aliasee)? {
            return Ok(aliasee);
        }
        let Declaration { space, ty, writable, is_external } =
            self.within(text, Self::declaration)?;
        let (index, size) = (self.kernel.program.variables.len(), ty.size() as usize);
        let variable = match space {
            Space::Lds => {
                let stated = text.rsplit_once(", align ").and_then(|(_, it)| it.split(',').next());
                let align = stated.and_then(parse_alignment).unwrap_or(ty.align());
                if size == 0 {
                    self.dynamic_lds.push(index);
                }
                self.place_in_lds(name, size, align as usize)?
            }
            Space::Private | Space::BufferResource => {
                return unsupported(format!("variable in address space {}", space as u32));
            }
            _ if is_external => return unsupported(format!("external variable @{name}")),
            _ if size > MAX_VARIABLE_SIZE => return unsupported("variable of over 16 MiB"),
            _ => {
                self.uninitialised.push((index, statement));
                Variable::Global { size, writable, contents: Vec::new(), open: Vec::new() }
            }
        };
        self.kernel.program.variables.push(variable);
        let address =
            Operand { ty: Type::pointer(space), slot: self.symbol(Symbol::Variable(index)) };
        self.globals.insert(name, address.clone());
        Ok(address)
    }

    /// What an alias stands for, or `None` at a variable.
    fn aliasee(&mut self) -> Parsed<Option<Operand>> {
        Attributes::read(&mut self.cursor, is_kind);
        if !self.cursor.eat_word("alias") {
            return Ok(None);
        }
        self.cursor.skip_type();
        self.cursor.parenthesised();
        self.next_operand().map(Some)
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let attributes = Attributes::read(&mut self.cursor, is_kind);
        let writable = self.cursor.word()? == "global";
        Ok(Declaration {
            space: attributes.value("addrspace").map_or(Ok(Space::Flat), space_numbered)?,
            ty: self.ty()?,
            writable,
            is_external: attributes.has("external") || attributes.has("extern_weak"),
        })
    }

    fn place_in_lds(&mut self, name: &str, size: usize, align: usize) -> Parsed<Variable> {
        let offset = self.kernel.program.lds_size.next_multiple_of(align);
        if offset + size > LDS_SIZE {
            return unsupported("LDS of over 64 KiB");
        }
        self.kernel.program.lds_size = offset + size;
        self.kernel.lds_variables.push(LdsVariable { name: name.into(), offset, size });
        Ok(Variable::Lds { offset })
    }

    /// Reads the initialisers, which can reach further variables and functions.
    pub fn read_initialisers(&mut self) -> Result<(), KernelError> {
        self.in_constant = true;
        while let Some((index, statement)) = self.uninitialised.pop() {
            let mut fields = Contents::default();
            self.within(self.module.source(statement), |this| {
                let ty = this.declaration()?.ty;
                this.initialiser(ty, 0, &mut fields)
            })
            .map_err(|problem| problem.at(statement.line))?;
            if let Variable::Global { contents, open, .. } =
                &mut self.kernel.program.variables[index]
            {
                (*contents, *open) = fields;
            }
        }
        self.in_constant = false;
        Ok(())
    }

    pub fn place_dynamic_lds(&mut self) {
        let program = &mut self.kernel.program;
        let offset = program.lds_size.next_multiple_of(DYNAMIC_LDS_ALIGNMENT);
        for &index in &self.dynamic_lds {
            program.variables[index] = Variable::Lds { offset };
        }
        if !self.dynamic_lds.is_empty() || program.inputs.iter().any(|it| it.points_into_lds) {
            program.lds_size = offset;
        }
        for dynamic in self.kernel.lds_variables.iter_mut().filter(|it| it.size == 0) {
            dynamic.offset = offset;
        }
    }

    /// Reads it member by member, because a table can be larger than any value.
    fn initialiser(&mut self, ty: Type, offset: u64, fields: &mut Contents) -> Parsed<()> {
        if self.at_aggregate() {
            return self.elements(&ty, |this, member| {
                this.initialiser(member.ty, offset + member.offset, fields)
            });
        }
        let shifted = |field: Field| Field { offset: offset as u32 + field.offset, ..field };
        match self.cursor.peek() {
            Token::Word("zeroinitializer") => _ = self.cursor.take(),
            Token::Word("undef" | "poison") => {
                self.cursor.take();
                fields.1.push(offset as usize..(offset + ty.size()) as usize);
            }
            Token::Word("c") => {
                self.cursor.take();
                for (offset, byte) in (0..).zip(self.string(&ty)?) {
                    let slot = self.literal(Value::exact(byte.into()));
                    fields.0.push((shifted(Field { offset, width: Width(8) }), slot));
                }
            }
            _ => {
                let value = self.operand(ty)?;
                fields.0.extend(value.ty.fields().into_iter().map(shifted).zip(value.leaves()));
            }
        }
        Ok(())
    }
}
