//! Extension functions. The driver's own would skip the layer, so a program gets one only if it can
//! break no limit. For the others it gets ours, or null.

use super::next;
use super::platform::session_of;
use super::program::spirv;
use super::session::{Session, V1_2};
use super::{launch, memory, queue, svm};
use crate::boundary::{self, Outcome, Raw};
use std::ffi::{CStr, c_char};

/// By extension, the functions that a program may have from the host.
const HARMLESS: &[(&str, &str)] = &[
    (
        "cl_khr_command_buffer",
        "clCreateCommandBufferKHR clRetainCommandBufferKHR clReleaseCommandBufferKHR \
         clFinalizeCommandBufferKHR clEnqueueCommandBufferKHR clGetCommandBufferInfoKHR \
         clCommandBarrierWithWaitListKHR clCommandCopyBufferKHR clCommandCopyBufferRectKHR \
         clCommandCopyBufferToImageKHR clCommandCopyImageKHR clCommandCopyImageToBufferKHR \
         clCommandFillBufferKHR clCommandFillImageKHR clCommandSVMMemcpyKHR clCommandSVMMemFillKHR",
    ),
    ("cl_khr_command_buffer_multi_device", "clRemapCommandBufferKHR"),
    (
        "cl_intel_unified_shared_memory",
        "clGetMemAllocInfoINTEL clEnqueueMemFillINTEL clEnqueueMemsetINTEL clEnqueueMemcpyINTEL \
         clEnqueueMemAdviseINTEL clEnqueueMigrateMemINTEL",
    ),
    (
        "cl_khr_semaphore",
        "clCreateSemaphoreWithPropertiesKHR clEnqueueWaitSemaphoresKHR clEnqueueSignalSemaphoresKHR \
         clGetSemaphoreInfoKHR clRetainSemaphoreKHR clReleaseSemaphoreKHR",
    ),
    ("cl_khr_external_semaphore", "clGetSemaphoreHandleForTypeKHR"),
    ("cl_khr_external_semaphore_sync_fd", "clReImportSemaphoreSyncFdKHR"),
    (
        "cl_khr_external_memory",
        "clEnqueueAcquireExternalMemObjectsKHR clEnqueueReleaseExternalMemObjectsKHR",
    ),
    (
        "cl_khr_gl_sharing",
        "clGetGLContextInfoKHR clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLTexture2D \
         clCreateFromGLTexture3D clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo \
         clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects",
    ),
    ("cl_khr_gl_event", "clCreateEventFromGLsyncKHR"),
    (
        "cl_khr_egl_image",
        "clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR",
    ),
    ("cl_khr_egl_event", "clCreateEventFromEGLSyncKHR"),
    ("cl_khr_subgroups", "clGetKernelSubGroupInfoKHR"),
    ("cl_intel_subgroups", "clGetKernelSubGroupInfoKHR"),
    ("cl_khr_terminate_context", "clTerminateContextKHR"),
    ("cl_ext_buffer_device_address", "clSetKernelArgDevicePointerEXT"),
    ("cl_ext_image_requirements_info", "clGetImageRequirementsInfoEXT"),
    ("cl_ext_migrate_memobject", "clEnqueueMigrateMemObjectEXT"),
    ("cl_pocl_content_size", "clSetContentSizeBufferPoCL"),
    ("cl_pocl_svm_rect", "clEnqueueSVMMemFillRectPOCL clEnqueueSVMMemcpyRectPOCL"),
];

/// Our function of this name, with its extension.
fn ours(name: &str) -> Option<(&'static str, Raw)> {
    const USM: &str = "cl_intel_unified_shared_memory";
    Some(match name {
        "clCreateCommandQueueWithPropertiesKHR" => {
            ("cl_khr_create_command_queue", queue::create_khr as Raw)
        }
        "clCreateProgramWithILKHR" => ("cl_khr_il_program", spirv::create_khr as Raw),
        "clGetKernelSuggestedLocalWorkSizeKHR" => {
            ("cl_khr_suggested_local_work_size", launch::suggest as Raw)
        }
        "clCommandNDRangeKernelKHR" => ("cl_khr_command_buffer", launch::record as Raw),
        "clCreateBufferNV" => ("cl_nv_create_buffer", memory::create_buffer_nv as Raw),
        "clHostMemAllocINTEL" => (USM, svm::allocate_on_host as Raw),
        "clDeviceMemAllocINTEL" => (USM, svm::allocate_on_device as Raw),
        "clSharedMemAllocINTEL" => (USM, svm::allocate_shared as Raw),
        "clMemFreeINTEL" => (USM, svm::free_unified as Raw),
        "clMemBlockingFreeINTEL" => (USM, svm::free_unified_blocking as Raw),
        "clSetKernelArgMemPointerINTEL" => (USM, svm::set_unified_argument as Raw),
        "clSetPerfHintQCOM" => ("cl_qcom_perf_hint", take_hint as Raw),
        _ => return None,
    })
}

extern "C" fn take_hint(_context: Raw, _hint: u32) -> i32 {
    0
}

pub unsafe extern "C" fn function(name: *const c_char) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { function_for_platform(std::ptr::null_mut(), name) }
}

pub unsafe extern "C" fn function_for_platform(platform: Raw, name: *const c_char) -> Raw {
    if name.is_null() {
        return std::ptr::null_mut();
    }
    // SAFETY: OpenCL requires a C string of the caller.
    let name = unsafe { CStr::from_ptr(name) };
    let found = boundary::guarded(|| {
        let (session, text) = (session_of(platform)?, name.to_str().unwrap_or_default());
        let is_harmless = |(extension, names): &(&str, &str)| {
            names.split(' ').any(|it| it == text) && session.device.supports(extension)
        };
        match ours(text) {
            Some((extension, function)) if session.device.supports(extension) => Ok(function),
            // The loader describes itself through this one.
            _ if text == "clGetICDLoaderInfoOCLICD" => {
                // SAFETY: the name is a C string.
                Ok(unsafe { next::function!(clGetExtensionFunctionAddress)(name.as_ptr()) })
            }
            _ if HARMLESS.iter().any(is_harmless) => of_the_host(session, name),
            _ => Ok(std::ptr::null_mut()),
        }
    });
    found.unwrap_or(std::ptr::null_mut())
}

/// The address of the host's extension function, or null.
pub fn of_the_host(session: &Session, name: &CStr) -> Outcome<Raw> {
    let (platform, name) = (session.platform_handle.as_raw(), name.as_ptr());
    // SAFETY: the platform is live and has the function, and the name is a C string.
    Ok(unsafe {
        match session.host_version >= V1_2 {
            true => next::function!(clGetExtensionFunctionAddressForPlatform)(platform, name),
            false => next::function!(clGetExtensionFunctionAddress)(name),
        }
    })
}

/// The host's extension function, as the type given. Needs an `unsafe` block.
macro_rules! host_function {
    ($name:ident($($argument:ty),*) -> $out:ty) => {{
        static ADDRESS: std::sync::OnceLock<cl_info::spec::Handle> = std::sync::OnceLock::new();
        let session = $crate::layer::session::session()?;
        let address = ADDRESS.get_or_init(|| {
            let name = std::ffi::CString::new(stringify!($name)).unwrap_or_default();
            let found = $crate::layer::extensions::of_the_host(session, &name);
            cl_info::spec::Handle::from_raw(found.unwrap_or(std::ptr::null_mut()))
        });
        std::mem::transmute::<Raw, Option<unsafe extern "C" fn($($argument),*) -> $out>>(address.as_raw())
            .ok_or(cl_info::Status::INVALID_OPERATION)?
    }};
}

pub(super) use host_function;
