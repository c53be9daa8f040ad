//! What the compiler made of a kernel for one target.

/// What a compiled kernel needs, as its file or the driver tells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compiled {
    pub regs: Option<u32>,
    pub static_smem: u32,
    pub barriers: Option<u32>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub required_cluster: Option<[u32; 3]>,
    pub spills: bool,
    pub stack_bytes: Option<u32>,
}

impl Compiled {
    /// A kernel about which nothing is known. Generated code names only the fields that differ from it.
    pub const EMPTY: Compiled = Compiled {
        regs: None,
        static_smem: 0,
        barriers: None,
        max_threads: None,
        required_block: None,
        required_cluster: None,
        spills: false,
        stack_bytes: None,
    };
}
