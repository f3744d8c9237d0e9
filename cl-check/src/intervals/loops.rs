//! The ranges of variables that a loop changes.
//!
//! For a counter in the loop's condition a range is guessed, such as "from its start upwards". It counts
//! only in a launch where one more step stays inside the guess. A counter that steps steadily also bounds
//! the number of rounds, and so the other variables that only add. Nothing follows from a loop's end, since
//! a compiler may drop an endless one, and a fault ends some early.

use super::range::Range;
use super::terms::{Combination, Term, TermId};
use super::walk::{Value, Walk};
use crate::tree::{Expr, Loop, Node, Operator, Result, Statement};
use cl_source::Scalar;
use std::collections::BTreeMap;

/// A variable that a loop changes at most once in a round, by one operator.
struct Counter<'a> {
    variable: usize,
    /// What it is assigned.
    next: &'a Expr,
    operator: Operator,
    /// The operator's other operand.
    step: &'a Expr,
}

/// `expr` without the conversions that keep at least `bytes`.
fn unconverted(expr: &Expr, bytes: u64) -> &Expr {
    let keeps = |own: &Expr| {
        own.kind().integer().is_some_and(|it| it.size() >= bytes && it != Scalar::Bool)
    };
    if expr.node == Node::Convert && keeps(expr) && keeps(&expr.operands[0]) {
        unconverted(&expr.operands[0], bytes)
    } else {
        expr
    }
}

impl<'a> Counter<'a> {
    fn of(assignment: &'a Expr) -> Option<Self> {
        let (Node::Assign, [place, next]) = (&assignment.node, &assignment.operands[..]) else {
            return None;
        };
        let (variable, bytes) = (place.variable()?, place.kind().size());
        let is_it = |operand| unconverted(operand, bytes).read_variable() == Some(variable);
        let operation = unconverted(next, bytes);
        let (operator, step) = match (&operation.node, &operation.operands[..]) {
            (Node::Offset(_), [own, step]) if is_it(own) => (Operator::Add, step),
            _ if place.kind().integer().is_none() => return None,
            (Node::Binary(operator), [own, step]) if is_it(own) => (*operator, step),
            (Node::Binary(operator @ (Operator::Add | Operator::Multiply)), [step, own])
                if is_it(own) =>
            {
                (*operator, step)
            }
            _ => return None,
        };
        Some(Self { variable, next, operator, step })
    }

    fn adds(&self) -> bool {
        matches!(self.operator, Operator::Add | Operator::Subtract)
    }
}

/// For each variable that a loop changes: the assignment, if there is only one, and that runs at most once
/// in a round.
#[derive(Default)]
struct Changes<'a> {
    all: BTreeMap<usize, Option<&'a Expr>>,
    nodes: usize,
}

impl<'a> Changes<'a> {
    fn add(&mut self, expr: &'a Expr, runs_once: bool) {
        expr.walk(&mut |part| {
            self.nodes += 1;
            if let Some(variable) = part.target().and_then(|place| place.root().variable()) {
                self.all
                    .entry(variable)
                    .and_modify(|known| *known = None)
                    .or_insert(runs_once.then_some(part));
            }
        });
    }

    fn add_all(&mut self, body: &'a [Statement]) {
        for statement in body {
            match statement {
                Statement::Block(body) => self.add_all(body),
                Statement::If(arms, otherwise) => {
                    for (condition, body) in arms {
                        self.add(condition, true);
                        self.add_all(body);
                    }
                    self.add_all(otherwise);
                }
                _ => statement.expressions(&mut |expr| {
                    self.add(expr, !matches!(statement, Statement::Loop(_) | Statement::Switch(..)))
                }),
            }
        }
    }
}

fn mentions(expr: &Expr, variable: usize) -> bool {
    expr.variable() == Some(variable)
        || expr.operands.iter().any(|operand| mentions(operand, variable))
}

/// Whether every evaluation of `whole` evaluates an assignment of `next`.
fn always_assigns(whole: &Expr, next: &Expr) -> bool {
    match whole.node {
        Node::Sequence => whole.operands.iter().any(|part| always_assigns(part, next)),
        _ => whole.node == Node::Assign && std::ptr::eq(&whole.operands[1], next),
    }
}

impl Walk<'_> {
    pub(super) fn repeat(&mut self, repeated: &Loop) -> Result<()> {
        let mut changes = Changes::default();
        changes.add(&repeated.condition, false);
        changes.add_all(&repeated.body);
        repeated.step.iter().for_each(|step| changes.add(step, true));
        self.budget.spend(changes.nodes / 4, repeated.condition.line)?;
        changes.all.retain(|variable, _| self.unit.variables[*variable].is_plain());
        let changed = Vec::from_iter(changes.all.keys().copied());
        let counters = changes
            .all
            .into_values()
            .flatten()
            .filter_map(Counter::of)
            .filter(|_| repeated.tests_first);
        let counters =
            Vec::from_iter(counters.map(|counter| (self.slot(counter.variable).clone(), counter)));
        self.forget(&changed);
        let after = self.copy_of_state()?;

        let (mut heads, mut steps) = (Vec::new(), Vec::new());
        for (start, counter) in &counters {
            let step = self.trial(|this| this.step_of(counter))?;
            if let (Value::Integers(start), true) =
                (start, mentions(&repeated.condition, counter.variable))
            {
                let (scalar, start) = (self.values.scalar(start[0]), self.range(start[0]));
                let range = self.trial(|this| {
                    this.head_of(counter, [start, step], scalar, repeated, &changed)
                })?;
                heads.push((counter.variable, self.values.fresh(range, scalar)));
            }
            steps.push(step);
        }
        heads
            .iter()
            .for_each(|(variable, name)| *self.slot(*variable) = Value::Integers(vec![*name]));

        if repeated.tests_first {
            let condition = self.integer(&repeated.condition)?;
            self.assume(condition, true);
        }
        let steady = counters.iter().zip(&steps).find(|((_, counter), _)| {
            let is_in_step =
                repeated.step.as_ref().is_some_and(|step| always_assigns(step, counter.next));
            is_in_step && counter.adds() && heads.iter().any(|head| head.0 == counter.variable)
        });
        if let Some(rounds) = steady.and_then(|((_, counter), step)| self.rounds(counter, *step)) {
            for ((start, counter), step) in counters.iter().zip(&steps) {
                if counter.adds() && heads.iter().all(|head| head.0 != counter.variable) {
                    self.accumulate(counter, start, *step, rounds);
                }
            }
        }

        let outer = (self.jumps.at_break.take(), self.jumps.at_continue.take());
        let (end, at_continue) = (self.until_end(&repeated.body)?, self.jumps.at_continue.take());
        let before_step = self.join(end, at_continue);
        if self.resume(before_step) {
            let condition = Some(&repeated.condition).filter(|_| !repeated.tests_first);
            repeated
                .step
                .iter()
                .chain(condition)
                .try_for_each(|expr| self.value(expr).map(drop))?;
        }
        ((self.jumps.at_break, self.jumps.at_continue), self.state) = (outer, after);
        Ok(())
    }

    fn slot(&mut self, variable: usize) -> &mut Value {
        &mut self.state.variables[variable - self.first_variable]
    }

    /// Gives these variables values that equal no earlier one for certain.
    fn forget(&mut self, variables: &[usize]) {
        for variable in variables {
            *self.slot(*variable) =
                self.named(Value::Unknown, &self.unit.variables[*variable].ty.kind);
        }
    }

    /// Runs `inner`, which leaves no obligations, and no mark on the state.
    fn trial(&mut self, inner: impl FnOnce(&mut Self) -> Result<TermId>) -> Result<TermId> {
        let (state, was_trial) =
            (self.copy_of_state()?, std::mem::replace(&mut self.is_trial, true));
        let result = inner(self);
        (self.state, self.is_trial) = (state, was_trial);
        result
    }

    /// For a pointer it is in bytes.
    fn step_of(&mut self, counter: &Counter<'_>) -> Result<TermId> {
        let mut step = self.integer(counter.step)?;
        if let Node::Offset(scale) = counter.next.node {
            step = self.scaled(counter.next, step, scale);
        }
        Ok(self.range(step))
    }

    /// The values of a counter whenever the condition is tested.
    fn head_of(
        &mut self,
        counter: &Counter<'_>,
        [start, step]: [TermId; 2],
        scalar: Scalar,
        repeated: &Loop,
        changed: &[usize],
    ) -> Result<TermId> {
        let terms = &mut self.values.terms;
        let (all, one, zero) = (terms.of_type(scalar), terms.point(1), terms.point(0));
        let guess = match counter.operator {
            Operator::Add => terms.combine(Combination::Upwards, start, step),
            Operator::Subtract => terms.combine(Combination::Downwards, start, step),
            Operator::Multiply | Operator::ShiftLeft => {
                terms.combine(Combination::Upwards, start, one)
            }
            _ => {
                let ends = terms.combine(Combination::Hull, start, zero);
                terms.combine(Combination::Meet, all, ends)
            }
        };
        let guess = terms.combine(Combination::Meet, guess, all);
        let guessed = Value::Integers(vec![self.values.fresh(guess, scalar)]);
        *self.slot(counter.variable) = guessed.clone();
        let condition = self.integer(&repeated.condition)?;
        self.assume(condition, true);
        // The others may change between the test and the step.
        self.forget(changed);
        *self.slot(counter.variable) = guessed;
        let next = self.integer(counter.next)?;
        let next = self.range(next);
        let terms = &mut self.values.terms;
        let reached = terms.combine(Combination::Hull, start, next);
        let confirmed = terms.add(Term::When(reached, guess, reached));
        Ok(terms.combine(Combination::Meet, confirmed, all))
    }

    /// How many rounds can have come before this one, for a counter that steps in each.
    fn rounds(&mut self, counter: &Counter<'_>, step: TermId) -> Option<TermId> {
        let Value::Integers(name) = self.slot(counter.variable).clone() else { return None };
        let (now, scalar) = (self.range(name[0]), self.values.scalar(name[0]));
        let terms = &mut self.values.terms;
        let (next, rounds) = (
            terms.apply(counter.operator, now, step),
            terms.combine(Combination::Steps, now, step),
        );
        Some(terms.when_fits(next, scalar, rounds))
    }

    fn accumulate(&mut self, counter: &Counter<'_>, start: &Value, step: TermId, rounds: TermId) {
        let name = match start {
            Value::Integers(names) => names[0],
            Value::Pointer { offset, .. } => *offset,
            _ => return,
        };
        let (first, scalar) = (self.range(name), self.values.scalar(name));
        let terms = &mut self.values.terms;
        // A round may leave the step out.
        let zero = terms.constant(Range::point(0));
        let each = terms.combine(Combination::Hull, step, zero);
        let total = terms.apply(Operator::Multiply, rounds, each);
        let exact = terms.apply(counter.operator, first, total);
        let range = terms.wrapped(exact, scalar);
        let now = self.values.fresh(range, scalar);
        *self.slot(counter.variable) = match start {
            Value::Pointer { length, .. } => Value::Pointer { length: *length, offset: now },
            _ => Value::Integers(vec![now]),
        };
    }
}
