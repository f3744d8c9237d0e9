//! The OpenCL functions that the library calls, found once and typed by the bindings.

#![allow(non_snake_case)]

use super::open;
use crate::spec::Version;
use crate::{Error, ErrorKind, Result, sys};
use libloading::Library;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

/// The version that brought a function. A loader exports it whatever the driver's version, and
/// crashes on an older driver's empty slot, so callers check with `DeviceInfo::require` first.
#[derive(Clone, Copy)]
pub(crate) struct Since {
    pub function: &'static str,
    pub version: Version,
}

macro_rules! functions {
    ($(($major:literal, $minor:literal) { $($name:ident)* })*) => {
        /// Each function's [`Since`].
        #[allow(non_upper_case_globals, dead_code)]
        pub(crate) mod since {
            use super::{Since, Version};
            $($(
                pub(crate) const $name: Since =
                    Since { function: stringify!($name), version: Version::new($major, $minor, 0) };
            )*)*
        }

        functions!(@table $($($name)*)*);
    };
    (@table $($name:ident)*) => {
        struct Table {
            $($name: Option<sys::$name>,)*
        }

        impl Table {
            fn new(library: &ManuallyDrop<Library>) -> Self {
                Self {
                    // SAFETY: the bindings give this symbol's type, null becomes `None`, and the
                    // library is never unloaded.
                    $($name: unsafe {
                        std::mem::transmute::<*mut c_void, Option<sys::$name>>(symbol(library, stringify!($name)))
                    },)*
                }
            }
        }

        $(
            #[inline]
            pub(crate) fn $name() -> Result<sys::$name> {
                table()?.$name.ok_or_else(|| missing(stringify!($name)))
            }
        )*
    };
}

functions! {
    (1, 0) {
        clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext
        clGetContextInfo clRetainContext clReleaseContext clCreateCommandQueue clGetCommandQueueInfo
        clRetainCommandQueue clReleaseCommandQueue clFlush clFinish clCreateBuffer
        clGetMemObjectInfo clRetainMemObject clReleaseMemObject clEnqueueReadBuffer
        clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueMapBuffer clEnqueueUnmapMemObject
        clGetImageInfo clGetSupportedImageFormats clEnqueueReadImage clEnqueueWriteImage
        clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage clCreateSampler
        clGetSamplerInfo clRetainSampler clReleaseSampler clCreateProgramWithSource
        clCreateProgramWithBinary clBuildProgram clGetProgramInfo clGetProgramBuildInfo
        clRetainProgram clReleaseProgram clCreateKernel clGetKernelInfo clGetKernelWorkGroupInfo
        clRetainKernel clReleaseKernel clSetKernelArg clEnqueueNDRangeKernel clWaitForEvents
        clGetEventInfo clGetEventProfilingInfo clRetainEvent clReleaseEvent
    }
    (1, 1) {
        clCreateSubBuffer clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clCreateUserEvent clSetUserEventStatus clSetEventCallback
    }
    (1, 2) {
        clGetExtensionFunctionAddressForPlatform clRetainDevice clReleaseDevice clEnqueueFillBuffer
        clEnqueueFillImage clCreateImage clGetKernelArgInfo clEnqueueMarkerWithWaitList
        clEnqueueBarrierWithWaitList
    }
    (2, 0) {
        clCreateCommandQueueWithProperties
    }
    (2, 1) {
        clCreateProgramWithIL
    }
}

#[inline]
fn table() -> Result<&'static Table> {
    static TABLE: OnceLock<Result<Table>> = OnceLock::new();
    TABLE
        .get_or_init(|| open::library().map(|library| Table::new(&library)))
        .as_ref()
        .map_err(Error::clone)
}

fn symbol(library: &Library, name: &str) -> *mut c_void {
    // SAFETY: only the address is taken.
    unsafe { library.get::<*mut c_void>(name) }.map_or(std::ptr::null_mut(), |symbol| *symbol)
}

#[cold]
fn missing(name: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the OpenCL library is too old to have {name}"))
}
