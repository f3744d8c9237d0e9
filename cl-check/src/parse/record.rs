//! Structs, unions and enums.

use super::attributes::Attributes;
use super::{Meaning, Parser, too_deep};
use crate::limits;
use crate::tree::{Result, stop};
use crate::types::{Body, Field, Kind, Record, Type};
use cl_source::{Layout, Placer, Scalar};
use std::cell::OnceCell;
use std::rc::Rc;

/// A field that has no offset yet.
struct Member {
    name: Rc<str>,
    ty: Type,
    attributes: Attributes,
}

impl Parser<'_> {
    fn tagged(&self, tag: &str) -> Option<Result<Kind>> {
        self.scopes.iter().rev().find_map(|scope| scope.tags.get(tag)).cloned()
    }

    /// Reads from `struct` or `union` on.
    pub(super) fn record(&mut self) -> Result<Kind> {
        let (line, is_union) = (self.here(), self.text(0) == "union");
        self.at += 1;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (tag, has_body) = (self.eat_name(), self.text(0) == "{");
        let known = match &tag {
            Some(tag) if has_body => self.scope().tags.get(tag).cloned(),
            Some(tag) => self.tagged(tag),
            None => None,
        };
        let record = match known.transpose()? {
            Some(Kind::Record(record)) => record,
            Some(_) => return stop(line, "this tag is that of an enum"),
            None => {
                self.nodes += 1;
                let name = tag.clone().map_or_else(OnceCell::new, OnceCell::from);
                let number = self.nodes as usize;
                Rc::new(Record { number, is_union, name, body: OnceCell::new() })
            }
        };
        if let Some(tag) = tag.clone().filter(|tag| has_body || self.tagged(tag).is_none()) {
            self.scope().tags.insert(tag, Ok(Kind::Record(record.clone())));
        }
        if !has_body && (attributes.is_packed || attributes.aligned.is_some()) {
            return stop(line, "the attributes of a struct must stand at its definition");
        } else if has_body {
            let body = self.record_body(record.is_union, attributes).inspect_err(|why| {
                tag.map(|tag| self.scope().tags.insert(tag, Err(why.clone())));
            })?;
            record.body.set(body).or_else(|_| stop(line, "this struct is defined twice"))?;
        }
        Ok(Kind::Record(record))
    }

    fn record_body(&mut self, is_union: bool, mut attributes: Attributes) -> Result<Body> {
        let (line, pack) = (self.here(), self.peek(0).map_or(0, |brace| brace.pack));
        self.require("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            self.members(&mut members)?;
        }
        self.attributes(&mut attributes)?;
        let (mut placer, mut fields) = (Placer::new(is_union, pack), Vec::new());
        for Member { name, ty, attributes: own } in members {
            let Some(natural) = ty.kind.layout() else {
                return stop(line, "a member of this struct has no size");
            };
            let layout = Layout { align: ty.align.unwrap_or(natural.align), ..natural };
            let is_packed = attributes.is_packed || own.is_packed;
            let mut alone = Placer::new(is_union, pack);
            alone.place(layout, is_packed, own.aligned);
            let offset = placer.place(layout, is_packed, own.aligned).unwrap_or(u64::MAX);
            fields.push(Field { name, ty, offset, align: alone.finish(None).align });
        }
        let layout = placer.finish(attributes.aligned);
        let kinds = || fields.iter().map(|field| &field.ty.kind);
        let has_bool = kinds().any(Kind::has_bool);
        let depth = kinds().map(Kind::depth).max().unwrap_or(0) + 1;
        let is_packed = fields.iter().any(|field| field.align < field.ty.kind.align())
            || kinds().any(|kind| kind.element().body().is_some_and(|body| body.is_packed));
        if !(1..=limits::OBJECT_BYTES).contains(&layout.size) {
            return stop(line, format!("a struct must have 1 to {} bytes", limits::OBJECT_BYTES));
        } else if depth > limits::NESTING {
            return too_deep(line);
        } else if is_union && has_bool {
            return stop(line, "a `bool` in a union may be neither true nor false");
        }
        let unpacked_align = fields.iter().try_fold(1, |widest: u64, field| {
            let align = field.ty.kind.unpacked_align()?;
            (field.offset.is_multiple_of(align) && layout.size.is_multiple_of(align))
                .then_some(widest.max(align))
        });
        Ok(Body { fields, layout, has_bool, is_packed, unpacked_align, depth })
    }

    /// Reads one declaration inside a struct's braces.
    fn members(&mut self, members: &mut Vec<Member>) -> Result<()> {
        if self.eat(";") {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        if self.eat(";") {
            if matches!(&specifiers.ty.kind, Kind::Record(inner) if inner.name.get().is_none()) {
                let (ty, attributes) = (specifiers.ty, specifiers.attributes);
                members.push(Member { name: "".into(), ty, attributes });
            }
            return Ok(());
        }
        loop {
            let found = self.member_declarator(&specifiers)?;
            let (Some(name), None) = (found.name, found.parameters) else {
                return stop(found.line, "expected a member's name");
            };
            members.push(Member { name, ty: found.ty, attributes: found.attributes });
            if !self.eat(",") {
                return if self.text(0) == "}" { Ok(()) } else { self.require(";") };
            }
        }
    }

    /// Reads from `enum` on, and gives the integer that holds it.
    pub(super) fn enumeration(&mut self) -> Result<Kind> {
        let (line, mut attributes) = (self.here(), Attributes::default());
        self.at += 1;
        self.attributes(&mut attributes)?;
        let tag = self.eat_name();
        if !self.eat("{") {
            let known = tag.and_then(|tag| self.tagged(&tag));
            return known.unwrap_or_else(|| stop(line, "this enum is not defined"));
        }
        let (mut next, mut least, mut most) = (0, 0, 0);
        while let Some(name) = self.eat_name() {
            if self.eat("=") {
                next = self.constant()?;
            }
            let scalar = if Scalar::Int.holds(next) { Scalar::Int } else { Scalar::UInt };
            self.declare(name, Meaning::Enumerator(next, scalar));
            (least, most, next) = (least.min(next), most.max(next), next + 1);
            if !self.eat(",") {
                break;
            }
        }
        self.require("}")?;
        self.attributes(&mut attributes)?;
        let scalar = if least < 0 { Scalar::Int } else { Scalar::UInt };
        let is_plain = !attributes.is_packed && attributes.aligned.is_none();
        if !(is_plain && scalar.holds(least) && scalar.holds(most)) {
            return stop(line, "only enums of 4 bytes are supported");
        }
        tag.map(|tag| self.scope().tags.insert(tag, Ok(Kind::Scalar(scalar))));
        Ok(Kind::Scalar(scalar))
    }
}
