//! A kernel in the form that the dry run runs: a few simple operations on numbered slots, with every call inlined.

pub use super::compute::{Compute, Role, Slot};
use super::fault::Memory;
use super::value::{Region, Value};
use crate::syntax::Space;

/// The first twelve slots hold the axes of `threadIdx`, `blockIdx`, `blockDim` and `gridDim`. These follow.
pub const LANE: Slot = 12;
pub const SHARED_BYTES: Slot = 13;
pub const ALWAYS_UNKNOWN: Slot = 14;
pub const ZERO: Slot = 15;

/// A thread's `threadIdx` and then its `blockIdx`. Each of the six is called a coordinate.
pub type Ids = [u32; 6];

/// The thread that differs from `ids` in one coordinate.
pub fn with(ids: Ids, coordinate: usize, point: u32) -> Ids {
    std::array::from_fn(|at| if at == coordinate { point } else { ids[at] })
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Op {
    Compute(Compute),
    /// `site` is an index in `Program::sites`.
    Visit {
        site: u32,
        address: Slot,
        bytes: Slot,
    },
    /// Goes to the first place if the test is false, and else to the second. A plain jump has one place twice.
    Branch {
        test: Slot,
        to: [u32; 2],
    },
    /// Stands before a loop, by its index in `Program::loops`.
    Enter(u32),
    /// Stands at the end of a loop, and is the only way back to its start.
    Repeat(u32),
    End,
}

/// An instruction that can go wrong.
#[derive(Debug)]
pub struct Site {
    pub kind: SiteKind,
    /// `None` for a generic address.
    pub space: Option<Space>,
    /// What is added to its address.
    pub offset: i64,
    /// The bytes that it touches at most, which its address must be a multiple of. 0 if they are not known.
    pub size: u32,
    /// A bit for each input that its address may be counted from.
    pub bases: u64,
    pub line: Option<(u32, u32)>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    Read,
    Write,
    /// A failing `assert`, or a `trap`.
    Trap,
    /// An instruction or a function, by its name, after which nothing is known of the thread.
    Stop(String),
}

/// Some bytes of an argument that the kernel loads.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub slot: Slot,
    pub index: usize,
    pub offset: u32,
    pub len: u32,
    /// What it points to, if it turns out to be a pointer. One that is too short for that has `ELSEWHERE`.
    pub region: Region,
    /// Its bit in a set of inputs. All from the 64th on share the last.
    pub bit: u64,
    /// Whether some address is counted from it, and from no other input.
    pub is_base: bool,
    /// A bit for each of its bytes that is used. One load may take in several fields of a struct, with their padding.
    pub used_bytes: u8,
}

#[derive(Debug, Default)]
pub struct Loop {
    /// The place of its `Enter`.
    pub start: u32,
    /// The slots that it may write.
    pub written: Vec<Slot>,
    pub skip: Option<Skip>,
}

/// What it takes to skip turns of a counted loop.
#[derive(Debug)]
pub struct Skip {
    /// The operations of one turn that move the counters and test them.
    pub control: Vec<Compute>,
    /// The index of each of those that writes a counter: a slot to which every turn adds the same amount.
    pub counters: Vec<usize>,
    /// The same for the tests and what they depend on, each with whether an access comes after it.
    pub tests: Vec<(usize, bool)>,
    /// Whether a turn hands on to the next something that it has made from the counters.
    pub hands_on: bool,
    /// The other slots that the loop writes, which are unknown after a skip.
    pub forgotten: Vec<Slot>,
    /// The test of each way out, and the value with which the loop goes on.
    pub exits: Vec<(Slot, bool)>,
    /// Fewer turns than this are run and not skipped.
    pub fewest_turns: u64,
}

#[derive(Debug, Default)]
pub struct Program {
    pub ops: Vec<Op>,
    /// Operations that are the same for every thread, and so run once for a launch.
    pub prologue: Vec<Compute>,
    /// Each slot's constant, or else an unknown value.
    pub values: Vec<Value>,
    pub inputs: Vec<Input>,
    pub sites: Vec<Site>,
    /// By `Region`, each with what its start is known to be a multiple of.
    pub memories: Vec<(Memory, u32)>,
    pub loops: Vec<Loop>,
    /// A bit for each of the first twelve slots that the kernel reads anywhere.
    pub reads: u16,
    /// A bit for each coordinate that is tested against a bound on the work, as in `Role::Test`.
    pub bounded: u8,
}

impl Op {
    pub fn jump(to: u32) -> Op {
        Op::Branch { test: ZERO, to: [to; 2] }
    }

    pub fn compute(&self) -> Option<&Compute> {
        if let Op::Compute(compute) = self { Some(compute) } else { None }
    }

    /// The slots that it reads.
    pub fn operands(&mut self) -> Vec<&mut Slot> {
        match self {
            Op::Compute(compute) => compute.from.iter_mut().collect(),
            Op::Visit { address, bytes, .. } => vec![address, bytes],
            Op::Branch { test, .. } => vec![test],
            _ => Vec::new(),
        }
    }
}
