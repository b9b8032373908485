//! Device functions, and calls to them.

use super::{Builder, Callable, Divergent, Feature, Function, Position};
use crate::syntax::{Block, Expr, Helper, HelperId, Inlining, Scalar, Stmt, Type, statements};

const MAX_HELPERS: usize = 3;

impl Builder<'_> {
    pub(super) fn call(&mut self, at: Position) -> Block {
        let reusable = self.helpers.iter().filter(|it| at.wave_operations || !it.wave_operations);
        let full = self.kernel.helpers.len() >= MAX_HELPERS;
        let helper = match self.rng.pick_any(reusable).map(|it| it.id) {
            Some(id) if full || self.rng.one_in(3) => id,
            _ => self.helper(at),
        };
        let (parameters, mut block) = (self.kernel[helper].parameters.clone(), Block::new());
        let arguments =
            parameters.iter().map(|it| self.passed_value(it.ty, at, &mut block)).collect();
        let result = Some(self.result_variable(self.kernel[helper].result, at));
        block.push(Stmt::Call { helper, arguments, result });
        block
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

    fn helper(&mut self, at: Position) -> HelperId {
        let result = self.passed_type();
        let callee = Function { result: Some(result), ..Function::default() };
        let caller = std::mem::replace(&mut self.function, callee);
        let parameters = (0..self.rng.range(0..=3)).map(|_| {
            let ty = match self.sometimes(Feature::ChosenPointers, 6) {
                true => Type::Pointer(self.memory_type()),
                false => self.passed_type(),
            };
            self.define(ty, Divergent)
        });
        let parameters: Vec<_> = parameters.collect();
        let inside = Position {
            once: false,
            breaks: None,
            continues: None,
            gotos: None,
            returns: Some(Divergent),
            in_loop: false,
            ..at.under(Divergent)
        };
        let mut body = vec![self.definition(inside)];
        for _ in 0..self.rng.range(1..=3) {
            body.extend(self.statement(inside));
        }
        let value = self.passed_value(result, inside, &mut body);
        body.extend(self.observe_locals(0, inside));
        body.push(Stmt::Return(Some(value)));
        self.function = caller;

        let wave_operations = statements(&body).any(|it| self.kernel.has_wave_operation(it));
        let inlining = self.rng.pick(&[Inlining::Free, Inlining::Never, Inlining::Never]);
        let id = HelperId(self.kernel.helpers.len() as u16);
        self.kernel.helpers.push(Helper { inlining, parameters, result, body });
        self.helpers.push(Callable { id, wave_operations });
        id
    }
}
