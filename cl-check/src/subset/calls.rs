//! Which functions a kernel calls, and how much private memory they take.

use super::{Budget, Checkable, Findings};
use crate::limits;
use crate::parse::quote;
use crate::tree::{Definition, Node, Result, Unit, stop};
use crate::types::Kind;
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

/// The bytes of one work-item's arrays and structs. Each call counts, since drivers inline them.
pub(super) fn private_bytes(unit: &Unit, kernel: &Checkable<'_>, findings: &Findings) -> u64 {
    let bytes = |kind: &Kind| {
        if matches!(kind, Kind::Array(..) | Kind::Record(_)) { kind.size() } else { 0 }
    };
    let mut totals = HashMap::<usize, u64>::new();
    for (index, definition) in &kernel.functions {
        let variables = unit.variables[definition.variables.clone()].iter().map(|it| &it.ty);
        let mut total: u64 =
            variables.filter(|ty| ty.space() == Space::Private).map(|ty| bytes(&ty.kind)).sum();
        definition.walk(&mut |expr| {
            // A struct that is passed on or chosen is copied first.
            let copies = || expr.operands.iter().map(|operand| bytes(operand.kind())).sum::<u64>();
            total = total.saturating_add(match expr.node {
                Node::Call(callee) => totals[&callee],
                Node::Deref
                    if expr.ty.space() == Space::Private && findings.of(expr).needs_sink =>
                {
                    bytes(expr.kind())
                }
                Node::Member(_) | Node::Element if !expr.is_place() => copies(),
                Node::Choose | Node::Sequence => copies(),
                _ => 0,
            });
        });
        totals.insert(*index, total);
    }
    totals[&kernel.index]
}
