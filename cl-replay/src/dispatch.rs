//! The table through which loaders call the driver.
//!
//! A null slot crashes a loader, so there is none. Slots point at private functions, since the
//! loader's own symbol can take the place of an exported one.

use crate::boundary::Raw;
use crate::refusal::{DispatchEntry, refuse};
use crate::{context, platform, queue};
use opencl_sys::cl_icd::cl_icd_dispatch;

pub const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<Raw>();

/// Fills any slot that `opencl-sys` has and the table below does not name.
// SAFETY: every slot is a pointer that only C calls through, and C's convention lets a function
// ignore its arguments.
const UNNAMED: cl_icd_dispatch =
    unsafe { std::mem::transmute([refuse as extern "C" fn() -> i32; SLOTS]) };

macro_rules! table {
    (served { $($served:ident: $function:path,)* } refused { $($refused:ident)* }) => {
        #[allow(clippy::needless_update)]
        pub static TABLE: cl_icd_dispatch = cl_icd_dispatch {
            $($served: Some($function),)*
            $($refused: DispatchEntry::REFUSING,)*
            ..UNNAMED
        };

        #[test]
        fn every_slot_is_served_or_refused_by_name() {
            assert_eq!([$(stringify!($served),)* $(stringify!($refused),)*].len(), SLOTS);
        }
    };
}

table! {
    served {
        clGetPlatformIDs: platform::platform_ids,
        clGetPlatformInfo: platform::platform_info,
        clGetDeviceIDs: platform::device_ids,
        clGetDeviceInfo: platform::device_info,
        clRetainDevice: platform::count_device,
        clReleaseDevice: platform::count_device,
        clRetainDeviceEXT: platform::count_device,
        clReleaseDeviceEXT: platform::count_device,
        clGetExtensionFunctionAddress: platform::function,
        clGetExtensionFunctionAddressForPlatform: platform::function_for_platform,
        clCreateContext: context::create,
        clCreateContextFromType: context::create_from_type,
        clRetainContext: context::retain,
        clReleaseContext: context::release,
        clGetContextInfo: context::info,
        clSetContextDestructorCallback: context::on_destruction,
        clCreateCommandQueue: queue::create_with_flags,
        clCreateCommandQueueWithProperties: queue::create,
        clRetainCommandQueue: queue::retain,
        clReleaseCommandQueue: queue::release,
        clGetCommandQueueInfo: queue::info,
        clFlush: queue::drain,
        clFinish: queue::drain,
    }
    refused {
        clSetCommandQueueProperty clCreateBuffer clCreateImage2D clCreateImage3D clRetainMemObject
        clReleaseMemObject clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo
        clCreateSampler clRetainSampler clReleaseSampler clGetSamplerInfo clCreateProgramWithSource
        clCreateProgramWithBinary clRetainProgram clReleaseProgram clBuildProgram clUnloadCompiler
        clGetProgramInfo clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram
        clRetainKernel clReleaseKernel clSetKernelArg clGetKernelInfo clGetKernelWorkGroupInfo
        clWaitForEvents clGetEventInfo clRetainEvent clReleaseEvent clGetEventProfilingInfo
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadImage
        clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueNDRangeKernel
        clEnqueueTask clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
        clCreateFromGLBuffer clCreateFromGLTexture2D clCreateFromGLTexture3D
        clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo clEnqueueAcquireGLObjects
        clEnqueueReleaseGLObjects clGetGLContextInfoKHR clGetDeviceIDsFromD3D10KHR
        clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR
        clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR clSetEventCallback
        clCreateSubBuffer clSetMemObjectDestructorCallback clCreateUserEvent clSetUserEventStatus
        clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clCreateSubDevicesEXT clCreateEventFromGLsyncKHR clCreateSubDevices clCreateImage
        clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram clUnloadPlatformCompiler
        clGetKernelArgInfo clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clCreateFromGLTexture
        clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR
        clCreateFromD3D11Texture3DKHR clCreateFromDX9MediaSurfaceKHR clEnqueueAcquireD3D11ObjectsKHR
        clEnqueueReleaseD3D11ObjectsKHR clGetDeviceIDsFromDX9MediaAdapterKHR
        clEnqueueAcquireDX9MediaSurfacesKHR clEnqueueReleaseDX9MediaSurfacesKHR
        clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
        clCreateEventFromEGLSyncKHR clCreatePipe clGetPipeInfo clSVMAlloc clSVMFree clEnqueueSVMFree
        clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap
        clCreateSamplerWithProperties clSetKernelArgSVMPointer clSetKernelExecInfo
        clGetKernelSubGroupInfoKHR clCloneKernel clCreateProgramWithIL clEnqueueSVMMigrateMem
        clGetDeviceAndHostTimer clGetHostTimer clGetKernelSubGroupInfo
        clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback
        clSetProgramSpecializationConstant clCreateBufferWithProperties clCreateImageWithProperties
        clGetKernelSuggestedLocalWorkSize
    }
}

/// No packaged loader has this slot yet, so it is called as a newer one would.
#[test]
fn the_function_of_opencl_3_1_is_refused() {
    use std::ptr::null_mut;

    let (suggest, mut local) = (TABLE.clGetKernelSuggestedLocalWorkSize.unwrap(), 7);
    // SAFETY: the sizes are valid, and the driver looks up a handle before it uses one.
    let status = unsafe { suggest(null_mut(), null_mut(), 1, &0, &64, &mut local) };
    assert_eq!((status, local), (opencl_sys::CL_INVALID_OPERATION, 7));
}
