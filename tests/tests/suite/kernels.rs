//! Kernels of many sizes, written as PTX so that the suite needs no file and no toolkit.

pub struct Kernel {
    /// The values that it keeps in registers at once. The compiler adds more.
    pub values: u32,
    pub static_smem: u32,
    pub launch_bounds: Option<u32>,
}

const fn kernel(values: u32, static_smem: u32, launch_bounds: Option<u32>) -> Kernel {
    Kernel { values, static_smem, launch_bounds }
}

pub const KERNELS: &[Kernel] = &[
    kernel(1, 0, None),
    kernel(20, 100, Some(384)),
    kernel(34, 4096, None),
    kernel(50, 0, None),
    kernel(66, 20_000, None),
    kernel(90, 0, None),
    kernel(110, 0, None),
    kernel(130, 49_152, None),
    kernel(240, 12, None),
];

impl Kernel {
    pub fn name(&self) -> String {
        format!("keeps_{}", self.values)
    }

    /// Volatile accesses keep their order, so every load comes before the first store.
    fn ptx(&self) -> String {
        let each = |line: &dyn Fn(u32) -> String| String::from_iter((0..self.values).map(line));
        let loads = each(&|value| format!("ld.volatile.global.u32 %r{value}, [%data+{}];\n", 4 * value));
        let stores = each(&|value| format!("st.volatile.global.u32 [%data+{}], %r{value};\n", 4 * value));
        let bounds = self.launch_bounds.map_or(String::new(), |threads| format!(".maxntid {threads}"));
        let shared = match self.static_smem {
            0 => String::new(),
            bytes => format!(".shared .align 4 .b8 tile[{bytes}];\nst.volatile.shared.u32 [tile], %r0;\n"),
        };
        format!(
            ".visible .entry {}(.param .u64 data) {bounds} {{\n.reg .b32 %r<{}>;\n.reg .b64 %data;\n.reg .pred %null;\n\
             ld.param.u64 %data, [data];\nsetp.eq.u64 %null, %data, 0;\n@%null ret;\n{loads}{shared}{stores}ret;\n}}\n",
            self.name(),
            self.values
        )
    }
}

pub fn ptx() -> String {
    ".version 6.0\n.target sm_50\n.address_size 64\n".to_string()
        + &String::from_iter(KERNELS.iter().map(Kernel::ptx))
}
