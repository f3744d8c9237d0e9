//! Making a program's kernels, and reading their parameters.

use super::object::Origin;
use super::signature::Parameter;
use crate::loader::{Owned, own};
use crate::query::{ask, bad_answer, typed};
use crate::spec::{self, ArgTypeQualifier, Info, Key, Status};
use crate::{Error, ErrorKind, Program, Result};
use std::ffi::CString;

/// More than any device's parameter space holds.
const MOST_PARAMETERS: u32 = 1 << 16;

/// What is known of one kernel's parameters.
pub(crate) struct Signature {
    pub(crate) count: usize,
    /// `None` if the driver does not describe them.
    pub(crate) parameters: Option<Vec<Parameter>>,
}

impl Program {
    /// A new `cl_kernel` for the function `name`.
    pub(crate) fn kernel_handle(&self, name: &str) -> Result<Owned> {
        let text = CString::new(name).map_err(|_| self.no_kernel(name))?;
        // SAFETY: the program is live, and the name ends with a NUL.
        let create = || unsafe {
            own!(self.driver(), clCreateKernel(self.as_raw(), text.as_ptr()), clReleaseKernel)
        };
        self.code_size().may_compile(create).map_err(|error| match error.status() {
            Some(status) if self.means_no_kernel(status) => {
                self.no_kernel(name).with_status(status)
            }
            _ => error.context(format_args!("kernel `{name}`")),
        })
    }

    /// Rusticl takes a program without kernels for one that is not built.
    fn means_no_kernel(&self, status: Status) -> bool {
        status == Status::INVALID_KERNEL_NAME
            || status == Status::INVALID_PROGRAM_EXECUTABLE && matches!(self.num_kernels(), Ok(0))
    }

    fn no_kernel(&self, name: &str) -> Error {
        let known = match self.kernel_names() {
            Ok(names) if names.iter().any(|listed| listed == name) => {
                let message = format!("the driver lists the kernel {name:?}, but cannot create it");
                return Error::new(ErrorKind::Build, message);
            }
            Ok(names) if names.is_empty() => ": it has none".to_owned(),
            Ok(names) => format!(": it has {}", names.join(", ")),
            Err(_) => String::new(),
        };
        Error::invalid(format!("the program has no kernel {name:?}{known}"))
    }

    /// The signature of `kernel`, which is this program's function `name`.
    pub(crate) fn signature(&self, kernel: &Owned, name: &str) -> Result<Signature> {
        let count = parameter_count(kernel)?;
        let known = self.known_signatures().iter().find(|it| it.0 == name).map(|it| it.1.clone());
        if known.as_ref().is_some_and(|all| all.len() != count as usize) {
            let message = format!("the stored signature of kernel `{name}` is not the binary's");
            return Err(Error::new(ErrorKind::InvalidData, message));
        }
        let parameters = known.or_else(|| self.read_signature(kernel, name, count));
        Ok(Signature { count: count as usize, parameters })
    }

    fn read_signature(&self, kernel: &Owned, name: &str, count: u32) -> Option<Vec<Parameter>> {
        let described = self.described_parameters(kernel, count);
        let unchecked =
            |error: &Error| log::debug!("the arguments of `{name}` are only counted: {error}");
        let mut parameters = described.inspect_err(unchecked).ok()?;
        self.explain_parameters(name, &mut parameters);
        let mut known = self.known_signatures();
        if known.iter().all(|it| it.0 != name) {
            known.push((name.to_owned(), parameters.clone()));
        }
        Some(parameters)
    }

    fn described_parameters(&self, kernel: &Owned, count: u32) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        for index in 0..count {
            let mut parameter = described_parameter(kernel, index)?;
            let name = parameter.type_name.trim_end_matches('*');
            // SPIR-V has no signed or unsigned integers, and its pointers may have no type at all.
            if matches!(self.origin(), Origin::Il) && !name.ends_with("_t") {
                parameter.type_name.clear();
                parameter.is_const = None;
            }
            parameters.push(parameter);
        }
        Ok(parameters)
    }
}

fn parameter_count(kernel: &Owned) -> Result<u32> {
    let param = spec::kernel::NUM_ARGS.param();
    // SAFETY: the kernel is live.
    let count =
        typed(param, unsafe { ask!(kernel.driver(), param, clGetKernelInfo(kernel.raw())) }?)?;
    if count > MOST_PARAMETERS {
        let cause = format!("expected at most {MOST_PARAMETERS}, got {count}");
        return Err(bad_answer(param, &cause));
    }
    Ok(count)
}

fn described_parameter(kernel: &Owned, index: u32) -> Result<Parameter> {
    use spec::kernel_arg::{ACCESS_QUALIFIER, ADDRESS_QUALIFIER, NAME, TYPE_NAME, TYPE_QUALIFIER};
    let qualifiers = arg_info(kernel, index, TYPE_QUALIFIER).ok();
    Ok(Parameter {
        space: arg_info(kernel, index, ADDRESS_QUALIFIER)?,
        access: arg_info(kernel, index, ACCESS_QUALIFIER)?,
        type_name: without_qualifiers(&arg_info(kernel, index, TYPE_NAME)?),
        name: arg_info(kernel, index, NAME).unwrap_or_default().split_whitespace().collect(),
        meaning: None,
        pixels: None,
        is_const: qualifiers.map(|it| it.contains(ArgTypeQualifier::CONST)),
    })
}

fn arg_info<T: Info>(
    kernel: &Owned,
    index: u32,
    key: Key<spec::kernel_arg::Family, T>,
) -> Result<T> {
    let param = key.param();
    // SAFETY: the kernel is live, and has a parameter at `index`.
    typed(param, unsafe { ask!(kernel.driver(), param, clGetKernelArgInfo(kernel.raw(), index)) }?)
}

/// Some drivers leave qualifiers in a type's name.
fn without_qualifiers(type_name: &str) -> String {
    let qualifiers =
        "const volatile restrict global local constant read_only write_only read_write";
    let is_qualifier =
        |word: &str| qualifiers.split(' ').any(|it| it == word.trim_start_matches("__"));
    let words = Vec::from_iter(type_name.split_whitespace().filter(|word| !is_qualifier(word)));
    words.join(" ").replace(" *", "*")
}
