//! `try`. saxpy reads and writes one float for each index below `n`, which gives every expected number here.

use crate::folder::{Folder, fixture};
use serde_json::{Value, json};
use std::fs;

fn with_saxpy(settings: &str) -> Folder {
    let folder = Folder::package(settings);
    for name in ["saxpy.cu", "saxpy.ptx"] {
        folder.write(name, &fs::read_to_string(fixture("../../examples/kernels").join(name)).unwrap());
    }
    folder
}

#[test]
fn a_ptx_file_takes_its_arguments_in_order_and_its_buffers_in_bytes() {
    let folder = with_saxpy("");
    let run = |rest: &str, code, words| {
        folder.expect(&format!("try saxpy.ptx saxpy --block 256 {rest}"), code, words)
    };
    run("--grid 4 -2.5 4000 4000 1000", 0, "argument 2: reaches bytes 0..4000 of 4000");
    run("--grid 4 2 4000 3999 1000", 1, "argument 3, which has 3999 bytes\n  = note: thread 231 of block 3");
    run("--grid 4 2 4000 4000 1000 --all-threads", 0, "1024 threads");
    run("--grid 3 2 4000 4000 1000", 1, "pass `--partial-grid`");
    run("--grid 3 2 4000 4000 1000 --partial-grid", 0, "0..3072 of 4000");
    run("--grid 4 2 null 4000 1000", 1, "null");
    run("--grid 4 2 4 4 _", 0, "not checked");

    let answer: Value = serde_json::from_str(&run("--grid 4 2 3996 4000 1000 --json", 1, "")).unwrap();
    assert_eq!(
        (&answer["fault"]["kind"], &answer["fault"]["thread"]),
        (&json!("OutOfBounds"), &json!([231, 0, 0]))
    );
    assert_eq!(answer["reaches"][1]["bytes"], json!([0, 4000]));
}

#[test]
fn a_mistake_in_the_command_says_what_to_write() {
    let folder = with_saxpy("");
    for (rest, words) in [
        ("saxyp --grid 1 --block 1", "did you mean `saxpy`?"),
        ("saxpy --grid 1 --block 1 2 4 4", "argument 4 is missing"),
        (
            "saxpy --grid 1 --block 1 2 4 4 1 1",
            "the kernel takes (a float, a pointer, a pointer, an integer)",
        ),
        ("saxpy --grid 1 --block 1 2 4 4 5000000000", "5000000000 does not fit"),
        ("saxpy --grid 1 --block 1 2 -4 4 1", "no buffer has a length of -4"),
        ("saxpy --grid 1 --block 1 2 4 4 1.5", "`1.5` is not a whole number"),
        ("saxpy --grid 0 --block 1 2 4 4 1", "sizes from 1"),
        ("saxpy --grid 1x1x1x1 --block 1 2 4 4 1", "up to three sizes"),
        ("saxpy --grid 1x70000 --block 1 2 4 4 1", "65535"),
        ("saxpy --grid 1 --block 64x64 2 4 4 1", "a block of 4096 threads is over the limit of 1024"),
    ] {
        folder.expect(&format!("try saxpy.ptx {rest}"), 2, words);
    }
    folder.expect("try gone.ptx saxpy --grid 1 --block 1", 2, "there is no such file");
}

#[test]
#[ignore = "needs nvcc and NVRTC"]
fn a_source_takes_names_and_elements_and_tells_the_line() {
    let crop = "struct Size { int rows, columns; };
        __global__ void crop(double *y, Size size, int2 from) {
            if (threadIdx.x < size.columns) y[(size.rows - 1) * size.columns + threadIdx.x + from.y] = 0; }";
    for settings in ["cc = \"8.6\"", "cc = \"12.0\"\ncompiler = \"nvrtc\"\nptx = true"] {
        let folder = with_saxpy(settings);
        folder.write("crop.cu", crop);
        folder.expect("prepare", 0, "wrote");
        let saxpy = "try saxpy.cu saxpy --grid 3907 --block 256 a=2 n=1000000 y=1000000";
        folder.expect(&format!("{saxpy} x=1000000"), 0, "0..4000000 of 4000000");
        let printed = folder.expect(&format!("{saxpy} x=1000"), 1, "argument 2 (`x`), which has 4000 bytes");
        assert!(
            printed.contains("thread 63 of block 3906 reads bytes 3999996..4000000, at saxpy.cu:4"),
            "{printed}"
        );
        folder.expect(&format!("{saxpy} y=1"), 2, "a second value");

        let crop = "try crop.cu crop --grid 1 --block 32 y=12 size.rows=3 size.columns=4";
        folder.expect(&format!("{crop} from[1]=0"), 0, "64..96 of 96");
        folder.expect(&format!("{crop} from.y=1"), 1, "96..104");
        folder.expect(&format!("{crop} from.z=1"), 2, "no parameter for `from.z=1`");
    }
}
