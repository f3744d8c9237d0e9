//! Build options, checked for what crashes compilers.

use super::includes::reads_files;
use crate::loader::Quirk;
use crate::{Device, Error, Result};
use std::ffi::CString;
use std::hash::{BuildHasher, RandomState};

/// Makes a driver keep the names and types of parameters.
const DESCRIBE: &str = "-cl-kernel-arg-info";
/// The options whose value is the next word.
const TAKE_A_VALUE: [&str; 9] =
    ["-D", "-I", "-U", "-s", "-x", "-include", "-isystem", "-mllvm", "-Xclang"];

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
        let unique = (have(devices, Quirk::OwnCacheOverlooksHeaders) && reads_files(source, given))
            .then(|| format!("-DCL_INFO_BUILD_{:x}", RandomState::new().hash_one(())));
        let added: Vec<&str> =
            unique.as_deref().into_iter().chain(describe.then_some(DESCRIBE)).collect();
        Self::adding(given, devices, &added)
    }

    fn adding(given: &'a str, devices: &[Device], added: &[&str]) -> Result<Self> {
        let mut words = words(given)?;
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            if TAKE_A_VALUE.contains(word) {
                rest.next().ok_or_else(|| {
                    Error::invalid(format!("the build option {word} needs a value"))
                })?;
            } else if word.trim_matches('"').strip_prefix('-').is_none_or(str::is_empty) {
                // A compiler takes it for a second input file, and Oclgrind and rusticl crash.
                return Err(Error::invalid(format!(
                    "`{word}` in the build options is no option, nor the value of one"
                )));
            }
        }
        if let Some(word) = words.iter().find(|word| splits_at_quotes(word))
            && let Some(device) = devices.first()
            && device.driver().has(Quirk::OptionsAreSplitAtQuotes)
        {
            let driver = device.driver().name();
            let message = format!("{driver} cannot take the quotes inside `{word}`: use #define");
            return Err(Error::unsupported(message));
        }
        words.extend(added);
        // Some drivers split only at spaces.
        let for_driver = CString::new(words.join(" "))
            .map_err(|_| Error::invalid("the build options have a NUL character"))?;
        Ok(Self { given: given.trim(), for_driver })
    }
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
