//! What comes before the first line of a source, and after its last.

use super::define::{Dynamic, Macro};
use super::{Certainty, Name, Preprocessor};
use crate::source::{MAIN_FILE, OPTIONS_FILE};
use crate::token::{Symbol, Symbols};
use crate::{Definition, File, Files, Place, Reader, Severity, Source, limits, predefined};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// The first symbols after the ASCII characters.
const FIXED: [&str; 3] = ["_Pragma", "##", "__VA_OPT__"];
pub(super) const PRAGMA: Symbol = Symbol(128);
pub(super) const PASTE: Symbol = Symbol(129);
pub(super) const VA_OPT: Symbol = Symbol(130);

const CLOCKS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

impl<'a> Preprocessor<'a> {
    pub(crate) fn new(
        reader: &Reader<'a>,
        path: Option<&Path>,
        text: &[u8],
        files: &'a mut dyn Files,
    ) -> Self {
        let options = reader.options;
        let mut preamble = String::new();
        for definition in &options.definitions {
            preamble += &(definition.directive() + "\n");
        }
        for header in &options.forced_includes {
            preamble += &format!("#include \"{}\"\n", header.display());
        }
        let is_too_large = text.len() + preamble.len() > limits::SOURCE_BYTES;
        let (text, preamble) = if is_too_large { Default::default() } else { (text, preamble) };
        let identity = path.map(|path| files.identity(path)).unwrap_or_default();
        let main = File::new(path.unwrap_or(Path::new("<source>")).into(), identity, text.to_vec());
        let preamble = File::new("<options>".into(), PathBuf::new(), preamble.into_bytes());
        let mut this = Self {
            symbols: Symbols::new(),
            source: Source { headers_are_known: true, ..Source::default() },
            needed: Vec::new(),
            is_stopped: false,
            remarks: None,
            options,
            files,
            is_string: path.is_none(),
            names: Vec::new(),
            frames: Vec::new(),
            groups: Vec::new(),
            contexts: Vec::new(),
            pending: 0,
            is_lost: false,
            has_doubted: false,
            is_naming_header: false,
            tried: Default::default(),
            entered: Default::default(),
            packing: Default::default(),
            pushed_macros: Default::default(),
            counter: 0,
            macro_depth: 0,
            includes: 0,
            bytes_lexed: 0,
            bytes_loaded: main.bytes.len() + preamble.bytes.len(),
            tokens_spent: 0,
            place: Place { file: MAIN_FILE as u32, offset: 0 },
        };
        this.source.files = vec![Arc::new(preamble), Arc::new(main)];
        for word in FIXED {
            this.symbols.intern(word.as_bytes());
        }
        this.predefine(reader);
        this.enter(MAIN_FILE);
        this.enter(OPTIONS_FILE);
        if is_too_large {
            this.too_much_source(this.place);
        }
        if !options.unfollowed.is_empty() {
            this.lose_track();
        }
        this
    }

    pub(super) fn too_much_source(&mut self, place: Place) {
        let message = format!("the source exceeds the limit of {} MiB", limits::SOURCE_BYTES >> 20);
        self.report(place, Severity::Limit, message);
    }

    fn predefine(&mut self, reader: &Reader<'_>) {
        let language = self.options.language;
        let version = format!("__OPENCL_C_VERSION__={}", language.unwrap_or(120));
        let is_fast = self.options.words.iter().any(|word| word == "-cl-fast-relaxed-math");
        let features = "__opencl_c_fp64=1 __opencl_c_images=1";
        let lists = [
            (predefined::EVERYWHERE, Certainty::Sure),
            (predefined::VALUE_VARIES, Certainty::OnlyDefined),
            (predefined::LIKELY, Certainty::Unsure),
            (&version, if language.is_some() { Certainty::Sure } else { Certainty::OnlyDefined }),
            (if is_fast { "__FAST_RELAXED_MATH__=1" } else { "" }, Certainty::Unsure),
            (if language >= Some(200) { features } else { "" }, Certainty::Unsure),
        ];
        for (list, certainty) in lists {
            for entry in list.split_ascii_whitespace() {
                let (name, value) = entry.split_once('=').unwrap_or((entry, "1"));
                self.predefine_one(&format!("{name} {value}"), certainty);
            }
        }
        for name in &reader.needed {
            self.predefine_one(&format!("{name} 1"), Certainty::Unsure);
        }
        let dynamic = [
            ("__LINE__", Dynamic::Line),
            ("__FILE__", Dynamic::File),
            ("__COUNTER__", Dynamic::Counter),
            ("__INCLUDE_LEVEL__", Dynamic::IncludeLevel),
            ("__has_include", Dynamic::HasInclude),
            ("__has_attribute", Dynamic::Has),
            ("__has_builtin", Dynamic::Has),
            ("__has_extension", Dynamic::Has),
            ("__has_feature", Dynamic::Has),
            ("__has_warning", Dynamic::Has),
        ];
        for (name, kind) in dynamic.into_iter().chain(CLOCKS.map(|name| (name, Dynamic::Clock))) {
            let certainty = match kind {
                Dynamic::Line | Dynamic::Clock | Dynamic::HasInclude => Certainty::Sure,
                _ => Certainty::OnlyDefined,
            };
            let definition = Some(Rc::new(Macro { dynamic: Some(kind), ..Macro::default() }));
            let symbol = self.symbols.intern(name.as_bytes());
            *self.name(symbol) = Name { definition, certainty, ..Name::default() };
        }
        for Definition { name, value, .. } in &reader.known {
            match value {
                Some(value) => self.predefine_one(&format!("{name} {value}"), Certainty::Sure),
                None => {
                    let symbol = self.symbols.intern(name.as_bytes());
                    *self.name(symbol) = Name { certainty: Certainty::Sure, ..Name::default() };
                }
            }
        }
    }

    fn predefine_one(&mut self, text: &str, certainty: Certainty) {
        let tokens = self.tokens_of(text, self.place);
        if let Some((symbol, definition)) = self.parse_macro(&tokens) {
            let (definition, is_guess) = (Some(definition), certainty != Certainty::Sure);
            *self.name(symbol) = Name { definition, certainty, is_guess, ..Name::default() };
        }
    }

    /// What was found, and the extensions whose lack led to `#error`.
    pub(crate) fn finish(mut self) -> (Source, Vec<String>) {
        let mentions = |words: &[&str]| {
            self.source.files.iter().any(|file| {
                let text = String::from_utf8_lossy(&file.text.bytes);
                words.iter().any(|word| text.contains(word))
            })
        };
        let mentions_clock = mentions(&CLOCKS);
        self.source.macros_choose_inputs |= mentions_clock || mentions(&["__has_include"]);
        self.source.uses_clock |= self.has_doubted && mentions_clock;
        (self.source, if self.is_stopped { Vec::new() } else { self.needed })
    }
}
