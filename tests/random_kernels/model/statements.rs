//! Runs statements: for one work-item, or around barriers for a whole group in step.

use super::memory::{Object, Pointer, State};
use super::{Item, MOST_STEPS, Machine, Run, Stop, Value};
use crate::tree::{Action, Block, Expr, Statement, Variable};
use crate::types::Space;

fn has_barrier(statement: &Statement) -> bool {
    match &statement.action {
        Action::Barrier => true,
        Action::If(_, body, _) | Action::For { body, .. } => body.iter().any(has_barrier),
        _ => false,
    }
}

impl Machine<'_> {
    pub(super) fn together(&mut self, block: &Block, items: &mut Vec<Item>) {
        for statement in block {
            let line = statement.line.get();
            match &statement.action {
                Action::Declare(variable, _) if variable.space == Space::Local => {
                    let bytes = vec![0; variable.ty.size()];
                    let at = self.allocate(Object::new(Space::Local, bytes, State::Uninitialised));
                    items.iter_mut().for_each(|item| item.slots[variable.slot] = at.clone());
                }
                Action::Barrier => {
                    self.outcome.diverges |= self.some_have_returned && !items.is_empty();
                    items.iter_mut().for_each(|item| item.visitor.barriers += 1);
                }
                Action::If(condition, body, _) if has_barrier(statement) => {
                    if self.all_agree(items, line, condition) {
                        self.together(body, items);
                    }
                }
                Action::For { counter, start, condition, step, body } if has_barrier(statement) => {
                    self.each(items, line, |it| it.declare(counter, Some(start)));
                    while self.all_agree(items, line, condition) {
                        self.together(body, items);
                        self.each(items, line, |it| it.value(step).map(drop));
                    }
                }
                _ => self.each(items, line, |it| it.statement(statement)),
            }
        }
    }

    /// Lets each work-item do `work`, and removes those that stop.
    fn each(
        &mut self,
        items: &mut Vec<Item>,
        line: usize,
        mut work: impl FnMut(&mut Self) -> Run<()>,
    ) {
        items.retain_mut(|item| {
            std::mem::swap(&mut self.item, item);
            self.item.line = line;
            let result = work(self);
            std::mem::swap(&mut self.item, item);
            match result {
                Err(Stop::Fault) => drop(self.outcome.fault_lines.insert(item.line)),
                Err(Stop::Return(_)) => self.some_have_returned = true,
                Err(Stop::TooSlow) => self.outcome.is_too_slow = true,
                _ => {}
            }
            result.is_ok()
        });
    }

    fn all_agree(&mut self, items: &mut Vec<Item>, line: usize, condition: &Expr) -> bool {
        let mut answers = Vec::new();
        self.each(items, line, |it| it.holds(condition).map(|answer| answers.push(answer)));
        self.outcome.diverges |= answers.iter().any(|it| *it != answers[0]);
        answers.contains(&true)
    }

    pub(super) fn block(&mut self, block: &Block) -> Run<()> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Run<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Stop::TooSlow);
        }
        let line = statement.line.get();
        self.item.line = line;
        match &statement.action {
            Action::Declare(variable, value) => self.declare(variable, value.as_ref())?,
            Action::Evaluate(expr) => drop(self.value(expr)?),
            Action::If(condition, yes, no) => {
                let taken = if self.holds(condition)? { yes } else { no };
                self.block(taken)?;
            }
            Action::For { counter, start, condition, step, body } => {
                self.declare(counter, Some(start))?;
                while self.holds(condition)? && self.iteration(body, line)? {
                    self.value(step)?;
                }
            }
            Action::While(condition, body) => {
                while self.holds(condition)? && self.iteration(body, line)? {}
            }
            Action::DoWhile(body, condition) => {
                while self.iteration(body, line)? && self.holds(condition)? {}
            }
            Action::Switch(value, cases) => {
                let (value, scalar) = (self.integer(value)?, value.ty.scalar().promoted());
                let find = |wanted| {
                    cases.iter().position(|(label, _)| label.map(|it| scalar.wrap(it)) == wanted)
                };
                let first = find(Some(value)).or_else(|| find(None)).unwrap_or(cases.len());
                match cases[first..].iter().try_for_each(|(_, body)| self.block(body)) {
                    Err(Stop::Break) => {}
                    other => other?,
                }
            }
            Action::Break => return Err(Stop::Break),
            Action::Continue => return Err(Stop::Continue),
            Action::Return(None) => return Err(Stop::Return(Value::Void)),
            Action::Return(Some(value)) => return Err(Stop::Return(self.value(value)?)),
            Action::Barrier => unreachable!("a work-item meets a barrier alone"),
        }
        Ok(())
    }

    /// Whether the loop goes on.
    fn iteration(&mut self, body: &Block, line: usize) -> Run<bool> {
        let goes_on = match self.block(body) {
            Ok(()) | Err(Stop::Continue) => true,
            Err(Stop::Break) => false,
            Err(other) => return Err(other),
        };
        self.item.line = line;
        Ok(goes_on)
    }

    fn declare(&mut self, variable: &Variable, value: Option<&Expr>) -> Run<()> {
        let value = value.map(|it| self.value(it)).transpose()?;
        self.bind(variable, value)
    }

    pub(super) fn bind(&mut self, variable: &Variable, value: Option<Value>) -> Run<()> {
        if variable.ty.is_pointer() {
            self.outcome.is_undefined |= value.is_none();
            self.item.slots[variable.slot] = value.map_or(Pointer::default(), Value::pointer);
            return Ok(());
        }
        let bytes = vec![0; variable.ty.size()];
        let at = self.allocate(Object::new(variable.space, bytes, State::Uninitialised));
        self.item.slots[variable.slot] = at.clone();
        value.map_or(Ok(()), |value| self.store(&at, &variable.ty, value))
    }
}
