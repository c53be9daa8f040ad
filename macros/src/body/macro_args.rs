//! Reads the arguments of a macro call, where they are code.

use super::found::Origin;
use super::scope::{CONFIG, Here, Names, PLAN};
use super::value::Value;
use super::walk::Walk;
use crate::parse::{At, Call, Node, tokens};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Macro, Stmt, Token};

/// Macros whose arguments are never run.
const QUOTING: [&str; 3] = ["stringify", "quote", "cfg"];
const DIVERGING: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
#[rustfmt::skip]
const PRINTING: [&str; 14] = [
    "print", "println", "eprint", "eprintln", "write", "writeln", "format", "format_args",
    "dbg", "trace", "debug", "info", "warn", "error",
];

impl Walk {
    pub(super) fn macro_call(&mut self, call: &Macro, is_statement: bool) -> Value {
        let name = tokens::last_name(&call.path);
        self.found.plan_uses += usize::from(captures_plan(&call.tokens));
        if QUOTING.contains(&name.as_str()) {
            return Value::RunTime;
        } else if name == "args"
            && let Some(args) = Call::parse(call.tokens.clone())
        {
            return self.args_call(args, (!self.here.in_macro).then(|| Node::of(call)));
        }
        let (is_printing, is_unknown) = (PRINTING.contains(&name.as_str()), !is_standard(&name));
        let in_unknown_macro = self.here.in_unknown_macro || is_unknown;
        let here = Here { in_macro: true, in_unknown_macro, is_followed: is_printing, ..self.here };
        let (_, names) =
            self.reading(|walk| walk.perhaps(here, |walk| walk.macro_arguments(&name, &call.tokens)));
        if is_statement && is_unknown {
            self.may_rebind(&call.tokens);
        }
        // Any statement but one that prints may be a guard, as `ensure!` is.
        let is_guard = is_statement && !is_printing && !name.starts_with("debug_assert");
        (if is_guard { &mut self.tested } else { &mut self.names_read }).extend(names);
        self.has_exit |= is_guard || DIVERGING.contains(&name.as_str());
        if DIVERGING.contains(&name.as_str()) { Value::Never } else { Value::RunTime }
    }

    fn macro_arguments(&mut self, name: &str, tokens: &TokenStream) {
        let parsed = expressions.parse2(tokens.clone());
        let stmts = match parsed.or_else(|_| Block::parse_within.parse2(tokens.clone())) {
            // Only the first argument of `matches!` is an expression.
            parsed if name == "matches" => parsed.into_iter().flatten().take(1).collect(),
            Ok(stmts) => stmts,
            Err(_) => return self.unreadable(tokens),
        };
        if !is_standard(name) {
            self.may_rebind(tokens);
        }
        let mut values = Vec::new();
        for stmt in &stmts {
            let value = self.statements(std::slice::from_ref(stmt));
            match stmt {
                _ if PRINTING.contains(&name) && name != "dbg" => continue,
                Stmt::Expr(place, _) if !is_standard(name) && self.is_mutable(place) => self.change(place),
                _ => self.decides(&[&value]),
            }
            self.asks(&value);
            values.push(value);
        }
        self.escape(&Value::Tuple(values.into(), At::default()));
    }

    /// A macro can declare any name that it is given bare: with a `let`, or as the constant or the type of a dispatch.
    fn may_rebind(&mut self, tokens: &TokenStream) {
        let tokens = Vec::from_iter(tokens.clone());
        for argument in tokens.split(|token| is_punct(token, ",;=")) {
            let name = match argument {
                [TokenTree::Ident(name)] => name.to_string(),
                [TokenTree::Ident(first), TokenTree::Ident(name), ..] if first == "let" => name.to_string(),
                _ => continue,
            };
            let is_used =
                |value: &Value| matches!(value, Value::Builder(_) | Value::Plan) || !value.sites().is_empty();
            match self.scopes.find(&name) {
                // A macro that is given a config or a builder is far more likely to use it.
                Some(binding) if is_used(&binding.value) => {}
                Some(binding) if binding.is_mutable => binding.ty = None,
                _ if name != PLAN => self.declare(name, Value::RunTime, &Names::new(), false),
                _ => {}
            }
        }
    }

    /// Looks for sites in tokens that are not code, so that none is skipped in silence.
    pub(super) fn unreadable(&mut self, tokens: &TokenStream) {
        for name in tokens::roots(tokens.clone()) {
            self.found.plan_uses += usize::from(name == PLAN);
            if let Some(value) = self.scopes.value(&name).filter(|_| !self.here.is_followed) {
                self.lose(&value, Some(At::of(tokens)));
                self.escape(&value);
            }
        }
        for site in written_sites(tokens) {
            self.add_unseen(Origin::Unreadable, site.into());
        }
    }
}

fn is_punct(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if marks.contains(punct.as_char()))
}

/// Where the tokens look like they build a config.
pub fn written_sites(tokens: &TokenStream) -> Vec<Span> {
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
            TokenTree::Group(group) => sites.extend(written_sites(&group.stream())),
            TokenTree::Ident(name) if name == CONFIG && builds() => sites.push(name.span()),
            _ => {}
        }
    }
    sites
}

/// Whether a path that follows these tokens, or ends them, is a return type or that of an `impl`.
fn ends_in_type_position(before: &[TokenTree]) -> bool {
    match before {
        [.., dash, head] if is_punct(dash, "-") && is_punct(head, ">") => true,
        [.., TokenTree::Ident(keyword)] if keyword == "for" || keyword == "impl" => true,
        [rest @ .., colon] if is_punct(colon, ":") => ends_in_type_position(rest),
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
    [&PRINTING[..], &DIVERGING, &["vec", "matches", "ensure"]].iter().any(|names| names.contains(&name))
        || ["assert", "assert_eq", "assert_ne"].contains(&name.trim_start_matches("debug_"))
}

/// Whether a format string has `{PLAN}` in it.
pub fn captures_plan(tokens: &TokenStream) -> bool {
    let literals = tokens.clone().into_iter().filter(|token| matches!(token, TokenTree::Literal(_)));
    let mut texts = literals.map(|literal| literal.to_string().replace("{{", ""));
    texts.any(|text| text.contains("{PLAN}") || text.contains("{PLAN:"))
}
