//! The rules for arrays.

use super::{MAX_ELEMENTS, Validity, require};
use crate::syntax::{Access, Array, Declaration, Kernel, Scalar, Space};

const MAX_PRIVATE_ELEMENTS: u32 = 256;

impl Kernel {
    pub(super) fn validate_array(&self, array: &Array) -> Validity {
        let (is_global, is_private) =
            (matches!(array.space, Space::Global(_)), array.space == Space::Private);
        let longest = if is_private { MAX_PRIVATE_ELEMENTS } else { MAX_ELEMENTS };
        require((1..=longest).contains(&array.len), "an array is empty or too long")?;
        require(array.element != Scalar::Bool, "an array holds bools")?;
        let is_bytes = array.element == Scalar::U8 && !array.contended;
        require(array.record().is_none() || is_bytes, "records are not stored as plain bytes")?;
        let is_declarable = match &array.declaration {
            Declaration::Usual => true,
            Declaration::Restricted => is_global,
            Declaration::FileScope => array.space == Space::Lds,
            Declaration::Constant(values) => is_private && values.len() == array.len as usize,
            _ => is_private,
        };
        require(is_declarable, "an array's declaration does not suit its space")?;
        let needs_buffer = matches!(array.access, Access::RawBuffer | Access::StructBuffer);
        require(
            !needs_buffer || is_global && array.element.is_fixed(),
            "an array has no buffer resource",
        )?;
        let is_lds_word = array.space == Space::Lds && Access::LDS_WORDS.contains(&array.element);
        require(
            array.access != Access::DirectToLds || is_lds_word,
            "an array has no words in LDS",
        )?;
        let is_portable = matches!(array.declaration, Declaration::Usual | Declaration::Local)
            && array.access == Access::Plain;
        require(
            is_portable || self.language.is_bare(),
            "an array is spelled as its language cannot",
        )
    }

    /// An array on a function's stack must not be seen by another function, or outlive a call.
    pub(super) fn validate_stacks(&self) -> Validity {
        let mut locals = Vec::from_iter(self.bodies().flat_map(|it| self.locals_of(it)));
        locals.sort_unstable();
        require(locals.array_windows().all(|[a, b]| a != b), "two functions name one local array")?;
        let mut with_locals =
            self.helper_ids().filter(|&it| !self.locals_of(&self[it].body).is_empty());
        let is_sound =
            with_locals.all(|it| self[it].result.pointee().is_none() && !self.recurses(it));
        require(is_sound, "a helper with a local array recurses, or returns a pointer")
    }
}
