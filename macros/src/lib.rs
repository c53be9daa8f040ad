//! The attribute of `launch-config`, which documents it. Tokens in, tokens out.
//!
//! An attribute is parsed (`attr`), its values are worked out for one item (`setup`), the rules of
//! `launch-config-arch` judge them (`check`), and the item is expanded (`launcher`, `constant`,
//! `function`). This crate holds no rule of its own about GPUs, and starts no process.

#![forbid(unsafe_code)]

mod attr;
mod check;
mod constant;
mod expand;
mod function;
mod hover;
mod item;
mod keys;
mod launcher;
mod names;
mod nested;
mod num;
mod output;
mod setup;
mod step;

use proc_macro::TokenStream;

// `launch-config` puts its own docs in front of this line.
/// This macro is defined in `launch-config-macros`; depend on `launch-config` to use it.
#[proc_macro_attribute]
pub fn launch_config(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(args.into(), item.into()).into()
}
