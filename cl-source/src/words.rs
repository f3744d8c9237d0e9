//! A source after preprocessing, for a reader that goes into function bodies.

use crate::expression::Number;
use crate::lexer::Class;
use crate::preprocessor::{Preprocessor, Remark};
use crate::token::Token;
use crate::{Files, Reader, Scalar, Source, literal};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

/// Every token that a compiler would parse.
#[derive(Debug, Default)]
pub struct Words {
    /// In order.
    pub words: Vec<Word>,
    /// Each pragma's words, with the index of the word that follows it.
    pub pragmas: Vec<(usize, Vec<Word>)>,
    /// The names of the files, as `#line` gives them where there is one.
    pub files: Vec<String>,
    /// The problems, assumptions and headers. It has no declarations.
    pub source: Source,
}

/// One token.
#[derive(Clone, Debug)]
pub struct Word {
    /// As it is written.
    pub text: Rc<str>,
    /// Its file and line.
    pub line: Line,
    /// The `#pragma pack` in force, or 0.
    pub pack: u8,
    class: Class,
}

/// A line as the user's editor shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    /// An index into [`Words::files`].
    pub file: u32,
    /// Counted from 1.
    pub number: u32,
}

/// What a literal stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// An integer or a character.
    Integer(i128, Scalar),
    /// A floating-point number.
    Float(f64, Scalar),
    /// A string, without its NUL.
    Text(Vec<u8>),
}

impl Word {
    /// Whether it is an identifier or a keyword.
    pub fn is_name(&self) -> bool {
        self.class == Class::Name
    }

    /// `None` unless it is a valid literal.
    pub fn literal(&self) -> Option<Literal> {
        match self.class {
            Class::Number => {
                let value = literal::number(&self.text)?;
                let crate::Kind::Scalar(scalar) = value.ty.kind else { return None };
                Some(match value.number? {
                    Number::Integer(value) => Literal::Integer(value, scalar),
                    Number::Float(value) => Literal::Float(value, scalar),
                })
            }
            Class::Character => {
                Some(Literal::Integer(literal::character(&self.text)?, Scalar::Int))
            }
            Class::String if self.text.starts_with('"') => {
                let codes = literal::unescaped(&self.text)?;
                Some(Literal::Text(codes.into_iter().map(|code| code as u8).collect()))
            }
            _ => None,
        }
    }
}

/// Gives tokens their lines.
#[derive(Default)]
struct Lines {
    names: Vec<String>,
    /// For each file that was read: the index of its name, and what `#line` adds to its lines.
    files: HashMap<u32, (u32, i64)>,
}

impl Lines {
    fn name(&mut self, name: &str) -> u32 {
        let name = name.strip_prefix("./").unwrap_or(name);
        let known = self.names.iter().rposition(|known| known == name);
        known.unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        }) as u32
    }

    fn of_file(&mut self, input: &Preprocessor<'_>, file: u32) -> (u32, i64) {
        if let Some(known) = self.files.get(&file) {
            return *known;
        }
        let own = (self.name(&input.source.files[file as usize].path.to_string_lossy()), 0);
        *self.files.entry(file).or_insert(own)
    }

    fn word(&mut self, input: &Preprocessor<'_>, token: Token) -> Word {
        let (file, shift) = self.of_file(input, token.place.file);
        let physical = input.source.file(token.place).text.line(token.place.offset as usize);
        let line = Line { file, number: (i64::from(physical) + shift) as u32 };
        let text = input.symbols.text(token.symbol).clone();
        Word { text, line, pack: token.pack, class: token.class }
    }
}

impl Reader<'_> {
    /// Preprocesses `text`, which is as for [`read`](Self::read). It stops after `most` tokens.
    pub fn words(
        &self,
        path: Option<&Path>,
        text: &[u8],
        files: &mut dyn Files,
        most: usize,
    ) -> Words {
        self.until_no_error(|reader| {
            let mut input = Preprocessor::new(reader, path, text, files);
            input.remarks = Some(Vec::new());
            let (mut found, mut lines) = (Words::default(), Lines::default());
            while found.words.len() < most {
                let token = input.next();
                for remark in input.remarks.replace(Vec::new()).unwrap_or_default() {
                    match remark {
                        Remark::Pragma(tokens) => {
                            let words = tokens.into_iter().map(|it| lines.word(&input, it));
                            found.pragmas.push((found.words.len(), words.collect()));
                        }
                        Remark::Line { file, shift, name } => {
                            // Looking a name up takes as long as there are names.
                            input.spend(lines.names.len());
                            let earlier = lines.of_file(&input, file).0;
                            let name = name.map_or(earlier, |name| lines.name(&name));
                            lines.files.insert(file, (name, shift));
                        }
                    }
                }
                if token.is_end() {
                    break;
                }
                found.words.push(lines.word(&input, token));
            }
            // One that the source goes on to define is an include guard, or has a default.
            let mut assumptions = std::mem::take(&mut input.source.assumptions);
            assumptions.retain(|it| it.is_defined || !input.is_defined(&it.name));
            input.source.assumptions = assumptions;
            let (source, needed) = input.finish();
            (Words { source, files: lines.names, ..found }, needed)
        })
    }
}
