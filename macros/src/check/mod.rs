//! Hands what is known to the rules of `launch-config-arch`. What they find comes back as diagnostics. What
//! depends on a named constant comes back as a description of a check for the compiler to run.

mod amount;
pub mod arguments;
pub mod coverage;
pub mod kernels;
pub mod launch;
pub mod notes;
pub mod params;
pub mod record;
pub mod site;
pub mod types;
pub mod verdict;
