//! A constant grid has fewer blocks than the GPU has SMs.

use super::prelude::*;
use crate::rules::grid;

pub const TOKENS: &[Token] = &[Token::Field(Field::Grid), Token::Key(Key::Work)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    blocks: u64,
    sms: u32,
}

pub const fn find(case: &Case<'_>) -> Option<(Found, Details)> {
    let sms = some!(case.spec().get(Key::Sms));
    let (grid, token) = match grid::for_constant_work(case) {
        _ if case.is_site() => (some!(case.value(Token::Field(Field::Grid))), Token::Field(Field::Grid)),
        Some(Ok(grid)) => (grid, Token::Key(Key::Work)),
        _ => return None,
    };
    let blocks = volume(grid);
    if blocks < sms as u64 { Some((Found { blocks, sms }, Details::at(token))) } else { None }
}

pub const fn describe(Found { blocks, sms }: Found, message: &mut Message) {
    let (blocks, idle) = (Count(blocks, "block"), sms as u64 - blocks);
    say!(message.line(), "a grid of ", blocks, " leaves ", idle, " of ", sms, " SMs without one");
}
