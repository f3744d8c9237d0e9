//! What comes before a declarator: the base type, its qualifiers, and words such as `typedef`.

use super::attributes::Attributes;
use super::{Meaning, Parser};
use crate::expression::{Grammar, Stop};
use crate::token::{Token, quote};
use crate::{Access, Kind, Scalar, Space, Type};
use std::sync::Arc;

pub(super) struct Specifiers {
    pub(super) ty: Type,
    pub(super) is_typedef: bool,
    /// Those that belong to each declarator.
    pub(super) attributes: Attributes,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Qualifiers {
    space: Option<Space>,
    is_const: bool,
    is_volatile: bool,
    access: Option<Access>,
}

impl Qualifiers {
    /// Takes `word`, if it is one.
    pub(super) fn add(&mut self, word: &str) -> bool {
        match word.strip_prefix("__").unwrap_or(word) {
            "const" => self.is_const = true,
            "volatile" => self.is_volatile = true,
            "const__" | "volatile__" | "restrict__" => {
                return word.starts_with("__") && self.add(word.trim_matches('_'));
            }
            "restrict" | "_Nonnull" | "_Nullable" => {}
            "global" => self.space = Some(Space::Global),
            "constant" => self.space = Some(Space::Constant),
            "local" => self.space = Some(Space::Local),
            "private" => self.space = Some(Space::Private),
            "generic" => self.space = Some(Space::Generic),
            "read_only" => self.access = Some(Access::ReadOnly),
            "write_only" => self.access = Some(Access::WriteOnly),
            "read_write" => self.access = Some(Access::ReadWrite),
            _ => return false,
        }
        true
    }

    pub(super) fn apply(self, ty: &mut Type) {
        match &mut ty.kind {
            Kind::Array(element, _) => return self.apply(Arc::make_mut(element)),
            Kind::Image(_, access) | Kind::Pipe(_, access) => {
                *access = self.access.unwrap_or(*access)
            }
            _ => {}
        }
        ty.space = self.space.or(ty.space);
        ty.is_const |= self.is_const;
        ty.is_volatile |= self.is_volatile;
    }
}

/// C's keywords for numbers, which come in any order.
#[derive(Default, PartialEq)]
struct Keywords {
    base: Option<Kind>,
    is_unsigned: Option<bool>,
    is_short: bool,
    longs: u8,
}

impl Keywords {
    /// Takes `word`, if it is one.
    fn add(&mut self, word: &str) -> bool {
        let scalar = |scalar| Some(Kind::Scalar(scalar));
        match word {
            "void" => self.base = Some(Kind::Void),
            "bool" | "_Bool" => self.base = scalar(Scalar::Bool),
            "char" => self.base = scalar(Scalar::Char),
            "int" => self.base = scalar(Scalar::Int),
            "half" | "__fp16" | "_Float16" => self.base = scalar(Scalar::Half),
            "float" => self.base = scalar(Scalar::Float),
            "double" => self.base = scalar(Scalar::Double),
            "__int128" => self.longs = 2,
            "short" => self.is_short = true,
            "long" => self.longs = self.longs.saturating_add(1),
            "signed" | "__signed" | "__signed__" => self.is_unsigned = Some(false),
            "unsigned" => self.is_unsigned = Some(true),
            _ => return false,
        }
        true
    }

    fn kind(self) -> Kind {
        use Scalar::*;
        let pick =
            |signed, unsigned| if self.is_unsigned == Some(true) { unsigned } else { signed };
        Kind::Scalar(match self.base {
            Some(Kind::Scalar(Char)) if self.is_unsigned.is_some() => pick(SignedChar, UChar),
            Some(Kind::Scalar(Double)) if self.longs > 0 => LongDouble,
            None | Some(Kind::Scalar(Int)) => match self.longs {
                _ if self.is_short => pick(Short, UShort),
                0 => pick(Int, UInt),
                1 => pick(Long, ULong),
                _ => pick(LongLong, ULongLong),
            },
            Some(other) => return other,
        })
    }
}

fn is_storage(word: &str) -> bool {
    let inline = matches!(word, "inline" | "__inline" | "__inline__" | "_Noreturn");
    inline || matches!(word, "static" | "extern" | "register" | "auto" | "__extension__")
}

impl Parser<'_> {
    /// With `is_abstract`, no declarator's name need follow.
    pub(super) fn specifiers(&mut self, is_abstract: bool) -> Result<Specifiers, Stop> {
        let (mut keywords, mut qualifiers) = (Keywords::default(), Qualifiers::default());
        let (mut named, mut attributes) = (None, Attributes::default());
        let (mut is_typedef, mut is_pipe, mut is_empty) = (false, false, true);
        while self.token.is_name() {
            let word = self.word();
            let has_type = named.is_some() || keywords != Keywords::default();
            match &*word {
                "__attribute__" | "__attribute" => self.attributes(&mut attributes)?,
                "_Alignas" => self.alignas(&mut attributes)?,
                // A tag in a body must not join those of the file.
                "struct" | "union" | "enum" if self.locals.bytes.is_some() => return Err(Stop),
                "struct" | "union" if !has_type => named = Some(self.nested(Self::record)?),
                "enum" if !has_type => named = Some(self.nested(Self::enumeration)?),
                "__typeof__" | "__typeof" | "typeof" if !has_type => {
                    self.bump();
                    named = Some(self.nested(Self::type_of_operand)?);
                }
                "typedef" => is_typedef = self.bump().is_name(),
                "kernel" | "__kernel" => self.is_kernel = self.bump().is_name(),
                // Before OpenCL C 2.0 these two are names like any other.
                "pipe" | "generic" if !self.is_keyword_here(has_type) => break,
                "pipe" => is_pipe = self.bump().is_name(),
                _ if is_storage(&word) || qualifiers.add(&word) => self.advance(),
                _ if named.is_none() && keywords.add(&word) => self.advance(),
                _ if has_type => match named.as_ref().map(|ty: &Type| &ty.kind) {
                    // The unknown word was more likely a macro that should have been defined.
                    Some(Kind::Unknown(problem)) if self.starts_type(self.token) => {
                        return Err(self.fail(self.previous.place, problem.message.clone()));
                    }
                    _ => break,
                },
                _ => match self.named_type(is_abstract) {
                    Some(ty) => named = Some(ty),
                    None => break,
                },
            }
            is_empty = false;
        }
        if is_empty && (is_abstract || !self.token.is_name()) {
            return Err(self.expected("a declaration"));
        }
        let mut ty = named.unwrap_or_else(|| Type::new(keywords.kind()));
        attributes.shape(&mut ty);
        if is_pipe {
            ty = self.derived(Kind::Pipe(Arc::new(ty), Access::ReadOnly))?;
        }
        qualifiers.apply(&mut ty);
        Ok(Specifiers { ty, is_typedef, attributes })
    }

    fn is_keyword_here(&mut self, has_type: bool) -> bool {
        let next = self.peek();
        let is_attribute = self.input.symbols.text(next.symbol).starts_with("__attribute");
        (next.is_name() && !is_attribute || next.is(b'*') && has_type)
            && !self.scope.contains_key(&self.token.symbol)
    }

    /// Takes the next name as a type, unless it is the declarator's and the type is left out.
    fn named_type(&mut self, is_abstract: bool) -> Option<Type> {
        let ty = match self.meaning(self.token) {
            Some(Meaning::Type(ty)) => ty,
            _ if is_abstract || self.peek().is_name() || self.peek().is(b'*') => {
                let message = format!("the type {} is not defined", quote(&self.word()));
                Type::new(Kind::Unknown(self.problem(self.token.place, message)))
            }
            _ => return None,
        };
        self.bump();
        Some(ty)
    }

    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        let word = self.input.symbols.text(token.symbol).clone();
        token.is_name()
            && match self.meaning(token) {
                Some(meaning) => matches!(meaning, Meaning::Type(_)),
                None => {
                    matches!(&*word, "struct" | "union" | "enum" | "__typeof__" | "__typeof")
                        || Keywords::default().add(&word)
                        || Qualifiers::default().add(&word)
                }
            }
    }

    /// A type as `sizeof` and casts have it.
    pub(super) fn type_name(&mut self) -> Result<Type, Stop> {
        self.nested(|this| {
            let specifiers = this.specifiers(true)?;
            Ok(this.declarator(&specifiers)?.ty)
        })
    }
}
