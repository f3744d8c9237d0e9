//! Declarators: the name, and the pointers, arrays and parameters around it.

use super::attributes::Attributes;
use super::specifiers::{Qualifiers, Specifiers};
use super::{Meaning, Parser};
use crate::expression::{Grammar, Stop};
use crate::token::Token;
use crate::{Kind, Parameter, Problem, Type, limits};
use std::sync::Arc;

pub(super) const FUNCTION: Kind = Kind::Opaque("function");

pub(super) struct Declarator {
    pub(super) name: Option<Token>,
    pub(super) ty: Type,
    /// With those of the specifiers.
    pub(super) attributes: Attributes,
    /// Only for a kernel.
    pub(super) parameters: Option<Vec<Parameter>>,
    /// The outermost array's length was no constant, which does not matter to a parameter.
    element: Option<Type>,
}

/// One way to make a type of another.
enum Step {
    Pointer(Qualifiers),
    Array(Result<Option<u64>, Arc<Problem>>),
    Function,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator, Stop> {
        let (ty, attributes) = (specifiers.ty.clone(), specifiers.attributes.clone());
        let mut found = Declarator { name: None, ty, attributes, parameters: None, element: None };
        let steps = self.steps(&mut found)?;
        if matches!(&*self.word(), "asm" | "__asm" | "__asm__") {
            self.bump();
            self.skip_brackets()?;
        }
        self.attributes(&mut found.attributes)?;
        found.attributes.shape(&mut found.ty);
        if let Some(problem) = &found.attributes.problem {
            found.ty.kind = Kind::Unknown(problem.clone());
        }
        steps.into_iter().try_for_each(|step| self.take_step(step, &mut found))?;
        Ok(found)
    }

    fn take_step(&mut self, step: Step, found: &mut Declarator) -> Result<(), Stop> {
        let inner = Arc::new(found.ty.clone());
        found.element = None;
        found.ty = match step {
            Step::Pointer(qualifiers) => {
                let mut pointer = self.derived(Kind::Pointer(inner))?;
                qualifiers.apply(&mut pointer);
                pointer
            }
            Step::Array(Ok(len)) => self.derived(Kind::Array(inner, len))?,
            Step::Array(Err(problem)) => {
                found.element = Some(found.ty.clone());
                Type::new(Kind::Unknown(problem))
            }
            Step::Function => Type::new(FUNCTION),
        };
        Ok(())
    }

    /// A type around another, within the limit.
    pub(super) fn derived(&mut self, kind: Kind) -> Result<Type, Stop> {
        let ty = Type::new(kind);
        if ty.layers().count() > limits::NESTING { Err(self.too_deep()) } else { Ok(ty) }
    }

    /// In the order in which they apply to the base type.
    fn steps(&mut self, found: &mut Declarator) -> Result<Vec<Step>, Stop> {
        let (mut steps, mut inner, mut suffixes) = (Vec::new(), Vec::new(), Vec::new());
        self.attributes(&mut found.attributes)?;
        while self.eat(b'*') || self.eat(b'^') {
            let mut qualifiers = Qualifiers::default();
            self.attributes(&mut found.attributes)?;
            while &*self.word() != "generic" && qualifiers.add(&self.word()) {
                self.bump();
                self.attributes(&mut found.attributes)?;
            }
            steps.push(Step::Pointer(qualifiers));
        }
        if self.token.is_name() {
            found.name = Some(self.bump());
        } else if self.token.is(b'(') && self.groups_declarator() {
            self.bump();
            inner = self.nested(|this| this.steps(found))?;
            self.require(b')')?;
        }
        loop {
            if self.token.is(b'[') {
                suffixes.push(Step::Array(self.array_length()?));
            } else if self.token.is(b'(') {
                self.function_suffix(found)?;
                suffixes.push(Step::Function);
            } else {
                steps.extend(suffixes.into_iter().rev().chain(inner));
                return Ok(steps);
            }
        }
    }

    /// Whether the `(` that is next holds a declarator, and not parameters.
    fn groups_declarator(&mut self) -> bool {
        let next = self.peek();
        b"*^([".iter().any(|mark| next.is(*mark)) || next.is_name() && !self.starts_type(next)
    }

    fn array_length(&mut self) -> Result<Result<Option<u64>, Arc<Problem>>, Stop> {
        let place = self.bump().place;
        while &*self.word() == "static" || Qualifiers::default().add(&self.word()) {
            self.bump();
        }
        if self.eat(b']') {
            return Ok(Ok(None));
        }
        let len = self.constant()?.and_then(|len| {
            let refusal = || self.problem(place, format!("an array cannot have {len} elements"));
            u64::try_from(len).map(Some).map_err(|_| refusal())
        });
        self.require(b']').map(|()| len)
    }

    fn function_suffix(&mut self, found: &mut Declarator) -> Result<(), Stop> {
        let Some(name) = found.name.filter(|_| self.open == 0) else { return self.skip_brackets() };
        // A definition need not repeat the `kernel` of its prototype.
        let earlier = self.scope.get(&name.symbol).map(|entry| &entry.meaning);
        self.is_kernel |= matches!(earlier, Some(Meaning::Kernel(..)));
        if !self.is_kernel {
            return self.skip_parameters();
        }
        self.bump();
        let mut parameters: Vec<Parameter> = Vec::new();
        while !self.token.is(b')') && parameters.is_empty() || self.eat(b',') {
            parameters.push(self.parameter()?);
        }
        if matches!(&parameters[..], [only] if only.ty.kind == Kind::Void && only.name.is_empty()) {
            parameters.clear();
        }
        found.parameters = Some(parameters);
        if self.eat(b')') { Ok(()) } else { Err(self.expected("`,` or `)`")) }
    }

    fn parameter(&mut self) -> Result<Parameter, Stop> {
        let (place, specifiers) = (self.token.place, self.specifiers(true)?);
        let found = self.declarator(&specifiers)?;
        let kind = match (found.element, found.ty.kind) {
            (Some(element), _) => Kind::Pointer(Arc::new(element)),
            (None, Kind::Array(element, _)) => Kind::Pointer(element),
            (None, kind) => kind,
        };
        let name = found.name.map(|name| self.text(name)).unwrap_or_default();
        Ok(Parameter {
            name,
            ty: Type { is_pointer_sized: found.ty.is_pointer_sized, ..Type::new(kind) },
            pixels: None,
            place,
        })
    }
}
