//! What `CL_INFO_TRACE` shows of a build.

use super::unit::Units;
use crate::trace::{self, Object, Work};
use crate::{Program, Result};

/// The making of a program from so many bytes of source, SPIR-V or binary.
pub(super) struct Step<'a> {
    name: &'static str,
    bytes: usize,
    options: Vec<&'a str>,
    /// The driver may be asked for a program's kernels only if it is executable.
    is_executable: bool,
}

impl<'a> Step<'a> {
    pub(super) fn new(name: &'static str, bytes: usize, options: &'a str) -> Self {
        Self { name, bytes, options: vec![options], is_executable: true }
    }

    pub(super) fn build(units: &'a Units) -> Self {
        Self {
            name: "build",
            bytes: units.iter().map(|unit| unit.source.len()).sum(),
            options: units.iter().map(|unit| unit.given_options()).collect(),
            is_executable: true,
        }
    }

    pub(super) fn compile(units: &'a Units) -> Self {
        Self { name: "compile", is_executable: false, ..Self::build(units) }
    }

    pub(super) fn run(self, make: impl FnOnce() -> Result<Program>) -> Result<Program> {
        trace::call(make, |made| self.describe(made))
    }

    fn describe(&self, made: &Result<Program>) -> Work {
        let details = Object::new().number("bytes", self.bytes as u64);
        let details = details.text("options", self.options.join(" ").trim());
        let details = match made {
            Ok(program) if self.is_executable => {
                details.text("kernels", &program.kernel_names().unwrap_or_default().join(", "))
            }
            Ok(_) => details,
            Err(error) => details.text("error", error.to_string().lines().next().unwrap_or("")),
        };
        Work { category: "build", name: self.name.to_owned(), details }
    }
}
