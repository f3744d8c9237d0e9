//! Which functions a kernel calls, and how much private memory they take.

use super::{Budget, Checkable, Findings};
use crate::parse::quote;
use crate::tree::{Definition, Expr, Node, Result, Unit, stop};
use crate::types::Kind;
use crate::{barriers, limits};
use cl_source::Space;
use std::collections::HashMap;

struct Search<'a, 'b> {
    unit: &'a Unit,
    budget: &'b Budget,
    found: Vec<(usize, &'a Definition)>,
    /// The longest chain of calls from each function. It is `None` while that is being searched.
    heights: HashMap<usize, Option<usize>>,
}

/// `kernel` and all that it calls, each after its own callees.
pub(super) fn reached<'a>(
    unit: &'a Unit,
    kernel: usize,
    budget: &Budget,
) -> Result<Vec<(usize, &'a Definition)>> {
    let mut search = Search { unit, budget, found: Vec::new(), heights: HashMap::new() };
    search.visit(kernel, 0)?;
    Ok(search.found)
}

impl Search<'_, '_> {
    fn visit(&mut self, index: usize, depth: usize) -> Result<usize> {
        let (unit, function) = (self.unit, &self.unit.functions[index]);
        let definition = function.definition.as_ref().map_err(Clone::clone)?;
        let is_local = |variable: usize| unit.variables[variable].ty.space() == Space::Local;
        if depth > 0 && definition.variables.clone().any(is_local) {
            return stop(function.line, "a kernel with `local` variables cannot be called");
        }
        self.heights.insert(index, None);
        let (mut calls, mut nodes, mut height) = (Vec::new(), 0, 0);
        definition.walk(&mut |expr| {
            nodes += 1;
            if let Node::Call(callee) = expr.node {
                calls.push((callee, expr.line));
            }
        });
        // Several analyses walk it.
        self.budget.spend(4 * (nodes + definition.variables.len()), function.line)?;
        for (callee, line) in calls {
            let own = match self.heights.get(&callee) {
                Some(Some(known)) => *known,
                Some(None) => {
                    let name = quote(&unit.functions[callee].name);
                    return stop(line, format!("{name} is recursive, so its stack has no bound"));
                }
                None if depth < limits::CALL_DEPTH => self.visit(callee, depth + 1)?,
                None => limits::CALL_DEPTH,
            };
            height = height.max(own + 1);
            if height > limits::CALL_DEPTH {
                return stop(line, format!("calls nest past the limit of {}", limits::CALL_DEPTH));
            }
        }
        self.heights.insert(index, Some(height));
        self.found.push((index, definition));
        Ok(height)
    }
}

/// The bytes that one work-item may keep in memory. Each call counts, since drivers inline them.
pub(super) fn private_bytes(unit: &Unit, kernel: &Checkable<'_>, findings: &Findings) -> u64 {
    // Numbers stay in registers, unless a CPU must keep every work-item's across a barrier.
    let mut has_barriers = false;
    kernel.walk(&mut |expr| {
        has_barriers |= barriers::synchronizes(expr, false) || barriers::synchronizes(expr, true)
    });
    let bytes = |kind: &Kind| match kind {
        Kind::Array(..) | Kind::Record(_) => kind.size(),
        _ if !has_barriers => 0,
        Kind::Pointer(_) => 3 * size_of::<u64>() as u64,
        _ => kind.size(),
    };
    let mut totals = HashMap::<usize, u64>::new();
    for (index, definition) in &kernel.functions {
        let variables = unit.variables[definition.variables.clone()].iter().map(|it| &it.ty);
        let mut total: u64 =
            variables.filter(|ty| ty.space() == Space::Private).map(|ty| bytes(&ty.kind)).sum();
        let mut in_place = 0;
        definition.walk(&mut |expr| {
            let own = match expr.node {
                Node::Call(callee) => totals[&callee],
                Node::Deref
                    if expr.ty.space() == Space::Private && findings.of(expr).needs_sink =>
                {
                    expr.kind().size()
                }
                _ => 0,
            };
            // A struct that is in no place is a copy. A variable's first value is made in the variable.
            let is_copy = !expr.is_place()
                && expr.kind().body().is_some()
                && !matches!(expr.node, Node::Assign | Node::Call(_));
            total = total.saturating_add(own).saturating_add(if is_copy {
                expr.kind().size()
            } else {
                0
            });
            if let (Node::Assign, Kind::Void, [_, value]) =
                (&expr.node, expr.kind(), &expr.operands[..])
            {
                in_place += initialized_bytes(value);
            }
        });
        totals.insert(*index, total - in_place);
    }
    totals[&kernel.index]
}

/// The bytes of the structs that an initialiser makes, and that are no copies.
fn initialized_bytes(value: &Expr) -> u64 {
    let own = if value.kind().body().is_some() { value.kind().size() } else { 0 };
    match value.node {
        Node::Zero | Node::List | Node::Union(_) => {
            own + value.operands.iter().map(initialized_bytes).sum::<u64>()
        }
        _ => 0,
    }
}
