//! What comes before a declarator: the base type, its qualifiers, and words such as `typedef`.

use super::attributes::Attributes;
use super::{Meaning, Parser, quote};
use crate::tree::{Result, stop};
use crate::types::{Kind, Type, integer_of};
use cl_source::{Access, Scalar, Space};

const IMAGES: [&str; 6] = [
    "image1d_t",
    "image1d_array_t",
    "image1d_buffer_t",
    "image2d_t",
    "image2d_array_t",
    "image3d_t",
];

/// They start a declaration that cannot be checked.
const UNSUPPORTED: [&str; 9] = [
    "event_t",
    "queue_t",
    "clk_event_t",
    "ndrange_t",
    "reserve_id_t",
    "__generic",
    "__typeof__",
    "__typeof",
    "_Alignas",
];

pub(super) struct Specifiers {
    pub ty: Type,
    pub is_typedef: bool,
    pub is_kernel: bool,
    /// It is `static` or `extern`.
    pub is_static: bool,
    pub attributes: Attributes,
}

#[derive(Default)]
pub(super) struct Qualifiers {
    space: Option<Space>,
    is_const: bool,
    is_volatile: bool,
    access: Option<Access>,
    pub is_restrict: bool,
}

impl Qualifiers {
    /// Takes `word`, if it is one.
    pub(super) fn add(&mut self, word: &str) -> bool {
        match word.strip_prefix("__").map_or(word, |rest| rest.trim_end_matches('_')) {
            "const" => self.is_const = true,
            "volatile" => self.is_volatile = true,
            "restrict" => self.is_restrict = true,
            "global" => self.space = Some(Space::Global),
            "constant" => self.space = Some(Space::Constant),
            "local" => self.space = Some(Space::Local),
            "private" => self.space = Some(Space::Private),
            "read_only" => self.access = Some(Access::ReadOnly),
            "write_only" => self.access = Some(Access::WriteOnly),
            "read_write" => self.access = Some(Access::ReadWrite),
            _ => return false,
        }
        true
    }

    pub(super) fn apply(&self, ty: &mut Type) {
        if let Kind::Image(_, access) = &mut ty.kind {
            *access = self.access.unwrap_or(*access);
        } else {
            ty.space = self.space.or(ty.space);
        }
        ty.is_const |= self.is_const;
        ty.is_volatile |= self.is_volatile;
    }
}

fn is_number_word(word: &str) -> bool {
    matches!(word, "signed" | "unsigned" | "char" | "short" | "int" | "long" | "double")
}

fn is_storage(word: &str) -> bool {
    matches!(word, "inline" | "__inline" | "__inline__" | "register" | "__extension__")
}

/// The type that C's words for numbers give, in any order.
fn number(words: &[&str]) -> Option<Scalar> {
    let count = |word| words.iter().filter(|own| **own == word).count();
    let size = match (count("char"), count("short"), count("long"), count("double")) {
        (0, 0, 0, 1) => return Some(Scalar::Double),
        (1, 0, 0, 0) => 1,
        (0, 1, 0, 0) => 2,
        (0, 0, 0, 0) => 4,
        (0, 0, 1, 0) => 8,
        _ => return None,
    };
    Some(integer_of(size, count("unsigned") > 0))
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let (mut named, mut numbers, mut qualifiers) = (None, Vec::new(), Qualifiers::default());
        let (mut is_typedef, mut is_kernel, mut is_static) = (false, false, false);
        let (line, mut attributes) = (self.here(), Attributes::default());
        loop {
            self.attributes(&mut attributes)?;
            match self.text(0) {
                "typedef" => is_typedef = true,
                "kernel" | "__kernel" => is_kernel = true,
                "static" | "extern" => is_static = true,
                word if is_storage(word) || qualifiers.add(word) => {}
                word if named.is_none() && is_number_word(word) => numbers.push(word),
                _ if named.is_some() || !numbers.is_empty() => break,
                _ => {
                    named = Some(self.named_type()?);
                    continue;
                }
            }
            self.at += 1;
        }
        let Some(mut ty) = named.or_else(|| number(&numbers).map(Type::from)) else {
            return stop(line, format!("the type {} is not supported", quote(&numbers.join(" "))));
        };
        qualifiers.apply(&mut ty);
        Ok(Specifiers { ty, is_typedef, is_kernel, is_static, attributes })
    }

    fn named_type(&mut self) -> Result<Type> {
        match self.text(0) {
            "struct" | "union" => return self.nested(Self::record).map(Type::from),
            "enum" => return self.nested(Self::enumeration).map(Type::from),
            _ => {}
        }
        let (line, name) = (self.here(), self.name()?);
        match (self.meaning(&name), self.builtin_type(&name)) {
            (Some(Meaning::Type(ty)), _) => Ok(ty.clone()),
            (Some(Meaning::Refused(why)), _) => Err(why.clone()),
            (_, Some(kind)) => Ok(kind.into()),
            _ => stop(line, format!("the type {} is not defined, or not supported", quote(&name))),
        }
    }

    pub(crate) fn builtin_type(&self, name: &str) -> Option<Kind> {
        let size_type = self.target.size_type();
        Some(match name {
            "void" => Kind::Void,
            "bool" | "_Bool" => Kind::Scalar(Scalar::Bool),
            "size_t" | "uintptr_t" => Kind::Scalar(size_type),
            "ptrdiff_t" | "intptr_t" => Kind::Scalar(integer_of(size_type.size(), false)),
            "cl_mem_fence_flags" => Kind::Scalar(Scalar::UInt),
            "sampler_t" => Kind::Sampler,
            _ => match IMAGES.into_iter().find(|image| *image == name) {
                Some(image) => Kind::Image(image, Access::ReadOnly),
                None => Kind::named(name)?,
            },
        })
    }

    /// Whether a type or a declaration starts at a token to come.
    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        let Some(word) = self.peek(ahead).filter(|word| word.is_name()) else { return false };
        let word = &*word.text;
        match self.meaning(word) {
            Some(meaning) => matches!(meaning, Meaning::Type(_)),
            None => {
                matches!(word, "struct" | "union" | "enum" | "typedef" | "static" | "extern")
                    || word.starts_with("__attribute")
                    || is_number_word(word)
                    || is_storage(word)
                    || Qualifiers::default().add(word)
                    || UNSUPPORTED.contains(&word)
                    || self.builtin_type(word).is_some()
            }
        }
    }

    /// A type as `sizeof` and casts have it.
    pub(super) fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        match declarator.name.is_some() || declarator.parameters.is_some() {
            true => stop(declarator.line, "expected a type"),
            false => Ok(declarator.ty),
        }
    }
}
