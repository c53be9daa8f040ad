//! The kernel's code is right only for some blocks, and the launch's block may not be one of them.

use crate::plan::assumed::BlockUse;
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::plan::site::Field;
use crate::rules::rule::{Details, Hit, Remedy};
use crate::util::message::Message;
use crate::util::text::Text;

pub const TOKENS: &[Token] = &[Token::Field(Field::Block), Token::Key(Key::Block)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The kernel is written for one block, and none is written.
    Chosen,
    /// The kernel halves its block, whose x has these threads.
    NoPowerOfTwo(u32),
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let token = case.block_token();
    match case.planned.block_use() {
        _ if case.planned.targets[0].required_block().is_some() => None,
        BlockUse::Fixed if !case.has(token) && (case.usage.is_launcher || case.usage.configures) => {
            Hit::at(Token::Targets, Found::Chosen)
        }
        BlockUse::PowerOfTwo if !token.is_range() => match some!(case.value(token))[0] {
            threads if threads.is_power_of_two() => None,
            threads => Hit::at(token, Found::NoPowerOfTwo(threads)),
        },
        _ => None,
    }
}

impl Found {
    #[rustfmt::skip] // A message reads best on one line.
    pub const fn describe(&self, text: &mut Text) {
        match *self {
            Found::Chosen => say!(text, "the block is chosen for you, but the kernel never reads `blockDim.x`"),
            Found::NoPowerOfTwo(threads) => say!(text, "the kernel halves its block, but ", threads, " is no power of two"),
        }
    }

    pub const fn details(&self) -> Details {
        match self {
            Found::Chosen => Details::NONE.advice("write the size that the kernel is written for as `block`"),
            Found::NoPowerOfTwo(_) => Details::NONE.remedy(Remedy::BestBlock),
        }
    }

    pub const fn add_notes(&self, message: &mut Message) {
        let note = match self {
            Found::Chosen => "it reads `threadIdx.x`, so it is likely right for one size of block only",
            Found::NoPowerOfTwo(_) => "a reduction that halves an odd number leaves a thread's value out",
        };
        say!(message.note(), note);
    }
}
