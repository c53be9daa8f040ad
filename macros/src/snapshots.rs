//! Expands each input in `snapshots/`, and compares the result with the `.expanded` file beside it.
//! `UPDATE_EXPECT=1 cargo test` rewrites those files; read what changes in them.

use quote::ToTokens;
use std::path::Path;

/// The input is a use of `args!`, or one item whose first attribute is `#[launch_config(..)]`.
fn expanded(input: &str) -> String {
    let mut tokens = input.parse::<proc_macro2::TokenStream>().unwrap().into_iter();
    let expansion = match syn::parse_str::<syn::Macro>(input) {
        Ok(call) => format!("fn f() {{ {}; }}", crate::expand::args::expand(call.tokens)),
        Err(_) => {
            let attribute = proc_macro2::TokenStream::from_iter(tokens.by_ref().take(2));
            let attribute =
                syn::parse::Parser::parse2(syn::Attribute::parse_outer, attribute).unwrap().remove(0);
            let args = attribute.meta.require_list().unwrap().tokens.to_token_stream();
            crate::expand::expand(args, tokens.collect()).to_string()
        }
    };
    // A tracked file is named by its absolute path, whose length must not decide where lines break.
    let (package, root) =
        (env!("CARGO_MANIFEST_DIR"), Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    let expansion = expansion.replace(package, "$CRATE").replace(root.to_str().unwrap(), "$ROOT");
    prettyplease::unparse(&syn::parse_file(&expansion).unwrap())
}

#[test]
fn each_expansion_is_as_recorded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let mut inputs = 0;
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let input = std::fs::read_to_string(&path).unwrap();
        if path.extension().unwrap() == "rs" && (cfg!(feature = "lock") || !input.contains("from = ")) {
            expect_test::expect_file![path.with_extension("expanded")].assert_eq(&expanded(&input));
            inputs += 1;
        }
    }
    assert!(inputs >= 9);
}
