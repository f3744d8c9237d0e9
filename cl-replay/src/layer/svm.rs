//! Memory that kernels reach by pointer: shared virtual memory, and Intel's unified shared memory.

use super::extensions::host_function;
use super::gate::Need;
use super::kernel;
use super::memory::Charge;
use super::next::{self, call, function};
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, lock};
use cl_info::Status;
use cl_info::spec::{Key, SvmCapabilities, UsmCapabilitiesIntel, device};
use opencl_sys as sys;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

/// By address, each allocation's size.
static ALLOCATIONS: Mutex<BTreeMap<usize, (usize, Charge)>> = Mutex::new(BTreeMap::new());

fn track(pointer: Raw, size: usize, charge: Charge) -> Raw {
    if !pointer.is_null() {
        lock(&ALLOCATIONS).insert(pointer.addr(), (size, charge));
    }
    pointer
}

fn forget(pointer: Raw) {
    lock(&ALLOCATIONS).remove(&pointer.addr());
}

/// The bytes from `pointer` to the end of its allocation.
fn bytes_after(pointer: *const c_void) -> Option<usize> {
    let allocations = lock(&ALLOCATIONS);
    let (start, (size, _)) = allocations.range(..=pointer.addr()).next_back()?;
    size.checked_sub(pointer.addr() - start)
}

fn require(session: &Session, site: Site<'_>, needed: SvmCapabilities, status: Status) -> Outcome {
    // Where there is no SVM at all, the gate has said so.
    if session.svm().contains(needed) || session.svm().is_empty() {
        return Ok(());
    }
    session.lacks(site, device::SVM_CAPABILITIES, &needed.to_string(), status)
}

pub unsafe extern "C" fn allocate(context: Raw, flags: u64, size: usize, alignment: u32) -> Raw {
    let allocated = boundary::guarded(|| {
        let (session, site) = (session()?, Site::of("clSVMAlloc"));
        for (flag, needed) in [
            (sys::CL_MEM_SVM_FINE_GRAIN_BUFFER, SvmCapabilities::FINE_GRAIN_BUFFER),
            (sys::CL_MEM_SVM_ATOMICS, SvmCapabilities::ATOMICS),
        ] {
            if flags & flag != 0 {
                require(session, site, needed, Status::INVALID_VALUE)?;
            }
        }
        let charge = Charge::take(session, site, size as u64, 0)?;
        // SAFETY: the program's own arguments are passed on.
        Ok(track(unsafe { function!(clSVMAlloc)(context, flags, size, alignment) }, size, charge))
    });
    allocated.unwrap_or(std::ptr::null_mut())
}

pub unsafe extern "C" fn free(context: Raw, pointer: Raw) {
    boundary::status(|| {
        forget(pointer);
        // SAFETY: the program's own arguments are passed on.
        unsafe { function!(clSVMFree)(context, pointer) };
        Ok(())
    });
}

pub unsafe extern "C" fn enqueue_free(
    queue: Raw,
    count: u32,
    pointers: *mut Raw,
    free: Option<unsafe extern "C" fn(Raw, u32, *mut Raw, Raw)>,
    user_data: Raw,
    waits: u32,
    wait_list: *const Raw,
    event_out: *mut Raw,
) -> i32 {
    boundary::status(|| {
        // With a function of its own, the program calls `clSVMFree` itself.
        // SAFETY: OpenCL requires `count` pointers of the caller.
        let freed = unsafe { boundary::items(pointers, if free.is_none() { count } else { 0 }) };
        let take = |pointer: &Raw| lock(&ALLOCATIONS).remove_entry(&pointer.addr());
        let taken: Vec<_> = freed.iter().filter_map(take).collect();
        // SAFETY: the program's own arguments are passed on.
        let outcome = unsafe {
            call!(clEnqueueSVMFree(
                queue, count, pointers, free, user_data, waits, wait_list, event_out
            ))
        };
        outcome.inspect_err(|_| lock(&ALLOCATIONS).extend(taken))
    })
}

pub unsafe extern "C" fn set_argument(kernel: Raw, index: u32, pointer: *const c_void) -> i32 {
    boundary::status(|| {
        let (session, size) = (session()?, bytes_after(pointer));
        kernel::with(kernel, |known| {
            if size.is_none() && !pointer.is_null() {
                let site = known.site("clSetKernelArgSVMPointer");
                require(
                    session,
                    site,
                    SvmCapabilities::FINE_GRAIN_SYSTEM,
                    Status::INVALID_ARG_VALUE,
                )?;
            }
            // SAFETY: the program's own arguments are passed on.
            unsafe { call!(clSetKernelArgSVMPointer(kernel, index, pointer)) }?;
            known.note_pointer(index, size.unwrap_or(0) as u64);
            Ok(())
        })
    })
}

pub unsafe extern "C" fn set_exec_info(
    kernel: Raw,
    param: u32,
    size: usize,
    value: *const c_void,
) -> i32 {
    boundary::status(|| {
        let session = session()?;
        let wants_system = param == sys::CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
            && size == size_of::<u32>()
            // SAFETY: OpenCL requires `size` bytes of the caller.
            && unsafe { value.cast::<u32>().as_ref() }.is_some_and(|&flag| flag != 0);
        kernel::with(kernel, |known| {
            let site = known.site("clSetKernelExecInfo");
            if wants_system || param == sys::CL_KERNEL_EXEC_INFO_SVM_PTRS {
                session.needs(site, &Need::Svm)?;
            }
            if wants_system {
                require(
                    session,
                    site,
                    SvmCapabilities::FINE_GRAIN_SYSTEM,
                    Status::INVALID_OPERATION,
                )?;
            }
            // SAFETY: the program's own arguments are passed on.
            unsafe { call!(clSetKernelExecInfo(kernel, param, size, value)) }
        })
    })
}

/// Runs the body of a function that allocates the kind of unified memory that `key` describes.
///
/// # Safety
/// `status_out` is null or writable.
unsafe fn allocate_unified(
    call: &'static str,
    key: Key<device::Family, UsmCapabilitiesIntel>,
    (size, flags): (usize, u64),
    status_out: *mut i32,
    make: impl FnOnce(*mut i32) -> Outcome<Raw>,
) -> Raw {
    let body = || {
        let (session, site, mut status) = (session()?, Site::of(call), 0);
        if session.device.get(key).is_ok_and(|can| can.is_empty()) {
            session.lacks(site, key, "this kind of memory", Status::INVALID_OPERATION)?;
        }
        let charge = Charge::take(session, site, size as u64, flags)?;
        let pointer = make(&mut status)?;
        next::checked(status).map(|()| track(pointer, size, charge))
    };
    // SAFETY: passed on from the caller.
    unsafe { boundary::object(status_out, body) }
}

macro_rules! unified_allocators {
    ($($ours:ident = $name:ident($($device:ident)?), $key:ident, $flags:expr;)*) => {$(
        pub unsafe extern "C" fn $ours(
            context: Raw,
            $($device: Raw,)?
            list: *const u64,
            size: usize,
            alignment: u32,
            status_out: *mut i32,
        ) -> Raw {
            // SAFETY: the extension gives the function this type, and the program's own arguments are passed on.
            unsafe {
                allocate_unified(stringify!($name), device::$key, (size, $flags), status_out, |status| {
                    let make = host_function!($name(
                        Raw, $(unified_allocators!(@handle $device),)? *const u64, usize, u32, *mut i32
                    ) -> Raw);
                    Ok(make(context, $($device,)? list, size, alignment, status))
                })
            }
        }
    )*};
    (@handle $device:ident) => { Raw };
}

unified_allocators! {
    allocate_on_host = clHostMemAllocINTEL(), HOST_MEM_CAPABILITIES_INTEL, sys::CL_MEM_ALLOC_HOST_PTR;
    allocate_on_device = clDeviceMemAllocINTEL(owner), DEVICE_MEM_CAPABILITIES_INTEL, 0;
    allocate_shared = clSharedMemAllocINTEL(owner), SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, 0;
}

pub unsafe extern "C" fn free_unified(context: Raw, pointer: Raw) -> i32 {
    forget(pointer);
    // SAFETY: the extension gives the function this type, and the program's own arguments are passed on.
    boundary::status(|| unsafe {
        next::checked(host_function!(clMemFreeINTEL(Raw, Raw) -> i32)(context, pointer))
    })
}

pub unsafe extern "C" fn free_unified_blocking(context: Raw, pointer: Raw) -> i32 {
    forget(pointer);
    // SAFETY: the extension gives the function this type, and the program's own arguments are passed on.
    boundary::status(|| unsafe {
        next::checked(host_function!(clMemBlockingFreeINTEL(Raw, Raw) -> i32)(context, pointer))
    })
}

pub unsafe extern "C" fn set_unified_argument(kernel: Raw, index: u32, pointer: Raw) -> i32 {
    boundary::status(|| {
        // SAFETY: the extension gives the function this type, and the program's own arguments are passed on.
        next::checked(unsafe {
            host_function!(clSetKernelArgMemPointerINTEL(Raw, u32, Raw) -> i32)(
                kernel, index, pointer,
            )
        })?;
        kernel::with(kernel, |known| {
            known.note_pointer(index, bytes_after(pointer).unwrap_or(0) as u64);
            Ok(())
        })
    })
}
