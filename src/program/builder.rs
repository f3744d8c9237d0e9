//! Programs from several parts.

use super::compile::compile;
use super::define::{Definition, MacroValue};
use super::options::Options;
use super::unit::{Unit, refuse_nul};
use crate::spec::Version;
use crate::{Context, Error, Program, Result};
use std::fmt;
use std::sync::Arc;

/// Describes a [`Program`]: its sources, headers, macros and options, and what it is linked with.
///
/// It belongs to no context. [`build`](Self::build) it, or give it to an environment's
/// `program_from` to have it cached. A mistake in any part is reported then.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// let common = Program::builder()
///     .header("real.h", "typedef REAL real; real scaled(real x);")
///     .define("REAL", "float")
///     .language(Version::new(1, 2, 0));
/// let library = common
///     .clone()
///     .source("#include \"real.h\"\n real scaled(real x) { return x * FACTOR; }")
///     .define("FACTOR", 0.5_f32);
/// let program = common
///     .source("#include \"real.h\"\n kernel void scale(global real* x) { *x = scaled(*x); }")
///     .link(library)
///     .build(&context)?;
/// assert_eq!(program.kernel_names()?, ["scale"]);
/// # Ok::<(), Error>(())
/// ```
///
/// Logs count lines from the start of each source, which they call `source 2` and so on.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ProgramBuilder {
    sources: Vec<String>,
    headers: Vec<(String, String)>,
    /// Each macro's whole name and its value, in the order of the names without parameters.
    definitions: Vec<(String, String)>,
    language: Option<Version>,
    options: Vec<String>,
    linked: Vec<ProgramBuilder>,
    compiled: Vec<Compiled>,
}

/// Compiled code that is not yet linked, for any number of programs of its context: see
/// [`ProgramBuilder::compile`]. Clones refer to the same code.
#[derive(Clone)]
pub struct Compiled(Vec<Arc<Unit>>);

impl Program {
    /// Starts a program that needs more than [`from_source`](Self::from_source) takes.
    pub fn builder() -> ProgramBuilder {
        ProgramBuilder::default()
    }
}

impl ProgramBuilder {
    /// Adds OpenCL C after the sources so far. They are compiled as one text.
    pub fn source(mut self, text: impl Into<String>) -> Self {
        self.sources.push(text.into());
        self
    }

    /// Gives the text for `#include "name"`. The name is a relative path with `/`, such as
    /// `math/real.h`. It needs OpenCL 1.2.
    ///
    /// Include it with quotes, since rusticl and Oclgrind do not find it in angle brackets.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        let header = (name.into(), text.into());
        match super::snapshot::place_among(&self.headers, &header.0) {
            Ok(at) => self.headers[at] = header,
            Err(at) => self.headers.insert(at, header),
        }
        self
    }

    /// Defines a macro, in place of any earlier definition. `name` may have parameters, as in
    /// `"SQUARE(x)"`. Spaces and quotes in the value need no escaping, on any driver.
    ///
    /// The value is an integer, a float (`2.0_f32` becomes `2.0f`), a `bool`, or OpenCL C as a string. A
    /// string is refused if it has a line break, an open quote or comment, or a final backslash.
    pub fn define(mut self, name: &str, value: impl MacroValue) -> Self {
        fn bare(name: &str) -> &str {
            name.split('(').next().unwrap_or(name)
        }
        let definition = (name.to_owned(), value.spell());
        match self.definitions.binary_search_by_key(&bare(name), |(known, _)| bare(known)) {
            Ok(at) => self.definitions[at] = definition,
            Err(at) => self.definitions.insert(at, definition),
        }
        self
    }

    /// The version of OpenCL C. `-cl-std` in C.
    pub fn language(self, version: Version) -> Self {
        Self { language: Some(version), ..self }
    }

    /// Adds options for the compiler, as [`Program::from_source`] takes them. The linker gets none.
    pub fn options(mut self, options: impl Into<String>) -> Self {
        self.options.push(options.into());
        self
    }

    /// Links with `other`, which is compiled by itself, with its own headers, macros and options.
    /// On a cache hit, neither is compiled. It needs OpenCL 1.2.
    ///
    /// A function or a constant that two units define must be `static`, or the link fails. Rusticl takes
    /// the first definition instead, and Oclgrind ends the process.
    #[doc(alias = "clLinkProgram")]
    pub fn link(mut self, mut other: ProgramBuilder) -> Self {
        self.compiled.append(&mut other.compiled);
        self.linked.append(&mut other.linked);
        self.linked.push(other);
        self
    }

    /// Links with code that is already compiled.
    pub fn link_compiled(mut self, compiled: &Compiled) -> Self {
        self.compiled.push(compiled.clone());
        self
    }

    /// Compiles for every device of `context`, and does not link. It needs OpenCL 1.2.
    #[doc(alias = "clCompileProgram")]
    pub fn compile(&self, context: &Context) -> Result<Compiled> {
        let units = self.units()?;
        units
            .iter()
            .filter(|unit| !unit.is_compiled())
            .try_for_each(|unit| compile(context, unit))?;
        Ok(Compiled(units))
    }

    /// Compiles and links for every device of `context`.
    ///
    /// # Errors
    /// [`Build`](crate::ErrorKind::Build) shows the compiler's or the linker's log.
    pub fn build(&self, context: &Context) -> Result<Program> {
        Program::from_units(context, context.members(), &self.units()?)
    }

    pub(crate) fn units(&self) -> Result<Vec<Arc<Unit>>> {
        let builders = [self].into_iter().chain(&self.linked).filter(|it| !it.sources.is_empty());
        let mut units = builders.map(Self::own_unit).collect::<Result<Vec<_>>>()?;
        for unit in self.compiled.iter().flat_map(|compiled| &compiled.0) {
            // Two libraries may bring the same third.
            if !units.iter().any(|known| Arc::ptr_eq(known, unit)) {
                units.push(Arc::clone(unit));
            }
        }
        if units.is_empty() { Err(Error::invalid("the program has no source")) } else { Ok(units) }
    }

    fn own_unit(&self) -> Result<Arc<Unit>> {
        // An option that lacks its value must not take the next part for it.
        self.options.iter().try_for_each(|part| Options::parse(part).map(drop))?;
        let (mut text, mut options) = (String::new(), self.options.join(" "));
        if let Some(version) = self.language {
            options += &format!(" -cl-std=CL{}.{}", version.major(), version.minor());
        }
        for (name, value) in &self.definitions {
            match Definition::new(name, value)? {
                Definition::Option(option) => options += &option,
                Definition::Line(line) => text += &line,
            }
        }
        for (number, source) in (1..).zip(&self.sources) {
            refuse_nul(&format!("source {number}"), source)?;
            if !text.is_empty() {
                // The blank line ends a last line that has a backslash.
                text += &format!("\n\n#line 1 \"source {number}\"\n");
            }
            text += source.strip_prefix('\u{feff}').unwrap_or(source);
        }
        for (name, text) in &self.headers {
            check_header_name(name)?;
            refuse_nul(&format!("the header {name}"), text)?;
        }
        Unit::new(&text, &options, self.headers.clone())
    }
}

/// Drivers write headers to a folder, under these names.
fn check_header_name(name: &str) -> Result<()> {
    let is_odd = |it: char| it.is_control() || "\\\":<>".contains(it);
    if name.contains(is_odd) || name.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(Error::invalid(format!(
            "{name:?} cannot name a header: expected a relative path such as \"math/real.h\""
        )));
    }
    Ok(())
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let objects = Vec::from_iter(self.0.iter().filter_map(|unit| unit.compiled.get()));
        f.debug_tuple("Compiled").field(&objects).finish()
    }
}
