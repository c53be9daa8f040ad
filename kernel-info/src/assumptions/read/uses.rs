//! What a function does anywhere in its code, whatever the path to it. Each instruction is looked at alone.

use super::syntax::Instruction;

/// Bits for x, y and z.
pub const ALL_AXES: u8 = 0b111;

/// Instructions in which the threads of a warp or a block work together.
const COLLECTIVE: [&str; 11] = [
    "bar",
    "barrier",
    "mbarrier",
    "shfl",
    "vote",
    "match",
    "redux",
    "mma",
    "ldmatrix",
    "stmatrix",
    "movmatrix",
];
/// Those of them that tell a warp's threads apart by themselves, with no register for it.
const BY_LANE: [&str; 5] = ["activemask", "elect", "wmma", "wgmma", "tcgen05"];
/// Instructions that only read from their address.
const LOADS: [&str; 9] = ["ld", "ldu", "ldmatrix", "tex", "tld4", "suld", "txq", "prefetch", "prefetchu"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// As in `Assumptions::reads`. A register such as `%laneid` counts for every axis that it depends on.
    pub reads: [u8; 4],
    /// Whether it reads `%tid.x` itself.
    pub reads_thread_x: bool,
    /// Whether threads work together, or it depends in another way on how they are grouped.
    pub cooperates: bool,
    /// Whether it has a barrier for the block.
    pub has_barrier: bool,
    pub waits: bool,
    pub has_atomics: bool,
    /// Whether it synchronises its grid. That code reads `%tid` only to pick one thread of a block.
    pub syncs_grid: bool,
}

impl Uses {
    pub fn of(instruction: &Instruction<'_>) -> Uses {
        let (name, mut uses) = (instruction.name(), Uses::default());
        uses.cooperates = COLLECTIVE.contains(&name) || instruction.has("shared");
        uses.has_barrier = matches!(name, "bar" | "barrier") && !instruction.has("warp");
        uses.has_atomics = matches!(name, "atom" | "red");
        uses.waits = instruction.op == "griddepcontrol.wait";
        if BY_LANE.contains(&name) {
            uses.depends_on([ALL_AXES, 0, 0, 0]);
        } else if name == "clusterlaunchcontrol" {
            // A block takes over the work of blocks that have not started.
            uses.depends_on([0, ALL_AXES, 0, ALL_AXES]);
        }
        instruction.tokens.iter().filter(|token| token.starts_with('%')).for_each(|name| uses.read(name));
        uses
    }

    fn read(&mut self, register: &str) {
        let (name, axes) = match register.split_once('.') {
            Some((name, axis)) => (name, "xyz".find(axis).map_or(ALL_AXES, |axis| 1 << axis)),
            None => (register, ALL_AXES),
        };
        match name {
            "%tid" => {
                self.reads[0] |= axes;
                self.reads_thread_x |= axes & 1 != 0;
            }
            "%ctaid" => self.reads[1] |= axes,
            "%ntid" => self.reads[2] |= axes,
            "%nctaid" => self.reads[3] |= axes,
            "%clusterid" | "%cluster_ctaid" | "%cluster_ctarank" | "%smid" => {
                self.depends_on([0, axes, 0, 0])
            }
            "%envreg1" => self.syncs_grid = true,
            "%nclusterid" => self.depends_on([0, 0, 0, axes]),
            _ if name == "%warpid" || name.starts_with("%lane") => self.depends_on([axes, 0, 0, 0]),
            _ => {}
        }
    }

    fn depends_on(&mut self, reads: [u8; 4]) {
        self.add(Uses { reads, cooperates: true, ..Uses::default() });
    }

    pub fn add(&mut self, other: Uses) {
        self.reads = [0, 1, 2, 3].map(|at| self.reads[at] | other.reads[at]);
        self.reads_thread_x |= other.reads_thread_x;
        self.cooperates |= other.cooperates;
        self.has_barrier |= other.has_barrier;
        self.has_atomics |= other.has_atomics;
        self.waits |= other.waits;
        self.syncs_grid |= other.syncs_grid;
    }
}

/// Whether it may write memory that outlives its block.
pub fn has_effect(instruction: &Instruction<'_>) -> bool {
    let only_loads = LOADS.contains(&instruction.name())
        || ["wmma.load", "cp.async.ca", "cp.async.cg"].iter().any(|start| instruction.op.starts_with(start));
    let is_own = ["local", "param", "shared"].iter().any(|space| instruction.has(space))
        && !instruction.has("global")
        && !instruction.is_remote;
    instruction.tokens.contains(&"[") && !only_loads && !is_own
}
