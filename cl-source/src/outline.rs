//! A file's directives and comments, whichever way its conditions go.

use crate::lexer::{Class, Lexer};
use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Role {
    If,
    Else,
    EndIf,
    /// The name, unless it is computed, and whether it is in quotes.
    Include(Option<(String, bool)>),
    Once,
    /// `__has_include` in the directive that follows, with the name and whether it is in quotes.
    Probe(String, bool),
    /// `#define` or `#undef` of this name.
    Sets(Vec<u8>),
}

#[derive(Debug)]
pub(crate) struct Directive {
    /// From `#` to the line's end.
    pub(crate) range: Range<usize>,
    pub(crate) role: Role,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub(crate) directives: Vec<Directive>,
    pub(crate) comments: Vec<Range<usize>>,
    /// The macro of an `#ifndef` that is around everything.
    pub(crate) guard: Option<Vec<u8>>,
    /// Where a comment starts that never ends.
    pub(crate) open_comment: Option<usize>,
}

impl Outline {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let (mut outline, mut lexer) = (Self::default(), Lexer::default());
        let (mut depth, mut is_first) = (0_usize, true);
        loop {
            let lexeme = lexer.next_or_comment(bytes);
            match lexeme.class {
                Class::End => return outline,
                Class::OpenComment => return Self { open_comment: Some(lexeme.start), ..outline },
                Class::Comment => outline.comments.push(lexeme.start..lexeme.end),
                Class::Newline => {}
                _ if lexeme.starts_directive(bytes) => {
                    let (words, end) = outline.words(&mut lexer, bytes);
                    let role = role(&words);
                    if std::mem::take(&mut is_first) {
                        outline.guard = guard(&words).map(<[u8]>::to_vec);
                    } else if depth == 0 || depth == 1 && role == Some(Role::Else) {
                        outline.guard = None;
                    }
                    depth += usize::from(role == Some(Role::If));
                    depth = depth.saturating_sub(usize::from(role == Some(Role::EndIf)));
                    let range = lexeme.start..end;
                    outline.directives.extend(role.map(|role| Directive { range, role }));
                }
                _ if depth == 0 => (outline.guard, is_first) = (None, false),
                _ => {}
            }
        }
    }

    /// The words of a directive, and where it ends.
    fn words<'a>(&mut self, lexer: &mut Lexer, bytes: &'a [u8]) -> (Vec<&'a [u8]>, usize) {
        let (mut words, mut probe): (Vec<&[u8]>, _) = (Vec::new(), 0);
        loop {
            let lexeme = lexer.next_or_comment(bytes);
            if lexeme.ends_line() {
                self.open_comment = (lexeme.class == Class::OpenComment).then_some(lexeme.start);
                return (words, lexeme.start);
            } else if lexeme.class == Class::Comment {
                self.comments.push(lexeme.start..lexeme.end);
                continue;
            }
            words.push(lexeme.text(bytes));
            let found = match words[..] {
                [.., b"__has_include"] => {
                    probe = lexeme.start;
                    continue;
                }
                [b"include" | b"import"] | [.., b"__has_include", b"("] => {
                    words.extend(lexer.angled(bytes).into_iter().flat_map(|name| [b"<", name]));
                    continue;
                }
                [.., b"__has_include", b"(", b"<", name, b")"] => (name, false),
                [.., b"__has_include", b"(", [b'"', name @ .., b'"'], b")"] => (name, true),
                _ => continue,
            };
            let role = Role::Probe(String::from_utf8_lossy(found.0).into_owned(), found.1);
            self.directives.push(Directive { range: probe..lexeme.end, role });
        }
    }
}

fn role(words: &[&[u8]]) -> Option<Role> {
    let named = |name: &[u8], quoted| Some((String::from_utf8_lossy(name).into_owned(), quoted));
    Some(match words {
        [b"if" | b"ifdef" | b"ifndef", ..] => Role::If,
        [b"else" | b"elif" | b"elifdef" | b"elifndef", ..] => Role::Else,
        [b"endif", ..] => Role::EndIf,
        [b"include" | b"import", b"<", name, ..] => Role::Include(named(name, false)),
        [b"include" | b"import", [b'"', name @ .., b'"'], ..] => Role::Include(named(name, true)),
        [b"include" | b"import" | b"include_next", ..] => Role::Include(None),
        [b"pragma", b"once", ..] => Role::Once,
        [b"define" | b"undef", name, ..] => Role::Sets(name.to_vec()),
        _ => return None,
    })
}

fn guard<'a>(words: &[&'a [u8]]) -> Option<&'a [u8]> {
    match words {
        [b"ifndef", name]
        | [b"if", b"!", b"defined", name]
        | [b"if", b"!", b"defined", b"(", name, b")"] => Some(name),
        _ => None,
    }
}
