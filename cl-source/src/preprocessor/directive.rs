//! Telling directives apart, and choosing and skipping branches.

use super::{Certainty, Preprocessor, Remark};
use crate::lexer::Class;
use crate::token::{DOUBT, GAP, Symbol, Token, quote};
use crate::{Place, Severity};
use std::rc::Rc;

/// An `#if` whose `#endif` is to come.
pub(super) struct Group {
    pub(super) place: Place,
    was_taken: bool,
    has_else: bool,
    /// One of its conditions so far was doubtful.
    is_doubtful: bool,
    /// It, or a group around it, is doubtful.
    pub(super) is_inside_doubt: bool,
    /// The extensions that its conditions found undefined.
    missing: Vec<Symbol>,
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` is at `place`.
    pub(super) fn directive(&mut self, place: Place) {
        let Some(word) = self.directive_word() else { return };
        match &*word {
            "define" => self.define(place),
            "undef" => self.undefine(place),
            "include" | "include_next" | "import" => self.include(&word, place),
            "if" | "ifdef" | "ifndef" => {
                self.groups.push(Group {
                    place,
                    was_taken: false,
                    has_else: false,
                    is_doubtful: false,
                    is_inside_doubt: self.is_in_doubt(),
                    missing: Vec::new(),
                });
                self.choose_branch(word, place);
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if self.groups.len() > self.frame().groups {
                    return self.choose_branch(word, place);
                }
                self.line();
                self.error(place, format!("#{word} has no #if"));
            }
            "pragma" => {
                let tokens = self.line();
                self.pragma(&tokens);
            }
            "error" => self.error_directive(place),
            "warning" | "ident" | "sccs" => drop(self.line()),
            "line" => {
                let tokens = self.line();
                let tokens = self.expand_all(tokens).0;
                let number = tokens.first().map(|token| self.text(*token));
                self.set_line(&number.unwrap_or_default(), tokens.get(1), place);
            }
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                let tokens = self.line();
                self.set_line(&word, tokens.first(), place);
            }
            _ => {
                self.line();
                self.error(place, format!("{} is no directive", quote(&format!("#{word}"))));
            }
        }
    }

    /// The word behind `#`, unless the line ends there.
    fn directive_word(&mut self) -> Option<Rc<str>> {
        let lexeme = Some(self.lex()).filter(|lexeme| !lexeme.ends_line())?;
        let token = self.token(lexeme);
        Some(self.text(token))
    }

    fn set_line(&mut self, number: &str, name: Option<&Token>, place: Place) {
        let Ok(number) = number.parse::<u32>() else {
            return self.error(place, "#line needs a number");
        };
        let frame = self.frame();
        frame.line_shift = i64::from(number) - i64::from(frame.file.text.line(frame.lexer.at));
        let (file, shift) = (frame.index, frame.line_shift);
        let name = name.map(|name| self.text(*name).trim_matches('"').to_owned());
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark::Line { file, shift, name });
        }
    }

    /// A compiler that gets here builds nothing, so what follows stays as sure as it was.
    fn error_directive(&mut self, place: Place) {
        let tokens = self.line();
        let text = self.spell(&tokens);
        self.report(place, Severity::Error, format!("#error {text}"));
        let group = self.groups.iter_mut().rev().take(8).find(|group| !group.missing.is_empty());
        let missing = group.map(|group| std::mem::take(&mut group.missing)).unwrap_or_default();
        self.needed.extend(missing.iter().map(|symbol| self.symbols.text(*symbol).to_string()));
    }

    /// Goes on from a directive of the innermost group, into the branch to take or past `#endif`.
    fn choose_branch(&mut self, mut word: Rc<str>, mut place: Place) {
        let top = self.groups.len() - 1;
        loop {
            let tokens = self.line();
            if &*word == "endif" {
                return drop(self.groups.pop());
            }
            if std::mem::replace(&mut self.groups[top].has_else, &*word == "else") {
                self.error(place, format!("#{word} comes after #else"));
            }
            if !self.groups[top].was_taken {
                let verdict = self.condition(&word, tokens, place);
                let group = &mut self.groups[top];
                group.is_doubtful |= verdict.is_doubtful;
                group.is_inside_doubt |= verdict.is_doubtful;
                group.missing.extend(verdict.missing);
                self.has_doubted |= verdict.is_doubtful;
                if verdict.holds {
                    return group.was_taken = true;
                }
            }
            match self.skip_branch(self.groups[top].is_doubtful) {
                Some(next) => (word, place) = next,
                None => return,
            }
        }
    }

    /// Skips to the group's next directive. If another compiler may take the branch, all that it
    /// could change falls into doubt.
    fn skip_branch(&mut self, may_be_taken: bool) -> Option<(Rc<str>, Place)> {
        let file = self.frame().file.clone();
        let (bytes, mut depth, mut last) = (&file.text.bytes, 0_usize, &b""[..]);
        while !self.is_stopped {
            let lexeme = self.lex();
            match lexeme.class {
                Class::End => break,
                Class::Newline => continue,
                _ if lexeme.starts_directive(bytes) => {}
                _ => {
                    if may_be_taken {
                        last = lexeme.text(bytes);
                        self.packing.is_doubtful |= last == b"_Pragma";
                    }
                    continue;
                }
            }
            let place = self.place;
            let Some(word) = self.directive_word() else { continue };
            self.source.macros_choose_inputs |=
                matches!(&*word, "include" | "include_next" | "import" | "embed");
            match &*word {
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    self.pending |= match last {
                        b"" => 0,
                        b";" | b"}" => GAP,
                        _ => DOUBT,
                    };
                    return Some((word, place));
                }
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth -= 1,
                _ if may_be_taken => {
                    self.doubt_directive(&word);
                    continue;
                }
                _ => {}
            }
            self.frame().lexer.finish_line(bytes);
        }
        None
    }

    fn doubt_directive(&mut self, word: &str) {
        let tokens = self.line();
        let first = tokens.first().map(|token| (token.symbol, self.text(*token)));
        match (word, first) {
            ("define" | "undef", Some((symbol, _))) => {
                self.name(symbol).certainty = Certainty::Unsure;
                self.packing.is_doubtful |=
                    tokens.iter().any(|token| &*self.text(*token) == "pack");
            }
            ("pragma", Some((_, name))) if &*name == "pack" => self.packing.is_doubtful = true,
            ("pragma", Some((_, name))) if name.ends_with("_macro") || &*name == "once" => {
                self.lose_track();
            }
            ("include" | "include_next" | "import" | "embed", _) => self.lose_track(),
            _ => {}
        }
    }
}
