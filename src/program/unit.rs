//! What a program is made from.

use super::options::Options;
use super::outside::{self, OptionVariables};
use super::reading::Reading;
use crate::{Device, Error, Program, Result};
use std::sync::{Arc, OnceLock};

/// One run of the compiler.
pub(crate) struct Unit {
    pub(crate) source: String,
    pub(crate) options: Options,
    /// The names that include them, in order, and their texts.
    pub(crate) headers: Vec<(String, String)>,
    /// As they were when it was made.
    pub(crate) variables: OptionVariables,
    /// The quick test's answer.
    pub(crate) may_read_files: bool,
    /// What the driver made of it, if it was compiled ahead of the program.
    pub(crate) compiled: OnceLock<Program>,
    reading: OnceLock<Reading>,
}

/// The units of one program.
pub(crate) type Units = [Arc<Unit>];

impl Unit {
    pub(crate) fn new(
        source: String,
        options: &str,
        headers: Vec<(String, String)>,
    ) -> Result<Arc<Self>> {
        refuse_nul("the source", &source)?;
        let options = Options::parse(options)?;
        let may_read_files = outside::may_include(&source)
            || options.parsed.words.iter().any(|word| outside::names_a_file(word));
        let (variables, (compiled, reading)) = (outside::option_variables(), Default::default());
        Ok(Arc::new(Self {
            source,
            options,
            headers,
            variables,
            may_read_files,
            compiled,
            reading,
        }))
    }

    /// A source string with its options, as the only unit of a program.
    pub(crate) fn alone(source: &str, options: &str) -> Result<[Arc<Self>; 1]> {
        Ok([Self::new(source.to_owned(), options, Vec::new())?])
    }

    pub(crate) fn given_options(&self) -> &str {
        &self.options.given
    }

    pub(crate) fn is_compiled(&self) -> bool {
        self.compiled.get().is_some()
    }

    /// The quick test's answer.
    pub(crate) fn names_the_clock(&self) -> bool {
        let variables = self.variables.iter().map(|(_, value)| value);
        [&self.source, &self.options.given]
            .into_iter()
            .chain(variables)
            .any(|text| outside::names_the_clock(text))
    }

    /// What the preprocessor finds. The first call reads the files, so a unit that may include any
    /// is read before it is compiled.
    pub(crate) fn reading(&self, devices: &[Device]) -> &Reading {
        self.reading.get_or_init(|| Reading::new(self, devices))
    }

    /// Its reading, unless files and the clock surely play no part.
    pub(crate) fn outside_reading(&self, devices: &[Device]) -> Option<&Reading> {
        let may_paste =
            || outside::may_paste(&self.source) || outside::may_paste(&self.options.given);
        (self.may_read_files || self.names_the_clock() || may_paste())
            .then(|| self.reading(devices))
    }
}

/// The one unit that needs no separate link, if the program is such.
pub(crate) fn single(units: &Units) -> Option<&Unit> {
    match units {
        [unit] if unit.headers.is_empty() && !unit.is_compiled() => Some(unit),
        _ => None,
    }
}

pub(crate) fn refuse_nul(what: &str, text: &str) -> Result<()> {
    let Some((before, _)) = text.split_once('\0') else { return Ok(()) };
    let line = before.matches('\n').count() + 1;
    Err(Error::invalid(format!("{what} has a NUL character on line {line}")))
}
