//! The way to the driver. Every call goes through [`call!`] or [`create!`], or a function pointer
//! from [`functions`].

pub(crate) mod functions;
mod open;

use crate::spec::Status;
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// Calls an OpenCL function that returns a status, as a `Result<()>`. Needs an `unsafe` block.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::loader::functions::$function() {
            Ok(function) => $crate::loader::check(stringify!($function), function($($argument),*)),
            Err(error) => Err(error),
        }
    };
}

/// Calls an OpenCL function that returns an object or pointer, as a `Result<NonNull<c_void>>`.
/// It supplies the last argument, `errcode_ret`. Needs an `unsafe` block.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::loader::functions::$function() {
            Ok(function) => {
                let mut status = 0;
                let raw = function($($argument,)* &mut status);
                $crate::loader::created(stringify!($function), raw, status)
            }
            Err(error) => Err(error),
        }
    };
}

pub(crate) use {call, create};

#[inline]
pub(crate) fn check(function: &'static str, status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::driver(function, Status::from_raw(status))) }
}

pub(crate) fn created(
    function: &'static str,
    raw: *mut c_void,
    status: i32,
) -> Result<NonNull<c_void>> {
    check(function, status)?;
    NonNull::new(raw).ok_or_else(|| {
        Error::new(
            ErrorKind::BadAnswer,
            format!("{function}: expected an object, got success and null"),
        )
    })
}

/// A handle that a caller wants adopted.
pub(crate) fn non_null(raw: *mut c_void, what: &str) -> Result<NonNull<c_void>> {
    NonNull::new(raw)
        .ok_or_else(|| Error::new(ErrorKind::InvalidArgument, format!("the {what} handle is null")))
}

/// A function that loaders do not export, or `None` if the platform does not give it.
///
/// # Safety
/// `platform` is a live platform of OpenCL 1.2 or later, and `F` is the function pointer type of `name`.
pub(crate) unsafe fn extension<F: Copy>(platform: sys::cl_platform_id, name: &CStr) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<*mut c_void>()) };
    let lookup = functions::clGetExtensionFunctionAddressForPlatform().ok()?;
    // SAFETY: the platform is live and the name ends with a NUL.
    let address = NonNull::new(unsafe { lookup(platform, name.as_ptr()) })?;
    // SAFETY: the address is not null, and the caller vouches for its type.
    Some(unsafe { std::mem::transmute_copy(&address) })
}

/// `clRelease*` for one kind of object.
pub(crate) type Release = unsafe extern "system" fn(*mut c_void) -> i32;

/// One reference to an OpenCL object, given back on drop.
#[derive(Debug)]
pub(crate) struct Owned {
    raw: NonNull<c_void>,
    release: Release,
}

// SAFETY: every OpenCL call may come from any thread, except those that change a kernel's arguments.
// The wrapper of a kernel must opt out of `Sync` itself.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// The caller holds a reference to `raw` and gives it up, and `release` is for its kind of object.
    #[inline]
    pub(crate) unsafe fn new(raw: NonNull<c_void>, release: Release) -> Self {
        Self { raw, release }
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.raw.as_ptr()
    }
}

impl Drop for Owned {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the reference that `new` was given. A failure leaves nothing to do.
        unsafe { (self.release)(self.raw.as_ptr()) };
    }
}

/// Equality, hashing and `Debug` by handle, for a type with `as_raw`.
macro_rules! identified_by_handle {
    ($type:ident) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.as_raw() == other.as_raw()
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.as_raw().hash(state);
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({:p})", stringify!($type), self.as_raw())
            }
        }
    };
}

pub(crate) use identified_by_handle;
