//! `grid_stride` launches fewer blocks than the work needs, but the kernel does not loop.
//!
//! The macro gives this lint for `work`, `per_thread` and `per_block` too, since only it has their expressions.

use crate::model::limits::Axis;
use crate::plan::case::{Case, Token};
use crate::plan::key::Key;
use crate::rules::rule::{Details, Hit};
use crate::util::message::Message;
use crate::util::text::Text;

/// None: no constant can change this lint, so the macro always reports it itself.
pub const TOKENS: &[Token] = &[];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found(Axis);

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    if !case.spec().has(Key::GridStride) || !(case.usage.is_launcher || case.usage.configures) {
        return None;
    }
    Hit::at(Token::Key(Key::GridStride), Found(some!(case.planned.axis_without_a_loop())))
}

impl Found {
    pub const fn describe(&self, text: &mut Text) {
        say!(
            text,
            "`grid_stride` cuts the grid short, but the kernel does not loop over its work on ",
            self.0
        );
    }

    pub const fn details(&self) -> Details {
        Details::NONE.advice("remove `grid_stride`")
    }

    pub const fn add_notes(&self, message: &mut Message) {
        say!(message.note(), "it never reads `gridDim.", self.0, "`");
    }
}
