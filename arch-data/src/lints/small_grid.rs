//! A constant grid has fewer blocks than the GPU has SMs.

use super::prelude::*;
use crate::rules::grid;

pub const TOKENS: &[Token] = &[Token::Field(Field::Grid), Token::Key(Key::Work)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    blocks: u64,
    sms: u32,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let sms = some!(case.spec().get(Key::Sms));
    let (grid, token) = match grid::for_constant_work(case) {
        _ if case.is_site() => (some!(case.value(Token::Field(Field::Grid))), Token::Field(Field::Grid)),
        Some(Ok(grid)) => (grid, Token::Key(Key::Work)),
        _ => return None,
    };
    if volume(grid) < sms as u64 { Hit::at(token, Found { blocks: volume(grid), sms }) } else { None }
}

impl Found {
    pub const fn describe(&self, message: &mut Message) {
        let (blocks, idle) = (Count(self.blocks, "block"), self.sms as u64 - self.blocks);
        say!(message.line(), "a grid of ", blocks, " leaves ", idle, " of ", self.sms, " SMs without one");
    }

    pub const fn details(&self) -> Details {
        Details::NONE
    }
}
