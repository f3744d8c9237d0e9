//! The operands of constant expressions in declarations: literals, names, casts and `sizeof`.

use super::{Meaning, Parser, builtin};
use crate::expression::{Grammar, Stop, Value};
use crate::lexer::Class;
use crate::token::quote;
use crate::{Kind, Problem, Scalar, Severity, Type, limits, literal};
use std::rc::Rc;
use std::sync::Arc;

/// A value, or why it is not known.
type Known<T> = Result<T, Arc<Problem>>;

impl Grammar for Parser<'_> {
    const TRUTH: Scalar = Scalar::Int;

    fn word(&self) -> Rc<str> {
        self.input.symbols.text(self.token.symbol).clone()
    }

    fn advance(&mut self) {
        self.bump();
    }

    fn require(&mut self, mark: u8) -> Result<(), Stop> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if self.depth == limits::NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn operand(&mut self) -> Result<Value, Stop> {
        let value = match &*self.word() {
            "(" => return self.bracketed(true),
            "sizeof" | "_Alignof" | "__alignof__" | "__alignof" | "vec_step" => {
                return self.measure();
            }
            "*" | "&" | "__extension__" => return self.indirection(),
            "__builtin_offsetof" => self.offset_of()?,
            _ => self.primary()?,
        };
        self.postfix(value)
    }
}

impl Parser<'_> {
    pub(super) fn too_deep(&mut self) -> Stop {
        let message = format!("this declaration nests past the limit of {}", limits::NESTING);
        self.input.report(self.token.place, Severity::Limit, message);
        Stop
    }

    pub(super) fn constant(&mut self) -> Result<Known<i128>, Stop> {
        Ok(self.typed_constant()?.map(|(value, _)| value))
    }

    pub(super) fn typed_constant(&mut self) -> Result<Known<(i128, Scalar)>, Stop> {
        let (place, outer) = (self.token.place, self.unknown.take());
        let value = self.nested(Self::conditional)?;
        let reason = std::mem::replace(&mut self.unknown, outer);
        Ok(value.as_integer().zip(value.promoted()).ok_or_else(|| {
            reason.unwrap_or_else(|| self.problem(place, "this is no integer constant".into()))
        }))
    }

    fn not_known(&mut self, reason: Arc<Problem>) -> Value {
        self.unknown.get_or_insert(reason.clone());
        Value::of_type(Type::new(Kind::Unknown(reason)))
    }

    fn size(&self, bytes: u64) -> Value {
        Value::integer(bytes.into(), builtin::size_type(self.input.source.pointer_bytes))
    }

    fn primary(&mut self) -> Result<Value, Stop> {
        let (word, token) = (self.word(), self.token);
        self.input.spend(word.len() / 16);
        let value = match (token.class, &*word) {
            (Class::Number, _) => literal::number(&word),
            (Class::Character, _) => {
                literal::character(&word).map(|code| Value::integer(code, Scalar::Int))
            }
            (Class::String, _) => {
                let array = |len| Kind::Array(Arc::new(Type::scalar(Scalar::Char)), Some(len));
                return Ok(Value::of_type(Type::new(
                    self.string_length().map_or(Kind::Void, array),
                )));
            }
            (Class::Name, "true" | "false") => {
                Some(Value::integer((&*word == "true").into(), Scalar::Bool))
            }
            (Class::Name, _) => Some(match self.meaning(token) {
                Some(Meaning::Value(value)) => value,
                _ => {
                    let message = format!("{} is not defined as a constant", quote(&word));
                    self.not_known(self.problem(token.place, message))
                }
            }),
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("a value"))?;
        self.bump();
        Ok(value)
    }

    /// Of the strings that come next, joined, with their NUL.
    pub(super) fn string_length(&mut self) -> Option<u64> {
        let mut len = Some(1);
        while self.token.class == Class::String {
            let word = self.word();
            self.input.spend(word.len() / 16);
            let codes = literal::unescaped(&word).filter(|_| word.starts_with('"'));
            len = len.zip(codes).map(|(len, codes)| len + codes.len() as u64);
            self.bump();
        }
        len
    }

    /// What starts with `(`. A type in it starts a cast, or else stands for a value of that type.
    fn bracketed(&mut self, casts: bool) -> Result<Value, Stop> {
        self.bump();
        if !self.starts_type(self.token) {
            let value = self.expression()?;
            self.require(b')')?;
            return self.postfix(value);
        }
        let ty = self.type_name()?;
        self.require(b')')?;
        if self.token.is(b'{') {
            self.skip_brackets()?;
        } else if casts {
            let value = self.unary()?;
            return Ok(self.cast(&value, ty));
        }
        Ok(Value::of_type(ty))
    }

    pub(super) fn cast(&mut self, value: &Value, to: Type) -> Value {
        match to.kind {
            Kind::Scalar(scalar) => value.cast(scalar),
            Kind::Enum(index) => match self.complete(&to, self.token.place) {
                Ok(_) => value.cast(self.input.source.enums[index].scalar),
                Err(problem) => self.not_known(problem),
            },
            _ => Value::of_type(to),
        }
    }

    /// The type of what follows `sizeof` or `__typeof__`.
    pub(super) fn type_of_operand(&mut self) -> Result<Type, Stop> {
        Ok(if self.token.is(b'(') { self.bracketed(false) } else { self.unary() }?.ty)
    }

    fn measure(&mut self) -> Result<Value, Stop> {
        let (word, place) = (self.word(), self.bump().place);
        let ty = self.nested(Self::type_of_operand)?;
        Ok(match (&*word, &ty.kind, self.complete(&ty, place)) {
            (_, _, Err(problem)) => self.not_known(problem),
            ("sizeof", _, Ok(layout)) => self.size(layout.size),
            ("vec_step", Kind::Vector(_, lanes), _) => self.size(lanes.next_power_of_two()),
            ("vec_step", ..) => self.size(1),
            (_, _, Ok(layout)) => self.size(layout.align),
        })
    }

    fn indirection(&mut self) -> Result<Value, Stop> {
        let (operator, value) = (self.bump(), self.unary()?);
        Ok(match value.ty.inner() {
            _ if operator.is_name() => value,
            _ if operator.is(b'&') => {
                Value::of_type(self.derived(Kind::Pointer(Arc::new(value.ty)))?)
            }
            Some(inner) => Value::of_type(inner.clone()),
            None => Value::unknown(),
        })
    }

    fn postfix(&mut self, mut value: Value) -> Result<Value, Stop> {
        loop {
            let ty = match &*self.word() {
                "[" => self.skip_brackets().map(|()| value.ty.inner().cloned())?,
                "(" => self.skip_brackets().map(|()| None)?,
                mark @ ("." | "->") => {
                    self.bump();
                    let holder = if mark == "." { Some(&value.ty) } else { value.ty.inner() };
                    self.member(holder)?.map(|(ty, _)| ty)
                }
                _ => return Ok(value),
            };
            value = ty.map_or_else(Value::unknown, Value::of_type);
        }
    }

    /// The type and offset of the member of `holder` whose name is next.
    fn member(&mut self, holder: Option<&Type>) -> Result<Option<(Type, u64)>, Stop> {
        if !self.token.is_name() {
            return Err(self.expected("a field's name"));
        }
        let (name, place) = (self.word(), self.bump().place);
        let holder = holder.filter(|holder| self.complete(holder, place).is_ok());
        let mut waiting: Vec<(Type, u64)> = holder.map(|ty| (ty.clone(), 0)).into_iter().collect();
        while let Some((ty, base)) = waiting.pop() {
            let Kind::Record(index) = ty.kind else { continue };
            self.input.spend(self.input.source.records[index].fields.len() / 4);
            for field in &self.input.source.records[index].fields {
                if field.name == *name {
                    return Ok(Some((field.ty.clone(), base + field.offset)));
                } else if field.name.is_empty() {
                    waiting.push((field.ty.clone(), base + field.offset));
                }
            }
        }
        Ok(None)
    }

    fn offset_of(&mut self) -> Result<Value, Stop> {
        let place = self.bump().place;
        self.require(b'(')?;
        let holder = self.type_name()?;
        self.require(b',')?;
        let mut found = self.member(Some(&holder))?;
        while !self.eat(b')') {
            let (outer, base) = found.unzip();
            let inner = if self.eat(b'[') {
                let index = self.constant()?.ok().and_then(|index| u64::try_from(index).ok());
                self.require(b']')?;
                outer.as_ref().and_then(Type::inner).and_then(|element| {
                    let size = self.complete(element, place).ok()?.size;
                    Some((element.clone(), size.checked_mul(index?)?))
                })
            } else {
                self.require(b'.')?;
                self.member(outer.as_ref())?
            };
            found = inner.and_then(|(ty, offset)| Some((ty, offset.checked_add(base?)?)));
        }
        Ok(found.map_or_else(Value::unknown, |(_, offset)| self.size(offset)))
    }
}
