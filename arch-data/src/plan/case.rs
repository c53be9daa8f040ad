//! One thing to judge: an attribute, or an attribute with one launch site.

use super::assumed::BlockUse;
use super::extent::Extent;
use super::key::Key;
use super::planned::Planned;
use super::site::{Field, Place, Site};
use super::spec::{Entry, Spec};
use super::target::Target;
use crate::model::{BlockSearch, Occupancy, USUAL_THREADS};
use crate::util::volume;

/// The part of the user's code that a finding points at, and that a fix changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Key(Key),
    Field(Field),
    /// `cc`, `gpu` or `from`. It is blamed when no written number can be.
    Targets,
}

impl Token {
    pub const fn name(self) -> &'static str {
        match self {
            Token::Key(key) => key.name(),
            Token::Field(field) => field.name(),
            Token::Targets => "cc",
        }
    }

    /// A distinct number for each token. In generated code, it is cheaper to compile than a name.
    pub const fn number(self) -> u8 {
        match self {
            Token::Targets => 0,
            Token::Field(field) => 1 + field as u8,
            Token::Key(key) => 1 + Field::ALL.len() as u8 + key as u8,
        }
    }

    pub(crate) const fn is(self, other: Token) -> bool {
        self.number() == other.number()
    }

    pub(crate) const fn is_range(self) -> bool {
        matches!(self, Token::Key(key) if key.is_range())
    }
}

/// What the macro has seen the annotated item do, beyond its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// It opts in to large shared memory, or has `bind` do that.
    pub opts_in: bool,
    /// It launches what `PLAN.config` computes.
    pub configures: bool,
    /// The attribute makes the launcher, so a launch has nothing that the keys do not say.
    pub is_launcher: bool,
    /// It launches through cudarc's builder, and never cooperatively.
    pub launches_plainly: bool,
    /// It has a `from`, whose lock may be stale and so give no figures.
    pub has_from: bool,
    /// That lock is of a version that can be wrong about what a kernel assumes.
    pub has_old_lock: bool,
    /// It neither writes a `block` nor uses the one that is chosen for it.
    pub ignores_block: bool,
    /// The config of this site passes through a check before it is launched.
    pub is_checked: bool,
    /// Run time computes the block's x, in a way that may not give a power of two.
    pub may_be_uneven: bool,
    /// For a site's block and for its grid, a bit for each axis that is written as a run-time value.
    pub run_time_axes: (u8, u8),
    /// The site writes its own grid, and no name in it has "cluster" in it.
    pub counts_blocks: bool,
}

impl Usage {
    /// Whether the keys alone make the launch.
    pub(crate) const fn launches_the_plan(&self) -> bool {
        self.is_launcher || self.configures
    }

    /// Whether the macro generates the launch, for a kernel whose facts it can trust. A known mistake is then an
    /// error.
    pub const fn is_strict(&self) -> bool {
        self.is_launcher && self.has_from && !self.has_old_lock
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub(crate) planned: Planned<'a>,
    pub(crate) entries: &'a [Entry<'a>],
    pub(crate) site: Option<Site>,
    pub(crate) usage: Usage,
}

impl<'a> Case<'a> {
    pub const fn planned(&self) -> &Planned<'a> {
        &self.planned
    }

    pub(crate) const fn spec(&self) -> &Spec {
        &self.planned.spec
    }

    pub(crate) const fn is_site(&self) -> bool {
        self.site.is_some()
    }

    pub(crate) const fn place(&self) -> Place {
        if let Some(site) = &self.site { site.place } else { Place::Straight }
    }

    /// The written `work`, which may need more than the 32 bits of a `Spec`.
    pub(crate) const fn work(&self) -> Option<Extent> {
        each!(&(key, numbers) in self.entries => {
            if key.is(Key::Work) {
                return Some(Extent::new(numbers));
            }
        });
        None
    }

    /// Whether the user has written this token.
    pub(crate) const fn has(&self, token: Token) -> bool {
        match token {
            Token::Key(key) => self.spec().has(key),
            Token::Field(_) => self.is_site(),
            Token::Targets => false,
        }
    }

    pub(crate) const fn value(&self, token: Token) -> Option<[u32; 3]> {
        match (token, &self.site) {
            (Token::Key(key), _) => self.spec().dims(key),
            (Token::Field(field), Some(site)) => site.slot(field).known(),
            _ => None,
        }
    }

    /// The same case with one value changed, and the block chosen anew.
    pub(crate) const fn with(&self, token: Token, value: [u32; 3]) -> Self {
        let (mut spec, mut site) = (self.planned.spec, self.site);
        match (token, &mut site) {
            (Token::Key(key), _) => spec.set_dims(key, value),
            (Token::Field(field), Some(site)) => {
                site.set(field, value);
                // A site must have the written block, so the two change together.
                if matches!(field, Field::Block) && spec.has(Key::Block) {
                    spec.set_dims(Key::Block, value);
                }
            }
            _ => {}
        }
        Case { planned: Planned::new(self.planned.targets, spec), site, ..*self }
    }

    /// The token that sets the block.
    pub(crate) const fn block_token(&self) -> Token {
        match self.spec().has(Key::BlockRange) {
            _ if self.is_site() => Token::Field(Field::Block),
            true => Token::Key(Key::BlockRange),
            false => Token::Key(Key::Block),
        }
    }

    /// The token that asks for the most shared memory.
    pub(crate) const fn smem_token(&self) -> Token {
        match self.spec().dynamic_smem(volume(self.planned.block_bounds().1)).1 {
            0 if !self.is_site() => Token::Key(Key::StaticSmem),
            _ => self.dynamic_smem_token(),
        }
    }

    pub(crate) const fn dynamic_smem_token(&self) -> Token {
        let spec = self.spec();
        let flat = or!(spec.smem_bounds(), (0, 0)).1 as u64;
        let dynamic = spec.dynamic_smem(volume(self.planned.block_bounds().1)).1;
        Token::Key(match spec.has(Key::SmemRange) {
            _ if self.is_site() => return Token::Field(Field::Smem),
            _ if dynamic - flat > flat => Key::SmemPerThread,
            true => Key::SmemRange,
            false => Key::Smem,
        })
    }

    /// The block that is judged, if it is known. For a range, its best member.
    pub(crate) const fn block(&self) -> Option<[u32; 3]> {
        match &self.site {
            Some(site) => Some(self.planned.running_block(some!(site.slot(Field::Block).known()))),
            None if self.spec().dims(Key::Block).is_some() || self.spec().knows_kernel() => {
                Some(self.planned.block)
            }
            None => None,
        }
    }

    /// The block that must fit, if it is known. For a range, its end.
    pub(crate) const fn largest_block(&self) -> Option<[u32; 3]> {
        match self.spec().dims(Key::BlockRange) {
            Some([_, most, _]) if !self.is_site() => Some([most, 1, 1]),
            _ => self.block(),
        }
    }

    /// The dynamic bytes that occupancy is judged with. A range is judged by its best member, the smallest.
    pub(crate) const fn smem_for(&self, threads: u64) -> Option<u64> {
        match &self.site {
            Some(site) => Some(some!(site.smem()) as u64),
            None => Some(self.spec().dynamic_smem(threads).0),
        }
    }

    /// The threads that occupancy is judged with. Where both the block and `smem` are ranges, those of the
    /// best pair.
    pub(crate) const fn judged_threads(&self) -> Option<u64> {
        match self.spec().dims(Key::SmemRange) {
            Some([least, ..]) if !self.is_site() && self.spec().has(Key::BlockRange) => {
                Some(volume(self.with(Token::Key(Key::Smem), [least, 1, 1]).planned.block))
            }
            _ => Some(volume(some!(self.block()))),
        }
    }

    /// The occupancy on the worst target, if all that it depends on is known.
    pub(crate) const fn worst(&self) -> Option<(&'a Target, Occupancy)> {
        if !self.spec().knows_kernel() {
            return None;
        }
        let threads = some!(self.judged_threads());
        Some(self.planned.worst(threads, some!(self.smem_for(threads))))
    }

    /// The best power of two to change the block to. Among equals, the nearest to the present block; but the nearest
    /// to 256 where a thread does one item, since small blocks are slow there.
    pub(crate) const fn best_power_of_two(&self) -> Option<u32> {
        let present = volume(some!(self.block()));
        let mut search = BlockSearch::POWERS_OF_TWO;
        search.between(0, self.planned.suggestion_limit(present));
        let mut per_thread = or!(self.spec().get(Key::SmemPerThread), 0);
        if self.is_site() {
            // A site has its own shared memory, and its block must stay within a written range.
            let [least, most, _] = or!(self.spec().dims(Key::BlockRange), [0, u32::MAX, 1]);
            search.between(least, most);
            per_thread = 0;
        }
        let search = self.planned.search_with(search, or!(self.smem_for(0), 0), per_thread);
        search.best(match self.planned.block_use() {
            BlockUse::AnyWithOneItem => USUAL_THREADS,
            _ => min!(present, u32::MAX as u64) as u32,
        })
    }

    /// The occupancy of `best_power_of_two`.
    pub(crate) const fn best_occupancy(&self) -> Option<Occupancy> {
        let threads = some!(self.best_power_of_two()) as u64;
        Some(self.planned.worst(threads, some!(self.smem_for(threads))).1)
    }
}
