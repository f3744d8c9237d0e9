//! The table through which loaders call the driver.

use crate::boundary::{Command, Create, Info, Map, Name, Plain, breach_by};
use crate::context::{self, Context};
use crate::event::{self, Event};
use crate::handles::{release, retain};
use crate::kernel::{self, Kernel};
use crate::memory::{self, Memory};
use crate::program::{self, Program};
use crate::queue::{self, Queue};
use crate::sampler::{self, Sampler};
use crate::{device, image, launch, mappings, platform, svm, transfer};
use opencl_sys::CL_INVALID_OPERATION;
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::sync::LazyLock;

const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();

extern "C" fn refuse() -> i32 {
    CL_INVALID_OPERATION
}

extern "C" fn unlisted() {
    breach_by(
        "a call",
        "Extensions",
        "its function is of an extension that the device does not list",
    )
}

macro_rules! slot {
    ($name:ident) => {
        std::mem::offset_of!(cl_icd_dispatch, $name) / size_of::<usize>()
    };
}

macro_rules! serve {
    ($table:ident, C { $($name:ident: $function:expr,)* }) => {
        $($table[slot!($name)] = $function as *const () as usize;)*
    };
    ($table:ident, $form:ident { $($name:ident: $function:expr,)* }) => {$({
        struct This;
        impl Name for This {
            const NAME: &'static str = stringify!($name);
        }
        $table[slot!($name)] = $form::entry::<This>($function);
    })*};
}

pub fn table() -> &'static [usize; SLOTS] {
    static TABLE: LazyLock<[usize; SLOTS]> = LazyLock::new(fill);
    &TABLE
}

pub fn platform_info() -> usize {
    table()[slot!(clGetPlatformInfo)]
}

#[rustfmt::skip]
fn fill() -> [usize; SLOTS] {
    let mut table = [unlisted as *const () as usize; SLOTS];
    serve!(table, C {
        clGetPlatformIDs: platform::clIcdGetPlatformIDsKHR,
        clGetExtensionFunctionAddress: platform::function,
        clGetExtensionFunctionAddressForPlatform: platform::function_for_platform,
        clUnloadCompiler: platform::unload_compiler,
        clUnloadPlatformCompiler: platform::unload_compiler,
        clWaitForEvents: event::wait_for_events,
        clGetProgramInfo: program::info,
        clSVMAlloc: svm::allocate,
        clSVMFree: svm::free,
        clSetCommandQueueProperty: refuse,
        clEnqueueNativeKernel: refuse,
        clGetPipeInfo: refuse,
        clGetDeviceAndHostTimer: refuse,
        clGetHostTimer: refuse,
        clGetKernelSubGroupInfo: refuse,
        clSetDefaultDeviceCommandQueue: refuse,
        clSetProgramReleaseCallback: refuse,
        clSetProgramSpecializationConstant: refuse,
    });
    serve!(table, Plain {
        clGetDeviceIDs: device::list,
        clCreateSubDevices: device::partition,
        clRetainDevice: device::retain,
        clReleaseDevice: device::release,
        clRetainContext: retain::<Context>,
        clReleaseContext: release::<Context>,
        clSetContextDestructorCallback: context::on_destruction,
        clRetainCommandQueue: retain::<Queue>,
        clReleaseCommandQueue: queue::release,
        clFlush: queue::flush,
        clFinish: queue::finish,
        clEnqueueMarker: queue::old_marker,
        clEnqueueBarrier: queue::old_barrier,
        clEnqueueWaitForEvents: queue::old_wait,
        clRetainMemObject: retain::<Memory>,
        clReleaseMemObject: release::<Memory>,
        clSetMemObjectDestructorCallback: memory::on_destruction,
        clGetSupportedImageFormats: image::formats,
        clRetainSampler: retain::<Sampler>,
        clReleaseSampler: release::<Sampler>,
        clRetainProgram: retain::<Program>,
        clReleaseProgram: release::<Program>,
        clBuildProgram: program::build,
        clCompileProgram: program::compile,
        clCreateKernelsInProgram: kernel::create_all,
        clRetainKernel: retain::<Kernel>,
        clReleaseKernel: release::<Kernel>,
        clSetKernelArg: kernel::set_argument,
        clSetKernelArgSVMPointer: kernel::set_svm_argument,
        clSetKernelExecInfo: kernel::set_exec_info,
        clRetainEvent: retain::<Event>,
        clReleaseEvent: release::<Event>,
        clSetEventCallback: event::set_callback,
        clSetUserEventStatus: event::set_user_status,
    });
    serve!(table, Create {
        clCreateContext: context::create,
        clCreateContextFromType: context::create_from_type,
        clCreateCommandQueue: queue::create_with_flags,
        clCreateCommandQueueWithProperties: queue::create,
        clCreateBuffer: memory::create_buffer,
        clCreateBufferWithProperties: memory::create_buffer_with_properties,
        clCreateSubBuffer: memory::create_sub_buffer,
        clCreatePipe: memory::create_pipe,
        clCreateImage: image::create,
        clCreateImageWithProperties: image::create_with_properties,
        clCreateImage2D: image::create_2d,
        clCreateImage3D: image::create_3d,
        clCreateSampler: sampler::create,
        clCreateSamplerWithProperties: sampler::create_with_properties,
        clCreateProgramWithSource: program::create_with_source,
        clCreateProgramWithBinary: program::create_with_binary,
        clCreateProgramWithIL: program::create_with_il,
        clCreateProgramWithBuiltInKernels: program::create_with_built_in_kernels,
        clLinkProgram: program::link,
        clCreateKernel: kernel::create,
        clCloneKernel: kernel::clone,
        clCreateUserEvent: event::create_user,
    });
    serve!(table, Info {
        clGetPlatformInfo: platform::info,
        clGetDeviceInfo: device::info,
        clGetContextInfo: context::info,
        clGetCommandQueueInfo: queue::info,
        clGetMemObjectInfo: memory::info,
        clGetImageInfo: image::info,
        clGetSamplerInfo: sampler::info,
        clGetProgramBuildInfo: program::build_info,
        clGetKernelInfo: kernel::info,
        clGetKernelArgInfo: kernel::argument_info,
        clGetKernelWorkGroupInfo: kernel::work_group_info,
        clGetEventInfo: event::info,
        clGetEventProfilingInfo: event::profiling_info,
    });
    serve!(table, Command {
        clEnqueueMarkerWithWaitList: queue::marker,
        clEnqueueBarrierWithWaitList: queue::barrier,
        clEnqueueReadBuffer: transfer::read_buffer,
        clEnqueueWriteBuffer: transfer::write_buffer,
        clEnqueueCopyBuffer: transfer::copy_buffer,
        clEnqueueFillBuffer: transfer::fill_buffer,
        clEnqueueReadBufferRect: transfer::read_rect,
        clEnqueueWriteBufferRect: transfer::write_rect,
        clEnqueueCopyBufferRect: transfer::copy_rect,
        clEnqueueReadImage: transfer::read_image,
        clEnqueueWriteImage: transfer::write_image,
        clEnqueueCopyImage: transfer::copy_image,
        clEnqueueFillImage: transfer::fill_image,
        clEnqueueCopyImageToBuffer: transfer::image_to_buffer,
        clEnqueueCopyBufferToImage: transfer::buffer_to_image,
        clEnqueueMigrateMemObjects: transfer::migrate,
        clEnqueueUnmapMemObject: mappings::unmap,
        clEnqueueNDRangeKernel: launch::enqueue,
        clEnqueueTask: launch::enqueue_task,
        clEnqueueSVMFree: svm::enqueue_free,
        clEnqueueSVMMemcpy: svm::copy,
        clEnqueueSVMMemFill: svm::fill,
        clEnqueueSVMMap: svm::map,
        clEnqueueSVMUnmap: svm::unmap,
        clEnqueueSVMMigrateMem: svm::migrate,
    });
    serve!(table, Map {
        clEnqueueMapBuffer: mappings::map_buffer,
        clEnqueueMapImage: mappings::map_image,
    });
    table
}
