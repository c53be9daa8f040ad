//! The input of `args!`: `builder, kernel(operands), options`. Half-typed input still gives its operands, so that
//! an editor can complete them.

use super::argument::Part;
use super::attr::Attr;
use super::diagnostics::{At, Diagnostics};
use super::peel::{elements, ident, peeled};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, LitStr, Token};

const FORM: &str = "expected a builder and a call of a kernel, as in `args!(builder, saxpy(&a, x, y, &n))`";
const OPTIONS: [&str; 2] = ["from", "crate"];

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
    /// The tokens before the options, without the comma.
    pub head: TokenStream,
}

impl Call {
    /// `None` unless there is a builder and something after it.
    pub fn parse(tokens: TokenStream, out: &mut Diagnostics) -> Option<Call> {
        let parser = |input: ParseStream<'_>| {
            let builder = expression(input)?;
            input.parse::<Token![,]>()?;
            let mut kernel = Vec::new();
            while !input.is_empty() && !input.peek(Token![,]) {
                kernel.push(input.parse::<TokenTree>()?);
            }
            input.parse::<Option<Token![,]>>()?;
            Ok((builder, kernel, input.parse::<TokenStream>()?))
        };
        let Some((builder, mut kernel, options)) =
            parser.parse2(tokens).ok().filter(|(_, k, _)| !k.is_empty())
        else {
            out.error(proc_macro2::Span::call_site(), FORM);
            return None;
        };
        let head = quote::quote!(#builder, #(#kernel)*);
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
        let kernel = quote::quote!(#(#kernel)*);
        let mut call = Call {
            builder,
            names: Vec::new(),
            ident: Ident::parse_any.parse2(kernel.clone()).ok(),
            kernel_at: At::of(&kernel),
            operands: Vec::new(),
            part: Part::All,
            options: Attr::parse(options, out),
            head,
        };
        for setting in call.options.settings.iter().filter(|setting| !OPTIONS.contains(&setting.key.name)) {
            out.error(setting.span, "`args!` takes only `from`, `crate`, `allow`, `warn` and `deny`");
        }
        match list {
            Some(list) => {
                call.read_names(kernel, out);
                call.read_operands(list, out);
            }
            None => out.error(call.kernel_at, FORM),
        }
        Some(call)
    }

    fn read_names(&mut self, kernel: TokenStream, out: &mut Diagnostics) {
        let quoted = |name: &Expr| match peeled(name) {
            Expr::Path(path) => {
                let parts =
                    Vec::from_iter(path.path.segments.iter().map(|part| part.ident.unraw().to_string()));
                let lit = syn::Lit::Str(LitStr::new(&parts.join("::"), At::of(path).end));
                Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit })
            }
            name => name.clone(),
        };
        let kernel = syn::parse2::<Expr>(kernel).ok();
        self.names.extend(kernel.iter().flat_map(|all| elements(all).unwrap_or(vec![all])).map(quoted));
        if self.names.is_empty() {
            out.error(self.kernel_at, "expected a kernel: `saxpy`, `\"relu_*\"` or `[\"erf\", \"gelu_*\"]`");
        }
    }

    fn read_operands(&mut self, list: TokenStream, out: &mut Diagnostics) {
        let parser = |input: ParseStream<'_>| input.parse_terminated(expression, Token![,]);
        let operands =
            Vec::from_iter(parser.parse2(list).map_err(|error| out.syntax(error)).unwrap_or_default());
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

/// An expression, or else the tokens up to the next comma. The compiler reports what is wrong with those.
fn expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    let fork = input.fork();
    if let Ok(expr) = fork.parse()
        && (fork.is_empty() || fork.peek(Token![,]))
    {
        input.advance_to(&fork);
        return Ok(expr);
    }
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() { Err(input.error("expected an argument")) } else { Ok(Expr::Verbatim(tokens)) }
}
