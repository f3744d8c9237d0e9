//! The preprocessor: tokens from files, with directives carried out and macros expanded.
//!
//! It also tracks doubt. A condition is doubtful if it consults a macro that a device's compiler
//! may set otherwise. So are the macros that any of its branches sets, and the tokens of both.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod pragma;
mod start;
mod substitute;

use crate::lexer::{Class, Lexeme, Lexer};
use crate::token::{DOUBT, SPACE, Symbol, Symbols, Token};
use crate::{File, Files, Options, Place, Problem, Severity, Source, limits};
use define::Macro;
use directive::Group;
use expand::Context;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// How far a name's state holds for every compiler.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Certainty {
    /// Nothing has set it.
    #[default]
    Untouched,
    Sure,
    /// It is surely defined, but perhaps as something else.
    OnlyDefined,
    Unsure,
}

#[derive(Clone, Default)]
struct Name {
    definition: Option<Rc<Macro>>,
    certainty: Certainty,
    /// Its state is our guess at the compiler's.
    is_guess: bool,
    is_listed: bool,
    has_named_header: bool,
    is_expanding: bool,
}

/// A file that is being read.
struct Frame {
    file: Arc<File>,
    index: u32,
    lexer: Lexer,
    /// Its entry in `Source::inclusions`.
    inclusion: usize,
    /// How many conditions were open at its start.
    groups: usize,
    /// What `#line` adds.
    line_shift: i64,
}

/// A directive that matters only to a reader of function bodies.
pub(crate) enum Remark {
    Pragma(Vec<Token>),
    Line { file: u32, shift: i64, name: Option<String> },
}

pub(crate) struct Preprocessor<'a> {
    pub(crate) symbols: Symbols,
    /// What is found so far.
    pub(crate) source: Source,
    /// Extensions whose lack led to `#error`.
    pub(crate) needed: Vec<String>,
    pub(crate) is_stopped: bool,
    /// Remarks are collected only if this is `Some`.
    pub(crate) remarks: Option<Vec<Remark>>,
    options: &'a Options,
    files: &'a mut dyn Files,
    /// The source is a string, so drivers may look in the working folder.
    is_string: bool,
    /// By symbol.
    names: Vec<Name>,
    frames: Vec<Frame>,
    groups: Vec<Group>,
    contexts: Vec<Context>,
    /// Flags for the next token, from what vanished before it.
    pending: u8,
    /// Something unseen may have happened, such as a header that we did not read.
    is_lost: bool,
    has_doubted: bool,
    /// An include's name is being computed.
    is_naming_header: bool,
    /// The index of the file at each path that was tried.
    tried: HashMap<PathBuf, Option<usize>>,
    /// By identity, the files that were entered. Those with `#pragma once` say if it was in doubt.
    entered: HashMap<PathBuf, Option<bool>>,
    packing: pragma::Packing,
    pushed_macros: Vec<(Symbol, Name)>,
    counter: u32,
    macro_depth: usize,
    includes: usize,
    bytes_lexed: usize,
    bytes_loaded: usize,
    tokens_spent: usize,
    /// Of the last token from a file.
    place: Place,
}

impl Preprocessor<'_> {
    /// The next token for the parser.
    pub(crate) fn next(&mut self) -> Token {
        loop {
            let mut token = self.expanded();
            if token.symbol == start::PRAGMA {
                self.pragma_operator(token);
                continue;
            }
            token.pack = self.packing.now;
            return token;
        }
    }

    pub(crate) fn is_defined(&mut self, name: &str) -> bool {
        let symbol = self.symbols.intern(name.as_bytes());
        self.name(symbol).definition.is_some()
    }

    /// Whether `#pragma pack` could be otherwise for some compiler.
    pub(crate) fn packing_is_doubtful(&self) -> bool {
        self.packing.is_doubtful
    }

    pub(crate) fn problem_at(&self, place: Place, severity: Severity, message: String) -> Problem {
        Problem { position: self.source.position(place), message, severity }
    }

    pub(crate) fn report(&mut self, place: Place, severity: Severity, message: String) {
        if self.is_stopped {
            return;
        }
        let problems = &self.source.problems;
        let is_worst = || problems.last().is_some_and(|last| last.severity < severity);
        if problems.len() < limits::PROBLEMS || is_worst() {
            self.source.problems.push(self.problem_at(place, severity, message));
        }
        self.is_stopped = severity == Severity::Limit;
        if self.is_stopped {
            self.lose_track();
        }
    }

    /// Reports what a compiler would refuse. If one does not, we have misread it.
    fn error(&mut self, place: Place, message: impl Into<String>) {
        self.report(place, Severity::Error, message.into());
        self.lose_track();
    }

    fn lose_track(&mut self) {
        (self.is_lost, self.has_doubted) = (true, true);
        self.source.headers_are_known = false;
    }

    /// Counts work against the limit.
    pub(crate) fn spend(&mut self, tokens: usize) {
        self.tokens_spent += tokens;
        let most = limits::TOKENS + limits::TOKENS_PER_BYTE * self.bytes_loaded;
        if self.tokens_spent > most && !self.is_stopped {
            let message = format!("macros expand past the limit of {most} tokens");
            self.report(self.place, Severity::Limit, message);
        }
    }

    fn is_in_doubt(&self) -> bool {
        self.is_lost || self.groups.last().is_some_and(|group| group.is_inside_doubt)
    }

    fn name(&mut self, symbol: Symbol) -> &mut Name {
        let index = symbol.0 as usize;
        if index >= self.names.len() {
            self.names.resize(index + 256, Name::default());
        }
        &mut self.names[index]
    }

    fn text(&self, token: Token) -> Rc<str> {
        self.symbols.text(token.symbol).clone()
    }

    /// The next lexeme of the innermost file.
    fn lex(&mut self) -> Lexeme {
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        let lexeme = frame.lexer.next(&frame.file.text.bytes);
        self.place = Place { file: frame.index, offset: lexeme.start as u32 };
        if matches!(lexeme.class, Class::OpenComment) {
            self.error(self.place, "this comment is not closed");
        }
        lexeme
    }

    /// The last frame is never removed.
    fn frame(&mut self) -> &mut Frame {
        let top = self.frames.len() - 1;
        &mut self.frames[top]
    }

    /// The token for the lexeme that was just read.
    fn token(&mut self, lexeme: Lexeme) -> Token {
        let bytes = &self.frames[self.frames.len() - 1].file.text.bytes;
        let symbol = self.symbols.intern(lexeme.text(bytes));
        let flags = if lexeme.after_space { SPACE } else { 0 };
        Token { symbol, place: self.place, class: lexeme.class, flags, pack: 0 }
    }

    /// The next token of the files that is outside directives and skipped branches.
    fn file_token(&mut self) -> Token {
        while !self.is_stopped {
            let lexeme = self.lex();
            match lexeme.class {
                Class::Newline | Class::OpenComment => {}
                Class::End if self.leave_file() => {}
                Class::End => break,
                _ => {
                    let mut token = self.token(lexeme);
                    if lexeme.starts_line && token.is(b'#') {
                        self.directive(token.place);
                        continue;
                    }
                    token.flags |= if self.is_in_doubt() { DOUBT } else { 0 };
                    return token;
                }
            }
        }
        Token::end(self.place)
    }

    /// The rest of a directive's line.
    fn line(&mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            let lexeme = self.lex();
            if lexeme.ends_line() {
                return tokens;
            }
            tokens.push(self.token(lexeme));
        }
    }

    /// The tokens as text, with a space where they had any.
    fn spell(&mut self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            let word = self.text(*token);
            self.spend(word.len());
            if self.is_stopped {
                break;
            } else if token.flags & SPACE != 0 && !text.is_empty() {
                text.push(' ');
            }
            text += &word;
        }
        text
    }
}
