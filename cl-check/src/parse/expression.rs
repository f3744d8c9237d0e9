//! The grammar of expressions.

use super::{Meaning, Parser, quote};
use crate::tree::{Expr, Node, Operator, Result, stop};
use crate::types::Kind;
use cl_source::{Line, Literal, Scalar, precedence};

/// What stands for a name that a build option is expected to define. It suits arrays, loops and divisions.
const PENDING_MACRO: i128 = 16;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let mut parts = vec![self.assignment()?];
        while self.eat(",") {
            parts.push(self.assignment()?);
        }
        let last = parts.len() - 1;
        let parts = parts.into_iter().enumerate().map(|(index, part)| match index {
            _ if last == 0 => Ok(part),
            _ if index == last => self.value(part),
            _ => self.discard(part),
        });
        let parts = parts.collect::<Result<_>>()?;
        self.sequence(parts)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let left = self.conditional()?;
        let (line, word) = (self.here(), self.text(0));
        let Some(operator) = word.strip_suffix('=') else { return Ok(left) };
        self.at += 1;
        let right = self.nested(Self::assignment)?;
        self.line = line;
        match Operator::named(operator) {
            Some(operator) => self.update(operator, left, right),
            None if operator.is_empty() => self.assign(left, right),
            None => self.refuse(format!("{} is no operator", quote(word))),
        }
    }

    /// An integer constant.
    pub(super) fn constant(&mut self) -> Result<i128> {
        let line = self.here();
        let value = self.nested(Self::conditional).and_then(|value| self.value(value))?;
        value.constant().map_or_else(|| stop(line, "this is no integer constant"), Ok)
    }

    /// A positive integer constant.
    pub(super) fn count(&mut self) -> Result<u64> {
        let line = self.here();
        match self.constant()? {
            count @ 1.. => Ok(count as u64),
            _ if self.target.has_pending_macros => Ok(1),
            count => stop(line, format!("expected a positive number, found {count}")),
        }
    }

    fn conditional(&mut self) -> Result<Expr> {
        let condition = self.operators()?;
        let line = self.here();
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(Self::expression)?;
        self.require(":")?;
        let no = self.nested(Self::conditional)?;
        self.line = line;
        self.choose(condition, yes, no)
    }

    /// Operators wait in a list, so that only brackets use the stack.
    fn operators(&mut self) -> Result<Expr> {
        let mut waiting: Vec<(Expr, &str, Line)> = Vec::new();
        loop {
            let (mut value, word) = (self.unary()?, self.text(0));
            let strength = precedence(word);
            while let Some((left, operator, line)) =
                waiting.pop_if(|(_, operator, _)| precedence(operator) >= strength)
            {
                self.line = line;
                value = match Operator::named(operator) {
                    Some(operator) => self.binary(operator, left, value)?,
                    None => self.logical(operator == "&&", left, value)?,
                };
            }
            if strength == 0 {
                return Ok(value);
            }
            waiting.push((value, word, self.here()));
            self.at += 1;
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        let (line, word) = (self.here(), self.text(0));
        match word {
            "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" => {}
            "sizeof" | "vec_step" | "__alignof__" | "_Alignof" => {
                return self.nested(Self::measure);
            }
            "(" if self.starts_type(1) => return self.nested(Self::cast_or_literal),
            _ => return self.primary().and_then(|operand| self.postfix(operand)),
        }
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        self.line = line;
        match word {
            "*" => self.dereference(operand),
            "&" => self.address(operand),
            "++" | "--" => self.count_by_one(word, operand, true),
            _ => self.prefix(word, operand),
        }
    }

    fn measure(&mut self) -> Result<Expr> {
        let word = self.text(0);
        self.at += 1;
        let ty = if self.text(0) == "(" && self.starts_type(1) {
            self.at += 1;
            let ty = self.type_name()?;
            self.require(")").map(|()| ty)?
        } else {
            let outer = self.initializing.take();
            let operand = self.unary();
            self.initializing = outer;
            operand?.ty
        };
        let size_type = self.target.size_type();
        let (value, scalar) = match (word, ty.kind.lanes(), ty.kind.layout()) {
            ("vec_step", Some((_, lanes)), _) => (lanes.next_power_of_two().into(), Scalar::Int),
            ("sizeof", _, Some(layout)) => (layout.size, size_type),
            ("sizeof", ..) if ty.kind.pointee().is_some() => (size_type.size(), size_type),
            ("__alignof__" | "_Alignof", _, Some(layout)) => {
                (ty.align.unwrap_or(layout.align), size_type)
            }
            _ => return self.refuse(format!("`{word}` of this type is not supported")),
        };
        self.integer(value.into(), scalar)
    }

    fn cast_or_literal(&mut self) -> Result<Expr> {
        let line = self.here();
        self.at += 1;
        let kind = self.type_name()?.kind;
        self.require(")")?;
        let literal = match (self.text(0), &kind) {
            ("{", Kind::Array(..)) => return stop(line, "an array literal is not supported"),
            ("{", _) => self.initializer(&kind)?,
            ("(", Kind::Vector(..)) if !self.starts_type(1) => {
                let parts = self.arguments()?;
                self.line = line;
                self.vector(&kind, parts)?
            }
            _ => {
                let operand = self.unary()?;
                self.line = line;
                return self.cast(operand, &kind);
            }
        };
        self.postfix(literal)
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.require("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.require(",")?;
            }
            arguments.push(self.nested(Self::assignment)?);
        }
        Ok(arguments)
    }

    fn postfix(&mut self, mut operand: Expr) -> Result<Expr> {
        while let word @ ("[" | "." | "->" | "++" | "--") = self.text(0) {
            let line = self.here();
            self.at += 1;
            self.line = line;
            operand = match word {
                "[" => {
                    let index = self.nested(Self::expression)?;
                    self.require("]")?;
                    self.line = line;
                    self.subscript(operand, index)?
                }
                "++" | "--" => self.count_by_one(word, operand, false)?,
                _ => {
                    let holder = if word == "->" { self.dereference(operand)? } else { operand };
                    let name = self.name()?;
                    self.member(holder, &name)?
                }
            };
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Result<Expr> {
        self.line = self.here();
        if self.eat("(") {
            let inner = self.nested(Self::expression)?;
            return self.require(")").map(|()| inner);
        } else if let Some(name) = self.eat_name() {
            return self.named(&name);
        }
        let text = self.text(0);
        let Some(literal) = self.peek(0).and_then(|word| word.literal()) else {
            return self.expected("a value");
        };
        self.at += 1;
        match literal {
            Literal::Integer(_, Scalar::LongLong | Scalar::ULongLong) => {
                self.refuse(format!("{} is a `long long`, which OpenCL C reserves", quote(text)))
            }
            Literal::Integer(value, scalar) => self.integer(value, scalar),
            Literal::Float(value, Scalar::Double) if self.plain_float == Scalar::Float => {
                self.float(value, &format!("{text}f"), Scalar::Float)
            }
            Literal::Float(value, scalar) => self.float(value, text, scalar),
            Literal::Text(mut bytes) => {
                while let Some(Literal::Text(more)) = self.peek(0).and_then(|word| word.literal()) {
                    bytes.extend(more);
                    self.at += 1;
                }
                self.node(Node::Text(bytes.into()), Vec::new(), Kind::Void)
            }
        }
    }

    fn named(&mut self, name: &str) -> Result<Expr> {
        let (line, is_call) = (self.line, self.text(0) == "(");
        match (self.meaning(name).cloned(), name) {
            (Some(Meaning::Refused(why)), _) => Err(why),
            (Some(Meaning::Variable(variable)), _) if self.initializing == Some(variable) => {
                self.refuse(format!("{} is used in its own initialiser", quote(name)))
            }
            (Some(Meaning::Variable(variable)), _) => self.variable(variable),
            (Some(Meaning::Enumerator(value, scalar)), _) => self.integer(value, scalar),
            (Some(Meaning::Sampler(bits)), _) => {
                self.node(Node::Sampler(bits), Vec::new(), Kind::Sampler)
            }
            (Some(Meaning::Function(function)), _) if is_call => {
                let arguments = self.arguments()?;
                self.line = line;
                self.call(function, arguments)
            }
            (Some(_), _) => self.refuse(format!("{} is no value", quote(name))),
            (None, _) if is_call => {
                let arguments = self.arguments()?;
                self.line = line;
                self.builtin(name, arguments)
            }
            (None, "true" | "false") => self.integer((name == "true").into(), Scalar::Bool),
            (None, "NAN") => self.float(f64::NAN, name, Scalar::Float),
            (None, _) if self.target.has_pending_macros && !is_a_drivers_name(name) => {
                self.integer(PENDING_MACRO, Scalar::Int)
            }
            (None, _) => self.refuse(format!("{} is not defined, or not supported", quote(name))),
        }
    }
}

fn is_a_drivers_name(name: &str) -> bool {
    ["_", "CLK_", "CL_", "memory_", "ATOMIC_", "FP_"].iter().any(|start| name.starts_with(start))
}
