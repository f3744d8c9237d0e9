//! The macros behind [`cl-info`](https://docs.rs/cl-info)'s spec file, and an implementation detail
//! of that crate. `docs/internals/spec-file.md` in the repository describes what they accept.
//!
//! Each parses its item (`item`, `attr`, `ast`), checks what syntax alone can tell (`valid`), and writes code
//! (`expand`) that has the compiler check the rest. That code expects the bindings in scope as `c`.

mod ast;
mod attr;
mod expand;
mod item;
mod manual;
mod valid;

use item::Item;
use proc_macro::TokenStream;

fn run(
    arguments: TokenStream,
    item: TokenStream,
    expand: fn(proc_macro2::TokenStream, Item) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let expanded = syn::parse(item).and_then(|item| expand(arguments.into(), item));
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// A family of info parameters: becomes a module of keys, a table and getters.
#[proc_macro_attribute]
pub fn params(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::params)
}

/// The keys of one kind of property list: become a newtype as for [`codes`](macro@codes). Each
/// variant with fields also becomes a typed, zero-terminated array.
#[proc_macro_attribute]
pub fn properties(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::properties)
}

/// A C bitfield: becomes a `bitflags` type that keeps unknown bits.
#[proc_macro_attribute]
pub fn flags(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::flags)
}

/// Constants that a driver returns: become a newtype that keeps unknown values.
#[proc_macro_attribute]
pub fn codes(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::codes)
}

/// Constants that only the program chooses from: stay a Rust enum.
#[proc_macro_attribute]
pub fn choice(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::choice)
}

/// A C struct: stays a Rust struct, and gains its layout.
#[proc_macro_attribute]
pub fn record(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(arguments, item, expand::record)
}

/// A page of the manual as a string, with links that work in rustdoc. The path starts at the folder of the
/// calling crate's `Cargo.toml`.
#[proc_macro]
pub fn manual_page(path: TokenStream) -> TokenStream {
    let path = syn::parse_macro_input!(path as syn::LitStr);
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    match std::fs::read_to_string(std::path::Path::new(&folder).join(path.value())) {
        Ok(page) => quote::ToTokens::to_token_stream(&manual::for_rustdoc(&page)).into(),
        Err(error) => syn::Error::new(path.span(), error).into_compile_error().into(),
    }
}
