#[launch_config(cc = "9.0", block = (N, N), name = "tiled")]
pub unsafe fn tiled<T, const N: usize>(scale: T, bias: Option<&[T]>, out: *mut T);
