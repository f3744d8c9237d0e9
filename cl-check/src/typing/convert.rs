//! Conversions, casts and vector literals.

use super::fold;
use crate::parse::{Parser, quote};
use crate::tree::{Expr, Node, Operator, Result};
use crate::types::{Kind, Type, extremes, unsigned};
use cl_source::Scalar;

impl Parser<'_> {
    pub(crate) fn convert(&mut self, value: Expr, to: &Kind) -> Result<Expr> {
        let value = self.value(value)?;
        match (value.kind(), to) {
            (_, Kind::Pointer(pointee)) => self.retyped_pointer(value, pointee),
            (from, _) if from == to => Ok(value),
            (Kind::Scalar(_), Kind::Scalar(scalar)) => self.converted_number(value, *scalar),
            // `bool` is left out, since `true` gives lanes of -1 in a cast and of 1 elsewhere.
            (Kind::Scalar(from), Kind::Vector(scalar, _)) if *from != Scalar::Bool => {
                let lane = self.converted_number(value, *scalar)?;
                self.node(Node::Vector, vec![lane], to.clone())
            }
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => {
                self.node(Node::Convert, vec![value], to.clone())
            }
            (Kind::Pointer(_), Kind::Scalar(scalar)) if !scalar.is_float() => {
                let wide = unsigned(self.target.offset_type());
                let address = self.node(Node::Convert, vec![value], wide)?;
                self.converted_number(address, *scalar)
            }
            (Kind::Scalar(_), Kind::Sampler) => self.sampler(&value),
            (from, _) => {
                let (from, to) = (quote(&from.spell()), quote(&to.spell()));
                self.refuse(format!("converting {from} to {to} is not supported"))
            }
        }
    }

    pub(super) fn converted_number(&mut self, value: Expr, to: Scalar) -> Result<Expr> {
        if *value.kind() == Kind::Scalar(to) {
            return Ok(value);
        } else if to.is_float() {
            return self.node(Node::Convert, vec![value], to);
        }
        let (least, most) = extremes(to);
        match (value.constant(), fold::float(&value)) {
            (Some(known), _) => self.integer(known, to),
            (_, Some(known)) if to == Scalar::Bool => self.integer((known != 0.0).into(), to),
            (_, Some(known)) => self.integer((known as i128).clamp(least, most), to),
            _ => {
                let value = self.without_nan(value, to)?;
                self.node(Node::Convert, vec![value], to)
            }
        }
    }

    /// Prepares `value` for a saturating conversion. Intel's from `float` to `uint` is undefined for a NaN.
    pub(super) fn without_nan(&mut self, value: Expr, to: Scalar) -> Result<Expr> {
        if to != Scalar::UInt || !value.kind().has_floats() {
            return Ok(value);
        }
        let kind = value.kind().clone();
        let zero = self.zero(&kind)?;
        self.pure("fmax", vec![value, zero], kind)
    }

    /// A pointer keeps its bounds in bytes, so only its type changes.
    pub(super) fn retyped_pointer(&mut self, mut value: Expr, pointee: &Type) -> Result<Expr> {
        let kind = pointee.clone().pointer();
        match value.kind().pointee() {
            _ if is_null(&value) => return self.zero(&kind),
            None => return self.refuse("a pointer that is made from a number has no bounds"),
            Some(own) if own.space() != pointee.space() => {
                let (from, to) = (own.space().name(), pointee.space().name());
                return self.refuse(format!(
                    "a pointer to {from} memory becomes one to {to} memory, or a generic one"
                ));
            }
            Some(own)
                if own.kind.element() != pointee.kind.element()
                    && (may_have_bool(&own.kind) || may_have_bool(&pointee.kind)) =>
            {
                return self
                    .refuse("a `bool` that is reached by a cast may be neither true nor false");
            }
            Some(_) => value.ty = kind.into(),
        }
        Ok(value)
    }

    pub(crate) fn cast(&mut self, value: Expr, to: &Kind) -> Result<Expr> {
        if *to != Kind::Void {
            return self.convert(value, to);
        }
        let effects = self.discard(value)?;
        self.node(Node::Convert, vec![effects], Kind::Void)
    }

    /// A number or vector after the integer promotions, which leave vectors alone.
    pub(super) fn promoted(&mut self, value: Expr) -> Result<Expr> {
        let value = self.value(value)?;
        match self.lanes_of(&value)? {
            (scalar, 1) => self.converted_number(value, scalar.max(Scalar::Int)),
            _ => Ok(value),
        }
    }

    pub(crate) fn promoted_integer(&mut self, value: Expr) -> Result<Expr> {
        let value = self.promoted(value)?;
        match value.kind().integer() {
            Some(_) => Ok(value),
            None => {
                self.refuse(format!("expected an integer, found {}", quote(&value.kind().spell())))
            }
        }
    }

    /// Both with the type that the usual arithmetic conversions give.
    pub(super) fn balanced(&mut self, left: Expr, right: Expr) -> Result<[Expr; 2]> {
        let (left, right) = (self.promoted(left)?, self.promoted(right)?);
        let kind = match (self.lanes_of(&left)?, self.lanes_of(&right)?) {
            // The scalars are in the order of those conversions.
            ((a, 1), (b, 1)) => Kind::Scalar(a.max(b)),
            ((_, 1), _) => right.kind().clone(),
            _ => left.kind().clone(),
        };
        Ok([self.convert(left, &kind)?, self.convert(right, &kind)?])
    }

    /// An integer that is not zero just if `value` is true.
    pub(crate) fn truth(&mut self, value: Expr) -> Result<Expr> {
        let value = self.value(value)?;
        match value.kind() {
            kind if kind.integer().is_some() => Ok(value),
            Kind::Scalar(_) => self.with_constant(Operator::NotEqual, value, 0),
            _ => self.convert(value, &Kind::Scalar(Scalar::Bool)),
        }
    }

    pub(crate) fn vector(&mut self, kind: &Kind, mut parts: Vec<Expr>) -> Result<Expr> {
        if parts.len() == 1 {
            return self.convert(parts.remove(0), kind);
        }
        let (scalar, lanes) = kind.lanes().unwrap_or((Scalar::Int, 1));
        let (mut converted, mut count) = (Vec::new(), 0);
        for part in parts {
            let part = self.value(part)?;
            let own = self.lanes_of(&part)?.1;
            count += usize::from(own);
            converted.push(self.convert(part, &Kind::numeric(scalar, own))?);
        }
        match count == usize::from(lanes) {
            true => self.node(Node::Vector, converted, kind.clone()),
            false => self.refuse(format!("a `{}` cannot have {count} lanes", kind.spell())),
        }
    }
}

/// A struct that is only declared may yet get one.
fn may_have_bool(kind: &Kind) -> bool {
    kind.has_bool() || matches!(kind, Kind::Record(_)) && kind.body().is_none()
}

pub(super) fn is_null(value: &Expr) -> bool {
    value.constant() == Some(0) || value.node == Node::Zero && value.kind().pointee().is_some()
}
