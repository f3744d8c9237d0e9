//! What a program is made from.

use super::options::Options;
use super::outside::{self, OptionVariables};
use super::reading::Reading;
use crate::{Context, Device, Error, Program, Result};
use std::sync::{Arc, OnceLock};

/// One run of the compiler.
pub(crate) struct Unit {
    pub(crate) source: Arc<str>,
    pub(crate) options: Options,
    /// The name and the text of each header from memory, sorted by name.
    pub(crate) headers: Vec<(String, String)>,
    /// The option variables, as they were when the unit was made.
    pub(crate) variables: OptionVariables,
    /// False only if it surely reads none.
    pub(crate) may_read_files: bool,
    /// What the driver made of it, if it was compiled ahead of the program.
    pub(crate) compiled: OnceLock<Program>,
    reading: OnceLock<Reading>,
}

/// The units of one program.
pub(crate) type Units = [Arc<Unit>];

impl Unit {
    pub(crate) fn new(
        source: &str,
        options: &str,
        headers: Vec<(String, String)>,
    ) -> Result<Arc<Self>> {
        refuse_nul("the source", source)?;
        let options = Options::parse(options)?;
        let may_read_files = outside::may_include(source)
            || options.parsed.words.iter().any(|word| outside::names_a_file(word));
        Ok(Arc::new(Self {
            source: source.into(),
            options,
            headers,
            variables: outside::option_variables(),
            may_read_files,
            compiled: OnceLock::new(),
            reading: OnceLock::new(),
        }))
    }

    /// A copy that has been neither read nor compiled. It shares the text of `like`, if that is the same.
    #[cfg(feature = "environment")]
    pub(crate) fn fresh_copy(&self, like: Option<&Self>) -> Arc<Self> {
        Arc::new(Self {
            source: like.filter(|it| it.source == self.source).unwrap_or(self).source.clone(),
            options: self.options.clone(),
            headers: self.headers.clone(),
            variables: self.variables.clone(),
            may_read_files: self.may_read_files,
            compiled: OnceLock::new(),
            reading: OnceLock::new(),
        })
    }

    /// A source string with its options, as the only unit of a program.
    pub(crate) fn alone(source: &str, options: &str) -> Result<[Arc<Self>; 1]> {
        Ok([Self::new(source, options, Vec::new())?])
    }

    pub(crate) fn given_options(&self) -> &str {
        &self.options.given
    }

    pub(crate) fn is_compiled(&self) -> bool {
        self.compiled.get().is_some()
    }

    /// Whether the source, the options or a variable has `__TIME__` or its like anywhere.
    pub(crate) fn names_the_clock(&self) -> bool {
        let variables = self.variables.iter().map(|(_, value)| value.as_str());
        [&*self.source, &self.options.given]
            .into_iter()
            .chain(variables)
            .any(outside::names_the_clock)
    }

    /// What our preprocessor has found, if it has been run.
    pub(crate) fn earlier_reading(&self) -> Option<&Reading> {
        self.reading.get()
    }

    /// What our preprocessor finds. The first call reads the files, so a build makes it beforehand.
    pub(crate) fn reading(&self, context: &Context, devices: &[Device]) -> &Reading {
        self.reading.get_or_init(|| Reading::new(self, context, devices))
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
