//! Structs and unions.

use super::attributes::Attributes;
use super::{Added, Parser};
use crate::expression::{Grammar, Stop};
use crate::layout::Placer;
use crate::token::quote;
use crate::{Field, Kind, Layout, Place, Problem, Record, Type};
use std::sync::Arc;

/// A field that has no offset yet.
struct Member {
    field: Field,
    attributes: Attributes,
}

/// What is needed of a record only while reading.
#[derive(Default)]
pub(super) struct Notes {
    /// What its mentions before its definition gave it.
    early_attributes: Attributes,
    /// With neither tag nor typedef: the record that holds it, and the field's name.
    holder: Option<(usize, String)>,
}

impl Parser<'_> {
    /// Reads from `struct` or `union` on.
    pub(super) fn record(&mut self) -> Result<Type, Stop> {
        let (is_union, place) = (&*self.word() == "union", self.bump().place);
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.tag()?;
        let source = &mut self.input.source;
        let index = match tag.as_ref().and_then(|tag| source.tagged(tag)) {
            Some(Kind::Record(index)) => *index,
            _ => {
                let index = source.records.len();
                source.add_tag(tag.as_deref(), Kind::Record(index));
                self.notes.push(Notes::default());
                source.records.push(Record { tag, is_union, place, ..Record::default() });
                index
            }
        };
        if self.token.is(b'{') {
            attributes.merge(&self.notes[index].early_attributes);
            self.definition(index, attributes, place)?;
        } else if attributes.is_packed || attributes.aligned.is_some() {
            self.notes[index].early_attributes.merge(&attributes);
        }
        Ok(Type::new(Kind::Record(index)))
    }

    /// Called behind `struct` or `union` in a function, which may also just name a known type.
    pub(super) fn note_record_in_body(&mut self) {
        let word = self.word();
        let is_known = self.input.source.tagged(&word).is_some() && !self.peek().is(b'{');
        self.input.source.has_records_in_bodies |= !is_known;
    }

    /// What follows `struct`, `union` or `enum`. Only a definition can do without.
    pub(super) fn tag(&mut self) -> Result<Option<String>, Stop> {
        if self.token.is_name() {
            let name = self.bump();
            return Ok(Some(self.text(name)));
        }
        if self.token.is(b'{') || self.token.is(b':') {
            Ok(None)
        } else {
            Err(self.expected("`{`"))
        }
    }

    fn definition(
        &mut self,
        index: usize,
        mut attributes: Attributes,
        place: Place,
    ) -> Result<(), Stop> {
        let (outer, brace) = (self.open, self.bump());
        self.is_doubtful |= self.input.packing_is_doubtful();
        let mut members = Vec::new();
        while !self.eat(b'}') {
            if self.members(index, &mut members).is_err() {
                // The struct's name must stay known, so that its users get this reason.
                let (place, message) = self.fault.take().ok_or(Stop)?;
                attributes.problem = Some(self.problem(place, message));
                self.skip_to_depth(outer, brace)?;
                break;
            }
        }
        self.attributes(&mut attributes)?;
        let record = &self.input.source.records[index];
        if record.layout.is_some() || record.problem.is_some() {
            let name = quote(record.tag.as_deref().unwrap_or_default());
            self.is_kernel = true;
            return Err(self.fail(place, format!("the struct {name} is defined twice")));
        }
        let mut placer = Placer::new(record.is_union, brace.pack);
        let placed = members.iter_mut().try_for_each(|Member { field, attributes: own }| {
            let layout = self.complete(&field.ty, field.place)?;
            let offset = placer.place(layout, attributes.is_packed || own.is_packed, own.aligned);
            field.offset =
                offset.ok_or_else(|| self.problem(place, "the struct is too large".into()))?;
            Ok(())
        });
        let record = &mut self.input.source.records[index];
        record.problem = attributes.problem.or(placed.err());
        record.layout = record.problem.is_none().then(|| placer.finish(attributes.aligned));
        record.fields = members.into_iter().map(|member| member.field).collect();
        // The comment of `typedef struct {` stands above `typedef`.
        record.place = if outer == 0 { self.start } else { place };
        record.is_sure = true;
        self.added.push(Added::Record(index));
        Ok(())
    }

    /// Reads one declaration inside the braces of `holder`.
    fn members(&mut self, holder: usize, members: &mut Vec<Member>) -> Result<(), Stop> {
        if self.eat(b';') || self.static_assertion()? {
            return Ok(());
        }
        let (place, known) = (self.token.place, self.input.source.records.len());
        let specifiers = self.specifiers(false)?;
        let unnamed = match specifiers.ty.kind {
            Kind::Record(index) if index >= known => {
                Some(index).filter(|index| self.input.source.records[*index].tag.is_none())
            }
            _ => None,
        };
        if self.eat(b';') {
            if let Some(index) = unnamed {
                self.notes[index].holder = Some((holder, members.len().to_string()));
                let field = Field { name: String::new(), ty: specifiers.ty, offset: 0, place };
                members.push(Member { field, attributes: specifiers.attributes });
            }
            return Ok(());
        }
        loop {
            let found = self.declarator(&specifiers)?;
            if self.token.is(b':') {
                return Err(self.fail(self.token.place, "OpenCL C has no bit-fields".into()));
            }
            let name = found.name.ok_or_else(|| self.expected("a field's name"))?;
            let name = self.text(name);
            if let Some(index) = unnamed {
                self.notes[index].holder.get_or_insert_with(|| (holder, name.clone()));
            }
            let field = Field { name, ty: found.ty, offset: 0, place };
            members.push(Member { field, attributes: found.attributes });
            if !self.eat(b',') {
                // Clang lets the last semicolon be left out.
                return if self.token.is(b'}') { Ok(()) } else { self.require(b';') };
            }
        }
    }

    /// The layout of a type that needs one here.
    pub(super) fn complete(&mut self, ty: &Type, place: Place) -> Result<Layout, Arc<Problem>> {
        let source = &self.input.source;
        let by_value =
            ty.layers().find(|layer| !matches!(layer.kind, Kind::Array(..))).unwrap_or(ty);
        if !matches!(by_value.kind, Kind::Pointer(_)) {
            self.is_doubtful |= !source.definition_is_sure(by_value);
        }
        source.layout(ty).ok_or_else(|| {
            let known = match &by_value.kind {
                Kind::Unknown(problem) => Some(problem),
                Kind::Record(index) => source.records[*index].problem.as_ref(),
                Kind::Enum(index) => source.enums[*index].problem.as_ref(),
                _ => None,
            };
            known.cloned().unwrap_or_else(|| self.problem(place, "this type has no size".into()))
        })
    }

    pub(super) fn name_records(&mut self) {
        // A holder starts before what it holds, so its name is ready.
        for index in 0..self.input.source.records.len() {
            let records = &self.input.source.records;
            let own = records[index].typedef.clone().or_else(|| records[index].tag.clone());
            let name = own.unwrap_or_else(|| match &self.notes[index].holder {
                Some((holder, field)) if !self.input.is_stopped => {
                    format!("{}.{field}", records[*holder].name)
                }
                _ => "(unnamed)".into(),
            });
            self.input.spend(name.len() / 16);
            self.input.source.records[index].name = name;
        }
    }
}
