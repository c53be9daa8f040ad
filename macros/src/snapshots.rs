//! Expands each input in `snapshots/`, and compares the result with the `.expanded` file beside it.
//! `UPDATE_EXPECT=1 cargo test` rewrites those files; read what changes in them.

use quote::ToTokens;
use std::path::Path;

/// The input is one item, whose first attribute is `#[launch_config(..)]`.
fn expanded(input: &str) -> String {
    let mut tokens = input.parse::<proc_macro2::TokenStream>().unwrap().into_iter();
    let attribute = proc_macro2::TokenStream::from_iter(tokens.by_ref().take(2));
    let attribute = syn::parse::Parser::parse2(syn::Attribute::parse_outer, attribute).unwrap().remove(0);
    let args = attribute.meta.require_list().unwrap().tokens.to_token_stream();
    let expansion = crate::expand::expand(args, tokens.collect()).to_string();
    // A tracked file is named by its absolute path, whose length must not decide where lines break.
    prettyplease::unparse(&syn::parse_file(&expansion.replace(env!("CARGO_MANIFEST_DIR"), "$CRATE")).unwrap())
}

#[test]
fn each_expansion_is_as_recorded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let mut inputs = 0;
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let input = std::fs::read_to_string(&path).unwrap();
        if path.extension().unwrap() == "rs" && (cfg!(feature = "from-file") || !input.contains("from = ")) {
            expect_test::expect_file![path.with_extension("expanded")].assert_eq(&expanded(&input));
            inputs += 1;
        }
    }
    assert!(inputs >= 9);
}
