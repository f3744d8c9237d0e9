//! Conversions and operators, as a checked kernel has them.

use super::memory::Pointer;
use super::{Machine, Run, Stop, Value};
use crate::tree::{COMPARISONS, Operator};
use crate::types::{Scalar, Type};

impl Value {
    pub fn integer(&self) -> i128 {
        let Self::Integer(value) = self else { unreachable!("no integer") };
        *value
    }

    pub fn real(&self) -> f32 {
        let Self::Real(value) = self else { unreachable!("no float") };
        *value
    }

    pub fn pointer(self) -> Pointer {
        match self {
            Self::Pointer(pointer) => pointer,
            Self::Integer(0) => Pointer::default(),
            _ => unreachable!("no pointer"),
        }
    }

    /// A scalar is the same in every lane.
    pub fn lane(&self, index: usize) -> Value {
        match self {
            Self::Lanes(lanes) => lanes[index].clone(),
            scalar => scalar.clone(),
        }
    }

    pub fn decode(ty: &Type, bytes: &[u8]) -> Self {
        match ty {
            Type::Scalar(Scalar::Float) => Self::Real(bytemuck::pod_read_unaligned(bytes)),
            Type::Scalar(scalar) => {
                let value = bytes.iter().rev().fold(0, |high, byte| high << 8 | *byte as i128);
                Self::Integer(scalar.wrap(value))
            }
            Type::Vector(scalar, lanes) => {
                let parts = bytes.chunks(scalar.size()).take(*lanes);
                Self::Lanes(parts.map(|part| Self::decode(&ty.element(), part)).collect())
            }
            _ => Self::Bytes(bytes.to_vec()),
        }
    }

    pub fn encode(&self, ty: &Type) -> Vec<u8> {
        match self {
            Self::Integer(value) => value.to_le_bytes()[..ty.size()].to_vec(),
            Self::Real(value) => value.to_le_bytes().to_vec(),
            Self::Lanes(lanes) => lanes.iter().flat_map(|it| it.encode(&ty.element())).collect(),
            Self::Bytes(bytes) => bytes.clone(),
            _ => unreachable!("{ty:?} is never in memory"),
        }
    }
}

fn compare<T: PartialOrd>(operator: Operator, left: T, right: T) -> Value {
    Value::Integer(i128::from(match operator {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        "==" => left == right,
        _ => left != right,
    }))
}

impl Machine<'_> {
    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Value {
        match (value, ty) {
            (Value::Integer(value), Type::Scalar(Scalar::Float)) => Value::Real(value as f32),
            (Value::Integer(value), Type::Scalar(to)) => Value::Integer(to.wrap(value)),
            (Value::Real(value), Type::Scalar(to)) if *to != Scalar::Float => {
                let saturated = self.saturate(value, *to);
                self.outcome.is_undefined |= saturated != value as i128;
                Value::Integer(saturated)
            }
            (value, Type::Vector(_, lanes)) => Value::Lanes(
                (0..*lanes).map(|lane| self.convert(value.lane(lane), &ty.element())).collect(),
            ),
            (value, _) => value,
        }
    }

    pub(super) fn saturate(&mut self, value: f32, to: Scalar) -> i128 {
        // OpenCL makes a NaN zero, but Oclgrind makes it the least value.
        self.outcome.is_unspecified |= value.is_nan();
        (value as i128).clamp(to.min(), to.max())
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        (left, left_type): (Value, &Type),
        (right, right_type): (Value, &Type),
    ) -> Run<Value> {
        match (left, right, left_type) {
            (Value::Pointer(left), Value::Integer(count), _) if matches!(operator, "+" | "-") => {
                let count = i128::from(count as i64) * if operator == "-" { -1 } else { 1 };
                Ok(Value::Pointer(self.moved(&left, count * left_type.element().size() as i128)))
            }
            (Value::Pointer(left), right, _) => {
                Ok(self.relate(operator, left, right.pointer(), left_type.element().size()))
            }
            (left, right, Type::Vector(scalar, lanes)) => {
                let lane = |at| self.arithmetic(operator, *scalar, left.lane(at), right.lane(at));
                (0..*lanes).map(lane).collect::<Run<_>>().map(Value::Lanes)
            }
            (left, right, _) => {
                let scalar = match operator {
                    "<<" | ">>" => left_type.scalar().promoted(),
                    _ => left_type.scalar().common(right_type.scalar()),
                };
                self.arithmetic(operator, scalar, left, right)
            }
        }
    }

    pub(super) fn moved(&mut self, pointer: &Pointer, bytes: i128) -> Pointer {
        let moved = Pointer { has_moved: true, ..pointer.plus(bytes) };
        // A checked pointer may leave its object, which C does not allow.
        self.outcome.is_undefined |= !self.is_inside(&moved, 0);
        moved
    }

    /// Compares or subtracts pointers to elements of `size` bytes.
    fn relate(&mut self, operator: Operator, left: Pointer, right: Pointer, size: usize) -> Value {
        let is_near = |it: &Pointer| it.object.is_some() && it.offset.abs() < 1 << 16;
        let is_null = |it: &Pointer| it.object.is_none() && it.offset == 0;
        let is_defined = match operator {
            "==" | "!=" if is_null(&right) => is_null(&left) || self.is_inside(&left, 0),
            _ => {
                let are_inside = self.is_inside(&left, 0) && self.is_inside(&right, 0);
                let are_ahead = left.offset >= 0 && right.offset >= 0;
                left.object == right.object
                    && (are_inside || (are_ahead && is_near(&left) && is_near(&right)))
            }
        };
        self.outcome.is_unspecified |= !is_defined;
        match operator {
            "-" => Value::Integer(Scalar::Long.wrap((left.offset - right.offset) / size as i128)),
            _ => compare(operator, (left.object, left.offset), (right.object, right.offset)),
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        scalar: Scalar,
        left: Value,
        right: Value,
    ) -> Run<Value> {
        let [left, right] = [left, right].map(|it| self.convert(it, &scalar.into()));
        if scalar == Scalar::Float {
            let (left, right) = (left.real(), right.real());
            return Ok(match operator {
                "+" => Value::Real(left + right),
                "-" => Value::Real(left - right),
                "*" => Value::Real(left * right),
                _ => compare(operator, left, right),
            });
        }
        let (left, right) = (left.integer(), right.integer());
        let shift = right as u32 % scalar.bits();
        let exact = match operator {
            _ if COMPARISONS.contains(&operator) => return Ok(compare(operator, left, right)),
            "/" | "%" if right == 0 || (right == -1 && left == scalar.min()) => {
                return Err(Stop::Fault);
            }
            "+" => left + right,
            "-" => left - right,
            "*" => left.wrapping_mul(right),
            "/" => left / right,
            "%" => left % right,
            "&" => left & right,
            "|" => left | right,
            "^" => left ^ right,
            "<<" => left << shift,
            ">>" => left >> shift,
            _ => unreachable!("the operator {operator}"),
        };
        self.outcome.is_undefined |= scalar.is_signed() && scalar.wrap(exact) != exact;
        Ok(Value::Integer(scalar.wrap(exact)))
    }
}
