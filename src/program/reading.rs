//! What a unit declares and includes, whichever way the driver takes it.

use super::compile::defines_any;
use super::options::Options;
use super::outside;
use super::snapshot::{Headers, IN_MEMORY, Snapshot};
use super::stack::{self, CodeSize};
use super::unit::Unit;
use crate::element::Builtin;
use crate::quirks::compiler;
use crate::{Context, Device};
use cl_source::{Definition, Reader, Source};
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

/// A device that lists one of these has its macro. One that does not may have it too.
const SURE_MACROS: [&str; 2] = ["cl_khr_fp16", "cl_khr_fp64"];

/// What our preprocessor and parser make of one unit.
pub(crate) struct Reading {
    /// One for each set of options and width of pointers that the compiler may have.
    sources: Vec<Source>,
    pub(crate) files: Snapshot,
    /// The compiler may expand `__TIME__` or its like.
    pub(crate) uses_clock: bool,
    /// The compiler may have had other options or files than `sources` had.
    is_in_doubt: AtomicBool,
    /// The number behind each typedef that stands outside all conditions.
    pub(crate) plain_typedefs: HashMap<String, Builtin>,
}

impl Reading {
    pub(crate) fn new(unit: &Unit, context: &Context, devices: &[Device]) -> Self {
        let mut reading = stack::for_reader(|| Self::read(unit, devices));
        // Drivers' headers define names of every kind, such as PoCL's `INTTYPE`.
        let guesses =
            Vec::from_iter(reading.sources.iter().flat_map(Source::guesses_behind_inputs));
        let matters = reading.knows_files() || !unit.may_read_files;
        if !guesses.is_empty()
            && matters
            && defines_any(context, devices, &unit.options, &guesses).unwrap_or(true)
        {
            log::debug!(
                "the driver may define one of {guesses:?}, so the source's files are not known"
            );
            *reading.is_in_doubt.get_mut() = true;
        }
        reading.uses_clock |= *reading.is_in_doubt.get_mut() && unit.names_the_clock();
        reading
    }

    fn read(unit: &Unit, devices: &[Device]) -> Self {
        let mut sources = Vec::new();
        let mut files = Snapshot::default();
        let mut is_in_doubt = outside::have_changed(&unit.variables);
        let mut widths = Vec::from_iter(devices.iter().map(|it| it.kernel_address_bits()));
        widths.dedup();
        let listed = |name: &&str| {
            devices.iter().all(|it| it.extensions().is_ok_and(|all| all.contains(name)))
        };
        for text in possible_options(unit) {
            let Ok(Options { parsed: mut options, .. }) = Options::parse(&text) else {
                is_in_doubt = true;
                continue;
            };
            // Drivers differ in whether a header from memory hides one on disk.
            for folder in &options.include_folders {
                let is_absent =
                    |(name, _): &(String, _)| matches!(files.bytes(&folder.join(name)), Ok(None));
                is_in_doubt |= !unit.headers.iter().all(is_absent);
            }
            if !unit.headers.is_empty() {
                options.include_folders.insert(0, IN_MEMORY.into());
            }
            for bits in &widths {
                let macros = SURE_MACROS.into_iter().filter(listed).map(Definition::new);
                let reader =
                    macros.fold(Reader::new(&options).address_bits(*bits), Reader::predefined);
                let mut headers = Headers { in_memory: &unit.headers, on_disk: &mut files };
                sources.push(reader.read(None, unit.source.as_bytes(), &mut headers));
            }
        }
        let uses_clock = sources.iter().any(|source| source.uses_clock);
        let plain_typedefs =
            if unit.may_read_files { HashMap::new() } else { plain_typedefs(&unit.source) };
        Self { sources, files, uses_clock, is_in_doubt: is_in_doubt.into(), plain_typedefs }
    }

    /// Skipped branches count by their bytes, since the compiler may take them.
    pub(crate) fn code_size(&self, unit: &Unit) -> CodeSize {
        let size = |source: &Source| {
            let headers: usize = source.headers().map(|file| file.bytes.len()).sum();
            source.tokens.max((unit.source.len() + headers) / 4)
        };
        let seen = self.sources.iter().map(size).max().unwrap_or(unit.source.len());
        CodeSize(seen + if self.knows_files() { 0 } else { CodeSize::UNKNOWN.0 })
    }

    /// Looks at the files again after the compiler has. If one has changed, nothing is sure any more.
    pub(crate) fn confirm(&self) {
        self.is_in_doubt.fetch_or(!self.files.is_current(), Ordering::Relaxed);
    }

    /// Whether the compiler reads only [`files`](Self::files), as they are there.
    pub(crate) fn knows_files(&self) -> bool {
        !self.sources().is_empty() && self.sources.iter().all(|source| source.headers_are_known)
    }

    /// The compiler sees one of these. None are given if that is not sure.
    pub(crate) fn sources(&self) -> &[Source] {
        if self.is_in_doubt.load(Ordering::Relaxed) { &[] } else { &self.sources }
    }
}

/// Every text that the compiler may get as its options. We cannot tell which variables it reads.
fn possible_options(unit: &Unit) -> Vec<String> {
    let given = unit.given_options();
    let (mut possible, mut all) = (vec![given.to_owned()], given.to_owned());
    for (name, value) in &unit.variables {
        all = format!("{all} {value}");
        let alone = if compiler::replaces_options(name) { value } else { given };
        for options in [&format!("{given} {value}"), &all, alone] {
            if !possible.iter().any(|known| known == options) {
                possible.push(options.to_owned());
            }
        }
    }
    possible
}

/// The typedefs of numbers that anyone can see without preprocessing. Their arguments are held to
/// the exact type. This is only a second opinion: it counts where the preprocessor agrees.
fn plain_typedefs(source: &str) -> HashMap<String, Builtin> {
    let is_break = |it: char| !it.is_alphanumeric() && it != '_';
    let words = |text| str::split(text, is_break).filter(|word| !word.is_empty());
    let (mut found, mut spoilt, mut depth) = (HashMap::new(), HashSet::<String>::new(), 0);
    for line in source.lines().map(str::trim_start) {
        match (line.starts_with('#'), Vec::from_iter(words(line).take(2)).as_slice()) {
            (true, ["if" | "ifdef" | "ifndef", ..]) => depth += 1,
            (true, ["endif", ..]) => depth -= 1,
            (true, ["define", name]) => drop(spoilt.insert((*name).to_owned())),
            _ => {}
        }
        for statement in line.split_once("//").map_or(line, |(code, _)| code).split(';') {
            let words = Vec::from_iter(words(statement).skip_while(|word| *word != "typedef"));
            let [_, meaning @ .., name] = words.as_slice() else { continue };
            let text = meaning.join(" ");
            match Builtin::parse(&text).or_else(|| found.get(&text).copied()) {
                Some(number)
                    if depth == 0 && !meaning.iter().any(|word| spoilt.contains(*word)) =>
                {
                    found.insert((*name).to_owned(), number);
                }
                _ => drop(spoilt.insert((*name).to_owned())),
            }
        }
    }
    found.retain(|name, _| !spoilt.contains(name.as_str()));
    found
}
