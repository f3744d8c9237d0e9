//! Asking a driver.

use super::refusal::{self, bad_answer};
use crate::Result;
use crate::spec::{Codec, Handle, Param, Status, Value};
use cl_core::protocol::{self, Failure, Limits};
use cl_core::{Layout, Shape};
use std::ffi::{CStr, c_void};

/// The largest answer accepted, except from a program.
pub(crate) const ANSWER_LIMIT: usize = 16 << 20;
/// The largest source, intermediate code or build log accepted.
const PROGRAM_ANSWER_LIMIT: usize = 1 << 30;

/// A `clGet*Info` function with its objects already supplied. It is given the parameter, a buffer's
/// size, that buffer or null, and a place for the answer's size; all are valid during the call.
pub(crate) type GetInfo<'a> = &'a mut dyn FnMut(u32, usize, *mut c_void, *mut usize) -> i32;

/// The answer of an object that makes no claims of its own, to judge a refusal by.
///
/// # Safety
/// As for [`bytes`].
pub(crate) unsafe fn value(param: &'static Param, get_info: GetInfo<'_>) -> Result<Value> {
    // SAFETY: passed on from the caller.
    unsafe { bytes(param, get_info, &|| None, &mut |bytes| decode(param, bytes)) }
}

/// Reads `param` with a driver's `clGet*Info` function and its leading arguments. Needs an `unsafe` block.
macro_rules! ask {
    ($driver:expr, $param:expr, $function:ident($($object:expr),+)) => {{
        let driver: &$crate::loader::Driver = $driver;
        driver.$function().and_then(|get_info| {
            let _lock = driver.lock();
            $crate::query::live::value($param, &mut |name, size, value, out| {
                get_info($($object,)+ name, size, value, out)
            })
        })
    }};
}

/// As [`ask!`], typed by a key, of a handle whose driver is not yet known.
macro_rules! ask_stranger {
    ($key:expr, $function:ident($handle:expr)) => {
        $crate::loader::Driver::any().and_then(|any| {
            let param = $key.param();
            $crate::query::typed(
                param,
                $crate::query::ask!(any, param, $function($handle.as_ptr()))?,
            )
        })
    };
}

pub(crate) use {ask, ask_stranger};

pub(crate) fn decode(param: &'static Param, bytes: &[u8]) -> Result<Value> {
    cl_core::decode(&param.shape, bytes, Layout::HOST).map_err(|cause| bad_answer(param, &cause))
}

/// Passes the answer's bytes to `read`. `promise` says why the object ought to have answered.
///
/// # Safety
/// `get_info` reaches a driver, so that string pointers in its answers can be followed.
pub(crate) unsafe fn bytes(
    param: &'static Param,
    get_info: GetInfo<'_>,
    promise: &dyn Fn() -> Option<String>,
    read: &mut dyn FnMut(&[u8]) -> Result<Value>,
) -> Result<Value> {
    // Hidden constructors let safe code forge a key, and with it a shape that follows pointers.
    if param.manual || !is_in_spec(param) {
        return Err(refusal::forged(param));
    }
    let mut call = |buffer: Option<&mut [u8]>, size: &mut usize| match buffer {
        Some(buffer) => get_info(param.number, buffer.len(), buffer.as_mut_ptr().cast(), size),
        None => get_info(param.number, 0, std::ptr::null_mut(), size),
    };
    let outcome = protocol::ask(&mut call, limits(param), |bytes| match param.shape {
        // SAFETY: these are a driver's string pointers.
        Shape::Strings => read(&unsafe { follow_strings(param, bytes) }?),
        _ => read(bytes),
    });
    outcome.unwrap_or_else(|failure| match failure {
        Failure::Status(status) => Err(refusal::refused(param, Status::from_raw(status), promise)),
        Failure::Broken(cause) => Err(bad_answer(param, &cause)),
    })
}

fn is_in_spec(param: &Param) -> bool {
    crate::spec::FAMILIES
        .iter()
        .any(|rows| rows.as_ptr_range().contains(&std::ptr::from_ref(param)))
}

fn limits(param: &Param) -> Limits {
    let size =
        if param.family.starts_with("program") { PROGRAM_ANSWER_LIMIT } else { ANSWER_LIMIT };
    let unwritten = match param.shape {
        Shape::Text | Shape::Verbatim | Shape::Words(_) => usize::MAX,
        // Half an address is no address.
        shape if shape.holds_addresses() => 0,
        // A narrower number, or the padding of a struct, but never a whole element.
        shape => shape.element_size(Layout::HOST) - 1,
    };
    Limits { size, unwritten }
}

/// The strings behind an array of pointers, each with its NUL.
///
/// # Safety
/// Each pointer in `bytes` is null or points to a C string.
unsafe fn follow_strings(param: &'static Param, bytes: &[u8]) -> Result<Vec<u8>> {
    let pointers = cl_core::decode(&Vec::<Handle>::SHAPE, bytes, Layout::HOST)
        .map_err(|cause| bad_answer(param, &cause))?;
    let mut strings = Vec::new();
    for pointer in super::typed::<Vec<Handle>>(param, pointers)? {
        // SAFETY: the pointer is not null, and the caller vouches for the rest.
        let string = unsafe { CStr::from_ptr(pointer.as_raw().cast()) }.to_bytes_with_nul();
        if strings.len() + string.len() > ANSWER_LIMIT {
            return Err(bad_answer(
                param,
                &format!("expected at most {ANSWER_LIMIT} bytes of strings, got more"),
            ));
        }
        strings.extend_from_slice(string);
    }
    Ok(strings)
}
