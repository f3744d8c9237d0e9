//! The files and inline texts that make up a source, and what messages call them.

use crate::strings::Strings;
use crate::tokens::{Fault, call, fault, items, list, span};
use cl_source::{Disk, Files, Options, Reader, Source};
use proc_macro::TokenTree;
use std::io;
use std::path::{Path, PathBuf};

struct Part {
    /// For inline text it is made up, and in the crate's folder, where its includes start.
    path: PathBuf,
    /// What a message about the whole of it calls it.
    title: String,
    inline: Option<Inline>,
}

struct Inline {
    text: String,
    /// What a message about one of its lines calls it.
    name: String,
    first_line: u32,
}

pub(crate) struct Parts {
    /// The folder of the crate's `Cargo.toml`.
    pub(crate) root: PathBuf,
    /// The names of the headers that are given at run time.
    pub(crate) deferred: Vec<String>,
    /// At least one, in order.
    all: Vec<Part>,
}

impl Parts {
    /// One part, or a list of them.
    pub(crate) fn parse(tokens: &[TokenTree], strings: &mut Strings) -> Result<Self, Fault> {
        let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let root = std::path::absolute(root.join(".")).unwrap_or(root);
        let mut parts = Self { root, deferred: Vec::new(), all: Vec::new() };
        for tokens in items(&list(tokens).unwrap_or_else(|| tokens.to_vec())) {
            parts.all.push(parts.part(tokens, strings)?);
        }
        match parts.all.is_empty() {
            true => Err(fault(tokens, "expected at least one file, or `inline(\"…\")`")),
            false => Ok(parts),
        }
    }

    fn part(&self, tokens: &[TokenTree], strings: &mut Strings) -> Result<Part, Fault> {
        let (name, inside) = call(tokens).unwrap_or_default();
        let written = match (name.as_str(), &items(&inside)[..]) {
            ("inline", [text]) => return self.inline(text, strings),
            ("include_str!", [path]) => {
                let unknown =
                    "the compiler does not say where this Rust file is: give the path alone";
                let own = rust_file(tokens).ok_or_else(|| fault(tokens, unknown))?;
                own.with_file_name("").join(strings.value(path)?.text)
            }
            _ => strings.value(tokens)?.text.into(),
        };
        let path = self.root.join(&written);
        let title = self.in_out_dir(&path).unwrap_or_else(|| self.relative(&written));
        Ok(Part { path, title, inline: None })
    }

    fn inline(&self, tokens: &[TokenTree], strings: &mut Strings) -> Result<Part, Fault> {
        let (value, line) = (strings.value(tokens)?, span(tokens).line() as u32);
        let file =
            rust_file(tokens).map_or_else(|| span(tokens).file(), |path| self.relative(&path));
        let (name, first_line) = match value.keeps_lines {
            true => (file.clone(), line.max(1)),
            false => (format!("{file} (text at line {line})"), 1),
        };
        Ok(Part {
            path: self.root.join(format!("inline text {}", self.all.len())),
            title: format!("the text at {file}:{line}"),
            inline: Some(Inline { text: value.text, name, first_line }),
        })
    }

    /// What messages call the whole source.
    pub(crate) fn title(&self) -> String {
        Vec::from_iter(self.all.iter().map(|part| part.title.as_str())).join(" + ")
    }

    /// `file:line`, as the user can open it.
    pub(crate) fn place(&self, path: &Path, line: u32) -> String {
        match self.inline_at(path) {
            Some(inline) => format!("{}:{}", inline.name, inline.first_line + line - 1),
            None => format!("{}:{line}", self.relative(path)),
        }
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.inline_at(path).is_none()
    }

    /// Reads them in order. `options` gets paths from the root, and all parts but the last as `-include`.
    pub(crate) fn read(&self, options: &mut Options) -> Result<Source, String> {
        let mut text = Vec::new();
        for part in &self.all {
            text = self.text(part)?;
        }
        for path in options.include_folders.iter_mut().chain(&mut options.forced_includes) {
            *path = self.root.join(&path);
        }
        options.forced_includes.extend(self.all.iter().map(|part| part.path.clone()));
        let last = options.forced_includes.pop();
        Ok(Reader::new(options).read(last.as_deref(), &text, &mut &*self))
    }

    fn text(&self, part: &Part) -> Result<Vec<u8>, String> {
        let name = self.relative(&part.path);
        match Files::read(&mut &*self, &part.path) {
            Ok(Some(text)) => Ok(text),
            _ if name.contains(['\n', '{', ';']) => {
                Err("this is no file's path: give source text as `inline(\"…\")`".into())
            }
            Ok(None) => Err(format!(
                "there is no file {name}: paths start at the folder of the crate's Cargo.toml"
            )),
            Err(error) => Err(format!("cannot read {name}: {error}")),
        }
    }

    fn inline_at(&self, path: &Path) -> Option<&Inline> {
        self.all.iter().find(|part| part.path == path)?.inline.as_ref()
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    /// A name for what a build script made. Its path changes with the machine and the profile, and so would the
    /// cache's keys.
    fn in_out_dir(&self, path: &Path) -> Option<String> {
        let folder = PathBuf::from(std::env::var_os("OUT_DIR")?);
        // A variable that the shell has set may be any folder.
        let inside = path.strip_prefix(&folder).ok().filter(|_| !self.root.starts_with(&folder))?;
        Some(format!("$OUT_DIR/{}", inside.display()))
    }
}

impl Files for &Parts {
    fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self.inline_at(path) {
            Some(inline) => Ok(Some(inline.text.clone().into())),
            None => Disk.read(path),
        }
    }

    fn identity(&mut self, path: &Path) -> PathBuf {
        Disk.identity(path)
    }

    fn is_deferred(&self, name: &str) -> bool {
        self.deferred.iter().any(|own| own == name)
    }

    fn origin(&self, path: &Path) -> Option<(String, u32)> {
        match self.inline_at(path) {
            Some(inline) => Some((inline.name.clone(), inline.first_line)),
            None => Some((self.in_out_dir(path)?, 1)),
        }
    }
}

/// The file in which `tokens` are written.
fn rust_file(tokens: &[TokenTree]) -> Option<PathBuf> {
    std::path::absolute(span(tokens).local_file()?).ok()
}
