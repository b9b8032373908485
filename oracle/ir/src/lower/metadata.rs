//! The attachments that change what an instruction means. All others are ignored.

use wavesmith_device::{Tolerance, Waivers};
use wavesmith_ir_text::Token;

use super::Lowering;
use super::constraint::Constraints;
use crate::arith::FastMath;
use crate::error::{Parsed, invalid};

/// What follows an instruction's operands. Nodes are kept as their text.
#[derive(Default)]
pub(super) struct Attachments<'m> {
    pub align: Option<u64>,
    pub constraints: Constraints<'m>,
    pub relaxations: Option<&'m str>,
    /// The ULPs of `!fpmath`.
    max_error: Option<f64>,
    pub waivers: Waivers,
}

impl Attachments<'_> {
    /// Adds `!fpmath` to an operation's flags.
    pub fn relax(&self, math: &mut FastMath) {
        if let Some(ulps) = self.max_error {
            math.tolerance = Tolerance::of_ulps(ulps);
            math.approximate |= math.tolerance.is_none();
        }
    }
}

impl<'m> Lowering<'m> {
    pub fn attachments(&mut self) -> Parsed<Attachments<'m>> {
        let mut found = Attachments::default();
        while self.cursor.eat(b',') {
            match self.cursor.take() {
                Token::Word("align") => match self.cursor.number::<u64>()? {
                    align if align.is_power_of_two() => found.align = Some(align),
                    _ => return invalid("an alignment is not a power of two"),
                },
                Token::Metadata(kind) => {
                    let (node, waivers) = (self.node(), &mut found.waivers);
                    match kind {
                        "range" => found.constraints.range = self.node_text(node),
                        "nofpclass" => found.constraints.no_fp_class = self.node_text(node),
                        "mmra" => found.relaxations = self.node_text(node),
                        "noundef" => found.constraints.no_undef = true,
                        "fpmath" => found.max_error = Some(self.ulps(node).unwrap_or(f64::MAX)),
                        "amdgpu.no.fine.grained.memory" => waivers.no_fine_grained_memory = true,
                        "amdgpu.no.remote.memory" => waivers.no_remote_memory = true,
                        _ => {
                            waivers.ignore_denormal_mode |= kind.ends_with(".ignore.denormal.mode")
                        }
                    }
                }
                _ => _ = self.cursor.parenthesised(),
            }
        }
        Ok(found)
    }

    /// Takes a node, and returns its number or, if it is written in place, its braces.
    fn node(&mut self) -> &'m str {
        match self.cursor.take() {
            Token::Metadata("") => self.cursor.skip_tree(),
            Token::Metadata(name) => self.cursor.parenthesised().unwrap_or(name),
            _ => "",
        }
    }

    fn ulps(&self, node: &'m str) -> Option<f64> {
        self.node_text(node)?.split([' ', '}']).find_map(|word| word.parse().ok())
    }

    fn node_text(&self, node: &'m str) -> Option<&'m str> {
        if node.starts_with('{') { Some(node) } else { self.module.metadata(node) }
    }
}
