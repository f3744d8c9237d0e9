//! Whether a function can be called for a device. Drivers crash or abort in what they do not have.

use crate::loader::{Address, Driver, Function, Origin};
use crate::spec::Version;
use crate::{Device, Error, Result, sys};

#[cold]
pub(super) fn address(device: &Device, function: Function) -> Result<Address> {
    let (driver, name) = (device.driver(), function.name());
    let lacks = |cause: &str| Error::unsupported(format!("{name} {cause}"));
    match function.origin() {
        Origin::Core { major, minor, slot } => {
            let since = Version::new(major, minor, 0);
            if let Some(equivalent) = equivalent_extension_function(function)
                && device.api_version().is_ok_and(|has| has >= since)
                && let Ok(address) = address(device, equivalent)
            {
                return Ok(address);
            }
            let address = driver.function(function, &|_| false)?;
            // A platform is as new as its newest device.
            if let Ok(has) = device.api_version()
                && has < since
            {
                let has = format!("the device has OpenCL {}.{}", has.major(), has.minor());
                return Err(lacks(&format!("needs OpenCL {major}.{minor}, and {has}")));
            }
            match optional_feature(device, function) {
                Some((feature, false)) => {
                    Err(lacks(&format!("needs {feature}, which the device lacks")))
                }
                _ if slot_is_empty(device, slot) => Err(lacks("is left out of the driver")),
                _ => Ok(address),
            }
        }
        // It is the loader's own, so no device lists it.
        Origin::Extension("cl_loader_info") => driver
            .extension_address(name)
            .or_else(|| loaders_own(driver, name))
            .ok_or_else(|| lacks("needs cl_loader_info, which the OpenCL library lacks")),
        Origin::Extension(extension) => {
            let is_listed = device.supports(extension)
                || also_brought_by(extension).is_some_and(|other| device.supports(other));
            // Apple's library exports these, and gives none by name.
            let may_be_exported = extension == "cl_khr_gl_sharing" || extension.contains("APPLE");
            let exported = || Driver::exported(name).filter(|_| is_listed && may_be_exported);
            driver.function(function, &|_| is_listed).or_else(|error| exported().ok_or(error))
        }
    }
}

/// An extension's function that the specification calls equivalent to this one. The platform gives
/// it by name, so it is the safer way: an older loader lacks the core function, and so does the
/// dispatch table of Intel's CPU runtime, although that has OpenCL 3.1.
fn equivalent_extension_function(function: Function) -> Option<Function> {
    matches!(function, Function::clGetKernelSuggestedLocalWorkSize)
        .then_some(Function::clGetKernelSuggestedLocalWorkSizeKHR)
}

fn also_brought_by(extension: &str) -> Option<&'static str> {
    match extension {
        "cl_khr_gl_sharing" => Some("cl_APPLE_gl_sharing"),
        "cl_khr_subgroups" => Some("cl_intel_subgroups"),
        _ => None,
    }
}

fn loaders_own(driver: &Driver, name: &str) -> Option<Address> {
    let (find, name) =
        (driver.clGetExtensionFunctionAddress().ok()?, std::ffi::CString::new(name).ok()?);
    // SAFETY: the name ends with a NUL, and null becomes `None`.
    unsafe { std::mem::transmute::<*mut std::ffi::c_void, Option<Address>>(find(name.as_ptr())) }
}

/// The feature that a core function serves, if a device may lack it, and whether this one has it.
fn optional_feature(device: &Device, function: Function) -> Option<(&'static str, bool)> {
    use Function::*;
    Some(match function {
        clCreatePipe | clGetPipeInfo => ("pipes", device.pipe_support().unwrap_or(true)),
        clSVMAlloc
        | clSVMFree
        | clSetKernelArgSVMPointer
        | clEnqueueSVMFree
        | clEnqueueSVMMemcpy
        | clEnqueueSVMMemFill
        | clEnqueueSVMMap
        | clEnqueueSVMUnmap
        | clEnqueueSVMMigrateMem => {
            ("shared virtual memory", device.svm_capabilities().is_ok_and(|it| !it.is_empty()))
        }
        clSetDefaultDeviceCommandQueue => {
            ("on-device queues", device.max_on_device_queues().is_ok_and(|most| most > 0))
        }
        clGetDeviceAndHostTimer | clGetHostTimer => {
            let resolution = device.platform_info().host_timer_resolution();
            ("a timer shared with the host", resolution.is_ok_and(|it| it > 0))
        }
        clCreateProgramWithIL | clSetProgramSpecializationConstant => {
            ("an intermediate language", device.il_version().is_ok_and(|it| !it.is_empty()))
        }
        clGetKernelSubGroupInfo => {
            ("sub-groups", device.max_num_sub_groups().is_ok_and(|most| most > 0))
        }
        clCreateSubDevices => {
            ("sub-devices", device.partition_properties().is_ok_and(|it| !it.is_empty()))
        }
        clCreateProgramWithBuiltInKernels => {
            ("built-in kernels", device.built_in_kernels().is_ok_and(|it| !it.is_empty()))
        }
        clEnqueueNativeKernel => {
            let native = crate::spec::ExecCapabilities::NATIVE_KERNEL;
            ("native kernels", device.execution_capabilities().is_ok_and(|it| it.contains(native)))
        }
        _ => return None,
    })
}

/// A loader jumps through the driver's table without looking, and some drivers leave gaps in it.
/// `slot` is that of a function of the platform's version.
fn slot_is_empty(device: &Device, slot: usize) -> bool {
    /// In the first slot, it says that the loader keeps a table of its own, without gaps.
    const LOADER_DISPATCHES: usize = match usize::BITS {
        64 => sys::checked_in::CL_ICD2_TAG_KHR as usize,
        _ => 0x434C_3331,
    };
    let platform = device.platform_info();
    if !platform.extensions().is_ok_and(|all| all.contains("cl_khr_icd")) {
        return false;
    }
    // SAFETY: by that extension, each object starts with the address of a table that has a slot for
    // each function of its version.
    unsafe {
        let table = device.as_raw().cast::<*const usize>().read();
        !table.is_null() && table.read() != LOADER_DISPATCHES && table.add(slot).read() == 0
    }
}
