//! Compares a builder's arguments with the kernel's parameters.
//!
//! With debug assertions, each launch is compared and any difference is an error. Without, only what is sure to go
//! wrong is an error, and a launch that looks like one that has passed is not compared again.

use crate::Error;
use crate::driver::handles::{self, Answers};
use crate::driver::params;
use cudarc::driver::{CudaFunction, LaunchArgs};
use launch_config_arch::check::Fault;
use launch_config_arch::check::params::{POINTER, ParamFault, count_fault, size_fault};
use std::any::type_name;
use std::cell::RefCell;
use std::hash::{BuildHasherDefault, Hasher};
use std::mem::MaybeUninit;
use std::panic::Location;
use std::sync::Arc;

/// The arguments that are noted without an allocation.
const INLINE: usize = 32;

/// The arguments that the builder's own `arg` was given.
#[derive(Debug)]
pub(crate) struct Pushed {
    /// The first `count` of these are set.
    inline: [MaybeUninit<Seen>; INLINE],
    rest: Vec<Seen>,
    count: usize,
    /// How many arguments had been seen when cudarc's builder was first lent out. Others may follow them unseen.
    lent_at: Option<usize>,
    /// Of the types of the arguments, and of where the builder was lent out.
    hash: u64,
}

#[derive(Clone, Copy, Debug)]
struct Seen {
    address: usize,
    bytes: usize,
    /// A function, since that is one word to store.
    type_name: fn() -> &'static str,
}

impl Seen {
    /// A buffer holds its pointer somewhere inside.
    fn is_buffer(&self) -> bool {
        (self.type_name)().starts_with("cudarc::driver::safe::")
    }

    /// A struct may have a `PushKernelArg` that pushes any number of arguments.
    fn is_struct(&self) -> bool {
        !self.is_buffer() && (self.type_name)().contains("::")
    }

    fn is_at(&self, address: usize) -> bool {
        address == self.address || (self.is_buffer() && address.wrapping_sub(self.address) < self.bytes)
    }

    /// The bytes that the kernel can read from it.
    fn size(&self) -> usize {
        if self.is_buffer() { POINTER.0 } else { self.bytes }
    }

    /// A struct may push only its first field, which has the struct's address.
    fn fits(&self, param_bytes: usize, is_strict: bool) -> bool {
        self.size() == param_bytes || (self.size() > param_bytes && (self.is_struct() || !is_strict))
    }
}

thread_local! {
    /// The hashes of the launches that have passed.
    static PASSED: RefCell<Answers<u64, (), BuildHasherDefault<Unhashed>>> =
        const { RefCell::new(Answers::with_hasher(BuildHasherDefault::new())) };
}

impl Pushed {
    #[inline(always)]
    pub(crate) fn new() -> Pushed {
        let inline = [const { MaybeUninit::uninit() }; INLINE];
        Pushed { inline, rest: Vec::new(), count: 0, lent_at: None, hash: 0 }
    }

    #[inline(always)]
    pub(crate) fn note<T: ?Sized>(&mut self, arg: &T) {
        let (address, bytes, index) = (std::ptr::from_ref(arg).addr(), size_of_val(arg), self.count);
        let type_name: fn() -> &'static str = type_name::<T>;
        match self.inline.get_mut(index) {
            Some(place) => _ = place.write(Seen { address, bytes, type_name }),
            None => self.spill(address, bytes, type_name),
        }
        self.count = index + 1;
        self.hash = mixed(self.hash, type_name as usize ^ bytes << 48);
    }

    /// It takes the fields one by one. For a whole `Seen`, `note` would build each on the stack and copy it, which
    /// stalls the processor.
    #[cold]
    fn spill(&mut self, address: usize, bytes: usize, type_name: fn() -> &'static str) {
        self.rest.push(Seen { address, bytes, type_name });
    }

    /// Notes that other code can now push arguments.
    #[inline(always)]
    pub(crate) fn lend(&mut self) {
        self.lent_at.get_or_insert(self.count);
        self.hash = mixed(self.hash, 1);
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn compare(&self, args: &LaunchArgs<'_>, function: &CudaFunction) -> Result<(), Error> {
        let Some((handle, module)) = handles::fields(function).filter(|_| !cfg!(debug_assertions)) else {
            return self.compare_now(args, function);
        };
        let place = std::ptr::from_ref(Location::caller()).addr();
        let hash = mixed(mixed(mixed(self.hash, place), handle.addr()), Arc::as_ptr(module).addr());
        if PASSED.try_with(|passed| passed.borrow().contains_key(&hash)) != Ok(true) {
            self.compare_now(args, function)?;
            _ = PASSED.try_with(|passed| handles::remember(&mut passed.borrow_mut(), module, hash, ()));
        }
        Ok(())
    }

    #[cold]
    fn compare_now(&self, args: &LaunchArgs<'_>, function: &CudaFunction) -> Result<(), Error> {
        let list = self.list(|| addresses(args));
        let Some(sizes) = params::sizes(function, list.addresses.len(), false)? else { return Ok(()) };
        let Some(fault) = list.fault(&sizes, cfg!(debug_assertions)) else { return Ok(()) };
        let words = match fault {
            ParamFault::ParamCount { declared, expected } => {
                format!("the launch has {declared} arguments, but the kernel takes {expected}")
            }
            _ => Fault::from(fault).to_string(),
        };
        let words = format!("{words}\n  = note: its parameters have {sizes:?} bytes");
        Err(Error::worded(fault.into(), Some(words.into())))
    }

    /// `ask_cudarc` is called only if there may be arguments that were not seen.
    fn list(&self, ask_cudarc: impl FnOnce() -> Option<Vec<usize>>) -> List {
        // SAFETY: `note` has set the first `count`.
        let inline = self.inline.iter().take(self.count).map(|seen| unsafe { seen.assume_init() });
        let seen = Vec::from_iter(inline.chain(self.rest.iter().copied()));
        let first_unsure = seen.iter().position(Seen::is_struct).into_iter().chain(self.lent_at).min();
        let (addresses, is_whole) = match first_unsure.and_then(|_| ask_cudarc()) {
            Some(addresses) => (addresses, true),
            None => {
                let sure = &seen[..first_unsure.unwrap_or(seen.len())];
                (sure.iter().map(|seen| seen.address).collect(), first_unsure.is_none())
            }
        };
        List { seen, addresses, is_whole }
    }
}

/// The arguments that the driver will get.
struct List {
    seen: Vec<Seen>,
    addresses: Vec<usize>,
    /// If not, `addresses` has only the first few.
    is_whole: bool,
}

impl List {
    /// Unless `is_strict`, spare arguments and spare bytes pass, since the driver never reads them.
    fn fault(&self, sizes: &[usize], is_strict: bool) -> Option<ParamFault> {
        let count = self.addresses.len();
        if (count < sizes.len() && self.is_whole) || (count > sizes.len() && is_strict) {
            return count_fault(count, sizes.len());
        }
        self.addresses.iter().zip(sizes).enumerate().find_map(|(index, (&address, &bytes))| {
            // A struct and its first field have one address, so either may be the one that is meant.
            let mut there = self.seen.iter().filter(|seen| seen.is_at(address));
            let first = there.clone().next()?;
            if there.any(|seen| seen.fits(bytes, is_strict)) {
                None
            } else {
                size_fault(index, first.size(), bytes)
            }
        })
    }
}

/// The address of each argument. cudarc shows them only in its `Debug` output.
fn addresses(args: &LaunchArgs<'_>) -> Option<Vec<usize>> {
    let text = format!("{args:?}");
    let (list, _) = text.rsplit_once(", args: [")?.1.split_once(']')?;
    list.split_terminator(", ")
        .map(|address| usize::from_str_radix(address.strip_prefix("0x")?, 16).ok())
        .collect()
}

/// Adds a word to a hash. The standard hasher would cost more than the launch.
#[inline(always)]
fn mixed(hash: u64, word: usize) -> u64 {
    // The factor is 2^64 divided by the golden ratio. No multiplication waits for another.
    hash.rotate_left(23).wrapping_add((word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// For a key that is a hash already.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    #[inline(always)]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| mixed(hash, byte.into()));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict when cudarc's output cannot be read.
    fn fault(pushed: &Pushed, sizes: &[usize]) -> Option<ParamFault> {
        pushed.list(|| None).fault(sizes, false)
    }

    #[test]
    fn without_cudarcs_list_the_arguments_that_were_seen_are_compared() {
        let (mut pushed, numbers) = (Pushed::new(), [0_u32; 2 * INLINE]);
        numbers.iter().for_each(|number| pushed.note(number));
        let mut sizes = vec![4; 2 * INLINE];
        assert_eq!(fault(&pushed, &sizes), None);
        sizes.push(4);
        assert_eq!(fault(&pushed, &sizes), Some(ParamFault::ParamCount { declared: 64, expected: 65 }));

        pushed.lend();
        pushed.note(&0_u8);
        assert_eq!(fault(&pushed, &sizes), None, "a helper may have pushed the last one");
        sizes[63] = 8;
        assert_eq!(
            fault(&pushed, &sizes),
            Some(ParamFault::ParamSize { index: 63, declared: 4, expected: 8 })
        );
    }
}
