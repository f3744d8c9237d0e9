//! The layer's dispatch table. A call passes its gate, if it has one, and then our function or the
//! driver's. A slot that is not named here goes to the driver unchecked, and fails a test.

use super::gate::{Gate, Gated, Need};
use super::program::{self, binary, build, spirv};
use super::{
    context, extensions, image, kernel, launch, memory, next, partition, platform, queue, svm,
};
use cl_info::Version;
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::sync::LazyLock;

/// Where calls go once they are past their gates.
pub fn inner() -> &'static cl_icd_dispatch {
    static INNER: LazyLock<cl_icd_dispatch> = LazyLock::new(|| cl_icd_dispatch {
        clGetPlatformIDs: Some(platform::platform_ids),
        clGetPlatformInfo: Some(platform::platform_info),
        clGetDeviceIDs: Some(platform::device_ids),
        clGetDeviceInfo: Some(platform::device_info),
        clCreateSubDevices: Some(partition::create),
        clGetExtensionFunctionAddress: Some(extensions::function),
        clGetExtensionFunctionAddressForPlatform: Some(extensions::function_for_platform),
        clCreateContext: Some(context::create),
        clCreateContextFromType: Some(context::create_from_type),
        clGetContextInfo: Some(context::info),
        clCreateCommandQueue: Some(queue::create_with_flags),
        clCreateCommandQueueWithProperties: Some(queue::create),
        clSetCommandQueueProperty: Some(queue::set_flags),
        clRetainCommandQueue: Some(queue::retain),
        clReleaseCommandQueue: Some(queue::release),
        clGetCommandQueueInfo: Some(queue::info),
        clCreateBuffer: Some(memory::create_buffer),
        clCreateBufferWithProperties: Some(memory::create_buffer_with_properties),
        clCreateSubBuffer: Some(memory::create_sub_buffer),
        clCreatePipe: Some(memory::create_pipe),
        clRetainMemObject: Some(memory::retain),
        clReleaseMemObject: Some(memory::release),
        clCreateImage: Some(image::create),
        clCreateImageWithProperties: Some(image::create_with_properties),
        clCreateImage2D: Some(image::create_2d),
        clCreateImage3D: Some(image::create_3d),
        clGetSupportedImageFormats: Some(image::formats),
        clSVMAlloc: Some(svm::allocate),
        clSVMFree: Some(svm::free),
        clEnqueueSVMFree: Some(svm::enqueue_free),
        clSetKernelArgSVMPointer: Some(svm::set_argument),
        clSetKernelExecInfo: Some(svm::set_exec_info),
        clCreateProgramWithSource: Some(program::create_with_source),
        clCreateProgramWithBinary: Some(binary::create),
        clCreateProgramWithIL: Some(spirv::create),
        clCreateProgramWithBuiltInKernels: Some(program::create_with_built_in_kernels),
        clRetainProgram: Some(program::retain),
        clReleaseProgram: Some(program::release),
        clGetProgramInfo: Some(program::info),
        clGetProgramBuildInfo: Some(program::build_info),
        clBuildProgram: Some(build::build),
        clCompileProgram: Some(build::compile),
        clLinkProgram: Some(build::link),
        clCreateKernel: Some(kernel::create),
        clCreateKernelsInProgram: Some(kernel::create_all),
        clCloneKernel: Some(kernel::clone),
        clRetainKernel: Some(kernel::retain),
        clReleaseKernel: Some(kernel::release),
        clSetKernelArg: Some(kernel::set_argument),
        clGetKernelArgInfo: Some(kernel::argument_info),
        clGetKernelWorkGroupInfo: Some(kernel::work_group_info),
        clGetKernelSuggestedLocalWorkSize: Some(launch::suggest),
        clEnqueueNDRangeKernel: Some(launch::enqueue),
        clEnqueueTask: Some(launch::enqueue_task),
        ..*next::table()
    });
    &INNER
}

macro_rules! table {
    (open { $($open:ident)* } $(($major:literal, $minor:literal, $need:expr) { $($gated:ident)* })*) => {
        /// The table that the loader gets.
        pub fn outer() -> &'static cl_icd_dispatch {
            static OUTER: LazyLock<cl_icd_dispatch> = LazyLock::new(|| cl_icd_dispatch {
                $($($gated: {
                    struct ThisGate;
                    impl Gate for ThisGate {
                        const NAME: &'static str = stringify!($gated);
                        const OFFSET: usize = std::mem::offset_of!(cl_icd_dispatch, $gated);
                        const SINCE: Version = Version::new($major, $minor, 0);
                        const NEED: Need = $need;
                    }
                    Gated::<ThisGate>::GATED
                },)*)*
                ..*inner()
            });
            &OUTER
        }

        #[test]
        fn every_slot_is_open_or_gated_by_name() {
            let named = std::collections::HashSet::from([
                $(std::mem::offset_of!(cl_icd_dispatch, $open),)*
                $($(std::mem::offset_of!(cl_icd_dispatch, $gated),)*)*
            ]);
            assert_eq!(named.len(), crate::dispatch::SLOTS);
        }
    };
}

table! {
    // OpenCL 1.0, and sharing with graphics, for which the context's properties are checked.
    open {
        clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext
        clCreateContextFromType clRetainContext clReleaseContext clGetContextInfo
        clCreateCommandQueue clRetainCommandQueue clReleaseCommandQueue clGetCommandQueueInfo
        clSetCommandQueueProperty clCreateBuffer clRetainMemObject clReleaseMemObject
        clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo clRetainSampler
        clReleaseSampler clGetSamplerInfo clCreateProgramWithSource clCreateProgramWithBinary
        clRetainProgram clReleaseProgram clBuildProgram clUnloadCompiler clGetProgramInfo
        clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram clRetainKernel
        clReleaseKernel clSetKernelArg clGetKernelInfo clGetKernelWorkGroupInfo clWaitForEvents
        clGetEventInfo clRetainEvent clReleaseEvent clGetEventProfilingInfo clFlush clFinish
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadImage
        clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer
        clEnqueueCopyBufferToImage clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject
        clEnqueueNDRangeKernel clEnqueueTask clEnqueueMarker clEnqueueWaitForEvents
        clEnqueueBarrier clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
        clCreateFromGLBuffer clCreateFromGLTexture2D clCreateFromGLTexture3D
        clCreateFromGLRenderbuffer clCreateFromGLTexture clGetGLObjectInfo clGetGLTextureInfo
        clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR
        clCreateEventFromGLsyncKHR clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR
        clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR
        clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR
        clGetDeviceIDsFromD3D11KHR clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR
        clCreateFromD3D11Texture3DKHR clEnqueueAcquireD3D11ObjectsKHR
        clEnqueueReleaseD3D11ObjectsKHR clCreateFromDX9MediaSurfaceKHR
        clGetDeviceIDsFromDX9MediaAdapterKHR clEnqueueAcquireDX9MediaSurfacesKHR
        clEnqueueReleaseDX9MediaSurfacesKHR clEnqueueAcquireEGLObjectsKHR
        clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR
    }
    (1, 0, Need::Images) { clCreateImage2D clCreateImage3D clCreateSampler }
    (1, 0, Need::NativeKernels) { clEnqueueNativeKernel }
    (1, 0, Need::SubGroups) { clGetKernelSubGroupInfoKHR }
    (1, 0, Need::Extension("cl_khr_egl_image")) { clCreateFromEGLImageKHR }
    (1, 0, Need::Extension("cl_ext_device_fission")) {
        clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT
    }
    (1, 1, Need::Nothing) {
        clCreateSubBuffer clSetMemObjectDestructorCallback clCreateUserEvent
        clSetUserEventStatus clSetEventCallback clEnqueueReadBufferRect
        clEnqueueWriteBufferRect clEnqueueCopyBufferRect
    }
    (1, 2, Need::Nothing) {
        clCreateSubDevices clRetainDevice clReleaseDevice clCreateProgramWithBuiltInKernels
        clCompileProgram clLinkProgram clUnloadPlatformCompiler clGetKernelArgInfo
        clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList
    }
    (1, 2, Need::Images) { clCreateImage }
    (2, 0, Need::Nothing) { clCreateCommandQueueWithProperties clSetKernelExecInfo }
    (2, 0, Need::Images) { clCreateSamplerWithProperties }
    (2, 0, Need::Pipes) { clCreatePipe clGetPipeInfo }
    (2, 0, Need::Svm) {
        clSVMAlloc clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill
        clEnqueueSVMMap clEnqueueSVMUnmap clSetKernelArgSVMPointer
    }
    (2, 1, Need::Nothing) { clCloneKernel clSetDefaultDeviceCommandQueue }
    (2, 1, Need::Il) { clCreateProgramWithIL }
    (2, 1, Need::Svm) { clEnqueueSVMMigrateMem }
    (2, 1, Need::HostTimer) { clGetDeviceAndHostTimer clGetHostTimer }
    (2, 1, Need::SubGroups) { clGetKernelSubGroupInfo }
    (2, 2, Need::Nothing) { clSetProgramReleaseCallback }
    (2, 2, Need::Il) { clSetProgramSpecializationConstant }
    (3, 0, Need::Nothing) { clCreateBufferWithProperties clSetContextDestructorCallback }
    (3, 0, Need::Images) { clCreateImageWithProperties }
    (3, 1, Need::Nothing) { clGetKernelSuggestedLocalWorkSize }
}
