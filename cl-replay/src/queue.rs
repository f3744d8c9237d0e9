//! Entry points for queues, which take no commands.

use crate::boundary::{self, Outcome, Raw, get_info, refusal};
use crate::context::{self, CONTEXTS};
use crate::machine::{self, Device};
use crate::registry::{Header, Registry};
use cl_info::driver::{Answers, check_queue_properties};
use cl_info::spec::{Handle, Pairs, QueueFlags, QueueKey, queue};
use cl_info::{Status, Version};

static QUEUES: Registry<Queue> = Registry::new(Status::INVALID_COMMAND_QUEUE);

struct Queue {
    header: Header,
    context: Handle,
    device: Handle,
    flags: QueueFlags,
    answers: Answers<queue::Family>,
}

get_info!(info, |raw| QUEUES.get(raw));

pub fn has_khr_function(device: &Device) -> bool {
    device.info.supports("cl_khr_create_command_queue")
}

fn has_core_function(device: &Device) -> bool {
    let platform = device.info.platform_info().version();
    platform.is_ok_and(|version| *version >= Version::new(2, 0, 0))
        || device.info.api_version().is_ok_and(|version| version.major() >= 2)
}

pub unsafe extern "C" fn create_with_flags(
    context: Raw,
    device: Raw,
    flags: u64,
    status_out: *mut i32,
) -> Raw {
    let body = || match QueueFlags::from_bits_retain(flags).contains(QueueFlags::ON_DEVICE) {
        true => Err(Status::INVALID_VALUE),
        false => {
            new(context, machine::device(device)?, &[(QueueKey::PROPERTIES.raw(), flags)], false)
        }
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
    // SAFETY: passed on from the caller.
    unsafe { create_if(has_core_function, context, device, list, status_out) }
}

pub unsafe extern "C" fn create_khr(
    context: Raw,
    device: Raw,
    list: *const u64,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { create_if(has_khr_function, context, device, list, status_out) }
}

/// Where the recorded driver lacks the function, and would crash, this fails.
///
/// # Safety
/// `list` is null or ends with a zero key, and `status_out` is null or writable.
unsafe fn create_if(
    has_function: fn(&Device) -> bool,
    context: Raw,
    device: Raw,
    list: *const u64,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        let device = machine::device(device)?;
        if !has_function(device) {
            return Err(Status::INVALID_OPERATION);
        }
        // SAFETY: passed on from the caller.
        let pairs = unsafe { boundary::pairs(list, |word| word) }?;
        new(context, device, pairs.as_deref().unwrap_or_default(), pairs.is_some())
    };
    // SAFETY: passed on from the caller.
    unsafe { boundary::object(status_out, body) }
}

pub extern "C" fn retain(queue: Raw) -> i32 {
    boundary::status(|| QUEUES.retain(queue))
}

pub extern "C" fn release(queue: Raw) -> i32 {
    boundary::status(|| match QUEUES.release(queue)? {
        Some(last) => context::let_go(last.context.as_raw()),
        None => Ok(()),
    })
}

/// Flushes or finishes a queue, which is always empty.
pub extern "C" fn drain(queue: Raw) -> i32 {
    boundary::status(|| match QUEUES.get(queue)?.flags.contains(QueueFlags::ON_DEVICE) {
        true => Err(Status::INVALID_COMMAND_QUEUE),
        false => Ok(()),
    })
}

fn device_default(context: Handle, device: Handle) -> Option<Handle> {
    let wanted = |queue: &Queue| {
        (queue.context, queue.device) == (context, device)
            && queue.flags.contains(QueueFlags::ON_DEVICE_DEFAULT)
    };
    QUEUES.find(wanted).map(|queue| queue.header.handle())
}

/// `from_list` says whether the caller gave `pairs` as a list, which can then be read back.
fn new(
    context: Raw,
    recorded: &'static Device,
    pairs: &[(u64, u64)],
    from_list: bool,
) -> Outcome<Raw> {
    let owner = CONTEXTS.get(context)?;
    if !owner.devices.iter().any(|member| std::ptr::eq(*member, recorded)) {
        return Err(Status::INVALID_DEVICE);
    }
    check_queue_properties(recorded.info, pairs).map_err(refusal)?;
    let list = Pairs(pairs.iter().map(|&(key, value)| (QueueKey::from_raw(key), value)).collect());
    let flags = QueueFlags::from_bits_retain(list.get(QueueKey::PROPERTIES).unwrap_or(0));
    let (context, device) = (owner.header.handle(), recorded.header.handle());
    if let Some(first) =
        device_default(context, device).filter(|_| flags.contains(QueueFlags::ON_DEVICE_DEFAULT))
    {
        return QUEUES.retain(first.as_raw()).map(|()| first.as_raw());
    }

    let header = Header::new();
    let handle = header.handle();
    let mut answers = Answers::builder()
        .set(queue::CONTEXT, context)
        .set(queue::DEVICE, device)
        .set(queue::PROPERTIES, flags)
        .live(queue::REFERENCE_COUNT, move || QUEUES.count(handle))
        .live(queue::DEVICE_DEFAULT, move || device_default(context, device))
        .bytes(queue::PROPERTIES_ARRAY, Vec::new())
        .refuse(queue::SIZE, Status::INVALID_COMMAND_QUEUE);
    let given = |key| list.get(key).map(|value| value as u32);
    if flags.contains(QueueFlags::ON_DEVICE) {
        let size = given(QueueKey::SIZE).or(recorded.info.queue_on_device_preferred_size().ok());
        answers = answers.set(queue::SIZE, size.unwrap_or(0));
    }
    if recorded.info.supports("cl_intel_command_queue_families") {
        answers = answers
            .set(queue::FAMILY_INTEL, given(QueueKey::FAMILY_INTEL).unwrap_or(0))
            .set(queue::INDEX_INTEL, given(QueueKey::INDEX_INTEL).unwrap_or(0));
    }
    if from_list {
        answers = answers.set(queue::PROPERTIES_ARRAY, list);
    }
    let answers = answers.build().map_err(refusal)?;
    // A queue keeps its context alive.
    CONTEXTS.retain(context.as_raw())?;
    Ok(QUEUES.insert(header.raw(), Queue { header, context, device, flags, answers }))
}
