//! Reads the arguments of a macro call, where they are code.

use super::scope::PLAN;
use super::site::{ALL_PARTS, Names, Origin};
use super::value::Value;
use super::walk::Walk;
use crate::parse::tokens;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Macro, Stmt, Token};

/// Their arguments are never run.
const QUOTING: [&str; 3] = ["stringify", "quote", "cfg"];
const DIVERGING: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];

impl Walk<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, is_statement: bool) -> Value {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        self.found.plan_uses += usize::from(captures_plan(&call.tokens));
        if QUOTING.contains(&name.as_str()) {
            return Value::RunTime;
        }
        let parsed = expressions
            .parse2(call.tokens.clone())
            .or_else(|_| Block::parse_within.parse2(call.tokens.clone()));
        let ((), tested) = self.testing(|walk| match parsed {
            // Only the first argument of `matches!` is an expression.
            Ok(stmts) if name == "matches" => walk.macro_arguments(&name, &stmts[..stmts.len().min(1)]),
            Ok(stmts) => walk.macro_arguments(&name, &stmts),
            Err(_) if name == "matches" => {}
            Err(_) => walk.unreadable(&call.tokens),
        });
        if is_statement && !is_standard(&name) {
            self.may_rebind(&call.tokens);
        }
        if DIVERGING.contains(&name.as_str()) {
            self.may_exit(Names::new());
            return Value::Never;
        } else if is_statement && !is_printing(&name) && !name.starts_with("debug_assert") {
            self.may_exit(tested);
        } else {
            self.tests_all(tested);
        }
        Value::RunTime
    }

    fn macro_arguments(&mut self, name: &str, stmts: &[Stmt]) {
        let outer = (self.in_macro, self.in_unknown_macro, self.is_followed);
        (self.in_macro, self.is_followed) = (true, is_printing(name));
        self.in_unknown_macro |= !is_standard(name);
        self.scoped(|walk| {
            let (bare, others): (Vec<_>, Vec<_>) = stmts.iter().partition(|stmt| bare_name(stmt).is_some());
            bare.iter().for_each(|stmt| walk.macro_argument(name, stmt));
            // A dispatch macro is given the name of the constant or the type that it declares.
            for name in bare.into_iter().filter_map(bare_name).filter(|_| !is_standard(name)) {
                if !name.starts_with(char::is_lowercase) || walk.scopes.binding(&name).is_none() {
                    walk.scopes.bind(name, Value::RunTime);
                }
            }
            others.iter().for_each(|stmt| walk.macro_argument(name, stmt));
        });
        (self.in_macro, self.in_unknown_macro, self.is_followed) = outer;
    }

    fn macro_argument(&mut self, name: &str, stmt: &Stmt) {
        match (self.statements(std::slice::from_ref(stmt)), stmt) {
            _ if is_printing(name) && name != "dbg" => {}
            (Value::Mutable(sites), Stmt::Expr(place, _)) if !sites.is_empty() && !is_standard(name) => {
                self.used(&Value::Holding(sites), ALL_PARTS, true);
                self.change(place, None);
            }
            (value, _) => {
                self.decides(stmt, &value);
                self.escape(&value);
            }
        }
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
        self.found.plan_uses += usize::from(tokens::roots(tokens.clone()).iter().any(|name| name == PLAN));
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
            // That is a statement.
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
    is_printing(name)
        || name.contains("assert")
        || DIVERGING.contains(&name)
        || ["ensure", "vec", "matches"].contains(&name)
}

fn is_printing(name: &str) -> bool {
    ["print", "write", "format"].iter().any(|part| name.contains(part))
        || ["dbg", "trace", "debug", "info", "warn", "error"].contains(&name)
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
