//! Sizes on three axes: a block, a grid or a cluster.

/// The number of axes, not counting trailing ones of size 1.
pub const fn axes_of(dims: [u32; 3]) -> u32 {
    match dims {
        [_, 1, 1] => 1,
        [_, _, 1] => 2,
        _ => 3,
    }
}

/// The threads of a block, or the blocks of a grid or cluster.
pub const fn volume(dims: [u32; 3]) -> u64 {
    (dims[0] as u64 * dims[1] as u64).saturating_mul(dims[2] as u64)
}

pub const fn same_dims(a: [u32; 3], b: [u32; 3]) -> bool {
    a[0] == b[0] && a[1] == b[1] && a[2] == b[2]
}
