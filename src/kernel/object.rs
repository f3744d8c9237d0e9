//! Kernels.

use super::checks::Checks;
use super::held::HeldArg;
use super::instance::Instances;
use super::limits::Limits;
use super::names::RENAMED;
use crate::handle::answers;
use crate::loader::{self, Owned, retain};
use crate::program::kernels::Signature;
use crate::program::signature::Parameter;
use crate::query::{Cache, Query, among, ask_stranger};
use crate::spec::{self, *};
use crate::{Context, Program, Result};
use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Once, OnceLock};

/// A function of a [`Program`], ready to [`launch`](Self::launch).
///
/// Threads can share one, in an `Arc`, a `static` or an async task, and launch it at the same time.
/// OpenCL allows that for no kernel, so each thread that meets another gets one of its own from the driver.
///
/// Threads do take turns if the kernel was adopted or [`as_raw`](Self::as_raw) was called, because other
/// code may have set something in that handle. They also do on drivers that need it.
///
/// A launch passes the driver only the arguments that have changed since the last one.
pub struct Kernel {
    pub(super) handle: Arc<Owned>,
    pub(super) program: Program,
    pub(super) name: Arc<str>,
    /// If the driver described them.
    pub(crate) parameters: Option<Vec<Parameter>>,
    /// One for each parameter.
    pub(super) held: Box<[Option<HeldArg>]>,
    /// One for each parameter, once any has been set by its name.
    pub(super) name_tags: Box<[u64]>,
    /// How many parameters the checks have added behind those.
    pub(super) hidden: usize,
    pub(super) checks: Option<Arc<dyn Checks>>,
    pub(super) instances: Instances,
    pub(super) limits: OnceLock<Box<[Limits]>>,
    pub(super) first_launch: Once,
    cache: Cache,
}

answers!(Kernel, kernel, |this| this.handle.driver(), this.cache, clGetKernelInfo(this.handle.raw()), parent: among(&[&this.program, this.program.own_context()]));

impl Program {
    /// A new kernel for the function `name`.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::new(self.kernel_handle(name)?, self.clone(), name.into())
    }
}

impl Kernel {
    fn with_parts(
        handle: Owned,
        program: Program,
        name: Arc<str>,
        held: Box<[Option<HeldArg>]>,
        hidden: usize,
    ) -> Self {
        let handle = Arc::new(handle);
        Self {
            instances: Instances::new(&handle, held.len() + hidden),
            handle,
            program,
            name,
            parameters: None,
            held,
            hidden,
            checks: None,
            name_tags: Box::default(),
            limits: OnceLock::new(),
            first_launch: Once::new(),
            cache: Cache::default(),
        }
    }

    fn new(handle: Owned, program: Program, name: Arc<str>) -> Result<Self> {
        let Signature { count, parameters } = program.signature(&handle, &name)?;
        let mut kernel = Self::with_parts(handle, program, name, vec![None; count].into(), 0);
        kernel.parameters = parameters;
        Ok(kernel)
    }

    /// A kernel whose `parameters` are known without asking the driver, and are followed by `hidden` more.
    pub(crate) fn described(
        program: &Program,
        name: &str,
        parameters: Vec<Parameter>,
        hidden: usize,
    ) -> Result<Self> {
        let made = |name: &str| program.kernel_handle(name).map(|handle| (handle, name.into()));
        let (handle, name) =
            made(name).or_else(|error| made(&format!("{RENAMED}{name}")).or(Err(error)))?;
        let kernel = Self::with_parts(
            handle,
            program.clone(),
            name,
            vec![None; parameters.len()].into(),
            hidden,
        );
        Ok(Self { parameters: Some(parameters), ..kernel })
    }

    pub(crate) fn with_checks(self, checks: Arc<dyn Checks>) -> Self {
        Self { checks: Some(checks), ..self }
    }

    pub(crate) fn checks(&self) -> Option<&dyn Checks> {
        self.checks.as_deref()
    }

    #[inline]
    pub(super) fn parameter_at(&self, index: usize) -> Option<&Parameter> {
        self.parameters.as_ref()?.get(index)
    }

    /// Another kernel for the same function, which starts with the arguments that this one
    /// [holds](Self::set_arg). What other code has set through [`as_raw`](Self::as_raw) is not copied.
    #[doc(alias = "clCloneKernel")]
    pub fn try_clone(&self) -> Result<Self> {
        let handle = self.program.kernel_handle(&self.name)?;
        let mut kernel = Self::with_parts(
            handle,
            self.program.clone(),
            self.name.clone(),
            self.held.clone(),
            self.hidden,
        );
        (kernel.parameters, kernel.checks) = (self.parameters.clone(), self.checks.clone());
        Ok(kernel)
    }

    /// Whether launches check each argument against its parameter.
    ///
    /// They do for a program from source or from the cache, except on NVIDIA if one of its kernels
    /// has no parameters. For others it is up to the driver to describe the parameters; where it
    /// does not, only their number is checked.
    pub fn checks_arguments(&self) -> bool {
        self.parameters.is_some()
    }

    /// The `cl_kernel`, valid while `self` lives. From now on, every launch sets every argument,
    /// and threads take turns with this one handle.
    #[doc(alias = "cl_kernel")]
    pub fn as_raw(&self) -> *mut c_void {
        self.instances.expose()
    }

    /// Adopts a kernel from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_kernel`, which no other thread uses while `self` does.
    #[doc(alias("clRetainKernel", "clReleaseKernel"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let handle = loader::non_null(raw, "kernel")?;
        // SAFETY: the caller vouches for the handle, which keeps its program valid.
        let kernel = unsafe {
            let program: Handle = ask_stranger!(spec::kernel::PROGRAM, clGetKernelInfo(handle))?;
            let name: String = ask_stranger!(spec::kernel::FUNCTION_NAME, clGetKernelInfo(handle))?;
            let program = Program::from_raw(program.as_raw())?;
            let handle = retain!(program.driver(), clRetainKernel(handle), clReleaseKernel)?;
            Self::new(handle, program, name.into())?
        };
        kernel.instances.expose();
        Ok(kernel)
    }

    /// The answer to a key of [`spec::kernel`].
    #[doc(alias = "clGetKernelInfo")]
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
