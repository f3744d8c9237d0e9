//! Build options, checked for what crashes compilers.

use super::includes::{reads_clock, reads_files};
use crate::loader::Quirk;
use crate::{Device, Error, Result};
use std::ffi::CString;
use std::hash::{BuildHasher, RandomState};

/// Makes a driver keep the names and types of parameters.
const DESCRIBE: &str = "-cl-kernel-arg-info";
/// The options whose value is the next word, to every compiler that is built on Clang.
const TAKE_A_VALUE: &str = "-D -I -U -x -idirafter -imacros -include -iquote -isystem -mllvm";
/// Those that only some compilers know.
const VENDORS_TAKE_A_VALUE: &str = "-s -Xclang -Xlinker -Xpreprocessor -igc_opts -target";
/// How the vendors' own options start. Any may have a value, as in `-cl-nv-maxrregcount 32`.
const VENDORS: &str = "-cl-amd- -cl-arm- -cl-img- -cl-intel- -cl-nv- -cl-qcom- -nv- -qcom- -ze-";

pub(super) struct Options<'a> {
    /// As the user wrote them.
    pub(super) given: &'a str,
    pub(super) for_driver: CString,
}

impl<'a> Options<'a> {
    pub(super) fn new(given: &'a str, devices: &[Device]) -> Result<Self> {
        Self::adding(given, devices, &[])
    }

    /// For compiling `source`. With `describe`, the driver is also asked to keep what it knows of parameters.
    pub(super) fn for_source(
        source: &str,
        given: &'a str,
        devices: &[Device],
        describe: bool,
    ) -> Result<Self> {
        // Any driver's own cache may overlook the time.
        let varies = reads_clock(source)
            || reads_clock(given)
            || have(devices, Quirk::OwnCacheOverlooksHeaders) && reads_files(source, given);
        let unique =
            varies.then(|| format!("-DCL_INFO_BUILD_{:x}", RandomState::new().hash_one(())));
        let added: Vec<&str> =
            unique.as_deref().into_iter().chain(describe.then_some(DESCRIBE)).collect();
        Self::adding(given, devices, &added)
    }

    fn adding(given: &'a str, devices: &[Device], added: &[&str]) -> Result<Self> {
        let words = words(given)?;
        let mut checked = with_values(&words, have(devices, Quirk::StrayOptionCrashes))?;
        if let Some(word) = words.iter().find(|word| splits_at_quotes(word))
            && let Some(device) = devices.first()
            && device.driver().has(Quirk::OptionsAreSplitAtQuotes)
        {
            let driver = device.driver().name();
            let message = format!("{driver} cannot take the quotes inside `{word}`: use #define");
            return Err(Error::unsupported(message));
        }
        checked.extend(added.iter().map(|word| (*word).to_owned()));
        // Some drivers split only at spaces.
        let for_driver = CString::new(checked.join(" "))
            .map_err(|_| Error::invalid("the build options have a NUL character"))?;
        Ok(Self { given: given.trim(), for_driver })
    }
}

/// Each option with its value. A compiler takes any other word for a second input file, and some
/// crash. So with `join`, a value that the compiler may not expect becomes part of its option.
fn with_values(words: &[&str], join: bool) -> Result<Vec<String>> {
    let is_option =
        |word: &str| word.trim_matches('"').strip_prefix('-').is_some_and(|name| !name.is_empty());
    let (mut options, mut rest) = (Vec::new(), words.iter().copied().peekable());
    while let Some(word) = rest.next() {
        let is_in = |list: &str| list.split(' ').any(|listed| listed == word);
        let value = if is_in(TAKE_A_VALUE) || is_in(VENDORS_TAKE_A_VALUE) {
            let lacking = || Error::invalid(format!("the build option {word} needs a value"));
            Some(rest.next().ok_or_else(lacking)?)
        } else if VENDORS.split(' ').any(|start| word.starts_with(start)) && !word.contains('=') {
            rest.next_if(|next| !next.trim_matches('"').starts_with('-'))
        } else if is_option(word) {
            None
        } else {
            return Err(Error::invalid(format!(
                "`{word}` in the build options is no option, nor the value of one"
            )));
        };
        let between = if join && !is_in(TAKE_A_VALUE) { '=' } else { ' ' };
        options
            .push(value.map_or_else(|| word.to_owned(), |value| format!("{word}{between}{value}")));
    }
    Ok(options)
}

fn have(devices: &[Device], quirk: Quirk) -> bool {
    devices.iter().any(|device| device.driver().has(quirk))
}

fn splits_at_quotes(word: &str) -> bool {
    let inside = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
    inside
        .unwrap_or(word.strip_prefix("-I").map_or(word, |path| path.trim_matches('"')))
        .contains('"')
}

/// The words of `options`. Quotes keep a word together, and stay in it.
fn words(options: &str) -> Result<Vec<&str>> {
    let (mut quoted, mut escaped) = (false, false);
    let between_words = |character: char| {
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\';
        !quoted && character.is_whitespace()
    };
    let words = options.split(between_words).filter(|word| !word.is_empty()).collect();
    if quoted {
        Err(Error::invalid("the build options have a quote that is not closed"))
    } else {
        Ok(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendors_option_keeps_its_value() {
        let given = words("-cl-nv-maxrregcount 32 -cl-nv-verbose -D A -s k.cl").unwrap();
        let [apart, joined] = [false, true].map(|join| with_values(&given, join).unwrap());
        assert_eq!(apart, ["-cl-nv-maxrregcount 32", "-cl-nv-verbose", "-D A", "-s k.cl"]);
        assert_eq!(joined, ["-cl-nv-maxrregcount=32", "-cl-nv-verbose", "-D A", "-s=k.cl"]);
    }
}
