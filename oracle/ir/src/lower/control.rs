//! Blocks, terminators and phis.
//!
//! A phi has a second, hidden value. An edge writes it and the phi reads it, so all the phis of a
//! block see the values from before the edge.

use rustc_hash::FxHashMap;
use wavesmith_device::Site;
use wavesmith_ir_text::Token;

use super::{Lowering, Operand, order};
use crate::error::{Parsed, invalid, unsupported};
use crate::program::{Edge, Op};
use crate::types::{Scalar, Type};

/// The name of a value or block. Unnamed ones are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'m> {
    Number(u32),
    Text(&'m str),
}

impl<'m> Name<'m> {
    pub fn new(text: &'m str) -> Self {
        text.parse().map_or(Self::Text(text), Self::Number)
    }
}

struct Phi {
    line: usize,
    hidden: Operand,
    /// The value for each predecessor.
    incoming: Vec<(usize, Operand)>,
}

struct Block {
    /// The line that first names it.
    line: usize,
    start: Option<Site>,
    phis: Vec<Phi>,
}

/// The flow graph of a function, as far as it has been read. The entry is block 0.
#[derive(Default)]
pub(super) struct Flow<'m> {
    /// Whether the current block still lacks its terminator.
    pub in_block: bool,
    /// Whether it may end without one.
    pub may_end: bool,
    current: usize,
    names: FxHashMap<Name<'m>, usize>,
    blocks: Vec<Block>,
    edges: Vec<(usize, usize)>,
}

impl<'m> Lowering<'m> {
    fn block_named(&mut self, name: Name<'m>) -> usize {
        let Flow { names, blocks, .. } = &mut self.body.flow;
        *names.entry(name).or_insert_with(|| {
            blocks.push(Block { line: self.body.line, start: None, phis: Vec::new() });
            blocks.len() - 1
        })
    }

    fn close_block(&self) -> Parsed<()> {
        let flow = &self.body.flow;
        if flow.in_block && !flow.may_end { invalid("a block has no terminator") } else { Ok(()) }
    }

    pub fn open_block(&mut self, label: Option<&'m str>) -> Parsed<()> {
        self.close_block()?;
        let name = self.body.name(label);
        let (block, start) = (self.block_named(name), self.next_site());
        let flow = &mut self.body.flow;
        (flow.current, flow.in_block, flow.may_end) = (block, true, false);
        let earlier = flow.blocks[block].start.replace(start);
        if earlier.is_some() { invalid("a label is defined twice") } else { Ok(()) }
    }

    fn block(&mut self) -> Parsed<usize> {
        match self.cursor.take() {
            Token::Local(name) => Ok(self.block_named(Name::new(name))),
            _ => unsupported("syntax (expected a label)"),
        }
    }

    /// Parses `label %name`, and returns the position of the edge.
    fn edge(&mut self) -> Parsed<usize> {
        self.cursor.expect_word("label")?;
        let target = self.block()?;
        if target == 0 {
            return invalid("a branch leads to the entry block");
        }
        let flow = &mut self.body.flow;
        flow.edges.push((flow.current, target));
        Ok(flow.edges.len() - 1)
    }

    fn next_edge(&mut self) -> Parsed<usize> {
        self.cursor.expect(b',')?;
        self.edge()
    }

    pub fn terminator(&mut self, opcode: &str) -> Parsed<()> {
        let op = match opcode {
            "br" if self.cursor.peek() == Token::Word("label") => Op::Jump(self.edge()?),
            "br" => {
                let condition = self.typed_operand()?;
                condition.require(&Type::Scalar(Scalar::BOOL))?;
                let cases = vec![(1, self.next_edge()?)];
                Op::Switch { selector: condition.slot, cases, default: self.next_edge()? }
            }
            "switch" => self.switch()?,
            "ret" => self.ret()?,
            _ => Op::Unreachable,
        };
        self.push(op);
        self.body.flow.in_block = false;
        Ok(())
    }

    fn switch(&mut self) -> Parsed<Op> {
        let selector = self.typed_operand()?;
        let default = self.next_edge()?;
        let mut cases = Vec::new();
        self.cursor.expect(b'[')?;
        while !self.cursor.eat(b']') {
            let case = self.typed_operand()?;
            case.require(&selector.ty)?;
            let Some(bits) = self.known(case.slot) else { return invalid("a case is no constant") };
            cases.push((bits, self.next_edge()?));
        }
        Ok(Op::Switch { selector: selector.int()?, cases, default })
    }

    fn ret(&mut self) -> Parsed<Op> {
        let value = match self.ty()? {
            Type::Void => self.fresh(Type::Void)?,
            ty => self.operand(ty)?,
        };
        if let Some((result, attributes)) = self.body.result.clone() {
            value.require(&result.ty)?;
            let value = self.constrain(value, (&attributes).into())?;
            self.copy(&result, value.leaves());
        }
        Ok(Op::Return)
    }

    pub fn phi(&mut self) -> Parsed<Operand> {
        let math = self.flags().math;
        let ty = self.ty()?;
        let mut incoming = Vec::new();
        while self.cursor.eat(b'[') {
            let value = self.operand(ty.clone())?;
            self.cursor.expect(b',')?;
            incoming.push((self.block()?, value));
            self.cursor.expect(b']')?;
            self.cursor.eat_operand_comma();
        }
        incoming.sort_by_key(|&(block, _)| block);
        let hidden = self.fresh(ty.clone())?;
        let result = self.gather(ty, hidden.leaves())?;
        let flow = &mut self.body.flow;
        flow.blocks[flow.current].phis.push(Phi { line: self.body.line, hidden, incoming });
        self.under_flags(result, math)
    }

    /// Resolves the edges of a function that has been read to its end.
    pub fn edges(&mut self) -> Parsed<Vec<Edge>> {
        self.close_block()?;
        let Flow { blocks, edges, .. } = std::mem::take(&mut self.body.flow);
        if blocks.is_empty() {
            return invalid("a function has no block");
        }
        let order::Order { ranks, has_nested_loops } = order::rank_edges(blocks.len(), &edges)?;
        self.kernel.program.has_nested_loops |= has_nested_loops;
        let resolve = |(&(from, to), rank): (&(usize, usize), u32)| {
            let Block { line, start, ref phis } = blocks[to];
            self.body.line = line;
            let Some(target) = start else { return invalid("a label is used but never defined") };
            let mut moves = Vec::new();
            for phi in phis {
                let Ok(index) = phi.incoming.binary_search_by_key(&from, |&(block, _)| block)
                else {
                    self.body.line = phi.line;
                    return invalid("a phi has no value for one of its block's predecessors");
                };
                moves.extend(phi.hidden.leaves().zip(phi.incoming[index].1.leaves()));
            }
            Ok(Edge { target, rank, moves })
        };
        edges.iter().zip(ranks).map(resolve).collect()
    }
}
