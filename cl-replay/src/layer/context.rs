//! Contexts, which are made on the host whatever type of device the program names.

use super::next::{call, create};
use super::session::{Session, session};
use super::violation::Site;
use crate::boundary::{self, Outcome, Raw, Request, lock};
use crate::context::Notify;
use cl_info::Status;
use cl_info::driver::check_context_properties;
use cl_info::spec::{ContextKey, device};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The keys of hints, which change no result, with their extensions.
const HINTS: [(ContextKey, &str); 2] = [
    (ContextKey::PERF_HINT_QCOM, "cl_qcom_perf_hint"),
    (ContextKey::PRIORITY_HINT_QCOM, "cl_qcom_priority_hint"),
];

/// By address, the lists that the host got without their hints.
static GIVEN_LISTS: Mutex<BTreeMap<usize, Vec<u8>>> = Mutex::new(BTreeMap::new());

pub unsafe extern "C" fn create(
    list: *const isize,
    count: u32,
    devices: *const Raw,
    notify: Notify,
    user_data: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe {
        boundary::object(status_out, || {
            let devices = boundary::items(devices, count);
            new(session()?, Site::of("clCreateContext"), list, devices, notify, user_data)
        })
    }
}

pub unsafe extern "C" fn create_from_type(
    list: *const isize,
    kinds: u64,
    notify: Notify,
    user_data: Raw,
    status_out: *mut i32,
) -> Raw {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe {
        boundary::object(status_out, || {
            let session = session().map_err(|_| Status::INVALID_PLATFORM)?;
            let device = session.device_of_type(kinds)?.ok_or(Status::DEVICE_NOT_FOUND)?;
            new(session, Site::of("clCreateContextFromType"), list, &[device], notify, user_data)
        })
    }
}

/// # Safety
/// The arguments are as OpenCL requires of `clCreateContext`.
unsafe fn new(
    session: &Session,
    site: Site<'_>,
    list: *const isize,
    devices: &[Raw],
    notify: Notify,
    user_data: Raw,
) -> Outcome<Raw> {
    if devices.is_empty() {
        return Err(Status::INVALID_VALUE);
    }
    devices.iter().try_for_each(|&device| session.require_device(device))?;
    // SAFETY: passed on from the caller.
    let given = unsafe { boundary::pairs(list, |word| word as usize as u64) }?.unwrap_or_default();
    given.iter().try_for_each(|&pair| check(session, site, pair))?;

    let is_for_host = |pair: &&(u64, u64)| {
        HINTS.iter().all(|(key, name)| pair.0 != key.raw() as u64 || session.host.supports(name))
    };
    let (whole, reduced) = (words(given.iter()), words(given.iter().filter(is_for_host)));
    let list = match reduced.len() {
        length if length == whole.len() => list,
        1 => std::ptr::null(),
        _ => reduced.as_ptr(),
    };
    let (count, first) = (devices.len() as u32, devices.as_ptr());
    // SAFETY: the list is the caller's or a part of it, and the devices are ours.
    let context = unsafe { create!(clCreateContext(list, count, first, notify, user_data)) }?;
    match reduced == whole {
        true => lock(&GIVEN_LISTS).remove(&context.addr()),
        false => lock(&GIVEN_LISTS)
            .insert(context.addr(), whole.iter().flat_map(|word| word.to_ne_bytes()).collect()),
    };
    Ok(context)
}

fn words<'a>(pairs: impl Iterator<Item = &'a (u64, u64)>) -> Vec<isize> {
    pairs.flat_map(|&(key, value)| [key as isize, value as isize]).chain([0]).collect()
}

fn check(session: &Session, site: Site<'_>, (number, value): (u64, u64)) -> Outcome {
    let key = ContextKey::from_raw(number as isize);
    if key == ContextKey::PLATFORM && value != session.platform_handle.as_raw().addr() as u64 {
        return Err(Status::INVALID_PLATFORM);
    }
    match check_context_properties(session.device, &[(number, value)]) {
        Err(error) if error.is_unsupported() => {
            let asked = format!("the extension that has {key}");
            session.lacks(site, device::EXTENSIONS, &asked, Status::INVALID_PROPERTY)
        }
        // A key that we do not know is for the host to judge.
        Err(_) if key.name().is_some() => Err(Status::INVALID_PROPERTY),
        _ => Ok(()),
    }
}

pub unsafe extern "C" fn info(
    context: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let is_list = param == opencl_sys::CL_CONTEXT_PROPERTIES;
        let given = is_list.then(|| lock(&GIVEN_LISTS).get(&context.addr()).cloned()).flatten();
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe {
            match given {
                Some(list) => Request(param, size, value, size_out).give(&list),
                None => call!(clGetContextInfo(context, param, size, value, size_out)),
            }
        }
    })
}
