//! Between C's pointers and Rust's values. No panic gets past these functions.

use cl_info::Status;
use cl_info::driver::Answers;
use cl_info::spec::Family;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub type Raw = *mut c_void;
pub type Outcome<T = ()> = Result<T, Status>;

/// No real list is this long, so a longer one lacks its terminator.
const PAIR_LIMIT: usize = 64;

#[inline(always)]
pub fn guarded<T>(body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Status::OUT_OF_HOST_MEMORY))
}

/// Runs the body of a function that returns a status.
#[inline(always)]
pub fn status(body: impl FnOnce() -> Outcome) -> i32 {
    guarded(body).err().map_or(0, Status::raw)
}

/// Runs the body of a function that returns an object.
///
/// # Safety
/// `status_out` is null or writable.
pub unsafe fn object(status_out: *mut i32, body: impl FnOnce() -> Outcome<Raw>) -> Raw {
    let outcome = guarded(body);
    // SAFETY: passed on from the caller.
    unsafe { write(status_out, outcome.err().map_or(0, Status::raw)) };
    outcome.unwrap_or(std::ptr::null_mut())
}

/// # Safety
/// `out` is null or writable.
pub unsafe fn write<T>(out: *mut T, value: T) {
    if !out.is_null() {
        // SAFETY: passed on from the caller.
        unsafe { out.write(value) };
    }
}

/// Answers `clGetPlatformIDs` or `clGetDeviceIDs`.
///
/// # Safety
/// `out` is null or has room for `room` handles, and `count_out` is null or writable.
pub unsafe fn list(
    handles: &[Raw],
    none: Status,
    room: u32,
    out: *mut Raw,
    count_out: *mut u32,
) -> Outcome {
    if if out.is_null() { count_out.is_null() } else { room == 0 } {
        return Err(Status::INVALID_VALUE);
    }
    // SAFETY: passed on from the caller.
    unsafe { write(count_out, handles.len() as u32) };
    if !out.is_null() {
        // SAFETY: no more than `room` are copied.
        unsafe { out.copy_from_nonoverlapping(handles.as_ptr(), handles.len().min(room as usize)) };
    }
    if handles.is_empty() { Err(none) } else { Ok(()) }
}

/// The keys and values of a property list, or `None` for a null one.
///
/// # Safety
/// `list` is null or a list that ends with a zero key.
pub unsafe fn pairs<W: Copy>(
    list: *const W,
    bits: fn(W) -> u64,
) -> Outcome<Option<Vec<(u64, u64)>>> {
    if list.is_null() {
        return Ok(None);
    }
    let mut pairs = Vec::new();
    while pairs.len() < PAIR_LIMIT {
        // SAFETY: every key so far was not zero, so the list goes on to another.
        let key = bits(unsafe { list.add(2 * pairs.len()).read() });
        if key == 0 {
            return Ok(Some(pairs));
        }
        // SAFETY: a key has a value.
        pairs.push((key, bits(unsafe { list.add(2 * pairs.len() + 1).read() })));
    }
    Err(Status::INVALID_VALUE)
}

/// # Safety
/// `name` is null or a C string that outlives the result.
pub unsafe fn text<'a>(name: *const c_char) -> &'a [u8] {
    // SAFETY: passed on from the caller.
    if name.is_null() { b"" } else { unsafe { CStr::from_ptr(name) }.to_bytes() }
}

/// An array that is empty if it is null.
///
/// # Safety
/// `first` is null or the first of `count` items that outlive the result.
#[inline]
pub unsafe fn items<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: passed on from the caller.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

/// Nothing here is left half changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The last four arguments of a `clGet*Info` call.
pub struct Request(pub u32, pub usize, pub Raw, pub *mut usize);

impl Request {
    /// # Safety
    /// The pointers are as OpenCL requires of that call.
    pub unsafe fn answer<F: Family>(self, answers: &Answers<F>) -> Outcome {
        // SAFETY: passed on from the caller.
        match unsafe { answers.get_info(self.0, self.1, self.2, self.3) } {
            0 => Ok(()),
            failure => Err(Status::from_raw(failure)),
        }
    }

    /// # Safety
    /// As for [`answer`](Self::answer).
    pub unsafe fn give(self, bytes: &[u8]) -> Outcome {
        let Self(_, room, out, size_out) = self;
        if !out.is_null() {
            if room < bytes.len() {
                return Err(Status::INVALID_VALUE);
            }
            // SAFETY: the caller's buffer has room, as just checked.
            unsafe { out.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
        // SAFETY: passed on from the caller.
        unsafe { write(size_out, bytes.len()) };
        Ok(())
    }
}

/// Defines a `clGet*Info` function from the way to find its object.
macro_rules! get_info {
    ($name:ident, $find:expr) => {
        pub unsafe extern "C" fn $name(
            object: Raw,
            param: u32,
            size: usize,
            value: Raw,
            size_out: *mut usize,
        ) -> i32 {
            $crate::boundary::status(|| {
                let found = $find(object)?;
                // SAFETY: OpenCL requires valid pointers of the caller.
                unsafe {
                    $crate::boundary::Request(param, size, value, size_out).answer(&found.answers)
                }
            })
        }
    };
}

pub(crate) use get_info;

/// The status that a driver returns for one of the library's errors.
pub fn refusal(error: cl_info::Error) -> Status {
    error.status().unwrap_or(Status::OUT_OF_RESOURCES)
}
