//! Steps on expressions.

use std::collections::HashMap;

use super::edit::{Change, Edit, Node};
use super::size::expression as weight;
use super::{Case, Observer};
use crate::syntax::{
    Array, ArrayId, ArrayRef, Constant, Contents, Expr, Id, Op, Part, Scalar, Space, Stmt, Target,
    Type, statements,
};
use crate::{Kernel, Pattern};

/// Every expression with its address and statement, the heaviest first.
pub(super) fn nodes(kernel: &Kernel) -> Vec<(Node, &Stmt, &Expr)> {
    let all = kernel.statements().enumerate().flat_map(|(statement, stmt)| {
        let nodes = stmt.operands().into_iter().flat_map(Expr::nodes).enumerate();
        nodes.map(move |(index, expr)| (Node { statement, index }, stmt, expr))
    });
    let mut all: Vec<_> = all.collect();
    all.sort_by_cached_key(|(.., expr)| std::cmp::Reverse(weight(expr)));
    all
}

/// One expression, or all its copies in a statement.
struct Site<'a> {
    nodes: Vec<Node>,
    stmt: &'a Stmt,
    expr: &'a Expr,
}

impl Site<'_> {
    fn becomes(&self, new: Expr) -> Vec<Change> {
        self.nodes.iter().map(|&at| Change::Expression(at, new.clone())).collect()
    }
}

/// The heaviest first. Copies are offered together as well as singly, since a pattern that repeats
/// an operand, as `x - floor(x)` does, survives only if they change alike.
fn sites(kernel: &Kernel) -> Vec<Site<'_>> {
    let all = nodes(kernel);
    let mut copies: HashMap<(usize, &Expr), Vec<Node>> = HashMap::new();
    for &(at, _, expr) in all.iter().filter(|(.., expr)| !expr.operands().is_empty()) {
        copies.entry((at.statement, expr)).or_default().push(at);
    }
    let each = all.iter().flat_map(|&(at, stmt, expr)| {
        let together = copies.remove(&(at.statement, expr)).filter(|it| it.len() > 1);
        together.into_iter().chain([vec![at]]).map(move |nodes| Site { nodes, stmt, expr })
    });
    each.collect()
}

/// Hands out buffers with an element for each thread, under ids that the kernel does not have.
struct NewBuffers<'a> {
    kernel: &'a Kernel,
    made: usize,
}

impl NewBuffers<'_> {
    fn next(&mut self, element: Scalar, contents: Contents) -> (ArrayRef, Change) {
        let id = ArrayId((self.kernel.arrays.len() + self.made) as u16);
        self.made += 1;
        let array = Array::new(Space::Global(contents), element, self.kernel.grid.threads());
        (ArrayRef { id, element }, Change::Array(id, array))
    }

    fn own_element(&self, array: ArrayRef) -> Expr {
        let thread = if self.kernel.grid.groups == 1 { Id::Item } else { Id::Global };
        array.at(Expr::Id(thread))
    }

    /// A statement that stores `value` in a new buffer, which no `bool` can be the element of.
    fn observing(&mut self, value: &Expr) -> Option<(ArrayRef, Change, Stmt)> {
        let ty = value.scalar_type().map(|ty| if ty == Scalar::Bool { Scalar::U32 } else { ty })?;
        let (array, declaration) = self.next(ty, Contents::Blank);
        Some((array, declaration, Stmt::store(self.own_element(array), value.clone().cast(ty))))
    }
}

pub(super) fn hoist(kernel: &Kernel) -> Vec<Edit> {
    let mut buffers = NewBuffers { kernel, made: 0 };
    let mut edits = Vec::new();
    for (at, stmt) in kernel.statements().enumerate() {
        // A fault in an operand needs none of what was done with it.
        let operands = match stmt {
            Stmt::Assign { target: Target::Memory { .. }, value } => {
                value.operands().iter().collect()
            }
            _ => stmt.operands(),
        };
        let computed = operands.into_iter().filter(|it| !it.operands().is_empty());
        for (_, declaration, store) in computed.filter_map(|it| buffers.observing(it)) {
            edits.push(Edit(vec![declaration, Change::Statement(at, vec![store])]));
        }
    }
    for site @ Site { expr, .. } in sites(kernel) {
        let replacements = match expr {
            Expr::Id(Id::Global) => vec![Expr::Id(Id::Item)],
            Expr::Apply(Op::VolatileLoad, pointer) => vec![Expr::apply(Op::Load, pointer.clone())],
            _ => parts_of_its_type(expr).into_iter().chain(of_one_element(expr)).collect(),
        };
        edits.extend(replacements.into_iter().map(|it| Edit(site.becomes(it))));
    }
    edits
}

/// Along each path into `expr`, the first expression of the same type; and its integer operands,
/// converted.
fn parts_of_its_type(expr: &Expr) -> Vec<Expr> {
    fn nearest(expr: &Expr, ty: Option<Type>) -> Vec<&Expr> {
        let each = |it| if Expr::ty(it) == ty { vec![it] } else { nearest(it, ty) };
        // An index is seldom a good stand-in for the element.
        let loads = matches!(expr, Expr::Apply(Op::Load, _));
        expr.operands().iter().filter(|_| !loads).flat_map(each).collect()
    }
    let to = expr.scalar_type().filter(|ty| ty.is_integer());
    let converted = expr.operands().iter().filter_map(|operand| {
        let differs =
            operand.scalar_type().is_some_and(|from| from.is_integer() && Some(from) != to);
        Some(operand.clone().cast(to.filter(|_| differs)?))
    });
    let parts = nearest(expr, expr.ty()).into_iter().cloned().chain(converted);
    parts.filter(|it| !matches!(it, Expr::Constant(_))).collect()
}

/// For an element of a vector operation, the same operation on that element of each operand.
fn of_one_element(expr: &Expr) -> Option<Expr> {
    let (&Expr::Apply(Op::Part(part), _), [Expr::Apply(op, operands)]) = (expr, expr.operands())
    else {
        return None;
    };
    let element = |it: &Expr| match it.ty()? {
        Type::Vector(ty, _) => Some(it.clone().part(Part { ty, ..part })),
        _ => None,
    };
    match op {
        Op::Vector => operands.get(usize::from(part.index)).cloned(),
        _ => Some(Expr::Apply(*op, operands.iter().map(element).collect::<Option<_>>()?)),
    }
}

pub(super) fn substitute(case: &Case, observe: Observer) -> Vec<Edit> {
    let mut buffers = NewBuffers { kernel: &case.kernel, made: 0 };
    let mut edits = Vec::new();
    for site @ Site { stmt, expr, .. } in sites(&case.kernel) {
        let (Some(ty), Expr::Apply(..) | Expr::Variable(_)) = (expr.scalar_type(), expr) else {
            continue;
        };
        let Some((array, declaration, store)) = buffers.observing(expr) else { continue };
        let at = site.nodes[0].statement;
        let probe = [declaration, Change::Statement(at, vec![store, stmt.clone()])];
        let Some(Pattern(values)) = observe(&case.with_changes(probe.iter()), array.id) else {
            continue;
        };

        let uniform = values.iter().all(|value| *value == values[0]);
        if uniform {
            edits.push(Edit(site.becomes(Expr::Constant(Constant::new(ty, values[0])))));
        }
        // A load keeps a value from folding; one at a fixed index keeps it uniform too.
        let (array, declaration) = buffers.next(array.element, Contents::Any);
        let pointers =
            uniform.then_some(Expr::Array(array)).into_iter().chain([buffers.own_element(array)]);
        for pointer in pointers {
            let mut changes = site.becomes(pointer.load().cast(ty));
            let data = Change::ArrayData(array.id, Pattern(values.clone()));
            changes.extend([declaration.clone(), data]);
            edits.push(Edit(changes));
        }
    }
    edits
}

pub(super) fn trivial(kernel: &Kernel) -> Vec<Edit> {
    let each = sites(kernel).into_iter().filter_map(|site| Some((site.expr.scalar_type()?, site)));
    let edits = each.flat_map(|(ty, site)| {
        let values = [Expr::whole(ty, 0), Expr::whole(ty, 1), Expr::Id(Id::Item).cast(ty)];
        values.map(|value| Edit(site.becomes(value)))
    });
    edits.collect()
}

/// The variable, element or field that `stmt` assigns, as it is read, and its new value.
fn definition(stmt: &Stmt) -> Option<(Expr, &Expr)> {
    let Stmt::Assign { target, value } = stmt else { return None };
    match target {
        Target::Variable(variable) => Some((Expr::Variable(*variable), value)),
        Target::Place(place) => Some((place.clone(), value)),
        Target::Memory { .. } => None,
    }
}

pub(super) fn inline(kernel: &Kernel) -> Vec<Edit> {
    let all = nodes(kernel);
    let mut edits = Vec::new();
    let mut first = 0;
    for body in kernel.bodies() {
        let function: Vec<(usize, &Stmt)> = (first..).zip(statements(body)).collect();
        let within = first..first + function.len();
        first = within.end;
        for &(at, stmt) in &function {
            if let Some((holder, value)) = definition(stmt) {
                let later = at + 1..within.end;
                let uses = all
                    .iter()
                    .filter(|(node, _, expr)| later.contains(&node.statement) && **expr == holder)
                    .map(|(node, ..)| Change::Expression(*node, value.clone()));
                edits.push(Edit(uses.chain([Change::Statement(at, Vec::new())]).collect()));
            }
            let [&variable] = stmt.assigned()[..] else { continue };
            // What has an effect cannot move, but it can deliver its result straight to memory.
            for &(later, copy) in function.iter().filter(|(later, _)| *later > at) {
                let Stmt::Assign { target, value: Expr::Variable(copied) } = copy else { continue };
                let mut direct = stmt.clone();
                let (Stmt::Atomic { result: Some(result), .. }
                | Stmt::ImageAtomic { result: Some(result), .. }
                | Stmt::Assign { target: result, .. }) = &mut direct
                else {
                    continue;
                };
                if *copied == variable {
                    result.clone_from(target);
                    let deletion = Change::Statement(later, Vec::new());
                    edits.push(Edit(vec![Change::Statement(at, vec![direct]), deletion]));
                }
            }
        }
    }
    edits
}
