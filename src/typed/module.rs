//! Building an embedded file, and making its kernels.

use super::embedded::Embedded;
use super::text::Text;
use super::{Compiler, explain};
use crate::checked::Builder;
use crate::kernel::names::RENAMED;
use crate::{CheckedKernel, CheckedProgram, Error, ErrorKind, Kernel, Program, Result};
use cl_source::Options;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The inside of a generated `Kernels`.
#[derive(Clone)]
pub struct Module(Arc<Inner>);

struct Inner {
    text: Text,
    options: String,
    builder: Builder,
    /// The one that `new` built or loaded: the original, or else the proven build.
    first_program: Program,
    original: OnceLock<Original>,
    checked: Result<CheckedProgram>,
    /// One for each signature, made when it is first used.
    checked_kernels: Box<[OnceLock<CheckedKernel>]>,
}

/// The source as it is written.
struct Original {
    program: Program,
    /// A kernel that this driver cannot make, or would run wrongly, does not keep the others from running.
    kernels: Box<[Result<Kernel>]>,
}

impl Original {
    /// Fails unless the driver sees in `text` what the macro saw.
    fn new(builder: &Builder, text: &Text, options: &str) -> Result<Self> {
        let file = text.file;
        let (parsed, context) =
            (Options::parse(options).map_err(Error::invalid)?, builder.context());
        let mut defined = parsed.definitions.iter().map(|definition| definition.macro_name());
        if let Some(name) = defined.find(|name| file.header_macros.contains(name)) {
            let path = file.path;
            return Err(Error::invalid(format!(
                "`{name}` chose which headers of {path} were embedded: give it to `kernels!` instead"
            )));
        }
        let build = explain::Build { text, options, parsed: &parsed, context };
        let program = builder.program(&text.whole, options).or_else(|error| {
            if error.build_log().is_none_or(|log| text.blames_source(log)) {
                return Err(build.failure(error, &text.whole));
            }
            // The fault may be the compiler's. The plain guard makes the same checks.
            let plain = text.with_plain_guard(&parsed);
            (builder.program(&plain, options))
                .map_err(|second| build.clearer_failure((error, &text.whole), (second, &plain)))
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
        Ok(Self { program, kernels: kernels.into() })
    }
}

impl Module {
    /// Builds `file` with `headers`, and fails unless the driver sees in it what the macro saw.
    ///
    /// A plan is kept only once the guard has passed. So if the cache has one, and the build that safe launches
    /// use, the original can wait until it is needed.
    pub fn new(
        compiler: &dyn Compiler,
        file: &'static Embedded,
        headers: &[(&str, &str)],
        options: &str,
    ) -> Result<Self> {
        let (options, builder) =
            (format!("{} {options}", file.options).trim().to_owned(), compiler.builder());
        let text = Text::new(file, headers)?;
        let (source, guard) = text.halves();
        let has_checked = file.kernels.iter().any(|signature| signature.is_checked);
        let checked_with = |plan| CheckedProgram::new(builder.clone(), plan);
        let kept = has_checked
            .then(|| builder.kept_plan(source, &options, guard))
            .flatten()
            .map(checked_with);
        let (first_program, original) = match kept.as_ref().and_then(CheckedProgram::kept_build) {
            Some(program) => (program, OnceLock::new()),
            None => Original::new(&builder, &text, &options)
                .map(|it| (it.program.clone(), it.into()))?,
        };
        let checked = match kept {
            Some(kept) => Ok(kept),
            None if has_checked => builder.plan(source, &options, guard).map(checked_with),
            None => Err(Error::unsupported("no kernel of the file can be checked")),
        };
        let checked_kernels = file.kernels.iter().map(|_| OnceLock::new()).collect();
        Ok(Self(Arc::new(Inner {
            text,
            options,
            builder,
            first_program,
            original,
            checked,
            checked_kernels,
        })))
    }

    fn original(&self) -> Result<&Original> {
        let Inner { builder, text, options, original, .. } = &*self.0;
        match original.get() {
            Some(known) => Ok(known),
            None => Original::new(builder, text, options).map(|new| original.get_or_init(|| new)),
        }
    }

    /// The program of the source as it is written.
    pub fn program(&self) -> &Program {
        match self.original() {
            Ok(original) => &original.program,
            // It has been built before, so the driver has run out of something.
            Err(error) => {
                log::warn!(
                    "the checked program stands in for {}, which no longer builds: {error}",
                    self.0.text.file.path
                );
                &self.0.first_program
            }
        }
    }

    /// The kernel with this index among the signatures, as it is written.
    #[inline]
    pub fn kernel(&self, index: usize) -> Result<&Kernel> {
        self.original()?.kernels[index].as_ref().map_err(Error::clone)
    }

    /// The same with its checks.
    #[inline]
    pub fn checked_kernel(&self, index: usize) -> Result<&CheckedKernel> {
        let kept = &self.0.checked_kernels[index];
        match kept.get() {
            Some(kernel) => Ok(kernel),
            None => self.new_checked_kernel(index).map(|new| kept.get_or_init(|| new)),
        }
    }

    #[cold]
    fn new_checked_kernel(&self, index: usize) -> Result<CheckedKernel> {
        let signature = &self.0.text.file.kernels[index];
        signature.refusal(self.0.builder.context()).map_or(Ok(()), Err)?;
        let kernel = self.0.checked.clone().and_then(|program| program.kernel(signature.name));
        kernel.map_err(|error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::Build => error
                .context("on this device and with these options, only `unchecked()` can launch it"),
            _ => error,
        })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.text.file.path)
    }
}
