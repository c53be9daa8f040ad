//! Has the compiler check the arguments of a builder whose types the macro cannot see.
//!
//! Each argument only tells its type to a variable, in code that can never run, so its borrows and its inference
//! stay as they were. The checks come after the whole body, in a branch that is never taken: only by then is every
//! type known.

use super::types::{call_at, taken};
use crate::body::chain::{Followed, links};
use crate::check::chain::{OpenArg, OpenChain};
use crate::parse::diagnostics::{At, with_how_to_allow};
use crate::parse::shape;
use launch_config_arch::check::types::{Fit, Given, Shape, Taken, best_fit};
use launch_config_arch::check::{Level, Lint};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Stmt};

const SCALARS: [&str; 15] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64",
    "bool",
];

fn variable(index: usize) -> Ident {
    Ident::new(&format!("__argument_{index}"), Span::mixed_site())
}

/// `level` is that of `arg_type`.
pub fn wrap(block: &mut Block, builder: &Followed, chain: &OpenChain, level: Level, lc: &TokenStream) {
    if chain.args.is_empty() || (level == Level::Allow && chain.too_few.is_none()) {
        return;
    }
    Noter { builder: builder.variable.as_ref(), chain, next: 0 }.visit_block_mut(block);
    let variables = Vec::from_iter(chain.args.iter().map(|arg| variable(arg.index)));
    let checks = match &chain.too_few {
        Some((at, message)) => {
            let name = format_ident!("__Enough");
            let (bound, pushed) =
                (bound(&name, message), placed(*at, quote!(__lc::One #(.or(#variables.pushes_one()))*)));
            quote!(#bound impl #name for __lc::Custom {} fn __check(_: impl #name) {} __check(#pushed);)
        }
        None => chain
            .args
            .iter()
            .map(|arg| if level == Level::Deny { denial(arg, chain.checks_sizes) } else { warning(arg) })
            .collect(),
    };
    let cfgs = &builder.cfgs;
    // Each variable is a reference to a constant, so that a closure which uses it borrows no local.
    let lets = variables.iter().map(|variable| quote!(#(#cfgs)* let #variable = &#lc::Argument::NEW;));
    let checks = quote!(#(#cfgs)* { use {#lc as __lc, ::core::convert::identity as __identity}; #checks };);
    let code = quote!(#(#lets)* if true #block else { #checks ::core::unreachable!() });
    block.stmts = vec![Stmt::Expr(Expr::Verbatim(code), None)];
}

/// A trait whose error is `message`. Its first line is the headline, and the others become notes.
fn bound(name: &Ident, message: &str) -> TokenStream {
    let message = message.replace('{', "{{").replace('}', "}}").replace("`{{Self}}`", "`{Self}`");
    let mut lines =
        message.split("\n  = ").map(|line| line.trim_start_matches("note: ").trim_start_matches("help: "));
    let headline = lines.next();
    quote!(
        #[diagnostic::on_unimplemented(message = #headline, label = "not what the kernel takes", #(note = #lines),*)]
        trait #name {})
}

/// The same value, with the span of the user's code, which is where an error about its type then stands.
fn placed(at: At, value: TokenStream) -> TokenStream {
    let function = Ident::new("__identity", at.start);
    quote_spanned!(at.end=> #function(#value))
}

fn message(arg: &OpenArg, ty: &str) -> String {
    let text = format!(
        "argument {} {ty}, but {}\n  = help: {}",
        arg.index + 1,
        arg.expected.instead,
        arg.expected.help
    );
    with_how_to_allow(Lint::ArgType, text)
}

/// Implements the trait for each class of argument that fits.
fn fitting(bound: &Ident, taken: &[Taken]) -> TokenStream {
    let fits = |given| best_fit(given, taken) <= Fit::OtherSign;
    let mut classes = Vec::new();
    for (name, shape) in
        SCALARS.into_iter().filter_map(|name| Some((format_ident!("{name}"), shape::named(name)?)))
    {
        classes.extend(fits(Given::Value(shape)).then(|| quote!(#name)));
        classes.extend(fits(Given::Buffer(shape)).then(|| quote!(&[#name])));
    }
    let takes_a_buffer =
        fits(Given::Buffer(Shape::other(0))) || taken.iter().any(|taken| matches!(taken, Taken::Pointer(_)));
    let buffers = takes_a_buffer.then(|| {
        quote!(
            #[diagnostic::do_not_recommend]
            impl<T> #bound for __lc::OpaqueBuffer<T> {}
        )
    });
    quote! {
        #(#[diagnostic::do_not_recommend] impl #bound for #classes {})*
        #buffers
        #[diagnostic::do_not_recommend] impl<T> #bound for __lc::Opaque<T> {}
        #[diagnostic::do_not_recommend] impl #bound for __lc::Custom {}
    }
}

/// `cargo check` judges numbers and buffers of them. The size of any other type is known only to `cargo build`.
fn denial(arg: &OpenArg, checks_sizes: bool) -> TokenStream {
    let (name, variable) = (format_ident!("__Argument{}", arg.index + 1), variable(arg.index));
    let (bound, fitting) = (bound(&name, &message(arg, "is `{Self}`")), fitting(&name, &arg.taken));
    let (takes, by_size) =
        (arg.taken.iter().copied().map(taken), message(arg, "is a type of another size, or a buffer of one"));
    let is_wrong = quote!(__lc::best_fit(given, &[#(#takes),*]) as u8 > __lc::Fit::OtherSign as u8);
    let (refuse, class) = (
        call_at("__refuse_if", arg.at, quote!(#is_wrong, #by_size)),
        placed(arg.at, quote!(#variable.class())),
    );
    let by_size = checks_sizes.then(|| {
        quote!(
            use __lc::refuse_if as __refuse_if;
            const { if let __lc::Some(given) = T::BY_SIZE { #refuse } }
        )
    });
    quote!({
        #bound #fitting
        fn __check<T: #name + __lc::Class>(_: ::core::marker::PhantomData<T>) { #by_size }
        __check(#class);
    })
}

fn warning(arg: &OpenArg) -> TokenStream {
    let (message, fitting, variable) = (
        message(arg, "has another type"),
        fitting(&format_ident!("__Fits"), &arg.taken),
        variable(arg.index),
    );
    let method = Ident::new(Lint::ArgType.name(), arg.at.start);
    quote!({
        trait __Fits {}
        #fitting
        struct __Warn<T>(::core::marker::PhantomData<T>);
        impl<T: __Fits> __Warn<T> { fn arg_type(&self) {} }
        trait __Otherwise { #[deprecated = #message] fn arg_type(&self) {} }
        impl<T> __Otherwise for __Warn<T> {}
        __Warn(#variable.class()).#method();
    })
}

/// Makes each open argument tell its type to its variable.
struct Noter<'a> {
    builder: Option<&'a Ident>,
    chain: &'a OpenChain,
    /// The index of the next argument in the chain.
    next: usize,
}

impl VisitMut for Noter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_link = matches!(expr, Expr::MethodCall(call) if call.method == "arg")
            && links(expr, self.builder).is_some();
        visit_mut::visit_expr_mut(self, expr);
        let Some(arg) =
            (if let (true, Expr::MethodCall(call)) = (is_link, expr) { call.args.first_mut() } else { None })
        else {
            return;
        };
        if self.chain.args.iter().any(|open| open.index == self.next) {
            let (variable, value) = (variable(self.next), Ident::new("__value", Span::mixed_site()));
            *arg = Expr::Verbatim(quote!(match (#arg) {
                #value => {
                    #[allow(unreachable_code)]
                    if false { ::core::unreachable!(); #variable.is(&#value) }
                    #value
                }
            }));
        }
        self.next += 1;
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
