//! The kernel has an `extern __shared__` array, and the launch gives it no bytes.

use super::prelude::*;

pub const TOKENS: &[Token] = &[Token::Field(Field::Smem), Token::Key(Key::Smem)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    is_site: bool,
    weight: Weight,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let (bytes, token) = match &case.site {
        Some(site) => (some!(site.smem()) as u64, Token::Field(Field::Smem)),
        None if case.usage.launches_the_plan() && case.spec().knows_smem() => {
            (case.spec().dynamic_smem(1).1, Token::Key(Key::Smem))
        }
        None => return None,
    };
    // With `smem = 0`, the user says that these launches never touch the array.
    let is_wrong = case.usage.is_launcher && case.usage.has_from && !case.has(token);
    let found = Found { is_site: case.is_site(), weight: Weight::wrong_if(is_wrong) };
    let hit = on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { has_extern_smem: true, .. }) if bytes == 0 => Some(found),
        _ => None,
    });
    Hit::blame(hit, token)
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        say!(message.line(), "the kernel uses `extern __shared__` memory, but the launch gives it 0 bytes");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.weight(self.weight).advice(match self.is_site {
            true => "set `shared_mem_bytes` to the size of that array",
            false => "give the size of that array as `smem` or `smem_per_thread`",
        })
    }
}
