//! What each register depends on, as a set of bits. That holds whatever the path, and also where its value is unknown.

use super::sum::{Factor, Sum};

/// These three have a bit for each axis, and are that of x. The size of the block:
pub const BLOCK_SIZE: u128 = 1;
/// The size of the grid, other than as the step of an index.
pub const GRID_SIZE: u128 = 1 << 3;
/// The index at which the thread starts, or how many turns its loop over the grid has taken.
pub const FIRST_INDEX: u128 = 1 << 6;
/// The three on all axes.
pub const LAUNCH: u128 = (1 << 9) - 1;
/// The other bits are each for one of the first parameters: the value may be that pointer plus an offset.
pub const PARAMS: usize = 119;

pub fn param(index: usize) -> u128 {
    if index < PARAMS { 1 << 9 << index } else { 0 }
}

/// A node is a register, or something else that values go into.
#[derive(Default)]
pub struct Influences {
    /// The bits that each node has by itself.
    pub own: Vec<u128>,
    /// For each node, those that it goes into, and the bits that it passes on to each.
    edges: Vec<Vec<(usize, u128)>>,
}

impl Influences {
    pub fn new(nodes: usize) -> Influences {
        Influences { own: vec![0; nodes], edges: vec![Vec::new(); nodes] }
    }

    pub fn link(&mut self, from: usize, to: usize, passed: u128) {
        self.edges[from].push((to, passed));
    }

    /// Notes that `value` goes into a node. Only the bits in `passed` count.
    pub fn feed(&mut self, value: &Sum, to: usize, mut passed: u128) {
        let pointers = |sign| {
            let add = |all, (factors, times): (&[Factor], i128)| match *factors {
                [Factor::Param { index, offset: 0, bytes: 8 }] if times == sign => all | param(index),
                _ => all,
            };
            value.terms().fold(0, add)
        };
        // `p + (y - x)` points into `y` where `p` points into `x`.
        passed &= !pointers(-1);
        self.own[to] |= (of_launch(value) | pointers(1)) & passed;
        for (factors, times) in value.terms() {
            let passed = if (factors.len(), times) == (1, 1) { passed } else { passed & LAUNCH };
            for factor in factors {
                match factor {
                    Factor::Quotient(parts) => {
                        parts.iter().for_each(|part| self.feed(part, to, passed & LAUNCH))
                    }
                    _ => factor.register().into_iter().for_each(|from| self.link(from, to, passed)),
                }
            }
        }
    }

    /// All the bits of each node.
    pub fn spread(self) -> Vec<u128> {
        let (mut bits, mut changed) = (self.own, Vec::from_iter((0..self.edges.len()).rev()));
        while let Some(from) = changed.pop() {
            for &(to, passed) in &self.edges[from] {
                if bits[from] & passed & !bits[to] != 0 {
                    bits[to] |= bits[from] & passed;
                    changed.push(to);
                }
            }
        }
        bits
    }
}

/// The bits of `LAUNCH` for the built-in variables in a value, outside its quotients.
pub fn of_launch(value: &Sum) -> u128 {
    let mut bits = 0;
    for (factors, coefficient) in value.terms() {
        for axis in factors.iter().filter_map(Factor::axis) {
            let (own, others): (Vec<_>, Vec<_>) =
                factors.iter().cloned().partition(|factor| factor.axis() == Some(axis));
            // The coefficient of the term that has these factors in place of `own`.
            let partner = |own: &[Factor]| value.coefficient(&Sum::sorted([own, &others].concat()));
            let (thread, start) = ([Factor::Thread(axis)], [Factor::Block(axis), Factor::BlockDim(axis)]);
            // Neither `blockIdx * blockDim + threadIdx` nor `gridDim * blockDim` tells the size of the block.
            let is_whole = own == [Factor::BlockDim(axis), Factor::GridDim(axis)]
                || (own == thread && partner(&start) == coefficient)
                || (own == start && partner(&thread) == coefficient);
            // A step is added to the index, or in a loop to a counter or a pointer.
            let moves_a_counter = value.has(|factor| matches!(factor, Factor::Carried { .. }))
                && others.iter().all(|factor| matches!(factor, Factor::Param { .. }));
            let is_a_step = own.len() <= 2
                && !own.contains(&Factor::Block(axis))
                && (partner(&start) != 0 || partner(&start[..1]) != 0 || moves_a_counter);
            bits |= if is_whole { 0 } else { BLOCK_SIZE << axis };
            bits |= if own.contains(&Factor::GridDim(axis)) && !is_a_step { GRID_SIZE << axis } else { 0 };
            bits |= if own.contains(&Factor::Block(axis)) { FIRST_INDEX << axis } else { 0 };
        }
    }
    bits
}
