//! A signature against the kernel's parameters, and against the limit on their size.

use super::fault::Fault::{self, *};
use crate::plan::Target;

/// The size and the alignment of what the kernel receives for one parameter, in bytes.
pub type Layout = (usize, usize);

pub const POINTER: Layout = (8, 8);

pub const fn layout_of<T>() -> Layout {
    (size_of::<T>(), align_of::<T>())
}

pub const fn count_fault(declared: usize, expected: usize) -> Option<Fault> {
    if declared == expected { None } else { Some(ParamCount { declared, expected }) }
}

pub const fn size_fault(index: usize, declared: usize, expected: usize) -> Option<Fault> {
    if declared == expected { None } else { Some(ParamSize { index, declared, expected }) }
}

/// Parameters may take 4096 bytes, or 32764 on 7.0 and later with CUDA 12.1 or later.
pub const fn total_fault(targets: &[Target], params: &[Layout]) -> Option<Fault> {
    let mut bytes: u64 = 0;
    each!(&(size, align) in params => {
        bytes = or!(bytes.checked_next_multiple_of(align as u64), bytes).saturating_add(size as u64);
    });
    each!(target in targets => {
        let limit = if target.cc.major() >= 7 { 32764 } else { 4096 };
        if bytes > limit as u64 {
            return Some(ParamsTooLarge { bytes, limit, cc: target.cc });
        }
    });
    None
}
