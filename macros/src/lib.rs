use proc_macro::TokenStream;
#[proc_macro_attribute]
pub fn launch_config(_: TokenStream, i: TokenStream) -> TokenStream {
    i
}
