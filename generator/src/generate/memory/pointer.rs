//! Pointers to the elements that the running thread owns.

use super::Owned;
use crate::generate::{Builder, Divergent, Feature, Position, select, unsigned};
use crate::syntax::{Contents, Expr, Op, Scalar, Space, Type};

impl Builder<'_> {
    /// A space for the second array of a chosen pointer. It is mostly not the first one's, since
    /// only then must the hardware tell them apart.
    pub(in crate::generate) fn second_space(&mut self, first: Space) -> Space {
        let all = [
            (Feature::Memory, Space::Global(Contents::Any)),
            (Feature::Lds, Space::Lds),
            (Feature::PrivateArrays, Space::Private),
        ];
        let others =
            all.into_iter().filter(|&(feature, space)| space != first && self.permits(feature));
        let other = self.rng.pick_any(others.collect::<Vec<_>>()).filter(|_| !self.rng.one_in(5));
        other.map_or(first, |(_, space)| space)
    }

    /// A pointer to one of the running thread's elements of `owned`.
    pub(in crate::generate) fn pointer_into(&mut self, owned: Owned, at: Position) -> Expr {
        let within = if self.rng.one_in(2) {
            let spec = at.spec(self.any_uniformity(), 0);
            self.below(owned.each, spec)
        } else {
            unsigned(self.rng.below(owned.each))
        };
        if self.sometimes(Feature::InlineAssembly, 4) {
            // The same word then has two addresses that the compiler cannot tell to be equal.
            let index = owned.own_element(within).operands()[1].clone();
            return owned.array.at(self.opaque(index));
        } else if self.rng.one_in(12) {
            return owned
                .own_element(unsigned(0))
                .with(Op::Offset, self.index_from_below(within, at));
        } else if owned.each == 1 || !self.rng.one_in(4) {
            return owned.own_element(within);
        }
        // Offsets are unsigned in most instructions, so a negative one must not be folded in.
        let backwards = Expr::apply(Op::Negate, [within.cast(Scalar::I32)]);
        owned.own_element(unsigned(owned.each - 1)).with(Op::Offset, backwards)
    }

    /// A pointer that chooses at run time between the running thread's elements of two arrays.
    pub(in crate::generate) fn chosen_pointer(&mut self, arrays: [Owned; 2], at: Position) -> Expr {
        let spec = at.spec(self.any_uniformity(), 0);
        // Many conditions hardly ever change, which would leave the access in one address space.
        let condition = if self.rng.one_in(3) {
            self.condition(spec)
        } else {
            self.bit_test(Scalar::Bool, spec)
        };
        let common = arrays[0].each.min(arrays[1].each);
        if self.rng.one_in(3) {
            let [then, otherwise] = arrays.map(|owned| self.pointer_into(owned, at));
            return select(condition, then, otherwise);
        }
        let [then, otherwise] = arrays.map(|owned| owned.own_element(unsigned(0)));
        let mut index = self.below(common, at.spec(Divergent, 0));
        if self.rng.one_in(4) {
            index = self.index_from_below(index, at);
        }
        select(condition, then, otherwise).with(Op::Offset, index)
    }

    /// A pointer to an element of the running thread's, in any space.
    pub(in crate::generate) fn owned_pointer(&mut self, ty: Scalar, at: Position) -> Expr {
        let pointers = self.function.locals.iter().filter(|it| it.variable.ty == Type::Pointer(ty));
        if let Some(local) = self.rng.pick_any(pointers).filter(|_| !self.rng.one_in(3)) {
            return Expr::Variable(local.variable);
        }
        let space = self.any_space();
        let first = self.owned(ty, space, false);
        let is_on_stack = first.function.is_some() && self.permits(Feature::ChosenPointers);
        let other_space = match is_on_stack && self.rng.one_in(3) {
            true => space,
            false if self.sometimes(Feature::ChosenPointers, 2) => self.second_space(space),
            false => return self.pointer_into(first, at),
        };
        let second = self.owned(ty, other_space, other_space == space);
        self.chosen_pointer([first, second], at)
    }

    /// `index` as a constant plus a negative value. If the back end folds that constant into an
    /// instruction, the address in the register lies before the array.
    fn index_from_below(&mut self, index: Expr, at: Position) -> Expr {
        let distance = Expr::whole(Scalar::I32, self.rng.pick(&[1, 3, 16, 100, 500]));
        let spec = at.spec(self.any_uniformity(), 0);
        let hidden =
            self.input_of(Contents::Zero, Scalar::I32, spec).with(Op::Xor, distance.clone());
        index.cast(Scalar::I32).with(Op::Subtract, hidden).with(Op::Add, distance)
    }
}
