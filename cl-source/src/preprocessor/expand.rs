//! Finding macro calls and their arguments. An expansion is read again from a stack of contexts,
//! and its macro is off until its context is gone.

use super::define::{Dynamic, Macro};
use super::{Certainty, Preprocessor};
use crate::lexer::Class;
use crate::token::{DOUBT, GAP, PAINTED, SPACE, Symbol, Token, quote};
use crate::{Assumption, Severity, limits, predefined};

pub(super) struct Context {
    tokens: Vec<Token>,
    next: usize,
    /// The macro that gave the tokens. Without one, reading ends with them.
    origin: Option<Symbol>,
    /// Flags for the token after them.
    trailing: u8,
}

impl Preprocessor<'_> {
    /// The next token, not expanded.
    pub(super) fn raw(&mut self) -> Token {
        self.drop_finished_contexts();
        let mut token = match self.contexts.last_mut() {
            None => self.file_token(),
            Some(context) if context.next < context.tokens.len() && !self.is_stopped => {
                context.next += 1;
                context.tokens[context.next - 1]
            }
            Some(_) => return Token::end(self.place),
        };
        token.flags |= self.pending;
        self.pending = 0;
        if token.is_name() && self.name(token.symbol).is_expanding {
            token.flags |= PAINTED;
        }
        token
    }

    fn drop_finished_contexts(&mut self) {
        while let Some(Context { tokens, next, origin: Some(origin), trailing }) =
            self.contexts.last()
            && *next == tokens.len()
        {
            self.names[origin.0 as usize].is_expanding = false;
            self.pending |= trailing;
            self.contexts.pop();
        }
    }

    /// The next token that is no macro call.
    pub(super) fn expanded(&mut self) -> Token {
        loop {
            let mut token = self.raw();
            if !token.is_name() {
                return token;
            }
            let is_naming_header = self.is_naming_header;
            let name = self.name(token.symbol);
            if matches!(name.certainty, Certainty::OnlyDefined | Certainty::Unsure) {
                token.flags |= DOUBT;
            }
            let definition = match &name.definition {
                Some(definition) if token.flags & PAINTED == 0 => definition.clone(),
                None if name.certainty == Certainty::Untouched && is_naming_header => {
                    self.list_name_in_header(token.symbol);
                    return token;
                }
                _ => return token,
            };
            if definition.parameters.is_some() && !self.call_follows() {
                return token;
            }
            if self.name(token.symbol).is_guess {
                self.list_assumption(token.symbol);
            }
            if self.is_naming_header
                && !std::mem::replace(&mut self.name(token.symbol).has_named_header, true)
            {
                self.source.header_macros.push(self.text(token).to_string());
            }
            match definition.dynamic {
                Some(kind) => return self.dynamic(kind, token),
                None => self.call(token, &definition),
            }
        }
    }

    fn call_follows(&mut self) -> bool {
        self.drop_finished_contexts();
        if let Some(context) = self.contexts.last() {
            return context.tokens.get(context.next).is_some_and(|token| token.is(b'('));
        }
        let frame = self.frame();
        let (mut lexer, bytes) = (frame.lexer, &frame.file.text.bytes);
        let mut lexeme = lexer.next(bytes);
        while lexeme.class == Class::Newline {
            lexeme = lexer.next(bytes);
        }
        lexeme.text(bytes) == b"("
    }

    fn call(&mut self, mut name: Token, definition: &Macro) {
        let arguments = match definition.parameters {
            Some(count) => self.arguments(&mut name, count, definition.is_variadic),
            None => Some(Vec::new()),
        };
        let Some(arguments) = arguments else { return };
        let (mut tokens, trailing) = self.substitute(name, definition, arguments);
        if let Some(first) = tokens.first_mut() {
            first.flags &= !SPACE;
        }
        if name.flags & DOUBT != 0 {
            tokens.iter_mut().for_each(|token| token.flags |= DOUBT);
        }
        self.pending |= name.flags & (SPACE | DOUBT | GAP);
        self.name(name.symbol).is_expanding = true;
        self.contexts.push(Context { tokens, next: 0, origin: Some(name.symbol), trailing });
    }

    /// Reads from `(` to `)`. Doubt about any of it becomes doubt about `name`. A variadic argument
    /// that is left out is left out of the result too.
    fn arguments(
        &mut self,
        name: &mut Token,
        count: usize,
        is_variadic: bool,
    ) -> Option<Vec<Vec<Token>>> {
        let (mut all, mut current, mut depth) = (Vec::with_capacity(count), Vec::new(), 0_usize);
        let mut flags = self.raw().flags;
        loop {
            let token = self.raw();
            flags |= token.flags;
            if token.is_end() {
                let message =
                    format!("the call of the macro {} is not closed", self.symbols.describe(*name));
                self.error(name.place, message);
                return None;
            }
            let is_last = is_variadic && all.len() + 1 == count;
            if depth == 0 && (token.is(b')') || token.is(b',') && !is_last) {
                self.spend(current.len() + 1);
                all.push(std::mem::take(&mut current));
                if token.is(b')') {
                    break;
                }
            } else {
                depth = depth + usize::from(token.is(b'(')) - usize::from(token.is(b')'));
                current.push(token);
            }
        }
        name.flags |= if flags & (DOUBT | GAP) != 0 { DOUBT } else { 0 };
        let is_empty_call = count == 0 && matches!(&all[..], [only] if only.is_empty());
        if all.len() == count || is_empty_call || is_variadic && all.len() + 1 == count {
            return Some(all);
        }
        let (text, given) = (quote(&self.text(*name)), all.len());
        self.error(
            name.place,
            format!("the macro {text} takes {count} arguments, and is given {given}"),
        );
        None
    }

    /// Runs `read` on `tokens` alone, as if nothing followed them.
    pub(super) fn confined<T>(
        &mut self,
        tokens: Vec<Token>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (depth, pending) = (self.contexts.len(), std::mem::take(&mut self.pending));
        self.contexts.push(Context { tokens, next: 0, origin: None, trailing: 0 });
        let result = read(self);
        for origin in self.contexts.drain(depth..).filter_map(|context| context.origin) {
            self.names[origin.0 as usize].is_expanding = false;
        }
        self.pending = pending;
        result
    }

    /// Expands all macros in `tokens`, and says whether any of it was in doubt.
    pub(super) fn expand_all(&mut self, tokens: Vec<Token>) -> (Vec<Token>, bool) {
        if !self.descend() {
            return (Vec::new(), true);
        }
        let result = self.confined(tokens, |this| {
            let (mut all, mut flags) = (Vec::new(), 0);
            loop {
                let token = this.expanded();
                if token.is_end() {
                    return (all, (flags | this.pending) & DOUBT != 0);
                }
                flags |= token.flags;
                all.push(token);
            }
        });
        self.macro_depth -= 1;
        result
    }

    /// Counts one more level of recursion, if the limit allows it.
    fn descend(&mut self) -> bool {
        if self.macro_depth == limits::MACRO_DEPTH {
            let message = format!("macro calls nest past the limit of {}", limits::MACRO_DEPTH);
            self.report(self.place, Severity::Limit, message);
            return false;
        }
        self.macro_depth += 1;
        true
    }

    fn dynamic(&mut self, kind: Dynamic, mut token: Token) -> Token {
        let (class, text) = match kind {
            Dynamic::Line => {
                let line = self.source.file(token.place).text.line(token.place.offset as usize);
                (Class::Number, (i64::from(line) + self.frame().line_shift).max(0).to_string())
            }
            Dynamic::File => {
                let path = self.frame().file.path.display().to_string();
                (Class::String, format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"")))
            }
            Dynamic::Counter => {
                self.counter += 1;
                (Class::Number, (self.counter - 1).to_string())
            }
            Dynamic::IncludeLevel => (Class::Number, (self.frames.len() - 1).to_string()),
            Dynamic::Clock => {
                self.source.uses_clock = true;
                let sample = match &*self.text(token) {
                    "__DATE__" => "Jan  1 1970",
                    "__TIME__" => "00:00:00",
                    _ => "Thu Jan  1 00:00:00 1970",
                };
                (Class::String, format!("\"{sample}\""))
            }
            Dynamic::HasInclude | Dynamic::Has => {
                let arguments = self.call_follows().then(|| self.arguments(&mut token, 1, true));
                let Some(argument) = arguments.flatten().and_then(|mut all| all.pop()) else {
                    return token;
                };
                let has = match kind {
                    Dynamic::HasInclude => self.has_include(argument, &mut token),
                    _ => is_known_to_clang(&self.text(token), &self.spell(&argument)),
                };
                (Class::Number, u8::from(has).to_string())
            }
        };
        Token { symbol: self.symbols.intern(text.as_bytes()), class, ..token }
    }

    /// Notes a word of a computed header name, which would be another name if it were a macro.
    fn list_name_in_header(&mut self, symbol: Symbol) {
        let text = self.symbols.text(symbol).to_string();
        if !self.source.words_in_header_names.contains(&text) {
            self.spend(self.source.words_in_header_names.len());
            self.source.words_in_header_names.push(text);
        }
    }

    /// Notes that the state of a macro that nothing has set was consulted. True if it may differ.
    pub(super) fn list_assumption(&mut self, symbol: Symbol) -> bool {
        let text = self.symbols.text(symbol).clone();
        let name = self.name(symbol);
        let (is_defined, may_differ) =
            (name.definition.is_some(), name.is_guess || predefined::may_be_predefined(&text));
        if !std::mem::replace(&mut name.is_listed, true) {
            self.source.assumptions.push(Assumption {
                name: (*text).into(),
                is_defined,
                may_differ,
            });
        }
        may_differ
    }
}

/// A guess at `__has_attribute(name)` and its like, for what bears on declarations.
fn is_known_to_clang(question: &str, name: &str) -> bool {
    let known = match question {
        "__has_attribute" => {
            "aligned packed ext_vector_type vector_size overloadable always_inline noinline unused \
             const pure reqd_work_group_size work_group_size_hint vec_type_hint opencl_unroll_hint"
        }
        "__has_extension" => "c_alignas c_alignof c_static_assert",
        "__has_builtin" => "__builtin_offsetof __builtin_expect __builtin_types_compatible_p",
        _ => "",
    };
    known.split_ascii_whitespace().any(|known| known.trim_matches('_') == name.trim_matches('_'))
}
