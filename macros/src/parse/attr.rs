//! Splits an attribute into its keys. It reads on after an error, so that one build reports them all
//! and a half-typed attribute still expands.

use super::diagnostics::{At, Diagnostics};
use super::keys::{self, KeyInfo};
use super::syntax::peeled;
use super::tokens::rebased;
use launch_config_arch::check::{Form, Key, Level, Lint};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Path, Token, Type, token};

const ONLY_THERE: &str = "goes on a kernel's signature only";

/// An error has the place to underline, and its message.
type Parsed<T> = Result<T, (Span, String)>;

#[derive(Clone, Default)]
pub struct Attr {
    pub settings: Vec<Setting>,
    pub levels: Vec<(Lint, Level)>,
    /// Whether it has an error. A key may then be missing, so lints would be guesses.
    pub is_broken: bool,
}

#[derive(Clone)]
pub struct Setting {
    pub key: KeyInfo,
    pub span: Span,
    /// `None` for a bare flag, and after an error.
    pub value: Option<Expr>,
    /// In `EXPRESSION in RANGE`, the expression. `value` is then the range.
    pub computed: Option<Expr>,
    /// How many modules lie between the attribute that has this setting and the item that inherits it.
    pub depth: usize,
}

impl Attr {
    pub fn parse(args: TokenStream, out: &mut Diagnostics) -> Attr {
        let (mut attr, errors) = (Attr::default(), out.errors());
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                match attr.parse_key(input, out) {
                    Ok(()) if input.is_empty() || input.peek(Token![,]) => {}
                    Ok(()) => {
                        out.error(input.span(), "expected `,`");
                        // The next key may follow at once.
                        if input.peek(Ident::peek_any) {
                            continue;
                        }
                    }
                    Err((span, message)) => out.error(span, message),
                }
                while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    input.parse::<TokenTree>()?;
                }
            }
            Ok(())
        };
        if let Err(error) = parser.parse2(args) {
            out.syntax(error);
        }
        attr.is_broken = out.errors() > errors;
        attr
    }

    fn parse_key(&mut self, input: ParseStream<'_>, out: &mut Diagnostics) -> Parsed<()> {
        let ident = Ident::parse_any(input)
            .map_err(|_| (input.span(), "expected a key, such as `cc = \"8.6\"`".into()))?;
        let (name, span) = (ident.unraw().to_string(), ident.span());
        if let Some(level) = Level::ALL.into_iter().find(|level| level.name() == name) {
            let expected = format!("expected lints in parentheses, as in `{name}(low_occupancy)`");
            lint_names(input)
                .ok_or((span, expected))?
                .iter()
                .for_each(|name| self.add_level(name, level, out));
            return Ok(());
        }
        let Some(key) = keys::find(&name) else {
            // Its value may have commas of its own.
            _ = input.parse::<Token![=]>().and_then(|_| expression(input));
            return Err((span, keys::unknown_key(&name)));
        };
        let (mut value, mut computed) = (parse_value(key, span, input), None);
        if let (Ok(expr), Ok(Some(keyword))) = (&mut value, input.parse::<Option<Token![in]>>()) {
            computed = expr.take();
            value = parse_range(key, keyword.span, input);
        }
        if self.get(&name).is_some() {
            return Err((span, format!("`{name}` is given twice")));
        }
        let (result, value) = (value.clone().map(drop), value.ok().flatten());
        let computed = computed.filter(|_| value.is_some());
        self.settings.push(Setting { key, span, value, computed, depth: 0 });
        result
    }

    fn add_level(&mut self, name: &Ident, level: Level, out: &mut Diagnostics) {
        match Lint::ALL.iter().find(|lint| name == lint.name()) {
            None => out.error(name.span(), keys::unknown_lint(&name.to_string())),
            Some(lint) if self.levels.iter().any(|(other, _)| other == lint) => {
                out.error(name.span(), format_args!("`{name}` is given a level twice"));
            }
            Some(Lint::DryRun) if level == Level::Warn => {
                out.error(name.span(), "`dry_run` cannot warn, so it takes only `allow` or `deny`");
            }
            Some(&lint) => self.levels.push((lint, level)),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.key.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value.as_ref()
    }

    pub fn remove(&mut self, name: &str) {
        self.settings.retain(|setting| setting.key.name != name);
    }

    /// This attribute with the keys of `inner` in place of its own.
    pub fn refined_by(mut self, inner: Attr) -> Attr {
        for name in inner.settings.iter().map(|setting| setting.key.name) {
            self.remove(name);
            keys::displaced_by(name).iter().for_each(|other| self.remove(other));
        }
        self.levels.retain(|(lint, _)| inner.levels.iter().all(|(other, _)| other != lint));
        self.settings.extend(inner.settings);
        self.levels.extend(inner.levels);
        Attr { is_broken: self.is_broken || inner.is_broken, ..self }
    }

    /// Reports the keys that only a kernel's signature can have.
    pub fn refuse_signature_keys(&mut self, out: &mut Diagnostics) {
        for computed in self.settings.iter_mut().filter_map(|setting| setting.computed.take()) {
            let help =
                "write the range alone, and choose from it with `Plan::with_block` or `Plan::with_smem`";
            out.error(At::of(&computed), format!("`EXPRESSION in RANGE` {ONLY_THERE}\n  = help: {help}"));
        }
        if let Some(list) = self.value("name").filter(|name| type_list(name).is_some()) {
            let help = "write a pattern such as `\"add_*\"`";
            out.error(At::of(list), format!("a name for each type {ONLY_THERE}; {help}"));
            self.remove("name");
        }
        self.settings.retain(|Setting { key, span, .. }| {
            if let Some(why) = key.signature_only {
                out.error(*span, format!("`{}` {ONLY_THERE}: {why}", key.name));
            }
            key.signature_only.is_none()
        });
    }

    /// The path of the runtime's `__private` module.
    pub fn runtime(&self, out: &mut Diagnostics) -> Path {
        let (own, depth) = (self.value("crate").map(peeled), self.get("crate").map_or(0, |key| key.depth));
        let path = own.and_then(|own| {
            let path = syn::parse2(rebased(quote!(#own::__private), depth));
            path.map_err(|_| out.error(At::of(own), "`crate` takes a path, such as `::launch_config`")).ok()
        });
        path.unwrap_or_else(|| syn::parse_quote!(::launch_config::__private))
    }
}

/// The arguments of an attribute that says the same.
impl ToTokens for Attr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for Setting { key, span, value, computed, .. } in &self.settings {
            let (name, computed) =
                (Ident::new(key.name, *span), computed.as_ref().map(|computed| quote!(#computed in)));
            let value = value.as_ref().map(|value| quote!(= #computed #value));
            tokens.extend(quote!(#name #value,));
        }
        for (lint, level) in &self.levels {
            let [lint, level] = [lint.name(), level.name()].map(|name| Ident::new(name, Span::call_site()));
            tokens.extend(quote!(#level(#lint),));
        }
    }
}

/// One or more names in parentheses.
fn lint_names(input: ParseStream<'_>) -> Option<Punctuated<Ident, Token![,]>> {
    let group: Group = input.peek(token::Paren).then(|| input.parse().ok())??;
    Punctuated::parse_terminated.parse2(group.stream()).ok().filter(|names| !names.is_empty())
}

fn parse_value(key: KeyInfo, span: Span, input: ParseStream<'_>) -> Parsed<Option<Expr>> {
    let expected = |span| (span, format!("`{0}` needs a value, as in `{0} = {1}`", key.name, key.example));
    match input.parse::<Token![=]>() {
        Ok(_) if input.is_empty() || input.peek(Token![,]) => return Err(expected(span)),
        Ok(_) => {}
        Err(_) if key.number.is_some_and(|key| key.form() == Form::Flag) => return Ok(None),
        Err(_) if key.name == "requires" && input.peek(token::Paren) => {}
        Err(_) => return Err(expected(span)),
    }
    let start = input.span();
    if key.name == "name"
        && let Ok(TokenTree::Group(list)) = input.fork().parse()
        && list.delimiter() == Delimiter::Bracket
    {
        let list = input.parse::<TokenTree>().into_iter().collect::<TokenStream>();
        let expected = "expected a list of names, or a name for each type as in `name = [f32 => \"add_f32\", f64 => \"add_f64\"]`";
        let list = syn::parse2(list.clone()).unwrap_or(Expr::Verbatim(list));
        let is_a_list = name_list(&list).is_some() || type_list(&list).is_some();
        return if is_a_list { Ok(Some(list)) } else { Err((start, expected.into())) };
    }
    expression(input)
        .map(Some)
        .map_err(|_| (start, format!("the value of `{}` is not an expression", key.name)))
}

/// What follows `in`.
fn parse_range(key: KeyInfo, keyword: Span, input: ParseStream<'_>) -> Parsed<Option<Expr>> {
    let range =
        expression(input).ok().filter(|range| matches!(peeled(range), Expr::Range(_) | Expr::Match(_)));
    match (key.number.and_then(Key::as_range), range) {
        (None, _) => Err((keyword, "only `block` and `smem` can be computed from the parameters".into())),
        (_, None) => {
            Err((keyword, format!("`in` needs the range that `{}` can have, such as `32..=1024`", key.name)))
        }
        (_, range) => Ok(range),
    }
}

/// The entries of `name = ["add_f32", "add_f64"]`.
pub fn name_list(value: &Expr) -> Option<Vec<&Expr>> {
    let Expr::Array(list) = peeled(value) else { return None };
    Some(Vec::from_iter(&list.elems)).filter(|names| !names.is_empty())
}

/// Each name in the value of `name`, whichever form it has.
pub fn each_name(value: &Expr) -> Vec<Expr> {
    match type_list(value) {
        Some(entries) => entries.into_iter().map(|(_, name)| name).collect(),
        None => name_list(value).unwrap_or(vec![value]).into_iter().cloned().collect(),
    }
}

/// The entries of `name = [f32 => "add_f32", …]`.
pub fn type_list(value: &Expr) -> Option<Vec<(Type, Expr)>> {
    let entry = |input: ParseStream<'_>| {
        Ok((input.parse()?, input.parse::<Token![=>]>().and_then(|_| input.parse())?))
    };
    let list = |input: ParseStream<'_>| {
        let content;
        syn::bracketed!(content in input);
        content.parse_terminated(entry, Token![,])
    };
    let Expr::Verbatim(tokens) = value else { return None };
    Some(Vec::from_iter(list.parse2(tokens.clone()).ok()?)).filter(|entries| !entries.is_empty())
}

/// Consumes input only if it succeeds.
fn expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    let fork = input.fork();
    let expr = fork.parse()?;
    input.advance_to(&fork);
    Ok(expr)
}
