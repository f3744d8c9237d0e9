//! Building an embedded file, and making its kernels.

use super::bodies::Holder;
use super::explain;
use crate::environment::ProgramCache;
use crate::kernel::names::RENAMED;
use crate::quirks::packed::misreads_packed_structs;
use crate::{Context, Environment, Error, ErrorKind, Kernel, Program, Result};
use cl_source::Options;
use sealed::Build;
use std::fmt;
use std::sync::Arc;

/// What builds a module's kernels: an [`Environment`] or a [`ProgramCache`], which keep the program
/// for the next time, or a [`Context`], which builds for all its devices. A reference or an `Arc`
/// to one serves too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot build kernels",
    note = "pass `&Environment`, `&ProgramCache` or `&Context`"
)]
pub trait Compiler: Build {}

mod sealed {
    use super::*;

    pub trait Build {
        fn build(&self, source: &str, options: &str) -> Result<Program>;

        fn own_context(&self) -> &Context;
    }
}

macro_rules! compilers {
    ($($type:ty $(where $inner:ident)?: $build:path, $context:expr;)*) => {$(
        impl$(<$inner: Compiler>)? Compiler for $type {}

        impl$(<$inner: Compiler>)? Build for $type {
            fn build(&self, source: &str, options: &str) -> Result<Program> {
                $build(self, source, options)
            }

            fn own_context(&self) -> &Context {
                let context: fn(&Self) -> &Context = $context;
                context(self)
            }
        }
    )*};
}

compilers! {
    Environment: Environment::program, Environment::context;
    ProgramCache: ProgramCache::program, |cache| cache.place().0;
    Context: Program::from_source, |context| context;
    &T where T: T::build, |shared| T::own_context(shared);
    Arc<T> where T: T::build, |shared| T::own_context(shared);
}

/// What the macro keeps of a file.
pub struct Embedded {
    /// As the macro was given it.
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
    /// The macros that chose which headers were embedded.
    pub header_macros: &'static [&'static str],
    /// In the order of the methods.
    pub kernels: &'static [Signature],
}

impl Embedded {
    /// The text with the plain guard in place of the usual one. It leaves the driver's macros alone,
    /// but not those of `options`.
    fn with_plain_guard(&self, options: &Options) -> String {
        let (source, guard) = self.text.split_at(self.guard_start);
        let is_option = |name: &str| options.definitions.iter().any(|it| it.macro_name() == name);
        let is_kept = |line: &&str| {
            line.starts_with("#line ")
                || line.trim_end().strip_prefix("#undef ").is_some_and(is_option)
        };
        let start: String = guard.split_inclusive('\n').filter(is_kept).collect();
        [source, &start, self.plain_guard].concat()
    }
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
}

/// The inside of a generated `Kernels`.
pub struct Module {
    file: &'static Embedded,
    program: Program,
    /// A kernel that this driver cannot make, or would run wrongly, does not keep the others from running.
    kernels: Box<[Result<Kernel>]>,
}

impl Module {
    /// Builds `file`, and fails unless the driver sees in it what the macro saw.
    pub fn new(compiler: &dyn Compiler, file: &'static Embedded, options: &str) -> Result<Self> {
        let options = format!("{} {options}", file.options);
        let (options, context) = (options.trim(), compiler.own_context());
        let parsed = Options::parse(options).map_err(Error::invalid)?;
        let mut defined = parsed.definitions.iter().map(|definition| definition.macro_name());
        if let Some(name) = defined.find(|name| file.header_macros.contains(name)) {
            let path = file.path;
            return Err(Error::invalid(format!(
                "`{name}` chose which headers of {path} were embedded: give it to `kernels!` instead"
            )));
        }
        let build = explain::Build { file, options, parsed: &parsed, context };
        let program = compiler.build(file.text, options).or_else(|error| {
            if error.build_log().is_none_or(|log| file.blames_source(log)) {
                return Err(build.failure(error, file.text));
            }
            // The fault may be the compiler's. The plain guard makes the same checks.
            let text = file.with_plain_guard(&parsed);
            (compiler.build(&text, options))
                .map_err(|second| build.clearer_failure((error, file.text), (second, &text)))
        })?;
        let mut kernels = Vec::with_capacity(file.kernels.len());
        for signature in file.kernels {
            let renamed = || program.kernel(&format!("{RENAMED}{}", signature.name)).ok();
            kernels.push(
                match program.kernel(signature.name).or_else(|error| renamed().ok_or(error)) {
                    Ok(mut kernel) => {
                        build.check_order(signature, &kernel)?;
                        kernel.declare(signature.parameters);
                        signature.refusal(context).map_or(Ok(kernel), Err)
                    }
                    Err(error) if error.kind() == ErrorKind::InvalidArgument => {
                        return Err(build.missing(signature));
                    }
                    failed => failed,
                },
            );
        }
        Ok(Self { file, program, kernels: kernels.into() })
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The kernel with this index among the signatures, and `arguments`.
    #[inline]
    pub fn bound<A>(&self, index: usize, arguments: A) -> Result<(&Kernel, A)> {
        Ok((self.kernels[index].as_ref().map_err(Error::clone)?, arguments))
    }

    /// A copy of that kernel, to hold arguments.
    pub fn holder<H: Holder>(&self, index: usize) -> Result<H> {
        self.bound(index, ())?.0.try_clone().map(H::new)
    }
}

impl Signature {
    fn refusal(&self, context: &Context) -> Option<Error> {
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

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file.path)
    }
}
