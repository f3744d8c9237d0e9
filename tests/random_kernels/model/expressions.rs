//! Evaluates expressions.

use super::memory::Pointer;
use super::{Machine, Run, Stop, Value};
use crate::tree::{Expr, Function, Kind, Operator};
use crate::types::{Scalar, Type};

fn alignment(ty: &Type) -> usize {
    if matches!(ty, Type::Scalar(_) | Type::Vector(..)) { ty.size() } else { 1 }
}

/// What can be assigned to.
enum Place<'a> {
    PointerVariable(usize),
    Memory(Pointer),
    /// Some lanes of the vector of this type.
    Lanes(Pointer, &'a Type, &'a [usize]),
}

fn pick(vector: &Value, lanes: &[usize]) -> Value {
    match lanes {
        [lane] => vector.lane(*lane),
        _ => Value::Lanes(lanes.iter().map(|lane| vector.lane(*lane)).collect()),
    }
}

impl Machine<'_> {
    pub(super) fn integer(&mut self, expr: &Expr) -> Run<i128> {
        Ok(self.value(expr)?.integer())
    }

    pub(super) fn holds(&mut self, condition: &Expr) -> Run<bool> {
        Ok(match self.value(condition)? {
            Value::Pointer(pointer) => {
                self.outcome.is_unspecified |= !self.is_inside(&pointer, 0);
                pointer.object.is_some()
            }
            value => value.integer() != 0,
        })
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Run<Value> {
        let ty = &expr.ty;
        Ok(match &*expr.kind {
            Kind::Integer(value) => Value::Integer(*value),
            Kind::Real(value) => Value::Real(*value),
            Kind::Word(_) => Value::Void,
            Kind::List(items) => self.list(ty, items)?,
            _ if matches!(ty, Type::Array(..) | Type::Image { .. }) => {
                Value::Pointer(self.address(expr)?)
            }
            Kind::Variable(_) | Kind::Index(..) | Kind::Deref(_) | Kind::Member(..) => {
                let place = self.place(expr)?;
                self.get(&place, ty)?
            }
            Kind::Swizzle(vector, lanes) => pick(&self.value(vector)?, lanes),
            Kind::Address(place) => Value::Pointer(match &*place.kind {
                Kind::Index(base, index) => self.value(&base.op("+", index.clone()))?.pointer(),
                Kind::Deref(pointer) => self.value(pointer)?.pointer(),
                _ => self.address(place)?,
            }),
            Kind::Unary("!", operand) => Value::Integer((!self.holds(operand)?).into()),
            Kind::Unary("+(bool)", operand) => Value::Integer(self.holds(operand)?.into()),
            Kind::Unary(operator, operand) => {
                let (operator, left) = if *operator == "-" { ("-", 0) } else { ("^", -1) };
                let right = self.value(operand)?;
                self.binary(operator, (Value::Integer(left), ty), (right, ty))?
            }
            Kind::Binary("&&", left, right) => {
                Value::Integer((self.holds(left)? && self.holds(right)?).into())
            }
            Kind::Binary("||", left, right) => {
                Value::Integer((self.holds(left)? || self.holds(right)?).into())
            }
            Kind::Binary(",", left, right) => self.value(left).and_then(|_| self.value(right))?,
            Kind::Binary(operator, left, right) => {
                let left = (self.value(left)?, &left.ty);
                let right = (self.value(right)?, &right.ty);
                self.binary(operator, left, right)?
            }
            Kind::Choose(condition, yes, no) => {
                let chosen = if self.holds(condition)? { yes } else { no };
                self.value_as(chosen, ty)?
            }
            Kind::Cast(operand) => self.value_as(operand, ty)?,
            Kind::Assign("", place, value) => {
                let (place, value) = (self.place(place)?, self.value_as(value, ty)?);
                self.set(&place, ty, value.clone())?;
                value
            }
            Kind::Assign(operator, place, value) => {
                let operand = (self.value(value)?, &value.ty);
                self.update(place, operator, operand)?.1
            }
            Kind::Step { operator, place, is_prefix } => {
                let one = (Value::Integer(1), &Scalar::Int.into());
                let (old, new) = self.update(place, operator, one)?;
                if *is_prefix { new } else { old }
            }
            Kind::Builtin(name, operand) if name == "sizeof" => {
                Value::Integer(operand[0].ty.size() as i128)
            }
            Kind::Builtin(name, arguments) => self.builtin(name, ty, arguments)?,
            Kind::Call(function, arguments) => self.call(function, arguments)?,
        })
    }

    fn value_as(&mut self, expr: &Expr, ty: &Type) -> Run<Value> {
        let value = self.value(expr)?;
        Ok(self.convert(value, ty))
    }

    fn list(&mut self, ty: &Type, items: &[Expr]) -> Run<Value> {
        let mut bytes = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let part = match ty {
                Type::Record(record) => record.fields()[index].ty.clone(),
                _ => ty.element(),
            };
            bytes.extend(self.value_as(item, &part)?.encode(&part));
        }
        bytes.resize(ty.size(), 0);
        Ok(Value::decode(ty, &bytes))
    }

    fn call(&mut self, function: &Function, arguments: &[Expr]) -> Run<Value> {
        let values = arguments.iter().map(|it| self.value(it)).collect::<Run<Vec<_>>>()?;
        for (parameter, value) in function.parameters.iter().zip(values) {
            self.bind(parameter, Some(value))?;
        }
        let line = self.item.line;
        let value = match self.block(&function.body) {
            Ok(()) => Value::Void,
            Err(Stop::Return(value)) => value,
            Err(other) => return Err(other),
        };
        self.item.line = line;
        Ok(self.convert(value, &function.result))
    }

    /// A compound assignment. It gives the old value and the new.
    fn update(
        &mut self,
        target: &Expr,
        operator: Operator,
        operand: (Value, &Type),
    ) -> Run<(Value, Value)> {
        let place = self.place(target)?;
        let old = self.get(&place, &target.ty)?;
        let new = self.binary(operator, (old.clone(), &target.ty), operand)?;
        let new = self.convert(new, &target.ty);
        self.set(&place, &target.ty, new.clone())?;
        Ok((old, new))
    }

    /// A pointer that is meant for this place alone.
    fn address(&mut self, place: &Expr) -> Run<Pointer> {
        let at = self.locate(place)?;
        if matches!(*place.kind, Kind::Variable(_)) {
            return Ok(at);
        }
        // Naming a part of what does not exist may count as an access, or not.
        self.outcome.is_ambiguous |= !self.is_inside(&at, place.ty.size());
        Ok(Pointer { part: Some(at.offset..at.offset + place.ty.size() as i128), ..at })
    }

    fn locate(&mut self, place: &Expr) -> Run<Pointer> {
        Ok(match &*place.kind {
            Kind::Variable(variable) => self.item.slots[variable.slot].clone(),
            Kind::Deref(pointer) => self.value(pointer)?.pointer(),
            Kind::Member(base, field) => self.locate(base)?.plus(field.offset as i128),
            Kind::Index(base, index) => {
                let mut at = match base.ty {
                    Type::Pointer { .. } => self.value(base)?.pointer(),
                    _ => self.locate(base)?,
                };
                let index = i128::from(self.integer(index)? as i64);
                if let Type::Array(_, len) | Type::Vector(_, len) = base.ty {
                    at.is_astray |= !(0..len as i128).contains(&index);
                }
                at.plus(index * place.ty.size() as i128)
            }
            _ => unreachable!("`{place}` is no place"),
        })
    }

    fn place<'a>(&mut self, expr: &'a Expr) -> Run<Place<'a>> {
        Ok(match &*expr.kind {
            Kind::Variable(variable) if expr.ty.is_pointer() => {
                Place::PointerVariable(variable.slot)
            }
            Kind::Swizzle(vector, lanes) => Place::Lanes(self.locate(vector)?, &vector.ty, lanes),
            _ => Place::Memory(self.locate(expr)?),
        })
    }

    fn get(&mut self, place: &Place<'_>, ty: &Type) -> Run<Value> {
        match place {
            Place::PointerVariable(slot) => Ok(Value::Pointer(self.item.slots[*slot].clone())),
            Place::Memory(at) => self.load(at, ty),
            Place::Lanes(at, vector, lanes) => Ok(pick(&self.load(at, vector)?, lanes)),
        }
    }

    fn set(&mut self, place: &Place<'_>, ty: &Type, value: Value) -> Run<()> {
        match place {
            Place::PointerVariable(slot) => self.item.slots[*slot] = value.pointer(),
            Place::Memory(at) => self.store(at, ty, value)?,
            // Compilers may load and store the whole vector.
            Place::Lanes(at, vector, lanes) => {
                let Value::Lanes(mut all) = self.load(at, vector)? else { unreachable!() };
                lanes.iter().enumerate().for_each(|(from, to)| all[*to] = value.lane(from));
                self.store(at, vector, Value::Lanes(all))?;
            }
        }
        Ok(())
    }

    fn load(&mut self, at: &Pointer, ty: &Type) -> Run<Value> {
        Ok(Value::decode(ty, &self.read(at, ty.size(), alignment(ty))?))
    }

    pub(super) fn store(&mut self, at: &Pointer, ty: &Type, value: Value) -> Run<()> {
        let value = self.convert(value, ty);
        // The bits of a NaN are the driver's choice.
        self.outcome.is_unspecified |= matches!(value, Value::Real(it) if it.is_nan());
        let mut bytes = value.encode(ty);
        bytes.resize(ty.size(), 0);
        self.write(at, &bytes, alignment(ty))
    }
}
