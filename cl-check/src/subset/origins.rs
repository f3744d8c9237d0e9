//! What each pointer may point into, and which argument each image and sampler may be.
//!
//! No pointer is kept in memory, so they flow only between variables. The order of statements is ignored.

use super::{Budget, Checkable};
use crate::parse::quote;
use crate::tree::{Expr, Node, Result, Role, Unit, stop};
use crate::types::{Kind, alignment_of};
use cl_source::Space;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// The kernel's parameter at this position.
    Argument(usize),
    /// A variable or an array in one, by the id that [`Origins::objects`] has it under.
    Object(u32),
    Sampler(u32),
    Null,
}

#[derive(Clone, PartialEq)]
pub(super) struct Flow {
    pub origins: BTreeSet<Origin>,
    /// The offset from the origin's start is a multiple of it.
    pub align: u64,
}

pub(super) struct Origins<'a> {
    unit: &'a Unit,
    variables: HashMap<usize, Flow>,
    /// The places whose addresses are taken.
    pub objects: HashMap<u32, &'a Expr>,
    /// For a whole variable, the one of those that stands for it.
    wholes: HashMap<usize, u32>,
}

impl Flow {
    fn of(origins: impl IntoIterator<Item = Origin>) -> Self {
        Self { origins: BTreeSet::from_iter(origins), align: u64::MAX }
    }

    fn with(mut self, other: Self) -> Self {
        self.origins.extend(other.origins);
        Self { align: self.align.min(other.align), ..self }
    }
}

fn has_origin(kind: &Kind) -> bool {
    matches!(kind, Kind::Pointer(_) | Kind::Image(..) | Kind::Sampler)
}

impl<'a> Origins<'a> {
    pub(super) fn find(unit: &'a Unit, kernel: &Checkable<'a>, budget: &Budget) -> Result<Self> {
        let arguments = kernel.definition.parameters.clone().enumerate();
        let arguments = arguments
            .map(|(position, variable)| (variable, Flow::of([Origin::Argument(position)])));
        let mut all = Self {
            unit,
            variables: arguments.collect(),
            objects: HashMap::new(),
            wholes: HashMap::new(),
        };
        // A function that a fault makes leave a loop returns null.
        for (_, definition) in &kernel.functions {
            all.variables.insert(definition.result(), Flow::of([Origin::Null]));
        }
        let mut assignments: Vec<(usize, &Expr)> = Vec::new();
        kernel.walk(&mut |expr| match (&expr.node, &expr.operands[..]) {
            (Node::Assign, [place, value]) => assignments.extend(place.variable().zip(Some(value))),
            (Node::Call(callee), arguments) => {
                let parameters =
                    unit.functions[*callee].definition.iter().flat_map(|it| it.parameters.clone());
                assignments.extend(parameters.zip(arguments));
            }
            (Node::Address, [place]) => {
                place.variable().map(|variable| all.wholes.entry(variable).or_insert(place.id));
                all.objects.insert(place.id, place);
            }
            _ => {}
        });
        assignments.retain(|(_, value)| has_origin(value.kind()));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (variable, value) in &assignments {
                let before = all.of_variable(*variable);
                let after = before.clone().with(all.of(value));
                budget.spend(4 * after.origins.len() + value.height as usize, value.line)?;
                has_changed |= after != before;
                all.variables.insert(*variable, after);
            }
        }
        // Each function's variables start with its result.
        let results = kernel.functions.iter().map(|(_, definition)| definition.result()).collect();
        assignments
            .iter()
            .try_for_each(|(variable, value)| all.check_lifetime(&results, *variable, value))?;
        Ok(all)
    }

    fn of_variable(&self, variable: usize) -> Flow {
        self.variables.get(&variable).cloned().unwrap_or_else(|| Flow::of([]))
    }

    pub(super) fn of(&self, expr: &Expr) -> Flow {
        match (&expr.node, &expr.operands[..]) {
            (Node::Sampler(bits), _) => Flow::of([Origin::Sampler(*bits)]),
            (Node::Address, [place]) => {
                Flow::of([Origin::Object(place.variable().map_or(place.id, |it| self.wholes[&it]))])
            }
            (Node::Read, [place]) => self.of_variable(place.variable().unwrap_or(usize::MAX)),
            (Node::Offset(scale), [pointer, index]) => {
                let step = (*scale as u64).wrapping_mul(index.constant().unwrap_or(1) as u64);
                self.of(pointer).with(Flow { align: alignment_of(step), ..Flow::of([]) })
            }
            (Node::Choose, [_, yes, no]) => self.of(yes).with(self.of(no)),
            (Node::Assign | Node::Sequence, [.., last]) => self.of(last),
            (Node::Call(callee), _) => {
                let definition = self.unit.functions[*callee].definition.as_ref();
                self.of_variable(definition.map_or(usize::MAX, |it| it.result()))
            }
            _ => Flow::of([Origin::Null]),
        }
    }

    /// The variable that an origin is in.
    pub(super) fn variable(&self, origin: Origin) -> Option<usize> {
        if let Origin::Object(id) = origin { self.objects[&id].root().variable() } else { None }
    }

    /// A function's own variables can reach its callers only through its result, so one function is
    /// looked at at a time.
    fn check_lifetime(
        &self,
        results: &BTreeSet<usize>,
        pointer: usize,
        value: &Expr,
    ) -> Result<()> {
        let own = &self.unit.variables[pointer];
        if own.role == Role::Temporary
            || own.ty.kind.pointee().is_none_or(|to| to.space() != Space::Private)
        {
            return Ok(());
        }
        let is_in_one_function =
            |a, b| results.range(..=a).next_back() == results.range(..=b).next_back();
        for variable in
            self.of(value).origins.into_iter().filter_map(|origin| self.variable(origin))
        {
            let target = &self.unit.variables[variable];
            let outlives = own.scope.start < target.scope.start || own.scope.end > target.scope.end;
            if outlives && is_in_one_function(pointer, variable) {
                return stop(
                    value.line,
                    format!("a pointer to {} outlives it", quote(&target.name)),
                );
            }
        }
        Ok(())
    }
}
