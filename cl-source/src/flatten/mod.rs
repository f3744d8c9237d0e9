//! One text that stands for a source and its headers, so that a driver needs no files.
//!
//! Each `#include` gives way to its header, and all else stays, so a driver still takes the branches
//! that its own macros choose. Headers in branches that we skipped are put in too.

mod gaps;

pub use gaps::Gap;

use crate::files::{candidates, tidy};
use crate::outline::{Directive, Role};
use crate::source::{MAIN_FILE, OPTIONS_FILE};
use crate::{File, Files, Options, Source, limits};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One time that the preprocessor came to a file.
#[derive(Debug)]
pub(crate) struct Inclusion {
    file: usize,
    /// False if a guard or `#pragma once` made that needless.
    was_entered: bool,
    /// The offset of each `#include` that was carried out, and its inclusion.
    pub(crate) children: Vec<(usize, usize)>,
}

impl Inclusion {
    pub(crate) fn new(file: usize, was_entered: bool) -> Self {
        Self { file, was_entered, children: Vec::new() }
    }
}

/// A source with its headers inside.
#[derive(Debug, Default)]
pub struct Flat {
    /// UTF-8, with `#line` wherever the file changes. It ends with a blank line.
    pub text: String,
    /// The name that `#line` gives each file, and its path.
    pub files: Vec<(String, PathBuf)>,
    /// For drivers that ignore `#line`, in order.
    pub stretches: Vec<Stretch>,
    /// The names that it defines or undefines, in any branch.
    pub macros: HashSet<String>,
    /// Where deferred headers go, in order.
    pub gaps: Vec<Gap>,
}

/// Lines of a [`Flat`] that follow one another in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// Its first line in the text, counted from 1.
    pub start: u32,
    /// An index into [`Flat::files`].
    pub file: usize,
    /// The same line in that file.
    pub line: u32,
}

struct Flattener<'a> {
    source: &'a Source,
    options: &'a Options,
    files: &'a mut dyn Files,
    root: &'a Path,
    flat: Flat,
    lines: u32,
    /// The source's files, and then those that only skipped branches include.
    loaded: Vec<Arc<File>>,
    /// The index in `loaded` of each path that was tried.
    tried: HashMap<PathBuf, Option<usize>>,
    /// The index in `flat.files` of each identity.
    numbers: HashMap<PathBuf, Option<usize>>,
    open_files: Vec<usize>,
    /// By number, for a header that is read once: how many branches were open when it was put in,
    /// and the innermost.
    present: Vec<Option<(usize, usize)>>,
    /// A number for each open branch, leaving out include guards.
    branches: Vec<usize>,
    branch_count: usize,
    /// The macros that more than one directive sets.
    set_again: HashSet<String>,
}

impl Source {
    /// The source with `options`' definitions and all headers inside. A definition yields to one
    /// that the driver is given. Files are named relative to `root`.
    pub fn flatten(
        &self,
        options: &Options,
        root: &Path,
        files: &mut dyn Files,
    ) -> Result<Flat, String> {
        let mut flattener = Flattener::new(self, options, root, files);
        for (index, file) in self.files.iter().enumerate().skip(MAIN_FILE) {
            flattener.tried.insert(file.path.clone(), Some(index));
            flattener.number(file);
        }
        flattener.preamble()?;
        flattener.file(&self.files[MAIN_FILE], self.inclusions.first())?;
        flattener.push("\n");
        Ok(flattener.flat)
    }
}

impl<'a> Flattener<'a> {
    fn new(
        source: &'a Source,
        options: &'a Options,
        root: &'a Path,
        files: &'a mut dyn Files,
    ) -> Self {
        Self {
            source,
            options,
            files,
            root,
            flat: Flat::default(),
            lines: 0,
            loaded: source.files.clone(),
            tried: HashMap::new(),
            numbers: HashMap::new(),
            open_files: Vec::new(),
            present: Vec::new(),
            branches: Vec::new(),
            branch_count: 0,
            set_again: HashSet::new(),
        }
    }

    fn preamble(&mut self) -> Result<(), String> {
        let definitions = &self.options.definitions;
        for (index, definition) in definitions.iter().enumerate() {
            let (name, directive) = (definition.macro_name(), definition.directive());
            if definitions[index + 1..].iter().any(|later| later.macro_name() == name) {
                continue;
            }
            self.note_setting(name);
            self.push(&match definition.value {
                Some(_) => format!("#ifndef {name}\n{directive}\n#endif\n"),
                None => format!("{directive}\n"),
            });
        }
        let inclusions = &self.source.inclusions;
        let forced = inclusions.iter().find(|inclusion| inclusion.file == OPTIONS_FILE);
        for (_, child) in forced.into_iter().flat_map(|forced| &forced.children) {
            self.file(&self.source.files[inclusions[*child].file], Some(&inclusions[*child]))?;
        }
        Ok(())
    }

    fn push(&mut self, text: &str) {
        self.lines += text.bytes().filter(|byte| *byte == b'\n').count() as u32;
        self.flat.text += text;
    }

    /// Ends the present line, even one that ends in a backslash.
    fn end_line(&mut self) {
        self.push(if self.flat.text.trim_end_matches([' ', '\t']).ends_with('\\') {
            "\n\n"
        } else {
            "\n"
        });
    }

    /// The first time, it also notes the macros that the file sets.
    fn number(&mut self, file: &File) -> usize {
        if let Some(Some(number)) = self.numbers.get(&file.identity) {
            return *number;
        }
        for directive in &file.text.outline().directives {
            if let Role::Sets(name) = &directive.role {
                self.note_setting(&String::from_utf8_lossy(name));
            }
        }
        let path = tidy(&file.path);
        let name = match self.files.origin(&file.path) {
            Some((name, _)) => name,
            None => path.strip_prefix(self.root).unwrap_or(&path).to_string_lossy().into_owned(),
        };
        let name =
            name.replace('\\', "/").replace(|c: char| "\"?".contains(c) || c.is_control(), "_");
        // With a folder, it cannot be taken for a driver's own name for the text.
        let name = if name.contains('/') { name } else { format!("./{name}") };
        self.numbers.insert(file.identity.clone(), Some(self.present.len()));
        self.flat.files.push((name, file.path.clone()));
        self.present.push(None);
        self.present.len() - 1
    }

    fn note_setting(&mut self, name: &str) {
        if !self.flat.macros.insert(name.into()) {
            self.set_again.insert(name.into());
        }
    }

    /// Says that the next line is the one of `file` that has `offset`.
    fn mark(&mut self, file: &File, offset: usize) {
        // Lines that hold only a backslash come before the offset, but are put in after this.
        let above = if offset == 0 { 0 } else { file.text.line(offset - 1) };
        let line = above + self.files.origin(&file.path).map_or(1, |(_, first)| first);
        let number = self.number(file);
        self.push(&format!("#line {line} \"{}\"\n", self.flat.files[number].0));
        self.flat.stretches.push(Stretch { start: self.lines + 1, file: number, line });
    }

    /// Bytes that are not UTF-8 keep their value in a literal, and do not matter in a comment.
    fn copy(&mut self, file: &File, range: Range<usize>) {
        for chunk in file.text.unjoined(range).utf8_chunks() {
            self.push(&chunk.valid().replace('\0', " "));
            chunk.invalid().iter().for_each(|byte| self.push(&format!("\\{byte:o}")));
        }
    }

    fn file(&mut self, file: &Arc<File>, inclusion: Option<&'a Inclusion>) -> Result<(), String> {
        if self.flat.text.len() > limits::SOURCE_BYTES
            || self.open_files.len() > limits::INCLUDE_DEPTH
        {
            return Err(format!(
                "{}: with every branch's headers inside, the source exceeds the limits",
                file.path.display()
            ));
        }
        let (outline, len) = (file.text.outline(), file.text.bytes.len());
        let number = self.number(file);
        let is_guarded = outline.guard.as_ref().is_some_and(|guard| {
            let defines =
                |second: &Directive| matches!(&second.role, Role::Sets(name) if name == guard);
            !self.set_again.contains(&*String::from_utf8_lossy(guard))
                && outline.directives.get(1).is_some_and(defines)
        });
        let is_once = outline.directives.iter().any(|directive| directive.role == Role::Once);
        let was_entered = inclusion.is_some_and(|inclusion| inclusion.was_entered);
        let is_open = self.open_files.contains(&number);
        if is_guarded || is_once {
            if !was_entered && self.is_settled(file) {
                return Ok(());
            }
            let innermost = self.branches.last().copied().unwrap_or(0);
            self.present[number] = Some((self.branches.len(), innermost));
        } else if is_open && !was_entered {
            self.push("#error this header includes itself deeper than when it was embedded\n");
            return Ok(());
        }
        let flag = format!("CL_INFO_ONCE_{number}");
        if is_once {
            self.push(&format!("#ifndef {flag}\n"));
        }
        self.open_files.push(number);
        self.mark(file, 0);
        // `shifted` counts the open conditions, outermost first, that have had lines put into them.
        let (mut from, mut depth, mut shifted) = (0, 0_usize, 0);
        let outer = self.branches.len();
        for Directive { range, role } in &outline.directives {
            let next_line = len.min(range.end + 1);
            match role {
                Role::If => depth += 1,
                // A `#line` in a skipped branch is skipped too, so it is said again.
                Role::Else | Role::EndIf if depth > 0 && shifted >= depth => {
                    self.copy(file, from..range.end);
                    self.end_line();
                    self.mark(file, next_line);
                    from = next_line;
                }
                Role::Probe(name, is_quoted) => {
                    self.copy(file, from..range.start);
                    let exists = self.files.is_deferred(name)
                        || self.search(file, name, *is_quoted).is_some();
                    self.push(if exists { " 1 " } else { " 0 " });
                    from = range.end;
                }
                Role::Include(_) | Role::Once => {
                    self.copy(file, from..range.start);
                    if let Role::Include(name) = role {
                        self.include(file, inclusion, range.start, name.as_ref())?;
                    } else {
                        self.push(&format!("#define {flag}\n"));
                    }
                    self.mark(file, next_line);
                    (from, shifted) = (next_line, depth);
                }
                _ => {}
            }
            if matches!(role, Role::If | Role::Else | Role::EndIf) {
                depth = depth.saturating_sub(usize::from(*role == Role::EndIf));
                shifted = shifted.min(depth);
                let wanted = outer + depth.saturating_sub(usize::from(is_guarded));
                self.branch_count += 1;
                self.branches.truncate(wanted - usize::from(*role == Role::Else && wanted > outer));
                self.branches.resize(wanted, self.branch_count);
            }
        }
        self.branches.truncate(outer);
        self.copy(file, from..len);
        self.end_line();
        self.push(if is_once { "#endif\n" } else { "" });
        self.open_files.pop();
        Ok(())
    }

    fn include(
        &mut self,
        from: &File,
        parent: Option<&'a Inclusion>,
        offset: usize,
        name: Option<&(String, bool)>,
    ) -> Result<(), String> {
        let source = self.source;
        let child = parent.and_then(|parent| {
            let at = parent.children.binary_search_by_key(&offset, |(offset, _)| *offset).ok()?;
            source.inclusions.get(parent.children[at].1)
        });
        if let Some(child) = child {
            // A header that was not entered here has the includes of the time that it was.
            let entered = |it: &&Inclusion| it.was_entered && it.file == child.file;
            let file = &source.files[child.file];
            return match child.was_entered || self.is_settled(file) {
                true => self.file(file, Some(child)),
                false => self.file(file, source.inclusions.iter().find(entered).or(Some(child))),
            };
        }
        if let Some((name, _)) = name.filter(|(name, _)| self.files.is_deferred(name)) {
            self.flat.gaps.push(Gap { offset: self.flat.text.len(), header: name.clone() });
            return Ok(());
        }
        if let Some(file) = name.and_then(|(name, is_quoted)| self.search(from, name, *is_quoted)) {
            return self.file(&file, None);
        }
        self.push(
            "#error this header was not embedded: it was missing, or a macro gives its name\n",
        );
        Ok(())
    }

    /// Whether a header that is read once is in the text already, in no branch that has ended.
    fn is_settled(&mut self, file: &File) -> bool {
        let number = self.number(file);
        let is_open = |(depth, branch): (usize, usize)| {
            depth == 0 || self.branches.get(depth - 1) == Some(&branch)
        };
        self.open_files.contains(&number) || self.present[number].is_some_and(is_open)
    }

    fn search(&mut self, from: &File, name: &str, is_quoted: bool) -> Option<Arc<File>> {
        let paths =
            candidates(name, is_quoted.then_some(&from.path), &self.options.include_folders);
        paths.into_iter().find_map(|path| self.load(path))
    }

    fn load(&mut self, path: PathBuf) -> Option<Arc<File>> {
        if !self.tried.contains_key(&path) {
            let bytes = self.files.read(&path).ok().flatten();
            self.tried.insert(path.clone(), bytes.is_some().then_some(self.loaded.len()));
            let file = File::new(path.clone(), self.files.identity(&path), bytes?);
            self.loaded.push(Arc::new(file));
        }
        Some(self.loaded[self.tried[&path]?].clone())
    }
}
