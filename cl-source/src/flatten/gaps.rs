//! Putting headers into a flat text that was made without them.

use super::{Flat, Flattener, Stretch};
use crate::files::tidy;
use crate::outline::Role;
use crate::{File, Options, Source, limits};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The place of an `#include` whose header was [deferred](crate::Files::is_deferred).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// In [`Flat::text`]. A `#line` starts there.
    pub offset: usize,
    /// As the `#include` names it.
    pub header: String,
}

impl Flat {
    /// The text with `headers`, which are names and texts, in its gaps. They may include one another.
    /// It ends by removing their macros, which whatever is appended cannot know of.
    pub fn fill(&self, headers: &[(&str, &str)]) -> Result<Self, String> {
        let mut texts = BTreeMap::new();
        for (name, text) in headers {
            if text.len() > limits::SOURCE_BYTES {
                let most = limits::SOURCE_BYTES >> 20;
                return Err(format!("the header {name:?} exceeds the limit of {most} MiB"));
            } else if texts.insert(tidy(Path::new(name)), *text).is_some() {
                return Err(format!("the header {name:?} is given twice"));
            }
        }
        let source = Source::default();
        let options = Options { include_folders: vec![PathBuf::new()], ..Options::default() };
        let mut flattener = Flattener::new(&source, &options, Path::new(""), &mut texts);
        flattener.flat.files = self.files.clone();
        flattener.present = vec![None; self.files.len()];
        flattener.fill(self)?;
        flattener.loaded.iter().try_for_each(|file| require_closed(file))?;
        let is_used = |name: &str| flattener.numbers.contains_key(&tidy(Path::new(name)));
        if let Some((name, _)) = headers.iter().find(|(name, _)| !is_used(name)) {
            return Err(format!("the header {name:?} is given, but has no place in the source"));
        }
        let mut flat = flattener.flat;
        let mut macros = Vec::from_iter(&flat.macros);
        macros.sort();
        flat.text.extend(macros.into_iter().map(|name| format!("#undef {name}\n")));
        flat.macros.extend(self.macros.iter().cloned());
        Ok(flat)
    }
}

impl Flattener<'_> {
    fn fill(&mut self, template: &Flat) -> Result<(), String> {
        let mut stretches = template.stretches.iter().peekable();
        let (mut from, mut added) = (0, 0);
        for gap in template.gaps.iter().map(Some).chain([None]) {
            let to = gap.map_or(template.text.len(), |gap| gap.offset);
            self.push(&template.text[from..to]);
            while let Some(own) = stretches.next_if(|own| own.start + added <= self.lines + 1) {
                self.flat.stretches.push(Stretch { start: own.start + added, ..*own });
            }
            let Some(Gap { header, .. }) = gap else { break };
            let file = self.load(header.into());
            let file = file.ok_or_else(|| format!("the header {header:?} is not given"))?;
            // An earlier gap may be in a branch that the compiler skips.
            self.present.fill(None);
            let before = self.lines;
            self.file(&file, None)?;
            (from, added) = (to, added + self.lines - before);
        }
        Ok(())
    }
}

/// A compiler refuses a header that leaves a comment or a condition open. In a flat text it would hide what follows.
fn require_closed(file: &File) -> Result<(), String> {
    let fault = |offset: usize, message: &str| {
        Err(format!("{}:{}: {message}", file.path.display(), file.text.line(offset)))
    };
    let (outline, mut open) = (file.text.outline(), Vec::new());
    if let Some(start) = outline.open_comment {
        return fault(start, "this comment has no end");
    }
    for directive in &outline.directives {
        match directive.role {
            Role::If => open.push(directive.range.start),
            Role::Else | Role::EndIf if open.is_empty() => {
                return fault(directive.range.start, "this directive has no #if");
            }
            Role::EndIf => drop(open.pop()),
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |start| fault(start, "this #if has no #endif"))
}
