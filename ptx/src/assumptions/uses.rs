//! What a function does anywhere in its code, whatever the path to it. Each instruction is looked at alone.

use crate::syntax::{Builtin, Instruction, Opcode, Operand, Space};

/// Bits for x, y and z.
const ALL_AXES: u8 = 0b111;

/// Instructions that tell a warp's threads apart by themselves, with no register for it.
const BY_LANE: [&str; 5] = ["activemask", "elect", "wmma", "wgmma", "tcgen05"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// As in `Reading::reads`. A register such as `%laneid` counts for every axis that it depends on.
    pub reads: [u8; 4],
    /// Whether it reads `%tid.x` itself.
    pub reads_thread_x: bool,
    /// Whether threads work together, or it depends in another way on how they are grouped.
    pub cooperates: bool,
    /// Whether it has a barrier for the block.
    pub has_barrier: bool,
    pub has_atomics: bool,
    pub waits: bool,
    /// The code that synchronises a grid does, and it reads `%tid` only to pick one thread of a block.
    pub reads_grid_barrier: bool,
}

impl Uses {
    /// `None` for an instruction that may do anything.
    pub fn of(instruction: &Instruction<'_>) -> Option<Uses> {
        let (name, opcode) =
            (instruction.name(), Some(instruction.opcode).filter(|&it| it != Opcode::Unknown)?);
        let mut uses = Uses {
            cooperates: matches!(opcode, Opcode::Collective | Opcode::Writes)
                || name == "ldmatrix"
                || instruction.spaces().any(|space| space == Space::Shared),
            has_barrier: is_barrier(instruction),
            has_atomics: matches!(name, "atom" | "red" | "sured" | "multimem") || instruction.has("reduce"),
            waits: instruction.text == "griddepcontrol.wait",
            ..Uses::default()
        };
        if BY_LANE.contains(&name) {
            uses.reads[0] = ALL_AXES;
        } else if name == "clusterlaunchcontrol" {
            // A block takes over the work of blocks that have not started.
            uses.reads = [0, ALL_AXES, 0, ALL_AXES];
        }
        for leaf in instruction.operands.iter().flat_map(Operand::leaves) {
            match *leaf {
                Operand::Builtin(variable, axis) => {
                    uses.reads[variable as usize] |= 1 << axis;
                    uses.reads_thread_x |= (variable, axis) == (Builtin::ThreadIdx, 0);
                }
                Operand::Symbol(name) if name.starts_with('%') => uses.read_special(name),
                _ => {}
            }
        }
        Some(uses)
    }

    fn read_special(&mut self, register: &str) {
        let (name, axis) = register.split_once('.').unwrap_or((register, "?"));
        let axes = "xyz".find(axis).map_or(ALL_AXES, |axis| 1 << axis);
        self.cooperates |= !["%clock", "%globaltimer"].iter().any(|timer| name.starts_with(timer));
        self.reads_grid_barrier |= name == "%envreg1";
        let variable = match name {
            _ if matches!(name, "%tid" | "%warpid") || name.starts_with("%lane") => Builtin::ThreadIdx,
            "%ctaid" | "%clusterid" | "%cluster_ctaid" | "%cluster_ctarank" | "%smid" => Builtin::BlockIdx,
            "%ntid" => Builtin::BlockDim,
            "%nctaid" | "%nclusterid" => Builtin::GridDim,
            _ => return,
        };
        self.reads[variable as usize] |= axes;
    }

    pub fn add(&mut self, other: Uses) {
        self.reads = [0, 1, 2, 3].map(|at| self.reads[at] | other.reads[at]);
        self.reads_thread_x |= other.reads_thread_x;
        self.cooperates |= other.cooperates;
        self.has_barrier |= other.has_barrier;
        self.has_atomics |= other.has_atomics;
        self.waits |= other.waits;
        self.reads_grid_barrier |= other.reads_grid_barrier;
    }
}

pub fn is_barrier(instruction: &Instruction<'_>) -> bool {
    matches!(instruction.name(), "bar" | "barrier") && !instruction.has("warp")
}

/// Whether it may write memory that outlives its block.
pub fn has_effect(instruction: &Instruction<'_>) -> bool {
    let may_write =
        matches!(instruction.opcode, Opcode::St | Opcode::Atom | Opcode::Red | Opcode::Cp | Opcode::Writes);
    // The first space is the destination's. With `::cluster`, that may be the shared memory of another block.
    let is_own = matches!(instruction.spaces().next(), Some(Space::Local | Space::Param | Space::Shared))
        && !instruction.text.contains("::cluster");
    may_write && !is_own && !instruction.has("load") && first_address(instruction).is_some()
}

/// For an instruction with an effect: the address that it surely writes at.
pub fn destination<'a>(instruction: &'a Instruction<'a>) -> Option<&'a Operand<'a>> {
    let stores = match instruction.opcode {
        Opcode::St | Opcode::Atom | Opcode::Red => true,
        Opcode::Cp => instruction.spaces().eq([Space::Global, Space::Shared]) && !instruction.has("tensor"),
        _ => instruction.text.starts_with("wmma.store"),
    };
    first_address(instruction).filter(|_| stores)
}

fn first_address<'a>(instruction: &'a Instruction<'a>) -> Option<&'a Operand<'a>> {
    let mut operands = instruction.operands.iter();
    operands.find_map(|operand| if let Operand::Address(base, _) = operand { Some(&**base) } else { None })
}
