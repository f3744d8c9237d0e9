//! Expressions, with no more brackets than they need: compilers limit how deep those nest.

use super::Printer;
use super::types::field_name;
use crate::intervals::FARTHEST_INDEX;
use crate::plan::Build;
use crate::subset::Load;
use crate::tree::{Expr, Node, Operator};
use crate::types::{Kind, extremes, unsigned};
use cl_source::{Scalar, Space, precedence};

/// How tightly the outermost operator of some text binds. The binary operators lie between these.
pub(super) const SEQUENCE: u8 = 0;
pub(super) const ASSIGNMENT: u8 = 1;
const CHOICE: u8 = 2;
pub(super) const PREFIX: u8 = 20;
pub(super) const POSTFIX: u8 = 21;

pub(super) struct Code {
    pub text: String,
    pub strength: u8,
}

impl Code {
    pub(super) fn new(strength: u8, text: String) -> Self {
        Self { text, strength }
    }

    /// Its text, for where an operator at least so strong is needed.
    pub(super) fn at(self, strength: u8) -> String {
        if self.strength >= strength { self.text } else { format!("({})", self.text) }
    }

    pub(super) fn cast(self, ty: &str) -> Self {
        Self::new(PREFIX, format!("({ty}){}", self.at(PREFIX)))
    }

    pub(super) fn call(function: &str, arguments: impl IntoIterator<Item = String>) -> Self {
        Self::new(POSTFIX, format!("{function}({})", Vec::from_iter(arguments).join(", ")))
    }

    pub(super) fn infix(self, operator: &str, right: Self) -> Self {
        let strength = CHOICE + precedence(operator);
        // Intel's compiler refuses `a < b < c`.
        let is_comparison = precedence(operator) == precedence("<");
        Self::new(
            strength,
            self.at(strength + u8::from(is_comparison))
                + " "
                + operator
                + " "
                + &right.at(strength + 1),
        )
    }
}

pub(super) fn integer(value: i128, scalar: Scalar) -> Code {
    let suffix = match scalar {
        Scalar::Int => "",
        Scalar::UInt => "u",
        Scalar::Long => "L",
        Scalar::ULong => "UL",
        _ => return integer(value, Scalar::Int).cast(scalar.name()),
    };
    Code::new(
        POSTFIX,
        match value {
            0.. => format!("{value}{suffix}"),
            _ if value == extremes(scalar).0 => format!("({}{suffix} - 1)", value + 1),
            _ => format!("({value}{suffix})"),
        },
    )
}

fn is_harmless_divisor(divisor: &Expr) -> bool {
    match divisor.node {
        Node::Vector => divisor.operands.iter().all(is_harmless_divisor),
        _ => divisor.constant().is_some_and(|value| value != 0 && value != -1),
    }
}

impl Printer<'_> {
    /// As a function's argument.
    pub(super) fn argument(&mut self, expr: &Expr) -> String {
        self.expression(expr).at(ASSIGNMENT)
    }

    pub(super) fn arguments(&mut self, all: &[Expr]) -> Vec<String> {
        all.iter().map(|argument| self.argument(argument)).collect()
    }

    pub(super) fn initializer(&mut self, value: &Expr) -> String {
        match (&value.node, value.kind().body()) {
            (Node::Zero, _) => self.zero(value.kind()),
            (Node::List, _) => format!(
                "{{{}}}",
                Vec::from_iter(value.operands.iter().map(|it| self.initializer(it))).join(", ")
            ),
            (Node::Union(index), Some(body)) => format!(
                "{{.{} = {}}}",
                field_name(body, *index),
                self.initializer(&value.operands[0])
            ),
            _ => self.argument(value),
        }
    }

    /// Whether `load` must happen just once.
    pub(super) fn is_volatile(&self, load: &Expr) -> bool {
        self.context.findings.of(load).load
            >= if self.build == Build::Proven { Load::Volatile } else { Load::PlainIfStable }
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Code {
        match (&expr.node, &expr.operands[..]) {
            (Node::Integer(value), _) => {
                integer(*value, expr.kind().integer().unwrap_or(Scalar::Int))
            }
            (Node::Float(_, text), _) => Code::new(PREFIX, text.to_string()),
            (Node::Text(bytes), _) => Code::new(POSTFIX, string(bytes)),
            (Node::Sampler(bits), _) => Code::new(POSTFIX, self.sampler_helper(*bits)),
            (Node::Zero | Node::List | Node::Union(_), _) if expr.kind().body().is_some() => {
                Code::new(
                    PREFIX,
                    format!("({}){}", self.type_name(expr.kind()), self.initializer(expr)),
                )
            }
            (Node::Zero, _) => Code::new(PREFIX, self.zero(expr.kind())),
            (Node::Read, [place]) => {
                self.place(place, place.ty.is_volatile || self.is_volatile(expr))
            }
            (Node::Address, [place]) => self.address(place),
            (Node::Offset(scale), [pointer, index]) => self.moved(expr, pointer, index, *scale),
            (Node::Assign | Node::Update(_), [place, value]) => {
                let operator =
                    if let Node::Update(operator) = expr.node { operator.text() } else { "" };
                let place =
                    self.place(place, place.ty.is_volatile || self.is_volatile(expr)).at(PREFIX);
                Code::new(ASSIGNMENT, format!("{place} {operator}= {}", self.argument(value)))
            }
            (Node::Convert, [from]) => self.conversion(from, expr.kind()),
            (Node::Negate, [operand]) => {
                Code::new(PREFIX, format!("- {}", self.expression(operand).at(PREFIX)))
            }
            (Node::Binary(operator), [left, right]) => self.binary(expr, *operator, left, right),
            (Node::And, [left, right]) => self.expression(left).infix("&&", self.expression(right)),
            (Node::Or, [left, right]) => self.expression(left).infix("||", self.expression(right)),
            (Node::Choose, [condition, yes, no]) => {
                let (condition, yes) =
                    (self.expression(condition).at(CHOICE + 1), self.argument(yes));
                Code::new(
                    CHOICE,
                    format!("{condition} ? {yes} : {}", self.expression(no).at(CHOICE)),
                )
            }
            (Node::Sequence, parts) => Code::new(SEQUENCE, self.arguments(parts).join(", ")),
            (Node::Vector, parts) => Code::new(
                PREFIX,
                format!("({})({})", expr.kind().spell(), self.arguments(parts).join(", ")),
            ),
            (Node::Call(callee), arguments) => {
                let needs = self
                    .functions
                    .get(callee)
                    .and_then(|it| it.as_ref().ok())
                    .copied()
                    .unwrap_or_default();
                self.body.needs.checks += usize::from(needs.checks > 0);
                self.body.needs.provable_checks += usize::from(needs.provable_checks > 0);
                self.body.needs.local_sink_bytes =
                    self.body.needs.local_sink_bytes.max(needs.local_sink_bytes);
                let state = (needs.checks > 0).then(|| "state".to_owned());
                Code::call(
                    &self.function_name(*callee),
                    state.into_iter().chain(self.arguments(arguments)),
                )
            }
            (Node::Builtin(builtin), _) => self.builtin(expr, builtin),
            _ => self.place(expr, false),
        }
    }

    fn conversion(&mut self, from: &Expr, to: &Kind) -> Code {
        let value = self.expression(from);
        match (from.kind().pointee(), to.integer()) {
            (Some(_), Some(Scalar::Bool)) => {
                Code::new(POSTFIX, value.at(POSTFIX) + ".length").cast("bool")
            }
            (Some(to), Some(_)) => {
                Code::call(&self.pointer_helper(to.space(), "number"), [value.at(ASSIGNMENT)])
            }
            // A cast is undefined for a value that does not fit.
            (_, Some(scalar)) if from.kind().has_floats() && scalar != Scalar::Bool => {
                Code::call(&format!("convert_{}_sat", scalar.name()), [value.at(ASSIGNMENT)])
            }
            _ => value.cast(&to.spell()),
        }
    }

    fn moved(&mut self, site: &Expr, pointer: &Expr, index: &Expr, scale: i64) -> Code {
        let (signed, space) = (
            self.context.target.offset_type(),
            pointer.kind().pointee().map_or(Space::Private, |to| to.space()),
        );
        let pointer = self.argument(pointer);
        let mut count = self.expression(index);
        let is_small = index.constant().is_some_and(|value| value.abs() <= FARTHEST_INDEX);
        if index.kind().size() == 8 && !is_small && !self.is_proven(site) {
            let [least, most] =
                [-FARTHEST_INDEX, FARTHEST_INDEX].map(|bound| integer(bound, Scalar::Long).text);
            count = Code::call("clamp", [count.cast("long").text, least, most]);
        }
        let scale = integer(unsigned(signed).wrap(scale.into()), unsigned(signed));
        let bytes = count.cast(self.size_name()).infix("*", scale);
        Code::call(&self.pointer_helper(space, "moved"), [pointer, bytes.text])
    }

    /// The operator of `expr`, if it is signed and may overflow. Then it is computed without a sign.
    fn wrapping_operator(&self, expr: &Expr) -> Option<Operator> {
        let Node::Binary(operator) = expr.node else { return None };
        let is_signed = expr
            .kind()
            .lanes()
            .is_some_and(|(scalar, _)| !scalar.is_float() && !scalar.is_unsigned());
        (operator.may_overflow() && is_signed && !self.is_proven(expr)).then_some(operator)
    }

    /// The bits of a signed number or vector, as an unsigned one.
    fn without_sign(&mut self, expr: &Expr) -> Code {
        match (self.wrapping_operator(expr), &expr.operands[..], expr.kind().lanes()) {
            (Some(Operator::ShiftLeft), [value, count], _) => {
                self.without_sign(value).infix("<<", self.expression(count))
            }
            (Some(operator), [left, right], _) => {
                self.without_sign(left).infix(operator.text(), self.without_sign(right))
            }
            (.., lanes) => {
                let (scalar, lanes) = lanes.unwrap_or((Scalar::Int, 1));
                reinterpreted(self.expression(expr), &Kind::numeric(unsigned(scalar), lanes))
            }
        }
    }

    fn binary(&mut self, expr: &Expr, operator: Operator, left: &Expr, right: &Expr) -> Code {
        let may_fault =
            operator.divides() && !expr.kind().has_floats() && !is_harmless_divisor(right);
        if self.wrapping_operator(expr).is_some() {
            reinterpreted(self.without_sign(expr), expr.kind())
        } else if may_fault && !self.is_proven(expr) {
            let arguments = [self.site(expr), self.argument(left), self.argument(right)];
            Code::call(&self.division_helper(operator.text(), expr.kind()), arguments)
        } else if matches!(operator, Operator::Min | Operator::Max) {
            Code::call(operator.text(), self.arguments(&expr.operands))
        } else {
            self.expression(left).infix(operator.text(), self.expression(right))
        }
    }
}

/// The same bits as integers of another sign.
fn reinterpreted(value: Code, kind: &Kind) -> Code {
    match kind {
        Kind::Scalar(scalar) => value.cast(scalar.name()),
        _ => Code::call(&format!("as_{}", kind.spell()), [value.at(ASSIGNMENT)]),
    }
}

/// A literal in which nothing but its bytes has a meaning.
fn string(bytes: &[u8]) -> String {
    let escaped = |byte: &u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b" %.,:=+-_#".contains(byte) => {
            char::from(*byte).to_string()
        }
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(bytes.iter().map(escaped)))
}
