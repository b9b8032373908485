//! The less usual places for an array: a helper's stack, a kernel's arguments and global variables.

use super::memory::Purpose;
use super::{Builder, ExprSpec, Feature, Position, unsigned};
use crate::Capability;
use crate::input::interesting;
use crate::syntax::{Access, Array, Block, Constant, Declaration, Expr, Scalar, Space, Stmt};

impl Builder<'_> {
    /// How the elements of a new array are read and written.
    pub(super) fn access_for(&mut self, array: &Array) -> Access {
        let is_ordinary = !array.contended && array.record().is_none();
        let suits_buffer = matches!(array.space, Space::Global(_))
            && array.element.is_fixed()
            && (array.element.least_bits() < 64 || self.config.has(Capability::WideBufferAccess));
        if is_ordinary && suits_buffer && self.sometimes(Feature::BufferIntrinsics, 4) {
            self.rng.pick(&[Access::RawBuffer, Access::StructBuffer])
        } else if is_ordinary && self.sometimes(Feature::Hints, 12) {
            Access::Nontemporal
        } else {
            Access::Plain
        }
    }

    /// How a new array in `space` is declared, if threads will own its elements.
    pub(super) fn declaration_for(&mut self, space: Space) -> Declaration {
        match space {
            Space::Lds if self.sometimes(Feature::GlobalVariables, 1) => Declaration::FileScope,
            Space::Private
                if !self.function.recurses && self.sometimes(Feature::StackArrays, 1) =>
            {
                let is_dynamic = self.rng.one_in(16) && self.config.has(Capability::DynamicAlloca);
                if is_dynamic { Declaration::Alloca } else { Declaration::Local }
            }
            Space::Private if self.sometimes(Feature::KernelArguments, 6) => Declaration::Argument,
            _ => Declaration::Usual,
        }
    }

    /// An element of an argument that is passed by value, or of a table in constant memory.
    pub(super) fn invariant_input(&mut self, ty: Scalar, spec: ExprSpec) -> Expr {
        let weight = |it| self.swarm.weight(it);
        let purpose = self.rng.weighted(&[
            (weight(Feature::KernelArguments), Purpose::Argument(ty)),
            (weight(Feature::GlobalVariables), Purpose::Table(ty)),
        ]);
        let array = self.array_for(purpose);
        let len = self.kernel[array.id].len;
        let index = match len > 1 && self.rng.one_in(3) {
            true => self.below(len, spec.deeper()),
            false => unsigned(self.rng.below(len)),
        };
        array.at(index).load()
    }

    pub(super) fn argument(&mut self, ty: Scalar) -> Array {
        private(ty, self.rng.pick(&[1, 1, 1, 2, 3, 4, 7, 16]), Declaration::Argument)
    }

    pub(super) fn table(&mut self, ty: Scalar) -> Array {
        let len = self.rng.pick(&[1, 4, 8, 13]);
        let values = (0..len).map(|_| Constant::new(ty, interesting(&mut self.rng, ty)).bits);
        private(ty, len, Declaration::Constant(values.collect()))
    }

    pub(super) fn device_variable(&mut self, ty: Scalar) -> Array {
        private(ty, self.rng.pick(&[1, 2, 4]), Declaration::DeviceVariable)
    }

    /// Writes one of the thread's elements of a global variable, and reads one.
    pub(super) fn variable_access(&mut self, at: Position) -> Block {
        let ty = self.any_type();
        let array = self.array_for(Purpose::Variable(ty));
        let len = self.kernel[array.id].len;
        let [first, second] = [(); 2].map(|()| {
            let spec = at.spec(self.any_uniformity(), 0);
            array.at(if len == 1 { unsigned(0) } else { self.below(len, spec) })
        });
        let store = Stmt::store(first, self.operand(ty, at));
        vec![store, Stmt::assign(self.result_variable(ty, at), second.load())]
    }
}

fn private(ty: Scalar, len: u32, declaration: Declaration) -> Array {
    Array { declaration, ..Array::new(Space::Private, ty, len) }
}
