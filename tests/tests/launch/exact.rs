//! The arithmetic of `work`, `requires` and computed sizes, however it is written.

use crate::*;
use cudarc::driver::DeviceRepr;
use launch_config::Error;

type Dim = u32;

#[derive(Clone, Copy)]
#[repr(C)]
struct Shape {
    rows: u32,
    cols: u32,
}

unsafe impl DeviceRepr for Shape {}

impl Shape {
    fn first(self) -> u32 {
        self.rows
    }
}

fn same(n: u32) -> u32 {
    n
}

/// Launches with these keys, for 16 items in `x` and with these sides in each form.
macro_rules! launch {
    (|$x:ident, $rows:ident, $cols:ident, $shape:ident, $dims:ident| $sides:expr, $($keys:tt)*) => {{
        #[launch_config(cc = "8.6", name = "k", $($keys)*)]
        unsafe fn k($x: &[f32], $rows: Dim, $cols: Dim, $shape: Shape, $dims: [u32; 2]);

        let (rig, [rows, cols]) = (Rig::with_kernel("8.6", |k| k.param_sizes = vec![8, 4, 4, 8, 8]), $sides);
        let (k, x) = (K::load(&rig.module).unwrap(), buffer(&rig));
        let (result, mut calls) =
            rig.calls(|| unsafe { k.launch(&rig.stream, &x, rows, cols, Shape { rows, cols }, [rows, cols]) });
        result.map(|()| calls.pop().and_then(|call| call.launch).unwrap())
    }};
}

/// Each expression is `rows * cols`. For 65536 and 65537, `$check` is given the outcome as `work`.
macro_rules! products {
    (|$x:ident, $rows:ident, $cols:ident, $shape:ident, $dims:ident| $check:expr; $($product:expr,)*) => {$(
        let work = |sides| launch!(|$x, $rows, $cols, $shape, $dims| sides, block = 256, work = $product);
        let requires = |sides| {
            launch!(|$x, $rows, $cols, $shape, $dims| sides, work = 1, requires = $x.len() >= ($product) as _)
        };
        let smem = |sides| launch!(|$x, $rows, $cols, $shape, $dims| sides, work = 1, smem = $product in ..=4096);
        let text = stringify!($product);
        assert_eq!(work([1000, 64]).unwrap().grid[0], 250, "{text}");
        assert!($check(work([65536, 65537]).map(|launch| launch.grid[0])), "{text}");
        assert!(requires([4, 4]).is_ok() && requires([4, 5]).is_err(), "{text}");
        assert!(matches!(requires([65536, 65536]), Err(Error::Requirement { .. })), "{text}");
        assert!(smem([4, 5]).unwrap().smem == 20 && smem([65536, 65536]).is_err(), "{text}");
    )*};
}

#[test]
fn a_product_is_exact_however_its_sides_are_reached() {
    products! {
        |x, rows, cols, shape, dims| |grid| grid == Ok(16_777_472);
        rows * cols,
        shape.rows * shape.cols,
        dims[0] * dims[1],
        shape.first() * same(cols),
        dims.first().unwrap() * cols,
        (rows * cols) as Dim,
        if rows > 0 { rows * cols } else { 0 },
        1 * if rows == 0 { 0 } else if cols > 0 { rows * cols } else { unreachable!() },
        match rows { 0 => 0, n if n * n > 1 => n * cols, _ => cols },
        { let items = rows * cols; let twice = 2 * items; if twice != 0 { twice / 2 } else { same(items) } },
        std::cmp::max(rows * cols, 1),
        (rows * cols).clamp(1, 1 << 40).min(5_000_000_000),
        (rows * cols + 3) & !3,
    }
}

#[test]
fn a_product_that_must_keep_its_type_is_an_error_where_it_overflows() {
    products! {
        |x, rows, cols, shape, dims| |grid| matches!(grid, Err(Error::Overflow { key: "work", .. }));
        same(rows * cols),
        Shape { rows: rows * cols, cols }.rows,
        dims.iter().product::<u32>(),
        dims[..2].iter().fold(1_u32, |items, side| items * side),
        { let mut items = rows; items *= cols; items },
        { let items = rows * cols; if matches!(items, 0) { 0 } else { items } },
        { let items = rows * cols; [items, 0][0] },
        { let rows = rows * cols; Shape { rows, cols }.rows },
        match rows * cols { 0 => 0, items => items },
        (u64::from(rows) * u64::from(cols)).saturating_add(0) as u32,
    }
}

#[test]
fn what_would_panic_is_an_error_that_names_the_part() {
    let message = |outcome: Result<_, Error>| outcome.map(drop).unwrap_err().to_string();
    assert_eq!(
        message(launch!(|x, rows, cols, shape, dims| [2, 0], work = dims[rows as usize])),
        "with these arguments, `dims[rows as usize]` in `work` is out of range or divides by zero"
    );
    assert_eq!(
        message(launch!(|x, rows, cols, shape, dims| [2, 0], work = 1, requires = !(rows / cols > 1))),
        "the launch requires `! (rows / cols > 1)`, but `rows / cols > 1` is out of range or divides by zero"
    );
    assert!(launch!(|x, rows, cols, shape, dims| [2, 0], work = 1 << cols.ilog2()).is_err());
    assert!(
        launch!(|x, rows, cols, shape, dims| [2, 0], work = if rows % cols == 0 { 1 } else { 2 }).is_err()
    );
    assert!(launch!(|x, rows, cols, shape, dims| [3, 0], work = dims[..rows as usize].len()).is_err());
    assert!(launch!(|x, rows, cols, shape, dims| [0, 0], work = dims[..rows as usize][0]).is_err());
    assert!(
        launch!(
            |x, rows, cols, shape, dims| [0, 1],
            work = 1,
            requires = dims[..rows as usize].to_vec()[0] == 0
        )
        .is_err()
    );
    assert!(launch!(|x, rows, cols, shape, dims| [1, 0], work = dims[..rows as usize][0]).is_ok());
}

#[test]
fn a_cast_that_would_lose_work_is_an_error() {
    #[launch_config(cc = "8.6", name = "k", work = x.len() as u32)]
    unsafe fn whole(x: &[u8], rows: u64, cols: u64);
    #[launch_config(cc = "8.6", name = "k", work = 1, requires = x.len() >= (rows * cols) as _)]
    unsafe fn inferred(x: &[u8], rows: u64, cols: u64);
    #[launch_config(cc = "8.6", name = "k", work = 1, requires = [rows as u32 <= x.len() as u32, cols as u32 == 7])]
    unsafe fn narrowed(x: &[u8], rows: u64, cols: u64);

    let rig = Rig::with_kernel("8.6", |k| k.param_sizes = vec![8; 3]);
    let (stream, module, x) = (&rig.stream, &rig.module, rig.stream.alloc_zeros::<u8>(16).unwrap());
    // The double keeps no bytes for unified memory.
    let huge = unsafe { rig.context.alloc_unified::<u8>(1 << 32, true) }.unwrap();
    let (whole, inferred) = (Whole::load(module).unwrap(), Inferred::load(module).unwrap());
    assert_eq!(
        rig.refusal(|| unsafe { whole.launch(stream, &huge, 0, 0) }),
        "with these arguments, `x.len() as u32` in `work` is out of range or divides by zero"
    );
    let refusal = rig.refusal(|| unsafe { inferred.launch(stream, &x, 65536, 65536) });
    assert!(refusal.contains("`(rows * cols) as _` is 4294967296"), "{refusal}");

    let narrowed = Narrowed::load(module).unwrap();
    rig.launch(|| unsafe { narrowed.launch(stream, &x, 16, (1 << 32) + 7) });
    let refusal = rig.refusal(|| unsafe { narrowed.launch(stream, &x, 1 << 32, 7) });
    assert!(refusal.ends_with("but `rows as u32` is out of range or divides by zero"), "{refusal}");
}

#[test]
fn arithmetic_on_other_types_is_left_as_it_is() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(u32)]
    enum Mode {
        Fast = 2,
    }
    unsafe impl DeviceRepr for Mode {}

    #[launch_config(cc = "8.6", name = "k", block = 32, min_occupancy = 0, work = (n as f32 * scale).ceil() as u32 * mode as u32, requires = [
        scale * scale < 100.0,
        n >= (scale * scale) as _,
        scale < n as _,
        (mode == Mode::Fast) & (n > 0),
        u64::from(n) >= 1_u8.into(),
        -scale.abs().max(scale) < 0.0,
        [scale; 2 * 2].iter().sum::<f32>() > 1.0,
        std::time::Duration::from_secs(1) * n > std::time::Duration::ZERO,
        (2 * n).is_power_of_two() && b'a' as char == 'a',
        value * value > value,
    ])]
    unsafe fn k<T>(n: u32, scale: f32, mode: Mode, value: T)
    where
        T: Copy + std::fmt::Debug + PartialOrd + std::ops::Mul<Output = T>;

    let rig = Rig::with_kernel("8.6", |k| k.param_sizes = vec![4; 4]);
    let k = K::load(&rig.module).unwrap();
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 64, 1.5, Mode::Fast, 2.0_f32) }).grid[0], 6);
}

#[test]
fn a_launcher_compiles_beside_constants_of_any_name() {
    #![allow(dead_code, non_upper_case_globals)]
    macro_rules! constants {
        ($($name:ident)*) => { $(const $name: u32 = 2;)* };
    }
    constants!(stream work config function module context name kernel f left right probe);

    #[launch_config(from = "fixtures/kernels.ptx", requires = n * stream > 0, smem = n * config in ..=64)]
    unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32], n: u32);
    #[launch_config(cc = "8.6", name = "k_*", work = left)]
    unsafe fn generic<T>(x: &[T]);

    let rig = Rig::new("9.0", []);
    let (k, x, mut y) = (Saxpy::load_embedded(&rig.context).unwrap(), buffer(&rig), buffer(&rig));
    assert_eq!(rig.launch(|| unsafe { k.launch(&rig.stream, 1, 1.0, &x, &mut y, 3) }).smem, 6);
}
