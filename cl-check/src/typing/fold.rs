//! The values of constant expressions.

use crate::tree::{Expr, Node, Operator};
use crate::types::Kind;
use cl_source::Scalar;

/// `None` for a division that faults. The result has yet to be wrapped to its type.
pub(crate) fn integers(operator: Operator, a: i128, b: i128, scalar: Scalar) -> Option<i128> {
    let count = b & (8 * i128::from(scalar.size()) - 1);
    Some(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a.wrapping_mul(b),
        Operator::Divide | Operator::Remainder if !scalar.holds(a.checked_div(b)?) => return None,
        Operator::Divide => a / b,
        Operator::Remainder => a % b,
        Operator::ShiftLeft => a << count,
        Operator::ShiftRight => a >> count,
        Operator::BitAnd => a & b,
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::Less => (a < b).into(),
        Operator::LessOrEqual => (a <= b).into(),
        Operator::Greater => (a > b).into(),
        Operator::GreaterOrEqual => (a >= b).into(),
        Operator::Equal => (a == b).into(),
        Operator::NotEqual => (a != b).into(),
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
    })
}

/// The value of a constant `float` or `double`.
pub(super) fn float(expr: &Expr) -> Option<f64> {
    let operand = |index: usize| float(&expr.operands[index]);
    let value = match expr.node {
        Node::Float(value, _) => value,
        Node::Negate => -operand(0)?,
        Node::Convert => match expr.operands[0].constant() {
            // A larger one would be rounded twice.
            Some(value) => i32::try_from(value).ok()?.into(),
            None => operand(0)?,
        },
        Node::Binary(Operator::Add) => operand(0)? + operand(1)?,
        Node::Binary(Operator::Subtract) => operand(0)? - operand(1)?,
        Node::Binary(Operator::Multiply) => operand(0)? * operand(1)?,
        Node::Binary(Operator::Divide) => operand(0)? / operand(1)?,
        _ => return None,
    };
    match expr.kind() {
        Kind::Scalar(Scalar::Float) => Some((value as f32).into()),
        Kind::Scalar(Scalar::Double) => Some(value),
        _ => None,
    }
}
