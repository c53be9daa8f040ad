//! Reads a table of launches, such as `data/tricky.csv`. `data/README.md` has its columns.

use launch_config_ptx::dry_run::{Arg, Launch};
use std::path::Path;

pub struct Case {
    /// The name of the kernel's source, without `.cu`.
    pub source: String,
    pub kernel: String,
    /// Such as `saxpy, real, short buffer`.
    pub name: String,
    pub is_right: bool,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub args: Vec<Arg>,
}

impl Case {
    pub fn launch(&self) -> Launch<'_> {
        Launch { shared_bytes: self.shared_bytes, ..Launch::new(self.grid, self.block, &self.args) }
    }
}

pub fn cases(table: &Path) -> Vec<Case> {
    let dims =
        |text: &str| Vec::from_iter(text.split('x').map(|size| size.parse().unwrap())).try_into().unwrap();
    let case = |row: csv::StringRecord| Case {
        source: row[0].trim_end_matches(".cu").into(),
        kernel: row[1].into(),
        name: [&row[1], &row[2], &row[3]].join(", "),
        is_right: &row[4] == "launches",
        grid: dims(&row[5]),
        block: dims(&row[6]),
        shared_bytes: row[7].parse().unwrap(),
        args: row[8].split(' ').zip(1..).map(|(text, number)| arg(text, number << 40)).collect(),
    };
    csv::Reader::from_path(table).unwrap().records().map(|row| case(row.unwrap())).collect()
}

fn arg(text: &str, address: u64) -> Arg {
    match text.split_once(':').unwrap_or((text, "")) {
        ("null", _) => Arg::Number(0),
        ("address", _) => Arg::Number(address),
        ("buffer" | "view", bytes) => Arg::Buffer { address, bytes: bytes.parse().unwrap() },
        ("f32", number) => number.parse::<f32>().unwrap().into(),
        ("f64", number) => number.parse::<f64>().unwrap().into(),
        (_, number) => number.parse::<i64>().unwrap().into(),
    }
}
