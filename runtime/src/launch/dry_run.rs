//! Hands a launch to the dry run, and turns what that finds into an error or a report.

use crate::Error;
use crate::launch::args::{Arg, Kind};
use crate::model::setting::{SETTING, Scope, Setting, print};
use crate::module::known::Known;
use cudarc::driver::{CudaFunction, LaunchConfig};
use launch_config_ptx::dry_run::{self, Access, Fault, FaultKind, Launch, Memory};

/// Whether `check` has anything to do. With the dry run off, no PTX is kept.
#[inline]
pub(super) fn is_wanted(known: &Known) -> bool {
    known.has_ptx() || *SETTING == Setting::Report
}

/// `names` are those of a launcher's parameters; a builder has none.
///
/// # Safety
/// `args` must have been ordered, and each must still be borrowed.
pub(super) unsafe fn check(
    known: &Known,
    function: &CudaFunction,
    config: LaunchConfig,
    args: &[Arg],
    scope: Scope,
    names: Option<&[&str]>,
) -> Result<(), Error> {
    let (partial, off) = match names {
        Some(_) => ("`allow(uncovered_work)` in the attribute", "`allow(dry_run)` in the attribute"),
        None => ("`partial_grid()` on the builder", "`unchecked()` on the builder"),
    };
    let kernel = if scope == Scope::Nothing {
        Err("its attribute has `allow(dry_run)`")
    } else {
        known.kernel(function)
    };
    let Ok(kernel) = kernel.inspect_err(|why| report_none(function, why)) else { return Ok(()) };
    let (grid, block, names) = (config.grid_dim.into(), config.block_dim.into(), names.unwrap_or_default());
    let (shared_bytes, is_partial) = (config.shared_mem_bytes, scope == Scope::Partial);
    let launch = Launch { grid, block, shared_bytes, is_partial, args: &Borrowed(args) };
    report(function, |name| {
        let mut report = kernel.report(&launch);
        report.name_arguments(names);
        format!("the dry run of {name}:\n{report}").trim_end().replace('\n', "\n  ")
    });
    kernel.check(&launch).map_err(|mut fault| {
        fault.name_arguments(names);
        let help = match fault.kind {
            FaultKind::WorkLeftOut => {
                format!("if the launch is meant to do only a part, say so with {partial}")
            }
            FaultKind::OutOfBounds if is_past_a_view(&fault, args) => {
                "if the kernel is meant to reach further into the allocation, pass a longer view".into()
            }
            _ => format!("if the launch is meant as it is, {off} skips the dry run"),
        };
        Error::witnessed(fault, help)
    })
}

fn is_past_a_view(fault: &Fault, args: &[Arg]) -> bool {
    let Some(Access { memory: Memory::Argument { index, .. }, bytes, .. }) = &fault.access else {
        return false;
    };
    bytes.start >= 0 && matches!(args.get(*index), Some(Arg { kind: Kind::Buffer { is_view: true, .. }, .. }))
}

pub(super) fn report_none(function: &CudaFunction, why: &str) {
    report(function, |name| format!("{name} gets no dry run: {why}"));
}

/// Prints `words` about the kernel's name, if the user has asked for reports and this is the kernel's first.
fn report(function: &CudaFunction, words: impl FnOnce(&str) -> String) {
    if *SETTING == Setting::Report {
        let known = Known::of(function);
        let name = || known.name(function).map_or("a kernel".into(), |name| format!("`{name}`"));
        known.reported.call_once(|| print(&words(&name())));
    }
}

/// Arguments that are borrowed for as long as this lives.
struct Borrowed<'a>(&'a [Arg]);

impl dry_run::Args for Borrowed<'_> {
    fn read(&self, index: usize, offset: u32, len: u32) -> dry_run::Arg {
        let (offset, len) = (offset as usize, len as usize);
        match self.0.get(index).map(|arg| (arg, arg.kind)) {
            Some((arg, Kind::Value { bytes })) if len <= 8 && offset + len <= bytes => {
                let mut number = [0; 8];
                // SAFETY: the value is borrowed and has these bytes. The dry run asks only for bytes that the kernel
                // computes an address or a branch from, so they are no padding.
                unsafe { arg.data.cast::<u8>().add(offset).copy_to(number.as_mut_ptr(), len) };
                dry_run::Arg::Number(u64::from_le_bytes(number))
            }
            _ if (offset, len) != (0, 8) => dry_run::Arg::Unknown,
            Some((arg, Kind::Buffer { bytes, .. })) => {
                dry_run::Arg::Buffer { address: arg.address, bytes: bytes as u64 }
            }
            Some((arg, Kind::Address)) => dry_run::Arg::Number(arg.address),
            _ => dry_run::Arg::Unknown,
        }
    }
}
