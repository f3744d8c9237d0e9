//! Loops. A fault ends those that it could keep going, and checks of the counter move into the condition.

use super::Printer;
use super::expression::{Code, POSTFIX};
use crate::subset::direct_access;
use crate::tree::{Builtin, Expr, Loop, Node, Operator, Statement, statements};
use crate::types::Kind;
use cl_source::Scalar;
use std::collections::BTreeSet;

/// The accesses `p[i]` in a loop whose counter is `i`.
struct CounterAccesses<'e> {
    counter: &'e Expr,
    sites: Vec<u32>,
    /// Each parameter `p`, with the size of its elements.
    arrays: BTreeSet<(usize, u64)>,
}

impl Printer<'_> {
    /// A loop over one row of a sparse matrix has bounds from memory, so nothing is proven about it. It is
    /// written twice. The first copy runs while the counter is inside its arrays, and does not check that
    /// again, so its loads stay side by side. The second does what is left, which is a fault or nothing.
    pub(super) fn repeat(&mut self, repeated: &Loop) {
        if let Some(CounterAccesses { counter, sites, arrays }) = self.counter_accesses(repeated) {
            let lengths = Vec::from_iter(
                arrays
                    .into_iter()
                    .map(|(variable, size)| format!("{} / {size}", self.length(variable))),
            );
            let least =
                lengths.into_iter().reduce(|a, b| format!("min({a}, {b})")).unwrap_or_default();
            let (counter, scalar) = (
                self.expression(counter).at(POSTFIX),
                counter.kind().integer().unwrap_or(Scalar::Int),
            );
            let is_inside = self.index_test(scalar, &counter, &least);
            self.body.covered = sites;
            self.one_loop(repeated, Some(Code::new(POSTFIX, format!("({is_inside})"))));
            self.body.covered.clear();
        }
        self.one_loop(repeated, None);
    }

    fn one_loop(&mut self, repeated: &Loop, also_while: Option<Code>) {
        let before = self.body.needs;
        let mut condition = self.expression(&repeated.condition);
        let step =
            repeated.step.as_ref().map(|step| self.expression(step).text).unwrap_or_default();
        // The head depends on whether the body has checks.
        let (text, line) = (std::mem::take(&mut self.body.text), self.body.line.take());
        self.statements(&repeated.body);
        let body = std::mem::replace(&mut self.body.text, text);
        let line_after = std::mem::replace(&mut self.body.line, line);

        if let Some(test) = also_while {
            condition = condition.infix("&", test);
        }
        // What a faulting access gives could keep a loop going for ever. A second way out keeps it from being
        // unrolled, so a counted loop gets one only if it may be why the launch was not proven.
        let is_suspect = self.body.needs.provable_checks > before.provable_checks;
        let is_uniform = self.context.findings.of(&repeated.condition).is_uniform_loop;
        if self.body.needs.checks > before.checks
            && !is_uniform
            && (!is_counted(repeated) || is_suspect && !has_constant_bound(repeated))
        {
            condition = condition.infix("&&", Code::new(POSTFIX, "!state->site".into()));
        }
        repeated.pragma.iter().for_each(|pragma| self.line(&format!("#pragma {pragma}")));
        let head = if repeated.tests_first {
            format!("for (; {}; {step}) {{", condition.text)
        } else {
            "do {".into()
        };
        self.line_of(&repeated.condition, &head);
        self.body.text += &body;
        self.body.line = line_after;
        match repeated.tests_first {
            true => self.line("}"),
            false => self.line_of(&repeated.condition, &format!("}} while ({});", condition.text)),
        }
    }

    /// `None` unless the loop has such accesses, and means the same if it is stopped at its condition and
    /// started again.
    fn counter_accesses<'e>(&self, repeated: &'e Loop) -> Option<CounterAccesses<'e>> {
        let (unit, kernel) = (self.context.unit, self.body.kernel?);
        let counter = repeated
            .condition
            .operands
            .first()
            .filter(|_| is_counted(repeated) && self.context.target.allows_proofs)?;
        let variable = counter.read_variable().filter(|it| unit.variables[*it].is_plain())?;
        let mut is_simple = true;
        repeated
            .condition
            .walk(&mut |expr| is_simple &= expr.target().is_none() && !is_call_with_effects(expr));
        statements(&repeated.body, &mut |statement| {
            is_simple &= !matches!(statement, Statement::Loop(_) | Statement::Break)
        });
        let mut found = CounterAccesses { counter, sites: Vec::new(), arrays: BTreeSet::new() };
        let mut visit = |expr: &Expr| {
            let changes_counter =
                expr.target().is_some_and(|place| place.variable() == Some(variable));
            // A second copy of an array or a struct would take more private memory.
            let is_large =
                !expr.is_place() && matches!(expr.kind(), Kind::Array(..) | Kind::Record(_));
            is_simple &= !changes_counter && !is_large && !is_call_with_effects(expr);
            if expr.node == Node::Deref
                && !self.is_proven(expr)
                && let Some((array, Some(index))) = direct_access(unit, kernel, expr)
                && index.read_variable() == Some(variable)
            {
                found.sites.push(expr.id);
                found.arrays.insert((array, expr.kind().size()));
            }
        };
        crate::tree::expressions(&repeated.body, &mut |expr| expr.walk(&mut visit));
        found.sites.sort_unstable();
        (is_simple && !found.sites.is_empty()).then_some(found)
    }
}

/// A barrier, or what may have one or may print.
fn is_call_with_effects(expr: &Expr) -> bool {
    matches!(
        expr.node,
        Node::Call(_)
            | Node::Builtin(
                Builtin::Fence { .. }
                    | Builtin::Collective(_)
                    | Builtin::Printf
                    | Builtin::Image { writes: true, .. }
            )
    )
}

/// Whether a loop is like `for (…; i < n; i++)`, so that it ends whatever its accesses give.
fn is_counted(repeated: &Loop) -> bool {
    let (Node::Binary(operator), [counter, _], Some(step)) =
        (&repeated.condition.node, &repeated.condition.operands[..], &repeated.step)
    else {
        return false;
    };
    let is_signed = counter.kind().integer().is_some_and(|scalar| !scalar.is_unsigned());
    let ends = matches!(operator, Operator::Less | Operator::Greater)
        || is_signed && matches!(operator, Operator::LessOrEqual | Operator::GreaterOrEqual);
    let mut loads = false;
    for part in [step, counter] {
        part.walk(&mut |expr| {
            loads |= matches!(expr.node, Node::Deref | Node::Element | Node::Call(_))
        });
    }
    ends && !loads
}

fn has_constant_bound(repeated: &Loop) -> bool {
    repeated.condition.operands.last().is_some_and(|bound| bound.constant().is_some())
}
