//! Prints statements.

use super::expr::Precedence;
use super::{Access, AtomicCall, Printer, image_name, type_name};
use crate::syntax::{
    Arm, Atomic, AtomicOp, Await, Expr, HelperId, Inlining, Label, Lookup, Loop, LoopForm, Op,
    RegisterFile, Scalar, Stmt, Target, TexelRef, Variable,
};

impl Printer<'_> {
    pub(super) fn statement(&mut self, stmt: &Stmt) {
        self.statement_lines.push(self.lines.len() + 1);
        match stmt {
            _ if let Some(call) = super::hip::load_to_lds(self, stmt) => self.line(call),
            Stmt::Assign { target, value } => self.emit(Some(target), &self.text(value)),
            Stmt::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            Stmt::Switch { selector, arms } => self.switch(selector, arms),
            Stmt::Labelled { body, label: Label(id) } => {
                // The braces keep a `goto` from jumping past a declaration.
                self.line("{");
                self.indented(body);
                self.line(format!("}} done{id}:;"));
            }
            Stmt::Goto(Label(id)) => self.line(format!("goto done{id};")),
            Stmt::Loop(inner) => self.counted_loop(inner),
            Stmt::Break => self.line("break;"),
            Stmt::Continue => self.line("continue;"),
            Stmt::Return(None) => self.line("return;"),
            Stmt::Return(Some(value)) => self.line(format!("return {};", self.text(value))),
            Stmt::Call { helper, arguments, result } => self.call(*helper, arguments, *result),
            Stmt::Atomic { atomic, result } => self.atomic(atomic, result.as_ref()),
            Stmt::Await(it) => self.line(self.spin_loop(it)),
            Stmt::Fence(fence) => self.emit(None, &self.dialect.fence(*fence)),
            Stmt::Barrier => self.emit(None, self.dialect.barrier()),
            Stmt::WithAtomicOptions { options, body } => {
                self.line(format!("{} {{", super::hip::attribute(*options)));
                self.indented(body);
                self.line("}");
            }
            Stmt::ImageLoad(load) => self.dialect.image_load(self, load),
            Stmt::ImageStore { texel, channels, values } => {
                self.dialect.image_store(self, Access { texel, mask: *channels }, values);
            }
            Stmt::ImageAtomic { texel, op, operands, result } => {
                self.emit(result.as_ref(), &self.image_atomic(texel, *op, operands));
            }
        }
    }

    /// Prints `target = value;`, or `value;` if it goes nowhere.
    pub(super) fn emit(&mut self, target: Option<&Target>, value: &str) {
        let [left, value] = match target {
            None => return self.line(format!("{value};")),
            Some(Target::Variable(variable)) => [self.locals.assignee(*variable), value.into()],
            Some(Target::Memory { pointer, volatile: false })
                if let Some(call) = self.special_store(pointer, value) =>
            {
                return self.line(format!("{call};"));
            }
            Some(Target::Memory { pointer, volatile }) => {
                [self.lvalue(pointer, *volatile).text, value.into()]
            }
            Some(Target::Place(place)) => self.assignment(place, value.into()),
        };
        self.line(format!("{left} = {value};"));
    }

    fn indented(&mut self, block: &[Stmt]) {
        self.depth += 1;
        block.iter().for_each(|stmt| self.statement(stmt));
        self.depth -= 1;
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        if let ([Stmt::Call { helper, arguments, result }], [Stmt::Call { helper: other, .. }]) =
            (then, otherwise)
            && self.differ_only_in_pointer(&then[0], &otherwise[0])
        {
            self.statement_lines.extend([self.lines.len() + 1; 2]);
            let condition = self.expression(condition).at_least(Precedence::Comparison);
            let callee = match self.kernel[*helper].inlining {
                Inlining::Table => super::hip::from_table(&[*other, *helper], &condition),
                _ => format!("({condition} ? f{} : f{})", helper.0, other.0),
            };
            return self.call_through(&callee, *helper, arguments, *result);
        }
        self.line(format!("if ({}) {{", self.text(condition)));
        self.indented(then);
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(otherwise);
        }
        self.line("}");
    }

    fn switch(&mut self, selector: &Expr, arms: &[Arm]) {
        self.line(format!("switch ({}) {{", self.text(selector)));
        for Arm { cases, body, falls_through } in arms {
            let labels: String = cases.iter().map(|it| format!("case {it}: ")).collect();
            self.line(format!("{}{{", if cases.is_empty() { "default: " } else { &labels }));
            self.indented(body);
            self.line(if *falls_through { "}  // falls through" } else { "} break;" });
        }
        self.line("}");
    }

    fn counted_loop(&mut self, Loop { form, counter, limit, body }: &Loop) {
        let i = self.locals.name(*counter);
        let (start, limit) = match limit {
            Expr::Constant(_) => (format!("unsigned {i} = 0"), self.unsuffixed(limit).text),
            _ => {
                let name = format!("n{}", counter.id);
                (format!("unsigned {i} = 0, {name} = {}", self.text(limit)), name)
            }
        };
        match form {
            LoopForm::For => self.line(format!("for ({start}; {i} < {limit}; {i}++) {{")),
            LoopForm::Untested => self.line(format!("for ({start};; {i}++) {{")),
            LoopForm::DoWhile => {
                self.line(format!("{start};"));
                self.line("do {");
            }
        }
        self.indented(body);
        let tests_last = *form == LoopForm::DoWhile;
        self.line(if tests_last { format!("}} while (++{i} < {limit});") } else { "}".into() });
    }

    /// Whether two statements are the same indirect call, to helpers that one pointer can choose between.
    fn differ_only_in_pointer(&self, one: &Stmt, other: &Stmt) -> bool {
        let (Stmt::Call { helper: first, arguments, result }, Some(second)) = (one, other.callee())
        else {
            return false;
        };
        let [a, b] = [*first, second].map(|it| &self.kernel[it]);
        a.inlining == b.inlining && a.inlining.is_indirect()
            && *other == Stmt::Call { helper: second, arguments: arguments.clone(), result: *result }
            && (a.result, self.captures(a)) == (b.result, self.captures(b))
            // The two branches would each have their own lanes for these.
            && !arguments.iter().flat_map(Expr::nodes).any(Expr::is_wave_operation)
    }

    fn call(&mut self, helper: HelperId, arguments: &[Expr], result: Option<Variable>) {
        let name = format!("f{}", helper.0);
        let callee = match self.kernel[helper].inlining {
            Inlining::Free | Inlining::Never => name,
            Inlining::Indirect => super::hip::opaque(RegisterFile::Vector, &name),
            Inlining::Table => super::hip::from_table(&[helper], "0"),
        };
        self.call_through(&callee, helper, arguments, result);
    }

    /// Calls the expression `callee`, which has the signature of `helper`.
    fn call_through(
        &mut self,
        callee: &str,
        helper: HelperId,
        arguments: &[Expr],
        result: Option<Variable>,
    ) {
        let (_, captured) = self.parameters(&self.captures(&self.kernel[helper]));
        let call = format!("{callee}({})", [self.list(arguments), captured].concat().join(", "));
        self.emit(result.map(Target::Variable).as_ref(), &call);
    }

    fn atomic(&mut self, atomic: &Atomic, result: Option<&Target>) {
        let (AtomicOp::CompareExchange { weak, .. }, Some(ty), true) =
            (atomic.op, atomic.element(), atomic.family.exchanges_in_place())
        else {
            return self.emit(result, &self.atomic_call(atomic));
        };
        let (seen, ty_name) = (self.temporary("seen"), type_name(ty));
        let operands = self.list(&atomic.operands);
        self.line(format!("{ty_name} {seen} = {};", operands[0]));
        let exchange = |printer: &Self, saved_pointer: Option<&str>, desired: String| {
            let operands = &[seen.clone(), desired];
            printer.dialect.atomic(printer, AtomicCall { atomic, saved_pointer, operands })
        };
        if weak {
            // A weak one may fail for no reason, as when a neighbouring byte changes.
            let [place, expected, desired] =
                ["place", "expected", "desired"].map(|it| seen.replace("seen", it));
            self.line(format!("{ty_name} {expected} = {seen}, {desired} = {};", operands[1]));
            let pointer = self.pointer(&atomic.pointer, atomic.volatile).text;
            self.line(format!("auto {place} = {pointer};"));
            let call = exchange(self, Some(place.as_str()), desired);
            self.line(format!("while (!{call} &&"));
            let [seen, expected] = [&seen, &expected].map(|it| self.bits_of(it, ty));
            self.line(format!("       {seen} == {expected}) {{}}"));
        } else {
            self.emit(None, &exchange(self, None, operands[1].clone()));
        }
        if result.is_some() {
            self.emit(result, &seen);
        }
    }

    fn spin_loop(&self, spin @ Await { atomic, signals }: &Await) -> String {
        let condition = match atomic.op {
            AtomicOp::CompareExchange { .. } if atomic.family.exchanges_in_place() => {
                let operands = &["seen".into(), self.text(&atomic.operands[1])];
                let call =
                    self.dialect.atomic(self, AtomicCall { atomic, saved_pointer: None, operands });
                let ty = type_name(atomic.element().unwrap_or(Scalar::U32));
                return format!("for ({ty} seen = 0; !{call}; seen = 0) {{}}");
            }
            _ if spin.is_lock() => self.atomic_call(atomic),
            _ if *signals == 1 => format!("!{}", self.atomic_call(atomic)),
            _ => format!("{} != {signals}", self.atomic_call(atomic)),
        };
        format!("while ({condition}) {{}}")
    }

    fn atomic_call(&self, atomic: &Atomic) -> String {
        let operands = &self.list(&atomic.operands);
        self.dialect.atomic(self, AtomicCall { atomic, saved_pointer: None, operands })
    }

    /// A variable as an integer, since a compare-exchange compares floats by their bits.
    fn bits_of(&self, name: &str, ty: Scalar) -> String {
        match ty.is_float() {
            true => self.dialect.function(Op::BitCast(ty.bits_type()), ty, &[name.into()]),
            false => name.into(),
        }
    }

    /// A library's handle for the image of `texel`.
    pub(super) fn image_handle(&self, texel: &TexelRef) -> String {
        let name = |image| image_name(self.kernel.language, image);
        texel.alternative.as_ref().map_or(name(texel.image), |it| {
            let condition = self.expression(&it.condition).at_least(Precedence::Comparison);
            format!("{condition} ? {} : {}", name(it.image), name(texel.image))
        })
    }

    /// The `float`s with which a library samples `texel`, apart from its layer.
    pub(super) fn sample_position(&self, texel: &TexelRef) -> Vec<String> {
        let within = &texel.coordinates[..self.kernel[texel.image].spatial_axes()];
        within.iter().map(|it| self.text(&inside_texel(it))).collect()
    }

    /// The value of each of the image's channels, in a store that zeroes those that its mask omits.
    pub(super) fn whole_texel(&self, access: Access, values: &[Expr]) -> Vec<String> {
        let (mask, channels) = (access.mask, self.kernel[access.texel.image].channels);
        let zero = values[0].scalar_type().map(|ty| Expr::whole(ty, 0));
        let value = |channel| mask.channels().position(|it| it == channel).map(|at| &values[at]);
        self.list((0..channels.into()).filter_map(|channel| value(channel).or(zero.as_ref())))
    }
}

/// The `float` that counts texels up to the point at which `coordinate` is sampled.
pub(super) fn inside_texel(coordinate: &Expr) -> Expr {
    let inset = Expr::constant(Scalar::F32, (Lookup::INSET as f32).to_bits().into());
    coordinate.clone().cast(Scalar::F32).with(Op::Add, inset)
}
