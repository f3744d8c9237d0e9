//! The code that each macro writes.

mod params;
mod properties;
mod types;

pub use params::params;
pub use properties::properties;
pub use types::{choice, codes, flags, record};

use crate::ast::Entry;
use crate::valid;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::fmt::Display;

/// Statements for a constant that fail the build unless `ty` stands for the entry's C type,
/// by name and by width.
fn type_checks(entry: &Entry, ty: &TokenStream, shape: &TokenStream) -> TokenStream {
    let c_type = &entry.cl.c_type;
    let (element, is_array, base) = (&c_type.element, c_type.is_array, &c_type.base);
    let span = entry.ty.span();
    let sized = if c_type.is_pointer {
        quote_spanned!(span=> usize)
    } else {
        quote_spanned!(span=> c::#base)
    };
    let mismatch = valid::mismatch(entry);
    let resized =
        format!("`{element}` no longer has the width that {} is read with", entry.cl.constant.name);
    quote_spanned! {span=>
        let shape = &#shape;
        require(represents(<#ty as Codec>::C_TYPES, shape, #element, #is_array), #mismatch);
        require(shape.element_size(Layout::HOST) == size_of::<#sized>(), #resized);
    }
}

/// Lets a search of the docs for `c_name` find the item `name`. An item cannot be its own alias.
fn search_alias(c_name: &dyn Display, name: &dyn Display) -> Option<TokenStream> {
    let c_name = c_name.to_string();
    (c_name != name.to_string()).then(|| quote!(#[doc(alias = #c_name)]))
}

/// Says in the docs when an entry applies.
fn availability(entry: &Entry) -> String {
    let cl = &entry.cl;
    let version = cl.since.map(|(major, minor)| format!("OpenCL {major}.{minor}"));
    let sources: Vec<String> =
        version.into_iter().chain(cl.needs.iter().map(|name| format!("`{name}`"))).collect();
    let mut text = format!("{}\n\n`{}`", entry.doc, cl.constant.name);
    if !sources.is_empty() {
        text += &format!(", from {}", sources.join(" or "));
    }
    text += if cl.private { ", private to one vendor's driver." } else { "." };
    if cl.has("beta") {
        text += " **Unstable:** the extension is in beta, and may change.";
    }
    text
}
