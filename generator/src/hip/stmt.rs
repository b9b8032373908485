//! Prints statements.

use super::Printer;
use crate::syntax::{Expr, HelperId, Loop, LoopForm, Stmt, Target, Variable};

impl Printer<'_> {
    pub(super) fn statement(&mut self, stmt: &Stmt) {
        self.statement_lines.push(self.lines.len() + 1);
        match stmt {
            Stmt::Assign { target, value } => self.deliver(Some(target), &self.text(value)),
            Stmt::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            Stmt::Loop(inner) => self.counted_loop(inner),
            Stmt::Break => self.line("break;"),
            Stmt::Continue => self.line("continue;"),
            Stmt::Return(None) => self.line("return;"),
            Stmt::Return(Some(value)) => self.line(format!("return {};", self.text(value))),
            Stmt::Call { helper, arguments, result } => self.call(*helper, arguments, *result),
            Stmt::Atomic { atomic, result } => self.atomic(atomic, result.as_ref()),
            Stmt::Await(atomic) => {
                self.line(format!("while (!{}) {{}}", self.atomic_call(atomic)));
            }
            Stmt::Fence(fence) => self.fence(*fence),
            Stmt::Barrier => self.line("barrier();"),
            Stmt::WithAtomicOptions { options, body } => {
                self.line(format!("{} {{", super::atomic::attribute(*options)));
                self.indented(body);
                self.line("}");
            }
            Stmt::ImageLoad { texel, channels, results } => {
                self.image_load(texel, *channels, results);
            }
            Stmt::ImageStore { texel, channels, values } => {
                self.image_store(texel, *channels, values);
            }
            Stmt::ImageAtomic { texel, op, operands, result } => {
                self.deliver(result.as_ref(), &self.image_atomic(texel, *op, operands));
            }
        }
    }

    /// Prints `target = value;`, or `value;` if it goes nowhere.
    pub(super) fn deliver(&mut self, target: Option<&Target>, value: &str) {
        let left = match target {
            None => return self.line(format!("{value};")),
            Some(Target::Variable(variable)) => self.locals.assignee(*variable),
            Some(Target::Memory { pointer, volatile }) => self.lvalue(pointer, *volatile).text,
        };
        self.line(format!("{left} = {value};"));
    }

    fn indented(&mut self, block: &[Stmt]) {
        self.depth += 1;
        block.iter().for_each(|stmt| self.statement(stmt));
        self.depth -= 1;
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        self.line(format!("if ({}) {{", self.text(condition)));
        self.indented(then);
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(otherwise);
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
        let end = match form {
            LoopForm::For => {
                self.line(format!("for ({start}; {i} < {limit}; {i}++) {{"));
                "}".into()
            }
            LoopForm::DoWhile => {
                self.line(format!("{start};"));
                self.line("do {");
                format!("}} while (++{i} < {limit});")
            }
        };
        self.indented(body);
        self.line(end);
    }

    fn call(&mut self, helper: HelperId, arguments: &[Expr], result: Option<Variable>) {
        let captures = self.captures(&self.kernel[helper]);
        let mut arguments = self.list(arguments);
        arguments.extend(captures.arrays.iter().map(|&id| self.array(id)));
        arguments.extend(captures.images.then(|| "images".into()));
        let call = format!("f{}({})", helper.0, arguments.join(", "));
        self.deliver(result.map(Target::Variable).as_ref(), &call);
    }
}
