//! Which loads must be volatile.
//!
//! A compiler assumes that there is no data race, and that memory is read with the type that wrote it.
//! So it may load an index once for its check, and again for the access. This finds the loads whose
//! values can reach a check, from memory where those two could differ.

use super::origins::{Origin, Origins};
use super::{Budget, Checkable, Findings, Load};
use crate::tree::{Builtin, Expr, Node, Result, Statement, Unit, statements};
use crate::types::Kind;
use cl_source::Space;
use std::collections::{HashMap, HashSet};

/// Stands for all private memory that pointers reach.
const ADDRESSED: usize = usize::MAX;

struct Races<'a, 'k> {
    unit: &'a Unit,
    kernel: &'k mut Checkable<'a>,
    origins: &'k Origins<'a>,
    findings: &'k mut Findings,
    /// The values that each variable is given, until it is found to reach a check.
    values: HashMap<usize, Vec<&'a Expr>>,
    /// The variables that reach one.
    checked: HashSet<usize>,
    /// Values that reach one, and have yet to be followed.
    waiting: Vec<&'a Expr>,
}

pub(super) fn find<'a>(
    unit: &'a Unit,
    kernel: &mut Checkable<'a>,
    origins: &Origins<'a>,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<()> {
    let (mut values, mut waiting, mut comparisons) =
        (HashMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
    kernel.walk(&mut |expr| {
        if let Some(holder) = expr.target().and_then(|place| holder(unit, place)) {
            values
                .entry(holder)
                .or_default()
                .extend(expr.operands.iter().filter(|it| !it.is_place()));
        }
        match (&expr.node, &expr.operands[..]) {
            (Node::Element | Node::Offset(_), [_, index]) => waiting.push(index),
            (Node::Binary(operator), [left, right]) if !left.kind().has_floats() => {
                match right.constant() {
                    _ if operator.compares() => comparisons.push(expr),
                    None | Some(-1) if operator.divides() => waiting.extend([left, right]),
                    _ => {}
                }
            }
            (Node::Builtin(Builtin::Image { writes, .. }), operands) => {
                waiting.push(&operands[operands.len() - 1 - usize::from(*writes)]);
            }
            (Node::Call(callee), arguments) => {
                let parameters =
                    unit.functions[*callee].definition.iter().flat_map(|it| it.parameters.clone());
                for (parameter, argument) in parameters.zip(arguments) {
                    values.entry(node_of(unit, parameter)).or_default().push(argument);
                }
            }
            _ => {}
        }
    });
    // A proof may rest on the number of a loop's rounds.
    for (_, definition) in &kernel.functions {
        statements(&definition.body, &mut |statement| match statement {
            Statement::Loop(repeated) if repeated.step.is_some() => {
                waiting.push(&repeated.condition)
            }
            _ => {}
        });
    }
    let mut races =
        Races { unit, kernel, origins, findings, values, checked: HashSet::new(), waiting };
    let mut followed = HashSet::new();
    while !races.waiting.is_empty() {
        while let Some(value) = races.waiting.pop() {
            if followed.insert(value.id) {
                races.follow(value);
            }
        }
        // A proof may rest on what such a variable is compared with.
        let mut steps = 0;
        let guards =
            Vec::from_iter(comparisons.extract_if(.., |it| races.mentions_checked(it, &mut steps)));
        races.waiting = guards;
        budget.spend(steps, unit.functions[races.kernel.index].line)?;
    }
    Ok(())
}

fn node_of(unit: &Unit, variable: usize) -> usize {
    if unit.variables[variable].is_addressed { ADDRESSED } else { variable }
}

/// What stands for the private memory that `place` is in.
fn holder(unit: &Unit, place: &Expr) -> Option<usize> {
    let root = place.root();
    (root.ty.space() == Space::Private)
        .then(|| root.variable().map_or(ADDRESSED, |it| node_of(unit, it)))
}

fn is_in_union(place: &Expr) -> bool {
    matches!(place.node, Node::Member(_) | Node::Element | Node::Lanes(_))
        && (matches!(place.operands[0].kind(), Kind::Record(record) if record.is_union)
            || is_in_union(&place.operands[0]))
}

impl<'a> Races<'a, '_> {
    fn mentions_checked(&self, value: &Expr, steps: &mut usize) -> bool {
        *steps += 1;
        match value.is_place() {
            true => holder(self.unit, value).is_some_and(|holder| self.checked.contains(&holder)),
            false => value.operands.iter().any(|operand| self.mentions_checked(operand, steps)),
        }
    }

    fn follow_variable(&mut self, variable: usize) {
        self.checked.insert(variable);
        self.waiting.extend(self.values.remove(&variable).unwrap_or_default());
    }

    fn follow(&mut self, value: &'a Expr) {
        let load = match (&value.node, &value.operands[..]) {
            (Node::Read, [place])
            | (Node::Builtin(Builtin::Memory { writes: false, .. }), [_, place]) => {
                self.read(place)
            }
            (Node::Update(_), [place, other]) => {
                self.waiting.push(other);
                self.read(place)
            }
            (Node::Builtin(Builtin::Image { .. }), [image, ..]) => self.read_arguments(image),
            (Node::Call(callee), _) => {
                let definition = self.unit.functions[*callee].definition.as_ref();
                return definition.into_iter().for_each(|it| self.follow_variable(it.result()));
            }
            (_, operands) => {
                return self.waiting.extend(operands.iter().filter(|it| !it.is_place()));
            }
        };
        let facts = self.findings.at(value);
        facts.load = facts.load.max(load);
    }

    fn read(&mut self, place: &Expr) -> Load {
        let root = place.root();
        holder(self.unit, place).into_iter().for_each(|holder| self.follow_variable(holder));
        match (root.ty.space(), &root.node) {
            (Space::Local, _) => Load::Volatile,
            (Space::Private, _) if is_in_union(place) => Load::Volatile,
            (Space::Private, Node::Deref) => {
                let is_of_its_type = |origin: &Origin| match origin {
                    Origin::Object(id) => {
                        let object = self.origins.objects[id];
                        object.kind().element() == root.kind().element() && !is_in_union(object)
                    }
                    _ => true,
                };
                match self.origins.of(&root.operands[0]).origins.iter().all(is_of_its_type) {
                    true => Load::Plain,
                    false => Load::Volatile,
                }
            }
            (_, Node::Deref) => self.read_arguments(&root.operands[0]),
            _ => Load::Plain,
        }
    }

    /// For a read through a pointer or of an image.
    fn read_arguments(&mut self, source: &Expr) -> Load {
        let mut load = Load::Plain;
        for origin in self.origins.of(source).origins {
            if let Origin::Argument(position) = origin {
                let parameter = &mut self.kernel.parameters[position];
                parameter.gives_indices = true;
                load = load.max(if parameter.is_written {
                    Load::Volatile
                } else {
                    Load::PlainIfStable
                });
            }
        }
        load
    }
}
