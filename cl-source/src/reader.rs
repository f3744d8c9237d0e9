//! The way in: what is known of the compiler, and the run through all stages.

use crate::preprocessor::Preprocessor;
use crate::{Definition, Files, Options, Source, declarations};
use std::path::Path;

/// How often a source is read again with more extensions, to get past an `#error`.
const RETRIES: usize = 4;

/// Reads sources as a compiler with these options would.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    pub(crate) options: &'a Options,
    pub(crate) pointer_bytes: u64,
    pub(crate) known: Vec<Definition>,
    /// Extensions without which the source reaches `#error`.
    pub(crate) needed: Vec<String>,
}

impl<'a> Reader<'a> {
    /// For a typical 64-bit device with `double`.
    pub fn new(options: &'a Options) -> Self {
        Self { options, pointer_bytes: 8, known: Vec::new(), needed: Vec::new() }
    }

    /// The width of pointers and `size_t`: 32, or else 64.
    pub fn address_bits(mut self, bits: u32) -> Self {
        self.pointer_bytes = if bits == 32 { 4 } else { 8 };
        self
    }

    /// Says that the compiler surely has this macro, or surely lacks it.
    pub fn predefined(mut self, definition: Definition) -> Self {
        self.known.push(definition);
        self
    }

    /// Reads `text`, which is the file at `path`. Without a path it is a string that a driver is
    /// given, whose includes may also be found in the working folder.
    pub fn read(&self, path: Option<&Path>, text: &[u8], files: &mut dyn Files) -> Source {
        self.until_no_error(|reader| {
            declarations::parse(Preprocessor::new(reader, path, text, files), self.pointer_bytes)
        })
    }

    /// Calls `read` again while it gives extensions whose lack led to `#error`.
    pub(crate) fn until_no_error<T>(&self, mut read: impl FnMut(&Self) -> (T, Vec<String>)) -> T {
        let (mut reader, mut retries) = (self.clone(), 0);
        loop {
            let (found, needed) = read(&reader);
            if needed.is_empty() || retries == RETRIES {
                return found;
            }
            reader.needed.extend(needed);
            retries += 1;
        }
    }
}
