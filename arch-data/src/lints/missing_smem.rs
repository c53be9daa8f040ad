//! The kernel has an `extern __shared__` array, and the launch gives it no bytes.

use crate::plan::case::{Case, Token};
use crate::plan::compiled::Compiled;
use crate::plan::key::Key;
use crate::plan::site::Field;
use crate::rules::rule::{Details, Hit};
use crate::util::message::Message;
use crate::util::text::Text;

pub const TOKENS: &[Token] = &[Token::Field(Field::Smem), Token::Key(Key::Smem)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    is_site: bool,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let (bytes, token) = match &case.site {
        Some(site) => (some!(site.smem()) as u64, Token::Field(Field::Smem)),
        None if (case.usage.is_launcher || case.usage.configures) && case.spec().knows_smem() => {
            (case.spec().dynamic_smem(1).1, Token::Key(Key::Smem))
        }
        None => return None,
    };
    let hit = on_each_target!(case.planned.targets, |target| match target.compiled {
        Some(Compiled { has_extern_smem: true, .. }) if bytes == 0 => Some(Found { is_site: case.is_site() }),
        _ => None,
    });
    Hit::blame(hit, token)
}

impl Found {
    pub const fn describe(&self, text: &mut Text) {
        say!(text, "the kernel uses `extern __shared__` memory, but the launch gives it 0 bytes");
    }

    pub const fn details(&self) -> Details {
        Details::NONE.advice(match self.is_site {
            true => "set `shared_mem_bytes` to the size of that array",
            false => "give the size of that array as `smem` or `smem_per_thread`",
        })
    }

    pub const fn add_notes(&self, _: &mut Message) {}
}
