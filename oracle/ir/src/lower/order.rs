//! The order in which waiting lanes run, which decides where they reconverge.
//!
//! Blocks are ranked in a reverse post-order that keeps each cycle together, so a cycle's exits wait
//! until it has drained. An edge back to a cycle's header ranks after the cycle's last block, so an
//! iteration ends for all lanes before the next begins. A cycle is a strongly connected component,
//! and its header the block that a depth-first search enters first; that covers irreducible flow.

use std::collections::BTreeMap;

use crate::MAX_NESTING;
use crate::error::Parsed;
use crate::types::too_deep;

pub(super) struct Order {
    /// One for each edge.
    pub ranks: Vec<u32>,
    pub has_nested_loops: bool,
}

/// The order of a graph whose entry is block 0.
pub(super) fn rank_edges(blocks: usize, edges: &[(usize, usize)]) -> Parsed<Order> {
    let (mut successors, mut predecessors) = (vec![Vec::new(); blocks], vec![Vec::new(); blocks]);
    for &(from, to) in edges {
        successors[from].push(to);
        predecessors[to].push(from);
    }
    let order = reverse_post_order(successors);
    let mut position = vec![0; blocks];
    order.iter().enumerate().for_each(|(index, &block)| position[block] = index);
    let mut ranking = Ranking {
        predecessors,
        position,
        unplaced_at: vec![None; blocks],
        start: vec![0; blocks],
        end: vec![0; blocks],
        next: 0,
    };
    ranking.place(&order, 0)?;
    let Ranking { start, end, .. } = ranking;
    let rank =
        |&(from, to): &(usize, usize)| if start[to] <= start[from] { end[to] } else { start[to] };
    let headers = edges.iter().filter(|&&(from, to)| start[to] <= start[from]).map(|it| it.1);
    let loops = BTreeMap::from_iter(headers.map(|header| (start[header], end[header])));
    let has_nested_loops = loops.values().zip(loops.keys().skip(1)).any(|(end, next)| next < end);
    Ok(Order { ranks: edges.iter().map(rank).collect(), has_nested_loops })
}

/// Of two successors that are otherwise unordered, the first comes first, as in the source.
fn reverse_post_order(mut successors: Vec<Vec<usize>>) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let (mut path, mut order) = (vec![0], Vec::new());
    seen[0] = true;
    while let Some(&block) = path.last() {
        match successors[block].pop() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(next),
            Some(_) => {}
            None => order.extend(path.pop()),
        }
    }
    order.reverse();
    order
}

struct Ranking {
    predecessors: Vec<Vec<usize>>,
    /// In the reverse post-order.
    position: Vec<usize>,
    /// The depth of the region in which a block has yet to join a component.
    unplaced_at: Vec<Option<usize>>,
    start: Vec<u32>,
    /// The rank after the cycle that a block heads.
    end: Vec<u32>,
    next: u32,
}

impl Ranking {
    /// Ranks a region, given in reverse post-order. This is the second pass of Kosaraju's algorithm.
    fn place(&mut self, region: &[usize], depth: usize) -> Parsed<()> {
        if depth > MAX_NESTING && !region.is_empty() {
            return too_deep();
        }
        region.iter().for_each(|&block| self.unplaced_at[block] = Some(depth));
        for &header in region {
            if self.unplaced_at[header].take().is_none() {
                continue;
            }
            let inside = self.cycle_of(header, depth);
            self.start[header] = self.next;
            self.next += 1;
            self.place(&inside, depth + 1)?;
            self.end[header] = self.next;
            self.next += 1;
        }
        Ok(())
    }

    /// The unplaced blocks that reach `header`.
    fn cycle_of(&mut self, header: usize, depth: usize) -> Vec<usize> {
        let (mut inside, mut visited) = (Vec::new(), 0);
        let mut next = Some(header);
        while let Some(block) = next {
            for &earlier in &self.predecessors[block] {
                if self.unplaced_at[earlier].take_if(|at| *at == depth).is_some() {
                    inside.push(earlier);
                }
            }
            next = inside.get(visited).copied();
            visited += 1;
        }
        inside.sort_by_key(|&block| self.position[block]);
        inside
    }
}
