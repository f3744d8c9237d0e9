//! Build options, checked for what crashes compilers.

use crate::loader::Driver;
use crate::quirks::Quirk;
use crate::{Error, Result};
use std::ffi::CString;

/// The options that only some compilers know, and whose value is the next word.
const VENDORS_OPTIONS: &str = "-s -Xclang -Xlinker -Xpreprocessor -igc_opts -target";
/// How the vendors' own options start. Any may have a value, as in `-cl-nv-maxrregcount 32`.
const VENDORS: &str = "-cl-amd- -cl-arm- -cl-img- -cl-intel- -cl-nv- -cl-qcom- -nv- -qcom- -ze-";
/// Holds such an option and its value together as one word. No option can contain it.
const GLUE: &str = "\0";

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

    /// The text that `driver` is given, with `added` at its end.
    pub(crate) fn for_driver(&self, driver: &Driver, added: &[&str]) -> Result<CString> {
        let words = self.parsed.words.iter().map(String::as_str);
        if driver.has(Quirk::OptionsAreSplitAtQuotes)
            && let Some(word) = words.clone().find(|word| splits_at_quotes(word))
        {
            let (driver, word) = (driver.name(), word.replace(GLUE, " "));
            let message = format!("{driver} cannot take the quotes inside `{word}`: use #define");
            return Err(Error::unsupported(message));
        }
        // To a compiler that does not know the option, its value would be a stray word.
        let joins = driver.has_any([Quirk::StrayOptionCrashes, Quirk::OptionValueNeedsEqualsSign]);
        let between = if joins { "=" } else { " " };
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

fn splits_at_quotes(word: &str) -> bool {
    let inside = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
    inside
        .unwrap_or(word.strip_prefix("-I").map_or(word, |path| path.trim_matches('"')))
        .contains('"')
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
