//! Statements.

use super::attributes::Attributes;
use super::{Parser, quote};
use crate::tree::{Case, Expr, Loop, Node, Result, Statement, stop};
use crate::types::Kind;
use cl_source::{Literal, Scalar, Word};
use std::rc::Rc;

/// What the statement that is being read is inside of.
#[derive(Default)]
pub(super) struct Surroundings {
    /// The function's result variable.
    pub result: usize,
    pub is_kernel: bool,
    pub loops: usize,
    pub switches: usize,
}

/// The setting that `#pragma OPENCL FP_CONTRACT` makes.
pub(super) fn contract(pragma: &[Word]) -> Option<Rc<str>> {
    let [_, name, setting] = pragma else { return None };
    (&*name.text == "FP_CONTRACT" && matches!(&*setting.text, "ON" | "OFF" | "DEFAULT"))
        .then(|| setting.text.clone())
}

/// A pragma about unrolling, as it is printed again.
fn unrolling(pragma: &[Word]) -> Option<String> {
    match pragma {
        [word] if matches!(&*word.text, "unroll" | "nounroll") => Some(word.text.to_string()),
        [word, count] | [word, _, count, _] if &*word.text == "unroll" => match count.literal()? {
            Literal::Integer(count @ 1..=1024, _) => Some(format!("unroll {count}")),
            _ => None,
        },
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement>> {
        self.require("{")?;
        let contraction = self.pragmas().filter_map(contract).last();
        let mut body = Vec::from_iter(contraction.map(Statement::Contract));
        while !self.eat("}") {
            self.statement(&mut body)?;
        }
        Ok(body)
    }

    /// What an `if` or a loop controls.
    fn body(&mut self) -> Result<Vec<Statement>> {
        self.scoped(|this| {
            let mut body = Vec::new();
            if this.text(0) == "{" {
                this.block()
            } else {
                this.statement(&mut body).map(|()| body)
            }
        })
    }

    fn statement(&mut self, into: &mut Vec<Statement>) -> Result<()> {
        let (line, pragma) = (self.here(), self.pragmas().find_map(unrolling));
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        self.line = line;
        let statement = match self.text(0) {
            "{" => Statement::Block(self.body()?),
            // GNU C's statement expression, where its value is not used.
            "(" if self.text(1) == "{" => {
                self.at += 1;
                let block = Statement::Block(self.body()?);
                self.require(")")?;
                self.require(";").map(|()| block)?
            }
            "if" => self.if_statement()?,
            "for" => self.scoped(|this| this.for_loop(pragma))?,
            "while" | "do" => self.while_loop(pragma)?,
            "switch" => self.scoped(Self::switch)?,
            "break" | "continue" | "return" => self.jump()?,
            "case" | "default" => {
                return stop(line, "a `case` must be directly inside its `switch`");
            }
            word @ ("goto" | "asm" | "__asm" | "__asm__") => {
                return stop(line, format!("{} is not supported", quote(word)));
            }
            _ if self.text(1) == ":" => return stop(line, "labels are not supported"),
            _ => return self.simple_statement(into, attributes),
        };
        into.push(statement);
        Ok(())
    }

    /// A declaration or an expression, with its `;`.
    fn simple_statement(
        &mut self,
        into: &mut Vec<Statement>,
        attributes: Attributes,
    ) -> Result<()> {
        if self.eat(";") || self.static_assertion()? {
            return Ok(());
        }
        let is_name = |ahead| self.peek(ahead).is_some_and(Word::is_name);
        let starts_unknown_type = is_name(0) && is_name(1) && self.text(0) != "sizeof";
        if !self.starts_type(0) && !starts_unknown_type {
            let effects = self.expression().and_then(|expr| self.discard(expr))?;
            into.push(Statement::Evaluate(effects));
            return self.require(";");
        }
        let mut specifiers = self.specifiers()?;
        specifiers.attributes.aligned = specifiers.attributes.aligned.max(attributes.aligned);
        while !self.eat(";") {
            let declarator = self.declarator(&specifiers)?;
            into.extend(self.object(&specifiers, declarator)?.map(Statement::Declare));
            if self.text(0) != ";" {
                self.require(",")?;
            }
        }
        Ok(())
    }

    fn condition(&mut self) -> Result<Expr> {
        self.require("(")?;
        let condition = self.expression().and_then(|value| self.truth(value))?;
        self.require(")").map(|()| condition)
    }

    fn if_statement(&mut self) -> Result<Statement> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.condition()?, self.body()?));
            if !self.eat("else") {
                return Ok(Statement::If(arms, Vec::new()));
            }
        }
        Ok(Statement::If(arms, self.body()?))
    }

    fn loop_body(&mut self) -> Result<Vec<Statement>> {
        self.function.loops += 1;
        let body = self.body();
        self.function.loops -= 1;
        body
    }

    fn for_loop(&mut self, pragma: Option<String>) -> Result<Statement> {
        self.at += 1;
        self.require("(")?;
        let mut statements = Vec::new();
        self.simple_statement(&mut statements, Attributes::default())?;
        let condition = match self.text(0) {
            ";" => self.integer(1, Scalar::Int)?,
            _ => self.expression().and_then(|value| self.truth(value))?,
        };
        self.require(";")?;
        let step = match self.text(0) {
            ")" => None,
            _ => Some(self.expression().and_then(|step| self.discard(step))?),
        };
        self.require(")")?;
        let repeated = Loop { condition, step, body: self.loop_body()?, tests_first: true, pragma };
        statements.push(Statement::Loop(Box::new(repeated)));
        Ok(Statement::Block(statements))
    }

    fn while_loop(&mut self, pragma: Option<String>) -> Result<Statement> {
        let tests_first = !self.eat("do");
        let early_body = if tests_first { None } else { Some(self.loop_body()?) };
        self.require("while")?;
        let condition = self.condition()?;
        let body = match early_body {
            Some(body) => self.require(";").map(|()| body)?,
            None => self.loop_body()?,
        };
        Ok(Statement::Loop(Box::new(Loop { condition, step: None, body, tests_first, pragma })))
    }

    fn switch(&mut self) -> Result<Statement> {
        self.at += 1;
        self.require("(")?;
        let value = self.expression().and_then(|value| self.promoted_integer(value))?;
        let scalar = value.kind().integer().unwrap_or(Scalar::Int);
        self.require(")")?;
        self.require("{")?;
        self.function.switches += 1;
        let (mut before, mut cases) = (Vec::new(), Vec::<Case>::new());
        while !self.eat("}") {
            let mut labels = Vec::new();
            while let word @ ("case" | "default") = self.text(0) {
                self.at += 1;
                labels.push(if word == "case" {
                    Some(scalar.wrap(self.constant()?))
                } else {
                    None
                });
                self.require(":")?;
            }
            if !labels.is_empty() {
                cases.push(Case { labels, body: Vec::new() });
                continue;
            }
            let mut statements = Vec::new();
            self.statement(&mut statements)?;
            for statement in statements {
                let statement = self.declared_before(statement, &mut before)?;
                // What comes before the first label never runs.
                cases
                    .last_mut()
                    .into_iter()
                    .zip(statement)
                    .for_each(|(case, it)| case.body.push(it));
            }
        }
        self.function.switches -= 1;
        before.push(Statement::Switch(value, cases));
        Ok(Statement::Block(before))
    }

    /// A later `case` would jump past a declaration, so that moves ahead of the `switch`. Gives what stays.
    fn declared_before(
        &mut self,
        statement: Statement,
        before: &mut Vec<Statement>,
    ) -> Result<Option<Statement>> {
        let Statement::Declare(assignment) = statement else { return Ok(Some(statement)) };
        let [place, value] = [0, 1].map(|index| &assignment.operands[index]);
        let zero = self.zero(place.kind())?;
        let declaration = self.node(Node::Assign, vec![place.clone(), zero], Kind::Void)?;
        before.push(Statement::Declare(declaration));
        match (place.kind(), &value.node) {
            (_, Node::Zero) if has_braces(place.kind()) => Ok(None),
            (Kind::Array(..), _) => stop(place.line, "put the `case` with this array in braces"),
            _ => Ok(Some(Statement::Evaluate(assignment))),
        }
    }

    fn jump(&mut self) -> Result<Statement> {
        let (line, word) = (self.here(), self.text(0));
        let Surroundings { result, loops, switches, .. } = self.function;
        let kind = self.unit.variables[result].ty.kind.clone();
        self.at += 1;
        let statement = match word {
            "break" if loops + switches > 0 => Statement::Break,
            "continue" if loops > 0 => Statement::Continue,
            "return" if kind == Kind::Void && self.text(0) == ";" => Statement::Return(None),
            "return" if kind == Kind::Void => {
                let effects = self.expression().and_then(|expr| self.discard(expr))?;
                Statement::Block(vec![Statement::Evaluate(effects), Statement::Return(None)])
            }
            "return" => {
                let value = self.expression().and_then(|value| self.convert(value, &kind))?;
                self.line = line;
                let operands = vec![self.variable(result)?, value];
                Statement::Return(Some(self.node(Node::Assign, operands, Kind::Void)?))
            }
            _ => return stop(line, format!("`{word}` is outside a loop")),
        };
        self.require(";").map(|()| statement)
    }
}

fn has_braces(kind: &Kind) -> bool {
    matches!(kind, Kind::Array(..) | Kind::Record(_))
}
