//! How many bytes of `local` variables a kernel declares.
//!
//! OpenCL C allows them only in the outermost block of a kernel. Declarations that start with `local`
//! are read there, and any other use of the word leaves the sum unknown.

use super::Parser;
use super::specifiers::Specifiers;
use crate::expression::{Grammar, Stop};
use crate::token::{DOUBT, GAP, Token};
use crate::{Kernel, Kind, Source, Space, Type};

/// The count for the body that is being read.
#[derive(Default)]
pub(super) struct Locals {
    /// `None` outside kernels, and once it cannot be known.
    pub(super) bytes: Option<u64>,
    /// Those of a declaration whose `;` has yet to come.
    specifiers: Option<Specifiers>,
}

impl Locals {
    pub(super) fn new(is_kernel: bool) -> Self {
        Self { bytes: is_kernel.then_some(0), specifiers: None }
    }
}

impl Parser<'_> {
    /// Reads the local variable that starts at the next token of a body, if one does. Gives false if it
    /// has passed a doubtful token, or stopped inside brackets.
    pub(super) fn count_local(&mut self) -> bool {
        let (Some(so_far), 1) = (self.locals.bytes, self.open) else { return true };
        let was_doubtful = std::mem::take(&mut self.is_doubtful);
        let bytes = self.local_variable().ok().filter(|_| !self.is_doubtful);
        let is_sure = !self.is_doubtful && self.open == 1;
        self.is_doubtful |= was_doubtful;
        self.fault = None;
        let token = self.token;
        let may_hide = token.flags & GAP != 0 || token.is_name() && token.flags & DOUBT != 0;
        self.locals.bytes = bytes.filter(|_| !may_hide).and_then(|it| so_far.checked_add(it));
        is_sure
    }

    /// The bytes of the variables that it reads. It stops at an initialiser, or at the `;`.
    fn local_variable(&mut self) -> Result<u64, Stop> {
        let mut bytes = 0_u64;
        loop {
            let specifiers = match self.locals.specifiers.take() {
                Some(specifiers) if self.eat(b',') => specifiers,
                Some(specifiers) => {
                    self.locals.specifiers = Some(specifiers).filter(|_| !self.token.is(b';'));
                    return if self.is_local(self.token) { Err(Stop) } else { Ok(bytes) };
                }
                None if self.starts_local_declaration() => self.specifiers(false)?,
                // A typedef here could give one of the file's names another meaning.
                None if self.is_local(self.token) || &*self.word() == "typedef" => {
                    return Err(Stop);
                }
                None => return Ok(bytes),
            };
            let ty = self.declarator(&specifiers)?.ty;
            let source = &self.input.source;
            if specifiers.is_typedef || matches!(ty.kind, Kind::Unknown(_)) {
                return Err(Stop);
            } else if is_in_local_memory(&ty) {
                let layout = source.layout(&ty).filter(|_| source.definition_is_sure(&ty));
                bytes = layout.and_then(|it| bytes.checked_add(it.size)).ok_or(Stop)?;
            }
            self.locals.specifiers = Some(specifiers);
        }
    }

    fn starts_local_declaration(&mut self) -> bool {
        if !b";{}".iter().any(|mark| self.previous.is(*mark)) {
            return false;
        }
        let is_qualifier = matches!(&*self.word(), "const" | "volatile");
        let first = if is_qualifier { self.peek() } else { self.token };
        self.is_local(first)
    }

    fn is_local(&self, token: Token) -> bool {
        token.is_name() && matches!(&**self.input.symbols.text(token.symbol), "local" | "__local")
    }
}

fn is_in_local_memory(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Array(element, _) => is_in_local_memory(element),
        _ => ty.space == Some(Space::Local),
    }
}

impl Source {
    /// The bytes of the `local` variables in the body of `kernel`, if every compiler sees the same.
    pub fn local_bytes(&self, kernel: &Kernel) -> Option<u64> {
        let typedef_hides_some = self.typedefs().any(|(_, ty)| is_in_local_memory(ty));
        kernel.local_bytes.filter(|_| !typedef_hides_some).or_else(|| {
            let words = self.vocabulary();
            let may_have = words.may_spell("local") || words.may_spell("__local");
            (self.headers_are_known && !may_have).then_some(0)
        })
    }
}
