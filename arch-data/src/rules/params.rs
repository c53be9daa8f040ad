//! A signature against the kernel's parameters, and against the limit on their size.

use super::rule::Details;
use crate::model::cc::Cc;
use crate::plan::target::Target;
use crate::util::text::Count;
use ParamFault::*;

faults! {
    $ ParamFault, param_faults;

    /// The signature has another number of parameters than the kernel.
    ParamCount {
        /// The parameters of the signature.
        declared: usize,
        /// The parameters of the kernel.
        expected: usize,
    } => ("the signature has ", Count(declared as u64, "parameter"), ", but the kernel takes ", expected);

    /// A parameter has another size than the kernel's.
    ParamSize {
        /// Its place in the signature, from 0.
        index: usize,
        /// Its bytes in the signature.
        declared: usize,
        /// Its bytes in the kernel.
        expected: usize,
    } => ("parameter ", index + 1, " is ", Count(declared as u64, "byte"), ", but the kernel takes ", expected);

    /// The parameters take more bytes than a kernel's can.
    ParamsTooLarge {
        /// The bytes of all parameters, with padding.
        bytes: u64,
        /// The most bytes that they can take.
        limit: u32,
        /// The target or device.
        cc: Cc,
    } => ("the parameters take ", bytes, " bytes, over the limit of ", limit, " on cc ", cc);
}

impl ParamFault {
    pub(crate) const fn details(&self) -> Details {
        Details::NONE
    }
}

/// The size and the alignment of what the kernel receives for one parameter, in bytes.
pub type Layout = (usize, usize);

pub const POINTER: Layout = (8, 8);

pub const fn layout_of<T>() -> Layout {
    (size_of::<T>(), align_of::<T>())
}

pub const fn count_fault(declared: usize, expected: usize) -> Option<ParamFault> {
    if declared == expected { None } else { Some(ParamCount { declared, expected }) }
}

pub const fn size_fault(index: usize, declared: usize, expected: usize) -> Option<ParamFault> {
    if declared == expected { None } else { Some(ParamSize { index, declared, expected }) }
}

/// Parameters may take 4096 bytes, or 32764 on 7.0 and later with CUDA 12.1 or later.
pub const fn total_fault(targets: &[Target], params: &[Layout]) -> Option<ParamFault> {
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
