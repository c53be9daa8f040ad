//! The kernel's code is right only for some blocks, and the launch's block may not be one of them.

use super::prelude::*;
use crate::plan::assumed::{BlockUse, Overrun};

pub const TOKENS: &[Token] = &[Token::Field(Field::Block), Token::Key(Key::Block)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The kernel is written for one block, and none is written.
    Chosen(Weight),
    /// A larger block would overrun one of the kernel's shared arrays, and none is written.
    ChosenOverAnArray(Overrun, Weight),
    /// The kernel halves its block, whose x has these threads. `None` where run time computes them.
    NoPowerOfTwo(Option<u32>),
    /// The kernel's grid counts clusters, and the site's seems to count blocks.
    CountsClusters,
}

pub const fn find(case: &Case<'_>) -> Option<Hit<Found>> {
    let (token, planned, usage) = (case.block_token(), &case.planned, case.usage);
    let (is_chosen, weight) =
        (!case.has(token) && usage.launches_the_plan(), Weight::wrong_if(usage.is_strict()));
    match (planned.block_use(), planned.overrun(), case.value(token)) {
        _ if usage.counts_blocks && planned.counts_clusters() => {
            Hit::at(Token::Field(Field::Grid), Found::CountsClusters)
        }
        _ if planned.targets[0].required_block().is_some() => None,
        (_, Some(overrun), _) if is_chosen => {
            Hit::at(Token::Targets, Found::ChosenOverAnArray(overrun, weight))
        }
        (BlockUse::Fixed, ..) if is_chosen => Hit::at(Token::Targets, Found::Chosen(weight)),
        (BlockUse::PowerOfTwo, ..) if usage.may_be_uneven => Hit::at(token, Found::NoPowerOfTwo(None)),
        (BlockUse::PowerOfTwo, _, Some([x, ..])) if !token.is_range() && !x.is_power_of_two() => {
            Hit::at(token, Found::NoPowerOfTwo(Some(x)))
        }
        _ => None,
    }
}

impl Found {
    #[rustfmt::skip] // A message reads best on one line.
    pub const fn describe(&self, message: &mut Message) {
        let t = message.line();
        match *self {
            Found::Chosen(_) => say!(t, "the block is chosen for you, but the kernel never reads `blockDim.x`"),
            Found::ChosenOverAnArray(first, _) => say!(t, "the block is chosen for you, but the kernel's shared array `", first.array, "` has room for ", Count(first.thread as u64, "thread")),
            Found::NoPowerOfTwo(Some(threads)) => say!(t, "the kernel halves its block, but ", threads, " is no power of two"),
            Found::NoPowerOfTwo(None) => say!(t, "the kernel halves its block, which is not known to be a power of two"),
            Found::CountsClusters => say!(t, "the kernel's grid counts clusters, and not blocks"),
        }
        say!(message.note(), match self {
            Found::Chosen(_) => "it reads `threadIdx.x`, so it is likely right for one size of block only",
            Found::ChosenOverAnArray(..) => "a larger block overruns the array, and a smaller one may leave part of it unset",
            Found::NoPowerOfTwo(_) => "a reduction that halves an odd number leaves a thread's value out",
            Found::CountsClusters => "its `__block_size__` names a cluster, so each step of the grid starts a whole cluster of blocks",
        });
    }

    pub const fn details(&self) -> Details {
        let details = Details::NONE;
        match *self {
            Found::Chosen(weight) | Found::ChosenOverAnArray(_, weight) => {
                details.weight(weight).advice("write the size that the kernel is written for as `block`")
            }
            Found::NoPowerOfTwo(Some(_)) => details.remedy(Remedy::BestBlock),
            Found::NoPowerOfTwo(None) => {
                details.advice("compute the block with `next_power_of_two`, and bound it with powers of two")
            }
            Found::CountsClusters => details.advice(
                "let `PLAN.config` or a launcher compute the grid, or divide it by the cluster's size",
            ),
        }
    }
}
