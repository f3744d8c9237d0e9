//! The outline of a struct or enum in the spec file.

use crate::attr::Constant;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Result, Token};

pub struct Item {
    pub attributes: Attributes,
    pub name: Ident,
    pub members: Vec<Member>,
}

/// A field, `name: Type`, or a variant, `NAME`, `NAME = number` or `Name { fields }`.
pub struct Member {
    pub attributes: Attributes,
    pub name: Ident,
    ty: Option<Type>,
    pub number: Option<TokenStream>,
    pub fields: Vec<Member>,
}

#[derive(Default)]
pub struct Attributes {
    doc_lines: Vec<String>,
    /// `#[name(arguments)]`
    others: Vec<(Ident, TokenStream)>,
}

/// `Name` or `Name<Type>`.
#[derive(Clone)]
pub struct Type {
    pub name: Ident,
    pub inner: Option<Box<Type>>,
}

impl Parse for Item {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.parse()?;
        if input.parse::<Option<Token![enum]>>()?.is_none() {
            input.parse::<Token![struct]>()?;
        }
        Ok(Self { attributes, name: input.parse()?, members: braced_members(input)? })
    }
}

fn braced_members(input: ParseStream) -> Result<Vec<Member>> {
    let content;
    syn::braced!(content in input);
    let mut members = Vec::new();
    while !content.is_empty() {
        members.push(content.parse()?);
        content.parse::<Option<Token![,]>>()?;
    }
    Ok(members)
}

impl Parse for Member {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut member = Self {
            attributes: input.parse()?,
            name: input.parse()?,
            ty: None,
            number: None,
            fields: Vec::new(),
        };
        if input.parse::<Option<Token![:]>>()?.is_some() {
            member.ty = Some(input.parse()?);
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            member.number = Some(input.parse::<syn::LitInt>()?.into_token_stream());
        } else if input.peek(syn::token::Brace) {
            member.fields = braced_members(input)?;
        }
        Ok(member)
    }
}

impl Member {
    /// A variant with no fields, as the constant that it names.
    pub fn constant(&self) -> Constant {
        Constant { name: self.name.clone(), number: self.number.clone() }
    }

    pub fn ty(&self) -> Result<&Type> {
        self.ty.as_ref().ok_or_else(|| Error::new(self.name.span(), "expected a field with a type"))
    }
}

impl Parse for Attributes {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut attributes = Self::default();
        while input.parse::<Option<Token![#]>>()?.is_some() {
            let (content, arguments);
            syn::bracketed!(content in input);
            let name: Ident = content.parse()?;
            if name == "doc" {
                content.parse::<Token![=]>()?;
                attributes.doc_lines.push(content.parse::<LitStr>()?.value().trim().to_owned());
            } else if ["cl", "group", "gap"].iter().any(|known| name == known) {
                syn::parenthesized!(arguments in content);
                attributes.others.push((name, arguments.parse()?));
            } else {
                return Err(Error::new(name.span(), format!("unknown attribute `{name}`")));
            }
        }
        Ok(attributes)
    }
}

impl Attributes {
    /// The arguments of the attribute called `name`, if there is one.
    pub fn find<T: Parse>(&self, name: &str) -> Result<Option<T>> {
        let found = self.others.iter().find(|attribute| attribute.0 == name);
        found.map(|attribute| syn::parse2(attribute.1.clone())).transpose()
    }

    /// The doc comment, on one line. `owner` must have one.
    pub fn doc(&self, owner: &Ident) -> Result<String> {
        match self.doc_lines.join(" ") {
            doc if doc.is_empty() => {
                Err(Error::new(owner.span(), format!("{owner} needs a doc line")))
            }
            doc => Ok(doc),
        }
    }
}

impl Parse for Type {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut ty = Self { name: input.parse()?, inner: None };
        if input.parse::<Option<Token![<]>>()?.is_some() {
            ty.inner = Some(Box::new(input.parse()?));
            input.parse::<Token![>]>()?;
        }
        Ok(ty)
    }
}

impl Type {
    pub fn span(&self) -> Span {
        self.name.span()
    }
}

impl ToTokens for Type {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = &self.name;
        tokens.extend(match &self.inner {
            Some(inner) => quote_spanned!(name.span()=> #name<#inner>),
            None => quote!(#name),
        });
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.name)?;
        self.inner.iter().try_for_each(|inner| write!(f, "<{inner}>"))
    }
}
