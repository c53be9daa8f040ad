//! Questions about a pattern.

use syn::Pat;
use syn::visit::{self, Visit};

/// Whether a pattern has a `mut` name in it, with `ref` or without.
pub fn binds_mutably(pat: &Pat, by_ref: bool) -> bool {
    struct Finder {
        by_ref: bool,
        has_found: bool,
    }

    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.has_found |= name.mutability.is_some() && name.by_ref.is_some() == self.by_ref;
            visit::visit_pat_ident(self, name);
        }
    }

    let mut finder = Finder { by_ref, has_found: false };
    finder.visit_pat(pat);
    finder.has_found
}
