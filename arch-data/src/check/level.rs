//! The lints and their levels.

use super::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}

impl Level {
    pub const ALL: [Level; 3] = [Level::Allow, Level::Warn, Level::Deny];

    pub const fn name(self) -> &'static str {
        ["allow", "warn", "deny"][self as usize]
    }

    pub(crate) const fn at_most(self, cap: Level) -> Level {
        if self as u8 > cap as u8 { cap } else { self }
    }

    /// The cap that a value of `LAUNCH_CONFIG_LINTS` asks for.
    pub fn parse_cap(value: &str) -> Result<Level, &'static str> {
        let named = |level: &Level| level.name().eq_ignore_ascii_case(value.trim());
        match Level::ALL.into_iter().find(named) {
            Some(level) => Ok(level),
            None if value.trim().is_empty() => Ok(Level::Deny),
            None => Err("`LAUNCH_CONFIG_LINTS` must be `allow`, `warn` or `deny`"),
        }
    }
}

impl Lint {
    /// The keys that a warning from const evaluation can point at, the likeliest first. Its span is
    /// fixed before its numbers are known.
    pub const fn keys(self) -> &'static [Key] {
        use Key::*;
        match self {
            Lint::LowOccupancy => &[
                SiteBlock,
                SiteSmem,
                Block,
                BlockRange,
                Regs,
                Smem,
                SmemRange,
                SmemPerThread,
                StaticSmem,
                Barriers,
                MaxThreads,
                MinOccupancy,
            ],
            Lint::BetterBlock | Lint::PartialWarp => &[SiteBlock, Block, BlockRange],
            Lint::SmallGrid => &[SiteGrid, Work],
            Lint::UncheckedSite => &[SiteBlock, SiteSmem, SiteGrid],
            Lint::NeedsOptIn => &[SiteSmem, Smem, SmemRange, SmemPerThread],
            // The macro has read the file itself.
            Lint::Spills => &[],
        }
    }
}

/// A warning from const evaluation: `Warn::<true>::partial_warp()` is deprecated, and
/// `Warn::<false>::partial_warp()` is not. Stable Rust has no way to put numbers into it.
#[derive(Debug)]
pub struct Warn<const FIRES: bool>;

macro_rules! lints {
    ($($lint:ident $name:ident $level:ident $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Lint {
            $($lint),*
        }

        impl Lint {
            pub const ALL: &[Lint] = &[$(Lint::$lint),*];

            pub const fn name(self) -> &'static str {
                match self { $(Lint::$lint => stringify!($name)),* }
            }

            pub const fn default_level(self) -> Level {
                match self { $(Lint::$lint => Level::$level),* }
            }
        }

        impl Warn<true> {
            $(#[deprecated = concat!($summary, "; `deny(", stringify!($name), ")` shows the numbers and a fix")]
            pub const fn $name() {})*
        }

        impl Warn<false> {
            $(pub const fn $name() {})*
        }
    };
}

lints! {
    LowOccupancy low_occupancy Deny "occupancy is under `min_occupancy`";
    BetterBlock better_block Warn "occupancy is under 3/4 of what another block reaches";
    PartialWarp partial_warp Warn "the block is no multiple of 32 threads";
    SmallGrid small_grid Warn "the grid leaves SMs without a block";
    UncheckedSite unchecked_site Warn "this value may not fit, and `PLAN.check` never sees it";
    NeedsOptIn needs_opt_in Warn "the launch passes 48 KiB of shared memory, and nothing here opts in";
    Spills spills Warn "the kernel spills registers";
}
