//! What a driver is given: the embedded source, with the headers of run time in it, and then the guard.

use super::embedded::Embedded;
use crate::program::stack;
use crate::{Error, Result};
use cl_source::{Flat, Gap, Options, Stretch};
use std::borrow::Cow;
use std::path::PathBuf;

/// The fields after `file` are as those of [`Embedded`], once the headers are in.
pub(super) struct Text {
    pub(super) file: &'static Embedded,
    pub(super) whole: Cow<'static, str>,
    pub(super) guard_start: usize,
    pub(super) guard_line: u32,
    pub(super) files: Vec<String>,
    pub(super) stretches: Vec<Stretch>,
}

impl Text {
    /// The headers become part of the text, so the guard, the checker and the cache's keys all cover them.
    pub(super) fn new(file: &'static Embedded, headers: &[(&str, &str)]) -> Result<Self> {
        let stretches =
            file.stretches.iter().map(|&(start, file, line)| Stretch { start, file, line });
        let plain = Self {
            file,
            whole: file.text.into(),
            guard_start: file.guard_start,
            guard_line: file.guard_line,
            files: file.files.iter().map(|name| (*name).to_owned()).collect(),
            stretches: stretches.collect(),
        };
        if file.gaps.is_empty() { Ok(plain) } else { plain.fill(headers) }
    }

    fn fill(self, headers: &[(&str, &str)]) -> Result<Self> {
        let (file, (source, guard)) = (self.file, self.file.text.split_at(self.guard_start));
        let template = Flat {
            text: source.into(),
            files: self.files.into_iter().map(|name| (name, PathBuf::new())).collect(),
            stretches: self.stretches,
            gaps: file
                .gaps
                .iter()
                .map(|&(offset, name)| Gap { offset, header: name.into() })
                .collect(),
            ..Flat::default()
        };
        let flat = stack::for_reader(|| template.fill(headers))
            .map_err(|why| Error::invalid(why).context(file.path))?;
        Ok(Self {
            file,
            guard_start: flat.text.len(),
            // A `#line` comes between the source and the guard.
            guard_line: flat.text.matches('\n').count() as u32 + 2,
            whole: (flat.text + guard).into(),
            files: flat.files.into_iter().map(|(name, _)| name).collect(),
            stretches: flat.stretches,
        })
    }

    /// The source, and the guard.
    pub(super) fn halves(&self) -> (&str, &str) {
        self.whole.split_at(self.guard_start)
    }

    /// The text with the plain guard in place of the usual one. It leaves the driver's macros alone,
    /// but not those of `options`.
    pub(super) fn with_plain_guard(&self, options: &Options) -> String {
        let (source, guard) = self.halves();
        let is_option = |name: &str| options.definitions.iter().any(|it| it.macro_name() == name);
        let is_kept = |line: &&str| {
            line.starts_with("#line ")
                || line.trim_end().strip_prefix("#undef ").is_some_and(is_option)
        };
        let start: String = guard.split_inclusive('\n').filter(is_kept).collect();
        [source, &start, self.file.plain_guard].concat()
    }
}
