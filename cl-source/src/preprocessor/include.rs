//! Finding, entering and leaving headers.

use super::{Certainty, Frame, Preprocessor};
use crate::files::candidates;
use crate::flatten::Inclusion;
use crate::lexer::{Class, Lexer};
use crate::source::MAIN_FILE;
use crate::token::{DOUBT, Token, quote};
use crate::{File, Place, Severity, limits};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What follows `#include`.
struct Header {
    name: String,
    is_quoted: bool,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, word: &str, place: Place) {
        let frame = self.frame();
        let angled = frame.lexer.angled(&frame.file.text.bytes).map(String::from_utf8_lossy);
        let angled = angled.map(|name| Header { name: name.into_owned(), is_quoted: false });
        let tokens = self.line();
        let Some(header) = angled.or_else(|| self.header(tokens)) else {
            return self.error(place, format!("#{word} needs a name in quotes or angle brackets"));
        };
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            let message = format!("there are more than the limit of {} includes", limits::INCLUDES);
            return self.report(place, Severity::Limit, message);
        }
        if self.files.is_deferred(&header.name) {
            return;
        }
        let Some(index) = self.find(&header, word == "include_next", place) else {
            return self.error(place, format!("the header {} was not found", quote(&header.name)));
        };
        if self.frames.len() > limits::INCLUDE_DEPTH {
            let (name, most) = (quote(&header.name), limits::INCLUDE_DEPTH);
            let message =
                format!("includes nest past the limit of {most}: does {name} include itself?");
            return self.report(place, Severity::Limit, message);
        }
        let file = self.source.files[index].clone();
        let (parent, inclusion) = (self.frame().inclusion, self.source.inclusions.len());
        self.source.inclusions[parent].children.push((place.offset as usize, inclusion));
        let was_entered = self.entered.contains_key(&file.identity);
        if word == "import" {
            self.entered.entry(file.identity.clone()).or_default().get_or_insert(false);
        }
        if was_entered && self.adds_nothing(&file) {
            return self.source.inclusions.push(Inclusion::new(index, false));
        }
        self.enter(index);
    }

    /// Whether `#pragma once` or an include guard hides all of a file that was entered before.
    fn adds_nothing(&mut self, file: &File) -> bool {
        if let Some(&Some(was_in_doubt)) = self.entered.get(&file.identity) {
            // Another compiler may read it only now, and its macros would then be the later ones.
            if was_in_doubt {
                self.is_lost = true;
            }
            return true;
        }
        file.text.outline().guard.as_ref().is_some_and(|guard| {
            let symbol = self.symbols.intern(guard);
            let name = self.name(symbol);
            name.definition.is_some() && name.certainty == Certainty::Sure
        })
    }

    /// The name that `tokens` give, after their macros are expanded.
    fn header(&mut self, tokens: Vec<Token>) -> Option<Header> {
        let outer = std::mem::replace(&mut self.is_naming_header, true);
        let is_written_out = tokens.first().is_some_and(|first| !first.is_name());
        let (tokens, is_doubtful) =
            if is_written_out { (tokens, false) } else { self.expand_all(tokens) };
        self.is_naming_header = outer;
        self.source.macros_choose_inputs |= !is_written_out;
        if is_doubtful {
            self.lose_track();
        }
        let (first, rest) = tokens.split_first()?;
        if first.class == Class::String {
            let name = self.text(*first).strip_prefix('"')?.strip_suffix('"')?.to_owned();
            return Some(Header { name, is_quoted: true });
        }
        let close = rest.iter().position(|token| token.is(b'>')).filter(|_| first.is(b'<'))?;
        Some(Header { name: self.spell(&rest[..close]), is_quoted: false })
    }

    pub(super) fn has_include(&mut self, argument: Vec<Token>, call: &mut Token) -> bool {
        let Some(header) = self.header(argument) else {
            self.error(call.place, "__has_include needs a name in quotes or angle brackets");
            return false;
        };
        // A compiler has headers of its own.
        call.flags |= if header.is_quoted { 0 } else { DOUBT };
        self.spend(limits::TOKENS / limits::INCLUDES);
        self.files.is_deferred(&header.name) || self.find(&header, false, call.place).is_some()
    }

    fn find(&mut self, header: &Header, is_next: bool, place: Place) -> Option<usize> {
        self.spend(header.name.len());
        let (from, index) = (self.frame().file.clone(), self.frame().index as usize);
        let has_folder = !(self.is_string && index <= MAIN_FILE);
        let beside =
            Some(from.path.as_path()).filter(|_| header.is_quoted && has_folder && !is_next);
        let mut folders = &self.options.include_folders[..];
        if is_next && let Some(own) = folders.iter().position(|own| from.path.starts_with(own)) {
            folders = &folders[own + 1..];
        }
        let paths = candidates(&header.name, beside, folders);
        let found = paths.iter().find_map(|path| self.load(path, place));
        let is_beside =
            beside.is_some() && found.is_some_and(|at| self.source.files[at].path == paths[0]);
        if !self.is_string || is_beside {
            return found;
        }
        // Drivers differ in whether they look in the working folder, and when.
        let here = self.load(Path::new(&header.name), place);
        let identity = |index: usize| &self.source.files[index].identity;
        if found.zip(here).is_some_and(|(found, here)| identity(found) != identity(here)) {
            self.lose_track();
        }
        found.or(here)
    }

    fn load(&mut self, path: &Path, place: Place) -> Option<usize> {
        if let Some(known) = self.tried.get(path) {
            return *known;
        }
        let index = match self.files.read(path) {
            Ok(Some(bytes)) if self.bytes_loaded + bytes.len() > limits::SOURCE_BYTES => {
                self.too_much_source(place);
                None
            }
            Ok(Some(bytes)) => {
                self.bytes_loaded += bytes.len();
                let file = File::new(path.into(), self.files.identity(path), bytes);
                self.source.files.push(Arc::new(file));
                Some(self.source.files.len() - 1)
            }
            Ok(None) => {
                self.source.absent.push(path.into());
                None
            }
            Err(error) => {
                self.error(
                    place,
                    format!("cannot read {}: {error}", quote(&path.to_string_lossy())),
                );
                None
            }
        };
        self.tried.insert(PathBuf::from(path), index);
        index
    }

    pub(super) fn enter(&mut self, index: usize) {
        let file = self.source.files[index].clone();
        let start = Place { file: index as u32, offset: 0 };
        if matches!(
            file.bytes[..],
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]
        ) {
            self.error(
                start,
                "the file is in UTF-16 or UTF-32, which drivers do not read: save it as UTF-8",
            );
        }
        self.bytes_lexed += file.bytes.len();
        if self.bytes_lexed > limits::SOURCE_BYTES {
            self.too_much_source(self.place);
        }
        self.entered.entry(file.identity.clone()).or_default();
        self.frames.push(Frame {
            file,
            index: index as u32,
            lexer: Lexer::default(),
            inclusion: self.source.inclusions.len(),
            groups: self.groups.len(),
            line_shift: 0,
        });
        self.source.inclusions.push(Inclusion::new(index, true));
    }

    /// False at the end of the source itself.
    pub(super) fn leave_file(&mut self) -> bool {
        let outer = self.frame().groups;
        if let Some(open) = self.groups.get(outer) {
            self.error(open.place, "this #if has no #endif");
            self.groups.truncate(outer);
        }
        self.frames.len() > 1 && self.frames.pop().is_some()
    }
}
