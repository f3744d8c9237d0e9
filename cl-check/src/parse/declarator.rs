//! Declarators: the name, and the pointers, arrays and parameters around it.

use super::attributes::Attributes;
use super::specifiers::{Qualifiers, Specifiers};
use super::{Parser, too_deep};
use crate::limits;
use crate::tree::{Result, stop};
use crate::types::{Kind, Type};
use cl_source::Line;
use std::rc::Rc;

pub(crate) const POINTER_IN_MEMORY: &str = "a pointer that is kept in memory has no bounds";

pub(super) struct Declarator {
    pub name: Option<Rc<str>>,
    pub line: Line,
    /// For a function, that of its result.
    pub ty: Type,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// Only a function has some.
    pub parameters: Option<Vec<Declarator>>,
    pub is_restrict: bool,
}

/// One way to make a type of another.
enum Step {
    Pointer(Qualifiers),
    Array(u64),
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        self.declarator_of(specifiers, false)
    }

    /// That of a struct's member, which may hold pointers that are never used.
    pub(super) fn member_declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        self.declarator_of(specifiers, true)
    }

    fn declarator_of(&mut self, specifiers: &Specifiers, is_member: bool) -> Result<Declarator> {
        let mut found = Declarator {
            name: None,
            line: self.here(),
            ty: specifiers.ty.clone(),
            attributes: specifiers.attributes.clone(),
            parameters: None,
            is_restrict: false,
        };
        let stored = Kind::StoredPointer(self.target.size_type().size());
        if is_member && found.ty.kind.pointee().is_some() {
            found.ty = stored.clone().into();
        }
        for step in self.steps(&mut found)? {
            found.ty = match step {
                Step::Pointer(_) if is_member => stored.clone().into(),
                _ if matches!(
                    found.ty.kind,
                    Kind::Pointer(_) | Kind::Image(..) | Kind::Sampler
                ) =>
                {
                    return stop(found.line, POINTER_IN_MEMORY);
                }
                Step::Pointer(qualifiers) => {
                    let mut pointer = found.ty.pointer().into();
                    qualifiers.apply(&mut pointer);
                    found.is_restrict = qualifiers.is_restrict;
                    pointer
                }
                Step::Array(len) => {
                    Type { kind: array(&found.ty.kind, len, found.line)?, ..found.ty }
                }
            };
        }
        self.attributes(&mut found.attributes)?;
        Ok(found)
    }

    /// In the order in which they apply to the base type.
    fn steps(&mut self, found: &mut Declarator) -> Result<Vec<Step>> {
        let (mut steps, mut inner, mut suffixes) = (Vec::new(), Vec::new(), Vec::new());
        while self.eat("*") {
            steps.push(Step::Pointer(self.qualifiers(&mut found.attributes)?));
        }
        if self.text(0) == "(" && !self.starts_type(1) && self.text(1) != ")" {
            self.at += 1;
            inner = self.nested(|this| this.steps(found))?;
            self.require(")")?;
        } else {
            found.line = self.here();
            found.name = self.eat_name();
        }
        if self.eat("(") {
            if !inner.is_empty() {
                return stop(found.line, "OpenCL C has no pointers to functions");
            }
            found.parameters = Some(self.nested(Self::parameters)?);
        }
        while self.eat("[") {
            self.eat("static");
            self.qualifiers(&mut found.attributes)?;
            suffixes.push(Step::Array(if self.text(0) == "]" { 0 } else { self.count()? }));
            self.require("]")?;
        }
        steps.extend(suffixes.into_iter().rev().chain(inner));
        Ok(steps)
    }

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        self.attributes(attributes)?;
        while qualifiers.add(self.text(0)) {
            self.at += 1;
            self.attributes(attributes)?;
        }
        Ok(qualifiers)
    }

    fn parameters(&mut self) -> Result<Vec<Declarator>> {
        if self.text(0) == "void" && self.text(1) == ")" {
            self.at += 1;
        }
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() {
                self.require(",")?;
            }
            let specifiers = self.specifiers()?;
            let mut parameter = self.declarator(&specifiers)?;
            if let Kind::Array(element, _) = &parameter.ty.kind {
                parameter.ty = parameter.ty.part((**element).clone()).pointer().into();
            }
            if parameter.parameters.is_some() {
                return stop(parameter.line, "OpenCL C has no pointers to functions");
            }
            parameters.push(parameter);
        }
        Ok(parameters)
    }
}

pub(super) fn array(element: &Kind, len: u64, line: Line) -> Result<Kind> {
    let Some(layout) = element.layout() else {
        return stop(line, "the elements of this array have no size");
    };
    if layout.size.saturating_mul(len) > limits::OBJECT_BYTES {
        return stop(
            line,
            format!("this array exceeds the limit of {} bytes", limits::OBJECT_BYTES),
        );
    } else if element.depth() >= limits::NESTING {
        return too_deep(line);
    }
    Ok(Kind::Array(Rc::new(element.clone()), len))
}
