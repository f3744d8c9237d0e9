//! `#[params]`: keys, metadata rows, the lookup by number, and getters.

use super::{availability, search_alias, type_checks};
use crate::ast::{self, Entry, short_name, snake_case};
use crate::attr::Header;
use crate::item::Item;
use crate::valid;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Ident, Result};

pub fn params(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let header: Header = syn::parse2(arguments)?;
    let (family, doc) = (snake_case(&item.name), item.attributes.doc(&item.name)?);
    let module = Ident::new(&family, item.name.span());
    let entries = ast::entries(&item.members)?;
    valid::entries(&entries, &header.prefix)?;

    let count = entries.len();
    let indexed = || entries.iter().enumerate();
    let rows = indexed().map(|(index, entry)| row(&family, index, entry));
    let checked = indexed().filter(|_| cfg!(feature = "checks"));
    let checks = checked.map(|(index, entry)| checks(index, entry));
    let keys = indexed().map(|(index, entry)| keys(index, entry, &header.prefix));
    let arms = indexed().map(|(index, entry)| {
        let number = entry.cl.constant.value();
        quote!(#number => #index,)
    });
    let getters = header.getters.then(|| getter_macros(&module, &entries, &header.prefix));

    Ok(quote! {
        #[doc = #doc]
        pub mod #module {
            use super::*;
            #[allow(unused_imports)]
            use ::cl_core::{Key, Layout, Param, private::{Codec, ParamRow, represents, require}};

            /// Marks the keys of this family.
            #[derive(Debug)]
            pub enum Family {}

            impl ::cl_core::Family for Family {
                const PARAMS: &'static [Param] = &TABLE;

                #[inline]
                fn index_of(number: u32) -> Option<usize> {
                    index_of(number)
                }
            }

            static TABLE: [Param; #count] = [#(#rows),*];

            #[inline]
            #[allow(unreachable_patterns, non_upper_case_globals)]
            const fn index_of(number: u32) -> Option<usize> {
                Some(match number {
                    #(#arms)*
                    _ => return None,
                })
            }

            #(#checks)*
            #(#keys)*
        }
        #getters
    })
}

/// The type behind an entry's key: objects are handles there.
fn key_type(entry: &Entry) -> TokenStream {
    let outer = &entry.ty.name;
    match (entry.object(), &entry.ty.inner) {
        (None, _) => entry.ty.to_token_stream(),
        (Some(_), None) => quote!(::cl_core::Handle),
        (Some(_), Some(_)) => quote!(#outer<::cl_core::Handle>),
    }
}

fn shape(entry: &Entry) -> TokenStream {
    match (&entry.cl.split, &entry.ty.inner) {
        (Some(separator), _) => quote!(::cl_core::Shape::Words(#separator)),
        (_, Some(element)) if entry.cl.terminated => {
            quote!(::cl_core::Shape::Terminated(&<#element as Codec>::SHAPE))
        }
        _ if entry.cl.verbatim => quote!(::cl_core::Shape::Verbatim),
        _ => {
            let ty = key_type(entry);
            quote!(<#ty as Codec>::SHAPE)
        }
    }
}

fn row(family: &str, index: usize, entry: &Entry) -> TokenStream {
    let Entry { doc, group, cl, .. } = entry;
    let (name, number) = (cl.constant.name.to_string(), cl.constant.value());
    let (getter, c_type, rust_type) =
        (entry.name.to_string(), &cl.c_type.text, entry.ty.to_string());
    let (shape, needs, switches) = (shape(entry), &cl.needs, &cl.switches);
    let aliases = cl.aliases.iter().map(Ident::to_string);
    let from_the_start = (needs.is_empty() && !cl.private).then_some((1, 0));
    let since = cl
        .since
        .or(from_the_start)
        .map(|(major, minor)| quote!(since: Some(::cl_core::Version::new(#major, #minor, 0)),));
    let unit = cl.unit.as_ref().map(|unit| quote!(unit: Some(::cl_core::Unit::#unit),));
    let minimums = cl.minimums.iter().map(|minimum| {
        let ((major, minor), full) = (cl.start_of(minimum), &minimum.full);
        let embedded = minimum.embedded.as_ref().unwrap_or(full);
        let given = minimum.given.as_ref().map_or(quote!(None), |name| quote!(Some(c::#name)));
        quote! {
            ::cl_core::private::Minimum {
                since: ::cl_core::Version::new(#major, #minor, 0),
                full: #full, embedded: #embedded, given: #given,
            }
        }
    });
    let minimums = (!cl.minimums.is_empty()).then(|| quote!(minimums: &[#(#minimums),*],));
    quote! {
        ParamRow {
            family: #family, name: #name, aliases: &[#(#aliases),*], number: #number, index: #index,
            getter: #getter, c_type: #c_type, rust_type: #rust_type, shape: #shape, doc: #doc,
            group: #group, extensions: &[#(#needs),*], #since #unit #minimums #(#switches: true,)*
            ..ParamRow::BLANK
        }.into_param()
    }
}

fn checks(index: usize, entry: &Entry) -> TokenStream {
    let types = type_checks(entry, &key_type(entry), &shape(entry));
    let (name, number) = (&entry.cl.constant.name, entry.cl.constant.value());
    let repeated = format!("{name} has the number of an earlier entry: make it an `alias` there");
    let unique = quote_spanned! {name.span()=>
        require(if let Some(#index) = index_of(#number) { true } else { false }, #repeated);
    };
    quote! {
        #[allow(clippy::all)]
        const _: () = { #types #unique };
    }
}

/// One name of an entry.
struct Name<'a> {
    in_c: &'a Ident,
    /// In upper case, without its prefix.
    short: String,
    doc: String,
}

fn names<'a>(entry: &'a Entry, prefix: &str) -> Vec<Name<'a>> {
    if entry.cl.has("manual") {
        return Vec::new();
    }
    let name = &entry.cl.constant.name;
    let short = entry.name.to_string().to_ascii_uppercase();
    let mut names = vec![Name { in_c: name, short, doc: availability(entry) }];
    names.extend(entry.cl.aliases.iter().map(|alias| Name {
        in_c: alias,
        short: short_name(alias, prefix),
        doc: format!("`{alias}`: another name for `{name}`."),
    }));
    names
}

fn keys(index: usize, entry: &Entry, prefix: &str) -> TokenStream {
    let ty = key_type(entry);
    let key = |Name { in_c, short, doc }| {
        let (name, alias) = (Ident::new(&short, entry.name.span()), search_alias(in_c, &short));
        quote!(#[doc = #doc] #alias pub const #name: Key<Family, #ty> = Key::new(&TABLE, #index);)
    };
    names(entry, prefix).into_iter().map(key).collect()
}

/// Macros for the objects' modules to call inside `impl` blocks, so that the spec imports no object.
/// Getters that return objects stand apart, as a recorded device has none to give.
fn getter_macros(module: &Ident, entries: &[Entry], prefix: &str) -> TokenStream {
    let one_macro = |name: Ident, objects: bool| {
        let chosen = entries.iter().filter(|entry| entry.object().is_some() == objects);
        let getters = chosen.map(|entry| getters(module, entry, prefix));
        quote! {
            #[allow(unused_macros)]
            macro_rules! #name { () => { #(#getters)* }; }
            #[allow(unused_imports)]
            pub(crate) use #name;
        }
    };
    let mut macros = one_macro(format_ident!("{module}_getters"), false);
    macros.extend(one_macro(format_ident!("{module}_object_getters"), true));
    macros
}

fn getters(module: &Ident, entry: &Entry, prefix: &str) -> TokenStream {
    let ty = &entry.ty;
    let (outer, inner) = (ty.name.to_string(), ty.inner.as_deref());
    let (method, output) = match (outer.as_str(), entry.object()) {
        ("Vec", Some(_)) => ("objects", quote!(#ty)),
        ("Option", Some(_)) => ("optional_object", quote!(#ty)),
        (_, Some(_)) => ("object", quote!(#ty)),
        _ if entry.cl.has("changes") => ("fresh", quote!(#ty)),
        ("String", _) => ("text", quote!(&str)),
        ("Vec", _) => ("slice", quote!(&[#inner])),
        ("Option", _) if inner.is_some_and(|inner| inner.name == "Partition") => {
            ("optional", quote!(Option<&#inner>))
        }
        ("Extensions" | "VersionText" | "Pairs", _) => ("borrowed", quote!(&#ty)),
        _ => ("copied", quote!(#ty)),
    };
    let method = format_ident!("{method}");
    let getter = |Name { in_c, short, doc }| {
        let (key, getter) =
            (format_ident!("{short}"), format_ident!("{}", short.to_ascii_lowercase()));
        let alias = search_alias(in_c, &getter);
        quote! {
            #[doc = #doc]
            #alias
            #[inline]
            pub fn #getter(&self) -> crate::Result<#output> {
                crate::query::Query::#method(self, crate::spec::#module::#key)
            }
        }
    };
    names(entry, prefix).into_iter().map(getter).collect()
}
