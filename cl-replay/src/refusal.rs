//! A function of any OpenCL signature that fails with `CL_INVALID_OPERATION`.

use crate::boundary::{self, Raw};
use cl_info::Status;
use std::any::Any;

const REFUSAL: i32 = Status::INVALID_OPERATION.raw();

/// An entry of the dispatch table.
pub trait DispatchEntry {
    const REFUSING: Self;
}

/// What an OpenCL function can return.
pub trait Failed {
    /// # Safety
    /// If `last`, the function's last argument, is a `*mut cl_int`, it is null or writable.
    unsafe fn failed(last: &dyn Any) -> Self;
}

impl Failed for i32 {
    unsafe fn failed(_: &dyn Any) -> Self {
        REFUSAL
    }
}

impl Failed for () {
    unsafe fn failed(_: &dyn Any) {}
}

impl Failed for Raw {
    unsafe fn failed(last: &dyn Any) -> Self {
        if let Some(&status_out) = last.downcast_ref::<*mut i32>() {
            // SAFETY: passed on from the caller.
            unsafe { boundary::write(status_out, REFUSAL) };
        }
        std::ptr::null_mut()
    }
}

pub extern "C" fn refuse() -> i32 {
    REFUSAL
}

impl DispatchEntry for Option<unsafe extern "C" fn() -> i32> {
    const REFUSING: Self = Some(refuse);
}

/// Implements [`DispatchEntry`] for functions of each number of arguments, up to one more than those named.
macro_rules! dispatch_entries {
    (@one $($argument:ident)*) => {
        impl<$($argument,)* Last: 'static, Out: Failed> DispatchEntry
            for Option<unsafe extern "C" fn($($argument,)* Last) -> Out>
        {
            const REFUSING: Self = {
                unsafe extern "C" fn refuse<$($argument,)* Last: 'static, Out: Failed>(
                    $(_: $argument,)* last: Last,
                ) -> Out {
                    // SAFETY: OpenCL requires null or a writable status of the caller.
                    unsafe { Out::failed(&last) }
                }
                Some(refuse::<$($argument,)* Last, Out>)
            };
        }
    };
    () => { dispatch_entries!(@one); };
    ($first:ident $($rest:ident)*) => { dispatch_entries!(@one $first $($rest)*); dispatch_entries!($($rest)*); };
}

dispatch_entries!(A B C D E F G H I J K L M);
