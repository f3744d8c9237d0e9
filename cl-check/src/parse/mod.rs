//! From tokens to the tree. This folder has the grammar, and `typing` makes each expression's node.
//!
//! Whatever is not understood stops the function or declaration that it is in, and so the kernels that use
//! it. The rest of the source is still read.

mod attributes;
pub(crate) mod declarator;
mod expression;
mod file;
mod initializer;
mod record;
mod specifiers;
mod statement;

use crate::tree::{Result, Role, Stop, Unit, Variable, past_limit, stop};
use crate::types::{Kind, Type};
use crate::{Target, limits};
use cl_source::{Line, Scalar, Word, Words};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// What a name stands for.
#[derive(Clone)]
pub(crate) enum Meaning {
    Type(Type),
    Enumerator(i128, Scalar),
    Sampler(u32),
    Variable(usize),
    Function(usize),
    /// Its declaration was not understood.
    Refused(Stop),
}

#[derive(Default)]
struct Scope {
    names: HashMap<Rc<str>, Meaning>,
    tags: HashMap<Rc<str>, Result<Kind>>,
    /// The index of its first token.
    start: usize,
    variables: Vec<usize>,
}

pub(crate) struct Parser<'a> {
    pub unit: Unit,
    pub target: &'a Target,
    /// The type of a literal such as `1.0`.
    pub plain_float: Scalar,
    /// The line of the operator whose node is being made.
    pub line: Line,
    pub nodes: u32,
    input: &'a Words,
    at: usize,
    depth: usize,
    /// The file's comes first.
    scopes: Vec<Scope>,
    /// The variable whose initialiser is being read.
    initializing: Option<usize>,
    function: statement::Surroundings,
}

pub(crate) fn unit(input: &Words, target: &Target, plain_float: Scalar) -> Unit {
    let mut parser = Parser {
        unit: Unit::default(),
        target,
        plain_float,
        line: Line::default(),
        nodes: 0,
        input,
        at: 0,
        depth: 0,
        scopes: vec![Scope::default()],
        initializing: None,
        function: statement::Surroundings::default(),
    };
    parser.file();
    parser.unit
}

/// Tokens.
impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Option<&'a Word> {
        self.input.words.get(self.at + ahead)
    }

    /// The text of a token to come. It is empty past the end.
    fn text(&self, ahead: usize) -> &'a str {
        self.peek(ahead).map_or("", |word| &word.text)
    }

    fn here(&self) -> Line {
        self.peek(0).or(self.input.words.last()).map(|word| word.line).unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text(0) == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn require(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn eat_name(&mut self) -> Option<Rc<str>> {
        let name = self.peek(0).filter(|word| word.is_name())?.text.clone();
        self.at += 1;
        Some(name)
    }

    fn name(&mut self) -> Result<Rc<str>> {
        self.eat_name().map_or_else(|| self.expected("a name"), Ok)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = self.peek(0).map_or("the end".into(), |word| quote(&word.text));
        stop(self.here(), format!("expected {what}, found {found}"))
    }

    /// The index of the token behind the partner of the bracket at `open`.
    fn behind_partner(&self, open: usize) -> usize {
        let mut depth = 0_usize;
        for (at, word) in self.input.words.iter().enumerate().skip(open) {
            match &*word.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                return at + 1;
            }
        }
        self.input.words.len()
    }

    /// The pragmas just before the next token.
    fn pragmas(&self) -> impl Iterator<Item = &'a [Word]> + use<'a> {
        let (all, at) = (&self.input.pragmas, self.at);
        let first = all.partition_point(|(before, _)| *before < at);
        all[first..].iter().take_while(move |(before, _)| *before == at).map(|it| &it.1[..])
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return too_deep(self.here());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}

/// Names.
impl Parser<'_> {
    fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope { start: self.at, ..Scope::default() });
        let result = self.nested(inner);
        let scope = self.scopes.pop().unwrap_or_default();
        for variable in scope.variables {
            self.unit.variables[variable].scope = scope.start..self.at;
        }
        result
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }

    fn declare(&mut self, name: Rc<str>, meaning: Meaning) {
        self.scope().names.insert(name, meaning);
    }

    /// A variable that no name stands for yet. It lives as long as its function.
    pub(crate) fn add_variable(&mut self, name: Rc<str>, ty: Type, role: Role) -> usize {
        const EVERYWHERE: Range<usize> = 0..usize::MAX;
        self.unit.variables.push(Variable {
            name,
            ty,
            role,
            scope: EVERYWHERE,
            is_addressed: false,
            is_assigned: false,
            is_restrict: false,
            value: None,
        });
        self.unit.variables.len() - 1
    }

    pub(crate) fn refuse<T>(&self, reason: impl Into<String>) -> Result<T> {
        stop(self.line, reason)
    }
}

fn too_deep<T>(line: Line) -> Result<T> {
    past_limit(line, format!("this nests past the limit of {}", limits::NESTING))
}

/// `text` in backticks, cut if it is long.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
