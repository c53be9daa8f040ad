//! `args!` becomes the plain chain of `.arg` calls, with a check around each operand.

use super::shared::Shared;
use crate::check::arguments;
use crate::emit::operand::Wrapper;
use crate::parse::{Call, Diagnostics, FORM, peeled};
use crate::resolve::{Facts, from};
use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use std::mem::take;
use std::rc::Rc;
use syn::Expr;

pub fn expand(tokens: TokenStream) -> TokenStream {
    let mut rest = tokens.clone().into_iter();
    if rest.next().is_some_and(|first| first.to_string() == "@") {
        return rest.collect();
    } else if let Some(call) = Call::parse(tokens.clone()) {
        return chain(call, None);
    }
    // What there is of the builder stays, so that an editor can complete it.
    let builder = tokens.into_iter().take_while(|token| token.to_string() != ",");
    quote!({ ::core::compile_error! { #FORM } #(#builder)* })
}

/// The input of an `args!` whose kernel an attribute has looked up: a `@` and the finished code. The call of the macro
/// stays, so that the user's import of it is used.
pub fn ahead_of_time(call: Call, facts: Option<Rc<Facts>>) -> TokenStream {
    let chain = chain(call, facts);
    quote!(@ #chain)
}

fn chain(mut call: Call, facts: Option<Rc<Facts>>) -> TokenStream {
    let (mut shared, mut found) = (Shared::default(), take(&mut call.errors));
    let (lc, open) = (call.options.runtime(&mut found), arguments::of_call(&call, facts, &mut found));
    // Inside a constant of their own, the errors do not keep the compiler from checking the function's types.
    let mut items = shared.checks(&[], found, &[]).under(&[]);
    items.extend(shared.take_outermost());
    items.extend(call.ident.iter().filter(|_| open.is_none()).map(|ident| completions(ident, &call)));

    let (open, builder) = (open.unwrap_or_default(), &call.builder);
    let mut chain = match peeled(builder) {
        // As a statement, the name alone would move the builder.
        Expr::Path(_) | Expr::Field(_) if call.operands.is_empty() => {
            return quote!({ #items use #lc::Unchanged as _; #builder.__unchanged() });
        }
        _ if call.operands.is_empty() => return Wrapper::beside(items, &lc).around(builder),
        Expr::Path(_) | Expr::Field(_) | Expr::MethodCall(_) | Expr::Call(_) => builder.to_token_stream(),
        _ => Group::new(Delimiter::Parenthesis, builder.to_token_stream()).into_token_stream(),
    };
    for (index, (_, operand)) in call.operands.iter().enumerate() {
        let check = |open| Wrapper::plain(open, &lc).unwrap_or_else(|| Wrapper::typed(open, false, &lc));
        let checked = open.iter().find(|open| open.index == index).map(|open| check(open).around(operand));
        // An operand without a check is wrapped only if there is no other, so that it can still be coerced.
        let holds_items = index == open.first().map_or(0, |open| open.index);
        let operand = checked.unwrap_or_else(|| operand.to_token_stream());
        let operand =
            if holds_items { Wrapper::beside(take(&mut items), &lc).around(&operand) } else { operand };
        chain.extend(quote!(.arg(#operand)));
    }
    chain
}

/// Makes a half-typed kernel the variant of an enum with all the kernels, which an editor can complete.
fn completions(ident: &Ident, call: &Call) -> TokenStream {
    let all = vec![("*".into(), call.kernel_at)];
    let facts =
        from::lookup(call.options.value("from"), all, &mut Diagnostics::default()).unwrap_or_default();
    let names = BTreeSet::from_iter(facts.members.iter().flat_map(|own| syn::parse_str::<Ident>(&own.name)));
    quote! {
        #[allow(unexpected_cfgs)]
        const _: () = {
            #[cfg(rust_analyzer)]
            {
                enum Kernels { #(#names),* }
                Kernels::#ident;
            }
        };
    }
}
