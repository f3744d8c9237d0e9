//! The integers that a kernel computes, and what conditions tell about them.
//!
//! Each value has a *name*, and equal expressions of equal values have the same. A condition that holds
//! adds *facts* about names. A name's range is worked out when it is needed, from the facts that hold
//! then. So `if (x >= width) return;` also bounds an index that was computed before it.

use super::range::Range;
use super::terms::{Combination, Input, Term, TermId, Terms};
use crate::tree::Operator;
use cl_source::Scalar;
use std::collections::HashMap;

/// Behind this many operators a name keeps the range that it has, which bounds the cost of a range.
const DEEPEST: u8 = 24;
const MOST_FACTS: usize = 256;

pub(super) type Name = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// Its range is known. The number tells apart values that have the same.
    Atom(TermId, u32),
    Convert(Name),
    Binary(Operator, Name, Name),
    And(Name, Name),
    Or(Name, Name),
}

#[derive(Clone, Copy)]
struct Entry {
    shape: Shape,
    scalar: Scalar,
    depth: u8,
    /// It depends only on the grid and the arguments.
    is_from_launch: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    name: Name,
    /// The value is in it.
    range: TermId,
    /// It is empty if this fact or an earlier one cannot hold in this launch.
    reach: TermId,
}

#[derive(Default)]
pub(super) struct Values {
    pub terms: Terms,
    /// How much has been done since this was last taken.
    pub steps: usize,
    entries: Vec<Entry>,
    known: HashMap<(Shape, Scalar), Name>,
}

impl Values {
    fn name(&mut self, shape: Shape, scalar: Scalar) -> Name {
        let operands = match shape {
            Shape::Atom(..) => vec![],
            Shape::Convert(a) => vec![a],
            Shape::Binary(_, a, b) | Shape::And(a, b) | Shape::Or(a, b) => vec![a, b],
        };
        let operands = || operands.iter().map(|name| self.entries[*name as usize]);
        let depth = operands().map(|entry| entry.depth + 1).max().unwrap_or(0);
        let is_from_launch =
            operands().all(|entry| entry.is_from_launch) && !matches!(shape, Shape::Atom(_, 1..));
        *self.known.entry((shape, scalar)).or_insert_with(|| {
            self.entries.push(Entry { shape, scalar, depth, is_from_launch });
            self.entries.len() as Name - 1
        })
    }

    /// A name for `shape`, under `facts`.
    pub(super) fn derive(&mut self, shape: Shape, scalar: Scalar, facts: &[Fact]) -> Name {
        let name = self.name(shape, scalar);
        if self.entries[name as usize].depth < DEEPEST {
            return name;
        }
        let range = self.range(name, facts);
        self.fresh(range, scalar)
    }

    /// A value that equals no other for certain.
    pub(super) fn fresh(&mut self, range: TermId, scalar: Scalar) -> Name {
        self.name(Shape::Atom(range, self.entries.len() as u32 + 1), scalar)
    }

    pub(super) fn any(&mut self, scalar: Scalar) -> Name {
        let range = self.terms.of_type(scalar);
        self.fresh(range, scalar)
    }

    pub(super) fn constant(&mut self, value: i128, scalar: Scalar) -> Name {
        let range = self.terms.point(value);
        self.name(Shape::Atom(range, 0), scalar)
    }

    pub(super) fn input(&mut self, input: Input, scalar: Scalar) -> Name {
        let mut range = self.terms.add(Term::Input(input));
        if scalar.size() < 8 && matches!(input, Input::Grid(..)) {
            range = self.terms.wrapped(range, scalar);
        }
        self.name(Shape::Atom(range, 0), scalar)
    }

    pub(super) fn shape(&self, name: Name) -> Shape {
        self.entries[name as usize].shape
    }

    pub(super) fn scalar(&self, name: Name) -> Scalar {
        self.entries[name as usize].scalar
    }

    pub(super) fn convert(&mut self, name: Name, to: Scalar, facts: &[Fact]) -> Name {
        match to {
            _ if self.scalar(name) == to => name,
            Scalar::Bool => {
                let zero = self.constant(0, self.scalar(name));
                self.derive(Shape::Binary(Operator::NotEqual, name, zero), to, facts)
            }
            _ => self.derive(Shape::Convert(name), to, facts),
        }
    }

    pub(super) fn range(&mut self, name: Name, facts: &[Fact]) -> TermId {
        self.range_with(name, facts, &mut HashMap::new())
    }

    fn range_with(
        &mut self,
        name: Name,
        facts: &[Fact],
        found: &mut HashMap<Name, TermId>,
    ) -> TermId {
        if let Some(known) = found.get(&name) {
            return *known;
        }
        self.steps += 1 + facts.len() / 16;
        let Entry { shape, scalar, .. } = self.entries[name as usize];
        let own = match shape {
            Shape::Atom(range, _) => range,
            Shape::Convert(from) => {
                let (range, is_lossless) = (
                    self.range_with(from, facts, found),
                    Range::of(self.scalar(from)).is_inside(Range::of(scalar)),
                );
                if is_lossless { range } else { self.terms.wrapped(range, scalar) }
            }
            Shape::Binary(operator, a, b) if !operator.compares() => {
                // Unsigned arithmetic wraps, so a negative operand gives the same as its conversion.
                let wraps = scalar.is_unsigned() && operator.may_overflow() && !operator.shifts();
                let [a, b] = [a, b].map(|operand| match self.shape(operand) {
                    Shape::Convert(from)
                        if wraps
                            && !self.scalar(from).is_unsigned()
                            && self.scalar(from).size() <= scalar.size() =>
                    {
                        from
                    }
                    _ => operand,
                });
                let [a, b] = [a, b].map(|operand| self.range_with(operand, facts, found));
                let exact = self.exact(operator, a, b, scalar);
                self.terms.wrapped(exact, scalar)
            }
            _ => self.terms.of_type(Scalar::Bool),
        };
        let about_it = facts.iter().filter(|fact| fact.name == name);
        let range = about_it
            .fold(own, |range, fact| self.terms.combine(Combination::Meet, range, fact.range));
        found.insert(name, range);
        range
    }

    /// The result of an operator in this type, before it is wrapped.
    pub(super) fn exact(
        &mut self,
        operator: Operator,
        a: TermId,
        mut b: TermId,
        scalar: Scalar,
    ) -> TermId {
        if operator.shifts() {
            let counts = self.terms.constant(Range::new(0, 8 * i128::from(scalar.size()) - 1, 1));
            b = self.terms.combine(Combination::Wrapped, b, counts);
        }
        self.terms.apply(operator, a, b)
    }

    /// A term that is empty if the facts cannot hold in a launch.
    pub(super) fn reach(&mut self, facts: &[Fact]) -> TermId {
        facts.last().map_or_else(|| self.terms.point(0), |last| last.reach)
    }

    /// Adds what follows if `condition` is true, or if it is false.
    pub(super) fn assume(&mut self, condition: Name, holds: bool, facts: &mut Vec<Fact>) {
        self.steps += 1;
        match self.shape(condition) {
            _ if facts.len() >= MOST_FACTS => {}
            Shape::And(a, b) | Shape::Or(a, b) => {
                if holds == matches!(self.shape(condition), Shape::And(..)) {
                    self.assume(a, holds, facts);
                    self.assume(b, holds, facts);
                }
            }
            Shape::Binary(operator, a, b) if operator.compares() => {
                self.compare(if holds { operator } else { negation(operator) }, a, b, facts);
            }
            Shape::Convert(from) if self.is_condition(from) => self.assume(from, holds, facts),
            _ => {
                let zero = self.constant(0, self.scalar(condition));
                self.compare(
                    if holds { Operator::NotEqual } else { Operator::Equal },
                    condition,
                    zero,
                    facts,
                );
            }
        }
    }

    fn is_condition(&self, name: Name) -> bool {
        match self.shape(name) {
            Shape::Binary(operator, ..) => operator.compares(),
            Shape::Convert(from) => self.is_condition(from),
            shape => !matches!(shape, Shape::Atom(..)),
        }
    }

    fn compare(&mut self, operator: Operator, a: Name, b: Name, facts: &mut Vec<Fact>) {
        let is_zero = b == self.constant(0, self.scalar(b));
        if is_zero
            && self.is_condition(a)
            && matches!(operator, Operator::Equal | Operator::NotEqual)
        {
            return self.assume(a, operator == Operator::NotEqual, facts);
        }
        let [range_a, range_b] = [a, b].map(|name| self.range(name, facts));
        // Memory may be read twice with two results, so only the launch's own values rule a branch out.
        let decides =
            self.entries[a as usize].is_from_launch && self.entries[b as usize].is_from_launch;
        let sides = [(a, range_a, operator, range_b), (b, range_b, mirror(operator), range_a)];
        for (side, (name, own, operator, other)) in sides.into_iter().enumerate() {
            let range = match operator {
                Operator::NotEqual => self.terms.combine(Combination::Except, own, other),
                _ => {
                    let allowed = self.terms.add(Term::Compared(operator, other));
                    self.terms.combine(Combination::Meet, own, allowed)
                }
            };
            let mut reach = self.reach(facts);
            if decides && side == 0 {
                reach = self.terms.combine(Combination::Given, reach, range);
            }
            if side == 0 || !self.is_constant(name) {
                self.note(Fact { name, range, reach }, facts, 0);
            }
        }
    }

    fn is_constant(&self, name: Name) -> bool {
        matches!(self.shape(name), Shape::Atom(range, 0) if matches!(self.terms.all[range as usize], Term::Constant(_)))
    }

    /// Adds `fact`, and what follows for the operands of its value.
    fn note(&mut self, fact: Fact, facts: &mut Vec<Fact>, depth: usize) {
        facts.push(fact);
        let Entry { shape, scalar, .. } = self.entries[fact.name as usize];
        match shape {
            _ if depth == 3 => {}
            Shape::Convert(name) => {
                let (before, from) = (self.range(name, facts), self.scalar(name));
                let mut range = self.terms.when_fits(before, scalar, fact.range);
                if scalar.size() >= from.size() {
                    // No two values become one, and those that both types have stay as they are.
                    let unchanged = self.terms.when_fits(fact.range, from, fact.range);
                    range = self.terms.combine(Combination::Meet, range, unchanged);
                }
                self.note(Fact { name, range, ..fact }, facts, depth + 1);
            }
            Shape::Binary(operator @ (Operator::Add | Operator::Subtract), name, other) => {
                let [before, other] = [name, other].map(|name| self.range(name, facts));
                let exact = self.terms.apply(operator, before, other);
                let inverse =
                    if operator == Operator::Add { Operator::Subtract } else { Operator::Add };
                let undone = self.terms.apply(inverse, fact.range, other);
                let range = self.terms.when_fits(exact, scalar, undone);
                self.note(Fact { name, range, ..fact }, facts, depth + 1);
            }
            _ => {}
        }
    }
}

fn negation(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::GreaterOrEqual,
        Operator::LessOrEqual => Operator::Greater,
        Operator::Greater => Operator::LessOrEqual,
        Operator::GreaterOrEqual => Operator::Less,
        Operator::Equal => Operator::NotEqual,
        _ => Operator::Equal,
    }
}

/// The same comparison with its operands exchanged.
fn mirror(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        _ => operator,
    }
}
