//! Joins two kernels.

use rand::Rng;

use super::Editor;
use super::statements::unused_variable;
use crate::Kernel;
use crate::syntax::{
    Contents, Expr, Field, Op, Space, Stmt, Type, statements, visit_expressions, visit_statements,
    visit_variables,
};

impl<R: Rng> Editor<'_, R> {
    /// Shuffles the donor's statements in among the kernel's own, each in their order. The two share no
    /// memory, but the values of both are live at once, and later edits can connect them.
    pub(super) fn splice(&mut self) -> Option<()> {
        // The sizes of a kernel's arrays follow from its grid.
        let mut guest = Some(self.donor).filter(|it| it.grid == self.kernel.grid)?.clone();
        renumber_after(&mut guest, &self.kernel);
        let kernel = &mut self.kernel;
        kernel.records.append(&mut guest.records);
        kernel.arrays.append(&mut guest.arrays);
        kernel.images.append(&mut guest.images);
        kernel.helpers.append(&mut guest.helpers);
        let mut sides = [std::mem::take(&mut kernel.body), guest.body].map(Vec::into_iter);
        while let all @ 1.. = sides[0].len() + sides[1].len() {
            let side = usize::from(self.rng.random_range(0..all) >= sides[0].len());
            kernel.body.extend(sides[side].next());
        }
        Some(())
    }
}

/// Numbers all that `guest` declares after what `host` does.
fn renumber_after(guest: &mut Kernel, host: &Kernel) {
    let [records, arrays, images, helpers] =
        [host.records.len(), host.arrays.len(), host.images.len(), host.helpers.len()]
            .map(|it| it as u16);
    let move_type = |ty: &mut Type| {
        if let Type::Record(id) = ty {
            id.0 += records;
        }
    };
    for field in guest.records.iter_mut().flat_map(|it| &mut it.fields) {
        if let Field::Record(id) = field {
            id.0 += records;
        }
    }
    for array in &mut guest.arrays {
        if let Space::Global(Contents::Records(id)) = &mut array.space {
            id.0 += records;
        }
    }
    for helper in &mut guest.helpers {
        helper
            .parameters
            .iter_mut()
            .map(|it| &mut it.ty)
            .chain([&mut helper.result])
            .for_each(move_type);
    }
    for body in guest.bodies_mut() {
        visit_variables(body, &mut |it| move_type(&mut it.ty));
        visit_statements(body, &mut |stmt| {
            if let Stmt::Call { helper, .. } = stmt {
                helper.0 += helpers;
            }
            if let Some(texel) = stmt.texel_mut() {
                texel.image.0 += images;
                texel.alternative.iter_mut().for_each(|it| it.image.0 += images);
            }
            visit_expressions(stmt, &mut |expr| match expr {
                Expr::Array(array) => array.id.0 += arrays,
                Expr::Apply(Op::Record(id), _) => id.0 += records,
                _ => {}
            });
        });
    }
    let label = |it: &Stmt| {
        if let Stmt::Labelled { label, .. } = it { label.0.saturating_add(1) } else { 0 }
    };
    let labels = statements(&host.body).map(label).max().unwrap_or(0);
    let variables = unused_variable(&host.body, &[]);
    visit_variables(&mut guest.body, &mut |it| it.id = it.id.wrapping_add(variables));
    visit_statements(&mut guest.body, &mut |stmt| {
        if let Stmt::Labelled { label, .. } | Stmt::Goto(label) = stmt {
            label.0 = label.0.wrapping_add(labels);
        }
    });
}
