//! Reads PTX, NVIDIA's virtual assembly language. It has no dependencies, and knows nothing of cudarc.
//!
//! Each folder uses only those before it: [`syntax`] is the parser.

#[cfg(feature = "assumptions")]
pub mod assumptions;
pub mod syntax;
