//! What each access needs of its check, what it does to the kernel's arguments, and how its fault is named.

use super::origins::{Origin, Origins};
use super::{Budget, Checkable, Findings};
use crate::limits;
use crate::parse::quote;
use crate::plan::{Check, Class, Site};
use crate::tree::{Builtin, Definition, Expr, Node, Result, Unit, stop};
use crate::types::Kind;
use crate::typing::{Addressing, Sampling};
use cl_source::{Pixels, Space};
use std::collections::{BTreeSet, HashSet};

struct Accesses<'a, 'k> {
    unit: &'a Unit,
    kernel: &'k mut Checkable<'a>,
    origins: &'k Origins<'a>,
    findings: &'k mut Findings,
    /// The ids of the places that are written and not read.
    overwritten: HashSet<u32>,
}

/// If `place` is `p[i]` or `*p` for a parameter that `kernel` never moves, that variable and the index.
/// Such an access is checked in elements, and needs no pointer with bounds.
pub(crate) fn direct_access<'e>(
    unit: &Unit,
    kernel: &Definition,
    place: &'e Expr,
) -> Option<(usize, Option<&'e Expr>)> {
    let (pointer, index) = match (&place.operands[0].node, &place.operands[0].operands[..]) {
        (Node::Offset(scale), [pointer, index]) if *scale == place.kind().size() as i64 => {
            (pointer, Some(index))
        }
        _ => (&place.operands[0], None),
    };
    let variable = pointer.read_variable().filter(|it| kernel.parameters.contains(it))?;
    let own = &unit.variables[variable];
    let fits = own.ty.kind.pointee()?.kind == *place.kind() && place.ty.align.is_none();
    (fits && !own.is_assigned).then_some((variable, index))
}

pub(super) fn check<'a>(
    unit: &'a Unit,
    kernel: &mut Checkable<'a>,
    origins: &Origins<'a>,
    findings: &mut Findings,
    budget: &Budget,
) -> Result<()> {
    let mut nodes = Vec::new();
    kernel.walk(&mut |expr| nodes.push(expr));
    let mut accesses = Accesses { unit, kernel, origins, findings, overwritten: HashSet::new() };
    // A place is visited after the assignment that it is in.
    for expr in nodes {
        budget.spend(accesses.visit(expr)?, expr.line)?;
    }
    kernel.sites.sort_by_key(|site| site.id);
    kernel.sites.dedup_by_key(|site| site.id);
    Ok(())
}

impl Accesses<'_, '_> {
    /// Gives how many origins it looked at.
    fn visit(&mut self, expr: &Expr) -> Result<usize> {
        if let Some(place) = expr.target().map(Expr::root).filter(|root| root.node == Node::Deref) {
            let is_atomic = matches!(&expr.node, Node::Builtin(Builtin::Memory { name, .. }) if name.starts_with("atom"));
            if !is_atomic && !matches!(expr.node, Node::Update(_)) {
                self.overwritten.insert(place.id);
            }
            self.write(place)?;
        }
        let (check, origins) = match &expr.node {
            Node::Deref => self.dereference(expr),
            Node::Element => (Check::Index { name: self.path(&expr.operands[0]) }, 0),
            Node::Binary(operator) if operator.divides() && !expr.kind().has_floats() => {
                (Check::Division, 0)
            }
            Node::Builtin(Builtin::Image { pixels, writes, .. }) => {
                (self.pixel(expr, *pixels, *writes)?, 1)
            }
            _ => return Ok(0),
        };
        if self.findings.of(expr).needs_sink
            && expr.ty.space() != Space::Private
            && expr.kind().size() > limits::SINK_BYTES
        {
            return stop(
                expr.line,
                format!("this cast's type exceeds the limit of {} bytes", limits::SINK_BYTES),
            );
        }
        self.kernel.sites.push(Site {
            id: expr.id,
            file: expr.line.file,
            line: expr.line.number,
            check,
        });
        Ok(origins)
    }

    fn write(&mut self, place: &Expr) -> Result<()> {
        for origin in self.origins.of(&place.operands[0]).origins {
            let is_const = match origin {
                Origin::Argument(position) => {
                    self.kernel.parameters[position].is_written = true;
                    self.kernel.parameters[position].is_const
                }
                _ => self
                    .origins
                    .variable(origin)
                    .is_some_and(|it| self.unit.variables[it].ty.is_const),
            };
            if is_const {
                let name = quote(&self.name(origin));
                return stop(place.line, format!("this may write to {name}, which is `const`"));
            }
        }
        Ok(())
    }

    fn dereference(&mut self, place: &Expr) -> (Check, usize) {
        let (flow, kind) = (self.origins.of(&place.operands[0]), place.kind());
        let (size, align) = (kind.size(), place.ty.align.unwrap_or(kind.align()));
        let is_read = !self.overwritten.remove(&place.id);
        let mut elements = Vec::new();
        for origin in &flow.origins {
            let (room, base_align) = match *origin {
                Origin::Argument(position) => {
                    let variable =
                        &self.unit.variables[self.kernel.definition.parameters.start + position];
                    let pointee = variable.ty.kind.pointee().map_or(&Kind::Void, |to| &to.kind);
                    elements.push(pointee);
                    let parameter = &mut self.kernel.parameters[position];
                    parameter.is_read |= is_read;
                    parameter.access_align = parameter.access_align.max(align);
                    if place.ty.space() == Space::Local {
                        // The host allocates this memory, so it gives enough for any one access.
                        parameter.least_bytes = parameter.least_bytes.max(size);
                        (size, align)
                    } else {
                        (pointee.size(), pointee.align())
                    }
                }
                Origin::Object(id) => {
                    elements.push(self.origins.objects[&id].kind());
                    self.align_object(self.origins.objects[&id], align)
                }
                Origin::Null | Origin::Sampler(_) => (0, align),
            };
            let facts = self.findings.at(place);
            facts.needs_sink |= size > room || align > base_align;
            facts.may_be_misaligned |= align > base_align || align > flow.align;
            facts.has_unaligned_base |= align > base_align && matches!(origin, Origin::Object(_));
        }
        let name = self.names(&flow.origins);
        if direct_access(self.unit, self.kernel.definition, place).is_some() {
            return (Check::Index { name }, 1);
        }
        let element = kind.element();
        let has_one_type = elements.iter().all(|own| own.element() == element);
        let element_bytes = if has_one_type { element.size() } else { 0 };
        (Check::Bytes { name, size, align, element_bytes }, flow.origins.len())
    }

    /// Raises the alignment of the variable that `object` is in. Gives the object's size and alignment.
    fn align_object(&mut self, object: &Expr, align: u64) -> (u64, u64) {
        let root = object.root();
        if align > root.kind().align() {
            let raised =
                self.findings.alignments.entry(root.variable().unwrap_or_default()).or_default();
            *raised = align.max(*raised);
        }
        let own = match root.kind().element().body() {
            _ if object.variable().is_some() => align,
            Some(body) if body.is_packed => 1,
            _ => object.kind().align(),
        };
        (object.kind().size(), own)
    }

    fn pixel(&mut self, call: &Expr, pixels: Pixels, writes: bool) -> Result<Check> {
        let images = self.origins.of(&call.operands[0]).origins;
        for origin in &images {
            if let Origin::Argument(position) = *origin {
                let parameter = &mut self.kernel.parameters[position];
                *if writes { &mut parameter.is_written } else { &mut parameter.is_read } = true;
                *if pixels == Pixels::Floats {
                    &mut parameter.takes_floats
                } else {
                    &mut parameter.takes_integers
                } = true;
            }
        }
        let [_, sampler, coordinates] = &call.operands[..] else {
            return Ok(Check::Pixel { name: self.names(&images) });
        };
        let (has_integer_coordinates, has_integer_pixels) =
            (!coordinates.kind().has_floats(), pixels == Pixels::Integers);
        let samplers = if writes { BTreeSet::new() } else { self.origins.of(sampler).origins };
        for origin in samplers {
            let facts = self.findings.at(call);
            match origin {
                Origin::Sampler(bits) => {
                    let own = Sampling::of(bits);
                    if let Some(why) = own.misfit(has_integer_coordinates, has_integer_pixels) {
                        return stop(call.line, why);
                    }
                    let earlier = facts.unclamped.replace(own.is_normalized);
                    facts.is_clamped |=
                        own.addressing != Addressing::None || earlier == Some(!own.is_normalized);
                }
                // The host refuses one that does not clamp.
                Origin::Argument(position) => {
                    facts.is_clamped = true;
                    let parameter = &mut self.kernel.parameters[position];
                    parameter.is_read = true;
                    parameter.takes_integers |= has_integer_pixels;
                    parameter.takes_integer_coordinates |= has_integer_coordinates;
                    debug_assert!(parameter.class == Class::Sampler);
                }
                Origin::Object(_) | Origin::Null => return stop(call.line, "this is no sampler"),
            }
        }
        Ok(Check::Pixel { name: self.names(&images) })
    }

    fn name(&self, origin: Origin) -> String {
        match origin {
            Origin::Argument(position) => self.kernel.parameters[position].name.clone(),
            Origin::Object(id) => self.path(self.origins.objects[&id]),
            Origin::Null | Origin::Sampler(_) => "NULL".into(),
        }
    }

    /// What a pointer may point into, for a message.
    fn names(&self, origins: &BTreeSet<Origin>) -> String {
        let real = origins.iter().filter(|origin| **origin != Origin::Null || origins.len() == 1);
        match &Vec::from_iter(real.take(5).map(|origin| self.name(*origin)))[..] {
            [only] => only.clone(),
            [some @ .., _] if some.len() == 4 => format!("({} or others)", some.join(", ")),
            all => format!("({})", all.join(" or ")),
        }
    }

    /// A place as the source has it, with its indices left out.
    fn path(&self, place: &Expr) -> String {
        let holder = || self.path(&place.operands[0]);
        match &place.node {
            Node::Variable(variable) => {
                self.unit.variables[*variable].name.chars().take(100).collect()
            }
            Node::Member(index) => {
                match place.operands[0].kind().body().map(|body| &*body.fields[*index].name) {
                    Some("") | None => holder(),
                    Some(name) => {
                        format!("{}.{}", holder(), String::from_iter(name.chars().take(100)))
                    }
                }
            }
            Node::Deref => {
                format!("{}[…]", self.names(&self.origins.of(&place.operands[0]).origins))
            }
            Node::Element => format!("{}[…]", holder()),
            Node::Lanes(_) => holder(),
            _ => "the value".into(),
        }
    }
}
