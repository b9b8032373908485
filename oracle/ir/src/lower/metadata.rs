//! The attachments and attributes that change what an instruction means. All others are ignored.

use wavesmith_device::Waivers;

use super::{Lowering, Operand};
use crate::arith::{IntOp, Integer, Pure};
use crate::error::{Parsed, invalid};
use crate::text::{Attributes, Token};

/// What follows an instruction's operands. Nodes are kept as their text.
#[derive(Default)]
pub(super) struct Attachments<'m> {
    pub align: Option<u64>,
    pub range: Option<&'m str>,
    pub relaxations: Option<&'m str>,
    pub no_undef: bool,
    pub approximate: bool,
    pub waivers: Waivers,
}

impl<'m> Lowering<'m> {
    pub(super) fn attachments(&mut self) -> Parsed<Attachments<'m>> {
        let mut found = Attachments::default();
        while self.cursor.eat(b',') {
            match self.cursor.take() {
                Token::Word("align") => match self.cursor.number::<u32>()? {
                    align if align.is_power_of_two() => found.align = Some(align.into()),
                    _ => return invalid("an alignment is not a power of two"),
                },
                Token::Metadata(kind) => {
                    let node = self.node();
                    match kind {
                        "range" => found.range = self.node_text(node),
                        "mmra" => found.relaxations = self.node_text(node),
                        "noundef" => found.no_undef = true,
                        "fpmath" => found.approximate = true,
                        "amdgpu.no.fine.grained.memory" => {
                            found.waivers.no_fine_grained_memory = true
                        }
                        "amdgpu.no.remote.memory" => found.waivers.no_remote_memory = true,
                        _ => {
                            found.waivers.ignore_denormal_mode |=
                                kind.ends_with(".ignore.denormal.mode")
                        }
                    }
                }
                _ => _ = self.cursor.parenthesised(),
            }
        }
        Ok(found)
    }

    /// Takes a node, and gives its number or, if it is written in place, its braces.
    fn node(&mut self) -> &'m str {
        match self.cursor.take() {
            Token::Metadata("") => self.cursor.skip_tree(),
            Token::Metadata(name) => self.cursor.parenthesised().unwrap_or(name),
            _ => "",
        }
    }

    fn node_text(&self, node: &'m str) -> Option<&'m str> {
        if node.starts_with('{') { Some(node) } else { self.module.metadata(node) }
    }

    /// Applies `range` and `noundef` to a parameter or result.
    pub(super) fn restrict(
        &mut self,
        value: Operand,
        attributes: &Attributes<'m>,
    ) -> Parsed<Operand> {
        self.restrict_to(value, attributes.value("range"), attributes.has("noundef"))
    }

    /// `range` is the text of the attribute or the node: the bounds of half-open intervals.
    pub(super) fn restrict_to(
        &mut self,
        mut value: Operand,
        range: Option<&str>,
        no_undef: bool,
    ) -> Parsed<Operand> {
        let words = range.unwrap_or_default().split([' ', ',', '}']);
        let bounds: Vec<i128> = words.filter_map(|word| word.parse().ok()).collect();
        // The value must avoid the gap between each interval and the one before it.
        for low in (0..bounds.len() / 2 * 2).step_by(2) {
            let width = value.int_width("range")?;
            let previous_high = bounds[(low + bounds.len() - 1) % bounds.len()];
            let [low, high] =
                [bounds[low], previous_high].map(|it| self.integer(it as u128, width));
            let check = Pure::Integer(Integer::new(IntOp::InRange, width));
            value = self.map(value.ty.clone(), check, &[&value, &low, &high])?;
        }
        if no_undef {
            self.require_defined(value.leaves());
        }
        Ok(value)
    }
}
