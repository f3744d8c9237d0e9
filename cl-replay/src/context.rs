//! Entry points for contexts.

use crate::boundary::{self, Outcome, Raw, get_info, lock, refusal};
use crate::machine::{self, Device};
use crate::platform::devices_of_type;
use crate::registry::{Header, Registry};
use cl_info::driver::{Answers, check_context_properties};
use cl_info::spec::{ContextKey, Handle, Pairs, context};
use cl_info::{Status, Version};
use std::ffi::{c_char, c_void};
use std::sync::Mutex;

pub static CONTEXTS: Registry<Context> = Registry::new(Status::INVALID_CONTEXT);

pub struct Context {
    pub header: Header,
    pub devices: Vec<&'static Device>,
    answers: Answers<context::Family>,
    destructors: Mutex<Vec<(Destructor, Handle)>>,
}

type Destructor = unsafe extern "C" fn(Raw, Raw);
pub type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw)>;
type List = Option<Vec<(u64, u64)>>;

get_info!(info, |raw| CONTEXTS.get(raw));

pub unsafe extern "C" fn create(
    list: *const isize,
    count: u32,
    devices: *const Raw,
    notify: Notify,
    user_data: Raw,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        // SAFETY: OpenCL requires a terminated list of the caller.
        let list = unsafe { arguments(list, notify, user_data) }?;
        if devices.is_null() || count == 0 {
            return Err(Status::INVALID_VALUE);
        }
        // SAFETY: OpenCL requires `count` handles of the caller.
        let handles = unsafe { std::slice::from_raw_parts(devices, count as usize) };
        let first_mentions =
            handles.iter().enumerate().filter(|(index, raw)| !handles[..*index].contains(raw));
        new(list, first_mentions.map(|(_, &raw)| machine::device(raw)).collect::<Outcome<_>>()?)
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub unsafe extern "C" fn create_from_type(
    list: *const isize,
    kinds: u64,
    notify: Notify,
    user_data: Raw,
    status_out: *mut i32,
) -> Raw {
    let body = || {
        // SAFETY: OpenCL requires a terminated list of the caller.
        let list = unsafe { arguments(list, notify, user_data) }?;
        let platform = machine::platform(named_platform(&list).unwrap_or(std::ptr::null_mut()))?;
        new(list, devices_of_type(platform, kinds)?)
    };
    // SAFETY: OpenCL requires null or a writable status of the caller.
    unsafe { boundary::object(status_out, body) }
}

pub extern "C" fn retain(context: Raw) -> i32 {
    boundary::status(|| CONTEXTS.retain(context))
}

pub extern "C" fn release(context: Raw) -> i32 {
    boundary::status(|| let_go(context))
}

/// Gives up one reference. After the last, the destructors run, newest first.
pub fn let_go(context: Raw) -> Outcome {
    let Some(last) = CONTEXTS.release(context)? else { return Ok(()) };
    let destructors = std::mem::take(&mut *lock(&last.destructors));
    for (destructor, user_data) in destructors.into_iter().rev() {
        // SAFETY: the program registered the two together, for this context.
        unsafe { destructor(context, user_data.as_raw()) };
    }
    Ok(())
}

pub extern "C" fn on_destruction(
    context: Raw,
    destructor: Option<Destructor>,
    user_data: Raw,
) -> i32 {
    boundary::status(|| {
        let context = CONTEXTS.get(context)?;
        let version = context.devices[0].info.platform_info().version();
        if !version.is_ok_and(|version| *version >= Version::new(3, 0, 0)) {
            return Err(Status::INVALID_OPERATION);
        }
        let destructor = destructor.ok_or(Status::INVALID_VALUE)?;
        lock(&context.destructors).push((destructor, Handle::from_raw(user_data)));
        Ok(())
    })
}

/// # Safety
/// `list` is null or ends with a zero key.
unsafe fn arguments(list: *const isize, notify: Notify, user_data: Raw) -> Outcome<List> {
    if notify.is_none() && !user_data.is_null() {
        return Err(Status::INVALID_VALUE);
    }
    // SAFETY: passed on from the caller.
    let list = unsafe { boundary::pairs(list, |word| word as usize as u64) }?;
    match named_platform(&list) {
        Some(platform) if platform.is_null() => Err(Status::INVALID_PLATFORM),
        _ => Ok(list),
    }
}

fn named_platform(list: &List) -> Option<Raw> {
    let pair = list.iter().flatten().find(|pair| pair.0 == ContextKey::PLATFORM.raw() as u64)?;
    Some(std::ptr::without_provenance_mut(pair.1 as usize))
}

fn new(list: List, devices: Vec<&'static Device>) -> Outcome<Raw> {
    let first = devices.first().ok_or(Status::DEVICE_NOT_FOUND)?;
    let platform = machine::platform(named_platform(&list).unwrap_or(first.platform.as_raw()))?;
    for device in &devices {
        if device.platform != platform.header.handle() {
            return Err(Status::INVALID_DEVICE);
        }
        check_context_properties(device.info, list.as_deref().unwrap_or_default())
            .map_err(refusal)?;
    }

    let header = Header::new();
    let handle = header.handle();
    let answers = Answers::builder()
        .live(context::REFERENCE_COUNT, move || CONTEXTS.count(handle))
        .set(context::DEVICES, devices.iter().map(|device| device.header.handle()).collect())
        .set(context::NUM_DEVICES, devices.len() as u32);
    let keyed = |(key, value): (u64, u64)| (ContextKey::from_raw(key as isize), value);
    let answers = match list {
        Some(pairs) => {
            answers.set(context::PROPERTIES, Pairs(pairs.into_iter().map(keyed).collect()))
        }
        None => answers.bytes(context::PROPERTIES, Vec::new()),
    };
    let (answers, destructors) = (answers.build().map_err(refusal)?, Mutex::default());
    Ok(CONTEXTS.insert(header.raw(), Context { answers, header, devices, destructors }))
}
