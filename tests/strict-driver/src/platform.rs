//! The platform, and the functions by which a loader finds it.

use crate::boundary::{Answer, In, Out, many, one, text};
use crate::context::Context;
use crate::handles::{self, Handle, Identity, Object};
use crate::{dispatch, faults};
use opencl_sys::*;
use std::ffi::c_char;
use std::sync::{Arc, LazyLock};

pub const VERSION: &str = "OpenCL 3.0 strict";
pub const VENDOR: &str = "cl-info";

pub struct Platform {
    _identity: Identity,
}

impl Object for Platform {
    const KIND: &'static str = "platform";
    const INVALID: i32 = CL_INVALID_PLATFORM;

    fn context(self: &Arc<Self>) -> Option<Arc<Context>> {
        None
    }
}

pub fn handle() -> usize {
    static HANDLE: LazyLock<usize> =
        LazyLock::new(|| handles::create(|_identity| Platform { _identity }));
    *HANDLE
}

/// Lists the platform.
#[unsafe(no_mangle)]
pub extern "C" fn clIcdGetPlatformIDsKHR(room: u32, list: Out<usize>, count: Out<u32>) -> i32 {
    if room > 0 {
        list.set(handle());
    }
    count.set(1);
    CL_SUCCESS
}

/// Gives the address of a function that is not in the dispatch table.
#[unsafe(no_mangle)]
pub extern "C" fn clGetExtensionFunctionAddress(name: In<c_char>) -> usize {
    function(name)
}

/// The table has this one, since the loader's symbol can take the place of the exported one.
pub extern "C" fn function(name: In<c_char>) -> usize {
    match name.text().as_deref() {
        Some("clIcdGetPlatformIDsKHR") => clIcdGetPlatformIDsKHR as *const () as usize,
        Some("clGetPlatformInfo") => dispatch::platform_info(),
        Some("clControlSTRICT") => faults::control as *const () as usize,
        _ => 0,
    }
}

pub extern "C" fn function_for_platform(_: Handle<Platform>, name: In<c_char>) -> usize {
    function(name)
}

pub extern "C" fn unload_compiler() -> i32 {
    CL_SUCCESS
}

pub fn info(_: Handle<Platform>, name: u32) -> Answer {
    match name {
        CL_PLATFORM_PROFILE => text("FULL_PROFILE"),
        CL_PLATFORM_VERSION => text(VERSION),
        CL_PLATFORM_NUMERIC_VERSION => one(3_u32 << 22),
        CL_PLATFORM_NAME => text("Strict"),
        CL_PLATFORM_VENDOR => text(VENDOR),
        CL_PLATFORM_EXTENSIONS => text("cl_khr_icd"),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => {
            let mut entry = [&(1_u32 << 22).to_ne_bytes()[..], b"cl_khr_icd"].concat();
            entry.resize(size_of::<cl_name_version>(), 0);
            many(&entry)
        }
        CL_PLATFORM_HOST_TIMER_RESOLUTION => one(0_u64),
        CL_PLATFORM_ICD_SUFFIX_KHR => text("STRICT"),
        _ => Err(CL_INVALID_VALUE),
    }
}
