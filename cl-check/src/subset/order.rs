//! An expression must not change a variable and use it in no fixed order, as `a[i++] = i` does.
//! C leaves that undefined, and the proofs take operands from left to right.

use super::Budget;
use crate::parse::quote;
use crate::tree::{Definition, Expr, Node, Result, Unit, expressions, stop};

/// What an expression does to one variable.
#[derive(Clone, Copy, Default)]
struct Use {
    mentions: bool,
    changes: bool,
}

fn changed(expr: &Expr) -> Option<usize> {
    if matches!(expr.node, Node::Assign | Node::Update(_)) {
        expr.operands[0].root().variable()
    } else {
        None
    }
}

pub(super) fn check(unit: &Unit, definition: &Definition, budget: &Budget) -> Result<()> {
    let mut all = Vec::new();
    expressions(&definition.body, &mut |expr| all.push(expr));
    for expr in all {
        let (mut variables, mut nodes) = (Vec::new(), 0);
        for operand in &expr.operands {
            operand.walk(&mut |part| {
                nodes += 1;
                variables.extend(changed(part));
            });
        }
        budget.spend(nodes * variables.len(), expr.line)?;
        if let Some(variable) =
            variables.into_iter().find(|variable| use_of(*variable, expr).is_none())
        {
            let name = quote(&unit.variables[variable].name);
            return stop(expr.line, format!("{name} is changed and used in no fixed order"));
        }
    }
    Ok(())
}

/// `None` if two uses conflict.
fn use_of(variable: usize, expr: &Expr) -> Option<Use> {
    let is_ordered = matches!(expr.node, Node::And | Node::Or | Node::Choose | Node::Sequence);
    let mut all = Use { mentions: expr.variable() == Some(variable), changes: false };
    // In `v.x = v.y = 0`, the first `v` is written only when all else is done.
    let sets_part = expr.node == Node::Assign
        && matches!(expr.operands[0].node, Node::Member(_) | Node::Lanes(_))
        && expr.operands[0].operands[0].variable().is_some();
    for operand in &expr.operands[usize::from(sets_part)..] {
        let own = use_of(variable, operand)?;
        if !is_ordered && (own.changes && all.mentions || own.mentions && all.changes) {
            return None;
        }
        all = Use { mentions: all.mentions || own.mentions, changes: all.changes || own.changes };
    }
    let changes = changed(expr) == Some(variable);
    Some(Use { mentions: all.mentions || changes, changes: all.changes || changes })
}
