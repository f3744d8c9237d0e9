//! Operators on numbers, vectors and pointers, and assignments.

use super::convert::is_null;
use super::fold;
use crate::parse::declarator::POINTER_IN_MEMORY;
use crate::parse::{Parser, quote};
use crate::tree::{Builtin, Expr, Node, Operator, Result};
use crate::types::{Kind, integer_of, unsigned};
use cl_source::{Scalar, Space};

impl Parser<'_> {
    pub(crate) fn binary(&mut self, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if left.kind().pointee().is_some() || right.kind().pointee().is_some() {
            return self.with_pointer(operator, left, right);
        }
        let [left, right] = match operator.shifts() {
            true => self.shift_operands(left, right)?,
            false => self.balanced(left, right)?,
        };
        let (scalar, lanes) = self.lanes_of(&left)?;
        let result = match lanes {
            _ if !operator.compares() => scalar,
            1 => Scalar::Int,
            _ => integer_of(scalar.size(), false),
        };
        let takes_floats = operator.compares() || (operator as u8) <= Operator::Divide as u8;
        if !takes_floats && (scalar.is_float() || right.kind().has_floats()) {
            return self.refuse(format!("`{}` takes only integers", operator.text()));
        }
        let known = left.constant().zip(right.constant());
        match known.and_then(|(a, b)| fold::integers(operator, a, b, scalar)) {
            Some(value) => self.integer(value, result),
            None => {
                self.node(Node::Binary(operator), vec![left, right], Kind::numeric(result, lanes))
            }
        }
    }

    pub(super) fn with_constant(
        &mut self,
        operator: Operator,
        left: Expr,
        right: i128,
    ) -> Result<Expr> {
        let right = self.integer(right, Scalar::Int)?;
        self.binary(operator, left, right)
    }

    fn shift_operands(&mut self, value: Expr, count: Expr) -> Result<[Expr; 2]> {
        let (value, count) = (self.promoted(value)?, self.promoted(count)?);
        let count = match (self.lanes_of(&value)?.1, self.lanes_of(&count)?.1) {
            (own, other) if own == other => count,
            _ => self.convert(count, value.kind())?,
        };
        Ok([value, count])
    }

    fn with_pointer(&mut self, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        let size = |value: &Expr| value.kind().pointee().map(|to| to.kind.size() as i64);
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        match (operator, size(&left), size(&right)) {
            (Operator::Add, Some(size), None) => self.offset(left, right, size),
            (Operator::Add, None, Some(size)) => self.offset(right, left, size),
            (Operator::Subtract, Some(size), None) => self.offset(left, right, -size),
            _ if is_equality && (is_null(&left) || is_null(&right)) => {
                let is_set = self.truth(if is_null(&left) { right } else { left })?;
                self.with_constant(operator, is_set, 0)
            }
            (Operator::Subtract, Some(size), Some(_)) => {
                let bytes = self.distance(left, right)?;
                let elements = self.with_constant(Operator::Divide, bytes, size.into())?;
                self.converted_number(elements, integer_of(self.target.size_type().size(), false))
            }
            (_, Some(_), Some(_)) if operator.compares() => {
                let bytes = self.distance(left, right)?;
                self.with_constant(operator, bytes, 0)
            }
            _ => self.refuse(format!("`{}` does not take these operands", operator.text())),
        }
    }

    /// How many bytes one pointer is behind another. Either may have left its memory.
    fn distance(&mut self, left: Expr, right: Expr) -> Result<Expr> {
        let signed = self.target.offset_type();
        let address = Kind::Scalar(unsigned(signed));
        let (left, right) = (self.convert(left, &address)?, self.convert(right, &address)?);
        let difference = self.binary(Operator::Subtract, left, right)?;
        self.converted_number(difference, signed)
    }

    pub(crate) fn prefix(&mut self, word: &str, operand: Expr) -> Result<Expr> {
        if word == "!" {
            return self.with_constant(Operator::Equal, operand, 0);
        }
        let operand = self.promoted(operand)?;
        let kind = operand.kind().clone();
        match word {
            "~" => self.with_constant(Operator::BitXor, operand, -1),
            "-" if kind.has_floats() => self.node(Node::Negate, vec![operand], kind),
            "-" => {
                let zero = self.zero(&kind)?;
                self.binary(Operator::Subtract, zero, operand)
            }
            _ => Ok(operand),
        }
    }

    pub(crate) fn logical(&mut self, is_and: bool, left: Expr, right: Expr) -> Result<Expr> {
        if [&left, &right].iter().any(|value| matches!(value.kind(), Kind::Vector(..))) {
            let [left, right] = self.balanced(left, right)?;
            let left = self.with_constant(Operator::NotEqual, left, 0)?;
            let right = self.with_constant(Operator::NotEqual, right, 0)?;
            return self.binary(
                if is_and { Operator::BitAnd } else { Operator::BitOr },
                left,
                right,
            );
        }
        let (left, right) = (self.truth(left)?, self.truth(right)?);
        match left.constant().map(|value| value != 0) {
            Some(holds) if holds == is_and => self.with_constant(Operator::NotEqual, right, 0),
            Some(holds) => self.integer(holds.into(), Scalar::Int),
            None => {
                self.node(if is_and { Node::And } else { Node::Or }, vec![left, right], Kind::INT)
            }
        }
    }

    pub(crate) fn choose(&mut self, condition: Expr, yes: Expr, no: Expr) -> Result<Expr> {
        let (condition, yes, no) = (self.value(condition)?, self.value(yes)?, self.value(no)?);
        if let Kind::Vector(_, lanes) = *condition.kind() {
            let [yes, no] =
                if yes.kind() == no.kind() { [yes, no] } else { self.balanced(yes, no)? };
            let kind = Kind::Vector(self.lanes_of(&yes)?.0, lanes);
            let operands = vec![self.convert(no, &kind)?, self.convert(yes, &kind)?, condition];
            return self.pure("select", operands, kind);
        }
        let [yes, no] = match (yes.kind(), no.kind()) {
            (Kind::Image(..) | Kind::Sampler, _) => {
                return self.refuse("`?:` cannot choose an image or a sampler");
            }
            (Kind::Scalar(_) | Kind::Vector(..), Kind::Scalar(_) | Kind::Vector(..)) => {
                self.balanced(yes, no)?
            }
            (own, other) => {
                let kind = if is_null(&yes) { other.clone() } else { own.clone() };
                [self.convert(yes, &kind)?, self.convert(no, &kind)?]
            }
        };
        let (condition, kind) = (self.truth(condition)?, yes.kind().clone());
        match condition.constant() {
            Some(holds) => Ok(if holds != 0 { yes } else { no }),
            None => self.node(Node::Choose, vec![condition, yes, no], kind),
        }
    }

    /// Notes that `place` is about to be written, if it can be.
    fn will_write(&mut self, place: &Expr) -> Result<()> {
        match place.kind() {
            Kind::StoredPointer(_) => return self.refuse(POINTER_IN_MEMORY),
            kind @ (Kind::Array(..) | Kind::Image(..) | Kind::Sampler) => {
                return self.refuse(format!("{} cannot be assigned", quote(&kind.spell())));
            }
            _ if !place.is_place() || place.ty.is_const || place.ty.space() == Space::Constant => {
                return self.refuse("this cannot be assigned to");
            }
            _ => {}
        }
        if let Some(variable) = place.root().variable() {
            self.unit.variables[variable].is_assigned = true;
        }
        Ok(())
    }

    pub(crate) fn assign(&mut self, place: Expr, value: Expr) -> Result<Expr> {
        self.will_write(&place)?;
        let kind = place.kind().clone();
        let value = self.convert(value, &kind)?;
        self.node(Node::Assign, vec![place, value], kind)
    }

    /// A compound assignment.
    pub(crate) fn update(&mut self, operator: Operator, place: Expr, value: Expr) -> Result<Expr> {
        self.will_write(&place)?;
        let (kind, mut value) = (place.kind().clone(), self.value(value)?);
        if kind.has_floats() && (operator as u8) <= Operator::Divide as u8 {
            let zero = self.zero(&kind)?;
            let [_, value] = self.balanced(zero, value)?;
            return self.node(Node::Update(operator), vec![place, value], kind);
        }
        // C leaves the order open. Clang takes the value first, and a call in it may change the place.
        let (mut first, mut calls) = (Vec::new(), false);
        value.walk(&mut |part| {
            calls |= matches!(
                part.node,
                Node::Call(_) | Node::Builtin(Builtin::Memory { writes: true, .. })
            );
        });
        if calls {
            value = self.reusable(value, &mut first)?;
        }
        let place = self.reusable_place(place, &mut first)?;
        let result = self.binary(operator, place.clone(), value)?;
        let assignment = self.assign(place, result)?;
        self.after(first, assignment)
    }

    /// `++` or `--`.
    pub(crate) fn count_by_one(
        &mut self,
        word: &str,
        place: Expr,
        is_prefix: bool,
    ) -> Result<Expr> {
        let [step, back] = match word {
            "++" => [Operator::Add, Operator::Subtract],
            _ => [Operator::Subtract, Operator::Add],
        };
        let (kind, one) = (place.kind().clone(), self.integer(1, Scalar::Int)?);
        if is_prefix {
            return self.update(step, place, one);
        } else if kind.has_floats() || kind.has_bool() {
            // Going back by one would not always give the old value.
            let mut first = Vec::new();
            let place = self.reusable_place(place, &mut first)?;
            let read = self.value(place.clone())?;
            let copy = self.node(Node::Sequence, vec![read], kind)?;
            let old = self.reusable(copy, &mut first)?;
            first.push(self.update(step, place, one)?);
            return self.after(first, old);
        }
        let new = self.update(step, place, one)?;
        let old = self.with_constant(back, new, 1)?;
        self.convert(old, &kind)
    }
}
