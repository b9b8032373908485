//! Calls, to functions of the module, through pointers and to intrinsics.

use wavesmith_ir_text::{Entity, Kind, Token};

use super::arithmetic::Flags;
use super::constant::starts_operand;
use super::constraint::Constraints;
use super::function::parse_alignment;
use super::intrinsic::Intrinsic;
use super::{Lowering, Operand};
use crate::arith::{Space, Width};
use crate::error::{Parsed, Problem, invalid, unsupported};
use crate::program::{CallTarget, Invocation, Op};
use crate::text::{Attributes, Callee, Header};
use crate::types::Type;

/// Whether a part of an intrinsic's name is a mangled type, such as `i32`, `p1` or `v2f16`.
fn is_type_suffix(part: &str) -> bool {
    let digits = part.strip_prefix("bf").or_else(|| part.strip_prefix(['i', 'f', 'p', 'v', 'a']));
    digits.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit()))
        || part.starts_with("sl_")
}

fn without_type_suffixes(name: &str) -> &str {
    // The name of a struct may have any parts.
    let mut name = name.split_once(".s_").map_or(name, |(stem, _)| stem);
    // In these, the last part belongs to the name.
    while !["mul.i24", "mulhi.i24", "cvt.pk.i16", "cvt.pknorm.i16", ".bf8"]
        .iter()
        .any(|it| name.ends_with(it))
        && let Some((stem, suffix)) = name.rsplit_once('.')
        && is_type_suffix(suffix)
    {
        name = stem;
    }
    name
}

/// The calling convention among the words before a result's type, unless it is C's.
fn convention<'m>(words: &Attributes<'m>) -> Option<&'m str> {
    words.names().find(|it| it.ends_with("cc") && *it != "ccc" || it.starts_with("amdgpu_"))
}

/// What a call through a pointer and its callee must agree on.
pub(super) fn signature(words: &Attributes, result: &Type, parameters: &[Operand]) -> String {
    let parameters = Vec::from_iter(parameters.iter().map(|it| it.ty.to_string()));
    format!("{} {result} ({})", convention(words).unwrap_or_default(), parameters.join(", "))
}

impl<'m> Lowering<'m> {
    pub fn call(&mut self) -> Parsed<Option<Operand>> {
        let Callee { result, target } = Callee::read(&mut self.cursor);
        let (name, pointer) = match target {
            Token::Word("asm") => return self.inline_assembly(result.ty),
            _ if result.attributes.has("addrspace") => {
                return unsupported("call in another address space");
            }
            Token::Local(name) => ("", Some(self.local(name, Type::pointer(Space::Flat))?)),
            Token::Global(name) if self.module.find(Kind::Variable, name).is_some() => {
                ("", Some(self.as_constant(|this| this.global(name))?))
            }
            Token::Global(name) => (name, None),
            _ => return unsupported("call of a constant expression"),
        };
        let operation = without_type_suffixes(name);
        let intrinsic = operation.strip_prefix("llvm.");
        if let Some(intrinsic) = intrinsic {
            self.body.operation = operation;
            if super::intrinsic::is_annotation(intrinsic) {
                self.cursor.parenthesised();
                self.call_attributes();
                return Ok(None);
            }
        }
        let ty = self.type_of(result.ty)?;
        // Real code passes `undef` lanes and channels to the amdgcn intrinsics, even with `noundef`.
        let arguments = self.arguments(intrinsic.is_some_and(|it| it.starts_with("amdgcn.")))?;
        self.call_attributes();
        let attachments = self.attachments()?;
        let value = match (intrinsic, self.module.definition(name)) {
            _ if let Some(Operand { slot, .. }) = pointer => {
                let signature = signature(&result.attributes, &ty, &arguments);
                self.invoke(CallTarget::Pointer { slot, signature }, ty, &arguments)?
            }
            (Some(name), _) => {
                let mut flags = Flags::default();
                result.attributes.names().for_each(|word| flags.add(word));
                attachments.relax(&mut flags.math);
                let call = Intrinsic { name, ty: ty.clone(), arguments, math: flags.math };
                let value = self.intrinsic(&call)?;
                if value.ty != ty {
                    return unsupported(format!("form of {operation}"));
                }
                value
            }
            (None, Some(callee)) if callee.has_body() => {
                let header = Header::read(self.module, callee);
                if convention(&result.attributes) != convention(&header.result.attributes) {
                    return unsupported("call that does not match its callee's convention");
                }
                let arguments = self.as_received(name, &header, &ty, arguments)?;
                let routine = self.routine_of(callee);
                self.invoke(CallTarget::Routine(routine), ty, &arguments)?
            }
            (None, Some(_)) => return unsupported(format!("external function @{name}")),
            (None, None) => return invalid(format!("@{name} is not defined")),
        };
        let value = self.constrain(value, attachments.constraints)?;
        let value = self.constrain(value, (&result.attributes).into())?;
        Ok((value.ty != Type::Void).then_some(value))
    }

    pub fn arguments(&mut self, tolerates_undef: bool) -> Parsed<Vec<Operand>> {
        self.cursor.expect(b'(')?;
        let arguments = self.list(b')', |this| {
            if this.cursor.eat_word("metadata") {
                return this.metadata_argument();
            }
            let ty = this.ty()?;
            let attributes = Attributes::read(&mut this.cursor, starts_operand);
            let value = this.operand(ty)?;
            let stated = Constraints::from(&attributes);
            let no_undef = stated.no_undef && !tolerates_undef;
            // On a `byval` argument it is the alignment of the copy.
            let align = attributes.value("align").filter(|_| !attributes.has("byval"));
            let align = align.and_then(parse_alignment);
            this.constrain(value, Constraints { no_undef, align, ..stated }).map(Some)
        })?;
        Ok(arguments.into_iter().flatten().collect())
    }

    /// Skips function attributes and operand bundles.
    pub fn call_attributes(&mut self) {
        while !matches!(self.cursor.peek(), Token::Punctuation(b',') | Token::End) {
            self.cursor.skip_tree();
        }
    }

    /// The modes of a constrained intrinsic are no operands: nothing that is modelled leaves the default.
    fn metadata_argument(&mut self) -> Parsed<Option<Operand>> {
        let Some(string) = self.cursor.rest().strip_prefix("!\"") else {
            return self.named_register().map(Some);
        };
        if !["round.tonearest\"", "round.dynamic", "fpexcept."]
            .iter()
            .any(|it| string.starts_with(it))
        {
            return unsupported(format!("metadata argument of {}", self.body.operation));
        }
        while !matches!(self.cursor.peek(), Token::Punctuation(b',' | b')') | Token::End) {
            self.cursor.take();
        }
        Ok(None)
    }

    /// The argument of `llvm.read_register`, as the first lane of the part of `exec` that it names.
    fn named_register(&mut self) -> Parsed<Operand> {
        let node = match self.cursor.take() {
            Token::Metadata(name) => self.module.metadata(name),
            _ => None,
        };
        match node.and_then(|it| it.split('"').nth(1)) {
            Some("exec" | "exec_lo") => Ok(self.integer(0, Width(64))),
            Some("exec_hi") => Ok(self.integer(32, Width(64))),
            _ => unsupported(format!("metadata argument of {}", self.body.operation)),
        }
    }

    /// The `args` of a call to `name`, as the callee gets them.
    fn as_received(
        &mut self,
        name: &str,
        callee: &Header<'m>,
        ty: &Type,
        mut args: Vec<Operand>,
    ) -> Parsed<Vec<Operand>> {
        let parameters = callee.parameters.iter().map(|it| self.type_of(it.ty));
        let parameters = parameters.collect::<Parsed<Vec<_>>>()?;
        // LangRef leaves a mismatch to the target. This one moves the later arguments to other registers.
        for (parameter, Operand { ty: given, .. }) in parameters.iter().zip(&args) {
            if matches!((parameter, given), (Type::Vector(m, a), Type::Vector(n, b)) if a == b && m != n)
            {
                let what = format!("a call passes {given} to a function that takes {parameter}");
                return Err(Problem::Undefined(what));
            }
        }
        // This one does no harm. The callee reads the first of the last argument's two registers, which
        // holds the offset in private memory.
        let private = Type::pointer(Space::Private);
        if parameters.last() == Some(&private)
            && let Some(flat) = args.pop_if(|it| it.ty == Type::pointer(Space::Flat))
        {
            args.push(self.convert("addrspacecast", &flat, private, Flags::default())?);
        }
        if self.type_of(callee.result.ty)? != *ty
            || !parameters.iter().eq(args.iter().map(|it| &it.ty))
        {
            return unsupported(format!("call that does not match the type of @{name}"));
        }
        Ok(args)
    }

    /// The position of a function among the routines. A new one is lowered in its turn.
    pub fn routine_of(&mut self, function: &'m Entity) -> usize {
        let definitions = &mut self.kernel.definitions;
        definitions.iter().position(|&it| std::ptr::eq(it, function)).unwrap_or_else(|| {
            definitions.push(function);
            definitions.len() - 1
        })
    }

    fn invoke(&mut self, target: CallTarget, ty: Type, args: &[Operand]) -> Parsed<Operand> {
        let result = self.fresh(ty)?;
        let arguments = args.iter().flat_map(Operand::leaves).collect();
        let result_leaves = result.ty.leaves() as usize;
        let invocation = Invocation { target, arguments, result: result.slot, result_leaves };
        self.push(Op::Call(Box::new(invocation)));
        Ok(result)
    }
}
