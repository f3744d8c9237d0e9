//! Declarations: those at file scope, and the variables and typedefs in functions.

use super::declarator::Declarator;
use super::specifiers::Specifiers;
use super::statement::{Surroundings, contract};
use super::{Meaning, Parser, quote};
use crate::tree::{Definition, Expr, Function, Node, Result, Role, Statement, Stop, stop};
use crate::types::Kind;
use cl_source::{Line, Space};
use std::rc::Rc;

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        for (_, words) in &self.input.pragmas {
            if let [opencl, extension, name, _, enable] = &words[..]
                && [&*opencl.text, &*extension.text, &*enable.text]
                    == ["OPENCL", "EXTENSION", "enable"]
                && name.text.starts_with("cl_")
                && !self.unit.extensions.iter().take(100).any(|known| *known == name.text)
            {
                self.unit.extensions.push(name.text.clone());
            }
        }
        let mut contraction = None;
        while self.peek(0).is_some() {
            contraction = self.pragmas().filter_map(contract).last().or(contraction);
            let start = self.at;
            if let Err(why) = self.file_declaration(&contraction) {
                self.pass_over(start, &why);
            }
        }
    }

    fn file_declaration(&mut self, contraction: &Option<Rc<str>>) -> Result<()> {
        if self.eat(";") || self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        while !self.eat(";") {
            let mut declarator = self.declarator(&specifiers)?;
            match declarator.parameters.take() {
                Some(parameters) if !specifiers.is_typedef => {
                    let function = self.function(&specifiers, declarator, &parameters)?;
                    if self.text(0) == "{" {
                        return self.define(function, parameters, contraction.clone());
                    }
                }
                Some(_) => return stop(declarator.line, "OpenCL C has no pointers to functions"),
                None => drop(self.object(&specifiers, declarator)?),
            }
            if self.text(0) != ";" {
                self.require(",")?;
            }
        }
        Ok(())
    }

    pub(super) fn static_assertion(&mut self) -> Result<bool> {
        let line = self.here();
        if !self.eat("_Static_assert") {
            return Ok(false);
        }
        let end = self.behind_partner(self.at);
        self.require("(")?;
        if self.constant()? == 0 {
            return stop(line, "this assertion fails");
        }
        self.at = end;
        self.require(";").map(|()| true)
    }

    /// Goes past a declaration that was not understood. Whatever uses a name that it may declare gets `why`.
    fn pass_over(&mut self, start: usize, why: &Stop) {
        self.at = start;
        self.note_refusal(why);
        let (mut is_kernel, mut is_function, mut has_initializer) = (false, false, false);
        while let Some(word) = self.peek(0) {
            let (text, is_type) = (&*word.text, self.starts_type(0));
            is_kernel |= matches!(text, "kernel" | "__kernel");
            has_initializer = text == "=" || has_initializer && text != ",";
            let is_declared = word.is_name() && !is_type && !has_initializer && !is_function;
            if is_declared && !matches!(text, "kernel" | "__kernel") {
                is_function = self.text(1) == "(" && self.text(2) != "*";
                self.refuse_name(&word.text, why);
                if is_kernel && is_function {
                    self.unit.lost_kernels.push((word.text.clone(), why.clone()));
                }
            }
            self.at = self.behind_partner(self.at);
            if text == ";" || text == "{" && is_function {
                return;
            }
        }
    }

    fn note_refusal(&mut self, why: &Stop) {
        self.unit.has_refusals = true;
        self.unit.has_met_limit |= why.is_limit;
    }

    fn refuse_name(&mut self, name: &Rc<str>, why: &Stop) {
        // This may have been another overload of it.
        if let Some(&Meaning::Function(function)) = self.meaning(name) {
            self.unit.functions[function].definition = Err(why.clone());
        }
        self.declare(name.clone(), Meaning::Refused(why.clone()));
    }

    fn function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        parameters: &[Declarator],
    ) -> Result<usize> {
        let Declarator { name: Some(name), line, ty, attributes, .. } = declarator else {
            return self.expected("a function's name");
        };
        let parameter_kinds = Vec::from_iter(parameters.iter().map(|it| it.ty.kind.clone()));
        if !matches!(ty.kind, Kind::Void | Kind::Pointer(_)) {
            require_value(&ty.kind, line)?;
        }
        let index = match self.meaning(&name) {
            Some(Meaning::Function(index)) => *index,
            Some(Meaning::Refused(why)) => return Err(why.clone()),
            _ => {
                self.unit.functions.push(Function {
                    definition: stop(line, format!("{} is not defined", quote(&name))),
                    name: name.clone(),
                    line,
                    is_kernel: false,
                    result: ty.kind.clone(),
                    parameter_kinds: parameter_kinds.clone(),
                    attributes: Vec::new(),
                });
                self.unit.functions.len() - 1
            }
        };
        let has_body = self.text(0) == "{";
        let function = &mut self.unit.functions[index];
        if function.result != ty.kind
            || function.parameter_kinds != parameter_kinds
            || has_body && function.definition.is_ok()
        {
            return stop(line, format!("{} is declared in two ways", quote(&name)));
        }
        function.is_kernel |= specifiers.is_kernel;
        function.attributes.extend(attributes.kept);
        function.attributes.sort();
        function.attributes.dedup();
        if has_body {
            function.line = line;
            self.unit.defined.push(index);
        }
        self.declare(name, Meaning::Function(index));
        Ok(index)
    }

    /// Reads a function's body. What is not understood there concerns only this function.
    fn define(
        &mut self,
        function: usize,
        parameters: Vec<Declarator>,
        contraction: Option<Rc<str>>,
    ) -> Result<()> {
        let (end, own) = (self.behind_partner(self.at), &self.unit.functions[function]);
        let (is_kernel, kind) = (own.is_kernel, own.result.clone());
        let result = self.add_variable("result".into(), kind.into(), Role::Result);
        self.function = Surroundings { result, is_kernel, ..Surroundings::default() };
        let definition = self.scoped(|this| {
            let count = parameters.len();
            parameters.into_iter().try_for_each(|parameter| this.parameter(parameter))?;
            let mut body = this.block()?;
            if !matches!(body.first(), Some(Statement::Contract(_))) {
                body.splice(..0, contraction.map(Statement::Contract));
            }
            let variables = result..this.unit.variables.len();
            Ok(Definition { variables, parameters: result + 1..result + 1 + count, body })
        });
        definition.as_ref().err().into_iter().for_each(|why| self.note_refusal(why));
        (self.at, self.initializing) = (end, None);
        self.unit.functions[function].definition = definition;
        Ok(())
    }

    fn parameter(&mut self, found: Declarator) -> Result<()> {
        if !matches!(found.ty.kind, Kind::Pointer(_) | Kind::Image(..) | Kind::Sampler) {
            require_value(&found.ty.kind, found.line)?;
        }
        if found.ty.space() != Space::Private && found.ty.kind != Kind::Sampler {
            return stop(found.line, "a parameter cannot have an address space of its own");
        }
        let name = found.name.unwrap_or_default();
        let variable = self.add_variable(name.clone(), found.ty, Role::Parameter);
        self.unit.variables[variable].is_restrict = found.is_restrict;
        self.scope().variables.push(variable);
        self.declare(name, Meaning::Variable(variable));
        Ok(())
    }

    /// Declares a typedef or a variable, and reads its initialiser. For a private variable it gives the
    /// assignment of its first value.
    pub(super) fn object(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<Option<Expr>> {
        let Declarator { name: Some(name), line, mut ty, attributes, parameters: None, .. } =
            declarator
        else {
            return self.expected("a variable's name");
        };
        ty.align = attributes.aligned.or(ty.align);
        if specifiers.is_typedef {
            if ty.align.is_some_and(|align| align < ty.kind.align()) {
                return stop(line, "a typedef that lowers an alignment is not supported");
            } else if let Kind::Record(record) = &ty.kind {
                record.name.get_or_init(|| name.clone());
            }
            self.declare(name, Meaning::Type(ty));
            return Ok(None);
        } else if ty.kind == Kind::Sampler {
            self.require("=")?;
            let value = self.assignment().and_then(|value| self.convert(value, &Kind::Sampler))?;
            let Node::Sampler(bits) = value.node else {
                return stop(line, "a sampler variable needs a constant value");
            };
            self.declare(name, Meaning::Sampler(bits));
            return Ok(None);
        }
        if self.scopes.len() == 1 || specifiers.is_static {
            if !(ty.space == Some(Space::Constant) || ty.space.is_none() && ty.is_const) {
                return stop(line, "a variable that outlives a launch must be `constant`");
            }
            ty.space = Some(Space::Constant);
        }
        let space = ty.space();
        match (space, &ty.kind) {
            (Space::Private, Kind::Pointer(_)) => {}
            (_, Kind::Pointer(_)) => return stop(line, super::declarator::POINTER_IN_MEMORY),
            (Space::Global, _) => return stop(line, "a variable in a function cannot be `global`"),
            (Space::Local, _) if !self.function.is_kernel => {
                return stop(line, "only a kernel can declare `local` variables");
            }
            (_, kind) => require_value(kind.element(), line)?,
        }
        let variable = self.add_variable(name.clone(), ty, Role::Declared);
        self.declare(name, Meaning::Variable(variable));
        self.scope().variables.push(variable);
        let value = self.first_value(variable, line)?;
        self.line = line;
        let place = self.variable(variable)?;
        let assignment = self.node(Node::Assign, vec![place, value], Kind::Void)?;
        if space == Space::Constant {
            require_constant(&assignment.operands[1])?;
            self.unit.constants.push(assignment);
            return Ok(None);
        }
        Ok((space == Space::Private).then_some(assignment))
    }

    fn first_value(&mut self, variable: usize, line: Line) -> Result<Expr> {
        let ty = self.unit.variables[variable].ty.clone();
        let value = match (ty.space(), self.eat("=")) {
            (Space::Local, true) => return stop(line, "a `local` variable takes no initialiser"),
            (Space::Constant, false) => return stop(line, "a `constant` needs an initialiser"),
            (_, false) => self.zero(&ty.kind)?,
            (_, true) => {
                self.initializing = Some(variable);
                let value = self.initializer(&ty.kind);
                self.initializing = None;
                value?
            }
        };
        if matches!(value.kind(), Kind::Array(_, 0)) {
            return stop(line, "this array has no length");
        }
        let own = &mut self.unit.variables[variable];
        if matches!(ty.kind, Kind::Array(..)) {
            own.ty.kind = value.kind().clone();
        }
        let is_fixed = ty.is_const && ty.space() == Space::Private || ty.space() == Space::Constant;
        own.value = value.constant().filter(|_| is_fixed && !ty.is_volatile);
        Ok(value)
    }
}

fn require_value(kind: &Kind, line: Line) -> Result<()> {
    match kind {
        Kind::Scalar(_) | Kind::Vector(..) => Ok(()),
        _ if kind.body().is_some() => Ok(()),
        _ => stop(line, format!("a value cannot have the type {}", quote(&kind.spell()))),
    }
}

/// The value of a `constant` is printed without checks, so it must need none.
fn require_constant(value: &Expr) -> Result<()> {
    let needs_none = match value.node {
        Node::Integer(_) | Node::Float(..) | Node::Zero | Node::Negate => true,
        Node::Vector | Node::List | Node::Union(_) | Node::Choose | Node::Read => true,
        Node::Variable(_) => value.ty.space() == Space::Constant,
        Node::Binary(_) => value.operands[0].kind().has_floats(),
        Node::Convert => value.kind().has_floats() || !value.operands[0].kind().has_floats(),
        _ => false,
    };
    match needs_none {
        true => value.operands.iter().try_for_each(require_constant),
        false => stop(value.line, "this value of a `constant` is not supported"),
    }
}
