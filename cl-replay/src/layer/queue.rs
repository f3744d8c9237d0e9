//! Queues, whose properties are checked against the profile.

use super::next::{call, create};
use super::session::{Session, V2_0, session};
use super::violation::{Site, Violation};
use crate::boundary::{self, Outcome, Raw, Request, refusal};
use crate::registry::Registry;
use cl_info::Status;
use cl_info::driver::check_queue_properties;
use cl_info::spec::{QueueFlags, QueueKey, device};

/// The keys of hints, which change no result, with their extensions.
const HINTS: [(QueueKey, &str); 2] = [
    (QueueKey::PRIORITY_KHR, "cl_khr_priority_hints"),
    (QueueKey::THROTTLE_KHR, "cl_khr_throttle_hints"),
];

static QUEUES: Registry<Queue> = Registry::new(Status::INVALID_COMMAND_QUEUE);

struct Queue {
    context: usize,
    flags: QueueFlags,
    /// As the program gave it. The host may have got less.
    list: Vec<u8>,
}

fn check(session: &Session, site: Site<'_>, pairs: &[(u64, u64)]) -> Outcome {
    let Err(error) = check_queue_properties(session.device, pairs) else { return Ok(()) };
    if error.kind() == cl_info::ErrorKind::InvalidArgument {
        return Err(refusal(error));
    }
    let (cause, flags) = (error.to_string(), flags(pairs));
    let param = match flags.contains(QueueFlags::ON_DEVICE) {
        true => device::QUEUE_ON_DEVICE_PROPERTIES.param(),
        false if cause.contains("does not list") => device::EXTENSIONS.param(),
        false => device::QUEUE_ON_HOST_PROPERTIES.param(),
    };
    let violation = session.violation(site, param, &cause, refusal(error));
    session.report(Violation { text: cause, ..violation })
}

fn flags(pairs: &[(u64, u64)]) -> QueueFlags {
    let pair = pairs.iter().find(|pair| pair.0 == QueueKey::PROPERTIES.raw());
    QueueFlags::from_bits_retain(pair.map_or(0, |pair| pair.1))
}

pub unsafe extern "C" fn create_with_flags(
    context: Raw,
    device: Raw,
    flags: u64,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        if QueueFlags::from_bits_retain(flags).contains(QueueFlags::ON_DEVICE) {
            return Err(Status::INVALID_VALUE);
        }
        check(
            session()?,
            Site::of("clCreateCommandQueue"),
            &[(QueueKey::PROPERTIES.raw(), flags)],
        )?;
        // SAFETY: the program's own arguments are passed on.
        let queue = unsafe { create!(clCreateCommandQueue(context, device, flags)) }?;
        let flags = QueueFlags::from_bits_retain(flags);
        Ok(QUEUES.insert(queue, Queue { context: context.addr(), flags, list: Vec::new() }))
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn create(
    context: Raw,
    device: Raw,
    list: *const u64,
    status_out: *mut i32,
) -> Raw {
    let site = Site::of("clCreateCommandQueueWithProperties");
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { boundary::object(status_out, || from_list(site, context, device, list)) }
}

pub unsafe extern "C" fn create_khr(
    context: Raw,
    device: Raw,
    list: *const u64,
    status_out: *mut i32,
) -> Raw {
    let site = Site::of("clCreateCommandQueueWithPropertiesKHR");
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { boundary::object(status_out, || from_list(site, context, device, list)) }
}

/// # Safety
/// The arguments are as OpenCL requires of `clCreateCommandQueueWithProperties`.
unsafe fn from_list(site: Site<'_>, context: Raw, device: Raw, list: *const u64) -> Outcome<Raw> {
    let session = session()?;
    // SAFETY: passed on from the caller.
    let given = unsafe { boundary::pairs(list, |word| word) }?;
    let pairs = given.as_deref().unwrap_or_default();
    check(session, site, pairs)?;
    let flags = flags(pairs);
    let has = |wanted| move |it: &Queue| it.context == context.addr() && it.flags.contains(wanted);
    let is_made_already = flags.contains(QueueFlags::ON_DEVICE_DEFAULT)
        && QUEUES.find(has(QueueFlags::ON_DEVICE_DEFAULT)).is_some();
    if flags.contains(QueueFlags::ON_DEVICE) && !is_made_already {
        let count = QUEUES.count_where(has(QueueFlags::ON_DEVICE)) + 1;
        session.hold(site, &session.limits.device_queues, count as u64)?;
    }

    let is_for_host = |pair: &&(u64, u64)| {
        HINTS.iter().all(|(key, name)| pair.0 != key.raw() || session.host.supports(name))
    };
    let reduced = words(pairs.iter().filter(is_for_host));
    let list = if list.is_null() { list } else { reduced.as_ptr() };
    // SAFETY: the list is null or a part of the caller's, and the host has the function.
    let queue = unsafe {
        match session.host_version >= V2_0 {
            true => create!(clCreateCommandQueueWithProperties(context, device, list)),
            false => create!(clCreateCommandQueue(context, device, flags.bits())),
        }
    }?;
    if is_made_already && QUEUES.retain(queue).is_ok() {
        return Ok(queue);
    }
    let list = given.iter().flat_map(|pairs| words(pairs.iter())).flat_map(u64::to_ne_bytes);
    Ok(QUEUES.insert(queue, Queue { context: context.addr(), flags, list: list.collect() }))
}

fn words<'a>(pairs: impl Iterator<Item = &'a (u64, u64)>) -> Vec<u64> {
    pairs.flat_map(|&(key, value)| [key, value]).chain([0]).collect()
}

pub unsafe extern "C" fn set_flags(queue: Raw, flags: u64, enable: u32, old_out: *mut u64) -> i32 {
    boundary::status(|| {
        if enable != 0 {
            let site = Site::of("clSetCommandQueueProperty");
            check(session()?, site, &[(QueueKey::PROPERTIES.raw(), flags)])?;
        }
        // SAFETY: the program's own arguments are passed on.
        unsafe { call!(clSetCommandQueueProperty(queue, flags, enable, old_out)) }
    })
}

pub unsafe extern "C" fn retain(queue: Raw) -> i32 {
    boundary::status(|| {
        let _ = QUEUES.retain(queue);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clRetainCommandQueue(queue)) }
    })
}

pub unsafe extern "C" fn release(queue: Raw) -> i32 {
    boundary::status(|| {
        let _ = QUEUES.release(queue);
        // SAFETY: the program's own argument is passed on.
        unsafe { call!(clReleaseCommandQueue(queue)) }
    })
}

pub unsafe extern "C" fn info(
    queue: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let is_list = param == opencl_sys::CL_QUEUE_PROPERTIES_ARRAY;
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe {
            match is_list.then(|| QUEUES.get(queue)) {
                Some(Ok(known)) => Request(param, size, value, size_out).give(&known.list),
                _ => call!(clGetCommandQueueInfo(queue, param, size, value, size_out)),
            }
        }
    })
}
