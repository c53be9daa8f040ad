//! The kernel has an `extern __shared__` array, and the launch gives it no bytes.

use super::prelude::*;

pub const KEYS: &[Key] = &[Key::SharedMemBytes, Key::Smem];

/// Whether the launch is a site.
pub type Found = bool;

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let key = if case.is_site() { Key::SharedMemBytes } else { Key::Smem };
    if !(case.is_site() || case.usage.launches_the_plan()) || some!(case.smem_for(1)).1 > 0 {
        return None;
    }
    // With `smem = 0`, the user says that these launches never touch the array.
    let is_wrong = case.usage.is_launcher && case.usage.has_from && !case.spec().has(key);
    each!(target in case.planned.targets => {
        if let Some(Compiled { has_extern_smem: true, .. }) = target.compiled {
            return Some((case.is_site(), Details::at(key).weight(Weight::wrong_if(is_wrong))));
        }
    });
    None
}

pub const fn describe(is_site: Found, message: &mut Message) {
    say!(message.line(), "the kernel uses `extern __shared__` memory, but the launch gives it 0 bytes");
    match is_site {
        true => say!(message.help(), "set `shared_mem_bytes` to the size of that array"),
        false => say!(message.help(), "give the size of that array as `smem` or `smem_per_thread`"),
    }
}
