//! Every work-item of a group must reach each barrier equally often.
//!
//! A value is *divergent* if it may differ inside a group: it depends on a work-item's id, or on memory
//! that others can change. So is *control*, under a divergent condition or behind a divergent jump. A
//! barrier under divergent control is refused. The same holds for sub-groups and their functions.

use crate::limits;
use crate::subset::{Budget, Checkable, Findings};
use crate::tree::{
    Builtin, Case, Definition, Expr, Loop, Node, Query, Result, Statement, Unit, stop,
};
use crate::types::Kind;
use cl_source::{Line, Space};
use std::collections::HashMap;

/// What holds at one point of a function.
#[derive(Clone, Default, PartialEq)]
struct State {
    /// Whether each of its variables is divergent.
    variables: Vec<bool>,
    /// Some work-items have left by this jump, and others have not.
    has_returned: bool,
    has_broken: bool,
    has_continued: bool,
}

impl State {
    fn join(&mut self, other: &Self) {
        self.variables.resize(self.variables.len().max(other.variables.len()), false);
        self.variables.iter_mut().zip(&other.variables).for_each(|(own, other)| *own |= other);
        self.has_returned |= other.has_returned;
        self.has_broken |= other.has_broken;
        self.has_continued |= other.has_continued;
    }
}

struct Analysis<'a> {
    unit: &'a Unit,
    budget: &'a Budget,
    /// It is about sub-groups, and else about work-groups.
    is_for_sub_groups: bool,
    /// Whether a function's result is divergent, by whether control and each argument are.
    results: HashMap<(usize, Vec<bool>), bool>,
    /// For the condition of each loop: whether control is uniform in the loop, in some call.
    loops: HashMap<u32, bool>,
    depth: usize,
}

/// The walk through one call of a function.
struct Walk<'a, 'w> {
    analysis: &'w mut Analysis<'a>,
    first_variable: usize,
    state: State,
    /// It is inside a statement whose condition is divergent.
    is_under_divergence: bool,
    /// The states at the jumps out of the innermost statement that each can leave.
    at_break: State,
    at_continue: State,
    is_result_divergent: bool,
    /// Those of this call, as the latest round over each found them.
    loops: HashMap<u32, bool>,
}

/// Whether every work-item of a sub-group must reach `expr`, or else every one of a work-group.
pub(crate) fn synchronizes(expr: &Expr, sub_group: bool) -> bool {
    match &expr.node {
        Node::Builtin(
            Builtin::Fence { name, is_barrier: true, .. } | Builtin::Collective(name),
        ) => name.starts_with("sub_group_") == sub_group,
        _ => false,
    }
}

pub(crate) fn check(
    unit: &Unit,
    kernel: &Checkable<'_>,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<()> {
    for is_for_sub_groups in [false, true] {
        let mut has_barriers = false;
        kernel.walk(&mut |expr| has_barriers |= synchronizes(expr, is_for_sub_groups));
        if !has_barriers {
            continue;
        }
        let (results, loops) = Default::default();
        let mut analysis = Analysis { unit, budget, is_for_sub_groups, results, loops, depth: 0 };
        analysis.call(kernel.index, kernel.definition, vec![false; 1 + kernel.parameters.len()])?;
        for (id, is_uniform) in analysis.loops {
            findings.facts.entry(id).or_default().is_uniform_loop |= is_uniform;
        }
    }
    Ok(())
}

impl Analysis<'_> {
    /// `divergence` is for control, and then for each argument.
    fn call(
        &mut self,
        function: usize,
        definition: &Definition,
        divergence: Vec<bool>,
    ) -> Result<bool> {
        if let Some(known) = self.results.get(&(function, divergence.clone())) {
            return Ok(*known);
        }
        // The result variable comes before the parameters.
        let mut variables = [&[false], &divergence[1..]].concat();
        variables.resize(definition.variables.len(), false);
        let mut walk = Walk {
            analysis: self,
            first_variable: definition.variables.start,
            state: State { variables, ..State::default() },
            is_under_divergence: divergence[0],
            at_break: State::default(),
            at_continue: State::default(),
            is_result_divergent: false,
            loops: HashMap::new(),
        };
        walk.body(&definition.body)?;
        let Walk { is_result_divergent, loops, .. } = walk;
        loops
            .into_iter()
            .for_each(|(id, is_uniform)| *self.loops.entry(id).or_default() |= is_uniform);
        self.results.insert((function, divergence), is_result_divergent);
        Ok(is_result_divergent)
    }
}

impl Walk<'_, '_> {
    fn is_control_divergent(&self) -> bool {
        let State { has_returned, has_broken, has_continued, .. } = self.state;
        self.is_under_divergence || has_returned || has_broken || has_continued
    }

    fn under<T>(
        &mut self,
        is_divergent: bool,
        inner: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.is_under_divergence;
        self.is_under_divergence |= is_divergent;
        let result = inner(self);
        self.is_under_divergence = outer;
        result
    }

    fn copy_of_state(&self, line: Line) -> Result<State> {
        self.analysis.budget.spend(1 + self.state.variables.len() / 8, line)?;
        Ok(self.state.clone())
    }

    fn body(&mut self, body: &[Statement]) -> Result<()> {
        self.analysis.depth += 1;
        let result = body.iter().try_for_each(|statement| self.statement(statement));
        self.analysis.depth -= 1;
        result
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let is_divergent = self.is_control_divergent();
        match statement {
            Statement::Evaluate(expr) | Statement::Declare(expr) => drop(self.value(expr)?),
            Statement::Block(body) => self.body(body)?,
            Statement::If(arms, otherwise) => self.branches(arms, otherwise)?,
            Statement::Loop(repeated) => self.repeat(repeated)?,
            Statement::Switch(value, cases) => self.switch(value, cases)?,
            Statement::Break => {
                self.state.has_broken |= is_divergent;
                self.at_break.join(&self.copy_of_state(Line::default())?);
            }
            Statement::Continue => {
                self.state.has_continued |= is_divergent;
                self.at_continue.join(&self.copy_of_state(Line::default())?);
            }
            Statement::Return(value) => {
                let is_value_divergent = value.as_ref().map(|it| self.value(it)).transpose()?;
                self.is_result_divergent |= is_divergent || is_value_divergent == Some(true);
                self.state.has_returned |= is_divergent;
            }
            Statement::Contract(_) => {}
        }
        Ok(())
    }

    fn branches(&mut self, arms: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) -> Result<()> {
        self.under(false, |this| {
            let mut ends = State::default();
            for (condition, body) in arms {
                this.is_under_divergence |= this.value(condition)?;
                let before = this.copy_of_state(condition.line)?;
                this.body(body)?;
                ends.join(&std::mem::replace(&mut this.state, before));
            }
            this.body(otherwise).map(|()| this.state.join(&ends))
        })
    }

    fn switch(&mut self, value: &Expr, cases: &[Case]) -> Result<()> {
        let is_divergent = self.value(value)?;
        let (before, outer) = (self.copy_of_state(value.line)?, std::mem::take(&mut self.at_break));
        for case in cases {
            self.analysis.budget.spend(1 + before.variables.len() / 8, value.line)?;
            self.state.join(&before);
            self.under(is_divergent, |this| this.body(&case.body))?;
        }
        self.state.join(&std::mem::replace(&mut self.at_break, outer));
        self.state.join(&before);
        self.state.has_broken = before.has_broken;
        Ok(())
    }

    /// Goes round until nothing more becomes divergent.
    fn repeat(&mut self, repeated: &Loop) -> Result<()> {
        let Loop { condition, step, body, tests_first, .. } = repeated;
        let before = self.copy_of_state(condition.line)?;
        let outer = (std::mem::take(&mut self.at_break), std::mem::take(&mut self.at_continue));
        self.under(false, |this| {
            loop {
                let (head, was_under_divergence) =
                    (this.copy_of_state(condition.line)?, this.is_under_divergence);
                this.loops.insert(condition.id, !this.is_control_divergent());
                if *tests_first {
                    this.is_under_divergence |= this.value(condition)?;
                    this.at_break.join(&this.state);
                }
                this.body(body)?;
                this.state.join(&this.at_continue);
                this.state.has_continued = before.has_continued;
                step.iter().try_for_each(|step| this.value(step).map(drop))?;
                if !*tests_first {
                    this.is_under_divergence |= this.value(condition)?;
                }
                this.state.join(&head);
                this.state.join(&this.at_break);
                if this.state == head && this.is_under_divergence == was_under_divergence {
                    return Ok(());
                }
            }
        })?;
        (self.at_break, self.at_continue) = outer;
        (self.state.has_broken, self.state.has_continued) =
            (before.has_broken, before.has_continued);
        Ok(())
    }

    /// Whether the value of `expr` is divergent.
    fn value(&mut self, expr: &Expr) -> Result<bool> {
        self.analysis.budget.spend(1, expr.line)?;
        if self.analysis.depth >= limits::RECURSION {
            return stop(expr.line, "calls and operators nest too deeply to follow the barriers");
        }
        self.analysis.depth += 1;
        let result = self.node(expr);
        self.analysis.depth -= 1;
        result
    }

    fn node(&mut self, expr: &Expr) -> Result<bool> {
        if let (Node::And | Node::Or | Node::Choose, [condition, arms @ ..]) =
            (&expr.node, &expr.operands[..])
        {
            let is_divergent = self.value(condition)?;
            let mut result = is_divergent;
            for arm in arms {
                let before = self.copy_of_state(expr.line)?;
                result |= self.under(is_divergent, |this| this.value(arm))?;
                self.state.join(&before);
            }
            return Ok(result);
        }
        let mut divergence = vec![self.is_control_divergent()];
        for operand in &expr.operands {
            divergence.push(self.value(operand)?);
        }
        let is_any = divergence[1..].contains(&true);
        let is_ours = synchronizes(expr, self.analysis.is_for_sub_groups);
        Ok(match &expr.node {
            Node::Builtin(Builtin::Collective(name))
                if name.ends_with("broadcast") && is_ours && divergence[2] =>
            {
                return stop(expr.line, "every work-item must name the same one to broadcast from");
            }
            _ if is_ours && divergence[0] => {
                return stop(
                    expr.line,
                    "not every work-item of a group is sure to reach this barrier: the way to it \
                     depends on a work-item's id, or on data from memory",
                );
            }
            Node::Variable(variable) => match &self.analysis.unit.variables[*variable] {
                own if own.is_plain() => self.state.variables[variable - self.first_variable],
                own => own.ty.space() != Space::Constant,
            },
            Node::Assign | Node::Update(_) => {
                let is_replaced =
                    expr.node == Node::Assign && expr.operands[0].variable().is_some();
                let is_divergent = if is_replaced { divergence[2] } else { is_any };
                let variable = expr.operands[0].root().variable();
                if let Some(variable) =
                    variable.filter(|it| self.analysis.unit.variables[*it].is_plain())
                {
                    self.state.variables[variable - self.first_variable] =
                        is_divergent || divergence[0];
                }
                is_divergent
            }
            Node::Call(callee) => {
                let definition = self.analysis.unit.functions[*callee]
                    .definition
                    .as_ref()
                    .map_err(Clone::clone)?;
                self.analysis.call(*callee, definition, divergence)?
            }
            Node::Address => {
                expr.operands[0].ty.space() == Space::Private
                    || expr.operands[0].variable().is_none()
            }
            // One member may show bytes that another has left undefined.
            Node::Member(_) => {
                is_any || matches!(expr.operands[0].kind(), Kind::Record(it) if it.is_union)
            }
            Node::Builtin(Builtin::WorkItem(query, _)) => {
                matches!(query, Query::GlobalId | Query::LocalId)
            }
            Node::Builtin(Builtin::Pure(_) | Builtin::ImageSize(_)) => is_any,
            Node::Builtin(Builtin::Varying(name)) => {
                !(self.analysis.is_for_sub_groups
                    && matches!(&**name, "get_sub_group_id" | "get_sub_group_size"))
            }
            Node::Builtin(_) | Node::Deref => true,
            _ => is_any,
        })
    }
}
