//! `#[flags]`, `#[codes]`, `#[choice]` and `#[record]`: the types that answers have.

use super::search_alias;
use crate::ast::{self, short_name};
use crate::attr::{Constant, Header};
use crate::item::Item;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Error, Ident, LitInt, Result};

pub fn integer(header: &Header) -> Result<Ident> {
    let c_type = header.c_type()?;
    let missing =
        || Error::new(c_type.span(), format!("write `{c_type} as u32`, or another integer"));
    header.integer.clone().ok_or_else(missing)
}

/// What the four macros share.
struct Declared {
    header: Header,
    name: Ident,
    docs: TokenStream,
}

impl Declared {
    fn new(arguments: TokenStream, item: &Item) -> Result<Self> {
        let header: Header = syn::parse2(arguments)?;
        let doc = format!("{}\n\n`{}` in C.", item.attributes.doc(&item.name)?, header.c_type()?);
        let aliases = header.c_types.iter().map(|c_type| search_alias(c_type, &item.name));
        let docs = quote!(#[doc = #doc] #(#aliases)*);
        Ok(Self { name: item.name.clone(), docs, header })
    }

    /// The `Info` implementation, and a check of its size against the headers.
    fn info(&self, shape: TokenStream, from: TokenStream, to: TokenStream) -> TokenStream {
        let (name, c_types) = (&self.name, &self.header.c_types);
        let (c_names, c_type) = (c_types.iter().map(Ident::to_string), &c_types[0]);
        let resized = format!("`{c_type}` no longer has the width that {name} is read with");
        let check = quote_spanned! {c_type.span()=>
            const _: () = ::cl_core::private::require(
                <#name as ::cl_core::private::Codec>::SHAPE.size(::cl_core::Layout::HOST) == size_of::<c::#c_type>(),
                #resized,
            );
        };
        quote! {
            impl ::cl_core::Info for #name {}
            impl ::cl_core::private::Codec for #name {
                const SHAPE: ::cl_core::Shape = #shape;
                const C_TYPES: &'static [&'static str] = &[#(#c_names),*];
                #[inline]
                fn from_value(value: ::cl_core::Value) -> Option<Self> { #from }
                #[inline]
                fn to_value(&self) -> ::cl_core::Value { #to }
            }
            #check
        }
    }

    /// `Info` and `Display` for a number with names. `from` reads `number`, and `to` reads `self`.
    fn symbol(
        &self,
        kind: &str,
        integer: &Ident,
        constants: &[Constant],
        from: TokenStream,
        to: TokenStream,
    ) -> TokenStream {
        let (name, kind) = (&self.name, format_ident!("{kind}"));
        let mut width = integer.to_string();
        width[..1].make_ascii_uppercase();
        let width = Ident::new(&width, integer.span());
        let c_names = constants.iter().map(|constant| constant.name.to_string());
        let numbers = constants.iter().map(Constant::value);
        let info = self.info(
            quote!(::cl_core::Shape::#kind(Self::NAMES)),
            quote! {
                let ::cl_core::Value::#kind(symbol) = value else { return None };
                let number = symbol.number();
                #from
            },
            quote!(::cl_core::Value::#kind(::cl_core::Symbol::new(#to as i128, Self::NAMES))),
        );
        quote! {
            impl #name {
                const NAMES: &'static ::cl_core::Names = &::cl_core::Names {
                    width: ::cl_core::Width::#width,
                    entries: &[#((#c_names, #numbers as #integer as i128)),*],
                };
            }
            #info
            impl ::std::fmt::Display for #name {
                #[inline]
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    ::std::fmt::Display::fmt(&::cl_core::private::Codec::to_value(self), f)
                }
            }
        }
    }

    /// A newtype over `integer` that prints by name, and the name and docs of each constant.
    fn newtype(
        &self,
        integer: &Ident,
        constants: &[Constant],
    ) -> (TokenStream, Vec<Ident>, Vec<TokenStream>) {
        let (name, docs) = (&self.name, &self.docs);
        let debug = format!("{name}({{}})");
        let definition = quote! {
            #docs
            #[derive(Clone, Copy, PartialEq, Eq, Hash)]
            pub struct #name(#integer);

            impl ::std::fmt::Debug for #name {
                #[inline]
                fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                    write!(f, #debug, self)
                }
            }
        };
        let short = |constant: &Constant| {
            Ident::new(&short_name(&constant.name, &self.header.prefix), constant.name.span())
        };
        let names: Vec<Ident> = constants.iter().map(short).collect();
        let docs = constants.iter().zip(&names).map(|(constant, name)| {
            let (doc, alias) = (format!("`{}`", constant.name), search_alias(&constant.name, name));
            quote!(#[doc = #doc] #alias)
        });
        let docs = docs.collect();
        (definition, names, docs)
    }
}

pub fn flags(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let (declared, constants) = (Declared::new(arguments, &item)?, ast::constants(&item));
    let (name, integer) = (&declared.name, format_ident!("u64"));
    let (definition, names, docs) = declared.newtype(&integer, &constants);
    let numbers = constants.iter().map(Constant::value);
    let symbol = declared.symbol(
        "Flags",
        &integer,
        &constants,
        quote!(Some(Self(number as u64))),
        quote!(self.0),
    );
    Ok(quote! {
        #definition
        ::bitflags::bitflags! {
            impl #name: u64 {
                #(#docs const #names = #numbers as u64;)*
            }
        }
        #symbol
    })
}

pub fn codes(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    codes_of(arguments, &item, &ast::constants(&item))
}

/// A newtype with the name and docs of `item`, and these constants.
pub fn codes_of(
    arguments: TokenStream,
    item: &Item,
    constants: &[Constant],
) -> Result<TokenStream> {
    let declared = Declared::new(arguments, item)?;
    let (name, integer) = (&declared.name, integer(&declared.header)?);
    let (definition, names, docs) = declared.newtype(&integer, constants);
    let numbers = constants.iter().map(Constant::value);
    let symbol = declared.symbol(
        "Enum",
        &integer,
        constants,
        quote!(Some(Self(number as #integer))),
        quote!(self.0),
    );
    Ok(quote! {
        #definition
        impl #name {
            #(#docs pub const #names: Self = Self(#numbers as #integer);)*

            /// The value with this number, named or not.
            #[inline]
            pub const fn from_raw(number: #integer) -> Self {
                Self(number)
            }

            /// Its number.
            #[inline]
            pub const fn raw(self) -> #integer {
                self.0
            }

            /// Its C name, if it has one that we know.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                Self::NAMES.name_of(self.0 as i128)
            }
        }
        #symbol
    })
}

pub fn choice(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let declared = Declared::new(arguments, &item)?;
    let (name, docs, integer) = (&declared.name, &declared.docs, integer(&declared.header)?);
    let (mut variants, mut variant_docs, mut constants) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &item.members {
        let missing = || Error::new(variant.name.span(), "this variant needs `#[cl(C_NAME)]`");
        let constant: Constant = variant.attributes.find("cl")?.ok_or_else(missing)?;
        let (doc, alias) =
            (variant.attributes.doc(&variant.name)?, search_alias(&constant.name, &variant.name));
        variant_docs.push(quote!(#[doc = #doc] #alias));
        constants.push(constant);
        variants.push(&variant.name);
    }
    let numbers: Vec<_> = constants.iter().map(Constant::value).collect();
    let from = quote!(#(if number == #numbers as i128 { return Some(Self::#variants); })* None);
    let to = quote!((match self { #(Self::#variants => #numbers),* }));
    let symbol = declared.symbol("Enum", &integer, &constants, from, to);
    Ok(quote! {
        #docs
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum #name { #(#variant_docs #variants),* }
        #symbol
    })
}

pub fn record(arguments: TokenStream, item: Item) -> Result<TokenStream> {
    let declared = Declared::new(arguments, &item)?;
    let (mut members, mut layout, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut copy = Some(quote!(Copy,));
    for field in &item.members {
        let name = &field.name;
        let (ty, doc, text) = (field.ty()?, field.attributes.doc(name)?, name.to_string());
        let gap =
            field.attributes.find::<LitInt>("gap")?.map_or(quote!(0), |gap| gap.to_token_stream());
        let shape = if ty.name == "String" {
            copy = None;
            quote!(::cl_core::Shape::Name)
        } else {
            quote!(<#ty as ::cl_core::private::Codec>::SHAPE)
        };
        members.push(quote!(#[doc = #doc] pub #name: #ty));
        layout.push(quote!(::cl_core::Field { name: #text, shape: #shape, gap: #gap }));
        names.push(name);
    }
    let texts = names.iter().map(ToString::to_string);
    let info = declared.info(
        quote!(::cl_core::Shape::Record(&[#(#layout),*])),
        quote! {
            let ::cl_core::Value::Record(fields) = value else { return None };
            let fields = &mut fields.into_iter();
            Some(Self { #(#names: ::cl_core::private::field(fields)?),* })
        },
        quote!(::cl_core::Value::Record(
            vec![#((#texts, ::cl_core::private::Codec::to_value(&self.#names))),*]
        )),
    );
    let (name, docs) = (&declared.name, &declared.docs);
    Ok(quote! {
        #docs
        #[derive(Clone, #copy Debug, PartialEq, Eq, Hash)]
        pub struct #name { #(#members),* }
        #info
    })
}
