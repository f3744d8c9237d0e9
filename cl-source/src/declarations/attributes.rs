//! `__attribute__((…))` and `_Alignas`.

use super::Parser;
use crate::expression::{Grammar, Stop};
use crate::token::{Token, quote};
use crate::{Kind, Problem, Type};
use std::sync::Arc;

/// What `aligned` without a number gives on the drivers that are built on Clang.
const DEFAULT_ALIGN: u64 = 16;

#[derive(Clone, Copy)]
enum Width {
    Lanes(u64),
    Bytes(u64),
}

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub(super) is_packed: bool,
    pub(super) aligned: Option<u64>,
    pub(super) is_overloadable: bool,
    pub(super) is_never_inlined: bool,
    /// One of them changes the type in a way that is not known.
    pub(super) problem: Option<Arc<Problem>>,
    vector: Option<Width>,
}

impl Attributes {
    pub(super) fn merge(&mut self, other: &Self) {
        self.is_packed |= other.is_packed;
        self.aligned = self.aligned.max(other.aligned);
        self.is_overloadable |= other.is_overloadable;
        self.is_never_inlined |= other.is_never_inlined;
        self.problem = self.problem.take().or_else(|| other.problem.clone());
    }

    /// Makes a vector of `ty`, if one of them says so.
    pub(super) fn shape(&mut self, ty: &mut Type) {
        if let (Some(width), Kind::Scalar(scalar)) = (self.vector.take(), &ty.kind) {
            let lanes = match width {
                Width::Lanes(lanes) => lanes,
                Width::Bytes(bytes) => bytes / scalar.size(),
            };
            (ty.kind, ty.align) = (Kind::Vector(*scalar, lanes), None);
        }
    }
}

impl Parser<'_> {
    /// Reads all that come next.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<(), Stop> {
        while matches!(&*self.word(), "__attribute__" | "__attribute") {
            self.bump();
            self.require(b'(')?;
            self.require(b'(')?;
            while !self.eat(b')') {
                if self.token.is_name() {
                    self.attribute(found)?;
                } else if !self.eat(b',') {
                    return Err(self.expected("an attribute"));
                }
            }
            self.require(b')')?;
        }
        Ok(())
    }

    fn attribute(&mut self, found: &mut Attributes) -> Result<(), Stop> {
        let (word, name) = (self.word(), self.bump());
        let word =
            word.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(&word);
        match word {
            "constructor" | "destructor" if name.flags & crate::token::DOUBT == 0 => {
                self.input.source.constructor.get_or_insert(name.place);
            }
            "packed" => found.is_packed = true,
            "overloadable" => found.is_overloadable = true,
            "noinline" | "optnone" => found.is_never_inlined = true,
            "aligned" if !self.token.is(b'(') || self.peek().is(b')') => {
                found.aligned = found.aligned.max(Some(DEFAULT_ALIGN));
                // It is the device's choice.
                self.is_doubtful = true;
            }
            "aligned" | "ext_vector_type" | "vector_size" => {
                self.require(b'(')?;
                let number = self.constant()?;
                self.sized(word, number, name, found);
                return self.require(b')');
            }
            "mode" | "address_space" | "matrix_type" | "ms_struct" => {
                let message = format!("the attribute {} is not supported", quote(word));
                found.problem = Some(self.problem(name.place, message));
            }
            _ => {}
        }
        // What such an attribute holds, as a work-group's size, is no part of any type.
        let was_doubtful = self.is_doubtful;
        let skipped = if self.token.is(b'(') { self.skip_brackets() } else { Ok(()) };
        self.is_doubtful = was_doubtful;
        skipped
    }

    fn sized(
        &mut self,
        word: &str,
        number: Result<i128, Arc<Problem>>,
        name: Token,
        found: &mut Attributes,
    ) {
        match (word, number) {
            (_, Err(problem)) => found.problem = Some(problem),
            ("ext_vector_type", Ok(lanes @ 1..=1024)) => {
                found.vector = Some(Width::Lanes(lanes as u64))
            }
            ("vector_size", Ok(bytes @ 1..=1024)) => {
                found.vector = Some(Width::Bytes(bytes as u64))
            }
            ("aligned", Ok(align @ 1..=0x1000_0000)) if align.count_ones() == 1 => {
                found.aligned = found.aligned.max(Some(align as u64));
            }
            (_, Ok(number)) => {
                found.problem =
                    Some(self.problem(name.place, format!("`{word}` cannot be {number}")));
            }
        }
    }

    pub(super) fn alignas(&mut self, found: &mut Attributes) -> Result<(), Stop> {
        let name = self.bump();
        self.require(b'(')?;
        let align = if self.starts_type(self.token) {
            let ty = self.type_name()?;
            self.complete(&ty, name.place).map(|layout| layout.align.into())
        } else {
            self.constant()?
        };
        if align != Ok(0) {
            self.sized("aligned", align, name, found);
        }
        self.require(b')')
    }
}
