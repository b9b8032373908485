//! Spells a copy from a buffer to LDS as one load that writes LDS itself.

use super::intrinsic;
use crate::print::Printer;
use crate::syntax::{Access, Expr, Id, Kernel, Op, Scalar, Space, Stmt, Target};

const GLOBAL: &str = "__attribute__((address_space(1))) void*";
const LDS: &str = "__attribute__((address_space(3))) void*";

/// The array that `stmt` writes and the pointer that it reads, if it is such a copy.
fn operands<'a>(kernel: &Kernel, stmt: &'a Stmt) -> Option<(&'a Expr, &'a Expr)> {
    let Stmt::Assign { target: Target::Memory { pointer, volatile: false }, value } = stmt else {
        return None;
    };
    let ([array, Expr::Id(Id::Item)], [source]) = (pointer.operands(), value.operands()) else {
        return None;
    };
    let buffer = source.operands().first().filter(|_| source.op() == Some(Op::Offset))?.array()?;
    let is_direct = kernel.access_through(pointer) == Access::DirectToLds
        && value.op() == Some(Op::Load)
        && matches!(kernel[buffer].space, Space::Global(_));
    is_direct.then_some((array, source))
}

/// The lines that the kernel's copies need.
pub(super) fn declarations(kernel: &Kernel) -> Vec<String> {
    let parameters = [GLOBAL, LDS, "int size, int offset, int"].map(String::from);
    let declaration = intrinsic::declaration("void", "load_to_lds", &parameters, "global.load.lds");
    let is_used = kernel.statements().any(|it| operands(kernel, it).is_some());
    declaration.lines().filter(|_| is_used).map(String::from).collect()
}

/// The call for `stmt`, if it is such a copy. It names the word of the wave's first lane, and the
/// hardware adds each lane's number.
pub(in crate::print) fn load_to_lds(printer: &Printer, stmt: &Stmt) -> Option<String> {
    let (array, source) = operands(printer.kernel, stmt)?;
    let waves = Expr::whole(Scalar::U32, -(printer.kernel.grid.wave.lanes() as i32));
    let first = array.clone().with(Op::Offset, Expr::Id(Id::Item).with(Op::And, waves));
    let [source, first] = [source, &first].map(|it| printer.text(it));
    Some(format!("load_to_lds(({GLOBAL})({source}), ({LDS})({first}), 4, 0, 0);"))
}
