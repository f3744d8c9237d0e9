//! A macro's body with its arguments put in, and `#`, `##` and `__VA_OPT__` carried out.

use super::Preprocessor;
use super::define::{Macro, Piece};
use super::start::{PASTE, VA_OPT};
use crate::lexer::{self, Class};
use crate::token::{DOUBT, PAINTED, SPACE, Token, quote};

/// One call of a macro.
struct Call<'a> {
    name: Token,
    definition: &'a Macro,
    arguments: Vec<Vec<Token>>,
    /// Each argument with its macros expanded, once that is needed.
    expanded: Vec<Option<Vec<Token>>>,
    /// The space before an empty argument, which the next token gets.
    space: u8,
}

impl Call<'_> {
    fn variadic(&self) -> Option<usize> {
        self.definition.parameters.filter(|_| self.definition.is_variadic).map(|count| count - 1)
    }
}

impl Preprocessor<'_> {
    /// Also gives the flags for the token after the expansion.
    pub(super) fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        arguments: Vec<Vec<Token>>,
    ) -> (Vec<Token>, u8) {
        let expanded = vec![None; definition.parameters.unwrap_or(0)];
        let mut call = Call { name, definition, arguments, expanded, space: 0 };
        self.spend(definition.body.len() + 1);
        (self.fill(&mut call, &definition.body, true), call.space)
    }

    fn fill(&mut self, call: &mut Call<'_>, body: &[Piece], is_outermost: bool) -> Vec<Token> {
        let mut out: Vec<Token> = Vec::with_capacity(body.len());
        // `left` is where the left side of a `##` starts in `out`.
        let (mut at, mut left, mut pastes) = (0, 0, false);
        while at < body.len() && !self.is_stopped {
            let Piece { token, parameter } = body[at];
            if token.symbol == PASTE {
                (pastes, at) = (true, at + 1);
                continue;
            }
            let start = out.len();
            let stringifies = token.is(b'#') && call.definition.parameters.is_some();
            let operand = at + usize::from(stringifies && at + 1 < body.len());
            at = operand + 1;
            if let Some(index) = body[operand].parameter {
                let is_raw = stringifies
                    || pastes
                    || body.get(at).is_some_and(|next| next.token.symbol == PASTE);
                let tokens = self.argument(call, index as usize, is_raw);
                self.spend(tokens.len());
                out.extend_from_slice(tokens);
            } else if body[operand].token.symbol == VA_OPT
                && let Some(index) = call.variadic().filter(|_| is_outermost)
            {
                let inside = bracketed(&body[at..]);
                at = body.len().min(at + inside.len() + 2);
                if !self.argument(call, index, false).is_empty() {
                    out.append(&mut self.fill(call, inside, false));
                }
            } else {
                out.push(Token { place: call.name.place, ..body[operand].token });
            }
            if stringifies {
                let operand = out.split_off(start);
                out.push(self.stringify(&operand, call.name));
            }
            call.space |= if pastes { 0 } else { token.flags & SPACE };
            if let Some(first) = out.get_mut(start) {
                first.flags = first.flags & !SPACE | std::mem::take(&mut call.space);
            }
            if !std::mem::take(&mut pastes) {
                left = start;
            } else if start > left {
                let variadic = parameter.filter(|index| Some(*index as usize) == call.variadic());
                match variadic {
                    // In `, ## __VA_ARGS__` the comma goes if there is nothing behind it.
                    Some(index) if out[start - 1].is(b',') => {
                        out.truncate(out.len() - usize::from(out.len() == start && index > 0));
                    }
                    _ if start < out.len() => self.paste(&mut out, start),
                    _ => {}
                }
            }
        }
        out
    }

    fn argument<'c>(&mut self, call: &'c mut Call<'_>, index: usize, is_raw: bool) -> &'c [Token] {
        let raw = call.arguments.get(index).map_or(&[][..], Vec::as_slice);
        let is_plain = |token: &Token| !token.is_name();
        if is_raw || call.expanded[index].is_none() && raw.iter().all(is_plain) {
            return raw;
        }
        call.expanded[index].get_or_insert_with(|| {
            let (tokens, is_doubtful) = self.expand_all(raw.to_vec());
            // What vanished in doubt leaves no token to carry it.
            self.pending |= if is_doubtful { DOUBT } else { 0 };
            tokens
        })
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize) {
        let (first, second) = (tokens[right - 1], tokens[right]);
        let text = format!("{}{}", self.text(first), self.text(second));
        self.spend(text.len() / 4);
        let (class, len) = lexer::scan(text.as_bytes());
        if len < text.len() || matches!(class, Class::Comment | Class::OpenComment) {
            return self.error(
                first.place,
                format!("`##` gives {}, which is not one token", quote(&text)),
            );
        }
        let (symbol, flags) =
            (self.symbols.intern(text.as_bytes()), first.flags | second.flags & DOUBT);
        tokens[right - 1] = Token { symbol, class, flags: flags & !PAINTED, ..first };
        tokens.remove(right);
    }

    fn stringify(&mut self, tokens: &[Token], name: Token) -> Token {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            let word = self.text(*token);
            self.spend(word.len());
            if self.is_stopped {
                break;
            } else if index > 0 && token.flags & SPACE != 0 {
                text.push(' ');
            }
            match token.class {
                Class::String | Class::Character => {
                    text += &word.replace('\\', "\\\\").replace('"', "\\\"");
                }
                _ => text += &word,
            }
        }
        text.push('"');
        let symbol = self.symbols.intern(text.as_bytes());
        Token { symbol, class: Class::String, flags: 0, ..name }
    }
}

/// What is between the bracket that `pieces` starts with and its partner.
fn bracketed(pieces: &[Piece]) -> &[Piece] {
    let mut depth = 0_isize;
    let close = pieces.iter().position(|piece| {
        depth += isize::from(piece.token.is(b'(')) - isize::from(piece.token.is(b')'));
        depth <= 0
    });
    pieces.get(1..close.unwrap_or(pieces.len())).unwrap_or_default()
}
