//! What was found in a source.

use crate::flatten::Inclusion;
use crate::{Enum, File, Kind, Place, Record, Type, Vocabulary};
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// The index of the text that the options stand for, and of the source itself, among the files.
pub(crate) const OPTIONS_FILE: usize = 0;
pub(crate) const MAIN_FILE: usize = 1;

/// The declarations of one source, and what they rest on.
#[derive(Debug, Default)]
pub struct Source {
    /// Those that it defines, in order.
    pub kernels: Vec<Kernel>,
    /// Every struct and union. [`Kind::Record`] is an index.
    pub records: Vec<Record>,
    /// Every enum. [`Kind::Enum`] is an index.
    pub enums: Vec<Enum>,
    /// What could not be followed, in order.
    pub problems: Vec<Problem>,
    /// The macros that were consulted, and that neither the source nor the options had set.
    pub assumptions: Vec<Assumption>,
    /// The paths at which a header was looked for in vain.
    pub absent: Vec<PathBuf>,
    /// No compiler can read a file that is not among [`headers`](Self::headers), as long as those
    /// are unchanged and the [`absent`](Self::absent) ones stay so.
    pub headers_are_known: bool,
    /// A compiler may expand `__DATE__`, `__TIME__` or `__TIMESTAMP__`.
    pub uses_clock: bool,
    /// The macros that the names of computed includes came from.
    pub header_macros: Vec<String>,
    /// The first attribute `constructor` or `destructor` that every compiler sees.
    pub constructor: Option<Place>,
    /// A function that is no kernel has an image parameter.
    pub has_function_with_image: bool,
    /// How many tokens it has once its macros are expanded.
    pub tokens: usize,
    /// With other macros, a compiler might read other files or the clock.
    pub(crate) macros_choose_inputs: bool,
    /// A function defines a struct or a union, which is not among the records.
    pub(crate) has_records_in_bodies: bool,
    /// Those that were taken to be no macros.
    pub(crate) words_in_header_names: Vec<String>,
    pub(crate) files: Vec<Arc<File>>,
    pub(crate) inclusions: Vec<Inclusion>,
    pub(crate) typedefs: HashMap<String, Named>,
    pub(crate) typedef_names: Vec<String>,
    /// Of one type with `typedefs`, since each other type of map adds to every user's build.
    pub(crate) tags: HashMap<String, Named>,
    pub(crate) pointer_bytes: u64,
}

/// A kernel's definition.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// It has the attribute `overloadable`, so drivers know it by another name.
    pub is_overloadable: bool,
    /// It has the attribute `noinline` or `optnone`.
    pub is_never_inlined: bool,
    /// Every compiler sees these parameters. Each struct behind a pointer says so for itself.
    pub is_sure: bool,
    /// Where it starts.
    pub place: Place,
    pub(crate) local_bytes: Option<u64>,
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Empty if it has none.
    pub name: String,
    /// Without the qualifiers of the parameter itself. An array has become a pointer.
    pub ty: Type,
    /// For an image, what the kernel takes its pixels for, if that is sure and always the same.
    pub pixels: Option<Pixels>,
    /// Where it starts.
    pub place: Place,
}

/// Which built-in functions read or write an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels {
    /// `read_imagef`, `read_imageh` and those that write.
    Floats,
    /// `read_imagei`, `read_imageui` and those that write.
    Integers,
}

/// What a type's name stands for.
#[derive(Clone, Debug)]
pub struct Named {
    /// With typedefs resolved.
    pub ty: Type,
    /// Every compiler sees this type, with this layout.
    pub is_sure: bool,
}

/// A macro whose state was guessed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Its name.
    pub name: String,
    /// Whether it was taken to be defined.
    pub is_defined: bool,
    /// It is a name that compilers use, so whatever rests on it is not sure.
    pub may_differ: bool,
}

/// A file and a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// `<source>` for a string, and `<options>` for a `-D`.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: u32,
}

/// How much a [`Problem`] costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A declaration that is no kernel was passed over.
    Skipped,
    /// Kernels may be missing or wrong.
    Error,
    /// One of the [`limits`](crate::limits) was met, and reading stopped.
    Limit,
}

/// Something that could not be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where.
    pub position: Position,
    /// What.
    pub message: String,
    /// How much it costs.
    pub severity: Severity,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.position, self.message)
    }
}

impl Source {
    /// Every file that was read besides the source itself.
    pub fn headers(&self) -> impl Iterator<Item = &File> {
        self.files.iter().skip(MAIN_FILE + 1).map(Arc::as_ref)
    }

    /// The macros that were taken to be undefined because they do not look like a driver's, if they
    /// may decide which files are read or whether the clock is. Only a driver can confirm the guess.
    pub fn guesses_behind_inputs(&self) -> impl Iterator<Item = &str> {
        let guesses =
            self.assumptions.iter().filter(|it| self.macros_choose_inputs && !it.may_differ);
        guesses.map(|it| &it.name).chain(&self.words_in_header_names).map(String::as_str)
    }

    /// The words of the source, of the macros in its options, and of the headers that were read.
    pub fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        self.files.iter().for_each(|file| vocabulary.add(&file.text));
        vocabulary
    }

    /// Every typedef, in order.
    pub fn typedefs(&self) -> impl Iterator<Item = (&str, &Type)> {
        self.typedef_names.iter().map(|name| (name.as_str(), &self.typedefs[name].ty))
    }

    /// The type that a driver calls `name`: a typedef, `struct tag`, `union tag` or `enum tag`.
    pub fn lookup(&self, name: &str) -> Option<Named> {
        let named = match name.split_once(' ') {
            Some(("struct" | "union" | "enum", tag)) => self.tags.get(tag.trim())?.clone(),
            _ => self.typedefs.get(name)?.clone(),
        };
        Some(Named { is_sure: named.is_sure && self.definition_is_sure(&named.ty), ..named })
    }

    /// Whether the struct or enum that `ty` ends in is the same for every compiler.
    pub fn definition_is_sure(&self, ty: &Type) -> bool {
        match &ty.innermost().kind {
            Kind::Record(index) => self.records[*index].is_sure,
            Kind::Enum(index) => self.enums[*index].is_sure,
            Kind::Unknown(_) => false,
            _ => true,
        }
    }

    /// The structs and unions that `types` reach, nested ones too, in the order of meeting them.
    pub fn records_reached<'a>(&'a self, types: impl Iterator<Item = &'a Type>) -> Vec<usize> {
        let (mut reached, mut seen) = (Vec::new(), vec![false; self.records.len()]);
        let mut waiting: Vec<&Type> = types.collect();
        waiting.reverse();
        while let Some(ty) = waiting.pop() {
            if let Kind::Record(index) = ty.innermost().kind
                && !std::mem::replace(&mut seen[index], true)
            {
                reached.push(index);
                waiting.extend(self.records[index].fields.iter().rev().map(|field| &field.ty));
            }
        }
        reached
    }

    /// The types of all kernels' parameters.
    pub fn parameter_types(&self) -> impl Iterator<Item = &Type> + Clone {
        self.kernels.iter().flat_map(|kernel| &kernel.parameters).map(|parameter| &parameter.ty)
    }

    /// The first reason why the kernels, or the structs that they reach, are not wholly known.
    pub fn first_error(&self) -> Option<&Problem> {
        let grave = self.problems.iter().find(|problem| problem.severity > Severity::Skipped);
        let unknown = || self.first_unknown(self.parameter_types());
        grave.or_else(unknown).or(self.problems.first().filter(|_| self.kernels.is_empty()))
    }

    /// The first reason why `types`, or the structs that they reach, are not wholly known.
    pub fn first_unknown<'a>(
        &'a self,
        types: impl Iterator<Item = &'a Type> + Clone,
    ) -> Option<&'a Problem> {
        let reached = self.records_reached(types.clone());
        let fields = reached.into_iter().flat_map(|index| &self.records[index].fields);
        types.chain(fields.map(|field| &field.ty)).find_map(|ty| match &ty.innermost().kind {
            Kind::Unknown(problem) => Some(problem.as_ref()),
            Kind::Record(index) => self.records[*index].problem.as_deref(),
            Kind::Enum(index) => self.enums[*index].problem.as_deref(),
            _ => None,
        })
    }

    /// Whether every compiler sees just these declarations.
    pub fn is_wholly_known(&self) -> bool {
        self.problems.is_empty()
            && self.first_error().is_none()
            && self.records.iter().all(|record| record.problem.is_none())
            && self.assumptions.iter().all(|assumption| !assumption.may_differ)
    }

    /// The file and line of `place`.
    pub fn position(&self, place: Place) -> Position {
        let file = self.file(place);
        Position { path: file.path.clone(), line: file.text.line(place.offset as usize) }
    }

    pub(crate) fn tagged(&self, tag: &str) -> Option<&Kind> {
        Some(&self.tags.get(tag)?.ty.kind)
    }

    pub(crate) fn add_tag(&mut self, tag: Option<&str>, kind: Kind) {
        if let Some(tag) = tag {
            self.tags.insert(tag.into(), Named { ty: Type::new(kind), is_sure: true });
        }
    }

    pub(crate) fn file(&self, place: Place) -> &File {
        &self.files[place.file as usize]
    }
}
