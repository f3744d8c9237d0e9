//! Constant expressions: the operators that `#if` and declarations share.

use crate::{Kind, Scalar, Type};
use std::cmp::Ordering;
use std::rc::Rc;

/// Reading cannot go on here. The reason is already among the problems.
#[derive(Debug)]
pub(crate) struct Stop;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    /// For the widest unsigned type, its bits.
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Debug)]
pub(crate) struct Value {
    /// `None` if it is no constant.
    pub(crate) number: Option<Number>,
    pub(crate) ty: Type,
}

impl Scalar {
    /// Whether this integer type has `value`.
    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value && (value >= 0 || !self.is_unsigned())
    }

    /// `value` converted to this integer type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - 8 * self.size();
        match self {
            Self::Bool => (value != 0).into(),
            _ if self.is_unsigned() => ((value << spare) as u128 >> spare) as i128,
            _ => value << spare >> spare,
        }
    }
}

impl Value {
    pub(crate) fn integer(value: i128, scalar: Scalar) -> Self {
        Self { number: Some(Number::Integer(scalar.wrap(value))), ty: Type::scalar(scalar) }
    }

    pub(crate) fn float(value: f64, scalar: Scalar) -> Self {
        let value = if scalar < Scalar::Double { f64::from(value as f32) } else { value };
        Self { number: Some(Number::Float(value)), ty: Type::scalar(scalar) }
    }

    /// Something of which only the type is known.
    pub(crate) fn of_type(ty: Type) -> Self {
        Self { number: None, ty }
    }

    pub(crate) fn unknown() -> Self {
        Self::of_type(Type::new(Kind::Void))
    }

    pub(crate) fn as_integer(&self) -> Option<i128> {
        if let Some(Number::Integer(value)) = self.number { Some(value) } else { None }
    }

    pub(crate) fn truth(&self) -> Option<bool> {
        self.number.map(|number| match number {
            Number::Integer(value) => value != 0,
            Number::Float(value) => value != 0.0,
        })
    }

    /// Its type after the integer promotions.
    pub(crate) fn promoted(&self) -> Option<Scalar> {
        if let Kind::Scalar(scalar) = self.ty.kind { Some(scalar.max(Scalar::Int)) } else { None }
    }

    pub(crate) fn cast(&self, to: Scalar) -> Self {
        match self.number {
            None => Self::of_type(Type::scalar(to)),
            Some(Number::Integer(value)) if to.is_float() => Self::float(value as f64, to),
            Some(Number::Integer(value)) => Self::integer(value, to),
            Some(Number::Float(value)) if to.is_float() => Self::float(value, to),
            Some(Number::Float(value)) if to == Scalar::Bool => {
                Self::integer((value != 0.0).into(), to)
            }
            Some(Number::Float(value)) => Self::integer(value as i128, to),
        }
    }
}

/// Where an expression's tokens and operands come from.
pub(crate) trait Grammar: Sized {
    /// The type of a comparison. It also tells `#if`, where it is the widest, from the language.
    const TRUTH: Scalar;

    fn word(&self) -> Rc<str>;

    fn advance(&mut self);

    fn require(&mut self, mark: u8) -> Result<(), Stop>;

    /// Runs `inner` one level deeper, within the limit.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop>;

    /// What has no operator before it.
    fn operand(&mut self) -> Result<Value, Stop>;

    fn expression(&mut self) -> Result<Value, Stop> {
        let mut value = self.conditional()?;
        while &*self.word() == "," {
            self.advance();
            value = self.conditional()?;
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Result<Value, Stop> {
        let condition = self.binary()?;
        if &*self.word() != "?" {
            return Ok(condition);
        }
        self.advance();
        let yes = match &*self.word() {
            ":" => condition.clone(),
            _ => self.nested(Self::expression)?,
        };
        self.require(b':')?;
        let no = self.nested(Self::conditional)?;
        Ok(choose(&condition, &yes, &no))
    }

    /// Operators wait in a list, so that only brackets use the stack.
    fn binary(&mut self) -> Result<Value, Stop> {
        let mut waiting: Vec<(Value, Rc<str>)> = Vec::new();
        loop {
            let (mut value, operator) = (self.unary()?, self.word());
            while let Some((left, before)) =
                waiting.pop_if(|(_, before)| precedence(before) >= precedence(&operator))
            {
                value = apply(&before, &left, &value, Self::TRUTH).unwrap_or_else(Value::unknown);
            }
            if precedence(&operator) == 0 {
                return Ok(value);
            }
            self.advance();
            waiting.push((value, operator));
        }
    }

    fn unary(&mut self) -> Result<Value, Stop> {
        let operator = self.word();
        if !matches!(&*operator, "+" | "-" | "~" | "!") {
            return self.nested(Self::operand);
        }
        self.advance();
        let value = self.nested(Self::unary)?;
        Ok(apply_prefix(&operator, &value, Self::TRUTH).unwrap_or_else(Value::unknown))
    }
}

/// How tightly a binary operator binds, from 1 up. It is 0 for any other word.
pub fn precedence(operator: &str) -> u8 {
    match operator {
        "*" | "/" | "%" => 10,
        "+" | "-" => 9,
        "<<" | ">>" => 8,
        "<" | ">" | "<=" | ">=" => 7,
        "==" | "!=" => 6,
        "&" => 5,
        "^" => 4,
        "|" => 3,
        "&&" => 2,
        "||" => 1,
        _ => 0,
    }
}

fn choose(condition: &Value, yes: &Value, no: &Value) -> Value {
    match (condition.truth(), yes.promoted().zip(no.promoted())) {
        (Some(truth), Some((one, other))) => if truth { yes } else { no }.cast(one.max(other)),
        _ => Value::unknown(),
    }
}

fn apply_prefix(operator: &str, value: &Value, truth: Scalar) -> Option<Value> {
    let zero = Value::integer(0, Scalar::Int);
    match operator {
        "!" => apply("==", value, &zero, truth),
        "~" => apply("^", value, &Value::integer(-1, Scalar::Int), truth),
        _ => apply(operator, &zero, value, truth),
    }
}

fn apply(operator: &str, left: &Value, right: &Value, truth: Scalar) -> Option<Value> {
    let verdict = |holds: Option<bool>| match holds {
        Some(holds) => Some(Value::integer(holds.into(), truth)),
        None => Some(Value::of_type(Type::scalar(truth))),
    };
    match (operator, left.truth()) {
        ("&&", Some(false)) | ("||", Some(true)) | ("&&" | "||", None) => {
            return verdict(left.truth());
        }
        ("&&" | "||", _) => return verdict(right.truth()),
        ("<<" | ">>", _) => return shift(operator == "<<", left, right, truth == Scalar::Int),
        _ => {}
    }
    // The scalars are in the order of the usual arithmetic conversions.
    let scalar = left.promoted()?.max(right.promoted()?);
    let numbers = (left.cast(scalar).number, right.cast(scalar).number);
    let order = match numbers {
        (Some(Number::Integer(a)), Some(Number::Integer(b))) if scalar.is_unsigned() => {
            Some((a as u128).cmp(&(b as u128)))
        }
        (Some(Number::Integer(a)), Some(Number::Integer(b))) => Some(a.cmp(&b)),
        (Some(Number::Float(a)), Some(Number::Float(b))) => a.partial_cmp(&b),
        _ => None,
    };
    let result = match (operator, numbers) {
        ("<", _) => verdict(order.map(Ordering::is_lt)),
        (">", _) => verdict(order.map(Ordering::is_gt)),
        ("<=", _) => verdict(order.map(Ordering::is_le)),
        (">=", _) => verdict(order.map(Ordering::is_ge)),
        ("==", _) => verdict(order.map(Ordering::is_eq)),
        ("!=", _) => verdict(order.map(Ordering::is_ne)),
        (_, (Some(Number::Integer(a)), Some(Number::Integer(b)))) => {
            integers(operator, a, b, scalar.is_unsigned())
                .map(|value| Value::integer(value, scalar))
        }
        (_, (Some(Number::Float(a)), Some(Number::Float(b)))) => {
            floats(operator, a, b).map(|value| Value::float(value, scalar))
        }
        _ => None,
    };
    result.or(Some(Value::of_type(Type::scalar(scalar))))
}

fn integers(operator: &str, a: i128, b: i128, is_unsigned: bool) -> Option<i128> {
    Some(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        _ if b == 0 => return None,
        "/" if is_unsigned => (a as u128 / b as u128) as i128,
        "/" => a.wrapping_div(b),
        _ if is_unsigned => (a as u128 % b as u128) as i128,
        _ => a.wrapping_rem(b),
    })
}

fn floats(operator: &str, a: f64, b: f64) -> Option<f64> {
    match operator {
        "+" => Some(a + b),
        "-" => Some(a - b),
        "*" => Some(a * b),
        "/" => Some(a / b),
        _ => None,
    }
}

/// In OpenCL C the count wraps. In `#if` it does not.
fn shift(is_left: bool, left: &Value, right: &Value, count_wraps: bool) -> Option<Value> {
    let scalar = left.promoted()?;
    let Some((value, count)) = left.as_integer().zip(right.as_integer()) else {
        return Some(Value::of_type(Type::scalar(scalar)));
    };
    let count = count as u128;
    let count = if count_wraps { count % (8 * u128::from(scalar.size())) } else { count.min(128) };
    let shifted = match (is_left, scalar.is_unsigned()) {
        (true, _) => value.checked_shl(count as u32).unwrap_or(0),
        (false, true) => (value as u128 >> count.min(127)) as i128,
        (false, false) => value >> count.min(127),
    };
    Some(Value::integer(shifted, scalar))
}
