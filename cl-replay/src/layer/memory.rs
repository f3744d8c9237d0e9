//! Buffers and pipes, and the count of memory in use.
//!
//! The count follows the program's retains and releases. Destructor callbacks would not do: some
//! drivers run them late, and released memory must be there for the next allocation.

use super::extensions::host_function;
use super::next::{self, call, create};
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, lock};
use crate::registry::Registry;
use cl_info::Status;
use cl_info::spec::{Handle, device};
use opencl_sys::{CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_ALLOC_HOST_PTR, cl_buffer_region};
use std::sync::Mutex;

static IN_USE: Mutex<u64> = Mutex::new(0);
static OBJECTS: Registry<Memory> = Registry::new(Status::INVALID_MEM_OBJECT);

/// A share of the device's memory, given back on drop.
pub struct Charge(u64);

impl Charge {
    /// For one allocation of `size` bytes with these `CL_MEM_*` flags.
    pub fn take(session: &Session, site: Site<'_>, size: u64, flags: u64) -> Outcome<Self> {
        session.hold(site, &session.limits.allocation, size)?;
        // Pinned memory is the host's, unless the device has no other.
        if flags & CL_MEM_ALLOC_HOST_PTR != 0
            && matches!(session.device.host_unified_memory(), Ok(false))
        {
            return Ok(Self(0));
        }
        let mut in_use = lock(&IN_USE);
        let total = in_use.checked_add(size).ok_or(Status::INVALID_BUFFER_SIZE)?;
        session.hold(site, &session.limits.global_memory, total)?;
        *in_use = total;
        Ok(Self(size))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        *lock(&IN_USE) -= self.0;
    }
}

struct Memory {
    size: u64,
    _charge: Option<Charge>,
    /// The object whose memory it shares, and keeps in use.
    parent: Option<Handle>,
}

pub fn track(object: Raw, size: u64, charge: Charge) -> Raw {
    OBJECTS.insert(object, Memory { size, _charge: Some(charge), parent: None })
}

pub fn track_view(object: Raw, size: u64, parent: Raw) -> Raw {
    let parent = OBJECTS.retain(parent).ok().map(|()| Handle::from_raw(parent));
    OBJECTS.insert(object, Memory { size, _charge: None, parent })
}

pub fn size_of_object(object: Raw) -> Option<u64> {
    OBJECTS.get(object).ok().map(|memory| memory.size)
}

/// Runs the body of a function that makes `size` bytes of memory.
///
/// # Safety
/// `status_out` is null or writable.
unsafe fn allocate(
    call: &'static str,
    (size, flags): (usize, u64),
    status_out: *mut i32,
    make: impl FnOnce() -> Outcome<Raw>,
) -> Raw {
    let body = || {
        let charge = Charge::take(session()?, Site::of(call), size as u64, flags)?;
        Ok(track(make()?, size as u64, charge))
    };
    // SAFETY: passed on from the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn create_buffer(
    context: Raw,
    flags: u64,
    size: usize,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        allocate("clCreateBuffer", (size, flags), status_out, || {
            create!(clCreateBuffer(context, flags, size, host))
        })
    }
}

pub unsafe extern "C" fn create_buffer_with_properties(
    context: Raw,
    list: *const u64,
    flags: u64,
    size: usize,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        allocate("clCreateBufferWithProperties", (size, flags), status_out, || {
            create!(clCreateBufferWithProperties(context, list, flags, size, host))
        })
    }
}

pub unsafe extern "C" fn create_buffer_nv(
    context: Raw,
    flags: u64,
    flags_nv: u64,
    size: usize,
    host: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: the extension gives the function this type, and the program's own arguments are passed on.
    unsafe {
        allocate("clCreateBufferNV", (size, flags), status_out, || {
            let make = host_function!(clCreateBufferNV(Raw, u64, u64, usize, Raw, *mut i32) -> Raw);
            let mut status = 0;
            let buffer = make(context, flags, flags_nv, size, host, &mut status);
            next::checked(status).map(|()| buffer)
        })
    }
}

pub unsafe extern "C" fn create_sub_buffer(
    parent: Raw,
    flags: u64,
    kind: u32,
    region: *const std::ffi::c_void,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        if kind != CL_BUFFER_CREATE_TYPE_REGION || region.is_null() {
            return Err(Status::INVALID_VALUE);
        }
        // SAFETY: OpenCL requires a region of the caller.
        let cl_buffer_region { origin, size } = unsafe { region.cast::<cl_buffer_region>().read() };
        let session = session()?;
        let bytes = (session.device.mem_base_addr_align().unwrap_or(0) as usize / 8).max(1);
        if origin % bytes != 0 {
            session.lacks(
                Site::of("clCreateSubBuffer"),
                device::MEM_BASE_ADDR_ALIGN,
                &format!("an origin of {origin} bytes, which is no multiple of {bytes} bytes"),
                Status::MISALIGNED_SUB_BUFFER_OFFSET,
            )?;
        }
        // SAFETY: the program's own arguments are passed on.
        let part = unsafe { create!(clCreateSubBuffer(parent, flags, kind, region)) }?;
        Ok(track_view(part, size as u64, parent))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn create_pipe(
    context: Raw,
    flags: u64,
    packet: u32,
    packets: u32,
    list: *const isize,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        let (session, site) = (session()?, Site::of("clCreatePipe"));
        session.hold(site, &session.limits.packet, packet.into())?;
        let size = u64::from(packet) * u64::from(packets);
        let charge = Charge::take(session, site, size, 0);
        let charge = charge.map_err(|_| Status::MEM_OBJECT_ALLOCATION_FAILURE)?;
        // SAFETY: the program's own arguments are passed on.
        let pipe = unsafe { create!(clCreatePipe(context, flags, packet, packets, list)) }?;
        Ok(track(pipe, size, charge))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn retain(object: Raw) -> i32 {
    boundary::status(|| {
        let _ = OBJECTS.retain(object);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clRetainMemObject(object)) }
    })
}

pub unsafe extern "C" fn release(object: Raw) -> i32 {
    boundary::status(|| {
        // First, since the driver may give the address to another thread's new object.
        let mut released = Some(object);
        while let Some(object) = released {
            let last = OBJECTS.release(object).ok().flatten();
            released = last.and_then(|last| last.parent).map(Handle::as_raw);
        }
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clReleaseMemObject(object)) }
    })
}
