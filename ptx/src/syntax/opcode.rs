//! Every instruction of the PTX ISA, by its name. A name that is missing here is `Opcode::Unknown`.

/// An instruction that is modelled somewhere, or else the group that says what it can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "most are PTX's own names")]
pub enum Opcode {
    Abs,
    Add,
    And,
    Atom,
    Bfe,
    Bfi,
    Bra,
    Brev,
    Brx,
    Call,
    Clz,
    Copysign,
    Cp,
    Cvt,
    Cvta,
    Div,
    Exit,
    Fma,
    Ld,
    Mad,
    Max,
    Min,
    Mov,
    Mul,
    Neg,
    Not,
    Or,
    Popc,
    Prmt,
    Rcp,
    Red,
    Rem,
    Ret,
    Selp,
    Setp,
    Shf,
    Shl,
    Shr,
    Sqrt,
    St,
    Sub,
    Trap,
    Xor,
    /// It writes at most its first operand, touches no memory, and involves no other thread.
    Computes,
    /// The same, but the threads of a warp or a block take part together.
    Collective,
    /// It writes at most its first operand, and may read memory or order accesses.
    Reads,
    /// It writes at most its first operand, and may read and write memory.
    Writes,
    /// It may do anything. A directive that the parser does not know is one of these too.
    Unknown,
}

impl Opcode {
    /// From the part of an instruction before its first dot.
    pub(super) fn parse(name: &str) -> Opcode {
        match name {
            "abs" => Opcode::Abs,
            "add" => Opcode::Add,
            "and" => Opcode::And,
            "atom" => Opcode::Atom,
            "bfe" => Opcode::Bfe,
            "bfi" => Opcode::Bfi,
            "bra" => Opcode::Bra,
            "brev" => Opcode::Brev,
            "brx" => Opcode::Brx,
            "call" => Opcode::Call,
            "clz" => Opcode::Clz,
            "copysign" => Opcode::Copysign,
            "cp" => Opcode::Cp,
            "cvt" => Opcode::Cvt,
            "cvta" => Opcode::Cvta,
            "div" => Opcode::Div,
            "exit" => Opcode::Exit,
            "fma" => Opcode::Fma,
            "ld" | "ldu" => Opcode::Ld,
            "mad" | "mad24" => Opcode::Mad,
            "max" => Opcode::Max,
            "min" => Opcode::Min,
            "mov" => Opcode::Mov,
            "mul" | "mul24" => Opcode::Mul,
            "neg" => Opcode::Neg,
            "not" => Opcode::Not,
            "or" => Opcode::Or,
            "popc" => Opcode::Popc,
            "prmt" => Opcode::Prmt,
            "rcp" => Opcode::Rcp,
            "red" => Opcode::Red,
            "rem" => Opcode::Rem,
            "ret" => Opcode::Ret,
            "selp" => Opcode::Selp,
            "setp" => Opcode::Setp,
            "shf" => Opcode::Shf,
            "shl" => Opcode::Shl,
            "shr" => Opcode::Shr,
            "sqrt" => Opcode::Sqrt,
            "st" => Opcode::St,
            "sub" => Opcode::Sub,
            "trap" => Opcode::Trap,
            "xor" => Opcode::Xor,
            _ => {
                let is_among = |names: &str| names.split_ascii_whitespace().any(|known| known == name);
                GROUPS.iter().find(|(_, names)| is_among(names)).map_or(Opcode::Unknown, |&(group, _)| group)
            }
        }
    }
}

const GROUPS: [(Opcode, &str); 4] = [
    (Opcode::Collective, "bar barrier shfl vote match redux activemask elect mma movmatrix setmaxnreg"),
    (
        Opcode::Computes,
        "addc subc madc sad bfind fns szext bmsk dp4a dp2a testp rsqrt sin cos lg2 ex2 tanh set slct cnot lop3
        isspacep mapa getctarank istypep createpolicy nanosleep pmevent stacksave stackrestore alloca
        vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2
        vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4",
    ),
    (Opcode::Reads, "ldmatrix tex tld4 txq suld suq prefetch prefetchu applypriority membar fence griddepcontrol"),
    (
        Opcode::Writes,
        "stmatrix wmma wgmma tcgen05 mbarrier sust sured multimem discard tensormap clusterlaunchcontrol",
    ),
];
