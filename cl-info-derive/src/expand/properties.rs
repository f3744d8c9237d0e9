//! `#[properties]`: list types with a typed key for each entry, and the type of all their keys.

use super::{availability, search_alias, type_checks};
use crate::ast::{self, Entry, short_name};
use crate::attr::{Constant, Header};
use crate::item::{Item, Member};
use crate::valid;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, Result};

pub fn properties(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let header: Header = syn::parse2(arguments.clone())?;
    let (mut lists, mut keys) = (TokenStream::new(), Vec::<Constant>::new());
    for variant in &item.members {
        let entries = ast::entries(&variant.fields)?;
        if entries.is_empty() {
            keys.push(variant.constant());
            continue;
        }
        lists.extend(list(&header, variant, &entries)?);
        for Entry { cl, .. } in entries {
            // Lists may share a key.
            if keys.iter().all(|key| key.name != cl.constant.name) {
                keys.push(cl.constant);
            }
        }
    }
    let keys = super::types::codes_of(arguments, &item, &keys)?;
    Ok(quote!(#keys #lists))
}

fn list(header: &Header, variant: &Member, entries: &[Entry]) -> Result<TokenStream> {
    let (c_word, word) = (header.c_type()?, super::types::integer(header)?);
    let (list, doc) = (&variant.name, variant.attributes.doc(&variant.name)?);
    valid::entries(entries, &header.prefix)?;

    let capacity = 2 * entries.len() + 1;
    let rows = entries.iter().map(|entry| {
        let (ty, needs) = (&entry.ty, &entry.cl.needs);
        let (name, number) = (entry.cl.constant.name.to_string(), entry.cl.constant.value());
        quote!(Row { name: #name, number: #number as u64, shape: <#ty as Codec>::SHAPE, extensions: &[#(#needs),*] })
    });
    let keys = entries.iter().enumerate().map(|(index, entry)| {
        let (ty, doc) = (&entry.ty, availability(entry));
        let key = Ident::new(&short_name(&entry.cl.constant.name, &header.prefix), entry.name.span());
        let alias = search_alias(&entry.cl.constant.name, &key);
        quote!(#[doc = #doc] #alias pub const #key: Property<#list, #ty> = Property::new(&Self::ROWS[#index]);)
    });
    let checks = entries.iter().enumerate().map(|(index, entry)| {
        let (ty, name) = (&entry.ty, &entry.cl.constant.name);
        let types = type_checks(entry, &ty.to_token_stream(), &quote!(<#ty as Codec>::SHAPE));
        let repeated = format!("{name} has the number of an earlier entry");
        let earlier = 0..index;
        let rest = quote_spanned! {name.span()=>
            require(shape.is_scalar(), "a property's value is one word");
            #(require(#list::ROWS[#earlier].number != #list::ROWS[#index].number, #repeated);)*
        };
        quote!(const _: () = { #types #rest };)
    });

    Ok(quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct #list(pub(crate) ::cl_core::properties::Array<#word, #capacity>);

        #[allow(clippy::unnecessary_cast)]
        const _: () = {
            use ::cl_core::properties::{Array, Property, Row, to_word};
            use ::cl_core::private::{Codec, represents, require};
            use ::cl_core::{Info, Layout};

            require(size_of::<c::#c_word>() == size_of::<#word>(), "the list's C type changed width");
            #(#checks)*

            impl #list {
                pub(crate) const ROWS: &'static [Row] = &[#(#rows),*];
                #(#keys)*

                /// The empty list.
                pub const fn new() -> Self {
                    Self(Array::EMPTY)
                }

                /// The list with `key` set to `value`, in place of any earlier value.
                #[must_use]
                pub fn with<T: Info>(mut self, key: Property<Self, T>, value: T) -> Self {
                    self.0.set(key.row().number, to_word(&value));
                    self
                }

                /// The value of `key`, if it is set.
                pub fn get<T: Info>(&self, key: Property<Self, T>) -> Option<T> {
                    self.0.get(key.row())
                }

                /// The list as C takes it: keys and values in turn, then a zero.
                pub fn as_slice(&self) -> &[#word] {
                    self.0.as_slice()
                }
            }

            impl Default for #list {
                fn default() -> Self {
                    Self::new()
                }
            }

            impl ::std::fmt::Display for #list {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    self.0.write(Self::ROWS, f)
                }
            }

            impl ::std::fmt::Debug for #list {
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    self.0.write(Self::ROWS, f)
                }
            }
        };
    })
}
