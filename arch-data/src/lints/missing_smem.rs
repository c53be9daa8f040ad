//! The kernel has an `extern __shared__` array, and the launch gives it no bytes.

use super::prelude::*;

pub const KEYS: &[Key] = &[Key::SharedMemBytes, Key::Smem];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    is_site: bool,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let (bytes, key) = match case.is_site() {
        true => (some!(case.smem_for(0)), Key::SharedMemBytes),
        false if case.usage.launches_the_plan() && case.spec().knows_smem() => {
            (case.spec().dynamic_smem(1).1, Key::Smem)
        }
        false => return None,
    };
    // With `smem = 0`, the user says that these launches never touch the array.
    let is_wrong = case.usage.is_launcher && case.usage.has_from && !case.spec().has(key);
    each!(target in case.planned.targets => {
        if let (0, Some(Compiled { has_extern_smem: true, .. })) = (bytes, &target.compiled) {
            return Some((Found { is_site: case.is_site() }, Details::at(key).weight(Weight::wrong_if(is_wrong))));
        }
    });
    None
}

pub const fn describe(Found { is_site }: Found, message: &mut Message) {
    say!(message.line(), "the kernel uses `extern __shared__` memory, but the launch gives it 0 bytes");
    match is_site {
        true => say!(message.help(), "set `shared_mem_bytes` to the size of that array"),
        false => say!(message.help(), "give the size of that array as `smem` or `smem_per_thread`"),
    }
}
