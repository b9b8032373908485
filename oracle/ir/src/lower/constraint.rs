//! What attributes and metadata promise about a value: `range`, `nofpclass`, `align` and `noundef`.

use super::{Lowering, Operand};
use crate::arith::{Classes, IntOp, Pure};
use crate::error::Parsed;
use crate::program::Op;
use crate::text::Attributes;
use crate::types::Scalar;

/// Each is the text of the attribute or of the node.
#[derive(Clone, Copy, Default)]
pub(super) struct Constraints<'m> {
    /// The bounds of half-open intervals, outside which the value is poison.
    pub range: Option<&'m str>,
    /// The classes in which it is poison.
    pub no_fp_class: Option<&'m str>,
    /// The alignment without which a pointer is poison.
    pub align: Option<u64>,
    pub no_undef: bool,
}

impl<'m> From<&Attributes<'m>> for Constraints<'m> {
    fn from(attributes: &Attributes<'m>) -> Self {
        Self {
            range: attributes.value("range"),
            no_fp_class: attributes.value("nofpclass"),
            align: None,
            no_undef: attributes.has("noundef"),
        }
    }
}

impl Lowering<'_> {
    /// `noundef` comes last, so that poison from the others becomes undefined behaviour.
    pub fn constrain(&mut self, mut value: Operand, by: Constraints) -> Parsed<Operand> {
        if let Some(range) = by.range {
            value = self.within_range(value, range)?;
        }
        if let Some(classes) = by.no_fp_class {
            let classes = Classes::read(classes);
            value = self.map_leaves(&value, |scalar| match scalar {
                Scalar::Float(format) => Pure::Exclude(format, classes),
                _ => Pure::Copy,
            })?;
        }
        if let Some(align) = by.align.filter(|&it| it > 1 && value.pointer().is_ok()) {
            value = self.map_leaves(&value, |_| Pure::Aligned(align))?;
        }
        if by.no_undef {
            for slot in value.leaves() {
                if self.known(slot).is_none() {
                    self.push(Op::CheckDefined(slot));
                }
            }
        }
        Ok(value)
    }

    fn within_range(&mut self, mut value: Operand, range: &str) -> Parsed<Operand> {
        let words = range.split([' ', ',', '}']);
        let bounds: Vec<i128> = words.filter_map(|word| word.parse().ok()).collect();
        // The value must avoid the gap between each interval and the one before it.
        for low in (0..bounds.len() / 2 * 2).step_by(2) {
            let width = value.int_width("range")?;
            let previous_high = bounds[(low + bounds.len() - 1) % bounds.len()];
            let [low, high] =
                [bounds[low], previous_high].map(|it| self.integer(it as u128, width));
            let check = Pure::integer(IntOp::InRange, width);
            value = self.map(value.ty.clone(), check, &[&value, &low, &high])?;
        }
        Ok(value)
    }
}
