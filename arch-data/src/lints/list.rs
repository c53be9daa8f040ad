//! Makes the types that hold every lint, from their list.

macro_rules! lints {
    ($($lint:ident $name:ident $level:ident $summary:literal $(in $module:ident)?;)*) => {
        use prelude::{Case, Details, Key, Message};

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

            /// The places where a warning from const evaluation can stand, the likeliest first. Its span is
            /// fixed before its numbers are known.
            pub const fn keys(self) -> &'static [Key] {
                match self {
                    $($(Lint::$lint => $module::KEYS,)?)*
                    Lint::UncheckedSite => unchecked_site::KEYS,
                    Lint::UncheckedGrid => &[Key::GridDim],
                    _ => &[],
                }
            }

            pub(crate) const fn find(self, case: &Case<'_>) -> Option<(Weakness, Details)> {
                match self {
                    $($(Lint::$lint => {
                        let (found, details) = some!($module::find(case));
                        Some((Weakness::$lint(found), details))
                    })?)*
                    _ => None,
                }
            }
        }

        /// What a lint has found, with its numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Weakness {
            $($($lint($module::Found),)?)*
        }

        impl Weakness {
            pub(crate) const fn describe(&self, message: &mut Message) {
                match *self { $($(Weakness::$lint(found) => $module::describe(found, message),)?)* }
            }
        }

        /// A warning from const evaluation: `Warn::<true>::partial_warp()` is deprecated, and
        /// `Warn::<false>::partial_warp()` is not. Stable Rust has no way to put numbers into it.
        #[derive(Debug)]
        pub struct Warn<const FIRES: bool>;

        impl Warn<true> {
            $(#[deprecated = concat!($summary, "; `deny(", stringify!($name), ")` shows the numbers and a fix")]
            pub const fn $name() {})*
        }

        impl Warn<false> {
            $(pub const fn $name() {})*
        }
    };
}
