//! Reads PTX, NVIDIA's virtual assembly language. It has no dependencies, and knows nothing of cudarc.
//!
//! Each folder uses only those before it: [`syntax`] is the parser, `assumptions` reads facts for the lock, and
//! [`dry_run`] checks a launch.

#[cfg(feature = "assumptions")]
pub mod assumptions;
pub mod dry_run;
pub mod syntax;
