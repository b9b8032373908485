//! Steps that go the other way. They bring back data on which a fault has a visible effect, where
//! shrinking has left only zeros and repeats.

use super::Case;
use super::edit::{Change, Edit};
use super::expressions::nodes;
use crate::Pattern;
use crate::syntax::{Constant, Contents, Expr, Scalar, Space, Stmt, Target};

impl Case {
    /// Other contents for each buffer: ones, distinct values, the indices of the next and of the
    /// previous wave's threads, and a signalling NaN, which any arithmetic changes and a copy does not.
    pub fn telling_data(&self) -> Vec<Edit> {
        let grid = self.kernel.grid;
        let [threads, lanes] = [grid.threads(), grid.lanes()].map(u32::cast_signed);
        let mut edits = Vec::new();
        for (id, array) in self.kernel.buffers() {
            if array.space == Space::Global(Contents::Blank) {
                continue;
            }
            let ty = array.element;
            let whole = |value| Constant::whole(ty, value).bits;
            let mut patterns = vec![
                vec![whole(1)],
                (1..=threads).map(whole).collect(),
                (0..threads).map(|it| whole((it + lanes).min(threads - 1))).collect(),
                (0..threads).map(|it| whole((it - lanes).max(0))).collect(),
            ];
            patterns.extend(ty.is_float().then(|| vec![ty.infinity() | 1]));
            edits.extend(patterns.into_iter().map(|it| Change::ArrayData(id, Pattern(it)).into()));
        }
        edits
    }

    /// Other values for each constant that a store or an atomic writes or combines with memory.
    pub fn telling_constants(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (at, stmt, expr) in nodes(&self.kernel) {
            let written = match stmt {
                Stmt::Assign { target: Target::Memory { .. }, value } => {
                    std::slice::from_ref(value)
                }
                Stmt::Atomic { atomic, .. } => &atomic.operands,
                _ => &[],
            };
            if let Expr::Constant(Constant { ty, .. }) = *expr
                && ty != Scalar::Bool
                && written.iter().any(|it| std::ptr::eq(it, expr))
            {
                edits.extend(
                    [1, 2].map(|it| Edit::from(Change::Expression(at, Expr::whole(ty, it)))),
                );
            }
        }
        edits
    }
}
