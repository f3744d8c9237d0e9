//! Every OpenCL function, for what the rest of the library has no object for: OpenGL, EGL and
//! Direct3D sharing, pipes, semaphores and vendors' extensions.
//!
//! ```
//! use cl_info::raw::{self, Functions, sys::*};
//! use cl_info::{Context, spec};
//!
//! let device = cl_info::platforms()?[0].devices()?.remove(0);
//! let (context, cl) = (Context::new(&device)?, Functions::new(&device));
//! // SAFETY: the context is live, and the pipe is released once, after its last use.
//! unsafe {
//!     match cl.clCreatePipe(context.as_raw(), CL_MEM_READ_WRITE, 4, 64, std::ptr::null()) {
//!         Ok(pipe) => {
//!             let ask = |name, size, value, out| cl.clGetPipeInfo(pipe, name, size, value, out);
//!             assert_eq!(raw::query(spec::pipe::PACKET_SIZE, ask)?, 4);
//!             cl.clReleaseMemObject(pipe)?;
//!         }
//!         Err(error) => assert!(error.is_unsupported()),
//!     }
//! }
//! # Ok::<(), cl_info::Error>(())
//! ```
//!
//! # Safety
//! Every function here asks the same of its caller:
//!
//! - The arguments are as the OpenCL specification requires, and the objects are of the platform
//!   of the [`Functions`]' device. Nothing is checked, and no fault of a driver is worked around.
//! - The library does not know of a command that is enqueued here. Until it has finished, keep its
//!   objects alive, and do not map or transfer the memory that it uses.
//! - A reference that one of the library's objects holds is not released.
//!
//! # Sharing with a graphics API
//! Make the context with [`Context::with_shared_handles`](crate::Context::with_shared_handles), which
//! refuses a key whose extension a device lacks. For any other key, or an error callback, call
//! `clCreateContext` and adopt the result.
//!
//! | With | Keys of `ContextProperties` | Then |
//! |---|---|---|
//! | OpenGL | `GL_CONTEXT_KHR`, and `EGL_DISPLAY_KHR`, `GLX_DISPLAY_KHR` or `WGL_HDC_KHR`; or `CGL_SHAREGROUP_KHR` | `clCreateFromGLBuffer`, `clCreateFromGLTexture` |
//! | An EGL image | none | `clCreateFromEGLImageKHR` |
//! | Direct3D 10, 11 | `D3D10_DEVICE_KHR`, `D3D11_DEVICE_KHR` | `clCreateFromD3D11BufferKHR` and the like |
//! | Direct3D 9 surfaces | `ADAPTER_D3D9_KHR`, `ADAPTER_D3D9EX_KHR`, `ADAPTER_DXVA_KHR` | `clCreateFromDX9MediaSurfaceKHR` |
//! | VA-API | `VA_API_DISPLAY_INTEL` | `clCreateFromVA_APIMediaSurfaceINTEL` |
//! | Vulkan and others | none | `clCreateBufferWithProperties`, `clCreateSemaphoreWithPropertiesKHR` |
//!
//! ```
//! # #[cfg(feature = "compute")] mod example {
//! use cl_info::raw::{Functions, sys::*};
//! use cl_info::spec::{ContextProperties, Handle};
//! use cl_info::{Buffer, Context, Device, Queue, Result};
//! use std::ptr::{null, null_mut};
//!
//! /// Zeroes an OpenGL buffer.
//! ///
//! /// # Safety
//! /// The handles are a live EGL context and its display, and OpenGL has finished with the buffer `name`.
//! unsafe fn clear(device: &Device, egl: Handle, display: Handle, name: u32) -> Result<()> {
//!     let list = ContextProperties::new()
//!         .with(ContextProperties::GL_CONTEXT_KHR, egl)
//!         .with(ContextProperties::EGL_DISPLAY_KHR, display);
//!     let cl = Functions::new(device);
//!     unsafe {
//!         let context = Context::with_shared_handles(&[device.clone()], list)?;
//!         let queue = Queue::builder(&context, device).build()?;
//!         let raw = cl.clCreateFromGLBuffer(context.as_raw(), CL_MEM_READ_WRITE, name)?;
//!         let buffer = Buffer::<u8>::from_raw(raw);
//!         cl.clReleaseMemObject(raw)?;
//!         let buffer = buffer?;
//!
//!         cl.clEnqueueAcquireGLObjects(queue.as_raw(), 1, &raw, 0, null(), null_mut())?;
//!         buffer.fill(&queue, .., 0)?;
//!         cl.clEnqueueReleaseGLObjects(queue.as_raw(), 1, &raw, 0, null(), null_mut())?;
//!         queue.finish()
//!     }
//! }
//! # }
//! ```

mod available;
mod methods;

/// The C types and constants of the core and of the stable extensions. Handles are `*mut c_void`.
///
/// They have the names and layouts of the Khronos headers. They are listed here and have no pages of
/// their own, so that a search finds the typed items of [`spec`](crate::spec) instead.
///
#[cfg_attr(doc, doc = concat!("```text\n", include_str!("../../headers/raw_items.rs"), "```"))]
#[allow(missing_docs, non_upper_case_globals)]
pub mod sys {
    // Only the docs hide them, so that editors still complete their names.
    #[cfg_attr(doc, doc(hidden))]
    pub use items::*;

    mod items {
        include!("../../headers/raw_items.rs");
    }
}

use crate::loader::{self, Address, Function};
use crate::query::{live, typed};
use crate::spec::{Family, Info, Key, Status};
use crate::{Device, Error, Result};
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

/// The functions of one device's platform. Each is found when it is first called, and clones share
/// what has been found.
///
/// A method takes the arguments of the C function of its name, except `errcode_ret`. A status other
/// than success is an [`Error`] that holds it. A function that the device, its driver or the OpenCL
/// library lacks is not called, and its error [`is_unsupported`](Error::is_unsupported).
///
/// # What a method returns
/// | In C, the function | The method |
/// |---|---|
/// | returns a status | returns `Result<()>`. `Error::status` has the code |
/// | has `errcode_ret` | leaves it out, and returns the object, never null, or the error |
/// | returns anything else, as `clSVMAlloc` does | returns that, unchecked, in a `Result` |
/// | is `clLinkProgram` | keeps `errcode_ret`, since a failed link can return a program that holds the log |
///
/// # What is unsupported
/// | Case | In C |
/// |---|---|
/// | The OpenCL library, the platform or the device is older than the function | A missing symbol, or a crash |
/// | Neither the device nor its platform lists the extension | A null pointer, or another platform's function |
/// | The device lacks the optional feature: pipes, shared virtual memory, on-device queues, the host timer, SPIR-V, sub-groups, sub-devices, built-in or native kernels | An error, or an abort |
/// | The driver's dispatch table has a gap, as rusticl's has for `clEnqueueWaitForEvents` | A crash |
///
/// A driver that lists an extension and does not give one of its functions is a `BadAnswer`.
/// `clSetCommandQueueProperty`, which OpenCL 1.1 removed, has no method.
///
/// `clGetKernelSuggestedLocalWorkSize` needs an OpenCL 3.1 device. If that also lists
/// `cl_khr_suggested_local_work_size`, the method calls the extension's function, so it works with an
/// older OpenCL library too. On an older device, call `clGetKernelSuggestedLocalWorkSizeKHR`.
#[derive(Clone)]
pub struct Functions {
    device: Device,
    found: Arc<[OnceLock<Address>; Function::COUNT]>,
}

impl Functions {
    /// The functions for `device`. In a context of several, name the one that will do the work.
    pub fn new(device: &Device) -> Self {
        let found = Arc::new([const { OnceLock::new() }; Function::COUNT]);
        Self { device: device.clone(), found }
    }

    /// Whether the method of this name would reach the driver.
    pub fn has(&self, name: &str) -> bool {
        Function::ALL.iter().any(|&it| it.name() == name && self.address(it).is_ok())
    }

    /// Finds a function of an extension that has no methods here, because it is in beta or newer
    /// than this library. It is `Unsupported` unless the device lists `extension` and gives `name`.
    ///
    /// ```
    /// use cl_info::raw::{Functions, sys::cl_int};
    ///
    /// type Finalize = unsafe extern "system" fn(*mut std::ffi::c_void) -> cl_int;
    ///
    /// # let device = cl_info::test_device()?;
    /// let cl = Functions::new(&device);
    /// // SAFETY: the function has this type in every revision of its extension.
    /// let found = unsafe { cl.find::<Finalize>("cl_khr_command_buffer", "clFinalizeCommandBufferKHR") };
    /// assert_eq!(found.is_ok(), device.supports("cl_khr_command_buffer"));
    /// # Ok::<(), cl_info::Error>(())
    /// ```
    ///
    /// # Safety
    /// `F` is the function's `unsafe extern "system" fn` type. In beta that can change with the
    /// extension's revision, which `extensions_with_version` gives.
    pub unsafe fn find<F: Copy>(&self, extension: &str, name: &str) -> Result<F> {
        const { assert!(size_of::<F>() == size_of::<Address>(), "`F` must be a function pointer") };
        if !self.device.supports(extension) {
            let message = format!("{name} needs {extension}, which the device does not list");
            return Err(Error::unsupported(message));
        }
        let address = self.device.driver().extension_address(name).ok_or_else(|| {
            Error::unsupported(format!("the driver's {extension} does not have {name}"))
        })?;
        // SAFETY: the caller vouches for the type, which has the address's size.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    #[inline]
    fn address(&self, function: Function) -> Result<Address> {
        let found = &self.found[function as usize];
        match found.get() {
            Some(address) => Ok(*address),
            None => available::address(&self.device, function).map(|it| *found.get_or_init(|| it)),
        }
    }
}

impl std::fmt::Debug for Functions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Functions").field(&self.device).finish()
    }
}

/// Turns the status of a function from [`Functions::find`] into a result that names it.
pub fn check(function: &str, status: sys::cl_int) -> Result<()> {
    loader::check(function, status)
}

/// Asks for a parameter of [`spec`](crate::spec) through a `clGet*Info` method, and checks and
/// decodes the answer as a getter does. The [module's example](self) shows it.
///
/// `get_info` is given the last four arguments of every such function: the parameter, a buffer's
/// size, that buffer or null, and a place for the answer's size. It may be called more than once.
///
/// # Safety
/// `get_info` passes them to the function that answers the key's family, with valid handles.
pub unsafe fn query<F: Family, T: Info>(
    key: Key<F, T>,
    mut get_info: impl FnMut(u32, usize, *mut c_void, *mut usize) -> Result<()>,
) -> Result<T> {
    let mut not_called = None;
    let mut status_of = |name, size, value, out| match get_info(name, size, value, out) {
        Ok(()) => sys::CL_SUCCESS,
        Err(error) => error.status().map(Status::raw).unwrap_or_else(|| {
            not_called = Some(error);
            sys::CL_INVALID_OPERATION
        }),
    };
    // SAFETY: the caller vouches that the answer is a driver's.
    let value = unsafe { live::value(key.param(), &mut status_of) };
    typed(key.param(), not_called.map_or(value, Err)?)
}
