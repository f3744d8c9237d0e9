//! Kernels, and the sizes of the arguments that they have been given.

use super::memory;
use super::next::{self, call, create, query};
use super::parameters::Role;
use super::program::{self, HALF_STAND_IN};
use super::session::{Session, V1_2, V3_1, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, Request};
use crate::registry::Registry;
use cl_info::Status;
use cl_info::spec::{Handle, device};
use opencl_sys as sys;
use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};
use std::sync::{Arc, Mutex};

static KERNELS: Registry<Kernel> = Registry::new(Status::INVALID_KERNEL);
/// How many have been made. An address can mean another kernel only after this has changed.
static MADE: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// The kernel that this thread used last, and [`MADE`] at that time.
    static LAST: RefCell<Option<(Raw, u64, Arc<Kernel>)>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct Description {
    pub name: String,
    pub program: Handle,
    /// From `reqd_work_group_size`.
    pub required_group: Option<[usize; 3]>,
    /// The largest work-group that the host allows it.
    pub host_group: usize,
    /// Of its own arrays, by the host's count if it gives one.
    pub local_bytes: u64,
    /// Its program was built with Arm's option for uneven work-groups.
    pub asks_for_uneven_groups: bool,
}

pub struct Argument {
    pub role: Role,
    /// The size of a value, of local memory, or of a constant buffer.
    pub bytes: AtomicU64,
}

pub struct Kernel {
    pub description: Description,
    pub arguments: Vec<Argument>,
    /// The arguments are within every limit, and have not changed size since that was found.
    pub arguments_hold: AtomicBool,
    /// The last global size that came without a local one, and the one chosen for it.
    pub last_choice: Mutex<([usize; 3], [usize; 3])>,
}

impl Kernel {
    #[inline]
    pub fn site(&self, call: &'static str) -> Site<'_> {
        Site { call, kernel: Some(&self.description.name) }
    }

    #[inline]
    fn note(&self, argument: &Argument, bytes: u64) {
        if argument.bytes.load(Relaxed) != bytes {
            argument.bytes.store(bytes, Relaxed);
            self.arguments_hold.store(false, Relaxed);
        }
    }

    /// An argument now points at this many bytes.
    pub fn note_pointer(&self, index: u32, bytes: u64) {
        let argument = self.arguments.get(index as usize);
        if let Some(argument) = argument.filter(|argument| argument.role == Role::Constant) {
            self.note(argument, bytes);
        }
    }
}

/// Runs `body` on what is known of `kernel`. A launch looks it up once for each argument, so each
/// thread remembers the last, and takes no lock.
#[inline(always)]
pub fn with<T>(kernel: Raw, body: impl FnOnce(&Kernel) -> Outcome<T>) -> Outcome<T> {
    let made = MADE.load(Acquire);
    let mut body = Some(body);
    let outcome = LAST.try_with(|last| match &*last.try_borrow().ok()? {
        Some((raw, then, known)) if (*raw, *then) == (kernel, made) => Some(body.take()?(known)),
        _ => None,
    });
    match body {
        Some(body) => body(&*remember(kernel, made)?),
        None => outcome.ok().flatten().unwrap_or(Err(Status::INVALID_KERNEL)),
    }
}

#[cold]
fn remember(kernel: Raw, made: u64) -> Outcome<Arc<Kernel>> {
    let known = KERNELS.get(kernel)?;
    let entry = Some((kernel, made, Arc::clone(&known)));
    // It is in use inside a driver's callback, and gone while the thread ends.
    let _ = LAST.try_with(|last| last.try_borrow_mut().map(|mut last| *last = entry));
    Ok(known)
}

fn track(raw: Raw, description: Description, arguments: impl Iterator<Item = (Role, u64)>) -> Raw {
    program::hold(description.program.as_raw());
    let arguments = arguments.map(|(role, bytes)| Argument { role, bytes: bytes.into() }).collect();
    let (arguments_hold, last_choice) = Default::default();
    KERNELS.insert(raw, Kernel { description, arguments, arguments_hold, last_choice });
    MADE.fetch_add(1, Release);
    raw
}

/// # Safety
/// `kernel` has just been made from `program`.
unsafe fn adopt(session: &Session, program: Raw, kernel: Raw) -> Raw {
    // SAFETY: passed on from the caller, and each answer has the type that it is read as.
    let (description, count) = unsafe {
        let device = program::device_of(program).unwrap_or(session.device_handle.as_raw());
        macro_rules! of_groups {
            ($param:ident) => {
                next::number(query!(clGetKernelWorkGroupInfo(kernel, device, sys::$param))).ok()
            };
        }
        let name = next::text(query!(clGetKernelInfo(kernel, sys::CL_KERNEL_FUNCTION_NAME)));
        let description = Description {
            program: Handle::from_raw(program),
            required_group: of_groups!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
                .filter(|sides: &[usize; 3]| !sides.contains(&0)),
            host_group: of_groups!(CL_KERNEL_WORK_GROUP_SIZE).unwrap_or(usize::MAX),
            local_bytes: (of_groups!(CL_KERNEL_LOCAL_MEM_SIZE).filter(|bytes| *bytes > 0))
                .unwrap_or_else(|| super::local_memory::unreported_size(program, &name)),
            asks_for_uneven_groups: program::asks_for_uneven_groups(program),
            name,
        };
        let count = next::number(query!(clGetKernelInfo(kernel, sys::CL_KERNEL_NUM_ARGS)));
        (description, count.unwrap_or(0_u32).min(1 << 16))
    };
    let declared = program::parameters(program, &description.name);
    let declared = declared.filter(|letters| letters.len() == count as usize).unwrap_or_default();
    let role = |index: u32| {
        let declared = declared.as_bytes().get(index as usize).copied().map(Role::from_letter);
        // SAFETY: the kernel is live, and the host has the function.
        let described =
            (session.host_version >= V1_2).then(|| unsafe { Role::described(kernel, index) });
        match (described.flatten(), declared) {
            // A typedef hides a sampler from the driver's description.
            (Some(Role::Value), Some(Role::Sampler)) => Role::Sampler,
            (described, declared) => described.or(declared).unwrap_or(Role::Unknown),
        }
    };
    track(kernel, description, (0..count).map(|index| (role(index), 0)))
}

pub unsafe extern "C" fn create(program: Raw, name: *const c_char, status_out: *mut i32) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        boundary::object(status_out, || {
            program::require_admitted(program)?;
            Ok(adopt(session()?, program, create!(clCreateKernel(program, name))?))
        })
    }
}

pub unsafe extern "C" fn create_all(
    program: Raw,
    room: u32,
    out: *mut Raw,
    count_out: *mut u32,
) -> i32 {
    // SAFETY: the program's own arguments are passed on, and the driver fills that many places.
    boundary::status(|| unsafe {
        let (session, mut count) = (session()?, 0);
        program::require_admitted(program)?;
        call!(clCreateKernelsInProgram(program, room, out, &mut count))?;
        for &kernel in boundary::items(out, count.min(room)) {
            adopt(session, program, kernel);
        }
        boundary::write(count_out, count);
        Ok(())
    })
}

pub unsafe extern "C" fn clone(kernel: Raw, status_out: *mut i32) -> Raw {
    // SAFETY: the program's own arguments are passed on.
    unsafe {
        boundary::object(status_out, || {
            let known = KERNELS.get(kernel)?;
            let arguments = known.arguments.iter().map(|it| (it.role, it.bytes.load(Relaxed)));
            Ok(track(create!(clCloneKernel(kernel))?, known.description.clone(), arguments))
        })
    }
}

pub unsafe extern "C" fn retain(kernel: Raw) -> i32 {
    boundary::status(|| {
        let _ = KERNELS.retain(kernel);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clRetainKernel(kernel)) }
    })
}

pub unsafe extern "C" fn release(kernel: Raw) -> i32 {
    boundary::status(|| {
        if let Ok(Some(last)) = KERNELS.release(kernel) {
            program::let_go(last.description.program.as_raw());
        }
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clReleaseKernel(kernel)) }
    })
}

/// A host with OpenCL 3.1 takes a `local` argument of size 0, which an older device refuses.
#[cold]
fn admit_empty_argument(known: &Kernel, index: u32) -> Outcome {
    let (session, role) = (session()?, known.arguments.get(index as usize).map(|it| it.role));
    if session.device_version() >= V3_1 || !matches!(role, Some(Role::Local | Role::Unknown)) {
        return Ok(());
    }
    let asked = "a local argument of size 0 (OpenCL 3.1)";
    session.lacks(known.site("clSetKernelArg"), device::VERSION, asked, Status::INVALID_ARG_SIZE)
}

pub unsafe extern "C" fn set_argument(
    kernel: Raw,
    index: u32,
    size: usize,
    value: *const c_void,
) -> i32 {
    boundary::status(|| {
        if size == 0 && value.is_null() {
            with(kernel, |known| admit_empty_argument(known, index))?;
        }
        // SAFETY: the program's own arguments are passed on.
        unsafe { call!(clSetKernelArg(kernel, index, size, value)) }?;
        with(kernel, |known| {
            let Some(argument) = known.arguments.get(index as usize) else { return Ok(()) };
            match argument.role {
                Role::Value | Role::Local => known.note(argument, size as u64),
                Role::Constant if value.is_null() || size != size_of::<Raw>() => {
                    known.note(argument, 0)
                }
                Role::Constant => {
                    // SAFETY: OpenCL requires `size` bytes of the caller.
                    let buffer = unsafe { value.cast::<Raw>().read_unaligned() };
                    known.note(argument, memory::size_of_object(buffer).unwrap_or(0));
                }
                // Only local memory comes with a size and no value.
                Role::Unknown => {
                    known.note(argument, if value.is_null() { size as u64 } else { 0 })
                }
                _ => {}
            }
            Ok(())
        })
    })
}

pub unsafe extern "C" fn argument_info(
    kernel: Raw,
    index: u32,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    // SAFETY: the program's own arguments are passed on.
    boundary::status(|| unsafe {
        if param == sys::CL_KERNEL_ARG_TYPE_NAME {
            let name = next::text(query!(clGetKernelArgInfo(kernel, index, param)));
            if name.contains(HALF_STAND_IN) {
                let name = name.replace(HALF_STAND_IN, "half") + "\0";
                return Request(param, size, value, size_out).give(name.as_bytes());
            }
        }
        call!(clGetKernelArgInfo(kernel, index, param, size, value, size_out))
    })
}

pub unsafe extern "C" fn work_group_info(
    kernel: Raw,
    device: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    // SAFETY: the program's own arguments are passed on.
    boundary::status(|| unsafe {
        let session = session()?;
        // Some drivers refuse the null device that the specification allows.
        let device = match device.is_null() {
            true => program::device_of(KERNELS.get(kernel)?.description.program.as_raw())?,
            false => device,
        };
        let stated = match param {
            sys::CL_KERNEL_WORK_GROUP_SIZE => None,
            sys::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
                session.device.preferred_work_group_size_multiple().ok().filter(|&it| it > 0)
            }
            _ => {
                return call!(clGetKernelWorkGroupInfo(
                    kernel, device, param, size, value, size_out
                ));
            }
        };
        let of_host: usize = next::number(query!(clGetKernelWorkGroupInfo(kernel, device, param)))?;
        let answer = (stated.unwrap_or(of_host) as u64).min(session.limits.group.allowed) as usize;
        Request(param, size, value, size_out).give(&answer.to_ne_bytes())
    })
}
