//! Variables at file scope, whose values and sizes a later array's length may use.

use super::{Meaning, Parser};
use crate::expression::{Grammar, Stop, Value};
use crate::lexer::Class;
use crate::token::Token;
use crate::{Kind, Space, Type};

impl Parser<'_> {
    pub(super) fn variable(&mut self, name: Token, ty: Type) -> Result<(), Stop> {
        let mut value = Value::of_type(ty);
        if self.eat(b'=') {
            self.initializer(&mut value);
            while !(self.token.is_end()
                || self.open == 0 && (self.token.is(b',') || self.token.is(b';')))
            {
                if self.open == 0 && matches!(&*self.word(), "kernel" | "__kernel") {
                    return Err(self.expected("`;`"));
                }
                value.number = None;
                self.bump();
            }
        }
        self.declare(name, Meaning::Value(value));
        Ok(())
    }

    /// Reads as much as tells the value or the length.
    fn initializer(&mut self, value: &mut Value) {
        let is_constant = value.ty.is_const || value.ty.space == Some(Space::Constant);
        match value.ty.kind.clone() {
            Kind::Array(element, None) => {
                value.ty.kind = match self.initializer_length(&element) {
                    Some(len) => Kind::Array(element, Some(len)),
                    None => {
                        let message = "the length of this array is not known".into();
                        Kind::Unknown(self.problem(self.start, message))
                    }
                };
            }
            Kind::Scalar(_) | Kind::Enum(_) if is_constant => {
                if let Ok(given) = self.conditional() {
                    *value = self.cast(&given, value.ty.clone());
                }
                self.fault = None;
            }
            _ => {}
        }
    }

    /// `None` with designators, or where braces around elements are left out.
    fn initializer_length(&mut self, element: &Type) -> Option<u64> {
        if self.token.class == Class::String {
            return self.string_length();
        }
        let needs_braces = matches!(element.kind, Kind::Array(..) | Kind::Record(_));
        let (mut len, mut starts_element) = (0, true);
        self.eat(b'{').then_some(())?;
        while self.open > 0 && !self.token.is_end() {
            let token = self.token;
            if self.open == 1
                && std::mem::replace(&mut starts_element, token.is(b','))
                && !token.is(b'}')
            {
                let is_whole = token.is(b'{') || token.class == Class::String;
                if token.is(b'[') || needs_braces && !is_whole {
                    return None;
                }
                len += 1;
            }
            self.bump();
        }
        Some(len)
    }
}
