//! `#define` and `#undef`.

use super::start::PASTE;
use super::{Certainty, Preprocessor};
use crate::Place;
use crate::lexer::Lexer;
use crate::source::OPTIONS_FILE;
use crate::token::{SPACE, Symbol, Token};
use std::collections::HashMap;
use std::rc::Rc;

/// A macro whose value the preprocessor works out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dynamic {
    Line,
    File,
    Counter,
    IncludeLevel,
    Clock,
    HasInclude,
    /// `__has_attribute` and its like.
    Has,
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    /// The index of the parameter that it names.
    pub(super) parameter: Option<u32>,
}

#[derive(Default)]
pub(super) struct Macro {
    /// How many, the variadic one included. `None` if it is not function-like.
    pub(super) parameters: Option<usize>,
    pub(super) is_variadic: bool,
    pub(super) body: Vec<Piece>,
    pub(super) dynamic: Option<Dynamic>,
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, place: Place) {
        let tokens = self.line();
        let Some((symbol, definition)) = self.parse_macro(&tokens) else {
            let text = crate::token::quote(&self.spell(&tokens));
            return self.error(place, format!("{text} does not define a macro"));
        };
        self.set(symbol, Some(definition));
        if place.file == OPTIONS_FILE as u32 {
            let line = self.source.file(place).text.line(place.offset as usize);
            let given = self.options.definitions.get(line as usize - 1);
            if given.is_some_and(|given| given.was_quoted) {
                self.name(symbol).certainty = Certainty::Unsure;
            }
        }
    }

    pub(super) fn undefine(&mut self, place: Place) {
        match self.line().first() {
            Some(token) if token.is_name() => {
                self.set(token.symbol, None);
                // Drivers define their own macros after the options, or in a header.
                if place.file == OPTIONS_FILE as u32
                    && crate::predefined::may_be_predefined(&self.text(*token))
                {
                    self.name(token.symbol).certainty = Certainty::Unsure;
                }
            }
            _ => self.error(place, "#undef needs a macro's name"),
        }
    }

    fn set(&mut self, symbol: Symbol, definition: Option<Rc<Macro>>) {
        let certainty = if self.is_in_doubt() { Certainty::Unsure } else { Certainty::Sure };
        let name = self.name(symbol);
        (name.definition, name.certainty, name.is_guess) = (definition, certainty, false);
    }

    /// Reads what follows `#define`.
    pub(super) fn parse_macro(&mut self, tokens: &[Token]) -> Option<(Symbol, Rc<Macro>)> {
        let (name, mut rest) = tokens.split_first().filter(|(name, _)| name.is_name())?;
        let (mut definition, mut parameters) = (Macro::default(), HashMap::new());
        if rest.first().is_some_and(|open| open.is(b'(') && open.flags & SPACE == 0) {
            let close = rest.iter().position(|token| token.is(b')'))?;
            for parameter in rest[1..close].split(|token| token.is(b',')).filter(|_| close > 1) {
                let is_dots = |token: &Token| &*self.text(*token) == "...";
                let (symbol, is_variadic) = match parameter {
                    _ if definition.is_variadic => return None,
                    [name] if name.is_name() => (name.symbol, false),
                    [name, dots] if name.is_name() && is_dots(dots) => (name.symbol, true),
                    [dots] if is_dots(dots) => (self.symbols.intern(b"__VA_ARGS__"), true),
                    _ => return None,
                };
                definition.is_variadic = is_variadic;
                if parameters.insert(symbol, parameters.len() as u32).is_some() {
                    return None;
                }
            }
            definition.parameters = Some(parameters.len());
            rest = &rest[close + 1..];
        }
        if [rest.first(), rest.last()].iter().flatten().any(|token| token.symbol == PASTE) {
            return None;
        }
        let piece = |token: &Token| {
            let parameter = token.is_name().then(|| parameters.get(&token.symbol).copied());
            Piece { token: *token, parameter: parameter.flatten() }
        };
        definition.body = rest.iter().map(piece).collect();
        definition.body.iter_mut().take(1).for_each(|first| first.token.flags &= !SPACE);
        Some((name.symbol, Rc::new(definition)))
    }

    /// The tokens of a line that is in no file.
    pub(super) fn tokens_of(&mut self, text: &str, place: Place) -> Vec<Token> {
        let (bytes, mut lexer, mut tokens) = (text.as_bytes(), Lexer::default(), Vec::new());
        loop {
            let lexeme = lexer.next(bytes);
            if lexeme.ends_line() {
                return tokens;
            }
            let symbol = self.symbols.intern(lexeme.text(bytes));
            let flags = if lexeme.after_space { SPACE } else { 0 };
            tokens.push(Token { symbol, place, class: lexeme.class, flags, pack: 0 });
        }
    }
}
