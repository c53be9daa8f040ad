//! From the expressions of an attribute to numbers.

use super::leaf::{Around, Conversion, Leaf};
use super::num::{Entry, Num};
use crate::parse::{
    At, Diagnostics, IntType, Param, Setting, Step, elements, is_in_capitals, literal, peeled, step,
    variables,
};
use launch_config_arch::check::number::{self, Op, UNKNOWN};
use launch_config_arch::check::{Form, Key};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, ExprRange, Ident, Lit, RangeLimits};

// The errors for the `_` that `launch-config declare` prints for what it cannot read from the kernel.
const NO_BLOCK: &str = "is not filled in: the kernel's code does not tell which block it is written for\n  = help: write the threads that its launches use, as in `block = 128` or `block = (16, 16)`";
const NO_SMEM: &str = "is not filled in: the kernel's code does not tell how large its `extern __shared__` array is\n  = help: write its bytes, as in `smem = 1024` or `smem_per_thread = 4`, or `smem = 0` if these launches never touch it";

pub struct Folder<'a> {
    pub around: &'a Around,
    /// The item's parameters, which are run-time values.
    pub params: &'a [String],
    /// The items at the top of its body.
    pub declared: &'a dyn Fn(&str) -> Option<usize>,
}

/// Folds the value of one key.
struct Value<'a> {
    folder: &'a Folder<'a>,
    setting: &'a Setting,
    out: &'a mut Diagnostics,
}

impl Folder<'_> {
    /// `None` for a key that holds no number, and for a flag that is off.
    pub fn entry(&self, setting: &Setting, out: &mut Diagnostics) -> Option<Entry> {
        let key = setting.key.number?;
        let Some(expr) = &setting.value else {
            let number = if key.form() == Form::Flag { 1 } else { UNKNOWN };
            return Some(Entry::known(key, setting.span.into(), number));
        };
        let (mut value, at) = (Value { folder: self, setting, out }, At::of(expr));
        Some(match (key.form(), key.as_range(), peeled(expr)) {
            (_, Some(Key::BlockRange), Expr::Infer(_)) => {
                Entry::new(key, at, vec![value.refuse(at, NO_BLOCK)])
            }
            (_, Some(_), Expr::Infer(_)) => Entry::new(key, at, vec![value.refuse(at, NO_SMEM)]),
            (_, Some(key), Expr::Range(range)) => value.range(key, range, at),
            (Form::Percent, _, expr) => Entry::new(key, at, vec![value.percent(expr, at)]),
            (Form::IndexType, _, expr) => Entry::new(key, at, vec![value.index_type(expr, at)]),
            (Form::Flag, _, Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. })) => {
                flag.value.then(|| Entry::known(key, setting.span.into(), 1))?
            }
            (Form::Flag, ..) => {
                value.refuse(at, "is a flag: write it alone, or with `true` or `false`");
                Entry::known(key, at, 1)
            }
            _ => value.axes(key, expr, at),
        })
    }

    pub fn leaf(&self, expr: &Expr, depth: usize) -> Leaf {
        // What was written outside a module cannot name the generics inside it.
        let around = if depth > 0 { &Around::default() } else { self.around };
        Leaf { depth, ..around.leaf(peeled(expr), self.declared) }
    }

    fn named(&self, expr: &Expr, depth: usize, conversion: Conversion) -> Num {
        Num::leaf(Rc::new(self.leaf(expr, depth)), conversion, At::of(expr))
    }

    /// The entry for a constant that may be a number, a tuple or an array.
    fn whole(&self, key: Key, expr: &Expr, depth: usize) -> Entry {
        Entry::new(key, At::of(expr), vec![self.named(expr, depth, Conversion::Axes)])
    }

    fn parameter_in(&self, expr: &Expr) -> Option<String> {
        variables(expr.to_token_stream()).into_iter().find(|name| self.params.contains(name))
    }
}

/// Folds arithmetic, and gives what is left to `opaque`.
fn fold(expr: &Expr, conversion: Conversion, opaque: &mut dyn FnMut(&Expr, Conversion) -> Num) -> Num {
    let at = At::of(expr);
    let known = |number| Num::known(number, at);
    let mut integer = |operand| fold(operand, Conversion::Integer, opaque);
    match step(expr) {
        Step::Number(number) => known(number),
        Step::Same(inner) => fold(inner, conversion, opaque),
        Step::Binary(op, left, right) => integer(left).apply(op, &integer(right), at),
        Step::Unary(op, inner, right) => integer(inner).apply(op, &known(right), at),
        Step::Cast(inner, ty) => {
            let ((op, bits), cast) = (ty.cast(), Conversion::Cast);
            let inner = if has_float(inner) { opaque(inner, cast) } else { fold(inner, cast, opaque) };
            inner.apply(op, &known(bits), at)
        }
        Step::Opaque => opaque(expr, conversion),
    }
}

/// Such arithmetic is left to the compiler.
fn has_float(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Float(_)),
        Expr::Binary(binary) => has_float(&binary.left) || has_float(&binary.right),
        Expr::Cast(cast) => IntType::of(&cast.ty).is_none(),
        _ => false,
    }
}

impl Value<'_> {
    fn refuse(&mut self, at: At, why: &str) -> Num {
        self.out.error(at, format_args!("`{}` {why}", self.setting.key.name));
        Num::known(UNKNOWN, at)
    }

    fn axes(&mut self, key: Key, expr: &Expr, at: At) -> Entry {
        if let Some(elements) = elements(expr) {
            return Entry::new(key, at, elements.into_iter().map(|element| self.number(element)).collect());
        }
        let may_be_tuple =
            matches!(peeled(expr), Expr::Path(_) | Expr::Field(_) | Expr::Call(_) | Expr::Index(_));
        let num = self.number(expr);
        if may_be_tuple
            && key.bounds().axes() > 1
            && num.is_named()
            && matches!(step(peeled(expr)), Step::Opaque)
        {
            return self.folder.whole(key, expr, self.setting.depth);
        }
        Entry::new(key, at, vec![num])
    }

    fn range(&mut self, key: Key, range: &ExprRange, at: At) -> Entry {
        let start =
            range.start.as_ref().map_or(Num::known(key.bounds().least, at), |start| self.number(start));
        let end = match (range.end.as_deref().map(|end| self.number(end)), range.limits) {
            (None, _) => self.refuse(at, "needs a range with an end, so that there is something to check"),
            (Some(end), RangeLimits::Closed(_)) => end,
            (Some(end), RangeLimits::HalfOpen(_)) => end.apply(Op::Sub, &Num::known(1, at), end.at),
        };
        Entry::new(key, at, vec![start, end])
    }

    fn number(&mut self, expr: &Expr) -> Num {
        fold(expr, Conversion::Integer, &mut |expr, conversion| self.opaque(expr, conversion))
    }

    fn opaque(&mut self, expr: &Expr, conversion: Conversion) -> Num {
        let at = At::of(expr);
        let found = match expr {
            Expr::Lit(_) if matches!(conversion, Conversion::Cast) => None,
            Expr::Lit(literal) => Some(match literal.lit {
                Lit::Str(_) => "a string",
                Lit::Float(_) | Lit::Int(_) => "a float",
                Lit::Bool(_) => "a `bool`",
                _ => "text",
            }),
            Expr::Range(_) => Some("a range"),
            Expr::Tuple(_) | Expr::Array(_) => Some("a list"),
            _ => None,
        };
        if let Some(found) = found {
            return self.refuse(at, &format!("takes an integer, not {found}"));
        } else if let Some(name) = self.folder.parameter_in(expr) {
            let why = format!("must be a constant, but `{name}` is a run-time value");
            let help = "\n  = help: write the range that it can have, and choose from it with `Plan::with_block` or `Plan::with_smem`; on a signature, write `EXPRESSION in RANGE`";
            let takes_a_range = self.setting.key.number.and_then(Key::as_range).is_some();
            return self.refuse(at, &(why + if takes_a_range { help } else { "" }));
        }
        self.folder.named(expr, self.setting.depth, conversion)
    }

    fn percent(&mut self, expr: &Expr, at: At) -> Num {
        let typed = match literal(expr) {
            Some(Lit::Float(float)) => float.base10_digits(),
            Some(Lit::Int(int)) => int.base10_digits(),
            Some(_) => "",
            // It may be a float, which only the compiler can work out.
            None => return self.opaque(expr, Conversion::Percent),
        };
        let number = number::parse_percent(typed).unwrap_or_else(|message| {
            self.out.error(at, message);
            UNKNOWN
        });
        Num::known(number, at)
    }

    fn index_type(&mut self, expr: &Expr, at: At) -> Num {
        match IntType::named(&expr.to_token_stream().to_string()) {
            Some(ty) if ty.bits == 32 => Num::known(ty.max(), at),
            _ => self.refuse(at, "takes `i32` or `u32`; a wider index needs no check"),
        }
    }
}

/// `work`: an expression over a kernel's parameters, of which compile time may know some axes or all.
pub struct Work {
    /// Its axes; or one expression, which may then be a tuple.
    pub axes: Vec<Expr>,
    /// The names of the parameters that it is written in.
    pub names: Vec<Ident>,
    /// What can be checked at compile time. `None` where even the number of axes is not known.
    pub entry: Option<Entry>,
}

impl Work {
    pub fn new(expr: &Expr, params: &[Param], folder: &Folder<'_>, out: &mut Diagnostics) -> Work {
        let listed = elements(expr);
        let mut axes = Vec::from_iter(listed.clone().unwrap_or_else(|| vec![expr]).into_iter().cloned());
        for axis in &mut axes {
            if matches!(peeled(axis), Expr::Lit(literal) if !matches!(literal.lit, Lit::Int(_))) {
                out.error(At::of(axis), "`work` takes an integer, or two or three in a tuple");
                *axis = Expr::Verbatim(quote!(1));
            }
        }
        let is_constant = |expr: &Expr| matches!(expr, Expr::Path(path) if is_in_capitals(path) && folder.parameter_in(expr).is_none());
        let mut opaque = |expr: &Expr, conversion: Conversion| match is_constant(expr) {
            true => folder.named(expr, 0, conversion),
            false => Num::run_time(At::of(expr)),
        };
        let entry = if listed.is_some() || is_one_number(expr, params) {
            let nums = axes.iter().map(|axis| fold(axis, Conversion::Integer, &mut opaque)).collect();
            Some(Entry::new(Key::Work, At::of(expr), nums))
        } else {
            is_constant(peeled(expr)).then(|| folder.whole(Key::Work, expr, 0))
        };
        // Another count of axes is an error of the entry.
        axes.resize(axes.len().clamp(1, 3), Expr::Verbatim(quote!(1)));
        Work { axes, names: params.iter().map(|param| param.name.clone()).collect(), entry }
    }
}

fn is_one_number(expr: &Expr, params: &[Param]) -> bool {
    match peeled(expr) {
        Expr::Path(path) => params.iter().any(|param| path.path.is_ident(&param.name) && param.is_number()),
        Expr::MethodCall(call) if call.method == "len" => true,
        expr => !matches!(step(expr), Step::Opaque),
    }
}
