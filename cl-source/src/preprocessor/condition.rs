//! The conditions of `#if` and its like.

use super::{Certainty, Preprocessor};
use crate::expression::{Grammar, Stop, Value};
use crate::lexer::Class;
use crate::token::{DOUBT, Symbol, Token};
use crate::{Place, Scalar, Severity, limits, literal, predefined};
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) holds: bool,
    pub(super) is_doubtful: bool,
    /// The extensions that it found undefined.
    pub(super) missing: Vec<Symbol>,
}

struct Condition<'p, 'a> {
    input: &'p mut Preprocessor<'a>,
    token: Token,
    place: Place,
    depth: usize,
    verdict: Verdict,
}

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, word: &str, tokens: Vec<Token>, place: Place) -> Verdict {
        self.confined(tokens, |input| {
            let (token, verdict) = (Token::end(place), Verdict::default());
            let mut condition = Condition { input, token, place, depth: 0, verdict };
            let holds = match word {
                "else" => Ok(true),
                "if" | "elif" => condition.whole(),
                _ => {
                    let name = condition.input.raw();
                    condition
                        .is_defined(name)
                        .map(|is_defined| is_defined != word.ends_with("ndef"))
                }
            };
            Verdict { holds: holds.unwrap_or(false), ..condition.verdict }
        })
    }
}

impl Condition<'_, '_> {
    fn whole(&mut self) -> Result<bool, Stop> {
        self.advance();
        let value = self.expression()?;
        if !self.token.is_end() {
            return Err(self.expected("an operator"));
        }
        value.truth().ok_or_else(|| {
            self.input.error(self.place, "this condition divides by zero");
            Stop
        })
    }

    fn expected(&mut self, what: &str) -> Stop {
        let found = self.input.symbols.describe(self.token);
        self.input.error(self.place, format!("expected {what} in this condition, found {found}"));
        Stop
    }

    fn is_defined(&mut self, token: Token) -> Result<bool, Stop> {
        if !token.is_name() {
            self.token = token;
            return Err(self.expected("a macro's name"));
        }
        let name = self.input.name(token.symbol);
        let (is_defined, certainty, is_guess) =
            (name.definition.is_some(), name.certainty, name.is_guess);
        self.verdict.is_doubtful |= certainty == Certainty::Unsure || token.flags & DOUBT != 0;
        if certainty == Certainty::Untouched || certainty == Certainty::Unsure && is_guess {
            self.verdict.is_doubtful |= self.input.list_assumption(token.symbol);
        }
        if certainty == Certainty::Untouched && predefined::is_extension(&self.input.text(token)) {
            self.verdict.missing.push(token.symbol);
        }
        Ok(is_defined)
    }

    fn defined_operator(&mut self) -> Result<bool, Stop> {
        let first = self.input.raw();
        if !first.is(b'(') {
            return self.is_defined(first);
        }
        let name = self.input.raw();
        let is_defined = self.is_defined(name)?;
        self.token = self.input.raw();
        if self.token.is(b')') { Ok(is_defined) } else { Err(self.expected("`)`")) }
    }
}

impl Grammar for Condition<'_, '_> {
    const TRUTH: Scalar = Scalar::LongLong;

    fn word(&self) -> Rc<str> {
        self.input.text(self.token)
    }

    fn advance(&mut self) {
        self.token = self.input.expanded();
        self.verdict.is_doubtful |= (self.token.flags | self.input.pending) & DOUBT != 0;
    }

    fn require(&mut self, mark: u8) -> Result<(), Stop> {
        if !self.token.is(mark) {
            return Err(self.expected(&format!("`{}`", char::from(mark))));
        }
        self.advance();
        Ok(())
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T, Stop>) -> Result<T, Stop> {
        if self.depth == limits::NESTING {
            let message = format!("this condition nests past the limit of {}", limits::NESTING);
            self.input.report(self.place, Severity::Limit, message);
            return Err(Stop);
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn operand(&mut self) -> Result<Value, Stop> {
        if self.token.is(b'(') {
            self.advance();
            let value = self.expression()?;
            return self.require(b')').map(|()| value);
        }
        let (word, wide) = (self.word(), |value: i128| Value::integer(value, Self::TRUTH));
        self.input.spend(word.len() / 16);
        let value = match (self.token.class, &*word) {
            (Class::Number, _) => literal::wide_integer(&word),
            (Class::Character, _) => literal::character(&word).map(wide),
            (Class::Name, "defined") => Some(wide(self.defined_operator()?.into())),
            (Class::Name, "true") => Some(wide(1)),
            (Class::Name, "false") => Some(wide(0)),
            (Class::Name, _) => self.is_defined(self.token).map(|_| Some(wide(0)))?,
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.advance();
        Ok(value)
    }
}
