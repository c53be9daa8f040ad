//! Judges an attribute or a site: here as far as its numbers are known, and in const evaluation for the rest.

use crate::num::{Stage, variant};
use crate::output::{At, Output};
use crate::setup::{Entry, Setup, entries_code, with_numbers};
use launch_config_arch::check::{Case, Cause, Finding, Key, Level, Lint, Place, WHOLE};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

const ALL_PARTS: u8 = WHOLE | (WHOLE - 1);

pub struct Check<'a> {
    pub setup: &'a Setup,
    pub entries: Vec<Entry>,
    /// The keys whose findings to report.
    pub keys: Vec<Key>,
    pub levels: Vec<(Lint, Level)>,
    pub cap: Level,
    pub place: Place,
}

impl<'a> Check<'a> {
    /// The check of the attribute itself.
    pub fn of(setup: &'a Setup) -> Check<'a> {
        Check {
            setup,
            entries: setup.entries.clone(),
            keys: setup.entries.iter().map(|entry| entry.key).chain([Key::Targets]).collect(),
            levels: setup.levels.clone(),
            cap: setup.cap,
            place: Place::Straight,
        }
    }

    pub fn run(&self, out: &mut Output) {
        let found = self.with_case(|case| {
            let verdict = case.judge();
            let found = Vec::from_iter(
                verdict.findings().iter().copied().filter(|finding| self.keys.contains(&finding.key)),
            );
            found
                .iter()
                .for_each(|finding| self.report(case, finding, self.blame(finding.key, finding.axis), out));
            found
        });
        if !self.setup.targets.is_empty() && self.entries.iter().any(Entry::is_named) {
            self.defer(&found, out);
        }
    }

    /// Reports an `unchecked_site` that only the macro can see.
    pub fn unchecked(&self, cause: Cause, key: Key, at: At, out: &mut Output) {
        self.with_case(|case| {
            case.unchecked(cause, key).iter().for_each(|finding| self.report(case, finding, at, out))
        });
    }

    pub fn with_case<T>(&self, then: impl FnOnce(&Case<'_>) -> T) -> T {
        with_numbers(&self.entries, |entries| {
            then(&Case::new(&self.setup.targets, entries).cap(self.cap).at(self.place).levels(&self.levels))
        })
    }

    fn report(&self, case: &Case<'_>, finding: &Finding, at: At, out: &mut Output) {
        let text = case.message(finding);
        let message = match finding.cause {
            _ if !self.setup.targets.is_empty() => text.as_str(),
            // The targets had an error, so only what holds on every GPU is said, and no fix.
            Cause::Fault(fault) if fault.cc().is_some() => return,
            _ => text.as_str().lines().next().unwrap_or_default(),
        };
        out.finding(at, finding, message);
    }

    fn entry(&self, key: Key) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }

    fn blame(&self, key: Key, axis: Option<usize>) -> At {
        self.entry(key).map_or(self.setup.targets_at, |entry| entry.blame(axis))
    }

    /// Has the compiler run the same rules, for all that has not been `found` yet.
    fn defer(&self, found: &[Finding], out: &mut Output) {
        let is_refused = |key| found.iter().any(|finding| finding.is_error() && finding.key == key);
        let keys = Vec::from_iter(self.keys.iter().copied().filter(|&key| !is_refused(key)));
        let (private, targets) = (&self.setup.private, self.setup.targets_code());
        let named = || self.entries.iter().flat_map(Entry::named);

        let (entries, judged) = (
            entries_code(self.entries.iter(), Stage::Early),
            self.judged(quote!(__TARGETS), quote!(__ENTRIES)),
        );
        let spans = Vec::from_iter(keys.iter().map(|&key| self.blame(key, None)));
        let is_new = out.is_new(format_args!("{spans:?}{entries}{judged}{targets}"));
        let reports = (is_new && named().any(|named| named.early.is_some())).then(|| {
            let (denials, warnings) =
                (keys.iter().flat_map(|&key| self.denials(key, quote!(__JUDGED))), self.warnings(found));
            quote!(#(const _: () = #denials;)* const _: () = { #(#warnings;)* };)
        });
        let early = quote! {
            use #private::{self as __lc, deny as __deny};
            const __TARGETS: &[__lc::Target] = &#targets;
            const __ENTRIES: &[__lc::Entry<'static>] = &#entries;
            const __JUDGED: __lc::Judged<'static> = #judged;
            #reports
        };
        if named().any(|named| named.needs_late) {
            let late = self.late(&keys);
            out.statement(quote!({ #early #late }));
        } else if is_new {
            out.item(quote!(const _: () = { #early };));
        }
    }

    /// Inline `const`s for what the `const` items could not see.
    fn late(&self, keys: &[Key]) -> TokenStream {
        let (entries, judged) = (
            entries_code(self.entries.iter(), Stage::Late),
            self.judged(quote!(__TARGETS), quote!(__entries)),
        );
        // An evaluation ends at its first error, so each named key has its own.
        let (named, literal): (Vec<_>, Vec<_>) =
            keys.iter().partition(|&&key| self.entry(key).is_some_and(Entry::is_named));
        let check = |keys: &[Key]| {
            let denials = keys.iter().flat_map(|&key| self.denials(key, quote!(__judged)));
            quote! {
                const {
                    if !__JUDGED.has_error() {
                        let __entries: &[__lc::Entry<'_>] = &#entries;
                        let __judged = #judged;
                        #(#denials;)*
                    }
                };
            }
        };
        named.chunks(1).chain([literal.as_slice()]).filter(|keys| !keys.is_empty()).map(check).collect()
    }

    fn judged(&self, targets: TokenStream, entries: TokenStream) -> TokenStream {
        let (lints, levels): (Vec<_>, Vec<_>) =
            self.levels.iter().map(|&(lint, level)| (variant(lint), variant(level))).unzip();
        let (cap, place) = (variant(self.cap), variant(self.place));
        quote! {
            __lc::Case::new(#targets, #entries) #(.level(__lc::Lint::#lints, __lc::Level::#levels))*
                .cap(__lc::Level::#cap).at(__lc::Place::#place).judged()
        }
    }

    /// A call for each token of `key` that can be blamed. Its span is the token's, and so the error's.
    fn denials(&self, key: Key, judged: TokenStream) -> Vec<TokenStream> {
        let nums = self.entry(key).map_or(&[][..], Entry::nums);
        let axes = nums.iter().take(3).enumerate().filter(|(_, num)| nums.len() > 1 && num.named().is_some());
        let mut parts = Vec::from_iter(axes.map(|(axis, num)| (1 << axis, num.at)));
        parts.push((parts.iter().fold(ALL_PARTS, |rest, (part, _)| rest & !part), self.blame(key, None)));
        let key = variant(key);
        let call = |(part, at): (u8, At)| {
            let (function, arguments) =
                (Ident::new("__deny", at.start), quote!(&#judged, __lc::Key::#key, #part));
            quote_spanned!(at.end=> #function(#arguments))
        };
        parts.into_iter().map(call).collect()
    }

    fn warnings(&self, found: &[Finding]) -> Vec<TokenStream> {
        let warning = |&lint: &Lint| {
            let is_open = self.with_case(|case| case.level_of(lint)) == Level::Warn
                && found.iter().all(|finding| finding.lint != Some(lint));
            let entries =
                lint.keys().iter().filter(|key| self.keys.contains(key)).filter_map(|&key| self.entry(key));
            let entry = entries.min_by_key(|entry| !entry.is_named()).filter(|_| is_open)?;
            let (function, lint) = (Ident::new(lint.name(), entry.blame(None).start), variant(lint));
            Some(quote!(__lc::Warn::<{ __JUDGED.warns(__lc::Lint::#lint) }>::#function()))
        };
        Lint::ALL.iter().filter_map(warning).collect()
    }
}
