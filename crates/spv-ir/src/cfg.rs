//! A region's control-flow graph and its dominator tree. Both are snapshots, computed without recursion.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::{Block, Ir, Region};

type Edges = SmallVec<[u32; 2]>;

/// Something for each block. Most regions have few, and allocating would be most of the work on them.
type PerBlock<T> = SmallVec<[T; 8]>;

/// Up to this many blocks are searched, which is quicker than building a table.
const FEW_BLOCKS: usize = 16;

fn find(blocks: &[Block], numbers: &FxHashMap<Block, u32>, block: Block) -> Option<u32> {
    if blocks.len() > FEW_BLOCKS {
        numbers.get(&block).copied()
    } else {
        Some(blocks.iter().position(|&other| other == block)? as u32)
    }
}

/// The blocks of a region, numbered in their order from 0, and the edges between them.
pub struct Cfg {
    /// The block of each number.
    pub blocks: Vec<Block>,
    /// For each block, where its terminator leads, in order.
    pub successors: Vec<Edges>,
    /// One entry for each edge, so a block may be listed twice.
    pub predecessors: Vec<Edges>,
    numbers: FxHashMap<Block, u32>,
}

impl Cfg {
    /// The graph of `region` as it is now.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks: Vec<_> = ir.blocks(region).collect();
        let numbers = if blocks.len() > FEW_BLOCKS {
            blocks.iter().copied().zip(0..).collect()
        } else {
            FxHashMap::default()
        };
        let empty = || Vec::from_iter(blocks.iter().map(|_| Edges::new()));
        let mut successors = empty();
        let mut predecessors = empty();
        for (from, &block) in blocks.iter().enumerate() {
            for to in ir
                .block_successors(block)
                .iter()
                .filter_map(|&next| find(&blocks, &numbers, next))
            {
                successors[from].push(to);
                predecessors[to as usize].push(from as u32);
            }
        }
        Self {
            blocks,
            successors,
            predecessors,
            numbers,
        }
    }

    /// The number of a block of this region.
    pub fn number(&self, block: Block) -> usize {
        find(&self.blocks, &self.numbers, block).expect("the block is of this region") as usize
    }

    /// The numbers of the blocks that the entry reaches, each after its successors, back edges apart.
    pub fn post_order(&self) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.blocks.len());
        self.depth_first(|_, _| {}, |block| order.push(block));
        order
    }

    /// Calls `enter` with each block that the entry reaches and its parent in the search, and later `leave`.
    fn depth_first(&self, mut enter: impl FnMut(u32, u32), mut leave: impl FnMut(u32)) {
        let mut seen: PerBlock<_> = smallvec![false; self.blocks.len()];
        let Some(entry) = seen.first_mut() else {
            return;
        };
        *entry = true;
        enter(0, 0);
        let mut stack: PerBlock<_> = smallvec![(0, self.successors[0].iter())];
        while let Some((block, rest)) = stack.last_mut() {
            let block = *block;
            match rest.find(|&&next| !std::mem::replace(&mut seen[next as usize], true)) {
                Some(&next) => {
                    enter(next, block);
                    stack.push((next, self.successors[next as usize].iter()));
                }
                None => {
                    leave(block);
                    stack.pop();
                }
            }
        }
    }
}

/// The dominator tree of a [`Cfg`], by block numbers.
pub struct Dominators {
    /// The blocks that each block immediately dominates.
    pub children: Vec<Edges>,
    /// `None` for the entry, and for blocks that it does not reach.
    pub parent: Vec<Option<u32>>,
    /// When a walk of the tree enters and leaves each block.
    times: OnceCell<Vec<[u32; 2]>>,
}

impl Dominators {
    /// Uses the semi-NCA algorithm, which stays near-linear on long chains of early exits.
    pub fn new(cfg: &Cfg) -> Self {
        const UNREACHED: usize = usize::MAX;
        // Until the end, blocks are known by their rank in the search.
        let mut rank = PerBlock::from_elem(UNREACHED, cfg.blocks.len());
        let mut blocks = PerBlock::new();
        let mut idom = PerBlock::new();
        let enter = |block: u32, parent: u32| {
            rank[block as usize] = blocks.len();
            blocks.push(block);
            idom.push(rank[parent as usize]);
        };
        cfg.depth_first(enter, |_| {});

        // Semidominators, from the last block of the search to the first. `ancestor` is a forest whose paths are
        // compressed, and `least` the least semidominator on each path.
        let mut ancestor = PerBlock::from_slice(&idom);
        let mut semi: PerBlock<usize> = (0..blocks.len()).collect();
        let mut least = PerBlock::from_slice(&semi);
        let mut path = PerBlock::new();
        for current in (1..blocks.len()).rev() {
            let predecessors = cfg.predecessors[blocks[current] as usize]
                .iter()
                .map(|&from| rank[from as usize]);
            for from in predecessors.filter(|&from| from != UNREACHED) {
                let ancestors = std::iter::successors(Some(from), |&up| Some(ancestor[up]));
                for up in ancestors.take_while(|&up| up > current) {
                    path.push(up);
                }
                let mut above = path.pop();
                while let (Some(up), Some(below)) = (above, path.pop()) {
                    least[below] = least[below].min(least[up]);
                    ancestor[below] = ancestor[up];
                    above = Some(below);
                }
                semi[current] = semi[current].min(least[from]);
            }
            least[current] = semi[current];
        }

        // A block's immediate dominator is the nearest ancestor that is not below its semidominator.
        let children = Vec::from_iter(rank.iter().map(|_| Edges::new()));
        let mut tree = Self {
            children,
            parent: vec![None; rank.len()],
            times: OnceCell::new(),
        };
        for current in 1..blocks.len() {
            while idom[current] > semi[current] {
                idom[current] = idom[idom[current]];
            }
            let block = blocks[current];
            let parent = blocks[idom[current]];
            tree.parent[block as usize] = Some(parent);
            tree.children[parent as usize].push(block);
        }
        tree
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: usize) -> bool {
        block == 0 || self.parent[block].is_some()
    }

    /// Whether every path from the entry to `b` leads through `a`. That holds for `b` itself, and if there is no path.
    pub fn dominates(&self, a: usize, b: usize) -> bool {
        let times = self.times.get_or_init(|| {
            let mut times = vec![[u32::MAX, 0]; self.parent.len()];
            for (time, (block, entering)) in self.traverse().enumerate() {
                times[block][usize::from(!entering)] = time as u32;
            }
            times
        });
        times[a][0] <= times[b][0] && times[b][1] <= times[a][1]
    }

    /// For each block, the blocks where its dominance ends: it dominates a predecessor, but not strictly the block.
    pub fn frontiers(&self, cfg: &Cfg) -> Vec<Edges> {
        let mut frontiers = vec![Edges::new(); self.parent.len()];
        for (join, predecessors) in (0..).zip(&cfg.predecessors) {
            let dominator = self.parent[join as usize];
            for &from in predecessors
                .iter()
                .filter(|&&from| self.is_reachable(from as usize))
            {
                let mut next = Some(from);
                while next != dominator
                    && let Some(block) = next
                    && frontiers[block as usize].last() != Some(&join)
                {
                    frontiers[block as usize].push(join);
                    next = self.parent[block as usize];
                }
            }
        }
        frontiers
    }

    /// Each reachable block twice: with `true` before the blocks that it dominates, and with `false` after them.
    pub fn traverse(&self) -> impl Iterator<Item = (usize, bool)> {
        let mut stack = PerBlock::from_iter((!self.parent.is_empty()).then_some((0, true)));
        std::iter::from_fn(move || {
            let (block, entering) = stack.pop()?;
            if entering {
                stack.push((block, false));
                for &child in self.children[block].iter().rev() {
                    stack.push((child as usize, true));
                }
            }
            Some((block, entering))
        })
    }
}
