//! Device functions, and calls to them.

use super::{Builder, Callable, Divergent, Feature, Function, Position, Role, unsigned};
use crate::syntax::{
    Block, Expr, Helper, HelperId, Inlining, Op, Scalar, Stmt, Type, Variable, statements,
};

const MAX_HELPERS: usize = 3;
/// The bits of the argument that counts a recursion down.
const DEPTH_MASK: u32 = 3;

impl Builder<'_> {
    pub(super) fn call(&mut self, at: Position) -> Block {
        let callee = self.callee(at);
        let result = self.kernel[callee.id].result;
        self.call_of(callee, at, |it| it.result_variable(result, at)).0
    }

    fn callee(&mut self, at: Position) -> Callable {
        let reusable = self.helpers.iter().filter(|it| at.wave_operations || !it.wave_operations);
        let full = self.kernel.helpers.len() >= MAX_HELPERS;
        match self.rng.pick_any(reusable).copied() {
            Some(callee) if full || self.rng.one_in(3) => callee,
            _ => self.helper(at),
        }
    }

    /// The statements that end with a call, and the variable that `result` gives for its value.
    fn call_of(
        &mut self,
        callee: Callable,
        at: Position,
        result: impl FnOnce(&mut Self) -> Variable,
    ) -> (Block, Variable) {
        let (parameters, mut block) = (self.kernel[callee.id].parameters.clone(), Block::new());
        // The choice between two callees splits the lanes, after their arguments have been evaluated.
        let at = Position { wave_operations: at.wave_operations && callee.twin.is_none(), ..at };
        let mut arguments =
            Vec::from_iter(parameters.iter().map(|it| self.passed_value(it.ty, at, &mut block)));
        if let Some(depth) = arguments.first_mut().filter(|_| callee.recurses) {
            *depth = depth.clone().with(Op::And, unsigned(DEPTH_MASK));
        }
        let choice = callee.twin.map(|twin| {
            let spec = at.spec(self.any_uniformity(), 0);
            (self.condition(spec), twin)
        });
        let result = result(self);
        let call =
            |helper| Stmt::Call { helper, arguments: arguments.clone(), result: Some(result) };
        block.push(match choice {
            Some((condition, twin)) => {
                Stmt::If { condition, then: vec![call(callee.id)], otherwise: vec![call(twin)] }
            }
            None => call(callee.id),
        });
        (block, result)
    }

    /// An argument or result, which statements added to `before` may prepare.
    pub(super) fn passed_value(&mut self, ty: Type, at: Position, before: &mut Block) -> Expr {
        match ty {
            Type::Scalar(ty) => self.operand(ty, at),
            Type::Pointer(element) => self.owned_pointer(element, at),
            Type::Record(id) => self.record(id, at, before),
            Type::Vector(element, len) => {
                let spec = at.spec(self.any_uniformity(), 1);
                self.vector(element, len, spec)
            }
        }
    }

    fn passed_type(&mut self) -> Type {
        if self.sometimes(Feature::Records, 2) {
            Type::Record(self.record_type())
        } else if self.sometimes(Feature::Vectors, 4) {
            let (element, len) = self.vector_type();
            Type::Vector(element, len)
        } else {
            if self.rng.one_in(8) { Scalar::Bool } else { self.any_type() }.into()
        }
    }

    /// Defines the parameters of a new helper. The first of one that `recurses` counts down.
    fn parameters(&mut self, recurses: bool) -> Vec<Variable> {
        let depth = recurses.then(|| self.define(Scalar::U32, Divergent));
        self.function.locals.iter_mut().for_each(|it| it.role = Role::LoopCounter);
        let mut parameters = Vec::from_iter(depth);
        for _ in 0..self.rng.range(0..=3) {
            let ty = match self.sometimes(Feature::ChosenPointers, 6) {
                true => Type::Pointer(self.memory_type()),
                false => self.passed_type(),
            };
            parameters.push(self.define(ty, Divergent));
        }
        // Beyond 32 registers, the rest goes on the stack.
        for _ in
            0..if self.sometimes(Feature::ManyArguments, 2) { self.rng.range(8..=30) } else { 0 }
        {
            let ty = self.any_type();
            let at = self.rng.range(u32::from(recurses)..=parameters.len() as u32);
            parameters.insert(at as usize, self.define(ty, Divergent));
        }
        parameters
    }

    fn helper(&mut self, at: Position) -> Callable {
        let recurses = self.sometimes(Feature::Recursion, 2);
        let inside = Position {
            once: false,
            breaks: None,
            continues: None,
            gotos: None,
            returns: Some(Divergent),
            in_loop: false,
            // A recursion may become a loop, whose lanes reconverge elsewhere.
            wave_operations: at.wave_operations && !recurses,
            ..at.under(Divergent)
        };
        let has_tail = self.rng.one_in(4) || self.sometimes(Feature::IndirectCalls, 6);
        let tail = (has_tail && !recurses && inside.nesting < 3).then(|| self.callee(inside));
        let result = match tail {
            Some(callee) => self.kernel[callee.id].result,
            None => self.passed_type(),
        };
        self.functions_begun += 1;
        let callee = Function {
            number: self.functions_begun,
            result: Some(result),
            recurses,
            ..Function::default()
        };
        let caller = std::mem::replace(&mut self.function, callee);
        let parameters = self.parameters(recurses);
        let mut body = vec![self.definition(inside)];
        if self.sometimes(Feature::StackArrays, 1) {
            body.extend(self.owned_store(inside));
        }
        for _ in 0..self.rng.range(1..=3) {
            body.extend(self.statement(inside));
        }
        if recurses {
            body.push(self.recursion(&parameters, result, inside));
        }
        body.extend(self.ending(result, tail, inside));
        self.function = caller;

        let wave_operations = statements(&body).any(|it| {
            it.callee() != Some(self.next_helper()) && self.kernel.has_wave_operation(it)
        });
        let inlining = match self.sometimes(Feature::IndirectCalls, 2) {
            true => self.rng.pick(&[Inlining::Indirect, Inlining::Table]),
            false => self.rng.pick(&[Inlining::Free, Inlining::Never, Inlining::Never]),
        };
        let id = self.next_helper();
        self.kernel.helpers.push(Helper { inlining, parameters, result, body });
        let twin = if inlining.is_indirect() && !recurses { self.twin(id) } else { None };
        self.helpers.push(Callable { id, wave_operations, recurses, twin });
        Callable { id, wave_operations, recurses, twin }
    }

    fn next_helper(&self) -> HelperId {
        HelperId(self.kernel.helpers.len() as u16)
    }

    /// The call of the helper that is being built, which makes no further helper.
    fn recursion(&mut self, parameters: &[Variable], result: Type, at: Position) -> Stmt {
        let (depth, mut block) = (Expr::Variable(parameters[0]), Block::new());
        let mut arguments = vec![depth.clone().with(Op::Subtract, unsigned(1))];
        let outer = self.function.locals.len();
        arguments.extend(parameters[1..].iter().map(|it| self.passed_value(it.ty, at, &mut block)));
        self.function.locals.truncate(outer);
        let is_record = matches!(result, Type::Record(_));
        let result = Some(self.define(result, Divergent));
        block.push(Stmt::Call { helper: self.next_helper(), arguments, result });
        if is_record {
            // Where the call is not made, a union would have no member to read.
            block.extend(self.observe_locals(outer, at));
        }
        Stmt::when(depth.with(Op::NotEqual, unsigned(0)), block)
    }

    /// The last statements of a helper. It returns what `tail` does, if there is such a callee.
    fn ending(&mut self, result: Type, tail: Option<Callable>, at: Position) -> Block {
        let mut block = Block::new();
        let (call, value) = match tail {
            Some(callee) => {
                let returned;
                (block, returned) = self.call_of(callee, at, |it| it.new_variable(result));
                (block.pop(), Expr::Variable(returned))
            }
            None => (None, self.passed_value(result, at, &mut block)),
        };
        block.extend(self.observe_locals(0, at));
        block.extend(self.observe_stack());
        block.extend(call.into_iter().chain([Stmt::Return(Some(value))]));
        block
    }

    /// Adds a copy of a helper that gives another result, so that a pointer can choose between them.
    fn twin(&mut self, id: HelperId) -> Option<HelperId> {
        let mut copy = self.kernel[id].clone();
        let Some(Stmt::Return(Some(value))) = copy.body.last_mut() else { return None };
        let ty = value
            .scalar_type()
            .filter(|_| self.kernel.locals_of(&self.kernel[id].body).is_empty())?;
        *value = match ty {
            Scalar::Bool => Expr::apply(Op::LogicalNot, [value.clone()]),
            _ if ty.is_float() => Expr::apply(Op::Negate, [value.clone()]),
            _ => Expr::apply(
                Op::Complement,
                [value.clone().cast(if ty.promotes() { Scalar::I32 } else { ty })],
            )
            .cast(ty),
        };
        let twin = self.next_helper();
        self.kernel.helpers.push(copy);
        Some(twin)
    }
}
