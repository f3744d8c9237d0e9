//! The OpenCL functions that the library calls, found once and typed by the bindings.

#![allow(non_snake_case)]

use super::open;
use crate::{Error, ErrorKind, Result, sys};
use libloading::Library;
use std::ffi::c_void;
use std::sync::OnceLock;

macro_rules! functions {
    ($($name:ident)*) => {
        struct Table {
            $($name: Option<sys::$name>,)*
        }

        impl Table {
            fn new(library: &'static Library) -> Self {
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
    clGetPlatformIDs clGetPlatformInfo clGetExtensionFunctionAddressForPlatform
    clGetDeviceIDs clGetDeviceInfo clRetainDevice clReleaseDevice
    clCreateContext clGetContextInfo clRetainContext clReleaseContext
    clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo
    clRetainCommandQueue clReleaseCommandQueue clFlush clFinish
    clCreateBuffer clCreateSubBuffer clGetMemObjectInfo clRetainMemObject clReleaseMemObject
    clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueFillBuffer clEnqueueCopyBuffer
    clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
    clEnqueueMapBuffer clEnqueueUnmapMemObject
    clCreateImage clGetImageInfo clGetSupportedImageFormats
    clEnqueueReadImage clEnqueueWriteImage clEnqueueFillImage clEnqueueCopyImage
    clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
    clCreateSampler clGetSamplerInfo clRetainSampler clReleaseSampler
    clCreateProgramWithSource clCreateProgramWithIL clCreateProgramWithBinary clBuildProgram
    clGetProgramInfo clGetProgramBuildInfo clRetainProgram clReleaseProgram
    clCreateKernel clGetKernelInfo clGetKernelArgInfo clGetKernelWorkGroupInfo
    clRetainKernel clReleaseKernel clSetKernelArg clEnqueueNDRangeKernel
    clCreateUserEvent clSetUserEventStatus clSetEventCallback clWaitForEvents
    clGetEventInfo clGetEventProfilingInfo clRetainEvent clReleaseEvent
    clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList
}

#[inline]
fn table() -> Result<&'static Table> {
    static TABLE: OnceLock<Result<Table>> = OnceLock::new();
    TABLE.get_or_init(|| open::library().map(Table::new)).as_ref().map_err(Error::clone)
}

fn symbol(library: &Library, name: &str) -> *mut c_void {
    // SAFETY: only the address is taken.
    unsafe { library.get::<*mut c_void>(name) }.map_or(std::ptr::null_mut(), |symbol| *symbol)
}

#[cold]
fn missing(name: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the OpenCL library is too old to have {name}"))
}
