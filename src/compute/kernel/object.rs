//! Kernels.

use super::bind::LastGiven;
use super::limits::Limits;
use super::meaning;
use super::program::Origin;
use super::signature::Parameter;
use crate::compute::handle::answers;
use crate::loader::{self, Owned, own, retain};
use crate::query::{Cache, Query, among, ask_stranger, bad_answer};
use crate::spec::{self, *};
use crate::{Context, Error, ErrorKind, Program, Result};
use std::cell::{Cell, OnceCell};
use std::ffi::{CString, c_void};
use std::fmt;

/// More than any device's parameter space holds.
const MOST_PARAMETERS: u32 = 1 << 16;

/// A function of a [`Program`], ready to [`launch`](Self::launch).
///
/// OpenCL keeps the arguments in the kernel, so two threads cannot share one. Move it, or ask the
/// program for another.
///
/// ```compile_fail,E0277
/// fn share(kernel: &cl_info::Kernel) {
///     std::thread::scope(|scope| drop(scope.spawn(|| kernel.num_args())));
/// }
/// ```
///
/// ```compile_fail,E0277
/// fn copy(kernel: &cl_info::Kernel) -> cl_info::Kernel {
///     <cl_info::Kernel as Clone>::clone(kernel)
/// }
/// ```
pub struct Kernel {
    pub(super) handle: Owned,
    pub(super) program: Program,
    pub(super) name: String,
    /// If the driver described them.
    pub(super) parameters: Option<Vec<Parameter>>,
    pub(super) last_given: Box<[LastGiven]>,
    pub(super) limits: OnceCell<Box<[Limits]>>,
    /// Other code has the handle, so `last_given` may not be what the driver holds.
    pub(super) shared: Cell<bool>,
    cache: Cache,
}

answers!(Kernel, kernel, |this| this.handle.driver(), this.cache, clGetKernelInfo(this.handle.raw()), parent: among(&[&this.program, this.program.own_context()]));

impl Program {
    /// A new kernel for the function `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let text = CString::new(name).map_err(|_| self.no_kernel(name))?;
        // SAFETY: the program is live, and the name ends with a NUL.
        match unsafe {
            own!(self.driver(), clCreateKernel(self.as_raw(), text.as_ptr()), clReleaseKernel)
        } {
            Ok(handle) => Kernel::new(handle, self.clone(), name.to_owned()),
            Err(error) => Err(match error.status() {
                Some(status) if self.means_no_kernel(status) => {
                    self.no_kernel(name).with_status(status)
                }
                _ => error.context(format_args!("kernel `{name}`")),
            }),
        }
    }

    /// Rusticl takes a program without kernels for one that is not built.
    fn means_no_kernel(&self, status: Status) -> bool {
        status == Status::INVALID_KERNEL_NAME
            || status == Status::INVALID_PROGRAM_EXECUTABLE && matches!(self.num_kernels(), Ok(0))
    }

    fn no_kernel(&self, name: &str) -> Error {
        let known = match self.kernel_names() {
            Ok(names) if names.iter().any(|listed| listed == name) => {
                let message = format!(
                    "the driver lists the kernel {name:?} and cannot make it: \
                     it may call a function that is declared and not defined"
                );
                return Error::new(ErrorKind::Build, message);
            }
            Ok(names) if names.is_empty() => ": it has none".to_owned(),
            Ok(names) => format!(": it has {}", names.join(", ")),
            Err(_) => String::new(),
        };
        Error::invalid(format!("the program has no kernel {name:?}{known}"))
    }
}

impl Kernel {
    fn new(handle: Owned, program: Program, name: String) -> Result<Self> {
        let (last_given, limits, shared, cache) = Default::default();
        let mut kernel =
            Self { handle, program, name, parameters: None, last_given, limits, shared, cache };
        let count = kernel.num_args()?;
        if count > MOST_PARAMETERS {
            let cause = format!("expected at most {MOST_PARAMETERS}, got {count}");
            return Err(bad_answer(spec::kernel::NUM_ARGS.param(), &cause));
        }
        kernel.last_given = (0..count).map(|_| LastGiven::default()).collect();
        kernel.parameters = match kernel.program.origin() {
            Origin::Stored(stored, _) => stored.get(&kernel.name).cloned(),
            _ => (0..count).map(|index| kernel.parameter(index).ok()).collect(),
        };
        if kernel.parameters.as_ref().is_some_and(|all| all.len() != kernel.last_given.len()) {
            let message =
                format!("the stored signature of kernel `{}` is not the binary's", kernel.name);
            return Err(Error::new(ErrorKind::InvalidData, message));
        }
        if let Some(parameters) = &mut kernel.parameters
            && let Origin::Described(units) | Origin::Stored(_, units) = kernel.program.origin()
        {
            meaning::follow(&kernel.name, parameters, units, kernel.program.own_devices());
        }
        Ok(kernel)
    }

    fn parameter(&self, index: u32) -> Result<Parameter> {
        let mut parameter = Parameter::read(&self.arg_info(index)?)?;
        let name = parameter.type_name.trim_end_matches('*');
        // SPIR-V has no signed or unsigned integers, and its pointers may have no type at all.
        if matches!(self.program.origin(), Origin::Il) && !name.ends_with("_t") {
            parameter.type_name.clear();
        }
        Ok(parameter)
    }

    /// Whether launches check each argument against its parameter.
    ///
    /// They do for a program from source or from the cache, except on NVIDIA if one of its kernels
    /// has no parameters. For others it is up to the driver to describe the parameters; where it
    /// does not, only their number is checked.
    pub fn checks_arguments(&self) -> bool {
        self.parameters.is_some()
    }

    /// The `cl_kernel`, valid while `self` lives. From now on, every launch sets every argument.
    pub fn as_raw(&self) -> *mut c_void {
        self.shared.set(true);
        self.handle.raw()
    }

    /// Adopts a kernel from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_kernel`, which no other thread uses while `self` does.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let handle = loader::non_null(raw, "kernel")?;
        // SAFETY: the caller vouches for the handle, which keeps its program valid.
        let kernel = unsafe {
            let program: Handle = ask_stranger!(spec::kernel::PROGRAM, clGetKernelInfo(handle))?;
            let name = ask_stranger!(spec::kernel::FUNCTION_NAME, clGetKernelInfo(handle))?;
            let program = Program::from_raw(program.as_raw())?;
            let handle = retain!(program.driver(), clRetainKernel(handle), clReleaseKernel)?;
            Self::new(handle, program, name)?
        };
        kernel.shared.set(true);
        Ok(kernel)
    }

    /// The answer to a key of [`spec::kernel`].
    pub fn get<T: Info>(&self, key: Key<spec::kernel::Family, T>) -> Result<T> {
        self.owned(key)
    }

    kernel_getters!();
    kernel_object_getters!();
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({:p}, {})", self.handle.raw(), self.name)
    }
}
