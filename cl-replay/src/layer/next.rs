//! The way on to the driver.

use crate::boundary::{Outcome, Raw};
use crate::dispatch::SLOTS;
use cl_info::Status;
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::ptr::null_mut;
use std::sync::OnceLock;

/// Those up to OpenCL 3.0, which every loader with layers has.
const FEWEST_SLOTS: usize = 149;

// SAFETY: every slot is an optional function, and zeros are `None`.
static EMPTY: cl_icd_dispatch = unsafe { std::mem::zeroed() };
static NEXT: OnceLock<cl_icd_dispatch> = OnceLock::new();

/// Keeps the loader's table, and returns how many slots both know.
///
/// # Safety
/// `next` has `count` slots.
pub unsafe fn set(next: *const cl_icd_dispatch, count: u32) -> Outcome<u32> {
    let (mut copy, slots) = (EMPTY, SLOTS.min(count as usize));
    if slots < FEWEST_SLOTS {
        return Err(Status::INVALID_VALUE);
    }
    // SAFETY: both tables have that many slots.
    unsafe { (&raw mut copy).cast::<Raw>().copy_from_nonoverlapping(next.cast(), slots) };
    // A second loader in the process shares the first one's way on: both end at the same drivers.
    NEXT.get_or_init(|| copy);
    Ok(slots as u32)
}

pub fn is_set() -> bool {
    NEXT.get().is_some()
}

#[inline]
pub fn table() -> &'static cl_icd_dispatch {
    NEXT.get().unwrap_or(&EMPTY)
}

#[inline]
pub fn checked(status: i32) -> Outcome {
    if status == 0 { Ok(()) } else { Err(Status::from_raw(status)) }
}

/// The driver's function of this name.
macro_rules! function {
    ($name:ident) => {
        $crate::layer::next::table().$name.ok_or(cl_info::Status::INVALID_OPERATION)?
    };
}

/// Calls a driver's function that returns a status, as an `Outcome`. Needs an `unsafe` block.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::layer::next::checked($crate::layer::next::function!($name)($($argument),*))
    };
}

/// Calls a driver's function that makes an object, as an `Outcome<Raw>`. It supplies the last
/// argument. Needs an `unsafe` block.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = $crate::layer::next::function!($name)($($argument,)* &mut status);
        $crate::layer::next::checked(status).map(|()| made)
    }};
}

/// A `clGet*Info` call without its last three arguments, for [`number`] or [`bytes`].
/// Needs an `unsafe` block.
macro_rules! query {
    ($name:ident($($argument:expr),*)) => {
        move |size, value, size_out| $crate::layer::next::call!($name($($argument,)* size, value, size_out))
    };
}

pub(super) use {call, create, function, query};

pub trait Query: Fn(usize, Raw, *mut usize) -> Outcome {}

impl<F: Fn(usize, Raw, *mut usize) -> Outcome> Query for F {}

/// An answer that is an integer, or an array of them.
pub fn number<T: Copy + Default>(query: impl Query) -> Outcome<T> {
    let mut value = T::default();
    query(size_of::<T>(), (&raw mut value).cast(), null_mut()).map(|()| value)
}

pub fn bytes(query: impl Query) -> Outcome<Vec<u8>> {
    let mut size = 0;
    query(0, null_mut(), &mut size)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|_| Status::OUT_OF_HOST_MEMORY)?;
    bytes.resize(size, 0);
    if size > 0 {
        query(size, bytes.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(bytes)
}

/// An answer that is a string, or else an empty one.
pub fn text(query: impl Query) -> String {
    let bytes = bytes(query).unwrap_or_default();
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().to_owned()
}

/// The handles that `clGetPlatformIDs` or `clGetDeviceIDs` lists.
pub fn handles(list: &dyn Fn(u32, *mut Raw, *mut u32) -> Outcome) -> Vec<Raw> {
    let mut count = 0;
    let _ = list(0, null_mut(), &mut count);
    let mut handles = vec![null_mut(); count.min(4096) as usize];
    if !handles.is_empty() {
        let _ = list(handles.len() as u32, handles.as_mut_ptr(), null_mut());
    }
    handles.retain(|handle| !handle.is_null());
    handles
}
