//! Items of the spec file, parsed.

use crate::attr::{Cl, Constant};
use crate::item::{Item, Member, Type};
use syn::{Error, Ident, LitStr, Result};

/// A parameter or a property key.
pub struct Entry {
    pub name: Ident,
    pub ty: Type,
    pub doc: String,
    pub group: String,
    pub cl: Cl,
}

/// The entries of a struct. A `#[group]` holds until the next.
pub fn entries(fields: &[Member]) -> Result<Vec<Entry>> {
    let mut group = String::new();
    let entry = |member: &Member| {
        let Member { attributes, name, .. } = member;
        if let Some(heading) = attributes.find::<LitStr>("group")? {
            group = heading.value();
        }
        let missing = || Error::new(name.span(), "this entry needs `#[cl(C_NAME: c_type)]`");
        let cl: Cl = attributes.find("cl")?.ok_or_else(missing)?;
        let doc = attributes.doc(&cl.constant.name)?;
        Ok(Entry { name: name.clone(), ty: member.ty()?.clone(), doc, group: group.clone(), cl })
    };
    fields.iter().map(entry).collect()
}

/// The constants that an enum lists as its variants.
pub fn constants(item: &Item) -> Vec<Constant> {
    item.members.iter().map(Member::constant).collect()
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
        let name = &self.ty.inner.as_deref().unwrap_or(&self.ty).name;
        OBJECTS.iter().find(|object| name == object.0).map(|object| object.1)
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
