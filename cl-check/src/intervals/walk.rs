//! Following a kernel's expressions into every call, and noting each check's obligations.

use super::range::Range;
use super::statements::Jumps;
use super::terms::{Combination, Input, TermId, Terms};
use super::values::{Fact, Name, Shape, Values};
use super::{FARTHEST_INDEX, Obligation};
use crate::limits;
use crate::subset::{Budget, Checkable, Findings, direct_access};
use crate::tree::{Builtin, Definition, Expr, Node, Operator, Result, Unit, stop};
use crate::types::{Kind, extremes};
use crate::typing::image_axes;
use cl_source::Scalar;

/// Longer vectors are no coordinates, and seldom hold indices.
const MOST_LANES: u8 = 4;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    Unknown,
    /// An integer, or the lanes of a vector of them.
    Integers(Vec<Name>),
    /// Both are in bytes.
    Pointer {
        length: Name,
        offset: Name,
    },
    /// What is at this offset in the argument at this position.
    Argument(u32, u64),
}

/// What holds at one point of a function.
#[derive(Clone)]
pub(super) struct State {
    /// Those that are not plain stay unknown.
    pub variables: Vec<Value>,
    pub facts: Vec<Fact>,
}

pub(super) struct Walk<'a> {
    pub unit: &'a Unit,
    pub values: Values,
    pub state: State,
    /// The first variable of the function that it is in.
    pub first_variable: usize,
    pub jumps: Jumps,
    /// It is only trying out a loop, and notes no obligations.
    pub is_trial: bool,
    pub offset_type: Scalar,
    pub depth: usize,
    pub budget: &'a Budget,
    kernel: &'a Definition,
    findings: &'a Findings,
    obligations: Vec<Obligation>,
}

/// It fails if the kernel is too large to follow.
pub(super) fn kernel(
    unit: &Unit,
    kernel: &Checkable<'_>,
    findings: &Findings,
    offset_type: Scalar,
    budget: &Budget,
) -> Result<(Terms, Vec<Obligation>)> {
    let mut walk = Walk {
        unit,
        values: Values::default(),
        state: State { variables: Vec::new(), facts: Vec::new() },
        first_variable: 0,
        jumps: Jumps::default(),
        is_trial: false,
        offset_type,
        depth: 0,
        budget,
        kernel: kernel.definition,
        findings,
        obligations: Vec::new(),
    };
    let arguments = kernel.definition.parameters.clone().zip(0..).map(|(variable, position)| {
        match &unit.variables[variable].ty.kind {
            Kind::Pointer(_) => Value::Pointer {
                length: walk.values.input(Input::Length(position), Scalar::ULong),
                offset: walk.values.constant(0, offset_type),
            },
            kind => walk.named(Value::Argument(position, 0), kind),
        }
    });
    let arguments = arguments.collect();
    walk.call(kernel.definition, arguments)?;
    Ok((walk.values.terms, walk.obligations))
}

impl Walk<'_> {
    pub(super) fn range(&mut self, name: Name) -> TermId {
        self.values.range(name, &self.state.facts)
    }

    fn apply(&mut self, operator: Operator, a: Name, b: Name, scalar: Scalar) -> Name {
        self.values.derive(Shape::Binary(operator, a, b), scalar, &self.state.facts)
    }

    /// Every visit of a site that can be proven must come here, since it is proven if all its visits are.
    fn oblige(&mut self, site: &Expr, value: TermId, bounds: TermId) {
        if !self.is_trial {
            let reach = self.values.reach(&self.state.facts);
            self.obligations.push(Obligation { site: site.id, value, bounds, reach });
        }
    }

    fn cannot_prove(&mut self, site: &Expr) {
        let [all, none] = [Range::ALL, Range::EMPTY].map(|range| self.values.terms.constant(range));
        self.oblige(site, all, none);
    }

    /// `value` with names for its integers, or for a pointer's bounds.
    pub(super) fn named(&mut self, value: Value, kind: &Kind) -> Value {
        match (&value, kind.lanes()) {
            (Value::Unknown, _) if kind.pointee().is_some() => Value::Pointer {
                length: self.values.any(Scalar::ULong),
                offset: self.values.any(self.offset_type),
            },
            (Value::Unknown | Value::Argument(..), Some((scalar, lanes @ ..=MOST_LANES)))
                if !scalar.is_float() =>
            {
                let lane = |lane: u8| match value {
                    Value::Argument(position, offset) => {
                        let offset = offset + u64::from(lane) * scalar.size();
                        self.values.input(Input::Number(position, offset, scalar), scalar)
                    }
                    _ => self.values.any(scalar),
                };
                Value::Integers((0..lanes).map(lane).collect())
            }
            _ => value,
        }
    }

    /// The value of an expression that is one integer.
    pub(super) fn integer(&mut self, expr: &Expr) -> Result<Name> {
        match self.value(expr)? {
            Value::Integers(names) => Ok(names[0]),
            _ => stop(expr.line, "this is no integer"),
        }
    }

    /// For a place, it is what is known to be in it.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        self.budget.spend(1 + std::mem::take(&mut self.values.steps), expr.line)?;
        if self.depth >= limits::RECURSION {
            return stop(expr.line, "this nests too deeply");
        }
        self.depth += 1;
        let value = self.node(expr)?;
        self.depth -= 1;
        Ok(if expr.is_place() { value } else { self.named(value, expr.kind()) })
    }

    fn node(&mut self, expr: &Expr) -> Result<Value> {
        match expr.node {
            Node::And | Node::Or | Node::Choose => return self.conditional(expr),
            Node::Deref => return self.dereference(expr).map(|()| Value::Unknown),
            _ => {}
        }
        let mut operands =
            expr.operands.iter().map(|it| self.value(it)).collect::<Result<Vec<_>>>()?;
        let scalar = expr.kind().lanes().map_or(Scalar::Int, |(scalar, _)| scalar);
        let is_followed =
            !scalar.is_float() && expr.kind().lanes().is_some_and(|it| it.1 <= MOST_LANES);
        Ok(match (&expr.node, &operands[..]) {
            (Node::Integer(value), _) => {
                Value::Integers(vec![self.values.constant(*value, scalar)])
            }
            (Node::Zero, _) if expr.kind().pointee().is_some() => self.pointer_to(0),
            (Node::Address, _) => self.pointer_to(expr.operands[0].kind().size()),
            (Node::Variable(variable), _) if self.unit.variables[*variable].is_plain() => {
                self.state.variables[variable - self.first_variable].clone()
            }
            (Node::Member(_) | Node::Lanes(_) | Node::Element, _) => self.part(expr, &operands),
            (Node::Read | Node::Sequence, [.., last]) => last.clone(),
            (Node::Assign | Node::Update(_), _) => {
                let value =
                    operands.pop().filter(|_| expr.node == Node::Assign).unwrap_or(Value::Unknown);
                self.store(&expr.operands[0], &value);
                value
            }
            (&Node::Offset(scale), [Value::Pointer { length, offset }, Value::Integers(index)]) => {
                let bytes = self.scaled(expr, index[0], scale);
                Value::Pointer {
                    length: *length,
                    offset: self.apply(Operator::Add, *offset, bytes, self.offset_type),
                }
            }
            (Node::Convert, [Value::Integers(from)]) if is_followed => {
                Value::Integers(vec![self.values.convert(from[0], scalar, &self.state.facts)])
            }
            (Node::Convert, [Value::Pointer { length, .. }]) if scalar == Scalar::Bool => {
                Value::Integers(vec![self.values.convert(*length, scalar, &self.state.facts)])
            }
            (&Node::Binary(operator), [Value::Integers(a), Value::Integers(b)]) => {
                self.binary(expr, operator, a, b)
            }
            (Node::Vector, parts) if is_followed => {
                vector(parts, expr.kind().lanes().map_or(1, |it| it.1))
            }
            (Node::Call(callee), _) => {
                let definition =
                    self.unit.functions[*callee].definition.as_ref().map_err(Clone::clone)?;
                self.call(definition, operands)?
            }
            (&Node::Builtin(Builtin::WorkItem(query, axis)), _) => {
                Value::Integers(vec![self.values.input(Input::Grid(query, axis), scalar)])
            }
            (&Node::Builtin(Builtin::ImageSize(axis)), [Value::Argument(image, _)]) => {
                Value::Integers(vec![self.values.input(Input::Extent(*image, axis), scalar)])
            }
            (Node::Builtin(Builtin::Image { writes, .. }), all) => {
                self.pixel(expr, &all[0], &all[all.len() - 1 - usize::from(*writes)]);
                Value::Unknown
            }
            _ => Value::Unknown,
        })
    }

    fn pointer_to(&mut self, bytes: u64) -> Value {
        let length = self.values.constant(bytes.into(), Scalar::ULong);
        Value::Pointer { length, offset: self.values.constant(0, self.offset_type) }
    }

    fn store(&mut self, place: &Expr, value: &Value) {
        let root = place.root();
        if let Some(variable) = root.variable().filter(|it| self.unit.variables[*it].is_plain()) {
            let value = if place.variable().is_some() { value.clone() } else { Value::Unknown };
            self.state.variables[variable - self.first_variable] = self.named(value, root.kind());
        }
    }

    fn part(&mut self, expr: &Expr, operands: &[Value]) -> Value {
        let holder = expr.operands[0].kind();
        if let [_, Value::Integers(index)] = operands {
            let len = if let Kind::Array(_, len) = holder {
                *len
            } else {
                holder.lanes().map_or(0, |it| it.1.into())
            };
            let (index, bounds) = (
                self.range(index[0]),
                self.values.terms.constant(Range::new(0, i128::from(len) - 1, 1)),
            );
            self.oblige(expr, index, bounds);
        }
        match (&expr.node, &operands[0], holder) {
            (Node::Lanes(lanes), Value::Integers(all), _) if lanes.len() <= MOST_LANES.into() => {
                Value::Integers(lanes.iter().map(|lane| all[usize::from(*lane)]).collect())
            }
            (Node::Member(index), Value::Argument(position, offset), _) => {
                holder.body().map_or(Value::Unknown, |body| {
                    Value::Argument(*position, offset + body.fields[*index].offset)
                })
            }
            (Node::Element, Value::Argument(position, offset), Kind::Array(element, len)) => {
                let index = expr.operands[1]
                    .constant()
                    .and_then(|it| u64::try_from(it).ok())
                    .filter(|it| it < len);
                index.map_or(Value::Unknown, |index| {
                    Value::Argument(*position, offset + index * element.size())
                })
            }
            (Node::Lanes(lanes), Value::Argument(position, offset), _) if lanes.len() == 1 => {
                Value::Argument(*position, offset + u64::from(lanes[0]) * expr.kind().size())
            }
            _ => Value::Unknown,
        }
    }

    /// The bytes that `site` adds to a pointer, computed as the printed source does.
    pub(super) fn scaled(&mut self, site: &Expr, index: Name, scale: i64) -> Name {
        let (scalar, is_wide) = (self.offset_type, self.values.scalar(index).size() == 8);
        let mut index = self.values.convert(index, scalar, &self.state.facts);
        if is_wide {
            let bounds = self.values.terms.constant(Range::new(-FARTHEST_INDEX, FARTHEST_INDEX, 1));
            let range = self.range(index);
            self.oblige(site, range, bounds);
            for (operator, bound) in
                [(Operator::Max, -FARTHEST_INDEX), (Operator::Min, FARTHEST_INDEX)]
            {
                let bound = self.values.constant(bound, scalar);
                index = self.apply(operator, index, bound, scalar);
            }
        }
        let scale = self.values.constant(scale.into(), scalar);
        self.apply(Operator::Multiply, index, scale, scalar)
    }

    fn dereference(&mut self, place: &Expr) -> Result<()> {
        let (size, align) = (place.kind().size(), place.ty.align.unwrap_or(place.kind().align()));
        let (length, offset) = match direct_access(self.unit, self.kernel, place) {
            // It is printed as `p[i]`, so its offset is not wrapped or clamped.
            Some((variable, Some(index))) => {
                let index = self.integer(index)?;
                let position = (variable - self.kernel.parameters.start) as u32;
                let (index, size) = (self.range(index), self.values.terms.point(size.into()));
                (
                    self.values.input(Input::Length(position), Scalar::ULong),
                    self.values.terms.apply(Operator::Multiply, index, size),
                )
            }
            _ => match self.value(&place.operands[0])? {
                Value::Pointer { length, offset } => (length, self.range(offset)),
                _ => return stop(place.line, "this is no pointer"),
            },
        };
        if self.findings.of(place).has_unaligned_base {
            self.cannot_prove(place);
        }
        self.oblige_inside(place, offset, length, size, align);
        Ok(())
    }

    fn oblige_inside(&mut self, site: &Expr, offset: TermId, length: Name, size: u64, align: u64) {
        let access =
            self.values.terms.constant(Range::new(size.into(), (size + align).into(), align));
        let length = self.range(length);
        let bounds = self.values.terms.combine(Combination::Offsets, length, access);
        self.oblige(site, offset, bounds);
    }

    fn pixel(&mut self, call: &Expr, image: &Value, coordinates: &Value) {
        match (image, coordinates) {
            _ if self.findings.of(call).is_clamped => {}
            (Value::Argument(position, _), Value::Integers(lanes)) => {
                for (lane, axis) in
                    lanes.iter().zip(0..image_axes(call.operands[0].kind()).len() as u8)
                {
                    let (offset, size) = (
                        self.range(*lane),
                        self.values.input(Input::Extent(*position, axis), Scalar::Int),
                    );
                    self.oblige_inside(call, offset, size, 1, 1);
                }
            }
            _ => self.cannot_prove(call),
        }
    }

    fn binary(&mut self, expr: &Expr, operator: Operator, a: &[Name], b: &[Name]) -> Value {
        let scalar = self.values.scalar(a[0]);
        match (a, b) {
            // A vector's lanes are -1 where a comparison holds.
            ([_, _, ..], _) if operator.compares() => return Value::Unknown,
            ([a], [b]) if operator.divides() => self.oblige_division(expr, *a, *b),
            ([a], [b])
                if operator.may_overflow() && !operator.shifts() && !scalar.is_unsigned() =>
            {
                let [a, b] = [a, b].map(|name| self.range(*name));
                let (exact, bounds) =
                    (self.values.terms.apply(operator, a, b), self.values.terms.of_type(scalar));
                self.oblige(expr, exact, bounds);
            }
            _ => {}
        }
        let result = if operator.compares() { Scalar::Int } else { scalar };
        Value::Integers(
            a.iter().zip(b).map(|(a, b)| self.apply(operator, *a, *b, result)).collect(),
        )
    }

    fn oblige_division(&mut self, site: &Expr, dividend: Name, divisor: Name) {
        let least = extremes(self.values.scalar(dividend)).0;
        let mut just = |name, value| {
            let (range, point) = (self.range(name), self.values.terms.point(value));
            self.values.terms.combine(Combination::Meet, range, point)
        };
        let (zero, minus_one, smallest) =
            (just(divisor, 0), just(divisor, -1), just(dividend, least));
        let overflow = self.values.terms.combine(Combination::Given, minus_one, smallest);
        let none = self.values.terms.constant(Range::EMPTY);
        self.oblige(site, zero, none);
        self.oblige(site, overflow, none);
    }
}

fn vector(parts: &[Value], lanes: u8) -> Value {
    let mut names = Vec::new();
    for part in parts {
        let Value::Integers(own) = part else { return Value::Unknown };
        names.extend(own);
    }
    // One lane stands for all.
    names.resize(lanes.into(), names[0]);
    Value::Integers(names)
}
