//! What the macro leaves in the user's program.

use crate::quirks::packed::misreads_packed_structs;
use crate::{Context, Error};

/// What the macro keeps of a file.
pub struct Embedded {
    /// What messages call the source.
    pub path: &'static str,
    /// The source with its headers inside, and then the guard.
    pub text: &'static str,
    /// The offset of the `#line` before the guard.
    pub guard_start: usize,
    /// The line of the text at which the guard starts.
    pub guard_line: u32,
    /// The same checks for a compiler that lacks GNU C's built-ins, or has macros for types' names.
    pub plain_guard: &'static str,
    /// Those that the macro was given and did not carry out.
    pub options: &'static str,
    /// The names that `#line` gives.
    pub files: &'static [&'static str],
    /// A line of the text, and the file and the line that it and those after it come from.
    pub stretches: &'static [(u32, usize, u32)],
    /// An offset in the text, and the name of the header that goes there at run time.
    pub gaps: &'static [(usize, &'static str)],
    /// The macros that chose which headers were embedded.
    pub header_macros: &'static [&'static str],
    /// In the order of the methods.
    pub kernels: &'static [Signature],
}

/// A kernel as the macro saw it.
pub struct Signature {
    /// Its name.
    pub name: &'static str,
    /// The name and the type of each.
    pub parameters: &'static [(&'static str, &'static str)],
    /// The first parameter that is a packed struct.
    pub packed: Option<usize>,
    /// No macro of a device's own can change its parameters.
    pub is_sure: bool,
    /// Its methods are safe.
    pub is_checked: bool,
}

impl Signature {
    pub(super) fn refusal(&self, context: &Context) -> Option<Error> {
        let (name, ty) = self.parameters.get(self.packed?)?;
        misreads_packed_structs(context.driver()).then(|| {
            Error::unsupported(format!(
                "kernel `{}`: this driver misreads the packed struct `{ty}` when it is passed by \
                 value, as `{name}` is: pass it in a buffer",
                self.name
            ))
        })
    }
}
