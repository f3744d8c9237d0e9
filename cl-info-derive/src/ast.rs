//! Items of the spec file, parsed.

use crate::attr::{self, Cl, Constant};
use quote::ToTokens;
use syn::{
    Data, DeriveInput, Error, Field, GenericArgument, Ident, LitStr, PathArguments, Result, Type,
};

/// A parameter or a property key.
pub struct Entry {
    pub name: Ident,
    pub ty: Type,
    pub doc: String,
    pub group: String,
    pub cl: Cl,
}

pub fn fields(item: DeriveInput) -> Result<Vec<(Ident, Field)>> {
    let not_a_struct = || Error::new(item.ident.span(), "expected a struct with named fields");
    let Data::Struct(data) = item.data else { return Err(not_a_struct()) };
    let named = data.fields.into_iter().map(|field| Some((field.ident.clone()?, field)));
    named.collect::<Option<_>>().ok_or_else(not_a_struct)
}

/// The entries of a struct. A `#[group]` holds until the next.
pub fn entries(item: DeriveInput) -> Result<Vec<Entry>> {
    let mut group = String::new();
    let entry = |(name, field): (Ident, Field)| {
        if let Some(heading) = attr::find::<LitStr>(&field.attrs, "group")? {
            group = heading.value();
        }
        let cl = attr::find(&field.attrs, "cl")?
            .ok_or_else(|| Error::new(name.span(), "this entry needs `#[cl(C_NAME: c_type)]`"))?;
        Ok(Entry { name, doc: attr::doc(&field.attrs), ty: field.ty, group: group.clone(), cl })
    };
    fields(item)?.into_iter().map(entry).collect()
}

pub fn variants(item: &DeriveInput) -> Result<impl Iterator<Item = &syn::Variant>> {
    match &item.data {
        Data::Enum(data) => Ok(data.variants.iter()),
        _ => Err(Error::new(item.ident.span(), "expected an enum")),
    }
}

/// The constants that an enum lists as its variants.
pub fn constants(item: &DeriveInput) -> Result<Vec<Constant>> {
    let constant = |variant: &syn::Variant| Constant {
        name: variant.ident.clone(),
        number: variant.discriminant.as_ref().map(|(_, number)| number.to_token_stream()),
    };
    Ok(variants(item)?.map(constant).collect())
}

/// `Vec<u32>` is `("Vec", Some(u32))`.
pub fn split_type(ty: &Type) -> (String, Option<&Type>) {
    let Type::Path(path) = ty else { return (String::new(), None) };
    let Some(last) = path.path.segments.last() else { return (String::new(), None) };
    let inner = match &last.arguments {
        PathArguments::AngleBracketed(list) => match list.args.first() {
            Some(GenericArgument::Type(inner)) => Some(inner),
            _ => None,
        },
        _ => None,
    };
    (last.ident.to_string(), inner)
}

pub fn type_text(ty: &Type) -> String {
    ty.to_token_stream().to_string().replace(' ', "")
}

/// The library's objects, by the C type of their handles.
const OBJECTS: [(&str, &str); 7] = [
    ("Platform", "cl_platform_id"),
    ("Device", "cl_device_id"),
    ("Context", "cl_context"),
    ("Queue", "cl_command_queue"),
    ("DeviceQueue", "cl_command_queue"),
    ("Memory", "cl_mem"),
    ("Program", "cl_program"),
];

impl Entry {
    /// The C type of the object that this entry's getter returns, if it returns any.
    pub fn object(&self) -> Option<&'static str> {
        let (outer, inner) = split_type(&self.ty);
        let name = inner.map_or(outer, |inner| split_type(inner).0);
        OBJECTS.iter().find(|object| object.0 == name).map(|object| object.1)
    }
}

/// The C name less `prefix`. Where that is no identifier, or `prefix` is not there, less `CL_` only.
pub fn short_name(c_name: &Ident, prefix: &str) -> String {
    let full = c_name.to_string();
    let usable = |rest: &&str| {
        !prefix.is_empty() && *rest != "TYPE" && rest.starts_with(char::is_alphabetic)
    };
    let short = full.strip_prefix(prefix).filter(usable).or(full.strip_prefix("CL_"));
    short.unwrap_or(&full).to_ascii_uppercase()
}

/// `KernelArg` is `kernel_arg`.
pub fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    for letter in name.to_string().chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
