//! Follows a builder from `launch_builder` through its `.arg`s to its launch.

use super::declared::Declared;
use super::walk::attributes;
use crate::parse::diagnostics::At;
use crate::parse::step::peeled;
use crate::parse::tokens::{self, is_cfg};
use launch_config_arch::check::types::Given;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, ExprMethodCall, Ident, Pat, Signature, Stmt};

const BUILDERS: [&str; 2] = ["launch_builder", "checked_builder"];
const LAUNCHES: [&str; 2] = ["launch", "launch_cooperative"];

pub enum Chain {
    Followed(Followed),
    /// With the place where the arguments leave the straight line.
    Lost(At),
}

pub struct Followed {
    /// The variable that holds the builder, if there is one. No other variable of the function has its name.
    pub variable: Option<Ident>,
    pub args: Vec<Arg>,
    pub launch_at: At,
    /// The `cfg`s that it stands under.
    pub cfgs: Vec<Attribute>,
}

pub struct Arg {
    pub at: At,
    /// What it passes and how to call that, where the function's own text tells.
    pub known: Option<(Given, String)>,
}

/// `None` unless the function has exactly one builder.
pub fn read(sig: Option<&Signature>, block: &Block) -> Option<Chain> {
    let Names { methods, others } = Names::of(|names| names.visit_block(block));
    let mut builders =
        methods.into_iter().chain(others).filter(|name| BUILDERS.contains(&name.to_string().as_str()));
    let (builder, None) = (builders.next()?, builders.next()) else { return None };
    let mut finder = Finder { declared: Declared::new(sig, block), cfgs: Vec::new(), chain: None };
    finder.visit_block(block);
    // Its launch compares the arguments itself, in a debug build.
    match finder.chain.unwrap_or(Chain::Lost(builder.span().into())) {
        Chain::Lost(_) if builder == "checked_builder" => None,
        chain => Some(chain),
    }
}

/// The `.arg`s of `start.arg(a).arg(b)`, if `start` is the builder or the variable that holds it.
pub fn links<'a>(expr: &'a Expr, variable: Option<&Ident>) -> Option<Vec<&'a Expr>> {
    match peeled(expr) {
        Expr::Path(path) if variable.is_some_and(|name| path.path.is_ident(name)) => Some(Vec::new()),
        Expr::MethodCall(call) if BUILDERS.iter().any(|name| call.method == name) => Some(Vec::new()),
        Expr::MethodCall(call) if call.method == "record_kernel_launch" => links(&call.receiver, variable),
        Expr::MethodCall(call) if call.method == "arg" && call.args.len() == 1 && call.attrs.is_empty() => {
            Some([links(&call.receiver, variable)?, vec![call.args.first()?]].concat())
        }
        _ => None,
    }
}

fn is_launch(call: &ExprMethodCall) -> bool {
    LAUNCHES.iter().any(|name| call.method == name)
}

struct Finder {
    declared: Declared,
    cfgs: Vec<Attribute>,
    chain: Option<Chain>,
}

impl Finder {
    fn followed(&self, variable: Option<&Ident>, args: &[&Expr], launch_at: At) -> Chain {
        let args = args.iter().map(|&arg| Arg { at: At::of(arg), known: self.declared.passed_by(arg) });
        Chain::Followed(Followed {
            variable: variable.cloned(),
            args: args.collect(),
            launch_at,
            cfgs: self.cfgs.clone(),
        })
    }

    fn under(&mut self, attrs: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.cfgs.len();
        self.cfgs.extend(attrs.iter().filter(|attr| is_cfg(attr)).cloned());
        visit(self);
        self.cfgs.truncate(outer);
    }
}

impl<'a> Visit<'a> for Finder {
    fn visit_block(&mut self, block: &'a Block) {
        for (index, stmt) in block.stmts.iter().enumerate() {
            let Stmt::Local(local) = stmt else { continue };
            let pat = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
            if let (Pat::Ident(name), Some(args)) =
                (pat, local.init.as_ref().and_then(|init| links(&init.expr, None)))
            {
                let mut line = Line { variable: &name.ident, args, launch_at: None };
                self.chain = Some(match (line.follow(&block.stmts[index + 1..]), line.launch_at) {
                    (Ok(()), Some(launch_at)) if self.declared.is_bound_once(&name.ident) => {
                        self.followed(Some(&name.ident), &line.args, launch_at)
                    }
                    (lost, _) => Chain::Lost(lost.err().unwrap_or(name.ident.span().into())),
                });
            }
        }
        visit::visit_block(self, block);
    }

    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        match links(&call.receiver, None).filter(|_| is_launch(call)) {
            Some(args) => self.chain = Some(self.followed(None, &args, call.method.span().into())),
            None => visit::visit_expr_method_call(self, call),
        }
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let attrs = match stmt {
            Stmt::Local(local) => local.attrs.clone(),
            Stmt::Expr(expr, _) => attributes(expr),
            _ => return,
        };
        self.under(&attrs, |finder| visit::visit_stmt(finder, stmt));
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.under(&arm.attrs, |finder| visit::visit_arm(finder, arm));
    }
}

/// Whether the body tests a generic parameter, so that some of its instances may never reach the launch.
pub fn may_branch_on(generics: &[String], block: &Block) -> bool {
    let names = Vec::from_iter(tokens::idents(block.to_token_stream()).iter().map(Ident::to_string));
    names.iter().any(|name| generics.contains(name) || name == "Self")
        && names
            .iter()
            .any(|name| ["if", "match", "ensure"].contains(&name.as_str()) || name.starts_with("assert"))
}

/// The names in some code, but for those of fields. Printing the code to search its tokens would be far slower.
#[derive(Default)]
struct Names {
    methods: Vec<Ident>,
    others: Vec<Ident>,
}

impl Names {
    fn of(visit: impl FnOnce(&mut Names)) -> Names {
        let mut names = Names::default();
        visit(&mut names);
        names
    }
}

impl Visit<'_> for Names {
    fn visit_ident(&mut self, name: &Ident) {
        self.others.push(name.clone());
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        self.visit_expr(&call.receiver);
        self.methods.push(call.method.clone());
        call.args.iter().for_each(|arg| self.visit_expr(arg));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.others.extend(tokens::idents(call.tokens.clone()));
    }

    fn visit_member(&mut self, _: &syn::Member) {}
}

/// The statements after the `let` of a builder.
struct Line<'a> {
    variable: &'a Ident,
    args: Vec<&'a Expr>,
    launch_at: Option<At>,
}

impl<'a> Line<'a> {
    /// The error is the statement that leaves the line.
    fn follow(&mut self, stmts: &'a [Stmt]) -> Result<(), At> {
        for stmt in stmts {
            let mut mentions = Names::of(|names| names.visit_stmt(stmt)).others;
            mentions.retain(|name| name == self.variable);
            let (Some(first_use), uses) = (mentions.first(), mentions.len()) else { continue };
            let mut launches = Launches { variable: self.variable, found: Vec::new() };
            launches.visit_stmt(stmt);
            let pushed = if let Stmt::Expr(expr, _) = stmt { links(expr, Some(self.variable)) } else { None };
            match (stmt, pushed, launches.found.as_slice()) {
                (_, Some(args), _) if uses == 1 && self.launch_at.is_none() => self.args.extend(args),
                // With arguments of its own, a launch must be the only one.
                (_, _, [(at, args)]) if uses == 1 && (args.is_empty() || self.launch_at.is_none()) => {
                    self.args.extend(args);
                    self.launch_at.get_or_insert(*at);
                }
                (_, _, found) if uses == found.len() && found.iter().all(|(_, args)| args.is_empty()) => {
                    self.launch_at = self.launch_at.or(found.first().map(|&(at, _)| at));
                }
                (
                    Stmt::Expr(
                        Expr::Unsafe(syn::ExprUnsafe { attrs, block, .. })
                        | Expr::Block(syn::ExprBlock { attrs, block, .. }),
                        _,
                    ),
                    ..,
                ) if attrs.is_empty() => self.follow(&block.stmts)?,
                _ => return Err(first_use.span().into()),
            }
        }
        Ok(())
    }
}

/// Each launch of the variable, with the arguments in front of it.
struct Launches<'a> {
    variable: &'a Ident,
    found: Vec<(At, Vec<&'a Expr>)>,
}

impl<'a> Visit<'a> for Launches<'a> {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        match links(&call.receiver, Some(self.variable)).filter(|_| is_launch(call)) {
            Some(args) => self.found.push((call.method.span().into(), args)),
            None => visit::visit_expr_method_call(self, call),
        }
    }
}
