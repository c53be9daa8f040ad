//! With debug assertions, compares a builder's arguments with the kernel's parameters. Without, it is nothing.

use crate::{Error, driver};
use cudarc::driver::{CudaFunction, LaunchArgs};
use launch_config_arch::check::{Fault, params};
use std::any::type_name;
use std::ops::{Range, RangeInclusive};

/// For each argument that `arg` was given: the addresses that it lies at, and the bytes that the kernel can get.
#[derive(Debug, Default)]
pub(crate) struct Pushed(Vec<(Range<usize>, RangeInclusive<usize>)>);

impl Pushed {
    #[inline(always)]
    pub(crate) fn note<T: ?Sized>(&mut self, arg: &T) {
        if !cfg!(debug_assertions) {
            return;
        }
        let (start, bytes, name) = (std::ptr::from_ref(arg).addr(), size_of_val(arg), type_name::<T>());
        self.0.push(if name.starts_with("cudarc::driver::safe::") {
            // A buffer, which holds its pointer somewhere inside.
            (start..start + bytes, params::POINTER.0..=params::POINTER.0)
        } else if name.contains("::") {
            // A struct may have a `PushKernelArg` that pushes only its first field, which has the same address.
            (start..start + 1, 0..=bytes)
        } else {
            (start..start + 1, bytes..=bytes)
        });
    }

    #[inline(always)]
    pub(crate) fn compare(&self, args: &LaunchArgs<'_>, function: &CudaFunction) -> Result<(), Error> {
        if cfg!(debug_assertions) { self.compare_always(args, function) } else { Ok(()) }
    }

    fn compare_always(&self, args: &LaunchArgs<'_>, function: &CudaFunction) -> Result<(), Error> {
        let sizes = driver::param_sizes(function).map_err(Error::driver(driver::LISTING))?;
        let Some((sizes, addresses)) = sizes.zip(addresses(args)) else { return Ok(()) };
        let size_fault = |index: usize| {
            // A struct and its first field have one address, so either may be the one that is meant.
            let known = Vec::from_iter(
                self.0.iter().filter(|(at, _)| at.contains(&addresses[index])).map(|(_, bytes)| bytes),
            );
            params::size_fault(
                index,
                *known.first().filter(|_| !known.iter().any(|bytes| bytes.contains(&sizes[index])))?.end(),
                sizes[index],
            )
        };
        let (fault, words) = match params::count_fault(addresses.len(), sizes.len()) {
            Some(fault) => (
                fault,
                format!("the launch has {} arguments, but the kernel takes {}", addresses.len(), sizes.len()),
            ),
            None => match (0..sizes.len()).find_map(size_fault) {
                Some(fault) => (fault, Fault::from(fault).to_string()),
                None => return Ok(()),
            },
        };
        Err(Error::worded(
            fault.into(),
            Some(format!("{words}\n  = note: its parameters have {sizes:?} bytes").into()),
        ))
    }
}

/// The address of each argument that the driver will get. Helpers and custom `PushKernelArg`s push arguments
/// that `note` never sees, and cudarc shows the whole list only in its `Debug` output.
fn addresses(args: &LaunchArgs<'_>) -> Option<Vec<usize>> {
    let text = format!("{args:?}");
    let (list, _) = text.rsplit_once(", args: [")?.1.split_once(']')?;
    list.split_terminator(", ")
        .map(|address| usize::from_str_radix(address.strip_prefix("0x")?, 16).ok())
        .collect()
}
