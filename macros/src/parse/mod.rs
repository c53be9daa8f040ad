//! From tokens to a model that keeps their spans. Nothing here looks beyond the tokens that it is given.

pub mod argument;
pub mod arms;
pub mod attr;
pub mod call;
pub mod constant;
pub mod diagnostics;
pub mod keys;
pub mod node;
pub mod pattern;
pub mod peel;
pub mod primitive;
pub mod shape;
pub mod signature;
pub mod step;
pub mod tokens;
