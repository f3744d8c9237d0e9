//! Build options, checked for what crashes compilers.

use crate::loader::Driver;
use crate::quirks::compiler;
use crate::{Error, Result};
use std::ffi::CString;

/// The options that only some compilers know, and whose value is the next word.
const VENDORS_OPTIONS: &str = "-s -Xclang -Xlinker -Xpreprocessor -igc_opts -target";
/// How the vendors' own options start. Any may have a value, as in `-cl-nv-maxrregcount 32`.
const VENDORS: &str = "-cl-amd- -cl-arm- -cl-img- -cl-intel- -cl-nv- -cl-qcom- -nv- -qcom- -ze-";
/// Holds such an option and its value together as one word. No option can contain it.
const GLUE: &str = "\0";

#[derive(Clone)]
pub(crate) struct Options {
    /// As the user wrote them.
    pub(crate) given: String,
    pub(crate) parsed: cl_source::Options,
}

impl Options {
    pub(crate) fn parse(given: &str) -> Result<Self> {
        if given.contains('\0') {
            return Err(Error::invalid("the build options have a NUL character"));
        }
        let parsed = cl_source::Options::parse(&glued(given));
        let parsed = parsed.map_err(|why| Error::invalid(why.replace(GLUE, " ")))?;
        Ok(Self { given: given.to_owned(), parsed })
    }

    /// Only the options that can change a driver's own macros.
    pub(crate) fn without_macros_and_headers(&self) -> Self {
        let words = self.parsed.other_words.clone();
        Self { given: String::new(), parsed: cl_source::Options { words, ..Default::default() } }
    }

    /// The text that `driver` is given, with `added` at its end.
    pub(crate) fn for_driver(&self, driver: &Driver, added: &[&str]) -> Result<CString> {
        let words = self.parsed.words.iter().map(String::as_str);
        for word in words.clone() {
            compiler::check_option(driver, &word.replace(GLUE, " "))?;
        }
        let between = compiler::option_value_separator(driver);
        // Some drivers split only at spaces.
        let text = Vec::from_iter(words.chain(added.iter().copied())).join(" ");
        CString::new(text.replace(GLUE, between)).map_err(|error| Error::invalid(error.to_string()))
    }
}

/// `given` with [`GLUE`] for the space between each vendor's option and its value.
fn glued(given: &str) -> String {
    let (mut text, mut awaits_value) = (String::new(), false);
    for piece in given.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end().trim_matches('"');
        if awaits_value && !word.is_empty() && !word.starts_with('-') {
            text.truncate(text.trim_end().len());
            text += GLUE;
        }
        text += piece;
        let is_vendors = VENDORS.split(' ').any(|start| word.starts_with(start));
        awaits_value = awaits_value && piece.trim_end().is_empty()
            || is_vendors && !word.contains('=')
            || VENDORS_OPTIONS.split(' ').any(|option| option == word);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_option_keeps_its_value() {
        let given = "-cl-nv-maxrregcount \n 32 -cl-nv-verbose -D A -s k.cl -ze-new 1";
        let words = Options::parse(given).unwrap().parsed.words.join("|").replace(GLUE, " ");
        assert_eq!(words, "-cl-nv-maxrregcount 32|-cl-nv-verbose|-D|A|-s k.cl|-ze-new 1");
    }
}
