//! Making nodes: each gets its type, its conversions, and its value if it is an integer constant.
//!
//! The printer writes every conversion out. So where these rules differ from a driver's, the driver
//! still computes what the analyses saw.

mod builtins;
mod convert;
pub(crate) mod fold;
mod images;
mod memory;
mod operators;
mod places;
mod printf;

pub(crate) use images::image_axes;
pub use images::{Addressing, Sampling};

use crate::limits;
use crate::parse::declarator::POINTER_IN_MEMORY;
use crate::parse::{Parser, quote};
use crate::tree::{Expr, Node, Result, Role, past_limit};
use crate::types::{Kind, Type};
use cl_source::{Scalar, Space};

impl Parser<'_> {
    pub(crate) fn node(
        &mut self,
        node: Node,
        operands: Vec<Expr>,
        ty: impl Into<Type>,
    ) -> Result<Expr> {
        let height = operands.iter().map(|operand| operand.height).max().unwrap_or(0) + 1;
        if height > limits::HEIGHT {
            return past_limit(
                self.line,
                format!("operators nest past the limit of {}", limits::HEIGHT),
            );
        } else if self.nodes >= limits::NODES {
            return past_limit(
                self.line,
                format!("the source exceeds the limit of {} operations", limits::NODES),
            );
        }
        self.nodes += 1;
        Ok(Expr { node, operands, ty: ty.into(), line: self.line, id: self.nodes, height })
    }

    /// Counts the search for a member of `record` against the limit on operations.
    pub(crate) fn charge_search(&mut self, record: &Kind) {
        self.nodes += record.body().map_or(0, |body| body.fields.len() as u32 / 16);
    }

    pub(crate) fn integer(&mut self, value: i128, scalar: Scalar) -> Result<Expr> {
        self.node(Node::Integer(scalar.wrap(value)), Vec::new(), scalar)
    }

    pub(crate) fn float(&mut self, value: f64, text: &str, scalar: Scalar) -> Result<Expr> {
        let text = if value.is_infinite() { &format!("({})INFINITY", scalar.name()) } else { text };
        self.node(Node::Float(value, text.into()), Vec::new(), scalar)
    }

    pub(crate) fn zero(&mut self, kind: &Kind) -> Result<Expr> {
        match kind.integer() {
            Some(scalar) => self.integer(0, scalar),
            None => self.node(Node::Zero, Vec::new(), kind.clone()),
        }
    }

    pub(crate) fn variable(&mut self, variable: usize) -> Result<Expr> {
        let ty = self.unit.variables[variable].ty.clone();
        self.node(Node::Variable(variable), Vec::new(), ty)
    }

    /// Evaluates `parts` in order, and has the value of the last.
    pub(crate) fn sequence(&mut self, mut parts: Vec<Expr>) -> Result<Expr> {
        match parts.last().map(|last| last.kind().clone()) {
            Some(kind) if parts.len() > 1 => self.node(Node::Sequence, parts, kind),
            _ => parts.pop().map_or_else(|| self.zero(&Kind::Void), Ok),
        }
    }

    /// What is in a place. An array gives a pointer to its first element.
    pub(crate) fn value(&mut self, expr: Expr) -> Result<Expr> {
        let known = expr.variable().and_then(|variable| self.unit.variables[variable].value);
        match (expr.kind(), known) {
            (Kind::Scalar(scalar), Some(value)) => self.integer(value, *scalar),
            (Kind::StoredPointer(_), _) => self.refuse(POINTER_IN_MEMORY),
            (Kind::Array(..), _) => self.decay(expr),
            _ if matches!(expr.node, Node::Text(_)) => {
                self.refuse("only `printf` can take a string")
            }
            (kind, _) if expr.is_place() => {
                let kind = kind.clone();
                self.node(Node::Read, vec![expr], kind)
            }
            _ => Ok(expr),
        }
    }

    /// `expr` for its effects alone. That turns `i++` into `i = i + 1`.
    pub(crate) fn discard(&mut self, expr: Expr) -> Result<Expr> {
        let mut expr = self.value(expr)?;
        loop {
            let has_no_effect = match expr.node {
                Node::Convert => true,
                Node::Binary(operator) if operator.divides() => false,
                Node::Binary(_) | Node::Offset(_) => expr.operands[1].constant().is_some(),
                _ => false,
            };
            if !has_no_effect {
                break;
            }
            expr = expr.operands.swap_remove(0);
        }
        if expr.node == Node::Sequence {
            let last = expr.operands.pop().map(|last| self.discard(last)).transpose()?;
            expr.operands.extend(last);
            return self.sequence(expr.operands);
        }
        Ok(expr)
    }

    /// An expression for `value` that may be evaluated twice. What must run first is added to `first`.
    fn reusable(&mut self, value: Expr, first: &mut Vec<Expr>) -> Result<Expr> {
        let is_plain = |place: &Expr| place.ty.space() == Space::Private && !place.ty.is_volatile;
        if value.constant().is_some()
            || value.read_variable().is_some() && is_plain(&value.operands[0])
        {
            return Ok(value);
        }
        let kind = value.kind().clone();
        let temporary = self.add_variable("kept".into(), kind.into(), Role::Temporary);
        let place = self.variable(temporary)?;
        first.push(self.node(Node::Assign, vec![place.clone(), value], Kind::Void)?);
        self.value(place)
    }

    fn after(&mut self, mut first: Vec<Expr>, last: Expr) -> Result<Expr> {
        first.push(last);
        self.sequence(first)
    }

    /// The type and number of the lanes of a number or a vector.
    fn lanes_of(&self, value: &Expr) -> Result<(Scalar, u8)> {
        let refusal =
            || self.refuse(format!("expected a number, found {}", quote(&value.kind().spell())));
        value.kind().lanes().map_or_else(refusal, Ok)
    }

    pub(crate) fn call(&mut self, function: usize, arguments: Vec<Expr>) -> Result<Expr> {
        let callee = &self.unit.functions[function];
        let (kinds, result) = (callee.parameter_kinds.clone(), callee.result.clone());
        if kinds.len() != arguments.len() {
            return self.refuse(format!("{} takes {} arguments", quote(&callee.name), kinds.len()));
        }
        let each = arguments.into_iter().zip(&kinds).map(|(value, kind)| self.convert(value, kind));
        let arguments = each.collect::<Result<_>>()?;
        self.node(Node::Call(function), arguments, result)
    }
}
