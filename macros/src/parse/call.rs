//! The input of `args!`: `builder, kernel(operands), options`. Half-typed input still gives its operands, so that
//! an editor can complete them.

use super::argument::Part;
use super::attr::Attr;
use super::diagnostics::{At, Diagnostics};
use super::syntax::{elements, ident, peeled};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Lit, LitStr, Token};

pub const FORM: &str =
    "expected a builder and a call of a kernel, as in `args!(builder, saxpy(&a, x, y, &n))`";
const OPTIONS: [&str; 2] = ["from", "crate"];

#[derive(Clone)]
pub struct Call {
    pub builder: Expr,
    /// The names and patterns, as expressions for strings. Empty after an error.
    pub names: Vec<Expr>,
    /// The kernel, where it is written as an identifier.
    pub ident: Option<Ident>,
    pub kernel_at: At,
    /// Each operand, with its label if it has one.
    pub operands: Vec<(Option<Ident>, Expr)>,
    pub part: Part,
    pub options: Attr,
    /// What is wrong with it.
    pub errors: Diagnostics,
}

impl Call {
    /// `None` unless there is a builder and something after it.
    pub fn parse(tokens: TokenStream) -> Option<Call> {
        let parser = |input: ParseStream<'_>| {
            let builder = expression(input)?;
            input.parse::<Token![,]>()?;
            let kernel = until_comma(input)?;
            input.parse::<Option<Token![,]>>()?;
            Ok((builder, kernel, input.parse::<TokenStream>()?))
        };
        let (builder, mut kernel, options) = parser.parse2(tokens).ok()?;
        // A `macro_rules!` hands on `$call:expr` in an invisible group.
        while let [TokenTree::Group(whole)] = kernel.as_slice()
            && whole.delimiter() == Delimiter::None
        {
            kernel = whole.stream().into_iter().collect();
        }
        let (kernel, list) = match kernel.as_slice() {
            [name @ .., TokenTree::Group(list)]
                if !name.is_empty() && list.delimiter() == Delimiter::Parenthesis =>
            {
                (name, Some(list.stream()))
            }
            all => (all, None),
        };
        let (kernel, mut errors) = (quote::quote!(#(#kernel)*), Diagnostics::default());
        let (options, kernel_at) = (Attr::parse(options, &mut errors), At::of(&kernel));
        for setting in options.settings.iter().filter(|setting| !OPTIONS.contains(&setting.key.name)) {
            errors.error(setting.span, "`args!` takes only `from`, `crate`, `allow`, `warn` and `deny`");
        }
        let ident = Ident::parse_any.parse2(kernel.clone()).ok();
        let (names, operands, part) = (Vec::new(), Vec::new(), Part::All);
        let mut call = Call { builder, names, ident, kernel_at, operands, part, options, errors };
        match list {
            Some(list) => call.read(kernel, list),
            None => call.errors.error(kernel_at, FORM),
        }
        Some(call)
    }

    fn read(&mut self, kernel: TokenStream, list: TokenStream) {
        let (kernel, out) = (syn::parse2::<Expr>(kernel).ok(), &mut self.errors);
        self.names.extend(kernel.iter().flat_map(|all| elements(all).unwrap_or(vec![all])).map(quoted));
        if self.names.is_empty() {
            out.error(self.kernel_at, "expected a kernel: `saxpy`, `\"relu_*\"` or `[\"erf\", \"gelu_*\"]`");
        }
        let parser = |input: ParseStream<'_>| input.parse_terminated(expression, Token![,]);
        let operands = parser.parse2(list).map_err(|error| out.syntax(error)).unwrap_or_default();
        let last = operands.len().saturating_sub(1);
        for (index, operand) in operands.into_iter().enumerate() {
            match operand {
                Expr::Range(syn::ExprRange { start: None, end: None, .. }) => {
                    if self.part != Part::All || (index != 0 && index != last) {
                        out.error(At::of(&operand), "`..` stands once, before or after all of the arguments");
                        self.names.clear();
                    }
                    self.part = if index == last { Part::First } else { Part::Last };
                }
                Expr::Assign(syn::ExprAssign { left, right, .. }) => match ident(&left) {
                    Some(label) => self.operands.push((Some(label.clone()), *right)),
                    None => out.error(At::of(&left), "a label is the name of one of the kernel's parameters"),
                },
                operand => self.operands.push((None, operand)),
            }
        }
    }
}

/// A path becomes a string.
fn quoted(name: &Expr) -> Expr {
    let Expr::Path(path) = peeled(name) else { return name.clone() };
    let text =
        Vec::from_iter(path.path.segments.iter().map(|part| part.ident.unraw().to_string())).join("::");
    Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit: Lit::Str(LitStr::new(&text, At::of(path).end)) })
}

/// An expression, or else the tokens up to the next comma. The compiler reports what is wrong with those.
fn expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    let fork = input.fork();
    let Some(expr) = fork.parse().ok().filter(|_| fork.is_empty() || fork.peek(Token![,])) else {
        return Ok(Expr::Verbatim(TokenStream::from_iter(until_comma(input)?)));
    };
    input.advance_to(&fork);
    Ok(expr)
}

/// At least one token.
fn until_comma(input: ParseStream<'_>) -> syn::Result<Vec<TokenTree>> {
    let mut tokens = Vec::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.push(input.parse()?);
    }
    if tokens.is_empty() { Err(input.error("expected an argument")) } else { Ok(tokens) }
}
