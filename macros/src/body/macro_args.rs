//! Reads the arguments of a macro call, where they are code.

use super::scope::PLAN;
use super::site::{ALL_PARTS, Names, Origin};
use super::value::{Value, proofs};
use super::walk::Walk;
use crate::parse::call::Call;
use crate::parse::diagnostics::{At, Diagnostics};
use crate::parse::node::Node;
use crate::parse::tokens;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Macro, Stmt, Token};

/// Macros whose arguments are never run.
const QUOTING: [&str; 3] = ["stringify", "quote", "cfg"];
const DIVERGING: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
/// After these, the first argument is true.
const ASSERTING: [&str; 2] = ["assert", "ensure"];
#[rustfmt::skip]
const PRINTING: [&str; 14] = [
    "print", "println", "eprint", "eprintln", "write", "writeln", "format", "format_args",
    "dbg", "trace", "debug", "info", "warn", "error",
];

impl Walk<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, is_statement: bool) -> Value {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        self.found.plan_uses += usize::from(captures_plan(&call.tokens));
        if QUOTING.contains(&name.as_str()) {
            return Value::RunTime;
        } else if name == "args"
            && let Some(args) = Call::parse(call.tokens.clone(), &mut Diagnostics::default())
        {
            return self.args_call(args, (!self.in_macro).then(|| Node::of(call)));
        }
        let parsed = expressions
            .parse2(call.tokens.clone())
            .or_else(|_| Block::parse_within.parse2(call.tokens.clone()));
        let (first, tested) = self.testing(|walk| match parsed {
            // Only the first argument of `matches!` is an expression.
            Ok(stmts) if name == "matches" => walk.macro_arguments(&name, &stmts[..stmts.len().min(1)]),
            Ok(stmts) => walk.macro_arguments(&name, &stmts),
            Err(_) if name == "matches" => None,
            Err(_) => {
                walk.unreadable(&call.tokens);
                None
            }
        });
        if let Some(condition) = first.filter(|_| ASSERTING.contains(&name.as_str())) {
            self.learn(&proofs(&condition)[0]);
        }
        if is_statement && !is_standard(&name) {
            self.may_rebind(&call.tokens);
        }
        if DIVERGING.contains(&name.as_str()) {
            self.may_exit(Names::new());
            return Value::Never;
        } else if is_statement && !PRINTING.contains(&name.as_str()) && !name.starts_with("debug_assert") {
            self.may_exit(tested);
        } else {
            self.tests_all(tested);
        }
        Value::RunTime
    }

    /// Reads the arguments as code that may not run, and returns the value of the first.
    fn macro_arguments(&mut self, name: &str, stmts: &[Stmt]) -> Option<Value> {
        let outer = (self.in_macro, self.in_unknown_macro, self.is_followed);
        (self.in_macro, self.is_followed) = (true, PRINTING.contains(&name));
        self.in_unknown_macro |= !is_standard(name);
        let read = |walk: &mut Self| {
            let (bare, others): (Vec<_>, Vec<_>) =
                stmts.iter().partition(|stmt| !is_standard(name) && bare_name(stmt).is_some());
            bare.iter().for_each(|stmt| _ = walk.macro_argument(name, stmt));
            // A dispatch macro is given the name of the constant or the type that it declares.
            for name in bare.into_iter().filter_map(bare_name) {
                if !name.starts_with(char::is_lowercase) || walk.scopes.binding(&name).is_none() {
                    walk.scopes.bind(name, Value::RunTime);
                }
            }
            Vec::from_iter(others.iter().map(|stmt| walk.macro_argument(name, stmt))).into_iter().next()
        };
        let first = self.scoped(|walk| walk.perhaps(read));
        (self.in_macro, self.in_unknown_macro, self.is_followed) = outer;
        first
    }

    fn macro_argument(&mut self, name: &str, stmt: &Stmt) -> Value {
        let value = self.statements(std::slice::from_ref(stmt));
        match (value.clone(), stmt) {
            _ if PRINTING.contains(&name) && name != "dbg" => {}
            (Value::Mutable(sites), Stmt::Expr(place, _)) if !sites.is_empty() && !is_standard(name) => {
                self.used(&Value::Holding(sites), ALL_PARTS, true);
                self.change(place, None);
            }
            (value, _) => {
                self.decides(stmt, &value);
                self.escape(&value);
            }
        }
        value
    }

    /// A macro can expand to a `let` of any name that it is given bare.
    fn may_rebind(&mut self, tokens: &TokenStream) {
        let tokens = Vec::from_iter(tokens.clone());
        let is_punct = |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(punct) if marks.contains(punct.as_char()));
        for argument in tokens.split(|token| is_punct(token, ",;=")) {
            let name = match argument {
                [TokenTree::Ident(name)] => name.to_string(),
                [TokenTree::Ident(keyword), TokenTree::Ident(name), ..] if keyword == "let" => {
                    name.to_string()
                }
                _ => continue,
            };
            self.scopes.find(&name).into_iter().for_each(|binding| binding.ty = None);
            // A macro that is given a constant or a config is far more likely to use it.
            if let Some(
                Value::Num(_) | Value::Bounded(..) | Value::Constant(..) | Value::Tuple(..) | Value::Arms(_),
            ) = self.scopes.binding(&name).filter(|value| value.sites().is_empty())
                && name.contains(char::is_lowercase)
            {
                self.scopes.bind(name, Value::RunTime);
            } else if tokens::is_capitals(&name) {
                self.maybe_declared.push(name);
            }
        }
    }

    /// Looks for sites in tokens that are not code, so that none is skipped in silence.
    pub(super) fn unreadable(&mut self, tokens: &TokenStream) {
        for name in tokens::roots(tokens.clone()) {
            self.found.plan_uses += usize::from(name == PLAN);
            let value = self.scopes.binding(&name).cloned();
            value.iter().for_each(|value| self.lose(value, Some(At::of(tokens))));
        }
        for site in written_sites(tokens, &|name| self.is_config_type(name)) {
            self.add_site(Origin::Unreadable, [Value::Never, Value::Never, Value::Never], site.into());
        }
    }
}

/// Where the tokens look like they build a config.
pub fn written_sites(tokens: &TokenStream, is_config_type: &dyn Fn(&str) -> bool) -> Vec<Span> {
    let (tokens, mut sites) = (Vec::from_iter(tokens.clone()), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let builds = || match &tokens[index + 1..] {
            [TokenTree::Group(fields), ..] => {
                fields.delimiter() == Delimiter::Brace && !ends_in_type_position(&tokens[..index])
            }
            [_, _, TokenTree::Ident(function), ..] => function == "for_num_elems",
            _ => false,
        };
        match token {
            TokenTree::Group(group) => sites.extend(written_sites(&group.stream(), is_config_type)),
            TokenTree::Ident(name) if is_config_type(&name.to_string()) && builds() => {
                sites.push(name.span())
            }
            _ => {}
        }
    }
    sites
}

/// Whether a path that follows these tokens, or ends them, is a return type or that of an `impl`.
fn ends_in_type_position(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Punct(dash), TokenTree::Punct(head)]
            if (dash.as_char(), head.as_char()) == ('-', '>') =>
        {
            true
        }
        [.., TokenTree::Ident(keyword)] if keyword == "for" || keyword == "impl" => true,
        [rest @ .., TokenTree::Punct(colon)] if colon.as_char() == ':' => ends_in_type_position(rest),
        [rest @ .., TokenTree::Ident(_)] => ends_in_type_position(rest),
        _ => false,
    }
}

/// Expressions with `,`, `;` or `=>` between them.
fn expressions(input: ParseStream<'_>) -> syn::Result<Vec<Stmt>> {
    let mut stmts = Vec::new();
    while !input.is_empty() {
        match input.parse()? {
            // A `let` is a statement, so the caller parses the tokens as a block instead.
            Expr::Let(_) => return Err(input.error("")),
            // `name = value` is a named argument, as in `println!`.
            Expr::Assign(named) if matches!(*named.left, Expr::Path(_)) => {
                stmts.push(Stmt::Expr(*named.right, None))
            }
            expr => stmts.push(Stmt::Expr(expr, None)),
        }
        if !input.is_empty()
            && input.parse::<Option<Token![;]>>()?.is_none()
            && input.parse::<Option<Token![=>]>>()?.is_none()
        {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(stmts)
}

/// The macros of the standard library and of the logging crates, which bind nothing.
fn is_standard(name: &str) -> bool {
    let others =
        ["vec", "matches", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne"];
    [&PRINTING[..], &DIVERGING, &ASSERTING, &others].iter().any(|names| names.contains(&name))
}

/// An argument that is one name and nothing else.
fn bare_name(stmt: &Stmt) -> Option<String> {
    let Stmt::Expr(Expr::Path(path), _) = stmt else { return None };
    Some(path.path.get_ident()?.to_string())
}

/// Whether a format string has `{PLAN}` in it.
pub fn captures_plan(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Literal(literal) => {
            let text = literal.to_string().replace("{{", "");
            text.contains("{PLAN}") || text.contains("{PLAN:")
        }
        _ => false,
    })
}
