//! A launch has several threads or blocks on a y or z that the kernel never reads, so they all do the same work.

use crate::model::limits::Axis;
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::plan::site::Field;
use crate::rules::rule::{Details, Hit};
use crate::util::message::Message;
use crate::util::text::Text;

pub const TOKENS: &[Token] = &[Token::Field(Field::Block), Token::Field(Field::Grid), Token::Key(Key::Block)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Threads(Axis, u32),
    Blocks(Axis, u32),
    Work(Axis),
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let (unread_threads, unread_blocks) = case.planned.unread_axes();
    let (block, grid) = match &case.site {
        Some(site) => (site.slot(Field::Block).lower_bound(), site.slot(Field::Grid).lower_bound()),
        None => (case.spec().dims(Key::Block), None),
    };
    each!(&axis in &[Axis::Y, Axis::Z] => {
        let (index, bit) = (axis as usize, 1 << axis as u8);
        let (threads, blocks) = (or!(block, [1; 3])[index], or!(grid, [1; 3])[index]);
        if threads > 1 && unread_threads & bit != 0 && case.planned.targets[0].required_block().is_none() {
            return Hit::at(case.block_token(), Found::Threads(axis, threads));
        }
        if blocks > 1 && unread_blocks & bit != 0 {
            return Hit::at(Token::Field(Field::Grid), Found::Blocks(axis, blocks));
        }
        // Work on an axis may fit into one block, if the kernel tells that block's threads apart.
        if unread_threads & unread_blocks & bit != 0 && matches!(case.work(), Some(work) if work.sizes[index] != 1) {
            return Hit::at(Token::Key(Key::Work), Found::Work(axis));
        }
    });
    None
}

impl Found {
    #[rustfmt::skip] // A message reads best on one line.
    pub const fn describe(&self, text: &mut Text) {
        match *self {
            Found::Threads(axis, count) => say!(text, "block ", axis, " is ", count, " threads, but the kernel never reads `threadIdx.", axis, "`"),
            Found::Blocks(axis, count) => say!(text, "grid ", axis, " is ", count, " blocks, but the kernel never reads `blockIdx.", axis, "`"),
            Found::Work(axis) => say!(text, "`work` has a ", axis, " axis, but the kernel never reads `blockIdx.", axis, "`"),
        }
    }

    pub const fn details(&self) -> Details {
        let (Found::Threads(axis, _) | Found::Blocks(axis, _) | Found::Work(axis)) = *self;
        Details::NONE.axis(axis).advice("write 1 there, and put the work on an axis that the kernel reads")
    }

    pub const fn add_notes(&self, message: &mut Message) {
        say!(message.note(), "the kernel cannot tell them apart, so the same work is done many times");
    }
}
