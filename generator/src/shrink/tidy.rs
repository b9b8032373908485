//! Drops what a kernel no longer uses and numbers the rest in order, so that equal kernels are
//! equal trees.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use crate::syntax::{
    Block, Expr, Stmt, TexelRef, Variable, visit_expressions, visit_statements, visit_variables,
};

impl Case {
    pub(crate) fn tidy(&mut self) {
        let kernel = &mut self.kernel;
        let called = kernel.reachable(&kernel.body).into_iter().filter_map(Stmt::callee);
        let helpers = UsedIds(called.map(|id| id.0).collect());
        helpers.retain(&mut kernel.helpers);
        let arrays = kernel.expressions().filter_map(Expr::array);
        let arrays = UsedIds(arrays.map(|id| id.0).collect());
        let images = kernel.statements().filter_map(Stmt::texel).flat_map(TexelRef::images);
        let images = UsedIds(images.map(|id| id.0).collect());
        arrays.retain(&mut kernel.arrays);
        arrays.retain(&mut self.input.arrays);
        images.retain(&mut kernel.images);
        images.retain(&mut self.input.images);

        for body in kernel.bodies_mut() {
            visit_statements(body, &mut |stmt| {
                if let Stmt::Call { helper, .. } = stmt {
                    helpers.renumber(&mut helper.0);
                }
                if let Some(texel) = stmt.texel_mut() {
                    images.renumber(&mut texel.image.0);
                    texel.alternative.iter_mut().for_each(|it| images.renumber(&mut it.image.0));
                }
                visit_expressions(stmt, &mut |expr| {
                    if let Expr::Array(array) = expr {
                        arrays.renumber(&mut array.id.0);
                    }
                });
            });
        }
        for helper in &mut kernel.helpers {
            renumber_variables(&mut helper.parameters, &mut helper.body);
        }
        renumber_variables(&mut [], &mut kernel.body);
    }
}

/// The ids that are still in use.
struct UsedIds(BTreeSet<u16>);

impl UsedIds {
    fn retain<T>(&self, items: &mut Vec<T>) {
        let mut ids = 0..;
        items.retain(|_| ids.next().is_some_and(|id| self.0.contains(&id)));
    }

    fn renumber(&self, id: &mut u16) {
        *id = self.0.range(..*id).count() as u16;
    }
}

fn renumber_variables(parameters: &mut [Variable], body: &mut Block) {
    let mut ids = BTreeMap::new();
    let mut renumber = |variable: &mut Variable| {
        let next = ids.len() as u16;
        variable.id = *ids.entry(*variable).or_insert(next);
    };
    parameters.iter_mut().for_each(&mut renumber);
    visit_variables(body, &mut renumber);
}
