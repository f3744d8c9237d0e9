//! A driver's function tables. Each entry has the type that the bindings give its name.
//!
//! A loader exports a function whatever the driver's version, and crashes on an older driver's
//! empty slot. So what the platform lacks is `None`, and asking for it is an `Unsupported` error.

#![allow(non_snake_case, dead_code)]

use super::Driver;
use super::open::Library;
use crate::spec::Version;
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::{CString, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

macro_rules! core_functions {
    ($(($major:literal, $minor:literal) { $($name:ident)* })*) => {
        pub(super) struct Functions {
            $($($name: Option<sys::$name>,)*)*
        }

        impl Functions {
            pub(super) fn new(library: &Library, version: Version) -> Self {
                let find = |major, minor, name| match version >= Version::new(major, minor, 0) {
                    true => library.address(name),
                    false => null_mut(),
                };
                Self {$($(
                    // SAFETY: the bindings give this name's type, null becomes `None`, and the
                    // library is never unloaded.
                    $name: unsafe {
                        transmute::<*mut c_void, Option<sys::$name>>(find($major, $minor, stringify!($name)))
                    },
                )*)*}
            }
        }

        impl Driver {$($(
            #[inline]
            pub(crate) fn $name(&self) -> Result<sys::$name> {
                match self.functions.$name {
                    Some(function) => Ok(function),
                    None => Err(self.lacks(stringify!($name), $major, $minor)),
                }
            }
        )*)*}
    };
}

macro_rules! extension_functions {
    ($($extension:literal { $($name:ident)* })*) => {
        pub(super) struct ExtensionFunctions {
            $($($name: Option<sys::$name>,)*)*
        }

        impl Driver {
            fn extensions(&self) -> &ExtensionFunctions {
                self.extensions.get_or_init(|| ExtensionFunctions {$($(
                    // SAFETY: the bindings give this name's type, and null becomes `None`.
                    $name: unsafe {
                        transmute::<*mut c_void, Option<sys::$name>>(self.extension_address(stringify!($name)))
                    },
                )*)*})
            }

            $($(
                /// `lists` says whether the device at hand has an extension.
                pub(crate) fn $name(&self, lists: &dyn Fn(&str) -> bool) -> Result<sys::$name> {
                    match lists($extension).then(|| self.extensions().$name) {
                        Some(Some(function)) => Ok(function),
                        given => Err(lacks_extension(stringify!($name), $extension, given.is_some())),
                    }
                }
            )*)*
        }
    };
}

core_functions! {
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
        clGetEventInfo clGetEventProfilingInfo clRetainEvent clReleaseEvent clEnqueueMapImage
        clCreateKernelsInProgram
    }
    (1, 1) {
        clCreateSubBuffer clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clCreateUserEvent clSetUserEventStatus clSetEventCallback clSetMemObjectDestructorCallback
    }
    (1, 2) {
        clGetExtensionFunctionAddressForPlatform clRetainDevice clReleaseDevice clEnqueueFillBuffer
        clEnqueueFillImage clCreateImage clGetKernelArgInfo clEnqueueMarkerWithWaitList
        clEnqueueBarrierWithWaitList clCompileProgram clLinkProgram clEnqueueMigrateMemObjects
        clCreateSubDevices clCreateProgramWithBuiltInKernels
    }
    (2, 0) {
        clCreateCommandQueueWithProperties clSetKernelExecInfo clSVMAlloc clSVMFree
        clSetKernelArgSVMPointer clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill
        clEnqueueSVMMap clEnqueueSVMUnmap
    }
    (2, 1) {
        clCreateProgramWithIL clCloneKernel clEnqueueSVMMigrateMem clGetKernelSubGroupInfo
    }
}

extension_functions! {
    "cl_khr_create_command_queue" { clCreateCommandQueueWithPropertiesKHR }
    "cl_khr_il_program" { clCreateProgramWithILKHR }
    "cl_qcom_perf_hint" { clSetPerfHintQCOM }
    "cl_intel_unified_shared_memory" {
        clHostMemAllocINTEL clDeviceMemAllocINTEL clSharedMemAllocINTEL clMemFreeINTEL
        clMemBlockingFreeINTEL clGetMemAllocInfoINTEL clSetKernelArgMemPointerINTEL
        clEnqueueMemFillINTEL clEnqueueMemcpyINTEL clEnqueueMemAdviseINTEL clEnqueueMigrateMemINTEL
    }
}

impl Driver {
    /// Loaders do not export an extension's functions: the platform gives them.
    fn extension_address(&self, name: &str) -> *mut c_void {
        let (Ok(find), Ok(name)) =
            (self.clGetExtensionFunctionAddressForPlatform(), CString::new(name))
        else {
            return null_mut();
        };
        // SAFETY: the platform is live, and the name ends with a NUL.
        unsafe { find(self.platform.as_raw(), name.as_ptr()) }
    }

    #[cold]
    fn lacks(&self, function: &str, major: u16, minor: u16) -> Error {
        let has = self.version;
        Error::unsupported(match has >= Version::new(major, minor, 0) {
            true => format!("the OpenCL library is too old to have {function}"),
            false => format!(
                "{function} needs OpenCL {major}.{minor}, and the driver has OpenCL {}.{}",
                has.major(),
                has.minor()
            ),
        })
    }
}

#[cold]
fn lacks_extension(function: &str, extension: &str, is_listed: bool) -> Error {
    if is_listed {
        let message = format!("the driver lists {extension}, but does not give {function}");
        return Error::new(ErrorKind::BadAnswer, message);
    }
    Error::unsupported(format!("{function} needs {extension}, which the device does not list"))
}
