//! The table through which loaders call the driver.
//!
//! A null slot crashes a loader, and the struct literal cannot leave one out. Slots point at private
//! functions, since the loader's own symbol can take the place of an exported one.

use crate::refusal::DispatchEntry;
use crate::{context, platform, queue};
use opencl_sys::cl_icd::cl_icd_dispatch;

macro_rules! table {
    (served { $($served:ident: $function:path,)* } refused { $($refused:ident)* }) => {
        cl_icd_dispatch { $($served: Some($function),)* $($refused: DispatchEntry::REFUSING,)* }
    };
}

pub static TABLE: cl_icd_dispatch = table! {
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
};
