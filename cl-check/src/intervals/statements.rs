//! Following branches, jumps and calls. Where two ways meet, only what holds on both is kept.

use super::terms::Combination;
use super::values::{Name, Shape};
use super::walk::{State, Value, Walk};
use crate::tree::{Case, Definition, Expr, Node, Operator, Result, Statement};
use cl_source::{Line, Scalar};

/// The states at the jumps so far to each place. It is `None` if there was none.
#[derive(Default)]
pub(super) struct Jumps {
    pub at_break: Option<State>,
    pub at_continue: Option<State>,
    at_return: Option<State>,
}

impl Walk<'_> {
    pub(super) fn copy_of_state(&mut self) -> Result<State> {
        self.budget
            .spend((self.state.variables.len() + self.state.facts.len()) / 8, Line::default())?;
        Ok(self.state.clone())
    }

    pub(super) fn assume(&mut self, condition: Name, holds: bool) {
        self.values.assume(condition, holds, &mut self.state.facts);
    }

    fn either(&mut self, a: (Name, &State), b: (Name, &State)) -> Name {
        if a.0 == b.0 {
            return a.0;
        }
        let [first, second] = [a, b].map(|(name, state)| self.values.range(name, &state.facts));
        let range = self.values.terms.combine(Combination::Hull, first, second);
        self.values.fresh(range, self.values.scalar(a.0))
    }

    fn either_value(&mut self, (a, in_a): (&Value, &State), (b, in_b): (&Value, &State)) -> Value {
        let mut either = |a: &Name, b: &Name| self.either((*a, in_a), (*b, in_b));
        match (a, b) {
            _ if a == b => a.clone(),
            (Value::Integers(a), Value::Integers(b)) => {
                Value::Integers(a.iter().zip(b).map(|(a, b)| either(a, b)).collect())
            }
            (
                Value::Pointer { length, offset },
                Value::Pointer { length: other_length, offset: other_offset },
            ) => Value::Pointer {
                length: either(length, other_length),
                offset: either(offset, other_offset),
            },
            _ => Value::Unknown,
        }
    }

    pub(super) fn join(&mut self, a: Option<State>, b: Option<State>) -> Option<State> {
        let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
        let pairs = a.variables.iter().zip(&b.variables);
        let variables = pairs.map(|(own, other)| self.either_value((own, a), (other, b))).collect();
        let shared = a.facts.iter().zip(&b.facts).take_while(|(own, other)| own == other);
        Some(State { variables, facts: shared.map(|(fact, _)| *fact).collect() })
    }

    /// Goes on from `state`, and gives whether there is one.
    pub(super) fn resume(&mut self, state: Option<State>) -> bool {
        state.map(|state| self.state = state).is_some()
    }

    pub(super) fn call(&mut self, definition: &Definition, arguments: Vec<Value>) -> Result<Value> {
        // The result variable comes before the parameters.
        let mut variables = [vec![Value::Unknown], arguments].concat();
        variables.resize(definition.variables.len(), Value::Unknown);
        let caller = std::mem::replace(&mut self.state.variables, variables);
        let first_variable =
            std::mem::replace(&mut self.first_variable, definition.variables.start);
        let jumps = std::mem::take(&mut self.jumps);
        let at_end = self.until_end(&definition.body)?;
        let at_return = std::mem::replace(&mut self.jumps, jumps).at_return;
        let after = self.join(at_end, at_return);
        let result = after.as_ref().map_or(Value::Unknown, |state| state.variables[0].clone());
        self.resume(after);
        (self.state.variables, self.first_variable) = (caller, first_variable);
        Ok(result)
    }

    /// The state behind `body`, unless it always jumps.
    pub(super) fn until_end(&mut self, body: &[Statement]) -> Result<Option<State>> {
        self.body(body)?.then(|| self.copy_of_state()).transpose()
    }

    /// Gives whether what follows can run.
    fn body(&mut self, body: &[Statement]) -> Result<bool> {
        self.depth += 2;
        let mut goes_on = true;
        for statement in body {
            goes_on = goes_on && self.statement(statement)?;
        }
        self.depth -= 2;
        Ok(goes_on)
    }

    fn statement(&mut self, statement: &Statement) -> Result<bool> {
        let target: fn(&mut Jumps) -> &mut Option<State> = match statement {
            Statement::Evaluate(expr) | Statement::Declare(expr) => {
                return self.value(expr).map(|_| true);
            }
            Statement::Block(body) => return self.body(body),
            Statement::If(arms, otherwise) => return self.branches(arms, otherwise),
            Statement::Loop(repeated) => return self.repeat(repeated).map(|()| true),
            Statement::Switch(value, cases) => return self.switch(value, cases),
            Statement::Contract(_) => return Ok(true),
            Statement::Break => |jumps| &mut jumps.at_break,
            Statement::Continue => |jumps| &mut jumps.at_continue,
            Statement::Return(value) => {
                value.iter().try_for_each(|value| self.value(value).map(drop))?;
                |jumps| &mut jumps.at_return
            }
        };
        let (earlier, here) = (target(&mut self.jumps).take(), self.copy_of_state()?);
        *target(&mut self.jumps) = self.join(earlier, Some(here));
        Ok(false)
    }

    fn branches(
        &mut self,
        arms: &[(Expr, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Result<bool> {
        let mut ends = None;
        for (condition, body) in arms {
            let condition = self.integer(condition)?;
            let before = self.copy_of_state()?;
            self.assume(condition, true);
            let end = self.until_end(body)?;
            (ends, self.state) = (self.join(ends, end), before);
            self.assume(condition, false);
        }
        let end = self.until_end(otherwise)?;
        let after = self.join(ends, end);
        Ok(self.resume(after))
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) -> Result<bool> {
        let value = self.integer(value)?;
        let (before, outer, mut end) = (self.copy_of_state()?, self.jumps.at_break.take(), None);
        for case in cases {
            self.state = before.clone();
            if let [Some(label)] = case.labels[..] {
                let label = self.values.constant(label, self.values.scalar(value));
                let is_it = self.values.derive(
                    Shape::Binary(Operator::Equal, value, label),
                    Scalar::Int,
                    &before.facts,
                );
                self.assume(is_it, true);
            }
            let entered = self.copy_of_state()?;
            let start = self.join(Some(entered), end);
            self.resume(start);
            end = self.until_end(&case.body)?;
        }
        let (at_break, has_default) = (
            std::mem::replace(&mut self.jumps.at_break, outer),
            cases.iter().any(|case| case.labels.contains(&None)),
        );
        let left = self.join(end, at_break);
        let after = self.join(left, (!has_default).then_some(before));
        Ok(self.resume(after))
    }

    /// `&&`, `||` and `?:`.
    pub(super) fn conditional(&mut self, expr: &Expr) -> Result<Value> {
        let condition = self.integer(&expr.operands[0])?;
        let before = self.copy_of_state()?;
        self.assume(condition, expr.node != Node::Or);
        let first = self.value(&expr.operands[1])?;
        let in_first = std::mem::replace(&mut self.state, before);
        self.assume(condition, expr.node == Node::Or);
        let second = expr.operands.get(2).map(|second| self.value(second)).transpose()?;
        let in_second = self.copy_of_state()?;
        let value = match (second, &first) {
            (Some(second), _) => self.either_value((&first, &in_first), (&second, &in_second)),
            (None, Value::Integers(other)) => {
                let shape = if expr.node == Node::And { Shape::And } else { Shape::Or };
                Value::Integers(vec![self.values.derive(
                    shape(condition, other[0]),
                    Scalar::Int,
                    &[],
                )])
            }
            _ => Value::Unknown,
        };
        let after = self.join(Some(in_first), Some(in_second));
        self.resume(after);
        Ok(value)
    }
}
